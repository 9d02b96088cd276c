//! Parses the times of a log, and sorts its events by them.
//!
//! Every format that matches all the times remains a candidate. A case has an order, or durations, only if the candidates
//! agree on them.

use dfalearn_core::{Error, Result};

use super::time::{SECOND, TimeFormat};
use crate::dataset::error::EventLogError;
use crate::dataset::options::{DateOrder, SampleOptions};
use crate::dataset::sink::EventMetadata;

const HALF_DAY: i128 = 12 * 3600 * SECOND;
const HALF_YEAR: i128 = 366 * HALF_DAY;

/// The times of the events, as one format parses them.
struct Candidate<'a> {
    format: TimeFormat<'a>,
    times: Vec<i128>,
    /// The other endpoint of each event's span, if the log has spans.
    span_times: Vec<Option<i128>>,
}

/// The times of one log, by event index.
pub(super) struct Clock<'a> {
    candidates: Vec<Candidate<'a>>,
    date_order: Option<DateOrder>,
    /// The text of the first time, its line, and whether it has a time zone.
    first_time: Option<(String, u64, bool)>,
}

impl<'a> Clock<'a> {
    pub(super) fn new(options: &'a SampleOptions) -> Self {
        let explicit = options.time_format.as_deref().map(TimeFormat::Explicit);
        let formats = explicit.into_iter().chain(TimeFormat::list_standard().filter(|_| explicit.is_none()));
        let candidates = formats.map(|format| Candidate { format, times: Vec::new(), span_times: Vec::new() });
        Clock { candidates: candidates.collect(), date_order: options.date_order, first_time: None }
    }

    /// Adds the time of the next event, and discards the formats that do not match it.
    #[inline]
    pub(super) fn push_time(&mut self, text: &str, line: u64) -> Result<()> {
        let (text, mut has_zone, format) = (text.trim_ascii(), false, self.candidates[0].format);
        self.candidates.retain_mut(|candidate| {
            let Some((time, is_zoned)) = candidate.format.parse_time(text) else { return false };
            candidate.times.push(time);
            has_zone |= is_zoned;
            true
        });
        match self.first_time {
            _ if self.candidates.is_empty() => Err(self.parse_error(text, line, format)),
            Some((_, first_line, had_zone)) if had_zone != has_zone => {
                Err(Error::input(EventLogError::MixedTimeZones { text: text.into(), first_line }))
            }
            Some(_) => Ok(()),
            None => {
                self.first_time = Some((text.to_owned(), line, has_zone));
                let prefix = self.date_order.map(|order| if order == DateOrder::DayFirst { "%d" } else { "%m" });
                let has_order =
                    |candidate: &Candidate<'_>| prefix.is_some_and(|p| candidate.format.pattern().starts_with(p));
                if self.candidates.iter().any(has_order) {
                    self.candidates.retain(has_order);
                }
                Ok(())
            }
        }
    }

    /// Adds the other endpoint of the last event's span.
    pub(super) fn push_span_time(&mut self, text: &str) {
        for candidate in &mut self.candidates {
            candidate.span_times.push(candidate.format.parse_time(text.trim_ascii()).map(|(time, _)| time));
        }
    }

    #[cold]
    fn parse_error(&self, text: &str, line: u64, format: TimeFormat<'_>) -> Error {
        let (text, first_line) = (text.to_owned(), self.first_time.as_ref().map_or(line, |first| first.1));
        Error::input(match format {
            _ if text.is_empty() => EventLogError::MissingTime,
            TimeFormat::Number if self.first_time.is_none() => EventLogError::InvalidTime { text },
            _ => EventLogError::TimeFormatMismatch { text, format: format.pattern().into(), first_line },
        })
    }

    /// The time of each event, or an empty slice if the log is not sorted.
    #[inline]
    pub(super) fn times(&self) -> &[i128] {
        &self.candidates[0].times
    }

