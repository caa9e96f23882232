//! The header of a PLY file.

use crate::error::{Error, Result};
use crate::scalar::Scalar;
use crate::text::{self, Line, Lines};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Encoding {
    Text,
    Binary { big_endian: bool },
}

pub(super) struct Property {
    /// In lower case.
    pub name: String,
    pub kind: Scalar,
    /// The type of the length, if this is a list.
    pub length: Option<Scalar>,
}

pub(super) struct Element {
    /// In lower case.
    pub name: String,
    pub count: usize,
    pub properties: Vec<Property>,
}

impl Element {
    /// The place of the first property that has one of these names.
    pub fn find(&self, names: &[&str]) -> Option<usize> {
        self.properties
            .iter()
            .position(|property| names.contains(&property.name.as_str()))
    }

    /// The places of all these properties.
    pub fn find_all<const N: usize>(&self, names: [&str; N]) -> Option<[usize; N]> {
        let found = names.iter().map(|name| self.find(&[name]));
        found.collect::<Option<Vec<_>>>()?.try_into().ok()
    }

    pub fn position(&self) -> Result<[usize; 3]> {
        let found = self.find_all(["x", "y", "z"]);
        found.ok_or_else(|| Error::malformed("its vertices have no x, y and z"))
    }
}

pub(super) struct Header<'a> {
    pub encoding: Encoding,
    pub elements: Vec<Element>,
    /// The files that `comment TextureFile` lines name.
    pub textures: Vec<String>,
    /// What follows the header, as text.
    pub lines: Lines<'a>,
    /// What follows the header, as binary data.
    pub data: &'a [u8],
}

fn scalar(name: &str) -> Option<Scalar> {
    Some(match name {
        "char" | "int8" => Scalar::I8,
        "uchar" | "uint8" => Scalar::U8,
        "short" | "int16" => Scalar::I16,
        "ushort" | "uint16" => Scalar::U16,
        "int" | "int32" => Scalar::I32,
        "uint" | "uint32" => Scalar::U32,
        "int64" => Scalar::I64,
        "uint64" => Scalar::U64,
        "float" | "float32" => Scalar::F32,
        "double" | "float64" => Scalar::F64,
        _ => return None,
    })
}

fn property(words: &[&str]) -> Option<Property> {
    let (length, kind, name) = match *words {
        ["list", length, kind, name, ..] => (Some(scalar(length)?), kind, name),
        [kind, name, ..] => (None, kind, name),
        _ => return None,
    };
    Some(Property {
        name: name.into(),
        kind: scalar(kind)?,
        length,
    })
}

/// Binary data starts after one line end of the header's own kind, even if its first byte is LF.
fn data_after<'a>(bytes: &'a [u8], last_line: &'a [u8]) -> &'a [u8] {
    const END: &str = "end_header";
    let start = last_line
        .windows(END.len())
        .position(|window| text::is(window, END))
        .unwrap_or(0);
    let before = &bytes[..bytes.len() - last_line.len() + start];
    let after = &last_line[start..];
    match &after[memchr::memchr2(b'\r', b'\n', after).unwrap_or(after.len())..] {
        [b'\r', b'\n', data @ ..] if !before.ends_with(b"\r") => data,
        [_, data @ ..] | data => data,
    }
}

pub(super) fn parse(bytes: &[u8]) -> Result<Header<'_>> {
    let (mut encoding, mut elements, mut textures) = (None, Vec::<Element>::new(), Vec::new());
    let mut lines = Lines::new(bytes);
    loop {
        let from_here = lines.rest();
        let line: Line = lines
            .next()
            .ok_or_else(|| Error::truncated("it ends inside the header"))?;
        let words: Vec<String> = line
            .words()
            .take(5)
            .map(|w| text::string(w).to_lowercase())
            .collect();
        match words.iter().map(String::as_str).collect::<Vec<_>>()[..] {
            ["format", "ascii", ..] => encoding = Some(Encoding::Text),
            [
                "format",
                order @ ("binary_little_endian" | "binary_big_endian"),
                ..,
            ] => {
                encoding = Some(Encoding::Binary {
                    big_endian: order == "binary_big_endian",
                });
            }
            ["comment", "texturefile", ..] => {
                let mut words = line.words();
                words.nth(1);
                textures.push(text::string(words.rest()).into());
            }
            ["element", ref rest @ ..] => {
                let count = rest.get(1).and_then(|count| count.parse().ok());
                let count = count.ok_or_else(|| line.lacks("an element's name and count"))?;
                elements.push(Element {
                    name: rest[0].into(),
                    count,
                    properties: Vec::new(),
                });
            }
            ["property", ref rest @ ..] => match (elements.last_mut(), property(rest)) {
                (Some(element), Some(property)) => element.properties.push(property),
                _ => return Err(line.lacks("the type and name of an element's property")),
            },
            ["end_header", ..] => {
                let encoding =
                    encoding.ok_or_else(|| line.lacks("a known `format` line before it"))?;
                let data = data_after(bytes, from_here);
                return Ok(Header {
                    encoding,
                    elements,
                    textures,
                    lines,
                    data,
                });
            }
            _ => {}
        }
    }
}
