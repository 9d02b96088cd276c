//! How often each output was observed at each node of the observation tree.

use dfalearn_core::Symbol;
use rustc_hash::FxHashMap;

use super::tree::{Node, Tree};
use super::voting::Tally;

/// Every observation of a node is counted here, so that outvoted ones still count in the next vote.
#[derive(Default)]
pub(super) struct OutputCounts {
    /// For each node, the observations of its stored output after the first.
    repeats: Vec<u32>,
    /// The observations of other outputs, for the few nodes that have any.
    minorities: FxHashMap<Node, Tally>,
}

impl OutputCounts {
    /// The number of observations of the stored output of `node`.
    #[inline]
    pub(super) fn stored_count(&self, node: Node) -> u32 {
        1 + self.repeats.get(node.index()).copied().unwrap_or(0)
    }

    #[inline]
    fn repeats_mut(&mut self, node: Node) -> &mut u32 {
        if node.index() >= self.repeats.len() {
            self.repeats.resize(2 * node.index() + 1, 0);
        }
        &mut self.repeats[node.index()]
    }

    /// Counts one observation of `output` at `node`. Returns true if that is its stored output.
    #[inline]
    pub(super) fn add_observation(&mut self, tree: &Tree, node: Node, output: Symbol) -> bool {
        let is_stored = tree.output(node) == output;
        if is_stored {
            *self.repeats_mut(node) += 1;
        } else {
            self.minorities.entry(node).or_default().add(output, 1);
        }
        is_stored
    }

    /// Counts the `outputs` of a run that ends at `end`, up to the first that differs from `tree`. Returns that one.
    #[inline]
    pub(super) fn add_run(&mut self, tree: &Tree, end: Node, outputs: &[Symbol]) -> Option<(Node, Symbol)> {
        let steps =
            || std::iter::successors(Some(end), |&node| Some(tree.parent(node))).zip(outputs.iter().copied().rev());
        let conflict = steps().enumerate().filter(|&(_, (node, output))| tree.output(node) != output).last();
        for (node, output) in steps().skip(conflict.map_or(0, |(from_end, _)| from_end)) {
            self.add_observation(tree, node, output);
        }
        conflict.map(|(_, step)| step)
    }

    /// Returns all observations of `node`.
    pub(super) fn get_votes(&self, tree: &Tree, node: Node) -> Tally {
        let mut votes = self.minorities.get(&node).cloned().unwrap_or_default();
        votes.add(tree.output(node), self.stored_count(node));
        votes
    }

    /// Replaces the observations of `node`, whose stored output is to be `stored`, with `votes`.
    pub(super) fn set_votes(&mut self, node: Node, stored: Symbol, mut votes: Tally) {
        *self.repeats_mut(node) = votes.remove(stored) - 1;
        if votes.total() > 0 {
            self.minorities.insert(node, votes);
        }
    }

    /// Applies the node mapping of a [pruned](Tree::pruned) tree.
    pub(super) fn remap(&mut self, mapping: &[Option<Node>]) {
        self.repeats = self.repeats.iter().zip(mapping).filter_map(|(&count, node)| node.map(|_| count)).collect();
        self.minorities =
            self.minorities.drain().filter_map(|(node, tally)| Some((mapping[node.index()]?, tally))).collect();
    }
}
