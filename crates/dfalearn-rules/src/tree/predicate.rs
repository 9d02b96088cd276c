//! The tests at the nodes of a tree.

use super::modular::Relation;
use super::pattern::{MAX_COUNT, Matcher, Pattern};
use super::planes::{Planes, WordSet, build_word_set};
use crate::TrainingSet;
use crate::classes::{ColumnSet, Columns};

/// A regular property of a word.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) enum Predicate {
    Pattern(Pattern),
    /// The word has at least this many symbols of the class.
    MinCount(ColumnSet, usize),
    Relation(Relation),
}

impl Predicate {
    /// Returns the description length, and adds the classes that the predicate defines to `defined`.
    pub(super) fn compute_bits(&self, columns: &Columns, defined: &mut Vec<ColumnSet>) -> f64 {
        match self {
            Predicate::Pattern(pattern) => pattern.compute_bits(columns, defined),
            Predicate::MinCount(set, count) => {
                4.0 + columns.compute_bits(*set, defined) + 2.0 * libm::log2(*count as f64)
            }
            Predicate::Relation(relation) => relation.compute_bits(columns),
        }
    }

    /// Returns the words of `data` that satisfy the predicate. `planes` has the same words.
    pub(super) fn evaluate(&self, data: &TrainingSet, planes: &Planes) -> WordSet {
        let select_words = |is_satisfied: &dyn Fn(&[u8]) -> bool| {
            build_word_set(data.words.len(), |index| is_satisfied(&data.words[index].columns))
        };
        match self {
            Predicate::Pattern(pattern) => {
                let mut matches: [WordSet; MAX_COUNT] = Default::default();
                Matcher::new(pattern, planes, &data.columns).count_matches(&mut matches);
                std::mem::take(&mut matches[pattern.min_count - 1])
            }
            Predicate::MinCount(set, count) => select_words(&|word| count_members(word, *set) >= *count),
            Predicate::Relation(relation) => select_words(&|word| relation.is_satisfied(word)),
        }
    }
}

/// Returns the number of symbols of `word` that are in `set`.
pub(super) fn count_members(word: &[u8], set: ColumnSet) -> usize {
    word.iter().filter(|&&column| set >> column & 1 == 1).count()
}
