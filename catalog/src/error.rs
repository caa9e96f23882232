//! Why work on a collection stopped.

use std::path::{Path, PathBuf};

/// Why work on a collection stopped.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// SQLite failed, such as on a full disk.
    #[error("catalog {}: {cause}", path.display())]
    Database {
        /// The catalog.
        path: PathBuf,
        /// What SQLite said.
        cause: Box<dyn std::error::Error + Send + Sync>,
    },
    /// There is no such catalog.
    #[error("catalog {0} does not exist; make it with `shapeclip classify DIR --catalog FILE`")]
    Missing(PathBuf),
    /// The file holds something else.
    #[error("{0} is not a shapeclip catalog; it was left as it is")]
    NotACatalog(PathBuf),
    /// A later release wrote the catalog.
    #[error(
        "catalog {path} has format version {version}, and this shapeclip reads up to version \
         {supported}; it was left as it is. Upgrade shapeclip"
    )]
    NewerFormat {
        /// The catalog.
        path: PathBuf,
        /// Its format version.
        version: i32,
        /// The newest one that this release reads.
        supported: i32,
    },
    /// The catalog has shapes, but none that this model embedded.
    #[error(
        "the catalog's shapes were embedded by {found}, not by {asked}; pass that one as --model"
    )]
    OtherModel {
        /// The model that was asked for.
        asked: String,
        /// The models in the catalog.
        found: String,
    },
    /// Text that names no shard.
    #[error("{0:?} is not a shard; write K/N, such as 0/4 to 3/4 or 1/4 to 4/4")]
    BadShard(String),
    /// Text that is no pattern for paths.
    #[error(
        "{pattern:?} cannot be excluded: {problem}; write it like \"backup\", \"*_old.stl\" or \"prints/2023\""
    )]
    BadPattern {
        /// The text.
        pattern: String,
        /// What is wrong with it.
        problem: String,
    },
    /// The classifier failed for a reason that no single mesh explains.
    #[error(transparent)]
    Classify(#[from] shapeclip::Error),
    /// Results could not be written.
    #[error("cannot write the results: {0}")]
    Output(#[from] std::io::Error),
    /// An output would take the place of an input or a catalog.
    #[error("{output} {reason}, and is not written over; choose another name")]
    NotWrittenOver {
        /// The output, as it was given.
        output: PathBuf,
        /// Such as "is a catalog".
        reason: String,
    },
    /// No file of the catalog holds the shape.
    #[error("the catalog has no such shape")]
    NoSuchShape,
    /// A folder of examples is laid out wrongly, or one of its files cannot be read.
    #[error("the examples cannot be used: {0}")]
    BadExamples(String),
}

#[derive(strum::IntoStaticStr, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
enum Code {
    StoreFailed,
    CatalogMissing,
    NotACatalog,
    CatalogTooNew,
    OtherModel,
    BadOption,
    NoSuchShape,
    BadExamples,
    OutputFailed,
}

impl Error {
    /// Every [`code`](Self::code) that this crate adds to those of the crates below it.
    pub const CODES: &[&str] = <Code as strum::VariantNames>::VARIANTS;

    /// A stable name for the cause, in `snake_case`.
    pub fn code(&self) -> &'static str {
        let code = match self {
            Self::Database { .. } => Code::StoreFailed,
            Self::Missing(_) => Code::CatalogMissing,
            Self::NotACatalog(_) => Code::NotACatalog,
            Self::NewerFormat { .. } => Code::CatalogTooNew,
            Self::OtherModel { .. } => Code::OtherModel,
            Self::BadShard(_) | Self::BadPattern { .. } | Self::NotWrittenOver { .. } => {
                Code::BadOption
            }
            Self::Classify(error) => return error.code(),
            Self::NoSuchShape => Code::NoSuchShape,
            Self::BadExamples(_) => Code::BadExamples,
            Self::Output(_) => Code::OutputFailed,
        };
        code.into()
    }

    pub(crate) fn database(
        path: &Path,
        cause: impl Into<Box<dyn std::error::Error + Send + Sync>>,
    ) -> Self {
        Self::Database {
            path: path.to_owned(),
            cause: cause.into(),
        }
    }
}
