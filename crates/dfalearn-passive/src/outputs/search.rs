//! The search policy for Mealy and Moore machines.

use dfalearn_core::{Model, Result};

use super::codes::Codes;
use super::task::Task;

use crate::merge::edsm::BlueFringe;
use crate::merge::{Engine, Move, sum_subtrees};
use crate::options::SearchOptions;

use crate::search::evidence::{Evidence, NoisyOutputs, Outputs};
use crate::search::{
    AnyWalker, Driver, EXPECTED_MAX_STATES, Hypothesis, Origin, Policy, Prior, Proposal, REFINEMENT_TEMPERATURE,
    Refinement, TransitionPrior, UNIFORM_CONCENTRATION, Walker,
};
use crate::validation::transducer::Coverage;

/// The budget at an effort of 1: once a model compresses the sample, until one does, and if none can.
const BASE_BUDGET: f64 = 5e8;
const FULL_BUDGET: f64 = 1e10;
const INCOMPRESSIBLE_BUDGET: f64 = 5e7;

/// A sample whose outputs take fewer bits than this gets only a part of the full budget.
const FULL_BUDGET_BITS: f64 = 1000.0;

/// A model compresses a sample if it saves this fraction of the bits of the outputs.
const MIN_SAVED_FRACTION: f64 = 0.3;

/// A model that loses this fraction of them is not refined.
const MAX_LOST_FRACTION: f64 = 0.15;

/// The Dirichlet concentration of the prior, where a few states are the targets of most edges.
const SKEWED_CONCENTRATION: f64 = 2.0;

/// The approximate work of a greedy pass, per prefix.
const PASS_WORK_PER_PREFIX: u64 = 400;

/// The work per prefix that a greedy pass may always do before it limits the states that it tries.
const UNLIMITED_WORK_PER_PREFIX: u64 = 3000;

/// The pairs per prefix that EDSM may always fold.
const EDSM_PAIRS_PER_PREFIX: u64 = 100;

/// The number of moves after which a beam narrows.
const HORIZON: usize = 200;

/// The fraction of wrong outputs that the first search assumes.
const INITIAL_NOISE_RATE: f64 = 0.05;

struct OutputPolicy {
    /// The description length of the outputs with no model.
    output_bits: f64,
    /// The total budget once the best hypothesis compresses the sample, and until it does.
    base_budget: u64,
    full_budget: u64,
}

impl OutputPolicy {
    fn new(codes: &Codes, effort: f64) -> Self {
        let (output_bits, first_bits) = (codes.total_bits(), codes.first_occurrence_bits());
        let scaled_budget = FULL_BUDGET * (output_bits / FULL_BUDGET_BITS).min(1.0).powi(3);
        // Merges save only the bits of repeated outputs. The state that each distinct output needs costs about as much
        // again as its first occurrence, which is decisive only in a sample large enough for a long search.
        let fixed_bits = if scaled_budget > BASE_BUDGET { 2.0 * first_bits } else { first_bits };
        let is_compressible = output_bits - fixed_bits >= MIN_SAVED_FRACTION * output_bits;
        let budgets =
            if is_compressible { [BASE_BUDGET, scaled_budget.max(BASE_BUDGET)] } else { [INCOMPRESSIBLE_BUDGET; 2] };
        let [base_budget, full_budget] = budgets.map(|budget| (effort * budget) as u64);
        OutputPolicy { output_bits, base_budget, full_budget }
    }

    fn compresses(&self, score: f64) -> bool {
        score > MIN_SAVED_FRACTION * self.output_bits
    }

    fn get_total_budget(&self, driver: &Driver<'_>) -> u64 {
        if self.compresses(driver.best.score) { self.base_budget } else { self.full_budget }
    }

    fn get_remaining_budget(&self, driver: &Driver<'_>) -> u64 {
        self.get_total_budget(driver).saturating_sub(driver.work)
    }
}

impl Policy for OutputPolicy {
    fn propose(&mut self, driver: &mut Driver<'_>) -> Proposal {
        driver.widen(self.get_remaining_budget(driver) / 2)
    }

    /// Refines each hypothesis once, and the best one again with what remains after the last beam.
    fn plan_refinement(
        &mut self,
        driver: &mut Driver<'_>,
        candidate: &Hypothesis,
        origin: Origin,
    ) -> Result<Option<Refinement>> {
        let (remaining, stall_limit) = (self.get_remaining_budget(driver), 16 + 2 * candidate.moves.len() as u64);
        if driver.is_exhausted {
            return Ok(Some(Refinement {
                budget: remaining,
                stall_limit: 4 * stall_limit,
                temperature: REFINEMENT_TEMPERATURE,
            }));
        }
        let is_new = origin != Origin::Incumbent || driver.step_count == 0;
        let budget = remaining.min(BASE_BUDGET as u64 + driver.work) / 2;
        let plan = Refinement { budget, stall_limit, temperature: REFINEMENT_TEMPERATURE };
        Ok((is_new && candidate.score > -MAX_LOST_FRACTION * self.output_bits).then_some(plan))
    }

    fn is_idle(&self, before: f64, after: f64) -> bool {
        after < before + 1.0 && self.compresses(before)
    }
}

