//! Reads a raw text log, whose format `dfalearn_logs` infers or a model stores.

use dfalearn_core::message::Message;
use dfalearn_core::{Error, ModelKind, Result};
use dfalearn_logs::{CaseKey, Header, LogParser, MAX_SAMPLE_BYTES, MAX_SAMPLE_LINES, normalize_line};

use crate::dataset::applicability::RecordKind;
use crate::dataset::context::ReadContext;
use crate::dataset::error::RawLogError;
use crate::dataset::events::{Event, EventTime, TraceBuilder};
use crate::dataset::note::DatasetNote;
use crate::dataset::options::SampleFormat;
use crate::dataset::schema::is_structured;
use crate::dataset::settings::RawLogFormat;
use crate::dataset::sink::EventMetadata;
use crate::input::{Input, split_lines};

/// The number of case keys that a message suggests.
const MAX_LISTED_CANDIDATES: usize = 6;

/// Returns true if a file of no known format, which starts with `text`, should be read as a raw log.
pub(super) fn is_raw_log(text: &str, context: &ReadContext<'_>) -> bool {
    let options = context.options;
    let expects_log = context.settings.raw_log.is_some() || !context.encoder.sink.requires_cases();
    // Elsewhere a list of words is valid, and its words may be the lines of a log.
    let may_be_log = options.split_like.is_none()
        && context.kind.is_none_or(|kind| kind.has_counts() || kind == ModelKind::Dfa)
        && (context.requires_labels() || context.kind.is_some_and(ModelKind::has_counts));
    if options.case_pattern.is_some() || options.split.is_some() || !expects_log && !may_be_log {
        return options.case_pattern.is_some();
    }
    let text = normalize_line(text);
    let lines = Vec::from_iter(split_lines(&text).map(|(line, _)| line).filter(|line| !line.trim().is_empty()));
    (expects_log || dfalearn_logs::is_raw_log(&lines)) && !is_structured(&text, &lines, context)
}

/// Reads one event from each line of `input` that has a header.
pub(super) fn read_raw_log(mut input: Input<'_>, context: &mut ReadContext<'_>) -> Result<()> {
    context.check_options(SampleFormat::RawLog, RecordKind::Event)?;
    let format = match context.settings.raw_log.clone() {
        Some(stored) => {
            RawLogFormat { case_pattern: context.options.case_pattern.clone().or(stored.case_pattern), ..stored }
        }
        None => {
            let sample;
            (sample, input) = input.peek_complete_prefix(MAX_SAMPLE_LINES, MAX_SAMPLE_BYTES)?;
            infer_format(&normalize_line(&sample), context)?
        }
    };
    let case_key = format.case_pattern.as_deref().map(compile_case_key).transpose()?;
    let mut parser = LogParser::new(format.header.clone(), case_key, context.settings.templates.clone());
    let mut builder = TraceBuilder::new(context, false, input.control());
    let (mut continuations, mut caseless_lines, mut has_events) =
        (SkippedLines::default(), SkippedLines::default(), false);
    let requires_cases = context.encoder.sink.requires_cases();
    input.for_each_line(|text, line| {
        let text = normalize_line(text);
        let Some(event) = parser.parse_line(&text) else {
            if !text.trim().is_empty() {
                continuations.add_line(line);
            }
            return Ok(());
        };
        if requires_cases && event.case.is_none() {
            caseless_lines.add_line(line);
            return Ok(());
        }
        has_events = true;
        let Some(case) = event.case else {
            let (sink, metadata) =
                (&mut context.encoder.sink, EventMetadata { time: event.time, line, ..EventMetadata::default() });
            let symbol = sink.activity(event.activity)?;
            return sink.stream_event("", symbol, metadata);
        };
        let time = event.time.map_or(EventTime::Absent, EventTime::Parsed);
        builder.push_event(case, &Event { activity: event.activity, time, line, ..Event::default() }, context)
    })?;
    match (has_events, caseless_lines.0, continuations.0) {
        (false, Some(_), _) => {
            let pattern = format.case_pattern.unwrap_or_default();
            return Err(Error::input(RawLogError::UnmatchedCasePattern { pattern }));
        }
        (false, None, Some((line, _))) => return Err(Error::input(RawLogError::UnmatchedHeader).at_line(line)),
        _ => {}
    }
    builder.emit_cases(None, false, context)?;
    builder.add_notes(false, String::new(), context);
    let notes = [
        continuations.0.map(|(line, count)| DatasetNote::ContinuationLines { count, line }),
        caseless_lines.0.map(|(line, count)| DatasetNote::LinesWithoutCase { count, line }),
    ];
    notes.into_iter().flatten().for_each(|note| context.add_note(note));
    context.settings.raw_log = Some(format);
    Ok(())
}

/// The first of some lines, and their number.
#[derive(Default)]
pub(super) struct SkippedLines(pub(super) Option<(u64, u64)>);

impl SkippedLines {
    pub(super) fn add_line(&mut self, line: u64) {
        self.0.get_or_insert((line, 0)).1 += 1;
    }
}

/// Infers the format of a log that starts with `sample`, and adds notes on it to `context`.
fn infer_format(sample: &str, context: &mut ReadContext<'_>) -> Result<RawLogFormat> {
    let lines = Vec::from_iter(split_lines(sample).map(|(line, _)| line));
    let header = Header::infer(&lines);
    context.add_note(DatasetNote::RawLogHeader { header: header.to_string() });
    let mut case_key = match context.options.case_pattern.as_deref() {
        Some(pattern) => Some(compile_case_key(pattern)?),
        None => infer_case_key(&lines, &header, context)?,
    };
    context.settings.templates = match &context.options.split_like {
        Some(alphabet) => alphabet.names().to_vec(),
        None => {
            let templates = dfalearn_logs::mine_templates(&lines, &header, case_key.as_mut());
            context.add_note(DatasetNote::TemplateCount { count: templates.len() as u64 });
            templates
        }
    };
    Ok(RawLogFormat { header, case_pattern: case_key.map(|key| key.pattern().to_owned()) })
}

/// Returns the evident case key of `lines`. If there is none, fails unless the sink accepts events with no case.
fn infer_case_key(lines: &[&str], header: &Header, context: &mut ReadContext<'_>) -> Result<Option<CaseKey>> {
    let candidates = dfalearn_logs::rank_case_keys(lines, header);
    if let Some(best) = candidates.first().filter(|best| best.is_evident) {
        context.add_note(DatasetNote::InferredCaseKey { pattern: best.key.pattern().to_owned() });
        return Ok(Some(best.key.clone()));
    }
    let list = candidates.iter().take(MAX_LISTED_CANDIDATES).fold(Message::from(""), |previous, candidate| {
        let (pattern, case_count) = (candidate.key.pattern().to_owned(), candidate.case_count);
        RawLogError::Candidate { previous, pattern, case_count, percent: candidate.coverage * 100.0 }.into()
    });
    let cause =
        if candidates.is_empty() { RawLogError::NoCaseKey } else { RawLogError::AmbiguousCaseKey { candidates: list } };
    if context.encoder.sink.requires_cases() {
        return Err(Error::input(cause));
    }
    context.add_note(DatasetNote::NoCaseKey { cause: cause.into() });
    Ok(None)
}

fn compile_case_key(pattern: &str) -> Result<CaseKey> {
    CaseKey::new(pattern).map_err(|cause| Error::input(RawLogError::InvalidCasePattern { cause: cause.to_string() }))
}
