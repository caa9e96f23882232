//! Collects a graph's nodes, and streams its weights to a file beside it.

use std::collections::BTreeSet;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use prost::Message;

use super::proto::{self, Attribute, DataType, ValueInfo};
use crate::{Error, Result};

const MICROSOFT: &str = "com.microsoft";
/// Shape inference needs small constants inside the graph.
const INLINE_BYTES: usize = 4096;
/// ONNX Runtime maps weights into memory where they start on a page.
const PAGE_BYTES: usize = 4096;

/// The name of a tensor in the graph.
pub(super) type Value = String;

pub(super) struct GraphWriter {
    graph: proto::Graph,
    data: File,
    data_path: PathBuf,
    /// The name by which the graph will find the weights.
    data_name: String,
    data_bytes: usize,
    /// The first failed write. It is reported at the end, so that adding a constant cannot fail.
    written: io::Result<()>,
}

impl GraphWriter {
    pub(super) fn create(data_path: &Path, data_name: String) -> Result<Self> {
        Ok(Self {
            graph: proto::Graph::default(),
            data: File::create(data_path).map_err(Error::writing(data_path))?,
            data_path: data_path.to_owned(),
            data_name,
            data_bytes: 0,
            written: Ok(()),
        })
    }

    pub(super) fn input(
        &mut self,
        name: &str,
        data_type: DataType,
        shape: &[Option<usize>],
    ) -> Value {
        self.graph
            .input
            .push(ValueInfo::new(name, data_type, shape));
        name.to_owned()
    }

    /// Declares `value` to be the embedding.
    pub(super) fn output(&mut self, name: &str, value: &str, size: usize) {
        self.reshape(value, &[1, size as i64]);
        if let Some(node) = self.graph.node.last_mut() {
            node.output = vec![name.to_owned()];
        }
        self.graph.output.push(ValueInfo::new(
            name,
            DataType::Float,
            &[Some(1), Some(size)],
        ));
    }

    /// Adds a node with `N` outputs. An operator that is not ONNX's own is written `domain.Name`,
    /// with `ms` for ONNX Runtime's.
    pub(super) fn node<const N: usize>(
        &mut self,
        op: &str,
        inputs: &[&str],
        attributes: &[Attribute],
    ) -> [Value; N] {
        let (domain, op) = match op.split_once('.') {
            Some(("ms", op)) => (MICROSOFT, op),
            other => other.unwrap_or(("", op)),
        };
        let name = format!("{op}_{}", self.graph.node.len());
        let outputs = std::array::from_fn(|index| format!("{name}_{index}"));
        self.graph.node.push(proto::Node {
            input: inputs.iter().map(|&input| input.to_owned()).collect(),
            output: outputs.to_vec(),
            name,
            op_type: op.to_owned(),
            attribute: attributes.to_vec(),
            domain: domain.to_owned(),
        });
        outputs
    }

    pub(super) fn op_with(&mut self, op: &str, inputs: &[&str], attributes: &[Attribute]) -> Value {
        let [output] = self.node(op, inputs, attributes);
        output
    }

    pub(super) fn op(&mut self, op: &str, inputs: &[&str]) -> Value {
        self.op_with(op, inputs, &[])
    }

    pub(super) fn reshape(&mut self, value: &str, shape: &[i64]) -> Value {
        let shape = self.ints(shape);
        self.op("Reshape", &[value, &shape])
    }

    pub(super) fn transpose(&mut self, value: &str, order: &[i64]) -> Value {
        self.op_with("Transpose", &[value], &[Attribute::of_ints("perm", order)])
    }

    /// A negative position counts from the end.
    pub(super) fn slice(&mut self, value: &str, axis: i64, start: i64, end: i64) -> Value {
        let [start, end, axis] = [start, end, axis].map(|number| self.ints(&[number]));
        self.op("Slice", &[value, &start, &end, &axis])
    }

    pub(super) fn floats(&mut self, values: &[f32], shape: &[usize]) -> Value {
        self.constant(
            DataType::Float,
            shape,
            values
                .iter()
                .flat_map(|value| value.to_le_bytes())
                .collect(),
        )
    }

    pub(super) fn vector(&mut self, values: &[f32]) -> Value {
        self.floats(values, &[values.len()])
    }

    pub(super) fn ints(&mut self, values: &[i64]) -> Value {
        let bytes = values
            .iter()
            .flat_map(|value| value.to_le_bytes())
            .collect();
        self.constant(DataType::Int64, &[values.len()], bytes)
    }

    pub(super) fn constant(
        &mut self,
        data_type: DataType,
        shape: &[usize],
        mut bytes: Vec<u8>,
    ) -> Value {
        let name = format!("constant_{}", self.graph.initializer.len());
        let mut tensor = proto::Tensor {
            dims: shape.iter().map(|&side| side as i64).collect(),
            data_type: data_type as i32,
            name: name.clone(),
            ..Default::default()
        };
        if bytes.len() <= INLINE_BYTES {
            tensor.raw_data = Some(bytes);
        } else {
            let place = [
                ("location", self.data_name.clone()),
                ("offset", self.data_bytes.to_string()),
                ("length", bytes.len().to_string()),
            ];
            tensor.external_data = place
                .map(|(key, value)| proto::Entry {
                    key: key.to_owned(),
                    value,
                })
                .into();
            tensor.data_location = 1;
            bytes.resize(bytes.len().next_multiple_of(PAGE_BYTES), 0);
            self.data_bytes += bytes.len();
            if self.written.is_ok() {
                self.written = self.data.write_all(&bytes);
            }
        }
        self.graph.initializer.push(tensor);
        name
    }

    /// Completes the weights file, and returns the content of the `.onnx` file.
    pub(super) fn finish(mut self, name: &str) -> Result<Vec<u8>> {
        self.written
            .and_then(|()| self.data.sync_all())
            .map_err(Error::writing(&self.data_path))?;
        self.graph.name = name.to_owned();
        let domains: BTreeSet<_> = self
            .graph
            .node
            .iter()
            .map(|node| node.domain.clone())
            .collect();
        let operator_sets = domains.into_iter().map(|domain| proto::OperatorSet {
            version: if domain.is_empty() { 18 } else { 1 },
            domain,
        });
        let model = proto::Model {
            ir_version: 8,
            producer_name: "shapeclip".to_owned(),
            graph: Some(self.graph),
            opset_import: operator_sets.collect(),
        };
        Ok(model.encode_to_vec())
    }
}
