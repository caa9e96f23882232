//! Stored answers, with each shape's search embedding and thumbnail.

use std::collections::HashMap;

use half::f16;
use image::{RgbImage, codecs::jpeg::JpegEncoder};
use rusqlite::{OptionalExtension, params};
use shapeclip::{Info, LabelSet, Prediction, Score};

use crate::{Catalog, Error, files::Content};

const THUMBNAIL_QUALITY: u8 = 80;

impl Catalog {
    pub(crate) fn result(
        &self,
        content: &Content,
        question: &[u8; 32],
        labels: &LabelSet,
    ) -> Result<Option<Prediction>, Error> {
        let stored: Option<(String, Vec<u8>)> = self.read(|connection| {
            connection
                .prepare_cached(
                    "SELECT prediction, scores FROM results WHERE shape = ? AND question = ? AND first_up = ?",
                )?
                .query_row(params![content.shape, question, content.first_up], |row| row.try_into())
                .optional()
        })?;
        // A result that cannot be decoded is worked out again from the stored views.
        Ok(stored.and_then(|(json, scores)| {
            let mut prediction: Prediction = serde_json::from_str(&json).ok()?;
            for &[position, score] in scores.as_chunks::<4>().0.as_chunks().0 {
                let label = labels.labels().get(u32::from_le_bytes(position) as usize)?;
                prediction
                    .scores
                    .push(Score::new(label.name(), f32::from_le_bytes(score)));
            }
            prediction.warnings.clone_from(&content.warnings);
            prediction.timings = Default::default();
            prediction
                .views
                .iter_mut()
                .for_each(|view| view.stored = true);
            Some(prediction)
        }))
    }

    pub(crate) fn save_result(
        &self,
        content: &Content,
        question: &[u8; 32],
        (model, labels): (&Info, &LabelSet),
        prediction: &Prediction,
        thumbnail: &RgbImage,
    ) -> Result<(), Error> {
        // As JSON, the scores of 500 labels would outweigh everything else.
        let mut brief = prediction.clone();
        let positions: HashMap<&str, u32> = labels
            .labels()
            .iter()
            .map(|label| label.name())
            .zip(0..)
            .collect();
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
        let json = serde_json::to_string(&brief).map_err(|error| self.failure(error))?;
        let embedding: Vec<u8> = prediction
            .embedding
            .iter()
            .flat_map(|&value| f16::from_f32(value).to_le_bytes())
            .collect();
        let mut jpeg = Vec::new();
        JpegEncoder::new_with_quality(&mut jpeg, THUMBNAIL_QUALITY)
            .encode_image(thumbnail)
            .map_err(|error| self.failure(error))?;
        self.write(|transaction| {
            transaction.execute(
                "INSERT OR REPLACE INTO results VALUES (?, ?, ?, ?, ?)",
                params![content.shape, question, content.first_up, json, scores],
            )?;
            // Labels that do not fit leave the pose in doubt, so they replace nothing.
            let verb = if prediction.unknown {
                "INSERT OR IGNORE"
            } else {
                "INSERT OR REPLACE"
            };
            transaction.execute(
                &format!("{verb} INTO shapes VALUES (?, ?, ?, ?)"),
                params![content.shape, model.model_id, model.model, embedding],
            )?;
            transaction
                .execute(
                    &format!("{verb} INTO thumbnails VALUES (?, ?)"),
                    params![content.shape, jpeg],
                )
                .map(drop)
        })
    }

    pub(crate) fn thumbnail(&self, shape: &[u8; 32]) -> Result<RgbImage, Error> {
        let jpeg: Vec<u8> = self.read(|connection| {
            connection.query_row(
                "SELECT jpeg FROM thumbnails WHERE shape = ?",
                [shape],
                |row| row.get(0),
            )
        })?;
        Ok(image::load_from_memory(&jpeg)
            .map_err(|error| self.failure(error))?
            .into_rgb8())
    }
}
