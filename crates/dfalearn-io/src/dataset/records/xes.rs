//! Event logs in XES (IEEE 1849), read one trace at a time.

use std::io::Read;

use dfalearn_core::{Control, Error, ModelKind, Result, limits};
use quick_xml::XmlVersion;
use quick_xml::events::{BytesStart, Event as XmlEvent};

use crate::dataset::applicability::RecordKind;
use crate::dataset::context::ReadContext;
use crate::dataset::error::EventLogError;
use crate::dataset::events::{Event, EventTime, KEY_SEPARATOR, TraceBuilder, parse_iso};
use crate::dataset::note::DatasetNote;
use crate::dataset::options::{Columns, SampleFormat, format_classifier, parse_classifier};
use crate::dataset::role::Role;
use crate::input::{Input, TextError};

const NAME_KEY: &str = "concept:name";
const TIME_KEY: &str = "time:timestamp";
const LIFECYCLE_KEY: &str = "lifecycle:transition";

/// Returns the encoding that an XML declaration at the start of `bytes` names.
pub(super) fn find_declared_encoding(bytes: &[u8]) -> Option<String> {
    let declaration = &bytes[..memchr::memmem::find(bytes, b"?>")? + 2];
    let mut xml = quick_xml::Reader::from_str(str::from_utf8(declaration).ok()?);
    let Ok(XmlEvent::Decl(declaration)) = xml.read_event() else { return None };
    // Real UTF-16 could not have been parsed here.
    Some(declaration.encoding()?.ok()?.to_string()).filter(|label| !label.to_lowercase().starts_with("utf-16"))
}

pub(super) fn read_xes(input: Input<'_>, context: &mut ReadContext<'_>) -> Result<()> {
    let (name, mut reader) = (input.name().to_owned(), XesReader::new(input.control().clone(), context)?);
    let mut xml = quick_xml::Reader::from_reader(input.into_stream().take(0));
    let (mut buffer, mut depth, mut line) = (Vec::new(), 0, 1);
    loop {
        buffer.clear();
        // The parser buffers a whole tag or text.
        xml.get_mut().set_limit(limits::MAX_LINE_BYTES as u64);
        let result = match xml.read_event_into(&mut buffer) {
            _ if xml.get_ref().limit() == 0 => Err(Error::limit("bytes in an XML tag or text", limits::MAX_LINE_BYTES)),
            Ok(XmlEvent::Start(_)) if depth == limits::MAX_XES_DEPTH => {
                Err(Error::limit("nested elements", limits::MAX_XES_DEPTH))
            }
            Ok(XmlEvent::Start(tag)) => {
                depth += 1;
                reader.open_element(&tag, depth, line)
            }
            Ok(XmlEvent::Empty(tag)) => {
                reader.open_element(&tag, depth + 1, line).and_then(|()| reader.close_element(depth + 1))
            }
            Ok(XmlEvent::End(_)) => {
                depth -= 1;
                reader.close_element(depth + 1)
            }
            Ok(XmlEvent::Eof) if depth > 0 => Err(Error::input(EventLogError::TruncatedXes)),
            Ok(XmlEvent::Eof) if !reader.has_root => Err(Error::input(EventLogError::MissingRoot)),
            Ok(XmlEvent::Eof) => break,
            Ok(_) => Ok(()),
            Err(quick_xml::Error::Io(error)) => Err(Error::io(&name, std::io::Error::new(error.kind(), error))),
            Err(quick_xml::Error::Encoding(_)) => Err(Error::input(TextError::UnspecifiedEncoding)),
            Err(error) => Err(build_xml_error(error)),
        };
        result.map_err(|error| error.at_line(line))?;
        line += buffer.iter().filter(|&&byte| byte == b'\n').count() as u64;
    }
    reader.add_notes();
    Ok(())
}

fn build_xml_error(cause: impl std::fmt::Display) -> Error {
    Error::input(EventLogError::MalformedXml { cause: cause.to_string() })
}

/// The declarations that precede the traces.
#[derive(Default)]
struct Preamble {
    /// The name and keys of each classifier.
    classifiers: Vec<(String, Vec<String>)>,
    /// The default attributes of traces, and those of events.
    globals: [Vec<(String, String)>; 2],
    /// The index in `globals` of the open `<global>` element.
    scope: Option<usize>,
    byte_count: usize,
}

