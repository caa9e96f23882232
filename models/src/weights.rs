//! Reads safetensors files one tensor at a time, so that a checkpoint never has to fit in memory.

use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ops::Range;
use std::path::{Path, PathBuf};

use half::{bf16, f16};
use ndarray::Array2;
use safetensors::tensor::{Dtype, Metadata};

use crate::{Error, Result};

/// The format's own limit.
const MAX_HEADER_BYTES: u64 = 100_000_000;

type Decoder = fn(&[u8]) -> Vec<f32>;

struct Shard {
    path: PathBuf,
    data_start: u64,
    /// Parsing it checks that each tensor takes the space that its shape needs.
    header: Metadata,
}

pub(crate) struct Weights {
    shards: Vec<Shard>,
}

impl Weights {
    /// `paths` is not empty.
    pub(crate) fn open(paths: impl Iterator<Item = PathBuf>) -> Result<Self> {
        Ok(Self {
            shards: paths
                .map(|path| Shard::open(&path))
                .collect::<Result<_>>()?,
        })
    }

    /// A tensor that must have `shape`, apart from dimensions of size 1.
    pub(crate) fn read(&self, name: &str, shape: &[usize]) -> Result<Vec<f32>> {
        self.read_part(name, shape, 0..usize::MAX)
    }

    /// Such a tensor with a row for each index of its first dimension.
    pub(crate) fn read_matrix(&self, name: &str, shape: &[usize]) -> Result<Array2<f32>> {
        let sides = (shape[0], shape[1..].iter().product());
        let matrix = Array2::from_shape_vec(sides, self.read(name, shape)?);
        Ok(matrix.expect("the tensor has this shape"))
    }

    /// Those numbers of such a tensor whose positions are in `part`.
    pub(crate) fn read_part(
        &self,
        name: &str,
        shape: &[usize],
        part: Range<usize>,
    ) -> Result<Vec<f32>> {
        let found = self
            .shards
            .iter()
            .find_map(|shard| Some((shard, shard.header.info(name)?)));
        let Some((shard, entry)) = found else {
            return Err(Error::bad_file(
                &self.shards[0].path,
                format!("it has no tensor `{name}`"),
            ));
        };
        let bad =
            |fault: String| Error::bad_file(&shard.path, format!("the tensor `{name}` {fault}"));
        let matters = |size: &&usize| **size != 1;
        if !entry
            .shape
            .iter()
            .filter(matters)
            .eq(shape.iter().filter(matters))
        {
            return Err(bad(format!(
                "has the shape {:?}, but config.json implies {shape:?}",
                entry.shape
            )));
        }
        let (item_bytes, decode): (usize, Decoder) = match entry.dtype {
            Dtype::F32 => (4, |bytes| decode_all(bytes, f32::from_le_bytes)),
            Dtype::F16 => (2, |bytes| {
                decode_all(bytes, |item| f16::from_le_bytes(item).to_f32())
            }),
            Dtype::BF16 => (2, |bytes| {
                decode_all(bytes, |item| bf16::from_le_bytes(item).to_f32())
            }),
            other => {
                return Err(bad(format!(
                    "is {other}, and only F32, F16 and BF16 are read"
                )));
            }
        };
        let (start, end) = entry.data_offsets;
        let [first, last] =
            [part.start, part.end].map(|at| at.saturating_mul(item_bytes).min(end - start));
        let mut bytes = vec![0; last - first];
        File::open(&shard.path)
            .and_then(|mut file| {
                file.seek(SeekFrom::Start(shard.data_start + (start + first) as u64))?;
                file.read_exact(&mut bytes)
            })
            .map_err(Error::reading(&shard.path))?;
        let values = decode(&bytes);
        if !values
            .iter()
            .fold(true, |finite, value| finite & value.is_finite())
        {
            return Err(bad("holds a number that is not finite".to_owned()));
        }
        Ok(values)
    }
}

fn decode_all<const N: usize>(bytes: &[u8], decode: impl Fn([u8; N]) -> f32) -> Vec<f32> {
    bytes
        .as_chunks()
        .0
        .iter()
        .map(|&item| decode(item))
        .collect()
}

impl Shard {
    /// `SafeTensors::deserialize` would need the whole file, and refuses bytes after the last tensor.
    fn open(path: &Path) -> Result<Self> {
        let mut file = File::open(path).map_err(Error::reading(path))?;
        let file_bytes = file.metadata().map_err(Error::reading(path))?.len();
        let mut prefix = [0; 8];
        file.read_exact(&mut prefix)
            .map_err(|_| Error::bad_file(path, "it is empty or cut short"))?;
        if &prefix == b"version " {
            return Err(Error::bad_file(
                path,
                "it is a Git LFS pointer; run `git lfs pull`",
            ));
        }
        let header_bytes = u64::from_le_bytes(prefix);
        if header_bytes > MAX_HEADER_BYTES.min(file_bytes) {
            return Err(Error::bad_file(
                path,
                "it is cut short, or not in the safetensors format",
            ));
        }
        let mut header = Vec::new();
        file.take(header_bytes)
            .read_to_end(&mut header)
            .map_err(Error::reading(path))?;
        let header: Metadata = serde_json::from_slice(&header)
            .map_err(|error| Error::bad_file(path, format!("its header is damaged: {error}")))?;
        let data_start = 8 + header_bytes;
        let needed_bytes = data_start.saturating_add(header.data_len() as u64);
        if needed_bytes > file_bytes {
            let reason =
                format!("it is cut short, at {file_bytes} of {needed_bytes} bytes; copy it again");
            return Err(Error::bad_file(path, reason));
        }
        Ok(Self {
            path: path.to_owned(),
            data_start,
            header,
        })
    }
}
