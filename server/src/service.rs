//! What all requests share.

use std::{
    collections::HashMap,
    sync::{Arc, Mutex},
};

use shapeclip::{Cancel, Classifier, PreparedLabels};
use tokio::sync::Semaphore;

use crate::{
    Config, error::ApiError, health::Health, lock, metrics::Metrics, params::LabelParams,
    queue::Queue,
};

pub(crate) struct Service {
    pub classifier: Classifier,
    pub config: Config,
    pub queue: Arc<Queue>,
    /// A permit for each mesh that may be in memory.
    pub mesh_places: Arc<Semaphore>,
    /// One permit, which a large mesh needs as well.
    pub large_place: Arc<Semaphore>,
    pub metrics: Metrics,
    pub health: Health,
    built_in: Mutex<HashMap<&'static str, Arc<PreparedLabels>>>,
}

impl Service {
    pub fn new(classifier: Classifier, config: Config) -> Self {
        Self {
            queue: Queue::new(&config),
            mesh_places: Arc::new(Semaphore::new(classifier.shapes_at_once())),
            large_place: Arc::new(Semaphore::new(1)),
            metrics: Metrics::new(),
            health: Health::default(),
            built_in: Mutex::default(),
            classifier,
            config,
        }
    }

    /// Clients' own labels are kept only as embeddings, in the classifier's bounded memory.
    pub fn labels(
        &self,
        params: &LabelParams,
        cancel: &Cancel,
    ) -> Result<Arc<PreparedLabels>, ApiError> {
        let name = params.built_in();
        if let Some(known) = name.and_then(|name| lock(&self.built_in).get(name).cloned()) {
            return Ok(known);
        }
        let set = params.set(&self.config)?;
        let labels = Arc::new(self.classifier.prepare_in_memory(&set, cancel)?);
        lock(&self.built_in).extend(name.map(|name| (name, Arc::clone(&labels))));
        Ok(labels)
    }
}
