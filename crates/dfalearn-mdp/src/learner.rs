//! Learns the graph of a stochastic Mealy machine from runs, by likelihood.
//!
//! The graph grows from its initial state, as in red-blue state merging. The undecided transition with the most
//! occurrences gets the state that best predicts what followed them, or a new state if all differ from that. Each
//! decision is then reviewed with all of the data, and a change is kept if it raises the posterior of the whole graph.

use dfalearn_core::{Control, Stop, Symbol};

use crate::evidence::{Evidence, log_rising_factorial};
use crate::graph::Graph;
use crate::run_log::RunLog;

/// The log odds, after the prior of the target, by which suffixes must differ from every state to get a new one.
const NEW_STATE_LOG_ODDS: f64 = 6.0;

/// The same for a new state to be tried in a review. It is lower, since the posterior of the whole graph then decides.
const PROPOSAL_LOG_ODDS: f64 = 4.5;

/// An improbable target lowers those odds by no more than this, so that a new state always needs evidence.
const MIN_LOG_PRIOR: f64 = -3.5;

/// A review that raises the log posterior by less than this is the last.
const MIN_REVIEW_GAIN: f64 = 3.0;

/// Each review compares every transition with every state.
const MAX_REVIEWS: usize = 3;

/// The reviews also end after this many changes have been tried, each of which takes a pass over the log.
const MAX_TRIALS: usize = 40;

/// A transition, as its source and its index in that state.
type TransitionId = (usize, usize);

struct GraphLearner<'a> {
    evidence: Evidence<'a>,
    max_states: usize,
    control: &'a Control,
    stop: Option<Stop>,
}

/// Learns the graph of `log`, or extends the `earlier` one if that fits better, with at most `max_states` states. At a limit, which is returned too, the remaining
/// transitions have unknown targets.
pub fn learn_graph(log: &RunLog, mut earlier: Graph, max_states: usize, control: &Control) -> (Graph, Option<Stop>) {
    let mut learner = GraphLearner { evidence: Evidence::new(log), max_states, control, stop: None };
    let (mut graph, mut trial_count) = (Graph::default(), 0);
    learner.complete_graph(&mut graph);
    for _ in 0..MAX_REVIEWS {
        if learner.stop.is_some() || !learner.review_decisions(&mut graph, &mut trial_count) {
            break;
        }
    }
    // A review cannot undo every decision that was made on little data, so the search above starts anew.
    if learner.stop.is_none() && earlier.states.len() > 1 {
        learner.complete_graph(&mut earlier);
        if learner.stop.take().is_none()
            && learner.compute_log_posterior(&earlier) > learner.compute_log_posterior(&graph)
        {
            graph = earlier;
        }
    }
    (graph, learner.stop)
}

impl Graph {
    /// Returns true if a state behaves differently in the first `cost` resets and steps of `log` and in the rest. The
    /// graph must have been learned from `log`.
    pub fn differs_after(&self, log: &RunLog, cost: usize) -> bool {
        let (evidence, mut earlier, mut later) = (Evidence::new(log), self.clone(), self.clone());
        earlier.count_runs(log, log.starts().filter(|&start| start as usize <= cost));
        later.count_runs(log, log.starts().filter(|&start| start as usize > cost));
        let separate = evidence.list_log_likelihoods(&earlier).zip(evidence.list_log_likelihoods(&later));
        let threshold = NEW_STATE_LOG_ODDS + libm::log(self.cells().count() as f64);
        separate
            .zip(evidence.list_log_likelihoods(self))
            .any(|((earlier, later), joint)| earlier + later - joint > threshold)
    }
}

