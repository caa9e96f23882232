//! Everyday things, against which a label's fit is measured.
//!
//! A softmax over the user's labels always has a winner. Whether that winner fits shows only beside
//! other words, so every view is also scored against the first layer of `general`. A label that
//! scores little better than those do on average marks the shape `unknown`, and the search for the
//! pose goes on until one scores far better. `method/scores.rs` makes that comparison.

use ndarray::{Array1, Array2};
use sha2::{Digest, Sha256};
use shapeclip_clip::TextCache;
use shapeclip_models::Tuning;

use crate::{Cancel, Error, LabelSet, texts::Texts};

/// What one model's scores are compared with. It is the same for every question.
pub(crate) struct Yardstick {
    /// One unit row for each label of `general`.
    pub things: Array2<f32>,
    /// The embedding of a render that shows none of them: see `neutral.rs`.
    pub neutral: Array1<f32>,
    /// A hash of the texts and the neutral view. It goes into the key of every stored answer, so a
    /// change to `general` has those worked out again.
    pub id: [u8; 32],
}

impl Yardstick {
    /// Only for a tuned model, whose embeddings of these texts are shipped.
    pub fn new(texts: &Texts, tuning: &Tuning) -> Result<Self, Error> {
        let rows = texts.first_layers(&LabelSet::builtin("general")?)?;
        let words = rows.concat().concat().join("\n");
        Ok(Self {
            things: texts.pooled(&rows, TextCache::MemoryOnly, &Cancel::new())?,
            neutral: neutral_view(tuning),
            id: Sha256::new_with_prefix(words)
                .chain_update(tuning.neutral_view)
                .finalize()
                .into(),
        })
    }
}

pub(crate) fn neutral_view(tuning: &Tuning) -> Array1<f32> {
    let (numbers, _) = tuning.neutral_view.as_chunks();
    numbers.iter().copied().map(f32::from_le_bytes).collect()
}
