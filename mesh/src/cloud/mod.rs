//! Point clouds and Gaussian splats, behind the interface of [`Mesh`].

mod body;
mod check;
mod nearest;
mod sample;
mod skin;

use std::sync::{Arc, OnceLock};

pub(crate) use self::check::check;
use crate::error::Error;
use crate::formats::Format;
use crate::geometry::Draft;
use crate::options::guarded;
use crate::{Mesh, ReadOptions};

/// What a [`Mesh`] is made of.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Kind {
    /// Triangles.
    Mesh,
    /// A point cloud.
    Points,
    /// Gaussian splats.
    Splats,
}

impl Kind {
    /// `mesh`, `points` or `splats`.
    pub fn name(self) -> &'static str {
        match self {
            Self::Mesh => "mesh",
            Self::Points => "points",
            Self::Splats => "splats",
        }
    }
}

/// The form of one Gaussian. Its centre is in [`Mesh::positions`], and its colour and opacity are
/// in [`Mesh::colors`].
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Splat {
    /// The standard deviation along each of its own axes, in the units of the positions.
    pub scale: [f32; 3],
    /// The unit quaternion `[x, y, z, w]` that turns those axes into the file's.
    pub rotation: [f32; 4],
}

/// Points while they are being read, in the file's own units. Each other list is empty, or as long
/// as `positions`.
#[derive(Default)]
pub(crate) struct Points {
    pub positions: Vec<[f64; 3]>,
    pub colors: Vec<[u8; 4]>,
    pub normals: Vec<[f32; 3]>,
    pub splats: Vec<Splat>,
}

impl Points {
    pub fn into_draft(self, format: Format) -> Draft {
        Draft {
            points: Some(self),
            ..Draft::new(format)
        }
    }

    /// Keeps the points for whose index `keep` is true, and returns how many went.
    fn retain(&mut self, keep: impl Fn(&Self, usize) -> bool) -> usize {
        fn sieve<T>(values: &mut Vec<T>, kept: &[bool]) {
            let mut kept = kept.iter();
            values.retain(|_| kept.next() == Some(&true));
        }
        let kept = Vec::from_iter((0..self.positions.len()).map(|index| keep(self, index)));
        sieve(&mut self.positions, &kept);
        sieve(&mut self.colors, &kept);
        sieve(&mut self.normals, &kept);
        sieve(&mut self.splats, &kept);
        kept.len() - self.positions.len()
    }
}

/// What a checked cloud has beside its positions and colours.
#[derive(Clone)]
pub(crate) struct Cloud {
    normals: Vec<[f32; 3]>,
    splats: Vec<Splat>,
    are_dots: bool,
    points_in_file: usize,
    skin: Arc<OnceLock<Mesh>>,
}

impl Cloud {
    pub fn hash(&self, mut add: impl FnMut(&[u8])) {
        add(bytemuck::cast_slice(&self.normals));
        for Splat { scale, rotation } in &self.splats {
            add(bytemuck::cast_slice(scale));
            add(bytemuck::cast_slice(rotation));
        }
    }
}

impl Mesh {
    /// Checks a point cloud that is already in memory. Colours are sRGB. Its format is
    /// [`Format::Memory`].
    ///
    /// ```
    /// use shapeclip_mesh::{Kind, Mesh};
    ///
    /// let sheet = Vec::from_iter((0..400).map(|i| [f64::from(i % 20), f64::from(i / 20), 0.0]));
    /// let cloud = Mesh::from_points(&sheet, None, None)?;
    /// assert_eq!((cloud.kind(), cloud.positions().len()), (Kind::Points, 400));
    /// # Ok::<(), shapeclip_mesh::Error>(())
    /// ```
    pub fn from_points(
        positions: &[[f64; 3]],
        colors: Option<&[[u8; 3]]>,
        normals: Option<&[[f32; 3]]>,
    ) -> Result<Self, Error> {
        ReadOptions::default().points(positions, colors, normals)
    }

    /// Whether it holds triangles, points or splats.
    pub fn kind(&self) -> Kind {
        match &self.cloud {
            None => Kind::Mesh,
            Some(cloud) if cloud.splats.is_empty() => Kind::Points,
            Some(_) => Kind::Splats,
        }
    }

    /// How many points or splats the file has, drawn or left out; 0 for triangles.
    pub fn points_in_file(&self) -> usize {
        self.cloud.as_ref().map_or(0, |cloud| cloud.points_in_file)
    }

    /// The normal that a cloud's file gives each point: a unit vector, or zero where it has none.
    pub fn normals(&self) -> Option<&[[f32; 3]]> {
        Some(&self.cloud.as_ref()?.normals[..]).filter(|normals| !normals.is_empty())
    }

    /// One for each position if the kind is [`Kind::Splats`], and else none.
    pub fn splats(&self) -> &[Splat] {
        self.cloud.as_ref().map_or(&[], |cloud| &cloud.splats)
    }

    /// Whether it has splats that are large enough to show the shape. All else is drawn as
    /// [`Self::solid`].
    #[doc(hidden)]
    pub fn is_drawn_as_splats(&self) -> bool {
        self.cloud.as_ref().is_some_and(|cloud| !cloud.are_dots)
    }

    /// The solid thing as triangles: a mesh itself, or a closed surface around a cloud's points.
    ///
    /// That surface is made on the first call, which takes up to a few seconds. A program that works
    /// through many files or has a deadline should call [`Self::try_solid`].
    pub fn solid(&self) -> &Self {
        self.try_solid(&|| false)
            .expect("only a bug can fail a surfacing that is never stopped")
    }

    /// Like [`Self::solid`], but it asks `should_stop` between the steps of surfacing and then gives
    /// up with the code `stopped`, and a panic becomes an error. After either, a later call starts anew.
    pub fn try_solid(&self, should_stop: &dyn Fn() -> bool) -> Result<&Self, Error> {
        let Some(cloud) = &self.cloud else {
            return Ok(self);
        };
        if let Some(known) = cloud.skin.get() {
            return Ok(known);
        }
        // The work is done outside the cell, so that no caller waits past its deadline for another.
        let made = guarded("surfacing", || skin::around(self, should_stop))?;
        Ok(cloud.skin.get_or_init(|| made))
    }
}

/// The value that this share of them lies below; 0 if there is none.
fn quantile(mut values: Vec<f32>, share: f32) -> f32 {
    let Some(last) = values.len().checked_sub(1) else {
        return 0.0;
    };
    let place = (last as f32 * share) as usize;
    *values.select_nth_unstable_by(place, f32::total_cmp).1
}
