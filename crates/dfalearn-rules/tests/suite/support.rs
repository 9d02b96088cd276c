use std::collections::BTreeMap;
use std::ops::RangeInclusive;

use dfalearn_core::{Control, Dfa, Sample, rng};
use dfalearn_rules::{Budget, Candidate, Search, TrainingSet};
use rand::RngExt;
use rand::seq::IndexedRandom;

pub const DIGITS: &str = "0123456789";

pub fn build_budget(control: &Control) -> Budget<'_> {
    Budget { work: 300_000_000, seed: 0, control }
}

/// Runs `search` to its end, and returns its last candidate.
pub fn run_search(mut search: impl Search) -> Option<Candidate> {
    let mut best = None;
    for _ in 0..100 {
        let progress = search.advance(u64::MAX, None);
        best = progress.candidate.or(best);
        if progress.is_finished {
            return best;
        }
    }
    panic!("the search has not finished after 100 steps");
}

/// A source of random words over `characters`, labelled by `is_valid`.
pub struct Target<'a> {
    pub characters: &'a str,
    pub lengths: RangeInclusive<usize>,
    pub is_valid: &'a dyn Fn(&str) -> bool,
}

impl Target<'_> {
    /// Returns up to 300 words with each label, from 30,000 draws.
    pub fn draw_words(&self, seed: u64) -> BTreeMap<String, bool> {
        let (rng, characters) = (&mut rng::seeded(seed), Vec::from_iter(self.characters.chars()));
        let (mut words, mut counts) = (BTreeMap::new(), [0; 2]);
        for _ in 0..30_000 {
            let length = rng.random_range(self.lengths.clone());
            let word: String = (0..length).map(|_| characters.choose(rng).unwrap()).collect();
            let label = (self.is_valid)(&word);
            if counts[usize::from(label)] < 300 {
                counts[usize::from(label)] += 1;
                words.insert(word, label);
            } else if counts == [300; 2] {
                break;
            }
        }
        words
    }

    pub fn build_sample(&self) -> Sample {
        let words = self.draw_words(1);
        let select_words = |label| words.iter().filter(move |word| *word.1 == label).map(|word| word.0.as_str());
        Sample::from_texts(select_words(true), select_words(false)).unwrap()
    }

    pub fn build_training_set(&self) -> TrainingSet {
        TrainingSet::from_sample(&self.build_sample(), false).unwrap()
    }

    /// Returns the number of new words that `model` gets wrong.
    pub fn count_errors(&self, model: &Dfa) -> usize {
        self.draw_words(2).iter().filter(|&(word, &label)| model.accepts_text(word) != label).count()
    }
}
