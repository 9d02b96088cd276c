//! The durations of a sample's traces, which only a detector uses.

use super::Sample;
use crate::automaton::EventDurations;
use crate::{Symbol, Word};

/// One case of a log that has times.
#[derive(Clone, Debug, PartialEq)]
pub struct TimedTrace {
    /// Its events.
    pub word: Word,
    /// Whether it is normal.
    pub label: bool,
    /// An entry for each event, or none if the case has no times.
    pub durations: Vec<EventDurations>,
}

/// The rows of a sample builder, from the first one that has durations.
#[derive(Clone, Debug, Default)]
pub(super) struct TimedRows {
    traces: Vec<TimedTrace>,
    /// The durations of the next row.
    pub(super) pending: Vec<EventDurations>,
}

impl TimedRows {
    pub(super) fn push(&mut self, word: &[Symbol], label: bool) {
        let durations = std::mem::take(&mut self.pending);
        if !(durations.is_empty() && self.traces.is_empty()) {
            self.traces.push(TimedTrace { word: word.into(), label, durations });
        }
    }

    /// Returns the traces over the final alphabet, whose symbols `mapping` gives. Returns none if they are not all of
    /// the sample's `row_count` rows.
    pub(super) fn into_sorted(self, mapping: &[Symbol], row_count: usize) -> Vec<TimedTrace> {
        let mut traces = if self.traces.len() == row_count { self.traces } else { Vec::new() };
        for trace in &mut traces {
            trace.word = trace.word.iter().map(|symbol| mapping[symbol.index()]).collect();
        }
        traces.sort_by(|a, b| {
            let ordering = (&a.word[..], a.label, &a.durations).partial_cmp(&(&b.word[..], b.label, &b.durations));
            ordering.expect("durations are finite")
        });
        traces
    }
}

impl Sample {
    /// Returns every row with its durations, sorted by word. It is empty if the rows had no times.
    pub fn timed_traces(&self) -> &[TimedTrace] {
        &self.timed_traces
    }
}
