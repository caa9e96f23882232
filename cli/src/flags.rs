//! Reading the flags of `classify` for a caller that does the classifying itself.

use std::ffi::OsString;

use clap::{ArgAction, Args, Command, parser::ValueSource};

use crate::commands::classify;

/// What a flag was given.
pub enum Given {
    /// It takes no value.
    Switch(bool),
    /// Its values, as typed.
    Values(Vec<OsString>),
}

/// Each flag that the words or the environment set, by its name in `snake_case`.
pub fn classify_flags(words: &[OsString]) -> Result<Vec<(String, Given)>, String> {
    let mut command = classify::Args::augment_args(Command::new("shapeclip classify"))
        .no_binary_name(true)
        .mut_arg("paths", |paths| paths.required(false));
    let matches = command
        .try_get_matches_from_mut(words)
        .map_err(|error| error.to_string())?;
    let given = command.get_arguments().filter_map(|flag| {
        let name = flag.get_id().as_str();
        let values = matches.try_get_raw(name).ok()??;
        let given = match flag.get_action() {
            ArgAction::SetTrue => Given::Switch(matches.get_flag(name)),
            _ => Given::Values(values.map(OsString::from).collect()),
        };
        (matches.value_source(name)? != ValueSource::DefaultValue).then(|| (name.to_owned(), given))
    });
    Ok(given.collect())
}
