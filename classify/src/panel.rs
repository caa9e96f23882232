//! The models of a classifier. All but the first are fetched and loaded when first needed.

use std::{
    collections::HashMap,
    sync::Arc,
    time::{Duration, Instant},
};

use parking_lot::{Mutex, MutexGuard};
use shapeclip_clip::Model;
use shapeclip_models::Store;

use crate::{
    Builder, Cancel, Error, PreparedLabels, Progress,
    judge::Judge,
    preset::{Later, Looks},
};

/// How often a call that waits for a model looks at its token.
const CANCEL_POLL: Duration = Duration::from_millis(50);
/// The pause after a model has failed to load. It doubles with each failure, up to the longest.
const FIRST_PAUSE: Duration = Duration::from_secs(2);
const LONGEST_PAUSE: Duration = Duration::from_secs(300);
/// A shape's call waits this much longer before it tries again, so that a server's background thread
/// comes first and no request waits for a download.
const CALLS_EXTRA_PAUSE: Duration = Duration::from_secs(30);

/// Why a model could not be loaded, and when to try again.
#[derive(Clone)]
struct Outage {
    reason: String,
    since: Instant,
    pause: Duration,
}

pub(crate) struct Panel {
    pub first: Arc<Judge>,
    pub looks: Looks,
    settings: Builder,
    /// Those that have been tried, by name.
    others: Mutex<HashMap<&'static str, Result<Arc<Judge>, Outage>>>,
    /// Held during a download, which must not hold up the calls that need no new model.
    loading: Mutex<()>,
}

impl Panel {
    pub fn open(settings: &Builder) -> Result<Self, Error> {
        let model = Model::open(&settings.model, &*settings.on_progress)?;
        let mut looks = settings.preset.looks(model.tuning());
        looks.later.retain(|_| settings.second_look);
        Ok(Self {
            first: Arc::new(Judge::load(model, looks.first.precision, settings)?),
            looks,
            settings: settings.clone(),
            others: Mutex::default(),
            loading: Mutex::default(),
        })
    }

    /// The look that reads labels which the first model cannot.
    pub fn reader(&self, is_english: bool) -> Option<&Later> {
        (!is_english && !self.first.reads_other_languages()).then_some(&self.looks.reader)
    }

    /// The looks that may follow the first, for these labels.
    pub fn later(&self, labels: &PreparedLabels, second_look: bool) -> &[Later] {
        match self.reader(labels.is_english) {
            Some(reader) => std::slice::from_ref(reader),
            None if second_look => &self.looks.later,
            None => &[],
        }
    }

    /// The model of a look that no answer can do without.
    pub fn required(&self, look: &Later, cancel: &Cancel) -> Result<Arc<Judge>, Error> {
        if let Some(Ok(judge)) = self.known(look) {
            return Ok(judge);
        }
        let _turn = self.turn_to_load(cancel)?;
        if let Some(Ok(judge)) = self.known(look) {
            return Ok(judge);
        }
        let judge = self.load(look).map_err(|cause| Error::NoReader {
            model: look.model,
            cause: cause.into(),
        })?;
        self.others
            .lock()
            .insert(look.model, Ok(Arc::clone(&judge)));
        Ok(judge)
    }

    /// The model of a look that an answer can do without.
    pub fn optional(&self, look: &Later, cancel: &Cancel) -> Result<Option<Arc<Judge>>, Error> {
        self.try_to_load(look, CALLS_EXTRA_PAUSE, cancel)
    }

    /// Loads the models of all later looks whose pause is over. False if one is still missing.
    pub fn load_all(&self) -> bool {
        let load = |look| self.try_to_load(look, Duration::ZERO, &Cancel::new());
        let mut looks = self.looks.later.iter();
        looks.all(|look| matches!(load(look), Ok(Some(_))))
    }

    /// The models whose last try failed, each with the reason.
    pub fn outages(&self) -> Vec<(&'static str, String)> {
        let others = self.others.lock();
        let failed = others
            .iter()
            .filter_map(|(name, state)| Some((*name, state.as_ref().err()?)));
        Vec::from_iter(failed.map(|(name, outage)| (name, outage.reason.clone())))
    }

    /// All callers wait for the first try. After a failure one caller tries again, and the others go
    /// on without the model.
    fn try_to_load(
        &self,
        look: &Later,
        extra_pause: Duration,
        cancel: &Cancel,
    ) -> Result<Option<Arc<Judge>>, Error> {
        let turn = match self.known(look) {
            Some(Ok(judge)) => return Ok(Some(judge)),
            Some(Err(_)) => self.loading.try_lock(),
            None => Some(self.turn_to_load(cancel)?),
        };
        let is_due = |outage: &Outage| outage.since.elapsed() >= outage.pause + extra_pause;
        let earlier = match self.known(look) {
            Some(Err(outage)) if turn.is_some() && is_due(&outage) => Some(outage),
            Some(known) => return Ok(known.ok()),
            None => None,
        };
        let loaded = self.load(look).map_err(|error| {
            if earlier.is_none() {
                self.report_missed(look, &error);
            }
            Outage {
                reason: error.to_string(),
                since: Instant::now(),
                pause: earlier.map_or(FIRST_PAUSE, |last| LONGEST_PAUSE.min(2 * last.pause)),
            }
        });
        self.others.lock().insert(look.model, loaded.clone());
        Ok(loaded.ok())
    }

    fn known(&self, look: &Later) -> Option<Result<Arc<Judge>, Outage>> {
        self.others.lock().get(look.model).cloned()
    }

    fn turn_to_load(&self, cancel: &Cancel) -> Result<MutexGuard<'_, ()>, Error> {
        loop {
            cancel.check()?;
            if let Some(turn) = self.loading.try_lock_for(CANCEL_POLL) {
                return Ok(turn);
            }
        }
    }

    pub fn report_missed(&self, look: &Later, cause: &Error) {
        (self.settings.on_progress)(Progress::NoSecondLook {
            model: look.model,
            reason: &cause.to_string(),
        });
    }

    fn load(&self, look: &Later) -> Result<Arc<Judge>, Error> {
        let (store, report) = (Store::from_env(), &*self.settings.on_progress);
        if !store.offline && !store.has(look.model) && self.known(look).is_none() {
            report(Progress::FetchSecondModel { model: look.model });
        }
        let model = store.open(look.model, report)?;
        Ok(Arc::new(Judge::load(
            model,
            look.plan.precision,
            &self.settings,
        )?))
    }
}
