//! Limits, cancellation, threads and progress for long work.

use std::fmt;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use crate::{Error, Result, Stop};

/// The progress of one stage of an operation.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// What is being done, such as `"merging"`.
    pub stage: &'static str,
    /// The units of work done.
    pub done: u64,
    /// The units of work in all, where that is known.
    pub total: Option<u64>,
    /// The states of the hypothesis, where a teacher is being asked.
    pub states: Option<usize>,
    /// While a hypothesis is tested, the units of work since its last fault, and those that it needs.
    pub wait: Option<(u64, u64)>,
}

impl Progress {
    /// Returns the stage as text, preceded by the hypothesis's size and test progress.
    pub fn label(&self) -> String {
        let states = self.states.map(|states| format!("{}, ", crate::message::format_count(states as u64, "state")));
        let wait = self.wait.map(|(passed, needed)| format!("{passed} of {needed} since the last fault, "));
        [states, wait].into_iter().flatten().collect::<String>() + self.stage
    }
}

/// The time limit, cancellation flag, thread pool and progress callback of an operation. Clones share one cancellation flag and one thread pool.
///
/// ```
/// # use dfalearn_core as dfalearn;
/// use std::time::Duration;
/// use dfalearn::{Control, Stop};
///
/// let control = Control::new().with_time_limit(Duration::from_secs(60)).with_threads(1);
/// control.clone().cancel();
/// assert_eq!(control.stopped(), Some(Stop::Cancelled));
/// ```
#[derive(Clone, Default)]
pub struct Control {
    deadline: Option<Instant>,
    cancelled: Arc<AtomicBool>,
    threads: usize,
    pool: Arc<OnceLock<Option<rayon::ThreadPool>>>,
    progress: Option<Arc<dyn Fn(Progress) + Send + Sync>>,
}

impl Control {
    /// No time limit, every core, and no progress reports.
    pub fn new() -> Self {
        Self::default()
    }

    /// Stops the work this long from now.
    #[must_use]
    pub fn with_time_limit(mut self, limit: Duration) -> Self {
        self.deadline = Instant::now().checked_add(limit);
        self
    }

    /// Uses this many threads, or every core for 0. Results do not depend on it.
    #[must_use]
    pub fn with_threads(mut self, threads: usize) -> Self {
        self.threads = threads;
        self.pool = Arc::default();
        self
    }

    /// Calls `report` as the work goes on: often, and from any thread.
    #[must_use]
    pub fn with_progress(mut self, report: impl Fn(Progress) + Send + Sync + 'static) -> Self {
        self.progress = Some(Arc::new(report));
        self
    }

    /// Requests cancellation.
    pub fn cancel(&self) {
        self.cancelled.store(true, Ordering::Relaxed);
    }

    /// Why the work should stop now, if it should. Reads the clock when there is a time limit.
    pub fn stopped(&self) -> Option<Stop> {
        if self.cancelled.load(Ordering::Relaxed) {
            Some(Stop::Cancelled)
        } else if self.deadline.is_some_and(|deadline| Instant::now() >= deadline) {
            Some(Stop::TimeLimit)
        } else {
            None
        }
    }

    /// [`Self::stopped`] as an error, for work that has no partial result.
    ///
    /// # Errors
    ///
    /// [`Error::Stopped`](crate::Error::Stopped) if the work should stop.
    pub fn check(&self) -> Result<()> {
        self.stopped().map_or(Ok(()), |stop| Err(Error::Stopped(stop)))
    }

    /// Reports that `done` of the `total` units of work in `stage` are complete.
    pub fn progress(&self, stage: &'static str, done: u64, total: Option<u64>) {
        self.report(Progress { stage, done, total, states: None, wait: None });
    }

    /// Passes `progress` to the callback, if there is one.
    #[inline]
    pub fn report(&self, progress: Progress) {
        if let Some(report) = &self.progress {
            report(progress);
        }
    }

    /// The number of threads to use.
    pub fn threads(&self) -> usize {
        match self.threads {
            0 => std::thread::available_parallelism().map_or(1, usize::from),
            threads => threads,
        }
    }

    /// Runs `work` so that its `rayon` calls use [`Self::threads`] threads, started on first use.
    pub fn parallel<T: Send>(&self, work: impl FnOnce() -> T + Send) -> T {
        let build = || rayon::ThreadPoolBuilder::new().num_threads(self.threads()).build().ok();
        match self.pool.get_or_init(build) {
            Some(pool) => pool.install(work),
            None => work(),
        }
    }
}

impl fmt::Debug for Control {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Control")
            .field("deadline", &self.deadline)
            .field("threads", &self.threads)
            .finish_non_exhaustive()
    }
}
