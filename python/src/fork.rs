//! A forked child has none of its parent's threads, so the graphics driver and ONNX Runtime would
//! wait for them for ever.

use std::{
    process,
    sync::atomic::{AtomicU32, Ordering::SeqCst},
};

use crate::failure::{Failure, Fault};

/// The process that started them; 0 before that.
static OWNER: AtomicU32 = AtomicU32::new(0);

pub fn is_child() -> bool {
    ![0, process::id()].contains(&OWNER.load(SeqCst))
}

pub fn check() -> Result<(), Failure> {
    match is_child() {
        false => Ok(()),
        true => Err(Failure::new(
            Fault::Other,
            "forked",
            "shapeclip cannot work in a process that was forked after a Classifier was made. Use \
             multiprocessing.get_context(\"spawn\"), or make no Classifier before the fork",
        )),
    }
}

/// Call it before either is started.
pub fn claim() -> Result<(), Failure> {
    check().map(|()| OWNER.store(process::id(), SeqCst))
}

/// What a forked child must neither use nor drop.
pub struct ParentOnly<T>(Option<T>);

impl<T> ParentOnly<T> {
    pub fn new(value: T) -> Self {
        Self(Some(value))
    }

    pub fn get(&self) -> Result<&T, Failure> {
        check().map(|()| self.0.as_ref().expect("only `drop` takes it"))
    }
}

impl<T> Drop for ParentOnly<T> {
    fn drop(&mut self) {
        if is_child() {
            std::mem::forget(self.0.take());
        }
    }
}
