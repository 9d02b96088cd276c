//! Keeps the highest-scoring words of an input, in bounded memory.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use serde::Serialize;

use crate::dataset::EventMetadata;
use dfalearn_core::message::quote;
use dfalearn_core::{Symbol, Word};

/// One of the highest-scoring words of an input.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct RankedWord {
    /// A detector's score, or a stochastic model's bits.
    pub score: f64,
    /// The line on which it first starts.
    pub line: u64,
    /// The name of its first case, if it is from an event log.
    pub case: Option<String>,
    /// How often the input has it with this score.
    pub copies: u64,
}

impl RankedWord {
    /// Returns its case or line, and the number of other copies, as text.
    pub fn format_origin(&self) -> String {
        format_origin(self.case.as_deref(), self.line, self.copies)
    }
}

pub(super) fn format_origin(case: Option<&str>, line: u64, copies: u64) -> String {
    let first = case.map_or_else(|| format!("line {line}"), |case| format!("case {}", quote(case)));
    if copies > 1 { format!("{first} and {} like it", copies - 1) } else { first }
}

/// The bits of a score, which are in its order since it is not negative.
type ScoreKey = Reverse<u64>;

#[derive(Default)]
pub(super) struct Ranking {
    capacity: usize,
    insertion_count: u64,
    /// The highest score first, and then the earliest word.
    words: BTreeMap<(ScoreKey, u64), Word>,
    entries: FxHashMap<(ScoreKey, Word), (RankedWord, Vec<EventMetadata>)>,
}

impl Ranking {
    pub(super) fn new(capacity: usize) -> Self {
        Ranking { capacity, ..Ranking::default() }
    }

    #[inline]
    pub(super) fn insert(
        &mut self,
        word: &[Symbol],
        events: &[EventMetadata],
        score: f64,
        line: u64,
        case: Option<&str>,
    ) {
        let score_key = Reverse(score.abs().to_bits());
        if self.words.len() == self.capacity && self.words.last_key_value().is_none_or(|(last, _)| last.0 < score_key) {
            return;
        }
        let key = (score_key, Word::from(word));
        if let Some((entry, _)) = self.entries.get_mut(&key) {
            entry.copies += 1;
            return;
        }
        self.insertion_count += 1;
        self.words.insert((score_key, self.insertion_count), key.1.clone());
        self.entries
            .insert(key, (RankedWord { score, line, case: case.map(str::to_owned), copies: 1 }, events.to_vec()));
        if self.words.len() > self.capacity
            && let Some(((score_key, _), word)) = self.words.pop_last()
        {
            self.entries.remove(&(score_key, word));
        }
    }

    /// Returns the words in descending order of score, each with the events of its first copy.
    pub(super) fn into_sorted(self) -> impl Iterator<Item = (Word, RankedWord, Vec<EventMetadata>)> {
        let Ranking { words, mut entries, .. } = self;
        let removed =
            words.into_iter().filter_map(move |((score_key, _), word)| entries.remove_entry(&(score_key, word)));
        removed.map(|((_, word), (entry, events))| (word, entry, events))
    }
}
