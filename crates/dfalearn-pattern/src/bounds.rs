//! Bounds on lengths, counts and numbers, as far beyond those seen as new values may fall.

use std::rc::Rc;

use super::cost::{BOUND_BITS, Cost, CostedPattern, GROUP_BITS, estimate_unseen_probability};
use super::syntax::{Bounds, Pattern, UNBOUNDED};
use crate::log2::sequence_bits;

/// An extreme value with this many rows is treated as a hard limit of the format.
pub(super) const HARD_LIMIT_ROWS: u32 = 4;

/// Any other extreme is the tail of a distribution, whose scale is estimated from this many rows.
const TAIL_ROWS: u32 = 8;

/// A bound is set so that about this many rows fall outside it.
const TAIL_MISSES: f64 = 0.1;

/// A gap between two lengths is a part of the format if each has this many rows, as with hashes of two sizes.
const GAP_ROWS: u32 = 10;

/// For each number, the rows that have it.
#[derive(Default)]
pub(super) struct Histogram(Vec<u32>);

impl Histogram {
    #[inline]
    pub(super) fn add(&mut self, number: usize, rows: u32) {
        if number >= self.0.len() {
            self.0.resize(number + 1, 0);
        }
        self.0[number] += rows;
    }

    /// The numbers that occur, in order, with their rows.
    pub(super) fn entries(&self) -> Vec<(u32, u32)> {
        (0..).zip(self.0.iter().copied()).filter(|entry| entry.1 > 0).collect()
    }

    /// The bits that it takes to write the numbers down.
    pub(super) fn count_bits(&self) -> f64 {
        let counts = &self.0[self.0.iter().take_while(|&&rows| rows == 0).count()..];
        if counts.len() > 1 { sequence_bits(counts.iter().copied(), counts.len(), 0.5) } else { 0.0 }
    }

    /// Returns the repetition of `item` whose bounds fit this histogram. The cost excludes that of `item`.
    pub(super) fn fit_repetition(&self, item: Rc<Pattern>, separator: &str) -> CostedPattern {
        let entries = self.entries();
        let is_gap = |low: &(u32, u32), high: &(u32, u32)| low.0 + 1 < high.0 && low.1.min(high.1) >= GAP_ROWS;
        let mut cost = Cost { data_bits: self.count_bits(), model_bits: -GROUP_BITS, ..Cost::default() };
        let mut repeats = Vec::new();
        for range in entries.chunk_by(|low, high| !is_gap(low, high)) {
            let (copies, misses) = fit_bounds(range);
            let bound_count = match copies.allowed {
                [1, 1 | UNBOUNDED] => 0.0,
                [minimum, maximum] if minimum == maximum => 1.0,
                _ => 2.0,
            };
            cost.model_bits += GROUP_BITS + bound_count * BOUND_BITS;
            cost.misses += misses;
            repeats.push(Rc::new(Pattern::Repeat { item: item.clone(), separator: separator.to_owned(), copies }));
        }
        CostedPattern::new(Pattern::Choice(repeats), cost)
    }
}

/// Returns the bounds on the counts in `entries`, which are in order and each with its rows, and the expected misses.
pub(super) fn fit_bounds(entries: &[(u32, u32)]) -> (Bounds, f64) {
    let Extremes { seen: seen @ [minimum, maximum], margins: [below, above], misses } = Extremes::of(entries);
    let is_open = above > 1 && 8 * above > maximum - minimum;
    let minimum = if below > 0 && minimum <= below + 2 { 1 } else { minimum - below };
    (Bounds { allowed: [minimum, if is_open { UNBOUNDED } else { maximum + above }], seen }, misses)
}

/// The extremes of some numbers, and how far beyond each to allow.
pub(super) struct Extremes {
    pub(super) seen: [u32; 2],
    pub(super) margins: [u32; 2],
    pub(super) misses: f64,
}

impl Extremes {
    /// For distinct numbers in order, each with its rows. There is at least one.
    pub(super) fn of(entries: &[(u32, u32)]) -> Self {
        let extremes = [entries[0], entries[entries.len() - 1]];
        let margins = [compute_margin(entries.iter().copied()), compute_margin(entries.iter().rev().copied())];
        let misses = |side: usize| match estimate_unseen_probability(extremes[side].1) / 2.0 {
            _ if margins[side] > 0 => TAIL_MISSES,
            probability if entries.len() > 1 => probability.min(TAIL_MISSES),
            probability => probability,
        };
        Extremes { seen: extremes.map(|entry| entry.0), margins, misses: misses(0) + misses(1) }
    }
}

/// Returns the margin beyond the first of `entries`, which run from an extreme inwards. The scale of an exponential
/// tail is the mean excess over a threshold.
fn compute_margin(entries: impl Iterator<Item = (u32, u32)> + Clone) -> u32 {
    // A tail that falls off this steeply has nothing beyond its last step.
    if let [Some(edge), Some(next)] = [0, 1].map(|index| entries.clone().nth(index))
        && edge.0.abs_diff(next.0) == 1
        && f64::from(edge.1).powi(2) < TAIL_MISSES * f64::from(next.1)
    {
        return 0;
    }
    let numbers = entries.flat_map(|(number, rows)| std::iter::repeat_n(number, rows as usize));
    let tail = Vec::from_iter(numbers.take(TAIL_ROWS as usize));
    if tail[0] == tail[tail.len().min(HARD_LIMIT_ROWS as usize) - 1] {
        return 0;
    }
    let excess: u32 = tail.iter().map(|number| number.abs_diff(tail[tail.len() - 1])).sum();
    let others = (tail.len() - 1) as f64;
    let extent = f64::from(excess) / others * (others / TAIL_MISSES).ln();
    (extent.round() as u32).saturating_sub(tail[0].abs_diff(tail[tail.len() - 1])).max(1)
}
