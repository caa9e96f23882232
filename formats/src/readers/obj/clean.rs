//! Feeds `tobj` only lines that it reads correctly, and names the line of any fault.
//!
//! All vertices come first, so a face may refer to a later one. Normals, lines and points are left
//! out. Faces come in numbered groups of one material and role, and the groups are kept short,
//! because `tobj` holds about 100 bytes for each face of the open group. Colours come as
//! bytes, from 0 to 255.
//!
//! Most lines need no cleaning. With [`Validation::Quick`] those are passed on unchecked, and only a file
//! that `tobj` then refuses is read again to find the line.

use std::io::{self, BufRead, Read, Write};

use super::mtl::ObjMaterial;
use super::plain::{INDEX_BYTES, NUMBER_BYTES, plain_words};
use super::state::State;
use super::summary::{Keyword, Summary};
use super::{face, vertex};
use crate::context::Context;
use crate::error::{Error, Result};
use crate::limits::Limit;
use crate::scene::Role;
use crate::text::{self, Line, Lines, Words};

const FACES_IN_GROUP: usize = 8192;
const BUFFER_BYTES: usize = 32 << 10;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Validation {
    Quick,
    EveryLine,
}

#[derive(PartialEq)]
pub(super) struct Group {
    pub material: usize,
    pub role: Role,
    pub has_uvs: bool,
}

/// For each run of faces, their node and their number. Groups do not end with nodes, since that
/// would duplicate the vertices that two nodes share.
pub(super) type NodeRuns = Vec<(Option<usize>, usize)>;

pub(super) struct Cleaned<'a, 'cx> {
    validation: Validation,
    summary: &'a Summary,
    materials: &'a [ObjMaterial],
    cx: &'a mut Context<'cx>,
    vertex_lines: Lines<'a>,
    face_lines: Lines<'a>,
    /// Vertices and texture coordinates still to be written.
    unwritten: usize,
    textured: bool,
    state: State,
    /// The groups so far, by their number. The last is open.
    groups: Vec<Group>,
    node_runs: NodeRuns,
    faces_in_group: usize,
    corners: Vec<(usize, Option<usize>)>,
    triangles: usize,
    out: Vec<u8>,
    taken: usize,
    fault: Option<Error>,
}

impl<'a, 'cx> Cleaned<'a, 'cx> {
    pub fn new(
        validation: Validation,
        text: &'a [u8],
        summary: &'a Summary,
        materials: &'a [ObjMaterial],
        cx: &'a mut Context<'cx>,
    ) -> Self {
        let textured = materials.iter().any(ObjMaterial::is_textured);
        Self {
            validation,
            summary,
            materials,
            cx,
            vertex_lines: Lines::new(text),
            face_lines: Lines::new(text),
            unwritten: summary.vertices + if textured { summary.uvs } else { 0 },
            textured,
            state: State::default(),
            groups: Vec::new(),
            node_runs: Vec::new(),
            faces_in_group: 0,
            corners: Vec::new(),
            triangles: 0,
            out: Vec::new(),
            taken: 0,
            fault: None,
        }
    }

    /// The groups by their number, or the fault that ended the text early.
    pub fn finish(self) -> Result<(Vec<Group>, NodeRuns)> {
        self.fault.map_or(Ok((self.groups, self.node_runs)), Err)
    }

    fn refill(&mut self) -> Result<()> {
        while self.unwritten > 0 && self.out.len() < BUFFER_BYTES {
            let Some(line) = self.vertex_lines.next() else {
                break;
            };
            let (keyword, words) = Keyword::split(&line);
            match keyword {
                Keyword::Vertex if self.pass_vertex(&line) => {}
                Keyword::Vertex => self.write_vertex(&line, words)?,
                Keyword::Uv if self.textured => self.write_uv(words),
                _ => continue,
            }
            self.unwritten -= 1;
        }
        while self.out.len() < BUFFER_BYTES {
            let Some(line) = self.face_lines.next() else {
                break;
            };
            let (keyword, words) = Keyword::split(&line);
            match keyword {
                Keyword::Face if self.pass_face(&line) => {}
                Keyword::Face => self.write_face(&line, words)?,
                _ => self.state.follow(keyword, &words, self.summary),
            }
        }
        self.cx.check_stop()?;
        self.cx.limits.check(Limit::Triangles, self.triangles)
    }

    #[inline]
    fn pass_vertex(&mut self, line: &Line) -> bool {
        let is_plain = self.validation == Validation::Quick
            && self.summary.full_color.is_none()
            && line.text[0] == b'v'
            && plain_words(&line.text[1..], &NUMBER_BYTES) == Some(3);
        if is_plain {
            self.out.extend_from_slice(&line.text);
            self.out.push(b'\n');
        }
        is_plain
    }