impl GraphLearner<'_> {
    /// Counts the log on `graph`, and decides every transition that has no target.
    fn complete_graph(&mut self, graph: &mut Graph) {
        graph.recount(self.evidence.log);
        while self.stop.is_none() {
            let undecided = graph.transitions().filter(|(_, transition)| !transition.positions.is_empty());
            let Some(((source, index), _)) = undecided.min_by_key(|(_, transition)| !transition.count) else { break };
            let positions = &graph.states[source][index].positions;
            let target = self.choose_target(graph, &[(source, index)], positions, None, NEW_STATE_LOG_ODDS);
            let is_full = target.is_none() && graph.states.len() >= self.max_states;
            self.stop = self.control.stopped().or(is_full.then_some(Stop::StateLimit(self.max_states)));
            if !is_full {
                let target = target.unwrap_or_else(|| graph.add_state());
                let transition = &mut graph.states[source][index];
                transition.target = Some(target);
                for position in std::mem::take(&mut transition.positions) {
                    graph.count_suffix(self.evidence.log, target, position);
                }
            }
        }
        graph.remove_unused();
    }

    /// Returns the most probable target, other than `excluded`, of the transitions `moved`, whose suffixes are at
    /// `positions`. Returns `None` if those differ from every state by more than `max_log_odds`.
    fn choose_target(
        &self,
        graph: &Graph,
        moved: &[TransitionId],
        positions: &[u32],
        excluded: Option<usize>,
        max_log_odds: f64,
    ) -> Option<usize> {
        let log_prior = compute_log_prior(graph, moved);
        let states = Vec::from_iter((0..graph.states.len()).filter(|&state| Some(state) != excluded));
        let fits = self.evidence.compare(graph, positions, &states, max_log_odds);
        let scores = fits
            .into_iter()
            .filter(|(state, fit)| fit.log_difference - log_prior[*state].max(MIN_LOG_PRIOR) <= max_log_odds)
            .map(|(state, fit)| (state, fit.log_likelihood + log_prior[state]));
        scores.rev().max_by(|left, right| left.1.total_cmp(&right.1)).map(|(state, _)| state)
    }

    /// Returns groups of transitions with a target that fits them better, or `None` for a new state, most frequent first.
    /// A group is one transition, those into one state with one output, or all those into one state.
    fn propose_changes(&self, graph: &Graph) -> Vec<(Vec<TransitionId>, Option<usize>)> {
        let occurrences = self.collect_positions(graph);
        let mut keyed = Vec::from_iter(graph.transitions().map(|(id, found)| (found.target, found.step.output, id)));
        keyed.sort_unstable();
        let by_output =
            keyed.chunk_by(|left, right| (left.0, left.1) == (right.0, right.1)).filter(|group| group.len() > 1);
        let splits = keyed.chunks(1).chain(by_output).map(|group| (group, None, PROPOSAL_LOG_ODDS));
        let by_target = keyed.chunk_by(|left, right| left.0 == right.0).filter(|group| group[0].0 != Some(0));
        let merges = by_target.map(|group| (group, group[0].0, NEW_STATE_LOG_ODDS));
        let mut changes = Vec::new();
        for (group, excluded, max_log_odds) in splits.chain(merges).take_while(|_| self.control.stopped().is_none()) {
            let ids = Vec::from_iter(group.iter().map(|&(.., id)| id));
            let positions = Vec::from_iter(ids.iter().flat_map(|id| &occurrences[id.0][id.1]).copied());
            let target = self.choose_target(graph, &ids, &positions, excluded, max_log_odds);
            if target != group[0].0 && (target.is_some() || excluded.is_none()) {
                changes.push((positions.len(), ids, target));
            }
        }
        changes.sort_by_key(|change| !change.0);
        changes.into_iter().map(|(_, ids, target)| (ids, target)).collect()
    }

    /// Tries each proposed change, and keeps those that raise the posterior. Returns true if `graph` has changed.
    fn review_decisions(&mut self, graph: &mut Graph, trial_count: &mut usize) -> bool {
        // Each change refers to `draft`, whose states keep their numbers.
        let (mut draft, first_score) = (graph.clone(), self.compute_log_posterior(graph));
        let mut best_score = first_score;
        let changes = self.propose_changes(graph);
        // Single transitions are redirected all at once, since most are rare. If that fails, each is tried alone.
        let (redirections, others): (Vec<_>, Vec<_>) =
            changes.iter().partition(|(ids, target)| ids.len() == 1 && target.is_some());
        let mut batches = std::collections::VecDeque::from_iter([redirections]);
        batches.extend(others.into_iter().map(|change| vec![change]));
        while let Some(batch) = batches.pop_front().filter(|_| *trial_count < MAX_TRIALS && self.stop.is_none()) {
            if batch.is_empty() {
                continue;
            }
            *trial_count += 1;
            let mut edited = draft.clone();
            for (ids, target) in &batch {
                let target = target.unwrap_or_else(|| edited.add_state());
                ids.iter().for_each(|&(source, index)| edited.states[source][index].target = Some(target));
            }
            let mut candidate = edited.clone();
            self.complete_graph(&mut candidate);
            let score = self.compute_log_posterior(&candidate);
            if self.stop.is_none() && score > best_score + 1e-6 {
                (draft, *graph, best_score) = (edited, candidate, score);
            } else if batch.len() > 1 {
                batches.extend(batch.into_iter().map(|change| vec![change]));
            }
            self.stop = self.control.stopped();
        }
        best_score > first_score + MIN_REVIEW_GAIN && *trial_count < MAX_TRIALS
    }

    /// Returns the positions after the occurrences of each transition of the complete `graph`.
    fn collect_positions(&self, graph: &Graph) -> Vec<Vec<Vec<u32>>> {
        let mut occurrences = Vec::from_iter(graph.states.iter().map(|row| vec![Vec::new(); row.len()]));
        for (start, run) in self.evidence.log.starts().zip(self.evidence.log.runs()) {
            let mut state = 0;
            for (position, &step) in (start + 1..).zip(run) {
                let index = graph.find(state, step).expect("the graph has counted this log");
                occurrences[state][index].push(position);
                state = graph.states[state][index].target.expect("the graph is complete");
            }
        }
        occurrences
    }

    /// Returns the log likelihood of the outputs plus the log prior of the targets, as in [`compute_log_prior`].
    fn compute_log_posterior(&self, graph: &Graph) -> f64 {
        let mut pairs: Vec<(Symbol, Option<usize>)> = Vec::from_iter(
            graph
                .transitions()
                .map(|((source, _), found)| (found.step.output, found.target.filter(|&target| target != source))),
        );
        pairs.sort_unstable();
        let targets = pairs.chunk_by(|left, right| left == right);
        let outputs = pairs.chunk_by(|left, right| left.0 == right.0);
        let weight = 1.0 / graph.states.len() as f64;
        self.evidence.list_log_likelihoods(graph).sum::<f64>()
            + targets.map(|group| log_rising_factorial(weight, group.len() as u32)).sum::<f64>()
            - outputs.map(|group| log_rising_factorial(1.0, group.len() as u32)).sum::<f64>()
    }
}

/// For each state, the log of the prior probability that it is the target of the first of `moved`. Each other transition
/// with the same output votes for its own target or, if it is a loop, for a loop too.
fn compute_log_prior(graph: &Graph, moved: &[TransitionId]) -> Vec<f64> {
    let id = moved[0];
    let output = graph.states[id.0][id.1].step.output;
    let (mut votes, mut total) = (vec![1.0 / graph.states.len() as f64; graph.states.len()], 1.0);
    for (other_id, transition) in graph.transitions() {
        if let Some(target) =
            transition.target.filter(|_| transition.step.output == output && !moved.contains(&other_id))
        {
            votes[target] += 0.5;
            votes[if target == other_id.0 { id.0 } else { target }] += 0.5;
            total += 1.0;
        }
    }
    votes.into_iter().map(|vote| libm::log(vote / total)).collect()
}
