//! The JSON in the column `results.prediction`.
//!
//! These types are the stored format, so their fields are never renamed, and one that is added needs
//! a default. [`Prediction`] is free to change without them.

use serde::{Deserialize, Serialize};
use shapeclip::{Camera, LaterLook, Prediction, Refinement, Score, View};

/// A zero-shot answer without its scores and embeddings, which have columns of their own.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub(super) struct StoredAnswer {
    label: String,
    unknown: bool,
    category: Option<String>,
    category_score: Option<f32>,
    fit: Option<f32>,
    model: String,
    up: String,
    /// Format 1 knew no tilts, and stored only `up`.
    up_vector: Option<[f32; 3]>,
    views: Vec<StoredView>,
    later_looks: Vec<StoredLook>,
    missed_look: Option<String>,
    refinement: Option<StoredRefinement>,
}

#[derive(Serialize, Deserialize)]
struct StoredView {
    camera: StoredCamera,
    label: String,
    score: f32,
    entropy: f32,
    selected: bool,
}

#[derive(Serialize, Deserialize)]
struct StoredCamera {
    up: String,
    azimuth: f32,
    elevation: f32,
    tilt: Option<StoredTilt>,
}

#[derive(Serialize, Deserialize)]
struct StoredTilt {
    up: [f32; 3],
    front: [f32; 3],
}

#[derive(Serialize, Deserialize)]
struct StoredLook {
    model: String,
    before: Option<StoredScore>,
    views: Vec<StoredView>,
}

#[derive(Serialize, Deserialize)]
struct StoredRefinement {
    before: Vec<StoredScore>,
    after: Vec<StoredScore>,
}

#[derive(Serialize, Deserialize)]
struct StoredScore {
    label: String,
    score: f32,
}

impl StoredAnswer {
    pub fn of(answer: &Prediction) -> Self {
        let score = |each: &Score| StoredScore {
            label: each.label.clone(),
            score: each.score,
        };
        let look = |look: &LaterLook| StoredLook {
            model: look.model.clone(),
            before: look.before.as_ref().map(score),
            views: look.views.iter().map(store_view).collect(),
        };
        Self {
            label: answer.label.clone(),
            unknown: answer.unknown,
            category: answer.category.clone(),
            category_score: answer.category_score,
            fit: answer.fit,
            model: answer.model.clone(),
            up: answer.up.name().to_owned(),
            up_vector: Some(answer.up_vector),
            views: answer.views.iter().map(store_view).collect(),
            later_looks: answer.later_looks.iter().map(look).collect(),
            missed_look: answer.missed_look.clone(),
            refinement: answer.refinement.as_ref().map(|both| StoredRefinement {
                before: both.before.iter().map(score).collect(),
                after: both.after.iter().map(score).collect(),
            }),
        }
    }

    /// `None` if an axis is not known.
    pub fn restore(self) -> Option<Prediction> {
        let score = |each: StoredScore| Score::new(each.label, each.score);
        let mut answer = Prediction::default();
        (answer.label, answer.unknown, answer.fit) = (self.label, self.unknown, self.fit);
        (answer.category, answer.category_score) = (self.category, self.category_score);
        (answer.model, answer.missed_look) = (self.model, self.missed_look);
        answer.up = self.up.parse().ok()?;
        answer.up_vector = self.up_vector.unwrap_or(answer.up.direction());
        answer.views = restore_views(self.views)?;
        for stored in self.later_looks {
            let mut look = LaterLook::default();
            (look.model, look.before) = (stored.model, stored.before.map(score));
            look.views = restore_views(stored.views)?;
            answer.later_looks.push(look);
        }
        if let Some(stored) = self.refinement {
            let both = answer.refinement.insert(Refinement::default());
            both.before = stored.before.into_iter().map(score).collect();
            both.after = stored.after.into_iter().map(score).collect();
        }
        Some(answer)
    }
}

fn store_view(view: &View) -> StoredView {
    let camera = view.camera;
    StoredView {
        camera: StoredCamera {
            up: camera.up.name().to_owned(),
            azimuth: camera.azimuth,
            elevation: camera.elevation,
            tilt: camera.tilt.map(|tilt| StoredTilt {
                up: tilt.up,
                front: tilt.front,
            }),
        },
        label: view.label.clone(),
        score: view.score,
        entropy: view.entropy,
        selected: view.selected,
    }
}

fn restore_views(views: Vec<StoredView>) -> Option<Vec<View>> {
    let restore = |stored: StoredView| {
        let (camera, mut view) = (stored.camera, View::default());
        view.camera = Camera::new(camera.up.parse().ok()?, camera.azimuth, camera.elevation);
        if let Some(StoredTilt { up, front }) = camera.tilt {
            // `tilted` normalises its vectors again, which could change their last bits.
            let mut tilt = view.camera.tilted(up, front).tilt?;
            (tilt.up, tilt.front) = (up, front);
            view.camera.tilt = Some(tilt);
        }
        (view.label, view.score, view.entropy) = (stored.label, stored.score, stored.entropy);
        (view.selected, view.stored) = (stored.selected, true);
        Some(view)
    };
    views.into_iter().map(restore).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;

    #[test]
    fn every_field_that_format_3_stored_is_read_and_written_back() {
        let tilt = json!({"up": [0.0, 0.75, 0.5], "front": [1.0, 0.0, 0.0]});
        let camera = json!({"up": "-z", "azimuth": 45.0, "elevation": 25.0, "tilt": tilt});
        let views = json!([{"camera": camera, "label": "a", "score": 0.5, "entropy": 0.25, "selected": true}]);
        let [a, b] = [("a", 0.75), ("b", 0.25)]
            .map(|(label, score)| json!({"label": label, "score": score}));
        let stored = json!({
            "label": "a", "unknown": true, "category": "c", "category_score": 0.875, "fit": 12.5,
            "model": "second", "up": "-z", "up_vector": tilt["up"], "views": views,
            "later_looks": [{"model": "second", "before": b, "views": views}],
            "missed_look": "third", "refinement": {"before": [b, a], "after": [a, b]},
        });
        let read: StoredAnswer = serde_json::from_value(stored.clone()).unwrap();
        let written: Value =
            serde_json::to_value(StoredAnswer::of(&read.restore().unwrap())).unwrap();
        assert_eq!(written, stored);
    }
}
