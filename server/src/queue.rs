//! Bounds the requests under way, and the bytes of their bodies.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::{Config, error::ApiError};

#[derive(Clone, Copy, Default)]
pub(crate) struct Load {
    pub requests: usize,
    pub bytes: usize,
}

pub(crate) struct Queue {
    most: Load,
    load: Mutex<Load>,
}

/// One request's place, from the first byte of its body until its work has really ended.
pub(crate) struct Ticket {
    queue: Arc<Queue>,
    held: Load,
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
        *self.load.lock()
    }

    /// Fails if a request with a body of `stated_bytes` would not fit now. The ticket holds no room
    /// yet: announcing a body costs a client nothing, so it must cost the others nothing.
    pub fn enter(self: &Arc<Self>, stated_bytes: usize) -> Result<Ticket, ApiError> {
        let ticket = Ticket {
            queue: Arc::clone(self),
            held: Load::default(),
        };
        ticket.grown(self.load(), stated_bytes)?;
        Ok(ticket)
    }
}

impl Ticket {
    /// Takes room for `bytes` more, which have come, and the first time for the request itself.
    pub fn add(&mut self, bytes: usize) -> Result<(), ApiError> {
        let mut load = self.queue.load.lock();
        *load = self.grown(*load, bytes)?;
        self.held.requests = 1;
        self.held.bytes += bytes;
        Ok(())
    }

    /// The queue's `load` with this request in it and `bytes` more, if that fits.
    fn grown(&self, load: Load, bytes: usize) -> Result<Load, ApiError> {
        let grown = Load {
            requests: load.requests - self.held.requests + 1,
            bytes: load.bytes.saturating_add(bytes),
        };
        // A request that is alone always fits, or trying again could never help it.
        let is_alone = load.bytes == self.held.bytes;
        let bytes_fit = bytes == 0 || is_alone || grown.bytes <= self.queue.most.bytes;
        if bytes_fit && grown.requests <= self.queue.most.requests {
            Ok(grown)
        } else {
            Err(ApiError::QueueFull)
        }
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        let mut load = self.queue.load.lock();
        load.requests -= self.held.requests;
        load.bytes -= self.held.bytes;
    }
}
