//! Finds which way up a shape stands, before the method looks at it.
//!
//! A *pose* is one way for the shape to stand. There are up to six, two along each axis of the *frame*
//! that the shape is built in: the file's own axes, unless `frame.rs` finds the shape tilted.
//! `candidates.rs` orders them without a model, by what the file says (`hints.rs`), by their asymmetry
//! (`mirror.rs`) and by whether they would topple (`surface.rs`). `search.rs` then asks the model.

mod candidates;
mod frame;
mod hints;
mod mirror;
mod search;
mod surface;
#[cfg(test)]
mod tests;

pub use self::hints::UpHints;
pub(crate) use self::search::search;
