//! The cost of a pattern, and the weights that turn it into a score.

use std::iter::Sum;
use std::ops::Add;
use std::rc::Rc;

use super::syntax::Pattern;
use dfalearn_core::Symbol;

/// The bits for a character of a text, a range of a class, a bound, and a choice or loop. They are about five for each
/// character that these take in an expression.
pub(super) const CHARACTER_BITS: f64 = 6.0;
pub(super) const RANGE_BITS: f64 = 12.0;
pub(super) const BOUND_BITS: f64 = 10.0;
pub(super) const GROUP_BITS: f64 = 24.0;

/// The cost of a rejected row, in bits.
pub(super) const MISS_BITS: f64 = 150.0;

/// A value or a substring of one, and its number of rows.
#[derive(Clone, Copy, Debug)]
pub(super) struct Substring<'a> {
    pub(super) text: &'a [Symbol],
    pub(super) rows: u32,
}

pub(super) fn count_rows(substrings: &[Substring<'_>]) -> u32 {
    substrings.iter().map(|substring| substring.rows).sum()
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Cost {
    pub(super) model_bits: f64,
    /// The bits of the rows if all that a class allows is equally likely, so that only ruling strings out saves any.
    pub(super) data_bits: f64,
    /// The part of those that is saved by learning which characters and substrings are frequent.
    pub(super) skew_bits: f64,
    /// The rows that it is expected to reject, among as many new ones.
    pub(super) misses: f64,
}

impl Cost {
    /// The bits for each of the distinct `values`, without those that only say which of them a further row repeats.
    pub(super) fn bits_per_value(&self, values: &[Substring<'_>]) -> f64 {
        let (bits, rows) = (self.data_bits - self.skew_bits, f64::from(count_rows(values)));
        let repeats = values.iter().map(|value| f64::from(value.rows)).map(|own| (own - 1.0) * (rows / own).log2());
        // The code with no skew is always available, and takes the same bits for a value however often it repeats.
        ((bits - repeats.sum::<f64>()) / values.len() as f64).max(bits / rows).min(self.data_bits / rows)
    }
}

impl Add for Cost {
    type Output = Cost;

    fn add(self, other: Cost) -> Cost {
        Cost {
            model_bits: self.model_bits + other.model_bits,
            data_bits: self.data_bits + other.data_bits,
            skew_bits: self.skew_bits + other.skew_bits,
            misses: self.misses + other.misses,
        }
    }
}

impl Sum for Cost {
    fn sum<I: Iterator<Item = Cost>>(costs: I) -> Cost {
        costs.fold(Cost::default(), Cost::add)
    }
}

/// Returns the probability that an item seen `count` times represents a similar unseen item. By the Good–Turing
/// estimate it is 1 for a count of 1.
pub(super) fn estimate_unseen_probability(count: u32) -> f64 {
    if count < 32 { 2.0 / f64::from(1u32 << count) } else { 0.0 }
}

/// A pattern, and what it costs for the substrings that it was made for.
#[derive(Clone, Debug)]
pub(super) struct CostedPattern {
    pub(super) pattern: Rc<Pattern>,
    pub(super) cost: Cost,
}

impl CostedPattern {
    pub(super) fn new(pattern: Pattern, cost: Cost) -> Self {
        CostedPattern { pattern: Rc::new(pattern), cost }
    }
}

/// Which cuts a search may make. The later ones can leave parts that overlap, and those have no short automaton.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cuts {
    /// Those at the first character of some kind, and into lists.
    Plain,
    /// Also those at offsets, and into alternatives.
    FromStart,
    Any,
}

/// The parameters of one pattern search.
#[derive(Clone, Copy, Debug)]
pub(super) struct CostWeights {
    /// The weight of a model bit, relative to a data bit.
    pub(super) model_weight: f64,
    /// The maximum number of characters in one list of keywords.
    pub(super) keyword_characters: usize,
    pub(super) cuts: Cuts,
}

impl CostWeights {
    pub(super) fn score(&self, cost: Cost) -> f64 {
        self.model_weight * cost.model_bits + cost.data_bits + MISS_BITS * cost.misses
    }

    /// Returns the pattern with the lower score, and `first` on a tie.
    pub(super) fn select_cheaper(&self, first: CostedPattern, second: Option<CostedPattern>) -> CostedPattern {
        second.filter(|second| self.score(second.cost) < self.score(first.cost)).unwrap_or(first)
    }
}
