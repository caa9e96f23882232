//! A lock for each shape that is being classified, so that a copy waits and reuses the answer.

use std::collections::HashSet;

use parking_lot::{Condvar, Mutex};

#[derive(Default)]
pub(crate) struct Claims {
    shapes: Mutex<HashSet<[u8; 32]>>,
    released: Condvar,
}

pub(crate) struct Claim<'a>(&'a Claims, [u8; 32]);

impl Claims {
    pub fn claim(&self, shape: [u8; 32]) -> Claim<'_> {
        self.released
            .wait_while(&mut self.shapes.lock(), |shapes| !shapes.insert(shape));
        Claim(self, shape)
    }
}

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.0.shapes.lock().remove(&self.1);
        self.0.released.notify_all();
    }
}
