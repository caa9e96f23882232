//! `docs/errors.md` is the one list of error codes, which the crates' own `code()`s must match.

use std::collections::BTreeSet;

const PAGE: &str = include_str!("../../../docs/errors.md");

#[test]
fn every_code_is_listed_and_every_listed_code_exists() {
    let by_crate = [
        shapeclip::MeshError::CODES,
        shapeclip_render::Error::CODES,
        shapeclip_models::Error::CODES,
        shapeclip_clip::Error::CODES,
        shapeclip_prompts::Error::CODES,
        shapeclip::Error::CODES,
        shapeclip_catalog::Error::CODES,
        shapeclip_eval::Error::CODES,
        shapeclip_server::StartError::REQUEST_CODES,
    ];
    let in_use = BTreeSet::from_iter(by_crate.concat());
    // The package's own tests hold it to the rest.
    let (for_all, _) = PAGE.split_once("## Only in Python").unwrap();
    let first_cells = for_all.lines().filter_map(|row| row.split('|').nth(1));
    let listed = first_cells
        .flat_map(|cell| cell.split('`').skip(1).step_by(2))
        .collect();
    let (unlisted, unused) = (&in_use - &listed, &listed - &in_use);
    assert!(
        unlisted.is_empty() && unused.is_empty(),
        "not listed: {unlisted:?}; listed but not in use: {unused:?}"
    );
}
