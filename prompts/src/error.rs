//! What can be wrong with labels and their files.

use std::path::PathBuf;

/// Why labels could not be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's message explains its fields")]
pub enum Error {
    /// The set would be empty.
    #[error("there are no labels; give at least one, such as \"chair\"")]
    NoLabels,
    /// A label is empty or only white space.
    #[error("a label is empty; remove it, or the stray comma beside it")]
    EmptyLabel,
    /// Two labels differ only in case or separators, or share an id.
    #[error("{second:?} is the same label as {first:?}; remove or rename one of them")]
    DuplicateLabel { first: String, second: String },
    /// A label or sentence is longer than a model reads.
    #[error("\"{start}…\" has {chars} characters; shorten it to {max_chars} or fewer")]
    TooLong {
        start: String,
        chars: usize,
        max_chars: usize,
    },
    /// A label or sentence holds nothing that a model could read.
    #[error("{text:?} {problem}; write it in plain words")]
    UnreadableText { text: String, problem: &'static str },
    /// A template cannot be filled.
    #[error("the template {template:?} {problem}; write it like \"a 3d model of {{a}} {{}}\"")]
    BadTemplate {
        template: String,
        problem: &'static str,
    },
    /// A language code is malformed.
    #[error("{code:?} is no language code; use one such as de, ja or zh")]
    BadLanguage { code: String },
    /// No built-in set has this name.
    #[error("there is no built-in label set {name:?}; choose from {}", known.join(", "))]
    UnknownSet {
        name: String,
        known: &'static [&'static str],
    },
    /// A label file is of a version that this one cannot read.
    #[error(
        "this label file is version {found}, and this shapeclip reads version {supported}; upgrade shapeclip"
    )]
    NewerVersion { found: u64, supported: u64 },
    /// A label file is neither a plain list nor valid TOML of our format.
    #[error("{problem}")]
    BadFile { problem: String },
    /// A file could not be read or written.
    #[error("cannot {action} {}: {cause}", path.display())]
    Io {
        action: &'static str,
        path: PathBuf,
        cause: std::io::Error,
    },
    /// A language model's endpoint could not be used.
    #[error("the language model at {host} {problem}")]
    Endpoint { host: String, problem: String },
    /// A language model's endpoint did not answer in time.
    #[error(
        "the language model at {host} gave no answer within {timeout:?}; raise the time-out and run this again to resume"
    )]
    EndpointTimeout {
        host: String,
        timeout: std::time::Duration,
    },
    /// A language model wrote nothing usable for some labels.
    #[error(
        "the language model wrote nothing usable for {labels:?}; run this again, try a larger model, or write their descriptions yourself"
    )]
    Undescribed { labels: Vec<String> },
    /// Another error, with the line where it was found.
    #[error("line {line}: {cause}")]
    AtLine { line: usize, cause: Box<Error> },
    /// Another error, with the file where it was found.
    #[error("{}: {cause}", path.display())]
    InFile { path: PathBuf, cause: Box<Error> },
}

#[derive(strum::IntoStaticStr, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
enum Code {
    NoLabels,
    EmptyLabel,
    DuplicateLabel,
    LabelTooLong,
    UnreadableLabel,
    BadTemplate,
    BadLanguage,
    UnknownLabelSet,
    NewerLabelFile,
    BadLabelFile,
    LabelFileIo,
    EndpointFailed,
    EndpointTimeout,
    LabelsUndescribed,
}

impl Error {
    /// Every value that [`Self::code`] can return.
    pub const CODES: &[&str] = <Code as strum::VariantNames>::VARIANTS;

    /// A stable name for the cause, for scripts.
    pub fn code(&self) -> &'static str {
        let code = match self {
            Self::NoLabels => Code::NoLabels,
            Self::EmptyLabel => Code::EmptyLabel,
            Self::DuplicateLabel { .. } => Code::DuplicateLabel,
            Self::TooLong { .. } => Code::LabelTooLong,
            Self::UnreadableText { .. } => Code::UnreadableLabel,
            Self::BadTemplate { .. } => Code::BadTemplate,
            Self::BadLanguage { .. } => Code::BadLanguage,
            Self::UnknownSet { .. } => Code::UnknownLabelSet,
            Self::NewerVersion { .. } => Code::NewerLabelFile,
            Self::BadFile { .. } => Code::BadLabelFile,
            Self::Io { .. } => Code::LabelFileIo,
            Self::Endpoint { .. } => Code::EndpointFailed,
            Self::EndpointTimeout { .. } => Code::EndpointTimeout,
            Self::Undescribed { .. } => Code::LabelsUndescribed,
            Self::AtLine { cause, .. } | Self::InFile { cause, .. } => return cause.code(),
        };
        code.into()
    }

    pub(crate) fn bad_file(problem: impl Into<String>) -> Self {
        Self::BadFile {
            problem: problem.into(),
        }
    }

    pub(crate) fn not_utf8() -> Self {
        Self::bad_file(
            "the label file is in a legacy code page, which cannot be read reliably; save it as \
             UTF-8 (in Excel, \"CSV UTF-8\")",
        )
    }

    pub(crate) fn at(self, line: impl Into<Option<usize>>) -> Self {
        match line.into() {
            Some(line) => Self::AtLine {
                line,
                cause: Box::new(self),
            },
            None => self,
        }
    }

    pub(crate) fn in_file(self, path: impl Into<PathBuf>) -> Self {
        Self::InFile {
            path: path.into(),
            cause: Box::new(self),
        }
    }
}
