//! A prior over transitions: each is likely to have the output and target of similar earlier ones.
//!
//! In a real protocol, an input that gives an error in one state mostly gives it in others, and each time stays put or
//! leads to the same sink. A new state differs little from the one that leads to it. The weights are those under
//! which real protocol models are likeliest: 1.3 bits for a target, and 1.5 for an output.

use std::sync::Arc;

use crate::merge::{Blue, Code, Engine, Red};
use dfalearn_core::Symbol;

/// The weight of an earlier transition's target, against 1 for the plain prior, if it has the same output and: the same
/// input; the same source; the same input, from the source's parent. Last, the parent's if its output is another.
const TARGET_WEIGHTS: [f64; 4] = [0.75, 2.8, 3.2, 0.4];

/// The weight of an earlier transition's output, if it has: the same input; the same source; the parent's input.
const OUTPUT_WEIGHTS: [f64; 3] = [0.33, 0.6, 1.8];

/// Earlier transitions of one group are not independent, so the weight of each falls as these powers of their number.
const TARGET_DAMPING: f64 = 0.4;
const OUTPUT_DAMPING: f64 = 0.2;

/// The maximum number of earlier transitions per group, which bounds the time for a large machine.
const MAX_HISTORY: usize = 128;

#[derive(Clone, Copy, Debug)]
struct Transition {
    source: Red,
    output: Option<Symbol>,
    target: Red,
}

#[derive(Clone, Debug)]
pub(crate) struct TransitionPrior {
    outputs: Arc<[Option<Symbol>]>,
    bits: Arc<[f64]>,
    by_input: Vec<Vec<Transition>>,
    by_source: Vec<Vec<Transition>>,
    /// The source and the input of each move.
    decided: Vec<(Red, Symbol)>,
    /// For each state, the one from which it was first reached.
    parents: Vec<Red>,
    /// For the current transition: the weight of each target.
    weights: Vec<f64>,
    /// The term common to all its moves: the log ratio of its output's probability under this prior to that under the
    /// evidence, minus the log of the total weight.
    common_bits: f64,
}

impl TransitionPrior {
    /// Roughly the time to weigh a transition, in nanoseconds.
    pub(super) const COST: u64 = 400;

    /// Creates the prior from the number of `inputs`, and the output and the surprisal of each code.
    pub(crate) fn new(inputs: usize, outputs: Arc<[Option<Symbol>]>, bits: Arc<[f64]>) -> Self {
        TransitionPrior {
            outputs,
            bits,
            by_input: vec![Vec::new(); inputs],
            by_source: Vec::new(),
            decided: Vec::new(),
            parents: vec![Red::MAX],
            weights: Vec::new(),
            common_bits: 0.0,
        }
    }

    /// Returns the value of `gain` for comparing moves. Similar states share sinks and successors, below which every
    /// output matches, so the first matches are the most informative. The score of a hypothesis has the full gain.
    pub(super) fn damp_gain(gain: f64) -> f64 {
        const SCALE: f64 = 15.0;
        if gain > 0.0 { SCALE * (gain / SCALE).ln_1p() } else { gain }
    }

    /// Makes the transition into `blue`, whose output is `code`, the current one, and computes its weights.
    pub(super) fn compute_weights(&mut self, engine: &Engine, blue: Blue, code: Code) {
        let (source, input) = (engine.parent(blue), engine.graph().symbol(engine.slot(blue)));
        self.by_source.resize_with(self.by_source.len().max(source as usize + 1), Vec::new);
        let [of_input, of_source] = [&self.by_input[input.index()], &self.by_source[source as usize]]
            .map(|earlier| &earlier[earlier.len().saturating_sub(MAX_HISTORY)..]);
        let of_parent = of_input.iter().find(|earlier| earlier.source == self.parents[source as usize]);
        let groups = [of_input, of_source, of_parent.map(std::slice::from_ref).unwrap_or_default()];

        let (output, surprisal) = (self.outputs[code as usize], self.bits[code as usize]);
        let (mut for_output, mut for_any_output, mut for_any_target) = ((-surprisal).exp2(), 1.0, 1.0);
        self.weights.clear();
        self.weights.resize(engine.red_count() as usize, 0.0);
        let mut add = |earlier: &Transition, weight: f64| {
            self.weights[if earlier.target == earlier.source { source } else { earlier.target } as usize] += weight;
            for_any_target += weight;
        };
        for (group, earlier) in groups.into_iter().enumerate().filter(|(_, earlier)| !earlier.is_empty()) {
            let matching = earlier.iter().filter(|earlier| earlier.output == output);
            let (all, same) = (earlier.len() as f64, matching.clone().count() as f64);
            let unit_weight = OUTPUT_WEIGHTS[group] * all.powf(-OUTPUT_DAMPING);
            (for_output, for_any_output) = (for_output + unit_weight * same, for_any_output + unit_weight * all);
            let unit_weight = TARGET_WEIGHTS[group] * same.powf(-TARGET_DAMPING);
            matching.for_each(|earlier| add(earlier, unit_weight));
        }
        if let Some(earlier) = of_parent.filter(|earlier| earlier.output != output) {
            add(earlier, TARGET_WEIGHTS[3]);
        }
        self.common_bits = (for_output / for_any_output / for_any_target).log2() + surprisal;
    }

    /// Returns the bits to add to a move on the current transition, to `target` or else a new state, whose log
    /// probability without this prior is `base_bits`.
    pub(super) fn bits(&self, target: Option<Red>, base_bits: f64) -> f64 {
        let weight = target.map_or(0.0, |red| self.weights[red as usize]);
        self.common_bits + if weight == 0.0 { 0.0 } else { (1.0 + weight * (-base_bits).exp2()).log2() }
    }

    /// Records the `target` of the current transition, before the move is applied.
    pub(super) fn assign_target(&mut self, engine: &Engine, blue: Blue, code: Code, target: Red) {
        let (source, input) = (engine.parent(blue), engine.graph().symbol(engine.slot(blue)));
        let transition = Transition { source, output: self.outputs[code as usize], target };
        self.by_input[input.index()].push(transition);
        self.by_source[source as usize].push(transition);
        self.decided.push((source, input));
        self.parents.truncate(engine.red_count() as usize);
        self.parents.push(source);
    }

    /// Keeps the first `moves` decisions.
    pub(super) fn undo(&mut self, moves: usize) {
        for (source, input) in self.decided.drain(moves..) {
            self.by_input[input.index()].pop();
            self.by_source[source as usize].pop();
        }
    }
}
