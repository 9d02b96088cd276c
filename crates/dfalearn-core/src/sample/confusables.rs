//! Detects symbol names that differ only in ways that are hard to see.

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

use super::SampleNote;
use crate::Alphabet;

/// Returns a note on the first two names of `alphabet` that may be two encodings of one name.
pub(super) fn find_confusables(alphabet: &Alphabet) -> Option<SampleNote> {
    let mut seen = HashMap::new();
    let duplicate = alphabet.names().iter().find_map(|name| Some((seen.insert(normalize_name(name), name)?, name)));
    // Where characters are symbols, an accent that is stored apart from its letter is a symbol too.
    let find_decomposed = || {
        alphabet.names().iter().filter(|name| !name.is_ascii() && name.chars().count() == 1).find_map(|name| {
            let parts: Vec<String> = name.nfd().map(String::from).collect();
            (parts.len() > 1 && alphabet.word(&parts).is_ok()).then(|| (name, parts.concat()))
        })
    };
    let Some((first, second)) = duplicate.map(|(first, second)| (first, second.clone())).or_else(find_decomposed)
    else {
        let name = alphabet.names().iter().find(|name| name.contains(|c| matches!(c, '\u{300}'..='\u{36f}')))?;
        return Some(SampleNote::DecomposedAccent { name: name.clone() });
    };
    Some(SampleNote::ConfusableNames { first: first.clone(), second })
}

/// Returns `name` in NFKC without invisible characters. From three characters on, it also loses case, repeated
/// spaces and a final `.` or `.0`.
fn normalize_name(name: &str) -> String {
    let is_visible = |c: &char| !matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}');
    let name: String = if name.is_ascii() { name.into() } else { name.nfkc().filter(is_visible).collect() };
    if name.chars().nth(2).is_none() {
        return name;
    }
    name.split_whitespace().collect::<Vec<_>>().join(" ").trim_end_matches(".0").trim_end_matches('.').to_lowercase()
}
