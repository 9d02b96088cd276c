//! The inputs of the verdict and of cross-validation, for a Mealy or Moore machine.

use dfalearn_core::automaton::AnyMachine;
use dfalearn_core::sample::{OutputSample, Trace};
use dfalearn_core::{Model, ModelKind, Result, StateId, Verdict};

use super::cross_validation::Dataset;
use super::estimate::{DEFAULT_EXPONENT, PathSupport, Tiers, memorised_fraction};
use super::evaluation::{Evaluation, Outcome};
use crate::description::GraphCode;

/// The only class of traces with several outputs. Such a trace is right if all its outputs are.
const WHOLE_TRACE_CLASS: &str = "whole";

/// The factor by which each further trace reduces the probability that a transition is wrong. With 1/2, a model of a
/// broker was trusted that was wrong on 16% of new traces.
const UNCERTAINTY_DECAY: f64 = 2.0 / 3.0;

/// This many traces reduce that probability to about 1%.
const SUFFICIENT_SUPPORT: u32 = 12;

impl Dataset for OutputSample {
    type Model = Model;

    /// The classes are the labels if every row is a labelled word.
    fn evaluate(&self, model: &Model) -> Evaluation {
        let mut by_label = self.kind() == ModelKind::Moore;
        if by_label {
            self.for_each(|trace| by_label &= trace.outputs.len() == 1);
        }
        let (machine, mut outcomes) = (model.machine(), Vec::new());
        self.for_each_distinct(|trace, count| {
            let class = if by_label { trace.outputs[0].index() as u32 } else { 0 };
            outcomes.push(Outcome { class, count, is_wrong: !produces_outputs(machine, trace) });
        });
        let class_names = if by_label { self.output_alphabet().names() } else { &[WHOLE_TRACE_CLASS.to_owned()] };
        Evaluation::new(class_names, outcomes, &[])
    }

    fn select(&self, keep: &dyn Fn(usize) -> bool) -> Result<Self> {
        self.part(keep)
    }

    fn count_states(model: &Model) -> usize {
        model.state_count()
    }
}

/// Returns true if `machine`, which has the alphabets of the sample, produces every output of `trace`.
fn produces_outputs(machine: &dyn AnyMachine, trace: Trace<'_>) -> bool {
    let steps = trace.inputs.iter().scan(StateId::INITIAL, |state, &input| {
        let output;
        (*state, output) = machine.step(*state, input);
        Some(output)
    });
    let outputs = std::iter::once(machine.state_output(StateId::INITIAL)).chain(steps);
    outputs.skip(trace.first_observed()).zip(trace.outputs).all(|(actual, &expected)| actual == Some(expected))
}

/// The number of distinct traces that exercise each element of a machine: each transition, then each state's output.
pub(crate) struct Coverage<'a> {
    sample: &'a OutputSample,
    model: &'a Model,
    trace_counts: Vec<u32>,
    /// The number of distinct traces, and the number of inputs in them.
    pub(crate) trace_count: usize,
    pub(crate) symbol_count: usize,
}

/// Visits the index in [`Coverage::trace_counts`] of each element that `trace` exercises.
fn for_each_element(machine: &dyn AnyMachine, trace: Trace<'_>, mut visit: impl FnMut(usize)) {
    let (table, mut state) = (machine.table(), StateId::INITIAL);
    let first_state_output = if machine.kind() == ModelKind::Mealy { usize::MAX } else { trace.first_observed() };
    for step in 0..=trace.inputs.len() {
        if step >= first_state_output {
            visit(table.targets().len() + state.index());
        }
        if let Some(&input) = trace.inputs.get(step) {
            visit(state.index() * table.symbol_count() + input.index());
            state = table.next(state, input);
        }
    }
}

