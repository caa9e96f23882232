//! A tuned model's image encoder with integer products and fewer tokens.
//!
//! Before each block, the operator `shapeclip.MergeTokens` joins tokens that have become alike,
//! which are mostly background and flat surfaces. Each block is then one node of
//! `shapeclip.Block`. The graph defines that by ONNX Runtime's operators, and on some CPUs
//! `clip/src/block` stands in for them: a change to one must be made to the other.

use half::f16;
use ndarray::{ArrayViewMut2, Axis, aview_mut1, aview1, s};

use super::layers::{FLOAT_PRODUCT, Layers, Product};
use super::matrix::Linear;
use super::proto::{Attribute, DataType};
use super::writer::{GraphWriter, Value};
use crate::{Precision, Result, Tuning};

/// How much of a channel's range moves from the activations into the weights (SmoothQuant's alpha).
const MIGRATION: f32 = 0.7;

/// `clip/src/block` works in columns of this width, of which each attention head must be one.
const PANEL: usize = 64;

struct Block<'a> {
    name: String,
    activations: &'a [u8],
    /// For attention's output and the MLP's first layer.
    sensitive: Product,
    /// The constants `[-1]` and `[1.0]`.
    last_axis: &'a str,
    one: &'a str,
}

/// The three inputs of a block that have statistics, in the order of the file.
#[derive(Clone, Copy)]
enum Site {
    Attention,
    AttentionOutput,
    Mlp,
}

/// Centres an input's channels and evens out their ranges, so that one 8-bit scale suits them all:
/// the layer takes `(x - centre) / spread` in place of `x`.
struct Smoothing {
    centre: Vec<f32>,
    spread: Vec<f32>,
}

impl Smoothing {
    /// Rewrites `layer` for the smoothed input, given the `activations` of its block.
    fn of(layer: &mut Linear, activations: &[u8], site: Site) -> Self {
        let width = layer.inputs();
        let numbers = &activations.as_chunks().0[site as usize * 2 * width..][..2 * width];
        let mut centre: Vec<f32> = numbers
            .iter()
            .map(|&number| f16::from_le_bytes(number).to_f32())
            .collect();
        let reach = centre.split_off(width);
        let largest_weights = layer
            .weight
            .fold_axis(Axis(0), 1e-4_f32, |largest, weight| {
                largest.max(weight.abs())
            });
        let balance = |(reach, weight): (&f32, f32)| {
            reach.max(1e-3).powf(MIGRATION) / weight.powf(1.0 - MIGRATION)
        };
        let spread: Vec<f32> = reach.iter().zip(largest_weights).map(balance).collect();
        layer.bias = layer.apply(&centre);
        layer.weight *= &aview1(&spread);
        Self { centre, spread }
    }

    /// Rewrites the layer before, given each output's weights and bias, to give the smoothed input.
    fn fold_into(&self, mut weights: ArrayViewMut2<f32>, bias: &mut [f32]) {
        for (channel, (mut row, bias)) in weights.outer_iter_mut().zip(bias).enumerate() {
            row /= self.spread[channel];
            *bias = (*bias - self.centre[channel]) / self.spread[channel];
        }
    }
}

/// Runs all blocks. Returns the tokens that are left, and the attention bias that weighs each by the
/// patches that it stands for.
pub(super) fn encoder(
    layers: &mut Layers,
    mut tokens: Value,
    patches: usize,
    tuning: &Tuning,
    precision: Precision,
) -> Result<(Value, Value)> {
    let limits = tuning.merge_limits(precision);
    let by_block = tuning
        .activations
        .chunks(tuning.activations.len() / limits.len());
    let mut counts = layers.graph.vector(&vec![1.0; patches]);
    let mut bias = Value::new();
    let (last_axis, one) = (layers.graph.ints(&[-1]), layers.graph.vector(&[1.0]));
    let config = layers.config;
    let fits_panels =
        config.width == PANEL * config.heads && config.mlp_width.is_multiple_of(PANEL);
    for (block, (&limit, activations)) in limits.iter().zip(by_block).enumerate() {
        let products = layers.graph.op_with(
            "ms.FusedMatMul",
            &[&tokens, &tokens],
            &[Attribute::of_int("transB", 1)],
        );
        let limit = Attribute::of_float("limit", limit);
        [tokens, counts, bias] = layers.graph.node(
            "shapeclip.MergeTokens",
            &[&tokens, &products, &counts],
            &[limit],
        );
        let name = format!("vision_model.encoder.layers.{block}");
        let is_integer = block >= tuning.float_blocks;
        let block = Block {
            name,
            activations,
            sensitive: match is_integer {
                true => linear,
                false => FLOAT_PRODUCT,
            },
            last_axis: &last_axis,
            one: &one,
        };
        let mark = layers.graph.mark();
        let attended = attention(layers, &tokens, &bias, &block)?;
        let output = mlp(layers, &attended, &block)?;
        tokens = match is_integer && fits_panels {
            true => layers.graph.fold(
                mark,
                "shapeclip.Block",
                &[&tokens, &bias, &last_axis, &one],
                &[Attribute::of_float("epsilon", config.epsilon)],
            ),
            false => output,
        };
    }
    let one_row = layers.graph.slice(&bias, 2, 0, 1);
    Ok((tokens, layers.graph.reshape(&one_row, &[-1])))
}

