//! [`Learner`], and the passive learners on samples that the `theory` module draws.

use std::time::Duration;

use dfalearn::generate::{Abbadingo, Stamina};
use dfalearn::passive::{Algorithm, Auto, Learner, SearchOptions};
use dfalearn::rng;
use dfalearn::sample::{AnySample, Conflicts, SampleBuilder};
use dfalearn::theory::{Characteristic, Distribution, Form, Sampling};
use dfalearn::{Control, Dfa, Guarantee, Learned, ModelKind, Sample, Stop, Word, generate};
use dfalearn_testing::{alphabet, assert_refused, labelled_by, random_word, raw_dfa};
use rand::RngExt;

/// Returns the training and test samples of an Abbadingo problem.
pub fn generate_abbadingo(states: usize, words: usize, seed: u64) -> [Sample; 2] {
    let problem = Abbadingo::new(states, words, seed).generate(&Control::new()).unwrap();
    [problem.train, problem.test].map(|words| Sample::from_words(problem.target.alphabet(), words).unwrap())
}

/// Returns the learner of `algorithm`, with `effort` if that applies.
pub fn create_learner(algorithm: Algorithm, effort: f64) -> Learner {
    let mut learner = Learner { algorithm, ..Learner::default() };
    if algorithm.uses_effort() {
        learner.search.effort = effort;
    }
    learner
}

fn learn(algorithm: Algorithm, effort: f64, sample: &Sample) -> Learned {
    create_learner(algorithm, effort).learn(sample, &Control::new()).unwrap()
}

#[test]
fn resolved_conflicts_make_the_guarantee_approximate() {
    for (conflicts, &algorithm) in [Conflicts::Majority, Conflicts::Drop]
        .into_iter()
        .flat_map(|rule| Algorithm::ALL.iter().map(move |algorithm| (rule, algorithm)))
    {
        let mut builder = SampleBuilder::new().with_conflicts(conflicts);
        let rows = [("a", true), ("a", true), ("a", true), ("a", false), ("a", false), ("b", false), ("aa", true)];
        rows.iter().for_each(|&(text, label)| builder.push_text(text, label).unwrap());
        let sample = builder.build().unwrap();
        let Learned { model, report } = learn(algorithm, 0.01, &sample);
        let errors = rows.iter().filter(|&&(text, label)| model.accepts_text(text) != label).count() as u64;
        assert_eq!(report.guarantee, Guarantee::Approximate { errors }, "{algorithm}, {conflicts}");
        assert_eq!(report.notes[0], sample.notes()[0]);
    }
}

#[test]
fn inapplicable_options_are_refused() {
    let sample = AnySample::Labelled(Sample::from_texts(["a", "aa"], []).unwrap());
    let run = |kind, learner: Learner| learner.learn_kind(kind, None, &sample, &Control::new());
    let with_search = |algorithm, search| Learner { algorithm, search, ..Learner::default() };
    let (effort, noise) =
        (SearchOptions { effort: 2.0, ..Default::default() }, SearchOptions { noise: true, ..Default::default() });
    for algorithm in [Algorithm::Rpni, Algorithm::Edsm, Algorithm::Exact] {
        assert_refused(run(None, with_search(algorithm, effort)), &format!("effort does not apply to the {algorithm}"));
        assert_refused(run(None, with_search(algorithm, noise)), "noise does not apply");
        assert!(run(None, with_search(algorithm, SearchOptions { seed: 5, ..Default::default() })).is_ok());
    }
    assert_refused(run(None, with_search(Algorithm::Redirect, noise)), "noise does not apply");
    assert_refused(run(None, Learner { unique: true, ..Learner::default() }), "unique does not apply");
    assert_refused(run(Some(ModelKind::Detector), with_search(Algorithm::Auto, effort)), "effort does not apply");
    assert_refused(
        Learner::default().learn_kind(None, Some(0.1), &sample, &Control::new()),
        "false_alarms does not apply",
    );
}

#[test]
fn every_learner_fits_every_sample() {
    let mut rng = rng::seeded(2);
    for round in 0..150 {
        let (symbols, count) = ([1, 2, 3, 9, 300][round % 5], rng.random_range(0..40));
        let target = raw_dfa(rng.random_range(1..=6), symbols, &mut rng);
        let sample = labelled_by(&target, (0..count).map(|_| random_word(symbols, 6, &mut rng)));
        for &algorithm in Algorithm::ALL {
            let Learned { model, report } = learn(algorithm, 0.02, &sample);
            assert!(sample.examples().all(|e| model.accepts(&e.word) == e.label), "{algorithm}, round {round}");
            assert_eq!(model.minimize(), model);
            assert!(matches!(report.guarantee, Guarantee::Consistent | Guarantee::Minimal));
        }
    }
}

