//! Groups events by case, and sorts each case by time.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::cmp::Ordering;
use std::time::Duration;

use dfalearn_core::{Control, Error, Result, Symbol, limits};
use rustc_hash::FxHashMap;

use super::cases::CaseInterner;
use super::clock::Clock;
use super::time::parse_tie_key;
use crate::dataset::context::{Label, ReadContext};
use crate::dataset::error::EventLogError;
use crate::dataset::note::DatasetNote;
use crate::dataset::options::Ties;
use crate::dataset::sink::{EventMetadata, EventMode};

/// The separator between the parts of a composite case or activity, as in ProM.
pub(crate) const KEY_SEPARATOR: &str = "+";

/// The number of consecutive timed events that must recur to indicate overlapping exports.
const MIN_DUPLICATE_RUN: usize = 3;

/// The minimum number of events in a log for repetition alone to indicate duplicate rows.
const MIN_DUPLICATE_LOG: usize = 16;

/// The time of an [`Event`].
#[derive(Clone, Copy, Default)]
pub(crate) enum EventTime<'a> {
    #[default]
    Absent,
    /// Text to parse and to sort by. Either all events of a log have it, or none does.
    SortKey(&'a str),
    /// Nanoseconds, which do not affect the order.
    Parsed(i128),
}

/// One event, as a source reads it.
#[derive(Default)]
pub(crate) struct Event<'a> {
    /// If it is empty, the record declares a case with no events.
    pub(crate) activity: &'a str,
    pub(crate) time: EventTime<'a>,
    /// The other endpoint of the event's span.
    pub(crate) span_time: Option<&'a str>,
    /// A number or time that orders events with the same `time`.
    pub(crate) tie_key: Option<&'a str>,
    pub(crate) output: Option<&'a str>,
    /// The label of the whole case.
    pub(crate) label: Option<&'a str>,
    /// The lifecycle transition, if it is not part of `activity`.
    pub(crate) lifecycle: Option<&'a str>,
    pub(crate) line: u64,
}

#[derive(Clone, Copy, PartialEq)]
struct EncodedEvent {
    case: u32,
    symbol: Symbol,
}

struct Case {
    first_line: u64,
    event_count: u32,
    label: Option<Label>,
}

/// The totals that the notes report.
#[derive(Default)]
struct Statistics {
    cases: u64,
    events: u64,
    reordered_cases: u64,
    tied_cases: u64,
    first_empty_output_line: Option<u64>,
    first_empty_case: Option<String>,
    /// The first two distinct lifecycle transitions.
    transitions: Vec<String>,
}

/// Buffers events, and passes each case to the sink as a word.
pub(crate) struct TraceBuilder<'a> {
    mode: EventMode,
    names: CaseInterner,
    cases: Vec<Case>,
    events: Vec<EncodedEvent>,
    /// These three are parallel to `events`, or empty if the log or the sink has no use for them.
    outputs: Vec<Symbol>,
    tie_keys: Vec<i128>,
    metadata: Vec<EventMetadata>,
    has_outputs: bool,
    /// The line of each case's record with no activity.
    empty_records: FxHashMap<u32, u64>,
    clock: Clock<'a>,
    ties: Option<Ties>,
    case_timeout: Option<Duration>,
    statistics: Statistics,
    control: Control,
}

impl<'a> TraceBuilder<'a> {
    pub(crate) fn new(context: &mut ReadContext<'a>, has_outputs: bool, control: &Control) -> Self {
        // Either every case has a label, or all are positive.
        context.expect_labels();
        context.settings.case_timeout = context.options.case_timeout.or(context.settings.case_timeout);
        TraceBuilder {
            case_timeout: context.settings.case_timeout,
            mode: context.encoder.sink.event_mode(),
            names: CaseInterner::new(),
            cases: Vec::new(),
            events: Vec::new(),
            outputs: Vec::new(),
            tie_keys: Vec::new(),
            metadata: Vec::new(),
            has_outputs,
            empty_records: FxHashMap::default(),
            clock: Clock::new(context.options),
            ties: context.options.ties,
            statistics: Statistics::default(),
            control: control.clone(),
        }
    }

    /// Adds `event` to the case called `name`. Cases may be interleaved.
    #[inline]
    pub(crate) fn push_event(&mut self, name: &str, event: &Event<'_>, context: &mut ReadContext<'_>) -> Result<()> {
        if name.is_empty() {
            return Err(Error::input(EventLogError::MissingCase));
        } else if self.mode == EventMode::Stream {
            return self.stream_event(name, event, context);
        }
        let case = self.names.intern(name)?;
        if case as usize == self.cases.len() {
            self.begin_case(event.line);
        }
        self.push_to_case(case, event, context)
    }

