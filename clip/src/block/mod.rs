//! `shapeclip.Block`: one block of an int8 tower, for CPUs with AVX-512 and VNNI. It uses AMX too, if there is any.
//!
//! The graph defines this operator by ONNX Runtime's own (`models/src/graph/int8.rs`), and those run
//! on any other CPU. The arithmetic here is the same, so the two differ only as rounding makes one CPU
//! differ from another. It is faster because it fetches weights ahead of their use, and keeps what lies
//! between the products in the cache.
#![allow(
    clippy::needless_range_loop,
    reason = "plain loops are what the compiler keeps in registers"
)]

mod amx;
mod attention;
mod lanes;
mod product;
mod tokens;

use std::{collections::HashMap, sync::Arc};

use memmap2::MmapMut;
use ort::operator::{
    BoxedKernel, ComputeContext, KernelContext, Operator, OperatorInput, OperatorOutput,
};
use ort::value::{
    DynTensorValueType,
    TensorElementType::{Float32, Int8, Int64},
};
use parking_lot::Mutex;

use self::{
    lanes::{PANEL, Panels},
    product::Product,
    tokens::{Bytes, Norm},
};

/// The node's inputs: tokens, attention bias and two constants of the definition. Then come a norm's
/// two tensors, three for each of attention's two products, and the same again for the MLP.
const NORMS: [usize; 2] = [4, 12];
const PRODUCTS: [usize; 4] = [6, 9, 14, 17];
const INPUTS: usize = 20;

/// Each block's packed weights by its node's name, for all sessions of one tower.
#[derive(Default)]
pub(crate) struct PackedBlocks(Mutex<HashMap<String, Arc<Weights>>>);

/// The operator for one session.
pub(crate) struct Block {
    packed: Arc<PackedBlocks>,
    scratch: Arc<Mutex<Scratch>>,
}

struct Weights {
    norms: [Norm; 2],
    products: [Product; 4],
    /// Those of all four products, in the order of their use.
    bytes: MmapMut,
}

/// Kept from run to run, since fresh memory has to be cleared.
#[derive(Default)]
struct Scratch {
    tokens: Panels,
    narrow: Panels,
    wide: Panels,
    bytes: Bytes,
}

impl Block {
    /// `None` if this CPU lacks the instructions.
    pub fn for_this_cpu(packed: &Arc<PackedBlocks>) -> Option<Self> {
        has_vnni().then(|| Self {
            packed: Arc::clone(packed),
            scratch: Arc::default(),
        })
    }
}

fn has_vnni() -> bool {
    is_x86_feature_detected!("avx512f")
        && is_x86_feature_detected!("avx512bw")
        && is_x86_feature_detected!("avx512vnni")
}

impl Operator for Block {
    type Kernel<'attr> = BoxedKernel<'attr>;

    fn name(&self) -> &str {
        "Block"
    }

    fn inputs(&self) -> impl IntoIterator<Item = OperatorInput> {
        (0..INPUTS).map(|index| match index {
            2 => OperatorInput::required(Int64),
            _ if PRODUCTS.contains(&index) => OperatorInput::required(Int8),
            _ => OperatorInput::required(Float32),
        })
    }

    fn outputs(&self) -> impl IntoIterator<Item = OperatorOutput> {
        [OperatorOutput::required(Float32)]
    }

    fn create_kernel<'attr>(
        &self,
        node: &KernelContext<'attr>,
    ) -> ort::Result<Self::Kernel<'attr>> {
        let (mut packed, name) = (self.packed.0.lock(), node.node_name()?);
        let weights = match packed.get(&name) {
            Some(weights) => Arc::clone(weights),
            // SAFETY, here and below: only `for_this_cpu` makes a `Block`.
            None => Arc::new(unsafe { Weights::pack(node) }?),
        };
        packed.insert(name, Arc::clone(&weights));
        let scratch = Arc::clone(&self.scratch);
        Ok(Box::new(move |run: &ComputeContext| unsafe {
            weights.compute(run, &mut scratch.lock())
        }))
    }
}

