//! A model of any kind, as files, the command and Python pass it around.

use rustc_hash::FxHashMap;

use super::{
    AnyMachine, AutomatonError, BranchTable, Detector, Dfa, Frequencies, Kind, Machine, Mealy, ModelKind, Moore,
    Stochastic, StochasticMealy,
};
use crate::{Alphabet, Error, Result, StateId, Symbol, Word};

/// A model whose kind is known only at run time.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Model {
    /// It accepts or rejects each word.
    Dfa(Dfa),
    /// It gives an output for each input.
    Mealy(Mealy),
    /// It gives an output for each word.
    Moore(Moore),
    /// It gives each word a probability.
    Stochastic(Stochastic),
    /// It tells normal traces from anomalous ones.
    Detector(Detector),
    /// It draws an output for each input at random.
    StochasticMealy(StochasticMealy),
}

/// A function from a word to its score.
pub type Scorer<'m> = Box<dyn FnMut(&[Symbol]) -> f64 + 'm>;

/// The operations that [`Model`] delegates to its variant. An operation that a kind lacks returns `None`.
trait ModelVariant {
    fn machine(&self) -> &dyn AnyMachine;

    fn state_count(&self) -> usize;

    fn frequencies(&self) -> Option<&Frequencies> {
        None
    }

    fn branches(&self) -> Option<&BranchTable> {
        None
    }

    fn scorer(&self) -> Option<Scorer<'_>> {
        None
    }

    fn minimize(&self) -> Option<Model> {
        None
    }

    fn over(&self, _: &Alphabet) -> Option<Result<Model>> {
        None
    }
}

impl<K: Kind> ModelVariant for Machine<K>
where
    Model: From<Self>,
{
    fn machine(&self) -> &dyn AnyMachine {
        self
    }

    fn state_count(&self) -> usize {
        if K::NAME == ModelKind::Dfa { Machine::state_count(self) } else { self.known_state_count() }
    }

    fn branches(&self) -> Option<&BranchTable> {
        self.observations()
    }

    fn minimize(&self) -> Option<Model> {
        Some(Machine::minimize(self).into())
    }

    fn over(&self, alphabet: &Alphabet) -> Option<Result<Model>> {
        Some(Machine::over(self, alphabet).map(Model::from))
    }
}

impl ModelVariant for Stochastic {
    fn machine(&self) -> &dyn AnyMachine {
        self.frequencies().support()
    }

    fn state_count(&self) -> usize {
        self.frequencies().state_count()
    }

    fn frequencies(&self) -> Option<&Frequencies> {
        Some(self.frequencies())
    }

    fn scorer(&self) -> Option<Scorer<'_>> {
        Some(memoize(|word| self.bits(word)))
    }
}

impl ModelVariant for Detector {
    fn machine(&self) -> &dyn AnyMachine {
        self.frequencies().support()
    }

    fn state_count(&self) -> usize {
        self.frequencies().state_count()
    }

    fn frequencies(&self) -> Option<&Frequencies> {
        Some(self.frequencies())
    }

    fn scorer(&self) -> Option<Scorer<'_>> {
        Some(memoize(self.scorer()))
    }
}

impl ModelVariant for StochasticMealy {
    fn machine(&self) -> &dyn AnyMachine {
        self.most_likely()
    }

    fn state_count(&self) -> usize {
        self.state_count()
    }

    fn branches(&self) -> Option<&BranchTable> {
        Some(self.table())
    }
}

/// Implements the dispatch to, and the conversions from and to, each variant of [`Model`].
macro_rules! model_variants {
    ($($variant:ident),*) => {
        impl Model {
            /// Returns the kind of model.
            pub fn kind(&self) -> ModelKind {
                match self {
                    $(Model::$variant(_) => ModelKind::$variant,)*
                }
            }

            fn variant(&self) -> &dyn ModelVariant {
                match self {
                    $(Model::$variant(model) => model,)*
                }
            }
        }

        $(
            impl From<$variant> for Model {
                fn from(model: $variant) -> Self {
                    Model::$variant(model)
                }
            }

            impl TryFrom<Model> for $variant {
                type Error = Error;

                fn try_from(model: Model) -> Result<Self> {
                    match model {
                        Model::$variant(model) => Ok(model),
                        other => Err(other.wrong_kind_error(ModelKind::$variant)),
                    }
                }
            }

            impl<'a> TryFrom<&'a Model> for &'a $variant {
                type Error = Error;

                #[inline]
                fn try_from(model: &'a Model) -> Result<Self> {
                    match model {
                        Model::$variant(model) => Ok(model),
                        other => Err(other.wrong_kind_error(ModelKind::$variant)),
                    }
                }
            }
        )*
    };
}

model_variants!(Dfa, Mealy, Moore, Stochastic, Detector, StochasticMealy);

/// Caches the results of `score` on short words. Most traces of a log are short repeats, and a lookup is several times
/// faster than scoring.
fn memoize<'m>(mut score: impl FnMut(&[Symbol]) -> f64 + 'm) -> Scorer<'m> {
    const MAX_CACHED_WORDS: usize = 1 << 14;
    const MAX_CACHED_LENGTH: usize = 64;
    let mut cache = FxHashMap::<Box<[Symbol]>, f64>::default();
    Box::new(move |word| {
        if word.len() > MAX_CACHED_LENGTH {
            return score(word);
        } else if let Some(&cached) = cache.get(word) {
            return cached;
        } else if cache.len() == MAX_CACHED_WORDS {
            cache.clear();
        }
        *cache.entry(word.into()).or_insert_with(|| score(word))
    })
}