    fn stream_event(&mut self, case: &str, event: &Event<'_>, context: &mut ReadContext<'_>) -> Result<()> {
        if event.activity.is_empty() {
            return Err(Error::input(EventLogError::MissingActivity));
        }
        let (symbol, metadata) = (context.encoder.sink.activity(event.activity)?, self.push_time(event)?);
        // A later row cannot correct an event that has been passed on.
        self.clock.check_unambiguous(&[0], None)?;
        let metadata = self.clock.fill_metadata(0, metadata);
        self.clock.clear();
        context.encoder.sink.stream_event(case, symbol, metadata)
    }

    /// Adds a case that starts on `first_line`, with the next index. A source that groups its own events calls this.
    #[inline]
    pub(crate) fn begin_case(&mut self, first_line: u64) {
        self.cases.push(Case { first_line, event_count: 0, label: None });
    }

    /// Adds `event` to the case with the index `case`.
    #[inline(always)]
    pub(crate) fn push_to_case(&mut self, case: u32, event: &Event<'_>, context: &mut ReadContext<'_>) -> Result<()> {
        if let Some(label) = event.label {
            self.set_label(case, context.parse_label(label)?)?;
        }
        if event.activity.is_empty() {
            let earlier = self.empty_records.insert(case, event.line);
            return earlier.map_or(Ok(()), |line| Err(Error::input(EventLogError::MissingActivity).at_line(line)));
        } else if self.events.len() == limits::MAX_LOG_EVENTS {
            return Err(Error::limit("events in a log", limits::MAX_LOG_EVENTS));
        }
        self.events.push(EncodedEvent { case, symbol: context.encoder.sink.activity(event.activity)? });
        if let Some(output) = event.output {
            if output.is_empty() {
                self.statistics.first_empty_output_line.get_or_insert(event.line);
            }
            self.outputs.push(context.encoder.sink.output(output));
        }
        if let (Some(transition), seen @ ([] | [_])) = (event.lifecycle, &self.statistics.transitions[..])
            && !transition.is_empty()
            && !seen.iter().any(|other| other.eq_ignore_ascii_case(transition))
        {
            self.statistics.transitions.push(transition.to_owned());
        }
        if let Some(text) = event.tie_key {
            let key =
                parse_tie_key(text).ok_or_else(|| Error::input(EventLogError::InvalidTieKey { text: text.into() }));
            self.tie_keys.push(key?);
        }
        let metadata = self.push_time(event)?;
        if self.mode != EventMode::Traces || self.case_timeout.is_some() {
            self.metadata.push(metadata);
        }
        Ok(())
    }

    /// Adds the times of `event` to the clock. Returns the metadata that does not depend on their format.
    #[inline(always)]
    fn push_time(&mut self, event: &Event<'_>) -> Result<EventMetadata> {
        let mut metadata = EventMetadata { line: event.line, ..EventMetadata::default() };
        match event.time {
            EventTime::Absent => {}
            EventTime::Parsed(time) => metadata.time = Some(time),
            EventTime::SortKey(text) => self.clock.push_time(text, event.line)?,
        }
        if let Some(text) = event.span_time.filter(|_| self.mode != EventMode::Traces) {
            self.clock.push_span_time(text);
        }
        Ok(metadata)
    }

    /// Sets the label of `case`. Fails if it has a different one.
    #[inline]
    pub(crate) fn set_label(&mut self, case: u32, label: Option<Label>) -> Result<()> {
        let case = &mut self.cases[case as usize];
        if case.label.is_some() && label.is_some() && case.label != label {
            return Err(Error::input(EventLogError::ConflictingLabel { first_line: case.first_line }));
        }
        case.label = case.label.or(label);
        Ok(())
    }