fn attention(layers: &mut Layers, input: &str, bias: &str, block: &Block) -> Result<Value> {
    let Block {
        name,
        activations,
        sensitive,
        ..
    } = block;
    let width = layers.config.width;
    let mut inputs = layers.attention_inputs(name)?;
    let mut output = layers.square_layer(&format!("{name}.self_attn.out_proj"))?;
    // Attention averages the values, so smoothing them smooths its result.
    Smoothing::of(&mut output, activations, Site::AttentionOutput).fold_into(
        inputs.weight.slice_mut(s![2 * width.., ..]),
        &mut inputs.bias[2 * width..],
    );
    let smoothing = Smoothing::of(&mut inputs, activations, Site::Attention);
    let normed = smoothed_norm(layers, input, &format!("{name}.layer_norm1"), &smoothing)?;
    let projected = linear(layers, &normed, &inputs);
    let [query, key, value] = layers.split_in_three(&projected);
    let heads = Attribute::of_int("num_heads", layers.config.heads as i64);
    let mixed = layers.graph.op_with(
        "ms.MultiHeadAttention",
        &[&query, &key, &value, "", "", bias],
        &[heads],
    );
    let update = sensitive(layers, &mixed, &output);
    Ok(layers.graph.op("Add", &[input, &update]))
}

fn mlp(layers: &mut Layers, input: &str, block: &Block) -> Result<Value> {
    let Block {
        name,
        activations,
        sensitive,
        last_axis,
        one,
    } = block;
    let (width, mlp_width) = (layers.config.width, layers.config.mlp_width);
    let mut widen = Linear::read(layers.weights, &format!("{name}.mlp.fc1"), mlp_width, width)?;
    let narrow = Linear::read(layers.weights, &format!("{name}.mlp.fc2"), width, mlp_width)?;
    let smoothing = Smoothing::of(&mut widen, activations, Site::Mlp);
    let normed = smoothed_norm(layers, input, &format!("{name}.layer_norm2"), &smoothing)?;
    let wide = sensitive(layers, &normed, &widen);
    let active = layers.graph.op("ms.FastGelu", &[&wide]);

    // A few tokens have far larger activations than the others. The product quantises with one
    // scale, so each token is divided by its own peak before it, and multiplied again after.
    let graph = &mut *layers.graph;
    let peaks = graph.op("ReduceMax", &[&active, last_axis]);
    let peaks = graph.op("Max", &[&peaks, one]);
    let factors = graph.op("Reciprocal", &[&peaks]);
    let levelled = graph.op("Mul", &[&active, &factors]);
    let product = integer_product(layers, &levelled, &narrow, false);
    let graph = &mut *layers.graph;
    let product = graph.op("Mul", &[&product, &peaks]);
    let bias = graph.vector(&narrow.bias);
    let update = graph.op("Add", &[&product, &bias]);
    Ok(graph.op("Add", &[input, &update]))
}

fn smoothed_norm(
    layers: &mut Layers,
    input: &str,
    name: &str,
    smoothing: &Smoothing,
) -> Result<Value> {
    let (mut scale, mut shift) = layers.norm_weights(name)?;
    smoothing.fold_into(aview_mut1(&mut scale).insert_axis(Axis(1)), &mut shift);
    Ok(layers.norm_with(input, &scale, &shift))
}

/// The layer that makes tokens of patches, which are its input's rows. About half of a view is
/// background, so the patch that is all `white` is multiplied once.
///
/// It stays in floats: rounding here changes which tokens merge, by more than stored views allow for.
pub(super) fn patch_layer(
    graph: &mut GraphWriter,
    patches: &str,
    layer: &Linear,
    white: &[f32],
) -> Value {
    let (by_rows, last_axis) = ([Attribute::of_int("axis", 0)], graph.ints(&[-1]));
    let patches = graph.reshape(patches, &[-1, white.len() as i64]);
    let darkest = graph.op("ReduceMin", &[&patches, &last_axis]);
    let darkest = graph.reshape(&darkest, &[-1]);
    let brightest = graph.vector(&[white.iter().copied().fold(f32::MIN, f32::max)]);
    let is_drawn = graph.op("Less", &[&darkest, &brightest]);
    let drawn = graph.op_with("Compress", &[&patches, &is_drawn], &by_rows);
    let white = graph.floats(white, &[1, white.len()]);
    let distinct = graph.op_with("Concat", &[&white, &drawn], &by_rows);
    let weight = graph.floats(&layer.transposed(), &[layer.inputs(), layer.outputs()]);
    let bias = graph.vector(&layer.bias);
    let tokens = graph.op("Gemm", &[&distinct, &weight, &bias]);

    // Each drawn patch's place among the distinct ones, and 0 for the others.
    let whole_numbers = Attribute::of_int("to", DataType::Int64 as i64);
    let is_drawn = graph.op_with("Cast", &[&is_drawn], &[whole_numbers]);
    let places = graph.op("CumSum", &[&is_drawn, &last_axis]);
    let places = graph.op("Mul", &[&places, &is_drawn]);
    let places = graph.reshape(&places, &[1, -1]);
    graph.op_with("Gather", &[&tokens, &places], &by_rows)
}

pub(super) fn linear(layers: &mut Layers, input: &str, layer: &Linear) -> Value {
    integer_product(layers, input, layer, true)
}

fn integer_product(layers: &mut Layers, input: &str, layer: &Linear, with_bias: bool) -> Value {
    let (bytes, scales) = layer.quantised();
    let weight = layers
        .graph
        .constant(DataType::Int8, &[layer.inputs(), layer.outputs()], bytes);
    let scales = layers.graph.vector(&scales);
    let bias = with_bias.then(|| layers.graph.vector(&layer.bias));
    layers.graph.op(
        "ms.DynamicQuantizeMatMul",
        &[input, &weight, &scales, "", &bias.unwrap_or_default()],
    )
}
