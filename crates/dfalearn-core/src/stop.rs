//! The reasons for which an operation ends early.

use std::fmt;

/// Why work ended early.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stop {
    /// [`Control::cancel`](crate::Control::cancel) was called.
    Cancelled,
    /// The time limit ran out.
    TimeLimit,
    /// The hypothesis would have passed this many states.
    StateLimit(usize),
    /// The teacher would have been asked more than this many queries.
    QueryLimit(u64),
    /// A system would have been given more than this many resets and steps.
    StepLimit(u64),
    /// The complete test suite that was asked for does not fit the limit on queries or steps.
    SuiteTooLarge {
        /// The suite has at least this many tests.
        tests: u64,
        /// That limit.
        limit: u64,
    },
}

impl fmt::Display for Stop {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Stop::Cancelled => write!(f, "interrupted"),
            Stop::TimeLimit => write!(f, "the time limit ran out"),
            Stop::StateLimit(limit) => write!(f, "the limit of {limit} states was reached"),
            Stop::QueryLimit(limit) => write!(f, "the limit of {limit} queries was reached"),
            Stop::StepLimit(limit) => write!(f, "the limit of {limit} steps was reached"),
            Stop::SuiteTooLarge { tests, limit } => {
                write!(f, "the complete suite is too large: its {tests} or more tests do not fit the limit of {limit}")
            }
        }
    }
}
