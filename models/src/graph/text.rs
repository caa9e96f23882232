//! The text tower. Both families pool at the last token: SigLIP after padding, and CLIP, whose
//! attention looks only backwards, at the end token of an unpadded text.

use super::layers::{Layers, Needed};
use super::matrix::Linear;
use super::proto::{Attribute, DataType};
use super::writer::GraphWriter;
use crate::weights::Weights;
use crate::{Family, Model, Result};

pub(super) fn write(graph: &mut GraphWriter, model: &Model, weights: &Weights) -> Result<()> {
    let config = model.config();
    let (width, max_tokens) = (config.text.width, config.text_input.max_tokens);
    let causal = config.family == Family::Clip;
    let mut layers = Layers {
        graph,
        weights,
        config: &config.text,
        model_name: model.name(),
    };

    let ids = layers.graph.input(
        "input_ids",
        DataType::Int64,
        &[Some(1), (!causal).then_some(max_tokens)],
    );
    let words = layers.table(
        "text_model.embeddings.token_embedding.weight",
        config.vocabulary,
    )?;
    let words = layers.graph.op("Gather", &[&words, &ids]);
    let positions = layers.table(
        "text_model.embeddings.position_embedding.weight",
        max_tokens,
    )?;
    let zero = layers.graph.ints(&[0]);
    let length = layers
        .graph
        .op_with("Shape", &[&ids], &[Attribute::of_int("start", 1)]);
    let positions = layers
        .graph
        .op("Slice", &[&positions, &zero, &length, &zero]);
    let tokens = layers.graph.op("Add", &[&words, &positions]);

    let last = layers.encoder(tokens, "text_model", causal, Needed::Last)?;
    let pooled = layers.norm(&last, "text_model.final_layer_norm")?;
    let projection = match config.family {
        Family::Clip => {
            Linear::read_unbiased(weights, "text_projection", config.embedding_size, width)?
        }
        Family::Siglip => Linear::read(weights, "text_model.head", config.embedding_size, width)?,
    };
    let embedding = layers.linear(&pooled, &projection);
    graph.output("text_embeds", &embedding, config.embedding_size);
    Ok(())
}
