//! Chooses the inputs of a random system, so that its runs go to the transitions that are least certain.

use dfalearn_core::Symbol;
use dfalearn_core::rng::Rng;
use rand::RngExt;

use crate::graph::{Graph, Transition};
use crate::run_log::Step;

/// The error of a model is averaged over this many uniformly random inputs.
const HORIZON: usize = 20;

/// The discount of later rewards.
const DISCOUNT: f64 = 0.9;

/// A run ends after this many steps, plus two for each state.
const BASE_RUN_LENGTH: usize = 40;

/// The fraction of inputs that are uniformly random, since the graph may be wrong.
const RANDOM_INPUT_PROBABILITY: f64 = 0.2;

/// The `n`th occurrence of a transition is followed by a random suffix with probability `SUFFIX_RATE / sqrt(n)`.
/// Those suffixes verify its target.
const SUFFIX_RATE: f64 = 3.0;

/// The mean length of a random suffix.
const MEAN_SUFFIX_LENGTH: f64 = 6.0;

/// A transition with one output is sampled as if its outputs had this deviation, since another one may be rare.
const MIN_DEVIATION: f64 = 0.03;

impl Graph {
    /// For each state, the fraction of the steps that start there, over [`HORIZON`] uniformly random inputs.
    fn compute_visit_weights(&self, input_count: usize) -> Vec<f64> {
        let (mut weights, mut current) = (vec![0.0; self.states.len()], vec![0.0; self.states.len()]);
        current[0] = 1.0;
        for _ in 0..HORIZON {
            let mut next = vec![0.0; self.states.len()];
            for (state, row) in self.states.iter().enumerate() {
                weights[state] += current[state] / HORIZON as f64;
                for cell in row.chunk_by(|left, right| left.step.input == right.step.input) {
                    for (target, probability) in list_targets(cell) {
                        next[target] += current[state] * probability / input_count as f64;
                    }
                }
            }
            current = next;
        }
        weights
    }

    /// Returns the expected total variation between the next output of the model and of the system, averaged over 20
    /// uniformly random inputs. It assumes that the graph is right.
    pub fn estimate_error(&self, input_count: usize) -> f64 {
        let compute_error = |state, input| {
            let (cell, (total, deviation)) = (self.cell(state, input), summarize(self.cell(state, input)));
            // Good and Turing's estimate of the outputs that were never seen.
            let unseen = cell.iter().filter(|transition| transition.count == 1).count() as f64 / total;
            if cell.is_empty() { 1.0 } else { (deviation / total.sqrt() + unseen).min(1.0) }
        };
        let weights = self.compute_visit_weights(input_count).into_iter().enumerate();
        let errors = weights.flat_map(|(state, weight)| {
            (0..input_count).map(move |input| weight * compute_error(state, Symbol::new(input)) / input_count as f64)
        });
        errors.sum()
    }
}

/// Returns the count of `cell`, and the factor on `1 / sqrt(count)` in the expected total variation of its estimate.
fn summarize(cell: &[Transition]) -> (f64, f64) {
    let total: f64 = cell.iter().map(|transition| f64::from(transition.count)).sum();
    let probabilities = cell.iter().map(|transition| f64::from(transition.count) / total);
    (total, probabilities.map(|probability| (probability * (1.0 - probability) / std::f64::consts::TAU).sqrt()).sum())
}

/// Returns the known targets of `cell`, with their probabilities.
fn list_targets(cell: &[Transition]) -> impl Iterator<Item = (usize, f64)> {
    let total: f64 = cell.iter().map(|transition| f64::from(transition.count)).sum();
    cell.iter().filter_map(move |transition| Some((transition.target?, f64::from(transition.count) / total)))
}

/// A policy that maximises the discounted reduction of the model's error, by value iteration on its graph.
pub struct Explorer<'r> {
    graph: Graph,
    input_count: usize,
    rng: &'r mut Rng,
    /// How much the error of each state matters.
    weights: Vec<f64>,
    values: Vec<f64>,
    /// For each state, the best input, or `None` for a reset.
    policy: Vec<Option<Symbol>>,
    steps_until_update: usize,
    /// It is `None` after a transition whose target is unknown.
    state: Option<usize>,
    run_length: usize,
    is_in_suffix: bool,
}

