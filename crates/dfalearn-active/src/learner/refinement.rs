//! The refinement loop of `lstar` and `ttt`, for any kind of machine.

use dfalearn_core::Symbol;
use dfalearn_core::automaton::{Edge, Kind, MachineRef};

use super::conjecture::{Breakpoint, Conjecture, Refiner};
use super::interface::{ActiveLearner, Bounds};
use super::lstar::ObservationTable;
use super::ttt::{DiscriminationTree, Guessing};
use crate::algorithm::Algorithm;
use crate::oracle::{Flow, Store};

pub(crate) struct Refinement<S: Store> {
    refiner: Box<dyn Refiner<S>>,
    conjecture: Conjecture<S::Kind>,
    is_tracking_changes: bool,
}

impl<S: Store> Refinement<S> {
    /// Creates `lstar` if `algorithm` names it, and else `ttt`. The empty word has `initial_output`.
    pub(crate) fn new(
        algorithm: Algorithm,
        symbol_count: usize,
        initial_output: <S::Kind as Kind>::Output,
        bounds: Bounds,
        guessing: Guessing,
    ) -> Self {
        let refiner: Box<dyn Refiner<S>> = match algorithm {
            Algorithm::Lstar => Box::<ObservationTable>::default(),
            _ => Box::new(DiscriminationTree::new(guessing)),
        };
        Refinement {
            refiner,
            conjecture: Conjecture::new(symbol_count, initial_output, bounds),
            is_tracking_changes: false,
        }
    }
}

impl<S: Store> ActiveLearner<S> for Refinement<S> {
    fn hypothesis(&self) -> MachineRef<'_, S::Kind> {
        self.conjecture.machine()
    }

    fn refine(&mut self, counterexample: Option<&[Symbol]>, store: &mut S) -> Flow<()> {
        let conjecture = &mut self.conjecture;
        if !self.is_tracking_changes {
            conjecture.changed.clear();
        }
        if let Some(word) = counterexample {
            let expected = store.ask_output(&[word])?;
            while conjecture.output(word) != expected {
                let breakpoint @ Breakpoint { edge, suffix, .. } = conjecture.find_breakpoint(word, store)?;
                let (source, target) = (conjecture.access(edge.source), conjecture.access(conjecture.target(edge)));
                store.record_split([&[source, &[edge.symbol], suffix], &[target, suffix]])?;
                self.refiner.refine(breakpoint, conjecture, store)?;
                conjecture.fill_outputs(store)?;
            }
        } else {
            self.refiner.start(conjecture, store)?;
            conjecture.fill_outputs(store)?;
        }
        store.record_change(conjecture.machine());
        Ok(())
    }

    fn take_changed_edges(&mut self) -> Option<Vec<Edge>> {
        let changed = std::mem::take(&mut self.conjecture.changed);
        std::mem::replace(&mut self.is_tracking_changes, true).then_some(changed)
    }
}
