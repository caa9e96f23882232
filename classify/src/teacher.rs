//! Joining a zero-shot answer with examples. It needs no model, and no new view.

use std::{collections::HashMap, ops::Range, sync::Arc};

use ndarray::{Array2, ArrayView2, arr2, aview1, s};

use crate::{
    AnswerSource, Label, LabelSet, Prediction, Score,
    method::teach::{Evidence, TWIN, distance_scale, likeness},
};

/// Examples that move no score by this much, and concern no leading label, leave an answer as it is.
const LEAST_SHIFT: f32 = 0.05;
/// A shape that is like an example is no longer unknown from this score on.
const LEAST_KNOWN_SCORE: f32 = 0.5;
/// A label that examples overrule keeps at least this share of its zero-shot score. So where the words
/// gave it over 0.6, the new answer stays below 0.8, and a person is asked to review it.
const OVERRULED_SHARE: f32 = 1.0 / 3.0;

/// A shape whose label is known.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Example {
    /// Any text. It need not be among the labels that shapes are asked.
    pub label: String,
    /// Unit vectors of the first model.
    pub views: Vec<Vec<f32>>,
}

impl Example {
    /// `seen` is the shape's answer from the same classifier, best with the same labels and options.
    pub fn new(label: impl Into<String>, seen: &Prediction) -> Self {
        Self::of_views(
            label,
            Vec::from_iter(views_of(seen).into_iter().map(<[f32]>::to_vec)),
        )
    }

    /// An example from its two fields.
    pub fn of_views(label: impl Into<String>, views: Vec<Vec<f32>>) -> Self {
        Self {
            label: label.into(),
            views,
        }
    }
}

/// Whether two [embeddings](Prediction::embedding) of one model are so near that they show variants
/// of one shape. That cannot be told for a model that is not tuned, so it is false there.
pub fn look_the_same(model_id: &str, one: &[f32], other: &[f32]) -> bool {
    distance_scale(model_id).is_some_and(|scale| {
        one.len() == other.len()
            && likeness(arr2(&[[aview1(one).dot(&aview1(other))]]).view(), scale) > TWIN
    })
}

/// Examples grouped by label, with their views in one matrix. It does not depend on the labels that
/// shapes are asked, so many [`Teacher`]s can share it.
#[derive(Debug, Default)]
pub struct ExampleSet {
    /// Each label as its first example spells it, with the rows in `views` of each of its examples.
    groups: Vec<(String, Vec<Range<usize>>)>,
    /// One row for each view of each example.
    views: Array2<f32>,
}

impl ExampleSet {
    /// Labels that differ only in case and separators form one group.
    pub fn new<'a>(examples: impl IntoIterator<Item = &'a Example>) -> Self {
        let (mut groups, mut places, mut rows) = (Vec::new(), HashMap::new(), Vec::new());
        let mut size = None;
        for Example { label, views } in examples {
            let place = *places.entry(Label::spelling_key(label)).or_insert_with(|| {
                groups.push((label.clone(), Vec::new()));
                groups.len() - 1
            });
            let (first, views) = (rows.len(), views.iter().map(Vec::as_slice));
            rows.extend(views.filter(|view| view.len() == *size.get_or_insert(view.len())));
            groups[place].1.push(first..rows.len());
        }
        Self {
            groups,
            views: matrix(&rows, size.unwrap_or(0)),
        }
    }
}

/// Examples, ready for any number of answers that were given among one set of labels.
///
/// ```
/// # use shapeclip::{AnswerSource, Classifier, Example, LabelSet, Mesh, Teacher};
/// # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples")).unwrap();
/// # let classifier = Classifier::builder().build()?;
/// let labels = classifier.prepare(&LabelSet::from_names(["chair", "mug"])?)?;
/// let seen = classifier.classify(&Mesh::open("mug.obj")?, &labels)?;
/// let teacher = Teacher::new(labels.set(), &[Example::new("part 17", &seen)]);
///
/// let mut answer = classifier.classify(&Mesh::open("mug.obj")?, &labels)?;
/// teacher.teach(&mut answer);
/// assert_eq!((answer.label.as_str(), answer.source), ("part 17", AnswerSource::Examples));
/// # Ok::<(), shapeclip::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Teacher<'a> {
    labels: &'a LabelSet,
    lessons: Vec<Lesson>,
    examples: Arc<ExampleSet>,
    /// By the name of a label or of a lesson.
    categories: HashMap<String, String>,
}

