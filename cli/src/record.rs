//! The lines that `--json` prints for a file.

use serde::Serialize;
use shapeclip::Prediction;
use shapeclip_catalog::{Listed, Verdict};

/// One file's answer or refusal.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Record<'a> {
    file: &'a str,
    #[serde(flatten)]
    prediction: Option<&'a Prediction>,
    #[serde(skip_serializing_if = "Option::is_none")]
    error: Option<Refusal<'a>>,
}

#[derive(Clone, Copy, Debug, Serialize)]
struct Refusal<'a> {
    code: &'a str,
    message: &'a str,
}

impl<'a> Record<'a> {
    /// `file` and the fields of the prediction.
    pub fn classified(file: &'a str, prediction: &'a Prediction) -> Self {
        Self {
            file,
            prediction: Some(prediction),
            error: None,
        }
    }

    /// `file` and `error: {code, message}`.
    pub fn refused(file: &'a str, code: &'a str, message: &'a str) -> Self {
        Self {
            file,
            prediction: None,
            error: Some(Refusal { code, message }),
        }
    }
}

/// One file of a catalog.
#[derive(Debug, Serialize)]
pub struct ListLine<'a> {
    file: String,
    #[serde(flatten)]
    verdict: &'a Verdict,
    id: String,
    missing: bool,
}

impl<'a> ListLine<'a> {
    /// `file`, the fields of its verdict, its shape's `id`, and `missing`.
    pub fn of(listed: &'a Listed) -> Self {
        Self {
            file: listed.file.to_string(),
            verdict: &listed.verdict,
            id: listed.shape.to_string(),
            missing: listed.missing,
        }
    }
}
