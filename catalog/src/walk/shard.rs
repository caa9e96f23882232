//! Splitting a collection among machines.

use std::{path::Path, str::FromStr};

use sha2::{Digest, Sha256};

use crate::Error;

/// Part K of N. A file's part depends only on its path below the folder that was given, so it is
/// the same wherever that folder is mounted and whatever other files come and go.
///
/// K may count from 0 or from 1, because N/N is the same part as 0/N.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: u64,
    count: u64,
}

impl Shard {
    pub(crate) fn holds(self, relative_path: &Path) -> bool {
        let mut hasher = Sha256::new();
        for name in relative_path {
            hasher.update(name.as_encoded_bytes());
            hasher.update("/");
        }
        let hash = hasher.finalize();
        u64::from_le_bytes(std::array::from_fn(|index| hash[index])) % self.count == self.index
    }
}

/// The whole collection.
impl Default for Shard {
    fn default() -> Self {
        Self { index: 0, count: 1 }
    }
}

impl FromStr for Shard {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let number = |text: &str| text.trim().parse::<u64>().ok();
        text.split_once('/')
            .and_then(|(index, count)| number(index).zip(number(count)))
            .filter(|&(index, count)| count > 0 && index <= count)
            .map(|(index, count)| Self {
                index: index % count,
                count,
            })
            .ok_or_else(|| Error::BadShard(text.to_owned()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn k_counts_from_0_or_from_1_and_anything_else_is_refused() {
        let cases = [
            ("0/4", Some((0, 4))),
            ("3/4", Some((3, 4))),
            ("4/4", Some((0, 4))),
            ("1/1", Some((0, 1))),
            (" 1 / 2 ", Some((1, 2))),
            ("5/4", None),
            ("0/0", None),
            ("-1/4", None),
            ("1/2/3", None),
            ("1/", None),
            ("2", None),
        ];
        let failures = cases.into_iter().filter_map(|(text, expected)| {
            let found = text
                .parse()
                .ok()
                .map(|Shard { index, count }| (index, count));
            (found != expected).then_some((text, found))
        });
        assert_eq!(Vec::from_iter(failures), []);
    }

    /// The parts are fixed numbers, since machines with different releases may share a collection.
    #[test]
    fn a_path_lies_in_one_part_which_never_changes() {
        let cases = [
            ("chair.obj", 1, 0),
            ("chair.obj", 4, 3),
            ("chair.obj", 97, 88),
            ("Chair.obj", 97, 27),
            ("seats/chair.obj", 97, 3),
            ("椅子/a b.glb", 97, 82),
            ("seats//./chair.obj", 97, 3),
        ];
        let failures = cases.into_iter().filter_map(|(path, count, expected)| {
            let holds = |&index: &u64| Shard { index, count }.holds(Path::new(path));
            let parts = Vec::from_iter((0..count).filter(holds));
            (parts != [expected]).then_some((path, count, parts))
        });
        assert_eq!(Vec::from_iter(failures), []);
    }
}
