//! A priority queue of tests, each an edge and a suffix that is likely to reveal a new state.
//!
//! Random walks reach most of these soon, but leave a few of even the shortest untried for long.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BinaryHeap};

use rand::RngExt;
use rustc_hash::FxHashSet;

use super::analysis::Analysis;
use super::coverage::{Coverage, MAX_PATH_LENGTH};
use super::priorities::{Fault, Priorities, TEST_STEPS, power};
use dfalearn_core::automaton::{Edge, Kind};
use dfalearn_core::rng::Rng;
use dfalearn_core::{StateId, Symbol, Word};

/// The queue is empty for a larger hypothesis, since building it takes a search from each state.
const MAX_STATES: usize = 200;

/// The weight of a suffix, relative to a single input, each time that it revealed a fault, identifies a state, ends
/// the shortest run to an output, or is the shortest path to an output from the edge's target.
const FAULT_WEIGHT: f32 = 2.0;
const IDENTIFIER_WEIGHT: f32 = 0.4;
const TRIGGER_WEIGHT: f32 = 3.0;
const OUTPUT_PATH_WEIGHT: f32 = 6.0;

/// The weight of a proper tail of a suffix, relative to the whole.
const TAIL_WEIGHT: f32 = 0.5;

/// Suffixes and their weights.
type Suffixes = BTreeMap<Word, f32>;

struct Entry {
    edge: Edge,
    /// The state whose suffixes it takes: its target or, as the edge may only seem to end in a sink, its source.
    model: StateId,
    /// The edge's priority, divided by the cost of reaching it.
    score: f32,
    /// The index of its next suffix.
    index: usize,
}

#[derive(Default)]
pub(super) struct SuffixQueue {
    /// For each state, the suffixes of the edges into it and their weights, heaviest first.
    suffixes: Vec<Vec<(Word, f32)>>,
    entries: Vec<Entry>,
    /// The priority of each entry's next test, as the bits of a positive float, which have the same order.
    queue: BinaryHeap<(u32, Reverse<usize>)>,
}

impl SuffixQueue {
    pub(super) fn new<K: Kind>(
        analysis: &Analysis<'_, K>,
        priorities: &Priorities,
        faults: &[Fault],
        rng: &mut Rng,
    ) -> Self {
        let mut suffix_queue = SuffixQueue::default();
        if analysis.state_count() > MAX_STATES {
            return suffix_queue;
        }
        let common = collect_common_suffixes(analysis, faults);
        let mut jitter = || rng.random_range(1.0..1.2f32);
        for state in analysis.machine.table.states() {
            let mut counts = common.clone();
            for (word, rarity) in
                find_paths_to_outputs(analysis, state).filter(|(word, _)| word.len() < MAX_PATH_LENGTH)
            {
                *counts.entry(word).or_default() += OUTPUT_PATH_WEIGHT * rarity;
            }
            let weigh = |(suffix, count): (Word, f32)| {
                let weight = libm::powf(count, 0.4) * power(suffix.len(), -0.3) * jitter();
                (suffix, weight)
            };
            let mut suffixes: Vec<_> = counts.into_iter().map(weigh).collect();
            suffixes.sort_by(|left, right| right.1.total_cmp(&left.1));
            suffix_queue.suffixes.push(suffixes);
        }
        for (index, group) in analysis.groups.iter().enumerate().filter(|(_, group)| analysis.is_live(group.source)) {
            for &symbol in &group.symbols {
                let cost = power(analysis.depth(group.source) + TEST_STEPS, 1.5);
                let (edge, score) = (Edge { source: group.source, symbol }, priorities.of_edge(index, symbol) / cost);
                let model = if analysis.is_live(group.target) { group.target } else { group.source };
                suffix_queue.entries.push(Entry { edge, model, score: score * jitter(), index: 0 });
                suffix_queue.enqueue(suffix_queue.entries.len() - 1);
            }
        }
        suffix_queue
    }

    fn enqueue(&mut self, number: usize) {
        let Entry { score, index, model, .. } = self.entries[number];
        // An edge that has passed many tests is less likely to be wrong.
        let priority =
            self.suffixes[model.index()].get(index).map(|(_, weight)| score * weight * power(1 + index, -0.3));
        self.queue.extend(priority.map(|priority| (priority.to_bits(), Reverse(number))));
    }

    /// Returns the next edge and suffix whose path no run has covered.
    pub(super) fn next<K: Kind>(&mut self, analysis: &Analysis<'_, K>, coverage: &Coverage) -> Option<(Edge, Word)> {
        let mut path = Vec::new();
        loop {
            let (_, Reverse(number)) = self.queue.pop()?;
            let Entry { edge, index, model, .. } = self.entries[number];
            self.entries[number].index += 1;
            self.enqueue(number);
            let target = analysis.next(edge.source, edge.symbol);
            let (suffix, mut last) = (&self.suffixes[model.index()][index].0, target);
            path.clear();
            path.push(analysis.slot(edge.source, edge.symbol));
            for (state, &symbol) in analysis.states_on(target, suffix).zip(suffix.iter()) {
                path.push(analysis.slot(state, symbol));
                last = state;
            }
            // A suffix that runs into a sink was meant for another state.
            if (analysis.is_live(last) || !analysis.is_live(target)) && !coverage.has_path(&path) {
                return Some((edge, suffix.clone()));
            }
        }
    }
}

/// Returns the suffixes that are tried after every edge.
fn collect_common_suffixes<K: Kind>(analysis: &Analysis<'_, K>, faults: &[Fault]) -> Suffixes {
    let mut counts = Suffixes::new();
    let mut count = |suffix: &[Symbol], weight: f32| {
        for start in suffix.len().saturating_sub(MAX_PATH_LENGTH - 1)..suffix.len() {
            *counts.entry(suffix[start..].into()).or_default() +=
                if start == 0 { weight } else { TAIL_WEIGHT * weight };
        }
    };
    (0..analysis.symbol_count()).for_each(|symbol| count(&[Symbol::new(symbol)], 1.0));
    faults.iter().for_each(|fault| count(&fault.word[fault.word.len() - fault.suffix_length..], FAULT_WEIGHT));
    for state in analysis.machine.table.states() {
        analysis.identifiers(state).iter().for_each(|suffix| count(suffix, IDENTIFIER_WEIGHT));
    }
    for (word, rarity) in find_paths_to_outputs(analysis, StateId::INITIAL) {
        count(&word[word.len().saturating_sub(3)..], TRIGGER_WEIGHT * rarity);
    }
    counts
}

/// The shortest word from `state` to each pair of input and output, with how rare the output is.
fn find_paths_to_outputs<K: Kind>(analysis: &Analysis<'_, K>, state: StateId) -> impl Iterator<Item = (Word, f32)> {
    let (paths, mut seen) = (analysis.paths_from(state), FxHashSet::default());
    paths.order().iter().flat_map(|&source| analysis.groups_of(source)).filter_map(move |group| {
        let symbol = group.symbols[0];
        let is_first = seen.insert((symbol, analysis.machine.step(group.source, symbol).1));
        is_first.then(|| (Word::concat(&[&paths.word(group.source), &[symbol]]), power(group.same_output, -0.5)))
    })
}
