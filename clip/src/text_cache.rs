//! Text embeddings in memory and on disk. Either cache may lose anything: that only costs time.

use std::collections::HashMap;
use std::path::PathBuf;

use parking_lot::Mutex;
use sha2::{Digest, Sha256};

/// At most twice this many embeddings are in memory: 25 MB at 768 numbers each.
const GENERATION_SIZE: usize = 4096;

/// Where new text embeddings are kept. Both kinds read what is already on disk.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TextCache {
    /// In memory and in the cache folder, for later runs.
    Disk,
    /// In memory only, for texts that must leave no trace.
    MemoryOnly,
}

type Key = [u8; 32];

#[derive(Default)]
struct Generations {
    recent: HashMap<Key, Remembered>,
    older: HashMap<Key, Remembered>,
}

#[derive(Clone)]
struct Remembered {
    embedding: Vec<f32>,
    on_disk: bool,
}

pub(crate) struct Embeddings {
    dir: PathBuf,
    embedding_size: usize,
    memory: Mutex<Generations>,
}

impl Embeddings {
    pub(crate) fn new(dir: PathBuf, embedding_size: usize) -> Self {
        Self {
            dir,
            embedding_size,
            memory: Mutex::default(),
        }
    }

    pub(crate) fn get(&self, text: &str, cache: TextCache) -> Option<Vec<f32>> {
        let key = Sha256::digest(text).into();
        let remembered = {
            let memory = self.memory.lock();
            memory
                .recent
                .get(&key)
                .or_else(|| memory.older.get(&key))
                .cloned()
        };
        let found = remembered.or_else(|| {
            Some(Remembered {
                embedding: self.read(&key)?,
                on_disk: true,
            })
        })?;
        self.keep(key, found.clone(), cache);
        Some(found.embedding)
    }

    pub(crate) fn put(&self, text: &str, embedding: Vec<f32>, cache: TextCache) {
        self.keep(
            Sha256::digest(text).into(),
            Remembered {
                embedding,
                on_disk: false,
            },
            cache,
        );
    }

    fn keep(&self, key: Key, mut entry: Remembered, cache: TextCache) {
        if cache == TextCache::Disk && !entry.on_disk {
            let mut bytes: Vec<u8> = entry
                .embedding
                .iter()
                .flat_map(|value| value.to_le_bytes())
                .collect();
            bytes.extend(checksum(&key, &bytes));
            entry.on_disk = shapeclip_models::write_atomically(&self.path(&key), &bytes).is_ok();
        }
        let mut memory = self.memory.lock();
        if memory.recent.len() >= GENERATION_SIZE && !memory.recent.contains_key(&key) {
            memory.older = std::mem::take(&mut memory.recent);
        }
        memory.recent.insert(key, entry);
    }

    fn read(&self, key: &Key) -> Option<Vec<f32>> {
        let bytes = std::fs::read(self.path(key)).ok()?;
        let (numbers, sum) = bytes.split_at_checked(4 * self.embedding_size)?;
        let values = numbers
            .as_chunks()
            .0
            .iter()
            .map(|&number| f32::from_le_bytes(number));
        (sum == checksum(key, numbers)).then(|| values.collect())
    }

    fn path(&self, key: &Key) -> PathBuf {
        self.dir.join(
            key.iter()
                .map(|byte| format!("{byte:02x}"))
                .collect::<String>(),
        )
    }
}

fn checksum(key: &Key, numbers: &[u8]) -> [u8; 32] {
    Sha256::new_with_prefix(key)
        .chain_update(numbers)
        .finalize()
        .into()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn memory_is_bounded_and_keeps_what_is_in_use() {
        let dir = tempfile::tempdir().unwrap();
        let cache = Embeddings::new(dir.path().to_owned(), 1);
        cache.put("in use", vec![-1.0], TextCache::MemoryOnly);
        for index in 0..3 * GENERATION_SIZE {
            cache.put(&index.to_string(), vec![1.0], TextCache::MemoryOnly);
            assert_eq!(cache.get("in use", TextCache::MemoryOnly), Some(vec![-1.0]));
        }
        assert_eq!(cache.get("0", TextCache::MemoryOnly), None);
        let memory = cache.memory.lock();
        assert!(memory.recent.len() + memory.older.len() <= 2 * GENERATION_SIZE);
    }
}
