//! From a path or bytes, through any gzip and zip, to the reader of the format inside.

mod archive;
mod folder;
mod inflate;
mod members;
mod names;
mod peek;
mod recent;
mod stream;

use std::borrow::Cow;
use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;

pub(crate) use self::archive::Archive;
pub(crate) use self::folder::Folder;
pub use self::peek::is_table_of_points;
pub(crate) use self::recent::{FileState, Recent};
use crate::context::Context;
use crate::error::{Cause, Error, Result};
use crate::formats::{self, threemf};
use crate::geometry::Draft;
use crate::limits::Limit;

const GZIP_MAGIC: &[u8] = b"\x1F\x8B\x08";
/// Gzip and zip inside each other. Real downloads reach three.
const MOST_WRAPPERS: usize = 8;

pub(crate) fn is_zip(head: &[u8]) -> bool {
    matches!(
        head,
        [b'P', b'K', 3, 4, ..] | [b'P', b'K', 5, 6, ..] | [b'P', b'K', 7, 8, ..]
    )
}

pub(crate) enum Input<'a> {
    Bytes(Cow<'a, [u8]>),
    /// A zip on disk, of which only the needed members are read.
    Zip(Archive<'a>),
}

impl Input<'_> {
    /// A zip is taken from `recent`, or left there.
    pub fn open(path: &Path, recent: &Recent<FileState>, cx: &mut Context) -> Result<Self> {
        let mut file = File::open(path).map_err(Error::io)?;
        let metadata = file.metadata().map_err(Error::io)?;
        if metadata.is_file() && starts_like_zip(&mut file)? {
            cx.spend(Limit::Bytes, metadata.len())?;
            let state = FileState::of(path, &metadata);
            let archive = recent.get_or_open(state, || Archive::from_file(file))?;
            return Ok(Self::Zip(archive));
        }
        Ok(Self::Bytes(read_file(file, cx)?.into()))
    }
}

fn starts_like_zip(file: &mut File) -> Result<bool> {
    let mut head = Vec::new();
    file.by_ref()
        .take(4)
        .read_to_end(&mut head)
        .and_then(|_| file.rewind())
        .map_err(Error::io)?;
    Ok(is_zip(&head))
}

fn read_file(file: File, cx: &mut Context) -> Result<Vec<u8>> {
    let length = file.metadata().map_err(Error::io)?.len();
    cx.afford(Limit::Bytes, length)?;
    cx.make_room_for_file(length)?;
    let mut bytes = Vec::new();
    bytes
        .try_reserve_exact(length as usize)
        .map_err(|error| Error::io(error.into()))?;
    // A pipe has no length to check beforehand.
    file.take(cx.limits.max_bytes.saturating_add(1))
        .read_to_end(&mut bytes)
        .map_err(Error::io)?;
    cx.spend(Limit::Bytes, bytes.len() as u64)?;
    Ok(bytes)
}

pub(crate) fn members_of(path: &Path, cx: &mut Context) -> Result<Vec<String>> {
    // Opening a pipe would wait for its writer, and reading it would use up its bytes.
    if !path.metadata().map_err(Error::io)?.is_file() {
        return Ok(Vec::new());
    }
    let mut file = File::open(path).map_err(Error::io)?;
    if !starts_like_zip(&mut file)? {
        return Ok(Vec::new());
    }
    meshes_in(Archive::from_file(file)?, cx)
}

pub(crate) fn members_in(bytes: &[u8], cx: &mut Context) -> Result<Vec<String>> {
    match is_zip(bytes) {
        true => meshes_in(Archive::from_bytes(bytes.into())?, cx),
        false => Ok(Vec::new()),
    }
}

fn meshes_in(mut archive: Archive, cx: &mut Context) -> Result<Vec<String>> {
    if archive.package_reader().is_some() {
        return Ok(Vec::new());
    }
    Ok(members::list(&mut archive, 0, cx)?.meshes)
}

fn check_wrappers(wrappers: usize) -> Result<()> {
    if wrappers > MOST_WRAPPERS {
        let what = format!("archives nested more than {MOST_WRAPPERS} deep");
        return Err(Error::unsupported(what, "Unpack them first"));
    }
    Ok(())
}

pub(crate) fn read<'a>(
    input: Input<'a>,
    member: Option<&str>,
    wrappers: usize,
    cx: &mut Context<'a>,
) -> Result<Draft> {
    check_wrappers(wrappers)?;
    let no_members = || match member {
        Some(name) => Err(Cause::NoSuchMember {
            name: name.into(),
            members: Vec::new(),
        }),
        None => Ok(()),
    };
    let archive = match input {
        Input::Zip(archive) => archive,
        Input::Bytes(bytes) if is_zip(&bytes) => Archive::from_bytes(bytes)?,
        Input::Bytes(bytes) if bytes.starts_with(GZIP_MAGIC) => {
            let inner = Input::Bytes(inflate::gzip(&bytes, cx)?.into());
            drop(bytes);
            return read(inner, member, wrappers + 1, cx);
        }
        Input::Bytes(bytes) => {
            no_members()?;
            return formats::read(&bytes, cx);
        }
    };
    if let Some(reader) = archive.package_reader() {
        no_members()?;
        cx.folder = Folder::in_archive(archive, "");
        return (reader.read)(&[], cx);
    }
    read_member(archive, member, wrappers, cx)
}

fn read_member<'a>(
    mut archive: Archive<'a>,
    member: Option<&str>,
    wrappers: usize,
    cx: &mut Context<'a>,
) -> Result<Draft> {
    let name = match member {
        Some(name) => name.to_owned(),
        None => members::list(&mut archive, wrappers, cx)?.only_mesh()?,
    };
    // A mesh in an inner zip is named `inner.zip/mesh.stl`.
    let in_inner = |(slash, _)| Some((archive.index_of(&name[..slash])?, Some(&name[slash + 1..])));
    let whole = archive.index_of(&name).map(|index| (index, None));
    let Some((index, rest)) = whole.or_else(|| name.match_indices('/').find_map(in_inner)) else {
        let members = members::list(&mut archive, wrappers, cx)?.meshes;
        return Err(Cause::NoSuchMember { name, members }.into());
    };
    if let Some(folder) =
        threemf::package_folder(&archive, archive.name(index)).filter(|_| rest.is_none())
    {
        let folder = folder.to_owned();
        cx.folder = Folder::in_archive(archive, &folder);
        return threemf::read(cx);
    }
    let holds_zip = rest.is_some() && archive.head(index, 4).is_ok_and(|head| is_zip(&head.0));
    let input = match holds_zip {
        true => archive.inner(index, cx).map(Input::Zip),
        false => archive.read(index, cx).map(|b| Input::Bytes(b.into())),
    };
    let input = input.map_err(|error| error.in_member(&name))?;
    let folder = archive.folder_of(index).to_owned();
    cx.folder = Folder::in_archive(archive, &folder);
    read(input, rest, wrappers + 1, cx).map_err(|error| error.in_member(&name))
}
