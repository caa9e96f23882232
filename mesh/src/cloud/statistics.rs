//! Subsamples and quantiles.

/// At most `most` values from all over the list, and the same ones on every call. The stride is
/// jittered, since an even one could alias with a scanner's rows.
pub(crate) fn some_of<T: Copy>(all: &[T], most: usize) -> Vec<T> {
    if all.len() <= most {
        return all.to_vec();
    }
    let mut random = fastrand::Rng::with_seed(0);
    let start = |step: usize| step as u64 * all.len() as u64 / most as u64;
    let within = |step| all[random.u64(start(step)..start(step + 1)) as usize];
    (0..most).map(within).collect()
}

/// The value that this share of them lies below; 0 if there is none.
pub(crate) fn quantile(mut values: Vec<f32>, share: f32) -> f32 {
    let Some(last) = values.len().checked_sub(1) else {
        return 0.0;
    };
    let place = (last as f32 * share) as usize;
    *values.select_nth_unstable_by(place, f32::total_cmp).1
}
