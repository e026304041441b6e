//! Reads safetensors files a row at a time, so that loading never holds a tensor twice.

use std::collections::{BTreeSet, HashMap};
use std::fs::File;
use std::io::{self, Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use half::{bf16, f16};
use safetensors::Dtype;
use safetensors::tensor::Metadata;

use crate::{Error, folder};

pub const SINGLE_FILE: &str = "model.safetensors";
pub const SHARD_INDEX: &str = "model.safetensors.index.json";
const MAX_HEADER_BYTES: u64 = 16 << 20;

/// All the tensors of a model, still on disk.
pub struct Weights {
    folder: PathBuf,
    shards: Vec<Arc<Shard>>,
}

impl Weights {
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let shards = file_names(folder)?
            .iter()
            .map(|name| Shard::open(&folder.join(name)).map(Arc::new))
            .collect::<Result<_, _>>()?;
        Ok(Self { folder: folder.to_owned(), shards })
    }

    pub fn contains(&self, name: &str) -> bool {
        let holds = |shard: &Arc<Shard>| shard.header.info(name).is_some();
        self.shards.iter().any(holds)
    }

    pub fn matrix(&self, name: &str, rows: usize, columns: usize) -> Result<Tensor, Error> {
        self.tensor(name, &[rows, columns])
    }

    pub fn vector(&self, name: &str, length: usize) -> Result<Vec<f32>, Error> {
        self.tensor(name, &[length])?.read_rows(0, 1)
    }

    pub fn optional_vector(&self, name: &str, length: usize) -> Result<Option<Vec<f32>>, Error> {
        self.contains(name).then(|| self.vector(name, length)).transpose()
    }

    pub fn tensor(&self, name: &str, shape: &[usize]) -> Result<Tensor, Error> {
        let (shard, info) = self
            .shards
            .iter()
            .find_map(|shard| Some((shard, shard.header.info(name)?)))
            .ok_or_else(|| Error::bad_file(&self.folder, format!("no tensor is named {name}")))?;
        if info.shape != shape || shape.contains(&0) {
            let cause =
                format!("{name} has shape {:?} where config.json implies {shape:?}", info.shape);
            return Err(Error::bad_file(&shard.path, cause));
        }
        let precision = match info.dtype {
            Dtype::F32 => Precision::F32,
            Dtype::F16 => Precision::F16,
            Dtype::BF16 => Precision::Bf16,
            other => {
                return Err(Error::Unsupported(format!(
                    "its weights are {other:?}, not F32, F16 or BF16"
                )));
            }
        };
        let columns = shape[shape.len() - 1];
        Ok(Tensor {
            shard: Arc::clone(shard),
            start: shard.data_start + info.data_offsets.0 as u64,
            precision,
            rows: shape.iter().product::<usize>() / columns,
            columns,
        })
    }
}

/// The files that hold the weights: the shards that the index lists, or else the single file.
pub fn file_names(folder: &Path) -> Result<BTreeSet<String>, Error> {
    #[derive(serde::Deserialize)]
    struct Index {
        weight_map: HashMap<String, String>,
    }
    let path = folder.join(SHARD_INDEX);
    let Some(Index { weight_map }) = folder::read_optional_json(&path)? else {
        return Ok([SINGLE_FILE.to_owned()].into());
    };
    match weight_map.values().find(|n| !folder::is_plain_name(n)) {
        Some(name) => Err(Error::bad_file(&path, format!("`{name}` is not a plain file name"))),
        None => Ok(weight_map.into_values().collect()),
    }
}

/// One safetensors file whose length agrees with its header.
pub struct Shard {
    path: PathBuf,
    file: Mutex<File>,
    header: Metadata,
    data_start: u64,
}

impl Shard {
    pub fn open(path: &Path) -> Result<Self, Error> {
        Self::read_header(path).map_err(|cause| Error::bad_file(path, cause))
    }

    fn read_header(path: &Path) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let mut prefix = [0; 8];
        file.read_exact(&mut prefix)?;
        let header_length = u64::from_le_bytes(prefix);
        if header_length > MAX_HEADER_BYTES {
            return Err(io::Error::other("it is not a safetensors file"));
        }
        let mut json = vec![0; header_length as usize];
        file.read_exact(&mut json)?;
        let header: Metadata = serde_json::from_slice(&json)?;
        let data_start = 8 + header_length;
        if file.metadata()?.len().checked_sub(data_start) != Some(header.data_len() as u64) {
            return Err(io::Error::other("its length is not what its header says"));
        }
        Ok(Self { path: path.to_owned(), file: Mutex::new(file), header, data_start })
    }

    fn read_at(&self, offset: u64, bytes: &mut [u8]) -> io::Result<()> {
        let mut file = self.file.lock().unwrap_or_else(PoisonError::into_inner);
        file.seek(SeekFrom::Start(offset))?;
        file.read_exact(bytes)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Precision {
    F32,
    F16,
    Bf16,
}

impl Precision {
    fn bytes(self) -> usize {
        match self {
            Self::F32 => 4,
            Self::F16 | Self::Bf16 => 2,
        }
    }
}

/// A matrix on disk. Vocabulary tables stay there: a text needs only a few of their rows.
pub struct Tensor {
    shard: Arc<Shard>,
    start: u64,
    pub precision: Precision,
    pub rows: usize,
    pub columns: usize,
}

impl Tensor {
    pub fn without_first_rows(self, count: usize) -> Self {
        let count = count.min(self.rows);
        let skipped = count * self.columns * self.precision.bytes();
        Self { start: self.start + skipped as u64, rows: self.rows - count, ..self }
    }

    pub fn read_rows(&self, first: usize, count: usize) -> Result<Vec<f32>, Error> {
        let path = &self.shard.path;
        if first + count > self.rows {
            let cause = format!("row {first} is wanted from a table of {}", self.rows);
            return Err(Error::bad_file(path, cause));
        }
        self.read_numbers(first * self.columns..(first + count) * self.columns)
    }

    /// Those of `numbers` that the tensor has, counted row after row.
    pub fn read_numbers(&self, numbers: Range<usize>) -> Result<Vec<f32>, Error> {
        let count = numbers.end.min(self.rows * self.columns).saturating_sub(numbers.start);
        let mut bytes = vec![0; count * self.precision.bytes()];
        self.shard
            .read_at(self.start + (numbers.start * self.precision.bytes()) as u64, &mut bytes)
            .map_err(|cause| Error::bad_file(&self.shard.path, cause))?;
        Ok(match self.precision {
            Precision::F32 => decode(&bytes, f32::from_le_bytes),
            Precision::F16 => decode(&bytes, |pair| f16::from_le_bytes(pair).to_f32()),
            Precision::Bf16 => decode(&bytes, |pair| bf16::from_le_bytes(pair).to_f32()),
        })
    }

    /// The rows of `tokens`, end to end.
    pub fn look_up(&self, tokens: &[u32]) -> Result<Vec<f32>, Error> {
        let mut rows = Vec::with_capacity(tokens.len() * self.columns);
        for &token in tokens {
            rows.extend(self.read_rows(token as usize, 1)?);
        }
        Ok(rows)
    }
}

fn decode<const N: usize>(bytes: &[u8], number: impl Fn([u8; N]) -> f32) -> Vec<f32> {
    bytes.as_chunks().0.iter().copied().map(number).collect()
}
