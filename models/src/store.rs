use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::cache::{cache_dir, path_variable, user_cache_dir};

/// Where models come from and where they are kept. [`Model::open`](crate::Model::open) uses [`Store::from_env`].
#[derive(Clone)]
#[non_exhaustive]
pub struct Store {
    /// Holds graphs, text embeddings and ONNX Runtime (`SHAPECLIP_CACHE_DIR`).
    pub cache_dir: PathBuf,
    /// Holds downloads (`HF_HUB_CACHE`, else `HUGGINGFACE_HUB_CACHE`, else `hub` in `HF_HOME`).
    pub hub_cache_dir: PathBuf,
    /// The hub's address (`HF_ENDPOINT`).
    pub endpoint: String,
    /// The access token for private and gated models (`HF_TOKEN`, else `HUGGING_FACE_HUB_TOKEN`,
    /// else the saved login).
    pub token: Option<String>,
    /// Forbids downloading models (`HF_HUB_OFFLINE`, else `TRANSFORMERS_OFFLINE`).
    pub offline: bool,
    /// How long a connection may stay silent (`HF_HUB_DOWNLOAD_TIMEOUT`, in seconds).
    pub stall_timeout: Duration,
}

impl Store {
    /// The default caches and hub, with the variables named on each field.
    pub fn from_env() -> Self {
        Self::with_cache_dirs(cache_dir(), hub_cache_dir(), saved_token())
    }

    /// A store that keeps everything under `dir` and uses no token, for tests and sandboxes.
    pub fn isolated(dir: &Path) -> Self {
        Self::with_cache_dirs(dir.join("shapeclip"), dir.join("hub"), None)
    }

    fn with_cache_dirs(cache_dir: PathBuf, hub_cache_dir: PathBuf, token: Option<String>) -> Self {
        let offline = variable("HF_HUB_OFFLINE")
            .or_else(|| variable("TRANSFORMERS_OFFLINE"))
            .unwrap_or_default()
            .to_lowercase();
        let timeout_secs =
            variable("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|text| text.parse::<u32>().ok());
        Self {
            cache_dir,
            hub_cache_dir,
            endpoint: variable("HF_ENDPOINT")
                .unwrap_or_else(|| "https://huggingface.co".to_owned()),
            token,
            offline: ["1", "on", "yes", "true"].contains(&offline.as_str()),
            stall_timeout: Duration::from_secs(
                timeout_secs.filter(|&secs| secs > 0).unwrap_or(30).into(),
            ),
        }
    }
}

fn variable(name: &str) -> Option<String> {
    std::env::var(name).ok().and_then(non_empty)
}

fn non_empty(text: String) -> Option<String> {
    Some(text.trim().to_owned()).filter(|text| !text.is_empty())
}

fn hub_home() -> PathBuf {
    path_variable("HF_HOME").unwrap_or_else(|| user_cache_dir().join("huggingface"))
}

fn hub_cache_dir() -> PathBuf {
    path_variable("HF_HUB_CACHE")
        .or_else(|| path_variable("HUGGINGFACE_HUB_CACHE"))
        .unwrap_or_else(|| hub_home().join("hub"))
}

fn saved_token() -> Option<String> {
    let given = variable("HF_TOKEN").or_else(|| variable("HUGGING_FACE_HUB_TOKEN"));
    given.or_else(|| {
        let path = path_variable("HF_TOKEN_PATH").unwrap_or_else(|| hub_home().join("token"));
        std::fs::read_to_string(path).ok().and_then(non_empty)
    })
}
