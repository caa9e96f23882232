//! Stopping work from outside.

use std::time::{Duration, Instant};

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
#[derive(Clone, Debug, Default)]
pub struct Cancel {
    interrupt: Interrupt,
    deadline: Option<Instant>,
}

impl Cancel {
    /// How often a call that waits for something checks its token.
    pub(crate) const POLL: Duration = Duration::from_millis(50);

    /// A token without a deadline.
    pub fn new() -> Self {
        Self::default()
    }

    /// The same token, which also stops work at `deadline`.
    #[must_use]
    pub fn with_deadline(mut self, deadline: Instant) -> Self {
        self.deadline = Some(deadline);
        self
    }

    /// Stops the work, from any thread.
    pub fn cancel(&self) {
        self.interrupt.trigger();
    }

    /// Fails once the token is cancelled or its deadline has passed.
    pub fn check(&self) -> Result<(), Error> {
        match self.deadline {
            _ if self.interrupt.is_triggered() => Err(Error::Cancelled),
            Some(deadline) if Instant::now() >= deadline => Err(Error::DeadlinePassed),
            _ => Ok(()),
        }
    }

    pub(crate) fn deadline(&self) -> Option<Instant> {
        self.deadline
    }

    pub(crate) fn interrupt(&self) -> &Interrupt {
        &self.interrupt
    }

    /// The layers below know only that they were stopped; the token knows why.
    pub(crate) fn explain(&self, error: impl Into<Error>) -> Error {
        self.check().err().unwrap_or_else(|| error.into())
    }
}
