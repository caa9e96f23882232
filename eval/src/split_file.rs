//! ShapeNetCore's `all.csv`, which gives each model its split.

use std::{collections::HashSet, fs, path::Path};

use crate::Error;

/// The synset, without leading zeros since spreadsheets drop them, and the model's id.
pub(crate) type ModelKey = (String, String);

pub(crate) fn model_key(synset: &str, model: &str) -> ModelKey {
    (
        synset.trim_start_matches('0').to_owned(),
        model.to_lowercase(),
    )
}

/// The models of one split.
pub(crate) fn read(path: &Path, split: &str) -> Result<HashSet<ModelKey>, Error> {
    let bytes = fs::read(path).map_err(Error::at(path))?;
    parse(&bytes, split).map_err(|problem| Error::SplitFile {
        path: path.to_owned(),
        problem,
    })
}

fn parse(bytes: &[u8], split: &str) -> Result<HashSet<ModelKey>, String> {
    let (text, _, _) = encoding_rs::UTF_8.decode(bytes);
    let header = text
        .lines()
        .find(|line| line.to_lowercase().contains("modelid"))
        .unwrap_or("");
    let delimiter = [b'\t', b';']
        .into_iter()
        .find(|&byte| header.as_bytes().contains(&byte))
        .unwrap_or(b',');
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .trim(csv::Trim::All)
        .from_reader(text.as_bytes());
    let mut columns = None;
    let mut models = HashSet::new();
    for record in reader.records() {
        let record = record.map_err(|error| error.to_string())?;
        let find = |name: &str| {
            record
                .iter()
                .position(|cell| cell.eq_ignore_ascii_case(name))
        };
        if let [Some(synset), Some(model), Some(split)] = ["synsetId", "modelId", "split"].map(find)
        {
            columns = Some([synset, model, split]);
        } else if let Some(columns) = columns.filter(|_| record.iter().any(|cell| !cell.is_empty()))
        {
            let cells = columns.map(|column| record.get(column).filter(|cell| !cell.is_empty()));
            let line = record.position().map_or(0, csv::Position::line);
            let [Some(synset), Some(model), Some(its_split)] = cells else {
                return Err(format!("line {line} lacks its synsetId, modelId or split"));
            };
            if !synset.bytes().all(|byte| byte.is_ascii_digit()) {
                return Err(format!(
                    "line {line}: the synsetId {synset:?} is not a row of digits"
                ));
            }
            if its_split.eq_ignore_ascii_case(split) {
                models.insert(model_key(synset, model));
            }
        }
    }
    columns
        .map(|_| models)
        .ok_or_else(|| "no header names the columns synsetId, modelId and split".to_owned())
}
