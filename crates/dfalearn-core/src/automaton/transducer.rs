//! Moore and Mealy machines: the machines whose outputs have names.

use rustc_hash::FxHashMap;

use super::{BranchError, BranchTable, EdgeOutputs, Kind, Machine, Output, StateId, StateOutputs, Table};
use crate::{Alphabet, Error, Result, Symbol, limits};

/// A machine with an output in each state. A word's output is that of the state in which it ends.
pub type Moore = Machine<StateOutputs>;

/// A machine with an output on each transition.
///
/// ```
/// # use dfalearn_core as dfalearn;
/// use dfalearn::{Alphabet, Mealy};
///
/// let (inputs, outputs) = (Alphabet::new(["coin", "push"])?, Alphabet::new(["thanks", "locked", "open"])?);
/// let turnstile = Mealy::from_steps(inputs, outputs, 2, |paid, input| [(1, 0), (0, 1 + paid)][input])?;
/// assert_eq!(turnstile.respond(["coin", "push", "kick"]), [Some("thanks"), Some("open"), None]);
/// # Ok::<(), dfalearn::Error>(())
/// ```
pub type Mealy = Machine<EdgeOutputs>;

impl<K: Kind<Output = Option<Symbol>>> Machine<K> {
    /// The machine with these [outputs](Self::outputs).
    ///
    /// # Errors
    ///
    /// An [`AutomatonError`](super::AutomatonError) if the sizes disagree, or a target or an output is out of range.
    pub fn with_outputs(
        alphabet: Alphabet,
        output_alphabet: Alphabet,
        table: Table,
        outputs: Vec<Option<Symbol>>,
    ) -> Result<Self> {
        Machine { alphabet, output_alphabet, table, outputs, observations: None }.validate()
    }

    /// As [`Self::with_outputs`], for `states` concatenated rows of targets, some of which may be unknown.
    ///
    /// # Errors
    ///
    /// An [`AutomatonError`](super::AutomatonError) if the sizes disagree, or a target or an output is out of range.
    pub fn partial(
        alphabet: Alphabet,
        output_alphabet: Alphabet,
        states: usize,
        targets: &[Option<StateId>],
        outputs: Vec<Option<Symbol>>,
    ) -> Result<Self> {
        // The rows are checked before the dead state is added, so that no given target can mean that state.
        let known = targets.iter().map(|target| target.unwrap_or(StateId::INITIAL)).collect();
        let table = Table::from_targets(states, alphabet.len(), known)?;
        let mut machine = Self::with_outputs(alphabet, output_alphabet, table, outputs)?;
        if targets.contains(&None) {
            let symbols = machine.alphabet.len();
            let target = |state, symbol| targets.get(state * symbols + symbol).copied().flatten();
            machine.table = Table::from_fn(states + 1, symbols, |q, a| target(q, a).map_or(states, StateId::index))?;
            machine.outputs.resize((states + 1) * K::outputs_per_state(symbols), None);
        }
        Ok(machine)
    }

    /// Returns the machine with these [observations](Self::observations), whose states are numbered as its own.
    ///
    /// # Errors
    ///
    /// [`BranchError::MachineMismatch`] if `observations` has other inputs or more states.
    pub fn with_observations(self, observations: BranchTable) -> Result<Self> {
        if observations.input_count() != self.alphabet.len() || observations.state_count() > self.state_count() {
            return Err(Error::input(BranchError::MachineMismatch));
        }
        Ok(Machine { observations: Some(observations.into()), ..self })
    }

    /// The number of transitions, out of [known](Self::known_state_count) states, of which nothing is known.
    pub fn unknown_transitions(&self) -> usize {
        let dead = self.dead_state();
        let edges = self.table.edges().take(self.known_state_count() * self.alphabet.len());
        let has_output = |state, symbol| self.borrowed().step(state, symbol).1.is_some();
        edges.filter(|&(edge, target)| Some(target) == dead && !has_output(edge.source, edge.symbol)).count()
    }
}

