//! A first look through an OBJ file, for what must be known before its faces are read.

use std::collections::HashMap;

use super::{groups, vertex};
use crate::color;
use crate::text::{self, Line, Lines, Words};

#[derive(Default)]
pub(super) struct Survey {
    pub vertices: usize,
    pub uvs: usize,
    pub faces: usize,
    pub has_colors: bool,
    /// The value of a full colour channel: 1 or 255.
    pub full_color: f64,
    pub has_free_form: bool,
    /// The arguments of the `mtllib` lines.
    pub libraries: Vec<String>,
    /// The materials that are used, numbered from 1. Number 0 is no material.
    pub materials: HashMap<String, usize>,
    /// Some faces come before the first `usemtl`.
    pub has_bare_faces: bool,
    pub roles: groups::Roles,
}

#[derive(Clone, Copy)]
pub(super) enum Keyword {
    Vertex,
    Uv,
    Face,
    UseMaterial,
    Library,
    Object,
    Group,
    FreeForm,
    Other,
}

impl Keyword {
    /// A line's keyword, and the words after it.
    #[inline]
    pub fn split<'a>(line: &'a Line) -> (Self, Words<'a>) {
        match &*line.text {
            [b'v', b' ', rest @ ..] => (Self::Vertex, Words(rest)),
            [b'f', b' ', rest @ ..] => (Self::Face, Words(rest)),
            _ => {
                let mut words = line.words();
                (Self::of(words.next()), words)
            }
        }
    }

    pub fn of(word: Option<&[u8]>) -> Self {
        match word.unwrap_or_default() {
            [b'v' | b'V'] => Self::Vertex,
            [b'f' | b'F'] | [b'f' | b'F', b'o' | b'O'] => Self::Face,
            [b'o' | b'O'] => Self::Object,
            [b'g' | b'G'] => Self::Group,
            word if text::is(word, "vt") => Self::Uv,
            word if text::is(word, "usemtl") => Self::UseMaterial,
            word if text::is(word, "mtllib") => Self::Library,
            word if text::is(word, "surf") => Self::FreeForm,
            _ => Self::Other,
        }
    }
}

impl Survey {
    pub fn of(text: &[u8]) -> Self {
        let mut survey = Self {
            full_color: 1.0,
            ..Self::default()
        };
        // A name counts once a face follows it.
        let (mut names, mut object, mut group) = (HashMap::new(), None, None);
        for line in Lines::new(text) {
            let (keyword, words) = Keyword::split(&line);
            match keyword {
                Keyword::Vertex => {
                    survey.vertices += 1;
                    if let Some(rgb) = vertex::unscaled_color(words) {
                        survey.full_color = survey.full_color.max(color::full_scale(rgb));
                        survey.has_colors = true;
                    }
                }
                Keyword::Uv => survey.uvs += 1,
                Keyword::Face => {
                    survey.faces += 1;
                    survey.has_bare_faces |= survey.materials.is_empty();
                    if let Some(name) = object.take() {
                        *names.entry(name).or_default() |= group.is_none();
                    }
                    if let Some(name) = group.take() {
                        names.insert(name, true);
                    }
                }
                Keyword::Object => (object, group) = (Some(words.rest().to_vec()), None),
                Keyword::Group => group = Some(words.rest().to_vec()),
                Keyword::UseMaterial => {
                    let next = survey.materials.len() + 1;
                    survey
                        .materials
                        .entry(text::string(words.rest()).into())
                        .or_insert(next);
                }
                Keyword::Library => survey.libraries.push(text::string(words.rest()).into()),
                Keyword::FreeForm => survey.has_free_form = true,
                Keyword::Other => {}
            }
        }
        survey.roles = groups::roles(names);
        survey
    }
}
