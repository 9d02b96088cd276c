//! Translates the expression of a DFA for other regular expression engines.

use std::str::Chars;

use dfalearn_core::{Dfa, Error, Result};

dfalearn_core::named_enum! {
    /// The syntax of a regular expression engine.
    pub enum Dialect as "dialect" {
        /// Python's `re`.
        Python = "python",
        /// A JavaScript literal, with its slashes and the `u` flag.
        JavaScript = "javascript",
        /// PCRE in UTF-8 mode, as in `grep -P`.
        Pcre = "pcre",
        /// RE2, as in Arrow and DuckDB.
        Re2 = "re2",
        /// POSIX extended expressions, as in `grep -E`.
        Posix = "posix",
    }
}

dfalearn_core::diagnostics! {
    /// Why a model has no expression in a dialect.
    pub enum DialectError {
        CountTooLarge { dialect: Dialect, count: u32, maximum: u32 } =>
            "the expression has a repetition count of {count}, and {dialect} allows at most {maximum}";
        UnsupportedCharacter { dialect: Dialect, character: char } =>
            "{dialect} has no escape sequence for the character {character:?}";
    }
}

/// What [`Dfa::to_regex`] returns for the empty language and for the empty word.
const EMPTY_LANGUAGE: &str = r"[^\s\S]";
const EMPTY_WORD: &str = "(?:)";

impl Dialect {
    /// Returns an anchored expression, which a search finds in a string exactly if `model` accepts the whole string.
    ///
    /// # Errors
    ///
    /// As for [`Dfa::to_regex`], or a [`DialectError`].
    pub fn format_regex(self, model: &Dfa) -> Result<String> {
        let body = match model.to_regex()?.as_str() {
            EMPTY_LANGUAGE if self == Dialect::Posix => "a^".to_owned(),
            EMPTY_WORD => String::new(),
            text => self.translate_body(text).map_err(Error::input)?,
        };
        // In Python and PCRE, `$` also matches before a final newline.
        Ok(match self {
            Dialect::Python => format!(r"\A{body}\Z"),
            Dialect::JavaScript => format!("/^{body}$/u"),
            Dialect::Pcre | Dialect::Re2 => format!(r"\A{body}\z"),
            Dialect::Posix => format!("^{body}$"),
        })
    }

    /// Returns the largest count in `{m,n}` that every engine of the dialect accepts.
    fn get_max_count(self) -> u32 {
        match self {
            Dialect::Python | Dialect::JavaScript => u32::MAX,
            Dialect::Pcre => 65_535,
            Dialect::Re2 => 1000,
            Dialect::Posix => 255,
        }
    }

    /// Translates `text`, which is a result of [`Dfa::to_regex`].
    fn translate_body(self, text: &str) -> std::result::Result<String, DialectError> {
        let (mut input, mut output) = (text.chars(), String::new());
        // The largest product of nested counts in each open group, and in the last atom. RE2 limits that product.
        let (mut group_counts, mut atom_count) = (vec![1], 1u32);
        while let Some(character) = input.next() {
            let start = text.len() - input.as_str().len() - character.len_utf8();
            let previous_count = std::mem::replace(&mut atom_count, 1);
            let posix_text = match character {
                '(' => {
                    input.nth(1);
                    group_counts.push(1);
                    Some("(".to_owned())
                }
                ')' => {
                    atom_count = group_counts.pop().unwrap_or(1);
                    None
                }
                '{' => {
                    let bounds = String::from_iter(input.by_ref().take_while(|&item| item != '}'));
                    let count = bounds.split(',').filter_map(|bound| bound.parse::<u32>().ok()).max().unwrap_or(1);
                    atom_count = count.saturating_mul(if self == Dialect::Re2 { previous_count } else { 1 });
                    None
                }
                '[' => Some(format_posix_class(parse_class(&mut input))),
                '\\' => Some(format_posix_literal(parse_escape(&mut input))),
                _ => None,
            };
            if atom_count > self.get_max_count() {
                return Err(DialectError::CountTooLarge {
                    dialect: self,
                    count: atom_count,
                    maximum: self.get_max_count(),
                });
            }
            if let Some(count) = group_counts.last_mut() {
                *count = atom_count.max(*count);
            }
            let token = &text[start..text.len() - input.as_str().len()];
            output.push_str(posix_text.as_deref().filter(|_| self == Dialect::Posix).unwrap_or(token));
        }
        match (self, output.chars().find(|item| matches!(item, '\n' | '\0'))) {
            (Dialect::Posix, Some(character)) => Err(DialectError::UnsupportedCharacter { dialect: self, character }),
            // A slash or a line terminator would end the literal.
            (Dialect::JavaScript, _) => {
                Ok(output.replace('/', r"\/").replace('\u{2028}', r"\u2028").replace('\u{2029}', r"\u2029"))
            }
            _ => Ok(output),
        }
    }
}

/// Reads the rest of an escape sequence from `input`, and returns its character.
fn parse_escape(input: &mut Chars<'_>) -> char {
    match input.next().unwrap_or('\\') {
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'x' => u8::from_str_radix(&String::from_iter(input.take(2)), 16).unwrap_or_default().into(),
        character => character,
    }
}

/// Reads the rest of a character class from `input`, and returns its members.
fn parse_class(input: &mut Chars<'_>) -> Vec<char> {
    let (mut members, mut range_start) = (Vec::new(), None);
    while let Some(character) = input.next().filter(|&character| character != ']') {
        if character == '-' && !input.as_str().starts_with(']') {
            range_start = members.pop();
        } else {
            let last = if character == '\\' { parse_escape(input) } else { character };
            members.extend(range_start.take().unwrap_or(last)..=last);
        }
    }
    members
}

fn format_posix_literal(character: char) -> String {
    if r"\.^$*+?()[{|".contains(character) { format!("\\{character}") } else { character.to_string() }
}

/// Returns a bracket expression, which has no escapes: a special character is a member by its position. Other ranges
/// than those of ASCII letters and digits depend on the locale, so their members are listed.
fn format_posix_class(members: Vec<char>) -> String {
    let (special, plain): (Vec<char>, Vec<char>) = members.iter().partition(|&&member| "][^-".contains(member));
    let is_run = |left: &char, right: &char| {
        left.is_ascii_alphanumeric() && right.is_ascii_alphanumeric() && *left as u32 + 1 == *right as u32
    };
    let runs = plain.chunk_by(is_run).map(|run| match run {
        [first, _, .., last] => format!("{first}-{last}"),
        _ => String::from_iter(run),
    });
    let select = |order: &str| String::from_iter(order.chars().filter(|member| special.contains(member)));
    match format!("{}{}{}", select("]"), String::from_iter(runs), select("[^-")).as_str() {
        "^-" => "[-^]".to_owned(),
        body => format!("[{body}]"),
    }
}
