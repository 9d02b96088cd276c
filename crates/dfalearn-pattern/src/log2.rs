//! Base-2 logarithms of combinatorial quantities that would overflow.

use std::f64::consts::LOG2_E;

/// Returns log2 of the rising factorial `base (base + 1) … (base + count − 1)`.
pub fn log2_rising(base: f64, count: u32) -> f64 {
    match count {
        0 => 0.0,
        1 => base.log2(),
        _ => (libm::lgamma(base + f64::from(count)) - libm::lgamma(base)) * LOG2_E,
    }
}

/// Returns log2 of the binomial coefficient of `total` and `selected`.
pub fn log2_choose(total: u32, selected: u32) -> f64 {
    log2_rising(f64::from(total - selected) + 1.0, selected) - log2_rising(1.0, selected)
}

/// Returns log2 of the sum of the numbers whose logarithms are `terms`.
pub fn log2_sum(terms: impl IntoIterator<Item = f64>) -> f64 {
    let add = |sum: f64, term: f64| sum.max(term) + (-(sum - term).abs()).exp2().ln_1p() * LOG2_E;
    terms.into_iter().filter(|term| term.is_finite()).reduce(add).unwrap_or(f64::NEG_INFINITY)
}

/// Returns the code length in bits of a sequence with these `counts` of `outcomes` outcomes, under a symmetric
/// Dirichlet prior with concentration `weight`.
pub fn sequence_bits(counts: impl Iterator<Item = u32>, outcomes: usize, weight: f64) -> f64 {
    let (total, shared) =
        counts.fold((0, 0.0), |(total, bits), count| (total + count, bits + log2_rising(weight, count)));
    log2_rising(weight * outcomes as f64, total) - shared
}
