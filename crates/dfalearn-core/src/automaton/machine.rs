//! The one machine type: an alphabet, a table, and outputs.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::{AutomatonError, BranchTable, Edge, Kind, Output, StateId, Table};
use crate::{Alphabet, Error, Result, Symbol};

/// A complete, immutable machine that starts in [`StateId::INITIAL`]. Its cases are the [`Dfa`](crate::Dfa), and
/// the [`Moore`](crate::Moore) and [`Mealy`](crate::Mealy) machines.
///
/// Whatever a machine has no transition for leads to a [dead](Self::is_dead) state. From there on a DFA rejects,
/// and the outputs of the others are unknown.
///
/// `==` compares state by state. Over the same alphabets, two [minimised](Self::minimize) machines are equal
/// exactly when they behave alike. Their [observations](Self::observations) are not compared.
#[derive(Clone, Debug)]
pub struct Machine<K: Kind> {
    pub(super) alphabet: Alphabet,
    pub(super) output_alphabet: Alphabet,
    pub(super) table: Table,
    pub(super) outputs: Vec<K::Output>,
    pub(super) observations: Option<Arc<BranchTable>>,
}

impl<K: Kind> PartialEq for Machine<K> {
    fn eq(&self, other: &Self) -> bool {
        (&self.alphabet, &self.output_alphabet, &self.table, &self.outputs)
            == (&other.alphabet, &other.output_alphabet, &other.table, &other.outputs)
    }
}

impl<K: Kind> Eq for Machine<K> {}

/// A table with outputs, borrowed from a [`Machine`] or from a learner's hypothesis.
#[derive(Clone, Copy, Debug)]
pub struct MachineRef<'a, K: Kind> {
    /// The transitions.
    pub table: &'a Table,
    /// The output of each state or, for a Mealy machine, of each transition, row by row.
    pub outputs: &'a [K::Output],
}

impl<'a, K: Kind> MachineRef<'a, K> {
    /// The one output of `state` or, for a Mealy machine, its output on each symbol.
    #[inline]
    pub fn outputs_of(&self, state: StateId) -> &'a [K::Output] {
        let width = K::outputs_per_state(self.table.symbol_count());
        &self.outputs[state.index() * width..][..width]
    }

    /// Returns the target of `state` on `symbol`, and the output of that transition or of the state that it reaches.
    #[inline]
    pub fn step(&self, state: StateId, symbol: Symbol) -> (StateId, K::Output) {
        let next = self.table.next(state, symbol);
        (next, if K::ON_EDGES { self.outputs_of(state)[symbol.index()] } else { self.outputs[next.index()] })
    }

    /// The output after each symbol of `word`, read from `state`.
    pub fn run(self, mut state: StateId, word: &'a [Symbol]) -> impl Iterator<Item = K::Output> + 'a {
        word.iter().map(move |&symbol| {
            let output;
            (state, output) = self.step(state, symbol);
            output
        })
    }
}

impl<K: Kind> Machine<K> {
    /// Checks that the parts agree in size, and that every transition leads to a state.
    pub(super) fn validate(self) -> Result<Self> {
        let Machine { alphabet, output_alphabet, table, outputs, .. } = &self;
        let states = table.state_count();
        if states == 0 {
            return Err(Error::input(AutomatonError::NoStates));
        }
        if table.symbol_count() != alphabet.len() || outputs.len() != states * K::outputs_per_state(alphabet.len()) {
            return Err(Error::input(AutomatonError::SizeMismatch {
                states,
                symbols: table.symbol_count(),
                outputs: outputs.len(),
                alphabet_size: alphabet.len(),
            }));
        }
        if let Some((edge, target)) = table.edges().find(|(_, target)| target.index() >= states) {
            return Err(Error::input(AutomatonError::TargetOutOfRange {
                source: edge.source.index(),
                symbol: alphabet.name(edge.symbol).to_owned(),
                target: target.index(),
                states,
            }));
        }
        let output_count = output_alphabet.len();
        if let Some(output) = outputs.iter().filter_map(|output| output.symbol()).find(|o| o.index() >= output_count) {
            return Err(Error::input(AutomatonError::OutputOutOfRange {
                output: output.index(),
                outputs: output_count,
            }));
        }
        Ok(self)
    }

