//! The smallest separating suffix of every pair of states at once.
//!
//! The states are the leaves of a binary tree. Each node holds the smallest suffix on which the
//! states below it differ, so two states first differ on the suffix of their lowest common node.
//! Blocks are split in the order of the suffixes, each time by the smaller half of an earlier
//! split, as in Hopcroft's algorithm: O(kn log n) in all.

use std::ops::Range;

use crate::automaton::StateId;
use crate::automaton::partition::{Partition, Predecessors};
use crate::{Dfa, Symbol, Word};

/// A node of the tree. Nodes are numbered in the order of their suffixes.
pub(super) type Node = usize;

/// The node whose suffix is λ.
const ROOT: Node = 0;

#[derive(Clone, Debug)]
struct Split {
    parent: Node,
    /// The number of nodes from here to the root, both included.
    depth: usize,
    /// The suffix is this symbol and then the suffix of `rest`. Neither means anything at the root.
    first: Symbol,
    rest: Node,
    /// The number of symbols in the suffix.
    length: usize,
    /// Where the states below it lie in [`SuffixTree::leaves`], on either side: the smaller first.
    sides: [Range<usize>; 2],
}

/// The tree of a minimal automaton's states and a dead state, which is added if there is none.
/// The suffix that separates a state from the dead one is the smallest that it accepts.
#[derive(Clone, Debug)]
pub(super) struct SuffixTree {
    splits: Vec<Split>,
    /// For each state, the node just above it.
    lowest: Vec<Node>,
    /// The states from left to right.
    leaves: Partition,
}

impl SuffixTree {
    pub(super) fn new(dfa: &Dfa) -> Self {
        let mut table = dfa.table().clone();
        if dfa.dead_state().is_none() {
            table.push(std::iter::repeat_n(StateId::new(dfa.state_count()), table.symbol_count()));
        }
        let (sources, mut leaves) = (Predecessors::new(&table), Partition::new(&vec![0; table.state_count()]));
        let sides = [0..0, 0..table.state_count()];
        let mut splits = vec![Split { parent: ROOT, depth: 1, first: Symbol::new(0), rest: ROOT, length: 0, sides }];
        (0..).zip(dfa.accepting()).filter(|state| *state.1).for_each(|(state, _)| leaves.mark(state));
        leaves.split_marked(|_, _, sides| splits[ROOT].sides = sides);
        // For each block, the node just above it.
        let mut above = vec![ROOT; leaves.len()];
        let mut marked: Vec<u32> = Vec::new();
        let mut one_shorter = 0..1;
        while !one_shorter.is_empty() {
            for first in dfa.alphabet().symbols() {
                for rest in one_shorter.clone() {
                    let targets = &leaves.states()[splits[rest].sides[0].clone()];
                    marked.extend(targets.iter().flat_map(|&target| sources.of(target as usize, first.index())));
                    marked.drain(..).for_each(|state| leaves.mark(state));
                    leaves.split_marked(|block, _, sides| {
                        let parent = std::mem::replace(&mut above[block as usize], splits.len());
                        above.push(splits.len());
                        let (depth, length) = (splits[parent].depth + 1, splits[rest].length + 1);
                        splits.push(Split { parent, depth, first, rest, length, sides });
                    });
                }
            }
            one_shorter = one_shorter.end..splits.len();
        }
        let lowest = leaves.blocks_of_states().map(|block| above[block as usize]).collect();
        SuffixTree { splits, lowest, leaves }
    }

    /// The nodes above `state`, largest suffix first.
    pub(super) fn path(&self, state: StateId) -> impl Iterator<Item = Node> {
        std::iter::successors(Some(self.lowest[state.index()]), |&node| {
            (node != ROOT).then(|| self.splits[node].parent)
        })
    }

    /// The number of nodes above `state`.
    pub(super) fn depth(&self, state: StateId) -> usize {
        self.splits[self.lowest[state.index()]].depth
    }

    /// The node with the smallest suffix that separates two different states.
    pub(super) fn separator(&self, left: StateId, right: StateId) -> Node {
        let (mut left, mut right) = (self.lowest[left.index()], self.lowest[right.index()]);
        while left != right {
            (left, right) = (left.min(right), self.splits[left.max(right)].parent);
        }
        left
    }

    /// The states that `node`, which is above `state`, is the first to separate from it.
    pub(super) fn separated_states(&self, node: Node, state: StateId) -> impl Iterator<Item = StateId> {
        let sides = &self.splits[node].sides;
        let other = &sides[usize::from(sides[0].contains(&self.leaves.position(state.index())))];
        self.leaves.states()[other.clone()].iter().map(|&leaf| StateId::new(leaf as usize))
    }

    /// The number of symbols in a node's suffix.
    pub(super) fn length(&self, node: Node) -> usize {
        self.splits[node].length
    }

    /// The symbols of a node's suffix.
    pub(super) fn suffix(&self, mut node: Node) -> impl Iterator<Item = Symbol> {
        (0..self.length(node)).map(move |_| {
            let split = &self.splits[node];
            node = split.rest;
            split.first
        })
    }

    /// `prefix`, and then a node's suffix.
    pub(super) fn append_suffix(&self, prefix: &[Symbol], node: Node) -> Word {
        prefix.iter().copied().chain(self.suffix(node)).collect()
    }
}
