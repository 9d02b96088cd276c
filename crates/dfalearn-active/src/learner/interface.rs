//! What the driver needs of a learner.

use dfalearn_core::Symbol;
use dfalearn_core::automaton::{Edge, MachineRef};

use crate::oracle::{Flow, Node, Store};

/// The limits on the size of a hypothesis.
#[derive(Clone, Copy)]
pub(crate) struct Bounds {
    pub(crate) max_states: usize,
    /// The maximum length of a state's access word.
    pub(crate) max_depth: usize,
}

/// A learner that gets its answers from a store of type `S`.
pub(crate) trait ActiveLearner<S: Store> {
    fn hypothesis(&self) -> MachineRef<'_, S::Kind>;

    /// Builds the first hypothesis or, given a `counterexample`, one that has its last output right.
    fn refine(&mut self, counterexample: Option<&[Symbol]>, store: &mut S) -> Flow<()>;

    /// Returns the edges that were redirected since the last call, if those are known.
    fn take_changed_edges(&mut self) -> Option<Vec<Edge>> {
        None
    }

    /// Adapts to a [correction](crate::oracle::Interrupt::Corrected). Returns false if the learner must be recreated.
    fn apply_correction(&mut self, _store: &S, _mapping: &[Option<Node>]) -> bool {
        false
    }
}
