//! Text or bytes with placeholders, such as `{port}`.

use dfalearn_core::{Error, Result};

use super::error::ConfigError;
use super::length::LengthField;
use crate::redaction::Span;

/// The placeholders of every file. In a list of placeholders, captures and then environment variables follow them.
pub(crate) const BUILT_IN_NAMES: [&str; 4] = ["port", "dir", "here", "run"];
pub(crate) const PORT: usize = 0;
pub(crate) const DIR: usize = 1;
pub(crate) const HERE: usize = 2;
pub(crate) const RUN: usize = 3;

/// The prefix of a placeholder that names an environment variable.
pub(super) const ENVIRONMENT_PREFIX: &str = "env:";

/// The deepest nesting of length fields.
const MAX_LENGTH_DEPTH: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Part {
    Byte(u8),
    /// An index into the list of placeholders.
    Placeholder(usize),
    /// The length of the parts up to the matching `EndLength`.
    BeginLength(LengthField),
    EndLength,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Template(Vec<Part>);

impl Template {
    /// Parses `text`, whose placeholders are in `names`. An environment variable is added to `names` on first use.
    ///
    /// Only a name in braces is a placeholder, so JSON and `${HOME}` are literal. `{{name}}` is the text `{name}`.
    pub(super) fn parse_text(text: &str, names: &mut Vec<String>) -> Result<Self> {
        let (mut template, mut rest) = (Template::default(), text);
        while let Some(index) = rest.find('{') {
            let (before, braced) = rest.split_at(index);
            template.push_text(before);
            let escaped = split_placeholder(&braced[1..]).filter(|(_, after)| after.starts_with('}'));
            let is_shell_variable =
                |name: &str| before.ends_with('$') && is_identifier(name) && !names.iter().any(|known| known == name);
            rest = if let Some((name, after)) = escaped {
                template.push_text(&format!("{{{name}}}"));
                &after[1..]
            } else if let Some((name, after)) = split_placeholder(braced).filter(|(name, _)| !is_shell_variable(name)) {
                template.push_placeholder(name, names)?;
                after
            } else {
                template.push_text("{");
                &braced[1..]
            };
        }
        template.push_text(rest);
        Ok(template)
    }

    /// Parses pairs of hexadecimal digits, text in single quotes, placeholders, and length fields.
    pub(super) fn parse_hex(text: &str, names: &mut Vec<String>) -> Result<Self> {
        let (mut template, mut rest) = (Template::default(), text.trim_start());
        let mut depth = 0;
        while !rest.is_empty() {
            let pair = rest.get(..2).filter(|pair| pair.bytes().all(|digit| digit.is_ascii_hexdigit()));
            rest = if let Some(byte) = pair.and_then(|pair| u8::from_str_radix(pair, 16).ok()) {
                template.0.push(Part::Byte(byte));
                &rest[2..]
            } else if let Some((quoted, after)) = rest.strip_prefix('\'').and_then(|rest| rest.split_once('\'')) {
                template.0.extend(Self::parse_text(quoted, names)?.0);
                after
            } else if let Some((name, after)) = split_placeholder(rest) {
                template.push_placeholder(name, names)?;
                after
            } else if let Some((field, after)) = LengthField::parse(rest).filter(|_| depth < MAX_LENGTH_DEPTH) {
                template.0.push(Part::BeginLength(field));
                depth += 1;
                after
            } else if let Some(after) = rest.strip_prefix(')').filter(|_| depth > 0) {
                template.0.push(Part::EndLength);
                depth -= 1;
                after
            } else {
                return Err(Error::input(ConfigError::InvalidHex { rest: rest.to_owned() }));
            }
            .trim_start();
        }
        if depth == 0 { Ok(template) } else { Err(Error::input(ConfigError::UnclosedLength)) }
    }

    pub(super) fn push_text(&mut self, text: &str) {
        self.0.extend(text.bytes().map(Part::Byte));
    }

    fn push_placeholder(&mut self, name: &str, names: &mut Vec<String>) -> Result<()> {
        let index = names.iter().position(|known| known == name).unwrap_or(names.len());
        if index == names.len() {
            if !name.starts_with(ENVIRONMENT_PREFIX) {
                return Err(Error::input(ConfigError::UnknownPlaceholder { name: name.into(), known: names.clone() }));
            }
            names.push(name.to_owned());
        }
        self.0.push(Part::Placeholder(index));
        Ok(())
    }

    pub(crate) fn has_placeholder(&self, index: usize) -> bool {
        self.0.contains(&Part::Placeholder(index))
    }

    /// Returns the index of the placeholder that is the whole template, if one is.
    pub(crate) fn as_placeholder(&self) -> Option<usize> {
        if let [Part::Placeholder(index)] = self.0[..] { Some(index) } else { None }
    }

    /// Substitutes `values`, which has one value for each placeholder. Length fields are omitted.
    pub(crate) fn render(&self, values: &[Vec<u8>]) -> Vec<u8> {
        self.render_escaped(values, <[u8]>::to_vec)
    }

    /// As [`Self::render`], with `escape` applied to each value.
    pub(crate) fn render_escaped(&self, values: &[Vec<u8>], escape: fn(&[u8]) -> Vec<u8>) -> Vec<u8> {
        let mut bytes = Vec::new();
        for part in &self.0 {
            match *part {
                Part::Byte(byte) => bytes.push(byte),
                Part::Placeholder(index) => bytes.extend(escape(&values[index])),
                Part::BeginLength(_) | Part::EndLength => {}
            }
        }
        bytes
    }

    /// Returns the bytes with their length fields, and the spans of the captures and environment variables among them.
    /// Returns `None` if a length does not fit its field.
    pub(crate) fn render_message(&self, values: &[Vec<u8>]) -> Option<(Vec<u8>, Vec<Span>)> {
        let (mut bytes, mut spans, mut open_fields) = (Vec::new(), Vec::<Span>::new(), Vec::new());
        for part in &self.0 {
            match *part {
                Part::Byte(byte) => bytes.push(byte),
                Part::Placeholder(index) => {
                    let range = bytes.len()..bytes.len() + values[index].len();
                    spans.extend((index >= BUILT_IN_NAMES.len()).then_some((range, index)));
                    bytes.extend(&values[index]);
                }
                Part::BeginLength(field) => open_fields.push((field, bytes.len(), spans.len())),
                Part::EndLength => {
                    let (field, start, first_span) = open_fields.pop()?;
                    let encoded = field.encode(bytes.len() - start)?;
                    for (range, _) in &mut spans[first_span..] {
                        *range = range.start + encoded.len()..range.end + encoded.len();
                    }
                    bytes.splice(start..start, encoded);
                }
            }
        }
        Some((bytes, spans))
    }

    pub(crate) fn render_text(&self, values: &[Vec<u8>]) -> String {
        String::from_utf8_lossy(&self.render(values)).into_owned()
    }
}

pub(super) fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| c.is_ascii_alphabetic()) && text.chars().all(|c| c.is_ascii_alphanumeric() || c == '_')
}

