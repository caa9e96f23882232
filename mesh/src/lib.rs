//! Reads 3D files into checked triangle meshes, point clouds and Gaussian splats.
//!
//! The content of a file decides its [`Format`], and every reader ends in one shared check, so a
//! [`Mesh`] can always be drawn. A file that cannot be read gives an [`Error`] with a stable code.
//!
//! ```
//! let mesh = shapeclip_mesh::Mesh::from_bytes(b"v 0 0 0\nv 2 0 0\nv 0 2 0\nf 1 2 3\n")?;
//! assert_eq!((mesh.format().name(), mesh.area()), ("obj", 2.0));
//! # Ok::<(), shapeclip_mesh::Error>(())
//! ```

#![forbid(unsafe_code)]

mod cloud;
mod color;
mod context;
mod error;
mod formats;
mod geometry;
mod limits;
mod memory;
mod mesh;
mod meter;
mod options;
mod scalar;
mod source;
mod text;
mod texture;

pub use cloud::{Kind, Splat};
pub use error::Error;
pub use formats::{EXTENSIONS, Format, StepKernel};
pub use limits::Limits;
pub use mesh::{Bounds, Mesh, Part, Wrap};
pub use options::ReadOptions;
pub use source::is_table_of_points;
