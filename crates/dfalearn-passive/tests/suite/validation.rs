//! The verdict and validation, against new words from the same source.

use std::collections::BTreeSet;

use dfalearn_core::rng::{self, Rng};
use dfalearn_core::sample::{Conflicts, SampleBuilder};
use dfalearn_core::{Control, Dfa, Learned, Sample, StateId, Symbol, Verdict, Word, generate};
use dfalearn_passive::{Algorithm, PassiveNote, Rpni};
use rand::RngExt;

use crate::common::{has_note, learn, learn_and_validate};
use dfalearn_testing::{alphabet, labelled_by, random_word, words_up_to};

fn get_verdict(learned: Learned) -> Verdict {
    learned.report.findings.verdict.unwrap()
}

/// Draws a word over four symbols and its label, given a target that the source may use.
type Source = fn(&Dfa, &mut Rng) -> (Word, bool);

fn plain(target: &Dfa, rng: &mut Rng) -> (Word, bool) {
    let word = random_word(2, 14, rng);
    (word.clone(), target.accepts(&word))
}

fn with_prefix(prefix: &[usize], word: Word) -> Word {
    Word::concat(&[&Word::from_indices(prefix.iter().copied()), &word])
}

/// Each word has one label, but there is no pattern in which.
fn hash_word(word: &[Symbol]) -> u64 {
    rng::seeded(word.iter().fold(1, |code, symbol| 4 * code + symbol.index() as u64)).random_range(0..100)
}

fn random_labels_among_negatives(_: &Dfa, rng: &mut Rng) -> (Word, bool) {
    let word = with_prefix(&[3; 8], Word::from_indices((0..8).map(|_| rng.random_range(0..3))));
    if rng.random_bool(0.3) { (word.clone(), hash_word(&word) < 40) } else { (random_word(3, 10, rng), false) }
}

/// Each word from a small pool comes often.
fn repeated(target: &Dfa, rng: &mut Rng) -> (Word, bool) {
    plain(target, &mut rng::seeded(1000f64.powf(rng.random()) as u64))
}

fn draw_sample(source: Source, target: &Dfa, words: usize, rng: &mut Rng) -> Sample {
    let mut builder = SampleBuilder::over(target.alphabet()).with_conflicts(Conflicts::Majority);
    (0..words).map(|_| source(target, rng)).for_each(|(word, label)| builder.push(&word, label).unwrap());
    builder.build().unwrap()
}

/// The fraction of new positive cases that a model gets right, and that of negative ones.
fn measure_rates(model: &Dfa, source: Source, target: &Dfa, rng: &mut Rng) -> [f64; 2] {
    compute_rates(model, &Vec::from_iter((0..3000).map(|_| source(target, rng))))
}

fn compute_rates(model: &Dfa, cases: &[(Word, bool)]) -> [f64; 2] {
    [true, false].map(|label| {
        let class = cases.iter().filter(|case| case.1 == label);
        class.clone().filter(|case| model.accepts(&case.0) == label).count() as f64 / class.count() as f64
    })
}

/// Only its first two symbols matter.
fn target(states: usize, rng: &mut Rng) -> Dfa {
    let binary = generate::random_dfa_exact(&alphabet(2), states, rng).unwrap();
    let next = |state, symbol: usize| binary.table().next(StateId::new(state), Symbol::new(symbol % 2)).index();
    Dfa::from_fn(alphabet(4), states, next, |state| binary.accepting()[state]).unwrap()
}

#[test]
fn trusted_models_are_accurate_and_correct_ones_are_trusted() {
    let sources: [Source; 6] = [
        plain,
        repeated,
        random_labels_among_negatives,
        |target, rng| {
            let (word, label) = plain(target, rng);
            (word.clone(), label != (hash_word(&word) < 6))
        },
        |_, rng| {
            let word = Word::from_indices((0..13).map(|_| rng.random_range(0..2)));
            (word.clone(), word[..3].iter().all(|symbol| symbol.index() == 1) && hash_word(&word) < 50)
        },
        |target, rng| match (plain(target, rng), rng.random_bool(0.3)) {
            ((word, label), true) => (with_prefix(&[2], word), label),
            _ => (with_prefix(&[3], random_word(4, 8, rng)), false),
        },
    ];
    let (mut right, mut wrong, mut gaps) = (Vec::new(), Vec::new(), Vec::new());
    for (seed, &source) in (0..72).zip(sources.iter().cycle()) {
        let rng = &mut rng::seeded(seed);
        let target = target(4 + seed as usize / 6, rng);
        let sample = draw_sample(source, &target, 500, rng);
        let learned = learn([Algorithm::Auto, Algorithm::Edsm][seed as usize / 6 % 2], 0.001, &sample);
        let rates = measure_rates(&learned.model, source, &target, rng);
        // The verdict counts each distinct word once, so it is compared with the distinct words of a new sample.
        let new_words =
            draw_sample(source, &target, 1500, rng).examples().map(|row| (row.word, row.label)).collect::<Vec<_>>();
        let distinct_rates = compute_rates(&learned.model, &new_words);
        let verdict = get_verdict(learned);
        gaps.extend(verdict.expected.iter().zip(distinct_rates).map(|(class, rate)| (class.rate - rate).abs()));
        match rates[0].min(rates[1]) {
            ..0.9 => wrong.push(verdict.trusted),
            0.99.. => right.push(verdict.trusted),
            _ => {}
        }
    }
    assert!(wrong.len() >= 25 && !wrong.contains(&true), "{wrong:?}");
    // At this size, a class may have too few distinct words for a correct model to be trusted.
    assert!(right.len() >= 15 && 2 * right.iter().filter(|&&trusted| trusted).count() >= right.len(), "{right:?}");
    let mean_gap = gaps.iter().sum::<f64>() / gaps.len() as f64;
    assert!(mean_gap < 0.1, "{mean_gap}");
}

