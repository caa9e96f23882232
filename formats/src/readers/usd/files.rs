//! Parses each layer once, and stacks it with its sublayers.

use std::collections::{HashMap, HashSet};
use std::rc::Rc;

use super::layer::Layer;
use super::location::is_absolute;
use crate::context::Context;
use crate::error::{Cause, Error, Result};

/// A layer and its sublayers, strongest first.
pub(super) type Stack = Rc<[Rc<Layer>]>;

/// Each file is parsed once.
#[derive(Default)]
pub(super) struct Files {
    layers: HashMap<String, Option<Rc<Layer>>>,
    stacks: HashMap<String, Stack>,
    /// The error of the first part that was skipped.
    pub first_skipped: Option<Error>,
}

impl Files {
    /// A scene can do without a library of materials, so a missing part is at first only a warning.
    pub fn skip(&mut self, what: &str, error: Error, cx: &mut Context) {
        cx.warn(format!("{what} is not drawn: {}", error.reason()));
        self.first_skipped.get_or_insert(error);
    }

    /// The stack of a file that the layer `from` names.
    pub fn stack(&mut self, from: &Layer, asset: &str, cx: &mut Context) -> Result<Option<Stack>> {
        let key = from.location.key(asset);
        if let Some(known) = self.stacks.get(&key) {
            return Ok(Some(known.clone()));
        }
        let Some(layer) = self.layer(from, asset, cx)? else {
            return Ok(None);
        };
        let stack = self.with_sublayers(layer, cx)?;
        self.stacks.insert(key, stack.clone());
        Ok(Some(stack))
    }

    pub fn with_sublayers(&mut self, top: Rc<Layer>, cx: &mut Context) -> Result<Stack> {
        let (mut layers, mut seen, mut waiting) = (Vec::new(), HashSet::new(), vec![top]);
        while let Some(layer) = waiting.pop() {
            if seen.insert(Rc::as_ptr(&layer)) {
                for asset in layer.outline.sublayers.iter().rev() {
                    waiting.extend(self.layer(&layer, asset, cx)?);
                }
                layers.push(layer);
            }
        }
        Ok(layers.into())
    }

    fn layer(&mut self, from: &Layer, asset: &str, cx: &mut Context) -> Result<Option<Rc<Layer>>> {
        let key = from.location.key(asset);
        cx.spend_memory(256 + key.len())?;
        if let Some(known) = self.layers.get(&key) {
            return Ok(known.clone());
        }
        cx.check_stop()?;
        // Layers in different folders often share a name, so only an absolute path falls back to its file name.
        let fetched = from.location.fetch(asset, !is_absolute(asset), cx);
        let layer = match fetched.and_then(|(bytes, location)| Layer::parse(bytes, location, cx)) {
            Ok(layer) => Some(Rc::new(layer)),
            Err(error) => match error.cause() {
                Cause::MissingFile { .. } | Cause::Unsupported { .. } => {
                    self.skip(&format!("the layer {key:?}"), error, cx);
                    None
                }
                _ => return Err(error.in_member(&key)),
            },
        };
        self.layers.insert(key, layer.clone());
        Ok(layer)
    }
}
