//! Smoothed probabilities for a table with counts, and state tracking for words that leave the table.

use crate::Symbol;
use crate::automaton::{CountedTransition, Edge, Frequencies, StateId};

/// The target of an edge that was taken this often is certain.
const MIN_CERTAIN_COUNT: u32 = 16;

/// The most states that are tracked after an unobserved transition.
const MAX_TRACKED_STATES: usize = 256;

/// A state with this fraction of the belief is taken to be the state, and one with less than the other is ruled out.
const CERTAINTY_THRESHOLD: f64 = 0.998;
const PRUNING_THRESHOLD: f64 = 1e-5;

const UNCERTAIN: u32 = u32::MAX;

/// States with weights that sum to 1.
type StateDistribution = Vec<(StateId, f64)>;

#[derive(Clone, Debug)]
pub(super) struct SmoothedTable {
    pub(super) frequencies: Frequencies,
    /// The symbols, and one more outcome for ending.
    width: usize,
    /// By state and outcome. All are positive.
    probabilities: Vec<f64>,
    /// By state and outcome, the target if it is certain.
    certain_targets: Vec<u32>,
    /// For each symbol, the states that it leads to, the likeliest first.
    targets_by_symbol: Vec<StateDistribution>,
}

impl SmoothedTable {
    /// Adds `smoothing` visits to each state, distributed as they are after the symbol that most often enters it.
    pub(super) fn new(frequencies: Frequencies, smoothing: f64) -> Self {
        let mut table = Self::compute_backoff(frequencies);
        for (state, row) in table.frequencies.states().zip(table.probabilities.chunks_mut(table.width)) {
            let total = table.frequencies.visits(state) as f64 + smoothing;
            for (probability, count) in row.iter_mut().zip(table.frequencies.outcomes(state)) {
                *probability = (f64::from(count) + smoothing * *probability) / total;
            }
        }
        table
    }

    /// Returns the backoff distribution of each state.
    pub(super) fn compute_backoff(frequencies: Frequencies) -> Self {
        let (width, states) = (frequencies.alphabet().len() + 1, frequencies.state_count());
        let mut certain_targets = vec![UNCERTAIN; states * width];
        let mut unigram = vec![0.5; width];
        for state in frequencies.states() {
            unigram[width - 1] += f64::from(frequencies.endings(state));
            for &CountedTransition { symbol, target, count } in frequencies.transitions(state) {
                unigram[symbol.index()] += f64::from(count);
                if let Some(target) = target.filter(|_| count >= MIN_CERTAIN_COUNT) {
                    certain_targets[state.index() * width + symbol.index()] = target.index() as u32;
                }
            }
        }
        let to_distribution =
            |targets: Vec<(StateId, u64)>| targets.iter().map(|&(state, n)| (state, n as f64)).collect();
        let mut targets_by_symbol: Vec<StateDistribution> =
            frequencies.count_targets_by_symbol().into_iter().map(to_distribution).collect();
        let total: f64 = unigram.iter().sum();
        unigram.iter_mut().for_each(|count| *count /= total);

        let visits: Vec<f64> = frequencies.states().map(|state| frequencies.visits(state).max(1) as f64).collect();
        let (mut probabilities, mut max_entry_counts) = (unigram.repeat(states), vec![0.0; states]);
        for targets in &mut targets_by_symbol {
            targets.truncate(MAX_TRACKED_STATES);
            if targets.iter().any(|&(state, entry_count)| entry_count > max_entry_counts[state.index()]) {
                let mut backoff = unigram.clone();
                for &(state, entry_count) in targets.iter() {
                    let fraction = entry_count / visits[state.index()];
                    backoff[width - 1] += fraction * f64::from(frequencies.endings(state));
                    for transition in frequencies.transitions(state) {
                        backoff[transition.symbol.index()] += fraction * f64::from(transition.count);
                    }
                }
                let total: f64 = backoff.iter().sum();
                backoff.iter_mut().for_each(|count| *count /= total);
                for &(state, entry_count) in targets.iter() {
                    if entry_count > max_entry_counts[state.index()] {
                        max_entry_counts[state.index()] = entry_count;
                        probabilities[state.index() * width..][..width].copy_from_slice(&backoff);
                    }
                }
            }
            normalize(targets);
        }
        SmoothedTable { frequencies, width, probabilities, certain_targets, targets_by_symbol }
    }

    /// Returns the outcome that stands for the end of a word.
    #[inline]
    pub(super) fn end_outcome(&self) -> usize {
        self.width - 1
    }

    /// Returns the row-major index of `outcome` in `state`.
    #[inline]
    fn get_index(&self, state: StateId, outcome: usize) -> usize {
        state.index() * self.width + outcome
    }

