//! The outcome for one mesh of a run, and the counts of all.

use std::{collections::BTreeMap, path::PathBuf};

use shapeclip::{AnswerSource, Prediction};

use crate::{Refusal, Source};

/// The outcome for one mesh.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Row {
    /// Where it is.
    pub source: Source,
    /// Its answer, or why there is none.
    pub outcome: Result<Prediction, Refusal>,
    /// The materials, textures and buffers that were looked for with it.
    pub companions: Vec<PathBuf>,
    /// Views that were embedded for the catalog's search, beyond those of the answer.
    pub search_views: usize,
}

impl Row {
    pub(crate) fn answered(source: &Source, answer: Prediction, companions: &[PathBuf]) -> Self {
        Self {
            source: source.clone(),
            outcome: Ok(answer),
            companions: companions.to_vec(),
            search_views: 0,
        }
    }

    pub(crate) fn refused(source: &Source, refusal: Refusal) -> Self {
        Self {
            source: source.clone(),
            outcome: Err(refusal),
            companions: Vec::new(),
            search_views: 0,
        }
    }
}

/// The counts of a run.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// Meshes that fit a label.
    pub labelled: usize,
    /// Meshes that fit none.
    pub unknown: usize,
    /// Files without an answer, by error code.
    pub refused: BTreeMap<&'static str, usize>,
    /// Views that the first model had to embed.
    pub new_views: usize,
    /// Views that came from the catalog.
    pub stored_views: usize,
    /// Views that were embedded only for the catalog's search.
    pub search_views: usize,
    /// Meshes at which a second model looked.
    pub second_looks: usize,
    /// Views that had to be embedded for those looks.
    pub second_look_views: usize,
    /// Answers in which examples had a say.
    pub from_examples: usize,
    /// Meshes that have a label of the user's.
    pub own_labels: usize,
}

impl Summary {
    /// Counts one more row.
    pub fn add(&mut self, row: &Row) {
        self.search_views += row.search_views;
        match &row.outcome {
            Ok(prediction) => {
                *(if prediction.unknown {
                    &mut self.unknown
                } else {
                    &mut self.labelled
                }) += 1;
                let stored = prediction.views.iter().filter(|view| view.stored).count();
                self.second_looks += usize::from(!prediction.later_looks.is_empty());
                self.second_look_views +=
                    prediction.later_views().filter(|view| !view.stored).count();
                self.from_examples += usize::from(prediction.source == AnswerSource::Examples);
                self.own_labels += usize::from(prediction.source == AnswerSource::User);
                self.stored_views += stored;
                self.new_views += prediction.views.len() - stored;
            }
            Err(refusal) => *self.refused.entry(refusal.code).or_default() += 1,
        }
    }
}
