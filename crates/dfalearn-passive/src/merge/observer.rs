//! Callbacks from the fold that follows a merge.

use super::types::{Code, Label, NodeId, Slot};

/// Observes a fold, to score it or to update counts.
pub trait FoldObserver {
    /// Whether labels that conflict may be joined.
    const ALLOWS_CONFLICTS: bool = false;

    /// Whether it can observe the graph of a DFA. If not, that variant of the fold is not compiled.
    const SUPPORTS_DFAS: bool = true;

    /// The same for the graph of a Mealy or Moore machine.
    const SUPPORTS_OUTPUTS: bool = true;

    /// Is called when edge `from` becomes edge `into` of `node`. If `shared`, `node` already had that edge.
    #[inline]
    fn on_edge(&mut self, _node: NodeId, _into: Slot, _from: Slot, _shared: bool) {}

    /// Is called, after its edges, when node `from` is folded into node `into`, with the labels that they had.
    #[inline]
    fn on_node(&mut self, _into: NodeId, _from: NodeId, _labels: [Label; 2]) {}

    /// Is called when two nodes or edges with the same output are joined.
    #[inline]
    fn on_match(&mut self, _output: Code) {}

    /// Is called when the fold moves to the next child of the blue node.
    #[inline]
    fn on_next_branch(&mut self) {}

    /// Returns true if the score is already so low that the fold should be abandoned.
    #[inline]
    fn should_abort(&self) -> bool {
        false
    }
}

/// The numbers of labels that a merge matches. The most frequent output of an input counts as negative.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Matches {
    /// The matched positive labels.
    pub positive: u32,
    /// The matched negative labels.
    pub negative: u32,
}

impl Matches {
    /// Returns the number of matches of both labels.
    pub fn total(self) -> u32 {
        self.positive + self.negative
    }
}

impl FoldObserver for Matches {
    #[inline]
    fn on_node(&mut self, _: NodeId, _: NodeId, [into, from]: [Label; 2]) {
        self.positive += u32::from(into.positive & from.positive);
        self.negative += u32::from(into.negative & from.negative);
    }

    #[inline]
    fn on_match(&mut self, output: Code) {
        self.positive += output & 1;
        self.negative += 1 - (output & 1);
    }
}

impl FoldObserver for () {}

/// Aborts after this many more pairs.
pub(super) struct Countdown(pub(super) u32);

impl FoldObserver for Countdown {
    #[inline]
    fn on_node(&mut self, _: NodeId, _: NodeId, _: [Label; 2]) {
        self.0 -= 1;
    }

    #[inline]
    fn should_abort(&self) -> bool {
        self.0 == 0
    }
}
