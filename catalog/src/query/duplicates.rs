//! Finding the files that hold the same shape.

use std::collections::{BTreeMap, HashMap, HashSet};

use file_id::get_file_id;
use shapeclip_mesh::signature::{MOST_TOLERANCE, Signature};

use crate::{
    Error, ShapeId, Source,
    store::{Catalog, files, measures::Measures},
    walk::kinds::is_system_folder,
};

/// The signatures of a file's object and of the whole file. Both must match: the first alone would
/// join a print with its supported twin, and in the second a large floor would drown the object.
type Signatures = [Signature; 2];

/// One file of a group of duplicates.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Duplicate {
    /// Where it is.
    pub source: Source,
    /// Files that are also drawn alike, in the same pose and colours, share this.
    pub shape: ShapeId,
    /// `None` until it has been [measured](Catalog::measure).
    pub measures: Option<Measures>,
}

impl Catalog {
    /// The groups of files with one geometry, whatever their format, scale, position, rotation and
    /// colours. Someone may delete all of a group but one, so these are left out: a file that has gone or
    /// changed, one in a recycle bin, and a link to another file of its group.
    pub fn duplicates(&self) -> Result<Vec<Vec<Duplicate>>, Error> {
        let files = self.read(files::with_measures)?.into_iter();
        let files = Vec::from_iter(files.map(|(source, shape, measures)| Duplicate {
            source,
            shape,
            measures,
        }));
        let signatures = files
            .iter()
            .map(|file| Some([file.measures?.signature, file.measures?.whole_signature?]));
        let _open = self.keep_open();
        let mut by_leader = BTreeMap::<usize, Vec<Duplicate>>::new();
        for (leader, file) in leaders(&Vec::from_iter(signatures)).into_iter().zip(files) {
            by_leader.entry(leader).or_default().push(file);
        }
        let mut groups = Vec::new();
        for group in by_leader.into_values().filter(|group| group.len() > 1) {
            groups.extend(Some(self.on_disk(group)?).filter(|group| group.len() > 1));
        }
        groups.sort_by(|a, b| a[0].source.cmp(&b[0].source));
        Ok(groups)
    }

    fn on_disk(&self, mut group: Vec<Duplicate>) -> Result<Vec<Duplicate>, Error> {
        group.sort_by_cached_key(|file| file.source.path.is_symlink());
        let (mut seen, mut kept) = (HashSet::new(), Vec::new());
        for file in group {
            let row = self.read(|db| files::get(db, &files::key_of_stored(&file.source)))?;
            if let Ok(id) = get_file_id(&file.source.path)
                && row.is_some_and(|row| row.is_on_disk(&file.source))
                && !file.source.path.iter().any(is_system_folder)
                && seen.insert((id, file.source.member.clone()))
            {
                kept.push(file);
            }
        }
        kept.sort_by(|a, b| a.source.cmp(&b.source));
        Ok(kept)
    }
}

/// For each signature, the index of the one that stands for its group. A shape must match that one
/// itself, so a row of ever longer bolts cannot chain up. It is compared only with those in the grid
/// cells around it.
fn leaders(signatures: &[Option<Signatures>]) -> Vec<usize> {
    let mut leaders = Vec::from_iter(0..signatures.len());
    let known = signatures.iter().zip(0..);
    let mut known = Vec::from_iter(known.filter_map(|(each, index)| Some((each.as_ref()?, index))));
    // The signatures with the least tolerance come first, and so become the leaders.
    known.sort_by(|a, b| a.0[0].tolerance.total_cmp(&b.0[0].tolerance));
    let mut grid = HashMap::<[i32; 3], Vec<(&Signatures, usize)>>::new();
    for (both @ [signature, whole], index) in known {
        let cell = |offsets: [f32; 3]| {
            [0, 1, 2].map(|k| {
                ((signature.numbers[k] + offsets[k]) / (2.0 * MOST_TOLERANCE)).floor() as i32
            })
        };
        let sides = [-signature.tolerance, signature.tolerance];
        let mut around = [0, 1, 2, 3, 4, 5, 6, 7]
            .map(|corner| cell([0, 1, 2].map(|k| sides[corner >> k & 1])))
            .to_vec();
        around.sort_unstable();
        around.dedup();
        let near = around.iter().filter_map(|cell| grid.get(cell)).flatten();
        let matches = near.filter_map(|([other, other_whole], leader)| {
            Some((signature.gap(other)? + whole.gap(other_whole)?, *leader))
        });
        match matches.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, leader)) => leaders[index] = leader,
            None => grid.entry(cell([0.0; 3])).or_default().push((both, index)),
        }
    }
    leaders
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn neighbours_meet_across_cells_and_do_not_chain() {
        let at = |number: f32| {
            Some(
                [Signature {
                    numbers: [number; _],
                    tolerance: 2e-4,
                }; 2],
            )
        };
        let edge = 2.0 * MOST_TOLERANCE;
        let row = [
            at(edge - 1e-4),
            at(edge + 5e-5),
            at(edge + 2e-4),
            None,
            None,
            at(0.5),
        ];
        assert_eq!(leaders(&row), [0, 0, 2, 3, 4, 5]);
    }
}
