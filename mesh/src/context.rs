//! What the readers share while one file is read.

use crate::error::Result;
use crate::geometry::{Surface, Triangulator};
use crate::{Limits, ReadOptions};

pub(crate) struct Context<'a> {
    pub limits: &'a Limits,
    pub warnings: Vec<String>,
    triangulator: Triangulator,
    triangles: usize,
}

impl<'a> Context<'a> {
    pub fn new(options: &'a ReadOptions) -> Self {
        Self {
            limits: &options.limits,
            warnings: Vec::new(),
            triangulator: Triangulator::default(),
            triangles: 0,
        }
    }

    pub fn warn(&mut self, warning: impl Into<String>) {
        self.warnings.push(warning.into());
    }

    /// Adds a face whose corners are known to be in range.
    pub fn add_face(&mut self, surface: &mut Surface, corners: &[u32]) -> Result<()> {
        self.triangles += corners.len().saturating_sub(2);
        self.limits.check_triangles(self.triangles)?;
        self.triangulator
            .add(&surface.positions, corners, &mut surface.triangles)
    }
}
