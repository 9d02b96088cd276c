//! Separates the message of a line from its timestamp, level, host, thread and component.

use rustc_hash::FxHashSet;
use serde::{Deserialize, Serialize};

use crate::subsample;
use crate::timestamp::{TimeField, is_field_separator};
use crate::token::{TokenKind, find_byte, for_each_token, tokenize, write_signature};

const LEVELS: &[&str] = &[
    "trace", "debug", "info", "notice", "warn", "warning", "error", "err", "severe", "critical", "crit", "fatal",
    "failure", "fine", "verbose", "log", "dbg", "inf", "wrn", "v", "d", "i", "w", "e", "f",
];

/// The number of fields after the timestamp that may belong to the header.
const MAX_FIELD_COUNT: usize = 12;

/// The number of lines from which the header is inferred.
const SAMPLE_SIZE: usize = 2000;

/// The part of each line that precedes its message.
#[derive(Clone, Debug, Default, PartialEq, Eq, Deserialize, Serialize)]
pub struct Header {
    /// The timestamp, if lines have one. Any text before it is part of the header.
    pub time: Option<TimeField>,
    /// In a log with no timestamp, the index of the field that holds the level. It then marks the start of an event.
    pub level_index: Option<usize>,
    /// The number of fields after the timestamp. Text in square brackets is one field.
    pub field_count: usize,
}

impl Header {
    /// Infers the header of a log from its first `lines`.
    pub fn infer(lines: &[&str]) -> Self {
        let sample = subsample(lines, SAMPLE_SIZE / 4);
        let time = TimeField::infer(&sample);
        let level_index = if time.is_none() { find_level_index(&sample) } else { None };
        let mut header = Header { time, level_index, field_count: 0 };
        let texts = subsample(lines, SAMPLE_SIZE).into_iter().filter_map(|line| Some(header.split_line(line)?.1));
        // Each kind of message counts once, so that the words of a frequent one are not taken for fields.
        let texts = deduplicate(texts);
        let holds_at = |index, predicate: fn(&str) -> bool| {
            let count = texts.iter().filter(|text| predicate(split_field(skip_fields(text, index)).0)).count();
            count * 10 >= texts.len().max(1) * 8
        };
        let has_process = || texts.iter().any(|text| split_field(skip_fields(text, 1)).0.ends_with("]:"));
        let mut count = match (0..MAX_FIELD_COUNT).find(|&index| holds_at(index, is_level)) {
            Some(index) => index + 1,
            // In syslog, a host precedes `program[pid]:`.
            None => usize::from(holds_at(1, is_tag) && has_process()),
        };
        let count_messages = |count| deduplicate(texts.iter().map(|text| skip_fields(text, count))).len();
        // A field that distinguishes most of the messages, as in `[login] 12`, is part of them.
        while count < MAX_FIELD_COUNT
            && holds_at(count, is_metadata)
            && count_messages(count + 1) * 2 > count_messages(count)
            && texts.iter().filter(|text| has_word(skip_fields(text, count + 1))).count() * 2 > texts.len()
        {
            count += 1;
            if holds_at(count - 1, is_tag) {
                break;
            }
        }
        header.field_count = count;
        header
    }

    /// Returns the time of `line` in nanoseconds since 1970 and its message, or `None` if it continues an earlier line.
    #[inline]
    pub fn split_line<'a>(&self, line: &'a str) -> Option<(Option<i128>, &'a str)> {
        let (time, text) = match &self.time {
            Some(field) => {
                let (time, end) = field.parse(line)?;
                (Some(time), line[end..].trim_start_matches([']', ')', '"', ',', ':', ';']))
            }
            None if let Some(index) = self.level_index => {
                is_level(split_field(skip_fields(line, index.min(MAX_FIELD_COUNT))).0).then_some((None, line))?
            }
            None if line.is_empty() || line.starts_with([' ', '\t']) => return None,
            None if line.starts_with("Caused by: ") || line.starts_with("Traceback (") => return None,
            None => (None, line),
        };
        Some((time, skip_fields(text, self.field_count.min(MAX_FIELD_COUNT))))
    }
}

