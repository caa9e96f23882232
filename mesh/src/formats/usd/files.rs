//! Finds the layers and textures that a layer names, under the rules for companion files.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::layer::Layer;
use crate::context::Context;
use crate::error::{Cause, Error, Result};
use crate::limits::Limit;
use crate::source::{Archive, Folder, is_zip};

/// Where a layer lies.
#[derive(Clone, Default)]
pub(super) struct Place {
    /// A USDZ that another layer named, with its own key.
    package: Option<(Archive<'static>, Rc<str>)>,
    /// From the first file's folder, or else from the package's top.
    folder: String,
}

fn is_absolute(path: &str) -> bool {
    path.starts_with(['/', '\\']) || path.contains(':')
}

impl Place {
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
            let package = self.package.clone();
            return Ok((
                bytes,
                Self {
                    package,
                    ..Self::of(&path)
                },
            ));
        }
        let mut archive = Archive::from_bytes(bytes.into())?;
        let index = member.map_or(Some(0), |member| archive.index_of(member));
        let index = index.ok_or_else(|| Cause::MissingFile {
            name: asset.chars().take(200).collect(),
            why: "it is not in the archive".into(),
        })?;
        let bytes = archive.read(index, cx)?;
        let mut place = Self::of(archive.name(index));
        place.package = Some((archive, self.key(file).into()));
        Ok((bytes, place))
    }
}

/// A layer and its sublayers, strongest first.
pub(super) type Stack = Rc<[Rc<Layer>]>;

/// Each file is parsed once.
#[derive(Default)]
pub(super) struct Files {
    layers: HashMap<String, Option<Rc<Layer>>>,
    stacks: HashMap<String, Stack>,
    /// Why the first part that could not be had was not.
    pub first_gap: Option<Error>,
}

impl Files {
    /// A scene can do without a library of materials, so a missing part is at first only a warning.
    pub fn note_gap(&mut self, what: &str, error: Error, cx: &mut Context) {
        cx.warn(format!("{what} is not drawn: {}", error.reason()));
        self.first_gap.get_or_insert(error);
    }

    /// The stack of a file that the layer `from` names.
    pub fn stack(&mut self, from: &Layer, asset: &str, cx: &mut Context) -> Result<Option<Stack>> {
        let key = from.place.key(asset);
        if let Some(known) = self.stacks.get(&key) {
            return Ok(Some(known.clone()));
        }
        let Some(layer) = self.layer(from, asset, cx)? else {
            return Ok(None);
        };
        let stack = self.with_sublayers(layer, cx)?;
        self.stacks.insert(key, stack.clone());
        Ok(Some(stack))
    }

    pub fn with_sublayers(&mut self, top: Rc<Layer>, cx: &mut Context) -> Result<Stack> {
        let (mut layers, mut seen, mut waiting) = (Vec::new(), HashSet::new(), vec![top]);
        while let Some(layer) = waiting.pop() {
            if seen.insert(Rc::as_ptr(&layer)) {
                for asset in layer.outline.sublayers.iter().rev() {
                    waiting.extend(self.layer(&layer, asset, cx)?);
                }
                layers.push(layer);
            }
        }
        Ok(layers.into())
    }

    fn layer(&mut self, from: &Layer, asset: &str, cx: &mut Context) -> Result<Option<Rc<Layer>>> {
        let key = from.place.key(asset);
        cx.spend(Limit::Unpacked, 256 + key.len() as u64)?;
        if let Some(known) = self.layers.get(&key) {
            return Ok(known.clone());
        }
        cx.check_stop()?;
        // Layers in different folders often share a name, so only a foreign disk's path is guessed at.
        let fetched = from.place.fetch(asset, !is_absolute(asset), cx);
        let layer = match fetched.and_then(|(bytes, place)| Layer::parse(bytes, place, cx)) {
            Ok(layer) => Some(Rc::new(layer)),
            Err(error) => match error.cause() {
                Cause::MissingFile { .. } | Cause::Unsupported { .. } => {
                    self.note_gap(&format!("the layer {key:?}"), error, cx);
                    None
                }
                _ => return Err(error.in_member(&key)),
            },
        };
        self.layers.insert(key, layer.clone());
        Ok(layer)
    }
}