impl<'a> Coverage<'a> {
    pub(crate) fn new(sample: &'a OutputSample, model: &'a Model) -> Self {
        let machine = model.machine();
        let element_count = machine.table().targets().len() + machine.table().state_count();
        let (mut trace_counts, mut last_traces) = (vec![0; element_count], vec![0; element_count]);
        let (mut trace_count, mut symbol_count) = (0, 0);
        sample.for_each_distinct(|trace, _| {
            (trace_count, symbol_count) = (trace_count + 1, symbol_count + trace.inputs.len());
            for_each_element(machine, trace, |element| {
                trace_counts[element] +=
                    u32::from(std::mem::replace(&mut last_traces[element], trace_count) != trace_count);
            });
        });
        Coverage { sample, model, trace_counts, trace_count, symbol_count }
    }

    /// Returns the number of distinct traces that take each transition.
    pub(crate) fn edge_counts(&self) -> &[u32] {
        &self.trace_counts[..self.model.machine().table().targets().len()]
    }

    /// Returns true if every exercised element has sufficient support. A wrong merge causes elements with little
    /// support, so a search would then have nothing to repair.
    pub(crate) fn is_sufficient(&self) -> bool {
        self.trace_counts.iter().all(|&count| count == 0 || count >= SUFFICIENT_SUPPORT)
    }

    /// Returns the verdict on the model. The sample's `output_count` outputs take `output_bits` with no model.
    pub(crate) fn estimate_verdict(&self, output_count: usize, output_bits: f64) -> Verdict {
        let (machine, edge_counts) = (self.model.machine(), self.edge_counts());
        let graph = GraphCode::new(machine.table(), |edge| edge_counts[edge] > 0);
        let count_known_outputs = |state| match machine.kind() {
            ModelKind::Mealy => {
                machine.alphabet().symbols().filter(|&input| machine.step(state, input).1.is_some()).count()
            }
            _ => usize::from(machine.state_output(state).is_some()),
        };
        let known_outputs: usize = machine.table().states().map(count_known_outputs).sum();
        let model_bits = graph.bits() + known_outputs as f64 * output_bits / output_count.max(1) as f64;
        let ratio = if machine.output_alphabet().len() > 1 { model_bits / output_bits.max(1e-9) } else { 0.0 };

        let (tiers, mut paths) =
            (Tiers::new(edge_counts, graph.iterate_edge_bits()), Vec::with_capacity(self.trace_count));
        self.sample.for_each_distinct(|trace, _| {
            let (mut min_support, mut tier) = (u32::MAX, tiers.last());
            for_each_element(machine, trace, |element| {
                min_support = min_support.min(self.trace_counts[element]);
                tier = tier.min(tiers.by_edge.get(element).copied().unwrap_or(u32::MAX));
            });
            let loss_probability = UNCERTAINTY_DECAY.powf(f64::from(min_support) - 1.0) as f32;
            paths.push(PathSupport { tier, loss_probability });
        });
        let evaluation = self.sample.evaluate(self.model);
        let memorised = vec![memorised_fraction(ratio, DEFAULT_EXPONENT); evaluation.class_count()];
        Verdict::new(tiers.estimate_rates(evaluation, &paths, &memorised, DEFAULT_EXPONENT), model_bits, output_bits)
    }
}

#[cfg(test)]
mod tests {
    use dfalearn_core::Control;
    use dfalearn_core::sample::{OutputSampleBuilder, SampleBuilder};

    use super::*;

    #[test]
    fn repeats_do_not_make_the_support_of_a_rare_transition_sufficient() {
        let is_sufficient = |traces_with_b: usize| {
            let mut builder = OutputSampleBuilder::new(ModelKind::Mealy, SampleBuilder::new());
            for length in (0..50).chain(0..50) {
                let last = if length < traces_with_b { "b" } else { "a" };
                let inputs = [vec!["a"; length], vec![last]].concat();
                builder.push_names(&inputs, &inputs).unwrap();
            }
            let sample = builder.build().unwrap();
            let model = crate::OutputLearner::default().learn(&sample, &Control::new()).unwrap().model;
            Coverage::new(&sample, &model).is_sufficient()
        };
        assert_eq!([0, 1, 11, 12].map(is_sufficient), [true, false, false, true]);
    }
}
