//! The operators that this crate adds to ONNX Runtime's.

use ort::operator::OperatorDomain;

use crate::merge::MergeTokens;

/// What the sessions of one tower share of them.
#[derive(Clone, Default)]
pub(crate) struct Operators {
    /// Leaves the blocks to ONNX Runtime on every CPU.
    pub plain_blocks: bool,
    #[cfg(target_arch = "x86_64")]
    packed: std::sync::Arc<crate::block::PackedBlocks>,
}

impl Operators {
    pub fn for_a_session(&self) -> ort::Result<OperatorDomain> {
        let domain = OperatorDomain::new("shapeclip")?.add(MergeTokens)?;
        #[cfg(target_arch = "x86_64")]
        if let Some(block) = crate::block::Block::for_this_cpu(&self.packed)
            && !self.plain_blocks
        {
            return domain.add(block);
        }
        Ok(domain)
    }
}
