//! The encoder's weights as one run of floats, for a browser. They stay on disk until it asks.

use std::ops::Range;

use echo_engine::TensorLayout;
use echo_shared::hash::{Digest, Hasher};

use crate::Error;
use crate::weights::{Tensor, Weights};

/// Named as in a BERT file, whatever prefix the model's own file has.
pub struct PortableWeights {
    tensors: Vec<(String, Tensor)>,
}

impl PortableWeights {
    /// The first row of `positions` is that of a window's first token.
    pub fn new(positions: Tensor, segments: Tensor) -> Self {
        let tensors = vec![
            ("embeddings.position_embeddings.weight".to_owned(), positions),
            ("embeddings.token_type_embeddings.weight".to_owned(), segments),
        ];
        Self { tensors }
    }

    pub fn add_layer(
        &mut self,
        weights: &Weights,
        root: &str,
        layer: usize,
        width: usize,
        inner: usize,
    ) -> Result<(), Error> {
        let modules: [(&str, &[usize]); 8] = [
            ("attention.self.query", &[width, width]),
            ("attention.self.key", &[width, width]),
            ("attention.self.value", &[width, width]),
            ("attention.output.dense", &[width, width]),
            ("attention.output.LayerNorm", &[width]),
            ("intermediate.dense", &[inner, width]),
            ("output.dense", &[width, inner]),
            ("output.LayerNorm", &[width]),
        ];
        for (name, shape) in modules {
            self.add_module(weights, root, &format!("encoder.layer.{layer}.{name}"), shape)?;
        }
        Ok(())
    }

    /// Adds `{name}.weight`, and `{name}.bias` if the model has it.
    pub fn add_module(
        &mut self,
        weights: &Weights,
        root: &str,
        name: &str,
        shape: &[usize],
    ) -> Result<(), Error> {
        let weight = weights.tensor(&format!("{root}{name}.weight"), shape)?;
        self.tensors.push((format!("{name}.weight"), weight));
        let bias = format!("{root}{name}.bias");
        if weights.contains(&bias) {
            self.tensors.push((format!("{name}.bias"), weights.tensor(&bias, &shape[..1])?));
        }
        Ok(())
    }

    pub fn layout(&self) -> Vec<TensorLayout> {
        let describe = |(name, tensor): &(String, Tensor)| TensorLayout {
            name: name.clone(),
            rows: tensor.rows,
            columns: tensor.columns,
        };
        self.tensors.iter().map(describe).collect()
    }

    pub fn digest(&self) -> Result<Digest, Error> {
        let mut hasher = Hasher::new("encoder");
        for (name, tensor) in &self.tensors {
            let numbers = tensor.read_rows(0, tensor.rows)?;
            hasher = hasher.field(name).field(bytemuck::cast_slice::<f32, u8>(&numbers));
        }
        Ok(hasher.finish())
    }

    /// Gives fewer numbers if the range goes past the end.
    pub fn read(&self, wanted: Range<usize>) -> Result<Vec<f32>, Error> {
        let mut numbers = Vec::new();
        let mut start = 0;
        for (_, tensor) in &self.tensors {
            let end = start + tensor.rows * tensor.columns;
            if wanted.start < end && start < wanted.end {
                let within = wanted.start.saturating_sub(start)..wanted.end - start;
                numbers.extend(tensor.read_numbers(within)?);
            }
            start = end;
        }
        Ok(numbers)
    }
}
