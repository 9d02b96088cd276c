//! Groups a stream of interleaved events by case, in bounded memory.

use std::collections::BTreeMap;
use std::rc::Rc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;

use crate::dataset::EventMetadata;
use dfalearn_core::{Symbol, limits};

/// A case's name counts as one event for each this many bytes.
const NAME_BYTES_PER_EVENT: usize = 16;

pub(super) struct OpenCase {
    pub(super) name: Rc<str>,
    pub(super) events: Vec<(Symbol, EventMetadata)>,
    /// [`OpenCases::watermark`] and the wall-clock time at its last event.
    last_watermark: Option<i128>,
    last_arrival: Instant,
}

pub(super) struct OpenCases {
    timeout: Duration,
    /// By the sequence number of their last event, so the longest idle is first.
    cases: BTreeMap<u64, OpenCase>,
    sequence_numbers: FxHashMap<Rc<str>, u64>,
    next_sequence_number: u64,
    /// The latest event time so far, in nanoseconds.
    watermark: Option<i128>,
    /// The events of all open cases, and the equivalent of their names.
    size: usize,
}

impl OpenCases {
    pub(super) fn new(timeout: Duration) -> Self {
        let (cases, sequence_numbers) = Default::default();
        OpenCases { timeout, cases, sequence_numbers, next_sequence_number: 0, watermark: None, size: 0 }
    }

    /// Advances the watermark to the `time` of an event that is about to be added.
    pub(super) fn advance_watermark(&mut self, time: Option<i128>) {
        self.watermark = self.watermark.max(time);
    }

    pub(super) fn add_event(&mut self, name: &str, activity: Symbol, metadata: EventMetadata) {
        let (last_watermark, last_arrival) = (self.watermark, Instant::now());
        let existing = self.sequence_numbers.get(name).and_then(|number| self.cases.remove(number));
        self.size += 1 + if existing.is_none() { name.len() / NAME_BYTES_PER_EVENT } else { 0 };
        let (name, mut events) =
            existing.map_or_else(|| (name.into(), Vec::with_capacity(1)), |old| (old.name, old.events));
        events.push((activity, metadata));
        self.sequence_numbers.insert(Rc::clone(&name), self.next_sequence_number);
        self.cases.insert(self.next_sequence_number, OpenCase { name, events, last_watermark, last_arrival });
        self.next_sequence_number += 1;
    }

    pub(super) fn is_over_limit(&self) -> bool {
        self.size > limits::MAX_OPEN_EVENTS
    }

    /// Removes the longest idle case if it has timed out. The log's own times decide, and the wall clock also does if
    /// the log has none or `is_input_idle`.
    pub(super) fn pop_expired(&mut self, is_input_idle: bool) -> Option<OpenCase> {
        let (_, case) = self.cases.first_key_value()?;
        let idle_nanoseconds = self.watermark.zip(case.last_watermark).map(|(now, last)| now.abs_diff(last));
        let is_expired = idle_nanoseconds.is_some_and(|idle| idle > self.timeout.as_nanos())
            || (is_input_idle || idle_nanoseconds.is_none()) && case.last_arrival.elapsed() > self.timeout;
        if is_expired { self.pop_oldest() } else { None }
    }

    /// Removes the longest idle case, and sorts its events by time.
    pub(super) fn pop_oldest(&mut self) -> Option<OpenCase> {
        let (_, mut case) = self.cases.pop_first()?;
        self.sequence_numbers.remove(&case.name);
        self.size -= case.events.len() + case.name.len() / NAME_BYTES_PER_EVENT;
        case.events.sort_by_key(|(_, metadata)| metadata.time);
        Some(case)
    }
}
