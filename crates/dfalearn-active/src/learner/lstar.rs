//! Angluin's L*, with Rivest and Schapire's rule that a counterexample adds one column.

use rustc_hash::FxHashMap;

use super::conjecture::{Breakpoint, Conjecture, Refiner};
use crate::oracle::{Answer, Batch, Flow, Store};
use dfalearn_core::automaton::Edge;
use dfalearn_core::{StateId, Symbol, Word};

/// The observation table. Its short rows, one for each state, all differ, so it is always consistent.
#[derive(Default)]
pub(super) struct ObservationTable {
    /// The columns. The first is λ.
    suffixes: Vec<Word>,
    state_rows: Vec<Vec<Answer>>,
    /// The long rows, in the order of the transition table.
    edge_rows: Vec<Vec<Answer>>,
    batch: Batch,
}

impl ObservationTable {
    /// Adds a column, then fills and closes the table.
    fn add_column<S: Store>(
        &mut self,
        suffix: &[Symbol],
        conjecture: &mut Conjecture<S::Kind>,
        store: &mut S,
    ) -> Flow<()> {
        self.suffixes.push(suffix.into());
        self.state_rows.resize(conjecture.table().state_count(), Vec::new());
        self.batch.clear();
        conjecture.table().states().for_each(|state| self.batch.push(&[conjecture.access(state), suffix]));
        store.ask_all(&self.batch)?;
        self.state_rows.iter_mut().enumerate().for_each(|(index, row)| row.push(store.answer(index)));
        let mut states: FxHashMap<_, _> = self.state_rows.iter().cloned().zip(conjecture.table().states()).collect();

        let symbols = conjecture.table().symbol_count();
        for source in (0..).map(StateId::new) {
            if source.index() == conjecture.table().state_count() {
                break;
            }
            self.fill_long_rows(source, conjecture, store)?;
            for (index, row) in self.edge_rows[source.index() * symbols..][..symbols].iter().enumerate() {
                let edge = Edge { source, symbol: Symbol::new(index) };
                if let Some(&target) = states.get(row) {
                    conjecture.redirect(edge, target);
                } else {
                    states.insert(row.clone(), conjecture.add_state(edge, row[0])?);
                    self.state_rows.push(row.clone());
                }
            }
        }
        Ok(())
    }

    fn fill_long_rows<S: Store>(
        &mut self,
        source: StateId,
        conjecture: &Conjecture<S::Kind>,
        store: &mut S,
    ) -> Flow<()> {
        let symbols = conjecture.table().symbol_count();
        self.edge_rows.resize(conjecture.table().state_count() * symbols, Vec::new());
        let rows = &mut self.edge_rows[source.index() * symbols..][..symbols];
        self.batch.clear();
        for (index, row) in rows.iter().enumerate() {
            for suffix in &self.suffixes[row.len()..] {
                self.batch.push(&[conjecture.access(source), &[Symbol::new(index)], suffix]);
            }
        }
        store.ask_all(&self.batch)?;
        let mut answers = (0..self.batch.len()).map(|index| store.answer(index));
        rows.iter_mut().for_each(|row| row.extend(answers.by_ref().take(self.suffixes.len() - row.len())));
        Ok(())
    }
}

impl<S: Store> Refiner<S> for ObservationTable {
    fn start(&mut self, conjecture: &mut Conjecture<S::Kind>, store: &mut S) -> Flow<()> {
        self.add_column(&[], conjecture, store)
    }

    fn refine(&mut self, breakpoint: Breakpoint<'_>, conjecture: &mut Conjecture<S::Kind>, store: &mut S) -> Flow<()> {
        self.add_column(breakpoint.suffix, conjecture, store)
    }
}
