//! Which of a folder's files a walk takes.

use std::path::Path;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::{presence::stored_path, shard::Shard};
use crate::Error;

/// One shard of the files, less those that patterns exclude. The default takes all.
#[derive(Clone, Debug, Default)]
pub struct WalkFilter {
    pub(super) shard: Shard,
    excluded: GlobSet,
}

impl From<Shard> for WalkFilter {
    fn from(shard: Shard) -> Self {
        Self {
            shard,
            ..Self::default()
        }
    }
}

impl WalkFilter {
    /// Passes over each file or folder whose path ends as a pattern does, in any case: `backup`,
    /// `*_old.stl` or `prints/2023`. In a pattern `*` stays within one name, and `**` spans folders.
    pub fn excluding(mut self, patterns: &[String]) -> Result<Self, Error> {
        let mut set = GlobSetBuilder::new();
        let bad = |pattern: &str, problem: &dyn std::fmt::Display| Error::BadPattern {
            pattern: pattern.to_owned(),
            problem: problem.to_string(),
        };
        for pattern in patterns {
            // A shell completes a folder's name as `./backup/`.
            let ending = pattern
                .trim_start_matches("./")
                .trim_matches(std::path::is_separator);
            if ending.is_empty() {
                return Err(bad(pattern, &"it names nothing"));
            }
            let glob = |text: &str| {
                GlobBuilder::new(&format!("**/{text}"))
                    .literal_separator(true)
                    .case_insensitive(true)
                    .build()
                    .map_err(|error| bad(pattern, error.kind()))
            };
            set.add(glob(ending)?);
            // Names such as `[old]` are common, and are meant as they stand.
            set.add(glob(&globset::escape(ending))?);
        }
        self.excluded = set
            .build()
            .map_err(|error| bad(&patterns.join(" "), error.kind()))?;
        Ok(self)
    }

    /// For a file that is named outright, as from `find`, whose folders no walk has looked at.
    pub(super) fn excludes(&self, file: &Path) -> bool {
        let mut folders = file.ancestors().filter(|path| path.file_name().is_some());
        folders.any(|path| self.excludes_name(path))
    }

    /// Whether a pattern matches the path as it was given, or as the catalog stores it.
    pub(super) fn excludes_name(&self, path: &Path) -> bool {
        !self.excluded.is_empty()
            && (self.excluded.is_match(path) || self.excluded.is_match(stored_path(path)))
    }
}
