//! A model that is fetched and loaded when it is first needed, with retries if that fails.

use std::{
    sync::OnceLock,
    time::{Duration, Instant},
};

use parking_lot::{Mutex, MutexGuard};
use shapeclip_clip::Precision;
use shapeclip_models::Store;

use super::model::{Backend, LoadedModel};
use crate::{Cancel, Error, Progress};

/// The pause after a failure to load. It doubles with each failure, up to the longest.
const FIRST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(300);
/// A shape's call waits this much longer before it tries again, so that a server's background thread
/// comes first and no request waits for a download.
const CALLS_EXTRA_PAUSE: Duration = Duration::from_secs(30);

/// Why the model could not be loaded, and when to try again.
#[derive(Clone)]
struct Outage {
    reason: String,
    since: Instant,
    pause: Duration,
}

pub(crate) struct LazyModel {
    /// Its name on the hub.
    pub name: &'static str,
    precision: Precision,
    backend: Backend,
    loaded: OnceLock<LoadedModel>,
    outage: Mutex<Option<Outage>>,
    /// Held by the one caller that is downloading or loading the model.
    loading: Mutex<()>,
}

impl LazyModel {
    pub fn new(name: &'static str, precision: Precision, backend: &Backend) -> Self {
        Self {
            name,
            precision,
            backend: backend.clone(),
            loaded: OnceLock::new(),
            outage: Mutex::default(),
            loading: Mutex::default(),
        }
    }

    /// For a call that cannot answer without the model.
    pub fn required(&self, cancel: &Cancel) -> Result<&LoadedModel, Error> {
        if let Some(model) = self.loaded.get() {
            return Ok(model);
        }
        let _turn = self.wait_for_turn(cancel)?;
        self.load().map_err(|cause| Error::NoMultilingualModel {
            model: self.name,
            cause: cause.into(),
        })
    }

    /// For a call that can answer without the model.
    pub fn optional(&self, cancel: &Cancel) -> Result<Option<&LoadedModel>, Error> {
        self.try_to_load(CALLS_EXTRA_PAUSE, cancel)
    }

    /// Loads the model, unless the pause after a failure still lasts. False if it is missing.
    pub fn preload(&self) -> bool {
        matches!(
            self.try_to_load(Duration::ZERO, &Cancel::new()),
            Ok(Some(_))
        )
    }

    /// The reason, if the last try to load the model failed.
    pub fn failure(&self) -> Option<String> {
        Some(self.outage.lock().as_ref()?.reason.clone())
    }

    pub fn report_failure(&self, cause: &Error) {
        (self.backend.on_progress)(Progress::NoSecondLook {
            model: self.name,
            reason: &cause.to_string(),
        });
    }

    /// All callers wait for the first try. After a failure one caller tries again, and the others go
    /// on without the model.
    fn try_to_load(
        &self,
        extra_pause: Duration,
        cancel: &Cancel,
    ) -> Result<Option<&LoadedModel>, Error> {
        let turn = match (self.loaded.get(), self.failure()) {
            (Some(_), _) => None,
            (None, Some(_)) => self.loading.try_lock(),
            (None, None) => Some(self.wait_for_turn(cancel)?),
        };
        let earlier = self.outage.lock().clone();
        let is_pausing = |outage: &Outage| outage.since.elapsed() < outage.pause + extra_pause;
        if turn.is_some()
            && !earlier.as_ref().is_some_and(is_pausing)
            && let Err(error) = self.load()
        {
            if earlier.is_none() {
                self.report_failure(&error);
            }
            *self.outage.lock() = Some(Outage {
                reason: error.to_string(),
                since: Instant::now(),
                pause: earlier.map_or(FIRST_PAUSE, |last| LONGEST_PAUSE.min(2 * last.pause)),
            });
        }
        Ok(self.loaded.get())
    }

    fn wait_for_turn(&self, cancel: &Cancel) -> Result<MutexGuard<'_, ()>, Error> {
        loop {
            cancel.check()?;
            if let Some(turn) = self.loading.try_lock_for(Cancel::POLL) {
                return Ok(turn);
            }
        }
    }

    /// The caller holds `loading`. Another may have loaded the model while this one waited.
    fn load(&self) -> Result<&LoadedModel, Error> {
        if let Some(model) = self.loaded.get() {
            return Ok(model);
        }
        let (store, report) = (Store::from_env(), &*self.backend.on_progress);
        if !store.offline && !store.has(self.name) && self.failure().is_none() {
            report(Progress::FetchSecondModel { model: self.name });
        }
        let files = store.open(self.name, report)?;
        let model = LoadedModel::load(files, self.precision, &self.backend)?;
        *self.outage.lock() = None;
        Ok(self.loaded.get_or_init(|| model))
    }
}
