//! Decision trees of regular tests, found by iterated local search on their description length.
//!
//! A descent adds the test that best separates the mixed leaves, re-optimises each test with the others fixed, and
//! drops tests that no longer pay. The search then removes tests from the best tree and descends again.

mod beam;
mod compile;
mod decision;
mod modular;
mod objective;
mod pattern;
mod planes;
mod predicate;
#[cfg(test)]
mod tests;
mod text;

use std::sync::Arc;

use dfalearn_core::Moore;
use dfalearn_core::rng::{self, Rng};
use rand::RngExt;
use rand::seq::SliceRandom;

use self::beam::{BeamSearch, Moves};
use self::compile::Compiler;
use self::decision::{Test, Tree, TreeBuilder};
use self::objective::Objective;
use self::pattern::Pattern;
use self::planes::Planes;
use self::predicate::{Predicate, count_members};
use crate::classes::ColumnSet;
use crate::{Budget, Candidate, Progress, Search, TrainingSet};

/// The beam widths for a new test, and for re-optimising one.
const GROWTH_WIDTH: usize = 6;
const REFINEMENT_WIDTH: usize = 2;

/// The search ends after this many consecutive descents that do not improve on the best tree.
const MAX_FAILED_DESCENTS: usize = 4;

/// The moves of successive descents, in turn. Each is followed by a descent with all moves.
const MOVE_SCHEDULE: [Moves; 4] = [
    Moves { builds_classes: true, projects: false, has_gaps: false },
    ALL_MOVES,
    Moves { builds_classes: false, projects: false, has_gaps: true },
    Moves { builds_classes: false, projects: true, has_gaps: false },
];
const ALL_MOVES: Moves = Moves { builds_classes: true, projects: true, has_gaps: true };

/// A descent ends when its tests alone take this many times the bits of the best tree.
const MAX_TEST_BITS_RATIO: f64 = 1.25;

/// The most tests in a tree.
const MAX_TESTS: usize = 24;

/// Searches for the decision tree of least description length, and compiles it to a minimal machine. One step is one
/// descent.
///
/// A test is a sequence of symbol classes with optional gaps and anchors, a bound on a count or on the length, or a
/// linear relation modulo a small number.
pub struct TreeSearch<'a> {
    data: &'a TrainingSet,
    /// The work of all steps, and the same up to the end of the current one.
    total_budget: u64,
    budget: Budget<'a>,
    /// The planes of all training words.
    planes: Planes,
    builder: TreeBuilder<'a>,
    /// Every test evaluated so far. The modular relations among them are proposed at each step.
    pool: Vec<Arc<Test>>,
    /// The order in which words are taken when an objective is subsampled.
    word_order: Vec<usize>,
    /// The tree of least description length, and each tree that was so at some time in the current step.
    best: Tree,
    history: Vec<Tree>,
    /// The bits of the last candidate and of its errors.
    candidate_bits: f64,
    descent_count: usize,
    /// The number of consecutive descents that have not improved on the best tree.
    failure_count: usize,
    moves: Moves,
    rng: Rng,
    work: u64,
}

impl Search for TreeSearch<'_> {
    fn advance(&mut self, max_work: u64, _: Option<&Moore>) -> Progress {
        let previous_work = self.get_work();
        self.budget.work = self.total_budget.min(previous_work.saturating_add(max_work));
        self.budget.control.parallel(|| self.run_descent());
        let is_finished = self.failure_count >= MAX_FAILED_DESCENTS || self.get_work() >= self.total_budget;
        Progress { candidate: self.compile_best(), work: self.get_work() - previous_work, is_finished }
    }
}

impl<'a> TreeSearch<'a> {
    /// Creates a search on `data`, whose steps together get `budget`.
    pub fn new(data: &'a TrainingSet, budget: Budget<'a>) -> Self {
        let words = Vec::from_iter(data.words.iter().map(|word| &word.columns[..]));
        let mut builder = TreeBuilder::new(data);
        let best = builder.build_tree(Vec::new());
        TreeSearch {
            data,
            total_budget: budget.work,
            budget,
            planes: Planes::new(&words, data.columns.count),
            builder,
            pool: Vec::new(),
            word_order: (0..words.len()).collect(),
            history: vec![best.clone()],
            best,
            candidate_bits: f64::INFINITY,
            descent_count: 0,
            failure_count: 0,
            moves: ALL_MOVES,
            rng: rng::seeded(budget.seed),
            work: 0,
        }
    }

    fn get_work(&self) -> u64 {
        self.work + self.builder.work
    }

    fn is_exhausted(&self) -> bool {
        self.budget.is_exhausted(self.get_work())
    }

