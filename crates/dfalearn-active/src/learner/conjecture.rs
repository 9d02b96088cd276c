//! The hypothesis of `lstar` and `ttt`, and the analysis of counterexamples that they share.

use super::interface::Bounds;
use crate::oracle::{Answer, Batch, Flow, Interrupt, Store};
use dfalearn_core::automaton::{Edge, Kind, MachineRef, Output, Table};
use dfalearn_core::{StateId, Stop, Symbol, Word, limits};

/// A complete machine whose states each have an access word. Those words are closed under prefixes,
/// and the edges that form them never change.
pub(crate) struct Conjecture<K: Kind> {
    table: Table,
    outputs: Vec<K::Output>,
    /// The number of states whose edges have their outputs.
    completed: usize,
    access: Batch,
    /// The last edge of each access word.
    origins: Vec<Option<Edge>>,
    /// The edges redirected since the last equivalence query.
    pub(super) changed: Vec<Edge>,
    bounds: Bounds,
}

/// An edge that joins two words which `suffix` tells apart: its own, and its target's access word.
pub(crate) struct Breakpoint<'w> {
    pub(super) edge: Edge,
    pub(super) suffix: &'w [Symbol],
    /// The answer for the edge's word and the suffix.
    pub(super) answer: Answer,
}

impl<K: Kind> Conjecture<K> {
    /// One state, with this output.
    pub(super) fn new(symbols: usize, output: K::Output, bounds: Bounds) -> Self {
        let mut table = Table::new(symbols);
        table.push(std::iter::repeat_n(StateId::INITIAL, symbols));
        let (outputs, mut access) = (vec![output; K::outputs_per_state(symbols)], Batch::default());
        access.push(&[]);
        Conjecture { table, outputs, completed: 0, access, origins: vec![None], changed: Vec::new(), bounds }
    }

    pub(super) fn table(&self) -> &Table {
        &self.table
    }

    pub(super) fn machine(&self) -> MachineRef<'_, K> {
        MachineRef { table: &self.table, outputs: &self.outputs }
    }

    /// The last output of `word`.
    pub(super) fn output(&self, word: &[Symbol]) -> K::Output {
        self.machine().run(StateId::INITIAL, word).last().unwrap_or(self.outputs[0])
    }

    #[inline]
    pub(super) fn access(&self, state: StateId) -> &[Symbol] {
        self.access.get(state.index())
    }

    #[inline]
    pub(super) fn target(&self, edge: Edge) -> StateId {
        self.table.next(edge.source, edge.symbol)
    }

    #[inline]
    pub(super) fn redirect(&mut self, edge: Edge, target: StateId) {
        if self.target(edge) != target {
            self.table.set(edge, target);
            self.changed.push(edge);
        }
    }

    /// Returns the answer for the empty suffix in `state`.
    pub(super) fn label(&self, state: StateId) -> Answer {
        if K::ON_EDGES { 0 } else { self.outputs[state.index()].symbol().map_or(0, |output| output.index() as Answer) }
    }

    /// Makes the word of `edge` a state with this [label](Self::label). It starts with the row of the edge's old target.
    pub(super) fn add_state(&mut self, edge: Edge, label: Answer) -> Flow<StateId> {
        let (states, access) = (self.table.state_count(), Word::concat(&[self.access(edge.source), &[edge.symbol]]));
        let too_large = limits::check_table(states + 1, self.table.symbol_count()).is_err();
        if states >= self.bounds.max_states || access.len() > self.bounds.max_depth || too_large {
            return Err(Interrupt::Stopped(Stop::StateLimit(states)));
        }
        let state = self.table.push_copy(self.target(edge));
        let output = K::Output::of_symbol((!K::ON_EDGES).then_some(Symbol::new(label as usize)));
        self.outputs.resize((states + 1) * K::outputs_per_state(self.table.symbol_count()), output);
        self.access.push(&[&access]);
        self.origins.push(Some(edge));
        self.redirect(edge, state);
        Ok(state)
    }

    /// Gives the edges of new states their outputs. Finding their targets has mostly shown those already.
    pub(super) fn fill_outputs(&mut self, store: &mut impl Store<Kind = K>) -> Flow<()> {
        let symbols = self.table.symbol_count();
        while K::ON_EDGES && self.completed < self.table.state_count() {
            for symbol in 0..symbols {
                let word = [self.access.get(self.completed), &[Symbol::new(symbol)]];
                self.outputs[self.completed * symbols + symbol] = store.ask_output(&word)?;
            }
            self.completed += 1;
        }
        Ok(())
    }

    /// Rivest and Schapire's analysis. Replacing ever longer prefixes of a counterexample by access
    /// words turns the teacher's last output into the hypothesis's, and bisection finds a step where it turns.
    pub(super) fn find_breakpoint<'w>(
        &self,
        word: &'w [Symbol],
        store: &mut impl Store<Kind = K>,
    ) -> Flow<Breakpoint<'w>> {
        // A step along an access word changes nothing, and nor does the target of the edge that gives the output.
        let (mut steps, mut source) = (Vec::new(), StateId::INITIAL);
        for (index, &symbol) in word[..word.len() - usize::from(K::ON_EDGES)].iter().enumerate() {
            let edge = Edge { source, symbol };
            source = self.target(edge);
            if self.origins[source.index()] != Some(edge) {
                steps.push((edge, &word[index + 1..]));
            }
        }
        let (mut low, mut high, predicted) = (0, steps.len() - 1, self.output(word));
        while low < high {
            // A short counterexample nearly always turns at its first step.
            let probe = if low == 0 { 0 } else { low.midpoint(high) };
            let (edge, suffix) = steps[probe];
            if store.ask_output(&[self.access(self.target(edge)), suffix])? != predicted {
                low = probe + 1;
            } else {
                high = probe;
            }
        }
        let (edge, suffix) = steps[low];
        Ok(Breakpoint { edge, suffix, answer: store.ask(&[self.access(edge.source), &[edge.symbol], suffix])? })
    }
}

/// A data structure that keeps a [`Conjecture`] consistent with the answers.
pub(super) trait Refiner<S: Store> {
    /// Makes the first hypothesis out of the conjecture of one state.
    fn start(&mut self, conjecture: &mut Conjecture<S::Kind>, store: &mut S) -> Flow<()>;

    /// Repairs the edge of `breakpoint`.
    fn refine(&mut self, breakpoint: Breakpoint<'_>, conjecture: &mut Conjecture<S::Kind>, store: &mut S) -> Flow<()>;
}
