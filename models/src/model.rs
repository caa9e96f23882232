use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::config::Config;
use crate::digest::{Digests, short_id};
use crate::layout::{Layout, Towers};
use crate::weights::Weights;
use crate::{Error, Family, ImageInput, Result, TextInput, Tuning};

/// CLIP's training clamps the scale here, and its published checkpoints have reached the clamp.
const USUAL_LOGIT_SCALE: f32 = 100.0;

/// A model whose files are on this machine. Cloning is cheap.
#[derive(Clone, Debug)]
pub struct Model(Arc<Inner>);

#[derive(Debug)]
struct Inner {
    name: String,
    revision: Option<String>,
    id: String,
    dir: PathBuf,
    cache_dir: PathBuf,
    layout: Layout,
    config: Config,
    logit_scale: f32,
    warnings: Vec<String>,
}

impl Model {
    pub(crate) fn read(
        cache_dir: &Path,
        name: &str,
        revision: Option<String>,
        dir: PathBuf,
        layout: Layout,
    ) -> Result<Self> {
        let config = Config::read(name, &dir, &layout)?;
        // SigLIP's logit bias is not read, since a softmax over the labels undoes it.
        let log_scale = match &layout.towers {
            Towers::Checkpoint(shards) => {
                let weights = Weights::open(shards.iter().map(|shard| dir.join(shard)))?;
                Some(weights.read("logit_scale", &[])?[0])
            }
            Towers::Export { .. } => config.logit_scale,
        };
        let logit_scale = log_scale.map_or(USUAL_LOGIT_SCALE, f32::exp);
        if !logit_scale.is_normal() {
            let reason =
                "its `logit_scale` is out of range; it is a logarithm, such as 4.6052 for 100";
            return Err(Error::unsupported(name, reason));
        }
        let warning = log_scale.is_none().then(|| {
            format!(
                "the export `{name}` does not record its logit scale, so {USUAL_LOGIT_SCALE} is \
                 assumed; to set it, add the checkpoint's `logit_scale` to config.json"
            )
        });

        let digests = match revision {
            Some(_) => Digests::remembering(cache_dir),
            None => Digests::distrusting_copies(cache_dir),
        };
        let checksums = layout.files().into_iter().map(|file| {
            let path = dir.join(file);
            digests.sha256(&path).map_err(Error::reading(&path))
        });
        let checksums = checksums.collect::<Result<Vec<_>>>()?;
        Ok(Self(Arc::new(Inner {
            name: name.to_owned(),
            revision,
            id: short_id(checksums.iter().map(String::as_str)),
            dir,
            cache_dir: cache_dir.to_owned(),
            layout,
            config,
            logit_scale,
            warnings: warning.into_iter().collect(),
        })))
    }

    /// The name on the hub, or the folder as it was given.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// The commit on the hub; none for a folder.
    pub fn revision(&self) -> Option<&str> {
        self.0.revision.as_deref()
    }

    /// Sixteen hexadecimal digits that depend on the content of the model's files alone.
    pub fn id(&self) -> &str {
        &self.0.id
    }

    /// What has been measured for these files, wherever they came from.
    pub fn tuning(&self) -> Option<&'static Tuning> {
        Tuning::all()
            .iter()
            .find(|tuning| tuning.model_id() == self.0.id)
    }

    /// The architecture.
    pub fn family(&self) -> Family {
        self.0.config.family
    }

    /// The side of the square pictures that the image tower takes, in pixels.
    pub fn image_size(&self) -> u32 {
        self.image_input().size_px
    }

    /// How pictures are prepared.
    pub fn image_input(&self) -> &ImageInput {
        &self.0.config.image_input
    }

    /// How texts are prepared.
    pub fn text_input(&self) -> &TextInput {
        &self.0.config.text_input
    }

    /// The length of an embedding.
    pub fn embedding_size(&self) -> usize {
        self.0.config.embedding_size
    }

    /// The factor from a cosine to a logit, already exponentiated.
    pub fn logit_scale(&self) -> f32 {
        self.0.logit_scale
    }

    /// What had to be assumed about the model, for showing to the user.
    pub fn warnings(&self) -> &[String] {
        &self.0.warnings
    }

    /// The folder that holds the model's own files.
    pub fn dir(&self) -> &Path {
        &self.0.dir
    }

    /// The cache folder for what is made from this model, which goes when the model is removed.
    pub fn derived_dir(&self) -> PathBuf {
        self.0.cache_dir.join("models").join(self.id())
    }

    /// Where the model lies, in a form that stays true when the caches are moved.
    pub(crate) fn source(&self) -> String {
        source_of(
            self.revision().map(|commit| (self.name(), commit)),
            self.dir(),
        )
    }

    pub(crate) fn config(&self) -> &Config {
        &self.0.config
    }

    pub(crate) fn layout(&self) -> &Layout {
        &self.0.layout
    }

    pub(crate) fn digests(&self) -> Digests {
        Digests::remembering(&self.0.cache_dir)
    }
}

/// `owner/name@commit` for a model from the hub, and otherwise the absolute path of its folder.
pub(crate) fn source_of(name_and_commit: Option<(&str, &str)>, dir: &Path) -> String {
    match name_and_commit {
        Some((name, commit)) => format!("{name}@{commit}"),
        None => dir
            .canonicalize()
            .unwrap_or_else(|_| dir.to_owned())
            .display()
            .to_string(),
    }
}
