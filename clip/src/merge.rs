//! `shapeclip.MergeTokens`, the one operator of the int8 graphs that ONNX Runtime cannot do without us.
//!
//! It joins tokens by Ward's method: always the pair whose mean stands for their patches with the
//! least added squared error, until that error would pass the node's `limit`. So a plain picture
//! ends with few tokens and a busy one with many, and the tokens in which the model gathers global
//! information, being far from all others, stay as they are.

use ort::operator::{
    BoxedKernel, ComputeContext, KernelContext, Operator, OperatorInput, OperatorOutput,
};
use ort::value::TensorElementType::Float32;

/// Takes tokens `[1, n, width]`, their dot products `[1, n, n]` and patch counts `[n]`. Gives tokens
/// `[1, m, width]`, counts `[m]`, and the counts' logarithms as an attention bias `[1, 1, m, m]`.
pub(crate) struct MergeTokens;

impl Operator for MergeTokens {
    type Kernel<'attr> = BoxedKernel<'attr>;

    fn name(&self) -> &str {
        "MergeTokens"
    }

    fn inputs(&self) -> impl IntoIterator<Item = OperatorInput> {
        [Float32; 3].map(OperatorInput::required)
    }

    fn outputs(&self) -> impl IntoIterator<Item = OperatorOutput> {
        [Float32; 3].map(OperatorOutput::required)
    }

    fn create_kernel<'attr>(
        &self,
        context: &KernelContext<'attr>,
    ) -> ort::Result<Self::Kernel<'attr>> {
        let limit: f32 = context.get("limit").ok_or_else(malformed)?;
        Ok(Box::new(move |context: &ComputeContext| {
            compute(context, limit)
        }))
    }
}

fn malformed() -> ort::Error {
    ort::Error::new("a MergeTokens node is malformed")
}

fn compute(context: &ComputeContext, limit: f32) -> ort::Result<()> {
    let input = |index| context.input(index)?.ok_or_else(malformed);
    let (tokens, products, counts) = (input(0)?, input(1)?, input(2)?);
    let tokens = tokens.try_extract_tensor::<f32>()?.1;
    let products = products.try_extract_tensor::<f32>()?.1;
    let counts = counts.try_extract_tensor::<f32>()?.1;
    let count = counts.len();
    if tokens.is_empty() || !tokens.len().is_multiple_of(count) || products.len() != count * count {
        return Err(malformed());
    }
    let width = tokens.len() / count;

    let groups = ward_groups(products, counts, limit);
    let group_counts: Vec<f32> = groups
        .iter()
        .map(|group| group.iter().map(|&token| counts[token]).sum())
        .collect();
    let kept = groups.len();
    let output =
        |index, shape: &[usize]| context.output(index, shape.to_vec())?.ok_or_else(malformed);
    let mut means = output(0, &[1, kept, width])?;
    let means = means.try_extract_tensor_mut::<f32>()?.1;
    for ((mean, group), total) in means
        .chunks_exact_mut(width)
        .zip(&groups)
        .zip(&group_counts)
    {
        // Most groups are one token.
        if let [token] = group[..] {
            mean.copy_from_slice(&tokens[token * width..][..width]);
            continue;
        }
        mean.fill(0.0);
        for &token in group {
            let share = counts[token] / total;
            mean.iter_mut()
                .zip(&tokens[token * width..])
                .for_each(|(sum, value)| *sum += share * value);
        }
    }
    let bias: Vec<f32> = group_counts.iter().map(|count| count.ln()).collect();

    let mut counts = output(1, &[kept])?;
    counts
        .try_extract_tensor_mut::<f32>()?
        .1
        .copy_from_slice(&group_counts);
    let mut rows = output(2, &[1, 1, kept, kept])?;
    let rows = rows.try_extract_tensor_mut::<f32>()?.1;
    rows.chunks_exact_mut(kept)
        .for_each(|row| row.copy_from_slice(&bias));
    Ok(())
}

