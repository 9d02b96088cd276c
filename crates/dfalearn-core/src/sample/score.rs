//! How well a model fits labelled words.

use std::collections::BinaryHeap;

use serde_json::{Value, json};

use super::{Ending, Example, RowOrigin, Sample, WordCursor};
use crate::message::quote;
use crate::{Alphabet, Dfa, StateId, Symbol, Word};

/// A word that a model gets wrong.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mistake {
    /// The word, over the sample's alphabet.
    pub word: Word,
    /// Its label in the sample.
    pub label: bool,
    /// The rows that give it this label.
    pub count: u32,
    /// The first of them, in a sample [for scoring](super::SampleBuilder::for_scoring).
    pub origin: Option<RowOrigin>,
    /// The number of symbols after which the model is in its dead state, if it reaches that.
    pub hopeless_at: Option<usize>,
}

impl Mistake {
    /// Returns a one-line description. `alphabet` is the sample's.
    pub fn describe(&self, alphabet: &Alphabet) -> String {
        let description = match self.hopeless_at {
            _ if !self.label => "negative, but accepted".to_owned(),
            None => "positive, but rejected: it ends too early".to_owned(),
            Some(0) => "positive, but rejected, as every word is".to_owned(),
            Some(at) => format!("positive, but rejected at symbol {at}, {}", quote(alphabet.name(self.word[at - 1]))),
        };
        let suffix = if self.count > 1 { format!(" and {} more", self.count - 1) } else { String::new() };
        let location = self.origin.as_ref().map(|origin| format!("{origin}{suffix}: ")).unwrap_or_default();
        format!("{location}{} is {description}", alphabet.quote(&self.word))
    }

    /// Returns it as a JSON object. `alphabet` is the sample's.
    pub fn to_json(&self, alphabet: &Alphabet) -> Value {
        let origin = self.origin.as_ref();
        json!({
            "word": alphabet.decode(&self.word),
            "label": self.label,
            "count": self.count,
            "case": origin.and_then(|origin| origin.case.as_ref()),
            "line": origin.map(|origin| origin.line),
            "hopeless_at": self.hopeless_at,
        })
    }
}

/// A confusion matrix. A repeated word counts each time.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Score {
    /// Positive words accepted.
    pub true_positives: u64,
    /// Negative words accepted.
    pub false_positives: u64,
    /// Negative words rejected.
    pub true_negatives: u64,
    /// Positive words rejected.
    pub false_negatives: u64,
    /// Words rejected because they hold a symbol that the model lacks.
    pub unknown_symbol_words: u64,
}

impl Score {
    /// The number of words.
    pub fn words(&self) -> u64 {
        self.true_positives + self.true_negatives + self.errors()
    }

    /// The number of words given the wrong label.
    pub fn errors(&self) -> u64 {
        self.false_positives + self.false_negatives
    }

    /// The fraction of words given the right label; 1 if there are none.
    pub fn accuracy(&self) -> f64 {
        1.0 - self.errors() as f64 / self.words().max(1) as f64
    }

    /// Returns it as a JSON object.
    pub fn to_json(&self) -> Value {
        json!({
            "words": self.words(),
            "accuracy": self.accuracy(),
            "balanced_rate": self.balanced_rate(),
            "true_positives": self.true_positives,
            "false_negatives": self.false_negatives,
            "false_positives": self.false_positives,
            "true_negatives": self.true_negatives,
            "unknown_symbol_words": self.unknown_symbol_words,
        })
    }

    /// The harmonic mean of the true positive and true negative rates, if both labels occur.
    pub fn balanced_rate(&self) -> Option<f64> {
        let rate = |right: u64, wrong: u64| (right + wrong > 0).then(|| right as f64 / (right + wrong) as f64);
        let positive = rate(self.true_positives, self.false_negatives)?;
        let negative = rate(self.true_negatives, self.false_positives)?;
        Some(if positive + negative == 0.0 { 0.0 } else { 2.0 * positive * negative / (positive + negative) })
    }
}

/// A DFA, with a map by name from a sample's symbols to its own.
struct MappedDfa<'a> {
    dfa: &'a Dfa,
    symbols: Vec<Option<Symbol>>,
}

impl<'a> MappedDfa<'a> {
    fn new(dfa: &'a Dfa, alphabet: &Alphabet) -> Self {
        MappedDfa { dfa, symbols: alphabet.names().iter().map(|name| dfa.alphabet().symbol(name)).collect() }
    }