/// The examples of one label.
#[derive(Clone, Debug)]
struct Lesson {
    /// As the labels spell it, or else as its first example does.
    name: String,
    is_listed: bool,
    /// Its place among the groups of the [`ExampleSet`].
    group: usize,
}

impl<'a> Teacher<'a> {
    /// Lower scores may be left off an answer that is taught: they hardly change the outcome.
    pub const LEAST_SCORE: f32 = 1e-5;

    /// An example belongs to the label of the same name, whatever the case and separators.
    pub fn new(labels: &'a LabelSet, examples: &[Example]) -> Self {
        Self::with_set(labels, Arc::new(ExampleSet::new(examples)))
    }

    /// Like [`Teacher::new`], with examples that are already grouped.
    pub fn with_set(labels: &'a LabelSet, examples: Arc<ExampleSet>) -> Self {
        let lesson = |(group, (name, _)): (usize, &(String, _))| {
            let listed = labels.named_exactly(name);
            Lesson {
                name: listed.map_or(name.as_str(), Label::name).to_owned(),
                is_listed: listed.is_some(),
                group,
            }
        };
        let lessons = Vec::from_iter(examples.groups.iter().enumerate().map(lesson));
        let listed = labels.labels().iter().filter(|_| !lessons.is_empty());
        let listed = listed.map(|label| (label.name(), label.category().map(str::to_owned)));
        let unlisted = lessons.iter().filter(|lesson| !lesson.is_listed);
        let unlisted =
            unlisted.map(|lesson| (lesson.name.as_str(), labels.category_of(&lesson.name)));
        let categories = listed
            .chain(unlisted)
            .filter_map(|(name, category)| Some((name.to_owned(), category?)));
        Self {
            labels,
            categories: categories.collect(),
            lessons,
            examples,
        }
    }

    /// Leaves out the examples of other labels, so that every answer is one of the labels.
    #[must_use]
    pub fn only_listed(mut self) -> Self {
        self.lessons.retain(|lesson| lesson.is_listed);
        self
    }

