//! Zero-shot 3D shape classification: give it a mesh and any labels, and it says which fits.
//!
//! ```
//! use shapeclip::{Classifier, LabelSet, Mesh};
//!
//! # fn main() -> Result<(), shapeclip::Error> {
//! # let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/chair.obj");
//! let classifier = Classifier::builder().build()?;
//! let labels = classifier.prepare(&LabelSet::from_names(["chair", "desk", "lamp"])?)?;
//! let prediction = classifier.classify(&Mesh::open(path)?, &labels)?;
//! assert_eq!(prediction.label, "chair");
//! # Ok(())
//! # }
//! ```
//!
//! The method has four steps: views are **rendered**, each is **scored** against a first layer of
//! prompts, the confident ones are **selected**, and a second layer **refines** the top candidates.
//! Where that leaves doubt, a stronger model takes a **second look**.

mod batch;
mod builder;
mod cancel;
mod classifier;
mod error;
mod judge;
mod labels;
mod method;
#[cfg(test)]
mod neutral;
mod options;
mod panel;
mod picture;
mod pool;
mod prediction;
mod preset;
mod question;
mod request;
mod shipped;
mod shot;
mod step;
mod store;
mod teacher;
#[cfg(feature = "terminal")]
pub mod terminal;
mod texts;
mod views;
mod yardstick;

pub use builder::Builder;
pub use cancel::Cancel;
pub use classifier::{Classifier, Info};
pub use error::Error;
pub use labels::PreparedLabels;
pub use method::UpHints;
pub use options::{Options, Up};
pub use picture::{is_picture, read_picture};
pub use prediction::{AnswerSource, LaterLook, Prediction, Refinement, Score, Timings, View};
pub use preset::Preset;
pub use request::{Call, LabelSource, Request};
pub use shapeclip_clip::Device;
pub use shapeclip_mesh::{
    Bounds, EXTENSIONS, Error as MeshError, Format, Kind, Limits, Mesh, ReadOptions, Splat,
};
pub use shapeclip_models::{DEFAULT_MODEL, Progress};
pub use shapeclip_prompts::{Error as LabelError, Label, LabelSet};
pub use shapeclip_render::{AdapterInfo, Axis, Camera, Rotation, Tilt, ring_sheet};
pub use shot::Shot;
pub use step::enable_step;
pub use store::{StoreError, ViewKey, ViewStore};
pub use teacher::{Example, ExampleSet, Teacher, look_the_same};
