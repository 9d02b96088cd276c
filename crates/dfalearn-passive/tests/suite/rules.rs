//! Rules and tables over symbol classes, as `auto` finds and reports them.

use dfalearn_core::sample::{OutputSampleBuilder, SampleBuilder};
use dfalearn_core::{Control, Guarantee, Learned, ModelKind, Sample, rng};
use dfalearn_passive::{Algorithm, Auto, OutputLearner, PassiveNote, SearchOptions};
use rand::RngExt;

use crate::common::{has_note, learn};

const CHARACTERS: &[u8] = b"abcdefghijklmnopqrstuvwxyzABCDEFGHIJ01234";

fn generate_words(characters: &[u8], count: usize, seed: u64) -> Vec<String> {
    let rng = &mut rng::seeded(seed);
    let mut generate_word = |_| {
        (0..rng.random_range(6..16)).map(|_| char::from(characters[rng.random_range(0..characters.len())])).collect()
    };
    (0..count).map(&mut generate_word).collect()
}

fn build_sample(words: &[String], is_positive: impl Fn(usize, &str) -> bool) -> Sample {
    let select_words = |label| {
        let is_positive = &is_positive;
        words.iter().enumerate().filter(move |(index, word)| is_positive(*index, word) == label).map(|row| &row.1[..])
    };
    Sample::from_texts(select_words(true), select_words(false)).unwrap()
}

fn is_strong(word: &str) -> bool {
    word.len() >= 8 && word.contains(|character: char| character.is_ascii_digit())
}

fn compute_test_accuracy(learned: &Learned) -> f64 {
    build_sample(&generate_words(CHARACTERS, 1000, 2), |_, word| is_strong(word)).score(&learned.model).accuracy()
}

#[test]
fn password_policy_is_found_printed_and_trusted() {
    let learned =
        learn(Algorithm::Auto, 1.0, &build_sample(&generate_words(CHARACTERS, 500, 1), |_, word| is_strong(word)));
    let findings = &learned.report.findings;
    assert_eq!(
        (findings.method, learned.model.state_count(), compute_test_accuracy(&learned)),
        (Some("rule"), 16, 1.0)
    );
    assert_eq!(findings.rule.as_deref(), Some("contains [0-4] and has 8 or more symbols"));
    assert!(findings.verdict.as_ref().unwrap().trusted);
    assert!(has_note(&learned, |note| matches!(note, PassiveNote::Rule { exception_count: 0, .. })));
}

#[test]
fn wrong_labels_become_exceptions_or_are_listed_with_noise() {
    let sample = build_sample(&generate_words(CHARACTERS, 500, 1), |index, word| is_strong(word) != (index % 70 == 0));
    let exact = learn(Algorithm::Auto, 1.0, &sample);
    assert!(sample.is_consistent_with(&exact.model) && compute_test_accuracy(&exact) > 0.98);
    assert!(has_note(&exact, |note| matches!(note, PassiveNote::Rule { exception_count: 1.., .. })));

    let noisy = Auto(SearchOptions { noise: true, ..Default::default() }).learn(&sample, &Control::new()).unwrap();
    assert_eq!((noisy.report.guarantee, compute_test_accuracy(&noisy)), (Guarantee::Approximate { errors: 8 }, 1.0));
    assert_eq!(noisy.report.findings.mislabelled.unwrap().len(), 8);
}

#[test]
fn partial_rule_is_not_trusted() {
    // One in four of the words with a digit is negative at random.
    let is_positive = |index: usize, word: &str| word.contains(['0', '1', '2']) && !index.is_multiple_of(4);
    let learned = learn(Algorithm::Auto, 0.1, &build_sample(&generate_words(CHARACTERS, 500, 1), is_positive));
    assert!(!learned.report.findings.verdict.unwrap().trusted);
}

#[test]
fn moore_machine_is_found_as_a_rule() {
    let classify = |word: &str| match (word.contains('0'), word.len() >= 10) {
        (true, _) => "zero",
        (false, true) => "long",
        (false, false) => "short",
    };
    let [train, test] = [1, 2].map(|seed| {
        let mut builder = OutputSampleBuilder::new(ModelKind::Moore, SampleBuilder::new());
        for word in generate_words(CHARACTERS, 500, seed) {
            builder.push_names(Vec::from_iter(word.chars().map(String::from)), [classify(&word)]).unwrap();
        }
        builder.build().unwrap()
    });
    let Learned { model, report } = OutputLearner::default().learn(&train, &Control::new()).unwrap();
    assert_eq!((model.state_count(), test.score(&model, 0).rows.accuracy()), (12, 1.0));
    assert!(report.findings.rule.unwrap().starts_with(r#""zero" if it contains 0; "#));
    assert!(report.findings.verdict.unwrap().trusted);
}
