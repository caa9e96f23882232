//! From a path or bytes, through any gzip and zip, to the reader of the format inside.

mod members;
mod peek;

use std::borrow::Cow;
use std::fs::File;
use std::io::{Read, Seek};
use std::path::Path;

pub use self::peek::is_table_of_points;
use crate::archive::{Archive, FileState, is_zip};
use crate::context::{Context, unpack};
use crate::error::{Cause, Error, Result, catch_panic};
use crate::folder::Folder;
use crate::format::Format;
use crate::limits::Limit;
use crate::options::Options;
use crate::readers::{self, Probe, Reader, threemf, unsupported};
use crate::scene::{Content, Scene};

enum Input<'a> {
    Bytes(Cow<'a, [u8]>),
    /// A zip, of which only the needed members are read.
    Zip(Archive<'a>),
}

impl Options {
    /// Reads a file.
    pub fn open(&self, path: &Path) -> Result<Scene> {
        let scene = self.read_input(|cx| {
            let input = open_file(path, cx)?;
            let folder = path.parent().filter(|parent| *parent != Path::new(""));
            cx.folder = Folder::on_disk(folder.unwrap_or(Path::new(".")), self.root.as_deref())?;
            Ok(input)
        });
        scene.map_err(|error| unsupported::explain(error, &path.to_string_lossy()).in_file(path))
    }

    /// Reads a file's bytes. Companions are opened only if there is a [`Self::root`].
    pub fn read(&self, bytes: &[u8]) -> Result<Scene> {
        self.read_input(|cx| {
            cx.spend(Limit::Bytes, bytes.len() as u64)?;
            if let Some(root) = &self.root {
                cx.folder = Folder::on_disk(root, Some(root))?;
            }
            Ok(Input::Bytes(bytes.into()))
        })
    }

    /// Checks geometry that is already in memory, as that of a file is.
    pub fn check(&self, content: Content) -> Result<Scene> {
        finish(Scene::of(content), Context::new(self))
    }

    /// The meshes in a zip, sorted by name. Empty for a zip of none, and for any other file, 3MF too.
    pub fn members(&self, path: &Path) -> Result<Vec<String>> {
        let names = self.list(|| {
            // Opening a pipe would wait for its writer, and reading it would use up its bytes.
            if !path.metadata().map_err(Error::io)?.is_file() {
                return Ok(None);
            }
            let mut file = File::open(path).map_err(Error::io)?;
            let is_zip = starts_like_zip(&mut file)?;
            is_zip.then(|| Archive::from_file(file)).transpose()
        });
        names.map_err(|error| error.in_file(path))
    }

    /// Like [`Self::members`], for a file's bytes.
    pub fn members_in(&self, bytes: &[u8]) -> Result<Vec<String>> {
        let open = || Archive::from_bytes(bytes.into());
        self.list(|| is_zip(bytes).then(open).transpose())
    }

    fn list<'a>(&self, open: impl FnOnce() -> Result<Option<Archive<'a>>>) -> Result<Vec<String>> {
        catch_panic("a decoder", || match open()? {
            Some(mut zip) if readers::package_reader(&zip).is_none() => {
                Ok(members::list(&mut zip, 0, &mut Context::new(self))?.meshes)
            }
            _ => Ok(Vec::new()),
        })
    }

    fn read_input<'a>(
        &'a self,
        open: impl FnOnce(&mut Context<'a>) -> Result<Input<'a>>,
    ) -> Result<Scene> {
        catch_panic("a decoder", || {
            let mut cx = Context::new(self);
            let scene = read(open(&mut cx)?, self.member.as_deref(), 0, &mut cx)?;
            cx.check_stop()?;
            finish(scene, cx)
        })
    }
}

/// The check that every reader ends in. It also moves into the scene what the context collected.
fn finish(scene: Scene, cx: Context) -> Result<Scene> {
    match &scene.content {
        Content::Points(points) => cx.limits.check(Limit::Points, points.positions.len())?,
        Content::Triangles(surface) => {
            let vertices = surface.positions.len();
            match surface.triangles.len() {
                0 if cx.has_points || vertices > 0 => return Err(Error::only_points()),
                0 => return Err(Cause::NoFaces.into()),
                count => cx.limits.check(Limit::Triangles, count)?,
            }
            let mut indices = surface.triangles.as_flattened().iter();
            if let Some(&index) = indices.find(|&&index| index as usize >= vertices) {
                return Err(Error::bad_index("vertex", index, vertices));
            }
        }
    }
    Ok(Scene {
        textures: cx.textures.images,
        warnings: cx.warnings,
        companions: cx.folder.looked_for(),
        ..scene
    })
}