/// The open `<trace>` element.
#[derive(Default)]
struct OpenTrace {
    line: u64,
    name: Option<String>,
    /// The rank and value of the best label attribute so far.
    label: Option<(usize, String)>,
    /// The labels of its events, without consecutive repeats.
    event_labels: Vec<String>,
    event_count: usize,
    /// The size of the times and labels of its events.
    text_bytes: usize,
    last_time: Option<i128>,
    is_unsorted: bool,
}

/// An attribute to read, and its value in the open event.
#[derive(Default)]
struct Attribute {
    key: Option<String>,
    value: String,
    is_present: bool,
}

impl Attribute {
    fn new(key: Option<&str>) -> Self {
        Attribute { key: key.map(str::to_owned), ..Attribute::default() }
    }

    fn get(&self) -> Option<&str> {
        self.is_present.then_some(&self.value)
    }

    fn set(&mut self, value: &str) {
        value.clone_into(&mut self.value);
        self.is_present = true;
    }
}

struct XesReader<'r, 'c> {
    context: &'r mut ReadContext<'c>,
    control: Control,
    builder: TraceBuilder<'c>,
    preamble: Preamble,
    trace: Option<OpenTrace>,
    /// The line of the open `<event>` element.
    event_line: Option<u64>,
    /// The attributes that form an event's activity.
    activity: Vec<Attribute>,
    /// The time, label, lifecycle transition, output, tie key and end time.
    attributes: [Attribute; 6],
    /// XES defines the order of events, so they are sorted only on request.
    is_sorted: bool,
    /// Whether the first trace had a label, and so whether all must.
    has_labels: Option<bool>,
    has_root: bool,
    trace_count: u64,
    unsorted_trace_count: u64,
    /// The number of events that took part of their activity from a global.
    default_activity_count: u64,
}

impl<'r, 'c> XesReader<'r, 'c> {
    fn new(control: Control, context: &'r mut ReadContext<'c>) -> Result<Self> {
        let (options, columns) = (context.options, &context.options.columns);
        let is_sorted = !Role::Time.is_disabled(columns) && (columns.time.is_some() || options.time_format.is_some());
        context.check_options(SampleFormat::Xes, if is_sorted { RecordKind::TimedEvent } else { RecordKind::Event })?;
        let [time, output, tie, end_time] =
            [Role::Time, Role::Output, Role::Tie, Role::EndTime].map(|role| role.get_selector(columns));
        let output = output.or(context.targets(ModelKind::Mealy).then_some("output"));
        let output = if output.is_some() && context.expect_outputs()? { output } else { None };
        let time = time.or(columns.time.is_none().then_some(TIME_KEY));
        let keys = [time, columns.label.as_deref().or(Some("label")), Some(LIFECYCLE_KEY), output, tie, end_time];
        Ok(XesReader {
            builder: TraceBuilder::new(context, output.is_some(), &control),
            context,
            control,
            preamble: Preamble::default(),
            trace: None,
            event_line: None,
            activity: Vec::new(),
            attributes: keys.map(Attribute::new),
            is_sorted,
            has_labels: None,
            has_root: false,
            trace_count: 0,
            unsorted_trace_count: 0,
            default_activity_count: 0,
        })
    }

    /// Handles the start `tag` at `depth`, which is 1 for the root. Nested attributes are ignored.
    fn open_element(&mut self, tag: &BytesStart<'_>, depth: usize, line: u64) -> Result<()> {
        let columns = &self.context.options.columns;
        match (depth, tag.local_name().into_inner(), &mut self.trace) {
            (1, "log", _) => self.has_root = true,
            (1, name, _) => return Err(Error::input(EventLogError::UnexpectedRoot { name: name.into() })),
            (2, "trace", _) => {
                if self.activity.is_empty() {
                    self.activity = self.list_activity_keys().iter().map(|key| Attribute::new(Some(key))).collect();
                }
                let trace = self.trace.insert(OpenTrace { line, ..OpenTrace::default() });
                self.preamble.globals[0].iter().for_each(|(key, value)| trace.update_label(key, value, columns));
                self.builder.begin_case(line);
            }
            (2, "classifier", _) => visit_attributes(tag, ["name", "keys"], |name, keys| {
                self.preamble.classifiers.push((name.to_owned(), parse_classifier(keys)));
                self.preamble.count_bytes(tag)
            })?,
            (2, "global", _) => {
                let scope = tag.try_get_attribute("scope").map_err(build_xml_error)?;
                self.preamble.scope = Some(usize::from(scope.is_none_or(|scope| scope.value != "trace")));
            }
            (2, "event", _) => return Err(Error::input(EventLogError::EventOutsideTrace)),
            (3, _, None) => visit_attributes(tag, ["key", "value"], |key, value| {
                let Some(scope) = self.preamble.scope else { return Ok(()) };
                self.preamble.globals[scope].push((key.to_owned(), value.to_owned()));
                self.preamble.count_bytes(tag)
            })?,
            (3, "event", Some(trace)) if trace.event_count == limits::MAX_TRACE_EVENTS => {
                return Err(Error::limit("events in a trace", limits::MAX_TRACE_EVENTS));
            }
            (3, "event", Some(_)) => self.event_line = Some(line),
            (3, _, Some(trace)) => visit_attributes(tag, ["key", "value"], |key, value| {
                trace.update_label(key, value, columns);
                if key == columns.case.as_deref().map_or(NAME_KEY, |case| case.trim_start_matches("case:")) {
                    trace.name = Some(value.to_owned());
                }
                Ok(())
            })?,
            (4, ..) if self.event_line.is_some() => visit_attributes(tag, ["key", "value"], |key, value| {
                let attributes = self.activity.iter_mut().chain(&mut self.attributes);
                attributes
                    .filter(|attribute| attribute.key.as_deref() == Some(key))
                    .for_each(|attribute| attribute.set(value));
                Ok(())
            })?,
            _ => {}
        }
        Ok(())
    }

