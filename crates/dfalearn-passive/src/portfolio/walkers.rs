//! The walkers for each kind of evidence about a DFA, with their priors, and single greedy passes with them.

use dfalearn_core::{Control, Dfa, Sample};

use super::tuning::*;
use crate::merge::Engine;
use crate::search::evidence::{Evidence, NoisyLabels, TraceModel, Traces};
use crate::search::{AnyWalker, EXPECTED_MAX_STATES, Prior, UNIFORM_CONCENTRATION, Walker};

/// Returns about the largest number of states that the labels of `sample` can identify.
fn estimate_capacity(sample: &Sample) -> f64 {
    let words = sample.len() as f64 + 2.0;
    words / words.log2()
}

pub(super) fn create_label_prior(sample: &Sample) -> Prior {
    Prior::new(UNIFORM_CONCENTRATION, 4.0 * estimate_capacity(sample))
}

pub(super) fn compute_label_horizon(sample: &Sample) -> usize {
    LABEL_HORIZON.min(20 + (0.22 * estimate_capacity(sample)) as usize)
}

pub(super) fn create_label_walker<E: Evidence>(sample: &Sample, engine: Engine, evidence: E) -> Walker<E> {
    Walker::new(engine, sample.alphabet().len(), evidence, create_label_prior(sample))
}

pub(super) fn create_trace_walker(sample: &Sample, engine: Engine, model: TraceModel) -> Walker<Traces> {
    let traces = Traces::new(sample, &engine, model);
    Walker::new(engine, sample.alphabet().len(), traces, Prior::new(SKEWED_CONCENTRATION, EXPECTED_MAX_STATES))
}

/// Returns the model of one greedy pass, if it ends within `budget`. Subtracts its work from `budget`.
fn run_greedy<E: Evidence>(mut walker: Walker<E>, sample: &Sample, budget: &mut u64, control: &Control) -> Option<Dfa> {
    walker.finish_greedily(budget, false, control)?;
    walker.extract_dfa(&[], sample.alphabet(), None).ok()
}

/// [`run_greedy`] on the evidence of traces.
pub(super) fn run_greedy_traces(sample: &Sample, budget: &mut u64, control: &Control) -> Option<Dfa> {
    run_greedy(create_trace_walker(sample, Engine::new(sample), TRACE_MODELS[0]), sample, budget, control)
}

/// [`run_greedy`] on the evidence of noisy labels.
pub(super) fn run_greedy_noisy_labels(sample: &Sample, budget: &mut u64, control: &Control) -> Option<Dfa> {
    let engine = Engine::new(sample);
    let votes = NoisyLabels::new(sample, &engine, INITIAL_NOISE_RATE);
    run_greedy(create_label_walker(sample, engine, votes), sample, budget, control)
}
