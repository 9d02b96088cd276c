//! The generators that merge states: by RPNI, and on the evidence of labels, of noisy labels and of traces.

use std::rc::Rc;

use dfalearn_core::Result;

use super::beam_search::BeamSearch;
use super::task::{DfaGenerator, DfaStep, Method, Task};
use super::tuning::*;
use super::walkers::create_trace_walker;
use crate::merge::edsm::BlueFringe;
use crate::merge::{Engine, Move, rpni};
use crate::scheduler::{GOOD_SCORE, Generator, Step, Support, scale_budget};
use crate::search::AnyWalker;
use crate::search::evidence::{Evidence, Labels};

/// Runs EDSM in steps that double its work, and then beam searches from its result. The first step suffices for a
/// dense sample.
pub(super) fn create_edsm_generator<'a>(task: &'a Task<'a>) -> DfaGenerator<'a> {
    Generator::new(0, |max_work, _| match task.is_edsm_unaffordable() {
        true => Ok(Step::default()),
        false => advance_edsm(task, BlueFringe::new(Engine::new(task.sample), task.control), max_work),
    })
}

fn advance_edsm<'a>(task: &'a Task<'a>, mut run: BlueFringe, max_work: u64) -> Result<DfaStep<'a>> {
    let (previous_pairs, max_pairs) = (run.work(), task.get_greedy_budget() / Labels::PAIR_COST);
    let step_pairs = previous_pairs.min(max_work / Labels::PAIR_COST).max(max_pairs / EDSM_PROBE_DIVISOR);
    let stop = run.advance(max_pairs.min(previous_pairs + step_pairs), task.control);
    let work = (run.work() - previous_pairs) * Labels::PAIR_COST;
    if stop.is_none() && !run.is_finished() {
        let next = match run.work() > max_pairs {
            true => create_label_generator(task, None),
            false => Generator::new(work, move |max_work, _| advance_edsm(task, run, max_work)),
        };
        return Ok(Step { work, candidate: None, next: Some(next) });
    }
    let (engine, moves) = run.into_parts();
    let model = engine.to_dfa(task.sample.alphabet(), stop)?;
    drop(engine);
    let candidate = task.create_candidate(task.create_fit(model, Method::Edsm).into());
    let needs_search = candidate.score > GOOD_SCORE || candidate.support == Support::Partial;
    let next = needs_search.then(|| create_label_generator(task, Some((moves, candidate.score))));
    Ok(Step { work, candidate: Some(candidate), next })
}

/// Runs beam searches on the evidence of labels. They start from the moves in `start`, whose model has the given
/// score, or else from a greedy pass.
pub(super) fn create_label_generator<'a>(task: &'a Task<'a>, start: Option<(Vec<Move>, f64)>) -> DfaGenerator<'a> {
    Generator::new(task.get_pass_work(), move |_, _| {
        let (moves, score) = start.unzip();
        let Some(budget) = task.get_beam_budget(score.unwrap_or(f64::INFINITY)) else { return Ok(Step::default()) };
        Ok(BeamSearch::on_labels(task, moves, budget)?.into_step(0))
    })
}

/// Runs RPNI once. Past its budget it takes linear time, so it gives a model where other generators are too slow.
pub(super) fn create_rpni_generator<'a>(task: &'a Task<'a>) -> DfaGenerator<'a> {
    let Task { sample, control, .. } = *task;
    Generator::new(task.get_pass_work() * Labels::PAIR_COST, move |max_work, _| {
        // Where EDSM would not finish, RPNI is there only to fit the sample.
        let max_work = if task.is_edsm_unaffordable() { max_work.min(task.get_pass_work()) } else { max_work };
        let pairs = max_work / 3 / Labels::PAIR_COST;
        let rpni::RpniOutcome { model, stop, forced, work } = rpni::run(sample, Some(pairs), control)?;
        let mut candidate = task.create_candidate(task.create_fit(model, Method::Rpni).into());
        if forced && stop.is_none() && sample.positive_fraction() <= MAX_CHARACTERISTIC_POSITIVE_FRACTION {
            candidate.support = Support::Conclusive;
        }
        Ok(Step { work: work * Labels::PAIR_COST, candidate: Some(candidate), next: None })
    })
}

/// Makes a greedy pass on the evidence of traces, and then runs beam searches from its result. If the pattern of the
/// positive words says nothing about the labels, the pass is deferred until other generators have had their turn.
pub(super) fn create_trace_generator<'a>(task: &'a Task<'a>) -> DfaGenerator<'a> {
    Generator::new(task.get_pass_work(), move |max_work, _| {
        if task.has_informative_traces() {
            return run_trace_pass(task, max_work);
        }
        let deferred = Generator::new(task.get_greedy_budget(), |max_work, _| run_trace_pass(task, max_work));
        Ok(Step { next: (task.budget > 0).then_some(deferred), ..Step::default() })
    })
}

/// Unlike a search, this pass keeps neither copies of the tree nor an undo log.
fn run_trace_pass<'a>(task: &'a Task<'a>, max_work: u64) -> Result<DfaStep<'a>> {
    let Task { sample, control, .. } = *task;
    let mut walker = create_trace_walker(sample, Engine::new(sample), TRACE_MODELS[0]);
    let work = walker.finish_within(max_work.max(task.get_greedy_budget()) / 4, control);
    let (model, moves) = (walker.extract_dfa(&[], sample.alphabet(), control.stopped())?, walker.moves().to_vec());
    drop(walker);
    let fit = Rc::new(task.create_fit(model, Method::Traces));
    let candidate = task.create_candidate(fit.clone());
    let budget = match task.has_both_labels() {
        _ if fit.has_conclusive_traces() => 0,
        true => task.get_beam_budget(candidate.score).unwrap_or(0),
        // No negative word rules out a wrong merge. A STAMINA problem that scores 0.48 needs the whole budget.
        false if fit.compresses() => scale_budget(task.budget, 2.0 * candidate.score),
        // It explains little although many words take each transition, so the words are mostly random.
        false if candidate.support == Support::Sufficient => task.get_reduced_budget(),
        false => task.budget,
    };
    let start_search = move |_, _: Option<&_>| Ok(BeamSearch::on_traces(task, moves, budget - work)?.into_step(0));
    let next = (work < budget).then(|| Generator::new(task.get_pass_work(), start_search));
    Ok(Step { work, candidate: Some(candidate), next })
}

/// Makes a greedy pass that allows wrong labels, repeats it at the error rate that it finds, and then runs beam
/// searches. `min_work` is the estimate for the first step.
pub(super) fn create_noisy_generator<'a>(task: &'a Task<'a>, min_work: u64) -> DfaGenerator<'a> {
    Generator::new(min_work, |_, _| {
        let mut search = BeamSearch::on_noisy_labels(task, INITIAL_NOISE_RATE, task.budget)?;
        if search.best().compresses() && task.control.stopped().is_none() {
            let repeated = BeamSearch::on_noisy_labels(task, search.compute_error_rate(), task.budget)?;
            if repeated.best().savings() >= search.best().savings() {
                search = repeated;
            }
        }
        Ok(search.with_restart().into_step(0))
    })
}
