use std::fs;

use echo_local::{EmbeddingModel, Error};
use serde_json::json;

use crate::tiny::{self, Tiny};
use crate::{THREADS, assert_fails_with, assert_starts_like};

const PANGRAM: &str = "t h e q u i c k b r o w n f o x j u m p s o v e r i t";

fn load(model: &Tiny) -> Result<EmbeddingModel, Error> {
    EmbeddingModel::load(model.save().path(), THREADS)
}

fn windows(model: &EmbeddingModel, text: &str) -> Vec<Vec<f32>> {
    model.embed(&[text]).unwrap().remove(0)
}

/// The expected numbers are what PyTorch and transformers 4.57 compute from the same files.
#[test]
fn vectors_match_the_reference_implementation() {
    for (architecture, pooling, expected) in [
        ("bert", "pooling_mode_mean_tokens", [-0.187762, 0.361735, 0.08823, -0.038165]),
        ("bert", "pooling_mode_cls_token", [-0.181541, 0.439318, -0.066957, -0.049997]),
        ("bert", "pooling_mode_max_tokens", [0.066408, 0.390784, 0.18895, 0.072691]),
        ("xlm-roberta", "pooling_mode_mean_tokens", [-0.170846, 0.366663, 0.098608, -0.018007]),
    ] {
        let model = tiny::bert().set("config.json", "model_type", json!(architecture)).set(
            "1_Pooling/config.json",
            pooling,
            json!(true),
        );
        let model = load(&model).unwrap();
        let vector = &windows(&model, PANGRAM)[0];
        assert_eq!((vector.len(), model.dimensions()), (tiny::WIDTH, tiny::WIDTH));
        assert_starts_like(vector, expected);
    }
}

#[test]
fn a_long_text_is_embedded_whole_in_even_windows() {
    let model = load(&tiny::bert()).unwrap();
    assert_eq!(windows(&model, &"a ".repeat(30)).len(), 1);
    assert_eq!(windows(&model, &"a ".repeat(31)).len(), 2);
    assert_eq!(windows(&model, "").len(), 1);

    let parts = ["a ", "b ", "c "].map(|word| word.repeat(21));
    let apart = parts.each_ref().map(|part| windows(&model, part).remove(0));
    assert_eq!(windows(&model, &parts.concat()), apart);
}

#[test]
fn a_vector_depends_neither_on_its_batch_nor_on_its_caller() {
    let model = load(&tiny::bert()).unwrap();
    let texts: Vec<_> = (0..40).map(|n| PANGRAM[n..].repeat(n % 4)).collect();
    let texts: Vec<_> = texts.iter().map(String::as_str).collect();
    std::thread::scope(|scope| {
        let together = scope.spawn(|| model.embed(&texts).unwrap());
        let alone: Vec<_> = texts.iter().map(|text| windows(&model, text)).collect();
        assert_eq!(together.join().unwrap(), alone);
    });
    assert!(model.embed(&[]).unwrap().is_empty());
}

#[test]
fn portable_weights_are_the_same_in_any_precision_and_however_they_are_cut() {
    let whole = |model: &EmbeddingModel| model.weights(0..usize::MAX).unwrap();
    let model = load(&tiny::bert()).unwrap();
    let layout = model.layout().unwrap();
    let count: usize = layout.tensors.iter().map(|tensor| tensor.rows * tensor.columns).sum();
    assert_eq!(whole(&model).len(), count);

    let mut halved = tiny::bert();
    halved.dtype = safetensors::Dtype::F16;
    halved.shards = 3;
    let halved = load(&halved).unwrap();
    let pieces = (0..count).step_by(777).map(|first| halved.weights(first..first + 777).unwrap());
    assert_eq!(pieces.flatten().collect::<Vec<_>>(), whole(&model));
    assert_eq!(halved.layout().unwrap().digest, layout.digest);

    // Its first position is the table's second row.
    let roberta = load(&tiny::bert().set("config.json", "model_type", json!("roberta"))).unwrap();
    assert_eq!(whole(&roberta), whole(&model)[tiny::WIDTH..]);
    assert_ne!(roberta.layout().unwrap().digest, layout.digest);
}

#[test]
fn lowercases_only_when_the_model_asks() {
    for asked in [false, true] {
        let model = tiny::bert().set("sentence_bert_config.json", "do_lower_case", json!(asked));
        let model = load(&model).unwrap();
        assert_eq!(windows(&model, "A B") == windows(&model, "a b"), asked);
    }
}

#[test]
fn a_model_that_cannot_run_is_refused_with_the_cause() {
    for (file, key, value, cause) in [
        ("config.json", "model_type", json!("mpnet"), "architecture is `mpnet`"),
        ("config.json", "hidden_act", json!("relu"), "activation is `relu`"),
        ("config.json", "num_attention_heads", json!(0), "nonzero"),
        ("config.json", "num_attention_heads", json!(7), "do not divide"),
        ("config.json", "num_hidden_layers", json!(3), "encoder.layer.2"),
        ("config.json", "intermediate_size", json!(1_u64 << 60), "has shape"),
        ("sentence_bert_config.json", "max_seq_length", json!(2), "window of 2"),
        ("1_Pooling/config.json", "pooling_mode_lasttoken", json!(true), "lasttoken"),
    ] {
        assert_fails_with(load(&tiny::bert().set(file, key, value)), cause);
    }

    let mut model = tiny::bert();
    let dense = json!([{"type": "sentence_transformers.models.Dense", "path": "2_Dense"}]);
    model.files.insert("modules.json", dense);
    assert_fails_with(load(&model), "`Dense` module");
}

#[test]
fn cut_weights_are_named() {
    let folder = tiny::bert().save();
    let path = folder.path().join("model.safetensors");
    let bytes = fs::read(&path).unwrap();
    for length in [bytes.len() - 1, 100, 0] {
        fs::write(&path, &bytes[..length]).unwrap();
        assert_fails_with(EmbeddingModel::load(folder.path(), THREADS), "model.safetensors");
    }
}
