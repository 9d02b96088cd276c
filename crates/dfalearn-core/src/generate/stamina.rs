//! Problems by the recipe of the STAMINA competition.

use rand::RngExt;
use rand::seq::SliceRandom;
use rustc_hash::FxHashMap;

use super::{Problem, Walk, forest_fire_dfa};
use crate::{Alphabet, Control, Error, Result, Word, limits, rng};

/// The fewest walks that the test words are picked from.
const MIN_POOL_SIZE: usize = 20_000;

/// The recipe: grow a [forest-fire target](forest_fire_dfa), and draw accepted words by random walks
/// and rejected ones by editing those, in equal numbers. A coin sends each distinct word to training,
/// where it keeps its repeats, or to the pool from which the test words are picked.
#[derive(Clone, Debug)]
pub struct Stamina {
    /// The nominal number of states, at least 4. The competition had 50.
    pub states: usize,
    /// The symbols, at least 2. The competition had 2 to 50.
    pub alphabet: Alphabet,
    /// The number of training words, repeats included.
    pub words: usize,
    /// The number of distinct test words, if the walks give that many.
    pub test_words: usize,
    /// The seed.
    pub seed: u64,
}

impl Stamina {
    /// The competition's number of test words.
    pub const TEST_WORDS: usize = 1500;

    /// The recipe as it was in the competition.
    pub fn new(states: usize, alphabet: Alphabet, words: usize, seed: u64) -> Self {
        Stamina { states, alphabet, words, test_words: Self::TEST_WORDS, seed }
    }

    /// Draws the problem. The target depends on neither number of words.
    ///
    /// # Errors
    ///
    /// A [`GenerateError`](super::GenerateError) for impossible parameters, or an error past the [limits](crate::limits).
    pub fn generate(&self, control: &Control) -> Result<Problem> {
        if self.words.saturating_add(self.test_words) > limits::MAX_GENERATED_WORDS {
            return Err(Error::limit("words in a generated problem", limits::MAX_GENERATED_WORDS));
        }
        let mut rng = rng::seeded(self.seed);
        let target = forest_fire_dfa(&self.alphabet, self.states, &mut rng, control)?;
        let walk = Walk::new(&target, Walk::default_max_length(&target))?;
        let pool_size = MIN_POOL_SIZE.max(self.test_words * MIN_POOL_SIZE / Self::TEST_WORDS);
        let (mut train, mut test) = (Vec::new(), Vec::new());
        let mut is_training_word = FxHashMap::default();
        let mut word = Word::new();
        for drawn in 0.. {
            if train.len() == self.words && drawn >= pool_size {
                break;
            }
            control.check()?;
            let label = drawn % 2 == 0;
            walk.draw(label, &mut rng, &mut word)?;
            let for_training = *is_training_word.entry(word.clone()).or_insert_with(|| {
                let for_training: bool = rng.random();
                if !for_training && drawn < pool_size {
                    test.push((word.clone(), label));
                }
                for_training
            });
            if for_training && train.len() < self.words {
                train.push((word.clone(), label));
            }
        }
        test.shuffle(&mut rng);
        test.truncate(self.test_words);
        Ok(Problem { target, train, test })
    }
}
