//! Which of a folder's files a walk takes.

use std::path::Path;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use super::{presence::stored_path, shard::Shard};
use crate::Error;

/// One shard of the files, less those that patterns exclude. The default takes all.
#[derive(Clone, Debug, Default)]
pub struct WalkFilter {
    pub(super) shard: Shard,
    /// The patterns for the end of a path below the folder that is walked.
    endings: GlobSet,
    /// The patterns for a whole path, as a shell completes it.
    whole_paths: GlobSet,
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
    /// The names above the folder that is walked count only where a pattern spells them all out.
    pub fn excluding(mut self, patterns: &[String]) -> Result<Self, Error> {
        let (mut endings, mut whole_paths) = (GlobSetBuilder::new(), GlobSetBuilder::new());
        let bad = |pattern: &str, problem: &dyn std::fmt::Display| Error::BadPattern {
            pattern: pattern.to_owned(),
            problem: problem.to_string(),
        };
        for pattern in patterns {
            // A shell completes a folder's name as `./backup/`.
            let trimmed = pattern
                .trim_start_matches("./")
                .trim_end_matches(std::path::is_separator);
            if trimmed.is_empty() {
                return Err(bad(pattern, &"it names nothing"));
            }
            let glob = |text: &str| {
                let glob = GlobBuilder::new(text)
                    .literal_separator(true)
                    .case_insensitive(true)
                    .build();
                glob.map_err(|error| bad(pattern, error.kind()))
            };
            // Names such as `[old]` are common, and are meant as they stand.
            for text in [trimmed, &globset::escape(trimmed)] {
                endings.add(glob(&format!("**/{text}"))?);
                if !text.starts_with('*') {
                    whole_paths.add(glob(text)?);
                }
            }
        }
        let build = |set: GlobSetBuilder| {
            set.build()
                .map_err(|error| bad(&patterns.join(" "), error.kind()))
        };
        (self.endings, self.whole_paths) = (build(endings)?, build(whole_paths)?);
        Ok(self)
    }

    /// For a file that is named outright, as from `find`, whose folders no walk has looked at.
    pub(super) fn excludes_named(&self, file: &Path) -> bool {
        let mut folders = file.ancestors().filter(|path| path.file_name().is_some());
        folders.any(|path| self.excludes(Path::new(""), path))
    }

    /// For a file or folder that a walk from `root` has reached.
    pub(super) fn excludes(&self, root: &Path, path: &Path) -> bool {
        let below = |top: &Path| path.strip_prefix(top).unwrap_or(path);
        self.endings.is_match(below(root))
            || self.whole_paths.is_match(below(Path::new(".")))
            || (!self.whole_paths.is_empty() && self.whole_paths.is_match(stored_path(path)))
    }
}
