//! Finds the layers and textures that a layer names, under the rules for companion files.

use std::rc::Rc;

use crate::archive::{Archive, is_zip};
use crate::context::{Context, unpack};
use crate::error::{Error, Result};
use crate::folder::Folder;

/// Where a layer lies.
#[derive(Clone, Default)]
pub(super) struct Location {
    /// A USDZ that another layer named, with its own key.
    package: Option<(Archive<'static>, Rc<str>)>,
    /// From the first file's folder, or else from the package's top.
    folder: String,
}

pub(super) fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || path.contains(':')
}

impl Location {
    /// The place of the file at this path.
    pub fn of(path: &str) -> Self {
        let folder = path.rfind('/').map_or("", |slash| &path[..=slash]);
        Self {
            package: None,
            folder: folder.to_owned(),
        }
    }

    fn path_of(&self, asset: &str) -> String {
        if is_absolute(asset) {
            return asset.to_owned();
        }
        let mut parts = Vec::new();
        for part in self.folder.split('/').chain(asset.split(['/', '\\'])) {
            match part {
                "" | "." => {}
                ".." if parts.last().is_some_and(|last| *last != "..") => _ = parts.pop(),
                part => parts.push(part),
            }
        }
        let start = if self.folder.starts_with('/') {
            "/"
        } else {
            ""
        };
        format!("{start}{}", parts.join("/"))
    }

    /// The same for every layer that names the same file.
    pub fn key(&self, asset: &str) -> String {
        match &self.package {
            Some((_, package)) => format!("{package}[{}]", self.path_of(asset)),
            None => self.path_of(asset),
        }
    }

    /// A file's bytes and place. A USDZ gives its first member, or the one in `box.usdz[lid.png]`.
    pub fn fetch(&self, asset: &str, is_exact: bool, cx: &mut Context) -> Result<(Vec<u8>, Self)> {
        let bracketed = asset
            .strip_suffix(']')
            .and_then(|rest| rest.split_once('['));
        let (file, member) = bracketed.map_or((asset, None), |(file, rest)| (file, Some(rest)));
        let path = self.path_of(file);
        let outer = self.package.as_ref().map(|(archive, _)| {
            std::mem::replace(&mut cx.folder, Folder::in_archive(archive.clone(), ""))
        });
        let bytes = match is_exact {
            true => cx.companion_at(&path),
            false => cx.companion(&path),
        };
        if let Some(outer) = outer {
            cx.folder = outer;
        }
        let bytes = bytes?;
        if !is_zip(&bytes) {
            let mut location = Self::of(&path);
            location.package = self.package.clone();
            return Ok((bytes, location));
        }
        let mut archive = Archive::from_bytes(bytes.into())?;
        let index = member.map_or(Some(0), |member| archive.names.index_of(member));
        let index = index.ok_or_else(|| Error::missing_file(asset, "it is not in the archive"))?;
        let bytes = unpack::member(&mut archive, index, cx)?;
        let mut location = Self::of(archive.name(index));
        location.package = Some((archive, self.key(file).into()));
        Ok((bytes, location))
    }
}
