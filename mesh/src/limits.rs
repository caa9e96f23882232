//! How much one file may cost.

use crate::error::{Cause, Result};

/// Bounds on what reading one file may cost. The defaults admit a scan of 10 million triangles.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Limits {
    /// Bytes of the file and its companions on disk, together. Default: 4 GiB.
    pub max_bytes: u64,
    /// Bytes unpacked from gzip, zip and compressed geometry, together. Default: 2 GiB.
    pub max_unpacked_bytes: u64,
    /// Triangles, counting every instance. Default: 30 million.
    pub max_triangles: usize,
    /// Depth of a scene graph or of 3MF components. Default: 256.
    pub max_nesting: usize,
    /// Pixels of one texture as stored; a larger one is left out with a warning. Default: 16384².
    pub max_texture_pixels: u64,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            max_bytes: 4 << 30,
            max_unpacked_bytes: 2 << 30,
            max_triangles: 30_000_000,
            max_nesting: 256,
            max_texture_pixels: 16384 * 16384,
        }
    }
}

fn within(found: u64, limit: u64, unit: &'static str, setting: &'static str) -> Result<()> {
    if found > limit {
        return Err(Cause::Limit {
            limit,
            unit,
            setting,
        }
        .into());
    }
    Ok(())
}

impl Limits {
    pub(crate) fn check_bytes(&self, bytes: u64) -> Result<()> {
        within(bytes, self.max_bytes, "bytes", "max_bytes")
    }

    pub(crate) fn check_unpacked(&self, bytes: u64) -> Result<()> {
        within(
            bytes,
            self.max_unpacked_bytes,
            "unpacked bytes",
            "max_unpacked_bytes",
        )
    }

    pub(crate) fn check_triangles(&self, triangles: usize) -> Result<()> {
        // Whatever the setting, three vertices for each triangle must fit 32-bit indices.
        let limit = self.max_triangles.min(1 << 30);
        within(triangles as u64, limit as u64, "triangles", "max_triangles")
    }

    pub(crate) fn check_vertices(&self, vertices: usize) -> Result<()> {
        let limit = self.max_triangles.min(1 << 30) as u64 * 3;
        within(
            vertices as u64,
            limit,
            "vertices (three for each triangle)",
            "max_triangles",
        )
    }

    pub(crate) fn check_nesting(&self, depth: usize) -> Result<()> {
        within(
            depth as u64,
            self.max_nesting as u64,
            "levels of nesting",
            "max_nesting",
        )
    }
}
