use std::fmt;
use std::sync::Arc;

use ort::session::RunOptions;
use parking_lot::Mutex;

use crate::{Error, Result};

/// Stops work from another thread. Clones share one state, and a trigger lasts for good.
#[derive(Clone, Default)]
pub struct Interrupt(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    triggered: bool,
    /// Made by the first run, since ONNX Runtime may not be loaded before then.
    options: Option<Arc<RunOptions>>,
}

impl Interrupt {
    /// One that has not been triggered.
    pub fn new() -> Self {
        Self::default()
    }

    /// Ends the runs in flight after their current operator. They, and all later ones, fail with
    /// [`Error::Interrupted`].
    pub fn trigger(&self) {
        let mut state = self.0.lock();
        state.triggered = true;
        if let Some(options) = &state.options {
            // This only sets a flag. Should it fail, the runs in flight finish by themselves.
            let _ = options.terminate();
        }
    }

    /// Whether [`trigger`](Self::trigger) has been called.
    pub fn is_triggered(&self) -> bool {
        self.0.lock().triggered
    }

    pub(crate) fn check(&self) -> Result<()> {
        if self.is_triggered() {
            Err(Error::Interrupted)
        } else {
            Ok(())
        }
    }

    pub(crate) fn run_options(&self) -> Result<Arc<RunOptions>> {
        let mut state = self.0.lock();
        if state.triggered {
            return Err(Error::Interrupted);
        }
        let options = match state.options.take() {
            Some(options) => options,
            None => Arc::new(RunOptions::new().map_err(Error::inference)?),
        };
        Ok(Arc::clone(state.options.insert(options)))
    }
}

impl fmt::Debug for Interrupt {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .debug_struct("Interrupt")
            .field("triggered", &self.is_triggered())
            .finish()
    }
}
