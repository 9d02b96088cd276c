//! Beam search and refinement.

use dfalearn_core::generate::{Abbadingo, Stamina};
use dfalearn_core::{Control, Dfa, Guarantee, Sample, Symbol, Word, rng};
use dfalearn_passive::{Algorithm, Auto, SearchOptions};
use dfalearn_testing::{alphabet, labelled_by, random_word, words_up_to};
use rand::RngExt;

use crate::common::{abbadingo, learn, learn_with, samples};

#[test]
fn model_is_independent_of_the_thread_count() {
    let [labelled, _] = abbadingo(24, 500, 3);
    let [traces, _] = samples(Stamina::new(12, alphabet(4), 400, 3).generate(&Control::new()).unwrap());
    let [dense, _] = abbadingo(128, 9000, 3);
    let cases = [
        (&labelled, Algorithm::Auto),
        (&traces, Algorithm::Beam),
        (&dense, Algorithm::Edsm),
        (&abbadingo(16, 600, 3)[0], Algorithm::Exact),
    ];
    for (sample, algorithm) in cases {
        let [one, three] =
            [1, 3].map(|threads| learn_with(algorithm, 0.02, sample, &Control::new().with_threads(threads)));
        assert_eq!(one.model, three.model, "{algorithm}");
    }
}

#[test]
fn search_solves_more_sparse_problems_than_edsm() {
    let (mut solved, mut trusted) = ([0, 0], 0);
    for seed in 0..8 {
        let [train, test] = abbadingo(24, 420, seed);
        for (solved, algorithm) in solved.iter_mut().zip([Algorithm::Edsm, Algorithm::Auto]) {
            let learned = learn(algorithm, 0.03, &train);
            let accuracy = test.score(&learned.model).accuracy();
            *solved += usize::from(accuracy >= 0.95);
            let is_trusted = learned.report.findings.verdict.unwrap().trusted;
            assert!(accuracy >= 0.9 || !is_trusted, "{algorithm}, seed {seed}");
            trusted += usize::from(is_trusted);
        }
    }
    // These samples are so sparse that a right model is barely shorter than their labels.
    assert!(trusted >= 4, "{trusted}");
    assert!(solved[1] >= solved[0] + 2, "{solved:?}");
}

#[test]
fn traces_are_learned_with_and_without_negative_words() {
    let [train, test] = samples(Stamina::new(20, alphabet(8), 800, 7).generate(&Control::new()).unwrap());
    let positive = train.examples().filter(|e| e.label).flat_map(|e| vec![(e.word, true); e.count as usize]);
    let positive = Sample::from_words(train.alphabet(), positive).unwrap();
    let rate = |algorithm, sample| test.score(&learn(algorithm, 0.01, sample).model).balanced_rate().unwrap();
    let rates = [rate(Algorithm::Edsm, &train), rate(Algorithm::Auto, &train), rate(Algorithm::Auto, &positive)];
    assert!(rates[0] < 0.9 && rates[1] > 0.95 && rates[2] > 0.95, "{rates:?}");
}

#[test]
fn positive_words_alone_never_give_a_model_that_accepts_everything() {
    let everything = Sample::from_words(&alphabet(2), words_up_to(2, 1).map(|word| (word, true))).unwrap();
    let mut rng = rng::seeded(8);
    let random = Sample::from_words(&alphabet(3), (0..20).map(|_| (random_word(3, 9, &mut rng), true))).unwrap();
    for sample in [everything, random] {
        let model = learn(Algorithm::Auto, 0.02, &sample).model;
        assert!(sample.is_consistent_with(&model) && model.accepting() != [true]);
    }
}

#[test]
fn noise_is_traded_against_states_and_the_flipped_words_are_listed() {
    let problem = Abbadingo { noise: 0.05, ..Abbadingo::new(12, 1000, 9) }.generate(&Control::new()).unwrap();
    let target = problem.target.clone();
    let [train, test] = samples(problem);
    let search = SearchOptions { noise: true, effort: 0.02, seed: 0 };
    let learned = Auto(search).learn(&train, &Control::new()).unwrap();
    let (flipped, believed) = (train.mistakes(&target, usize::MAX), train.mistakes(&learned.model, usize::MAX));
    assert!(test.score(&learned.model).accuracy() > 0.99 && learned.model.state_count() <= target.state_count());
    assert!(20 * flipped.iter().filter(|word| believed.contains(word)).count() >= 19 * flipped.len());
    assert_eq!(learned.report.guarantee, Guarantee::Approximate { errors: believed.len() as u64 });
    assert_eq!(learned.report.findings.mislabelled.unwrap().len(), believed.len());
}

#[test]
fn a_tiny_target_is_found_when_positive_and_negative_words_look_different() {
    // No 0 is followed, anywhere later, by a 1. Positive words are walks that avoid the dead state.
    let target = Dfa::from_fn(alphabet(4), 3, |q, a| if a == q { q + 1 } else { q }.min(2), |q| q < 2).unwrap();
    let mut rng = rng::seeded(12);
    let words = (0..1500).map(|index| {
        let mut word = Word::new();
        while word.len() < 10 + index % 10 {
            word.push(Symbol::new(rng.random_range(0..4)));
            if index % 2 == 0 && !target.accepts(&word) {
                word.pop();
            }
        }
        (word.clone(), target.accepts(&word))
    });
    let sample = Sample::from_words(target.alphabet(), words).unwrap();
    assert_ne!(learn(Algorithm::Edsm, 1.0, &sample).model, target);
    assert_eq!(learn(Algorithm::Auto, 0.1, &sample).model, target);
}

#[test]
fn search_handles_a_fringe_longer_than_the_shortlist() {
    let target = Dfa::from_fn(alphabet(300), 3, |q, a| (q + a) % 3, |q| q == 0).unwrap();
    let mut rng = rng::seeded(13);
    let sample = labelled_by(&target, words_up_to(300, 1).chain((0..6000).map(|_| random_word(300, 3, &mut rng))));
    let model = learn(Algorithm::Beam, 0.01, &sample).model;
    assert!(sample.is_consistent_with(&model));
    let fresh = labelled_by(&target, (0..1000).map(|_| random_word(300, 3, &mut rng)));
    assert!(fresh.score(&model).accuracy() > 0.9, "{:?}", fresh.score(&model));
}

#[test]
fn refining_repairs_what_a_greedy_search_of_noisy_labels_gets_wrong() {
    let accuracy = |effort| {
        let run = |seed| {
            let problem = Abbadingo { noise: 0.1, ..Abbadingo::new(16, 900, seed) };
            let [train, test] = samples(problem.generate(&Control::new()).unwrap());
            let search = SearchOptions { noise: true, effort, seed };
            test.score(&Auto(search).learn(&train, &Control::new()).unwrap().model).accuracy()
        };
        (0..4).map(run).sum::<f64>() / 4.0
    };
    let (greedy, refined) = (accuracy(0.0), accuracy(0.005));
    assert!(refined > 0.97 && refined > greedy + 0.02, "{greedy} and {refined}");
}
