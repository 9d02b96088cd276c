//! The probabilistic DFA.

mod hidden;
mod smoothing;

pub use hidden::HiddenWeights;

use std::sync::Arc;

use rand::RngExt;

use super::{EstimateError, Frequencies};
use crate::rng::Rng;
use crate::{Alphabet, Error, Result, Symbol, Word, limits};
use hidden::HiddenModel;
use smoothing::{Belief, SmoothedTable};

/// The smoothings that are tried. The counts also shape what they are smoothed towards, so larger values would be overrated.
const SMOOTHING_CANDIDATES: [f64; 8] = [0.0625, 0.125, 0.25, 0.5, 1.0, 2.0, 4.0, 8.0];

/// The minimum keeps every probability far from underflow.
const SMOOTHING_RANGE: [f64; 2] = [0.01, 1000.0];

/// However well hidden states have explained a word so far, the counts keep this fraction of the belief.
const MIN_PDFA_WEIGHT: f64 = 1e-6;

/// A probabilistic DFA: each state gives each symbol a probability, and one to ending.
///
/// The probabilities are a state's counts, smoothed towards what follows the same last symbol elsewhere, so no word is
/// impossible. The probabilities of all the words over its alphabet sum to 1. A word may also hold symbols past the
/// end of the alphabet, and each then costs a bit more than the rarest step.
///
/// Where no DFA fits the source, a fraction of the words comes from [hidden states](Self::hidden_fraction) instead.
#[derive(Clone, Debug)]
pub struct Stochastic {
    table: Arc<SmoothedTable>,
    smoothing: f64,
    unknown_symbol_probability: f64,
    hidden: Option<Arc<HiddenModel>>,
}

impl PartialEq for Stochastic {
    fn eq(&self, other: &Self) -> bool {
        (self.frequencies(), self.smoothing, self.hidden()) == (other.frequencies(), other.smoothing, other.hidden())
    }
}

impl Eq for Stochastic {}

impl From<Frequencies> for Stochastic {
    /// With the smoothing under which the counts are likeliest.
    fn from(frequencies: Frequencies) -> Self {
        let base = SmoothedTable::compute_backoff(frequencies);
        let rising = |base: f64, count: f64| libm::lgamma(base + count) - libm::lgamma(base);
        let mut cells = Vec::new();
        for state in base.frequencies.states() {
            let seen = base.frequencies.outcomes(state).into_iter().enumerate().filter(|&(_, count)| count > 0);
            cells.extend(seen.map(|(outcome, count)| (base.get_probability(state, outcome), f64::from(count), 1.0)));
            cells.push((1.0, base.frequencies.visits(state) as f64, -1.0));
        }
        let likelihood =
            |weight: f64| cells.iter().map(|&(fraction, n, sign)| sign * rising(weight * fraction, n)).sum();
        let weights = SMOOTHING_CANDIDATES.into_iter().map(|weight| (likelihood(weight), weight));
        let best =
            weights.fold((f64::NEG_INFINITY, 1.0), |best, next: (f64, f64)| if next.0 > best.0 { next } else { best });
        Stochastic::with_smoothing(base.frequencies, best.1)
    }
}

impl Stochastic {
    /// Adds `smoothing` pseudo-counts to each state of `frequencies`.
    ///
    /// # Errors
    ///
    /// [`EstimateError::SmoothingOutOfRange`] unless `smoothing` is from 0.01 to 1000.
    pub fn new(frequencies: Frequencies, smoothing: f64) -> Result<Self> {
        let [min, max] = SMOOTHING_RANGE;
        if !(min..=max).contains(&smoothing) {
            return Err(Error::input(EstimateError::SmoothingOutOfRange { smoothing, min, max }));
        }
        Ok(Stochastic::with_smoothing(frequencies, smoothing))
    }

    fn with_smoothing(frequencies: Frequencies, smoothing: f64) -> Self {
        let probabilities = SmoothedTable::new(frequencies, smoothing);
        Stochastic {
            unknown_symbol_probability: probabilities.find_min_probability() / 2.0,
            table: Arc::new(probabilities),
            smoothing,
            hidden: None,
        }
    }

    /// Replaces the hidden states.
    ///
    /// # Errors
    ///
    /// [`EstimateError::InvalidHiddenStates`] if `weights` is inconsistent.
    #[doc(hidden)]
    pub fn with_hidden(self, weights: Option<HiddenWeights>) -> Result<Self> {
        let hidden = weights.map(|weights| HiddenModel::new(weights, self.alphabet().len())).transpose()?;
        Ok(Stochastic { hidden: hidden.map(Arc::new), ..self })
    }

    /// Returns the hidden states, if there are any.
    #[doc(hidden)]
    pub fn hidden(&self) -> Option<&HiddenWeights> {
        self.hidden.as_ref().map(|hidden| &hidden.weights)
    }

    /// Returns the mixture weight of the automaton with hidden states. It is often 0.
    pub fn hidden_fraction(&self) -> f64 {
        self.hidden().map_or(0.0, |hidden| hidden.fraction.into())
    }

    /// Returns the automaton, with the counts that it was learned from.
    #[inline]
    pub fn frequencies(&self) -> &Frequencies {
        &self.table.frequencies
    }

