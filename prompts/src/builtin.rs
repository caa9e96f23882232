//! The sets that ship in `data/`, each parsed on first use.

use std::collections::HashSet;
use std::sync::{LazyLock, OnceLock};

use crate::look_up::{Found, Known, find_in};
use crate::{Error, LabelSet, plain_list, toml_file, words};

/// Data files, each as its name and its text.
macro_rules! data {
    ($($name:literal),+) => { &[$(($name, include_str!(concat!("../data/", $name)))),+] };
}

type Load = fn() -> LabelSet;

/// The one list of sets, the default first. A new set is a file in `data/` and a line here, which
/// says where its labels borrow their texts.
#[rustfmt::skip]
const SETS: &[(&str, Load)] = &[
    ("general", || load(THEMES, |_| None)),
    ("modelnet10", load_modelnet10),
    ("modelnet40", || load(data!("modelnet40.toml"), in_general)),
    ("shapenet55", || load(data!("shapenet55.toml"), in_modelnet40_or_general)),
];

const THEMES: &[(&str, &str)] = data!(
    "general/furniture.toml",
    "general/kitchen.toml",
    "general/household.toml",
    "general/electronics.toml",
    "general/tools.toml",
    "general/machine_parts.toml",
    "general/prints.toml",
    "general/solids.toml",
    "general/vehicles.toml",
    "general/buildings.toml",
    "general/nature.toml",
    "general/food.toml",
    "general/animals.toml",
    "general/people.toml",
    "general/gear.toml",
    "general/props.toml"
);

/// What users' labels are looked up in: the names of `general`, and ShapeNet's synset ids.
pub(crate) const KNOWN: Known = known(|name| {
    if name.bytes().all(|byte| byte.is_ascii_digit()) {
        find_in(listed("shapenet55"), name)
    } else {
        in_general(name)
    }
});

pub(crate) fn names() -> &'static [&'static str] {
    static NAMES: LazyLock<Vec<&str>> = LazyLock::new(|| SETS.iter().map(|row| row.0).collect());
    &NAMES
}

/// The set that a user names, whatever the case and separators.
pub(crate) fn named(name: &str) -> Result<&'static LabelSet, Error> {
    let key = words::key(name);
    let row = SETS.iter().position(|row| words::key(row.0) == key);
    row.map(in_row).ok_or_else(|| Error::UnknownSet {
        name: name.to_owned(),
    })
}

pub(crate) fn general() -> &'static LabelSet {
    listed("general")
}

pub(crate) fn has_description(text: &str) -> bool {
    static ALL: LazyLock<HashSet<&str>> = LazyLock::new(|| {
        let labels = (0..SETS.len()).flat_map(|row| in_row(row).labels());
        let texts = labels.flat_map(|label| &label.descriptions);
        texts.map(String::as_str).collect()
    });
    ALL.contains(text)
}

pub(crate) fn templates() -> Vec<String> {
    let lines = include_str!("../data/templates.txt").lines();
    lines
        .filter(|line| !line.is_empty() && !line.starts_with('#'))
        .map(String::from)
        .collect()
}

fn listed(name: &str) -> &'static LabelSet {
    let row = SETS.iter().position(|row| row.0 == name);
    in_row(row.expect("the name is one of the table's"))
}

fn in_row(row: usize) -> &'static LabelSet {
    static LOADED: [OnceLock<LabelSet>; SETS.len()] = [const { OnceLock::new() }; SETS.len()];
    LOADED[row].get_or_init(SETS[row].1)
}

fn in_general(name: &str) -> Option<Found> {
    find_in(general(), name)
}

fn in_modelnet40(name: &str) -> Option<Found> {
    find_in(listed("modelnet40"), name)
}

fn in_modelnet40_or_general(name: &str) -> Option<Found> {
    let same_name = |(entry, key): &Found| entry.key() == *key;
    in_modelnet40(name)
        .filter(same_name)
        .or_else(|| in_general(name))
}

const fn known(find: fn(&str) -> Option<Found>) -> Known {
    Known {
        find,
        by_name: true,
    }
}

fn load(files: &[(&str, &str)], find: fn(&str) -> Option<Found>) -> LabelSet {
    let parts = files
        .iter()
        .map(|(name, text)| toml_file::parse(text).map_err(|error| error.in_file(name)));
    parts
        .collect::<Result<toml_file::Contents, Error>>()
        .and_then(|contents| contents.into_set(known(find)))
        .unwrap_or_else(|error| panic!("built-in labels are broken: {error}"))
}

/// Ten names of ModelNet40, with its texts and templates.
fn load_modelnet10() -> LabelSet {
    plain_list::read(include_str!("../data/modelnet10.txt"))
        .and_then(|drafts| LabelSet::from_drafts(drafts, known(in_modelnet40)))
        .and_then(|set| set.with_templates(listed("modelnet40").templates()))
        .unwrap_or_else(|error| panic!("data/modelnet10.txt: {error}"))
}
