//! A request's options as text, from its query and its form alike.

use std::{collections::BTreeMap, fmt::Display, str::FromStr};

use actix_web::{HttpRequest, web};

use crate::error::ApiError;

/// What a body may hold beside its file: options, labels and multipart's own lines.
pub(crate) const OPTION_BYTES: usize = 1 << 20;

/// Each option is taken out once, and whatever is left is refused.
#[derive(Default)]
pub(crate) struct Fields {
    values: BTreeMap<String, Vec<String>>,
    bytes: usize,
}

impl Fields {
    pub fn of_query(request: &HttpRequest) -> Result<Self, ApiError> {
        let pairs = web::Query::<Vec<(String, String)>>::from_query(request.query_string());
        let mut fields = Self::default();
        for (name, value) in pairs.map_err(ApiError::bad_request)?.into_inner() {
            fields.add(name, value)?;
        }
        Ok(fields)
    }

    pub fn add(&mut self, name: String, value: String) -> Result<(), ApiError> {
        self.bytes += name.len() + value.len() + size_of::<String>();
        if self.bytes > OPTION_BYTES {
            return Err(ApiError::TooLarge {
                what: "the text of the options",
                limit: OPTION_BYTES,
            });
        }
        self.values.entry(name).or_default().push(value);
        Ok(())
    }

    /// Every value of an option that may be repeated.
    pub fn all(&mut self, name: &str) -> Vec<String> {
        self.values.remove(name).unwrap_or_default()
    }

    pub fn one<T: FromStr<Err: Display>>(&mut self, name: &str) -> Result<Option<T>, ApiError> {
        match self.all(name).as_slice() {
            [] => Ok(None),
            [value] => value
                .parse()
                .map(Some)
                .map_err(|cause| ApiError::BadOption(format!("`{name}`: {cause}"))),
            _ => Err(ApiError::BadOption(format!(
                "`{name}` is given more than once"
            ))),
        }
    }

    /// Takes the spellings that forms, shells and Python give to yes and no.
    pub fn flag(&mut self, name: &str) -> Result<Option<bool>, ApiError> {
        let parse = |text: String| match text.to_ascii_lowercase().as_str() {
            "true" | "1" | "yes" | "on" => Ok(true),
            "false" | "0" | "no" | "off" => Ok(false),
            _ => Err(ApiError::BadOption(format!("`{name}` takes true or false"))),
        };
        self.one(name)?.map(parse).transpose()
    }

    /// A misspelt option would otherwise change the answer without a word.
    pub fn finish(self) -> Result<(), ApiError> {
        match self.values.keys().next() {
            None => Ok(()),
            Some(name) => Err(ApiError::BadOption(format!(
                "this route has no option {name:?}; /openapi.json lists them"
            ))),
        }
    }
}
