//! The competition formats, in which white space separates symbols.
//!
//! Abbadingo: a header `WORDS SYMBOLS`, then rows `LABEL LENGTH SYMBOL…` with label 1, 0 or −1 (none).
//! FlexFringe: the same, but a symbol or a length may be followed by `:ATTRIBUTES` and `/DATA`.
//! PAutomaC and SPiCe: the same header, then rows `LENGTH SYMBOL…`.
//! STAMINA: no header, and rows `LABEL SYMBOL…` with label `+`, `-` or `?` (none).

use std::collections::HashSet;

use dfalearn_core::{Error, ModelKind, Result};

use super::applicability::RecordKind;
use super::context::{Label, LabelPolicy, ReadContext};
use super::error::{DatasetError, LabelError};
use super::note::DatasetNote;
use super::options::SampleFormat;
use crate::input::{Input, split_lines};

/// The first line.
#[derive(Clone, Copy)]
pub(crate) struct Header {
    pub(crate) word_count: u64,
    /// It is not enforced, because published files often state it incorrectly.
    symbol_count: u64,
    /// Whether it declares attributes of symbols, as `2:1` does and `2:0` does not.
    has_attributes: bool,
}

impl Header {
    pub(crate) fn parse(line: &str) -> Result<Header> {
        let parse_fields = || {
            let [words, symbols] = line.split_ascii_whitespace().take(3).collect::<Vec<_>>()[..] else { return None };
            let has_attributes = symbols.split_once(':').is_some_and(|(_, count)| count != "0");
            Some(Header { word_count: parse_count(words)?, symbol_count: parse_count(symbols)?, has_attributes })
        };
        parse_fields().ok_or_else(|| Error::input(DatasetError::InvalidHeader { line: line.into() }))
    }
}

pub(crate) fn read_words(input: Input<'_>, format: SampleFormat, context: &mut ReadContext<'_>) -> Result<()> {
    context.check_options(format, RecordKind::Word)?;
    let is_labelled = format != SampleFormat::Pautomac;
    if is_labelled {
        context.expect_labels();
    } else if context.targets(ModelKind::Mealy) || context.targets(ModelKind::Moore) {
        return Err(Error::input(DatasetError::UnlabelledFormat));
    } else if context.requires_labels() {
        context.label_policy = LabelPolicy::Constant(true);
        context.add_note(DatasetNote::UnlabelledFormat);
    }
    let (mut header, mut row_count, mut last_line) = (None, 0, 1);
    input.for_each_line(|line, number| {
        let Some((label, rest)) = split_first_field(line) else { return Ok(()) };
        last_line = number;
        let label = match header {
            None if row_count == 0 && parse_stamina_label(label).is_err() => {
                return Header::parse(line).map(|parsed| header = Some(parsed));
            }
            None => {
                context.encoder.encode_fields(rest);
                match parse_stamina_label(label)? {
                    Some(_) if context.targets(ModelKind::Moore) => context.parse_label(label)?,
                    binary => binary.map(Label::Binary),
                }
            }
            Some(Header { word_count, .. }) if row_count == word_count => {
                return Err(Error::input(DatasetError::TooManyRows { expected: word_count }));
            }
            Some(Header { has_attributes, .. }) => {
                let (label, word) =
                    if is_labelled { (parse_abbadingo_label(label, context)?, rest) } else { (None, line) };
                encode_counted_word(word, has_attributes, format == SampleFormat::FlexFringe, context)?;
                label
            }
        };
        row_count += 1;
        if header.is_some() && context.targets(ModelKind::Mealy) {
            return context.emit_trace(number);
        }
        context.emit_word(label, number)
    })?;
    let cause = match header {
        None if row_count == 0 => DatasetError::EmptyFile,
        Some(Header { word_count, .. }) if row_count < word_count => {
            DatasetError::TooFewRows { expected: word_count, actual: row_count }
        }
        _ => return Ok(()),
    };
    Err(Error::input(cause).at_line(last_line))
}

