//! Wrong usage, which has an exit status of its own.

use std::fmt;

/// An error that ends the program with status 2.
#[derive(Debug)]
pub struct Usage(String);

impl fmt::Display for Usage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for Usage {}

pub fn usage(cause: impl fmt::Display) -> anyhow::Error {
    Usage(cause.to_string()).into()
}

pub fn is_usage(error: &anyhow::Error) -> bool {
    use shapeclip_catalog::Error::NotWrittenOver;
    error.is::<Usage>() || matches!(error.downcast_ref(), Some(NotWrittenOver { .. }))
}
