//! Runs independent generators of candidates, cheapest step first, and returns the candidate with the lowest score.
//!
//! Work is counted in units of about a nanosecond. It never comes from a clock, so results are reproducible.

use dfalearn_core::{Control, Error, Result};

use crate::error::PassiveError;

/// The work of a search at an effort of 1.
pub(crate) const FULL_BUDGET: f64 = 32e9;

/// A generator whose candidate is not competitive gets one part of the work in this many, since an early candidate
/// can rank generators wrongly.
const TRAILING_DIVISOR: u64 = 32;

/// A candidate is not competitive if its score is over this multiple of the best score.
const MAX_SCORE_FACTOR: f64 = 2.0;

/// A candidate with a lower score than this needs no repair if it is [`Support::Sufficient`]. Any other candidate
/// leaves its competitors at least the budget of this score.
pub(crate) const GOOD_SCORE: f64 = 0.3;

/// How well the sample supports a candidate, apart from its score.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Support {
    /// It contradicts labels, or few words take many of its transitions.
    Partial,
    Sufficient,
    /// It is the result whatever its score, as the model of RPNI on a characteristic sample is.
    Conclusive,
}

/// A model with its score.
pub(crate) struct Candidate<Model> {
    pub(crate) model: Model,
    /// The bits of the model and of its errors, as a fraction of the bits that it explains. It is near 0 for a short
    /// explanation, 1 or more for a memorised sample, and infinite for a model that must not be returned.
    pub(crate) score: f64,
    pub(crate) support: Support,
}

/// The next step of a search for a model. It shares no mutable state with other generators.
pub(crate) struct Generator<'a, Model> {
    /// The least work that the step needs.
    min_work: u64,
    run: Box<StepFunction<'a, Model>>,
}

type StepFunction<'a, Model> = dyn FnOnce(u64, Option<&Model>) -> Result<Step<'a, Model>> + 'a;

impl<'a, Model> Generator<'a, Model> {
    /// `run` takes the work that it may do, and the best model of any generator so far.
    pub(crate) fn new(min_work: u64, run: impl FnOnce(u64, Option<&Model>) -> Result<Step<'a, Model>> + 'a) -> Self {
        Generator { min_work, run: Box::new(run) }
    }
}

/// The result of running a [`Generator`].
pub(crate) struct Step<'a, Model> {
    pub(crate) work: u64,
    /// It replaces the candidate of the earlier steps.
    pub(crate) candidate: Option<Candidate<Model>>,
    /// `None` if further steps are not expected to improve the score.
    pub(crate) next: Option<Generator<'a, Model>>,
}

impl<Model> Default for Step<'_, Model> {
    fn default() -> Self {
        Step { work: 0, candidate: None, next: None }
    }
}

impl<Model> Step<'_, Model> {
    fn get_score(&self) -> f64 {
        self.candidate.as_ref().map_or(f64::INFINITY, |candidate| candidate.score)
    }
}

/// Returns the part of `budget` that is worth spending on improving a candidate with `score`. The more data supports
/// each of its bits, the less likely it is to be wrong.
pub(crate) fn scale_budget(budget: u64, score: f64) -> u64 {
    (budget as f64 * score.min(1.0).powi(4)) as u64
}

/// Runs `generators` until none has a step that is worth its work. Returns the best model and the total work.
///
/// `get_budget` maps the best score and the work done to the total budget. Steps run past that budget, or after a
/// stop, only until there is a model.
pub(crate) fn run_generators<Model>(
    generators: Vec<Generator<'_, Model>>,
    get_budget: &dyn Fn(f64, u64) -> u64,
    control: &Control,
) -> Result<(Model, u64)> {
    // For each generator, the sum of its steps so far.
    let mut states = Vec::from_iter(generators.into_iter().map(|first| Step { next: Some(first), ..Step::default() }));
    let (mut best, mut total_work, mut last_error) = (None::<usize>, 0, None);
    while best.is_none() || control.stopped().is_none() {
        let budget = get_budget(best.map_or(f64::INFINITY, |best| states[best].get_score()), total_work);
        let Some((index, max_work)) = select_step(&states, best, budget) else { break };
        let generator = states[index].next.take();
        let best_model = best.and_then(|best| states[best].candidate.as_ref()).map(|candidate| &candidate.model);
        let result = generator.map_or_else(|| Ok(Step::default()), |generator| (generator.run)(max_work, best_model));
        // After an error, another generator may still have a model that is within the limits.
        let Step { work, candidate, next } = result.map_err(|error| last_error = Some(error)).unwrap_or_default();
        total_work += work;
        if let Some(Candidate { model, support: Support::Conclusive, .. }) = candidate {
            return Ok((model, total_work));
        }
        let state = &mut states[index];
        let next = next.filter(|_| control.stopped().is_none());
        *state = Step { work: state.work + work, candidate: candidate.or(state.candidate.take()), next };
        let scores = states.iter().map(Step::get_score).enumerate().filter(|(_, score)| score.is_finite());
        best = scores.min_by(|left, right| left.1.total_cmp(&right.1)).map(|(index, _)| index);
    }
    match best.and_then(|best| states.swap_remove(best).candidate) {
        Some(candidate) => Ok((candidate.model, total_work)),
        None => Err(last_error.unwrap_or_else(|| Error::input(PassiveError::NoApplicableMethod))),
    }
}

/// Returns the index of the generator to run next, with the work that its step may do.
///
/// The generator of the `best` candidate may use the whole `budget`, and each other one a part that falls with the
/// best score. Of those that can afford a step, the one that will have done the least work goes first.
fn select_step<Model>(states: &[Step<'_, Model>], best: Option<usize>, budget: u64) -> Option<(usize, u64)> {
    let (best_score, competitor_budget) = match best.and_then(|best| states[best].candidate.as_ref()) {
        Some(&Candidate { score, support: Support::Partial, .. }) => {
            (score, scale_budget(budget, score.max(GOOD_SCORE)))
        }
        Some(&Candidate { score, .. }) => (score, scale_budget(budget, score)),
        None => (f64::INFINITY, budget),
    };
    let remaining_work = budget.saturating_sub(states.iter().map(|state| state.work).sum());
    // Once some model compresses the sample, one that memorises it is not competitive either.
    let max_score = if best_score < 1.0 { (MAX_SCORE_FACTOR * best_score).min(1.0) } else { f64::INFINITY };
    let unfinished = states.iter().filter(|state| state.next.is_some());
    let leading_score = unfinished.map(Step::get_score).fold(max_score, f64::min);
    let steps = states.iter().enumerate().filter_map(|(index, state)| {
        let is_trailing = state.candidate.as_ref().is_some_and(|candidate| candidate.score > leading_score);
        let divisor = if is_trailing { TRAILING_DIVISOR } else { 1 };
        let own_budget = if Some(index) == best { budget } else { competitor_budget / divisor };
        let max_work = own_budget.saturating_sub(state.work).min(remaining_work);
        let min_work = state.next.as_ref()?.min_work;
        (min_work < max_work || best.is_none()).then_some(((state.work + min_work) * divisor, index, max_work))
    });
    steps.min().map(|(_, index, max_work)| (index, max_work))
}
