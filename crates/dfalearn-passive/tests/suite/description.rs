//! The bits of a model and of what it explains, against the code written out a step at a time.

use std::collections::HashMap;

use dfalearn_core::generate::Stamina;
use dfalearn_core::{Control, Dfa, Guarantee, Learned, Sample, StateId, Word, rng};
use dfalearn_passive::{Algorithm, Auto, SearchOptions};
use rand::RngExt;

use crate::common::{learn, random_sample, samples};
use dfalearn_testing::{alphabet, words_up_to};

fn log2_choose(all: usize, chosen: usize) -> f64 {
    (0..chosen).map(|taken| ((all - taken) as f64 / (taken + 1) as f64).log2()).sum()
}

/// Writes outcomes one by one, each with a probability in proportion to `weight` and its count so far.
fn adaptive_bits(sequence: &[usize], outcomes: usize, weight: f64) -> f64 {
    let mut seen = HashMap::new();
    let bits = sequence.iter().enumerate().map(|(index, outcome)| {
        let count = seen.entry(outcome).or_insert(0.0);
        *count += 1.0;
        ((index as f64 + weight * outcomes as f64) / (*count - 1.0 + weight)).log2()
    });
    bits.sum()
}

/// For each state, the symbols that words read there. The end of a word is one past the last symbol.
fn choices(model: &Dfa, words: &[Word]) -> Vec<Vec<usize>> {
    let mut choices = vec![Vec::new(); model.state_count()];
    for word in words {
        for index in 0..=word.len() {
            let state = model.table().run(StateId::INITIAL, &word[..index]);
            choices[state.index()].push(word.get(index).map_or(model.alphabet().len(), |symbol| symbol.index()));
        }
    }
    choices
}

/// Each edge that a word takes leads to a new state, or to an old one with a pull towards those in its row.
fn graph_bits(model: &Dfa, words: &[Word]) -> f64 {
    let choices = choices(model, words);
    let with_novelty = |novelty: f64| {
        let (mut named, mut is_new, mut bits) = (vec![StateId::INITIAL], Vec::new(), 0.0);
        for state in model.table().states() {
            let mut row = Vec::new();
            for symbol in model.alphabet().symbols().filter(|symbol| choices[state.index()].contains(&symbol.index())) {
                let target = model.table().next(state, symbol);
                is_new.push(usize::from(!named.contains(&target)));
                if named.contains(&target) {
                    let repeats = row.iter().filter(|&&other| other == target).count() as f64;
                    bits += ((row.len() as f64 + novelty) / (repeats + novelty / named.len() as f64)).log2();
                } else {
                    named.push(target);
                }
                row.push(target);
            }
        }
        bits + adaptive_bits(&is_new, 2, 0.5) + 2.0 * (named.len() as f64).log2()
    };
    with_novelty(1.0).min(with_novelty(8.0)).min(with_novelty(1e9))
}

fn words(sample: &Sample) -> Vec<Word> {
    sample.examples().map(|example| example.word).collect()
}

/// The bits of the model, and the bits of the labels that it explains.
fn bits_of_labels(model: &Dfa, sample: &Sample) -> [f64; 2] {
    let positive = sample.examples().filter(|example| example.label).count();
    let wrong = sample.examples().filter(|example| example.label != model.accepts(&example.word)).count();
    let explained = log2_choose(sample.len(), positive) - log2_choose(sample.len(), wrong);
    [graph_bits(model, &words(sample)) + model.state_count() as f64, explained]
}

/// The bits of the model, and the bits of the words that it explains.
fn bits_of_traces(model: &Dfa, words: &[Word]) -> [f64; 2] {
    let (symbols, choices) = (model.alphabet().len(), choices(model, words));
    let kinds = |choices: &[usize], below| (0..below).filter(|choice| choices.contains(choice)).count();
    let degrees = choices.iter().map(|choices| kinds(choices, symbols));
    let rows: f64 = degrees.map(|degree| 1.0 + (degree as f64 + 1.0).log2() + log2_choose(symbols, degree)).sum();
    let compute_bits_given_model =
        |weight| choices.iter().map(|made| adaptive_bits(made, kinds(made, symbols + 1), weight)).sum();

    let letters: Vec<usize> = words.iter().flat_map(|word| word.iter().map(|symbol| symbol.index())).collect();
    let lengths: Vec<usize> = words.iter().map(|word| word.len()).collect();
    let by_table = adaptive_bits(&lengths, lengths.iter().max().unwrap() + 1, 0.5);
    let by_stops = adaptive_bits(&[vec![0; letters.len()], vec![1; words.len()]].concat(), 2, 0.5);
    let plain = adaptive_bits(&letters, symbols, 0.5) + by_table.min(by_stops);
    [graph_bits(model, words) + rows, plain - f64::min(compute_bits_given_model(0.5), compute_bits_given_model(8.0))]
}

#[track_caller]
fn check(Learned { report, .. }: &Learned, [model, explained]: [f64; 2]) {
    let verdict = report.findings.verdict.as_ref().unwrap();
    let gaps = [verdict.model_bits - model, verdict.explained_bits - explained.max(0.0)];
    assert!(gaps.iter().all(|gap| gap.abs() < 0.01), "{model} and {explained}: {verdict:?}");
}

#[test]
fn label_description_length_matches_the_reference() {
    let mut rng = rng::seeded(1);
    for round in 0..200 {
        let sample = random_sample([2, 3, 7][round % 3], rng.random_range(0..150), &mut rng);
        let learned = learn([Algorithm::Rpni, Algorithm::Edsm][round % 2], 1.0, &sample);
        check(&learned, bits_of_labels(&learned.model, &sample));
    }
}

#[test]
fn trace_description_length_matches_the_reference() {
    for seed in 0..12 {
        let problem = Stamina::new(6, alphabet(2 + seed % 3 * 6), [20, 60, 200, 40][seed % 4], seed as u64);
        let [train, _] = samples(problem.generate(&Control::new()).unwrap());
        let mut positive = Vec::from_iter(train.examples().filter(|example| example.label).map(|example| example.word));
        if seed % 4 == 3 {
            // Long words that compress well, most of which end in a step of their own.
            let last = train.alphabet().len() - 1;
            positive =
                (0..=last).map(|end| Word::from_indices([0, 1].repeat(40 + end).into_iter().chain([end]))).collect();
        }
        let sample = Sample::from_words(train.alphabet(), positive.iter().map(|word| (word.clone(), true))).unwrap();
        let learned = learn(Algorithm::Auto, 0.001, &sample);
        check(&learned, bits_of_traces(&learned.model, &positive));
    }
}

#[test]
fn errors_add_to_the_description_length_and_make_it_approximate() {
    for noise in [0.0, 0.05] {
        let mut rng = rng::seeded(1);
        let labelled = words_up_to(2, 7).map(|word| ((word.len() % 3 == 0) != rng.random_bool(noise), word));
        let train = Sample::from_words(&alphabet(2), labelled.map(|(label, word)| (word, label))).unwrap();
        let search = SearchOptions { noise: true, effort: 0.001, seed: 0 };
        let learned = Auto(search).learn(&train, &Control::new()).unwrap();
        check(&learned, bits_of_labels(&learned.model, &train));
        assert_eq!(learned.report.findings.method, Some("noisy-labels"));
        assert_eq!(learned.report.guarantee == Guarantee::Consistent, noise == 0.0);
        assert_eq!(learned.report.notes.iter().any(|note| note.to_string().contains("is labelled")), noise > 0.0);
    }
}
