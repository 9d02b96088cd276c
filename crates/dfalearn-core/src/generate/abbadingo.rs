//! Problems by the recipe of the Abbadingo One competition.

use rand::RngExt;
use rustc_hash::FxHashSet;

use super::GenerateError;
use super::random_dfa;
use crate::rng::{self, Rng};
use crate::{Alphabet, Control, Dfa, Error, Result, StateId, Word, limits};

/// A target, and disjoint sets of labelled words to learn from and to test on.
#[derive(Clone, Debug)]
pub struct Problem {
    /// The automaton that labelled the words.
    pub target: Dfa,
    /// The words to learn from, in the order drawn.
    pub train: Vec<(Word, bool)>,
    /// The words to test on.
    pub test: Vec<(Word, bool)>,
}

/// The recipe: draw 5/4 of `states` states over two symbols until the minimal DFA has depth
/// 2 lg `states` − 2, then draw distinct words uniformly from all those up to 5 symbols longer.
#[derive(Clone, Debug)]
pub struct Abbadingo {
    /// The nominal number of states, at least 4.
    pub states: usize,
    /// The number of training words.
    pub words: usize,
    /// The number of test words, if that many remain.
    pub test_words: usize,
    /// The longest word, in place of the recipe's.
    pub max_length: Option<usize>,
    /// Whether to draw until the target has exactly `states` states.
    pub exact_size: bool,
    /// The probability that a training label is flipped.
    pub noise: f64,
    /// The seed.
    pub seed: u64,
}

impl Abbadingo {
    /// The competition's number of test words.
    pub const TEST_WORDS: usize = 1800;

    /// The recipe as it was in the competition.
    pub fn new(states: usize, words: usize, seed: u64) -> Self {
        Abbadingo { states, words, test_words: Self::TEST_WORDS, max_length: None, exact_size: false, noise: 0.0, seed }
    }

    /// Draws the problem.
    ///
    /// # Errors
    ///
    /// A [`GenerateError`](super::GenerateError) for impossible parameters, or an error past the [limits](crate::limits).
    pub fn generate(&self, control: &Control) -> Result<Problem> {
        if self.states < 4 {
            return Err(Error::input(GenerateError::AbbadingoTooSmall));
        }
        if !(0.0..=1.0).contains(&self.noise) {
            return Err(Error::input(GenerateError::NoiseOutOfRange { noise: self.noise }));
        }
        let depth = (2.0 * (self.states as f64).log2() - 2.0).round() as usize;
        let max_length = self.max_length.unwrap_or(depth + 5);
        if max_length > 62 {
            return Err(Error::limit("symbols in a word of this recipe", 62));
        }
        let available = (2u64 << max_length) - 1;
        if self.words as u64 > available {
            return Err(Error::input(GenerateError::TooManyWords { requested: self.words, available, max_length }));
        }
        let count = (self.words.saturating_add(self.test_words) as u64).min(available) as usize;
        if count.saturating_mul(max_length + 1) > limits::MAX_SAMPLE_SYMBOLS {
            return Err(Error::limit("symbols in a sample", limits::MAX_SAMPLE_SYMBOLS));
        }

        let mut rng = rng::seeded(self.seed);
        let target = self.draw_target(depth, &mut rng, control)?;
        let mut drawn = FxHashSet::default();
        let mut train = Vec::with_capacity(count);
        while train.len() < count {
            // A word is the binary form of a number, less its leading 1.
            let code = rng.random_range(1..=available);
            if drawn.insert(code) {
                control.check()?;
                let word = Word::from_indices((0..code.ilog2()).rev().map(|bit| (code >> bit & 1) as usize));
                let label = target.accepts(&word);
                train.push((word, label));
            }
        }
        let test = train.split_off(self.words);
        train.iter_mut().for_each(|(_, label)| *label ^= rng.random_bool(self.noise));
        Ok(Problem { target, train, test })
    }

    fn draw_target(&self, depth: usize, rng: &mut Rng, control: &Control) -> Result<Dfa> {
        let alphabet = Alphabet::numbered(2)?;
        loop {
            control.check()?;
            let dfa = random_dfa(&alphabet, self.states.saturating_mul(5) / 4, rng)?;
            let fits = !self.exact_size || dfa.state_count() == self.states;
            if fits && dfa.table().shortest_paths(StateId::INITIAL).depth() == depth {
                return Ok(dfa);
            }
        }
    }
}
