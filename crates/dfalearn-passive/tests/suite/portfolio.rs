//! The routes through `auto` that merge states. Those that find rules are in `rules.rs`.

use dfalearn_core::generate::{Abbadingo, Stamina};
use dfalearn_core::{Alphabet, Control, Dfa, Guarantee, Learned, Sample, Word, generate, rng};
use dfalearn_passive::{Algorithm, Auto, PassiveNote, SearchOptions};
use rand::RngExt;

use crate::common::{abbadingo, has_note, learn, learn_with, samples};
use dfalearn_testing::{alphabet, labelled_by, random_word, words_up_to};

/// The result of `auto`, which must come from `method`.
#[track_caller]
fn learn_by_method(method: &str, effort: f64, sample: &Sample) -> Learned {
    let learned = learn(Algorithm::Auto, effort, sample);
    assert_eq!(learned.report.findings.method, Some(method));
    assert!(sample.is_consistent_with(&learned.model));
    learned
}

fn with_noise(effort: f64, sample: &Sample) -> Learned {
    Auto(SearchOptions { effort, noise: true, seed: 0 }).learn(sample, &Control::new()).unwrap()
}

/// A target, and 700 words of which a fraction have the wrong label.
fn noisy(states: usize, fraction: f64, seed: u64) -> (Dfa, Sample) {
    let rng = &mut rng::seeded(seed);
    let target = generate::random_dfa_exact(&alphabet(2), states, rng).unwrap();
    let mut words = std::collections::BTreeSet::new();
    while words.len() < 700 {
        words.insert(random_word(2, 12, rng));
    }
    let rows = words.into_iter().map(|word| (word.clone(), target.accepts(&word) != rng.random_bool(fraction)));
    let sample = Sample::from_words(&alphabet(2), rows).unwrap();
    (target, sample)
}

#[test]
fn dense_labels_are_solved_by_edsm() {
    let [train, test] = abbadingo(12, 1500, 1);
    let learned = learn_by_method("edsm", 1.0, &train);
    assert!(test.is_consistent_with(&learned.model) && learned.report.findings.noisy_alternative.is_none());
}

#[test]
fn sparse_labels_are_searched_unless_there_is_no_budget() {
    let [train, test] = abbadingo(24, 420, 2);
    let [cheap, searched] = [learn_by_method("edsm", 0.0, &train), learn_by_method("labels", 0.03, &train)]
        .map(|l| test.score(&l.model).accuracy());
    assert!(cheap < 0.9 && searched > 0.95, "{cheap} and {searched}");
}

#[test]
fn sparse_traces_are_searched_as_traces() {
    let [train, test] = samples(Stamina::new(20, alphabet(8), 800, 7).generate(&Control::new()).unwrap());
    assert!(test.score(&learn_by_method("traces", 0.01, &train).model).accuracy() > 0.95);
}

#[test]
fn positive_words_with_no_pattern_are_listed_and_noise_cannot_apply() {
    let sample = Sample::from_words(&alphabet(2), words_up_to(2, 3).map(|word| (word, true))).unwrap();
    let is_noise_note = |note: &_| matches!(note, PassiveNote::NoiseWithOneLabel);
    let learned = learn_by_method("prefix-tree", 0.02, &sample);
    assert!(!learned.model.accepts_text("0000") && !has_note(&learned, is_noise_note));
    assert!(has_note(&with_noise(0.02, &sample), is_noise_note));
}

#[test]
fn a_stop_gives_a_model_that_fits() {
    let ([train, _], control) = (abbadingo(24, 420, 2), Control::new());
    control.cancel();
    let Learned { model, report } = Auto::default().learn(&train, &control).unwrap();
    assert!(matches!(report.guarantee, Guarantee::Incomplete(_)) && train.is_consistent_with(&model));
    assert!(!report.findings.verdict.unwrap().trusted);
}

#[test]
fn cancellation_omits_large_unmerged_subtrees() {
    let rng = &mut rng::seeded(1);
    let words = (0..300).map(|_| (random_word(5000, 20, rng), true));
    let (sample, control) = (Sample::from_words(&alphabet(5000), words).unwrap(), Control::new());
    control.cancel();
    for algorithm in [Algorithm::Auto, Algorithm::Rpni, Algorithm::Edsm] {
        let Learned { model, report } = learn_with(algorithm, 1.0, &sample, &control);
        assert!(matches!(report.guarantee, Guarantee::Incomplete(_)) && model.state_count() < 10, "{algorithm}");
        assert!(report.findings.verdict.unwrap().expected[0].rate < 0.2, "{algorithm}");
    }
}

