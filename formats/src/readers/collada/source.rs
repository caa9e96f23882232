//! The arrays that faces and skins index.

use std::collections::HashMap;
use std::rc::Rc;

use super::document::Element;
use crate::context::Context;
use crate::error::Result;

/// Rows of numbers.
pub(super) struct Source {
    numbers: Vec<f64>,
    start: usize,
    stride: usize,
}

impl Source {
    pub fn len(&self) -> usize {
        self.numbers.len().saturating_sub(self.start) / self.stride
    }

    /// The first `N` numbers of a row.
    pub fn row<const N: usize>(&self, index: i64) -> Option<[f64; N]> {
        let offset = usize::try_from(index).ok()?.checked_mul(self.stride)?;
        let rest = self.numbers.get(offset.checked_add(self.start)?..)?;
        rest.first_chunk().copied().filter(|_| N <= self.stride)
    }
}

/// The sources of one mesh or skin, each parsed once.
pub(super) struct Sources<'d> {
    /// These go before the file's others, since exporters repeat an id in each mesh.
    own: HashMap<String, Element<'d>>,
    parsed: HashMap<usize, Rc<Source>>,
}

impl<'d> Sources<'d> {
    pub fn of(owner: Element<'d>) -> Self {
        let with_id = |source: Element<'d>| Some((source.attribute("id")?, source));
        Self {
            own: owner.all("source").filter_map(with_id).collect(),
            parsed: HashMap::new(),
        }
    }

    /// The `<source>` that an `<input>` names.
    pub fn element(&self, input: Element<'d>) -> Option<Element<'d>> {
        let url = input.attribute("source")?;
        let own = self.own.get(url.trim_start_matches('#')).copied();
        own.or_else(|| input.find("source", &url))
    }

    /// None if the file lacks it.
    pub fn get(&mut self, input: Element<'d>, cx: &mut Context) -> Result<Option<Rc<Source>>> {
        let Some(source) = self.element(input) else {
            return Ok(None);
        };
        if let Some(known) = self.parsed.get(&source.index) {
            return Ok(Some(known.clone()));
        }
        let accessor = source.at("technique_common/accessor");
        let own_array = source.at("float_array").or_else(|| source.at("int_array"));
        let Some(array) = own_array.or_else(|| accessor?.follow("source", "float_array")) else {
            return Ok(None);
        };
        let stated = |name| accessor?.count(name);
        let parameters = accessor.map_or(3, |accessor| accessor.all("param").count());
        let parsed = Rc::new(Source {
            numbers: array.numbers(cx)?,
            start: stated("offset").unwrap_or(0),
            stride: stated("stride").unwrap_or(parameters).max(1),
        });
        self.parsed.insert(source.index, parsed.clone());
        Ok(Some(parsed))
    }
}

/// The first `<input>` of an element with this meaning.
pub(super) fn input<'d>(owner: Element<'d>, semantic: &str) -> Option<Element<'d>> {
    owner
        .all("input")
        .find(|input| input.has("semantic", semantic))
}

pub(super) fn offset(input: Element) -> usize {
    input.count("offset").unwrap_or(0)
}

/// How many indices each corner has.
pub(super) fn indices_per_corner(owner: Element) -> usize {
    owner.all("input").map(offset).max().unwrap_or(0) + 1
}