    /// Descends from the empty tree once with each set of moves, and after that from a random part of the best tree.
    fn run_descent(&mut self) {
        if self.descent_count == 0 && !self.is_exhausted() {
            let mut relations = modular::find_relations(self.data);
            relations.sort_by_cached_key(|relation| relation.compute_bits(&self.data.columns) as u64);
            for relation in relations.into_iter().take(MAX_TESTS) {
                self.add_to_pool(Predicate::Relation(relation));
            }
        }
        let (mut tests, best_bits) = (self.best.tests.clone(), self.best.total_bits);
        tests.shuffle(&mut self.rng);
        let kept_count = self.rng.random_range(tests.len() / 2..tests.len().max(1));
        tests.truncate(if self.descent_count < MOVE_SCHEDULE.len() { 0 } else { kept_count });
        let (mut tree, moves) =
            (self.builder.build_tree(tests), MOVE_SCHEDULE[self.descent_count % MOVE_SCHEDULE.len()]);
        self.descend(&mut tree, moves);
        if moves != ALL_MOVES {
            self.descend(&mut tree, ALL_MOVES);
        }
        self.failure_count = if self.best.total_bits < best_bits - 1.0 { 0 } else { self.failure_count + 1 };
        // Two descents that reach the same tree without errors leave little to search for.
        if self.descent_count >= 2 && (tree.total_bits - best_bits).abs() < 1e-6 && tree.count_errors(self.data) == 0 {
            self.failure_count = MAX_FAILED_DESCENTS;
        }
        self.descent_count += 1;
        self.word_order.shuffle(&mut self.rng);
    }

    /// Compiles the tree of this step that is shortest as a classifier, unless an earlier candidate is shorter.
    fn compile_best(&mut self) -> Option<Candidate> {
        let (data, trees) = (self.data, std::mem::take(&mut self.history));
        let mut classifiers = Vec::from_iter(trees.iter().map(|tree| {
            let (root, model_bits) = tree.build_classifier(data);
            let error_bits = data.label_code.compute_error_bits(data.words.len(), tree.count_errors(data));
            (model_bits + error_bits, model_bits, root, tree)
        }));
        classifiers.retain(|classifier| classifier.0 < self.candidate_bits);
        classifiers.sort_by(|left, right| left.0.total_cmp(&right.0));
        classifiers.into_iter().find_map(|(total_bits, model_bits, root, tree)| {
            let predicates = Vec::from_iter(tree.tests.iter().map(|test| &test.predicate));
            let machine = Compiler::new(data, &predicates)?.compile_tree(&root, &predicates)?;
            self.candidate_bits = total_bits;
            Some(Candidate { machine, model_bits, rule: Some(text::format_tree(&root, &predicates, data)) })
        })
    }

    /// Returns the test for `predicate`, or `None` if its automaton is too large.
    fn add_to_pool(&mut self, predicate: Predicate) -> Option<Arc<Test>> {
        if let Some(test) = self.pool.iter().find(|test| test.predicate == predicate) {
            return Some(test.clone());
        }
        Compiler::new(self.data, &[&predicate])?.compile_predicate(&predicate)?;
        let test = Arc::new(Test { matches: predicate.evaluate(self.data, &self.planes), predicate });
        self.pool.push(test.clone());
        Some(test)
    }

    /// Replaces `tree` by the tree over `tests` if that is shorter. Returns true if so.
    fn try_tests(&mut self, tree: &mut Tree, tests: Vec<Arc<Test>>) -> bool {
        let changed = self.builder.build_tree(tests);
        if changed.total_bits < self.best.total_bits {
            self.history.push(changed.clone());
            self.best = changed.clone();
        }
        let is_shorter = changed.total_bits < tree.total_bits - 1e-6;
        if is_shorter {
            *tree = changed;
        }
        is_shorter
    }

    fn descend(&mut self, tree: &mut Tree, moves: Moves) {
        self.moves = moves;
        self.refine_tests(tree);

        while !self.is_exhausted()
            && tree.tests.len() < MAX_TESTS
            && tree.test_bits < MAX_TEST_BITS_RATIO * self.best.total_bits
        {
            let mut grown = tree.clone();
            grown.total_bits = f64::INFINITY;
            for test in self.propose_tests(tree) {
                self.try_tests(&mut grown, [&tree.tests[..], &[test]].concat());
            }
            // A test that does not pay yet may do so once the others are adjusted to it.
            if grown.total_bits.is_finite() {
                self.refine_tests(&mut grown);
            }
            if grown.total_bits > tree.total_bits - 1e-6 {
                return;
            }
            *tree = grown;
        }
    }

