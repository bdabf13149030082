//! Runs independent jobs on every core, with progress and a way to stop.

use crate::{Result, Value};
use std::sync::atomic::{AtomicUsize, Ordering};

/// Is told the share of some work that is done, often and from any thread. An error from it stops the work.
pub type Progress<'a> = &'a (dyn Fn(f64) -> Result<()> + Sync);

/// A [`Progress`] that nobody watches.
pub const UNWATCHED: Progress = &|_| Ok(());

/// Whether a config holds a function of the caller's. Its work then stays on the caller's thread.
pub fn calls_back(config: &Value) -> bool {
    match config {
        Value::Host(_) => true,
        Value::List(items) => items.iter().any(calls_back),
        Value::Object(members) => members.iter().any(|(_, member)| calls_back(member)),
        _ => false,
    }
}

/// Where jobs run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Threads {
    /// On rayon's present pool. WebAssembly has only one thread.
    All,
    /// On the caller's thread, as the caller's own functions may need.
    Own,
}

impl Threads {
    pub(crate) fn for_config(config: &Value) -> Self {
        if cfg!(target_arch = "wasm32") || calls_back(config) { Self::Own } else { Self::All }
    }
}

/// The results of `job` for each index under `count`, in that order whatever the count of threads. A job is given a
/// [`Progress`] for its own share, which it should call often.
pub(crate) fn run_jobs<T: Send>(
    count: usize,
    threads: Threads,
    progress: Progress,
    job: impl Fn(usize, Progress) -> Result<T> + Sync,
) -> Result<Vec<T>> {
    let finished = AtomicUsize::new(0);
    let report = |share: f64| progress((finished.load(Ordering::Relaxed) as f64 + share) / count as f64);
    let run = |index| {
        let result = job(index, &report)?;
        finished.fetch_add(1, Ordering::Relaxed);
        report(0.0).map(|()| result)
    };
    match threads {
        #[cfg(not(target_arch = "wasm32"))]
        Threads::All => {
            use rayon::prelude::*;
            (0..count).into_par_iter().with_max_len(1).map(run).collect()
        }
        _ => (0..count).map(run).collect(),
    }
}
