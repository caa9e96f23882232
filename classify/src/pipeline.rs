//! One shape's way to a zero-shot answer: the method, with the pose before it and the cascade between
//! its third and fourth steps.
//!
//! Only the shape and the labels count here, which is what lets the answer be stored. Other evidence
//! changes the finished answer, as `examples/` does. A new kind, such as file names, goes beside that.

use crate::{
    Error, LaterLook, Prediction, PreparedLabels,
    cascade::{Cascade, SecondModel},
    engine::ViewCache,
    math::{blend, ranking, softmax, unit},
    method::{
        self, Look,
        params::{MethodParams, Params},
        score::{Fit, Scorer},
    },
    pose,
};

pub(crate) fn classify(
    cascade: &Cascade,
    labels: &PreparedLabels,
    shape: &mut ViewCache<'_>,
) -> Result<Prediction, Error> {
    let (options, cancel) = (shape.options, &shape.options.cancel);
    let params = &cascade.params.with_options(options);
    let role = cascade.second_model(labels, options.second_look);

    // The first model finds the pose and looks. For labels that it cannot read, it uses `general`.
    let readable = match role {
        SecondModel::Alone => cascade.general.as_ref().ok_or(Error::OtherModel)?,
        _ => labels,
    };
    let (model, own) = (&cascade.first, &params.first);
    let scorer = Scorer::new(model, readable, &params.method, own, cancel)?;
    let (orientation, views) = pose::search(shape, &scorer, &params.pose)?;
    let first = method::look(shape, scorer, orientation, views)?;

    // The second model looks at the same pose, if it is needed.
    let probabilities = softmax(&first.logits);
    let before = first
        .scorer
        .ranked(&probabilities, 0..labels.set().len())
        .swap_remove(0);
    let is_in_doubt = role == SecondModel::InDoubt && before.score < params.cascade.ask_below;
    let mut second = None;
    if (is_in_doubt || role == SecondModel::Alone)
        && let Some(scorer) = cascade.second_scorer(role, labels, params, cancel)?
    {
        second = Some(method::look(shape, scorer, orientation, Vec::new())?);
    }

    // The second layer of prompts has the last word.
    let labelled = match &second {
        Some(second) if role == SecondModel::Alone => label(second, None, params, shape)?,
        second => label(&first, second.as_ref(), params, shape)?,
    };
    let second_name = cascade.second.name;
    let mut prediction = Prediction {
        model: second
            .as_ref()
            .map_or(model.files.name(), |_| second_name)
            .to_owned(),
        missed_look: (is_in_doubt && second.is_none()).then(|| second_name.to_owned()),
        later_looks: Vec::from_iter(second.map(|second| LaterLook {
            model: second_name.to_owned(),
            before: is_in_doubt.then_some(before),
            views: second.views,
        })),
        up: first.best_camera.up,
        up_vector: first.best_camera.up_vector(),
        views: first.views,
        timings: shape.timings,
        embedding: unit(first.embedding).to_vec(),
        embedding_model_id: model.files.id().to_owned(),
        ..labelled
    };
    prediction.set_warnings(shape.mesh.warnings());
    Ok(prediction)
}

/// The part of an answer that concerns its labels, from one look, or from two that are blended.
fn label(
    look: &Look<'_>,
    second: Option<&Look<'_>>,
    params: &Params,
    shape: &ViewCache<'_>,
) -> Result<Prediction, Error> {
    let (labels, weight) = (look.scorer.labels, params.cascade.weight);
    let blended = second.map(|second| blend(&look.logits, &second.logits, weight));
    let logits = blended.as_ref().unwrap_or(&look.logits);
    let (probabilities, refinement) = method::decide(look, logits, shape.options)?;

    let (all, best) = (labels.set().labels(), ranking(&probabilities)[0]);
    let fit = blended_fit(best, look, second, weight);
    let unknown =
        fit.is_some_and(|fit| is_unknown(fit, probabilities[best], labels, &params.method));
    let mut prediction = Prediction {
        label: all[best].name().to_owned(),
        scores: look.scorer.ranked(&probabilities, 0..all.len()),
        fit: fit.map(|fit| fit.above_mean),
        unknown,
        refinement,
        ..Prediction::default()
    };
    let categories = all.iter().map(|label| label.category());
    prediction.set_category(all[best].category(), categories.zip(probabilities));
    Ok(prediction)
}

/// How well a label fits, by the models that have looked.
fn blended_fit(
    label: usize,
    look: &Look<'_>,
    second: Option<&Look<'_>>,
    weight: f32,
) -> Option<Fit> {
    let mut fit = look.scorer.fit_of(label, look.embedding.view())?;
    if let Some(second) = second {
        let other = second.scorer.fit_of(label, second.embedding.view())?;
        fit.above_mean = blend(fit.above_mean, other.above_mean, weight);
        fit.relatedness = blend(fit.relatedness, other.relatedness, weight);
    }
    Some(fit)
}

/// Whether the best label, which has this fit and this score, is too poor to be believed.
fn is_unknown(fit: Fit, score: f32, labels: &PreparedLabels, params: &MethodParams) -> bool {
    if labels.is_open() && !params.is_plain {
        score < params.min_open_score
    } else if fit.relatedness > params.min_relatedness {
        fit.above_mean < params.min_related_fit
    } else {
        fit.above_mean < params.min_fit
    }
}
