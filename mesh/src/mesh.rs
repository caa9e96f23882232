//! The checked mesh.

use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use image::RgbaImage;

use crate::cloud::Cloud;
use crate::error::Error;
use crate::formats::Format;
use crate::geometry;
use crate::options::ReadOptions;

/// A triangle mesh that has passed the shared check: its indices are in range, its numbers finite,
/// every vertex is used, and it has some area.
///
/// Or a cloud of points or splats, as [`Self::kind`] tells. That has positions and perhaps colours,
/// but no triangles, parts or area.
///
/// It holds the object alone: floors, colliders and the like are left out with a warning, unless
/// it was read with [`ReadOptions::draw_everything`].
#[derive(Clone)]
pub struct Mesh {
    pub(crate) positions: Vec<[f32; 3]>,
    pub(crate) triangles: Vec<[u32; 3]>,
    pub(crate) colors: Option<Vec<[u8; 4]>>,
    pub(crate) uvs: Option<Vec<[f32; 2]>>,
    pub(crate) parts: Vec<Part>,
    pub(crate) textures: Vec<RgbaImage>,
    pub(crate) format: Format,
    pub(crate) up_hint: Option<[f32; 3]>,
    pub(crate) area: f64,
    pub(crate) bounds: Bounds,
    pub(crate) triangles_in_file: usize,
    pub(crate) textures_in_file: usize,
    pub(crate) object_bounds: Bounds,
    pub(crate) floor_normal: Option<[f32; 3]>,
    pub(crate) warnings: Vec<String>,
    pub(crate) companions: Vec<PathBuf>,
    pub(crate) cloud: Option<Cloud>,
    /// Kept once it is known, since nothing that is drawn ever changes.
    pub(crate) fingerprint: OnceLock<[u8; 32]>,
}

/// The triangles that share one material. Its colour is vertex colour × `base_color` × texture.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct Part {
    /// A range of [`Mesh::triangles`], never empty.
    pub triangles: Range<usize>,
    /// Linear RGBA, or `None` where the file gives no material colour.
    pub base_color: Option<[f32; 4]>,
    /// An index into [`Mesh::textures`]. Where there is one, the mesh has [`Mesh::uvs`].
    pub texture: Option<usize>,
    /// Texture alpha below this value cuts a hole.
    pub alpha_cutoff: Option<f32>,
    /// What lies beyond the texture's edges, across and down.
    pub wrap: [Wrap; 2],
}

/// What a texture shows where a coordinate is below 0 or above 1.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Wrap {
    /// The texture again.
    #[default]
    Repeat = 0,
    /// The colour at its edge.
    Clamp = 1,
    /// Its mirror image and itself, in turn.
    Mirror = 2,
}

/// An axis-aligned box.
#[derive(Debug, Clone, Copy, PartialEq)]
#[non_exhaustive]
pub struct Bounds {
    /// The lowest x, y and z.
    pub min: [f64; 3],
    /// The highest x, y and z.
    pub max: [f64; 3],
}

impl Mesh {
    /// Nothing yet, for a check to fill in.
    pub(crate) fn blank(format: Format) -> Self {
        let bounds = geometry::Extent::EMPTY.into();
        Self {
            positions: Vec::new(),
            triangles: Vec::new(),
            colors: None,
            uvs: None,
            parts: Vec::new(),
            textures: Vec::new(),
            format,
            up_hint: None,
            area: 0.0,
            bounds,
            triangles_in_file: 0,
            textures_in_file: 0,
            object_bounds: bounds,
            floor_normal: None,
            warnings: Vec::new(),
            companions: Vec::new(),
            cloud: None,
            fingerprint: OnceLock::new(),
        }
    }

