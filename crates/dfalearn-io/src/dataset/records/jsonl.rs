//! JSON Lines, or one JSON array, in which each value is a word or an event.

use core::fmt::NumBuffer;
use std::borrow::Cow;

use dfalearn_core::{Error, ModelKind, Result, limits};
use serde::de::IgnoredAny;
use serde_json_borrow::{ObjectAsVec as Object, Value};

use super::log::LogReader;
use super::messages::{find_message_key, get_first_line, prepare_parser};
use super::raw_log::SkippedLines;
use crate::dataset::applicability::RecordKind;
use crate::dataset::context::ReadContext;
use crate::dataset::error::{ColumnHint, DatasetError, TableError};
use crate::dataset::note::DatasetNote;
use crate::dataset::options::{Columns, SampleFormat};
use crate::dataset::role::{Role, is_same_name};
use crate::dataset::schema::{ColumnResolver, PREVIEW_LINES, Preview, is_json_array};
use crate::input::Input;

/// The number of distinct keys among which those of an event log are searched.
const MAX_PREVIEW_KEYS: usize = 1000;

/// Reads `input`, which starts with `text`.
pub(super) fn read_json(mut input: Input<'_>, text: &str, context: &mut ReadContext<'_>) -> Result<()> {
    let (is_array, preview) = (is_json_array(text), build_log_preview(text, &context.options.columns));
    let schema = preview
        .as_ref()
        .map(|preview| ColumnResolver { preview, context }.infer_log_schema_with(find_message_key(preview)));
    let (Some(schema), Some(preview)) = (schema.transpose().map_err(|error| error.at_line(1))?.flatten(), &preview)
    else {
        context.check_options(SampleFormat::JsonLines, RecordKind::Word)?;
        let mut reader = JsonWordReader::default();
        return for_each_value(input, is_array, |value, line| reader.read_word(value, line, context));
    };
    let mut parser;
    (parser, input) = prepare_parser(&schema, preview, input, context)?;
    let mut caseless_lines = SkippedLines::default();
    let mut reader = LogReader::new(schema, preview, SampleFormat::JsonLines, input.control(), context)?;
    let (required, keys) = (reader.list_columns(), preview.names());
    let columns = Vec::from_iter(required.iter().copied().chain(reader.schema.span).chain(reader.schema.lifecycle));
    for_each_value(input, is_array, |value, line| {
        let Value::Object(object) = value else { return Err(Error::input(DatasetError::ExpectedObject)) };
        let mut cells = Vec::with_capacity(columns.len());
        for &column in &columns {
            let (key, field) = (&keys[column], object.get(&keys[column]).unwrap_or(&Value::Null));
            if field.is_array() || field.is_object() || field.is_null() && reader.schema.output == Some(column) {
                return Err(Error::input(DatasetError::InvalidField { key: key.clone(), json: field.to_string() }));
            }
            cells.push(format_cell(field));
        }
        if let Some(parser) = &mut parser {
            // The columns start with those of the case, and the message is next.
            let case_width = reader.schema.case.len();
            if cells[..case_width].iter().all(|cell| cell.is_empty()) {
                caseless_lines.add_line(line);
                return Ok(());
            }
            cells[case_width] = parser.find_activity(get_first_line(&cells[case_width])).to_owned().into();
        }
        reader.read_record(|column| Some(&*cells[columns.iter().position(|&other| other == column)?]), line, context)
    })?;
    if let Some((line, count)) = caseless_lines.0 {
        context.add_note(DatasetNote::LinesWithoutCase { count, line });
    }
    reader.finish(context)
}

/// Returns the first objects in `text` as a table, unless they evidently hold words.
fn build_log_preview(mut text: &str, columns: &Columns) -> Option<Preview> {
    let (mut keys, mut rows) = (Vec::<String>::new(), Vec::new());
    while rows.len() < PREVIEW_LINES && columns.word.is_none() {
        text = text.trim_start_matches(|c: char| c.is_whitespace() || c == ',' || c == '[' && rows.is_empty());
        let Some((item, rest)) = split_first_value(text) else { break };
        let Ok(Value::Object(object)) = parse_value(item) else { break };
        let word = Role::Word.find_name(object.keys(), columns).and_then(|index| object.get_key_value_at(index));
        if word.is_some_and(|(_, word)| word.is_array()) && columns.case.is_none() && columns.activity.is_none() {
            return None;
        }
        for key in object.keys().take(MAX_PREVIEW_KEYS) {
            keys.extend((keys.len() < MAX_PREVIEW_KEYS && !keys.iter().any(|other| other == key)).then(|| key.into()));
        }
        rows.push(Vec::from_iter(
            keys.iter().map(|key| object.get(key).map_or(String::new(), |field| format_cell(field).into())),
        ));
        text = rest;
    }
    (!rows.is_empty()).then(|| Preview::from_rows([keys].into_iter().chain(rows)))
}

