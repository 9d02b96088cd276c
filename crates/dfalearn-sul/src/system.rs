//! The interface of a system with state, which is reset and then given one input at a time.

use dfalearn_core::{Error, Result, Stop, Symbol};

use crate::base::Teacher;

/// A live system: its output for an input depends on the inputs since the last reset.
pub trait System: Teacher {
    /// Restores the initial state. Returns the output of that state if it has one, as in a Moore machine.
    ///
    /// # Errors
    ///
    /// [`Error::Teacher`] if the system fails.
    fn reset(&mut self) -> Result<Option<&str>>;

    /// Sends `input`, and returns the name of the output.
    ///
    /// # Errors
    ///
    /// [`Error::Teacher`] if the system fails.
    fn step(&mut self, input: Symbol) -> Result<&str>;

    /// Sends `input`, or resets the system if it is `None`, and counts that in `counter`. Learners call only this.
    ///
    /// A system that replays inputs itself overrides this method, to count them and to report [`Outcome::Invalidated`].
    ///
    /// # Errors
    ///
    /// [`Error::Stopped`] if `counter` has reached its limit, or [`Error::Teacher`] if the system fails.
    #[inline]
    fn execute(&mut self, input: Option<Symbol>, counter: &mut StepCounter) -> Result<Outcome<Option<&str>>> {
        counter.increment(input)?;
        Ok(Outcome::Valid(match input {
            Some(input) => Some(self.step(input)?),
            None => self.reset()?,
        }))
    }

    /// Stops the system's process, so that the next reset starts a fresh one. Returns false, and does nothing, if the
    /// caller did not start the process or if every reset restarts it anyway.
    fn discard_process(&mut self) -> bool {
        false
    }

    /// Returns false if the process must outlive learning, since a restart would discard what it has recorded.
    fn may_restart_after_learning(&self) -> bool {
        true
    }

    /// Returns the messages of the last reset or step as lines of text, if there is more to them than the output.
    fn transcript(&self) -> Vec<String> {
        Vec::new()
    }
}

/// The result of an operation on a [`System`] that has not failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Outcome<T> {
    /// The operation's value.
    Valid(T),
    /// All earlier outputs are invalid, because a timeout was too short or a crash was detected late. The caller must
    /// discard them and reset the system. A system reports this a bounded number of times, and then fails.
    Invalidated,
}

/// Unwraps an [`Outcome`], or returns [`Outcome::Invalidated`] from the enclosing function.
macro_rules! try_valid {
    ($outcome:expr) => {
        match $outcome {
            Outcome::Valid(value) => value,
            Outcome::Invalidated => return Ok(Outcome::Invalidated),
        }
    };
}
pub(crate) use try_valid;

/// Counts the resets and steps of a [`System`], and enforces a limit on their total.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct StepCounter {
    /// The number of resets.
    pub resets: u64,
    /// The number of inputs sent.
    pub steps: u64,
    limit: u64,
}

/// A counter with no limit.
impl Default for StepCounter {
    fn default() -> Self {
        Self::with_limit(u64::MAX)
    }
}

impl StepCounter {
    /// Creates a counter that allows `limit` resets and steps in total.
    pub fn with_limit(limit: u64) -> Self {
        StepCounter { resets: 0, steps: 0, limit }
    }

    /// The sum of the resets and the steps.
    #[inline]
    pub fn total(&self) -> u64 {
        self.resets + self.steps
    }

    /// Counts a step, or a reset if `input` is `None`.
    ///
    /// # Errors
    ///
    /// [`Error::Stopped`] with [`Stop::StepLimit`] if the total has already reached the limit.
    #[inline]
    pub fn increment(&mut self, input: Option<Symbol>) -> Result<()> {
        if self.total() >= self.limit {
            return Err(Error::Stopped(Stop::StepLimit(self.limit)));
        }
        *if input.is_some() { &mut self.steps } else { &mut self.resets } += 1;
        Ok(())
    }
}
