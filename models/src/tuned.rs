//! The tuned models. Each is one folder in `tuned/`, which `scripts/tune` writes.

use std::sync::LazyLock;

use serde::Deserialize;

use crate::Precision;
use crate::digest::short_id;
use crate::snapshot::{RemoteFile, Snapshot};

/// Each folder's files, in the order of `build.rs`.
static FOLDERS: &[[&[u8]; 4]] = include!(concat!(env!("OUT_DIR"), "/tuned.rs"));

static ALL: LazyLock<Vec<Tuning>> = LazyLock::new(|| {
    let read = |&[settings, activations, texts, neutral_view]: &[&'static [u8]; 4]| Tuning {
        activations,
        texts,
        neutral_view,
        ..serde_json::from_slice(settings).expect("a tuned model's model.json is valid")
    };
    FOLDERS.iter().map(read).collect()
});

/// What has been measured for one checkpoint.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Tuning {
    /// Its name on the hub.
    pub name: String,
    /// The commit that this name stands for.
    pub revision: String,
    /// In the order of `Layout::files`.
    files: Vec<PinnedFile>,
    /// Whether it reads more than English.
    pub reads_other_languages: bool,
    /// Stand in for the default templates, if any are given.
    #[serde(default)]
    pub templates: Vec<String>,
    /// For each block, the most that one merge of tokens may add to the squared distances between
    /// the patches and the tokens that stand for them.
    merge_limits: Vec<f32>,
    fast_merge_limits: Option<Vec<f32>>,
    /// So many first blocks keep two products in float32, where rounding would cost the most.
    pub(crate) float_blocks: usize,
    /// What its logits mean; none until they have been measured.
    pub thresholds: Option<Thresholds>,
    /// Laid out as `tuning/int8.py` says.
    #[serde(skip)]
    pub(crate) activations: &'static [u8],
    /// Its embeddings of the built-in labels' texts, in a layout that the crate `shapeclip` owns.
    #[serde(skip)]
    pub texts: &'static [u8],
    /// Its embedding of a render of nothing in particular, in little-endian float32.
    #[serde(skip)]
    pub neutral_view: &'static [u8],
}

/// What a model's logits mean, as measured on labelled train shapes.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Thresholds {
    /// Softmax temperature, fitted so that scores are calibrated.
    pub temperature: f32,
    /// How far the best label usually lies above the mean of the labels of `general`, in logits.
    pub usual_fit: f32,
    /// The likeness that one in a hundred pairs of shapes of different classes reaches. Examples have
    /// no say in the answers of a model that lacks it.
    pub chance_likeness: Option<f32>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct PinnedFile {
    name: String,
    size_bytes: u64,
    sha256: String,
    /// Its name in the hub's cache.
    blob: String,
}

impl Tuning {
    /// Every tuned model.
    pub fn all() -> &'static [Self] {
        &ALL
    }

    /// The tuned model with this name on the hub.
    pub fn named(name: &str) -> Option<&'static Self> {
        ALL.iter().find(|tuning| tuning.name == name)
    }

    /// What [`Model::id`](crate::Model::id) gives for its files, wherever they lie.
    pub fn model_id(&self) -> String {
        short_id(self.files.iter().map(|file| file.sha256.as_str()))
    }

    /// The size of its download.
    pub fn download_bytes(&self) -> u64 {
        self.files.iter().map(|file| file.size_bytes).sum()
    }

    /// The nearest precision that has been tuned.
    pub(crate) fn precision_for(&self, asked: Precision) -> Precision {
        match asked {
            Precision::Int8Fast if self.fast_merge_limits.is_none() => Precision::Int8,
            _ => asked,
        }
    }

    pub(crate) fn merge_limits(&self, precision: Precision) -> &[f32] {
        match (&self.fast_merge_limits, precision) {
            (Some(limits), Precision::Int8Fast) => limits,
            _ => &self.merge_limits,
        }
    }

    pub(crate) fn snapshot(&self) -> Snapshot {
        let files = self.files.iter().map(|file| RemoteFile {
            name: file.name.clone(),
            size_bytes: file.size_bytes,
            checksum: Some(file.sha256.clone()),
            blob: file.blob.clone(),
        });
        Snapshot {
            commit: self.revision.clone(),
            files: files.collect(),
        }
    }
}
