//! A store and a hypothesis, as the target of tests.

use dfalearn_core::automaton::{EdgeOutputs, MachineRef};
use dfalearn_core::{Control, Dfa, StateId, Word};
use rustc_hash::FxHashSet;

use super::coverage::Coverage;
use crate::oracle::{Batch, Flow, Node, TreeStore, WordStore};

/// A batch of words has at least one test for this many edges of the hypothesis.
const EDGES_PER_TEST: usize = 200;

pub(crate) trait Subject {
    fn control(&self) -> &Control;

    /// The cost of all queries so far: distinct words, or resets and steps.
    fn cost(&self) -> u64;

    /// The limit on [`Self::cost`].
    fn max_cost(&self) -> u64;

    /// The number of distinct tests that the hypothesis has passed.
    fn passed_count(&self) -> u64;

    /// The number of tests to pass to [`Self::run`] at once.
    fn batch_size(&self) -> usize {
        1
    }

    /// Runs `tests`, and returns a test, or a prefix of one, whose last output the hypothesis has wrong.
    fn run(&mut self, tests: &Batch) -> Flow<Option<Word>>;

    /// The inputs of the current run, which a test can extend without a reset.
    fn history(&self) -> Word {
        Word::new()
    }

    /// Adds the edges that earlier queries have taken to `coverage`.
    fn count_past_runs(&self, _coverage: &mut Coverage) {}
}

pub(crate) struct WordSubject<'s, 'a> {
    store: &'s mut WordStore<'a>,
    hypothesis: &'s Dfa,
    pub(crate) passed_ids: FxHashSet<usize>,
}

impl<'s, 'a> WordSubject<'s, 'a> {
    pub(crate) fn new(store: &'s mut WordStore<'a>, hypothesis: &'s Dfa) -> Self {
        WordSubject { store, hypothesis, passed_ids: FxHashSet::default() }
    }
}

impl Subject for WordSubject<'_, '_> {
    fn control(&self) -> &Control {
        self.store.oracle.counter().control
    }

    fn cost(&self) -> u64 {
        self.store.query_count
    }

    fn max_cost(&self) -> u64 {
        self.store.max_queries
    }

    fn passed_count(&self) -> u64 {
        self.passed_ids.len() as u64
    }

    /// Batches keep threads busy, and grow as a failure that would waste the rest gets less likely. A large
    /// hypothesis is slow to prepare tests for, so its batches are large and find several counterexamples at once.
    /// The size must not depend on the thread count, or the model would.
    fn batch_size(&self) -> usize {
        let edge_count = self.hypothesis.state_count() * self.hypothesis.alphabet().len();
        (self.passed_ids.len() / 128).clamp(8, 256).max((edge_count / EDGES_PER_TEST).min(2048))
    }

    fn run(&mut self, tests: &Batch) -> Flow<Option<Word>> {
        let failure = self.store.run_tests(tests, self.hypothesis)?;
        if failure.is_none() {
            self.passed_ids.extend(self.store.batch_ids());
            (0..tests.len()).for_each(|index| self.store.oracle.inner.record_passed_test(tests.get(index)));
        }
        Ok(failure)
    }
}

pub(crate) struct SystemSubject<'s, 'a> {
    pub(crate) store: &'s mut TreeStore<'a>,
    pub(crate) hypothesis: MachineRef<'s, EdgeOutputs>,
    /// Whether to scan the tree for the coverage of earlier runs.
    pub(crate) is_scan_due: bool,
    pub(crate) max_steps: u64,
    pub(crate) passed_count: &'s mut u64,
}

impl Subject for SystemSubject<'_, '_> {
    fn control(&self) -> &Control {
        self.store.control()
    }

    fn cost(&self) -> u64 {
        self.store.cost()
    }

    fn max_cost(&self) -> u64 {
        self.max_steps
    }

    fn passed_count(&self) -> u64 {
        *self.passed_count
    }

    fn history(&self) -> Word {
        self.store.position().map(|node| self.store.tree().inputs(Node::ROOT, node)).unwrap_or_default()
    }

    fn count_past_runs(&self, coverage: &mut Coverage) {
        let (tree, table) = (self.store.tree(), self.hypothesis.table);
        // For each node, its state and the index of the edge that leads there.
        let mut images = vec![(StateId::INITIAL, 0)];
        for node in tree.nodes().take_while(|_| self.is_scan_due) {
            let (source, symbol) = (images[tree.parent(node).index()].0, tree.input(node));
            let edge = source.index() * table.symbol_count() + symbol.index();
            images.push((table.next(source, symbol), edge));
            coverage.add(edge, tree.ancestors(node).skip(1).map(|node| images[node.index()].1));
        }
    }

    fn run(&mut self, tests: &Batch) -> Flow<Option<Word>> {
        for word in (0..tests.len()).map(|index| tests.get(index)) {
            let (node_count, expected) = (self.store.tree().len(), self.hypothesis.run(StateId::INITIAL, word));
            if let Some(node) = self.store.find_difference(Node::ROOT, word, expected.map_while(|output| output))? {
                self.store.confirm(node)?;
                return Ok(Some(self.store.tree().inputs(Node::ROOT, node)));
            }
            *self.passed_count += u64::from(self.store.tree().len() > node_count);
            self.store.oracle.inner.record_passed_test(word);
        }
        Ok(None)
    }
}
