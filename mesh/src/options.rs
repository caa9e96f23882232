//! The ways in: a path or bytes, with limits, a root folder and an archive member.

use std::borrow::Cow;
use std::fmt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::context::Context;
use crate::error::{Error, Result};
use crate::formats::foreign;
use crate::limits::Limit;
use crate::source::{self, FileState, Folder, Input, Recent};
use crate::{Limits, Mesh, geometry};

/// Changes whenever a file would give another mesh or other warnings, so that catalogs read it again.
const READER_VERSION: u64 = 1;

/// How to read a mesh.
///
/// ```
/// use shapeclip_mesh::{Limits, ReadOptions};
///
/// let square = b"v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n";
/// let mut limits = Limits::default();
/// limits.max_triangles = 1;
/// let refusal = ReadOptions::default().limits(limits).read(square).unwrap_err();
/// assert_eq!(refusal.code(), "limit_exceeded");
/// ```
#[derive(Debug, Clone, Default)]
pub struct ReadOptions {
    pub(crate) limits: Limits,
    pub(crate) stop: Option<Question>,
    pub(crate) allow_large: Option<Question>,
    pub(crate) draw_everything: bool,
    root: Option<PathBuf>,
    member: Option<String>,
    recent_zip: Recent<FileState>,
}

#[derive(Clone)]
pub(crate) struct Question(pub Arc<dyn Fn() -> bool + Send + Sync>);

impl fmt::Debug for Question {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Question")
    }
}

impl ReadOptions {
    /// Replaces the default limits.
    #[must_use]
    pub fn limits(mut self, limits: Limits) -> Self {
        self.limits = limits;
        self
    }

    /// The only folder under which materials, textures and buffers may be opened.
    ///
    /// For [`Self::open`] the default is the parent of the file's folder. [`Self::read`] has no
    /// default; given a root, it takes the bytes to lie in that folder.
    #[must_use]
    pub fn root(mut self, root: impl Into<PathBuf>) -> Self {
        self.root = Some(root.into());
        self
    }

    /// Which mesh of a zip to read, named as by [`Self::members`].
    ///
    /// These options and their clones keep the last such zip open until it changes, so clone one
    /// `ReadOptions` to read many members.
    #[must_use]
    pub fn member(mut self, name: impl Into<String>) -> Self {
        self.member = Some(name.into());
        self
    }

    /// Keeps and frames all of the file. By default what is not the object is left out with a
    /// warning: floors, backdrops, colliders, glass cases, other build plates and far strays.
    #[must_use]
    pub fn draw_everything(mut self, everything: bool) -> Self {
        self.draw_everything = everything;
        self
    }

    /// What [`Self::draw_everything`] was set to. The same file may give another mesh with it.
    pub fn draws_everything(&self) -> bool {
        self.draw_everything
    }

    /// Asks `stop` now and then while reading, and gives up with the code `stopped` once it is true.
    #[must_use]
    pub fn stop_when(mut self, stop: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        self.stop = Some(Question(Arc::new(stop)));
        self
    }

    /// Asks `allow` once, before reading grows past about 100 MB of memory, which a tiny file can
    /// do. If it says no, reading gives up with the code `stopped`. This lets many threads share a
    /// budget of memory.
    #[must_use]
    pub fn allow_large_when(mut self, allow: impl Fn() -> bool + Send + Sync + 'static) -> Self {
        self.allow_large = Some(Question(Arc::new(allow)));
        self
    }

    /// Reads a file.
    pub fn open(&self, path: impl AsRef<Path>) -> Result<Mesh, Error> {
        let path = path.as_ref();
        let read = |cx: &mut Context| {
            let recent = self.member.as_ref().map(|_| self.recent_zip.clone());
            let input = Input::open(path, &recent.unwrap_or_default(), cx)?;
            let folder = path
                .parent()
                .filter(|parent| !parent.as_os_str().is_empty());
            cx.folder = Folder::on_disk(folder.unwrap_or(Path::new(".")), self.root.as_deref())?;
            self.read_input(input, cx)
        };
        let explain = |error| foreign::explain(error, &path.to_string_lossy());
        read(&mut Context::new(self)).map_err(|error| explain(error).in_file(path))
    }

    /// Reads a file's bytes.
    pub fn read(&self, bytes: &[u8]) -> Result<Mesh, Error> {
        let mut cx = Context::new(self);
        cx.spend(Limit::Bytes, bytes.len() as u64)?;
        if let Some(root) = &self.root {
            cx.folder = Folder::on_disk(root, Some(root))?;
        }
        self.read_input(Input::Bytes(Cow::Borrowed(bytes)), &mut cx)
    }

    /// The limits that apply.
    #[doc(hidden)]
    pub fn limits_in_use(&self) -> &Limits {
        &self.limits
    }

    /// A hash of all but the file that decides what reading gives, as a key for stored results.
    pub fn id(&self) -> [u8; 32] {
        let Limits {
            max_bytes,
            max_unpacked_bytes,
            max_triangles,
            max_nesting,
            max_texture_pixels,
            // These decide only whether a file is read in time, which a stored result was.
            max_step_seconds: _,
            max_step_memory_bytes: _,
            max_points,
        } = self.limits;
        let mut hasher = blake3::Hasher::new();
        for number in [
            READER_VERSION,
            max_bytes,
            max_unpacked_bytes,
            max_triangles as u64,
            max_nesting as u64,
            max_texture_pixels,
            self.draw_everything.into(),
        ] {
            hasher.update(&number.to_le_bytes());
        }
        // Added only where it was changed, so that the keys in stored catalogs stay valid.
        if max_points != Limits::default().max_points {
            hasher.update(&(max_points as u64).to_le_bytes());
        }
        let root = self.root.as_ref();
        let root = root.map(|root| root.canonicalize().unwrap_or_else(|_| root.clone()));
        hasher.update(root.unwrap_or_default().as_os_str().as_encoded_bytes());
        hasher.update(&[0]);
        hasher.update(self.member.as_deref().unwrap_or_default().as_bytes());
        hasher.finalize().into()
    }

    /// The meshes in a zip, sorted by name. Empty for a zip of none, and for any other file, 3MF too.
    pub fn members(&self, path: impl AsRef<Path>) -> Result<Vec<String>, Error> {
        let path = path.as_ref();
        guarded("a decoder", || {
            source::members_of(path, &mut Context::new(self))
        })
        .map_err(|e| e.in_file(path))
    }

    /// Like [`Self::members`], for a file's bytes.
    pub fn members_in(&self, bytes: &[u8]) -> Result<Vec<String>, Error> {
        guarded("a decoder", || {
            source::members_in(bytes, &mut Context::new(self))
        })
    }

    fn read_input<'a>(&self, input: Input<'a>, cx: &mut Context<'a>) -> Result<Mesh> {
        guarded("a decoder", || {
            let draft = source::read(input, self.member.as_deref(), 0, cx)?;
            cx.check_stop()?;
            geometry::check(draft, self, cx)
        })
    }
}

/// A panic is a bug, but it must cost one file and not a whole collection.
pub(crate) fn guarded<T>(step: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
    catch_unwind(AssertUnwindSafe(work)).unwrap_or_else(|_| {
        let detail = format!("{step} crashed on it, which is worth reporting");
        Err(Error::malformed(detail))
    })
}
