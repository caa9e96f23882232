//! Tells which members of a zip are meshes.

use std::collections::HashSet;

use super::{Archive, check_wrappers, is_zip};
use crate::context::Context;
use crate::error::{Cause, Error, Result};
use crate::formats::{Sample, detect, foreign, is_named_as_mesh, is_twin_ending, threemf};

pub(super) const HEAD_BYTES: u64 = 16 << 10;

#[derive(Default)]
pub(super) struct Listing {
    pub meshes: Vec<String>,
    /// Why the first member in a known but unread format, such as .blend, is no use.
    unsupported: Option<Error>,
}

impl Listing {
    pub fn only_mesh(mut self) -> Result<String> {
        if self.meshes.len() > 1 {
            return Err(Cause::SeveralMeshes(self.meshes).into());
        }
        let none = || Cause::NotAMesh("the zip holds no mesh file").into();
        self.meshes
            .pop()
            .ok_or_else(|| self.unsupported.unwrap_or_else(none))
    }

    fn note(&mut self, error: Error, name: &str) {
        if matches!(error.cause(), Cause::Unsupported { .. }) {
            self.unsupported
                .get_or_insert_with(|| error.in_member(name));
        }
    }
}

/// Folders, and the resource forks that macOS adds.
fn is_litter(name: &str) -> bool {
    name.ends_with('/')
        || name
            .split('/')
            .any(|part| part == "__MACOSX" || part.starts_with("._"))
}

/// Downloads often hold `gear.step` or `gear.xyz` beside `gear.stl`, and it is one thing.
fn drop_twins(meshes: &mut Vec<String>) {
    let split = |name: &String| {
        let file = name.rsplit('/').next().unwrap_or(name).to_lowercase();
        let (stem, ending) = file.rsplit_once('.').unwrap_or((&file, ""));
        (stem.to_owned(), is_twin_ending(ending))
    };
    let others: HashSet<_> = meshes.iter().map(split).filter(|name| !name.1).collect();
    meshes.retain(|name| match split(name) {
        (stem, true) => !others.contains(&(stem, false)),
        _ => true,
    });
}

pub(super) fn list(archive: &mut Archive, wrappers: usize, cx: &mut Context) -> Result<Listing> {
    check_wrappers(wrappers)?;
    if archive.has_duplicate_names() {
        return Err(Error::unsupported(
            "zip with two members of one name",
            "Unpack it first",
        ));
    }
    let mut listing = Listing::default();
    for index in 0..archive.names().len() {
        cx.check_stop()?;
        let name = archive.name(index).to_owned();
        if is_litter(&name) {
            continue;
        }
        // Such a member counts whatever it holds, so that a broken mesh is refused and not passed over.
        if is_named_as_mesh(&name) || threemf::package_folder(archive, &name).is_some() {
            listing.meshes.push(name);
            continue;
        }
        if let Some(error) = foreign::by_name(&name) {
            listing.note(error, &name);
        }
        match archive.head(index, HEAD_BYTES) {
            Ok((head, _)) if is_zip(&head) => {
                let inner = archive
                    .read(index, cx)
                    .and_then(|bytes| Archive::from_bytes(bytes.into()));
                match inner {
                    Ok(mut inner) if inner.package_reader().is_none() => {
                        let inner = list(&mut inner, wrappers + 1, cx)?;
                        listing
                            .meshes
                            .extend(inner.meshes.iter().map(|mesh| format!("{name}/{mesh}")));
                        listing.unsupported = listing.unsupported.or(inner.unsupported);
                    }
                    _ => listing.meshes.push(name),
                }
            }
            Ok((head, length)) => {
                let sample = Sample::new(&head, length);
                match detect(&sample) {
                    // Other JSON, notes made of `#` lines and glTF buffers must not count.
                    Ok(reader) if (reader.is_sure)(&sample) => listing.meshes.push(name),
                    Ok(_) => {}
                    Err(error) => listing.note(error, &name),
                }
            }
            Err(error) => listing.note(error, &name),
        }
    }
    drop_twins(&mut listing.meshes);
    listing.meshes.sort();
    Ok(listing)
}
