//! Colliders and levels of detail, which game engines tell from the object only by their names.

use std::collections::{HashMap, HashSet};

use crate::scene::Role;

/// Unreal's collision shapes, before the name of the mesh that they belong to.
const UNREAL_PREFIXES: [&str; 3] = ["ucx_", "ubx_", "mcdcx_"];
/// These also start the names of real things, so they count only if that mesh is there.
const DOUBTFUL_UNREAL_PREFIXES: [&str; 2] = ["usp_", "ucp_"];
/// Godot's endings for meshes that it does not draw. It does draw `-col` and `-convcol`.
const GODOT_ENDINGS: [(&str, Role); 5] = [
    ("colonly", Role::Collider),
    ("convcolonly", Role::Collider),
    ("navmesh", Role::Invisible),
    ("occonly", Role::Invisible),
    ("noimp", Role::Invisible),
];
/// Unity has no rule for colliders, but its users have these words.
const COLLIDER_WORDS: [&str; 4] = ["collider", "colliders", "collision", "collisions"];
const SHAPE_WORDS: [&str; 6] = ["mesh", "box", "hull", "shape", "geo", "convex"];

/// The role that each name gives, among all the names of one scene. With each name comes whether
/// its node has faces of its own, and does not only hold other nodes.
pub(super) fn roles(scene: &[(&str, bool)]) -> Vec<Role> {
    let words: Vec<_> = scene.iter().map(|(name, _)| words(name)).collect();
    let named = || scene.iter().zip(&words);
    let meshes = named().filter(|((_, has_mesh), _)| *has_mesh);
    let meshes: HashSet<&[String]> = meshes.map(|(_, words)| &words[..]).collect();
    let mut roles = Vec::from_iter(named().map(|((name, _), words)| helper(name, words, &meshes)));

    let levels: Vec<_> = words.iter().map(|words| level_of_detail(words)).collect();
    let mut finest = HashMap::new();
    for (&level, &role) in levels.iter().zip(&roles) {
        let (Some((thing, level)), Role::Object) = (level, role) else {
            continue;
        };
        // The finest level often goes by the bare name.
        let has_bare_name = !thing.is_empty() && meshes.contains(thing);
        let finest = finest
            .entry(thing)
            .or_insert(if has_bare_name { 0 } else { level });
        *finest = level.min(*finest);
    }
    for (role, level) in roles.iter_mut().zip(levels) {
        if *role == Role::Object && level.is_some_and(|(thing, level)| level > finest[thing]) {
            *role = Role::CoarseDetail;
        }
    }
    roles
}

/// In lower case. `OldChair_LOD1` has the words old, chair, lod and 1.
fn words(name: &str) -> Vec<String> {
    let (mut words, mut last) = (Vec::<String>::new(), ' ');
    for c in name.chars().take(256) {
        let starts_word = !last.is_alphanumeric()
            || last.is_numeric() != c.is_numeric()
            || (last.is_lowercase() && c.is_uppercase());
        match words.last_mut() {
            _ if !c.is_alphanumeric() => {}
            Some(word) if !starts_word => word.extend(c.to_lowercase()),
            _ => words.push(c.to_lowercase().collect()),
        }
        last = c;
    }
    words
}

/// Without the numbers that tell copies apart.
fn unnumbered(words: &[String]) -> &[String] {
    let is_word = |word: &String| !word.starts_with(char::is_numeric);
    &words[..words.iter().rposition(is_word).map_or(0, |last| last + 1)]
}

fn helper(name: &str, words: &[String], meshes: &HashSet<&[String]>) -> Role {
    // Maya puts a namespace or the names of parents before a name.
    let name = name.to_lowercase();
    let starts_with = |prefix: &&str| {
        name.split([' ', ':', '|'])
            .any(|part| part.starts_with(prefix))
    };
    let names_a_mesh = || (2..=words.len()).any(|end| meshes.contains(&words[1..end]));
    if UNREAL_PREFIXES.iter().any(starts_with)
        || (DOUBTFUL_UNREAL_PREFIXES.iter().any(starts_with) && names_a_mesh())
    {
        return Role::Collider;
    }
    // Anywhere after the first word, since Blender's OBJ adds the name of the mesh's data.
    let is_ending = |ending: &str| words.iter().skip(1).any(|word| word == ending);
    if let Some(&(_, role)) = GODOT_ENDINGS.iter().find(|known| is_ending(known.0)) {
        return role;
    }
    let is = |list: &[&str], word: &String| list.contains(&word.as_str());
    match unnumbered(words) {
        [.., last] if is(&COLLIDER_WORDS, last) => Role::Collider,
        [.., word, last] if is(&COLLIDER_WORDS, word) && is(&SHAPE_WORDS, last) => Role::Collider,
        [first, rest @ ..] if is(&COLLIDER_WORDS, first) && meshes.contains(rest) => Role::Collider,
        _ => Role::Object,
    }
}

/// The words before `LOD`, which name the thing, and the number after it.
fn level_of_detail(words: &[String]) -> Option<(&[String], u32)> {
    let level = |(at, pair): (usize, &[String])| {
        let level = pair[1].parse().ok().filter(|_| pair[0] == "lod")?;
        Some((&words[..at], level))
    };
    words.windows(2).enumerate().find_map(level)
}