    /// Returns tests that may separate the mixed leaves of `tree`.
    fn propose_tests(&mut self, tree: &Tree) -> Vec<Arc<Test>> {
        let find_cell = |&word: &usize| (word, tree.root.find_leaf(|test| tree.passes(test, word)).0);
        let cells = Vec::from_iter(self.word_order.iter().map(find_cell));
        let Some(objective) = self.build_objective(cells.clone()) else { return Vec::new() };
        let defined = tree.list_classes(self.data, None);
        let patterns = Vec::from_iter(tree.tests.iter().filter_map(|test| match &test.predicate {
            Predicate::Pattern(pattern) => Some(pattern),
            _ => None,
        }));
        let mut projections = vec![0];
        projections.extend(patterns.iter().map(|pattern| pattern.get_effective_ignored()).find(|&set| set != 0));
        let mut starts = Vec::from_iter(projections.into_iter().map(|ignored| (Pattern::new(ignored), GROWTH_WIDTH)));
        if !patterns.is_empty() {
            starts.push((patterns[self.rng.random_range(0..patterns.len())].clone(), REFINEMENT_WIDTH));
        }
        let mut predicates = Vec::from_iter(self.find_count_bound(&objective, &defined));
        for (start, width) in starts {
            let search =
                BeamSearch { moves: self.moves, objective: &objective, defined: &defined, width, budget: self.budget };
            predicates.extend(search.run(start, &mut self.work).map(|best| Predicate::Pattern(best.pattern)));
        }
        let mut tests = Vec::from_iter(predicates.into_iter().filter_map(|predicate| self.add_to_pool(predicate)));
        tests.extend(self.pool.iter().filter(|test| matches!(test.predicate, Predicate::Relation(_))).cloned());
        tests
    }

    fn build_objective(&mut self, cells: Vec<(usize, usize)>) -> Option<Objective<'a>> {
        self.work += 60 * cells.len() as u64;
        let objective = Objective::new(self.data, cells)?;
        self.work += 300 * objective.planes.size() as u64;
        Some(objective)
    }

    /// Returns the best bound on the length, or on the number of symbols of a standard or defined class.
    fn find_count_bound(&mut self, objective: &Objective<'_>, defined: &[ColumnSet]) -> Option<Predicate> {
        let (columns, mut scratch) = (&self.data.columns, Vec::new());
        let mut best = None::<(f64, Predicate)>;
        for set in columns.iterate_categories().chain([columns.all]).chain(defined.iter().copied()) {
            let counts = Vec::from_iter(objective.words.iter().map(|word| count_members(word, set)));
            let mut bounds = counts.clone();
            bounds.sort_unstable();
            bounds.dedup();
            self.work += (counts.len() * bounds.len() + 200 * objective.planes.size()) as u64;
            for &bound in bounds[1..].iter().filter(|&&bound| bound > 1) {
                let matches = planes::build_word_set(counts.len(), |word| counts[word] >= bound);
                let predicate = Predicate::MinCount(set, bound);
                let bits = predicate.compute_bits(columns, &mut defined.to_vec());
                let savings = objective.compute_gain(&matches, &mut scratch) - bits;
                if best.as_ref().is_none_or(|best| savings > best.0) {
                    best = Some((savings, predicate));
                }
            }
        }
        best.map(|best| best.1)
    }

    /// Removes or re-optimises each test of `tree` in turn, until a whole pass brings no improvement.
    fn refine_tests(&mut self, tree: &mut Tree) {
        let (mut index, mut unchanged_count) = (0, 0);
        while unchanged_count < tree.tests.len() && !self.is_exhausted() {
            index = (index + 1) % tree.tests.len();
            let mut others = tree.tests.clone();
            others.remove(index);
            let is_improved = self.try_tests(tree, others.clone())
                || self.optimize_test(tree, index).is_some_and(|test| {
                    others.insert(index, test);
                    self.try_tests(tree, others)
                });
            unchanged_count = if is_improved { 0 } else { unchanged_count + 1 };
        }
    }

    /// Returns the best variant of test `index`, on the words whose leaf depends on that test.
    fn optimize_test(&mut self, tree: &Tree, index: usize) -> Option<Arc<Test>> {
        let find_cell = |&word: &usize| {
            let [failing, passing] = [false, true].map(|outcome| {
                tree.root.find_leaf(|test| if test == index { outcome } else { tree.passes(test, word) }).0
            });
            (failing != passing).then_some((word, failing.rotate_left(usize::BITS / 2) ^ passing))
        };
        let objective = self.build_objective(self.word_order.iter().filter_map(find_cell).collect())?;
        let defined = tree.list_classes(self.data, Some(index));
        let predicate = match &tree.tests[index].predicate {
            Predicate::Pattern(pattern) => {
                let search = BeamSearch {
                    moves: self.moves,
                    objective: &objective,
                    defined: &defined,
                    budget: self.budget,
                    width: REFINEMENT_WIDTH,
                };
                Predicate::Pattern(search.run(pattern.clone(), &mut self.work)?.pattern)
            }
            _ => self.find_count_bound(&objective, &defined)?,
        };
        self.add_to_pool(predicate)
    }
}
