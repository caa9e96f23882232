//! The ways in: a path or bytes, with limits.

use std::path::Path;

use crate::context::Context;
use crate::error::{Cause, Error};
use crate::{Limits, Mesh, formats, geometry};

/// How to read a mesh.
#[derive(Debug, Clone, Default)]
pub struct ReadOptions {
    pub(crate) limits: Limits,
}

impl ReadOptions {
    /// Replaces the default limits.
    #[must_use]
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// Reads a file.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Mesh, Error> {
        let path = path.as_ref();
        let bytes = std::fs::read(path).map_err(|error| Cause::Io(error).into());
        bytes
            .and_then(|bytes| self.read(&bytes))
            .map_err(|error| error.in_file(path))
    }

    /// Reads a file's bytes.
    pub fn read(&self, bytes: &[u8]) -> Result<Mesh, Error> {
        self.limits.check_bytes(bytes.len() as u64)?;
        let mut cx = Context::new(self);
        geometry::check(formats::read(bytes, &mut cx)?, &mut cx)
    }
}
