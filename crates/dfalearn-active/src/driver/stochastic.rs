//! Learns a system: as a deterministic machine with its minority outputs or, if it is random, as a stochastic one.

use dfalearn_core::message::Message;
use dfalearn_core::rng;
use dfalearn_core::{Guarantee, Learned, Model, ModelKind, Report, Result, Stop};
use dfalearn_mdp::{Explorer, Graph, learn_graph};

use super::minorities::Observations;
use super::{Backend, Driver, SystemBackend};
use crate::note::QueryNote;
use crate::oracle::{Flow, Interrupt};

/// The resets and steps of the first round. Each later round doubles the total.
const FIRST_ROUND_COST: usize = 2000;

/// Unless it has a budget, sampling ends once the model's expected error is this small.
const TARGET_ERROR: f64 = 0.005;

/// It must also have cost this many times as much as the last new state did.
const CONFIRMATION_FACTOR: usize = 8;

impl<'a> Driver<'a, SystemBackend<'a>> {
    /// Learns the kind of model that the options name. By default that is deterministic, unless the system is random.
    pub(crate) fn learn_any_kind(self) -> Result<Learned<Model>> {
        if self.options.kind == Some(ModelKind::StochasticMealy) {
            let has_budget = self.options.max_steps.is_some();
            return self.learn_stochastic(has_budget, None);
        }
        let may_be_random = self.options.kind.is_none();
        let (driver, outcome) = self.run(|driver| match driver.attempt_counting() {
            Err(Interrupt::Random(_)) if may_be_random => Ok(None),
            Ok((_, model, Some(observations))) if may_be_random && observations.is_random(&model) => Ok(None),
            outcome => outcome.map(Some),
        })?;
        let Some((guarantee, model, observations)) = outcome else {
            return driver.learn_stochastic(false, Some(QueryNote::RandomSystem.into()));
        };
        let Learned { model, mut report } = driver.finish(model, guarantee)?;
        let model = match observations {
            Some(observations) => observations.attach(model, &mut report)?,
            None => model,
        };
        Ok(Learned { model, report })
    }

    /// Learns a deterministic machine, and counts the logged outputs on it.
    fn attempt_counting(&mut self) -> Flow<(Guarantee, Model, Option<Observations>)> {
        let guarantee = self.attempt_learning()?;
        let model = self.backend.to_model(self.hypothesis())?;
        // The tests have found no error in a complete model, but an incomplete one has errors that are no faults.
        let is_complete = !matches!(guarantee, Guarantee::Incomplete(_));
        let is_counted = is_complete || self.backend.store().is_unreliable();
        let (counter, seed) = (&mut self.backend.oracle().inner.counter, self.options.membership.seed);
        let observations = if is_counted { Observations::collect(counter, &model, seed)? } else { None };
        Ok((guarantee, model, observations))
    }

    /// Learns a stochastic Mealy machine from the runs so far and from new ones. If it `has_budget`, all steps are used.
    fn learn_stochastic(self, has_budget: bool, note: Option<Message>) -> Result<Learned<Model>> {
        let (mut driver, (graph, stop)) = self.run(|driver| driver.attempt_sampling(has_budget))?;
        let stop = stop.filter(|stop| !(has_budget && matches!(stop, Stop::StepLimit(_))));
        let guarantee = stop.map_or(Guarantee::Estimated, Guarantee::Incomplete);
        let (mut report, cache) =
            (Report::new(dfalearn_mdp::ALGORITHM, guarantee, driver.started), &driver.backend.oracle().inner);
        let counter = &cache.counter;
        (report.resets, report.steps) = counter.steps.as_deref().map(|steps| (steps.resets, steps.steps)).unzip();
        report.notes.extend(note);
        cache.add_to_report(&mut report);
        graph.add_to_report(counter.alphabet.len(), &mut report);
        Ok(Learned { model: graph.to_machine(&counter.alphabet, counter.output_names.names())?.into(), report })
    }

    /// Alternates between learning the graph and sampling its least certain transitions.
    fn attempt_sampling(&mut self, has_budget: bool) -> Flow<(Graph, Option<Stop>)> {
        let (cache, mut rng) = (&mut self.backend.oracle().inner, rng::stream(self.options.membership.seed, 2));
        let (control, input_count) = (cache.counter.control, cache.counter.alphabet.len());
        let max_states = self.options.max_states.unwrap_or(dfalearn_mdp::DEFAULT_MAX_STATES);
        let mut cached_cost = cache.begin_sampling()?;
        let (mut graph, mut stop, mut max_state_count, mut cost_at_last_state) = (Graph::default(), None, 0, 0);
        loop {
            let log = &cache.counter.log;
            let (learned, learner_stop) = learn_graph(log, graph.clone(), max_states, control);
            if let Some(interruption) = control.stopped() {
                graph.recount(log);
                return Ok((graph, Some(interruption)));
            }
            graph = learned;
            if cached_cost > 0 && graph.differs_after(log, cached_cost) {
                cache.discard_samples(std::mem::take(&mut cached_cost))?;
                (graph, max_state_count) = (Graph::default(), 0);
                continue;
            }
            if graph.state_count() > max_state_count {
                (max_state_count, cost_at_last_state) = (graph.state_count(), log.cost());
            }
            // Like any guarantee, this one needs live steps.
            let factor = if cached_cost > 0 { 2 } else { CONFIRMATION_FACTOR };
            let is_confirmed = log.cost() >= factor * cost_at_last_state.max(FIRST_ROUND_COST);
            let is_precise = is_confirmed && graph.estimate_error(input_count) <= TARGET_ERROR;
            if learner_stop.or(stop).is_some() || (is_precise && !has_budget) || input_count == 0 {
                return Ok((graph, learner_stop.or(stop)));
            }
            // A last round that adds little would only repeat the time of learning.
            let is_last =
                has_budget && self.options.max_steps.is_some_and(|limit| limit < 3 * cache.counter.step_count());
            let end_cost = FIRST_ROUND_COST.max(if is_last { 4 } else { 2 } * log.cost());
            match cache.sample_runs(Explorer::new(graph.clone(), input_count, &mut rng), end_cost) {
                Err(Interrupt::Stopped(limit)) => stop = Some(limit),
                outcome => outcome?,
            }
        }
    }
}
