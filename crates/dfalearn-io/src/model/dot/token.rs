//! The DOT lexer, and Graphviz's unescaping of labels.

use std::borrow::Cow;

use crate::model::error::ModelError;
use dfalearn_core::{Error, Result};

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) enum Token<'a> {
    /// A bare name or number, which may be a keyword.
    Bare(&'a str),
    /// A quoted string, with `\"` and continued lines resolved.
    Quoted(Cow<'a, str>),
    /// The text between the outer angle brackets.
    Html(&'a str),
    Punctuation(u8),
    /// `->`
    Arrow,
    /// `--`
    Line,
    #[default]
    End,
}

impl<'a> Token<'a> {
    pub fn is_keyword(&self, keyword: &str) -> bool {
        matches!(self, Token::Bare(word) if word.eq_ignore_ascii_case(keyword))
    }

    /// Returns its text if it is an identifier of any kind.
    #[inline]
    pub fn name(&self) -> Option<Cow<'a, str>> {
        match self {
            Token::Bare(name) | Token::Html(name) => Some(Cow::Borrowed(name)),
            Token::Quoted(name) => Some(name.clone()),
            Token::Punctuation(_) | Token::Arrow | Token::Line | Token::End => None,
        }
    }

    pub fn unexpected(&self, expected: &'static str) -> Error {
        let found = match self {
            Token::Punctuation(character) => Some(char::from(*character).to_string()),
            Token::Arrow => Some("->".to_owned()),
            Token::Line => Some("--".to_owned()),
            other => other.name().map(Cow::into_owned),
        };
        ModelError::DotSyntax { expected, found }.into()
    }

    /// Returns the text that Graphviz displays for it as a label.
    pub fn unescape(&self) -> Cow<'a, str> {
        let name = self.name().unwrap_or_default();
        if !name.bytes().any(|byte| matches!(byte, b'\\' | b'<' | b'&')) {
            return name;
        }
        let mut text = String::new();
        let mut rest = &name[..];
        let is_html = matches!(self, Token::Html(_));
        while let Some(first) = rest.chars().next() {
            let (character, length) = match (first, rest[first.len_utf8()..].chars().next()) {
                ('\\', Some('n' | 'l' | 'r')) if !is_html => (Some('\n'), 2),
                ('\\', Some('\\')) if !is_html => (Some('\\'), 2),
                ('<', _) if is_html => {
                    let is_break = ["<br", "</tr"]
                        .iter()
                        .any(|tag| rest.get(..tag.len()).is_some_and(|it| it.eq_ignore_ascii_case(tag)));
                    (is_break.then_some('\n'), rest.find('>').map_or(rest.len(), |end| end + 1))
                }
                _ => match parse_entity_name(rest).and_then(|name| Some((decode_entity(name)?, name.len() + 2))) {
                    Some((character, length)) => (Some(character), length),
                    None => (Some(first), first.len_utf8()),
                },
            };
            text.extend(character);
            rest = &rest[length..];
        }
        text.into()
    }
}

/// Returns the name of the `&name;` entity at the start of `text`.
pub(super) fn parse_entity_name(text: &str) -> Option<&str> {
    let rest = text.strip_prefix('&')?;
    let end = rest.find(|character: char| !character.is_ascii_alphanumeric() && character != '#')?;
    rest[end..].starts_with(';').then(|| &rest[..end])
}

fn decode_entity(name: &str) -> Option<char> {
    match name {
        "epsilon" | "epsi" => Some('ε'),
        "lambda" => Some('λ'),
        "rarr" => Some('→'),
        "nbsp" => Some('\u{a0}'),
        "#0" => Some('\0'),
        _ => quick_xml::escape::unescape(&format!("&{name};")).ok()?.chars().next(),
    }
}

