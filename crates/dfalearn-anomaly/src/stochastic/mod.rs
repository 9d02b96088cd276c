//! Learns a probabilistic DFA from positive words.

mod baum_welch;
mod goodness_of_fit;
mod merge;
mod mixture;
mod summary_automata;
mod topology;

use std::time::Instant;

use crate::error::{EstimatorError, EstimatorNote};
use dfalearn_core::automaton::Stochastic;
use dfalearn_core::{Control, Error, Guarantee, Learned, ModelKind, Report, Result, Sample, limits};
use dfalearn_passive::{Algorithm, SearchOptions};
use mixture::fit_hidden_states;
pub(crate) use topology::{Topology, choose_topology};

/// Learns the probabilities of words from the positive ones of `sample`, repeats included.
///
/// At an effort of 0 that is one greedy pass of merges. Otherwise a sample that no DFA fits may also get hidden states.
///
/// # Errors
///
/// [`EstimatorError::NoPositiveWords`], or an error past the [limits].
pub fn learn_stochastic(sample: &Sample, search: &SearchOptions, control: &Control) -> Result<Learned<Stochastic>> {
    let start_time = Instant::now();
    let mut weights = get_positive_counts(sample, ModelKind::Stochastic)?;
    let positive_counts = Vec::from_iter(weights.iter().copied().filter(|&count| count > 0));
    let copy_count = dfalearn_passive::estimate_copy_count(positive_counts.into_iter());
    weights.iter_mut().for_each(|weight| *weight = weight.div_ceil(copy_count));
    let pdfa = Stochastic::from(choose_topology(sample, &weights, control)?.1);
    let hidden = fit_hidden_states(sample, &weights, pdfa.frequencies(), search, control)?;
    let model = pdfa.with_hidden(hidden)?;
    let mut report = build_report(sample, copy_count, control, start_time);
    report.notes.extend(model.hidden().map(|hidden| {
        EstimatorNote::HiddenStates { state_count: hidden.starts.len(), percent: 100.0 * hidden.fraction }.into()
    }));
    Ok(Learned { model, report })
}

/// Returns how often each distinct word of `sample` is positive, or an error if it cannot give a model of `kind`.
pub(super) fn get_positive_counts(sample: &Sample, kind: ModelKind) -> Result<Vec<u32>> {
    if sample.count(true) == 0 {
        return Err(Error::input(EstimatorError::NoPositiveWords { kind }));
    }
    if sample.alphabet().len() > limits::MAX_COUNTED_SYMBOLS {
        return Err(Error::limit(format!("symbols in a {}", kind.noun()), limits::MAX_COUNTED_SYMBOLS));
    }
    Ok(sample.endings().iter().map(|ending| if ending.label { ending.count } else { 0 }).collect())
}

/// Returns the report on a model of the positive words of `sample`, whose counts were divided by `copy_count`.
pub(super) fn build_report(sample: &Sample, copy_count: u32, control: &Control, start_time: Instant) -> Report {
    let guarantee = control.stopped().map_or(Guarantee::Estimated, Guarantee::Incomplete);
    let mut report = Report::new(Algorithm::Auto.name(), guarantee, start_time);
    report.notes.extend_from_slice(sample.notes());
    let count = sample.count(false);
    report.notes.extend((count > 0).then(|| EstimatorNote::NegativeWordsIgnored { count }.into()));
    report.notes.extend((copy_count > 1).then(|| EstimatorNote::CopiedRows { copy_count }.into()));
    report
}