    /// Its symbols, or inputs.
    #[inline]
    pub fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }

    /// The names of its outputs. A DFA's are `0` and `1`.
    #[inline]
    pub fn output_alphabet(&self) -> &Alphabet {
        &self.output_alphabet
    }

    /// Its transitions.
    #[inline]
    pub fn table(&self) -> &Table {
        &self.table
    }

    /// The output of each state or, for a Mealy machine, of each transition, row by row.
    #[inline]
    pub fn outputs(&self) -> &[K::Output] {
        &self.outputs
    }

    /// Every output that each transition gave, with its count, if the machine was learned from a system that gave
    /// several.
    pub fn observations(&self) -> Option<&BranchTable> {
        self.observations.as_deref()
    }

    /// Its table and outputs, borrowed.
    #[inline]
    pub fn borrowed(&self) -> MachineRef<'_, K> {
        MachineRef { table: &self.table, outputs: &self.outputs }
    }

    /// The name of one of its outputs, or none if that is unknown.
    #[inline]
    pub fn output_name(&self, output: K::Output) -> Option<&str> {
        output.symbol().map(|symbol| self.output_alphabet.name(symbol))
    }

    /// The number of states, a dead one included.
    pub fn state_count(&self) -> usize {
        self.table.state_count()
    }

    /// Whether `state` is a sink that rejects, or whose outputs are unknown. A minimal machine has at most one.
    pub fn is_dead(&self, state: StateId) -> bool {
        self.borrowed().outputs_of(state).iter().all(|&output| output == K::Output::default())
            && self.table.row(state).iter().all(|&target| target == state)
    }

    /// The first dead state, if there is one.
    pub fn dead_state(&self) -> Option<StateId> {
        self.table.states().find(|&state| self.is_dead(state))
    }

    /// The transitions of a minimal machine that do not lead to its dead state.
    pub fn live_edges(&self) -> impl Iterator<Item = (Edge, StateId)> {
        let dead = self.dead_state();
        self.table.edges().filter(move |&(_, target)| Some(target) != dead)
    }

    /// [`Self::live_edges`], with the symbols of parallel edges joined, by source and target.
    pub(crate) fn joined_edges(&self) -> BTreeMap<(usize, usize), Vec<Symbol>> {
        let mut joined = BTreeMap::<_, Vec<Symbol>>::new();
        for (edge, target) in self.live_edges() {
            joined.entry((edge.source.index(), target.index())).or_default().push(edge.symbol);
        }
        joined
    }

    /// The same machine over another alphabet, matched by name. New symbols lead to a dead state,
    /// and symbols that `alphabet` lacks are dropped, as are the [observations](Self::observations).
    ///
    /// # Errors
    ///
    /// [`Error::Input`](crate::Error::Input) if the result would exceed the [limits](crate::limits).
    pub fn over(&self, alphabet: &Alphabet) -> Result<Self> {
        let old_symbols: Vec<Option<Symbol>> = alphabet.names().iter().map(|name| self.alphabet.symbol(name)).collect();
        let dead = self.state_count();
        let step = |state, symbol: usize| match old_symbols[symbol] {
            Some(symbol) if state != dead => self.borrowed().step(StateId::new(state), symbol),
            _ => (StateId::new(dead), K::Output::default()),
        };
        let states = dead + usize::from(old_symbols.contains(&None));
        let table = Table::from_fn(states, alphabet.len(), |state, symbol| step(state, symbol).0.index())?;
        let outputs = if K::ON_EDGES {
            table.edges().map(|(edge, _)| step(edge.source.index(), edge.symbol.index()).1).collect()
        } else {
            (0..states).map(|state| self.outputs.get(state).copied().unwrap_or_default()).collect()
        };
        Ok(Machine {
            alphabet: alphabet.clone(),
            output_alphabet: self.output_alphabet.clone(),
            table,
            outputs,
            observations: None,
        })
    }

    /// The same machine with its outputs numbered as in `names`, which has them all.
    pub(super) fn with_output_alphabet(mut self, names: &Alphabet) -> Self {
        let new: Vec<Option<Symbol>> = self.output_alphabet.names().iter().map(|name| names.symbol(name)).collect();
        for output in &mut self.outputs {
            *output = K::Output::of_symbol(output.symbol().and_then(|symbol| new[symbol.index()]));
        }
        Machine { output_alphabet: names.clone(), ..self }
    }
}
