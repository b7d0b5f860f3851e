//! Sharing work among threads.

use std::sync::{Mutex, PoisonError};

use crate::Result;

/// Does `work` on every item, with at most `max_threads` of the workers. The first is the calling thread's, which
/// starts at once. After an error no more items are begun.
pub fn run_parallel<W: Send, T>(
    workers: &mut [W],
    max_threads: usize,
    mut items: impl Iterator<Item = T> + Send,
    work: impl Fn(&mut W, T) -> Result + Sync,
) -> Result {
    let threads = max_threads.clamp(1, workers.len());
    let (own, others) = workers[..threads].split_at_mut(1);
    if others.is_empty() {
        return items.try_for_each(|item| work(&mut own[0], item));
    }
    let queue = Mutex::new(Ok(items));
    let lock = || queue.lock().unwrap_or_else(PoisonError::into_inner);
    let next = || lock().as_mut().ok()?.next();
    let run = |worker: &mut W| {
        if let Err(error) = std::iter::from_fn(next).try_for_each(|item| work(worker, item)) {
            *lock() = Err(error);
        }
    };
    rayon::in_place_scope(|scope| {
        others.iter_mut().for_each(|worker| scope.spawn(|_| run(worker)));
        run(&mut own[0]);
    });
    queue.into_inner().unwrap_or_else(PoisonError::into_inner).map(drop)
}
