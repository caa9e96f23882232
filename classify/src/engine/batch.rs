//! Many items on a few threads, in order and in bounded memory.

use std::{
    panic::{self, AssertUnwindSafe},
    sync::mpsc,
    thread,
};

use parking_lot::Mutex;

/// For each worker, this many results may wait behind one slow item.
const WINDOW_PER_WORKER: usize = 8;

/// Takes items only as results leave, and stops at the first error of `sink`.
pub(crate) fn run<Item: Send, Output: Send, Stop>(
    workers: usize,
    items: impl Iterator<Item = Item> + Send,
    work: impl Fn(Item) -> Output + Sync,
    mut sink: impl FnMut(Output) -> Result<(), Stop>,
) -> Result<(), Stop> {
    // The workers take the items, so a result leaves even while the next item is slow to come.
    let (places, results) = mpsc::sync_channel(workers * WINDOW_PER_WORKER);
    let source = Mutex::new(Some((items, places)));
    let next = || {
        let mut source = source.lock();
        // The sender is dropped unless it is put back, so the results end if the items end or panic.
        let (mut items, places) = source.take()?;
        let item = items.next()?;
        let (reply, result) = mpsc::channel();
        places.send(result).ok()?;
        *source = Some((items, places));
        Some((item, reply))
    };
    thread::scope(|scope| {
        for _ in 0..workers {
            scope.spawn(|| {
                while let Some((item, reply)) = next() {
                    let _ = reply.send(panic::catch_unwind(AssertUnwindSafe(|| work(item))));
                }
            });
        }
        // Dropping `results` is what stops the workers.
        results
            .into_iter()
            .filter_map(|result| result.recv().ok())
            .try_for_each(|output| sink(output.unwrap_or_else(|panic| panic::resume_unwind(panic))))
    })
}

#[cfg(test)]
mod tests {
    use std::{
        sync::atomic::{AtomicUsize, Ordering::SeqCst},
        time::Duration,
    };

    use super::*;

    #[test]
    fn results_keep_their_order_and_items_are_taken_only_as_needed() {
        let taken = AtomicUsize::new(0);
        let mut seen = Vec::new();
        let items = (0..).inspect(|_| {
            taken.fetch_add(1, SeqCst);
        });
        let work = |item: u64| {
            thread::sleep(Duration::from_millis(item * 7 % 5));
            item
        };
        let end = run(3, items, work, |item| {
            seen.push(item);
            assert!(taken.load(SeqCst) <= seen.len() + 3 * WINDOW_PER_WORKER + 1);
            if item == 99 { Err("enough") } else { Ok(()) }
        });
        assert_eq!(end, Err("enough"));
        assert_eq!(seen, (0..100).collect::<Vec<_>>());
    }

    #[test]
    fn a_result_leaves_before_the_next_item_comes() {
        let (ask, items) = mpsc::channel();
        ask.send(0).unwrap();
        let mut ask = Some(ask);
        let end = run(
            2,
            items.into_iter(),
            |item| item + 1,
            |item| match item {
                5 => ask.take().map(drop).ok_or(()),
                _ => ask.as_ref().unwrap().send(item).map_err(drop),
            },
        );
        assert!(end.is_ok() && ask.is_none());
    }

    #[test]
    #[should_panic(expected = "item 5")]
    fn a_panic_reaches_the_caller() {
        let _ = run(2, 0..50, |item| assert_ne!(item, 5, "item 5"), Ok::<(), ()>);
    }
}
