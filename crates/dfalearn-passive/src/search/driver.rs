//! The search loop for every kind of machine: beams of increasing width, each followed by refinement.

use dfalearn_core::rng::{self, Rng};
use dfalearn_core::{Alphabet, Control, Dfa, Model, Result, Stop};

use super::beam::{BeamResult, BeamShape, Cursor, run_beam};
use super::evidence::Evidence;
use super::openings::Openings;
use super::prior::Prior;
use super::refine::{Refinement, complete_links, refine};
use super::walker::{Hypothesis, Link, Walker};
use crate::merge::{Code, Engine, Move};
use crate::pool::WorkerPool;

/// Each beam is at most this many times as wide as the previous one.
const WIDENING_FACTOR: u64 = 4;

/// The maximum width, which bounds memory.
const MAX_WIDTH: u64 = 1 << 20;

/// The work that a beam may always do before it limits the states that it tries.
const MIN_BEAM_BUDGET: u64 = 500_000_000;

/// The margin in bits, per unit of width, within which hypotheses are kept. A wrong merge of two similar states can
/// lead by hundreds of bits for many moves.
const MARGIN_PER_WIDTH: f64 = 20.0;

/// Builds a machine from an engine and the output at each of its nodes or slots.
type ModelBuilder<'a> = &'a dyn Fn(&Engine, &dyn Fn(u32) -> Code) -> Result<Model>;

/// A [`Walker`] with any kind of evidence, so that only the inner loops are compiled for each kind.
pub(crate) trait AnyWalker {
    fn run_beam(&self, shape: BeamShape, budget: u64, control: &Control) -> BeamResult;

    /// See [`refine`].
    fn refine(&self, hypothesis: &mut Hypothesis, plan: Refinement, rng: &mut Rng, control: &Control) -> u64;

    /// See [`complete_links`].
    fn complete_links(&self, links: &[Link], control: &Control) -> (Hypothesis, u64);

    /// Returns the hypothesis that `moves` produce.
    fn score_moves(&mut self, moves: Vec<Move>) -> Hypothesis;

    /// Returns a copy with `prior` and no transition prior.
    fn clone_with_prior(&self, prior: Prior) -> Box<dyn AnyWalker>;

    fn extract_dfa(&mut self, moves: &[Move], alphabet: &Alphabet, stop: Option<Stop>) -> Result<Dfa>;

    fn extract_model(&mut self, moves: &[Move], build: ModelBuilder<'_>) -> Result<Model>;
}

impl<E: Evidence> AnyWalker for Walker<E> {
    fn run_beam(&self, shape: BeamShape, budget: u64, control: &Control) -> BeamResult {
        let mut pool = WorkerPool::new(Cursor::new(self.clone()), self.engine().graph().node_bound(), control);
        run_beam(&mut pool, shape, budget, control)
    }

    fn refine(&self, hypothesis: &mut Hypothesis, plan: Refinement, rng: &mut Rng, control: &Control) -> u64 {
        refine(self, hypothesis, plan, rng, control)
    }

    fn complete_links(&self, links: &[Link], control: &Control) -> (Hypothesis, u64) {
        complete_links(&mut WorkerPool::sequential(Cursor::new(self.clone())), links, control)
    }

    fn score_moves(&mut self, moves: Vec<Move>) -> Hypothesis {
        Hypothesis { score: self.with_moves(&moves, Self::score), moves }
    }

    fn clone_with_prior(&self, prior: Prior) -> Box<dyn AnyWalker> {
        Box::new(self.clone().with_prior(prior, None))
    }

    fn extract_dfa(&mut self, moves: &[Move], alphabet: &Alphabet, stop: Option<Stop>) -> Result<Dfa> {
        self.with_moves(moves, |walker| {
            walker.engine().to_dfa_with(alphabet, stop, &|node| walker.evidence().accepts(walker.engine(), node), None)
        })
    }

    fn extract_model(&mut self, moves: &[Move], build: ModelBuilder<'_>) -> Result<Model> {
        self.with_moves(moves, |walker| {
            build(walker.engine(), &|index| walker.evidence().output(walker.engine(), index))
        })
    }
}

/// The source of a hypothesis that may be refined.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Origin {
    Beam,
    Opening,
    /// It is the best so far.
    Incumbent,
}

/// The result of an attempt to generate a new hypothesis.
pub(crate) enum Proposal {
    Candidate(Hypothesis, Origin),
    /// This step has no new hypothesis.
    None,
    /// No wider search fits the budget.
    Exhausted,
}

