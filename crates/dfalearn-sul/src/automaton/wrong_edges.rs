//! The wrong B-edges of a partially correct hypothesis, kept up to date as it changes.
//!
//! The smallest counterexample is the least `r·a·z` over the wrong B-edges `r –a→ s`, where `z` is the
//! smallest suffix that separates the target's states for `ra` and `s`.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

use super::suffixes::Suffixes;
use dfalearn_core::automaton::{Acceptor, Edge};
use dfalearn_core::{Control, Dfa, Result, StateId, Symbol, Word};

/// The target's prefix tree of smallest words. The target is numbered breadth first.
struct PrefixTree {
    /// For each state but the first, the edge that ends its smallest word.
    last_edges: Vec<Edge>,
    depths: Vec<u32>,
    /// For each edge `r –a→`, the lexicographic rank of `ra`.
    ranks: Vec<u32>,
}

impl PrefixTree {
    fn new(target: &Dfa) -> Self {
        let table = target.table();
        let mut last_edges = vec![Edge { source: StateId::INITIAL, symbol: Symbol::new(0) }];
        let mut depths = vec![0];
        for (edge, state) in table.edges() {
            if state.index() == depths.len() {
                last_edges.push(edge);
                depths.push(depths[edge.source.index()] + 1);
            }
        }
        let mut tree = PrefixTree { last_edges, depths, ranks: Vec::new() };
        // Sizes of subtrees from the leaves up; then each size is replaced by the subtree's first rank.
        let mut spans = vec![table.symbol_count() as u32; table.state_count()];
        for state in (1..spans.len()).rev() {
            spans[tree.last_edges[state].source.index()] += spans[state];
        }
        spans[0] = 0;
        for (edge, state) in table.edges() {
            let rank = spans[edge.source.index()];
            tree.ranks.push(rank);
            let subtree_size =
                if tree.is_forward(edge, state) { std::mem::replace(&mut spans[state.index()], rank + 1) } else { 0 };
            spans[edge.source.index()] += 1 + subtree_size;
        }
        tree
    }

    #[inline]
    fn is_forward(&self, edge: Edge, state: StateId) -> bool {
        state != StateId::INITIAL && self.last_edges[state.index()] == edge
    }
}

/// A wrong edge of the hypothesis, ordered as its counterexample is. No B-edge's word is a prefix of
/// another's, so at equal length the rank of `ra` decides.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct WrongEdge {
    length_and_rank: u64,
    edge: Edge,
    /// Where it led. The entry is stale if it leads elsewhere now.
    successor: StateId,
}

pub(super) struct WrongEdges {
    tree: PrefixTree,
    suffixes: Suffixes,
    /// For each state of the hypothesis, the target's state with the same smallest word. It is empty
    /// when the last hypothesis was not partially correct.
    images: Vec<StateId>,
    /// For each state of the target, whether it is an image.
    is_image: Vec<bool>,
    heap: BinaryHeap<Reverse<WrongEdge>>,
    /// The edges to examine for this query.
    pending: Vec<Edge>,
}

impl WrongEdges {
    pub(super) fn new(target: &Dfa) -> Self {
        let (tree, suffixes) = (PrefixTree::new(target), Suffixes::new(target));
        WrongEdges {
            tree,
            suffixes,
            images: Vec::new(),
            is_image: vec![false; target.state_count()],
            heap: BinaryHeap::new(),
            pending: Vec::new(),
        }
    }

    /// Records `hypothesis`. Returns true if it is partially correct, as [`Self::find_smallest`] requires.
    pub(super) fn update(
        &mut self,
        target: &Dfa,
        hypothesis: Acceptor<'_>,
        changed: Option<&[Edge]>,
        control: &Control,
    ) -> Result<bool> {
        self.pending.clear();
        match changed {
            Some(_) if self.images.is_empty() => return Ok(false),
            Some(changed) => self.pending.extend_from_slice(changed),
            None => {
                self.images.clear();
                self.is_image.fill(false);
                self.heap.clear();
            }
        }
        let is_partially_correct = if self.map_new_states(target, hypothesis) {
            self.queue_wrong_edges(target, hypothesis, control)
        } else {
            Ok(false)
        };
        if !matches!(is_partially_correct, Ok(true)) {
            self.images.clear();
        }
        is_partially_correct
    }

