//! Trying again after a fault of the network or of the server, which may pass.

use std::time::Duration;

use crate::{Error, Result};

/// How often in a row a transfer may fail without getting further.
const ATTEMPTS: u32 = 3;
const FIRST_PAUSE: Duration = Duration::from_millis(250);

/// `kept_bytes` says how much of the work a later `attempt` need not do again.
pub(super) fn with_retries<T>(
    attempt: impl Fn() -> Result<T>,
    kept_bytes: impl Fn() -> u64,
) -> Result<T> {
    let mut furthest_bytes = kept_bytes();
    let mut failures = 0;
    loop {
        let error = match attempt() {
            Err(error @ (Error::Network { .. } | Error::Refused { status: 500.., .. })) => error,
            outcome => return outcome,
        };
        if kept_bytes() > furthest_bytes {
            furthest_bytes = kept_bytes();
            failures = 0;
        } else {
            failures += 1;
        }
        if failures == ATTEMPTS {
            return Err(error);
        }
        std::thread::sleep(FIRST_PAUSE * failures * failures);
    }
}