impl Model {
    /// Returns the finite-state machine. For a stochastic model or a detector, that is its
    /// [support](Frequencies::support). For a stochastic Mealy machine, it is the
    /// [most likely one](StochasticMealy::most_likely).
    pub fn machine(&self) -> &dyn AnyMachine {
        self.variant().machine()
    }

    /// Returns the table and counts of a stochastic model or a detector.
    pub fn frequencies(&self) -> Option<&Frequencies> {
        self.variant().frequencies()
    }

    /// Returns the table of a stochastic Mealy machine, or the [observations](Machine::observations) of another machine.
    pub fn branches(&self) -> Option<&BranchTable> {
        self.variant().branches()
    }

    /// Returns a function that computes a detector's score, or a stochastic model's bits, for many words.
    pub fn scorer(&self) -> Option<Scorer<'_>> {
        self.variant().scorer()
    }

    /// Returns the input symbols.
    pub fn alphabet(&self) -> &Alphabet {
        self.frequencies().map_or_else(|| self.machine().alphabet(), Frequencies::alphabet)
    }

    /// Returns the number of states in the model's file. A DFA's dead state counts, but the state that stands for
    /// unknown outputs does not.
    pub fn state_count(&self) -> usize {
        self.variant().state_count()
    }

    /// See [`Machine::minimize`]. A model with counts is returned unchanged.
    #[must_use]
    pub fn minimize(&self) -> Model {
        self.variant().minimize().unwrap_or_else(|| self.clone())
    }

    /// See [`Machine::over`].
    ///
    /// # Errors
    ///
    /// [`AutomatonError::NotAMachine`] for a model with counts, or an error if the table would exceed the limits.
    pub fn over(&self, alphabet: &Alphabet) -> Result<Model> {
        self.variant().over(alphabet).ok_or_else(|| self.not_a_machine_error())?
    }

    /// See [`Machine::respond`].
    pub fn respond<S: AsRef<str>>(&self, inputs: impl IntoIterator<Item = S>) -> Vec<Option<&str>> {
        let machine = self.machine();
        let word = Word::from_iter(inputs.into_iter().map(|name| machine.alphabet().symbol_or_unknown(name.as_ref())));
        machine.run(&word).into_iter().map(|output| machine.output_name(output)).collect()
    }

    /// Converts the model to another `kind` with the same behaviour. The DFA of a model with counts is its minimal
    /// [support](Frequencies::support).
    ///
    /// # Errors
    ///
    /// [`AutomatonError::WrongKind`] if there is no such conversion, as from a machine with outputs to a DFA.
    pub fn into_kind(self, kind: ModelKind) -> Result<Model> {
        match (kind, self.frequencies()) {
            _ if kind == self.kind() => Ok(self),
            (ModelKind::Dfa, Some(frequencies)) => Ok(frequencies.support().minimize().into()),
            (ModelKind::Stochastic, Some(frequencies)) => Ok(Stochastic::from(frequencies.clone()).into()),
            (ModelKind::Mealy, None) => Ok(self.machine().to_mealy().into()),
            (ModelKind::Moore, None) => Ok(self.machine().to_moore()?.into()),
            (ModelKind::StochasticMealy, None) if let Some(table) = self.branches() => {
                Ok(StochasticMealy::starting_at(self.alphabet().clone(), table, StateId::INITIAL)?.into())
            }
            _ => Err(self.wrong_kind_error(kind)),
        }
    }

    /// See [`Machine::witnesses`].
    ///
    /// # Errors
    ///
    /// [`AutomatonError::IncomparableKinds`] or [`AutomatonError::NotAMachine`], unless both are machines of one kind.
    pub fn witnesses(&self, other: &Model, count: usize) -> Result<Vec<Word>> {
        self.check_is_machine().and(other.check_is_machine())?;
        match (self, other) {
            (Model::Dfa(first), Model::Dfa(second)) => first.witnesses(second, count),
            (Model::Mealy(first), Model::Mealy(second)) => first.witnesses(second, count),
            (Model::Moore(first), Model::Moore(second)) => first.witnesses(second, count),
            _ => Err(Error::input(AutomatonError::IncomparableKinds { first: self.kind(), second: other.kind() })),
        }
    }

    /// Checks that the model is a DFA, or a Mealy or Moore machine.
    ///
    /// # Errors
    ///
    /// [`AutomatonError::NotAMachine`] for a model with counts.
    pub fn check_is_machine(&self) -> Result<()> {
        let is_machine = self.frequencies().is_none() && self.kind() != ModelKind::StochasticMealy;
        if is_machine { Ok(()) } else { Err(self.not_a_machine_error()) }
    }

    fn not_a_machine_error(&self) -> Error {
        Error::input(match self.kind() {
            ModelKind::StochasticMealy => AutomatonError::RandomOutputs,
            kind => AutomatonError::NotAMachine { kind },
        })
    }

    fn wrong_kind_error(&self, expected: ModelKind) -> Error {
        Error::input(AutomatonError::WrongKind { actual: self.kind(), expected })
    }
}
