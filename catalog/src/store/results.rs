//! The table `results`: zero-shot answers.

use std::collections::HashMap;

use rusqlite::{Connection, OptionalExtension, Row, params};
use shapeclip::{LabelSet, Prediction, Score};

use super::{
    files::Content,
    floats::{bytes_of, floats_of},
    questions::{Asked, QuestionId},
};

/// `asked` is the question's labels and the identity of its model, where they are known.
pub(crate) fn get(
    db: &Connection,
    content: &Content,
    question: &QuestionId,
    asked: Option<(&LabelSet, &str)>,
) -> rusqlite::Result<Option<Prediction>> {
    let mut select = db.prepare_cached(
        "SELECT prediction, scores, embedding, views FROM results
         WHERE shape = ? AND question = ? AND first_up = ?",
    )?;
    let key = params![content.shape, question, content.first_up];
    let decode = |row: &Row<'_>| Ok(Stored::in_row(row)?.decode(asked, 0.0));
    let mut answer = select.query_row(key, decode).optional()?.flatten();
    if let Some(answer) = &mut answer {
        answer.set_warnings(&content.warnings);
    }
    Ok(answer)
}

/// A row of `results`.
pub(crate) struct Stored<'a> {
    json: &'a str,
    scores: &'a [u8],
    embedding: &'a [u8],
    views: &'a [u8],
}

impl<'a> Stored<'a> {
    /// From the columns `prediction`, `scores`, `embedding` and `views`, which come first.
    pub fn in_row(row: &'a Row<'_>) -> rusqlite::Result<Self> {
        Ok(Self {
            json: row.get_ref(0)?.as_str()?,
            scores: row.get_ref(1)?.as_blob()?,
            embedding: row.get_ref(2)?.as_blob_or_null()?.unwrap_or_default(),
            views: row.get_ref(3)?.as_blob_or_null()?.unwrap_or_default(),
        })
    }

    /// With the scores down to `least_score`. They name their labels by position, so without `asked`
    /// only the best one is known. A result that cannot be decoded is worked out again from the views.
    pub fn decode(&self, asked: Option<(&LabelSet, &str)>, least_score: f32) -> Option<Prediction> {
        let (labels, model_id) = asked.unzip();
        let mut prediction: Prediction = serde_json::from_str(self.json).ok()?;
        let scores = self.scores.as_chunks::<4>().0.as_chunks().0.iter();
        for &[position, score] in scores.take(labels.map_or(1, LabelSet::len)) {
            let (position, score) = (u32::from_le_bytes(position), f32::from_le_bytes(score));
            if score < least_score {
                break;
            }
            let name = match labels {
                Some(set) => set.labels().get(position as usize)?.name(),
                None => &prediction.label,
            };
            prediction.scores.push(Score::new(name, score));
        }
        // Format 1 knew no tilts.
        if prediction.up_vector == [0.0; 3] {
            prediction.up_vector = prediction.up.direction();
        }
        prediction.embedding = floats_of(self.embedding);
        prediction.embedding_model_id = model_id.unwrap_or_default().to_owned();
        for (view, bytes) in prediction
            .views
            .iter_mut()
            .zip(self.views.chunks(self.embedding.len().max(1)))
        {
            view.embedding = floats_of(bytes);
        }
        prediction.timings = Default::default();
        let later = prediction
            .later_looks
            .iter_mut()
            .flat_map(|look| &mut look.views);
        later
            .chain(&mut prediction.views)
            .for_each(|view| view.stored = true);
        Some(prediction)
    }
}

pub(crate) fn save(
    transaction: &Connection,
    content: &Content,
    asked: &Asked<'_>,
    prediction: &Prediction,
) -> rusqlite::Result<()> {
    // As JSON, the scores of 500 labels would outweigh everything else.
    let mut brief = prediction.clone();
    let names = asked.labels.labels().iter().map(|label| label.name());
    let positions: HashMap<&str, u32> = names.zip(0..).collect();
    let scores: Vec<u8> = std::mem::take(&mut brief.scores)
        .iter()
        .flat_map(|score| {
            [
                positions[score.label.as_str()].to_le_bytes(),
                score.score.to_le_bytes(),
            ]
        })
        .flatten()
        .collect();
    let json = serde_json::to_string(&brief)
        .map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?;
    asked.save(transaction)?;
    let mut insert = transaction.prepare_cached(
        "INSERT OR REPLACE INTO results (shape, question, first_up, prediction, scores, embedding, views)
         VALUES (?, ?, ?, ?, ?, ?, ?)",
    )?;
    insert.execute(params![
        content.shape,
        asked.id,
        content.first_up,
        json,
        scores,
        bytes_of(&prediction.embedding),
        Vec::from_iter(
            prediction
                .views
                .iter()
                .flat_map(|view| bytes_of(&view.embedding))
        ),
    ])?;
    Ok(())
}
