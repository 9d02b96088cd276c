//! Beam searches for a DFA under each kind of evidence, and the policy that widens and refines them.

use std::cell::LazyCell;
use std::rc::Rc;

use dfalearn_core::Result;

use super::task::{DfaStep, Fit, Method, Task};
use super::tuning::*;
use super::walkers::{compute_label_horizon, create_label_prior, create_label_walker, create_trace_walker};
use crate::merge::{Engine, Move};
use crate::scheduler::{Generator, Step};
use crate::search::evidence::{Labels, NoisyLabels};
use crate::search::{
    AnyWalker, Driver, Hypothesis, Openings, Origin, Policy, Proposal, REFINEMENT_TEMPERATURE, Refinement,
};

type LazyOpenings<'a> = LazyCell<Openings, Box<dyn FnOnce() -> Openings + 'a>>;

/// A search under one kind of evidence.
pub(super) struct BeamSearch<'a> {
    driver: Driver<'a>,
    policy: DfaPolicy<'a>,
    budget: u64,
    /// Whether the search starts again at a lower error rate once it has ended.
    should_restart: bool,
}

struct DfaPolicy<'a> {
    task: &'a Task<'a>,
    /// The model of the driver's best hypothesis.
    best: Rc<Fit>,
    /// A faster search among the first moves, if the sample suits one.
    openings: Option<LazyOpenings<'a>>,
    /// The budget of the current step, and the driver's work at its start.
    step_budget: u64,
    work_before_step: u64,
    /// Replaces the refinement budget that is derived from those.
    refinement_budget: Option<u64>,
}

impl DfaPolicy<'_> {
    fn create_fit(&self, walker: &mut dyn AnyWalker, hypothesis: &Hypothesis) -> Result<Fit> {
        let model = walker.extract_dfa(&hypothesis.moves, self.task.sample.alphabet(), None)?;
        Ok(self.task.create_fit(model, self.best.method.clone()))
    }
}

impl Policy for DfaPolicy<'_> {
    /// Runs a wider beam or, while no model is worth refining, mostly a wider search among openings.
    fn propose(&mut self, driver: &mut Driver<'_>) -> Proposal {
        if self.best.compresses() && driver.last_beam_work() >= MAX_WIDENING_WORK {
            return Proposal::None;
        }
        // An eighth of the budget is reserved for refinement.
        let budget = self.step_budget / 8 * 7;
        let is_stalled =
            self.best.scored.description().ratio() > MAX_REFINABLE_RATIO && driver.last_beam_work() > OPENING_THRESHOLD;
        let Some(openings) = self.openings.as_mut().filter(|_| is_stalled) else { return driver.widen(budget) };
        let min_work = (OPENING_WORK_FACTOR * driver.last_beam_work()).saturating_sub(openings.work());
        if min_work == 0 && driver.compute_next_width(budget / OPENING_WORK_FACTOR).is_some() {
            return driver.widen(budget / OPENING_WORK_FACTOR);
        }
        driver.widen_openings(openings, min_work, budget)
    }

    fn plan_refinement(
        &mut self,
        driver: &mut Driver<'_>,
        candidate: &Hypothesis,
        origin: Origin,
    ) -> Result<Option<Refinement>> {
        let description = self.create_fit(&mut *driver.walker, candidate)?.scored.description();
        // A few wrong merges in a mostly correct opening add so many states that its ratio is no guide.
        let openings = self.openings.as_ref().and_then(LazyCell::get);
        let has_good_opening = openings.is_some_and(|openings| openings.best_score() > NEAR_MISS_BITS);
        let is_near_miss = has_good_opening && origin != Origin::Beam && !self.best.compresses();
        let remaining = self.step_budget.saturating_sub(driver.work - self.work_before_step);
        let budget = match driver.is_exhausted {
            true => self.step_budget,
            false => remaining.min(self.step_budget / 8 + driver.work) / 2,
        };
        Ok((is_near_miss || description.ratio() <= MAX_REFINABLE_RATIO).then(|| Refinement {
            budget: self.refinement_budget.unwrap_or(budget),
            stall_limit: (16 + 4 * description.uncertain_edges as u64) << driver.idle_steps.min(8),
            temperature: if is_near_miss { REFINEMENT_TEMPERATURE } else { 0.0 },
        }))
    }

    fn on_improvement(&mut self, driver: &mut Driver<'_>) -> Result<()> {
        self.best = self.create_fit(&mut *driver.walker, &driver.best)?.into();
        Ok(())
    }

    fn is_idle(&self, before: f64, after: f64) -> bool {
        after <= before + PROGRESS_BITS
    }
}

impl<'a> BeamSearch<'a> {
    fn new(task: &'a Task<'a>, mut driver: Driver<'a>, method: Method, budget: u64) -> Result<Self> {
        let model = driver.walker.extract_dfa(&driver.best.moves, task.sample.alphabet(), task.control.stopped())?;
        let (best, (openings, step_budget, work_before_step, refinement_budget)) =
            (task.create_fit(model, method).into(), Default::default());
        let policy = DfaPolicy { task, best, openings, step_budget, work_before_step, refinement_budget };
        Ok(BeamSearch { driver, policy, budget, should_restart: false })
    }