impl<'r> Explorer<'r> {
    /// Creates a policy for a system that has just been reset, and whose runs so far gave `graph`.
    pub fn new(graph: Graph, input_count: usize, rng: &'r mut Rng) -> Self {
        let state_count = graph.states.len();
        let mut weights = graph.compute_visit_weights(input_count);
        // A state that random inputs seldom reach must be learned too.
        weights.iter_mut().for_each(|weight| *weight += 0.1 / state_count as f64);
        Explorer {
            graph,
            input_count,
            rng,
            weights,
            values: vec![0.0; state_count],
            policy: vec![None; state_count],
            steps_until_update: 0,
            state: Some(0),
            run_length: 0,
            is_in_suffix: false,
        }
    }

    /// The number of states in its graph.
    pub fn state_count(&self) -> usize {
        self.graph.state_count()
    }

    /// Returns the next input, or `None` if the system must be reset. After an input, call [`Self::record_step`].
    pub fn choose_input(&mut self) -> Option<Symbol> {
        if self.steps_until_update == 0 {
            self.update_policy();
        }
        self.steps_until_update -= 1;
        let planned = self.state.and_then(|state| self.policy[state]);
        let is_random = self.is_in_suffix
            || (planned.is_none() && self.run_length == 0)
            || (planned.is_some() && self.rng.random_bool(RANDOM_INPUT_PROBABILITY));
        let input = match is_random && self.input_count > 0 {
            true => Some(Symbol::new(self.rng.random_range(0..self.input_count))),
            false => planned,
        };
        let input = input.filter(|_| self.run_length < BASE_RUN_LENGTH + 2 * self.graph.states.len());
        if input.is_none() {
            (self.state, self.run_length, self.is_in_suffix) = (Some(0), 0, false);
        }
        input
    }

    /// Records that `input` gave `output`.
    pub fn record_step(&mut self, input: Symbol, output: Symbol) {
        self.run_length += 1;
        self.is_in_suffix &= !self.rng.random_bool(1.0 / MEAN_SUFFIX_LENGTH);
        if let Some(state) = self.state {
            let transition = self.graph.count_step(state, Step { input, output });
            let probability = (SUFFIX_RATE / f64::from(transition.count).sqrt()).min(1.0);
            self.state = transition.target;
            self.is_in_suffix |= self.rng.random_bool(probability) || self.state.is_none();
        }
    }

    /// Performs some sweeps of value iteration, from the previous values, with the current counts.
    fn update_policy(&mut self) {
        const SWEEP_COUNT: usize = 4;
        for state in (0..SWEEP_COUNT).flat_map(|_| (0..self.graph.states.len()).rev()) {
            let reset_value = DISCOUNT * self.values[0];
            let (mut best, mut sum) = ((0.0, None), 0.0);
            for input in (0..self.input_count).map(Symbol::new) {
                let cell = self.graph.cell(state, input);
                let (total, deviation) = summarize(cell);
                // The derivative of the error with respect to the count.
                let error = (deviation + MIN_DEVIATION) / (total + 1.0).sqrt() + 1.0 / (total + 1.0);
                let future: f64 =
                    list_targets(cell).map(|(target, probability)| probability * self.values[target]).sum();
                let value = self.weights[state] * error / (total + 1.0) + DISCOUNT * future;
                best = if value > best.0 { (value, Some(input)) } else { best };
                sum += value;
            }
            let value = best.0 + RANDOM_INPUT_PROBABILITY * (sum / self.input_count.max(1) as f64 - best.0);
            (self.values[state], self.policy[state]) =
                if state == 0 || value >= reset_value { (value, best.1) } else { (reset_value, None) };
        }
        self.steps_until_update = (self.graph.states.len() * self.input_count).max(50);
    }
}
