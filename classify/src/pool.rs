//! Shares the cores among the image towers' sessions.
//!
//! Many shapes get one single-threaded session a core, which wastes the least. A shape that is
//! alone gets one session on all the cores, which answers the soonest. Either way a run holds one
//! view, so no embedding depends on another.

use std::time::Duration;

use image::RgbImage;
use parking_lot::{Condvar, Mutex};
use shapeclip_clip::{ImageEncoder, ImageTower};

use crate::{Cancel, Error};

/// How often a waiting view looks at its token.
const CANCEL_POLL: Duration = Duration::from_millis(50);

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
    /// Idle sessions, with their tower and their number of threads.
    idle: Vec<(String, usize, ImageEncoder)>,
}

/// Counts as one user of the pool while it lives.
pub(crate) struct Demand<'pool>(&'pool Pool);

struct Cores<'pool> {
    pool: &'pool Pool,
    tower: &'pool ImageTower,
    count: usize,
    session: Option<ImageEncoder>,
}

impl Pool {
    pub fn on_cores(cores: usize) -> Self {
        Self {
            cores,
            state: Mutex::default(),
            freed: Condvar::new(),
        }
    }

    /// One view at a time. A session is opened now so that a missing GPU shows at once.
    pub fn on_gpu(tower: &ImageTower) -> Result<Self, Error> {
        let session = tower.session(1)?;
        let pool = Self::on_cores(1);
        pool.state
            .lock()
            .idle
            .push((tower.id().to_owned(), 1, session));
        Ok(pool)
    }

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
        let mut cores = self.acquire(tower, cancel)?;
        let mut session = match cores.session.take() {
            Some(session) => session,
            None => tower.session(cores.count)?,
        };
        let embedding = session.embed(image, cancel.interrupt());
        cores.session = Some(session);
        embedding.map_err(|error| cancel.explain(error))
    }

    fn acquire<'a>(&'a self, tower: &'a ImageTower, cancel: &Cancel) -> Result<Cores<'a>, Error> {
        let mut state = self.state.lock();
        let ticket = state.next_ticket;
        state.next_ticket += 1;
        state.queue.push(ticket);
        let turn = loop {
            let go_on = cancel.check();
            if go_on.is_err() || (state.queue[0] == ticket && state.busy_cores < self.cores) {
                break go_on;
            }
            self.freed.wait_for(&mut state, CANCEL_POLL);
        };
        state.queue.retain(|&waiting| waiting != ticket);
        self.freed.notify_all();
        turn?;
        let alone = state.demand <= 1 && state.busy_cores == 0;
        let count = if alone { self.cores } else { 1 };
        state.busy_cores += count;
        let idle = state
            .idle
            .iter()
            .position(|(id, threads, _)| id == tower.id() && *threads == count);
        let session = idle.map(|index| state.idle.swap_remove(index).2);
        Ok(Cores {
            pool: self,
            tower,
            count,
            session,
        })
    }
}

impl Drop for Demand<'_> {
    fn drop(&mut self) {
        self.0.state.lock().demand -= 1;
    }
}

impl Drop for Cores<'_> {
    fn drop(&mut self) {
        let mut state = self.pool.state.lock();
        state.busy_cores -= self.count;
        state.idle.extend(
            self.session
                .take()
                .map(|session| (self.tower.id().to_owned(), self.count, session)),
        );
        self.pool.freed.notify_all();
    }
}