    /// The labels that the answers were given among.
    pub fn labels(&self) -> &'a LabelSet {
        self.labels
    }

    /// Joins a zero-shot answer with the examples. One in which they have no say stays as it is, and so
    /// does any of a model that is [not tuned](crate::Classifier::learns_from_examples).
    pub fn teach(&self, answer: &mut Prediction) {
        self.teach_all(&mut [answer]);
    }

    /// The same for many answers, which is several times as fast.
    pub fn teach_all(&self, answers: &mut [&mut Prediction]) {
        let views = &self.examples.views;
        if self.lessons.is_empty() || views.is_empty() {
            return;
        }
        let (mut rows, mut places) = (Vec::new(), Vec::new());
        for answer in answers.iter() {
            let first = rows.len();
            rows.extend(
                views_of(answer)
                    .into_iter()
                    .filter(|view| view.len() == views.ncols()),
            );
            places.push(first..rows.len());
        }
        let cosines = matrix(&rows, views.ncols()).dot(&views.t());
        for (answer, rows) in answers.iter_mut().zip(places) {
            if !rows.is_empty()
                && answer.source == AnswerSource::ZeroShot
                && let Some(scale) = distance_scale(&answer.embedding_model_id)
            {
                self.join(answer, cosines.slice(s![rows, ..]), scale);
            }
        }
    }

    fn join(&self, answer: &mut Prediction, cosines: ArrayView2<'_, f32>, scale: f32) {
        let Some(best) = answer.scores.first() else {
            return;
        };
        let mut weights = HashMap::<&str, f32>::from_iter(
            answer
                .scores
                .iter()
                .map(|each| (each.label.as_str(), each.score / best.score)),
        );
        let evidence = Vec::from_iter(self.lessons.iter().map(|lesson| {
            let examples = &self.examples.groups[lesson.group].1;
            Evidence {
                by_words: lesson
                    .is_listed
                    .then(|| weights.get(&*lesson.name).unwrap_or(&0.0).ln()),
                likeness: examples
                    .iter()
                    .map(|views| likeness(cosines.slice(s![.., views.clone()]), scale))
                    .fold(0.0, f32::max),
                examples: examples.len(),
            }
        }));
        let likest = evidence
            .iter()
            .map(|each| each.likeness)
            .fold(0.0, f32::max);
        let mut scores = answer.scores.clone();
        for (lesson, evidence) in self.lessons.iter().zip(&evidence) {
            if weights
                .insert(&lesson.name, evidence.logit(likest).exp())
                .is_none()
            {
                scores.push(Score::new(&lesson.name, 0.0));
            }
        }
        let total: f32 = scores.iter().map(|each| weights[&*each.label]).sum();
        let mut shift = 0f32;
        for each in &mut scores {
            let score = weights[&*each.label] / total;
            shift = shift.max((score - each.score).abs());
            each.score = score;
        }
        scores.sort_by(|a, b| b.score.total_cmp(&a.score));

        let lesson = self
            .lessons
            .iter()
            .position(|lesson| lesson.name == scores[0].label);
        let is_overruled = scores[0].label != best.label;
        if lesson.is_none() && !is_overruled && shift < LEAST_SHIFT {
            return;
        }
        if is_overruled && !answer.unknown {
            leave_doubt(&mut scores, best);
        }
        let is_alike = lesson.is_some_and(|lesson| evidence[lesson].is_alike());
        // The model has judged only its own best label, so another one is judged by its score.
        answer.unknown = match scores[0].score >= LEAST_KNOWN_SCORE {
            true => answer.unknown && !is_alike,
            false => answer.unknown || is_overruled,
        };
        self.rescore(answer, scores);
    }

    fn rescore(&self, answer: &mut Prediction, scores: Vec<Score>) {
        let category = self.categories.get(&scores[0].label);
        let kin = scores
            .iter()
            .filter(|each| self.categories.get(&each.label) == category);
        answer.category_score = category.map(|_| kin.map(|each| each.score).sum::<f32>().min(1.0));
        answer.category = category.cloned();
        if answer.label != scores[0].label {
            (answer.label, answer.refinement, answer.fit) = (scores[0].label.clone(), None, None);
        }
        answer.source = AnswerSource::Examples;
        answer.zero_shot = std::mem::replace(&mut answer.scores, scores)
            .into_iter()
            .next();
    }
}

/// Gives the label that led by the words some score back from the one that leads now, which keeps its lead.
fn leave_doubt(scores: &mut [Score], overruled: &Score) {
    let excess = scores[0].score - (1.0 - OVERRULED_SHARE * overruled.score);
    if excess > 0.0
        && let Some(place) = scores.iter().position(|each| each.label == overruled.label)
    {
        scores[0].score -= excess;
        scores[place].score += excess;
        scores.sort_by(|a, b| b.score.total_cmp(&a.score));
    }
}

fn matrix(rows: &[&[f32]], size: usize) -> Array2<f32> {
    Array2::from_shape_fn((rows.len(), size), |(row, column)| rows[row][column])
}

