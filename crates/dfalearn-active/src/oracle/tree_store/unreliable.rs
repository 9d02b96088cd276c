//! Observes a system that has given two outputs on one history.
//!
//! A step is repeated only if its output is not the one that the hypothesis predicts. A fault on the way there does not
//! end the run: the input is sent again if faults lose requests, and skipped if they lose replies.

use dfalearn_core::automaton::{EdgeOutputs, MachineRef, Table};
use dfalearn_core::message::quote;
use dfalearn_core::{Error, StateId, Symbol};

use super::TreeStore;
use crate::error::AnswerError;
use crate::oracle::interface::{Flow, Interrupt};
use crate::oracle::noise::{FaultEffect, Standard};
use crate::oracle::tree::Node;
use crate::oracle::voting::Tally;

/// The observations of one step after which, with no decision, the system is reported as random.
const MAX_VOTES: usize = 60;

/// The same for consecutive runs that fail to reach a node.
const MAX_FAILED_RUNS: usize = 300;

/// A run is abandoned once the probability that its faults have left it in another state exceeds this.
const MAX_RUN_RISK: f64 = 0.3;

/// The probability that a loop of the hypothesis changes the system's state.
const HIDDEN_CHANGE_PROBABILITY: f64 = 0.05;

/// A copy of the learner's hypothesis.
pub(super) struct Predictor {
    table: Table,
    outputs: Vec<Option<Symbol>>,
}

impl Predictor {
    pub(super) fn new(hypothesis: MachineRef<'_, EdgeOutputs>) -> Self {
        Predictor { table: hypothesis.table.clone(), outputs: hypothesis.outputs.to_vec() }
    }

    fn machine(&self) -> MachineRef<'_, EdgeOutputs> {
        MachineRef { table: &self.table, outputs: &self.outputs }
    }
}

/// Where the live system is believed to be.
#[derive(Clone, Copy)]
pub(super) struct LiveRun {
    node: Node,
    /// The probability that a fault has left it elsewhere.
    risk: f64,
    /// The live cost at which it was there. Any later step invalidates it.
    live_cost: u64,
}

/// A transition of the hypothesis.
#[derive(Clone, Copy)]
struct Prediction {
    source: StateId,
    target: StateId,
    output: Symbol,
}

