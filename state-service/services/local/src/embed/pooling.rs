//! From a vector for each token to one unit vector, as the model's authors configured it.

use std::path::Path;

use echo_engine::Pooling;
use serde_json::{Map, Value};

use crate::math::pointwise;
use crate::{Error, folder};

/// A folder with no pooling settings gets the mean, as it does in sentence-transformers.
pub fn read(folder: &Path) -> Result<Pooling, Error> {
    reject_other_modules(folder)?;
    let path = folder.join("1_Pooling/config.json");
    let Some(config) = folder::read_optional_json::<Map<String, Value>>(&path)? else {
        return Ok(Pooling::Mean);
    };
    // Recent files name the mode; older ones have a flag for each.
    let modes: Vec<&str> = match config.get("pooling_mode").and_then(Value::as_str) {
        Some(mode) => vec![mode],
        None => config
            .iter()
            .filter(|(_, value)| value.as_bool() == Some(true))
            .filter_map(|(key, _)| key.strip_prefix("pooling_mode_"))
            .collect(),
    };
    match modes[..] {
        ["mean" | "mean_tokens" | "mean_sqrt_len_tokens"] => Ok(Pooling::Mean),
        ["max" | "max_tokens"] => Ok(Pooling::Max),
        ["cls" | "cls_token"] => Ok(Pooling::FirstToken),
        _ => Err(Error::Unsupported(format!(
            "its pooling is {modes:?}, not one of mean, max and cls"
        ))),
    }
}

pub fn apply(pooling: Pooling, rows: &[f32], width: usize) -> Vec<f32> {
    let mut pooled = rows[..width].to_vec();
    for row in rows[width..].chunks_exact(width) {
        match pooling {
            // Normalising makes the sum and the mean the same vector.
            Pooling::Mean => pointwise::add(&mut pooled, row),
            Pooling::Max => pooled.iter_mut().zip(row).for_each(|(a, b)| *a = a.max(*b)),
            Pooling::FirstToken => break,
        }
    }
    let length = pointwise::sum_by(&pooled, |x| x * x).sqrt().max(1e-12);
    pooled.iter_mut().for_each(|x| *x /= length);
    pooled
}

/// Skipping a module, such as a final dense layer, would give plausible but wrong vectors.
fn reject_other_modules(folder: &Path) -> Result<(), Error> {
    #[derive(serde::Deserialize)]
    struct Module {
        r#type: String,
        path: String,
    }
    let modules: Option<Vec<Module>> = folder::read_optional_json(&folder.join("modules.json"))?;
    for Module { r#type, path } in modules.unwrap_or_default() {
        let kind = r#type.rsplit('.').next().unwrap_or_default();
        match (kind, path.as_str()) {
            ("Transformer", "") | ("Normalize", _) => {}
            ("Pooling", "1_Pooling") => {
                // Listed, so its settings must be there: the mean would be a guess.
                folder::read_text(&folder.join("1_Pooling/config.json"))?;
            }
            _ => {
                return Err(Error::Unsupported(format!("it has a `{kind}` module in `{path}`")));
            }
        }
    }
    Ok(())
}