#[test]
fn validation_gives_a_rate_for_each_class() {
    let rng = &mut rng::seeded(1);
    let target = target(2, rng);
    let sample = draw_sample(random_labels_among_negatives, &target, 600, rng);
    let (model, validation) = learn_and_validate(Algorithm::Edsm, 1.0, &sample);
    let (expected, rates) = (validation.expected, measure_rates(&model, random_labels_among_negatives, &target, rng));
    assert_eq!([&expected[0].class, &expected[1].class], ["positive", "negative"]);
    assert!(rates[0] < 0.5 && (expected[0].rate - rates[0]).abs() < 0.15, "{expected:?} and {rates:?}");
    assert!(rates[1] > 0.8 && (expected[1].rate - rates[1]).abs() < 0.05, "{expected:?} and {rates:?}");
}

#[test]
fn copied_rows_are_not_trusted() {
    let rng = &mut rng::seeded(2);
    let rows = Vec::from_iter((0..300).map(|_| Word::from_indices((0..20).map(|_| rng.random_range(0..2)))));
    let rates = [1, 5].map(|copies| {
        let copied = rows.iter().cycle().take(copies * rows.len()).map(|word| (word.clone(), hash_word(word) < 50));
        let verdict = get_verdict(learn(Algorithm::Edsm, 1.0, &Sample::from_words(&alphabet(2), copied).unwrap()));
        assert!(!verdict.trusted);
        (1e6 * verdict.expected[0].at_least).round()
    });
    assert_eq!(rates[0], rates[1]);
    // A few words may have come more often before the copying, or after it.
    let copies: [fn(usize) -> usize; 6] = [
        |row| 2 + usize::from(row < 3),
        |row| 2 - usize::from(row < 4),
        |row| 2 - usize::from(row < 30),
        |row| 3 - usize::from(row < 10),
        |row| if row < 6 { 1 } else { 20 },
        |row| 2 + row % 5,
    ];
    for (case, copies) in copies.into_iter().enumerate() {
        let copied =
            rows.iter().enumerate().flat_map(|(row, word)| vec![(word.clone(), hash_word(word) < 50); copies(row)]);
        let verdict = get_verdict(learn(Algorithm::Edsm, 1.0, &Sample::from_words(&alphabet(2), copied).unwrap()));
        assert!(verdict.expected.iter().all(|class| class.rate < 0.75), "case {case}: {verdict}");
    }
}

#[test]
fn excluded_conflicting_rows_count_as_errors() {
    let even = generate::counter(2).unwrap();
    for conflicts in [Conflicts::Majority, Conflicts::Drop] {
        let mut builder = SampleBuilder::over(even.alphabet()).with_conflicts(conflicts);
        words_up_to(2, 8).for_each(|word| builder.push(&word, even.accepts(&word)).unwrap());
        (0..500).for_each(|row| builder.push(&[], row < 300).unwrap());
        let learned = learn(Algorithm::Auto, 0.01, &builder.build().unwrap());
        assert_eq!(learned.model, even);
        let verdict = get_verdict(learned);
        assert!(!verdict.trusted && (verdict.expected[1].rate - 255.0 / 455.0).abs() < 0.01, "{verdict}");
    }
}

#[test]
fn constant_model_is_not_trusted_on_one_class() {
    let sample = Sample::from_words(&alphabet(2), words_up_to(2, 7).map(|word| (word, true))).unwrap();
    for algorithm in [Algorithm::Rpni, Algorithm::Auto] {
        assert!(!get_verdict(learn(algorithm, 0.01, &sample)).trusted, "{algorithm}");
    }
}

