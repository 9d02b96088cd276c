//! Proofs of minimality, against brute force and against plain backtracking.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use dfalearn_core::{Control, Dfa, Guarantee, Learned, Progress, Sample, Stop, Symbol, Word, generate, rng};
use dfalearn_passive::Exact;
use rand::RngExt;

use crate::common::random_sample;
use dfalearn_testing::cancel_after;
use dfalearn_testing::{alphabet, labelled_by, random_word, small_languages};

#[test]
fn exact_search_agrees_with_brute_force_on_size_and_uniqueness() {
    let languages = small_languages();
    let mut rng = rng::seeded(11);
    let mut outcomes = BTreeSet::new();
    for _ in 0..300 {
        let sample = random_sample(2, rng.random_range(1..25), &mut rng);
        let fitting: Vec<&Dfa> = languages.iter().filter(|dfa| sample.is_consistent_with(dfa)).collect();
        let Learned { model, report } = Exact { unique: true }.learn(&sample, &Control::new()).unwrap();
        assert_eq!(report.guarantee, Guarantee::Minimal);
        assert!(sample.is_consistent_with(&model));
        assert_eq!(model.state_count().min(4), fitting.iter().map(|dfa| dfa.state_count()).min().unwrap_or(4));
        if model.state_count() <= 3 {
            let alternatives: Vec<_> = fitting.iter().filter(|dfa| dfa.state_count() == model.state_count()).collect();
            assert_eq!(report.findings.unique, Some(alternatives.len() == 1));
            if let Some(names) = &report.findings.deciding_word {
                let word = sample.alphabet().word(names).unwrap();
                assert!(alternatives.iter().any(|alternative| alternative.accepts(&word) != model.accepts(&word)));
            }
            outcomes.insert((model.state_count(), alternatives.len() == 1));
        }
    }
    assert!(outcomes.contains(&(3, true)) && outcomes.contains(&(3, false)));
}

/// Biermann and Feldman's search over two symbols: runs the words in turn, and tries every target
/// for each edge that is still open.
struct Backtracking<'a> {
    words: &'a [(Word, bool)],
    states: usize,
    edges: Vec<[Option<usize>; 2]>,
    labels: Vec<Option<bool>>,
}

impl Backtracking<'_> {
    fn finds(sample: &Sample, states: usize) -> bool {
        let mut words: Vec<_> = sample.examples().map(|example| (example.word, example.label)).collect();
        words.sort();
        Backtracking { words: &words, states, edges: vec![[None; 2]; states], labels: vec![None; states] }
            .has_consistent_completion(1)
    }

    fn has_consistent_completion(&mut self, used: usize) -> bool {
        self.labels.fill(None);
        let mut open = None;
        for (word, label) in self.words {
            let step = |state: usize, symbol: &Symbol| self.edges[state][symbol.index()].ok_or((state, symbol.index()));
            match word.iter().try_fold(0, step) {
                Ok(state) if self.labels[state].replace(*label) == Some(!label) => return false,
                Ok(_) => {}
                Err(edge) => open = open.or(Some(edge)),
            }
        }
        let Some((source, symbol)) = open else { return true };
        let found = (0..self.states.min(used + 1)).any(|target| {
            self.edges[source][symbol] = Some(target);
            self.has_consistent_completion(used.max(target + 1))
        });
        self.edges[source][symbol] = None;
        found
    }
}

#[test]
fn backtracking_finds_nothing_smaller() {
    let mut rng = rng::seeded(1);
    for round in 0..12 {
        let target = generate::random_dfa_exact(&alphabet(2), 5 + round % 4, &mut rng).unwrap();
        let sample = labelled_by(&target, (0..70).map(|_| random_word(2, 7, &mut rng)));
        let model = Exact::default().learn(&sample, &Control::new()).unwrap().model;
        assert!(sample.is_consistent_with(&model) && Backtracking::finds(&sample, model.state_count()));
        assert!(!Backtracking::finds(&sample, model.state_count() - 1), "round {round}");
    }
}

