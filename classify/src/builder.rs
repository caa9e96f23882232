//! The settings that last as long as a classifier.

use std::{num::NonZeroUsize, sync::Arc, thread};

use crate::{DEFAULT_MODEL, Device, Preset, Progress, ViewStore, engine::Backend};

/// Sets up a [`Classifier`](crate::Classifier).
///
/// ```
/// use shapeclip::{Classifier, Preset};
///
/// let classifier = Classifier::builder()
///     .preset(Preset::Fast)
///     .on_progress(|step| eprintln!("{step:?}"))
///     .build()?;
/// assert_eq!(classifier.info().preset, Preset::Fast);
/// # Ok::<(), shapeclip::Error>(())
/// ```
#[derive(Clone)]
#[must_use]
pub struct Builder {
    pub(crate) model: String,
    pub(crate) preset: Preset,
    pub(crate) second_look: bool,
    pub(crate) store: Option<Arc<dyn ViewStore>>,
    pub(crate) backend: Backend,
}

impl Builder {
    pub(crate) fn new() -> Self {
        Self {
            model: DEFAULT_MODEL.to_owned(),
            preset: Preset::default(),
            second_look: true,
            store: None,
            backend: Backend {
                device: Device::default(),
                threads: thread::available_parallelism().map_or(1, usize::from),
                on_progress: Arc::new(|_| {}),
            },
        }
    }

    /// A model's name on the Hugging Face hub, or a folder. The default is [`DEFAULT_MODEL`].
    pub fn model(mut self, name_or_folder: impl Into<String>) -> Self {
        self.model = name_or_folder.into();
        self
    }

    /// How much work a shape gets.
    pub fn preset(mut self, preset: Preset) -> Self {
        self.preset = preset;
        self
    }

    /// With `false`, no call takes the preset's second look, so English labels fetch no second model.
    pub fn second_look(mut self, is_taken: bool) -> Self {
        self.second_look = is_taken;
        self
    }

    /// Where the image tower runs; by default on the CPU. If the device cannot be had,
    /// [`Builder::build`] fails: it never falls back to another.
    pub fn device(mut self, device: Device) -> Self {
        self.backend.device = device;
        self
    }

    /// How many cores the model may use; by default all. No answer depends on it.
    pub fn threads(mut self, threads: NonZeroUsize) -> Self {
        self.backend.threads = threads.get();
        self
    }

    /// Where view embeddings are looked up and kept; by default nowhere.
    pub fn view_store(mut self, store: Arc<dyn ViewStore>) -> Self {
        self.store = Some(store);
        self
    }

    /// Is told about downloads and the other slow steps of a first run.
    pub fn on_progress(mut self, report: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.backend.on_progress = Arc::new(report);
        self
    }
}