/// The decisions of a search that depend on the kind of machine.
pub(crate) trait Policy {
    /// Generates the candidate of one step, usually with [`Driver::widen`].
    fn propose(&mut self, driver: &mut Driver<'_>) -> Proposal;

    /// Returns how to refine `candidate`, or `None` to leave it as it is.
    fn plan_refinement(
        &mut self,
        driver: &mut Driver<'_>,
        candidate: &Hypothesis,
        origin: Origin,
    ) -> Result<Option<Refinement>>;

    /// Is called after [`Driver::best`] has changed.
    fn on_improvement(&mut self, _driver: &mut Driver<'_>) -> Result<()> {
        Ok(())
    }

    /// Returns true if a step that moved the best score from `before` to `after` counts as idle.
    fn is_idle(&self, before: f64, after: f64) -> bool;
}

/// The state of one search.
pub(crate) struct Driver<'a> {
    pub(crate) walker: Box<dyn AnyWalker>,
    pub(crate) best: Hypothesis,
    /// The total work of beams and refinement.
    pub(crate) work: u64,
    pub(crate) step_count: u32,
    /// The number of consecutive idle steps.
    pub(crate) idle_steps: u32,
    pub(crate) is_exhausted: bool,
    control: &'a Control,
    /// See [`BeamShape::horizon`].
    horizon: usize,
    /// The width and the work of the last beam.
    last_beam: Option<(u64, u64)>,
    rng: Rng,
}

impl<'a> Driver<'a> {
    pub(crate) fn new(walker: Box<dyn AnyWalker>, horizon: usize, seed: u64, control: &'a Control) -> Self {
        let (best, work, step_count, idle_steps, is_exhausted, last_beam) = Default::default();
        let rng = rng::seeded(seed);
        Driver { walker, best, work, step_count, idle_steps, is_exhausted, control, horizon, last_beam, rng }
    }

    /// Sets the best hypothesis by a greedy pass, which limits the states that it tries after about `budget` work.
    pub(crate) fn run_greedy(&mut self, budget: u64) {
        if let Proposal::Candidate(hypothesis, _) = self.widen(budget) {
            self.best = hypothesis;
        }
    }

    /// Runs one step: refines a new candidate, except in the first step, and then the best hypothesis.
    pub(crate) fn advance(&mut self, policy: &mut dyn Policy) -> Result<()> {
        let previous_score = self.best.score;
        if self.step_count > 0 {
            match policy.propose(self) {
                _ if self.control.stopped().is_some() => return Ok(()),
                Proposal::Candidate(candidate, origin) => self.refine_and_keep(policy, candidate, origin)?,
                Proposal::None => {}
                Proposal::Exhausted => self.is_exhausted = true,
            }
        }
        self.refine_and_keep(policy, self.best.clone(), Origin::Incumbent)?;
        self.idle_steps = if policy.is_idle(previous_score, self.best.score) { self.idle_steps + 1 } else { 0 };
        self.step_count += 1;
        Ok(())
    }

    /// Refines `candidate` as `policy` plans, and keeps it if it is then the best.
    pub(crate) fn refine_and_keep(
        &mut self,
        policy: &mut dyn Policy,
        mut candidate: Hypothesis,
        origin: Origin,
    ) -> Result<()> {
        if let Some(plan) = policy.plan_refinement(self, &candidate, origin)? {
            self.work += self.walker.refine(&mut candidate, plan, &mut self.rng, self.control);
        }
        if candidate.score > self.best.score {
            self.best = candidate;
            policy.on_improvement(self)?;
        }
        Ok(())
    }

    /// Returns the width of the next beam, or `None` if `budget` does not allow a wider one than the last.
    pub(crate) fn compute_next_width(&self, budget: u64) -> Option<u64> {
        let Some((width, work)) = self.last_beam else { return Some(1) };
        let affordable = (width as f64 * budget as f64 / work.max(1) as f64) as u64;
        // One much wider final beam finds more than two slightly wider ones.
        let next = if affordable < width * WIDENING_FACTOR.pow(2) { affordable } else { width * WIDENING_FACTOR };
        Some(next.min(MAX_WIDTH)).filter(|&next| next > width)
    }

    /// Runs a wider beam than the last, if `budget` allows one.
    pub(crate) fn widen(&mut self, budget: u64) -> Proposal {
        let Some(width) = self.compute_next_width(budget) else { return Proposal::Exhausted };
        let margin = MARGIN_PER_WIDTH * width as f64;
        let shape = BeamShape { hypotheses: width as usize, margin, horizon: self.horizon };
        let BeamResult { found, work, was_full } =
            self.walker.run_beam(shape, budget.max(MIN_BEAM_BUDGET), self.control);
        self.last_beam = Some((if was_full { width } else { MAX_WIDTH }, work));
        self.work += work;
        Proposal::Candidate(found, Origin::Beam)
    }

    /// Searches `openings` for between `min_work` and `max_work`, and completes the best opening if it is new.
    pub(crate) fn widen_openings(&mut self, openings: &mut Openings, min_work: u64, max_work: u64) -> Proposal {
        let work_before = openings.work();
        let Some(links) = openings.widen(min_work, max_work, self.control) else { return Proposal::Exhausted };
        let (candidate, work) = links.map(|links| self.walker.complete_links(links, self.control)).unzip();
        self.work += openings.work() - work_before + work.unwrap_or(0);
        candidate.map_or(Proposal::None, |candidate| Proposal::Candidate(candidate, Origin::Opening))
    }

    pub(crate) fn last_beam_work(&self) -> u64 {
        self.last_beam.map_or(0, |(_, work)| work)
    }
}
