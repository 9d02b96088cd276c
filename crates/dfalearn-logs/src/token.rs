//! Splits a message into words and variables, by their spelling alone.

use std::ops::Range;

use crate::{MAX_MESSAGE_BYTES, MAX_MESSAGE_TOKENS};

/// In a template, one or more adjacent variables.
pub(crate) const VARIABLE: &str = "<*>";

/// In a template, any one word or variable.
pub(crate) const NAME: &str = "<name>";

/// In `key=value`, the value is a variable unless the key is one of these.
const EVENT_KEYS: &[&str] = &[
    "action",
    "activity",
    "cmd",
    "command",
    "event",
    "message",
    "method",
    "msg",
    "op",
    "operation",
    "outcome",
    "res",
    "result",
    "state",
    "status",
    "type",
];

const SEPARATOR: u8 = 1;
const DIGIT: u8 = 2;
const LETTER: u8 = 4;
const DOT: u8 = 8;
const SLASH: u8 = 16;
const AT_SIGN: u8 = 32;

/// The class of each byte. All non-ASCII bytes are letters.
const CLASSES: [u8; 256] = {
    let (mut classes, mut byte) = ([0; 256], 0);
    while byte < 256 {
        classes[byte] = match byte as u8 {
            0..=b' ' | b'=' | b',' | b';' | b':' | b'(' | b')' | b'[' | b']' | b'{' | b'}' => SEPARATOR,
            b'"' | b'\'' | b'<' | b'>' | b'|' | b'*' | b'!' | b'?' | b'#' | b'&' => SEPARATOR,
            b'0'..=b'9' => DIGIT,
            b'a'..=b'z' | b'A'..=b'Z' | 128.. => LETTER,
            b'.' => DOT,
            b'/' | b'\\' => SLASH,
            b'@' => AT_SIGN,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum TokenKind {
    Word,
    Variable,
    /// A word that varies between the messages of a template.
    Name,
}

/// A word or a variable, with its byte range in the message.
#[derive(Clone, Debug)]
pub(crate) struct Token {
    pub(crate) kind: TokenKind,
    pub(crate) range: Range<usize>,
}

/// Calls `visit` with each token of `text`, from left to right.
#[inline]
pub(crate) fn for_each_token(text: &str, mut visit: impl FnMut(Token)) {
    let text = &text[..text.floor_char_boundary(MAX_MESSAGE_BYTES)];
    let (bytes, mut end) = (text.as_bytes(), 0);
    let mut previous = Token { kind: TokenKind::Word, range: 0..0 };
    while end < bytes.len() {
        let (start, mut classes) = (end, 0);
        while let Some(class) = bytes.get(end).map(|&byte| CLASSES[usize::from(byte)])
            && class != SEPARATOR
        {
            classes |= class;
            end += 1;
        }
        let kind = if end == start {
            let rest = &bytes[start..];
            let (kind, length) = match rest {
                [b'<', ..] if rest.starts_with(VARIABLE.as_bytes()) => (TokenKind::Variable, VARIABLE.len()),
                [b'<', ..] if rest.starts_with(NAME.as_bytes()) => (TokenKind::Name, NAME.len()),
                _ => {
                    end += 1;
                    continue;
                }
            };
            end += length;
            kind
        } else if classes & SLASH != 0 && is_path(&bytes[start..end]) {
            end = find_byte(bytes, end, |byte| byte <= b' ' || b",;)]}\"'>|".contains(&byte));
            TokenKind::Variable
        } else if classes & (DIGIT | LETTER) == 0 {
            continue;
        } else if let Some(value_end) = find_value_end(text, &previous, start..end) {
            end = value_end;
            TokenKind::Variable
        } else if classes & (DIGIT | AT_SIGN) != 0 || is_variable_word(text, &previous, start..end, classes) {
            TokenKind::Variable
        } else {
            TokenKind::Word
        };
        let dot_count = bytes[start..end].iter().rev().take_while(|&&byte| byte == b'.').count();
        previous = Token { kind, range: start..end - dot_count };
        visit(previous.clone());
    }
}

/// Returns the index of the first byte from `start` on that satisfies `predicate`, or else the length of `bytes`.
#[inline]
pub(crate) fn find_byte(bytes: &[u8], start: usize, predicate: impl Fn(u8) -> bool) -> usize {
    bytes[start..].iter().position(|&byte| predicate(byte)).map_or(bytes.len(), |offset| start + offset)
}

/// Returns true if `bytes`, which contain a slash, are a path and not a phrase such as `I/O`.
fn is_path(bytes: &[u8]) -> bool {
    let slash_count = bytes.iter().filter(|&&byte| byte == b'/').count();
    !bytes[0].is_ascii_alphabetic()
        || slash_count != 1
        || bytes.ends_with(b"/")
        || bytes[..bytes.len() - 1].contains(&b'.')
}

/// Returns the end of the value if `range` starts the value in `key=value` or `key="a value"`, and it is a variable.
#[inline]
fn find_value_end(text: &str, key: &Token, range: Range<usize>) -> Option<usize> {
    let bytes = text.as_bytes();
    let end = match bytes[..range.start] {
        [.., b'='] => range.end,
        [.., b'=', quote @ (b'"' | b'\'')] => find_byte(bytes, range.end, |byte| byte == quote),
        _ => return None,
    };
    let key = &text[key.range.clone()];
    (!EVENT_KEYS.iter().any(|name| name.eq_ignore_ascii_case(key))).then_some(end)
}

/// Returns true if the token at `range`, which has no digit, is a host or file name, part of a date, a unit or hexadecimal.
#[inline]
fn is_variable_word(text: &str, previous: &Token, range: Range<usize>, classes: u8) -> bool {
    let (follows_variable, start) = (previous.kind == TokenKind::Variable, range.start);
    let mut word = &text[range];
    if classes & DOT != 0 {
        word = word.trim_end_matches('.');
        // The last part of a class or method name has an upper-case letter.
        if let Some((_, suffix)) = word.rsplit_once('.') {
            return !suffix.bytes().any(|byte| byte.is_ascii_uppercase());
        }
    }
    let is_in_address = follows_variable && text[..start].ends_with(':') && matches!(word.len(), 2 | 4);
    match word {
        "Mon" | "Tue" | "Wed" | "Thu" | "Fri" | "Sat" | "Sun" => true,
        "B" | "KB" | "kB" | "MB" | "GB" | "TB" | "KiB" | "MiB" | "GiB" | "bytes" | "ms" | "sec" => follows_variable,
        _ if word.len() == 3 && word.as_bytes()[0].is_ascii_uppercase() => crate::timestamp::MONTHS.contains(&word),
        _ => (word.len() >= 8 || is_in_address) && word.bytes().all(|byte| byte.is_ascii_hexdigit()),
    }
}

/// Replaces `tokens` with those of `text`. Adjacent variables become one token, so that the length of a list is ignored.
#[inline]
pub(crate) fn tokenize(text: &str, tokens: &mut Vec<Token>) {
    tokens.clear();
    for_each_token(text, |token| match tokens.last_mut() {
        Some(last) if last.kind == TokenKind::Variable && token.kind == TokenKind::Variable => {
            last.range.end = token.range.end;
        }
        _ => tokens.push(token),
    });
    tokens.truncate(MAX_MESSAGE_TOKENS);
}

/// Replaces `signature` with the words and wildcards of `text`, which identify it regardless of punctuation.
#[inline]
pub(crate) fn write_signature(text: &str, tokens: &[Token], signature: &mut String) {
    signature.clear();
    // A leading variable may be an optional field of the header.
    let start = usize::from(tokens.first().is_some_and(|token| token.kind == TokenKind::Variable));
    for token in &tokens[start..] {
        signature.push_str(match token.kind {
            TokenKind::Word => &text[token.range.clone()],
            TokenKind::Variable => VARIABLE,
            TokenKind::Name => NAME,
        });
        signature.push(' ');
    }
}

/// Returns `text` with a wildcard in place of each of its `tokens` that is not a word.
pub(crate) fn format_template(text: &str, tokens: &[Token]) -> String {
    let (mut template, mut end) = (String::new(), 0);
    for token in tokens {
        template += &text[end..token.range.start];
        end = token.range.end;
        let source = &text[token.range.clone()];
        match token.kind {
            TokenKind::Word => template += source,
            TokenKind::Name => template += NAME,
            TokenKind::Variable => {
                // Retain the brackets that adjacent variables leave unmatched, as in `[1] 2`.
                let count = |bracket| source.matches(bracket).count();
                let pairs = [('(', ')'), ('[', ']'), ('{', '}')];
                let closing = pairs.iter().filter(|pair| count(pair.1) > count(pair.0));
                let opening = pairs.iter().filter(|pair| count(pair.0) > count(pair.1));
                template += VARIABLE;
                closing.for_each(|pair| template.extend([&pair.1.to_string(), " ", VARIABLE]));
                opening.for_each(|pair| template.extend([" ", &pair.0.to_string(), VARIABLE]));
            }
        }
    }
    template.extend(text[end..].chars().take_while(|character| !character.is_alphanumeric()).take(8));
    let template = Vec::from_iter(template.split_whitespace()).join(" ");
    if template.is_empty() { "<empty>".to_owned() } else { template }
}
