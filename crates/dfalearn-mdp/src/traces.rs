//! Learns a stochastic Mealy machine from recorded traces.

use std::time::Instant;

use dfalearn_core::sample::OutputSample;
use dfalearn_core::{Control, Error, Guarantee, Learned, ModelKind, Report, Result, StochasticMealy};

use crate::diagnostics::{MdpError, MdpNote};
use crate::graph::Graph;
use crate::learner::learn_graph;
use crate::run_log::RunLog;

/// The name of the learner in reports.
pub const ALGORITHM: &str = "likelihood";

/// The default limit on states. The time of learning grows with their square.
pub const DEFAULT_MAX_STATES: usize = 2000;

/// Learns a stochastic Mealy machine from the traces in `sample`, each of which starts in the initial state.
///
/// # Errors
///
/// [`MdpError::MissingOutputs`] if `sample` is for a Moore machine.
pub fn learn_from_traces(sample: &OutputSample, control: &Control) -> Result<Learned<StochasticMealy>> {
    if sample.kind() == ModelKind::Moore {
        return Err(Error::input(MdpError::MissingOutputs));
    }
    let (started, mut log) = (Instant::now(), RunLog::default());
    sample.for_each(|trace| {
        log.start_run();
        trace.inputs.iter().zip(trace.outputs).for_each(|(&input, &output)| log.push(input, output));
    });
    let (graph, stop) = learn_graph(&log, Graph::default(), DEFAULT_MAX_STATES, control);
    let model = graph.to_machine(sample.alphabet(), sample.output_alphabet().names())?;
    let mut report = Report::new(ALGORITHM, stop.map_or(Guarantee::Estimated, Guarantee::Incomplete), started);
    report.notes.extend_from_slice(sample.notes());
    graph.add_to_report(sample.alphabet().len(), &mut report);
    Ok(Learned { model, report })
}

impl Graph {
    /// Adds the [expected error](Self::estimate_error) and the number of unobserved transitions to `report`.
    pub fn add_to_report(&self, input_count: usize, report: &mut Report) {
        let error = self.estimate_error(input_count);
        report.expected_error = Some(error);
        report.add_note(MdpNote::ExpectedError { error });
        let count = (self.states.len() * input_count - self.cells().count()) as u64;
        report.notes.extend((count > 0).then(|| MdpNote::UnobservedTransitions { count }.into()));
    }
}
