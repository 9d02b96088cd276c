//! The store for a system. A step that is in the tree is free, and the system is run only to extend the tree.
//!
//! Extending it repeats earlier steps. From the first that gives another output, an *output conflict*, the system is
//! treated as [unreliable].

mod unreliable;

use dfalearn_core::automaton::{EdgeOutputs, MachineRef};
use dfalearn_core::{Control, Progress, Report, StateId, Stop, Symbol, Word, limits};
use rustc_hash::FxHashMap;

use super::interface::{Answer, Flow, Interrupt, Oracle, Store};
use super::noise::{NoiseEstimate, Standard};
use super::output_counts::OutputCounts;
use super::tree::{Node, Tree};
use super::voting::OracleStack;
use super::word_set::Batch;
use crate::note::QueryNote;
use unreliable::{LiveRun, Predictor};

/// However frequent faults are, a run may be continued up to this length.
const MIN_RUN_LENGTH: u64 = 10;

/// The resets and steps up to some time.
#[derive(Clone, Copy, Default)]
pub(crate) struct Timestamp {
    /// What the live system was given.
    pub(crate) live_cost: u64,
    /// See [`TreeStore::cost`].
    pub(crate) cost: u64,
}

pub(crate) struct TreeStore<'a> {
    pub(crate) oracle: OracleStack<'a>,
    tree: Tree,
    counts: OutputCounts,
    /// The newest node, from which a run can continue without a reset.
    position: Option<Node>,
    cost: u64,
    /// The inputs of the last query, and their node if it exists.
    word: (Word, Option<Node>),
    /// The response to the last query.
    outputs: Vec<Symbol>,
    noise: NoiseEstimate,
    /// The hypothesis: the last one that was tested or, for an unreliable system, the latest.
    predictor: Option<Predictor>,
    live_run: Option<LiveRun>,
    conflict_count: u64,
    first_conflict: Option<String>,
    state_count: usize,
    pub(crate) last_change: Timestamp,
    /// While a hypothesis is tested, the cost without a counterexample that it must survive.
    pub(crate) test_budget: Option<u64>,
    answers: Vec<Answer>,
    /// Interns each output sequence as its tail and its first output. The empty sequence is 0.
    sequences: FxHashMap<(Answer, Symbol), Answer>,
}

impl<'a> TreeStore<'a> {
    pub(crate) fn new(oracle: OracleStack<'a>) -> Self {
        let (tree, counts, position, cost, word, outputs, conflict_count, first_conflict) = Default::default();
        let (noise, predictor, live_run, last_change, test_budget, answers, sequences) = Default::default();
        TreeStore {
            oracle,
            tree,
            counts,
            position,
            cost,
            word,
            outputs,
            noise,
            predictor,
            live_run,
            conflict_count,
            first_conflict,
            state_count: 1,
            last_change,
            test_budget,
            answers,
            sequences,
        }
    }

    /// Observes the output of a reset, and inserts the runs that were cached under a smaller alphabet.
    pub(crate) fn initialize(&mut self) -> Flow<()> {
        self.query(Node::ROOT, None)?;
        self.tree.replace_output(Node::ROOT, self.outputs[0]);
        self.oracle.inner.take_inherited_runs().iter().try_for_each(|word| self.run(Node::ROOT, word).map(drop))?;
        (self.position, self.cost) = (None, 0);
        Ok(())
    }

    #[inline]
    pub(crate) fn tree(&self) -> &Tree {
        &self.tree
    }