/// Returns the text of a field, which is empty for `null`.
#[inline]
fn format_cell<'a>(value: &'a Value<'_>) -> Cow<'a, str> {
    match value {
        Value::Str(text) => Cow::Borrowed(text),
        Value::Null => Cow::Borrowed(""),
        Value::Bool(flag) => Cow::Borrowed(if *flag { "true" } else { "false" }),
        other => other.to_string().into(),
    }
}

/// Splits `text` after its first JSON value, if that is well formed.
fn split_first_value(text: &str) -> Option<(&str, &str)> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    values.next()?.ok().map(|_| text.split_at(values.byte_offset()))
}

#[inline]
fn parse_value(json: &str) -> Result<Value<'_>> {
    limits::check_json_line(json.as_bytes())?;
    serde_json::from_str(json).map_err(|error| match error.is_eof() {
        true => Error::input(DatasetError::TruncatedJson),
        false => Error::input(DatasetError::InvalidJson { column: error.column() }),
    })
}

/// Calls `visit` with the value on each line of `input`, or with each item if it `is_array`, and with its line.
fn for_each_value(
    input: Input<'_>,
    is_array: bool,
    mut visit: impl FnMut(&Value<'_>, u64) -> Result<()>,
) -> Result<()> {
    if !is_array {
        return input.for_each_line(
            |line, number| if line.trim().is_empty() { Ok(()) } else { visit(&parse_value(line)?, number) },
        );
    }
    let (control, text) = (input.control().clone(), input.into_text(limits::MAX_LINE_BYTES)?);
    let (mut rest, mut line, mut offset) = (text.trim_start(), 1, 0);
    let mut advance_to = |rest: &str| {
        let consumed = &text.as_bytes()[std::mem::replace(&mut offset, text.len() - rest.len())..offset];
        line += memchr::memchr_iter(b'\n', consumed).count() as u64;
        line
    };
    let error_at = |line| Error::input(DatasetError::InvalidJsonArray).at_line(line);
    loop {
        control.check()?;
        rest = rest[1..].trim_start();
        let line = advance_to(rest);
        let (item, after) = split_first_value(rest).ok_or_else(|| error_at(line))?;
        parse_value(item).and_then(|value| visit(&value, line)).map_err(|error| error.at_line(line))?;
        rest = after.trim_start();
        if !rest.starts_with(',') {
            return if rest.trim_end() == "]" { Ok(()) } else { Err(error_at(advance_to(rest))) };
        }
    }
}

/// Reads words by the keys that the first object has for its word, its label and its outputs.
#[derive(Default)]
struct JsonWordReader {
    word_key: Option<String>,
    label_key: Option<String>,
    output_key: Option<String>,
    has_outputs: bool,
}

impl JsonWordReader {
    fn read_word(&mut self, value: &Value<'_>, line: u64, context: &mut ReadContext<'_>) -> Result<()> {
        let (columns, is_first) = (&context.options.columns, self.word_key.is_none());
        let Value::Object(object) = value else {
            if context.requires_labels() || columns.word.is_some() || Role::Label.get_selector(columns).is_some() {
                return Err(Error::input(DatasetError::ExpectedObject));
            }
            return encode_word(value, context).and_then(|()| context.emit_word(None, line));
        };
        let word = get_field(object, Role::Word, &mut self.word_key, columns)
            .ok_or_else(|| build_missing_error(object, Role::Word))?;
        if is_first {
            if self.word_key.as_deref().is_some_and(|key| is_same_name(key, "tokens")) {
                context.expect_tokens();
            }
            self.has_outputs = has_outputs(object, context) && context.expect_outputs()?;
        }
        if self.has_outputs {
            encode_word(word, context)?;
            let outputs = get_field(object, Role::Output, &mut self.output_key, columns)
                .ok_or_else(|| build_missing_error(object, Role::Output))?;
            encode_outputs(outputs, context)?;
            return if word.is_string() || outputs.is_string() {
                context.emit_split_trace(line)
            } else {
                context.emit_trace(line)
            };
        }
        let label = get_field(object, Role::Label, &mut self.label_key, columns);
        if is_first {
            context.set_label_name(self.label_key.as_deref());
        }
        let label = match label {
            _ if Role::Label.is_disabled(columns) => None,
            None if context.requires_labels() || columns.label.is_some() => {
                return Err(build_missing_error(object, Role::Label));
            }
            None => None,
            Some(label) => visit_name(label, |text| context.parse_label(text))
                .unwrap_or_else(|| context.parse_label(&format_cell(label)))?,
        };
        if label.is_some() {
            context.expect_labels();
        }
        encode_word(word, context)?;
        context.emit_word(label, line)
    }
}

/// Returns true if outputs were requested, or `object` has a list of them and no label.
fn has_outputs(object: &Object<'_>, context: &ReadContext<'_>) -> bool {
    let columns = &context.options.columns;
    let get_entry = |role: Role| object.get_key_value_at(role.find_name(object.keys(), columns)?);
    let is_evident = get_entry(Role::Label).is_none_or(|(_, label)| label.is_array())
        && get_entry(Role::Output).is_some_and(|(key, outputs)| outputs.is_array() || is_same_name(key, "outputs"));
    !Role::Output.is_disabled(columns) && (is_evident || columns.output.is_some() || context.targets(ModelKind::Mealy))
}

/// Returns the field of `object` for `role`. The first match is stored in `cached_key`.
#[inline]
fn get_field<'v, 'j>(
    object: &'v Object<'j>,
    role: Role,
    cached_key: &mut Option<String>,
    columns: &Columns,
) -> Option<&'v Value<'j>> {
    cached_key.as_ref().and_then(|key| object.get(key)).or_else(|| {
        let index = match role.get_selector(columns).map(|selector| (selector, selector.parse::<usize>())) {
            Some((selector, Ok(number))) => object.keys().position(|key| key == selector).or(number.checked_sub(1)),
            _ => role.find_name(object.keys(), columns),
        };
        let (key, value) = object.get_key_value_at(index?)?;
        // Only the first object selects the key, or a missing key would fall back on one of lower rank.
        is_same_name(cached_key.get_or_insert_with(|| key.to_owned()), key).then_some(value)
    })
}

fn build_missing_error(object: &Object<'_>, role: Role) -> Error {
    let (keys, hint) =
        (object.keys().map(str::to_owned).collect(), (role == Role::Output).then_some(ColumnHint::Moore));
    Error::input(TableError::MissingKey { role: role.noun(), keys, option: role.option(), hint })
}

/// Calls `visit` with the text of a string or an integer, without allocating. Returns `None` for any other `value`.
#[inline]
fn visit_name<T>(value: &Value<'_>, visit: impl FnOnce(&str) -> T) -> Option<T> {
    match value {
        Value::Str(text) => Some(visit(text)),
        _ if value.is_i64() => value.as_i64().map(|number| visit(number.format_into(&mut NumBuffer::new()))),
        _ => value.as_u64().map(|number| visit(number.format_into(&mut NumBuffer::new()))),
    }
}

fn encode_word(word: &Value<'_>, context: &mut ReadContext<'_>) -> Result<()> {
    let build_invalid_error = |value: &Value<'_>| Error::input(DatasetError::InvalidWord { json: value.to_string() });
    match word {
        Value::Str(text) => context.encode_word(text),
        Value::Array(symbols) => {
            for symbol in symbols {
                visit_name(symbol, |name| context.encoder.push_symbol(name))
                    .ok_or_else(|| build_invalid_error(symbol))?;
            }
        }
        other => return Err(build_invalid_error(other)),
    }
    Ok(())
}

fn encode_outputs(outputs: &Value<'_>, context: &mut ReadContext<'_>) -> Result<()> {
    let build_invalid_error =
        |value: &Value<'_>| Error::input(DatasetError::InvalidOutputs { json: value.to_string() });
    match outputs {
        Value::Str(text) => context.encode_outputs(text),
        Value::Array(outputs) => {
            for output in outputs {
                match visit_name(output, |name| context.encoder.push_output(name)) {
                    Some(()) => {}
                    None if output.is_bool() || output.is_number() => context.encoder.push_output(&format_cell(output)),
                    None => return Err(build_invalid_error(output)),
                }
            }
        }
        other => return Err(build_invalid_error(other)),
    }
    Ok(())
}
