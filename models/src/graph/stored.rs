//! Where a graph's weights lie in the file beside it, so that sessions can share them.

use std::fs;
use std::path::{Path, PathBuf};

use prost::Message;

use super::proto::{self, DataType};
use crate::cache::with_suffix;
use crate::{Error, Result};

/// What the name of a graph's weights adds to that of its nodes.
pub(super) const WEIGHTS_SUFFIX: &str = "_data";

/// The weights of a graph that this crate wrote.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StoredWeights {
    /// The file that holds them all.
    pub path: PathBuf,
    /// The tensors in it.
    pub tensors: Vec<StoredTensor>,
}

/// One tensor in a file of weights.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct StoredTensor {
    /// Its name in the graph.
    pub name: String,
    /// Its sides.
    pub shape: Vec<i64>,
    /// Whether it holds signed bytes, and not float32.
    pub is_int8: bool,
    /// Where it starts in the file, which is on a page.
    pub offset: usize,
    /// Its size in bytes.
    pub length: usize,
}

pub(super) fn read(graph_path: &Path) -> Result<StoredWeights> {
    let bytes = fs::read(graph_path).map_err(Error::reading(graph_path))?;
    let model =
        proto::Model::decode(&bytes[..]).map_err(|error| Error::bad_file(graph_path, error))?;
    let stored = |tensor: proto::Tensor| {
        let number = |key| {
            let entry = tensor.external_data.iter().find(|entry| entry.key == key)?;
            entry.value.parse().ok()
        };
        Some(StoredTensor {
            offset: number("offset")?,
            length: number("length")?,
            is_int8: tensor.data_type == DataType::Int8 as i32,
            name: tensor.name,
            shape: tensor.dims,
        })
    };
    let tensors = model.graph.unwrap_or_default().initializer;
    Ok(StoredWeights {
        path: with_suffix(graph_path, WEIGHTS_SUFFIX),
        tensors: tensors.into_iter().filter_map(stored).collect(),
    })
}
