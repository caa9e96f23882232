//! The catalog as the server holds it: its shapes in memory, read again when anybody has written to it.

mod index;

use std::{
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::Mutex;
use shapeclip::{Camera, Mesh};
use shapeclip_catalog::{Catalog, ShapeId};

pub(crate) use self::index::{Entry, Index, Key, Sort};
use crate::error::ApiError;

/// While a `classify` writes all the time, reading the shapes again takes at most one part in this many.
const PATIENCE: u32 = 5;

pub(crate) struct Library {
    pub catalog: Arc<Catalog>,
    /// With the time until which it may lag behind other processes.
    index: Mutex<Option<(Arc<Index>, Instant)>>,
    /// Held while the shapes learn, so that an older lesson cannot end after a newer one.
    pub learning: Mutex<()>,
    /// The mesh that was last drawn, which someone is probably turning.
    pub on_show: Mutex<Option<(ShapeId, Arc<Mesh>, Camera)>>,
}

impl Library {
    pub fn new(catalog: Arc<Catalog>) -> Self {
        Self {
            catalog,
            index: Mutex::default(),
            learning: Mutex::default(),
            on_show: Mutex::default(),
        }
    }

    /// Reads and sorts the shapes before the first page is asked for, which then reports any failure.
    pub fn warm_up(&self) {
        if let Ok(index) = self.index() {
            drop(index.sorted(Sort::default()));
        }
    }

    pub fn index(&self) -> Result<Arc<Index>, ApiError> {
        let mut known = self.index.lock();
        let (start, revision) = (Instant::now(), self.catalog.revision()?);
        if let Some((index, good_until)) = &*known
            && (index.revision == revision
                || (index.revision.1 == revision.1 && start < *good_until))
        {
            return Ok(Arc::clone(index));
        }
        let index = Arc::new(Index::new(self.catalog.list()?, revision));
        let grace: Duration = start.elapsed() * PATIENCE;
        *known = Some((Arc::clone(&index), start + grace));
        Ok(index)
    }
}
