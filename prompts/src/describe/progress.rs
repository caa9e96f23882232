//! What the user is told meanwhile.

use std::time::Duration;

/// What [`describe`](super::describe) is doing. It prints as a line for the user.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant explains its fields")]
pub enum Progress<'a> {
    /// `label` is next, after `done` of the `total` that need describing.
    Asking {
        label: &'a str,
        done: usize,
        total: usize,
    },
    /// The server answered with an HTTP `status` that means "later"; the next try follows `pause`.
    Waiting { status: u16, pause: Duration },
    /// The reply for `label` was of no use because of `problem`.
    Rejected { label: &'a str, problem: &'a str },
}

impl std::fmt::Display for Progress<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Self::Asking { label, done, total } => {
                write!(f, "describing {label} ({} of {total})", done + 1)
            }
            Self::Waiting { status, pause } => {
                write!(f, "the server answered {status}; trying again in {pause:?}")
            }
            Self::Rejected { label, problem } => write!(f, "the reply for {label} {problem}"),
        }
    }
}
