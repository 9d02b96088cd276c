//! Captures: values that are taken from replies, and sent in later requests.

use std::ops::Range;

use dfalearn_core::{Result, Symbol};
use regex::bytes::Regex;
use serde_json::Value;

use super::entry::Entry;
use super::error::ConfigError;

#[derive(Clone, Debug)]
enum Source {
    Reply,
    /// The start of a header's line, in lower case.
    Header(String),
    /// A JSON pointer into the body.
    Json(String),
}

/// The value of a capture.
#[derive(Clone, Debug, Default)]
pub(crate) struct Captured {
    pub(crate) bytes: Vec<u8>,
    /// Whether `bytes` are JSON text, such as a number, and not the contents of a string.
    pub(crate) is_json: bool,
}

impl From<&Value> for Captured {
    fn from(value: &Value) -> Self {
        let text = value.as_str().map_or_else(|| value.to_string(), str::to_owned);
        Captured { bytes: text.into(), is_json: !value.is_string() }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Capture {
    source: Source,
    /// Selects a part of the source by its first group.
    pattern: Option<Regex>,
    pub(crate) initial: Captured,
    /// The inputs whose replies it is taken from, unless it is taken from any reply.
    inputs: Option<Vec<Symbol>>,
}

impl Capture {
    pub(super) fn parse(entry: &Entry<'_>, input_names: &[&str], is_http: bool) -> Result<Self> {
        if !entry.is_table() {
            let pattern = Some(entry.parse_pattern()?);
            return Ok(Capture { source: Source::Reply, pattern, initial: Captured::default(), inputs: None });
        }
        entry.check_keys(&[&["pattern", "json", "header", "initial", "from"]])?;
        entry.check_applies("header", is_http, "an http:// or https:// address")?;
        let source = match entry.get_one_of(&["json", "header"])? {
            None => entry.get_required("pattern").map(|_| Source::Reply)?,
            Some(name) if name.key == "header" => Source::Header(format!("\n{}: ", name.parse_text()?.to_lowercase())),
            Some(pointer) => match pointer.parse_text()? {
                text if text.is_empty() || text.starts_with('/') => Source::Json(text.to_owned()),
                _ => return Err(pointer.reject_value("a JSON pointer, such as \"/order/id\"")),
            },
        };
        let find_input = |item: &Entry<'_>| {
            let (name, known) = (item.parse_text()?.to_owned(), input_names.iter().map(|&name| name.into()).collect());
            let index = input_names.iter().position(|known| *known == name);
            index.map(Symbol::new).ok_or_else(|| item.create_error(ConfigError::UnknownInput { name, known }))
        };
        Ok(Capture {
            source,
            pattern: entry.read("pattern", Entry::parse_pattern)?,
            initial: entry.read("initial", Entry::parse_scalar)?.as_ref().map(Captured::from).unwrap_or_default(),
            inputs: entry.read("from", |from| from.list_items().iter().map(find_input).collect())?,
        })
    }

    pub(crate) fn applies_to(&self, input: Option<Symbol>) -> bool {
        self.inputs.as_ref().is_none_or(|inputs| input.is_some_and(|input| inputs.contains(&input)))
    }

    /// Returns the value in `reply`, whose body starts at `body_offset`, and the ranges that the pattern matches there.
    pub(crate) fn find_value(&self, reply: &[u8], body_offset: usize) -> Option<(Captured, Vec<Range<usize>>)> {
        let find_ranges = |text: &[u8], offset: usize| match &self.pattern {
            None => Vec::from_iter(Some(offset..offset + text.len())),
            Some(pattern) => (pattern.captures_iter(text).map(|groups| groups.get(1).unwrap_or(groups.get_match())))
                .map(|group| offset + group.start()..offset + group.end())
                .collect(),
        };
        let ranges = match &self.source {
            Source::Reply => find_ranges(reply, 0),
            Source::Header(prefix) => {
                let start = memchr::memmem::find(&reply[..body_offset], prefix.as_bytes())? + prefix.len();
                find_ranges(reply[start..].split(|&byte| byte == b'\n').next()?, start)
            }
            Source::Json(pointer) => {
                let document: Value = serde_json::from_slice(&reply[body_offset..]).ok()?;
                let Captured { bytes, is_json } = document.pointer(pointer).filter(|value| !value.is_null())?.into();
                let bytes = bytes[find_ranges(&bytes, 0).into_iter().next()?].to_vec();
                return Some((Captured { bytes, is_json: is_json && self.pattern.is_none() }, Vec::new()));
            }
        };
        Some((Captured { bytes: reply[ranges.first()?.clone()].to_vec(), is_json: false }, ranges))
    }
}