fn malformed() -> ort::Error {
    ort::Error::new("a Block node is malformed")
}

impl Weights {
    #[target_feature(enable = "avx512f,avx512bw,avx512vnni")]
    fn pack(node: &KernelContext<'_>) -> ort::Result<Self> {
        let tensor = |index| node.constant_input::<DynTensorValueType>(index);
        let floats =
            |index| Ok::<_, ort::Error>(tensor(index)?.try_extract_tensor::<f32>()?.1.to_vec());
        let epsilon = node.get("epsilon").ok_or_else(malformed)?;
        let norm =
            |index| Ok::<_, ort::Error>(Norm::new(&floats(index)?, &floats(index + 1)?, epsilon));
        let (width, mlp_width) = (floats(NORMS[0])?.len(), floats(PRODUCTS[2] + 1)?.len());
        let sides = [
            (width, 3 * width),
            (width, width),
            (width, mlp_width),
            (mlp_width, width),
        ];

        let size: usize = sides.iter().map(|(inputs, outputs)| inputs * outputs).sum();
        let mut bytes =
            MmapMut::map_anon(size).map_err(|error| ort::Error::new(error.to_string()))?;
        // Each weight is read once a run, so without huge pages there is a TLB miss every 4 kB.
        #[cfg(target_os = "linux")]
        let _ = bytes.advise(memmap2::Advice::HugePage);
        let (mut products, mut start) = (Vec::new(), 0);
        for (index, (inputs, outputs)) in PRODUCTS.into_iter().zip(sides) {
            let (matrix, scales, bias) = (tensor(index)?, floats(index + 1)?, floats(index + 2)?);
            let matrix = matrix.try_extract_tensor::<i8>()?.1;
            if [matrix.len(), scales.len(), bias.len()] != [inputs * outputs, outputs, outputs]
                || !outputs.is_multiple_of(PANEL)
            {
                return Err(malformed());
            }
            products.push(Product::pack(matrix, &scales, &bias, &mut bytes, start));
            start += matrix.len();
        }
        Ok(Self {
            norms: [norm(NORMS[0])?, norm(NORMS[1])?],
            products: products.try_into().map_err(|_| malformed())?,
            bytes,
        })
    }

    #[target_feature(enable = "avx512f,avx512bw,avx512vnni")]
    fn compute(&self, run: &ComputeContext, scratch: &mut Scratch) -> ort::Result<()> {
        let input = |index| run.input(index)?.ok_or_else(malformed);
        let (given, bias) = (input(0)?, input(1)?);
        let (shape, given) = given.try_extract_tensor::<f32>()?;
        let (bias, width) = (bias.try_extract_tensor::<f32>()?.1, self.norms[0].width());
        let count = given.len() / width;
        if count == 0 || given.len() != count * width || bias.len() != count * count {
            return Err(malformed());
        }
        let Scratch {
            tokens,
            narrow,
            wide,
            bytes,
        } = scratch;
        let [project, output, widen, shrink] = &self.products;
        tokens.read_rows(given, width);

        self.norms[0].apply(tokens, narrow);
        bytes.quantise(narrow, false);
        project.apply(&self.bytes, bytes, wide, run, |_| {})?;
        // All rows of the bias are the same.
        attention::attend(wide, &bias[..count], narrow, run)?;
        bytes.quantise(narrow, false);
        output.apply(&self.bytes, bytes, narrow, run, |_| {})?;
        tokens::add(tokens, narrow);

        self.norms[1].apply(tokens, narrow);
        bytes.quantise(narrow, false);
        widen.apply(&self.bytes, bytes, wide, run, |panel| tokens::gelu(panel))?;
        bytes.quantise(wide, true);
        shrink.apply(&self.bytes, bytes, narrow, run, |_| {})?;
        tokens::add(tokens, narrow);

        let mut result = run.output(0, shape.clone())?.ok_or_else(malformed)?;
        tokens.write_rows(result.try_extract_tensor_mut::<f32>()?.1);
        Ok(())
    }
}