    /// Finds the image of each new state. Fails unless an F-edge of the target leads to it, and its label is right.
    fn map_new_states(&mut self, target: &Dfa, hypothesis: Acceptor<'_>) -> bool {
        const UNMAPPED: StateId = StateId::new(u32::MAX as usize);
        let (known, count) = (self.images.len(), hypothesis.table.state_count());
        if known >= count {
            return known == count;
        }
        self.pending.retain(|edge| edge.source.index() < known);
        self.images.resize(count, UNMAPPED);
        let edges_of = |source| target.alphabet().symbols().map(move |symbol| Edge { source, symbol });
        if known == 0 {
            self.images[0] = StateId::INITIAL;
            self.pending.extend(edges_of(StateId::INITIAL));
        }
        let mut visited = 0;
        while let Some(&edge) = self.pending.get(visited) {
            visited += 1;
            let state = hypothesis.table.next(edge.source, edge.symbol);
            let (image, expected) = self.get_image(target, edge);
            if self.images[state.index()] == UNMAPPED && self.tree.is_forward(image, expected) {
                if std::mem::replace(&mut self.is_image[expected.index()], true) {
                    return false;
                }
                self.images[state.index()] = expected;
                self.pending.extend(edges_of(state));
            }
        }
        let mut new = self.images[known..].iter().zip(&hypothesis.outputs[known..]);
        new.all(|(&image, &accepts)| image != UNMAPPED && target.is_accepting(image) == accepts)
    }

    /// The target's edge for an edge of the hypothesis, and where that leads.
    #[inline]
    fn get_image(&self, target: &Dfa, edge: Edge) -> (Edge, StateId) {
        let source = self.images[edge.source.index()];
        (Edge { source, symbol: edge.symbol }, target.table().next(source, edge.symbol))
    }

    /// Queues the pending edges that are wrong. Fails on one that leads to a larger word than its own,
    /// and on an F-edge that was redirected.
    fn queue_wrong_edges(&mut self, target: &Dfa, hypothesis: Acceptor<'_>, control: &Control) -> Result<bool> {
        for &edge in &self.pending {
            let successor = hypothesis.table.next(edge.source, edge.symbol);
            let (image, expected) = self.get_image(target, edge);
            let actual = self.images[successor.index()];
            if actual == expected {
                continue;
            }
            let leads_forward = actual != StateId::INITIAL && self.tree.last_edges[actual.index()] > image;
            if leads_forward || (self.is_image[expected.index()] && self.tree.is_forward(image, expected)) {
                return Ok(false);
            }
            let Some(suffix) = self.suffixes.compute_length(target, expected, actual, control)? else { continue };
            let length = u64::from(self.tree.depths[image.source.index()]) + 1 + suffix as u64;
            let rank = self.tree.ranks[image.source.index() * target.alphabet().len() + image.symbol.index()];
            let wrong_edge = Reverse(WrongEdge { length_and_rank: length << 32 | u64::from(rank), edge, successor });
            // The edge that changed is usually the one last reported, and often stays the smallest.
            if let Some(mut top) = self.heap.peek_mut().filter(|top| top.0.edge == edge) {
                *top = wrong_edge;
                continue;
            }
            self.heap.push(wrong_edge);
        }
        Ok(true)
    }

    /// The smallest counterexample to the hypothesis of the last update.
    pub(super) fn find_smallest(&mut self, target: &Dfa, hypothesis: Acceptor<'_>) -> Option<Word> {
        let wrong_edge = loop {
            let top = self.heap.peek_mut()?;
            if hypothesis.table.next(top.0.edge.source, top.0.edge.symbol) == top.0.successor {
                break top.0;
            }
            PeekMut::pop(top);
        };
        let length = (wrong_edge.length_and_rank >> 32) as usize;
        let (mut edge, expected) = self.get_image(target, wrong_edge.edge);
        let mut word = Word::from(Vec::with_capacity(length));
        word.push(edge.symbol);
        while edge.source != StateId::INITIAL {
            edge = self.tree.last_edges[edge.source.index()];
            word.push(edge.symbol);
        }
        word.reverse();
        self.suffixes.append_suffix(
            target,
            (expected, self.images[wrong_edge.successor.index()]),
            length - word.len(),
            &mut word,
        );
        Some(word)
    }
}