impl<K: Kind> Machine<K> {
    /// The number of states, less a last one that is dead and so only stands for what is unknown.
    /// [Minimising](Self::minimize) puts such a state last.
    pub fn known_state_count(&self) -> usize {
        let last = self.state_count() - 1;
        last + usize::from(last == 0 || !self.is_dead(StateId::new(last)))
    }

    /// The output after each of these inputs. The output before any input comes first, unless this is a Mealy machine.
    /// An input outside the alphabet leads to a dead state.
    #[inline]
    pub fn outputs_on(&self, inputs: impl IntoIterator<Item = Symbol>) -> impl Iterator<Item = K::Output> {
        let mut state = Some(StateId::INITIAL);
        let steps = inputs.into_iter().map(move |input| {
            let step = state.filter(|_| input.index() < self.table.symbol_count());
            let step = step.map(|state| self.borrowed().step(state, input));
            state = step.map(|step| step.0);
            step.map_or_else(K::Output::default, |step| step.1)
        });
        (!K::ON_EDGES).then(|| self.outputs[0]).into_iter().chain(steps)
    }

    /// As [`Self::outputs_on`], by name. None is unknown.
    pub fn respond<S: AsRef<str>>(&self, inputs: impl IntoIterator<Item = S>) -> Vec<Option<&str>> {
        let symbol = |name: S| self.alphabet.symbol_or_unknown(name.as_ref());
        self.outputs_on(inputs.into_iter().map(symbol)).map(|output| self.output_name(output)).collect()
    }

    /// The minimal Mealy machine with the same output after each input. An output before any input is lost.
    #[must_use]
    pub fn to_mealy(&self) -> Mealy {
        let outputs = self.table.edges().map(|(edge, _)| self.borrowed().step(edge.source, edge.symbol).1.symbol());
        let Machine { alphabet, output_alphabet, table, observations, .. } = self.clone();
        Mealy { alphabet, output_alphabet, table, outputs: outputs.collect(), observations }.minimize()
    }

    /// The minimal Moore machine with the same output after each input. From a Mealy machine, the output before any
    /// input is unknown.
    ///
    /// # Errors
    ///
    /// [`Error::Input`](crate::Error::Input) if the result would exceed the [limits](crate::limits).
    pub fn to_moore(&self) -> Result<Moore> {
        let first = if K::ON_EDGES { None } else { self.outputs[0].symbol() };
        let mut states = vec![(StateId::INITIAL, first)];
        let mut state_ids = FxHashMap::from_iter([(states[0], StateId::INITIAL)]);
        let mut table = Table::new(self.alphabet.len());
        while let Some(&(state, _)) = states.get(table.state_count()) {
            limits::check_table(states.len(), self.alphabet.len())?;
            table.push(self.alphabet.symbols().map(|symbol| {
                let (next, output) = self.borrowed().step(state, symbol);
                *state_ids.entry((next, output.symbol())).or_insert_with(|| {
                    states.push((next, output.symbol()));
                    StateId::new(states.len() - 1)
                })
            }));
        }
        let outputs = states.iter().map(|state| state.1).collect();
        Ok(Moore::with_outputs(self.alphabet.clone(), self.output_alphabet.clone(), table, outputs)?.minimize())
    }
}

impl Mealy {
    /// The machine on states `0..states` in which `step(q, a)` is the target and the output of `q` on the input at
    /// index `a`, called row by row.
    ///
    /// # Errors
    ///
    /// An [`AutomatonError`](super::AutomatonError) if the sizes disagree, or a target or an output is out of range.
    pub fn from_steps(
        alphabet: Alphabet,
        output_alphabet: Alphabet,
        states: usize,
        mut step: impl FnMut(usize, usize) -> (usize, usize),
    ) -> Result<Self> {
        let mut outputs = Vec::new();
        let table = Table::from_fn(states, alphabet.len(), |state, input| {
            let (next, output) = step(state, input);
            outputs.push(Some(Symbol::new(output)));
            next
        })?;
        Self::with_outputs(alphabet, output_alphabet, table, outputs)
    }
}
