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
mod progress;
mod runtime;
mod stamp;
mod store;
mod tuned;
mod weights;

pub use cache::{cache_dir, write_atomically};
pub use config::{Family, ImageInput, TextInput};
pub use error::Error;
pub use graph::{Graph, Precision, StoredTensor, StoredWeights};
pub use http::http_config;
pub use manage::{CachedModel, FileCheck, FileState};
pub use model::Model;
pub use progress::Progress;
pub use runtime::{
    Installed, RUNTIME_VERSION, StepKernelPaths, find_runtime, find_webgpu_plugin, runtime_advice,
};
pub use store::Store;
pub use tuned::{DEFAULT_MODEL, Thresholds, Tuning};

/// The result of everything in this crate that can fail.
pub type Result<T, E = Error> = std::result::Result<T, E>;