    /// Returns the symbols.
    #[inline]
    pub fn alphabet(&self) -> &Alphabet {
        self.frequencies().alphabet()
    }

    /// Returns the pseudo-counts that are added to each state.
    pub fn smoothing(&self) -> f64 {
        self.smoothing
    }

    /// Returns −log₂ of a word's probability, its ending included. It is always finite.
    pub fn bits(&self, word: &[Symbol]) -> f64 {
        // A logarithm costs more than a step, so one is taken only before the product could underflow.
        let (mut product, mut bits) = (1.0, 0.0);
        self.for_each_probability(word, |probability| {
            product *= probability;
            if product < 1e-150 {
                bits -= std::mem::replace(&mut product, 1.0).log2();
            }
        });
        bits - product.log2()
    }

    /// Returns a word's probability. That of a long word may underflow, where its [bits](Self::bits) do not.
    pub fn probability(&self, word: &[Symbol]) -> f64 {
        (-self.bits(word)).exp2()
    }

    /// Returns the bits of each symbol of a word, and then of its ending.
    pub fn step_bits(&self, word: &[Symbol]) -> Vec<f64> {
        let mut bits = Vec::with_capacity(word.len() + 1);
        self.for_each_probability(word, |probability| bits.push(-probability.log2()));
        bits
    }

    /// Returns the probability of each symbol after `prefix`, and last the probability that the word ends there.
    pub fn next_probabilities(&self, prefix: &[Symbol]) -> Vec<f64> {
        let mut cursor = self.start();
        prefix.iter().for_each(|&symbol| cursor.step(symbol));
        (0..=self.table.end_outcome()).map(|outcome| cursor.probability(outcome)).collect()
    }

    /// Draws a word with its probability.
    ///
    /// # Errors
    ///
    /// A limit error if the word exceeds [`limits::MAX_DRAWN_LENGTH`].
    pub fn draw(&self, rng: &mut Rng) -> Result<Word> {
        let (mut cursor, mut word) = (self.start(), Word::new());
        while word.len() <= limits::MAX_DRAWN_LENGTH {
            let mut remaining: f64 = rng.random();
            let drawn = self.alphabet().symbols().find(|symbol| {
                remaining -= cursor.probability(symbol.index());
                remaining < 0.0
            });
            let Some(symbol) = drawn else { return Ok(word) };
            cursor.step(symbol);
            word.push(symbol);
        }
        Err(Error::limit("symbols in a word that is drawn", limits::MAX_DRAWN_LENGTH))
    }

    #[inline]
    fn for_each_probability(&self, word: &[Symbol], mut visit: impl FnMut(f64)) {
        let (mut cursor, end_outcome) = (self.start(), self.table.end_outcome());
        for &symbol in word {
            visit(if symbol.index() < end_outcome {
                cursor.probability(symbol.index())
            } else {
                self.unknown_symbol_probability
            });
            cursor.step(symbol);
        }
        visit(cursor.probability(end_outcome));
    }

    #[inline]
    fn start(&self) -> Cursor<'_> {
        let hidden = self.hidden.as_deref();
        let (states, pdfa_weight) = (hidden.map_or_else(Vec::new, HiddenModel::start), 1.0 - self.hidden_fraction());
        Cursor {
            belief: self.table.start(),
            end_outcome: self.table.end_outcome(),
            pdfa_weight,
            prefix_weight: hidden
                .and_then(|hidden| hidden.weights.common)
                .map_or(0.0, |fraction| 1.0 / f64::from(fraction).max(1e-12)),
            hidden,
            states,
            buffer: Vec::new(),
        }
    }
}

/// The state distribution after a prefix.
struct Cursor<'m> {
    belief: Belief<'m>,
    end_outcome: usize,
    /// The probability that the word comes from the counts. The hidden `states` have the rest.
    pdfa_weight: f64,
    /// The fraction of words that have this prefix, over that of a [common](HiddenWeights::common) one.
    prefix_weight: f64,
    hidden: Option<&'m HiddenModel>,
    states: Vec<f64>,
    buffer: Vec<f64>,
}

impl Cursor<'_> {
    #[inline]
    fn probability(&self, outcome: usize) -> f64 {
        let counted = self.belief.probability(outcome);
        self.hidden.map_or(counted, |hidden| {
            let mixed = self.pdfa_weight * counted + hidden.weigh_outcome(&self.states, outcome);
            (self.prefix_weight * counted + mixed) / (self.prefix_weight + 1.0)
        })
    }

    #[inline]
    fn step(&mut self, symbol: Symbol) {
        if let Some(hidden) = self.hidden.filter(|_| symbol.index() < self.end_outcome) {
            hidden.step(&self.states, symbol.index(), &mut self.buffer);
            std::mem::swap(&mut self.states, &mut self.buffer);
            let remaining_mass: f64 = self.states.iter().sum();
            let probability = self.belief.probability(symbol.index());
            self.prefix_weight *= if self.prefix_weight > 1e-9 { probability } else { 0.0 };
            let counted = (self.pdfa_weight * probability).max(MIN_PDFA_WEIGHT * remaining_mass);
            let scale = (counted + remaining_mass).recip();
            self.states.iter_mut().for_each(|weight| *weight *= scale);
            self.pdfa_weight = counted * scale;
        }
        self.belief.step(symbol);
    }
}
