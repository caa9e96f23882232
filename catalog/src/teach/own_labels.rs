//! Giving and taking back the user's own labels.

use std::{
    collections::HashMap,
    time::{SystemTime, UNIX_EPOCH},
};

use shapeclip::{LabelSet, Prediction};

use super::origin::Origins;
use crate::{
    Error, ShapeId,
    store::{
        Catalog, files,
        labels::{self, OwnLabel},
        questions,
    },
};

/// Far more than anyone types, and little enough for any table or page.
pub const MAX_OWN_LABEL_CHARS: usize = 1000;

impl OwnLabel {
    /// The text as it is stored, if it can be a label: it is neither blank nor too long.
    pub fn checked(text: &str) -> Result<&str, Error> {
        let problem = match text.trim() {
            "" => "the label is empty".to_owned(),
            long if long.chars().count() > MAX_OWN_LABEL_CHARS => {
                format!("a label has at most {MAX_OWN_LABEL_CHARS} characters")
            }
            label => return Ok(label),
        };
        Err(shapeclip::Error::BadOption(problem).into())
    }

    /// The same label as `labels` spell it, if it is one of them.
    pub fn among(self, labels: &LabelSet) -> Option<Self> {
        let label = labels.named_exactly(&self.label)?.name().to_owned();
        Some(Self { label, ..self })
    }

    /// Puts this label first in an answer that was given among `labels`.
    pub fn overrule(self, answer: &mut Prediction, labels: &LabelSet) {
        answer.overrule(
            &self.label,
            labels.category_of(&self.label).or(self.category),
        );
    }
}

impl Catalog {
    /// Gives shapes the user's labels, or with `None` takes them back, all or nothing. When it
    /// returns, that is on the disk. Gives the label that each had before.
    ///
    /// [`Catalog::catch_up`] then stores what the other shapes learn from it.
    pub fn set_labels(
        &self,
        changes: &[(ShapeId, Option<&str>)],
    ) -> Result<Vec<Option<String>>, Error> {
        let general = LabelSet::builtin("general").map_err(shapeclip::Error::from)?;
        let (mut sets, mut origins, mut rows) = (HashMap::new(), Origins::default(), Vec::new());
        let _open = self.keep_open();
        for &(shape, label) in changes {
            let label = label.map(OwnLabel::checked).transpose()?;
            let files = self.read(|db| files::holding(db, shape))?;
            if files.is_empty() && !self.read(|db| labels::has_row(db, shape))? {
                return Err(Error::NoSuchShape);
            }
            let question = files.iter().find_map(|(_, file)| Some(file.run?.question));
            if let Some(id) = question.filter(|id| label.is_some() && !sets.contains_key(id)) {
                sets.insert(
                    id,
                    self.read(|db| questions::get(db, &id))?
                        .map(|question| question.labels),
                );
            }
            let asked = question.and_then(|id| sets.get(&id)?.as_ref());
            let own = label.map(|label| OwnLabel {
                label: label.to_owned(),
                category: asked.unwrap_or(&general).category_of(label),
            });
            let on_disk = files
                .iter()
                .filter(|(source, file)| file.is_on_disk(source));
            let on_disk = on_disk.map(|(source, file)| (source, &file.companions[..]));
            rows.push((shape, own, origins.of_shape(shape, on_disk)));
        }
        let now = SystemTime::now().duration_since(UNIX_EPOCH);
        let now_us = now.unwrap_or_default().as_micros() as i64;
        self.write(|db| {
            let before = rows
                .iter()
                .map(|(shape, own, origin)| labels::set(db, *shape, own.as_ref(), origin, now_us));
            let before = before.collect::<Result<_, _>>()?;
            labels::untie_diverged(db).map(|()| before)
        })
    }

    /// The user's own label of a shape.
    pub fn own_label(&self, shape: ShapeId) -> Result<Option<OwnLabel>, Error> {
        self.read(|db| labels::get(db, shape))
    }
}
