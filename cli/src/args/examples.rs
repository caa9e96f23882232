//! Shapes whose labels are known.

use std::path::PathBuf;

use anyhow::Result;
use shapeclip::{Classifier, Example, Options, PreparedLabels, ReadOptions};
use shapeclip_catalog::{ExampleFiles, OutputGuard};

use super::usage::usage;
use crate::console;

#[derive(clap::Args)]
#[command(next_help_heading = "Examples to learn from")]
pub struct ExampleArgs {
    /// A folder with one folder of meshes a label
    #[arg(long, env = "SHAPECLIP_EXAMPLES", value_name = "DIR")]
    examples: Option<PathBuf>,
    /// Do not learn from the catalog's corrections; a corrected shape keeps its own label
    #[arg(long, env = "SHAPECLIP_NO_EXAMPLES", value_parser = clap::builder::BoolishValueParser::new())]
    pub no_examples: bool,
}

impl ExampleArgs {
    pub fn files(&self, read: &ReadOptions) -> Result<ExampleFiles> {
        let files = self
            .examples
            .as_ref()
            .map(|folder| ExampleFiles::in_folder(folder, read));
        Ok(files.transpose().map_err(usage)?.unwrap_or_default())
    }
}

/// Fails if an output is one of the files, or a companion of one.
pub fn embed_examples(
    files: &ExampleFiles,
    classifier: &Classifier,
    labels: &PreparedLabels,
    options: &Options,
    read: &ReadOptions,
    guard: &OutputGuard,
) -> Result<Vec<Example>> {
    let bar = console::bar(Some(files.iter().len()), "examples");
    Ok(files.embed(classifier, labels, options, read, |row| {
        bar.inc(1);
        guard.spare(
            row.companions.iter().chain([&row.source.path]),
            "part of an example",
        )
    })?)
}
