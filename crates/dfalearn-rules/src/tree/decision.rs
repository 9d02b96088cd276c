//! The decision tree of least description length over a given list of tests.

use std::sync::Arc;

use super::planes::{WordSet, build_word_set, contains_word, count_common_words};
use super::predicate::Predicate;
use crate::TrainingSet;
use crate::classes::ColumnSet;
use crate::label_code::find_majority;

/// A predicate, with the training words that satisfy it.
#[derive(Debug)]
pub(super) struct Test {
    pub(super) predicate: Predicate,
    pub(super) matches: WordSet,
}

#[derive(Clone, Debug, PartialEq)]
pub(super) enum Node {
    Leaf {
        label: usize,
    },
    /// `children` has the subtree for the words that fail test number `test`, and then for those that pass it.
    Split {
        test: usize,
        children: Box<[Node; 2]>,
    },
}

impl Node {
    pub(super) fn uses_test(&self, index: usize) -> bool {
        matches!(self, Node::Split { test, children } if *test == index || children.iter().any(|child| child.uses_test(index)))
    }

    /// Returns a hash of the path to the leaf that `passes` selects, and that leaf's label.
    pub(super) fn find_leaf(&self, passes: impl Fn(usize) -> bool) -> (usize, usize) {
        let (mut node, mut path) = (self, 1usize);
        loop {
            match node {
                Node::Leaf { label } => return (path, *label),
                Node::Split { test, children } => {
                    let branch = usize::from(passes(*test));
                    (node, path) = (&children[branch], path.wrapping_mul(3).wrapping_add(branch));
                }
            }
        }
    }

    /// Returns the tree without the splits whose subtrees are equal.
    fn collapse(&self) -> Node {
        let Node::Split { test, children } = self else { return self.clone() };
        match children.each_ref().map(Node::collapse) {
            [failing, passing] if failing == passing => failing,
            children => Node::Split { test: *test, children: Box::new(children) },
        }
    }

    fn count_splits(&self) -> usize {
        match self {
            Node::Leaf { .. } => 0,
            Node::Split { children, .. } => 1 + children.iter().map(Node::count_splits).sum::<usize>(),
        }
    }
}

/// A tree with its tests.
#[derive(Clone, Debug)]
pub(super) struct Tree {
    pub(super) tests: Vec<Arc<Test>>,
    pub(super) root: Node,
    pub(super) test_bits: f64,
    /// The bits of the tests, of the nodes and of the labels in each leaf.
    pub(super) total_bits: f64,
}

impl Tree {
    /// Returns the classes that the tests other than `excluded` define.
    pub(super) fn list_classes(&self, data: &TrainingSet, excluded: Option<usize>) -> Vec<ColumnSet> {
        let mut defined = Vec::new();
        for (_, test) in self.tests.iter().enumerate().filter(|(index, _)| Some(*index) != excluded) {
            test.predicate.compute_bits(&data.columns, &mut defined);
        }
        defined
    }

    pub(super) fn passes(&self, test: usize, word: usize) -> bool {
        contains_word(&self.tests[test].matches, word)
    }

    pub(super) fn count_errors(&self, data: &TrainingSet) -> usize {
        let is_wrong = |&word: &usize| self.root.find_leaf(|test| self.passes(test, word)).1 != data.words[word].label;
        (0..data.words.len()).filter(is_wrong).count()
    }

    /// Returns the root without the splits that change no prediction, and the bits of that tree as a classifier.
    pub(super) fn build_classifier(&self, data: &TrainingSet) -> (Node, f64) {
        let root = self.root.collapse();
        let used = Vec::from_iter((0..self.tests.len()).filter(|&test| root.uses_test(test)));
        let test_bits = compute_test_bits(data, used.iter().map(|&test| &*self.tests[test]));
        let (split_count, label_bits) = (root.count_splits() as f64, data.label_code.label_bits);
        (root, test_bits + split_count * (compute_split_bits(used.len()) + label_bits) + label_bits)
    }
}

fn compute_test_bits<'t>(data: &TrainingSet, tests: impl Iterator<Item = &'t Test>) -> f64 {
    let mut defined = Vec::new();
    tests.map(|test| test.predicate.compute_bits(&data.columns, &mut defined)).sum()
}

/// Returns the bits of one split: the kind of each child, and the choice among `test_count` tests.
fn compute_split_bits(test_count: usize) -> f64 {
    2.0 + libm::log2(test_count.max(1) as f64)
}

/// Builds trees on one training set.
pub(super) struct TreeBuilder<'a> {
    data: &'a TrainingSet,
    /// The words with each label.
    label_sets: Vec<WordSet>,
    pub(super) work: u64,
}

impl<'a> TreeBuilder<'a> {
    pub(super) fn new(data: &'a TrainingSet) -> Self {
        let select_words = |label| build_word_set(data.words.len(), |word| data.words[word].label == label);
        TreeBuilder { data, label_sets: (0..data.label_count()).map(select_words).collect(), work: 0 }
    }

    /// Returns a tree over those of `tests` that it finds useful.
    pub(super) fn build_tree(&mut self, mut tests: Vec<Arc<Test>>) -> Tree {
        loop {
            let (root, bits) = self.build_node(&tests, self.label_sets.clone());
            let (test_count, mut indices) = (tests.len(), 0..);
            tests.retain(|_| indices.next().is_some_and(|index| root.uses_test(index)));
            if tests.len() == test_count {
                let test_bits = compute_test_bits(self.data, tests.iter().map(|test| &**test));
                return Tree { tests, root, test_bits, total_bits: test_bits + bits };
            }
        }
    }

    /// Splits greedily until no test separates the words, and then prunes. `label_sets` has the node's words by label.
    fn build_node(&mut self, tests: &[Arc<Test>], label_sets: Vec<WordSet>) -> (Node, f64) {
        let (code, split_bits) = (&self.data.label_code, compute_split_bits(tests.len()));
        let totals = Vec::from_iter(label_sets.iter().map(|words| count_common_words(words, words)));
        let leaf = (Node::Leaf { label: find_majority(&totals) }, code.compute_bits(totals.iter().copied()));
        if leaf.1 <= split_bits + 2.0 * code.label_bits {
            return leaf;
        }
        self.work += (tests.len() * label_sets.len() * (8 * label_sets[0].len() + 20)) as u64;
        let score_split = |(index, test): (usize, &Arc<Test>)| {
            let counts = Vec::from_iter(label_sets.iter().map(|words| count_common_words(words, &test.matches)));
            let others = totals.iter().zip(&counts).map(|(total, count)| total - count);
            let is_proper = counts != totals && counts.iter().any(|&count| count > 0);
            is_proper.then(|| (code.compute_bits(counts.iter().copied()) + code.compute_bits(others), index))
        };
        let splits = tests.iter().enumerate().filter_map(score_split);
        let Some((_, test)) = splits.min_by(|left, right| left.0.total_cmp(&right.0)) else { return leaf };
        let [(failing, failing_bits), (passing, passing_bits)] = [false, true].map(|passes| {
            let filter_words = |words: &WordSet| {
                let blocks = words.iter().zip(&tests[test].matches);
                blocks.map(|(&all, &matches)| if passes { all & matches } else { all ^ (all & matches) }).collect()
            };
            self.build_node(tests, label_sets.iter().map(filter_words).collect())
        });
        let bits = split_bits + failing_bits + passing_bits;
        if bits < leaf.1 { (Node::Split { test, children: Box::new([failing, passing]) }, bits) } else { leaf }
    }
}
