//! Finds the most probable path of a run through a deterministic machine, where steps and resets may be faulty.
//!
//! After a lost or wrong reply the system is in the transition's target. After a lost request it is still in the source.
//! After a failed reset it is where the previous run ended. A minority output may also lead to any other state.

use dfalearn_core::Symbol;
use rustc_hash::FxHashMap;

use crate::run_log::Step;

/// The prior probability that an unexpected output leads neither to the transition's target nor to its source.
const JUMP_PROBABILITY: f64 = 0.02;

/// The prior probability that a reset has no effect.
const FAILED_RESET_PROBABILITY: f64 = 0.02;

/// The cost, in nats, of a step in a state that the machine lacks. It is below that of a fault.
const UNKNOWN_STATE_COST: f64 = 1.5;

/// Paths that cost this much more than the best one are dropped.
const BEAM_WIDTH: f64 = 25.0;

/// A deterministic machine whose outputs are numbered as in the log. A *slot* is the index of a transition.
pub(crate) struct Reference {
    pub input_count: usize,
    /// It is also the number of the unknown state.
    pub state_count: usize,
    /// The target and the output of each slot, unless they are unknown.
    pub transitions: Vec<Option<(usize, Symbol)>>,
}

impl Reference {
    /// Returns the slot of `state` on `input`, with its target and its output.
    pub fn step(&self, state: usize, input: Symbol) -> Option<(usize, usize, Symbol)> {
        let slot = state * self.input_count + input.index();
        self.transitions.get(slot).copied().flatten().map(|(target, output)| (slot, target, output))
    }
}

/// The probabilities of faults.
pub(crate) struct FaultModel {
    /// For each output, the probability that noise gives it at a step.
    pub output_rates: Vec<f64>,
    /// The probability that noise leaves the state as it was.
    pub stay_probability: f64,
    /// The probability of a slot, an output and a target that belong together.
    pub specific_rates: FxHashMap<(usize, Symbol, usize), f64>,
}

#[derive(Clone, Copy)]
struct PathEnd {
    state: usize,
    cost: f64,
    /// The index of the previous entry of its path.
    parent: usize,
}

impl FaultModel {
    /// Returns the state before each step of `run`, and then the last state. The run before ended in `previous_end`.
    pub fn align(&self, reference: &Reference, run: &[Step], previous_end: usize) -> Vec<usize> {
        let mut states = vec![0];
        let is_faultless = run.iter().all(|step| {
            let expected = reference.step(states[states.len() - 1], step.input);
            expected.filter(|expected| expected.2 == step.output).inspect(|expected| states.push(expected.1)).is_some()
        });
        if is_faultless { states } else { self.search_paths(reference, run, previous_end) }
    }

    /// The Viterbi algorithm, with a beam.
    fn search_paths(&self, reference: &Reference, run: &[Step], previous_end: usize) -> Vec<usize> {
        let failed_reset = PathEnd { state: previous_end, cost: -libm::log(FAILED_RESET_PROBABILITY), parent: 0 };
        let (mut entries, mut layer) = (vec![PathEnd { state: 0, cost: 0.0, parent: 0 }, failed_reset], 0..2);
        let (unknown, mut successors) = (reference.state_count, Vec::new());
        for step in run {
            for index in layer.clone() {
                let PathEnd { state, cost, .. } = entries[index];
                let mut add_successor =
                    |state, step_cost| successors.push(PathEnd { state, cost: cost + step_cost, parent: index });
                let Some((slot, target, output)) = reference.step(state, step.input) else {
                    add_successor(unknown, UNKNOWN_STATE_COST);
                    continue;
                };
                let rate = self.output_rates[step.output.index()];
                if output == step.output {
                    add_successor(target, 0.0);
                    add_successor(state, -libm::log(rate * self.stay_probability));
                    continue;
                }
                // Only the best path may jump, which keeps the search linear in the number of states.
                let jumps = if index == layer.start { 0..unknown + 1 } else { 0..0 };
                for next in jumps.chain([target, state]) {
                    let probability = JUMP_PROBABILITY / (unknown + 1) as f64
                        + if next == target { 1.0 - self.stay_probability } else { 0.0 }
                        + if next == state { self.stay_probability } else { 0.0 };
                    let specific = self.specific_rates.get(&(slot, step.output, next)).unwrap_or(&0.0);
                    add_successor(next, -libm::log(rate * probability + specific));
                }
            }
            successors.sort_by(|left, right| left.state.cmp(&right.state).then(left.cost.total_cmp(&right.cost)));
            successors.dedup_by_key(|entry| entry.state);
            successors.sort_by(|left, right| left.cost.total_cmp(&right.cost));
            let (start, max_cost) = (entries.len(), successors[0].cost + BEAM_WIDTH);
            entries.extend(successors.drain(..).take_while(|entry| entry.cost <= max_cost));
            layer = start..entries.len();
        }
        let path = std::iter::successors(Some(entries[layer.start]), |entry| Some(entries[entry.parent]));
        let mut states = Vec::from_iter(path.take(run.len() + 1).map(|entry| entry.state));
        states.reverse();
        states
    }
}
