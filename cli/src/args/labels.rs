//! The labels to choose from.

use std::path::{Path, PathBuf};

use anyhow::Result;
use shapeclip::{Classifier, LabelSet, LabelSource, PreparedLabels, Request};
use shapeclip_catalog::OutputGuard;

use super::usage::usage;

pub fn prepare(classifier: &Classifier, labels: &LabelSet) -> Result<PreparedLabels> {
    classifier.prepare(labels).map_err(|error| match error {
        shapeclip::Error::LabelText { .. } => usage(error),
        _ => error.into(),
    })
}

#[derive(clap::Args)]
#[command(next_help_heading = "Labels")]
pub struct LabelArgs {
    /// Any words, separated by commas or semicolons
    #[arg(long, value_name = "A,B,C", conflicts_with = "label_set")]
    labels: Vec<String>,
    /// A built-in set (see `shapeclip labels list`), or a label file
    #[arg(long, value_name = "NAME|FILE")]
    label_set: Option<PathBuf>,
    /// More words, beside those of the set
    #[arg(long, value_name = "A,B")]
    add_labels: Vec<String>,
    /// The labels' language, such as de or ja; a model that reads it is fetched
    #[arg(long, value_name = "CODE")]
    language: Option<String>,
    /// Do not give known words their built-in descriptions
    #[arg(long)]
    no_lookup: bool,
    /// A first-layer sentence with {} for the label; may be repeated
    #[arg(long, value_name = "TEXT")]
    template: Vec<String>,
}

impl LabelArgs {
    pub fn fill(&self, request: &mut Request) {
        request.labels = (!self.labels.is_empty()).then(|| split(&self.labels));
        request.label_set = self.label_set.clone().map(LabelSource::NameOrFile);
        request.add_labels = split(&self.add_labels);
        request.language.clone_from(&self.language);
        request.templates.clone_from(&self.template);
        request.lookup = Some(!self.no_lookup);
    }

    /// The labels that were asked for, if any were.
    pub fn given(&self) -> Result<Option<LabelSet>> {
        let request = Request::with(|request| self.fill(request));
        let is_given = request.labels.is_some() || request.label_set.is_some();
        let labels = is_given.then(|| request.labels());
        labels.transpose().map_err(usage)
    }

    /// These words, where no labels were given.
    pub fn named(&self, names: &[String]) -> Result<LabelSet> {
        let mut request = Request::with(|request| self.fill(request));
        request.labels = Some(names.to_vec());
        request.labels().map_err(usage)
    }

    /// Fails if an output is the label file.
    pub fn spare(&self, guard: &OutputGuard) -> Result<()> {
        Ok(guard.spare(&self.label_set, "the label file")?)
    }
}

fn split(lists: &[String]) -> Vec<String> {
    Vec::from_iter(lists.iter().flat_map(|list| LabelSet::split_names(list)))
}

pub fn open_label_set(name: &Path) -> Result<LabelSet> {
    let source = LabelSource::NameOrFile(name.to_owned());
    let request = Request::with(|request| request.label_set = Some(source));
    request.labels().map_err(usage)
}
