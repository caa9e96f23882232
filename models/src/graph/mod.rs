//! A model's towers as ONNX files in the cache, each built when it is first needed.
//!
//! A graph is three files: the nodes, the weights, and a manifest with the checksums of both. The
//! manifest is written last, and nothing is used unless it matches.

mod image;
mod int8;
mod layers;
mod matrix;
mod proto;
mod stored;
mod text;
mod writer;

use std::fs;
use std::path::{Path, PathBuf};

use crate::cache::{entries, file_name, with_suffix};
use crate::digest::{Digests, is_hex, short_id};
use crate::layout::Towers;
use crate::lock::Lock;
use crate::progress::Report;
use crate::weights::Weights;
use crate::{Error, Model, Precision, Progress, Result, write_atomically};
use stored::WEIGHTS_SUFFIX;
pub use stored::{StoredTensor, StoredWeights};
use writer::GraphWriter;

/// The folder of notes on which models a set of graphs has served, each a `Model::source`.
pub(crate) const SOURCES: &str = "sources";

/// One tower as an ONNX file. An image tower takes `pixel_values`, and a text tower `input_ids`.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Graph {
    /// The `.onnx` file.
    pub path: PathBuf,
    /// Changes whenever the tower's output would.
    pub id: String,
    /// What the graph really computes in.
    pub precision: Precision,
    is_export: bool,
}

impl Graph {
    /// Where its weights lie, so that several sessions can map one copy of them. There is none for
    /// an export, whose layout is another tool's.
    pub fn weights(&self) -> Result<Option<StoredWeights>> {
        (!self.is_export)
            .then(|| stored::read(&self.path))
            .transpose()
    }
}

#[derive(Clone, Copy)]
enum Tower {
    Image(Precision),
    Text,
}

impl Tower {
    fn precision(self) -> Precision {
        match self {
            Self::Image(precision) => precision,
            Self::Text => Precision::Float32,
        }
    }

    fn name(self) -> String {
        match self {
            Self::Image(precision) => format!("image-{precision}"),
            Self::Text => "text-float32".to_owned(),
        }
    }

    /// Raise a number whenever that graph's output changes by more than it differs from one CPU to
    /// another: cached graphs and stored embeddings go by it.
    fn version(self) -> u32 {
        match self {
            Self::Text | Self::Image(Precision::Float32) => 1,
            Self::Image(_) => 3,
        }
    }

    /// Change it where other nodes give the same output. The graph is then written anew, and stored
    /// embeddings stay in use.
    fn edition(self) -> &'static str {
        match self {
            Self::Text | Self::Image(Precision::Float32) => "",
            Self::Image(_) => "b",
        }
    }
}

impl Model {
    /// The image tower, which is written on first use. Quantisation needs a tuned model, so any other
    /// gets float32, as [`Graph::precision`] then says.
    pub fn image_graph(&self, precision: Precision, progress: &dyn Fn(Progress)) -> Result<Graph> {
        let precision = self
            .tuning()
            .map_or(Precision::Float32, |tuning| tuning.precision_for(precision));
        provide(self, Tower::Image(precision), progress)
    }

    /// The text tower in float32, which is written on first use.
    pub fn text_graph(&self, progress: &dyn Fn(Progress)) -> Result<Graph> {
        provide(self, Tower::Text, progress)
    }
}

fn provide(model: &Model, tower: Tower, progress: Report) -> Result<Graph> {
    let stem = format!("{}-v{}", tower.name(), tower.version());
    note_source(model);
    let path = match (&model.layout().towers, tower) {
        (Towers::Export { image, .. }, Tower::Image(_)) => model.dir().join(image),
        (Towers::Export { text, .. }, Tower::Text) => model.dir().join(text),
        (Towers::Checkpoint(shards), _) => {
            let path = model
                .derived_dir()
                .join(format!("{stem}{}.onnx", tower.edition()));
            let manifest = path.with_extension("sha256");
            if !is_intact(&manifest, &model.digests()) {
                let lock = Lock::take(&path.with_extension("lock"), &tower.name(), progress)?;
                if !is_intact(&manifest, &model.digests()) {
                    progress(Progress::BuildGraph {
                        graph: &tower.name(),
                    });
                    build(model, shards, tower, &path, &manifest, &lock)?;
                }
            }
            path
        }
    };
    Ok(Graph {
        path,
        id: format!("{}-{stem}", model.id()),
        precision: tower.precision(),
        is_export: matches!(model.layout().towers, Towers::Export { .. }),
    })
}

/// Lets `list` and `remove` find what was made from a model without reading the model.
fn note_source(model: &Model) {
    let source = model.source();
    let note = model
        .derived_dir()
        .join(SOURCES)
        .join(short_id([source.as_str()]));
    if !note.exists() {
        // A read-only cache still has to work.
        let _ = write_atomically(&note, source.as_bytes());
    }
}

fn build(
    model: &Model,
    shards: &[String],
    tower: Tower,
    path: &Path,
    manifest: &Path,
    lock: &Lock,
) -> Result<()> {
    let weights = Weights::open(shards.iter().map(|shard| model.dir().join(shard)))?;
    let data = with_suffix(path, WEIGHTS_SUFFIX);
    let draft = lock.draft_of(&data)?;
    let partial = &draft.path;
    let write = || {
        let mut graph = GraphWriter::create(partial, file_name(&data))?;
        match tower {
            Tower::Image(precision) => image::write(&mut graph, model, &weights, precision)?,
            Tower::Text => text::write(&mut graph, model, &weights)?,
        }
        let nodes = graph.finish(&tower.name())?;
        fs::rename(partial, &data).map_err(Error::writing(&data))?;
        write_atomically(path, &nodes)
    };
    write().inspect_err(|_| drop(fs::remove_file(partial)))?;

    let mut lines = String::new();
    for file in [path, &data] {
        let checksum = model.digests().sha256(file).map_err(Error::reading(file))?;
        lines += &format!("{checksum}  {}\n", file_name(file));
    }
    write_atomically(manifest, lines.as_bytes())
}

fn is_intact(manifest: &Path, digests: &Digests) -> bool {
    read_manifest(manifest)
        .is_some_and(|files| files.iter().all(|(path, sum)| digests.matches(sum, path)))
}

/// A graph's two files with their checksums. The format is that of `sha256sum`.
pub(crate) fn read_manifest(manifest: &Path) -> Option<Vec<(PathBuf, String)>> {
    let text = fs::read_to_string(manifest).ok()?;
    let files = text.lines().map(|line| {
        let (checksum, name) = line
            .split_once("  ")
            .filter(|(checksum, _)| is_hex(checksum, 64))?;
        Some((manifest.with_file_name(name), checksum.to_owned()))
    });
    files
        .collect::<Option<Vec<_>>>()
        .filter(|files| files.len() == 2)
}

pub(crate) fn manifests_in(dir: &Path) -> Vec<PathBuf> {
    let mut files = entries(dir);
    files.retain(|path| {
        path.extension()
            .is_some_and(|extension| extension == "sha256")
    });
    files
}

/// The graph's name without its version.
pub(crate) fn name_of(manifest: &Path) -> String {
    let name = file_name(manifest);
    name.rsplit_once("-v")
        .map_or(name.as_str(), |(name, _)| name)
        .to_owned()
}
