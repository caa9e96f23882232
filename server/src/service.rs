//! What all requests share.

use std::{collections::HashMap, sync::Arc};

use parking_lot::Mutex;
use shapeclip::{Cancel, Classifier, Mesh, Prediction, PreparedLabels, Teacher};
use shapeclip_catalog::ShapeId;
use tokio::sync::Semaphore;

use crate::{
    Config, StartError, error::ApiError, health::Health, library::Library, metrics::Metrics,
    params::LabelParams, queue::Queue,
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
    pub library: Option<Library>,
    named_sets: Mutex<HashMap<String, Arc<PreparedLabels>>>,
}

impl Service {
    pub fn new(classifier: Classifier, config: Config) -> Self {
        Self {
            queue: Queue::new(&config),
            mesh_places: Arc::new(Semaphore::new(classifier.shapes_at_once())),
            large_place: Arc::new(Semaphore::new(1)),
            metrics: Metrics::new(),
            health: Health::default(),
            library: config.catalog.clone().map(Library::new),
            named_sets: Mutex::default(),
            classifier,
            config,
        }
    }

    /// The routes that need it exist only where there is one.
    pub fn library(&self) -> Result<&Library, ApiError> {
        self.library.as_ref().ok_or(ApiError::NotFound)
    }

    /// Now, so that a bad label file stops the start and no request waits for a long one.
    pub fn prepare_own_sets(&self) -> Result<(), StartError> {
        for (name, set) in &self.config.label_sets {
            let labels = self.classifier.prepare(set);
            let labels = labels
                .map_err(|error| StartError::BadConfig(format!("label set {name}: {error}")))?;
            self.named_sets
                .lock()
                .insert(name.clone(), Arc::new(labels));
        }
        Ok(())
    }

    /// Joins an upload's answer with the operator's examples and the catalog's corrections.
    pub fn teach(
        &self,
        mesh: &Mesh,
        labels: &PreparedLabels,
        answer: &mut Prediction,
    ) -> Result<(), ApiError> {
        let catalog = self.library.as_ref().map(|library| &library.catalog);
        if let Some(catalog) = catalog
            && let Some(own) = catalog.own_label(ShapeId(mesh.fingerprint()))?
        {
            own.overrule(answer, labels.set());
            return Ok(());
        }
        let mut examples = self.config.examples.clone();
        if let Some(catalog) = catalog.filter(|_| self.config.learn_from_corrections) {
            examples.extend(catalog.corrections(&self.classifier.info().model_id, None)?);
        }
        Teacher::new(labels.set(), &examples).teach(answer);
        Ok(())
    }

    /// Clients' own labels are kept only as embeddings, in the classifier's bounded memory.
    pub fn labels(
        &self,
        params: &LabelParams,
        cancel: &Cancel,
    ) -> Result<Arc<PreparedLabels>, ApiError> {
        let name = params.named_set(&self.config);
        if let Some(known) = name.and_then(|name| self.named_sets.lock().get(name).cloned()) {
            return Ok(known);
        }
        let set = params.set(&self.config)?;
        let labels = Arc::new(self.classifier.prepare_in_memory(&set, cancel)?);
        self.named_sets
            .lock()
            .extend(name.map(|name| (name.to_owned(), Arc::clone(&labels))));
        Ok(labels)
    }
}
