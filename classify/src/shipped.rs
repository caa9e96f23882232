//! The embeddings of the built-in label sets for the default model, so that they cost no time.
//!
//! `data/text-embeddings.bin` starts with a hash of the model's identity. Then come rows sorted by
//! key: a hash of the text and its embedding in little-endian float16. After changing a built-in
//! text, write the file again:
//!
//! ```text
//! cargo test --release --workspace --lib -- --ignored regenerate_shipped_embeddings
//! ```

use half::f16;
use sha2::{Digest, Sha256};
use shapeclip_models::Model;

const KEY_BYTES: usize = 12;
const EMBEDDING_SIZE: usize = 768;
const ROW_BYTES: usize = KEY_BYTES + 2 * EMBEDDING_SIZE;
static FILE: &[u8] = include_bytes!("../data/text-embeddings.bin");

pub(crate) struct Shipped {
    rows: &'static [[u8; ROW_BYTES]],
}

impl Shipped {
    /// Empty for any model but the one that made the file.
    pub fn for_model(model: &Model) -> Self {
        Self {
            rows: FILE
                .strip_prefix(&key(model.id()))
                .unwrap_or_default()
                .as_chunks()
                .0,
        }
    }

    pub fn get(&self, text: &str) -> Option<Vec<f32>> {
        let key = key(text);
        let index = self
            .rows
            .binary_search_by(|row| row[..KEY_BYTES].cmp(&key))
            .ok()?;
        let (halves, _) = self.rows[index][KEY_BYTES..].as_chunks();
        Some(
            halves
                .iter()
                .map(|&bytes| f16::from_le_bytes(bytes).to_f32())
                .collect(),
        )
    }
}

fn key(text: &str) -> [u8; KEY_BYTES] {
    let hash = Sha256::digest(text);
    std::array::from_fn(|index| hash[index])
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use shapeclip_clip::{Interrupt, TextCache, TextEncoder};

    use super::*;
    use crate::{DEFAULT_MODEL, LabelSet};

    fn built_in_texts() -> BTreeMap<[u8; KEY_BYTES], String> {
        let mut texts = Vec::new();
        for name in LabelSet::builtin_names() {
            let set = LabelSet::builtin(name).unwrap();
            for index in 0..set.len() {
                texts.extend(set.first_layer(index));
                texts.extend(set.descriptions(index));
                texts.extend((0..set.len()).flat_map(|rival| set.distinctions(index, rival)));
            }
        }
        texts.into_iter().map(|text| (key(&text), text)).collect()
    }

    fn encode(model: &Model, texts: &[String], cache: TextCache) -> ndarray::Array2<f32> {
        TextEncoder::new(model)
            .embed(texts, cache, &Interrupt::new())
            .unwrap()
    }

    #[test]
    fn shipped_embeddings_are_not_stale() {
        let model = Model::open(DEFAULT_MODEL, &|_| {}).unwrap();
        let shipped = Shipped::for_model(&model);
        let texts: Vec<String> = built_in_texts().into_values().collect();
        let missing: Vec<_> = texts
            .iter()
            .filter(|text| shipped.get(text).is_none())
            .collect();
        assert!(
            missing.is_empty(),
            "{} texts are not shipped, such as {:?}",
            missing.len(),
            missing[0]
        );
        assert_eq!(
            shipped.rows.len(),
            texts.len(),
            "texts that are gone are still shipped"
        );

        let sample: Vec<String> = texts.iter().step_by(texts.len() / 8).cloned().collect();
        for (text, fresh) in sample
            .iter()
            .zip(encode(&model, &sample, TextCache::MemoryOnly).rows())
        {
            let cosine = fresh.dot(&ndarray::Array1::from(shipped.get(text).unwrap()));
            assert!(
                cosine > 0.9995,
                "{text:?} has cosine {cosine} to a fresh embedding"
            );
        }
    }

    #[test]
    #[ignore = "writes data/text-embeddings.bin"]
    fn regenerate_shipped_embeddings() {
        let model = Model::open(DEFAULT_MODEL, &|_| {}).unwrap();
        let shipped = Shipped::for_model(&model);
        let texts = built_in_texts();
        let new: Vec<String> = texts
            .values()
            .filter(|text| shipped.get(text).is_none())
            .cloned()
            .collect();
        let encoded = encode(&model, &new, TextCache::Disk);
        let mut encoded = encoded.rows().into_iter();
        let mut file = key(model.id()).to_vec();
        for (key, text) in &texts {
            let embedding = shipped
                .get(text)
                .unwrap_or_else(|| encoded.next().unwrap().to_vec());
            assert_eq!(embedding.len(), EMBEDDING_SIZE);
            file.extend(key);
            file.extend(
                embedding
                    .into_iter()
                    .flat_map(|value| f16::from_f32(value).to_le_bytes()),
            );
        }
        std::fs::write(
            concat!(env!("CARGO_MANIFEST_DIR"), "/data/text-embeddings.bin"),
            file,
        )
        .unwrap();
    }
}
