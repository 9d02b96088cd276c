//! Probabilistic DFAs: their probabilities, their learner and their files.

use dfalearn_anomaly::learn_stochastic;
use dfalearn_core::automaton::Frequencies;
use dfalearn_core::rng::{self, Rng};
use dfalearn_core::{Control, Dfa, Guarantee, Model, ModelKind, Sample, StateId, Stochastic, Stop, Word};
use dfalearn_io::{ModelFormat, ModelWriter};
use dfalearn_passive::SearchOptions;
use dfalearn_testing::{alphabet, assert_refused, random_word, words_up_to};
use rand::RngExt;

use crate::common::{Source, build_positive_sample, load_any};

/// The fixtures are never to be edited: every release must open them.
const STORED: &str = include_str!("../fixtures/stochastic-version-1.json");
const STORED_MIXTURE: &str = include_str!("../fixtures/stochastic-hidden-version-1.json");

fn learn(sample: &Sample, effort: f64) -> Stochastic {
    learn_stochastic(sample, &SearchOptions { effort, ..SearchOptions::default() }, &Control::new()).unwrap().model
}

/// Any table, with counts of every size, absent edges and unknown targets.
fn draw_random_table(rng: &mut Rng) -> Frequencies {
    let (states, symbols) = (rng.random_range(1..6), rng.random_range(1..4));
    let mut count = || [0, 0, 1, 3, 40][rng.random_range(0..5)];
    let (counts, endings) = (Vec::from_iter((0..states * symbols).map(|_| count())), vec![count(); states]);
    let targets = counts.iter().map(|_| Some(rng.random_range(0..=states)).filter(|&t| t < states).map(StateId::new));
    Frequencies::new(alphabet(symbols), &Vec::from_iter(targets), &counts, &endings).unwrap()
}

/// The short words and the prefixes one longer are all that can happen.
fn assert_is_a_distribution(model: &Stochastic) {
    let symbols = model.alphabet().len();
    let ended: f64 = words_up_to(symbols, 3).map(|word| model.probability(&word)).sum();
    let prefix_probability = |word: Word| {
        (0..word.len()).map(|index| model.next_probabilities(&word[..index])[word[index].index()]).product::<f64>()
    };
    let longer: f64 = words_up_to(symbols, 4).filter(|word| word.len() == 4).map(prefix_probability).sum();
    assert!((ended + longer - 1.0).abs() < 1e-5, "{ended} + {longer}");
}

#[test]
fn probabilities_sum_to_one_and_none_is_zero() {
    let rng = &mut rng::seeded(1);
    for _ in 0..60 {
        let model = Stochastic::from(draw_random_table(rng));
        assert_is_a_distribution(&model);
        // One symbol more than the model has.
        let word = random_word(model.alphabet().len() + 1, 2000, rng);
        let (bits, steps) = (model.bits(&word), model.step_bits(&word));
        assert!(bits.is_finite() && (bits - steps.iter().sum::<f64>()).abs() < 1e-6 && steps.len() == word.len() + 1);
        let text = ModelWriter::default().text(&model.clone().into()).unwrap();
        assert_eq!(load_any(&text).unwrap().model, model.into());
    }
}

#[test]
fn words_are_drawn_as_often_as_they_are_likely() {
    let rng = &mut rng::seeded(2);
    let model = learn(&Source::random(4, 3, rng).sample(30, rng), 0.0);
    let drawn: Vec<Word> = (0..5000).map(|_| model.draw(rng).unwrap()).collect();
    for word in words_up_to(3, 3) {
        let (found, expected) =
            (drawn.iter().filter(|w| **w == word).count() as f64, 5000.0 * model.probability(&word));
        assert!((found - expected).abs() < 4.0 * expected.sqrt() + 2.0, "{word:?}: {found} for {expected}");
    }
}

#[test]
fn a_deterministic_source_is_recovered_with_its_counts() {
    for (seed, symbols) in [(1, 2), (2, 4), (3, 9)] {
        let rng = &mut rng::seeded(seed);
        let source = Source::random(8, symbols, rng);
        let sample = source.sample(3000, rng);
        let model = learn(&sample, 0.0);
        let (table, compute_excess_bits) = (model.frequencies(), source.compute_excess_bits(&model, rng));
        assert!(
            table.state_count() <= 10 && compute_excess_bits < 0.05,
            "{} states, {compute_excess_bits} bits",
            table.state_count()
        );

        let mut counts = vec![vec![0; symbols + 1]; table.state_count()];
        for example in sample.examples() {
            let end = example.word.iter().fold(StateId::INITIAL, |state, &symbol| {
                counts[state.index()][symbol.index()] += example.count;
                table.next(state, symbol).unwrap()
            });
            counts[end.index()][symbols] += example.count;
        }
        assert!(table.states().all(|state| table.outcomes(state) == counts[state.index()]));
    }
}

