//! Shares the cores among the image towers' sessions.
//!
//! Many shapes get one single-threaded session a core, which wastes the least. A shape that is
//! alone gets one session on all the cores, which answers the soonest. Either way a run holds one
//! view, so no embedding depends on another.

use std::collections::HashMap;

use image::RgbImage;
use parking_lot::{Condvar, Mutex};
use shapeclip_clip::{ImageEncoder, ImageTower};

use crate::{Cancel, Error};

pub(crate) struct Pool {
    cores: usize,
    state: Mutex<State>,
    freed: Condvar,
}

#[derive(Default)]
struct State {
    /// Shapes and batches under way.
    demand: usize,
    busy_cores: usize,
    /// Views are served in the order in which they came.
    queue: Vec<u64>,
    next_ticket: u64,
    /// Idle sessions, by the id of their tower and their number of threads.
    idle: HashMap<(String, usize), Vec<ImageEncoder>>,
}

/// Counts as one user of the pool while it lives.
pub(crate) struct Demand<'pool>(&'pool Pool);

/// Cores that are taken while it lives.
struct Cores<'pool> {
    pool: &'pool Pool,
    count: usize,
}

impl Pool {
    pub fn on_cores(cores: usize) -> Self {
        Self {
            cores,
            state: Mutex::default(),
            freed: Condvar::new(),
        }
    }

    /// A GPU takes one view at a time. A session is opened now so that a missing GPU shows at once.
    pub fn on_gpu(tower: &ImageTower) -> Result<Self, Error> {
        let pool = Self::on_cores(1);
        pool.put_back((tower.id().to_owned(), 1), tower.session(1)?);
        Ok(pool)
    }

    /// Tells the pool that work is under way, so that no other shape takes all the cores.
    pub fn announce(&self) -> Demand<'_> {
        self.state.lock().demand += 1;
        Demand(self)
    }

    pub fn embed(
        &self,
        tower: &ImageTower,
        image: &RgbImage,
        cancel: &Cancel,
    ) -> Result<Vec<f32>, Error> {
        let cores = self.acquire(cancel)?;
        let kind = (tower.id().to_owned(), cores.count);
        let idle = self.state.lock().idle.get_mut(&kind).and_then(Vec::pop);
        let mut session = idle.map_or_else(|| tower.session(cores.count), Ok)?;
        let embedding = session.embed(image, cancel.interrupt());
        self.put_back(kind, session);
        embedding.map_err(|error| cancel.explain(error))
    }

    fn put_back(&self, kind: (String, usize), session: ImageEncoder) {
        let mut state = self.state.lock();
        state.idle.entry(kind).or_default().push(session);
    }

    fn acquire(&self, cancel: &Cancel) -> Result<Cores<'_>, Error> {
        let mut state = self.state.lock();
        let ticket = state.next_ticket;
        state.next_ticket += 1;
        state.queue.push(ticket);
        let turn = loop {
            let go_on = cancel.check();
            if go_on.is_err() || (state.queue[0] == ticket && state.busy_cores < self.cores) {
                break go_on;
            }
            self.freed.wait_for(&mut state, Cancel::POLL);
        };
        state.queue.retain(|&waiting| waiting != ticket);
        self.freed.notify_all();
        turn?;
        let alone = state.demand <= 1 && state.busy_cores == 0;
        let count = if alone { self.cores } else { 1 };
        state.busy_cores += count;
        Ok(Cores { pool: self, count })
    }
}

impl Drop for Demand<'_> {
    fn drop(&mut self) {
        self.0.state.lock().demand -= 1;
    }
}

impl Drop for Cores<'_> {
    fn drop(&mut self) {
        self.pool.state.lock().busy_cores -= self.count;
        self.pool.freed.notify_all();
    }
}
