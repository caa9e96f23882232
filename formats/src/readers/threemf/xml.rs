//! Walks the tags of one XML part of a 3MF package.

use quick_xml::Reader;
use quick_xml::events::{BytesStart, Event};

use crate::error::{Error, Result};
use crate::text;

pub(super) struct Tag<'a>(BytesStart<'a>);

impl Tag<'_> {
    /// The name without its namespace prefix.
    pub fn name(&self) -> &str {
        self.0.local_name().into_inner()
    }

    /// The attributes with these names, whatever their prefix, not unescaped.
    #[inline]
    pub fn raw<const N: usize>(&self, names: [&str; N]) -> Result<[Option<&str>; N]> {
        let mut values = [None; N];
        for attribute in self.0.attributes().with_checks(false) {
            let attribute = attribute.map_err(|error| Error::malformed(error.to_string()))?;
            let name = attribute.key.local_name().into_inner();
            let place = names.iter().position(|&wanted| wanted == name);
            if let (Some(place), std::borrow::Cow::Borrowed(value)) = (place, attribute.value) {
                values[place] = Some(value);
            }
        }
        Ok(values)
    }

    /// One attribute as text.
    pub fn text(&self, name: &str) -> Option<String> {
        text::xml::attribute(&self.0, name)
    }

    pub fn id(&self, name: &str) -> Option<usize> {
        id(self.text(name).as_deref())
    }

    pub fn lacks(&self, what: &str) -> Error {
        Error::malformed(format!("a <{}> lacks {what}", self.name()))
    }
}

#[inline]
pub(super) fn id(value: Option<&str>) -> Option<usize> {
    value?.trim().parse().ok()
}

#[inline]
pub(super) fn number(value: Option<&str>) -> Option<f64> {
    text::number(text::trim(value?.as_bytes()))
}

/// Calls `visit` with each opening tag and its depth, where the outermost is 0.
pub(super) fn walk(bytes: &[u8], mut visit: impl FnMut(&Tag, usize) -> Result<()>) -> Result<()> {
    let decoded = text::decode(bytes);
    let xml = text::string(&decoded);
    let mut reader = Reader::from_str(&xml);
    let mut depth = 0_usize;
    loop {
        let step = match reader.read_event() {
            Ok(Event::Start(tag)) => {
                depth += 1;
                visit(&Tag(tag), depth - 1)
            }
            Ok(Event::Empty(tag)) => visit(&Tag(tag), depth),
            Ok(Event::End(_)) => {
                depth = depth.saturating_sub(1);
                Ok(())
            }
            Ok(Event::Eof) if depth == 0 => return Ok(()),
            Ok(Event::Eof) | Err(quick_xml::Error::Syntax(_)) => {
                Err(Error::truncated("its XML stops early"))
            }
            Ok(_) => Ok(()),
            Err(error) => Err(Error::malformed(error.to_string())),
        };
        let line = || text::line_at(xml.as_bytes(), reader.buffer_position() as usize);
        step.map_err(|error| error.at_line(line()))?;
    }
}
