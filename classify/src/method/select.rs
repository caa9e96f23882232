//! Step 3: keep the confident views, and average them.

use ndarray::{Array1, aview1};

use super::{
    params::ViewCount,
    render::Orientation,
    score::{ScoredView, Scorer},
};
use crate::math::{max, softmax};

/// The indices of the `keep` least doubtful views, the best first. They all have the best one's
/// orientation, since a shape on its side can look like another thing.
pub(super) fn select(views: &[ScoredView], keep: usize) -> Vec<usize> {
    let mut order = Vec::from_iter(0..views.len());
    order.sort_by(|&a, &b| views[a].doubt.total_cmp(&views[b].doubt));
    let up = |index: usize| views[index].view.camera.up_vector();
    let best_up = order.first().copied().map(up);
    order.retain(|&index| Some(up(index)) == best_up);
    order.truncate(keep);
    order
}

/// Logits are linear in the embedding, so the logits of this mean are the mean of the views' logits.
pub(super) fn mean_embedding(views: &[ScoredView], selected: &[usize]) -> Array1<f32> {
    let mut sum = Array1::<f32>::zeros(views[0].view.embedding.len());
    for &index in selected {
        sum += &aview1(&views[index].view.embedding);
    }
    sum / selected.len() as f32
}

/// Whether the views that would be selected are so confident that no other needs to be rendered.
pub(super) fn is_settled(
    scorer: &Scorer<'_>,
    orientation: Orientation,
    views: &[ScoredView],
) -> bool {
    let count = orientation.cameras_among(views).len();
    let (ViewCount::UntilSettled(enough), 1..) = (scorer.view_count, count) else {
        return false;
    };
    let embedding = mean_embedding(views, &select(views, scorer.params.keep));
    let best = max(&softmax(&scorer.label_logits(embedding.view())));
    enough.get(count - 1).is_none_or(|&enough| best >= enough)
}

#[cfg(test)]
mod tests {
    use ndarray::array;

    use super::*;
    use crate::{Axis, Camera, View, math::entropy};

    /// Each label's text lies on an axis, so a view's embedding is its logits.
    fn view(up: Axis, logits: [f32; 2]) -> ScoredView {
        ScoredView {
            view: View {
                camera: Camera::three_quarter(up),
                embedding: logits.to_vec(),
                ..View::default()
            },
            fit: None,
            doubt: entropy(&softmax(&Array1::from_iter(logits))),
        }
    }

    #[test]
    fn two_confident_views_outvote_three_vague_ones() {
        let logits = [[0.0, 2.0], [3.0, 0.0], [0.0, 2.5], [4.0, 0.0], [0.0, 2.9]];
        let views = logits.map(|logits| view(Axis::Y, logits));
        assert_eq!(select(&views, 2), [3, 1]);
        assert_eq!(mean_embedding(&views, &[3, 1]), array![3.5, 0.0]);
        let all = mean_embedding(&views, &select(&views, 9));
        assert!(all[1] > all[0]);
    }

    #[test]
    fn views_of_another_pose_are_left_out() {
        let views = [
            view(Axis::X, [0.0, 3.0]),
            view(Axis::Z, [1.0, 0.0]),
            view(Axis::Z, [4.0, 0.0]),
        ];
        assert_eq!(select(&views, 2), [2, 1]);
    }
}
