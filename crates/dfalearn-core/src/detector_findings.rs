//! What the detector's learner reports beside its bound on false alarms.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

/// A synthetic fault in one step of a normal trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum FaultKind {
    /// Two adjacent events are swapped.
    Swap,
    /// An event is deleted.
    Deletion,
    /// A known event is inserted.
    Insertion,
    /// A step takes ten times as long.
    Slowdown,
}

/// How many of the faults that were planted in held-out traces raise an alarm.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Sensitivity {
    /// The fraction of all the faults.
    pub rate: f64,
    /// The number of faults.
    pub planted: usize,
    /// The fraction of each kind.
    pub by_fault: BTreeMap<FaultKind, f64>,
}

impl fmt::Display for Sensitivity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let to_percent = |rate: f64| (100.0 * rate + 1e-9).floor();
        let describe = |(kind, &rate)| format!("{kind:?}s {}%", to_percent(rate)).to_lowercase();
        let (percent, kinds) = (to_percent(self.rate), Vec::from_iter(self.by_fault.iter().map(describe)).join(", "));
        write!(f, "finds {percent}% of {} single faults planted in held-out traces ({kinds})", self.planted)
    }
}

/// A distinct sequence of events in a detector's sample.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Variant {
    /// The names of the events.
    pub word: Vec<String>,
    /// The number of traces that have it.
    pub count: u32,
    /// The detector's score.
    pub score: f64,
}
