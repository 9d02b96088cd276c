//! Boundary-value tests for numeric fields that depend on each other.
//!
//! If two consecutive values of a field lead to different live states, that field constrains a later one. Further
//! dependencies tend to lie at such a boundary, so each other field is varied there. Where that meets a second
//! boundary, each remaining field is varied too.

use std::ops::Range;

use dfalearn_core::{StateId, Symbol, Word};

use super::language::Language;
use crate::oracle::Batch;

/// Longer runs of digits are not varied.
const MAX_FIELD_WIDTH: usize = 4;

/// The number of consecutive values that a field takes at a boundary of one other field, and of two.
const SWEPT_VALUES: u64 = 100;
const CORNER_VALUES: u64 = 8;

/// No further boundary is tested once a word has yielded this many tests.
const MAX_TESTS_PER_WORD: usize = 5000;

struct Field {
    range: Range<usize>,
    value: u64,
}

impl Field {
    /// The `count` values around the original one.
    fn nearby_values(&self, count: u64) -> Range<u64> {
        let start = if self.value < count { 0 } else { self.value - count / 2 };
        start..start + count
    }
}

impl Language<'_> {
    /// Adds the boundary-value tests of the accepted `word` to `tests`.
    pub(super) fn add_boundary_tests(&self, word: &[Symbol], tests: &mut Batch) {
        let digit_value = |symbol| self.lexicon.digits.iter().position(|digit| digit == symbol).unwrap_or(0) as u64;
        let ranges = self.lexicon.numbers(word).into_iter().filter(|range| range.len() <= MAX_FIELD_WIDTH);
        let parse =
            |range: &Range<usize>| word[range.clone()].iter().fold(0, |value, symbol| 10 * value + digit_value(symbol));
        let fields = Vec::from_iter(ranges.map(|range| Field { value: parse(&range), range }));
        // Each change is the index of a field and its new value.
        let substitute = |changes: &[(usize, u64)]| {
            let (mut changes, mut changed) = (changes.to_vec(), Word::from(word));
            changes.sort_unstable();
            for &(index, value) in changes.iter().rev() {
                let range = fields[index].range.clone();
                changed.splice(range.clone(), self.lexicon.encode_number(value, range.len()).iter().copied());
            }
            changed
        };
        let run = |word: &[Symbol]| self.analysis.machine.table.run(StateId::INITIAL, word);
        let accepts = |changes: &[(usize, u64)]| self.analysis.accepts(run(&substitute(changes)));
        let neighbours = |value: u64| [value.saturating_sub(1), value + 1];
        for (first, field) in fields.iter().enumerate().filter(|(_, field)| field.range.end < word.len()) {
            // The state after the field and the symbol that ends it.
            let state_after = |value| {
                let number = self.lexicon.encode_number(value, field.range.len());
                run(&Word::concat(&[&word[..field.range.start], &number, &[word[field.range.end]]]))
            };
            let is_boundary = |&value: &u64| {
                let differs = |other: StateId| other != state_after(value) && self.analysis.is_live(other);
                self.analysis.is_live(state_after(value)) && neighbours(value).map(state_after).into_iter().any(differs)
            };
            for boundary in field.nearby_values(SWEPT_VALUES).filter(is_boundary) {
                for second in (0..fields.len()).filter(|&second| second != first) {
                    for value in fields[second].nearby_values(SWEPT_VALUES) {
                        if tests.len() >= MAX_TESTS_PER_WORD {
                            return;
                        }
                        let corner = [(first, boundary), (second, value)];
                        tests.push(&[&substitute(&corner)]);
                        let along_first = neighbours(boundary).map(|other| [(first, other), corner[1]]);
                        let along_second = neighbours(value).map(|other| [corner[0], (second, other)]);
                        if along_first.iter().chain(&along_second).all(|other| accepts(other) == accepts(&corner)) {
                            continue;
                        }
                        for third in (0..fields.len()).filter(|&third| third != first && third != second) {
                            let values = fields[third].nearby_values(CORNER_VALUES);
                            values
                                .for_each(|value| tests.push(&[&substitute(&[corner[0], corner[1], (third, value)])]));
                        }
                    }
                }
            }
        }
    }
}
