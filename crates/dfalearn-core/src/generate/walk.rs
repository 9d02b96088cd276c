//! Words that look like traces, by the recipe of the STAMINA competition.

use rand::RngExt;

use super::GenerateError;
use crate::rng::Rng;
use crate::{Dfa, Error, Result, StateId, Symbol, Word};

/// The mean of the Poisson number of edits that turn an accepted word into a rejected one.
const MEAN_EDITS: f64 = 3.0;

/// How many edited words may be accepted in a row before the search for a rejected one ends.
const MAX_ATTEMPTS: usize = 20_000;

/// Draws accepted words by a random walk that avoids the dead state, and rejected words by editing those.
#[derive(Clone, Debug)]
pub struct Walk {
    dfa: Dfa,
    /// For each state, the symbols that do not lead to the dead state, nearest to acceptance first.
    live_symbols: Vec<Vec<Symbol>>,
    distances: Vec<usize>,
    max_length: usize,
}

impl Walk {
    /// A longest length that few walks reach.
    pub fn default_max_length(dfa: &Dfa) -> usize {
        Some(dfa.distances_to_acceptance()[0]).filter(|&shortest| shortest != usize::MAX).unwrap_or(0) + 1000
    }

    /// The walk on a minimal automaton.
    ///
    /// # Errors
    ///
    /// A [`GenerateError`] if `dfa` accepts no word of up to `max_length` symbols.
    pub fn new(dfa: &Dfa, max_length: usize) -> Result<Self> {
        let distances = dfa.distances_to_acceptance();
        let shortest = distances[0];
        if shortest == usize::MAX {
            return Err(Error::input(GenerateError::EmptyLanguage));
        }
        if shortest > max_length {
            return Err(Error::input(GenerateError::AcceptedWordsTooLong { shortest, max_length }));
        }
        let find_live_symbols = |state| {
            let distance = |symbol: &Symbol| distances[dfa.table().next(state, *symbol).index()];
            let mut live_symbols: Vec<Symbol> =
                dfa.alphabet().symbols().filter(|symbol| distance(symbol) != usize::MAX).collect();
            live_symbols.sort_by_key(distance);
            live_symbols
        };
        Ok(Walk {
            dfa: dfa.clone(),
            live_symbols: dfa.table().states().map(find_live_symbols).collect(),
            distances,
            max_length,
        })
    }

    /// Replaces `word` with one that has this label.
    ///
    /// # Errors
    ///
    /// A [`GenerateError`] if repeated attempts find no rejected word.
    pub fn draw(&self, label: bool, rng: &mut Rng, word: &mut Word) -> Result<()> {
        for _ in 0..MAX_ATTEMPTS {
            self.draw_accepted(rng, word);
            if label {
                return Ok(());
            }
            self.mutate(rng, word);
            if word.len() <= self.max_length && !self.dfa.accepts(word) {
                return Ok(());
            }
        }
        Err(Error::input(GenerateError::NoRejectedWord { attempts: MAX_ATTEMPTS }))
    }

    fn draw_accepted(&self, rng: &mut Rng, word: &mut Word) {
        word.clear();
        let mut state = StateId::INITIAL;
        loop {
            let next = |symbol| self.dfa.table().next(state, symbol);
            // Near the longest length, only the symbols that can still reach acceptance within it are eligible.
            let live_symbols = &self.live_symbols[state.index()];
            let can_accept = |&symbol: &Symbol| self.distances[next(symbol).index()] < self.max_length - word.len();
            let eligible_count = if live_symbols.last().is_none_or(can_accept) {
                live_symbols.len()
            } else {
                live_symbols.partition_point(can_accept)
            };
            if self.dfa.is_accepting(state) && rng.random_ratio(1, 1 + 2 * eligible_count as u32) {
                return;
            }
            let symbol = live_symbols[rng.random_range(0..eligible_count)];
            word.push(symbol);
            state = next(symbol);
        }
    }

    fn mutate(&self, rng: &mut Rng, word: &mut Word) {
        let symbols = self.dfa.alphabet().len();
        // The number of uniform factors that keep a product above e^−mean is Poisson.
        let mut product: f64 = rng.random();
        while product > (-MEAN_EDITS).exp() && symbols > 0 {
            product *= rng.random::<f64>();
            let symbol = Symbol::new(rng.random_range(0..symbols));
            let length = word.len();
            match rng.random_range(0..3) {
                0 if length > 0 => word[rng.random_range(0..length)] = symbol,
                1 if length > 0 => drop(word.remove(rng.random_range(0..length))),
                _ => word.insert(rng.random_range(0..=length), symbol),
            }
        }
    }
}