impl TreeStore<'_> {
    /// Returns the transition that the hypothesis takes on `input` after `node`.
    fn predict(&self, node: Node, input: Option<Symbol>) -> Option<Prediction> {
        let machine = self.predictor.as_ref()?.machine();
        let source = machine.table.run(StateId::INITIAL, &self.tree.inputs(Node::ROOT, node));
        let (target, output) = machine.step(source, input?);
        Some(Prediction { source, target, output: output? })
    }

    /// Returns the parent of `node`, and the input from there. For the root, that is a reset.
    pub(super) fn split_node(&self, node: Node) -> (Node, Option<Symbol>) {
        (self.tree.parent(node), (node != Node::ROOT).then(|| self.tree.input(node)))
    }

    fn send(&mut self, input: Option<Symbol>) -> Flow<Symbol> {
        let counter = &mut self.oracle.inner.counter;
        let output = counter.send(input)?;
        self.noise.exposure = (counter.step_count(), counter.output_names.names().len());
        Ok(output)
    }

    /// Adds the child of `node` on `input` to the tree, with the output that a sequential test decides.
    pub(super) fn observe_unreliable(&mut self, node: Node, input: Symbol) -> Flow<Node> {
        let mut word = self.tree.inputs(Node::ROOT, node);
        word.push(input);
        if let Some(output) = self.oracle.inner.replay(&word) {
            return Ok(self.tree.add(node, input, output));
        }
        let (mut votes, prediction) = (Tally::default(), self.predict(node, Some(input)));
        let standard = Standard::Likely(prediction.map(|prediction| prediction.output));
        let (output, risk) = self.vote(node, Some(input), &mut votes, standard)?;
        let child = self.tree.add(node, input, output);
        self.counts.set_votes(child, output, votes);
        self.live_run = risk.map(|risk| LiveRun { node: child, risk, live_cost: self.oracle.counter().step_count() });
        self.oracle.inner.record_step(&word, || self.tree.outputs(child))?;
        Ok(child)
    }

    /// Observes `node` until its output meets `standard`. If that is another output, it is corrected.
    pub(super) fn settle_output(&mut self, node: Node, standard: Standard) -> Flow<()> {
        let ((parent, input), mut votes) = (self.split_node(node), self.counts.get_votes(&self.tree, node));
        let (output, _) = self.vote(parent, input, &mut votes, standard)?;
        self.counts.set_votes(node, output, votes);
        if output == self.tree.output(node) {
            return Ok(());
        }
        self.tree.replace_output(node, output);
        self.oracle.inner.record_correction(&self.tree.inputs(Node::ROOT, node), &self.tree.outputs(node))?;
        let (tree, mapping) = self.tree.pruned();
        self.counts.remap(&mapping);
        (self.tree, self.position, self.live_run, self.word.1) = (tree, None, None, None);
        Err(Interrupt::Corrected(mapping))
    }

    /// Adds observations of `input` after `node` to `votes`, until they meet `standard`. Returns the output and, if the
    /// system has just given it, the risk of that run.
    fn vote(
        &mut self,
        node: Node,
        input: Option<Symbol>,
        votes: &mut Tally,
        standard: Standard,
    ) -> Flow<(Symbol, Option<f64>)> {
        let (mut observations, mut last) = (Vec::new(), None);
        let hidden_fault_probability = self.estimate_hidden_faults(node);
        let mut is_after_fault = false;
        let decided = loop {
            // A vote on an earlier step may have changed this.
            self.noise.hidden_fault_probability = hidden_fault_probability;
            if let Some(output) = self.noise.decide(votes, standard) {
                break output;
            } else if observations.len() >= MAX_VOTES + self.oracle.quorum as usize {
                return Err(self.report_randomness(node, input, votes));
            }
            // The run ends here anyway, so it can show what an unexpected output has done to the state.
            if let Some((output, effect)) = observations.last_mut()
                && let Some(prediction) = self.predict(node, input).filter(|prediction| prediction.output != *output)
            {
                *effect = self.probe_effect(prediction, *output)?;
            }
            // An unexpected output may be the consequence of a fault on the way, unless the effect of faults is known.
            let is_strict = is_after_fault && self.noise.predict_effect().1 > MAX_RUN_RISK;
            let risk = if input.is_some() { self.go_to(node, is_strict)? } else { 0.0 };
            is_after_fault |= risk > 0.0;
            let output = self.send(input)?;
            votes.add(output, 1);
            observations.push((output, None));
            last = Some((output, risk));
        };
        for (output, effect) in observations.into_iter().filter(|&(output, _)| output != decided) {
            self.record_conflict(node, input, [decided, output]);
            effect.into_iter().for_each(|effect| self.noise.add_effect(effect));
        }
        Ok((decided, last.filter(|&(output, _)| output == decided).map(|(_, risk)| risk)))
    }

    /// Returns the expected number of lost requests on the way to `node` that give the stored output.
    fn estimate_hidden_faults(&self, node: Node) -> f64 {
        self.tree.ancestors(node).map(|node| self.noise.estimate_loss_rate(self.tree.output(node))).sum()
    }

    /// Brings the system to `node`, and returns the probability that it is elsewhere. If `is_strict`, the first runs
    /// are abandoned at any fault.
    fn go_to(&mut self, node: Node, is_strict: bool) -> Flow<f64> {
        for failure_count in 0..MAX_FAILED_RUNS {
            // A long run is seldom free of faults, so the limit rises.
            let factor = failure_count as f64 / 10.0 + if is_strict { -1.0 } else { 1.0 };
            if let Some(risk) = self.try_go_to(node, MAX_RUN_RISK * factor)? {
                return Ok(risk);
            }
        }
        let (parent, input) = self.split_node(node);
        Err(self.report_randomness(parent, input, &self.counts.get_votes(&self.tree, node)))
    }

    /// As [`Self::go_to`], in one run. Returns `None` if that had to be abandoned, as when it exceeds `max_risk`.
    fn try_go_to(&mut self, end: Node, max_risk: f64) -> Flow<Option<f64>> {
        let live_cost = self.oracle.counter().step_count();
        let live_run = self
            .live_run
            .take()
            .filter(|run| run.live_cost == live_cost && self.tree.distance(run.node, end).is_some());
        let mut path = self.tree.path(live_run.map_or(Node::ROOT, |run| run.node), end);
        path.reverse();
        path.extend(live_run.is_none().then_some(Node::ROOT));
        let (mut risk, mut follows_fault) = (live_run.map_or(0.0, |run| run.risk), false);
        while let Some(node) = path.pop() {
            let (parent, input) = self.split_node(node);
            let output = self.send(input)?;
            if self.counts.add_observation(&self.tree, node, output) {
                follows_fault = false;
                continue;
            }
            self.record_conflict(parent, input, [self.tree.output(node), output]);
            if self.review_output(node)? {
                return Ok(None);
            }
            let (prediction, (effect, error)) = (self.predict(parent, input), self.noise.predict_effect());
            let is_loop = prediction.is_some_and(|prediction| prediction.source == prediction.target);
            risk += if is_loop { HIDDEN_CHANGE_PROBABILITY * error } else { error };
            if input.is_none() || std::mem::replace(&mut follows_fault, true) {
                return Ok(None);
            } else if risk > max_risk {
                let probed = prediction.map(|prediction| self.probe_effect(prediction, output)).transpose()?;
                probed.flatten().into_iter().for_each(|effect| self.noise.add_effect(effect));
                return Ok(None);
            }
            path.extend((effect == FaultEffect::Unchanged).then_some(node));
        }
        Ok(Some(risk))
    }

    /// Votes on `node` again if its stored output is no longer the most probable one. Returns true if it has.
    fn review_output(&mut self, node: Node) -> Flow<bool> {
        let (parent, input) = self.split_node(node);
        let stored = self.tree.output(node);
        let predicted =
            self.predict(parent, input).map(|prediction| prediction.output).filter(|&output| output == stored);
        self.noise.hidden_fault_probability = self.estimate_hidden_faults(parent);
        let leader = self.noise.find_leader(&self.counts.get_votes(&self.tree, node), predicted);
        let is_contested = leader.is_none_or(|(output, lead)| output != stored || lead < 1.0);
        if is_contested {
            self.settle_output(node, Standard::Proven { quorum: 1 })?;
        }
        Ok(is_contested)
    }

    /// After the output `fault` instead of `prediction`, sends an input that tells its source from its target.
    fn probe_effect(&mut self, prediction: Prediction, fault: Symbol) -> Flow<Option<FaultEffect>> {
        let Some(predictor) = self.predictor.as_ref().filter(|_| self.noise.needs_probes()) else { return Ok(None) };
        let [advanced, unchanged] =
            [prediction.target, prediction.source].map(|state| predictor.machine().outputs_of(state));
        let pairs = advanced.iter().zip(unchanged).map(|(&advanced, &unchanged)| advanced.zip(unchanged));
        let is_distinguishing = |&(advanced, unchanged): &(Symbol, Symbol)| {
            advanced != unchanged && ![advanced, unchanged].contains(&fault)
        };
        let Some((input, (advanced, unchanged))) =
            pairs.enumerate().find_map(|(input, pair)| Some((Symbol::new(input), pair.filter(is_distinguishing)?)))
        else {
            return Ok(None);
        };
        Ok(match self.send(Some(input))? {
            output if output == advanced => Some(FaultEffect::Advanced),
            output if output == unchanged => Some(FaultEffect::Unchanged),
            output => (output != fault).then_some(FaultEffect::Other),
        })
    }

    /// Records that `input` after `node` gave the second of `outputs`, where the first is expected.
    pub(super) fn record_conflict(&mut self, node: Node, input: Option<Symbol>, outputs: [Symbol; 2]) {
        let counter = self.oracle.counter();
        self.noise.exposure = (counter.step_count(), counter.output_names.names().len());
        self.noise.add_faults(outputs[1], 1);
        self.conflict_count += 1;
        if self.first_conflict.is_none() {
            self.first_conflict = Some(self.format_runs(node, input, &outputs));
        }
    }

    /// Returns the interrupt for a step whose `votes` have no majority. Outputs that seldom repeat hold a time or a
    /// random number, which no finite model describes.
    fn report_randomness(&self, node: Node, input: Option<Symbol>, votes: &Tally) -> Interrupt {
        let (mut entries, mut word) = (votes.entries().to_vec(), self.tree.inputs(Node::ROOT, node));
        entries.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
        word.extend_from_slice(input.as_slice());
        let outputs = Vec::from_iter(entries.iter().take(2).map(|&(output, _)| output));
        let cause = AnswerError::NoMajority { transcripts: self.format_runs(node, input, &outputs) };
        let error = Error::teacher(format_args!("the inputs {}", self.oracle.counter().alphabet.quote(&word)), cause);
        let is_unbounded = entries.len() > MAX_VOTES / 2;
        if is_unbounded || input.is_none() { Interrupt::Failed(error) } else { Interrupt::Random(error) }
    }

    /// Formats the run to `node`, followed by `input`, once for each of its `last_outputs`.
    fn format_runs(&self, node: Node, input: Option<Symbol>, last_outputs: &[Symbol]) -> String {
        let (tree, counter) = (&self.tree, self.oracle.counter());
        let format_step = |input: Option<Symbol>, output| {
            let input = input.map_or("reset", |input| counter.alphabet.name(input));
            format!("{input} → {}", counter.output_name(output).map_or("nothing".to_owned(), quote))
        };
        let earlier = tree.path(Node::ROOT, node).into_iter();
        let prefix: String =
            earlier.map(|node| format_step(Some(tree.input(node)), tree.output(node)) + ", ").collect();
        Vec::from_iter(last_outputs.iter().map(|&output| format!("  {prefix}{}", format_step(input, output))))
            .join("\n")
    }
}
