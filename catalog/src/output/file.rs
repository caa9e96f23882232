//! Writing a table or a picture so that it appears whole or not at all.

use std::{
    fs::{self, File, OpenOptions},
    io::{self, ErrorKind, Write},
    path::{Path, PathBuf},
};

use tempfile::NamedTempFile;

/// As many links as Linux follows.
const MAX_LINKS: usize = 40;

/// A file that takes the place of the old one only on [`Output::commit`]. Until then the old one
/// stays as it is, whatever ends the program. A pipe or a device is written as the bytes come.
///
/// ```
/// use std::io::Write;
///
/// # let folder = tempfile::tempdir()?;
/// # let path = folder.path().join("tags.csv");
/// let mut output = shapeclip_catalog::Output::open(&path)?;
/// output.write_all(b"file,label\n")?;
/// assert!(!path.exists());
/// output.commit()?;
/// assert_eq!(std::fs::read(&path)?, b"file,label\n");
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct Output(Target);

enum Target {
    Stream(File),
    /// The bytes wait in memory, so a kill leaves no half-written file behind either.
    File {
        path: PathBuf,
        bytes: Vec<u8>,
    },
}

impl Output {
    /// Fails now if `path` cannot be written, and not after the work. A link is written through.
    pub fn open(path: impl AsRef<Path>) -> io::Result<Self> {
        let given = path.as_ref();
        let is_special = fs::metadata(given).is_ok_and(|metadata| !metadata.is_file());
        let Some(path) = behind_links(given)?.filter(|_| !is_special) else {
            let stream = OpenOptions::new().append(true).open(given)?;
            return Ok(Self(Target::Stream(stream)));
        };
        // A file that is marked read-only is not replaced, though its folder would allow it.
        match OpenOptions::new().write(true).open(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => drop(draft_beside(&path)?),
            opened => drop(opened?),
        }
        let bytes = Vec::new();
        Ok(Self(Target::File { path, bytes }))
    }

    /// Puts the file in place, on the disk.
    pub fn commit(self) -> io::Result<()> {
        let (path, bytes) = match self.0 {
            Target::Stream(mut stream) => return stream.flush(),
            Target::File { path, bytes } => (path, bytes),
        };
        match replace(&path, &bytes) {
            // A file that is mounted on its own, or lies in a locked folder, can only be rewritten.
            Err(error) if forbids_renaming(&error) && path.is_file() => {
                let mut file = File::create(&path)?;
                file.write_all(&bytes)?;
                file.sync_all()
            }
            replaced => replaced,
        }
    }

    /// Opens, writes and commits.
    pub fn write_whole(path: impl AsRef<Path>, bytes: &[u8]) -> io::Result<()> {
        let mut output = Self::open(path)?;
        output.write_all(bytes)?;
        output.commit()
    }
}

impl Write for Output {
    fn write(&mut self, more: &[u8]) -> io::Result<usize> {
        match &mut self.0 {
            Target::Stream(stream) => stream.write(more),
            Target::File { bytes, .. } => bytes.write(more),
        }
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Where a write to `path` would land, whether or not a file is there yet. `None` for a name of an
/// open descriptor, such as `/dev/stdout`, whose file belongs to whoever opened it.
pub(super) fn behind_links(path: &Path) -> io::Result<Option<PathBuf>> {
    let mut path = std::path::absolute(path)?;
    for _ in 0..MAX_LINKS {
        let folder = folder_of(&path).canonicalize()?;
        if folder.starts_with("/proc") || folder.starts_with("/dev/fd") {
            return Ok(None);
        }
        match fs::read_link(&path) {
            Ok(target) => path = folder.join(target),
            Err(_) => return Ok(Some(path)),
        }
    }
    Err(io::Error::other("its symbolic links form a loop"))
}

pub(super) fn folder_of(path: &Path) -> &Path {
    path.parent().unwrap_or(path)
}

/// Made as any new file is, so that the user's umask applies.
fn draft_beside(path: &Path) -> io::Result<NamedTempFile> {
    tempfile::Builder::new()
        .prefix(".shapeclip-")
        .make_in(folder_of(path), |draft| File::create_new(draft))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let mut draft = draft_beside(path)?;
    if let Ok(old) = fs::metadata(path) {
        // Some file systems, such as FAT, have no modes to keep.
        let _ = draft.as_file().set_permissions(old.permissions());
    }
    draft.as_file_mut().write_all(bytes)?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

fn forbids_renaming(error: &io::Error) -> bool {
    use ErrorKind::{PermissionDenied, ReadOnlyFilesystem, ResourceBusy};
    matches!(
        error.kind(),
        PermissionDenied | ReadOnlyFilesystem | ResourceBusy
    )
}