    /// Passes the buffered cases to the sink, in order of first appearance, and discards them.
    ///
    /// `case_name` names the only case if it came from [`Self::begin_case`].
    pub(crate) fn emit_cases(
        &mut self,
        case_name: Option<&str>,
        has_labels: bool,
        context: &mut ReadContext<'_>,
    ) -> Result<()> {
        self.events.iter().for_each(|event| self.cases[event.case as usize].event_count += 1);
        let invalid_records = self.empty_records.drain().filter(|&(case, _)| self.cases[case as usize].event_count > 0);
        if let Some(line) = invalid_records.map(|(_, line)| line).min() {
            return Err(Error::input(EventLogError::MissingActivity).at_line(line));
        }
        let checks_duplicates = case_name.is_none() && !context.keeps_clutter();
        let is_repeated = checks_duplicates && self.is_log_repeated();
        let (mut indices, is_descending) = (self.group_by_case(), OnceCell::new());
        let mut remaining = &mut indices[..];
        for (index, case) in self.cases.iter().enumerate() {
            if self.statistics.cases.is_multiple_of(1 << 12) || self.case_timeout.is_some() {
                self.control.check()?;
            }
            let name = case_name.unwrap_or_else(|| self.names.name(index));
            let fail = |cause| Err(Error::input(cause).at_line(case.first_line));
            let events;
            (events, remaining) = remaining.split_at_mut(case.event_count as usize);
            let has_ties = self.sort_case(name, events)?;
            let is_reordered = !events.is_sorted();
            if is_repeated || checks_duplicates && is_reordered && self.has_duplicate_run(events) {
                return fail(EventLogError::DuplicateRows { case: name.into() });
            } else if has_ties && self.ties.is_none() && *is_descending.get_or_init(|| self.is_descending()) {
                return fail(EventLogError::AmbiguousTies { case: name.into() });
            }
            let label = match case.label {
                None if !context.requires_labels() || self.has_outputs => None,
                None if has_labels => return fail(EventLogError::MissingLabel { case: name.into() }),
                label => label.or(Some(Label::Binary(true))),
            };
            self.statistics.cases += self
                .emit_split_case(name, events, label, case.first_line, context)
                .map_err(|error| error.at_line(case.first_line))?;
            self.statistics.events += u64::from(case.event_count);
            self.statistics.reordered_cases += u64::from(is_reordered);
            self.statistics.tied_cases += u64::from(has_ties);
            if events.is_empty() {
                self.statistics.first_empty_case.get_or_insert_with(|| name.into());
            }
        }
        self.cases.clear();
        self.events.clear();
        self.outputs.clear();
        self.tie_keys.clear();
        self.metadata.clear();
        self.clock.clear();
        Ok(())
    }

    /// Emits the sorted `events` as one case for each run with no gap above `self.case_timeout`. The second is called
    /// `name#2`. Returns the number of cases.
    fn emit_split_case(
        &self,
        name: &str,
        events: &[u32],
        label: Option<Label>,
        line: u64,
        context: &mut ReadContext<'_>,
    ) -> Result<u64> {
        let Some(timeout) = self.case_timeout.filter(|_| !events.is_empty()) else {
            return self.emit_case(name, events, label, line, context).map(|()| 1);
        };
        let get_metadata =
            |event: u32| self.clock.fill_metadata(event as usize, self.metadata[event as usize]).with_inferred_unit();
        if context.options.case_timeout.is_some() && get_metadata(events[0]).time.is_none() {
            return Err(Error::input(EventLogError::TimeoutWithoutTimes));
        }
        let is_continued = |&previous: &u32, &next: &u32| {
            let times = get_metadata(previous).time.zip(get_metadata(next).time);
            times.is_none_or(|(previous, next)| next.saturating_sub(previous) <= timeout.as_nanos() as i128)
        };
        events.chunk_by(is_continued).try_fold(0, |count, run| {
            let name = if count == 0 { Cow::Borrowed(name) } else { format!("{name}#{}", count + 1).into() };
            self.emit_case(&name, run, label, get_metadata(run[0]).line, context).map(|()| count + 1)
        })
    }

    fn emit_case(
        &self,
        name: &str,
        events: &[u32],
        label: Option<Label>,
        line: u64,
        context: &mut ReadContext<'_>,
    ) -> Result<()> {
        let indices = events.iter().map(|&event| event as usize);
        context.encoder.sink.case(name);
        if self.mode != EventMode::Traces {
            self.clock.check_unambiguous(events, events.first().copied())?;
            let metadata = indices.clone().map(|event| self.clock.fill_metadata(event, self.metadata[event]));
            context.encoder.sink.set_event_metadata(&Vec::from_iter(metadata));
        }
        context.encoder.word.extend(indices.clone().map(|event| self.events[event].symbol));
        if !self.has_outputs {
            return context.emit_word(label, line);
        }
        context.encoder.outputs.extend(indices.map(|event| self.outputs[event]));
        context.emit_trace(line)
    }

    /// Returns the indices of the events, sorted by case and then by position in the file.
    fn group_by_case(&self) -> Vec<u32> {
        let offsets = self.cases.iter().scan(0, |next, case| Some(std::mem::replace(next, *next + case.event_count)));
        let (mut offsets, mut indices) = (Vec::from_iter(offsets), vec![0; self.events.len()]);
        for (index, event) in self.events.iter().enumerate() {
            let offset = &mut offsets[event.case as usize];
            indices[*offset as usize] = index as u32;
            *offset += 1;
        }
        indices
    }

