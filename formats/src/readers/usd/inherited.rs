//! What a prim passes to those under it: its material, its colour and its skeleton.

use super::outline::Name;
use super::stage::{Prim, words_of};
use crate::context::Context;
use crate::error::Result;

const BINDINGS: [&str; 3] = [
    "material:binding:preview",
    "material:binding",
    "material:binding:full",
];

#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub(super) struct Inherited {
    pub material: Option<Name>,
    /// The material goes before those that are bound further down.
    is_forced: bool,
    /// The bits of an even `displayColor`.
    pub color: Option<[u64; 3]>,
    pub skeleton: Option<Name>,
}

impl Inherited {
    /// With what this prim adds.
    pub fn at(&self, prim: &Prim, cx: &mut Context) -> Result<Self> {
        let mut own = self.clone();
        for name in BINDINGS.into_iter().filter(|_| !self.is_forced) {
            if let Some(material) = prim.target(name, cx)? {
                let strength = words_of(prim.field(name, |binding| binding.binding_strength), cx)?;
                own.is_forced = strength.contains(&"strongerThanDescendants".into());
                own.material = Some(material);
                break;
            }
        }
        if prim.type_name() != "Mesh" {
            let color = prim.array("primvars:displayColor", cx)?;
            own.color = color.map(|color| color.map(f64::to_bits)).or(own.color);
        }
        own.skeleton = prim.target("skel:skeleton", cx)?.or(own.skeleton);
        Ok(own)
    }
}
