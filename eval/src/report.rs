//! What a run leaves behind: its summary, a row for each shape, and a page.

use std::{fs, io, path::Path};

use serde::Serialize;
use shapeclip::Info;
use shapeclip_catalog::{Output, display_path, spreadsheet_text};

use crate::{Comparison, Error, Evaluation, Metrics, Outcome, Rotate, Selection, page};

/// Everything that is needed to repeat a run.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
#[expect(
    missing_docs,
    reason = "each field is the command-line flag of the same name"
)]
pub struct Settings {
    pub version: &'static str,
    pub command: String,
    pub dataset: String,
    pub split: Option<String>,
    pub per_class: Option<usize>,
    pub labels: Vec<String>,
    #[serde(flatten)]
    pub classifier: Info,
    pub up: String,
    pub views: Option<usize>,
    pub select: bool,
    pub refine: bool,
    pub second_look: bool,
    pub language: Option<String>,
    pub clay: bool,
    pub rotate: Option<Rotate>,
    pub seed: u64,
    pub points: Option<usize>,
    pub shots: Option<usize>,
    /// How many examples there were; with none, the figures are zero-shot.
    pub examples: usize,
}

/// What `eval --json` prints.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Summary {
    /// The figures.
    #[serde(flatten)]
    pub metrics: Metrics,
    /// All the work on shapes, without loading the model or encoding the labels.
    pub seconds: f64,
    /// The settings used.
    pub settings: Settings,
    /// How the answers differ from an earlier report's, if one was given.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub against: Option<Comparison>,
}

impl Settings {
    /// Says that examples were used, if any were.
    pub fn shots_sentence(&self) -> Option<String> {
        let (shots, examples, seed) = (self.shots?, self.examples, self.seed);
        Some(format!(
            "Not zero-shot: {examples} examples, at most {shots} a class, drawn with seed {seed}."
        ))
    }
}

impl Evaluation<'_> {
    /// The summary of a run that `command` started and that took `seconds`.
    pub fn summary(
        &self,
        outcomes: &[Outcome],
        selection: &Selection,
        command: String,
        seconds: f64,
    ) -> Summary {
        let settings = Settings {
            version: env!("CARGO_PKG_VERSION"),
            command,
            dataset: display_path(&self.dataset.root),
            split: self.dataset.split.clone(),
            per_class: selection.per_class,
            labels: self
                .labels
                .set()
                .labels()
                .iter()
                .map(|label| label.name().to_owned())
                .collect(),
            classifier: self.classifier.info().clone(),
            up: self.options.up.to_string(),
            views: self.options.views,
            select: self.options.select,
            refine: self.options.refine,
            second_look: self.options.second_look
                && !self.classifier.info().second_models.is_empty(),
            language: self.labels.set().language().map(str::to_owned),
            clay: self.options.clay,
            rotate: self.rotate,
            seed: self.seed,
            points: self.points,
            shots: self.shots,
            examples: self.examples.len(),
        };
        Summary {
            metrics: Metrics::of(outcomes),
            seconds,
            settings,
            against: None,
        }
    }
}

/// The names in a report's folder: its rows, its summary, its labels and its page.
pub const REPORT_FILES: [&str; 4] = ["shapes.csv", "summary.json", "labels.toml", "index.html"];

/// Writes the [`REPORT_FILES`] into `folder`, each whole or not at all.
pub fn write_report(
    folder: &Path,
    evaluation: &Evaluation<'_>,
    outcomes: &[Outcome],
    summary: &Summary,
) -> Result<(), Error> {
    fs::create_dir_all(folder).map_err(Error::at(folder))?;
    // All are made first: the page takes long, and a kill then must not leave parts of two reports.
    let contents = [
        rows(outcomes),
        serde_json::to_vec_pretty(summary).map_err(io::Error::from),
        Ok(evaluation.labels.set().to_toml().into_bytes()),
        Ok(page::render(evaluation, outcomes, summary)?.into_bytes()),
    ];
    for (name, contents) in REPORT_FILES.into_iter().zip(contents) {
        let path = folder.join(name);
        contents
            .and_then(|contents| Output::write_whole(&path, &contents))
            .map_err(Error::at(&path))?;
    }
    Ok(())
}

#[derive(Default, Serialize)]
struct Row {
    file: String,
    truth: String,
    label: String,
    correct: bool,
    in_top5: bool,
    score: Option<f32>,
    unknown: Option<bool>,
    up: String,
    views: Option<usize>,
    overruled: String,
    error: String,
    source: &'static str,
}

fn rows(outcomes: &[Outcome]) -> io::Result<Vec<u8>> {
    let text = |text: &str| spreadsheet_text(text).into_owned();
    let mut writer = csv::Writer::from_writer(Vec::new());
    for outcome in outcomes {
        let row = Row {
            file: text(&outcome.source.to_string()),
            truth: text(&outcome.truth),
            correct: outcome.is_within(1),
            in_top5: outcome.is_within(5),
            ..Row::default()
        };
        writer.serialize(match &outcome.answer {
            Ok(answer) => Row {
                label: text(&answer.label),
                score: answer.scores.first().map(|best| best.score),
                unknown: Some(answer.unknown),
                up: answer.up.name().to_owned(),
                views: Some(answer.views.len()),
                overruled: text(
                    answer
                        .refinement
                        .as_ref()
                        .and_then(|step| step.overruled())
                        .unwrap_or(""),
                ),
                source: answer.source.name(),
                ..row
            },
            Err(refusal) => Row {
                error: text(&refusal.message),
                ..row
            },
        })?;
    }
    writer.into_inner().map_err(csv::IntoInnerError::into_error)
}