#[test]
fn labels_with_no_pattern_end_the_search_early() {
    let rng = &mut rng::seeded(1);
    let flips = words_up_to(2, 8).map(|word| (Word::concat(&[&word, &word]), rng.random()));
    let max_work = std::sync::Arc::new(std::sync::atomic::AtomicU64::new(0));
    let seen = max_work.clone();
    let control = Control::new().with_progress(move |progress| {
        seen.fetch_max(progress.total.unwrap_or(0), std::sync::atomic::Ordering::Relaxed);
    });
    let options = SearchOptions { effort: 0.1, ..SearchOptions::default() };
    let learned = Auto(options).learn(&Sample::from_words(&alphabet(2), flips).unwrap(), &control).unwrap();
    assert!(
        has_note(&learned, |note| matches!(note, PassiveNote::SearchEndedEarly { full_effort: 5.0 })),
        "{:?}",
        learned.report
    );
    assert!(max_work.load(std::sync::atomic::Ordering::Relaxed) < 100_000_000);
}

#[test]
fn noisy_alternative_is_reported_with_both_sizes() {
    for (seed, fraction) in (0..4).zip([0.01, 0.03].into_iter().cycle()) {
        let (target, sample) = noisy(3 + seed as usize / 2, fraction, seed);
        let learned = learn(Algorithm::Auto, 0.02, &sample);
        let found = learned.report.findings.noisy_alternative.unwrap_or_else(|| panic!("seed {seed}: {learned:?}"));
        assert_eq!(found.states, target.state_count(), "seed {seed}");
        assert!(found.errors.abs_diff(sample.score(&target).errors()) <= 1, "seed {seed}");
        let sizes = format!("has {} states, but {} states fit", learned.model.state_count(), found.states);
        assert!(learned.report.notes.iter().any(|note| note.to_string().contains(&sizes)));
    }
}

#[test]
fn noisy_search_does_not_underfit() {
    // In each, a target of 8 states contradicts 14 labels, and one of 4 or 5 states compresses them too.
    for table in [include_str!("../fixtures/noise4.csv"), include_str!("../fixtures/noise8.csv")] {
        let words = |label| table.lines().filter_map(move |line| line.strip_suffix(label));
        let Learned { model, report } = with_noise(1.0, &Sample::from_texts(words(",1"), words(",0")).unwrap());
        assert_eq!((model.state_count(), report.guarantee), (8, Guarantee::Approximate { errors: 14 }));
    }
}

#[test]
fn greedy_noisy_pass_separates_states_with_a_common_successor() {
    let control = &Control::new();
    for seed in 1..=3 {
        let recipe = Abbadingo { noise: 0.05, max_length: Some(16), ..Abbadingo::new(64, 100_000, seed) };
        let problem = recipe.generate(control).unwrap();
        let sample = Sample::from_words(problem.target.alphabet(), problem.train).unwrap();
        let learned = Auto(SearchOptions { effort: 0.0, noise: true, seed }).learn(&sample, control).unwrap();
        let wrong = problem.test.iter().filter(|(word, label)| learned.model.accepts(word) != *label).count();
        assert!(200 * wrong < problem.test.len(), "seed {seed}: {wrong} wrong");
    }
}

#[test]
fn small_dfa_is_found_from_long_words() {
    let (rng, letters) = (&mut rng::seeded(1), Alphabet::new(["a", "c", "g", "t"]).unwrap());
    for pattern in [".*tata.*", ".*gatc.*", "(ac|ga).*"] {
        let target = Dfa::from_regex(pattern, Some(&letters), &Control::new()).unwrap();
        let mut long_word = || Word::from_indices((0..rng.random_range(25..35)).map(|_| rng.random_range(0..4)));
        let sample = labelled_by(&target, Vec::from_iter((0..2000).map(|_| long_word())));
        let model = learn(Algorithm::Auto, 1.0, &sample).model;
        let unseen = labelled_by(&target, Vec::from_iter((0..2000).map(|_| long_word())));
        assert!(model.state_count() <= target.state_count() + 1 && unseen.is_consistent_with(&model), "{pattern}");
    }
}

#[test]
fn mostly_random_positive_words_get_a_reduced_budget() {
    let rng = &mut rng::seeded(1);
    let mut word = || (0..rng.random_range(10..30)).map(|_| rng.random_range(0..4)).collect::<Vec<_>>();
    let words = (0..300).map(|_| (Word::from_indices([vec![4], word()].concat()), true));
    let sample = Sample::from_words(&alphabet(5), Vec::from_iter(words)).unwrap();
    let control = Control::new().with_progress(|progress| {
        assert!(progress.stage != "searching" || progress.total < Some(1_000_000_000), "{progress:?}");
    });
    let model = Auto::default().learn(&sample, &control).unwrap().model;
    assert!(
        model.accepts(&Word::from_indices([4].into_iter().chain(word())))
            && !model.accepts(&Word::from_indices(word()))
    );
}
