use std::collections::HashMap;
use std::sync::Arc;

use ndarray::{Array2, aview1};
use ort::value::{Tensor, TensorElementType};
use parking_lot::FairMutex;
use parking_lot::Mutex;
use shapeclip_models::Family;

use crate::runtime::runtime;
use crate::session::{Interface, Setup, TowerSession};
use crate::text_cache::Embeddings;
use crate::tokenizer::{Tokenizer, clean};
use crate::{Error, Interrupt, Model, Progress, Result, TextCache};

const INTERFACE: Interface = Interface {
    inputs: &[
        ("input_ids", TensorElementType::Int64),
        ("attention_mask", TensorElementType::Int64),
    ],
    output: "text_embeds",
};

/// Raise the number whenever a text's embedding changes.
const CACHE_FOLDER: &str = "texts-v1";

/// Embeds texts in float32. The tokenizer and the tower are loaded when a text is not cached.
pub struct TextEncoder {
    model: Model,
    threads: usize,
    progress: Arc<dyn Fn(Progress) + Send + Sync>,
    embeddings: Embeddings,
    tokenizer: Mutex<Option<Arc<Tokenizer>>>,
    /// Fair, so that one long list of texts does not starve the others.
    tower: FairMutex<Option<TowerSession>>,
}

impl TextEncoder {
    /// An encoder that uses every core and reports no progress. It reads nothing yet.
    pub fn new(model: &Model) -> Self {
        Self {
            model: model.clone(),
            threads: std::thread::available_parallelism().map_or(1, usize::from),
            progress: Arc::new(|_| {}),
            embeddings: Embeddings::new(
                model.derived_dir().join(CACHE_FOLDER),
                model.embedding_size(),
            ),
            tokenizer: Mutex::new(None),
            tower: FairMutex::new(None),
        }
    }

    /// Sets how many threads the tower uses. The number does not change its results.
    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Sets who hears of the tower being built and of texts being encoded.
    pub fn with_progress(self, progress: Arc<dyn Fn(Progress) + Send + Sync>) -> Self {
        Self { progress, ..self }
    }

    /// One unit-length row for each text. `_`, `-`, `/`, `<` and `>` count as spaces.
    ///
    /// If any text fails [`check`](Self::check), none is encoded. Calls from several threads take
    /// turns at the tower text by text, and those whose texts are cached do not wait.
    pub fn embed(
        &self,
        texts: &[String],
        cache: TextCache,
        interrupt: &Interrupt,
    ) -> Result<Array2<f32>> {
        interrupt.check()?;
        let mut embeddings = Array2::zeros((texts.len(), self.model.embedding_size()));
        let mut rows_by_text: HashMap<String, Vec<usize>> = HashMap::new();
        let mut missing = Vec::new();
        for (row, text) in texts.iter().enumerate() {
            let cleaned = clean(text);
            if let Some(rows) = rows_by_text.get_mut(&cleaned) {
                rows.push(row);
            } else if let Some(embedding) = self.embeddings.get(&cleaned, cache) {
                embeddings.row_mut(row).assign(&aview1(&embedding));
            } else {
                missing.push((cleaned.clone(), self.token_ids(text)?));
                rows_by_text.insert(cleaned, vec![row]);
            }
        }
        let total = missing.len();
        for (index, (text, ids)) in missing.into_iter().enumerate() {
            let embedding = self.encode(&text, ids, cache, interrupt)?;
            for &row in &rows_by_text[&text] {
                embeddings.row_mut(row).assign(&aview1(&embedding));
            }
            (self.progress)(Progress::EncodeTexts {
                done: index + 1,
                total,
            });
        }
        Ok(embeddings)
    }

    /// Fails with [`Error::TextTooLong`] or [`Error::UntokenisableText`] if the model cannot read
    /// the text. A cached text passes without the tokenizer being loaded.
    pub fn check(&self, text: &str) -> Result<()> {
        if self
            .embeddings
            .get(&clean(text), TextCache::MemoryOnly)
            .is_none()
        {
            self.token_ids(text)?;
        }
        Ok(())
    }

    /// The ids that the tower is given for a text, with SigLIP's padding.
    pub fn token_ids(&self, text: &str) -> Result<Vec<i64>> {
        let tokenizer = self.tokenizer()?;
        let mut ids = tokenizer.ids(text)?;
        if self.model.family() == Family::Siglip {
            ids.resize(self.model.text_input().max_tokens, tokenizer.pad_id);
        }
        Ok(ids)
    }

    /// Frees the tower and the tokenizer. The next text that is not cached loads them again.
    pub fn release(&self) {
        *self.tower.lock() = None;
        *self.tokenizer.lock() = None;
    }

    fn tokenizer(&self) -> Result<Arc<Tokenizer>> {
        let mut slot = self.tokenizer.lock();
        let tokenizer = match slot.take() {
            Some(tokenizer) => tokenizer,
            None => Arc::new(Tokenizer::load(self.model.text_input())?),
        };
        Ok(Arc::clone(slot.insert(tokenizer)))
    }

    fn encode(
        &self,
        text: &str,
        mut ids: Vec<i64>,
        cache: TextCache,
        interrupt: &Interrupt,
    ) -> Result<Vec<f32>> {
        let mut slot = self.tower.lock();
        interrupt.check()?;
        // Another thread or process may have got to this text in the meantime.
        if let Some(embedding) = self.embeddings.get(text, cache) {
            return Ok(embedding);
        }
        let tower = match slot.take() {
            Some(tower) => slot.insert(tower),
            None => slot.insert(self.load_tower()?),
        };
        let mut mask = vec![1_i64; ids.len()];
        // An export may have been traced at one length.
        if let Some(length) = tower.fixed_length("input_ids") {
            if ids.len() > length {
                return Err(Error::TextTooLong {
                    text: text.to_owned(),
                    max_tokens: length,
                });
            }
            ids.resize(length, self.tokenizer()?.pad_id);
            mask.resize(length, 0);
        }
        let mut inputs = Vec::new();
        for (name, values) in [("input_ids", ids), ("attention_mask", mask)] {
            if tower.takes(name) {
                let tensor =
                    Tensor::from_array(([1, values.len()], values)).map_err(Error::inference)?;
                inputs.push((name, tensor.into()));
            }
        }
        let embedding = tower.embed(inputs, interrupt)?;
        drop(slot);
        self.embeddings.put(text, embedding.clone(), cache);
        Ok(embedding)
    }

    fn load_tower(&self) -> Result<TowerSession> {
        let runtime = runtime(&*self.progress)?;
        let graph = self.model.text_graph(&*self.progress)?;
        let setup = Setup {
            threads: self.threads,
            // Packing takes as long as it saves on a dozen texts, and a search has one.
            unpacked: true,
            ..Setup::default()
        };
        TowerSession::load(runtime, &self.model, &graph.path, &INTERFACE, setup)
    }
}