#[test]
fn random_labels_are_never_trusted() {
    let mut rng = rng::seeded(2);
    for round in 0..30 {
        let flips = words_up_to(2, 3 + round % 5).map(|word| (word, rng.random_bool([0.5, 0.1][round % 2])));
        let sample = Sample::from_words(&alphabet(2), flips).unwrap();
        assert!(!get_verdict(learn(Algorithm::Edsm, 1.0, &sample)).trusted);
    }
}

fn validation(sample: &Sample) -> (u64, f64) {
    let (_, found) = learn_and_validate(Algorithm::Rpni, 1.0, sample);
    (found.words, found.accuracy())
}

#[test]
fn validating_five_words_leaves_each_out_in_turn() {
    let mut rng = rng::seeded(3);
    for _ in 0..60 {
        let target = dfalearn_testing::raw_dfa(3, 2, &mut rng);
        let sample = labelled_by(&target, BTreeSet::from_iter((0..5).map(|_| random_word(2, 3, &mut rng))));
        let words = Vec::from_iter(sample.examples().map(|example| example.word));
        let is_predicted = |word: &&Word| {
            let others = labelled_by(&target, words.iter().filter(|other| other != word).cloned());
            Rpni.learn(&others, &Control::new()).unwrap().model.accepts(word) == target.accepts(word)
        };
        let (tested, accuracy) = validation(&sample);
        assert_eq!(tested, words.len() as u64);
        assert_eq!((accuracy * tested as f64).round() as usize, words.iter().filter(is_predicted).count());
    }
}

#[test]
fn fifths_are_held_out_until_each_class_has_150_words_tested() {
    for (length, tested) in [(6, 127), (10, 410)] {
        let even = generate::counter(2).unwrap();
        assert_eq!(validation(&labelled_by(&even, words_up_to(2, length))).0, tested);
    }
}

#[test]
fn a_frequent_word_counts_once() {
    // Each rare trace has an event of its own, so none is predicted.
    let rare = (1..=20).map(|event| Word::from_indices([0, event]));
    let traces = rare.chain(std::iter::repeat_n(Word::from_indices([0, 0]), 980));
    let sample = Sample::from_words(&alphabet(21), traces.map(|trace| (trace, true))).unwrap();
    let learned = learn(Algorithm::Auto, 0.01, &sample);
    assert!(has_note(&learned, |note| matches!(note, PassiveNote::RepeatsNotCounted { cases: 1000, words: 21 })));
    let verdict = get_verdict(learned);
    assert!(!verdict.trusted && verdict.to_string().contains("nothing is known about what should be rejected"));
    for expected in [verdict.expected, learn_and_validate(Algorithm::Auto, 0.01, &sample).1.expected] {
        assert_eq!((expected.len(), expected[0].cases, expected[0].rate, expected[0].unseen_rate), (1, 1000, 0.0, 0.0));
    }
}

#[test]
fn unevenly_copied_random_labels_are_not_trusted() {
    for (seed, &algorithm) in (0..30).zip([Algorithm::Auto, Algorithm::Edsm, Algorithm::Rpni].iter().cycle()) {
        let rng = &mut rng::seeded(seed);
        let rows = (0..60).flat_map(|_| {
            let word = Word::from_indices((0..16).map(|_| rng.random_range(0..2)));
            vec![(word.clone(), hash_word(&word) < 50); rng.random_range(2..=6)]
        });
        let verdict = get_verdict(learn(algorithm, 0.01, &Sample::from_words(&alphabet(2), rows).unwrap()));
        assert!(
            !verdict.trusted && verdict.expected.iter().all(|class| class.at_least < 0.7),
            "seed {seed}: {verdict}"
        );
    }
}

#[test]
fn copies_do_not_change_the_rates_of_a_correct_model() {
    let even = generate::counter(2).unwrap();
    let [once, copied] = [1, 7].map(|max_copies| {
        let words = words_up_to(2, 7).zip(0..).flat_map(|(word, row)| vec![word; 1 + row % max_copies]);
        let verdict = get_verdict(learn(Algorithm::Edsm, 1.0, &labelled_by(&even, words)));
        assert!(verdict.trusted);
        Vec::from_iter(verdict.expected.iter().map(|class| (class.rate, class.at_least)))
    });
    assert_eq!(once, copied);
}

#[test]
fn correct_models_from_many_distinct_words_are_trusted() {
    for (seed, source) in (0..12).zip([plain as Source, repeated].into_iter().cycle()) {
        let rng = &mut rng::seeded(seed);
        let target = target(4 + seed as usize, rng);
        let learned = learn(Algorithm::Edsm, 1.0, &draw_sample(source, &target, 4000, rng));
        assert!(measure_rates(&learned.model, source, &target, rng).iter().all(|&rate| rate >= 0.99), "seed {seed}");
        let verdict = get_verdict(learned);
        assert!(verdict.trusted, "seed {seed}: {verdict}");
    }
}
