//! The roles that an OBJ file's `o` and `g` names give to the faces after them.

use std::collections::HashMap;

use crate::formats::helpers::{self, Named};
use crate::geometry::Role;
use crate::text;

/// Only the names whose role is not [`Role::Object`].
pub(super) type Roles = HashMap<Vec<u8>, Role>;

/// `names` are those of the objects and groups with faces. False marks an object that has all of
/// them in groups.
pub(super) fn roles(names: HashMap<Vec<u8>, bool>) -> Roles {
    let names = Vec::from_iter(names);
    let texts: Vec<_> = names
        .iter()
        .map(|(name, own)| (text::string(name), *own))
        .collect();
    let named = texts.iter().map(|(name, has_mesh)| Named {
        name,
        has_mesh: *has_mesh,
    });
    let roles = helpers::roles(&named.collect::<Vec<_>>());
    let roles = names.into_iter().map(|(name, _)| name).zip(roles);
    roles.filter(|&(_, role)| role != Role::Object).collect()
}
