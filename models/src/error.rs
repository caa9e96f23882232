use std::io;
use std::path::{Path, PathBuf};

/// Why a model or ONNX Runtime could not be had.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its fields")]
pub enum Error {
    /// The text is neither a folder nor a name on the hub.
    #[error(
        "no model `{name}`: {reason}; give a folder, or a name on the Hugging Face hub such as `{}`",
        crate::DEFAULT_MODEL
    )]
    NotFound { name: String, reason: String },

    /// The model has not been downloaded.
    #[error("the model `{name}` is not in the cache; `shapeclip models list` shows those that are")]
    NotCached { name: String },

    /// The model exists, but is of a kind that cannot be run.
    #[error("the model `{name}` is not supported: {reason}")]
    Unsupported { name: String, reason: String },

    /// One of the model's files does not hold what its name promises.
    #[error("{} is not a usable model file: {reason}", path.display())]
    BadFile { path: PathBuf, reason: String },

    /// A download is needed and not allowed.
    #[error(
        "{what} is missing from the cache or damaged, and HF_HUB_OFFLINE or TRANSFORMERS_OFFLINE \
         forbids downloading it; unset that variable, or copy the caches from a machine where \
         `shapeclip models pull` has run"
    )]
    Offline { what: String },

    /// The hub answered with an error.
    #[error("{url} answered with HTTP status {status}; {}", advice_for(*status))]
    Refused { url: String, status: u16 },

    /// The hub could not be reached, or a transfer broke off or stalled.
    #[error(
        "cannot download {url}: {reason}; check the connection and run the command again, which \
         resumes the download"
    )]
    Network { url: String, reason: String },

    /// What arrived is not what the hub or this crate has on record.
    #[error(
        "{url} sent {actual} where {expected} was expected, so it was discarded; a proxy or mirror \
         may be changing the file"
    )]
    Mismatch {
        url: String,
        expected: String,
        actual: String,
    },

    /// A file could not be read.
    #[error("cannot read {}: {cause}", path.display())]
    Read { path: PathBuf, cause: io::Error },

    /// A cache file could not be written.
    #[error(
        "cannot write {}: {cause}; point SHAPECLIP_CACHE_DIR (graphs) and HF_HOME (downloads) at \
         folders that are writable and have room for three times the model's download",
        path.display()
    )]
    Write { path: PathBuf, cause: io::Error },

    /// ONNX Runtime is not there and could not be fetched.
    #[error(
        "ONNX Runtime is missing: {reason}. To use a library of your own, set ORT_DYLIB_PATH. {}",
        crate::runtime_advice()
    )]
    NoRuntime { reason: String },

    /// ONNX Runtime's WebGPU plug-in is not there and could not be fetched.
    #[error(
        "ONNX Runtime's WebGPU plug-in is missing: {reason}. To use one of your own, as in the wheel \
         `onnxruntime-ep-webgpu`, set SHAPECLIP_WEBGPU_PLUGIN"
    )]
    NoWebGpuPlugin { reason: String },

    /// The CAD kernel is not there and could not be fetched.
    #[error(
        "the CAD kernel that reads STEP files is missing: {reason}. For a machine without a \
         network, copy the cache from one with the same Python where `shapeclip models pull` has \
         run, or export the file as STL"
    )]
    NoStepKernel { reason: String },
}

fn advice_for(status: u16) -> &'static str {
    match status {
        401 | 403 => "check the model's name, and set HF_TOKEN if it is private or gated",
        404 => "check the model's name and revision",
        429 => {
            "too many requests came from here; try again later, or set HF_TOKEN for a quota of your own"
        }
        _ => "try again later, or set HF_ENDPOINT to a mirror",
    }
}

#[derive(strum::IntoStaticStr, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
enum Code {
    ModelNotFound,
    ModelNotCached,
    UnsupportedModel,
    BadModelFile,
    Offline,
    DownloadRefused,
    DownloadFailed,
    DownloadMismatch,
    ReadFailed,
    WriteFailed,
    NoRuntime,
    NoDevice,
    NoStepKernel,
}

impl Error {
    /// Every [code](Self::code) that this crate gives itself.
    pub const CODES: &[&str] = <Code as strum::VariantNames>::VARIANTS;

    /// A stable name for the kind of error.
    pub fn code(&self) -> &'static str {
        let code = match self {
            Self::NotFound { .. } => Code::ModelNotFound,
            Self::NotCached { .. } => Code::ModelNotCached,
            Self::Unsupported { .. } => Code::UnsupportedModel,
            Self::BadFile { .. } => Code::BadModelFile,
            Self::Offline { .. } => Code::Offline,
            Self::Refused { .. } => Code::DownloadRefused,
            Self::Network { .. } => Code::DownloadFailed,
            Self::Mismatch { .. } => Code::DownloadMismatch,
            Self::Read { .. } => Code::ReadFailed,
            Self::Write { .. } => Code::WriteFailed,
            Self::NoRuntime { .. } => Code::NoRuntime,
            Self::NoWebGpuPlugin { .. } => Code::NoDevice,
            Self::NoStepKernel { .. } => Code::NoStepKernel,
        };
        code.into()
    }

    pub(crate) fn reading(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Read {
            path: path.to_owned(),
            cause,
        }
    }

    pub(crate) fn writing(path: &Path) -> impl Fn(io::Error) -> Self {
        move |cause| Self::Write {
            path: path.to_owned(),
            cause,
        }
    }

    pub(crate) fn bad_file(path: &Path, reason: impl ToString) -> Self {
        Self::BadFile {
            path: path.to_owned(),
            reason: reason.to_string(),
        }
    }

    pub(crate) fn unsupported(name: &str, reason: impl ToString) -> Self {
        Self::Unsupported {
            name: name.to_owned(),
            reason: reason.to_string(),
        }
    }
}
