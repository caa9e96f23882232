//! The four steps of MV-CLIP: render, score, select, refine.
//!
//! [`look`] is the first three with one model, and [`decide`] is the fourth. They are two functions
//! so that the caller can blend other evidence into the logits between them.

pub(crate) mod params;
mod refine;
pub(crate) mod render;
pub(crate) mod score;
mod select;

use ndarray::Array1;

use self::{
    render::Orientation,
    score::{ScoredView, Scorer},
};
use crate::{Camera, Error, Options, Refinement, View, engine::ViewCache, math::softmax};

/// What one model made of a shape with the first layer of prompts.
pub(crate) struct Look<'a> {
    pub scorer: Scorer<'a>,
    pub views: Vec<View>,
    /// The camera of the least doubtful view.
    pub best_camera: Camera,
    /// The mean embedding of the selected views.
    pub embedding: Array1<f32>,
    /// One for each label, with the model's temperature applied.
    pub logits: Array1<f32>,
}

/// Steps 1 to 3. `views` are those that this scorer has already scored, if any.
pub(crate) fn look<'a>(
    shape: &mut ViewCache<'_>,
    scorer: Scorer<'a>,
    orientation: Orientation,
    mut views: Vec<ScoredView>,
) -> Result<Look<'a>, Error> {
    for camera in render::cameras(shape, &scorer, orientation, &views)? {
        if select::is_settled(&scorer, orientation, &views) {
            break;
        }
        // 1. Render a view, and embed it. A blank picture gives none.
        let view = shape.view(scorer.model, camera)?;
        // 2. Score it against the first layer of prompts.
        views.extend(view.map(|view| scorer.score(view, orientation.head_start)));
    }

    // 3. Select the confident views, and average them.
    let confident = select::select(&views, scorer.params.keep);
    let best = *confident.first().ok_or(shapeclip_render::Error::Blank)?;
    let selected = match shape.options.select {
        true => confident,
        false => (0..views.len()).collect(),
    };
    let embedding = select::mean_embedding(&views, &selected);
    for index in selected {
        views[index].view.selected = true;
    }
    Ok(Look {
        best_camera: views[best].view.camera,
        views: views.into_iter().map(|scored| scored.view).collect(),
        logits: scorer.label_logits(embedding.view()) / scorer.temperature,
        embedding,
        scorer,
    })
}

/// Step 4, from the first layer's `logits` to each label's final probability.
pub(crate) fn decide(
    look: &Look<'_>,
    logits: &Array1<f32>,
    options: &Options,
) -> Result<(Array1<f32>, Option<Refinement>), Error> {
    let (scorer, params, before) = (&look.scorer, look.scorer.params, softmax(logits));
    let candidates = refine::candidates(&before, scorer.labels.set(), params);
    if !options.refine || candidates.is_empty() {
        return Ok((before, None));
    }
    // 4. Refine the top candidates with the second layer of prompts.
    let second = scorer.second_layer(&candidates, look.embedding.view(), &options.cancel)?;
    let after = refine::refine(logits, &candidates, &second, params.second_layer_weight);
    let refinement = Refinement {
        before: scorer.ranked(&before, candidates.iter().copied()),
        after: scorer.ranked(&after, candidates),
    };
    Ok((after, Some(refinement)))
}
