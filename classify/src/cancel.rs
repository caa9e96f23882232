//! Stopping work from outside.

use std::{
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Instant,
};

use shapeclip_clip::Interrupt;

use crate::Error;

/// Stops the calls that were given a clone of it.
///
/// [`Cancel::cancel`] ends even a model run that is under way. A deadline is checked between
/// views, between prompts and between the chunks of a big mesh.
///
/// ```
/// let options = shapeclip::Options::default();
/// let cancel = options.cancel.clone();
/// std::thread::spawn(move || cancel.cancel()).join().unwrap();
/// assert_eq!(options.cancel.check().unwrap_err().code(), "cancelled");
/// ```
#[derive(Clone)]
pub struct Cancel {
    cancelled: Arc<AtomicBool>,
    interrupt: Interrupt,
    deadline: Option<Instant>,
}

impl Cancel {
    /// A token without a deadline.
    pub fn new() -> Self {
        Self {
            cancelled: Arc::default(),
            interrupt: Interrupt::new(),
            deadline: None,
        }
    }

    /// The same token, which also stops work at `deadline`.
    #[must_use]
    pub fn with_deadline(mut self, deadline: Instant) -> Self {
        self.deadline = Some(deadline);
        self
    }

    /// Stops the work, from any thread.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::SeqCst);
        self.interrupt.trigger();
    }

    /// Fails once the token is cancelled or its deadline has passed.
    pub fn check(&self) -> Result<(), Error> {
        if self.cancelled.load(Ordering::SeqCst) {
            Err(Error::Cancelled)
        } else if self
            .deadline
            .is_some_and(|deadline| Instant::now() >= deadline)
        {
            Err(Error::DeadlinePassed)
        } else {
            Ok(())
        }
    }

    pub(crate) fn has_deadline(&self) -> bool {
        self.deadline.is_some()
    }

    pub(crate) fn interrupt(&self) -> &Interrupt {
        &self.interrupt
    }

    /// The layers below know only that they were stopped; the token knows why.
    pub(crate) fn explain(&self, error: impl Into<Error>) -> Error {
        self.check().err().unwrap_or_else(|| error.into())
    }
}

impl Default for Cancel {
    fn default() -> Self {
        Self::new()
    }
}

impl std::fmt::Debug for Cancel {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Cancel")
            .field("cancelled", &self.cancelled)
            .field("deadline", &self.deadline)
            .finish()
    }
}