/// The members of each group, from the tokens' dot products and weights.
fn ward_groups(products: &[f32], counts: &[f32], limit: f32) -> Vec<Vec<usize>> {
    let count = counts.len();
    let mut weights = counts.to_vec();
    let squares = Vec::from_iter(products.iter().step_by(count + 1).copied());
    let mut costs = vec![f32::INFINITY; count * count];
    for (a, row) in costs.chunks_exact_mut(count).enumerate() {
        let others = products[a * count..].iter().zip(&squares).zip(&weights);
        for (cost, ((product, square), weight)) in row[..a].iter_mut().zip(others) {
            let distance = squares[a] + square - 2.0 * product;
            *cost = distance * weights[a] * weight / (weights[a] + weight);
        }
    }
    for a in 0..count {
        for b in 0..a {
            costs[b * count + a] = costs[a * count + b];
        }
    }
    let mut groups: Vec<Vec<usize>> = (0..count).map(|token| vec![token]).collect();
    let (mut partners, mut least): (Vec<_>, Vec<_>) =
        costs.chunks_exact(count).map(cheapest).unzip();
    let mut joined = vec![0.0; count];
    loop {
        let (a, cost) = cheapest(&least);
        if cost > limit {
            break;
        }
        let b = partners[a];
        // The Lance-Williams formula gives the joined group's costs from those of its parts.
        let parts = costs[a * count..].iter().zip(&costs[b * count..]);
        let (of_a, of_b) = (weights[a], weights[b]);
        for ((joined, (to_a, to_b)), other) in joined.iter_mut().zip(parts).zip(&weights) {
            *joined = ((of_a + other) * to_a + (of_b + other) * to_b - other * cost)
                / (of_a + of_b + other);
        }
        for (row, &joined) in costs.chunks_exact_mut(count).zip(&joined) {
            (row[a], row[b]) = (joined, f32::INFINITY);
        }
        costs[a * count..][..count].copy_from_slice(&joined);
        costs[b * count..][..count].fill(f32::INFINITY);
        weights[a] += weights[b];
        let members = std::mem::take(&mut groups[b]);
        groups[a].extend(members);
        // A joined group is never cheaper for a third than both parts were, so other partners hold.
        for (token, partner) in partners.iter_mut().enumerate() {
            if token == b || *partner == a || *partner == b {
                (*partner, least[token]) = cheapest(&costs[token * count..][..count]);
            }
        }
    }
    groups.retain(|group| !group.is_empty());
    groups
}

/// The first of the lowest costs, with its position, which lies outside where all are infinite.
fn cheapest(costs: &[f32]) -> (usize, f32) {
    // The lanes are independent, so that the compiler can vectorise the loop.
    let lower = |least: f32, cost: f32| if cost < least { cost } else { least };
    let (chunks, rest) = costs.as_chunks::<16>();
    let mut lanes = [f32::INFINITY; 16];
    for chunk in chunks {
        for (least, &cost) in lanes.iter_mut().zip(chunk) {
            *least = lower(*least, cost);
        }
    }
    let least = lanes.iter().chain(rest).copied().fold(f32::INFINITY, lower);
    let position = costs.iter().position(|&cost| cost == least);
    (
        position
            .filter(|_| least < f32::INFINITY)
            .unwrap_or(usize::MAX),
        least,
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn groups_follow_wards_criterion() {
        let points = [0.0, 10.0, 1.0, 3.0_f32];
        let products: Vec<f32> = points.iter().flat_map(|a| points.map(|b| a * b)).collect();
        // Joining 0 and 1 costs 1/2. Adding 3 to their mean costs 2/3 × 2.5² = 4.17.
        let cases = [
            ([1.0; 4], 0.4, vec![vec![0], vec![1], vec![2], vec![3]]),
            ([1.0; 4], 4.1, vec![vec![0, 2], vec![1], vec![3]]),
            ([1.0; 4], 4.2, vec![vec![0, 2, 3], vec![1]]),
            ([1.0; 4], 1e9, vec![vec![0, 2, 3, 1]]),
            (
                [20.0, 1.0, 20.0, 1.0],
                4.0,
                vec![vec![0], vec![1], vec![2, 3]],
            ),
        ];
        let actual = cases
            .clone()
            .map(|(counts, limit, _)| ward_groups(&products, &counts, limit));
        assert_eq!(actual, cases.map(|case| case.2));
    }
}
