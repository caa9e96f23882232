//! The XML of a Collada file as a tree, with its elements found by id.

use std::borrow::Cow;
use std::collections::HashMap;

use quick_xml::Reader;
use quick_xml::escape::resolve_predefined_entity;
use quick_xml::events::{BytesStart, Event};

use crate::context::Context;
use crate::error::{Error, Result};
use crate::text::{self, xml::attribute};

struct Stored<'a> {
    tag: BytesStart<'a>,
    text: Cow<'a, str>,
    children: Vec<usize>,
    offset: usize,
}

pub(super) struct Document<'a> {
    xml: &'a str,
    elements: Vec<Stored<'a>>,
    /// By the element's name too, since exporters give one id to a node and to its geometry.
    by_id: HashMap<(String, String), usize>,
}

#[derive(Clone, Copy)]
pub(super) struct Element<'d> {
    document: &'d Document<'d>,
    pub index: usize,
}

impl<'a> Document<'a> {
    pub fn parse(xml: &'a str, cx: &mut Context) -> Result<Self> {
        let mut document = Self {
            xml,
            elements: Vec::new(),
            by_id: HashMap::new(),
        };
        let mut reader = Reader::from_str(xml);
        let config = reader.config_mut();
        config.expand_empty_elements = true;
        config.allow_dangling_amp = true;
        let mut open: Vec<usize> = Vec::new();
        loop {
            let event = reader.read_event();
            let offset = reader.buffer_position() as usize;
            let text: Cow<str> = match event {
                Ok(Event::Start(tag)) => {
                    let index = document.add(tag, offset, open.last().copied(), cx)?;
                    open.push(index);
                    continue;
                }
                Ok(Event::End(_)) => {
                    open.pop();
                    if open.is_empty() {
                        return Ok(document);
                    }
                    continue;
                }
                Ok(Event::Text(text)) => text.into_inner(),
                Ok(Event::CData(text)) => text.into_inner(),
                Ok(Event::GeneralRef(name)) => match name.resolve_char_ref() {
                    Ok(Some(character)) => character.to_string().into(),
                    _ => resolve_predefined_entity(&name).unwrap_or_default().into(),
                },
                Ok(Event::Eof) | Err(quick_xml::Error::Syntax(_)) => {
                    return Err(document.locate(Error::truncated("its XML stops early"), offset));
                }
                Ok(_) => continue,
                Err(error) => {
                    return Err(document.locate(Error::malformed(error.to_string()), offset));
                }
            };
            if let Some(&parent) = open.last() {
                let parent = &mut document.elements[parent];
                if parent.children.is_empty() {
                    parent.text += text;
                }
            }
        }
    }

    fn add(
        &mut self,
        tag: BytesStart<'a>,
        offset: usize,
        parent: Option<usize>,
        cx: &mut Context,
    ) -> Result<usize> {
        let index = self.elements.len();
        cx.spend_memory(2 * size_of::<Stored>())?;
        if index.is_multiple_of(4096) {
            cx.check_stop()?;
        }
        if let Some(id) = attribute(&tag, "id") {
            let name = tag.local_name().into_inner().to_owned();
            self.by_id.entry((name, id)).or_insert(index);
        }
        if let Some(parent) = parent {
            self.elements[parent].children.push(index);
        }
        self.elements.push(Stored {
            tag,
            text: Cow::Borrowed(""),
            children: Vec::new(),
            offset,
        });
        Ok(index)
    }

    pub fn root(&self) -> Element<'_> {
        Element {
            document: self,
            index: 0,
        }
    }

    fn locate(&self, error: Error, offset: usize) -> Error {
        error.at_line(text::line_at(self.xml.as_bytes(), offset))
    }
}

impl<'d> Element<'d> {
    fn stored(self) -> &'d Stored<'d> {
        &self.document.elements[self.index]
    }

    pub fn name(self) -> &'d str {
        self.stored().tag.local_name().into_inner()
    }

    pub fn text(self) -> &'d str {
        self.stored().text.trim()
    }

    pub fn attribute(self, name: &str) -> Option<String> {
        attribute(&self.stored().tag, name)
    }

    pub fn has(self, attribute: &str, value: &str) -> bool {
        self.attribute(attribute).is_some_and(|own| own == value)
    }

    /// An attribute that is a count or an offset.
    pub fn count(self, name: &str) -> Option<usize> {
        let count: u32 = self.attribute(name)?.trim().parse().ok()?;
        Some(count as usize)
    }

    pub fn children(self) -> impl DoubleEndedIterator<Item = Self> {
        let children = self.stored().children.iter();
        children.map(move |&index| Self { index, ..self })
    }

    pub fn all(self, name: &'static str) -> impl DoubleEndedIterator<Item = Self> {
        self.children().filter(move |child| child.name() == name)
    }

    /// The first element at a path such as `asset/up_axis`.
    pub fn at(self, path: &'static str) -> Option<Self> {
        path.split('/')
            .try_fold(self, |element, name| element.all(name).next())
    }

    /// The element of this name that `url` points to, anywhere in the file.
    pub fn find(self, name: &str, url: &str) -> Option<Self> {
        let id = url.strip_prefix('#').unwrap_or(url);
        let by_id = |id: &str| self.document.by_id.get(&(name.into(), id.into()));
        let decoded = || by_id(&percent_encoding::percent_decode_str(id).decode_utf8_lossy());
        let index = *by_id(id).or_else(decoded)?;
        Some(Self { index, ..self })
    }

    /// The element of this name that one of this element's attributes points to.
    pub fn follow(self, attribute: &str, name: &str) -> Option<Self> {
        self.find(name, &self.attribute(attribute)?)
    }

    pub fn numbers(self, cx: &mut Context) -> Result<Vec<f64>> {
        self.list("a number", text::number, cx)
    }

    /// Exporters write -1 for a corner without a texture coordinate.
    pub fn indices(self, cx: &mut Context) -> Result<Vec<i64>> {
        self.list("an index", text::integer, cx)
    }

    fn list<T>(
        self,
        expected: &str,
        parse: fn(&[u8]) -> Option<T>,
        cx: &mut Context,
    ) -> Result<Vec<T>> {
        let words = self.text().split_ascii_whitespace();
        let count = words.clone().count();
        cx.spend_memory((count * 8).max(self.text().len()) as u64)?;
        let mut values = Vec::with_capacity(count);
        for word in words.map(str::as_bytes) {
            let fault = || format!("holds {} in place of {expected}", text::quoted(word));
            values.push(parse(word).ok_or_else(|| self.fault(&fault()))?);
        }
        Ok(values)
    }

    pub fn locate(self, error: Error) -> Error {
        self.document.locate(error, self.stored().offset)
    }

    pub fn fault(self, detail: &str) -> Error {
        self.locate(Error::malformed(format!("a <{}> {detail}", self.name())))
    }
}
