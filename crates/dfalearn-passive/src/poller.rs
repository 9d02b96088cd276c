//! Rate-limited checks for cancellation and timeouts.

use dfalearn_core::{Control, Stop};

/// Polls a [`Control`] at intervals of work, since a trial merge can be cheaper than reading the clock.
#[derive(Clone)]
pub struct StopPoller<'a> {
    control: &'a Control,
    next_check: u64,
}

impl<'a> StopPoller<'a> {
    const WORK_BETWEEN_CHECKS: u64 = 20_000;

    /// Creates a poller whose first poll checks `control`.
    pub fn new(control: &'a Control) -> Self {
        StopPoller { control, next_check: 0 }
    }

    /// Returns the reason to stop, if there is one and a check is due. `work` is the total done so far.
    #[inline]
    pub fn poll(&mut self, work: u64) -> Option<Stop> {
        if work < self.next_check {
            return None;
        }
        let stop = self.control.stopped();
        if stop.is_none() {
            self.next_check = work + Self::WORK_BETWEEN_CHECKS;
        }
        stop
    }
}
