//! Reads the events of a log one by one, and writes them as a table.

use core::fmt::NumBuffer;
use std::fmt::Write as _;
use std::io;
use std::path::Path;

use dfalearn_core::alphabet::Interner;
use dfalearn_core::message::Message;
use dfalearn_core::sample::WordSink;
use dfalearn_core::{Error, ModelKind, Result, Symbol};

use super::csv::{CsvWriter, escape_formula};
use super::error::EventLogError;
use super::options::{SampleFormat, SampleOptions};
use super::read_unlabelled;
use super::settings::ReaderSettings;
use super::sink::{EventMetadata, EventMode, Sink};
use super::write::write_compressed;
use crate::input::{Input, get_uncompressed_extension};

/// The number of activities after which their names are discarded, so that memory is bounded.
const MAX_INTERNED_ACTIVITIES: usize = 1 << 16;

/// What [`write_events`] read.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct EventSummary {
    /// The number of rows.
    pub event_count: u64,
    /// How the log was interpreted.
    pub notes: Vec<Message>,
}

/// One event of a log.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct EventRow<'a> {
    /// The line on which it starts, from 1.
    pub line: u64,
    /// Its case, which is empty if it has none.
    pub case: &'a str,
    /// Its symbol.
    pub activity: &'a str,
    /// Its time in RFC 3339, or as a number if the log has numbers. It is empty if the event has none.
    pub timestamp: &'a str,
}

/// Calls `visit` with each event of the log `input`: in the order of the file, or case by case if there is a
/// [timeout](SampleOptions::case_timeout). A raw text log needs no case key.
///
/// # Errors
/// Fails if `input` is not a readable log, if an option does not apply to it, or if `visit` fails.
pub fn read_events(
    input: Input<'_>,
    options: &SampleOptions,
    visit: &mut dyn FnMut(EventRow<'_>) -> Result<()>,
) -> Result<EventSummary> {
    let has_timeout = options.case_timeout.or(ReaderSettings::from_options(options)?.case_timeout).is_some();
    let mode = if has_timeout { EventMode::TimedTraces } else { EventMode::Stream };
    let (activities, timestamp) = Default::default();
    let mut sink = EventSink { visit, mode, activities, timestamp, trace: None, event_count: 0 };
    let notes = read_unlabelled(input, options, ModelKind::Stochastic, &mut sink)?;
    Ok(EventSummary { event_count: sink.event_count, notes })
}

/// Writes each event of the log `input` to `path`, as a row with its `line`, `case`, `activity` and `timestamp`.
///
/// The table is TSV if the extension of `path` says so, and otherwise CSV.
///
/// # Errors
/// As [`read_events`], and if `path` cannot be written as a table.
pub fn write_events(path: &Path, input: Input<'_>, options: &SampleOptions) -> Result<EventSummary> {
    let format = match get_uncompressed_extension(path).as_str() {
        "tsv" | "tab" => SampleFormat::Tsv,
        "csv" | "txt" | "" => SampleFormat::Csv,
        _ => return Err(Error::input(EventLogError::UnsupportedOutput).in_file(path.display())),
    };
    let mut result = None;
    let written = write_compressed(path, |out| {
        let mut table = CsvWriter::new(out, format);
        table.write(["line", "case", "activity", "timestamp"])?;
        let mut write_error = None;
        let summary = read_events(input, options, &mut |EventRow { line, case, activity, timestamp }| {
            let (case, activity) = (escape_formula(case), escape_formula(activity));
            let result = table.write([line.format_into(&mut NumBuffer::new()), &case, &activity, timestamp]);
            result.map_err(|error| Error::io("events", write_error.insert(error).kind().into()))
        });
        if let Some(error) = write_error {
            return Err(error);
        }
        let summary = result.insert(summary);
        // The error keeps an existing file at `path`.
        if summary.is_ok() { Ok(()) } else { Err(io::ErrorKind::InvalidData.into()) }
    });
    match result {
        Some(Err(error)) => Err(error),
        result => written.and_then(|()| result.expect("the table is written only if the log has been read")),
    }
}

struct EventSink<'v> {
    visit: &'v mut dyn FnMut(EventRow<'_>) -> Result<()>,
    mode: EventMode,
    activities: Interner,
    timestamp: String,
    /// The case and the metadata of the next word, for a log that is already grouped.
    trace: Option<(String, Vec<EventMetadata>)>,
    event_count: u64,
}

impl EventSink<'_> {
    fn emit_row(&mut self, case: &str, activity: Symbol, metadata: EventMetadata) -> Result<()> {
        self.timestamp.clear();
        if let Some(time) = metadata.time {
            let _ = match jiff::Timestamp::from_nanosecond(time) {
                Ok(timestamp) if !metadata.is_numeric => write!(self.timestamp, "{timestamp}"),
                _ => write!(self.timestamp, "{}", time as f64 / 1e9),
            };
        }
        self.event_count += 1;
        let activity = &self.activities.names()[activity.index()];
        (self.visit)(EventRow { line: metadata.line, case, activity, timestamp: &self.timestamp })
    }
}

impl WordSink for EventSink<'_> {
    fn symbol(&mut self, name: &str) -> Symbol {
        self.activities.intern(name)
    }

    fn word(&mut self, word: &[Symbol], _label: Option<bool>, _line: u64) -> Result<()> {
        let (case, events) = self.trace.take().ok_or_else(|| Error::input(EventLogError::NotALog))?;
        word.iter().zip(events).try_for_each(|(&activity, metadata)| self.emit_row(&case, activity, metadata))
    }
}

impl Sink for EventSink<'_> {
    fn case(&mut self, name: &str) {
        self.trace = Some((name.to_owned(), Vec::new()));
    }

    fn event_mode(&self) -> EventMode {
        self.mode
    }

    fn requires_cases(&self) -> bool {
        false
    }

    fn set_event_metadata(&mut self, events: &[EventMetadata]) {
        self.trace.iter_mut().for_each(|trace| trace.1 = events.to_vec());
    }

    fn stream_event(&mut self, case: &str, activity: Symbol, metadata: EventMetadata) -> Result<()> {
        self.emit_row(case, activity, metadata)?;
        if self.mode == EventMode::Stream && self.activities.names().len() == MAX_INTERNED_ACTIVITIES {
            self.activities = Interner::default();
        }
        Ok(())
    }
}