/// If `text` starts with a placeholder, returns its name and the text after it.
fn split_placeholder(text: &str) -> Option<(&str, &str)> {
    let inner = text.strip_prefix('{')?;
    let (name, after) = inner.split_at(inner.find(['{', '}'])?);
    let identifier = name.strip_prefix(ENVIRONMENT_PREFIX).map_or(name, |variable| variable.trim_start_matches('_'));
    is_identifier(identifier).then_some((name, after.strip_prefix('}')?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_name_in_braces_is_a_placeholder() {
        let (names, values) = (|| vec!["id".to_owned()], [b"7".to_vec(), b"secret".to_vec()]);
        let render = |text| Template::parse_text(text, &mut names()).unwrap().render_text(&values);
        assert_eq!(render(r#"{"a": {"id": {id}}} {5} {} {"#), r#"{"a": {"id": 7}} {5} {} {"#);
        assert_eq!(render("{{id}} {{other}} ${HOME} ${id} é{id}"), "{id} {other} ${HOME} $7 é7");
        assert_eq!(render("{env:KEY} {{env:KEY}} {env:KEY}"), "secret {env:KEY} secret");
        assert_eq!(
            Template::parse_hex(" 00ff 'a {id}' {id}0A", &mut names()).unwrap().render(&values),
            b"\0\xffa 77\n"
        );
        for invalid in ["0", "0 0", "+1", "'a", "{ip}", "é"] {
            assert!(Template::parse_hex(invalid, &mut names()).is_err(), "{invalid}");
        }
    }
}
