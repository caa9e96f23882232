//! Which of the files in a folder or repository make up a model.

use std::path::Path;

use crate::cache::{entries, file_name};
use crate::{Error, Result};

pub(crate) const CONFIG: &str = "config.json";
pub(crate) const TOKENIZER: &str = "tokenizer.json";
pub(crate) const TOKENIZER_CONFIG: &str = "tokenizer_config.json";
const PREPROCESSOR: &str = "preprocessor_config.json";
/// Version 5 of transformers saves a processor's image settings inside this file instead.
const PROCESSOR: &str = "processor_config.json";

#[derive(Debug)]
pub(crate) enum Towers {
    /// Safetensors files, from which the graphs are written.
    Checkpoint(Vec<String>),
    /// Ready-made graphs, and the files beside them that hold their weights.
    Export {
        image: String,
        text: String,
        data: Vec<String>,
    },
}

#[derive(Debug)]
pub(crate) struct Layout {
    pub(crate) preprocessor: &'static str,
    pub(crate) towers: Towers,
}

impl Layout {
    pub(crate) fn choose(model: &str, names: &[String]) -> Result<Self> {
        let has = |name: &str| names.iter().any(|other| other == name);
        let preprocessor = if !has(PREPROCESSOR) && has(PROCESSOR) {
            PROCESSOR
        } else {
            PREPROCESSOR
        };
        let towers = checkpoint(names)
            .or_else(|| export(names, ""))
            .or_else(|| export(names, "onnx/"));
        let Some(towers) = towers else {
            let hint = if has("pytorch_model.bin") {
                " (convert pytorch_model.bin with `save_pretrained` of transformers)"
            } else {
                ""
            };
            let reason = format!(
                "it has neither model.safetensors (or all of its shards) nor both \
                 vision_model.onnx and text_model.onnx{hint}"
            );
            return Err(Error::unsupported(model, reason));
        };
        let layout = Self {
            preprocessor,
            towers,
        };
        let missing: Vec<_> = layout
            .files()
            .into_iter()
            .filter(|name| !has(name))
            .collect();
        if !missing.is_empty() {
            let reason = format!(
                "it lacks {}, which `save_pretrained` of its model and processor writes",
                missing.join(" and ")
            );
            return Err(Error::unsupported(model, reason));
        }
        Ok(layout)
    }

    /// Settings first and graphs last, so that an interrupted download never looks complete.
    pub(crate) fn files(&self) -> Vec<&str> {
        let mut files = vec![CONFIG, self.preprocessor, TOKENIZER, TOKENIZER_CONFIG];
        match &self.towers {
            Towers::Checkpoint(shards) => files.extend(shards.iter().map(String::as_str)),
            Towers::Export { image, text, data } => {
                files.extend(data.iter().chain([image, text]).map(String::as_str));
            }
        }
        files
    }
}

fn checkpoint(names: &[String]) -> Option<Towers> {
    if let Some(single) = names.iter().find(|name| *name == "model.safetensors") {
        return Some(Towers::Checkpoint(vec![single.clone()]));
    }
    let count: usize = names.iter().find_map(|name| {
        name.strip_prefix("model-00001-of-")?
            .strip_suffix(".safetensors")?
            .parse()
            .ok()
    })?;
    let shards = (1..=count).map(|index| {
        Some(format!("model-{index:05}-of-{count:05}.safetensors"))
            .filter(|name| names.contains(name))
    });
    shards.collect::<Option<_>>().map(Towers::Checkpoint)
}

fn export(names: &[String], folder: &str) -> Option<Towers> {
    let [image, text] = ["vision", "text"].map(|tower| format!("{folder}{tower}_model.onnx"));
    // Exporters call the weights `….onnx_data`, `….onnx.data` or `….onnx_data_1`.
    let is_data = |name: &&String| {
        let suffix = name
            .strip_prefix(&image)
            .or_else(|| name.strip_prefix(&text));
        suffix.is_some_and(|suffix| {
            matches!(
                suffix.trim_end_matches(|c: char| c == '_' || c.is_ascii_digit()),
                "_data" | ".data"
            )
        })
    };
    let mut data: Vec<_> = names.iter().filter(is_data).cloned().collect();
    data.sort();
    (names.contains(&image) && names.contains(&text)).then_some(Towers::Export {
        image,
        text,
        data,
    })
}

/// Whether a file is one of the small ones that every model has.
pub(crate) fn is_setting(name: &str) -> bool {
    [CONFIG, PREPROCESSOR, PROCESSOR, TOKENIZER, TOKENIZER_CONFIG].contains(&name)
}

/// The files of a model folder, named as in a repository. A link counts even if its file is gone.
pub(crate) fn names_in(dir: &Path) -> Vec<String> {
    let files_in = |folder: &'static str| {
        let files = entries(&dir.join(folder))
            .into_iter()
            .filter(|path| !path.is_dir());
        files.map(move |path| format!("{folder}{}", file_name(&path)))
    };
    files_in("").chain(files_in("onnx/")).collect()
}
