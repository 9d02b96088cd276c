//! Tests whether a probabilistic DFA could be the source of its sample.

use rustc_hash::FxHashMap;

use dfalearn_core::automaton::Frequencies;
use dfalearn_core::{Sample, StateId};

/// The standard deviations of the statistic at which the fit is rejected. Deterministic sources stay within 1.2,
/// and nearly all others exceed 9.
const CRITICAL_Z_SCORE: f64 = 3.0;

/// Rarer outcomes are too far from normally distributed.
const MIN_EXPECTED_COUNT: f64 = 2.0;

/// Returns true if, by Pearson's test, the edge by which a word enters a state of `table` predicts its next step better
/// than the state does. In the true source it cannot.
pub(super) fn is_fit_rejected(table: &Frequencies, sample: &Sample, weights: &[u32]) -> bool {
    let width = table.alphabet().len() + 1;
    // By state and edge into it, the offset of the counts of the next outcome.
    let (mut rows, mut counts) = (FxHashMap::<(StateId, usize), usize>::default(), Vec::<u32>::new());
    for (example, &weight) in sample.examples().zip(weights).filter(|word| *word.1 > 0) {
        let (mut state, mut edge) = (StateId::INITIAL, usize::MAX);
        for symbol in example.word.iter().map(Some).chain([None]) {
            let row = *rows.entry((state, edge)).or_insert(counts.len());
            counts.resize(counts.len().max(row + width), 0);
            counts[row + symbol.map_or(width - 1, |symbol| symbol.index())] += weight;
            let Some((symbol, target)) = symbol.and_then(|&symbol| Some((symbol, table.next(state, symbol)?))) else {
                break;
            };
            (state, edge) = (target, state.index() * width + symbol.index());
        }
    }
    let (mut statistic, mut degrees_of_freedom) = (0.0, 0.0);
    for (&(state, _), &row) in &rows {
        let (observed, visits) = (&counts[row..][..width], table.visits(state) as f64);
        let fraction = observed.iter().copied().map(f64::from).sum::<f64>() / visits;
        for (&observed, &state_count) in observed.iter().zip(&table.outcomes(state)) {
            let expected = fraction * f64::from(state_count);
            if expected >= MIN_EXPECTED_COUNT {
                statistic += (f64::from(observed) - expected).powi(2) / expected;
                degrees_of_freedom += (1.0 - f64::from(state_count) / visits) * (1.0 - fraction);
            }
        }
    }
    statistic - degrees_of_freedom > CRITICAL_Z_SCORE * (2.0 * degrees_of_freedom).sqrt().max(1.0)
}
