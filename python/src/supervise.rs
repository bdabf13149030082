//! Long work: it releases the GIL, reports progress, and stops on Ctrl-C.

use crate::convert::refusal;
use descent_lab::{Error, Progress, Result};
use pyo3::exceptions::{PyRuntimeError, PyValueError};
use pyo3::prelude::*;
use std::cell::RefCell;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Mutex;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::Relaxed};
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::{Duration, Instant};

/// How long the work goes on between two looks for Ctrl-C, and two reports.
const POLL: Duration = Duration::from_millis(50);
const MOST_WORKERS: usize = 1024;

thread_local! {
    /// What the user's function raised. It crosses the engine as a refusal, and is raised again outside.
    static RAISED: RefCell<Option<PyErr>> = const { RefCell::new(None) };
}

/// Carries a Python error through the engine, which must be running on the caller's thread.
pub fn carried(error: PyErr) -> Error {
    let refusal = Error::refused(&error);
    RAISED.with_borrow_mut(|raised| _ = raised.get_or_insert(error));
    refusal
}

/// Runs work whose listener cannot stop it. An error from `progress` leaves the work by unwinding, which prints nothing.
pub fn stoppable<T>(progress: Progress, work: impl FnOnce(&mut dyn FnMut(f64)) -> T) -> Result<T> {
    struct Stopped;
    let mut listener = |share| progress(share).unwrap_or_else(|_| resume_unwind(Box::new(Stopped)));
    catch_unwind(AssertUnwindSafe(|| work(&mut listener))).map_err(|cause| {
        if cause.is::<Stopped>() { Error::refused("it was stopped") } else { resume_unwind(cause) }
    })
}

/// How a call is to be run. Python gives it as a tuple.
#[derive(FromPyObject)]
pub struct Supervision(
    /// The count of threads, or none for one on each core.
    Option<usize>,
    /// It is told the share of the work that is done.
    Option<Py<PyAny>>,
);

impl Supervision {
    /// For a call that has no options of this kind.
    pub const PLAIN: Self = Self(None, None);

    fn report(&self, py: Python, share: f64) -> PyResult<()> {
        py.check_signals()?;
        self.1.as_ref().map_or(Ok(()), |listener| listener.call1(py, (share,)).map(drop))
    }

    /// Runs `work` on threads of its own, while this one watches. They end with the call, so a process that forks
    /// afterwards inherits no pool.
    pub fn run<T: Send>(&self, py: Python, work: impl FnOnce(Progress) -> Result<T> + Send) -> PyResult<T> {
        if self.0.is_some_and(|count| count > MOST_WORKERS) {
            return Err(PyValueError::new_err(format!("workers must be at most {MOST_WORKERS}")));
        }
        let pool =
            rayon::ThreadPoolBuilder::new().num_threads(self.0.map_or(0, |count| count.max(1))).build();
        let pool = pool.map_err(|error| PyRuntimeError::new_err(error.to_string()))?;
        // The bits of positive floats sort as the floats do.
        let (done, is_stopped) = (AtomicU64::new(0), AtomicBool::new(false));
        let progress = |share: f64| {
            done.fetch_max(share.min(1.0).to_bits(), Relaxed);
            if is_stopped.load(Relaxed) { Err(Error::refused("it was stopped")) } else { Ok(()) }
        };
        let result = py.detach(|| {
            pool.in_place_scope(|scope| {
                let (sender, receiver) = channel();
                let progress = &progress;
                scope.spawn(move |_| _ = sender.send(work(progress)));
                loop {
                    match receiver.recv_timeout(POLL) {
                        Ok(result) => return result.map_err(refusal),
                        // The scope passes on the panic that dropped the sender.
                        Err(RecvTimeoutError::Disconnected) => {
                            return Err(PyRuntimeError::new_err("it failed"));
                        }
                        Err(RecvTimeoutError::Timeout) => {
                            let reported =
                                Python::attach(|py| self.report(py, f64::from_bits(done.load(Relaxed))));
                            reported.inspect_err(|_| is_stopped.store(true, Relaxed))?;
                        }
                    }
                }
            })
        })?;
        self.report(py, 1.0).map(|()| result)
    }

    /// Runs work that calls the user's own functions. Those stay on this thread, where Ctrl-C and a debugger reach them.
    pub fn run_here<T: Send>(
        &self,
        py: Python,
        work: impl FnOnce(Progress) -> Result<T> + Send,
    ) -> PyResult<T> {
        let due = Mutex::new(Instant::now() + POLL);
        let progress = |share: f64| {
            let Ok(mut due) = due.try_lock() else { return Ok(()) };
            let has_failed = RAISED.with_borrow(Option::is_some);
            if has_failed {
                return Err(Error::refused("the user's function failed"));
            }
            if Instant::now() < *due {
                return Ok(());
            }
            *due = Instant::now() + POLL;
            Python::attach(|py| self.report(py, share.min(1.0))).map_err(carried)
        };
        let result = py.detach(|| work(&progress));
        let result = RAISED.take().map_or(result.map_err(refusal), Err)?;
        self.report(py, 1.0).map(|()| result)
    }
}