impl Task<'_> {
    pub(super) fn search(&self, options: &SearchOptions) -> Result<Model> {
        if !options.noise {
            return self.search_with(options, |_, outputs| outputs);
        }
        let votes = self.count_vote_leads();
        let with_noise =
            |rate| self.search_with(options, |engine, outputs| NoisyOutputs::new(engine, outputs, &votes, rate));
        let first = with_noise(INITIAL_NOISE_RATE)?;
        let rate = (1.0 - self.sample.score(&first, 0).steps.accuracy()).clamp(0.002, 0.3);
        let is_close = (0.5..2.0).contains(&(rate / INITIAL_NOISE_RATE));
        if is_close || self.control.stopped().is_some() {
            return Ok(first);
        }
        let second = with_noise(rate);
        if self.control.stopped().is_some() { Ok(first) } else { second }
    }

    /// Returns true if one greedy pass takes the whole budget.
    pub(super) fn exceeds_search_budget(&self, options: &SearchOptions) -> bool {
        PASS_WORK_PER_PREFIX * self.codes.by_node.len() as u64 > (options.effort.max(1.0) * BASE_BUDGET) as u64
    }

    /// For each of the engine's nodes, the rows that show its output less those that show another, and at least 1.
    fn count_vote_leads(&self) -> Vec<u32> {
        let labels = self.sample.labels();
        let mut leads = vec![0i32; labels.len()];
        self.sample.for_each_with_nodes(|trace, nodes| {
            for (&node, output) in nodes.iter().zip(trace.outputs) {
                leads[node as usize] += if labels[node as usize] == output.index() as u32 + 1 { 1 } else { -1 };
            }
        });
        let votes = leads.iter().zip(labels).map(|(&lead, &label)| if label == 0 { 0 } else { lead.max(1) as u32 });
        [0].into_iter().chain(votes).collect()
    }

    fn search_with<E: Evidence>(
        &self,
        options: &SearchOptions,
        evidence: impl Fn(&Engine, Outputs) -> E,
    ) -> Result<Model> {
        let Task { sample, codes, control } = self;
        let (engine, inputs) = (self.create_engine(), sample.alphabet().len());
        let observed = sum_subtrees(sample.words(), codes.by_node.iter().map(|&code| u32::from(code != 0)).collect());
        let evidence = evidence(&engine, Outputs::new(&engine, &observed, codes.bits.clone()));
        drop(observed);
        let (prior, transition_prior) = (
            Prior::new(SKEWED_CONCENTRATION, EXPECTED_MAX_STATES),
            TransitionPrior::new(inputs, codes.outputs.clone(), codes.bits.clone()),
        );
        let mut walker = Walker::new(engine, inputs, evidence, prior.clone()).with_prior(prior, Some(transition_prior));

        if !self.exceeds_search_budget(options) {
            return self.run_driver(Driver::new(Box::new(walker), HORIZON, options.seed, control), options);
        }
        let budget = (options.effort * FULL_BUDGET) as u64 + UNLIMITED_WORK_PER_PREFIX * codes.by_node.len() as u64;
        walker.finish_within(budget, control);
        self.extract_model(&mut walker, &[])
    }

    fn extract_model(&self, walker: &mut dyn AnyWalker, moves: &[Move]) -> Result<Model> {
        walker.extract_model(moves, &|engine, code| self.build_model(engine, self.control.stopped(), code))
    }

    /// Returns the moves of EDSM, if it ends within its budget. It does better where outputs say little about states.
    fn run_edsm(&self, options: &SearchOptions) -> Option<Vec<Move>> {
        let work = (options.effort * BASE_BUDGET / 4.0) as u64 / Outputs::PAIR_COST;
        let mut run = BlueFringe::new(self.create_engine(), self.control);
        run.advance(work + EDSM_PAIRS_PER_PREFIX * self.codes.by_node.len() as u64, self.control);
        run.is_finished().then(|| run.into_parts().1)
    }

    fn run_driver(&self, mut driver: Driver<'_>, options: &SearchOptions) -> Result<Model> {
        let mut policy = OutputPolicy::new(&self.codes, options.effort);
        driver.run_greedy(policy.full_budget);
        if !options.noise {
            let final_model = |driver: &mut Driver<'_>| {
                let model = self.extract_model(&mut *driver.walker, &driver.best.moves).ok()?;
                Coverage::new(self.sample, &model).is_sufficient().then_some(model)
            };
            if let Some(model) = final_model(&mut driver) {
                return Ok(model);
            }
            let edsm = self.run_edsm(options).map(|moves| driver.walker.score_moves(moves));
            if let Some(edsm) = edsm.filter(|edsm| edsm.score > driver.best.score) {
                driver.best = edsm;
                if let Some(model) = final_model(&mut driver) {
                    return Ok(model);
                }
            }
        }

        // In a random machine, targets are uniform and independent of similar transitions.
        let mut uniform = driver.walker.clone_with_prior(Prior::new(UNIFORM_CONCENTRATION, EXPECTED_MAX_STATES));
        let rescored = uniform.score_moves(driver.best.moves.clone());
        if rescored.score > driver.best.score {
            (driver.walker, driver.best) = (uniform, rescored);
        }

        // After two idle steps it ends, unless the next step would be the final refinement.
        while !driver.is_exhausted
            && self.control.stopped().is_none()
            && (driver.idle_steps < 2 || driver.compute_next_width(policy.get_remaining_budget(&driver) / 2).is_none())
        {
            let budget = policy.get_total_budget(&driver);
            self.control.progress("searching", driver.work.min(budget), Some(budget));
            driver.advance(&mut policy)?;
        }
        self.extract_model(&mut *driver.walker, &driver.best.moves)
    }
}
