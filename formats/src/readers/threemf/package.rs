//! Tells a 3MF package among the members of a zip, and opens its parts.

use super::xml;
use crate::archive::Archive;
use crate::context::Context;
use crate::error::{Cause, Result};

const RELATIONSHIPS: &str = "_rels/.rels";
const USUAL_ROOT_PART: &str = "3D/3dmodel.model";

/// Whether a zip is a 3MF package.
pub(crate) fn is_package(zip: &Archive) -> bool {
    let names = &zip.names.shown;
    let has = |wanted: &str| names.iter().any(|name| name.eq_ignore_ascii_case(wanted));
    let is_model =
        |name: &String| name.to_ascii_lowercase().ends_with(".model") || name.starts_with("3D/");
    has(USUAL_ROOT_PART) || (has(RELATIONSHIPS) && names.iter().any(is_model))
}

/// If this member is the model of a package that was unpacked and zipped again, the package's folder.
pub(crate) fn package_folder<'a>(archive: &Archive, member: &'a str) -> Option<&'a str> {
    let (models, file) = member.rsplit_once('/')?;
    let (folder, models) = models.rsplit_once('/')?;
    if !models.eq_ignore_ascii_case("3D") || !file.to_ascii_lowercase().ends_with(".model") {
        return None;
    }
    let index_of = |part| archive.names.index_of(&format!("{folder}/{part}"));
    let is_root = match index_of(USUAL_ROOT_PART) {
        Some(root) => archive.name(root) == member,
        None => index_of(RELATIONSHIPS).is_some(),
    };
    is_root.then_some(folder)
}

/// Part names are URIs, but slicers also write them unescaped.
pub(super) fn part(path: &str, cx: &mut Context) -> Result<Vec<u8>> {
    let path = path.trim_start_matches(['/', '\\']);
    match cx.companion_at(path) {
        Err(error) if matches!(error.cause(), Cause::MissingFile { .. }) => {
            cx.companion_at(&percent_encoding::percent_decode_str(path).decode_utf8_lossy())
        }
        found => found,
    }
}

/// A sliced file keeps the package, but holds printer moves in place of the meshes.
pub(super) fn holds_gcode(cx: &Context) -> bool {
    let is_gcode = |name: &String| {
        let name = name.to_ascii_lowercase();
        name.ends_with(".gcode") || name.ends_with(".bgcode")
    };
    let archive = cx.folder.archive();
    archive.is_some_and(|archive| archive.names.shown.iter().any(is_gcode))
}

pub(super) fn root_part(cx: &mut Context) -> String {
    let mut target = None;
    // Without readable relationships, the usual name is tried and reported.
    let relationships = cx.companion_at(RELATIONSHIPS).unwrap_or_default();
    _ = xml::walk(&relationships, |tag, _| {
        let kind = tag.text("Type").unwrap_or_default();
        if target.is_none() && kind.ends_with("/3dmodel") {
            target = tag.text("Target");
        }
        Ok(())
    });
    target.unwrap_or_else(|| USUAL_ROOT_PART.into())
}
