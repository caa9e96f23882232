//! Tells a format from the content, and names what else a file may be.

use std::borrow::Cow;
use std::cell::OnceCell;

use super::foreign;
use super::reader::Reader;
use super::table::READERS;
use crate::error::{Cause, Error, Result};
use crate::text::{self, Lines};

const HEAD_BYTES: usize = 4096;

/// What a format is told by: a file, or its start.
pub(crate) struct Sample<'a> {
    pub bytes: &'a [u8],
    /// The length of the whole file.
    pub length: u64,
    pub is_text: bool,
    head: Cow<'a, [u8]>,
    text: OnceCell<Cow<'a, [u8]>>,
}

impl<'a> Sample<'a> {
    pub fn new(bytes: &'a [u8], length: u64) -> Self {
        let head = text::decode(&bytes[..bytes.len().min(HEAD_BYTES)]);
        let trimmed = text::trim(&head);
        let is_control = |byte: &&u8| **byte < b' ' && !byte.is_ascii_whitespace();
        Self {
            bytes,
            length,
            is_text: trimmed.iter().filter(is_control).count() * 50 <= trimmed.len(),
            head,
            text: OnceCell::new(),
        }
    }

    /// The first few kilobytes, decoded as text and trimmed.
    pub fn head(&self) -> &[u8] {
        text::trim(&self.head)
    }

    /// All of the sample, decoded as text.
    pub fn text(&self) -> &[u8] {
        self.text.get_or_init(|| text::decode(self.bytes))
    }

    /// The first word outside any `#` comment.
    pub fn first_word(&self) -> Vec<u8> {
        let line = Lines::new(self.head()).next();
        let word = line.and_then(|line| Some(line.words().next()?.to_vec()));
        word.unwrap_or_default()
    }

    pub fn has(&self, needle: &str) -> bool {
        memchr::memmem::find(self.bytes, needle.as_bytes()).is_some()
    }
}

const FROM_CAD: &str = "Export it as STEP, STL or 3MF from a CAD program such as FreeCAD";
const CONVERT: &str = "Convert it to GLB, for example with Blender";
const UNPACK: &str = "Unpack it first; gzip and zip are read directly";
pub(super) const FROM_SLICER: &str = "It holds printer moves; give the STL or 3MF that was sliced";

/// Formats that are known but not read: how the file starts, its name, and what to do.
const SIGNATURES: &[(&[u8], &str, &str)] = &[
    (
        b"ISO-10303-21",
        "IFC",
        "Convert it to GLB, for example with IfcConvert",
    ),
    (b"3D Geometry File Format", "Rhino 3DM", FROM_CAD),
    (b"AC10", "AutoCAD DWG", FROM_CAD),
    (
        b"\xD0\xCF\x11\xE0",
        "an OLE document, such as a SolidWorks or 3ds Max file",
        FROM_CAD,
    ),
    (
        b"\x28\xB5\x2F\xFD",
        "Zstandard, which is how Blender packs a .blend",
        CONVERT,
    ),
    (b"#VRML", "VRML", CONVERT),
    (b"Ogawa", "Alembic", CONVERT),
    (
        b"DRACO",
        "a bare Draco file",
        "Decode it with draco_decoder; Draco inside glTF is read",
    ),
    (b"GCDE", "binary G-code", FROM_SLICER),
    (
        b"ASTM-E57",
        "E57",
        "Save it as LAZ or PLY, for example with CloudCompare",
    ),
    (b"\x89HDF", "HDF5", "Save each cloud in it as .npy or PLY"),
    (b"Rar!", "a RAR archive", UNPACK),
    (b"7z\xBC\xAF", "a 7z archive", UNPACK),
    (b"\xFD7zXZ", "an xz archive", UNPACK),
    (b"BZh", "a bzip2 archive", UNPACK),
];

pub(crate) fn detect(file: &Sample) -> Result<&'static Reader> {
    if let Some(reader) = READERS.iter().find(|reader| (reader.is_marked)(file)) {
        return Ok(reader);
    }
    if let Some(refusal) = foreign::by_content(file).or_else(|| marked_as_other(file)) {
        return Err(refusal);
    }
    let alike = READERS.iter().find(|reader| (reader.resembles)(file));
    alike.ok_or_else(|| match file.is_text {
        true => other_text(file.text(), file.head()),
        false => other_binary(file.bytes),
    })
}

fn marked_as_other(file: &Sample) -> Option<Error> {
    let (bytes, head) = (file.bytes, file.head());
    if let Some(&(_, name, advice)) = SIGNATURES.iter().find(|known| head.starts_with(known.0)) {
        return Some(Error::unsupported(name, advice));
    }
    let stated_length = crate::scalar::u32_at(bytes, 2).map(u64::from);
    Some(match file.is_text {
        true if text::trim(file.text()).is_empty() => Cause::Empty.into(),
        true if head.starts_with(b"version https://git-lfs") => Cause::LfsPointer.into(),
        true if head.starts_with(b"<") => markup(head),
        false if bytes.get(257..262) == Some(b"ustar") => {
            Error::unsupported("a tar archive", UNPACK)
        }
        false if bytes.starts_with(b"MM") && stated_length == Some(file.length) => {
            Error::unsupported("3DS", CONVERT)
        }
        _ => return None,
    })
}

fn other_binary(bytes: &[u8]) -> Error {
    if matches!(bytes, [0x64, 0x86 | 0xAA, ..] | [0x4C, 0x01, ..]) {
        Cause::NotAMesh("this is a compiler's object code").into()
    } else if image::guess_format(bytes).is_ok() {
        Cause::NotAMesh("this is a picture").into()
    } else {
        Cause::NotAMesh("its binary content is in no known format").into()
    }
}

fn markup(head: &[u8]) -> Error {
    let has = |tag| text::contains(head, tag);
    let known = [("<x3d", "X3D"), ("<amf", "AMF")];
    if let Some((_, name)) = known.into_iter().find(|(tag, _)| has(tag)) {
        Error::unsupported(name, CONVERT)
    } else if ["<!doctype html", "<html", "<head", "<body", "<script"]
        .into_iter()
        .any(has)
    {
        Cause::WebPage.into()
    } else {
        Cause::NotAMesh("this is XML of another kind").into()
    }
}

fn other_text(all: &[u8], head: &[u8]) -> Error {
    let is_move = |line: &text::Line| matches!(line.words().next(), Some([b'G' | b'M', digits @ ..]) if text::integer(digits).is_some());
    // Slicers start with thousands of lines of thumbnails and settings.
    if Lines::new(all)
        .take(20_000)
        .filter(is_move)
        .nth(1)
        .is_some()
    {
        Error::unsupported("G-code", FROM_SLICER)
    } else if all.get(72) == Some(&b'S') && all.get(79) == Some(&b'1') {
        Error::unsupported("IGES", FROM_CAD)
    } else if text::contains(head, "section")
        && (head.starts_with(b"0") || head.starts_with(b"999"))
    {
        Error::unsupported("DXF", FROM_CAD)
    } else if text::contains(head, "newmtl") {
        Cause::NotAMesh("this is the material library of an OBJ file").into()
    } else {
        Cause::NotAMesh("its text is in no known format").into()
    }
}
