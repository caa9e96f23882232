//! Why one file got no label.

use crate::source::Source;

/// Why one file got no label.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Refusal {
    /// A stable name for the cause.
    pub code: &'static str,
    /// The cause and what to do, for people.
    pub message: String,
}

impl Refusal {
    /// The refusal of `source`, or the error back if it is not that mesh's fault.
    pub fn of(source: &Source, error: shapeclip::Error) -> Result<Self, shapeclip::Error> {
        let message = match &error {
            shapeclip::Error::Mesh(_) => error.to_string(),
            _ if error.concerns_one_mesh() => format!("{source}: {error}"),
            _ => return Err(error),
        };
        Ok(Self {
            code: error.code(),
            message,
        })
    }
}
