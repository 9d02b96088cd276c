//! Long-running calls: limits, signals and progress.

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex, PoisonError};
use std::thread;
use std::time::Duration;

use dfalearn::{Control, Progress};
use pyo3::prelude::*;

use crate::error::{BindingError, BindingResult};
use crate::options::{Arg, to_duration};

/// How often signals are checked and progress is reported.
pub const POLL_INTERVAL: Duration = Duration::from_millis(50);

/// The usual stack size of a main thread.
const STACK_BYTES: usize = 8 << 20;

/// As on the command line.
const MAX_THREADS: usize = 1024;

/// One call's clock, threads and progress.
#[pyclass(frozen, module = "dfalearn._native")]
pub struct Job {
    pub control: Control,
    latest: Arc<Mutex<Option<Progress>>>,
    callback: Option<Py<PyAny>>,
}

#[pymethods]
impl Job {
    #[new]
    fn new(
        threads: Arg<Option<usize>>,
        time_limit: Arg<Option<f64>>,
        progress: Option<Py<PyAny>>,
    ) -> BindingResult<Self> {
        let threads = threads.0.unwrap_or(0);
        if threads > MAX_THREADS {
            return Err(dfalearn::Error::limit("threads", MAX_THREADS).into());
        }
        let mut control = Control::new().with_threads(threads);
        if let Some(limit) = to_duration("time_limit", time_limit.0)? {
            control = control.with_time_limit(limit);
        }
        let latest = Arc::<Mutex<Option<Progress>>>::default();
        if progress.is_some() {
            let latest = Arc::clone(&latest);
            control = control.with_progress(move |progress| {
                if let Ok(mut latest) = latest.try_lock() {
                    *latest = Some(progress);
                }
            });
        }
        Ok(Job { control, latest, callback: progress })
    }
}

impl Job {
    /// Runs signal handlers, and shows progress. Either may raise.
    pub fn poll(&self, py: Python<'_>) -> PyResult<()> {
        py.check_signals()?;
        let latest = *self.latest.lock().unwrap_or_else(PoisonError::into_inner);
        if let (Some(callback), Some(progress)) = (&self.callback, latest) {
            callback.call1(py, (progress.label(), progress.done, progress.total))?;
        }
        Ok(())
    }

    /// Runs `work` on a new thread without the GIL, while the calling thread handles signals.
    pub fn run<T: Send>(
        &self,
        py: Python<'_>,
        work: impl FnOnce(&Control) -> dfalearn::Result<T> + Send,
    ) -> BindingResult<T> {
        let finished = py.detach(|| {
            thread::scope(|scope| {
                let (running_sender, end_receiver) = mpsc::channel::<()>();
                let worker = thread::Builder::new().stack_size(STACK_BYTES).spawn_scoped(scope, move || {
                    let _alive = running_sender;
                    work(&self.control)
                })?;
                let mut polled = Ok(());
                while polled.is_ok() && end_receiver.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                    polled = Python::attach(|py| self.poll(py)).inspect_err(|_| self.control.cancel());
                }
                let finished = worker.join();
                polled.map(|()| finished)
            })
        })?;
        let to_error = |_| dfalearn::Error::Callback("an internal error in dfalearn: please report it".into());
        finished.map_err(to_error).flatten().map_err(BindingError::from)
    }
}

/// Periodically releases the GIL and runs signal handlers. `row` is the iteration of a loop that holds the GIL.
#[inline]
pub fn poll_signals(py: Python<'_>, row: usize) -> PyResult<()> {
    const ROWS: usize = 1 << 17;
    if row % ROWS == ROWS - 1 {
        py.detach(thread::yield_now);
        py.check_signals()?;
    }
    Ok(())
}
