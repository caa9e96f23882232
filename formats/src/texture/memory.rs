//! One budget of memory for all the threads of the process that decode textures.

use std::collections::VecDeque;
use std::thread::{self, ThreadId};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use crate::error::Result;

/// Beside the model, this keeps a process under 1.5 GB.
pub(crate) const BUDGET_BYTES: u64 = 880 << 20;
const TIME_BETWEEN_STOP_CHECKS: Duration = Duration::from_millis(50);

struct Pool {
    free_bytes: u64,
    /// First come, first served, or small claims could keep a large one waiting for ever.
    waiting: VecDeque<ThreadId>,
}

static POOL: Mutex<Pool> = Mutex::new(Pool {
    free_bytes: BUDGET_BYTES,
    waiting: VecDeque::new(),
});
static CHANGED: Condvar = Condvar::new();

/// Gives its bytes back when it is dropped.
pub(crate) struct Claim(u64);

impl Drop for Claim {
    fn drop(&mut self) {
        POOL.lock().free_bytes += self.0;
        CHANGED.notify_all();
    }
}

/// Leaves the queue when it is dropped.
struct Ticket(ThreadId);

impl Drop for Ticket {
    fn drop(&mut self) {
        POOL.lock().waiting.retain(|&thread| thread != self.0);
        CHANGED.notify_all();
    }
}

/// Waits until this many bytes are free. A claim for more than the budget takes all of it.
pub(crate) fn claim(bytes: u64, check_stop: impl Fn() -> Result<()>) -> Result<Claim> {
    let bytes = bytes.min(BUDGET_BYTES);
    let ticket = Ticket(thread::current().id());
    POOL.lock().waiting.push_back(ticket.0);
    let must_wait =
        |budget: &mut Pool| budget.waiting.front() != Some(&ticket.0) || budget.free_bytes < bytes;
    loop {
        let mut budget = POOL.lock();
        CHANGED.wait_while_for(&mut budget, must_wait, TIME_BETWEEN_STOP_CHECKS);
        if !must_wait(&mut budget) {
            budget.free_bytes -= bytes;
            return Ok(Claim(bytes));
        }
        drop(budget);
        check_stop()?;
    }
}

#[cfg(test)]
mod tests {
    use super::claim;
    use crate::error::Cause;

    #[test]
    fn a_claim_waits_for_the_one_before_it_and_can_be_stopped() {
        let all = claim(u64::MAX, || Ok(())).unwrap();
        let stopped = claim(1, || Err(Cause::Stopped.into()));
        assert_eq!(stopped.err().map(|error| error.code()), Some("stopped"));
        drop(all);
        assert!(claim(u64::MAX, || Ok(())).is_ok());
    }
}