    pub(crate) fn control(&self) -> &'a Control {
        self.oracle.counter().control
    }

    /// The resets and steps that the tree would have cost without a cache or votes. Only this may steer a learner.
    #[inline]
    pub(crate) fn cost(&self) -> u64 {
        self.cost
    }

    /// The node from which a run can continue without a reset. A fault costs a repetition of the run so far, so a run
    /// that is longer than the interval between faults is not continued.
    pub(crate) fn position(&self) -> Option<Node> {
        let max_length = || self.noise.mean_fault_interval().max(MIN_RUN_LENGTH);
        self.position.filter(|&node| self.conflict_count == 0 || (self.tree.depth(node) as u64) < max_length())
    }

    /// Returns true if outputs are decided by votes.
    #[inline]
    pub(crate) fn is_unreliable(&self) -> bool {
        self.conflict_count > 0 || self.oracle.quorum > 1
    }

    /// Sets the hypothesis, whose outputs an unreliable system need not repeat.
    pub(crate) fn set_hypothesis(&mut self, hypothesis: MachineRef<'_, EdgeOutputs>) {
        self.predictor = Some(Predictor::new(hypothesis));
    }

    /// Returns the child of `node` on `input`, which is observed if it is new.
    #[inline]
    pub(crate) fn step(&mut self, node: Node, input: Symbol) -> Flow<Node> {
        self.tree.child(node, input).map_or_else(|| self.observe(node, input), Ok)
    }

    pub(crate) fn run(&mut self, node: Node, word: &[Symbol]) -> Flow<Node> {
        word.iter().try_fold(node, |node, &input| self.step(node, input))
    }

    /// Runs `word` from `node`, and returns the first node whose output is not the `expected` one.
    pub(crate) fn find_difference(
        &mut self,
        mut node: Node,
        word: &[Symbol],
        expected: impl Iterator<Item = Symbol>,
    ) -> Flow<Option<Node>> {
        for (&input, output) in word.iter().zip(expected) {
            node = self.step(node, input)?;
            if self.tree.output(node) != output {
                return Ok(Some(node));
            }
        }
        Ok(None)
    }

    fn observe(&mut self, node: Node, input: Symbol) -> Flow<Node> {
        if self.tree.len() >= limits::MAX_OBSERVED_STEPS {
            return Err(Interrupt::Stopped(Stop::StepLimit(self.oracle.counter().step_count())));
        }
        let distance = self.position.and_then(|position| self.tree.distance(position, node));
        let child = if !self.is_unreliable() && self.query_and_compare(node, Some(input))? {
            *self.word.1.insert(self.tree.add(node, input, self.outputs[self.outputs.len() - 1]))
        } else {
            self.observe_unreliable(node, input)?
        };
        self.position = Some(child);
        self.cost += 1 + distance.unwrap_or(1 + self.tree.depth(node)) as u64;
        let (done, states) = (self.oracle.counter().step_count(), Some(self.state_count));
        let wait = self.test_budget.map(|budget| (self.cost - self.last_change.cost, budget));
        self.control().report(Progress { stage: "steps", done, total: None, states, wait });
        Ok(child)
    }

    /// Puts the inputs of `node`, and then `input`, to the oracle once.
    #[inline]
    fn query(&mut self, node: Node, input: Option<Symbol>) -> Flow<()> {
        let (word, word_node) = &mut self.word;
        if word_node.take() != Some(node) {
            self.tree.write_inputs(Node::ROOT, node, word);
        }
        word.extend_from_slice(input.as_slice());
        self.oracle.inner.query(&[word], |_, outputs| {
            outputs.clone_into(&mut self.outputs);
            Ok(())
        })
    }

    /// As [`Self::query`], and counts the outputs up to `node`. Returns true if they are those in the tree.
    #[inline]
    fn query_and_compare(&mut self, node: Node, input: Option<Symbol>) -> Flow<bool> {
        self.query(node, input)?;
        let known = &self.outputs[..self.outputs.len() - usize::from(input.is_some())];
        let Some((conflicting, observed)) = self.counts.add_run(&self.tree, node, known) else { return Ok(true) };
        self.oracle.inner.flush()?;
        let (parent, input) = self.split_node(conflicting);
        self.record_conflict(parent, input, [self.tree.output(conflicting), observed]);
        self.settle_output(conflicting, Standard::Proven { quorum: 1 })?;
        Ok(false)
    }

    /// If the system is unreliable, observes `node` until its output meets [`Standard::Proven`].
    pub(crate) fn confirm(&mut self, node: Node) -> Flow<()> {
        if self.is_unreliable() {
            self.settle_output(node, Standard::Proven { quorum: self.oracle.quorum })
        } else {
            Ok(())
        }
    }

    /// As [`Self::confirm`], and observes `node` a second time even if the live system has been reliable so far.
    pub(crate) fn recheck(&mut self, node: Node) -> Flow<()> {
        if !self.is_unreliable() && self.counts.stored_count(node) < 2 && !self.oracle.counter().teacher.is_finite() {
            self.oracle.inner.flush()?;
            self.query_and_compare(node, None)?;
        }
        self.confirm(node)
    }

    /// Returns a shortest stored input sequence whose last output `hypothesis` has wrong.
    pub(crate) fn find_inconsistency(&self, hypothesis: MachineRef<'_, EdgeOutputs>) -> Option<Word> {
        let (tree, mut states) = (&self.tree, vec![StateId::INITIAL]);
        let wrong = tree.nodes().filter(|&node| {
            let (state, output) = hypothesis.step(states[tree.parent(node).index()], tree.input(node));
            states.push(state);
            output != Some(tree.output(node))
        });
        wrong.min_by_key(|&node| tree.depth(node)).map(|node| tree.inputs(Node::ROOT, node))
    }

    pub(crate) fn add_to_report(&self, report: &mut Report) {
        let steps = self.oracle.counter().steps.as_deref();
        (report.resets, report.steps) = steps.map(|counter| (counter.resets, counter.steps)).unzip();
        (report.last_change, report.output_conflicts) = (Some(self.last_change.live_cost), Some(self.conflict_count));
        let count = self.conflict_count;
        report
            .notes
            .extend(self.first_conflict.clone().map(|first| QueryNote::OutputConflicts { count, first }.into()));
    }
}

impl Store for TreeStore<'_> {
    type Kind = EdgeOutputs;

    fn ask_all(&mut self, batch: &Batch) -> Flow<()> {
        self.control().check()?;
        self.answers.clear();
        for index in 0..batch.len() {
            let (word, suffix_length, mut answer) = (batch.get(index), batch.suffix_length(index), 0);
            if suffix_length > 0 {
                let end = self.run(Node::ROOT, word)?;
                self.confirm(end)?;
                for node in self.tree.ancestors(end).take(suffix_length) {
                    let next_id = self.sequences.len() as Answer + 1;
                    answer = *self.sequences.entry((answer, self.tree.output(node))).or_insert(next_id);
                }
            }
            self.answers.push(answer);
        }
        Ok(())
    }

    fn answer(&self, index: usize) -> Answer {
        self.answers[index]
    }

    fn ask_output(&mut self, parts: &[&[Symbol]]) -> Flow<Option<Symbol>> {
        let end = parts.iter().try_fold(Node::ROOT, |node, part| self.run(node, part))?;
        self.confirm(end)?;
        Ok(Some(self.tree.output(end)))
    }

    fn record_change(&mut self, hypothesis: MachineRef<'_, EdgeOutputs>) {
        self.state_count = hypothesis.table.state_count();
        if self.is_unreliable() {
            self.set_hypothesis(hypothesis);
        }
        self.last_change = Timestamp { live_cost: self.oracle.counter().step_count(), cost: self.cost };
    }
}
