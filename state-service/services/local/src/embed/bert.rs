//! The BERT encoder's forward pass.

use std::num::NonZeroUsize;
use std::path::Path;

use super::portable::PortableWeights;
use crate::math::attention::{KeyValues, Mask};
use crate::math::norm::LayerNorm;
use crate::math::pointwise;
use crate::math::quantized::Dense;
use crate::weights::{Tensor, Weights};
use crate::{Error, folder};

/// All but the first are RoBERTa, which differs only in how it numbers positions.
pub const ARCHITECTURES: &[&str] = &["bert", "roberta", "xlm-roberta", "camembert"];

#[derive(serde::Deserialize)]
struct Config {
    vocab_size: usize,
    hidden_size: usize,
    intermediate_size: usize,
    num_hidden_layers: usize,
    num_attention_heads: NonZeroUsize,
    max_position_embeddings: usize,
    type_vocab_size: usize,
    layer_norm_eps: f32,
    hidden_act: String,
    position_embedding_type: Option<String>,
    pad_token_id: Option<u16>,
}

impl Config {
    fn read(folder: &Path) -> Result<Self, Error> {
        let path = folder.join("config.json");
        let config: Self = folder::read_json(&path)?;
        let positions = config.position_embedding_type.as_deref();
        if let Some(kind) = positions.filter(|&kind| kind != "absolute") {
            return Err(Error::Unsupported(format!("its positions are `{kind}`, not `absolute`")));
        }
        if config.hidden_act != "gelu" {
            return Err(Error::Unsupported(format!(
                "its activation is `{}`, not `gelu`",
                config.hidden_act
            )));
        }
        if config.hidden_size % config.num_attention_heads != 0 {
            return Err(Error::bad_file(&path, "the heads do not divide the width"));
        }
        Ok(config)
    }
}

pub struct Bert {
    pub vocabulary: Tensor,
    /// A row for each position, with the first segment's embedding already added.
    positions: Vec<f32>,
    input_norm: LayerNorm,
    layers: Vec<Layer>,
    pub heads: usize,
    pub norm_epsilon: f32,
    pub portable: PortableWeights,
}

impl Bert {
    pub fn load(folder: &Path) -> Result<Self, Error> {
        let architecture = folder::require_architecture(folder, ARCHITECTURES)?;
        let config = Config::read(folder)?;
        let weights = Weights::open(folder)?;
        let width = config.hidden_size;
        // A model saved with a task's head has the encoder under a prefix.
        let root = ["bert.", "roberta."]
            .into_iter()
            .find(|root| weights.contains(&format!("{root}embeddings.word_embeddings.weight")))
            .unwrap_or_default();
        let table = |name: &str, rows| {
            let name = format!("{root}embeddings.{name}_embeddings.weight");
            weights.matrix(&name, rows, width)
        };

        let first_position = match architecture.as_str() {
            "bert" => 0,
            _ => usize::from(config.pad_token_id.unwrap_or(1)) + 1,
        };
        let position_table =
            table("position", config.max_position_embeddings)?.without_first_rows(first_position);
        let segment_table = table("token_type", config.type_vocab_size)?;
        let mut positions = position_table.read_rows(0, position_table.rows)?;
        let segment = segment_table.read_rows(0, 1)?;
        for row in positions.chunks_exact_mut(width) {
            pointwise::add(row, &segment);
        }

        let norm_name = format!("{root}embeddings.LayerNorm");
        let mut portable = PortableWeights::new(position_table, segment_table);
        portable.add_module(&weights, root, "embeddings.LayerNorm", &[width])?;
        for n in 0..config.num_hidden_layers {
            portable.add_layer(&weights, root, n, width, config.intermediate_size)?;
        }
        Ok(Self {
            vocabulary: table("word", config.vocab_size)?,
            positions,
            input_norm: LayerNorm::load(&weights, &norm_name, width, config.layer_norm_eps)?,
            layers: (0..config.num_hidden_layers)
                .map(|n| Layer::load(&weights, &format!("{root}encoder.layer.{n}"), &config))
                .collect::<Result<_, _>>()?,
            heads: config.num_attention_heads.get(),
            norm_epsilon: config.layer_norm_eps,
            portable,
        })
    }

    pub fn depth(&self) -> usize {
        self.layers.len()
    }

    pub fn width(&self) -> usize {
        self.vocabulary.columns
    }

    pub fn max_tokens(&self) -> usize {
        self.positions.len() / self.width()
    }

    /// A row for each token of each sequence. Sequences lie end to end, so nothing is padded.
    pub fn forward(&self, sequences: &[Vec<u32>]) -> Result<Vec<f32>, Error> {
        let mut state = Vec::new();
        for tokens in sequences {
            let mut rows = self.vocabulary.look_up(tokens)?;
            pointwise::add(&mut rows, &self.positions);
            state.extend(rows);
        }
        self.input_norm.apply_in_place(&mut state);

        for layer in &self.layers {
            let attended = self.attend(layer, &state, sequences);
            pointwise::add(&mut state, &layer.attention_output.apply(&attended));
            layer.attention_norm.apply_in_place(&mut state);

            let mut expanded = layer.expand.apply(&state);
            pointwise::gelu(&mut expanded);
            pointwise::add(&mut state, &layer.contract.apply(&expanded));
            layer.output_norm.apply_in_place(&mut state);
        }
        Ok(state)
    }

    fn attend(&self, layer: &Layer, state: &[f32], sequences: &[Vec<u32>]) -> Vec<f32> {
        let queries = layer.query.apply(state);
        let keys = layer.key.apply(state);
        let values = layer.value.apply(state);

        let mut memory = KeyValues::new(self.heads, self.width() / self.heads);
        let mut attended = Vec::with_capacity(state.len());
        for tokens in sequences {
            let own = attended.len()..attended.len() + tokens.len() * self.width();
            memory.truncate(0);
            memory.append(&keys[own.clone()], &values[own.clone()]);
            attended.extend(memory.attend(&queries[own], self.heads, Mask::None));
        }
        attended
    }
}

struct Layer {
    query: Dense,
    key: Dense,
    value: Dense,
    attention_output: Dense,
    attention_norm: LayerNorm,
    expand: Dense,
    contract: Dense,
    output_norm: LayerNorm,
}

impl Layer {
    fn load(weights: &Weights, layer: &str, config: &Config) -> Result<Self, Error> {
        let width = config.hidden_size;
        let inner = config.intermediate_size;
        let linear = |name: &str, inputs, outputs| {
            Dense::load(weights, &format!("{layer}.{name}"), inputs, outputs)
        };
        let norm = |name: &str| {
            let name = format!("{layer}.{name}.LayerNorm");
            LayerNorm::load(weights, &name, width, config.layer_norm_eps)
        };
        Ok(Self {
            query: linear("attention.self.query", width, width)?,
            key: linear("attention.self.key", width, width)?,
            value: linear("attention.self.value", width, width)?,
            attention_output: linear("attention.output.dense", width, width)?,
            attention_norm: norm("attention.output")?,
            expand: linear("intermediate.dense", width, inner)?,
            contract: linear("output.dense", inner, width)?,
            output_norm: norm("output")?,
        })
    }
}
