//! A model's settings, from its own JSON files. What they leave out takes transformers' default.

use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::layout::{self, Layout};
use crate::{Error, Result};

/// The architectures that can be run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Family {
    /// A class token for images; causal attention for texts, which therefore need no padding.
    Clip,
    /// Attention pooling for images; texts padded to their full length, with no mask.
    Siglip,
}

/// How a picture becomes the image tower's input: `(byte * rescale - mean) / std`, per channel.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ImageInput {
    /// The side of the square picture.
    pub size_px: u32,
    /// The factor on a channel's byte.
    pub rescale: f32,
    /// Red, green and blue means.
    pub mean: [f32; 3],
    /// Red, green and blue standard deviations.
    pub std: [f32; 3],
}

/// How a text becomes the text tower's input.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TextInput {
    /// The `tokenizer.json` file.
    pub tokenizer_path: PathBuf,
    /// The most tokens that the tower takes, special ones included.
    pub max_tokens: usize,
    /// The token that fills a text up to that length.
    pub pad_token: String,
    /// Whether texts are lower-cased before they are tokenised.
    pub lowercase: bool,
}

#[derive(Clone, Debug)]
pub(crate) struct Transformer {
    pub(crate) width: usize,
    pub(crate) mlp_width: usize,
    pub(crate) layers: usize,
    pub(crate) heads: usize,
    pub(crate) activation: String,
    pub(crate) epsilon: f32,
}

#[derive(Debug)]
pub(crate) struct Config {
    pub(crate) family: Family,
    pub(crate) vision: Transformer,
    pub(crate) text: Transformer,
    pub(crate) patch_px: usize,
    pub(crate) vocabulary: usize,
    pub(crate) embedding_size: usize,
    pub(crate) image_input: ImageInput,
    pub(crate) text_input: TextInput,
    /// Only an export needs these two, since its graphs leave them out. The scale is a logarithm.
    pub(crate) logit_scale: Option<f32>,
}

/// An object in a JSON file.
#[derive(Clone)]
struct Section {
    path: PathBuf,
    value: Value,
}

impl Section {
    fn read(path: PathBuf) -> Result<Self> {
        let bytes = std::fs::read(&path).map_err(Error::reading(&path))?;
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&bytes);
        match serde_json::from_slice(bytes) {
            Ok(value @ Value::Object(_)) => Ok(Self { path, value }),
            Ok(_) => Err(Error::bad_file(&path, "it holds no JSON object")),
            Err(error) => Err(Error::bad_file(&path, format!("it is not JSON: {error}"))),
        }
    }

    fn child(&self, key: &str) -> Option<Self> {
        let value = self.value.get(key).filter(|value| value.is_object())?;
        Some(Self {
            path: self.path.clone(),
            value: value.clone(),
        })
    }

    /// A tower's section. Old files have a `…_dict` twin, which transformers prefers.
    fn tower(&self, key: &str) -> Self {
        let section = self
            .child(&format!("{key}_dict"))
            .or_else(|| self.child(key));
        section.unwrap_or_else(|| Self {
            path: self.path.clone(),
            value: Value::Null,
        })
    }

    fn get<T: DeserializeOwned>(&self, key: &str) -> Result<Option<T>> {
        serde_json::from_value(self.value[key].clone())
            .map_err(|error| Error::bad_file(&self.path, format!("`{key}`: {error}")))
    }

    fn count(&self, key: &str, default: usize) -> Result<usize> {
        match self.get(key)?.unwrap_or(default) {
            count @ 1..=0x10_0000 => Ok(count),
            count => Err(Error::bad_file(
                &self.path,
                format!("`{key}` cannot be {count}"),
            )),
        }
    }

    /// A value for each colour channel, which may be given once for all.
    fn channels(&self, key: &str, default: [f32; 3]) -> Result<[f32; 3]> {
        match self.value[key].as_f64() {
            Some(all) => Ok([all as f32; 3]),
            None => Ok(self.get(key)?.unwrap_or(default)),
        }
    }
}

/// Refuses every other kind of model by name.
pub(crate) fn family_in(model: &str, dir: &Path) -> Result<Family> {
    let kind: Option<String> = Section::read(dir.join(layout::CONFIG))?.get("model_type")?;
    match kind.as_deref() {
        Some("clip") => Ok(Family::Clip),
        Some("siglip") => Ok(Family::Siglip),
        other => {
            let found = other.map_or("no `model_type`".to_owned(), |kind| {
                format!("the type `{kind}`")
            });
            let reason =
                format!("its config.json gives {found}, and only `clip` and `siglip` can be run");
            Err(Error::unsupported(model, reason))
        }
    }
}

