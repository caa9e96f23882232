//! Turns a model's name or folder into verified local ONNX files, and finds ONNX Runtime.
//!
//! [`Model::open`] downloads and checks a checkpoint, and [`Model::image_graph`] and
//! [`Model::text_graph`] write its towers the first time that each is asked for. The crate prints
//! nothing: slow steps report [`Progress`].

mod cache;
mod config;
mod digest;
mod error;
mod graph;
mod http;
mod hub;
mod layout;
mod lock;
mod manage;
mod model;
mod open;
mod platform;
mod precision;
mod progress;
mod runtime;
mod snapshot;
mod stamp;
mod store;
mod tuned;
mod weights;

pub use cache::{cache_dir, write_atomically};
pub use config::{Family, ImageInput, TextInput};
pub use error::Error;
pub use graph::{Graph, StoredTensor, StoredWeights};
pub use http::http_config;
pub use manage::{CachedModel, FileCheck, FileState};
pub use model::Model;
pub use platform::{RUNTIME_VERSION, runtime_advice};
pub use precision::Precision;
pub use progress::Progress;
pub use runtime::{Installed, StepKernelPaths, find_runtime, find_webgpu_plugin};
pub use store::Store;
pub use tuned::{Thresholds, Tuning};

/// The model that is used unless another is named.
pub const DEFAULT_MODEL: &str = "google/siglip-base-patch16-224";

/// The result of everything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;
