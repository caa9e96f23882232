//! Step 1: a camera becomes an embedding, from the view store or by drawing.

use std::{sync::Arc, time::Instant};

use image::RgbImage;
use ndarray::Array1;
use shapeclip_render::{Error as RenderError, Renderer, Scene};

use crate::{Camera, Error, Mesh, Options, Timings, ViewKey, ViewStore, pool::Pool};

/// One view, as the model sees it.
pub(crate) struct Embedded {
    pub camera: Camera,
    pub embedding: Array1<f32>,
    pub stored: bool,
    pub image: Option<RgbImage>,
}

/// The store, with the parts of the key that all views of a shape share.
pub(crate) struct Shelf<'a> {
    pub store: &'a dyn ViewStore,
    pub pipeline: String,
    pub shape: [u8; 32],
}

/// The views of one mesh. It is uploaded when the first one has to be drawn.
pub(crate) struct Views<'a> {
    pub mesh: &'a Mesh,
    pub options: &'a Options,
    pub renderer: Arc<Renderer>,
    pub size_px: u32,
    pub pool: &'a Pool,
    pub shelf: Option<Shelf<'a>>,
    pub scene: Option<Scene<'a>>,
    pub timings: Timings,
}

impl Views<'_> {
    /// `None` where the picture is blank, as a flat shape is from its edge.
    pub fn embed(&mut self, camera: Camera) -> Result<Option<Embedded>, Error> {
        self.options.cancel.check()?;
        let name = camera.view_name(self.options.rotation);
        let found = match &self.shelf {
            Some(shelf) => shelf.store.load(shelf.key(&name)).map_err(Error::Store)?,
            None => None,
        };
        let stored = found.is_some();
        let (embedding, image) = match found {
            Some(embedding) if !self.options.images => (embedding, None),
            Some(embedding) => (embedding, self.draw(camera)?),
            None => {
                let Some(image) = self.draw(camera)? else {
                    return Ok(None);
                };
                let start = Instant::now();
                let embedding = self.pool.embed(&image, &self.options.cancel)?;
                self.timings.embed_secs += start.elapsed().as_secs_f64();
                if let Some(shelf) = &self.shelf {
                    shelf
                        .store
                        .save(shelf.key(&name), &embedding)
                        .map_err(Error::Store)?;
                }
                (embedding, self.options.images.then_some(image))
            }
        };
        Ok(Some(Embedded {
            camera,
            embedding: embedding.into(),
            stored,
            image,
        }))
    }

    pub fn draw(&mut self, camera: Camera) -> Result<Option<RgbImage>, Error> {
        let start = Instant::now();
        let Options {
            cancel,
            surface,
            rotation,
            ..
        } = self.options;
        let should_stop = || cancel.check().is_err();
        let scene = match self.scene.take() {
            Some(scene) => Ok(scene),
            None => self
                .renderer
                .upload(self.mesh, *surface, self.size_px, &should_stop),
        };
        let picture = scene.and_then(|scene| {
            self.scene
                .insert(scene)
                .draw(camera, *rotation, &should_stop)
        });
        self.timings.render_secs += start.elapsed().as_secs_f64();
        match picture {
            Ok(picture) => Ok(Some(picture.image)),
            Err(RenderError::Blank) => Ok(None),
            Err(error) => Err(cancel.explain(error)),
        }
    }
}

impl Shelf<'_> {
    fn key<'k>(&'k self, view: &'k str) -> ViewKey<'k> {
        ViewKey::new(&self.pipeline, &self.shape, view)
    }
}
