//! The reader's tests, in one binary.

mod archives;
mod colour;
mod companions;
mod files;
mod geometry;
mod gltf;
mod limits;
mod promises;
mod round_trip;
mod support;
mod text;
mod threemf;
mod writers;