#[derive(Default)]
pub(super) struct Lexer<'a> {
    text: &'a str,
    position: usize,
    /// The byte offset of the last token.
    pub start: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str) -> Self {
        Lexer { text, position: 0, start: 0 }
    }

    fn rest(&self) -> &'a str {
        &self.text[self.position..]
    }

    fn take(&mut self, length: usize) -> &'a str {
        self.position += length;
        &self.text[self.position - length..self.position]
    }

    fn skip_whitespace(&mut self) -> Result<()> {
        loop {
            let rest = self.rest().trim_ascii_start();
            self.position = self.text.len() - rest.len();
            self.position += match rest.as_bytes() {
                [b'#', ..] | [b'/', b'/', ..] => rest.find('\n').unwrap_or(rest.len()),
                [b'/', b'*', ..] => {
                    let Some(end) = rest[2..].find("*/") else {
                        self.start = self.position;
                        return Err(ModelError::DotUnterminated { token: "comment" }.into());
                    };
                    end + 4
                }
                _ => return Ok(()),
            };
        }
    }

    #[inline]
    pub fn next(&mut self) -> Result<Token<'a>> {
        // Most tokens follow one blank at most.
        let byte_at = |position| self.text.as_bytes().get(position).copied();
        self.position += usize::from(matches!(byte_at(self.position), Some(b' ' | b'\n')));
        if matches!(byte_at(self.position), Some(..=b' ' | b'#' | b'/')) {
            self.skip_whitespace()?;
        }
        self.start = self.position;
        let bytes = &self.text.as_bytes()[self.position..];
        let is_word = |byte: &u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | 128..);
        Ok(match bytes {
            [] => Token::End,
            [b'-', second @ (b'>' | b'-'), ..] => {
                self.position += 2;
                if *second == b'>' { Token::Arrow } else { Token::Line }
            }
            [b'"', ..] => Token::Quoted(self.read_concatenated_strings()?),
            [b'<', ..] => {
                let mut depth = 0usize;
                let closes = |&byte: &u8| {
                    depth = depth + usize::from(byte == b'<') - usize::from(byte == b'>');
                    depth == 0
                };
                let end = bytes.iter().position(closes).ok_or(ModelError::DotUnterminated { token: "<…> label" })?;
                Token::Html(&self.take(end + 1)[1..end])
            }
            [first, tail @ ..] if is_word(first) || matches!(bytes, [b'-', b'.' | b'0'..=b'9', ..]) => {
                Token::Bare(self.take(1 + tail.iter().take_while(|byte| is_word(byte)).count()))
            }
            &[character, ..] => {
                self.position += 1;
                Token::Punctuation(character)
            }
        })
    }

    /// Reads one string, or several that `+` concatenates.
    fn read_concatenated_strings(&mut self) -> Result<Cow<'a, str>> {
        let mut text = self.read_string()?;
        while !self.rest().starts_with([']', ',']) {
            self.skip_whitespace()?;
            if !self.rest().starts_with('+') {
                break;
            }
            self.position += 1;
            self.skip_whitespace()?;
            if !self.rest().starts_with('"') {
                let found = self.rest().chars().next().map(String::from);
                return Err(ModelError::DotSyntax { expected: "a quoted string after \"+\"", found }.into());
            }
            text += self.read_string()?;
        }
        Ok(text)
    }

    fn read_string(&mut self) -> Result<Cow<'a, str>> {
        self.position += 1;
        let mut text = Cow::Borrowed("");
        loop {
            let length = memchr::memchr2(b'"', b'\\', self.rest().as_bytes())
                .ok_or(ModelError::DotUnterminated { token: "string" })?;
            text += self.take(length);
            let (literal, length) = match self.rest().as_bytes() {
                [b'"', ..] => break,
                [_, b'"', ..] => ("\"", 2),
                [_, b'\\', ..] => ("\\\\", 2),
                [_, b'\n', ..] => ("", 2),
                [_, b'\r', b'\n', ..] => ("", 3),
                _ => ("\\", 1),
            };
            text += literal;
            self.position += length;
        }
        self.position += 1;
        Ok(text)
    }
}
