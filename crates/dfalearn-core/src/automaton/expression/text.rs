//! Writing an expression in the syntax that the `regex` crate and Python's `re` share.

use super::syntax::{Expression, Syntax, UNBOUNDED};

const SPECIAL: &str = r"\.^$*+?()[]{}|";
/// Doubled, `&`, `~` and `|` are set operations, but a class has no member twice.
const SPECIAL_IN_CLASS: &str = r"\[]^-";
const GROUP_BYTES: usize = "(?:)".len();

impl Syntax {
    pub(super) fn estimated_bytes(&self) -> usize {
        match self {
            Syntax::Class(characters) => class(characters).len(),
            Syntax::Token(token) => token.len(),
            Syntax::Sequence(parts) => parts.iter().map(Expression::bytes).sum(),
            Syntax::Choice(parts) => GROUP_BYTES + parts.iter().map(|part| part.bytes() + 1).sum::<usize>(),
            Syntax::Repeat(body, ..) if matches!(body.syntax(), Syntax::Class(_) | Syntax::Choice(_)) => {
                body.bytes() + 1
            }
            Syntax::Repeat(body, ..) => body.bytes() + GROUP_BYTES + 1,
        }
    }
}

impl Expression {
    /// Its text. A choice is always grouped, so that anchors can be put straight round it.
    pub fn text(&self) -> String {
        let mut text = self.simplify().format();
        // White space at either end would be lost by whatever trims the line.
        if let Some(first) = text.chars().next().filter(|first| first.is_whitespace()) {
            text.replace_range(..first.len_utf8(), &format!("[{first}]"));
        }
        if let Some(last) = text.chars().next_back().filter(|last| last.is_whitespace()) {
            text.replace_range(text.len() - last.len_utf8().., &format!("[{last}]"));
        }
        if text.is_empty() { "(?:)".to_owned() } else { text }
    }

    fn format(&self) -> String {
        match self.syntax() {
            Syntax::Class(characters) => class(characters),
            Syntax::Token(token) => token.chars().map(|character| escape(character, SPECIAL)).collect(),
            Syntax::Sequence(parts) => parts.iter().map(Self::format).collect(),
            Syntax::Choice(parts) => format!("(?:{})", parts.iter().map(Self::format).collect::<Vec<_>>().join("|")),
            &Syntax::Repeat(ref body, min_count, max_count) => {
                let body_text = body.format();
                let is_atom = matches!(body.syntax(), Syntax::Class(_) | Syntax::Choice(_));
                let atom = if is_atom { body_text.clone() } else { format!("(?:{body_text})") };
                let counted = match (min_count, max_count) {
                    (0, 1) => format!("{atom}?"),
                    (0, UNBOUNDED) => format!("{atom}*"),
                    (1, UNBOUNDED) => format!("{atom}+"),
                    (_, UNBOUNDED) => format!("{atom}{{{min_count},}}"),
                    _ if min_count == max_count => format!("{atom}{{{min_count}}}"),
                    _ => format!("{atom}{{{min_count},{max_count}}}"),
                };
                if min_count == max_count && min_count * body_text.len() < counted.len() {
                    body_text.repeat(min_count)
                } else {
                    counted
                }
            }
        }
    }
}

fn class(characters: &[char]) -> String {
    if let [character] = characters {
        return escape(*character, SPECIAL);
    }
    // A hyphen needs no escape at the end. After a comma it is better left in a range.
    if let Ok(index) = characters.binary_search(&'-')
        && !characters.contains(&',')
    {
        let others = [&characters[..index], &characters[index + 1..]].concat();
        return format!("[{}-]", list_ranges(&others));
    }
    format!("[{}]", list_ranges(characters))
}

fn list_ranges(characters: &[char]) -> String {
    let member = |character: &char| escape(*character, SPECIAL_IN_CLASS);
    let runs = characters.chunk_by(|&left, &right| left as u32 + 1 == right as u32).map(|run| match run {
        [first, _, .., last] => format!("{}-{}", member(first), member(last)),
        _ => run.iter().map(member).collect(),
    });
    runs.collect()
}

fn escape(character: char, special: &str) -> String {
    match character {
        '\n' | '\r' | '\t' => character.escape_default().to_string(),
        _ if special.contains(character) => format!("\\{character}"),
        ' '..='~' => character.to_string(),
        _ if character.is_alphanumeric() => character.to_string(),
        ..='\u{ff}' => format!("\\x{:02x}", character as u32),
        // No escape of a larger code point is common to RE2, Python and the `regex` crate.
        _ => character.to_string(),
    }
}