    #[inline]
    pub(super) fn get_probability(&self, state: StateId, outcome: usize) -> f64 {
        self.probabilities[self.get_index(state, outcome)]
    }

    pub(super) fn find_min_probability(&self) -> f64 {
        self.probabilities.iter().copied().fold(1.0, f64::min)
    }

    /// Returns the target of a transition that was taken at least [`MIN_CERTAIN_COUNT`] times.
    #[inline]
    pub(super) fn get_certain_target(&self, state: StateId, outcome: usize) -> Option<StateId> {
        Some(self.certain_targets[self.get_index(state, outcome)])
            .filter(|&to| to != UNCERTAIN)
            .map(|to| StateId::new(to as usize))
    }

    pub(super) fn start(&self) -> Belief<'_> {
        Belief { table: self, most_probable_state: StateId::INITIAL, distribution: Vec::new(), buffer: Vec::new() }
    }
}

/// The distribution of the current state. It is one state until the word takes an absent or rare transition. It then
/// includes every state that the symbol enters elsewhere, until later symbols exclude them.
pub(super) struct Belief<'c> {
    table: &'c SmoothedTable,
    most_probable_state: StateId,
    /// Empty while the state is certain.
    distribution: StateDistribution,
    buffer: StateDistribution,
}

impl Belief<'_> {
    #[inline]
    fn is_certain(&self) -> bool {
        self.distribution.is_empty()
    }

    /// Returns the expectation of `value` over the states.
    #[inline]
    pub(super) fn mean(&self, value: impl Fn(StateId) -> f64) -> f64 {
        if self.is_certain() {
            return value(self.most_probable_state);
        }
        self.distribution.iter().map(|&(state, weight)| weight * value(state)).sum()
    }

    /// Returns the probability that `outcome` is next.
    #[inline]
    pub(super) fn probability(&self, outcome: usize) -> f64 {
        self.mean(|state| self.table.get_probability(state, outcome))
    }

    /// Reads a symbol. One that the table lacks changes nothing.
    #[inline]
    pub(super) fn step(&mut self, symbol: Symbol) {
        if symbol.index() >= self.table.end_outcome() {
            return;
        }
        match self.table.get_certain_target(self.most_probable_state, symbol.index()) {
            Some(target) if self.is_certain() => self.most_probable_state = target,
            _ => self.step_uncertain(symbol),
        }
    }

    fn step_uncertain(&mut self, symbol: Symbol) {
        let Belief { table, distribution, buffer: next, .. } = self;
        let targets_by_symbol = &table.targets_by_symbol[symbol.index()];
        if targets_by_symbol.is_empty() {
            return;
        }
        if distribution.is_empty() {
            distribution.push((self.most_probable_state, 1.0));
        }
        let mut restart_weight = 0.0;
        for (state, weight) in distribution.drain(..) {
            let weight = weight * table.get_probability(state, symbol.index());
            let target = table.frequencies.next(state, symbol);
            let uncertainty = match table.frequencies.on(Edge { source: state, symbol }) {
                _ if target.is_none() => 1.0,
                MIN_CERTAIN_COUNT.. => 0.0,
                count => f64::from(count + 1).powi(-2),
            };
            restart_weight += weight * uncertainty;
            next.extend(target.map(|target| (target, weight * (1.0 - uncertainty))));
        }
        let min_weight = PRUNING_THRESHOLD * (restart_weight + next.iter().map(|&(_, weight)| weight).sum::<f64>());
        let restarts = targets_by_symbol.iter().map(|&(state, fraction)| (state, restart_weight * fraction));
        next.extend(restarts.take_while(|&(_, weight)| weight >= min_weight));
        merge_duplicates(next);
        next.retain(|&(_, weight)| weight >= min_weight);
        normalize(next);
        let (most_probable_state, weight) =
            next.iter().copied().fold((targets_by_symbol[0].0, 0.0), |a, b| if b.1 > a.1 { b } else { a });
        self.most_probable_state = most_probable_state;
        if weight >= CERTAINTY_THRESHOLD {
            next.clear();
        }
        std::mem::swap(distribution, next);
    }
}

/// Sums the weights of each state.
fn merge_duplicates(distribution: &mut StateDistribution) {
    distribution.sort_by_key(|&(state, _)| state);
    distribution.dedup_by(|later, earlier| {
        let is_same = later.0 == earlier.0;
        earlier.1 += if is_same { later.1 } else { 0.0 };
        is_same
    });
}

fn normalize(distribution: &mut StateDistribution) {
    let total: f64 = distribution.iter().map(|&(_, weight)| weight).sum();
    distribution.iter_mut().for_each(|(_, weight)| *weight /= total);
}
