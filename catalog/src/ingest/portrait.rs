//! Making what `search` knows of a shape: its vector and its thumbnail. No question's labels or
//! settings go into them.

use image::codecs::jpeg::JpegEncoder;
use shapeclip::{Classifier, Mesh, Options, Prediction, PreparedLabels};

use crate::Error;

const THUMBNAIL_PX: u32 = 160;
const THUMBNAIL_QUALITY: u8 = 80;

pub(crate) struct Portrait {
    pub embedding: Vec<f32>,
    pub jpeg: Vec<u8>,
    /// How many views were embedded only for this.
    pub new_views: usize,
}

/// Looks at shapes as `search --like` does.
pub(crate) struct PortraitMaker<'a> {
    classifier: &'a Classifier,
    labels: PreparedLabels,
    options: Options,
    asked_options: &'a Options,
    /// Whether the run's own answer selects the same views.
    is_as_asked: bool,
}

impl<'a> PortraitMaker<'a> {
    pub fn new(classifier: &'a Classifier, labels: &PreparedLabels, asked: &'a Options) -> Self {
        // The pose options describe the file and not the question, so they still apply.
        let mut options = Options::default();
        (options.up, options.rotation) = (asked.up, asked.rotation);
        options.cancel = asked.cancel.clone();
        // A model that is not tuned would take minutes to encode `general`, so it uses the run's labels.
        let everyday = classifier
            .everyday_labels()
            .unwrap_or_else(|| labels.clone());
        // Neither of these changes an embedding.
        (options.refine, options.second_look) = (asked.refine, asked.second_look);
        let is_as_asked =
            classifier.question_id(&everyday, &options) == classifier.question_id(labels, asked);
        (options.refine, options.second_look) = (false, false);
        Self {
            classifier,
            labels: everyday,
            options,
            asked_options: asked,
            is_as_asked,
        }
    }

    pub fn portray(&self, mesh: &Mesh, answer: &Prediction) -> Result<Portrait, Error> {
        if self.is_as_asked {
            return self.of(mesh, answer, &self.options, 0);
        }
        match self
            .classifier
            .classify_with(mesh, &self.labels, &self.options)
        {
            Ok(seen) => {
                let new_views = seen.views.iter().filter(|view| !view.stored).count();
                self.of(mesh, &seen, &self.options, new_views)
            }
            // A shape with fully transparent materials is visible only with the run's own `--clay`.
            Err(error) if error.code() == "blank_picture" => {
                self.of(mesh, answer, self.asked_options, 0)
            }
            Err(error) => Err(error.into()),
        }
    }

    fn of(
        &self,
        mesh: &Mesh,
        seen: &Prediction,
        options: &Options,
        new_views: usize,
    ) -> Result<Portrait, Error> {
        let cameras = [seen.best_camera()];
        let pictures = self
            .classifier
            .draw(mesh, &cameras, THUMBNAIL_PX, options)?;
        let mut jpeg = Vec::new();
        JpegEncoder::new_with_quality(&mut jpeg, THUMBNAIL_QUALITY)
            .encode_image(&pictures[0])
            .map_err(std::io::Error::other)?;
        Ok(Portrait {
            embedding: seen.embedding.clone(),
            jpeg,
            new_views,
        })
    }
}
