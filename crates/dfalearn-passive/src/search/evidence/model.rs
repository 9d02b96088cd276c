//! The [`Evidence`] trait, and the parts that its implementations have in common.

use crate::merge::{Blue, Code, Engine, FoldObserver, Label, Move, NodeId, Red, Slot, Trailed};

/// A merge that has lost this many bits halfway through its fold is abandoned.
pub(super) const ABORT_GAIN_BITS: f64 = -40.0;

/// Returns true if a fold that allows conflicts has dropped too far below its `peak` gain. Two states that fraction a
/// successor gain much below it, so a large drop anywhere must count against them. The limit grows slowly with the
/// gain, in case the noise rate was underestimated.
#[inline]
pub(super) fn exceeds_max_drop(gain: f64, peak: f64) -> bool {
    gain - peak < ABORT_GAIN_BITS && gain - peak < ABORT_GAIN_BITS - 2.0 * peak.sqrt()
}

/// A generative model of the sample, updated together with an engine.
pub(crate) trait Evidence: Clone + Send + Sync + 'static {
    /// Roughly the time to fold a pair of nodes, in nanoseconds, which is the unit of work.
    const PAIR_COST: u64;

    /// The same for a pair folded on the way from one hypothesis to another, where that can far outweigh the trials.
    const SWITCHING_COST: u64 = 0;

    /// Roughly what one word on an edge adds to the gain of its right merge.
    const BITS_PER_WORD: f64;

    /// A checkpoint that [`Self::undo`] restores.
    type Mark: Copy + Send + Sync;

    /// The words on each edge. One with none needs no move.
    fn visit_counts(&self) -> &VisitCounts;

    /// Returns the gain of a merge in bits, or `None` if it is inconsistent or was aborted.
    fn gain(&mut self, engine: &mut Engine, blue: Blue, red: Red) -> Option<f64>;

    /// Makes a consistent move, and returns its gain.
    fn apply(&mut self, engine: &mut Engine, selected: Move) -> f64;

    /// Whether a node accepts.
    fn accepts(&self, engine: &Engine, node: NodeId) -> bool {
        engine.graph().label(node).positive
    }

    /// The output at a node or, for a Mealy machine, a slot.
    fn output(&self, engine: &Engine, index: u32) -> Code {
        engine.graph().code(index)
    }

    /// Makes every move so far permanent.
    fn clear_undo_log(&mut self) {}

    fn mark(&self) -> Self::Mark;

    fn undo(&mut self, mark: Self::Mark);
}

/// How many words take each edge.
#[derive(Clone, Debug)]
pub(crate) struct VisitCounts(pub(super) Trailed<u32>);

impl VisitCounts {
    /// From the words that reach each node of the unmerged tree.
    pub(super) fn new(engine: &Engine, by_node: &[u32]) -> Self {
        VisitCounts(Trailed::new(engine.graph().by_slot(by_node)))
    }

    #[inline]
    pub(crate) fn on(&self, slot: Slot) -> u32 {
        self.0[slot]
    }

    /// Adds the words on `from` to `into`, and returns the counts that the two had.
    #[inline]
    pub(super) fn join(&mut self, into: Slot, from: Slot, shared: bool) -> [u32; 2] {
        let counts = [if shared { self.0[into] } else { 0 }, self.0[from]];
        self.0.set_or_push(into, counts[0] + counts[1]);
        counts
    }
}

/// Updates the visit counts while another observer scores the fold.
pub(super) struct WithVisitCounts<'a, T>(pub(super) &'a mut VisitCounts, pub(super) T);

impl<T: FoldObserver> FoldObserver for WithVisitCounts<'_, T> {
    const ALLOWS_CONFLICTS: bool = T::ALLOWS_CONFLICTS;
    const SUPPORTS_DFAS: bool = T::SUPPORTS_DFAS;
    const SUPPORTS_OUTPUTS: bool = T::SUPPORTS_OUTPUTS;

    #[inline]
    fn on_match(&mut self, output: Code) {
        self.1.on_match(output);
    }

    #[inline]
    fn on_edge(&mut self, node: NodeId, into: Slot, from: Slot, shared: bool) {
        self.0.join(into, from, shared);
        self.1.on_edge(node, into, from, shared);
    }

    #[inline]
    fn on_node(&mut self, into: NodeId, from: NodeId, labels: [Label; 2]) {
        self.1.on_node(into, from, labels);
    }
}