impl std::fmt::Display for Header {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match &self.time {
            Some(TimeField { index, layout }) => write!(formatter, "the time as {layout:?} in field {}", index + 1)?,
            None => write!(formatter, "no time")?,
        }
        let plural_suffix = if self.field_count == 1 { "" } else { "s" };
        write!(formatter, " and then {} field{plural_suffix} before the message", self.field_count)
    }
}

/// Returns true if `lines` have a timestamp or a level, and then a message of several words.
pub fn is_raw_log(lines: &[&str]) -> bool {
    let Some(field) = TimeField::infer(lines) else {
        // The symbols of a trace may be named like levels, but have no such punctuation.
        let has_punctuation = |line: &&&str| line.contains(": ") || line.contains("] ");
        return find_level_index(lines).is_some() && lines.iter().filter(has_punctuation).count() * 2 > lines.len();
    };
    let suffixes = Vec::from_iter(lines.iter().filter_map(|line| Some(&line[field.parse(line)?.1..])));
    // A lone number may be a symbol of a trace rather than a time.
    let has_clock = field.layout.contains([':', '.']) || field.layout != "s" && suffixes.len() > 1;
    let is_message = |text: &&&str| text.trim().contains(' ') && has_word(text) && (has_clock || text.contains(':'));
    suffixes.iter().filter(is_message).count() * 2 > suffixes.len()
}

/// Returns the index of a leading field that is an upper-case level in most of the `lines` that are not indented.
fn find_level_index(lines: &[&str]) -> Option<usize> {
    let lines = Vec::from_iter(
        lines.iter().filter(|line| !line.is_empty() && !line.starts_with("  ") && !line.starts_with('\t')),
    );
    let is_upper_case_level = |field: &str| field.len() > 2 && is_level(field) && !field.contains(char::is_lowercase);
    (0..3).find(|&index| {
        let count = lines.iter().filter(|line| is_upper_case_level(split_field(skip_fields(line, index)).0)).count();
        count * 2 > lines.len()
    })
}

/// Returns the first of `texts` with each signature.
fn deduplicate<'a>(texts: impl Iterator<Item = &'a str>) -> Vec<&'a str> {
    let (mut signatures, mut tokens, mut signature) = (FxHashSet::default(), Vec::new(), String::new());
    let is_new = |text: &&str| {
        tokenize(text, &mut tokens);
        write_signature(text, &tokens, &mut signature);
        signatures.insert(signature.clone())
    };
    texts.filter(is_new).collect()
}

/// Returns the first field of `text`, which starts with no separator, and the text after it.
#[inline]
fn split_field(text: &str) -> (&str, &str) {
    let mut depth = 0_usize;
    let is_end = |byte| {
        depth = (depth + usize::from(byte == b'[')).saturating_sub(usize::from(byte == b']'));
        depth == 0 && is_field_separator(byte)
    };
    let end = text.bytes().position(is_end);
    text.split_at(end.unwrap_or_else(|| find_byte(text.as_bytes(), 0, is_field_separator)))
}

/// Returns `text` from the field with the index `count` on.
#[inline]
fn skip_fields(text: &str, count: usize) -> &str {
    fn trim(text: &str) -> &str {
        &text[find_byte(text.as_bytes(), 0, |byte| !is_field_separator(byte))..]
    }
    (0..count).fold(trim(text), |text, _| trim(split_field(text).1))
}

fn is_level(field: &str) -> bool {
    let name =
        field.strip_prefix("level=").unwrap_or(field).trim_matches(|character: char| !character.is_alphanumeric());
    LEVELS.iter().any(|level| level.eq_ignore_ascii_case(name))
}

fn is_tag(field: &str) -> bool {
    field.ends_with(':')
}

/// Returns true if `field` is a tag, a bracketed text, a qualified name, a variable or punctuation.
fn is_metadata(field: &str) -> bool {
    is_tag(field) || field.starts_with('[') || field.trim_end_matches('.').contains('.') || !has_word(field)
}

fn has_word(text: &str) -> bool {
    let mut has_word = false;
    for_each_token(text, |token| has_word |= token.kind == TokenKind::Word);
    has_word
}
