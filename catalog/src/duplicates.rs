//! Finding the files that hold the same shape.

use std::collections::{BTreeMap, HashMap, HashSet};

use file_id::get_file_id;

use crate::{
    Catalog, Error, Measures, ShapeId, Source,
    files::source_from_key,
    signature::{MOST_TOLERANCE, Signature},
};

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
    /// colours. Someone may delete all of a group but one, so a file that has gone or changed is left
    /// out, and so is a link to another file of its group.
    pub fn duplicates(&self) -> Result<Vec<Vec<Duplicate>>, Error> {
        let files = self.measured_files()?;
        let signatures = files.iter().map(|file| Some(file.measures?.signature));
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
            if let Ok(id) = get_file_id(&file.source.path)
                && self.is_on_disk(&file.source)?
                && seen.insert((id, file.source.member.clone()))
            {
                kept.push(file);
            }
        }
        kept.sort_by(|a, b| a.source.cmp(&b.source));
        Ok(kept)
    }

    fn measured_files(&self) -> Result<Vec<Duplicate>, Error> {
        self.upgrade()?;
        self.read(|connection| {
            let mut select =
                connection.prepare("SELECT path, member, shape, measures FROM files")?;
            let files = select.query_map([], |row| {
                Ok(Duplicate {
                    source: source_from_key(row.get_ref(0)?.as_blob()?, row.get(1)?),
                    shape: ShapeId(row.get(2)?),
                    measures: row
                        .get_ref(3)?
                        .as_blob_or_null()?
                        .and_then(Measures::from_bytes),
                })
            })?;
            files.collect()
        })
    }
}

/// For each signature, the index of the one that stands for its group. A shape must match that one
/// itself, so a row of ever longer bolts cannot chain up. It is compared only with those in the grid
/// cells around it.
fn leaders(signatures: &[Option<Signature>]) -> Vec<usize> {
    let mut leaders = Vec::from_iter(0..signatures.len());
    let known = signatures.iter().zip(0..);
    let mut known = Vec::from_iter(known.filter_map(|(each, index)| Some((each.as_ref()?, index))));
    // The most exact ones lead.
    known.sort_by(|a, b| a.0.tolerance.total_cmp(&b.0.tolerance));
    let mut grid = HashMap::<[i32; 3], Vec<(&Signature, usize)>>::new();
    for (signature, index) in known {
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
        let matches = near.filter_map(|(other, leader)| Some((signature.gap(other)?, *leader)));
        match matches.min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((_, leader)) => leaders[index] = leader,
            None => grid
                .entry(cell([0.0; 3]))
                .or_default()
                .push((signature, index)),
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
            Some(Signature {
                numbers: [number; _],
                tolerance: 2e-4,
            })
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
