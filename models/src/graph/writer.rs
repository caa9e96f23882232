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
    functions: Vec<proto::Function>,
    /// This counts all that were ever added, folded ones included, so that names stay unique.
    node_count: usize,
    data: File,
    data_path: PathBuf,
    /// The name by which the graph will find the weights.
    data_name: String,
    data_bytes: usize,
    /// The first failed write. It is reported at the end, so that adding a constant cannot fail.
    written: io::Result<()>,
}

/// How much a graph held at some time.
pub(super) struct Mark {
    nodes: usize,
    constants: usize,
}

impl GraphWriter {
    pub(super) fn create(data_path: &Path, data_name: String) -> Result<Self> {
        Ok(Self {
            graph: proto::Graph::default(),
            functions: Vec::new(),
            node_count: 0,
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
        let name = format!("{op}_{}", self.node_count);
        self.node_count += 1;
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

    /// Where a stretch for [`Self::fold`] starts.
    pub(super) fn mark(&self) -> Mark {
        Mark {
            nodes: self.graph.node.len(),
            constants: self.graph.initializer.len(),
        }
    }

    /// Replaces the nodes since `mark` by one of the operator `op`, which gives the last one's output.
    /// It takes `inputs`, and then the stretch's constants in their order. The first stretch becomes the
    /// operator's definition, so all must have the same nodes.
    pub(super) fn fold(
        &mut self,
        mark: Mark,
        op: &str,
        inputs: &[&str],
        attributes: &[Attribute],
    ) -> Value {
        let body = self.graph.node.split_off(mark.nodes);
        let constants = self.graph.initializer[mark.constants..].iter();
        let constants = constants.map(|tensor| tensor.name.clone());
        let inputs = Vec::from_iter(
            inputs
                .iter()
                .map(|&input| input.to_owned())
                .chain(constants),
        );
        let output = self.op_with(
            op,
            &Vec::from_iter(inputs.iter().map(String::as_str)),
            attributes,
        );
        let call = &self.graph.node[mark.nodes];
        if !self
            .functions
            .iter()
            .any(|known| known.name == call.op_type)
        {
            self.functions.push(proto::Function {
                name: call.op_type.clone(),
                domain: call.domain.clone(),
                input: inputs,
                output: body
                    .last()
                    .map(|node| node.output.clone())
                    .unwrap_or_default(),
                attribute: Vec::from_iter(attributes.iter().map(|each| each.name.clone())),
                opset_import: operator_sets(&body),
                node: body,
            });
        }
        output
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
        self.constant(DataType::Float, shape, bytes_of(values))
    }

    /// A large constant, of which only one part at a time is in memory.
    pub(super) fn floats_in_parts(
        &mut self,
        parts: impl Iterator<Item = Result<Vec<f32>>>,
        shape: &[usize],
    ) -> Result<Value> {
        let offset = self.data_bytes;
        for part in parts {
            self.append(&bytes_of(&part?));
        }
        Ok(self.appended_constant(DataType::Float, shape, offset))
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
        bytes: Vec<u8>,
    ) -> Value {
        if bytes.len() <= INLINE_BYTES {
            let tensor = proto::Tensor {
                raw_data: Some(bytes),
                ..Default::default()
            };
            return self.declare(tensor, data_type, shape);
        }
        let offset = self.data_bytes;
        self.append(&bytes);
        self.appended_constant(data_type, shape, offset)
    }

    fn append(&mut self, bytes: &[u8]) {
        self.data_bytes += bytes.len();
        if self.written.is_ok() {
            self.written = self.data.write_all(bytes);
        }
    }

    /// The constant that fills the weights file from `offset` on.
    fn appended_constant(&mut self, data_type: DataType, shape: &[usize], offset: usize) -> Value {
        let place = [
            ("location", self.data_name.clone()),
            ("offset", offset.to_string()),
            ("length", (self.data_bytes - offset).to_string()),
        ];
        let entries = place.map(|(key, value)| proto::Entry {
            key: key.to_owned(),
            value,
        });
        self.append(&vec![
            0;
            self.data_bytes.next_multiple_of(PAGE_BYTES)
                - self.data_bytes
        ]);
        let tensor = proto::Tensor {
            external_data: entries.into(),
            data_location: 1,
            ..Default::default()
        };
        self.declare(tensor, data_type, shape)
    }

    fn declare(&mut self, content: proto::Tensor, data_type: DataType, shape: &[usize]) -> Value {
        let name = format!("constant_{}", self.graph.initializer.len());
        self.graph.initializer.push(proto::Tensor {
            dims: shape.iter().map(|&side| side as i64).collect(),
            data_type: data_type as i32,
            name: name.clone(),
            ..content
        });
        name
    }

    /// Completes the weights file, and returns the content of the `.onnx` file.
    pub(super) fn finish(mut self, name: &str) -> Result<Vec<u8>> {
        self.written
            .and_then(|()| self.data.sync_all())
            .map_err(Error::writing(&self.data_path))?;
        self.graph.name = name.to_owned();
        let defined = self.functions.iter().flat_map(|function| &function.node);
        let model = proto::Model {
            ir_version: 8,
            producer_name: "shapeclip".to_owned(),
            opset_import: operator_sets(self.graph.node.iter().chain(defined)),
            graph: Some(self.graph),
            functions: self.functions,
        };
        Ok(model.encode_to_vec())
    }
}

fn operator_sets<'a>(nodes: impl IntoIterator<Item = &'a proto::Node>) -> Vec<proto::OperatorSet> {
    let domains = BTreeSet::from_iter(nodes.into_iter().map(|node| node.domain.clone()));
    let set = |domain: String| proto::OperatorSet {
        version: if domain.is_empty() { 18 } else { 1 },
        domain,
    };
    domains.into_iter().map(set).collect()
}

fn bytes_of(values: &[f32]) -> Vec<u8> {
    values
        .iter()
        .flat_map(|value| value.to_le_bytes())
        .collect()
}
