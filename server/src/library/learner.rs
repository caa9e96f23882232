//! Has the catalog's shapes catch up with the corrections, whether or not a client asks for it.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::SeqCst},
    },
    thread,
};

use parking_lot::Mutex;
use shapeclip_catalog::{Catalog, Change, Error, ShapeId};

pub(super) struct Learner {
    catalog: Arc<Catalog>,
    /// What has changed since a client was last told. It is locked while the shapes learn.
    unreported: Mutex<BTreeMap<ShapeId, Change>>,
    /// Whether a thread is waiting for that lock, and so will see any new correction.
    is_queued: AtomicBool,
}

impl Learner {
    pub fn new(catalog: Arc<Catalog>) -> Arc<Self> {
        Arc::new(Self {
            catalog,
            unreported: Mutex::default(),
            is_queued: AtomicBool::new(false),
        })
    }

    pub fn is_busy(&self) -> bool {
        self.is_queued.load(SeqCst) || self.unreported.is_locked()
    }

    /// Learns in the background.
    pub fn start(self: &Arc<Self>) {
        if self.is_queued.swap(true, SeqCst) {
            return;
        }
        let learner = Arc::clone(self);
        thread::spawn(move || {
            let mut unreported = learner.unreported.lock();
            learner.is_queued.store(false, SeqCst);
            if let Err(error) = learner.catch_up(&mut unreported) {
                tracing::error!(%error, "what the shapes have learned could not be stored");
            }
        });
    }

    /// Learns now, and gives all changes that have not been reported.
    pub fn finish(&self) -> Result<Vec<Change>, Error> {
        let mut unreported = self.unreported.lock();
        self.catch_up(&mut unreported)?;
        let changes = std::mem::take(&mut *unreported).into_values();
        Ok(changes.filter(Change::is_visible).collect())
    }

    fn catch_up(&self, unreported: &mut BTreeMap<ShapeId, Change>) -> Result<(), Error> {
        for mut change in self.catalog.catch_up()? {
            if let Some(earlier) = unreported.remove(&change.shape) {
                change.before = earlier.before;
            }
            unreported.insert(change.shape, change);
        }
        Ok(())
    }
}
