//! The models of a classifier. All but the first are fetched and loaded when first needed.

use std::{collections::HashMap, sync::Arc, time::Duration};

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

pub(crate) struct Panel {
    pub first: Judge,
    pub looks: Looks,
    settings: Builder,
    /// By name; `None` for one that could not be had.
    others: Mutex<HashMap<&'static str, Option<Arc<Judge>>>>,
    /// Held during a download, which must not hold up the calls that need no new model.
    loading: Mutex<()>,
}

impl Panel {
    pub fn open(settings: &Builder) -> Result<Self, Error> {
        let model = Model::open(&settings.model, &*settings.on_progress)?;
        let mut looks = settings.preset.looks(model.tuning());
        looks.later.retain(|_| settings.second_look);
        Ok(Self {
            first: Judge::load(model, looks.first.precision, settings)?,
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
        if let Some(Some(judge)) = self.known(look) {
            return Ok(judge);
        }
        let _turn = self.turn_to_load(cancel)?;
        if let Some(Some(judge)) = self.known(look) {
            return Ok(judge);
        }
        let judge = self.load(look).map_err(|cause| Error::NoReader {
            model: look.model,
            cause: cause.into(),
        })?;
        self.others
            .lock()
            .insert(look.model, Some(Arc::clone(&judge)));
        Ok(judge)
    }

    /// The model of a look that an answer can do without. It is tried once.
    pub fn optional(&self, look: &Later, cancel: &Cancel) -> Result<Option<Arc<Judge>>, Error> {
        if let Some(known) = self.known(look) {
            return Ok(known);
        }
        let _turn = self.turn_to_load(cancel)?;
        Ok(self.known(look).unwrap_or_else(|| {
            let judge = self
                .load(look)
                .inspect_err(|error| self.report_missed(look, error))
                .ok();
            self.others.lock().insert(look.model, judge.clone());
            judge
        }))
    }

    fn known(&self, look: &Later) -> Option<Option<Arc<Judge>>> {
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
        if !store.offline && !store.has(look.model) {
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
