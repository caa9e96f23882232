//! Leaves out what the file itself says is not the object.

use std::collections::BTreeSet;
use std::ops::Range;

use shapeclip_formats::scene::Role;

use super::selection::{Removal, Selection};
use super::submesh::Submesh;

/// The ranges of triangles whose role is not [`Role::Object`], in order.
pub(crate) type RoleRanges = Vec<(Range<usize>, Role)>;

/// The least likely object comes first, because the last kind stays if nothing else is there.
const KINDS: [(Role, &str); 4] = [
    (Role::Invisible, "that the file makes invisible"),
    (
        Role::Collider,
        "of a collision shape, which a game never shows",
    ),
    (
        Role::CoarseDetail,
        "of coarser levels of detail, which would cover the finest",
    ),
    (Role::SwitchedOff, "of what is switched off in the slicer"),
];

pub(super) fn leave_out(selection: &mut Selection, roles: &RoleRanges) {
    for (kind, what) in KINDS {
        let marked = with_role(selection.object(), roles, |role| role == kind);
        selection.leave_out([Removal::new(marked, what)]);
    }

    let plate = |role| match role {
        Role::OtherPlate(number) => Some(number),
        _ => None,
    };
    let mut plates: BTreeSet<u32> = roles.iter().filter_map(|mark| plate(mark.1)).collect();
    // If the chosen plate turns out to hold nothing, the next one takes its place.
    for _ in 0..2 {
        let what = match plates.len() {
            1 => "on 1 other build plate, so that one plate fills the picture".to_owned(),
            count => format!("on {count} other build plates, so that one plate fills the picture"),
        };
        let is_other = |role| plate(role).is_some_and(|number| plates.contains(&number));
        let marked = with_role(selection.object(), roles, is_other);
        if selection.leave_out([Removal::new(marked, what)]) {
            break;
        }
        plates.pop_first();
    }
}

pub(super) fn with_role<'a>(
    scene: &Submesh<'a>,
    roles: &RoleRanges,
    is_wanted: impl Fn(Role) -> bool,
) -> Submesh<'a> {
    let wanted = roles.iter().filter(|mark| is_wanted(mark.1));
    scene.within(wanted.map(|mark| mark.0.clone()))
}
