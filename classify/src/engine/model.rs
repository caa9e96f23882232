//! One model, ready to embed pictures and texts.

use shapeclip_clip::{ImageTower, Model, Precision};
use shapeclip_render::STYLE_VERSION;

use super::{
    reference::ReferenceLabels,
    texts::{OnProgress, Texts},
};
use crate::{Device, Error};

/// Where a classifier's models run, and who hears of their slow steps.
#[derive(Clone)]
pub(crate) struct Backend {
    pub device: Device,
    pub threads: usize,
    pub on_progress: OnProgress,
}

pub(crate) struct LoadedModel {
    pub files: Model,
    pub tower: ImageTower,
    pub texts: Texts,
    /// Only a tuned model has these.
    pub reference: Option<ReferenceLabels>,
}

impl LoadedModel {
    pub fn load(files: Model, precision: Precision, backend: &Backend) -> Result<Self, Error> {
        let tower = ImageTower::load(&files, precision, backend.device, &*backend.on_progress)?;
        let texts = Texts::new(&files, backend.threads, backend.on_progress.clone());
        let tuning = files.tuning().filter(|it| !it.neutral_view.is_empty());
        let reference = tuning.map(|tuning| ReferenceLabels::new(&texts, tuning));
        Ok(Self {
            reference: reference.transpose()?,
            files,
            tower,
            texts,
        })
    }

    /// The [`ViewKey::pipeline`](crate::ViewKey::pipeline) under which its views are stored.
    pub fn pipeline(&self, clay: bool) -> String {
        let clay = if clay { " clay" } else { "" };
        format!("{} style-{STYLE_VERSION}{clay}", self.tower.id())
    }
}