/// Distinguishes FlexFringe's `SYMBOL/DATA` from symbols that contain a slash, by the symbol count in the header.
pub(crate) fn detect_dialect(text: &str) -> Result<SampleFormat> {
    let mut lines = split_lines(text).map(|(line, _)| line).filter(|line| !line.trim().is_empty());
    let Some(Ok(header)) = lines.next().map(Header::parse) else { return Ok(SampleFormat::Abbadingo) };
    let fields: HashSet<&str> = lines.flat_map(|line| line.split_ascii_whitespace().skip(2)).collect();
    let prefixes: HashSet<&str> = fields.iter().map(|field| truncate_at(field, '/')).collect();
    if header.has_attributes || (prefixes.len() as u64..fields.len() as u64).contains(&header.symbol_count) {
        Ok(SampleFormat::FlexFringe)
    } else if !fields.is_empty() && fields.is_disjoint(&prefixes) {
        Err(Error::input(DatasetError::AmbiguousSlash).at_line(1))
    } else {
        Ok(SampleFormat::Abbadingo)
    }
}

#[inline]
fn split_first_field(text: &str) -> Option<(&str, &str)> {
    let text = text.trim_ascii_start();
    let end = text.bytes().position(|byte| byte.is_ascii_whitespace()).unwrap_or(text.len());
    (end > 0).then(|| text.split_at(end))
}

/// Returns `field` up to `delimiter`, or all of it if it starts with `delimiter`.
fn truncate_at(field: &str, delimiter: char) -> &str {
    field.split(delimiter).next().filter(|name| !name.is_empty()).unwrap_or(field)
}

/// Parses a number, ignoring any attributes and data.
#[inline]
fn parse_count(field: &str) -> Option<u64> {
    field.parse().or_else(|_| truncate_at(truncate_at(field, '/'), ':').parse()).ok()
}

fn parse_stamina_label(label: &str) -> Result<Option<bool>> {
    match label {
        "+" | "-" | "?" => Ok((label != "?").then_some(label == "+")),
        _ => Err(Error::input(LabelError::InvalidStamina { label: label.into() })),
    }
}

#[inline]
fn parse_abbadingo_label(label: &str, context: &mut ReadContext<'_>) -> Result<Option<Label>> {
    match label.as_bytes() {
        b"-1" => Ok(None),
        _ if matches!(context.kind, Some(ModelKind::Mealy | ModelKind::Moore)) => context.parse_label(label),
        &[digit @ (b'0' | b'1')] => Ok(Some(Label::Binary(digit == b'1'))),
        _ => Err(Error::input(LabelError::InvalidAbbadingo { label: label.into() })),
    }
}

/// Encodes `LENGTH SYMBOL…`.
#[inline]
fn encode_counted_word(text: &str, has_attributes: bool, has_data: bool, context: &mut ReadContext<'_>) -> Result<()> {
    let (length, symbols) = split_first_field(text).ok_or_else(|| Error::input(DatasetError::MissingLength))?;
    if context.targets(ModelKind::Mealy) {
        // FlexFringe stores outputs as the data of the symbols.
        for field in symbols.split_ascii_whitespace() {
            let (name, output) = field.split_once('/').ok_or_else(|| Error::input(DatasetError::NoOutputs))?;
            context.encoder.push_symbol(if has_attributes { truncate_at(name, ':') } else { name });
            context.encoder.push_output(output);
        }
    } else if has_attributes || has_data {
        for field in symbols.split_ascii_whitespace() {
            let name = if has_data { truncate_at(field, '/') } else { field };
            context.encoder.push_symbol(truncate_at(name, ':'));
        }
    } else {
        context.encoder.encode_fields(symbols);
    }
    let actual = context.encoder.word.len();
    if parse_count(length) != Some(actual as u64) {
        return Err(Error::input(DatasetError::LengthMismatch { expected: length.into(), actual }));
    }
    Ok(())
}

/// Returns true if the field of `row` at `index` counts the remaining fields, and is not padded as `05/Mar` is.
pub(crate) fn has_length_field(row: &str, index: usize) -> bool {
    let mut fields = row.split_ascii_whitespace().skip(index);
    fields.next().is_some_and(|length| length.split([':', '/']).next() == Some(&fields.count().to_string()))
}

/// Returns true if `line` is a STAMINA row. A tab after the label indicates a table instead.
pub(crate) fn is_stamina_row(line: &str) -> bool {
    matches!(line.trim_start_matches(' ').split(' ').next(), Some("+" | "-" | "?"))
}
