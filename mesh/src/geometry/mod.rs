//! What all formats share on the way from faces to a checked mesh.

mod body;
mod check;
mod polygon;
mod surface;

pub(crate) use check::check;
pub(crate) use polygon::Triangulator;
pub(crate) use surface::{Draft, Material, Surface, Vertex, Welder};
