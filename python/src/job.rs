//! Work on a thread of its own. Python's thread waits for it without the GIL, and looks for Ctrl-C.
//! The work never calls Python, so it cannot meet an interpreter that is shutting down.

use std::{
    panic::{self, AssertUnwindSafe},
    sync::{Arc, Weak},
    thread,
    time::{Duration, Instant},
};

use crossbeam_channel::{Receiver, RecvTimeoutError, SendTimeoutError, Sender};
use parking_lot::Mutex;
use pyo3::prelude::*;
use shapeclip::Cancel;

use crate::{failure::Failure, fork};

/// How often a wait looks whether it should end.
pub const POLL: Duration = Duration::from_millis(50);
/// A download does not stop when it is asked to, and is safe to leave behind.
const LONGEST_WAIT_AT_EXIT: Duration = Duration::from_millis(700);

/// Each is alive as long as its thread is at work.
static RUNNING: Mutex<Vec<Weak<Cancel>>> = Mutex::new(Vec::new());

/// Dropping it cancels the work.
pub struct Job<T> {
    results: Receiver<Result<T, Failure>>,
    pub cancel: Cancel,
}

/// The work's end of a [`Job`].
pub struct Outlet<T> {
    results: Sender<Result<T, Failure>>,
    pub cancel: Arc<Cancel>,
}

impl<T> Outlet<T> {
    /// Waits until Python takes the result, so that memory does not grow ahead of it.
    pub fn send(&self, mut result: Result<T, Failure>) -> Result<(), Failure> {
        loop {
            self.cancel.check()?;
            match self.results.send_timeout(result, POLL) {
                Ok(()) => return Ok(()),
                Err(SendTimeoutError::Timeout(unsent)) => result = unsent,
                Err(_) => return Err(shapeclip::Error::Cancelled.into()),
            }
        }
    }
}

impl<T: Send + 'static> Job<T> {
    pub fn start(
        work: impl FnOnce(&Outlet<T>) -> Result<(), Failure> + Send + 'static,
    ) -> Result<Self, Failure> {
        let (cancel, (sender, results)) = (Cancel::new(), crossbeam_channel::bounded(0));
        let outlet = Outlet {
            results: sender,
            cancel: Arc::new(cancel.clone()),
        };
        let mut running = RUNNING.lock();
        running.retain(|job| job.strong_count() > 0);
        running.push(Arc::downgrade(&outlet.cancel));
        drop(running);
        let guarded = move || {
            let bug = |_| {
                Err(Failure::internal(
                    "shapeclip met a bug, which is worth reporting",
                ))
            };
            let end = panic::catch_unwind(AssertUnwindSafe(|| work(&outlet)));
            if let Err(failure) = end.unwrap_or_else(bug) {
                let _ = outlet.send(Err(failure));
            }
        };
        thread::Builder::new()
            .spawn(guarded)
            .map_err(Failure::internal)?;
        Ok(Self { results, cancel })
    }

    /// The next result; none once the work has ended.
    pub fn next(&self, py: Python<'_>) -> PyResult<Option<T>> {
        loop {
            py.check_signals()?;
            match py.detach(|| self.results.recv_timeout(POLL)) {
                Ok(result) => return Ok(Some(result?)),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return Ok(None),
            }
        }
    }

    pub fn is_ready(&self) -> bool {
        let mut waiting = crossbeam_channel::Select::new();
        waiting.recv(&self.results);
        waiting.try_ready().is_ok()
    }
}

impl<T> Drop for Job<T> {
    fn drop(&mut self) {
        self.cancel.cancel();
    }
}

/// Runs work that has one result.
pub fn run<T: Send + 'static>(
    py: Python<'_>,
    work: impl FnOnce(&Cancel) -> Result<T, Failure> + Send + 'static,
) -> PyResult<T> {
    let job = Job::start(|outlet| outlet.send(work(&outlet.cancel)))?;
    let cancelled = || Failure::from(shapeclip::Error::Cancelled).into();
    job.next(py)?.ok_or_else(cancelled)
}

/// Stops all work before the process ends, since the libraries' own clean-up would pull the ground
/// from under it.
#[pyfunction]
pub fn finish_jobs(py: Python<'_>) {
    if fork::is_child() {
        return;
    }
    let (running, start) = (RUNNING.lock().clone(), Instant::now());
    running
        .iter()
        .filter_map(Weak::upgrade)
        .for_each(|job| job.cancel());
    py.detach(|| {
        while running.iter().any(|job| job.strong_count() > 0)
            && start.elapsed() < LONGEST_WAIT_AT_EXIT
        {
            thread::sleep(Duration::from_millis(2));
        }
    });
}
