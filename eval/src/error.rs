use std::{io, path::PathBuf};

/// Why an evaluation could not run.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A folder or file could not be read or written.
    #[error("{path}: {cause}")]
    Io {
        /// Which one.
        path: PathBuf,
        /// What the system said.
        cause: io::Error,
    },
    /// Nothing to evaluate.
    #[error(
        "{root} holds no meshes{}. Expected are <class>/<split>/<mesh>, <class>/<mesh> or \
         ShapeNetCore's <synset>/<id>/...",
        split.as_ref().map_or(String::new(), |split| format!(" of the split {split:?}"))
    )]
    NoShapes {
        /// The data set's folder.
        root: PathBuf,
        /// The split that was looked for.
        split: Option<String>,
    },
    /// Class folders whose shapes could never be right.
    #[error("no label matches the class folders {0:?}; add them to the labels, or rename them")]
    UnmatchedClasses(Vec<String>),
    /// The split file cannot be used.
    #[error("split file {path}: {problem}")]
    SplitFile {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        problem: String,
    },
    /// Every shape was taken as an example.
    #[error("no shapes are left beside the examples; take fewer")]
    OnlyExamples,
    /// An earlier report cannot be compared with.
    #[error("report {path}: {problem}")]
    BadReport {
        /// As it was given.
        path: PathBuf,
        /// What is wrong with it.
        problem: String,
    },
    /// The classifier failed for a reason that no single mesh explains.
    #[error(transparent)]
    Classify(#[from] shapeclip::Error),
}

#[derive(strum::IntoStaticStr, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
enum Code {
    Io,
    NoShapes,
    BadReport,
    UnmatchedClasses,
    BadSplitFile,
}

impl Error {
    /// Every [code](Self::code) that this crate gives itself, without those that it passes on.
    pub const CODES: &[&str] = <Code as strum::VariantNames>::VARIANTS;

    /// A stable name for the cause, in `snake_case`.
    pub fn code(&self) -> &'static str {
        let code = match self {
            Self::Io { .. } => Code::Io,
            Self::NoShapes { .. } | Self::OnlyExamples => Code::NoShapes,
            Self::BadReport { .. } => Code::BadReport,
            Self::UnmatchedClasses(_) => Code::UnmatchedClasses,
            Self::SplitFile { .. } => Code::BadSplitFile,
            Self::Classify(error) => return error.code(),
        };
        code.into()
    }

    pub(crate) fn at(path: impl Into<PathBuf>) -> impl FnOnce(io::Error) -> Self {
        |cause| Self::Io {
            path: path.into(),
            cause,
        }
    }
}
