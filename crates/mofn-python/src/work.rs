//! Running work without the GIL, so that Ctrl-C and other Python threads get their turn.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::sync::{Arc, Mutex, PoisonError};
use std::time::Duration;

use mofn::Observer;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::message::{Failure, refusal};

/// How often to look for a signal: too short for a person to notice.
const PATIENCE: Duration = Duration::from_millis(50);

/// The pool that was used last, with the process that started it and its `threads`.
///
/// Rayon's global pool would not do: its size is fixed, and a forked child, as `multiprocessing`
/// makes, would wait for ever on threads that it does not have.
static POOL: Mutex<Option<(u32, usize, Arc<ThreadPool>)>> = Mutex::new(None);

/// Tells the work that a signal has raised an exception.
#[derive(Default)]
struct Interrupt(AtomicBool);

impl Observer for Interrupt {
    fn cancelled(&self) -> bool {
        self.0.load(Relaxed)
    }
}

/// Runs `work` on `threads` threads, or on every core. It should stop once its observer cancels.
pub fn run<T: Send>(
    py: Python<'_>,
    threads: Option<usize>,
    work: impl FnOnce(&dyn Observer) -> Result<T, Failure> + Send,
) -> PyResult<T> {
    let cores = || std::thread::available_parallelism().map_or(1, usize::from);
    let pool = pool(py, threads.map_or(0, |threads| threads.min(cores())))?;
    let (interrupt, mut result) = (Interrupt::default(), None);
    py.detach(|| {
        // The scope waits for the work even after a signal, since it reads Python's memory.
        pool.in_place_scope(|scope| {
            let (working, done) = channel::<()>();
            scope.spawn(|_| {
                let _working = working;
                result = Some(work(&interrupt));
            });
            while done.recv_timeout(PATIENCE) == Err(RecvTimeoutError::Timeout) {
                let signals = Python::try_attach(|py| py.check_signals()).unwrap_or(Ok(()));
                signals.inspect_err(|_| interrupt.0.store(true, Relaxed))?;
            }
            PyResult::Ok(())
        })
    })?;
    result.expect("a scope ends after its work, or with its panic").map_err(|failure| failure.0)
}

/// A pool of `threads` threads, where 0 is every core. Holding the GIL keeps a fork from copying
/// the lock while it is taken.
fn pool(_: Python<'_>, threads: usize) -> PyResult<Arc<ThreadPool>> {
    let process = std::process::id();
    let mut last = POOL.lock().unwrap_or_else(PoisonError::into_inner);
    let pool = match last.take() {
        Some((owner, size, pool)) if (owner, size) == (process, threads) => pool,
        other => {
            // Dropping a parent's pool would try to wake its threads.
            std::mem::forget(other.filter(|(owner, ..)| *owner != process));
            let built = ThreadPoolBuilder::new().num_threads(threads).build();
            Arc::new(built.map_err(|error| refusal("threads", error))?)
        }
    };
    *last = Some((process, threads, pool.clone()));
    Ok(pool)
}
