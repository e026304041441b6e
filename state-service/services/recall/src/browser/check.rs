//! Checks a browser's vectors: the form of all of them, and a random sample against the server's.

use echo_engine::PortableEncoder;
use echo_shared::world::SharedWorld;

use crate::{Result, leases::Work};

const WINDOWS_PER_SAMPLE: usize = 16;
/// A browser computes in floats and the server in 8 bits, so the two never agree exactly.
const LOWEST_COSINE: f32 = 0.99;
const LENGTH_TOLERANCE: f32 = 1e-3;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Flaw {
    WrongSize,
    NotUnitLength,
    Mismatch { cosine: f32 },
}

pub(super) struct Checked {
    /// For each passage, a vector for each of its windows.
    pub vectors: Vec<Vec<Vec<f32>>>,
    pub lowest_cosine: f32,
}

/// The outer error is the server's own failure.
pub(super) async fn vectors(
    encoder: &dyn PortableEncoder,
    world: &SharedWorld,
    work: &Work,
    bytes: &[u8],
) -> Result<Result<Checked, Flaw>> {
    let windows: Vec<&Vec<u32>> = work.windows.iter().flatten().collect();
    let vectors = match decode(bytes, windows.len(), encoder.layout().await?.width) {
        Ok(vectors) => vectors,
        Err(flaw) => return Ok(Err(flaw)),
    };

    let sample = draw_sample(world, windows.len());
    let sampled = sample.iter().map(|&index| windows[index].clone()).collect();
    let expected = encoder.embed_windows(sampled).await?;
    let mut lowest_cosine = 1.0_f32;
    for (&index, own) in sample.iter().zip(&expected) {
        lowest_cosine = lowest_cosine.min(dot(&vectors[index], own));
    }
    if lowest_cosine < LOWEST_COSINE {
        return Ok(Err(Flaw::Mismatch { cosine: lowest_cosine }));
    }

    let mut vectors = vectors.into_iter();
    let of_passage = |windows: &Vec<Vec<u32>>| vectors.by_ref().take(windows.len()).collect();
    Ok(Ok(Checked { vectors: work.windows.iter().map(of_passage).collect(), lowest_cosine }))
}

fn decode(bytes: &[u8], count: usize, width: usize) -> Result<Vec<Vec<f32>>, Flaw> {
    let vector_bytes = width * size_of::<f32>();
    if bytes.len() != count * vector_bytes {
        return Err(Flaw::WrongSize);
    }
    let decode_one = |bytes: &[u8]| {
        let vector: Vec<f32> =
            bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
        // False as well if any number is infinite or NaN.
        let is_unit = (dot(&vector, &vector).sqrt() - 1.0).abs() <= LENGTH_TOLERANCE;
        if is_unit { Ok(vector) } else { Err(Flaw::NotUnitLength) }
    };
    bytes.chunks_exact(vector_bytes).map(decode_one).collect()
}

/// One index from each run of windows. It is drawn after the vectors came, so no browser knows it.
fn draw_sample(world: &SharedWorld, count: usize) -> Vec<usize> {
    let draw = |start: usize| {
        let run = WINDOWS_PER_SAMPLE.min(count - start);
        start + usize::from_le_bytes(world.random()) % run
    };
    (0..count).step_by(WINDOWS_PER_SAMPLE).map(draw).collect()
}

fn dot(a: &[f32], b: &[f32]) -> f32 {
    a.iter().zip(b).map(|(a, b)| a * b).sum()
}
