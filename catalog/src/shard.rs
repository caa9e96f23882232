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
