//! Works on several pages at once, while one thread reads and writes them in order.

use crate::Result;

/// Gives `take` the result of `work` on each item, in the order of the items. So the count of threads changes nothing.
///
/// Each item comes with its size in bytes. `items` and `take` stay on the caller's thread, and `work` runs on rayon's
/// present pool, a few items ahead. An error from `take` ends the work.
pub(crate) fn map_in_order<T: Send, U: Send>(
    mut items: impl Iterator<Item = (T, usize)>,
    work: impl Fn(T) -> U + Sync,
    mut take: impl FnMut(U) -> Result<()>,
) -> Result<()> {
    #[cfg(not(target_arch = "wasm32"))]
    if rayon::current_num_threads() > 1 {
        return pooled::map_in_order(items, work, take);
    }
    items.try_for_each(|(item, _)| take(work(item)))
}

#[cfg(not(target_arch = "wasm32"))]
mod pooled {
    use crate::{Error, Result};
    use std::collections::VecDeque;
    use std::sync::mpsc::{Receiver, channel};

    /// So many items wait for each thread, which keeps it busy while the caller's own work varies.
    const AHEAD: usize = 4;
    /// No further item is begun while those under way have this many bytes.
    const MOST_HELD_BYTES: usize = 1 << 26;

    pub fn map_in_order<T: Send, U: Send>(
        items: impl Iterator<Item = (T, usize)>,
        work: impl Fn(T) -> U + Sync,
        mut take: impl FnMut(U) -> Result<()>,
    ) -> Result<()> {
        let (most, work, mut items) = (AHEAD * rayon::current_num_threads(), &work, items.fuse());
        rayon::in_place_scope_fifo(|scope| {
            let (mut pending, mut held) = (VecDeque::new(), 0);
            loop {
                while pending.len() < most
                    && held < MOST_HELD_BYTES
                    && let Some((item, bytes)) = items.next()
                {
                    let (sender, receiver) = channel();
                    scope.spawn_fifo(move |_| _ = sender.send(work(item)));
                    pending.push_back((receiver, bytes));
                    held += bytes;
                }
                let Some((receiver, bytes)) = pending.pop_front() else { return Ok(()) };
                take(wait_for(&receiver)?)?;
                held -= bytes;
            }
        })
    }

    /// A caller that is one of the pool's threads does other jobs meanwhile, of which one may be the awaited one.
    fn wait_for<U>(receiver: &Receiver<U>) -> Result<U> {
        loop {
            if let Ok(result) = receiver.try_recv() {
                return Ok(result);
            }
            if rayon::yield_now() != Some(rayon::Yield::Executed) {
                // Only a panic drops the sender, and the scope passes that on.
                return receiver.recv().map_err(Error::refused);
            }
        }
    }
}

#[cfg(all(test, not(target_arch = "wasm32")))]
mod tests {
    use super::*;
    use crate::Error;
    use std::cell::Cell;

    #[test]
    fn results_keep_their_order_and_few_items_are_held() {
        for (threads, bytes, most_held) in [(1, 1, 1), (3, 1, 12), (3, 1 << 25, 2)] {
            rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(|| {
                let (begun, mut taken) = (Cell::new(0), 0);
                let items = (0..1000).inspect(|_| begun.set(begun.get() + 1)).map(|item| (item, bytes));
                let take = |square| {
                    assert!(square == taken * taken && begun.get() <= taken + most_held);
                    taken += 1;
                    if taken < 100 { Ok(()) } else { Err(Error::refused("enough")) }
                };
                assert_eq!(map_in_order(items, |item| item * item, take).unwrap_err().to_string(), "enough");
            });
        }
    }
}
