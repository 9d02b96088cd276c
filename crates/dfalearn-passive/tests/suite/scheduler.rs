//! How `auto` chooses among the models of its generators, and when it stops.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use dfalearn_core::rng::{self, Rng};
use dfalearn_core::{Control, Guarantee, Learned, Sample};
use dfalearn_passive::{Algorithm, PassiveNote};
use rand::RngExt;

use crate::common::{has_note, learn, learn_with};

fn generate_text(characters: &str, length: usize, rng: &mut Rng) -> String {
    (0..length).map(|_| char::from(characters.as_bytes()[rng.random_range(0..characters.len())])).collect()
}

fn generate_sample(count: usize, seed: u64, generate_row: impl Fn(&mut Rng) -> (String, bool)) -> Sample {
    let rng = &mut rng::seeded(seed);
    let rows = Vec::from_iter((0..count).map(|_| generate_row(rng)));
    let select_words = |label| rows.iter().filter(move |row| row.1 == label).map(|row| row.0.as_str());
    Sample::from_texts(select_words(true), select_words(false)).unwrap()
}

/// Labels a random word by whether `a` is the first of `a` and `b` in it.
fn generate_ordered_row(rng: &mut Rng) -> (String, bool) {
    let word = generate_text("abcdefghijklmnop", 25, rng);
    let label = word.chars().find(|symbol| "ab".contains(*symbol)) == Some('a');
    (word, label)
}

#[test]
fn rule_replaces_a_format_that_accepts_negative_words() {
    // The positive words have the format `[a-z]{8}-[0-9]{3}`, and so do a sixth of the negative ones.
    let generate_row = |rng: &mut Rng| {
        let separator = if rng.random_bool(0.6) { "-" } else { "_" };
        let word =
            generate_text("abcdefghijklmnopqrstuvwxyz", 8, rng) + separator + &generate_text("0123456789", 3, rng);
        let label = separator == "-" && !(word.contains('0') && word.contains(['a', 'e']));
        (word, label)
    };
    let learned = learn(Algorithm::Auto, 0.2, &generate_sample(800, 1, generate_row));
    assert_ne!(learned.report.findings.method, Some("format"));
    assert!(generate_sample(1000, 2, generate_row).score(&learned.model).accuracy() > 0.98);
}

#[test]
fn search_ends_when_a_model_of_traces_explains_the_labels() {
    let max_work = Arc::new(AtomicU64::new(0));
    let (recorded_work, handle) = (max_work.clone(), Control::new());
    let control = handle.clone().with_progress(move |progress| {
        if progress.stage == "searching" && recorded_work.fetch_max(progress.done, Ordering::Relaxed) > 500_000_000 {
            handle.cancel();
        }
    });
    let Learned { model, report } =
        learn_with(Algorithm::Auto, 1.0, &generate_sample(600, 1, generate_ordered_row), &control);
    assert_eq!((model.state_count(), report.guarantee), (3, Guarantee::Consistent), "{max_work:?}");
    assert!(report.findings.verdict.unwrap().trusted);
}

#[test]
fn large_sample_without_a_pattern_gets_one_pass_of_rpni() {
    let sample = generate_sample(4000, 1, |rng| (generate_text("ab", 40, rng), rng.random()));
    let learned = learn(Algorithm::Auto, 0.1, &sample);
    assert_eq!(learned.report.findings.method, Some("rpni"));
    assert!(sample.is_consistent_with(&learned.model));
    assert!(has_note(&learned, |note| matches!(note, PassiveNote::SearchEndedEarly { .. })));
}

#[test]
fn stop_returns_the_best_model_so_far() {
    let generate_row = |rng: &mut Rng| {
        let word = generate_text("acgt", 40, rng);
        let label = word.contains("gatc");
        (word, label)
    };
    let (handle, step_count) = (Control::new(), AtomicU64::new(0));
    let control = handle.clone().with_progress(move |progress| {
        if progress.stage == "searching for rules" && step_count.fetch_add(1, Ordering::Relaxed) == 1 {
            handle.cancel();
        }
    });
    let report = learn_with(Algorithm::Auto, 1.0, &generate_sample(600, 1, generate_row), &control).report;
    assert_eq!((report.guarantee.name(), report.findings.rule.as_deref()), ("incomplete", Some("contains gatc")));
}
