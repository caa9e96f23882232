//! The image tower, for one picture a run.

use super::int8;
use super::layers::{FLOAT_PRODUCT, Layers, Needed, Product};
use super::matrix::Linear;
use super::proto::{Attribute, DataType};
use super::writer::{GraphWriter, Value};
use crate::config::{Config, Transformer};
use crate::weights::Weights;
use crate::{Family, Model, Precision, Result};

const TOWER: &str = "vision_model";
const POSITIONS: &str = "vision_model.embeddings.position_embedding.weight";

pub(super) fn write(
    graph: &mut GraphWriter,
    model: &Model,
    weights: &Weights,
    precision: Precision,
) -> Result<()> {
    let config = model.config();
    let mut layers = Layers {
        graph,
        weights,
        config: &config.vision,
        model_name: model.name(),
    };
    let tuning = model.tuning().filter(|_| precision != Precision::Float32);
    let (patches, count) = patch_embeddings(&mut layers, config, tuning.is_some())?;
    let embedding = match config.family {
        Family::Clip => clip(&mut layers, &patches, count, config.embedding_size)?,
        Family::Siglip => {
            let positions = layers.table(POSITIONS, count)?;
            let tokens = layers.graph.op("Add", &[&patches, &positions]);
            match tuning {
                Some(tuning) => {
                    let (tokens, log_counts) =
                        int8::encoder(&mut layers, tokens, count, tuning, precision)?;
                    attention_pool(&mut layers, &tokens, Some(&log_counts), int8::linear)?
                }
                None => {
                    let tokens = layers.encoder(tokens, TOWER, false, Needed::All)?;
                    attention_pool(&mut layers, &tokens, None, FLOAT_PRODUCT)?
                }
            }
        }
    };
    graph.output("image_embeds", &embedding, config.embedding_size);
    Ok(())
}

/// A convolution whose stride is its size is a product with the patches as rows.
fn patch_embeddings(layers: &mut Layers, config: &Config, is_int8: bool) -> Result<(Value, usize)> {
    let (size_px, patch_px, width) = (
        config.image_input.size_px as usize,
        config.patch_px,
        config.vision.width,
    );
    let shape = [1, 3, size_px, size_px].map(Some);
    let mut pixels = layers.graph.input("pixel_values", DataType::Float, &shape);
    let (grid, side) = ((size_px / patch_px) as i64, patch_px as i64);
    if !size_px.is_multiple_of(patch_px) {
        for axis in [2, 3] {
            pixels = layers.graph.slice(&pixels, axis, 0, grid * side);
        }
    }
    let cut = layers.graph.reshape(&pixels, &[3, grid, side, grid, side]);
    let ordered = layers.graph.transpose(&cut, &[1, 3, 0, 2, 4]);
    let rows = layers
        .graph
        .reshape(&ordered, &[1, grid * grid, 3 * side * side]);

    let name = "vision_model.embeddings.patch_embedding";
    let layer = Linear {
        weight: layers
            .weights
            .read_matrix(&format!("{name}.weight"), &[width, 3, patch_px, patch_px])?,
        bias: match config.family {
            Family::Clip => vec![0.0; width],
            Family::Siglip => layers.weights.read(&format!("{name}.bias"), &[width])?,
        },
    };
    let tokens = if is_int8 {
        let input = &config.image_input;
        let white = (0..3).flat_map(|channel| {
            let value = (255.0 * input.rescale - input.mean[channel]) / input.std[channel];
            std::iter::repeat_n(value, patch_px * patch_px)
        });
        int8::patch_layer(layers.graph, &rows, &layer, &Vec::from_iter(white))
    } else {
        layers.linear(&rows, &layer)
    };
    Ok((tokens, (grid * grid) as usize))
}

fn clip(layers: &mut Layers, patches: &str, count: usize, embedding_size: usize) -> Result<Value> {
    let width = layers.config.width;
    let class = layers
        .weights
        .read("vision_model.embeddings.class_embedding", &[width])?;
    let class = layers.graph.floats(&class, &[1, 1, width]);
    let tokens = layers.graph.op_with(
        "Concat",
        &[&class, patches],
        &[Attribute::of_int("axis", 1)],
    );
    let positions = layers.table(POSITIONS, count + 1)?;
    let tokens = layers.graph.op("Add", &[&tokens, &positions]);
    // The checkpoints spell it this way.
    let tokens = layers.norm(&tokens, "vision_model.pre_layrnorm")?;
    let class = layers.encoder(tokens, TOWER, false, Needed::First)?;
    let pooled = layers.norm(&class, "vision_model.post_layernorm")?;
    let projection =
        Linear::read_unbiased(layers.weights, "visual_projection", embedding_size, width)?;
    Ok(layers.linear(&pooled, &projection))
}

/// SigLIP's head attends to the tokens with a constant query. So each head's keys fold into one
/// direction, and its values need projecting only after they are averaged, which spares the two
/// products over all tokens. `log_counts` weighs tokens that stand for several patches.
fn attention_pool(
    layers: &mut Layers,
    tokens: &str,
    log_counts: Option<&str>,
    mlp_product: Product,
) -> Result<Value> {
    let Transformer { width, heads, .. } = *layers.config;
    let head_width = width / heads;
    let stacked = Linear {
        weight: layers.weights.read_matrix(
            "vision_model.head.attention.in_proj_weight",
            &[3 * width, width],
        )?,
        bias: layers
            .weights
            .read("vision_model.head.attention.in_proj_bias", &[3 * width])?,
    };
    let query = stacked
        .part(0, width)
        .apply(&layers.weights.read("vision_model.head.probe", &[width])?);
    // The keys' bias moves all of a head's scores alike, which the softmax undoes.
    let mut directions = vec![0.0; width * heads];
    let keys = stacked.part(width, width).weight;
    for (channel, (key_row, query)) in keys.outer_iter().zip(query).enumerate() {
        for (input, key) in key_row.iter().enumerate() {
            directions[input * heads + channel / head_width] +=
                key * query / (head_width as f32).sqrt();
        }
    }
    let values = stacked.part(2 * width, width);
    let by_head =
        (0..heads).flat_map(|head| values.part(head * head_width, head_width).transposed());

    let tokens = layers.norm(tokens, "vision_model.post_layernorm")?;
    let graph = &mut *layers.graph;
    let directions = graph.floats(&directions, &[width, heads]);
    let scores = graph.op("MatMul", &[&tokens, &directions]);
    let mut scores = graph.transpose(&scores, &[0, 2, 1]);
    if let Some(log_counts) = log_counts {
        scores = graph.op("Add", &[&scores, log_counts]);
    }
    let shares = graph.op("Softmax", &[&scores]);
    let means = graph.op("MatMul", &[&shares, &tokens]);
    let means = graph.reshape(&means, &[heads as i64, 1, width as i64]);
    let by_head = graph.floats(&by_head.collect::<Vec<_>>(), &[heads, width, head_width]);
    let mixed = graph.op("MatMul", &[&means, &by_head]);
    let mixed = graph.reshape(&mixed, &[1, 1, width as i64]);

    let mut output = layers.square_layer("vision_model.head.attention.out_proj")?;
    output.bias = output.apply(&values.bias);
    let pooled = layers.linear(&mixed, &output);
    layers.mlp(
        &pooled,
        "vision_model.head.layernorm",
        "vision_model.head.mlp",
        mlp_product,
    )
}
