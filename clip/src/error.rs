use std::path::PathBuf;

use crate::Device;

/// Why a picture or a text could not be embedded.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message documents its fields")]
pub enum Error {
    /// The model's files or ONNX Runtime could not be had.
    #[error(transparent)]
    Model(#[from] shapeclip_models::Error),

    /// The library is there, but does not load.
    #[error(
        "cannot load ONNX Runtime: {reason}; set ORT_DYLIB_PATH to a build for this system, or \
         unset it to use the one that shapeclip fetches. {}",
        shapeclip_models::runtime_advice()
    )]
    Runtime { reason: String },

    /// The device that was asked for cannot be had.
    #[error(
        "cannot use the device {device}: {reason}; {}, or choose the device cpu",
        device.advice()
    )]
    NoDevice { device: Device, reason: String },

    /// A graph or the tokenizer cannot be loaded, or does not do what a tower does.
    #[error("cannot use {}: {reason}", path.display())]
    BadFile { path: PathBuf, reason: String },

    /// ONNX Runtime failed during a run.
    #[error("the model failed to run: {reason}")]
    Inference { reason: String },

    /// The [`Interrupt`](crate::Interrupt) was triggered.
    #[error("interrupted")]
    Interrupted,

    /// The picture is not the model's size.
    #[error("the picture is {width}×{height} px, but the model takes {expected}×{expected} px")]
    ImageSize {
        width: u32,
        height: u32,
        expected: u32,
    },

    /// The text does not fit the text tower.
    #[error(
        "the text {} is longer than the {max_tokens} tokens that the model reads; shorten it",
        quote(text)
    )]
    TextTooLong { text: String, max_tokens: usize },

    /// The tokenizer drops all of the text, or knows none of it.
    #[error(
        "the text {} has no word that the model can read; use plain words, and give `--language` if they are not English",
        quote(text)
    )]
    UntokenisableText { text: String },
}

/// Enough of a text to recognise it by, with control characters escaped.
fn quote(text: &str) -> String {
    match text.char_indices().nth(60) {
        Some((end, _)) => format!("{:?}", format!("{}…", &text[..end])),
        None => format!("{text:?}"),
    }
}

#[derive(strum::IntoStaticStr, strum::VariantNames)]
#[strum(serialize_all = "snake_case")]
enum Code {
    BadRuntime,
    NoDevice,
    BadModelFile,
    InferenceFailed,
    Interrupted,
    WrongImageSize,
    TextTooLong,
    UntokenisableText,
}

impl Error {
    /// Every [code](Self::code) that this crate gives itself, without those that it passes on.
    pub const CODES: &[&str] = <Code as strum::VariantNames>::VARIANTS;

    /// A stable name for the kind of error.
    pub fn code(&self) -> &'static str {
        let code = match self {
            Self::Model(error) => return error.code(),
            Self::Runtime { .. } => Code::BadRuntime,
            Self::NoDevice { .. } => Code::NoDevice,
            Self::BadFile { .. } => Code::BadModelFile,
            Self::Inference { .. } => Code::InferenceFailed,
            Self::Interrupted => Code::Interrupted,
            Self::ImageSize { .. } => Code::WrongImageSize,
            Self::TextTooLong { .. } => Code::TextTooLong,
            Self::UntokenisableText { .. } => Code::UntokenisableText,
        };
        code.into()
    }

    pub(crate) fn inference(reason: impl ToString) -> Self {
        Self::Inference {
            reason: reason.to_string(),
        }
    }

    pub(crate) fn bad_file(path: &std::path::Path, reason: impl ToString) -> Self {
        Self::BadFile {
            path: path.to_owned(),
            reason: reason.to_string(),
        }
    }
}
