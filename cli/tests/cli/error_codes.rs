//! `docs/errors.md` is the one list of error codes, which the crates' own `code()`s must match.

use std::{collections::BTreeSet, fs, path::Path};

const CRATES: &str = "mesh render models clip prompts classify catalog eval server";

fn between(text: &str, mark: char) -> impl Iterator<Item = String> {
    text.split(mark).skip(1).step_by(2).map(str::to_owned)
}

#[test]
fn every_code_is_listed_and_every_listed_code_exists() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let mut in_code = BTreeSet::new();
    for name in CRATES.split(' ') {
        let source = fs::read_to_string(root.join(name).join("src/error.rs")).unwrap();
        let function = if name == "server" {
            "fn kind("
        } else {
            "fn code("
        };
        let (_, body) = source.split_once(function).unwrap();
        in_code.extend(between(body.split_once("\n    }").unwrap().0, '"'));
    }
    let page = fs::read_to_string(root.join("docs/errors.md")).unwrap();
    let first_cells = page.lines().filter_map(|row| row.split('|').nth(1));
    let listed: BTreeSet<_> = first_cells.flat_map(|cell| between(cell, '`')).collect();
    assert_eq!(
        Vec::from_iter(in_code.symmetric_difference(&listed)),
        [""; 0]
    );
}
