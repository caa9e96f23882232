//! A first pass over an OBJ file, for what must be known before its faces are read.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::vertex;
use crate::color;
use crate::readers::name_roles;
use crate::scene::{Node, Role};
use crate::text::{self, Line, Lines, Words};

#[derive(Default)]
pub(super) struct Summary {
    pub vertices: usize,
    pub uvs: usize,
    pub faces: usize,
    /// If any vertex has a colour, the value of a full channel: 1 or 255.
    pub full_color: Option<f64>,
    pub has_free_form: bool,
    /// The arguments of the `mtllib` lines.
    pub libraries: Vec<String>,
    /// The materials that are used, numbered from 1. Number 0 is no material.
    pub materials: HashMap<String, usize>,
    /// Some faces come before the first `usemtl`.
    pub has_bare_faces: bool,
    /// The objects and groups that have faces, and the role that each one's name gives it.
    pub nodes: Vec<Node>,
    pub roles: Vec<Role>,
    pub node_indices: HashMap<Node, usize>,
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

impl Summary {
    pub fn of(text: &[u8]) -> Self {
        let mut summary = Self::default();
        // A name becomes a node once a face follows it.
        let (mut new_object, mut new_group, mut object) = (None, None, None);
        let mut nodes_with_faces = HashSet::new();
        for line in Lines::new(text) {
            let (keyword, words) = Keyword::split(&line);
            match keyword {
                Keyword::Vertex => {
                    summary.vertices += 1;
                    if let Some(rgb) = vertex::unscaled_color(words) {
                        let so_far = summary.full_color.unwrap_or(1.0);
                        summary.full_color = Some(so_far.max(color::full_scale(rgb)));
                    }
                }
                Keyword::Uv => summary.uvs += 1,
                Keyword::Face => {
                    summary.faces += 1;
                    summary.has_bare_faces |= summary.materials.is_empty();
                    let opened = new_object.take().map(|name| summary.add_node(name, None));
                    object = opened.or(object);
                    let group = new_group.take().map(|name| summary.add_node(name, object));
                    nodes_with_faces.extend(group.or(opened));
                }
                Keyword::Object => (new_object, new_group) = (Some(name_of(&words)), None),
                Keyword::Group => new_group = Some(name_of(&words)),
                Keyword::UseMaterial => {
                    let next = summary.materials.len() + 1;
                    summary
                        .materials
                        .entry(text::string(words.rest()).into())
                        .or_insert(next);
                }
                Keyword::Library => summary.libraries.push(text::string(words.rest()).into()),
                Keyword::FreeForm => summary.has_free_form = true,
                Keyword::Other => {}
            }
        }
        let nodes = summary.nodes.iter().enumerate();
        let names = nodes.map(|(index, node)| (&*node.name, nodes_with_faces.contains(&index)));
        summary.roles = name_roles::roles(&Vec::from_iter(names));
        summary
    }

    /// A name that comes up again under the same parent is the same node.
    fn add_node(&mut self, name: Arc<str>, parent: Option<usize>) -> usize {
        let entry = self.node_indices.entry(Node { name, parent });
        *entry.or_insert_with_key(|node| {
            self.nodes.push(node.clone());
            self.nodes.len() - 1
        })
    }

    pub fn role_of(&self, node: Option<usize>) -> Role {
        node.map_or(Role::Object, |node| {
            self.roles[node].within(self.role_of(self.nodes[node].parent))
        })
    }
}

pub(super) fn name_of(words: &Words) -> Arc<str> {
    text::string(words.rest()).into()
}
