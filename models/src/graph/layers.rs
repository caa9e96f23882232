//! The layers that both towers are made of. Tokens flow as `[1, tokens, width]`.

use super::matrix::Linear;
use super::proto::Attribute;
use super::writer::{GraphWriter, Value};
use crate::config::Transformer;
use crate::weights::Weights;
use crate::{Error, Result};

/// A table of tokens can be most of a checkpoint, so it is copied in parts.
const ROWS_AT_ONCE: usize = 4096;

/// The tokens whose result a block has to give.
#[derive(Clone, Copy)]
pub(super) enum Needed {
    All,
    /// A tower that is pooled at one token needs its last block for that token alone.
    First,
    Last,
}

/// Writes a linear layer, in floats or in integers.
pub(super) type Product = fn(&mut Layers, &str, &Linear) -> Value;

pub(super) const FLOAT_PRODUCT: Product = |layers, input, layer| layers.linear(input, layer);

pub(super) struct Layers<'a> {
    pub graph: &'a mut GraphWriter,
    pub weights: &'a Weights,
    pub config: &'a Transformer,
    pub model_name: &'a str,
}

impl Layers<'_> {
    pub(super) fn table(&mut self, name: &str, rows: usize) -> Result<Value> {
        let shape = [rows, self.config.width];
        if rows <= ROWS_AT_ONCE {
            return Ok(self.graph.floats(&self.weights.read(name, &shape)?, &shape));
        }
        let parts = (0..rows).step_by(ROWS_AT_ONCE).map(|first| {
            let last = rows.min(first + ROWS_AT_ONCE);
            self.weights
                .read_part(name, &shape, first * shape[1]..last * shape[1])
        });
        self.graph.floats_in_parts(parts, &shape)
    }

    /// A layer norm's scale and shift.
    pub(super) fn norm_weights(&self, name: &str) -> Result<(Vec<f32>, Vec<f32>)> {
        let read = |part: &str| {
            self.weights
                .read(&format!("{name}.{part}"), &[self.config.width])
        };
        Ok((read("weight")?, read("bias")?))
    }

    pub(super) fn norm(&mut self, input: &str, name: &str) -> Result<Value> {
        let (scale, shift) = self.norm_weights(name)?;
        Ok(self.norm_with(input, &scale, &shift))
    }

    pub(super) fn norm_with(&mut self, input: &str, scale: &[f32], shift: &[f32]) -> Value {
        let (scale, shift) = (self.graph.vector(scale), self.graph.vector(shift));
        let epsilon = Attribute::of_float("epsilon", self.config.epsilon);
        self.graph
            .op_with("LayerNormalization", &[input, &scale, &shift], &[epsilon])
    }

    pub(super) fn linear(&mut self, input: &str, layer: &Linear) -> Value {
        let shape = [layer.inputs(), layer.outputs()];
        let bias = self.graph.vector(&layer.bias);
        let weight = self.graph.floats(&layer.transposed(), &shape);
        let product = self.graph.op("MatMul", &[input, &weight]);
        self.graph.op("Add", &[&product, &bias])
    }

    pub(super) fn square_layer(&self, name: &str) -> Result<Linear> {
        Linear::read(self.weights, name, self.config.width, self.config.width)
    }

    fn activation(&mut self, input: &str) -> Result<Value> {
        Ok(match self.config.activation.as_str() {
            "gelu_pytorch_tanh" | "gelu_new" | "gelu_fast" => {
                self.graph.op("ms.FastGelu", &[input])
            }
            "gelu" => self.graph.op("ms.Gelu", &[input]),
            "quick_gelu" => self.graph.op_with(
                "ms.QuickGelu",
                &[input],
                &[Attribute::of_float("alpha", 1.702)],
            ),
            other => {
                let reason = format!("its activation `{other}` is no kind of GELU that can be run");
                return Err(Error::unsupported(self.model_name, reason));
            }
        })
    }

    /// `input + mlp(norm(input))`.
    pub(super) fn mlp(
        &mut self,
        input: &str,
        norm: &str,
        mlp: &str,
        product: Product,
    ) -> Result<Value> {
        let Transformer {
            width, mlp_width, ..
        } = *self.config;
        let normed = self.norm(input, norm)?;
        let widen = Linear::read(self.weights, &format!("{mlp}.fc1"), mlp_width, width)?;
        let wide = product(self, &normed, &widen);
        let active = self.activation(&wide)?;
        let narrow = Linear::read(self.weights, &format!("{mlp}.fc2"), width, mlp_width)?;
        let update = product(self, &active, &narrow);
        Ok(self.graph.op("Add", &[input, &update]))
    }

    /// The query, key and value layers of a block as one.
    pub(super) fn attention_inputs(&self, block: &str) -> Result<Linear> {
        let [query, key, value] = ["q", "k", "v"]
            .map(|part| self.square_layer(&format!("{block}.self_attn.{part}_proj")));
        Ok(query?.stack(key?).stack(value?))
    }

    pub(super) fn split_in_three(&mut self, input: &str) -> [Value; 3] {
        let attributes = [
            Attribute::of_int("axis", -1),
            Attribute::of_int("num_outputs", 3),
        ];
        self.graph.node("Split", &[input], &attributes)
    }

    fn block(&mut self, input: &str, block: &str, causal: bool, needed: Needed) -> Result<Value> {
        let normed = self.norm(input, &format!("{block}.layer_norm1"))?;
        let projected = self.linear(&normed, &self.attention_inputs(block)?);
        let [query, key, value] = self.split_in_three(&projected);
        let [query, input] = [&query, input].map(|tokens| match needed {
            Needed::All => tokens.to_owned(),
            Needed::First => self.graph.slice(tokens, 1, 0, 1),
            Needed::Last => self.graph.slice(tokens, 1, -1, i64::MAX),
        });
        // The last token may see all the others, so on its own it needs no mask.
        let masked = causal && matches!(needed, Needed::All);
        let attributes = [
            Attribute::of_int("num_heads", self.config.heads as i64),
            Attribute::of_int("unidirectional", masked.into()),
        ];
        let mixed = self.graph.op_with(
            "ms.MultiHeadAttention",
            &[&query, &key, &value],
            &attributes,
        );
        let update = self.linear(
            &mixed,
            &self.square_layer(&format!("{block}.self_attn.out_proj"))?,
        );
        let attended = self.graph.op("Add", &[&input, &update]);
        self.mlp(
            &attended,
            &format!("{block}.layer_norm2"),
            &format!("{block}.mlp"),
            FLOAT_PRODUCT,
        )
    }

    /// All blocks of the tower with the prefix `tower`.
    pub(super) fn encoder(
        &mut self,
        mut tokens: Value,
        tower: &str,
        causal: bool,
        needed: Needed,
    ) -> Result<Value> {
        for index in 0..self.config.layers {
            let needed = if index + 1 == self.config.layers {
                needed
            } else {
                Needed::All
            };
            tokens = self.block(
                &tokens,
                &format!("{tower}.encoder.layers.{index}"),
                causal,
                needed,
            )?;
        }
        Ok(tokens)
    }
}
