//! The flags that several commands share.

mod examples;
mod labels;
mod model;
mod read;
mod views;

use std::fmt;

use shapeclip::Request;

pub use self::{
    examples::{ExampleArgs, embed_examples},
    labels::{LabelArgs, open_label_set, prepare},
    model::{ModelArgs, build},
    read::{LimitArgs, ReadArgs},
    views::{LookArgs, MethodArgs},
};

/// The request that some groups of flags make.
pub fn request(fill: impl FnOnce(&mut Request)) -> Request {
    let mut request = Request::default();
    fill(&mut request);
    request
}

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