#[test]
fn states_that_differ_only_in_their_probabilities_are_not_merged() {
    let states = vec![(0.1, vec![(0, 1, 0.8), (1, 0, 0.1)]), (0.1, vec![(0, 0, 0.1), (1, 1, 0.8)])];
    let model = Model::from(learn(&Source { symbols: 2, states }.sample(1000, &mut rng::seeded(1)), 0.0));
    assert_eq!(model.minimize().state_count(), 2);
    assert_eq!(model.into_kind(ModelKind::Dfa).unwrap().state_count(), 1);
}

#[test]
fn hidden_states_help_where_no_dfa_fits() {
    let rng = &mut rng::seeded(1);
    // Two dice with opposite leanings, and one is seldom changed for the other.
    let die = |own: usize| {
        let face = |symbol: usize| (symbol, if symbol % 2 == own { 0.4 } else { 0.1 });
        (0.04, (0..4).map(face).flat_map(|(symbol, p)| [(symbol, own, 0.9 * p), (symbol, 1 - own, 0.06 * p)]).collect())
    };
    let source = Source { symbols: 4, states: vec![die(0), die(1)] };
    let sample = source.sample(700, rng);
    let (greedy, mixed) = (learn(&sample, 0.0), learn(&sample, 0.4));
    assert!(greedy.hidden_fraction() == 0.0 && mixed.hidden_fraction() > 0.1);
    assert_is_a_distribution(&mixed);
    let [before, after] = [&greedy, &mixed].map(|model| source.compute_excess_bits(model, &mut rng::seeded(2)));
    assert!(after < 0.8 * before, "{before} bits became {after}");
    let text = ModelWriter::default().text(&mixed.clone().into()).unwrap();
    assert_eq!(load_any(&text).unwrap().model, mixed.into());
}

#[test]
fn a_deterministic_source_gets_no_hidden_states() {
    let rng = &mut rng::seeded(5);
    let sample = Source::random(10, 4, rng).sample(3000, rng);
    let control = Control::new().with_progress(|progress| assert!(!progress.label().contains("hidden")));
    assert_eq!(learn_stochastic(&sample, &SearchOptions::default(), &control).unwrap().model, learn(&sample, 0.0));
}