/// Those of the first look, or their mean where only that was kept.
fn views_of(answer: &Prediction) -> Vec<&[f32]> {
    let mut views = Vec::from_iter(answer.views.iter().map(|view| &view.embedding[..]));
    if views.iter().all(|view| view.is_empty()) {
        views = vec![&answer.embedding];
    }
    views.retain(|view| !view.is_empty());
    views
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A view at this cosine to the shape's own.
    fn example(label: &str, cosine: f32) -> Example {
        Example::of_views(label, vec![vec![cosine, (1.0 - cosine * cosine).sqrt()]])
    }

    fn taught(bolt: f32, examples: &[(&str, f32)]) -> Prediction {
        taught_as(crate::DEFAULT_MODEL, true, bolt, examples)
    }

    fn taught_as(model: &str, unknown: bool, bolt: f32, examples: &[(&str, f32)]) -> Prediction {
        let mut answer: Prediction = serde_json::from_value(serde_json::json!({
            "label": "bolt", "unknown": unknown, "fit": 12.0, "up": "y", "views": [], "warnings": [], "refinement": null,
            "timings": crate::Timings::default(),
            "scores": [{"label": "bolt", "score": bolt}, {"label": "Hex nut", "score": 1.0 - bolt}],
        }))
        .unwrap();
        answer.embedding = vec![1.0, 0.0];
        let tuning = shapeclip_models::Tuning::named(model);
        answer.embedding_model_id = tuning.map_or(model.to_owned(), |tuning| tuning.model_id());
        let examples = Vec::from_iter(
            examples
                .iter()
                .map(|&(label, cosine)| example(label, cosine)),
        );
        Teacher::new(
            &LabelSet::from_names(["bolt", "Hex nut"]).unwrap(),
            &examples,
        )
        .teach(&mut answer);
        answer
    }

    #[test]
    fn an_example_wins_by_its_likeness_and_the_words_doubt() {
        use AnswerSource::{Examples, ZeroShot};
        type Shown<'a> = &'a [(&'a str, f32)];
        let cases: [(f32, Shown, &str, AnswerSource); _] = [
            (0.6, &[], "bolt", ZeroShot),
            (0.6, &[("hex_nut", 0.8)], "bolt", ZeroShot),
            (0.6, &[("hex_nut", 0.92)], "Hex nut", Examples),
            (0.8, &[("hex_nut", 0.92)], "bolt", Examples),
            (0.8, &[("hex_nut", 0.92); 3], "Hex nut", Examples),
            (0.999, &[("hex nut", 0.9)], "bolt", ZeroShot),
            (1.0, &[("hex nut", 0.97)], "Hex nut", Examples),
            (
                0.99,
                &[("part 7", 0.75), ("part 8", 0.75)],
                "bolt",
                ZeroShot,
            ),
            (0.99, &[("part 7", 0.95)], "part 7", Examples),
            // One wrong example of a label does not take its shapes away.
            (0.9, &[("bolt", 0.5), ("hex nut", 0.8)], "bolt", Examples),
            (0.6, &[("bolt", 0.7), ("hex nut", 0.8)], "Hex nut", Examples),
        ];
        for (bolt, examples, label, source) in cases {
            let answer = taught(bolt, examples);
            assert_eq!(
                (answer.label.as_str(), answer.source),
                (label, source),
                "{bolt} {examples:?}"
            );
            assert_eq!(answer.zero_shot.is_some(), source == Examples);
            assert!((answer.scores.iter().map(|each| each.score).sum::<f32>() - 1.0).abs() < 1e-5);
        }
    }

    #[test]
    fn confident_words_that_are_overruled_leave_doubt_and_no_fit() {
        for bolt in [0.61, 0.8, 0.999] {
            let answer = taught_as(crate::DEFAULT_MODEL, false, bolt, &[("hex nut", 0.99)]);
            assert_eq!((answer.label.as_str(), answer.fit), ("Hex nut", None));
            assert!((0.5..0.8).contains(&answer.scores[0].score), "{bolt}");
        }
        let borne_out = taught_as(crate::DEFAULT_MODEL, false, 0.7, &[("bolt", 0.99)]);
        assert!(borne_out.scores[0].score > 0.99 && borne_out.fit == Some(12.0));
    }

    #[test]
    fn each_model_has_its_own_likeness_and_one_that_is_not_tuned_has_none() {
        let label = |model, cosine| taught_as(model, false, 0.999, &[("hex nut", cosine)]).label;
        assert_eq!(label("another/model", 0.999), "bolt");
        for tuning in shapeclip_models::Tuning::all() {
            let chance = tuning.thresholds.unwrap().chance_likeness.unwrap();
            assert_eq!(label(&tuning.name, chance), "bolt", "{}", tuning.name);
            assert_eq!(label(&tuning.name, 0.999), "Hex nut", "{}", tuning.name);
        }
    }

    #[test]
    fn only_a_like_example_makes_a_shape_known() {
        assert_eq!(
            [0.7, 0.9].map(|cosine| taught(0.9, &[("bolt", cosine)]).unknown),
            [true, false]
        );
    }
}
