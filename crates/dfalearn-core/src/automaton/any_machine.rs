//! A machine of any kind behind a trait object.

use super::{Kind, Machine, Mealy, ModelKind, Moore, Output, StateId, Table};
use crate::{Alphabet, Result, Symbol};

/// The object-safe interface of a [`Machine`]. An output is a symbol of the output alphabet, or `None` if it is unknown.
///
/// ```
/// # use dfalearn_core as dfalearn;
/// let model = dfalearn::Model::from(dfalearn::generate::counter(3)?);
/// assert_eq!(model.machine().table().state_count(), 3);
/// # Ok::<(), dfalearn::Error>(())
/// ```
pub trait AnyMachine: Send + Sync {
    /// The kind of machine.
    fn kind(&self) -> ModelKind;

    /// See [`Machine::alphabet`].
    fn alphabet(&self) -> &Alphabet;

    /// See [`Machine::output_alphabet`].
    fn output_alphabet(&self) -> &Alphabet;

    /// See [`Machine::table`].
    fn table(&self) -> &Table;

    /// See [`Machine::is_dead`].
    fn is_dead(&self, state: StateId) -> bool;

    /// See [`Machine::dead_state`].
    fn dead_state(&self) -> Option<StateId>;

    /// Returns the output of `state`. It is `None` in a Mealy machine, whose states have no outputs.
    fn state_output(&self, state: StateId) -> Option<Symbol>;

    /// Returns the target of `state` on `symbol`, and the output of that transition or of its target.
    fn step(&self, state: StateId, symbol: Symbol) -> (StateId, Option<Symbol>);

    /// See [`Machine::outputs_on`].
    fn run(&self, inputs: &[Symbol]) -> Vec<Option<Symbol>>;

    /// See [`Machine::to_mealy`].
    fn to_mealy(&self) -> Mealy;

    /// See [`Machine::to_moore`].
    ///
    /// # Errors
    ///
    /// [`Error::Input`](crate::Error::Input) if the result would exceed the [limits](crate::limits).
    fn to_moore(&self) -> Result<Moore>;

    /// Returns the name of `output`, or `None` if it is unknown.
    fn output_name(&self, output: Option<Symbol>) -> Option<&str> {
        output.map(|symbol| self.output_alphabet().name(symbol))
    }
}

impl<K: Kind> AnyMachine for Machine<K> {
    fn kind(&self) -> ModelKind {
        K::NAME
    }

    fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }

    fn output_alphabet(&self) -> &Alphabet {
        &self.output_alphabet
    }

    fn table(&self) -> &Table {
        &self.table
    }

    fn is_dead(&self, state: StateId) -> bool {
        Machine::is_dead(self, state)
    }

    fn dead_state(&self) -> Option<StateId> {
        Machine::dead_state(self)
    }

    fn state_output(&self, state: StateId) -> Option<Symbol> {
        if K::ON_EDGES { None } else { self.outputs[state.index()].symbol() }
    }

    fn step(&self, state: StateId, symbol: Symbol) -> (StateId, Option<Symbol>) {
        let (target, output) = self.borrowed().step(state, symbol);
        (target, output.symbol())
    }

    fn run(&self, inputs: &[Symbol]) -> Vec<Option<Symbol>> {
        self.outputs_on(inputs.iter().copied()).map(Output::symbol).collect()
    }

    fn to_mealy(&self) -> Mealy {
        Machine::to_mealy(self)
    }

    fn to_moore(&self) -> Result<Moore> {
        Machine::to_moore(self)
    }
}