    /// Sorts the `events` of `case`. Returns true if the position in the file decided the order of different events.
    fn sort_case(&self, case: &str, events: &mut [u32]) -> Result<bool> {
        let times = self.clock.times();
        if times.is_empty() {
            return Ok(false);
        } else if self.ties == Some(Ties::Reversed) {
            events.reverse();
        }
        if !self.tie_keys.is_empty() {
            events.sort_by_key(|&event| self.tie_keys[event as usize]);
        }
        let get_step = |event: u32| (self.events[event as usize].symbol, self.outputs.get(event as usize));
        self.clock.sort_events(case, events, get_step)?;
        let get_key = |event: u32| (times[event as usize], self.tie_keys.get(event as usize));
        Ok(events.array_windows().any(|&[a, b]| get_key(a) == get_key(b) && get_step(a) != get_step(b)))
    }

    /// Returns true if time decreases at over a quarter of its changes within cases or, if there are none, between
    /// rows. In a shuffled log it decreases at half of them.
    fn is_descending(&self) -> bool {
        let (times, mut previous) = (self.clock.times(), vec![None; self.cases.len()]);
        let mut within_cases = (self.events.iter().zip(times))
            .filter_map(|(event, time)| previous[event.case as usize].replace(time).map(|before| time.cmp(before)));
        let between_rows = &mut times.array_windows().map(|[before, time]| time.cmp(before));
        let test_steps = |steps: &mut dyn Iterator<Item = Ordering>| {
            let changes = steps.filter(|step| step.is_ne());
            let (decreases, total) =
                changes.fold((0, 0), |(n, total), step| (n + usize::from(step.is_lt()), total + 1));
            (total > 0).then_some(decreases * 4 > total)
        };
        test_steps(&mut within_cases).or_else(|| test_steps(between_rows)).unwrap_or(false)
    }

    /// Returns true if the events at the indices `first` and `second` exist and are equal in every field.
    fn is_duplicate(&self, first: usize, second: usize) -> bool {
        let get_fields =
            |i: usize| (self.events.get(i), self.clock.times().get(i), self.outputs.get(i), self.tie_keys.get(i));
        second < self.events.len() && get_fields(first) == get_fields(second)
    }

    /// Returns true if the log is two or three copies of itself, or has each timed row twice in succession.
    fn is_log_repeated(&self) -> bool {
        let count = self.events.len();
        let has_period = |period: usize| (period..count).all(|index| self.is_duplicate(index - period, index));
        // The start and completion of an instantaneous activity are equal too, apart from their lifecycle.
        let may_have_pairs = !self.clock.times().is_empty() && self.statistics.transitions.len() < 2;
        count >= MIN_DUPLICATE_LOG
            && self.cases.len() > 1
            && ([2, 3].into_iter().any(|copies| count.is_multiple_of(copies) && has_period(count / copies))
                || may_have_pairs && (0..count).step_by(2).all(|index| self.is_duplicate(index, index + 1)))
    }

    /// Returns true if one of a case's sorted `events` starts a run of rows that recurs later in the file.
    fn has_duplicate_run(&self, events: &[u32]) -> bool {
        let times = self.clock.times();
        let is_run = |first: usize, second: usize| {
            second >= first + MIN_DUPLICATE_RUN
                && (0..MIN_DUPLICATE_RUN).all(|offset| self.is_duplicate(first + offset, second + offset))
                && times[first] != times[first + MIN_DUPLICATE_RUN - 1]
        };
        let mut groups = events.chunk_by(|&a, &b| times[a as usize] == times[b as usize]);
        groups.any(|group| {
            group[1..].iter().any(|&other| is_run(group[0].min(other) as usize, group[0].max(other) as usize))
        })
    }

    /// Adds the notes on the whole log. `classifier` is one that distinguishes lifecycle transitions.
    pub(crate) fn add_notes(self, has_labels: bool, classifier: String, context: &mut ReadContext<'_>) {
        let Statistics { cases, events, reordered_cases, tied_cases, .. } = self.statistics;
        let size = match !has_labels && context.requires_labels() && !self.has_outputs {
            true => DatasetNote::UnlabelledLogSize { events, cases },
            false => DatasetNote::LogSize { events, cases },
        };
        let transitions = <[String; 2]>::try_from(self.statistics.transitions).ok();
        let notes = [
            (self.mode != EventMode::Stream || cases > 0).then_some(size),
            (reordered_cases > 0).then_some(DatasetNote::ReorderedCases { count: reordered_cases }),
            (tied_cases > 0).then_some(DatasetNote::TiedCases { count: tied_cases }),
            self.statistics.first_empty_output_line.map(|line| DatasetNote::EmptyOutput { line }),
            transitions.map(|[first, second]| DatasetNote::MergedLifecycle { first, second, classifier }),
            self.statistics.first_empty_case.map(|case| DatasetNote::EmptyCase { case }),
        ];
        notes.into_iter().flatten().for_each(|note| context.add_note(note));
    }
}