    /// There is no state after a symbol that the model lacks.
    #[inline]
    fn next(&self, state: Option<StateId>, symbol: Symbol) -> Option<StateId> {
        Some(self.dfa.table().next(state?, self.symbols[symbol.index()]?))
    }

    fn path(&self, word: &[Symbol]) -> impl Iterator<Item = Option<StateId>> {
        let later = word.iter().scan(Some(StateId::INITIAL), |state, &symbol| {
            *state = self.next(*state, symbol);
            Some(*state)
        });
        [Some(StateId::INITIAL)].into_iter().chain(later)
    }

    fn end(&self, word: &[Symbol]) -> Option<StateId> {
        self.path(word).last().flatten()
    }

    fn accepts(&self, state: Option<StateId>) -> bool {
        state.is_some_and(|state| self.dfa.is_accepting(state))
    }

    /// Visits each word of `sample` with the state that it reaches.
    fn run(&self, sample: &Sample, mut visit: impl FnMut(usize, &Ending, Option<StateId>)) {
        sample.descend_to_endings(Some(StateId::INITIAL), |state, symbol| self.next(state, symbol), &mut visit);
    }
}

impl Sample {
    /// Runs `dfa` on every row. Symbols are matched by name, and one that it lacks rejects the word.
    pub fn score(&self, dfa: &Dfa) -> Score {
        self.score_with(self.scored_minority_examples(), dfa)
    }

    /// As [`Self::score`], on its words and these `minority_examples`.
    pub fn score_with(&self, minority_examples: &[Example], dfa: &Dfa) -> Score {
        let (model, mut score) = (MappedDfa::new(dfa, &self.alphabet), Score::default());
        let mut add = |label: bool, count: u32, state: Option<StateId>| {
            let cell = match (label, model.accepts(state)) {
                (true, true) => &mut score.true_positives,
                (true, false) => &mut score.false_negatives,
                (false, true) => &mut score.false_positives,
                (false, false) => &mut score.true_negatives,
            };
            *cell += u64::from(count);
            if state.is_none() {
                score.unknown_symbol_words += u64::from(count);
            }
        };
        model.run(self, |_, ending, state| add(ending.label, ending.count, state));
        minority_examples.iter().for_each(|minority| add(minority.label, minority.count, model.end(&minority.word)));
        score
    }

    /// The rows that conflict with others, in a sample for scoring.
    pub(super) fn scored_minority_examples(&self) -> &[Example] {
        if self.origins.is_some() { &self.minority_examples } else { &[] }
    }

    /// Whether `dfa` gives every word its label.
    pub fn is_consistent_with(&self, dfa: &Dfa) -> bool {
        self.score(dfa).errors() == 0
    }

    /// The `max_mistakes` smallest words that `dfa` gets wrong, smallest first. The model must be minimal, as one that was
    /// read or learned is.
    pub fn mistakes(&self, dfa: &Dfa, max_mistakes: usize) -> Vec<Mistake> {
        let (model, mut cursor) = (MappedDfa::new(dfa, &self.alphabet), WordCursor::new(&self.prefixes));
        let mut smallest = BinaryHeap::<(Word, bool, u32, usize)>::new();
        let mut push_candidate = |word: &Word, label, count, index| {
            if smallest.len() < max_mistakes {
                smallest.push((word.clone(), label, count, index));
            } else if let Some(mut largest) = smallest.peek_mut().filter(|largest| *word < largest.0) {
                *largest = (word.clone(), label, count, index);
            }
        };
        model.run(self, |index, ending, state| {
            if model.accepts(state) != ending.label {
                push_candidate(cursor.word(ending), ending.label, ending.count, index);
            }
        });
        for (index, minority) in (self.len()..).zip(self.scored_minority_examples()) {
            if model.accepts(model.end(&minority.word)) != minority.label {
                push_candidate(&minority.word, minority.label, minority.count, index);
            }
        }
        let mistake = |(word, label, count, index): (Word, _, _, usize)| {
            let hopeless_at = model.path(&word).position(|state| state.is_none_or(|state| dfa.is_dead(state)));
            let origin = self.origins.as_ref().map(|(origins, first_rows)| origins.of(first_rows[index] as usize));
            Mistake { word, label, count, origin, hopeless_at }
        };
        smallest.into_sorted_vec().into_iter().map(mistake).collect()
    }
}