    /// Starts from the hypothesis of `moves`, or else from a greedy pass.
    pub(super) fn on_labels(task: &'a Task<'a>, moves: Option<Vec<Move>>, budget: u64) -> Result<Self> {
        let Task { sample, options, control, .. } = *task;
        let (engine, horizon) = (Engine::new(sample), compute_label_horizon(sample));
        let labels = Labels::new(sample, &engine);
        let mut driver =
            Driver::new(Box::new(create_label_walker(sample, engine, labels)), horizon, options.seed, control);
        match moves {
            Some(moves) => driver.best = driver.walker.score_moves(moves),
            None => driver.run_greedy(budget / 8),
        }
        let mut search = Self::new(task, driver, Method::Labels, budget)?;
        if sample.alphabet().len() <= OPENING_SYMBOLS && sample.prefixes().len() <= OPENING_PREFIXES {
            let horizon = (OPENING_HORIZON * horizon as f64) as usize;
            let create_openings = move || Openings::new(sample, create_label_prior(sample), horizon);
            search.policy.openings = Some(LazyOpenings::new(Box::new(create_openings)));
        }
        Ok(search)
    }

    /// Starts from a greedy pass. `error_rate` is the assumed fraction of wrong labels.
    pub(super) fn on_noisy_labels(task: &'a Task<'a>, error_rate: f64, budget: u64) -> Result<Self> {
        let Task { sample, options, control, .. } = *task;
        let engine = Engine::new(sample);
        let votes = NoisyLabels::new(sample, &engine, error_rate);
        let walker = Box::new(create_label_walker(sample, engine, votes));
        let mut driver = Driver::new(walker, compute_label_horizon(sample), options.seed, control);
        driver.run_greedy(task.budget / 2);
        Self::new(task, driver, Method::NoisyLabels, budget)
    }

    /// Starts from the hypothesis of `moves`, under the trace model that gives it the highest likelihood.
    pub(super) fn on_traces(task: &'a Task<'a>, moves: Vec<Move>, budget: u64) -> Result<Self> {
        let Task { sample, options, control, .. } = *task;
        let (engine, mut best) = (Engine::new(sample), None::<(f64, Driver<'_>)>);
        for model in TRACE_MODELS {
            control.check()?;
            let walker = create_trace_walker(sample, engine.clone(), model);
            let tree_bits = walker.evidence().tree_bits();
            let mut driver = Driver::new(Box::new(walker), TRACE_HORIZON, options.seed, control);
            driver.best = driver.walker.score_moves(moves.clone());
            let bits = driver.best.score + tree_bits;
            best = best.filter(|best| best.0 >= bits).or(Some((bits, driver)));
        }
        Self::new(task, best.expect("there are trace models").1, Method::Traces, budget)
    }

    /// Enables the restart, if the sample is small enough for it to afford a wide beam.
    pub(super) fn with_restart(self) -> Self {
        BeamSearch { should_restart: RESTART_WIDTH * self.driver.work <= RESTART_WORK, ..self }
    }

    pub(super) fn best(&self) -> &Fit {
        &self.policy.best
    }

    /// Returns the fraction of labels that the best model contradicts, within the bounds that the evidence allows.
    pub(super) fn compute_error_rate(&self) -> f64 {
        (1.0 - self.policy.task.sample.score(&self.best().scored.model).accuracy()).clamp(0.005, 0.3)
    }

    /// Returns the best model and the work past `previous_work`, with the next step unless the search has ended.
    pub(super) fn into_step(self, previous_work: u64) -> DfaStep<'a> {
        let (best, driver) = (self.best(), &self.driver);
        let stall_limit = if best.scored.description().has_few_uncertain_edges() { 1 } else { IDLE_STEPS };
        let has_converged = best.has_conclusive_traces() || (best.compresses() && driver.idle_steps >= stall_limit);
        let (work, candidate) =
            (driver.work - previous_work, self.policy.task.create_candidate(self.policy.best.clone()));
        let next = if driver.work >= self.budget {
            None
        } else if has_converged || driver.is_exhausted {
            (self.should_restart && best.scored.labels.has_errors)
                .then(|| Generator::new(0, |max_work, _| self.restart(max_work)))
        } else {
            Some(Generator::new(0, |max_work, _| self.advance(max_work)))
        };
        Step { work, candidate: Some(candidate), next }
    }

    fn advance(mut self, max_work: u64) -> Result<DfaStep<'a>> {
        let previous_work = self.driver.work;
        self.policy.task.control.progress("searching", previous_work, Some(self.budget));
        self.policy.step_budget = max_work.min(self.budget - previous_work);
        self.policy.work_before_step = previous_work;
        self.driver.advance(&mut self.policy)?;
        Ok(self.into_step(previous_work))
    }

    /// Searches again at a lower error rate, widening the beam even without progress.
    fn restart(self, max_work: u64) -> Result<DfaStep<'a>> {
        let (task, budget) = (self.policy.task, RESTART_WORK.min(max_work).min(self.budget - self.driver.work));
        let BeamSearch { mut driver, mut policy, .. } =
            Self::on_noisy_labels(task, RESTART_NOISE_FRACTION * self.compute_error_rate(), budget)?;
        policy.refinement_budget = Some(budget / 16);
        while let Proposal::Candidate(candidate, origin) = driver.widen(budget.saturating_sub(driver.work))
            && task.control.stopped().is_none()
        {
            driver.refine_and_keep(&mut policy, candidate, origin)?;
        }
        let candidate = (policy.best.savings() > self.best().savings()).then(|| task.create_candidate(policy.best));
        Ok(Step { work: driver.work, candidate, next: None })
    }
}