    fn close_element(&mut self, depth: usize) -> Result<()> {
        if depth == 3
            && let Some(line) = self.event_line.take()
        {
            self.emit_event(line).map_err(|error| error.at_line(line))?;
        } else if depth == 2 {
            self.preamble.scope = None;
            if let Some(trace) = self.trace.take() {
                self.emit_trace(&trace).map_err(|error| error.at_line(trace.line))?;
            }
            self.control.check()?;
            self.control.progress("traces read", self.trace_count, None);
        }
        Ok(())
    }

    /// Returns the keys of the specified classifier, or else the key of the activity.
    fn list_activity_keys(&self) -> Vec<String> {
        let options = self.context.options;
        let declared = self.preamble.classifiers.iter().find(|(name, _)| Some(name) == options.classifier.as_ref());
        let keys = declared.map(|(_, keys)| keys.clone()).or_else(|| options.parse_classifier_keys());
        keys.unwrap_or_else(|| vec![options.columns.activity.as_deref().unwrap_or(NAME_KEY).to_owned()])
    }

    fn emit_event(&mut self, line: u64) -> Result<()> {
        let Some(trace) = &mut self.trace else { return Ok(()) };
        let is_missing = |attribute: &Attribute| attribute.get().is_none_or(str::is_empty);
        self.default_activity_count += u64::from(self.activity.iter().any(is_missing));
        for attribute in self.activity.iter_mut().filter(|attribute| is_missing(attribute)) {
            attribute.set(self.preamble.get_default(attribute, Role::Activity)?);
        }
        let activity = match &self.activity[..] {
            [attribute] => &attribute.value,
            parts => &Vec::from_iter(parts.iter().map(|part| &*part.value)).join(KEY_SEPARATOR),
        };
        let [time, label, lifecycle, output, tie, end_time] = &self.attributes;
        let mut event = Event { activity, line, ..Event::default() };
        event.lifecycle = lifecycle.get().filter(|_| self.activity.iter().all(|part| part.key != lifecycle.key));
        [event.tie_key, event.span_time] =
            [tie, end_time].map(|attribute| attribute.key.as_ref().map(|_| attribute.get().unwrap_or("")));
        if output.key.is_some() {
            event.output = Some(output.get().map_or_else(|| self.preamble.get_default(output, Role::Output), Ok)?);
        }
        if self.is_sorted {
            event.time = EventTime::SortKey(time.get().unwrap_or(""));
        } else if let Some((time, _)) = time.get().and_then(parse_iso) {
            event.time = EventTime::Parsed(time);
            trace.is_unsorted |= trace.last_time.replace(time) > Some(time);
        }
        trace.event_count += 1;
        trace.text_bytes += [time, label].iter().filter_map(|attribute| attribute.get()).map(str::len).sum::<usize>();
        if trace.text_bytes > limits::MAX_TRACE_BYTES {
            return Err(Error::limit("bytes in the times and labels of a trace", limits::MAX_TRACE_BYTES));
        } else if label.is_present && trace.event_labels.last() != Some(&label.value) {
            trace.event_labels.push(label.value.clone());
        }
        self.builder.push_to_case(0, &event, self.context)?;
        self.activity.iter_mut().chain(&mut self.attributes).for_each(|attribute| attribute.is_present = false);
        Ok(())
    }

