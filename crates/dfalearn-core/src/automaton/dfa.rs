//! The deterministic finite automaton.

use std::sync::LazyLock;

use super::{Acceptance, Machine, MachineRef, StateId, Table};
use crate::{Alphabet, Result, Symbol};

static OUTPUT_ALPHABET: LazyLock<Alphabet> =
    LazyLock::new(|| Alphabet::numbered(2).expect("two symbols are within limits"));

/// A machine that accepts or rejects each word.
///
/// ```
/// # use dfalearn_core as dfalearn;
/// use dfalearn::{Alphabet, Dfa};
///
/// // An even number of a's, counted modulo 4.
/// let even = Dfa::from_fn(Alphabet::from_characters("a")?, 4, |q, _| (q + 1) % 4, |q| q % 2 == 0)?;
/// assert!(even.accepts_text("aa"));
/// assert_eq!(even.minimize().state_count(), 2);
/// # Ok::<(), dfalearn::Error>(())
/// ```
pub type Dfa = Machine<Acceptance>;

/// A table with acceptance, borrowed from a [`Dfa`] or from a learner's hypothesis.
pub type Acceptor<'a> = MachineRef<'a, Acceptance>;

impl Acceptor<'_> {
    /// Whether `word` leads from `state` to an accepting state.
    #[inline]
    pub fn accepts_from(&self, state: StateId, word: &[Symbol]) -> bool {
        self.outputs[self.table.run(state, word).index()]
    }
}

impl Dfa {
    /// Creates the DFA with the transitions of `table`, in which state `q` accepts if `accepting[q]`.
    ///
    /// # Errors
    ///
    /// An [`AutomatonError`](super::AutomatonError) if the sizes disagree, or a target or an output is out of range.
    pub fn new(alphabet: Alphabet, table: Table, accepting: Vec<bool>) -> Result<Self> {
        Dfa { alphabet, output_alphabet: OUTPUT_ALPHABET.clone(), table, outputs: accepting, observations: None }
            .validate()
    }

    /// The automaton on states `0..states` in which `q` leads on the symbol at index `a` to `next(q, a)`.
    ///
    /// # Errors
    ///
    /// An [`AutomatonError`](super::AutomatonError) if the sizes disagree, or a target or an output is out of range.
    pub fn from_fn(
        alphabet: Alphabet,
        states: usize,
        next: impl FnMut(usize, usize) -> usize,
        accepts: impl FnMut(usize) -> bool,
    ) -> Result<Self> {
        let table = Table::from_fn(states, alphabet.len(), next)?;
        Self::new(alphabet, table, (0..states).map(accepts).collect())
    }

    /// For each state, whether it accepts.
    #[inline]
    pub fn accepting(&self) -> &[bool] {
        &self.outputs
    }

    /// Its table and acceptance, borrowed.
    #[inline]
    pub fn acceptor(&self) -> Acceptor<'_> {
        self.borrowed()
    }

    /// Whether `state` accepts.
    #[inline]
    pub fn is_accepting(&self, state: StateId) -> bool {
        self.outputs[state.index()]
    }

    /// Whether it accepts `word`. A symbol outside the alphabet rejects.
    #[inline]
    pub fn accepts(&self, word: &[Symbol]) -> bool {
        let step = |state, symbol: &Symbol| {
            (symbol.index() < self.table.symbol_count()).then(|| self.table.next(state, *symbol))
        };
        word.iter().try_fold(StateId::INITIAL, step).is_some_and(|state| self.is_accepting(state))
    }

    /// Whether it accepts the word that `text` splits into. A name outside the alphabet rejects.
    pub fn accepts_text(&self, text: &str) -> bool {
        let mut state = Some(StateId::INITIAL);
        self.alphabet.for_each_name(text, |name| {
            state = state.and_then(|state| Some(self.table.next(state, self.alphabet.symbol(name)?)));
        });
        state.is_some_and(|state| self.is_accepting(state))
    }

    /// Accepts exactly the words over its alphabet that this one rejects.
    #[must_use]
    pub fn complement(&self) -> Dfa {
        Dfa { outputs: self.outputs.iter().map(|accepts| !accepts).collect(), ..self.clone() }
    }
}
