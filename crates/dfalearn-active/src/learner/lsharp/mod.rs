//! The default learner of a live system, after L# (Vaandrager, Garhewal, Rot and Wißmann, 2022).
//!
//! As there, all observations lie in one tree, and the states are nodes that are pairwise apart. L# then identifies
//! each edge with a run of its own. Here the tree is folded onto the hypothesis, so that a step anywhere in a run is
//! evidence about an edge. Only a new state needs proof.

mod explore;
mod fold;
mod prior;
mod repair;

use fold::Fold;

use dfalearn_core::Symbol;
use dfalearn_core::automaton::{EdgeOutputs, MachineRef};

use super::interface::{ActiveLearner, Bounds};
use crate::oracle::{Flow, Node, Store, TreeStore};

/// Restoring the alternative targets compares each edge with each state. That is deferred while there are more such
/// pairs than `FREE_PAIRS`, plus `PAIRS_PER_STEP` for each step since the last time.
const FREE_PAIRS: u64 = 50_000;
const PAIRS_PER_STEP: u64 = 100;

pub(crate) struct Lsharp {
    fold: Fold,
    bounds: Bounds,
    /// The number of states at which it reports that it is [full](crate::oracle::Interrupt::LearnerFull).
    capacity: usize,
    /// Whether its counterexamples come from tests, and not from a known machine.
    is_tested: bool,
    reported_version: u64,
    /// The cost at which the alternative targets were last restored.
    cost_at_last_restore: u64,
}

impl Lsharp {
    pub(crate) fn new(input_count: usize, bounds: Bounds, capacity: usize, is_tested: bool) -> Self {
        Lsharp {
            fold: Fold::new(input_count),
            bounds,
            capacity,
            is_tested,
            reported_version: 0,
            cost_at_last_restore: 0,
        }
    }

    fn is_restore_due(&self, cost: u64) -> bool {
        let pairs = (self.fold.evidence.len() * self.fold.basis.len()) as u64;
        pairs <= FREE_PAIRS + PAIRS_PER_STEP * (cost - self.cost_at_last_restore)
    }

    fn report_change(&mut self, store: &mut TreeStore<'_>) {
        if std::mem::replace(&mut self.reported_version, self.fold.version) != self.fold.version {
            store.record_change(self.fold.machine());
        }
    }
}

impl<'a> ActiveLearner<TreeStore<'a>> for Lsharp {
    fn hypothesis(&self) -> MachineRef<'_, EdgeOutputs> {
        self.fold.machine()
    }

    /// Makes the hypothesis complete, and consistent with the whole tree.
    fn refine(&mut self, counterexample: Option<&[Symbol]>, store: &mut TreeStore<'a>) -> Flow<()> {
        store.run(Node::ROOT, counterexample.unwrap_or_default())?;
        self.explore(store)?;
        let mut checked_version = None;
        while checked_version != Some(self.fold.version) && self.is_tested && self.is_restore_due(store.cost()) {
            (self.cost_at_last_restore, checked_version) = (store.cost(), Some(self.fold.version));
            self.fold.restore_alternatives();
            self.explore(store)?;
        }
        Ok(())
    }

    /// Drops the states that the corrected tree no longer distinguishes.
    fn apply_correction(&mut self, store: &TreeStore<'a>, mapping: &[Option<Node>]) -> bool {
        self.fold = self.fold.remap(store.tree(), mapping);
        true
    }
}
