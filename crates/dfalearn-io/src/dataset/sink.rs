//! The interface between the readers and the consumers of their words and events.

use dfalearn_core::automaton::EventDurations;
use dfalearn_core::sample::{AnySampleBuilder, WordSink};
use dfalearn_core::{ModelKind, Result, Symbol};

/// How a [`Sink`] receives the events of a log.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EventMode {
    /// As one word for each case, after the events have been grouped and sorted.
    Traces,
    /// As [`Self::Traces`], with a call of [`Sink::set_event_metadata`] before each word.
    TimedTraces,
    /// Through [`Sink::stream_event`], in input order. XES is already grouped, so it uses [`Self::TimedTraces`].
    Stream,
}

/// The timing and source line of one event.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EventMetadata {
    /// The event's time, or the start of its span, in nanoseconds from an epoch that the whole log shares.
    pub time: Option<i128>,
    /// The end of its span, on the same scale.
    pub end_time: Option<i128>,
    /// The line on which the event starts.
    pub line: u64,
    /// Whether the times are plain numbers of an unknown unit, each of which counts as one second.
    pub is_numeric: bool,
}

/// Receives the words, outputs and events of a file.
pub trait Sink: WordSink {
    /// Sets the name of the case that the next word represents.
    fn case(&mut self, name: &str);

    /// Returns how this sink receives the events of a log.
    fn event_mode(&self) -> EventMode {
        EventMode::Traces
    }

    /// Returns false if [`Self::stream_event`] accepts an empty case, for a line of a raw log that has none.
    fn requires_cases(&self) -> bool {
        true
    }

    /// Receives one entry for each symbol of the next word.
    fn set_event_metadata(&mut self, _events: &[EventMetadata]) {}

    /// Receives one event as soon as it has been read, in [`EventMode::Stream`].
    ///
    /// # Errors
    /// Any error stops the reader.
    fn stream_event(&mut self, _case: &str, _activity: Symbol, _metadata: EventMetadata) -> Result<()> {
        Ok(())
    }

    /// Returns the symbol of the activity `name`.
    ///
    /// # Errors
    /// Fails if `name` is invalid, so that the error has the line of the event and not that of its case.
    fn activity(&mut self, name: &str) -> Result<Symbol> {
        Ok(self.symbol(name))
    }

    /// Declares, before the first word, that the words are for a Mealy machine.
    fn expect_traces(&mut self) {}

    /// Returns the symbol of the output `name` in [`Self::trace`].
    fn output(&mut self, _name: &str) -> Symbol {
        Symbol::new(0)
    }

    /// Receives a word with its outputs.
    ///
    /// # Errors
    /// Any error stops the reader.
    fn trace(&mut self, inputs: &[Symbol], _outputs: &[Symbol], line: u64) -> Result<()> {
        self.word(inputs, None, line)
    }
}

impl EventMetadata {
    /// Returns it with true nanoseconds, if its times are Unix times in milliseconds, microseconds or nanoseconds.
    /// Those are numbers of 13, 16 and 19 digits from 2001 to 2286.
    pub(crate) fn with_inferred_unit(self) -> Self {
        let digit_count = self.time.filter(|_| self.is_numeric).and_then(|time| time.checked_ilog10()?.checked_sub(8));
        let Some(digit_count @ (13 | 16 | 19)) = digit_count else { return self };
        let [time, end_time] = [self.time, self.end_time].map(|time| Some(time? / 10i128.pow(digit_count - 10)));
        EventMetadata { time, end_time, is_numeric: false, ..self }
    }
}

/// Returns the durations of each of a case's `events`, or none if they have no times.
pub(crate) fn compute_durations(events: &[EventMetadata]) -> Vec<EventDurations> {
    let to_seconds = |start: Option<i128>, end: Option<i128>| Some((end?.saturating_sub(start?) as f64 / 1e9) as f32);
    let scaled = || events.iter().map(|event| event.with_inferred_unit());
    let previous_times = [None].into_iter().chain(scaled().map(|event| event.time));
    let durations = scaled().zip(previous_times).map(|(event, previous_time)| EventDurations {
        delay: to_seconds(previous_time, event.time),
        span: to_seconds(event.time, event.end_time),
    });
    if events.iter().any(|event| event.time.is_some()) { durations.collect() } else { Vec::new() }
}

impl Sink for AnySampleBuilder {
    fn event_mode(&self) -> EventMode {
        match self {
            AnySampleBuilder::Labelled(builder) if builder.keeps_durations() => EventMode::TimedTraces,
            _ => EventMode::Traces,
        }
    }

    fn set_event_metadata(&mut self, events: &[EventMetadata]) {
        self.inputs().set_durations(compute_durations(events));
    }

    fn case(&mut self, name: &str) {
        self.inputs().begin_case(name);
    }

    fn activity(&mut self, name: &str) -> Result<Symbol> {
        let symbol = self.symbol(name);
        self.inputs().check_names().map(|()| symbol)
    }

    fn expect_traces(&mut self) {
        *self = AnySampleBuilder::new(ModelKind::Mealy, std::mem::take(self.inputs()));
    }

    fn output(&mut self, name: &str) -> Symbol {
        match self {
            AnySampleBuilder::Outputs(builder) => builder.output(name),
            AnySampleBuilder::Labelled(_) => Symbol::new(0),
        }
    }

    fn trace(&mut self, inputs: &[Symbol], outputs: &[Symbol], line: u64) -> Result<()> {
        match self {
            AnySampleBuilder::Outputs(builder) => builder.push(inputs, outputs, line),
            AnySampleBuilder::Labelled(_) => Err(dfalearn_core::sample::has_outputs()),
        }
    }
}