/// Too few words for a greedy learner, and too many states for the first, brief search.
fn hard_problem(seed: u64) -> (Dfa, Sample) {
    let mut rng = rng::seeded(seed);
    let target = generate::random_dfa_exact(&alphabet(2), 24, &mut rng).unwrap();
    let sample = labelled_by(&target, (0..450).map(|_| random_word(2, 12, &mut rng)));
    (target, sample)
}

#[test]
fn partitioned_search_finds_the_target() {
    for seed in 0..4 {
        let (target, sample) = hard_problem(seed);
        let Learned { model, report } = Exact::default().learn(&sample, &Control::new()).unwrap();
        assert!(sample.is_consistent_with(&model) && model.state_count() <= target.state_count(), "seed {seed}");
        assert_eq!((report.guarantee, report.findings.lower_bound), (Guarantee::Minimal, Some(model.state_count())));
    }
}

#[test]
fn a_search_that_is_stopped_proves_only_what_it_finished() {
    let mut bounds = BTreeSet::new();
    for seed in 0..3 {
        let (target, sample) = hard_problem(seed);
        for reports in [0, 30, 60, 100, 150] {
            let control = cancel_after(reports);
            let Learned { model, report } = Exact::default().learn(&sample, &control).unwrap();
            let bound = report.findings.lower_bound.unwrap();
            assert!(sample.is_consistent_with(&model) && bound <= target.state_count(), "seed {seed}, {reports}");
            if bound < model.state_count() {
                assert_eq!(report.guarantee, Guarantee::Incomplete(Stop::Cancelled));
                bounds.insert(bound);
            }
        }
    }
    assert!(bounds.len() > 1, "{bounds:?}");
}

#[test]
fn a_large_model_is_unique_exactly_when_its_sample_leaves_nothing_open() {
    let mut rng = rng::seeded(2);
    for states in [8, 11] {
        let target = generate::random_dfa_exact(&alphabet(2), states, &mut rng).unwrap();
        let words: Vec<Word> = (0..1500).map(|_| random_word(2, 12, &mut rng)).collect();
        let learn = |target: &Dfa| Exact { unique: true }.learn(&labelled_by(target, words.clone()), &Control::new());
        let Learned { model, report } = learn(&target).unwrap();
        assert_eq!((&model, report.findings.unique), (&target, Some(true)));
        // No word has the third symbol, so its edges may lead anywhere.
        let next = |q, a: usize| target.table().row(dfalearn_core::StateId::new(q))[a % 2].index();
        let wider = Dfa::from_fn(alphabet(3), states, next, |q| target.accepting()[q]).unwrap();
        let report = learn(&wider).unwrap().report;
        assert_eq!(report.findings.unique, Some(false));
        assert!(report.findings.deciding_word.unwrap().contains(&"2".into()));
    }
}

#[test]
fn cancelled_subproblems_are_not_counted_as_proved() {
    for seed in 0..4 {
        let mut rng = rng::seeded(seed);
        let target = generate::random_dfa_exact(&alphabet(2), 14, &mut rng).unwrap();
        // The third symbol is in no word, so no model is unique.
        let words = (0..200).map(|_| random_word(2, 12, &mut rng)).map(|word| (word.clone(), target.accepts(&word)));
        let sample = Sample::from_words(&alphabet(3), words).unwrap();
        for last_search in 1.. {
            let (control, searches) = (Control::new().with_threads(1), AtomicUsize::new(1));
            let handle = control.clone();
            let control = control.with_progress(move |Progress { stage, done, .. }| {
                if (stage, done) == ("proving", 0) && searches.fetch_add(1, Ordering::Relaxed) == last_search {
                    handle.cancel();
                }
            });
            let report = Exact { unique: true }.learn(&sample, &control).unwrap().report;
            assert!(report.findings.lower_bound <= Some(14), "seed {seed}: {report:?}");
            assert_ne!(report.findings.unique, Some(true), "seed {seed}");
            if control.stopped().is_none() {
                break;
            }
        }
    }
}
