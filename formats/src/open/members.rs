//! Tells which members of a zip are meshes.

use std::collections::HashSet;

use crate::archive::{Archive, is_zip};
use crate::context::{Context, unpack};
use crate::error::{Cause, Error, Result};
use crate::readers::{self, EXTENSIONS, Probe, READERS, is_named_as_mesh, threemf, unsupported};

pub(super) const HEAD_BYTES: u64 = 16 << 10;
/// Gzip and zip inside each other. Real downloads reach three.
const MOST_WRAPPERS: usize = 8;

pub(super) fn check_wrappers(wrappers: usize) -> Result<()> {
    if wrappers > MOST_WRAPPERS {
        let what = format!("archives nested more than {MOST_WRAPPERS} deep");
        return Err(Error::unsupported(what, "Unpack them first"));
    }
    Ok(())
}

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

/// Downloads often hold one thing in two formats: `gear.step` beside `gear.stl`, or `STEP/gear.step`
/// and `STL/gear.stl`. In folders that differ in any other way, a shared name such as `model` proves
/// nothing, so both members stay.
fn drop_twins(meshes: &mut Vec<String>) {
    let twin_endings = Vec::from_iter(READERS.iter().map(|reader| reader.twin_extensions)).concat();
    let is_twin = |name: &str| twin_endings.contains(&stem_and_ending(name).1.as_str());
    let originals = meshes.iter().filter(|name| !is_twin(name));
    let originals: HashSet<_> = originals.flat_map(|name| identities(name)).collect();
    meshes.retain(|name| !is_twin(name) || !identities(name).iter().any(|i| originals.contains(i)));
}

/// In lower case, without the folders.
fn stem_and_ending(name: &str) -> (String, String) {
    let file = name.rsplit('/').next().unwrap_or(name).to_lowercase();
    let (stem, ending) = file.rsplit_once('.').unwrap_or((&file, ""));
    (stem.to_owned(), ending.to_owned())
}

/// A member's folders and stem: once in full, and once without the folders that only sort by format.
fn identities(name: &str) -> [(Vec<String>, String); 2] {
    const GENERIC_WORDS: [&str; 5] = ["cad", "collada", "file", "files", "source"];
    let stem = stem_and_ending(name).0;
    let folders = Vec::from_iter(name.rsplit('/').skip(1).map(str::to_lowercase));
    // A folder called `off` more likely holds a state of the thing than files of that format.
    let names_format =
        |word: &str| GENERIC_WORDS.contains(&word) || word != "off" && EXTENSIONS.contains(&word);
    let is_telling = |folder: &&String| !folder.split([' ', '_', '-']).all(names_format);
    let telling = folders.iter().filter(is_telling).cloned().collect();
    [(telling, stem.clone()), (folders, stem)]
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
    for index in 0..archive.names.shown.len() {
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
        if let Some(error) = unsupported::by_name(&name) {
            listing.note(error, &name);
        }
        match archive.head(index, HEAD_BYTES) {
            Ok((head, _)) if is_zip(&head) => {
                let bytes = unpack::member(archive, index, cx);
                match bytes.and_then(|bytes| Archive::from_bytes(bytes.into())) {
                    Ok(mut inner) if readers::package_reader(&inner).is_none() => {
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
                let sample = Probe::new(&head, length);
                match readers::detect(&sample) {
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