impl Config {
    pub(crate) fn read(model: &str, dir: &Path, layout: &Layout) -> Result<Self> {
        let family = family_in(model, dir)?;
        let root = Section::read(dir.join(layout::CONFIG))?;
        let (vision, text) = (root.tower("vision_config"), root.tower("text_config"));
        let (text_width, text_heads, patch_px, vocabulary, max_tokens) = match family {
            Family::Clip => (512, 8, 32, 49408, 77),
            Family::Siglip => (768, 12, 16, 32000, 64),
        };
        let vision_tower = transformer(&vision, family, 768, 12)?;
        let size_px = vision.count("image_size", 224)?;
        let patch_px = vision.count("patch_size", patch_px)?;
        if patch_px > size_px || size_px > 4096 {
            let reason =
                format!("pictures of {size_px} px with patches of {patch_px} px cannot be run");
            return Err(Error::bad_file(&root.path, reason));
        }
        // Training starts from this value, so finding it says nothing about the trained model.
        let is_trained = |scale: &f32| (scale - 2.6592).abs() > 1e-3;
        let converted_scale = root.get("logit_scale_init_value")?.filter(is_trained);
        Ok(Self {
            family,
            text: transformer(&text, family, text_width, text_heads)?,
            patch_px,
            vocabulary: text.count("vocab_size", vocabulary)?,
            embedding_size: match family {
                Family::Clip => root.count("projection_dim", 512)?,
                Family::Siglip => vision_tower.width,
            },
            vision: vision_tower,
            image_input: image_input(dir.join(layout.preprocessor), family, size_px as u32)?,
            text_input: text_input(
                dir,
                family,
                text.count("max_position_embeddings", max_tokens)?,
            )?,
            logit_scale: root.get("logit_scale")?.or(converted_scale),
        })
    }
}

fn transformer(
    section: &Section,
    family: Family,
    width: usize,
    heads: usize,
) -> Result<Transformer> {
    let (activation, epsilon) = match family {
        Family::Clip => ("quick_gelu", 1e-5),
        Family::Siglip => ("gelu_pytorch_tanh", 1e-6),
    };
    let tower = Transformer {
        width: section.count("hidden_size", width)?,
        mlp_width: section.count("intermediate_size", 4 * width)?,
        layers: section.count("num_hidden_layers", 12)?,
        heads: section.count("num_attention_heads", heads)?,
        activation: section
            .get("hidden_act")?
            .unwrap_or_else(|| activation.to_owned()),
        epsilon: section.get("layer_norm_eps")?.unwrap_or(epsilon),
    };
    if !tower.width.is_multiple_of(tower.heads) {
        let reason = format!(
            "{} heads do not divide a width of {}",
            tower.heads, tower.width
        );
        return Err(Error::bad_file(&section.path, reason));
    }
    Ok(tower)
}

fn image_input(path: PathBuf, family: Family, size_px: u32) -> Result<ImageInput> {
    let file = Section::read(path)?;
    let section = file.child("image_processor").unwrap_or(file);
    let (mean, std) = match family {
        Family::Clip => (
            [0.481_454_66, 0.457_827_5, 0.408_210_73],
            [0.268_629_54, 0.261_302_6, 0.275_777_1],
        ),
        Family::Siglip => ([0.5; 3], [0.5; 3]),
    };
    let mut input = ImageInput {
        size_px,
        rescale: 1.0,
        mean: [0.0; 3],
        std: [1.0; 3],
    };
    if section.get("do_rescale")?.unwrap_or(true) {
        input.rescale = section.get("rescale_factor")?.unwrap_or(1.0 / 255.0);
    }
    if section.get("do_normalize")?.unwrap_or(true) {
        input.mean = section.channels("image_mean", mean)?;
        input.std = section.channels("image_std", std)?;
    }
    if input.std.iter().any(|&std| std <= 0.0) {
        return Err(Error::bad_file(
            &section.path,
            "`image_std` must be positive",
        ));
    }
    Ok(input)
}

fn text_input(dir: &Path, family: Family, max_tokens: usize) -> Result<TextInput> {
    let section = Section::read(dir.join(layout::TOKENIZER_CONFIG))?;
    let pad_token = match section.child("pad_token") {
        Some(token) => token.get("content")?,
        None => section.get("pad_token")?,
    };
    let usual_pad_token = match family {
        Family::Clip => "<|endoftext|>",
        Family::Siglip => "</s>",
    };
    Ok(TextInput {
        tokenizer_path: dir.join(layout::TOKENIZER),
        max_tokens,
        pad_token: pad_token.unwrap_or_else(|| usual_pad_token.to_owned()),
        lowercase: section.get("do_lower_case")?.unwrap_or(false),
    })
}
