//! The test priorities of edges and inputs, from the structure of the hypothesis and the faults found so far.

use rand::RngExt;
use rustc_hash::{FxHashMap, FxHashSet};

use super::analysis::{Analysis, EdgeGroup};
use dfalearn_core::automaton::{Edge, Kind};
use dfalearn_core::rng::Rng;
use dfalearn_core::{StateId, Symbol, Word};

/// The weight of an edge, relative to one between two live states. A step that seems to be ignored often sets a flag.
const LOOP_WEIGHT: f32 = 2.2;
const INTO_SINK_WEIGHT: f32 = 0.4;
const INSIDE_SINK_WEIGHT: f32 = 0.12;

/// The approximate number of steps that a test takes after it has reached its edge.
pub(super) const TEST_STEPS: usize = 4;

/// The weight of a fault, relative to the next one.
const DECAY: f32 = 0.75;

/// A counterexample, reduced to the wrong edge and a suffix that reveals it.
pub(super) struct Fault {
    edge: Edge,
    /// A shortest word to the edge, its input, and the suffix.
    pub(super) word: Word,
    pub(super) suffix_length: usize,
    /// The state that the wrong hypothesis was in before each input of `word`.
    pub(super) states: Vec<StateId>,
}

impl Fault {
    /// `states` are those of the refuted hypothesis on `word`. Comparing it with the `refined` one costs no query.
    pub(super) fn new<K: Kind>(word: &[Symbol], states: &[StateId], refined: &Analysis<'_, K>) -> Option<Self> {
        let last = |index: usize| refined.machine.run(states[index], &word[index..]).last();
        let index = (0..word.len()).rev().find(|&index| last(index) == last(0))?;
        let edge = Edge { source: states[index], symbol: word[index] };
        let old_target = *states.get(index + 1)?;
        let suffix = refined.separating_word(refined.next(edge.source, edge.symbol), old_target)?;
        let head = Word::concat(&[&refined.access(edge.source), &[edge.symbol]]);
        let states = refined.states_on(StateId::INITIAL, &head).chain(refined.states_on(old_target, &suffix)).collect();
        Some(Fault { edge, word: Word::concat(&[&head, &suffix]), suffix_length: suffix.len(), states })
    }
}

/// Cumulative weights, for weighted sampling of an index.
pub(super) struct WeightedIndex(Vec<f32>);

impl WeightedIndex {
    pub(super) fn new(weights: impl Iterator<Item = f32>) -> Self {
        let add = |total: &mut f32, weight| {
            *total += weight;
            Some(*total)
        };
        WeightedIndex(weights.scan(0.0, add).collect())
    }

    pub(super) fn sample(&self, rng: &mut Rng) -> usize {
        let point = rng.random::<f32>() * self.0[self.0.len() - 1];
        self.0.partition_point(|&total| total <= point).min(self.0.len() - 1)
    }
}

/// Computes a power with the same result on every platform.
pub(super) fn power(sample_accepted: usize, exponent: f32) -> f32 {
    if sample_accepted == 1 { 1.0 } else { libm::powf(sample_accepted as f32, exponent) }
}

/// The weighted indexes are over the edge groups of the [`Analysis`].
pub(super) struct Priorities {
    /// For each edge group, the weight of each of its edges, before the weight of the input is applied.
    groups: Vec<f32>,
    /// For each input, how much an edge gains from earlier faults on that input.
    input_weights: Vec<f32>,
    /// For each input, how likely it is to show a fault: its outputs vary, or it has shown one before.
    pub(super) discrimination: Vec<f32>,
    pub(super) starts: WeightedIndex,
    pub(super) rare_outputs: WeightedIndex,
    pub(super) rare_effects: WeightedIndex,
}

impl Priorities {
    pub(super) fn new<K: Kind>(analysis: &Analysis<'_, K>, faults: &[Fault]) -> Self {
        let (machine, symbols) = (analysis.machine, analysis.symbol_count());
        let (mut input_weights, mut endings) = (vec![1.0f32; symbols], vec![1; symbols]);
        let (mut by_output, mut weight) = (FxHashMap::default(), 1.0);
        for Fault { edge, word, .. } in faults.iter().rev() {
            input_weights[edge.symbol.index()] += weight;
            *by_output.entry(machine.step(edge.source, edge.symbol).1).or_insert(1.0f32) += weight;
            endings[word[word.len() - 1].index()] += 1;
            weight *= DECAY;
        }
        input_weights.iter_mut().for_each(|input_weights| *input_weights = input_weights.sqrt());

        let mut outputs = vec![FxHashSet::default(); symbols];
        for group in analysis.groups.iter().filter(|group| K::ON_EDGES && analysis.is_live(group.source)) {
            let output = machine.step(group.source, group.symbols[0]).1;
            group.symbols.iter().for_each(|symbol| _ = outputs[symbol.index()].insert(output));
        }
        let discrimination =
            outputs.iter().zip(endings).map(|(seen, ends)| power(seen.len().max(1), 0.7) * power(ends, 0.45));

        let base_weight = |group: &EdgeGroup| {
            let kind = match [group.source, group.target].map(|state| analysis.is_live(state)) {
                [false, _] => INSIDE_SINK_WEIGHT,
                [_, false] => INTO_SINK_WEIGHT,
                _ if group.source == group.target => LOOP_WEIGHT,
                _ => 1.0,
            };
            let faults = by_output.get(&machine.step(group.source, group.symbols[0]).1);
            // Edges that are equivalent are likely to be right or wrong together.
            let redundancy = power(group.symbols.len(), 0.5) * power(group.same_effect, 0.4);
            kind * faults.map_or(1.0, |&faults| libm::cbrtf(faults)) / redundancy
        };
        let groups: Vec<_> = analysis.groups.iter().map(base_weight).collect();
        let total = |group: &EdgeGroup| group.symbols.iter().map(|symbol| input_weights[symbol.index()]).sum::<f32>();
        Priorities {
            starts: WeightedIndex::new(
                analysis.groups.iter().zip(&groups).map(|(group, base_weight)| base_weight * total(group)),
            ),
            rare_outputs: WeightedIndex::new(analysis.groups.iter().map(|group| 1.0 / group.same_output as f32)),
            rare_effects: WeightedIndex::new(analysis.groups.iter().map(|group| 1.0 / group.same_effect as f32)),
            discrimination: discrimination.collect(),
            groups,
            input_weights,
        }
    }

    /// Returns the weight of the edge on `symbol` in the edge group at index `group`.
    pub(super) fn of_edge(&self, group: usize, symbol: Symbol) -> f32 {
        self.groups[group] * self.input_weights[symbol.index()]
    }
}
