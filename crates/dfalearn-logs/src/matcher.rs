//! Finds the template that a message fits.

use rustc_hash::FxHashMap;

use crate::token::{NAME, VARIABLE};

/// The number of templates that are indexed under one word. It bounds the work for each message.
const MAX_BUCKET_SIZE: usize = 64;

/// Maps signatures to the indices of templates.
#[derive(Default)]
pub(crate) struct Matcher {
    exact: FxHashMap<String, usize>,
    /// The signature and index of each template that has a [`NAME`], under one of its words.
    general: FxHashMap<String, Vec<(String, usize)>>,
}

impl Matcher {
    /// Adds the template that has this `signature` and `index`.
    pub(crate) fn insert_template(&mut self, signature: &str, index: usize) {
        self.insert_exact(signature, index);
        let words = signature.split_terminator(' ').filter(|word| !is_wildcard(word));
        let get_size = |word: &str| self.general.get(word).map_or(0, Vec::len);
        if signature.contains(NAME)
            && let Some(word) = words.min_by_key(|word| get_size(word))
            && get_size(word) < MAX_BUCKET_SIZE
        {
            self.general.entry(word.to_owned()).or_default().push((signature.to_owned(), index));
        }
    }

    /// Maps exactly `signature` to `index`, unless it is mapped already.
    pub(crate) fn insert_exact(&mut self, signature: &str, index: usize) {
        self.exact.entry(signature.to_owned()).or_insert(index);
    }

    #[inline]
    pub(crate) fn get_exact(&self, signature: &str) -> Option<usize> {
        self.exact.get(signature).copied()
    }

    /// Returns the template with the most words among those that have a [`NAME`] and that `signature` fits.
    pub(crate) fn find_general(&self, signature: &str) -> Option<usize> {
        let tokens = Vec::from_iter(signature.split_terminator(' '));
        let mut words = tokens.clone();
        words.sort_unstable();
        words.dedup();
        let candidates = words.iter().filter_map(|word| self.general.get(*word)).flatten();
        let count_words = |pattern: &str| pattern.split_terminator(' ').filter(|word| !is_wildcard(word)).count();
        let matches = candidates.filter(|(pattern, _)| is_match(pattern, &tokens));
        matches.max_by_key(|(pattern, _)| (count_words(pattern), pattern)).map(|candidate| candidate.1)
    }
}

pub(crate) fn is_wildcard(token: &str) -> bool {
    token == VARIABLE || token == NAME
}

/// Returns true if `tokens`, of which there are at most 127, fit the signature `pattern`.
fn is_match(pattern: &str, tokens: &[&str]) -> bool {
    // Bit `i` is set if the part of `pattern` so far can match the first `i` tokens.
    let mut positions = 1_u128;
    for expected in pattern.split_terminator(' ') {
        let mut remaining = std::mem::take(&mut positions);
        while remaining != 0 {
            let index = remaining.trailing_zeros() as usize;
            remaining &= remaining - 1;
            if tokens.get(index).is_some_and(|&token| token == expected || expected == NAME) {
                positions |= 2 << index;
            }
            // Adjacent variables are one token, which several wildcards may therefore share. A leading one is omitted.
            if is_wildcard(expected) && (index == 0 || tokens[index - 1] == VARIABLE) {
                positions |= 1 << index;
            }
        }
        if positions == 0 {
            return false;
        }
    }
    positions >> tokens.len() == 1
}