    /// Returns the candidate that supplies durations.
    fn get_preferred_candidate(&self) -> &Candidate<'a> {
        // `20240131` is also a number, whose differences are not durations.
        let compact_date = self.candidates.iter().find(|candidate| candidate.format == TimeFormat::Date("%Y%m%d"));
        compact_date.unwrap_or(&self.candidates[0])
    }

    /// Fails if two date formats disagree on the times of `events`, measured from the event `origin` if there is one.
    pub(super) fn check_unambiguous(&self, events: &[u32], origin: Option<u32>) -> Result<()> {
        let (preferred, Some((text, line, _))) = (self.get_preferred_candidate(), &self.first_time) else {
            return Ok(());
        };
        let get_offsets = |candidate: &Candidate<'_>, event: u32| {
            let start = origin.map_or(0, |origin| candidate.times[origin as usize]);
            let span_time = candidate.span_times.get(event as usize).copied().flatten();
            (candidate.times[event as usize] - start, span_time.map(|time| time - start))
        };
        let disagrees = |other: &&Candidate<'_>| {
            ![preferred.format, TimeFormat::Number].contains(&other.format)
                && preferred.format != TimeFormat::Number
                && events.iter().any(|&event| get_offsets(preferred, event) != get_offsets(other, event))
        };
        let Some(other) = self.candidates.iter().find(disagrees) else { return Ok(()) };
        let formats = [preferred, other].map(|candidate| candidate.format.pattern().into());
        Err(Error::input(EventLogError::AmbiguousDurations { text: text.clone(), formats }).at_line(*line))
    }

    /// Returns `metadata` with the times of the event at `index`, if the clock has them.
    pub(super) fn fill_metadata(&self, index: usize, metadata: EventMetadata) -> EventMetadata {
        let candidate = self.get_preferred_candidate();
        let Some(&time) = candidate.times.get(index) else { return metadata };
        let other = candidate.span_times.get(index).copied().flatten();
        let (time, end_time) = (Some(time.min(other.unwrap_or(time))), other.map(|other| other.max(time)));
        EventMetadata { time, end_time, is_numeric: candidate.format.pattern() == "number", ..metadata }
    }

    /// Sorts the `events` of `case` stably by time. Fails if the sequence of `get_step` values is ambiguous.
    pub(super) fn sort_events<T: PartialEq>(
        &self,
        case: &str,
        events: &mut [u32],
        get_step: impl Fn(u32) -> T,
    ) -> Result<()> {
        let ([first, others @ ..], Some((text, line, _))) = (&self.candidates[..], &self.first_time) else {
            return Ok(());
        };
        let fail = |cause| Err(Error::input(cause).at_line(*line));
        let get_time = |event: &u32| first.times[*event as usize];
        let mut gaps = events.array_windows().map(|[before, after]| get_time(after) - get_time(before));
        match first.format {
            TimeFormat::TimeOfDay if !gaps.all(|gap| (0..=HALF_DAY).contains(&gap)) => {
                return fail(EventLogError::MissingDate { text: text.clone(), case: case.into() });
            }
            TimeFormat::Pattern(format) if !format.contains("%Y") && gaps.any(|gap| gap.abs() > HALF_YEAR) => {
                return fail(EventLogError::MissingYear {
                    text: text.clone(),
                    case: case.into(),
                    format: format.into(),
                });
            }
            _ => {}
        }
        let unsorted = if others.is_empty() { Vec::new() } else { events.to_vec() };
        events.sort_by_key(get_time);
        for other in others {
            let mut order = unsorted.clone();
            order.sort_by_key(|&event| other.times[event as usize]);
            if !order.into_iter().map(&get_step).eq(events.iter().copied().map(&get_step)) {
                let formats = [first, other].map(|candidate| candidate.format.pattern().into());
                return fail(EventLogError::AmbiguousTimeFormat { text: text.clone(), case: case.into(), formats });
            }
        }
        Ok(())
    }

    /// Discards the times, and keeps the candidate formats.
    pub(super) fn clear(&mut self) {
        for candidate in &mut self.candidates {
            candidate.times.clear();
            candidate.span_times.clear();
        }
    }
}
