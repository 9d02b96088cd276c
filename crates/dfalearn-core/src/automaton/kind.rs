//! What a machine outputs, and where.

use std::fmt::Debug;
use std::hash::Hash;

use crate::Symbol;

crate::named_enum! {
    /// The kinds of model, by name.
    #[derive(Default)]
    pub enum ModelKind as "kind of model" {
        /// See [`Dfa`](crate::Dfa).
        #[default]
        Dfa = "dfa",
        /// See [`Mealy`](crate::Mealy).
        Mealy = "mealy",
        /// See [`Moore`](crate::Moore).
        Moore = "moore",
        /// See [`Stochastic`](crate::Stochastic).
        Stochastic = "stochastic",
        /// See [`Detector`](crate::Detector).
        Detector = "detector",
        /// See [`StochasticMealy`](crate::StochasticMealy).
        StochasticMealy = "stochastic-mealy",
    }
}

impl ModelKind {
    /// Whether a model of this kind is counted from positive words, which therefore need no labels.
    pub fn has_counts(self) -> bool {
        matches!(self, ModelKind::Stochastic | ModelKind::Detector)
    }

    /// What one is called in a sentence.
    pub fn noun(self) -> &'static str {
        match self {
            ModelKind::Dfa => "DFA",
            ModelKind::Mealy => "Mealy machine",
            ModelKind::Moore => "Moore machine",
            ModelKind::Stochastic => "stochastic model",
            ModelKind::Detector => "detector",
            ModelKind::StochasticMealy => "stochastic Mealy machine",
        }
    }
}

/// One output of a machine. The default is what a dead state gives: rejection, or unknown.
pub trait Output: Copy + Debug + Default + Ord + Hash + Send + Sync + 'static {
    /// Its symbol in the machine's output alphabet, or none if it is unknown.
    fn symbol(self) -> Option<Symbol>;

    /// The inverse of [`Self::symbol`].
    fn of_symbol(symbol: Option<Symbol>) -> Self;
}

impl Output for bool {
    #[inline]
    fn symbol(self) -> Option<Symbol> {
        Some(Symbol::new(self.into()))
    }

    #[inline]
    fn of_symbol(symbol: Option<Symbol>) -> Self {
        symbol == Some(Symbol::new(1))
    }
}

impl Output for Option<Symbol> {
    #[inline]
    fn symbol(self) -> Option<Symbol> {
        self
    }

    #[inline]
    fn of_symbol(symbol: Option<Symbol>) -> Self {
        symbol
    }
}

/// What sets one kind of [`Machine`](super::Machine) apart from another.
pub trait Kind: Copy + Debug + Default + Eq + Send + Sync + 'static {
    /// One output.
    type Output: Output;

    /// The kind's name.
    const NAME: ModelKind;

    /// Whether each transition has an output. Otherwise each state has one.
    const ON_EDGES: bool;

    /// How many outputs a state has, over this many symbols.
    #[inline]
    fn outputs_per_state(symbols: usize) -> usize {
        if Self::ON_EDGES { symbols } else { 1 }
    }
}

/// The kind of a [`Dfa`](crate::Dfa): each state accepts or rejects.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Acceptance;

impl Kind for Acceptance {
    type Output = bool;
    const NAME: ModelKind = ModelKind::Dfa;
    const ON_EDGES: bool = false;
}

/// The kind of a [`Moore`](crate::Moore) machine: each state has an output, which may be unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct StateOutputs;

impl Kind for StateOutputs {
    type Output = Option<Symbol>;
    const NAME: ModelKind = ModelKind::Moore;
    const ON_EDGES: bool = false;
}

/// The kind of a [`Mealy`](crate::Mealy) machine: each transition has an output, which may be unknown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct EdgeOutputs;

impl Kind for EdgeOutputs {
    type Output = Option<Symbol>;
    const NAME: ModelKind = ModelKind::Mealy;
    const ON_EDGES: bool = true;
}