#[test]
fn a_stored_mixture_gives_the_mean_of_its_parts() {
    let [counted, mixed] =
        [STORED, STORED_MIXTURE].map(|text| Stochastic::try_from(load_any(text).unwrap().model).unwrap());
    let hidden = Source { symbols: 2, states: vec![(0.0, vec![(0, 0, 0.5), (0, 1, 0.5)]), (0.5, vec![(1, 1, 0.5)])] };
    for word in words_up_to(2, 4) {
        let expected = f64::midpoint(counted.probability(&word), hidden.probability(&word));
        assert!(mixed.bits(&word).is_finite() && (mixed.probability(&word) - expected).abs() < 1e-5, "{word:?}");
    }
    assert_is_a_distribution(&mixed);
    for (old, new) in
        [("[1,1,1,0.5]", "[1,2,1,0.5]"), ("[1,1,1,0.5]", "[1,1,2,0.5]"), (r#""share":0.5"#, r#""share":1"#)]
    {
        assert_refused(load_any(&STORED_MIXTURE.replace(old, new)), "hidden states do not fit");
    }
}

#[test]
fn one_long_word_is_enough() {
    let rng = &mut rng::seeded(3);
    // Each symbol is the sum of the two before it, but for one in ten.
    let mut long = || {
        let mut word = vec![0, 1];
        (2..5000)
            .for_each(|index| word.push((word[index - 1] + word[index - 2] + usize::from(rng.random_bool(0.1))) % 3));
        Word::from_indices(word)
    };
    let bits = learn(&build_positive_sample(3, [long()]), 0.0).bits(&long()) / 5000.0;
    assert!(bits < 0.52, "{bits} bits for a symbol, where the source has 0.47");
}

#[test]
fn a_stopped_learner_still_counts_every_word() {
    let (rng, control) = (&mut rng::seeded(4), Control::new());
    control.cancel();
    let learned =
        learn_stochastic(&Source::random(6, 3, rng).sample(200, rng), &SearchOptions::default(), &control).unwrap();
    assert_eq!(learned.report.guarantee, Guarantee::Incomplete(Stop::Cancelled));
    assert_eq!(learned.model.frequencies().words(), 200);
}

#[test]
fn what_does_not_apply_is_refused() {
    let control = Control::new();
    assert_refused(
        learn_stochastic(&Sample::from_texts([], ["a"]).unwrap(), &SearchOptions::default(), &control),
        "positive",
    );
    let model = load_any(STORED).unwrap().model;
    assert_refused(model.witnesses(&model, 1), r#"kind="dfa""#);
    assert_refused(ModelFormat::Regex.text(&model), "is for DFAs");
    assert_refused(model.into_kind(ModelKind::Mealy), "a Mealy machine is needed");
}

#[test]
fn the_stored_file_opens_and_damage_is_named() {
    let model = Stochastic::try_from(load_any(STORED).unwrap().model).unwrap();
    assert!((model.probability(&model.alphabet().parse("aab").unwrap()) - 0.75 * 0.75 * 0.25).abs() < 1e-4);
    let likelihood = Sample::from_texts(["b", "ab", "b"], ["a"]).unwrap().likelihood(&model).unwrap();
    assert!((likelihood.perplexity() - (0.25f64.powi(3) * 0.75).powf(-1.0 / 7.0)).abs() < 1e-4);
    for (old, new, reason) in [
        ("[[0,1]", "[[0,7]", "state 7 does not exist"),
        ("[0,1000]", "[1000]", "an entry for each state"),
        ("[0,1000]", "[null,1000]", "never null"),
        ("[[3000,1000],[0,0]]", "[[3000],[0]]", "do not fit"),
        ("0.0625", "0", "the smoothing is from"),
        (r#""initial": 0"#, r#""initial": 1"#, "starts in state 0"),
    ] {
        assert_refused(load_any(&STORED.replace(old, new)), reason);
    }
}

#[test]
fn flexfringe_models_are_read() {
    let file = |counts: &str| {
        format!(
            r#"{{"types": ["1", "0"], "alphabet": ["b", "a"], "nodes": [
              {{"id": -1, "source": -1, "data": {{"final_counts": {{"0": 0}}{counts}}}}},
              {{"id": 7, "source": -1, "data": {{"final_counts": {{"0": 1000}}}}}}], "edges": [
              {{"id": "-1_-1", "source": "-1", "target": "-1", "name": "a"}},
              {{"id": "-1_7", "source": "-1", "target": "7", "name": "b"}},
              {{"id": "7_9", "source": "7", "target": "9", "name": "b"}}]}}"#
        )
    };
    let counted = load_any(&file(r#", "trans_counts": {"a": "3000", "b": "1000"}"#)).unwrap().model;
    let stored = load_any(STORED).unwrap().model;
    let rows = |model: &Model| {
        let table = model.frequencies().unwrap();
        (table.support().table().clone(), Vec::from_iter(table.states().map(|state| table.outcomes(state))))
    };
    assert_eq!(rows(&counted), rows(&stored));
    let pattern = |text: &str| Dfa::try_from(load_any(text).unwrap().model).unwrap().to_regex().unwrap();
    assert_eq!(pattern(&file("")), "a*b");
    // Endings are counted by a label's index among the types, which is not the label.
    let negative_first = file("").replace(r#"["1", "0"]"#, r#"["0", "1"]"#);
    assert_eq!(pattern(&negative_first.replace(r#"{"0": 0}"#, r#"{"0": 2, "1": 3}"#)), "a*");
    assert_refused(load_any(&file("").replace(r#"["1", "0"]"#, r#"["yes", "no"]"#)), r#"types such as "yes", "no""#);
    assert_refused(load_any(&file("").replace(r#""data": "#, r#""data": null, "label": "#)), "no counts or labels");
    assert_refused(load_any(&file(r#", "trans_counts": {"a": "-1"}"#)), "is no count");
    assert_refused(load_any(&file(r#", "trans_counts": {"c": "1"}"#)), "not in the model's alphabet");
}