    /// Reads a file with the default [`ReadOptions`].
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        ReadOptions::default().open(path)
    }

    /// Reads a file's bytes. Nothing on disk is opened, whatever the bytes refer to.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, Error> {
        ReadOptions::default().read(bytes)
    }

    /// Checks a mesh that is already in memory. Its format is [`Format::Memory`].
    pub fn from_triangles(positions: &[[f64; 3]], triangles: &[[u32; 3]]) -> Result<Self, Error> {
        ReadOptions::default().triangles(positions, triangles, None)
    }

    /// Vertices or points in the file's own axes, centred and scaled so that the main body fits the
    /// unit sphere. Only the vertices of stray far-off fragments lie outside it.
    pub fn positions(&self) -> &[[f32; 3]] {
        &self.positions
    }

    /// Indices into [`Self::positions`], in no particular winding.
    pub fn triangles(&self) -> &[[u32; 3]] {
        &self.triangles
    }

    /// An sRGB colour for each vertex; white for the vertices of a part that has none.
    pub fn colors(&self) -> Option<&[[u8; 4]]> {
        self.colors.as_deref()
    }

    /// Texture coordinates for each vertex: the origin is top left. See also [`Part::wrap`].
    pub fn uvs(&self) -> Option<&[[f32; 2]]> {
        self.uvs.as_deref()
    }

    /// One part for each material, covering all triangles in order. Only a cloud has none.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// Base-colour textures in sRGB, at most 1024 pixels a side.
    pub fn textures(&self) -> &[RgbaImage] {
        &self.textures
    }

    /// The format of the content, inside any gzip or zip.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The up direction that the file states, or else that its format has by convention.
    pub fn up_hint(&self) -> Option<[f32; 3]> {
        self.up_hint
    }

    /// The area of all the file's triangles, drawn or left out, in its own units.
    pub fn area(&self) -> f64 {
        self.area
    }

    /// The box around all the file's triangles or points, drawn or left out, in its own axes and units.
    pub fn bounds(&self) -> Bounds {
        self.bounds
    }

    /// How many triangles the file has, drawn or left out.
    pub fn triangles_in_file(&self) -> usize {
        self.triangles_in_file
    }

    /// How many textures the file's triangles use, drawn or left out.
    pub fn textures_in_file(&self) -> usize {
        self.textures_in_file
    }

    /// The box around what is drawn and framed, in the file's own axes and units.
    pub fn object_bounds(&self) -> Bounds {
        self.object_bounds
    }

    /// The unit vector from a floor or shadow plane that was left out towards the object. `None`
    /// without one, and where it may as well be a wall.
    pub fn floor_normal(&self) -> Option<[f32; 3]> {
        self.floor_normal
    }

    /// What was missing, left out or mended.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Files on disk, other than the mesh itself, that were opened or looked for.
    pub fn companions(&self) -> &[PathBuf] {
        &self.companions
    }

    /// A BLAKE3 hash of everything that is drawn. Names, the format and its up hint are left out.
    pub fn fingerprint(&self) -> [u8; 32] {
        *self.fingerprint.get_or_init(|| self.hash())
    }

    fn hash(&self) -> [u8; 32] {
        let mut hasher = blake3::Hasher::new();
        let mut add = |bytes: &[u8]| {
            hasher
                .update(&(bytes.len() as u64).to_le_bytes())
                .update(bytes);
        };
        add(bytemuck::cast_slice(&self.positions));
        add(bytemuck::cast_slice(&self.triangles));
        add(self.colors().unwrap_or_default().as_flattened());
        add(bytemuck::cast_slice(self.uvs().unwrap_or_default()));
        for part in &self.parts {
            let texture = part.texture.map_or(u64::MAX, |index| index as u64);
            add(bytemuck::cast_slice(&[part.triangles.end as u64, texture]));
            add(bytemuck::cast_slice(part.base_color.as_slice()));
            add(bytemuck::cast_slice(part.alpha_cutoff.as_slice()));
            // Added only where it shows, so that the fingerprints in stored catalogs stay valid.
            if part.wrap != [Wrap::Repeat; 2] {
                add(&part.wrap.map(|wrap| wrap as u8));
            }
        }
        for texture in &self.textures {
            add(&texture.width().to_le_bytes());
            add(texture.as_raw());
        }
        if let Some(cloud) = &self.cloud {
            cloud.hash(add);
        }
        hasher.finalize().into()
    }
}

impl std::fmt::Debug for Mesh {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Mesh")
            .field("format", &self.format)
            .field("triangles", &self.triangles.len())
            .field("points", &self.points_in_file())
            .field("area", &self.area)
            .field("bounds", &self.bounds)
            .field("warnings", &self.warnings)
            .finish_non_exhaustive()
    }
}
