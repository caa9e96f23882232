//! Shapes that are arrays, and no file.

use crate::cloud::Points;
use crate::context::Context;
use crate::error::Error;
use crate::formats::Format;
use crate::geometry::{self, Draft};
use crate::{Mesh, ReadOptions};

impl ReadOptions {
    /// Checks triangles that are in memory, as those of a file are. Colours are sRGB, one a vertex.
    pub fn triangles(
        &self,
        positions: &[[f64; 3]],
        triangles: &[[u32; 3]],
        colors: Option<&[[u8; 3]]>,
    ) -> Result<Mesh, Error> {
        let mut draft = Draft::new(Format::Memory);
        draft.surface.colors = one_each(positions, colors, "colours")?
            .iter()
            .map(opaque)
            .collect();
        draft.surface.positions = positions.to_vec();
        draft.surface.triangles = triangles.to_vec();
        geometry::check(draft, self, &mut Context::new(self))
    }

    /// Likewise, for a point cloud.
    pub(crate) fn points(
        &self,
        positions: &[[f64; 3]],
        colors: Option<&[[u8; 3]]>,
        normals: Option<&[[f32; 3]]>,
    ) -> Result<Mesh, Error> {
        let points = Points {
            colors: one_each(positions, colors, "colours")?
                .iter()
                .map(opaque)
                .collect(),
            normals: one_each(positions, normals, "normals")?.to_vec(),
            positions: positions.to_vec(),
            splats: Vec::new(),
        };
        geometry::check(
            points.into_draft(Format::Memory),
            self,
            &mut Context::new(self),
        )
    }
}

impl Mesh {
    /// Forgets the format and its up axis, where that only carried the shape out of another program.
    #[must_use]
    pub fn without_format(mut self) -> Self {
        (self.format, self.up_hint) = (Format::Memory, None);
        self
    }
}

fn one_each<'a, T>(
    positions: &[[f64; 3]],
    values: Option<&'a [T]>,
    what: &str,
) -> Result<&'a [T], Error> {
    match values {
        Some(values) if values.len() != positions.len() => Err(Error::malformed(format!(
            "it has {} points, but {} {what}",
            positions.len(),
            values.len()
        ))),
        _ => Ok(values.unwrap_or_default()),
    }
}

fn opaque(&[red, green, blue]: &[u8; 3]) -> [u8; 4] {
    [red, green, blue, 255]
}
