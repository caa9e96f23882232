//! A camera becomes an embedding, from the view store or by drawing.

use std::{sync::Arc, time::Instant};

use image::RgbImage;
use ndarray::Array1;
use shapeclip_render::{Error as RenderError, Renderer, Scene, Surface};

use crate::{Camera, Error, Mesh, Options, Timings, ViewKey, ViewStore, judge::Judge, pool::Pool};

/// The three-quarter views around one up axis.
pub(crate) const CORNERS: usize = 4;
/// A picture this small shows where the creases are, for a hundredth of the model's time.
const GLANCE_PX: u32 = 80;
/// With more, drawing four glances takes longer than the view that they might save.
const MOST_TRIANGLES_FOR_GLANCES: usize = 200_000;

const KEPT_PICTURES: usize = 12;

/// One view, as the model sees it.
pub(crate) struct Embedded {
    pub camera: Camera,
    pub embedding: Array1<f32>,
    pub stored: bool,
    pub image: Option<RgbImage>,
}

/// The store, with the mesh's fingerprint.
pub(crate) struct Shelf<'a> {
    pub store: &'a dyn ViewStore,
    pub shape: [u8; 32],
}

/// The views of one mesh. It is uploaded when the first one has to be drawn.
pub(crate) struct Views<'a> {
    pub mesh: &'a Mesh,
    pub options: &'a Options,
    pub renderer: Arc<Renderer>,
    /// The order of the corners is stored with its views.
    pub first: &'a Judge,
    pub pool: &'a Pool,
    pub shelf: Option<Shelf<'a>>,
    /// By surface and picture size.
    pub scenes: Vec<((Surface, u32), Scene<'a>)>,
    /// The first few, which a later look of the same size need not draw again.
    pub pictures: Vec<(Camera, RgbImage)>,
    /// The share of creases in each corner, by the first corner's camera.
    pub details: Vec<(Camera, Vec<f32>)>,
    pub timings: Timings,
}

impl Views<'_> {
    /// `None` where the picture is blank, as a flat shape is from its edge.
    pub fn embed(&mut self, judge: &Judge, camera: Camera) -> Result<Option<Embedded>, Error> {
        let name = camera.view_name(self.options.rotation);
        let found = self.load(judge, &name)?;
        let stored = found.is_some();
        let (embedding, image) = match found {
            Some(embedding) if !self.options.images => (embedding, None),
            Some(embedding) => (embedding, self.draw(judge, camera)?),
            None => {
                let Some(image) = self.draw(judge, camera)? else {
                    return Ok(None);
                };
                let start = Instant::now();
                let embedding = self
                    .pool
                    .embed(&judge.tower, &image, &self.options.cancel)?;
                self.timings.embed_secs += start.elapsed().as_secs_f64();
                self.save(judge, &name, &embedding)?;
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

    /// The cameras at right angles from `first`, those that see the most creases first: a thing's
    /// front, with its drawers or its face, says more than its back.
    pub fn corners(&mut self, first: Camera) -> Result<Vec<Camera>, Error> {
        let cameras: Vec<Camera> = first.ring(CORNERS).collect();
        if self.mesh.triangles().len().max(self.mesh.points_in_file()) > MOST_TRIANGLES_FOR_GLANCES
        {
            return Ok(cameras);
        }
        let known = self.details.iter().find(|(camera, _)| *camera == first);
        let details = match known {
            Some((_, details)) => details.clone(),
            None => self.measure_details(&cameras)?,
        };
        let mut order = Vec::from_iter(details.iter().zip(cameras));
        order.sort_by(|a, b| b.0.total_cmp(a.0));
        Ok(order.into_iter().map(|(_, camera)| camera).collect())
    }

    /// They are kept in the store too, so that a shape whose views are stored is never drawn.
    fn measure_details(&mut self, cameras: &[Camera]) -> Result<Vec<f32>, Error> {
        let name = format!("details {}", cameras[0].view_name(self.options.rotation));
        let details = match self.load(self.first, &name)? {
            Some(details) => details,
            None => {
                let rotation = self.options.rotation;
                let glance = |&camera| {
                    let detail = self.in_scene(Surface::Clay, GLANCE_PX, |scene, should_stop| {
                        scene.detail(camera, rotation, should_stop)
                    });
                    Ok(detail?.unwrap_or(0.0))
                };
                let details = cameras
                    .iter()
                    .map(glance)
                    .collect::<Result<Vec<_>, Error>>()?;
                self.save(self.first, &name, &details)?;
                details
            }
        };
        self.details.push((cameras[0], details.clone()));
        Ok(details)
    }

    fn draw(&mut self, judge: &Judge, camera: Camera) -> Result<Option<RgbImage>, Error> {
        let size_px = judge.model.image_size();
        let mut kept = self.pictures.iter();
        if let Some((_, image)) =
            kept.find(|(from, image)| *from == camera && image.width() == size_px)
        {
            return Ok(Some(image.clone()));
        }
        let rotation = self.options.rotation;
        let picture = self.in_scene(self.options.surface(), size_px, |scene, should_stop| {
            scene.draw(camera, rotation, should_stop)
        })?;
        let image = picture.map(|picture| picture.image);
        if self.pictures.len() < KEPT_PICTURES {
            self.pictures
                .extend(image.clone().map(|image| (camera, image)));
        }
        Ok(image)
    }

    /// `None` where nothing is to be seen.
    fn in_scene<T>(
        &mut self,
        surface: Surface,
        size_px: u32,
        draw: impl FnOnce(&mut Scene<'_>, &dyn Fn() -> bool) -> Result<T, RenderError>,
    ) -> Result<Option<T>, Error> {
        let (start, cancel) = (Instant::now(), &self.options.cancel);
        let should_stop = || cancel.check().is_err();
        let style = (surface, size_px);
        let scene = match self.scenes.iter().position(|(known, _)| *known == style) {
            Some(index) => Ok(self.scenes.swap_remove(index).1),
            None => self
                .renderer
                .upload(self.mesh, surface, size_px, &should_stop),
        };
        let drawn = scene.and_then(|mut scene| {
            let drawn = draw(&mut scene, &should_stop);
            self.scenes.push((style, scene));
            drawn
        });
        self.timings.render_secs += start.elapsed().as_secs_f64();
        match drawn {
            Ok(drawn) => Ok(Some(drawn)),
            Err(RenderError::Blank) => Ok(None),
            Err(error) => Err(cancel.explain(error)),
        }
    }

    fn load(&self, judge: &Judge, name: &str) -> Result<Option<Vec<f32>>, Error> {
        self.options.cancel.check()?;
        let Some(Shelf { store, shape }) = &self.shelf else {
            return Ok(None);
        };
        let pipeline = judge.pipeline(self.options.clay);
        store
            .load(ViewKey::new(&pipeline, shape, name))
            .map_err(Error::Store)
    }

    fn save(&self, judge: &Judge, name: &str, values: &[f32]) -> Result<(), Error> {
        let Some(Shelf { store, shape }) = &self.shelf else {
            return Ok(());
        };
        let pipeline = judge.pipeline(self.options.clay);
        store
            .save(ViewKey::new(&pipeline, shape, name), values)
            .map_err(Error::Store)
    }
}