fn open_file(path: &Path, cx: &mut Context) -> Result<Input<'static>> {
    let mut file = File::open(path).map_err(Error::io)?;
    let metadata = file.metadata().map_err(Error::io)?;
    if !metadata.is_file() || !starts_like_zip(&mut file)? {
        return Ok(Input::Bytes(unpack::file(file, cx)?.into()));
    }
    cx.spend(Limit::Bytes, metadata.len())?;
    let (state, open) = (FileState::of(path, &metadata), || Archive::from_file(file));
    Ok(Input::Zip(match cx.options.member {
        // The zip stays open only for a caller who is likely to ask for its other members too.
        Some(_) => cx.options.recent_zip.get_or_open(state, open)?,
        None => open()?,
    }))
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

fn read_with(reader: &Reader, bytes: &[u8], cx: &mut Context) -> Result<Scene> {
    let format = reader.format;
    (reader.read)(bytes, cx).map(|scene| Scene { format, ..scene })
}

/// `wrappers` counts the gzip and zip layers that are already open.
fn read<'a>(
    input: Input<'a>,
    member: Option<&str>,
    wrappers: usize,
    cx: &mut Context<'a>,
) -> Result<Scene> {
    members::check_wrappers(wrappers)?;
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
        Input::Bytes(bytes) if bytes.starts_with(unpack::GZIP_MAGIC) => {
            let inner = Input::Bytes(unpack::gzip(&bytes, cx)?.into());
            drop(bytes);
            return read(inner, member, wrappers + 1, cx);
        }
        Input::Bytes(bytes) => {
            no_members()?;
            let reader = readers::detect(&Probe::new(&bytes, bytes.len() as u64))?;
            return read_with(reader, &bytes, cx);
        }
    };
    if let Some(reader) = readers::package_reader(&archive) {
        no_members()?;
        cx.folder = Folder::in_archive(archive, "");
        return read_with(reader, &[], cx);
    }
    read_member(archive, member, wrappers, cx)
}

fn read_member<'a>(
    mut archive: Archive<'a>,
    member: Option<&str>,
    wrappers: usize,
    cx: &mut Context<'a>,
) -> Result<Scene> {
    let name = match member {
        Some(name) => name.to_owned(),
        None => members::list(&mut archive, wrappers, cx)?.only_mesh()?,
    };
    // A mesh in an inner zip is named `inner.zip/mesh.stl`.
    let index_of = |name| archive.names.index_of(name);
    let in_inner = |(slash, _)| Some((index_of(&name[..slash])?, Some(&name[slash + 1..])));
    let whole = index_of(&name).map(|index| (index, None));
    let Some((index, rest)) = whole.or_else(|| name.match_indices('/').find_map(in_inner)) else {
        let members = members::list(&mut archive, wrappers, cx)?.meshes;
        return Err(Cause::NoSuchMember { name, members }.into());
    };
    if let Some(folder) =
        threemf::package_folder(&archive, archive.name(index)).filter(|_| rest.is_none())
    {
        let folder = folder.to_owned();
        cx.folder = Folder::in_archive(archive, &folder);
        let format = Format::ThreeMf;
        return threemf::read(cx).map(|scene| Scene { format, ..scene });
    }
    let holds_zip = rest.is_some() && archive.head(index, 4).is_ok_and(|head| is_zip(&head.0));
    let input = match holds_zip {
        true => unpack::inner_zip(&mut archive, index, cx).map(Input::Zip),
        false => unpack::member(&mut archive, index, cx).map(|b| Input::Bytes(b.into())),
    };
    let input = input.map_err(|error| error.in_member(&name))?;
    let folder = archive.names.folder_of(index).to_owned();
    cx.folder = Folder::in_archive(archive, &folder);
    read(input, rest, wrappers + 1, cx).map_err(|error| error.in_member(&name))
}
