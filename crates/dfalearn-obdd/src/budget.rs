//! The work that a teacher may do before another is tried.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use dfalearn_core::{Control, Error, Result, Stop};

/// A number of steps, which clones share, since a library's callback consumes them too.
#[derive(Clone)]
pub(super) struct Budget {
    steps: u64,
    used_steps: Arc<AtomicU64>,
    control: Control,
}

impl Budget {
    pub(super) fn new(steps: u64, control: &Control) -> Self {
        Budget { steps, used_steps: Arc::default(), control: control.clone() }
    }

    pub(super) fn max_steps(&self) -> u64 {
        self.steps
    }

    pub(super) fn used_steps(&self) -> u64 {
        self.used_steps.load(Ordering::Relaxed)
    }

    pub(super) fn control(&self) -> &Control {
        &self.control
    }

    /// Fails with the control's reason to stop, or else with [`Stop::StepLimit`] once the budget is exceeded.
    pub(super) fn spend(&self, steps: u64) -> Result<()> {
        let used_steps = self.used_steps.fetch_add(steps, Ordering::Relaxed) + steps;
        self.control.check()?;
        if used_steps > self.steps { Err(Error::Stopped(Stop::StepLimit(self.steps))) } else { Ok(()) }
    }
}
