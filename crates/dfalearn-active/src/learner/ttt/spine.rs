//! Skipping the spine of the tree: the path from the root on which every suffix is rejected.
//!
//! In a validator or a lock, few states accept any one suffix. The spine then has a node for nearly every state, with
//! the dead state at its end, and sifting every edge down it would take a quadratic number of words. So an edge gets
//! a guess, which stands until a counterexample blames it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::guessing::Guessing;
use super::{DiscriminationTree, NodeId, ROOT, Role};
use crate::learner::conjecture::{Breakpoint, Conjecture};
use crate::oracle::{Answer, Flow, Store};
use dfalearn_core::automaton::{Edge, Kind};
use dfalearn_core::{StateId, Symbol};

/// An edge that has been blamed this often is sifted through the whole tree.
const MAX_GUESSES: usize = 4;

impl DiscriminationTree {
    /// A random target seldom has a spine of over 12 nodes.
    pub(super) fn has_long_spine(&self) -> bool {
        let length = self.node(self.spine.end).depth;
        match self.spine.guessing {
            Guessing::Never => false,
            Guessing::Late => length > 64,
            Guessing::Early => length > 12,
        }
    }

    fn ancestors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(Some(node), |&node| (node != ROOT).then(|| self.node(node).parent))
    }

    /// Queues a new edge for sifting.
    pub(super) fn start_sifting(&mut self, edge: Edge) {
        if self.has_long_spine() { self.spine.unchecked.push(edge) } else { self.sifting.push((edge, ROOT)) }
    }

    /// Tries each new edge at the node where its present target leaves the spine.
    pub(super) fn check_guesses<S: Store>(&mut self, conjecture: &mut Conjecture<S::Kind>, store: &mut S) -> Flow<()> {
        while let Some(edge) = self.spine.unchecked.pop() {
            self.spine.guess(edge);
            let leaf = self.leaves[conjecture.target(edge).index()];
            if leaf == self.spine.end {
                continue;
            }
            let is_accepted = |&node: &NodeId| node != ROOT && self.child(self.node(node).parent, 1) == Some(node);
            let exit = self.ancestors(leaf).filter(is_accepted).last().map_or(ROOT, |node| self.node(node).parent);
            if self.ask_at(exit, edge, conjecture, store)? == 1 {
                self.sifting.push((edge, exit));
            } else {
                self.sift_or_skip(edge, conjecture, store)?;
            }
        }
        Ok(())
    }

    fn ask_at<S: Store>(
        &self,
        node: NodeId,
        edge: Edge,
        conjecture: &Conjecture<S::Kind>,
        store: &mut S,
    ) -> Flow<Answer> {
        let Role::Inner { suffix, .. } = &self.node(node).role else { unreachable!("only inner nodes have children") };
        store.ask(&[conjecture.access(edge.source), &[edge.symbol], suffix])
    }

    /// Sifts `edge` along the spine, and queues it where it leaves. Returns true if it reached the end instead.
    fn sift_along_spine<S: Store>(
        &mut self,
        edge: Edge,
        conjecture: &mut Conjecture<S::Kind>,
        store: &mut S,
    ) -> Flow<bool> {
        self.spine.guessed.remove(&edge);
        let mut node = ROOT;
        while node != self.spine.end {
            if self.ask_at(node, edge, conjecture, store)? == 1 {
                self.sifting.push((edge, node));
                return Ok(false);
            }
            node = self.child(node, 0).expect("the spine goes on to its end");
        }
        self.redirect_to_sink(edge, conjecture);
        Ok(true)
    }

    fn redirect_to_sink(&mut self, edge: Edge, conjecture: &mut Conjecture<impl Kind>) {
        let Role::Leaf(state) = self.node(self.spine.end).role else { unreachable!("a long spine ends in a leaf") };
        self.set_target(edge, state, conjecture);
    }

    /// Sifts an edge that is not known to accept any suffix or, if the budget allows, redirects it to the sink.
    fn sift_or_skip<S: Store>(&mut self, edge: Edge, conjecture: &mut Conjecture<S::Kind>, store: &mut S) -> Flow<()> {
        if self.spine.sink_skips.take() {
            self.redirect_to_sink(edge, conjecture);
        } else {
            let has_failed = self.sift_along_spine(edge, conjecture, store)?;
            self.spine.sink_skips.record(has_failed, self.node(self.spine.end).depth);
        }
        Ok(())
    }

    /// Finds another target for a guessed edge. Returns false if the edge's word must become a state instead.
    pub(super) fn revise_guess<S: Store>(
        &mut self,
        breakpoint: &Breakpoint<'_>,
        conjecture: &mut Conjecture<S::Kind>,
        store: &mut S,
    ) -> Flow<bool> {
        let edge = breakpoint.edge;
        let Some(refutations) = self.spine.guessed.get_mut(&edge) else { return Ok(false) };
        refutations.push((breakpoint.suffix.into(), breakpoint.answer));
        if refutations.len() > MAX_GUESSES {
            self.sift_along_spine(edge, conjecture, store)?;
        } else if refutations.iter().all(|&(_, answer)| answer == 0) {
            self.sift_or_skip(edge, conjecture, store)?;
        } else {
            let mut candidates =
                Vec::from_iter(conjecture.table().states().filter(|&state| state != conjecture.target(edge)));
            for (suffix, answer) in refutations {
                let accepts = find_accepting_states(conjecture, suffix);
                candidates.retain(|state| accepts[state.index()] == (*answer == 1));
            }
            if !candidates.is_empty() {
                let state = self.sift_among(edge, &candidates, conjecture, store)?;
                self.set_target(edge, state, conjecture);
            } else if self.ask_at(ROOT, edge, conjecture, store)? == conjecture.label(conjecture.target(edge))
                && self.spine.new_state_skips.take()
            {
                self.spine.guessed.remove(&edge);
                return Ok(false);
            } else {
                let old = conjecture.target(edge);
                self.sift_along_spine(edge, conjecture, store)?;
                self.sift(conjecture, store)?;
                self.spine.new_state_skips.record(conjecture.target(edge) == old, self.node(self.spine.end).depth);
            }
        }
        self.sift(conjecture, store).map(|()| true)
    }

    /// Sifts `edge` through the part of the tree that distinguishes these states.
    fn sift_among<S: Store>(
        &self,
        edge: Edge,
        states: &[StateId],
        conjecture: &Conjecture<S::Kind>,
        store: &mut S,
    ) -> Flow<StateId> {
        let (mut node, mut eligible) = (ROOT, FxHashSet::default());
        for state in states {
            _ = self.ancestors(self.leaves[state.index()]).all(|node| eligible.insert(node));
        }
        loop {
            node = match self.node(node).role {
                Role::Inner { children, .. } => {
                    match children.map(|child| child != ROOT && eligible.contains(&child)) {
                        [true, true] => children[self.ask_at(node, edge, conjecture, store)? as usize],
                        [_, accepts] => children[usize::from(accepts)],
                    }
                }
                Role::Leaf(state) => return Ok(state),
            };
        }
    }
}

/// For each state, whether it accepts `suffix` in the hypothesis. Few do, so they are found from the end backwards.
fn find_accepting_states<K: Kind>(conjecture: &Conjecture<K>, suffix: &[Symbol]) -> Vec<bool> {
    let (table, count) = (conjecture.table(), conjecture.table().state_count());
    // For each symbol, the sources of each state as a linked list: the first of each, and the next after each.
    let mut sources = FxHashMap::<Symbol, [Vec<Option<StateId>>; 2]>::default();
    let mut states = Vec::from_iter(table.states().filter(|&state| conjecture.label(state) == 1));
    for &symbol in suffix.iter().rev() {
        let [first, next] = &*sources.entry(symbol).or_insert_with(|| {
            let mut first = vec![None; count];
            let next = table.states().map(|source| first[table.next(source, symbol).index()].replace(source)).collect();
            [first, next]
        });
        let sources_of = |state: &StateId| std::iter::successors(first[state.index()], |source| next[source.index()]);
        states = states.iter().flat_map(sources_of).collect();
    }
    let mut accepts = vec![false; count];
    states.iter().for_each(|state| accepts[state.index()] = true);
    accepts
}