#[test]
fn a_very_long_word_needs_no_deep_stack() {
    let mut rng = rng::seeded(4);
    let mut words: Vec<Word> = (0..100).map(|_| random_word(2, 8, &mut rng)).collect();
    words.push(Word::from_indices((0..200_000).map(|_| rng.random_range(0..2))));
    let target = generate::counter(3).unwrap();
    let sample = labelled_by(&target, words);
    for &algorithm in Algorithm::ALL {
        assert_eq!(learn(algorithm, 0.001, &sample).model, target, "{algorithm}");
    }
}

#[test]
fn a_stopped_learner_returns_a_model_that_fits() {
    let [train, _] = generate_abbadingo(32, 400, 5);
    let control = Control::new().with_time_limit(Duration::ZERO);
    for &algorithm in Algorithm::ALL {
        let learned = Learner { validate: true, ..create_learner(algorithm, 1.0) }.learn(&train, &control).unwrap();
        assert_eq!(learned.report.guarantee, Guarantee::Incomplete(Stop::TimeLimit), "{algorithm}");
        assert!(train.is_consistent_with(&learned.model));
    }
}

#[test]
fn the_default_returns_the_target_of_a_characteristic_sample() {
    let mut rng = rng::seeded(6);
    let random = (0..40).map(|n| generate::random_dfa_exact(&alphabet(2 + n % 3), 3 + n / 2, &mut rng).unwrap());
    for target in random.chain((2..=7).map(|number| generate::tomita(number).unwrap())) {
        let sample = Characteristic::new(&target, Form::Paper).unwrap().to_sample().unwrap();
        assert_eq!(learn(Algorithm::Auto, 0.02, &sample).model, target);
    }
}

#[test]
fn a_characteristic_sample_ends_with_rpni() {
    let target = generate::random_dfa_exact(&alphabet(2), 20, &mut rng::seeded(1)).unwrap();
    let sample = Characteristic::new(&target, Form::Paper).unwrap().to_sample().unwrap();
    let Learned { model, report } = learn(Algorithm::Auto, 1.0, &sample);
    assert_eq!((model, report.findings.method), (target, Some("rpni")));
}

#[test]
fn dense_traces_yield_the_target_with_or_without_negative_words() {
    let control = &Control::new();
    let target = Stamina::new(30, alphabet(40), 1, 7).generate(control).unwrap().target;
    for only in [None, Some(true)] {
        let sampling = Sampling { count: Some(30_000), only, ..Sampling::new(Distribution::Walk) };
        let sample = sampling.words(&target, control).unwrap().to_sample().unwrap();
        // With no budget for a search, only the first greedy pass can find it.
        let learned = Auto(SearchOptions { effort: 0.0, ..Default::default() }).learn(&sample, control).unwrap();
        assert_eq!(learned.model, target, "{only:?}");
        assert_eq!(learned.report.findings.method, Some("traces"));
    }
}

/// Every word is a run of one system, and another automaton labels it.
#[test]
fn pattern_common_to_both_labels_is_not_trusted() {
    let control = &Control::new();
    let (symbols, mut right) = (alphabet(4), 0);
    for seed in 0..8 {
        let rng = &mut rng::seeded(seed);
        let next = |state, symbol| if state == 10 || (state + symbol) % 2 == 0 { 10 } else { rng.random_range(0..10) };
        let system = Dfa::from_fn(symbols.clone(), 11, next, |state| state < 10).unwrap();
        let target = generate::random_dfa_exact(&symbols, 6 + 2 * seed as usize, rng).unwrap();
        let [train, test] = [seed, seed + 100].map(|seed| {
            let runs = Sampling { count: Some(300), only: Some(true), seed, ..Sampling::new(Distribution::Length) };
            let runs = Sampling { max_length: Some(20), ..runs }.words(&system, control).unwrap().to_sample().unwrap();
            Sample::from_words(&symbols, runs.examples().map(|run| (run.word.clone(), target.accepts(&run.word))))
        });
        let options = SearchOptions { effort: 0.01, ..SearchOptions::default() };
        let learned = Auto(options).learn(&train.unwrap(), control).unwrap();
        let accuracy = test.unwrap().score(&learned.model).accuracy();
        assert!(accuracy > 0.9 || !learned.report.findings.verdict.unwrap().trusted, "seed {seed}: {accuracy}");
        right += usize::from(accuracy > 0.9);
    }
    assert!((1..8).contains(&right), "the samples should be neither all easy nor all hard: {right}");
}

#[test]
fn validation_estimates_the_accuracy_on_new_words() {
    for (states, words) in [(8, 600), (64, 500)] {
        let [train, test] = generate_abbadingo(states, words, 10);
        let learned =
            Learner { validate: true, ..create_learner(Algorithm::Edsm, 1.0) }.learn(&train, &Control::new()).unwrap();
        let estimate = learned.report.findings.validation.unwrap().accuracy();
        assert!((estimate - test.score(&learned.model).accuracy()).abs() < 0.1, "{states} states: {estimate}");
    }
}
