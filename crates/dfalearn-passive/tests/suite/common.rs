//! Samples and learners that several test modules use.

use dfalearn_core::generate::{self, Abbadingo};
use dfalearn_core::rng::Rng;
use dfalearn_core::{Control, Dfa, Learned, Sample, Validation};
use dfalearn_passive::validation::{FOLD_COUNT, cross_validate};
use dfalearn_passive::{Algorithm, Auto, Beam, Edsm, Exact, PassiveNote, Rpni, SearchOptions};
use dfalearn_testing::{labelled_by, random_word, raw_dfa};
use rand::RngExt;

pub fn random_sample(symbols: usize, words: usize, rng: &mut Rng) -> Sample {
    let target = raw_dfa(rng.random_range(1..=6), symbols, rng);
    labelled_by(&target, (0..words).map(|_| random_word(symbols, 6, rng)))
}

/// The training and test words of a problem.
pub fn samples(problem: generate::Problem) -> [Sample; 2] {
    [problem.train, problem.test].map(|words| Sample::from_words(problem.target.alphabet(), words).unwrap())
}

pub fn abbadingo(states: usize, words: usize, seed: u64) -> [Sample; 2] {
    samples(Abbadingo::new(states, words, seed).generate(&Control::new()).unwrap())
}

pub fn learn_with(algorithm: Algorithm, effort: f64, sample: &Sample, control: &Control) -> Learned {
    let options = SearchOptions { effort, ..SearchOptions::default() };
    let result = match algorithm {
        Algorithm::Auto => Auto(options).learn(sample, control),
        Algorithm::Beam => Beam(options).learn(sample, control),
        Algorithm::Rpni => Rpni.learn(sample, control),
        Algorithm::Edsm => Edsm.learn(sample, control),
        Algorithm::Exact => Exact::default().learn(sample, control),
        Algorithm::Redirect => unreachable!("redirect is in the facade"),
    };
    result.unwrap()
}

pub fn learn(algorithm: Algorithm, effort: f64, sample: &Sample) -> Learned {
    learn_with(algorithm, effort, sample, &Control::new())
}

/// Returns the model that `algorithm` learns from `sample`, and its cross-validation.
pub fn learn_and_validate(algorithm: Algorithm, effort: f64, sample: &Sample) -> (Dfa, Validation) {
    let model = learn(algorithm, effort, sample).model;
    let learn_fold = &mut |part: &Sample, _| Ok(Some(learn(algorithm, effort, part).model));
    let validation = cross_validate(sample, &model, 0, FOLD_COUNT, learn_fold).unwrap().validation;
    (model, validation)
}

/// Returns true if a note of `learned` satisfies `predicate`.
pub fn has_note<Model>(learned: &Learned<Model>, predicate: impl Fn(&PassiveNote) -> bool) -> bool {
    learned.report.notes.iter().filter_map(|note| note.downcast_ref()).any(predicate)
}