    #[inline]
    fn pass_face(&mut self, line: &Line) -> bool {
        let may_pass = self.validation == Validation::Quick
            && line.text[0] == b'f'
            && !self.materials[self.state.material].is_textured();
        match may_pass.then(|| plain_words(&line.text[1..], &INDEX_BYTES)) {
            Some(Some(corners @ 3..)) => self.count_face(corners, false),
            _ => return false,
        }
        self.out.extend_from_slice(&line.text);
        self.out.push(b'\n');
        true
    }

    /// Counts the face that is about to be written, and opens a group for it if need be.
    #[inline]
    fn count_face(&mut self, corners: usize, has_uvs: bool) {
        self.triangles += corners - 2;
        let group = Group {
            material: self.state.material,
            role: self.state.role,
            has_uvs,
        };
        if self.groups.last() != Some(&group) || self.faces_in_group == FACES_IN_GROUP {
            write_integer(&mut self.out, b"g ", self.groups.len());
            self.groups.push(group);
            self.faces_in_group = 0;
            self.out.push(b'\n');
        }
        self.faces_in_group += 1;
        match self.node_runs.last_mut() {
            Some((node, faces)) if *node == self.state.node => *faces += 1,
            _ => self.node_runs.push((self.state.node, 1)),
        }
    }

    /// Writes a word as Rust spells numbers. Returns false if it is no number.
    #[inline]
    fn write_number(&mut self, word: Option<&[u8]>) -> bool {
        let word = word.unwrap_or_default();
        if self.validation == Validation::Quick
            && !word.is_empty()
            && plain_words(word, &NUMBER_BYTES).is_some()
        {
            self.out.push(b' ');
            self.out.extend_from_slice(word);
            return true;
        }
        text::number(word).is_some_and(|value| write!(self.out, " {value:e}").is_ok())
    }

    fn write_vertex(&mut self, line: &Line, words: Words) -> Result<()> {
        let color = vertex::read(line, words.clone(), self.summary.full_color)?.color;
        self.out.push(b'v');
        // Copying the checked words is quicker than printing their values.
        for word in words.take(3) {
            self.write_number(Some(word));
        }
        for &channel in color.iter().flat_map(|rgba| &rgba[..3]) {
            write_integer(&mut self.out, b" ", channel.into());
        }
        self.out.push(b'\n');
        Ok(())
    }

    fn write_uv(&mut self, mut words: Words) {
        self.out.extend_from_slice(b"vt");
        for _ in 0..2 {
            if !self.write_number(words.next()) {
                self.out.extend_from_slice(b" 0");
            }
        }
        self.out.push(b'\n');
    }

    fn write_face(&mut self, line: &Line, words: Words) -> Result<()> {
        let count = self.summary.vertices;
        let mut has_uvs = self.materials[self.state.material].is_textured();
        self.corners.clear();
        for word in words {
            let vertex = face::vertex(word, line, self.state.vertices_above, count)?;
            let uv = has_uvs
                .then(|| face::uv(word, self.state.uvs_above, self.summary.uvs))
                .flatten();
            has_uvs &= uv.is_some();
            self.corners.push((vertex, uv));
        }
        if self.corners.len() < 3 {
            return face::skip_short(line, self.cx);
        }
        self.count_face(self.corners.len(), has_uvs);
        self.out.push(b'f');
        for &(vertex, uv) in &self.corners {
            write_integer(&mut self.out, b" ", vertex);
            if let Some(uv) = uv.filter(|_| has_uvs) {
                write_integer(&mut self.out, b"/", uv);
            }
        }
        self.out.push(b'\n');
        Ok(())
    }
}

#[inline]
fn write_integer(out: &mut Vec<u8>, before: &[u8], value: usize) {
    out.extend_from_slice(before);
    out.extend_from_slice(itoa::Buffer::new().format(value).as_bytes());
}

impl BufRead for Cleaned<'_, '_> {
    fn fill_buf(&mut self) -> io::Result<&[u8]> {
        if self.taken == self.out.len() {
            self.out.clear();
            self.taken = 0;
            if let Err(fault) = self.refill() {
                self.fault = Some(fault);
                return Err(io::ErrorKind::InvalidData.into());
            }
        }
        Ok(&self.out[self.taken..])
    }

    fn consume(&mut self, bytes: usize) {
        self.taken += bytes;
    }
}

impl Read for Cleaned<'_, '_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let bytes = self.fill_buf()?.read(buffer)?;
        self.consume(bytes);
        Ok(bytes)
    }
}
