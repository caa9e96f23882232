//! What a run leaves behind: its summary, a row for each shape, and a page.

use std::{fs, io, path::Path};

use serde::Serialize;
use shapeclip_catalog::{Output, spreadsheet_text};

use crate::{Error, Evaluation, Outcome, REPORT_FILES, Summary, page};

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
