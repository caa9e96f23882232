//! Bounds the requests under way, and the bytes of their bodies.

use std::sync::{Arc, Mutex};

use crate::{Config, error::ApiError, lock};

#[derive(Clone, Copy, Default)]
pub(crate) struct Load {
    pub requests: usize,
    pub bytes: usize,
}

pub(crate) struct Queue {
    most: Load,
    load: Mutex<Load>,
}

/// One request's place, from its first byte until its work has really ended.
pub(crate) struct Ticket {
    queue: Arc<Queue>,
    bytes: usize,
}

impl Queue {
    pub fn new(config: &Config) -> Arc<Self> {
        Arc::new(Self {
            most: Load {
                requests: config.max_queue_requests,
                bytes: config.max_queue_bytes,
            },
            load: Mutex::default(),
        })
    }

    pub fn load(&self) -> Load {
        *lock(&self.load)
    }

    pub fn enter(self: &Arc<Self>) -> Result<Ticket, ApiError> {
        let mut load = lock(&self.load);
        if load.requests >= self.most.requests {
            return Err(ApiError::QueueFull);
        }
        load.requests += 1;
        Ok(Ticket {
            queue: Arc::clone(self),
            bytes: 0,
        })
    }
}

impl Ticket {
    /// Makes room for a body of at least `bytes`.
    pub fn reserve(&mut self, bytes: usize) -> Result<(), ApiError> {
        let more = bytes.saturating_sub(self.bytes);
        let mut load = lock(&self.queue.load);
        // A request that is alone always fits, or trying again could never help it.
        let is_alone = load.bytes == self.bytes;
        if more > 0 && !is_alone && load.bytes + more > self.queue.most.bytes {
            return Err(ApiError::QueueFull);
        }
        load.bytes += more;
        self.bytes += more;
        Ok(())
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut load = lock(&self.queue.load);
        load.requests -= 1;
        load.bytes -= self.bytes;
    }
}
