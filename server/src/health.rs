//! Knows whether the server can classify, without making `/health` wait for it.
//!
//! Every classified shape is proof. Where there has been none for a while, or a request has failed
//! through our fault, the watchdog classifies a known shape.

use std::{
    panic::{AssertUnwindSafe, catch_unwind},
    time::{Duration, Instant},
};

use parking_lot::{Condvar, Mutex};

use crate::error::ApiError;

const CHECK_EVERY: Duration = Duration::from_secs(30);
pub(crate) const RECHECK_EVERY: Duration = Duration::from_secs(2);
/// With no shape classified for this long, even the check must hang.
const STUCK_AFTER: Duration = Duration::from_secs(180);

pub(crate) struct Health {
    state: Mutex<State>,
    wake: Condvar,
}

struct State {
    last_success: Instant,
    failure: Option<String>,
    in_doubt: bool,
}

impl Default for Health {
    fn default() -> Self {
        Self {
            state: Mutex::new(State {
                last_success: Instant::now(),
                failure: None,
                in_doubt: false,
            }),
            wake: Condvar::new(),
        }
    }
}

impl Health {
    pub fn status(&self, now: Instant) -> Result<(), ApiError> {
        let state = self.state.lock();
        let is_stuck = now.saturating_duration_since(state.last_success) > STUCK_AFTER;
        let stuck = is_stuck.then(|| "no shape has been finished for minutes".to_owned());
        state
            .failure
            .clone()
            .or(stuck)
            .map_or(Ok(()), |cause| Err(ApiError::Unhealthy(cause)))
    }

    pub fn succeeded(&self) {
        let mut state = self.state.lock();
        (state.last_success, state.failure) = (Instant::now(), None);
    }

    pub fn check_soon(&self) {
        self.state.lock().in_doubt = true;
        self.wake.notify_all();
    }

    pub fn wait_until_due(&self) {
        let mut state = self.state.lock();
        while !std::mem::take(&mut state.in_doubt) && state.last_success.elapsed() < CHECK_EVERY {
            self.wake.wait_for(&mut state, RECHECK_EVERY);
        }
    }

    pub fn check(
        &self,
        probe: impl FnOnce() -> Result<(), shapeclip::Error>,
    ) -> Result<(), String> {
        let result = match catch_unwind(AssertUnwindSafe(probe)) {
            Ok(result) => result.map_err(|error| error.to_string()),
            Err(_) => Err("classifying a known shape crashed".to_owned()),
        };
        match &result {
            Ok(()) => self.succeeded(),
            Err(cause) => {
                let mut state = self.state.lock();
                (state.failure, state.in_doubt) = (Some(cause.clone()), true);
            }
        }
        result
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn health_follows_the_last_check_and_runs_out() {
        let health = Health::default();
        let is_well = |later| health.status(Instant::now() + later).is_ok();
        assert!(is_well(Duration::ZERO) && !is_well(2 * STUCK_AFTER));
        let failures: [fn() -> Result<(), shapeclip::Error>; 2] =
            [|| Err(shapeclip::Error::OtherModel), || panic!("a bug")];
        for failure in failures {
            assert!(health.check(failure).is_err() && !is_well(Duration::ZERO));
            // Returns at once, since a failed check is repeated.
            health.wait_until_due();
            assert!(health.check(|| Ok(())).is_ok() && is_well(Duration::ZERO));
        }
    }
}
