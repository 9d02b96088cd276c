//! The description length by which the results of different searches are compared.

use std::ops::RangeInclusive;

use dfalearn_core::Dfa;

use super::characters::Class;
use super::cost::{Cost, MISS_BITS};
use super::syntax::{Pattern, UNBOUNDED};

/// The bits of a literal character, of an operator, and of a whole group of characters such as `0-9`.
pub(super) const LITERAL_BITS: f64 = 7.0;
pub(super) const OPERATOR_BITS: f64 = 3.0;
const STANDARD_RANGE_BITS: f64 = 3.0;
const STANDARD_RANGES: [RangeInclusive<char>; 6] = ['0'..='9', 'a'..='z', 'A'..='Z', 'a'..='f', 'A'..='F', ' '..='~'];

/// The bits of a range of numbers.
const NUMBER_BITS: f64 = 40.0;

/// With more rows than this, the weight of a model bit grows in proportion, so more data does not add detail.
pub(super) const FULL_ROWS: f64 = 50.0;

/// The cost of an expected miss grows by this much with each row, up to [`MISS_BITS`].
const MISS_BITS_PER_ROW: f64 = 5.0;

/// The parts of a pattern may overlap, and its expression is then long. It takes at least this many bits per character.
const EXPRESSION_CHARACTER_BITS: f64 = 1.3;

/// The assumed length of an expression that is too long for [`Dfa::short_regex`].
const LONG_EXPRESSION_LENGTH: usize = 300;

/// Returns the code length of `pattern`, whose automaton is `model`.
pub(super) fn count_model_bits(pattern: &Pattern, model: &Dfa) -> f64 {
    let length = model.short_regex().map_or(LONG_EXPRESSION_LENGTH, |text| text.chars().count());
    count_pattern_bits(pattern).max(EXPRESSION_CHARACTER_BITS * length as f64)
}

/// Returns the weighted sum of the parts of `cost`, for `row_count` rows.
pub(super) fn weigh_cost(cost: Cost, row_count: u32) -> f64 {
    let rows = f64::from(row_count);
    (rows / FULL_ROWS).max(1.0) * cost.model_bits
        + cost.data_bits
        + MISS_BITS.min(MISS_BITS_PER_ROW * rows) * cost.misses
}

/// Returns the code length of `pattern`.
pub(super) fn count_pattern_bits(pattern: &Pattern) -> f64 {
    let sum = |parts: &[std::rc::Rc<Pattern>]| parts.iter().map(|part| count_pattern_bits(part)).sum::<f64>();
    match pattern {
        Pattern::Text(text) => LITERAL_BITS * text.chars().count() as f64,
        Pattern::Class { allowed, .. } => count_class_bits(allowed),
        Pattern::Number { .. } => NUMBER_BITS,
        Pattern::Sequence(parts) => sum(parts),
        Pattern::Choice(parts) => sum(parts) + OPERATOR_BITS * (parts.len() - 1) as f64,
        Pattern::Repeat { item, separator, copies } => {
            let count_bits = |count: u32| OPERATOR_BITS + f64::from(count).log2();
            let bound_bits = match copies.allowed {
                [1, 1] => 0.0,
                [1, UNBOUNDED] => OPERATOR_BITS,
                [minimum, maximum] if minimum == maximum => count_bits(minimum),
                [minimum, UNBOUNDED] => OPERATOR_BITS + count_bits(minimum),
                [minimum, maximum] => count_bits(minimum) + count_bits(maximum),
            };
            count_pattern_bits(item) + bound_bits + LITERAL_BITS * separator.chars().count() as f64
        }
    }
}

fn count_class_bits(class: &Class) -> f64 {
    let range_bits = |range: &RangeInclusive<char>| match range {
        _ if range.start() == range.end() => LITERAL_BITS,
        _ if STANDARD_RANGES.contains(range) => STANDARD_RANGE_BITS,
        _ => 2.0 * LITERAL_BITS,
    };
    OPERATOR_BITS + class.ranges().iter().map(range_bits).sum::<f64>()
}