    fn emit_trace(&mut self, trace: &OpenTrace) -> Result<()> {
        let columns = &self.context.options.columns;
        self.trace_count += 1;
        self.unsorted_trace_count += u64::from(trace.is_unsorted);
        if let (Some(key), None) = (&columns.case, &trace.name) {
            return Err(Error::input(EventLogError::MissingAttribute {
                key: key.clone(),
                option: Role::Case.option(),
            }));
        }
        let labels = trace.label.as_ref().map_or(&trace.event_labels[..], |(_, label)| std::slice::from_ref(label));
        for label in labels {
            self.builder.set_label(0, self.context.parse_label(label)?)?;
        }
        let expects_labels = Role::CaseLabel.get_selector(columns).is_some()
            || self.context.label_parser.is_custom()
            || self.context.targets(ModelKind::Moore);
        let has_labels = *self.has_labels.get_or_insert(!labels.is_empty() || expects_labels);
        let [_, _, _, output, ..] = &self.attributes;
        if !labels.is_empty() && !has_labels && output.key.is_none() && self.context.requires_labels() {
            return Err(Error::input(EventLogError::UnexpectedLabel));
        }
        let name = trace.name.clone().unwrap_or_else(|| self.trace_count.to_string());
        self.builder.emit_cases(Some(&name), has_labels, self.context)
    }

    fn add_notes(self) {
        let mut keys = self.list_activity_keys();
        keys.push(LIFECYCLE_KEY.into());
        let declared =
            self.preamble.classifiers.iter().find(|(_, declared)| keys.iter().all(|key| declared.contains(key)));
        let classifier = declared.map_or_else(|| format_classifier(keys.iter()), |(name, _)| name.clone());
        self.builder.add_notes(self.has_labels == Some(true), classifier, self.context);
        if let count @ 1.. = self.unsorted_trace_count {
            self.context.add_note(DatasetNote::UnsortedCases { count });
        }
        if let count @ 1.. = self.default_activity_count {
            self.context.add_note(DatasetNote::GlobalActivity { count });
        }
    }
}

impl Preamble {
    fn count_bytes(&mut self, tag: &BytesStart<'_>) -> Result<()> {
        self.byte_count += tag.len();
        if self.byte_count > limits::MAX_XES_DECLARED_BYTES {
            return Err(Error::limit("bytes in a log's globals and classifiers", limits::MAX_XES_DECLARED_BYTES));
        }
        Ok(())
    }

    /// Returns the global value of an event's `attribute`, which has this `role`. Only an output may be empty.
    fn get_default(&self, attribute: &Attribute, role: Role) -> Result<&str> {
        let key = attribute.key.clone().unwrap_or_default();
        let global =
            self.globals[1].iter().find(|(other, value)| *other == key && (role == Role::Output || !value.is_empty()));
        global.map(|(_, value)| value.as_str()).ok_or_else(|| {
            let classifiers = Vec::from_iter(self.classifiers.iter().map(|(name, _)| name.clone()));
            Error::input(match role == Role::Activity && !classifiers.is_empty() {
                true => EventLogError::MissingClassifierKey { key, classifiers },
                false => EventLogError::MissingAttribute { key, option: role.option() },
            })
        })
    }
}

impl OpenTrace {
    /// Stores `value` as the label if `key` is the best match so far.
    fn update_label(&mut self, key: &str, value: &str, columns: &Columns) {
        // Tables converted from XES prefix the attributes of a trace with `case:`.
        let get_rank =
            |key: &str| Role::CaseLabel.rank_name(key, columns).filter(|_| !Role::CaseLabel.is_disabled(columns));
        if let Some(rank) = get_rank(key).or_else(|| get_rank(&format!("case:{key}")))
            && self.label.as_ref().is_none_or(|&(best, _)| rank <= best)
        {
            self.label = Some((rank, value.to_owned()));
        }
    }
}

/// Calls `visit` with the values of the two XML attributes in `names`, if `tag` has both.
#[inline]
fn visit_attributes(
    tag: &BytesStart<'_>,
    names: [&str; 2],
    visit: impl FnOnce(&str, &str) -> Result<()>,
) -> Result<()> {
    let mut values = [None, None];
    for attribute in tag.attributes().with_checks(false) {
        let attribute = attribute.map_err(build_xml_error)?;
        if let Some(index) = names.iter().position(|&name| name == attribute.key.into_inner()) {
            values[index] = Some(attribute.normalized_value(XmlVersion::Implicit1_0).map_err(build_xml_error)?);
        }
    }
    let [Some(first), Some(second)] = values else { return Ok(()) };
    visit(&first, second.trim_ascii())
}
