//! Learning Mealy and Moore machines from their traces.

use dfalearn_core::automaton::{EdgeOutputs, Kind, StateOutputs};
use dfalearn_core::sample::{Conflicts, OutputSample, OutputSampleBuilder, SampleBuilder};
use dfalearn_core::{Control, Guarantee, Learned, Machine, Mealy, Model, ModelKind, Symbol, generate, rng};
use dfalearn_passive::{Algorithm, OutputLearner, SearchOptions};
use rand::RngExt;
use rand::seq::SliceRandom;

use dfalearn_testing::every_small_machine;
use dfalearn_testing::{alphabet, assert_refused, words_up_to};

const ALGORITHMS: [Algorithm; 3] = [Algorithm::Rpni, Algorithm::Edsm, Algorithm::Auto];

type Row = (Vec<String>, Vec<String>);

fn learner(algorithm: Algorithm, noise: bool) -> OutputLearner {
    OutputLearner { algorithm, search: SearchOptions { effort: 0.02, noise, seed: 0 }, ..OutputLearner::default() }
}

fn learn(algorithm: Algorithm, sample: &OutputSample) -> Learned<Model> {
    learner(algorithm, false).learn(sample, &Control::new().with_threads(1)).unwrap()
}

fn sample_of(kind: ModelKind, conflicts: Conflicts, rows: &[Row]) -> dfalearn_core::Result<OutputSample> {
    let mut builder = OutputSampleBuilder::new(kind, SampleBuilder::new().with_conflicts(conflicts));
    rows.iter().try_for_each(|(inputs, outputs)| builder.push_names(inputs, outputs))?;
    builder.build()
}

fn rows_of(sample: &OutputSample) -> Vec<Row> {
    let owned = |names: Vec<&str>| names.into_iter().map(str::to_owned).collect();
    let mut rows = Vec::new();
    sample.for_each(|trace| {
        rows.push((
            owned(sample.alphabet().decode(trace.inputs)),
            owned(sample.output_alphabet().decode(trace.outputs)),
        ));
    });
    rows
}

fn parse_rows(rows: &[(&str, &str)]) -> Vec<Row> {
    let names = |text: &str| text.chars().map(String::from).collect();
    rows.iter().map(|(inputs, outputs)| (names(inputs), names(outputs))).collect()
}

fn random_target(kind: ModelKind, states: usize, seed: u64) -> Model {
    generate::random_model(kind, &alphabet(3), &alphabet(4), states, &mut rng::seeded(seed)).unwrap()
}

fn traces(target: &Model, count: usize, seed: u64) -> OutputSample {
    generate::random_traces(target, count, 5..=20, &mut rng::seeded(seed)).unwrap()
}

/// Checks every `stride`th minimal machine of up to 3 states.
fn assert_small_machines_are_learned<K: Kind<Output = Option<Symbol>>>(stride: usize)
where
    Model: From<Machine<K>>,
{
    let control = Control::new().with_threads(1);
    for target in minimal_small_machines::<K>().into_iter().step_by(stride).map(Model::from) {
        let mut builder = OutputSampleBuilder::new(K::NAME, SampleBuilder::new());
        for word in words_up_to(2, 6).filter(|word| word.len() == 6) {
            let inputs = target.alphabet().decode(&word);
            builder.push_names(&inputs, target.respond(&inputs).into_iter().flatten()).unwrap();
        }
        let sample = builder.build().unwrap();
        for algorithm in ALGORITHMS {
            let learner = OutputLearner {
                search: SearchOptions { effort: 0.0, ..Default::default() },
                ..learner(algorithm, false)
            };
            let model = learner.learn(&sample, &control).unwrap().model;
            assert!(model.witnesses(&target, 1).unwrap().is_empty(), "{algorithm}: {target:?}");
        }
    }
}

#[test]
fn small_mealy_machines_are_learned_from_all_their_short_words() {
    assert_small_machines_are_learned::<EdgeOutputs>(17);
}

#[test]
fn every_small_moore_machine_is_learned_from_all_its_short_words() {
    assert_small_machines_are_learned::<StateOutputs>(1);
}

#[test]
fn a_model_fits_every_row_whatever_their_order_and_the_threads() {
    for (seed, kind) in (0..6).zip([ModelKind::Mealy, ModelKind::Moore].into_iter().cycle()) {
        let sample = traces(&random_target(kind, 25, seed), 12, seed);
        let mut rows = rows_of(&sample);
        rows.shuffle(&mut rng::seeded(seed));
        let shuffled = sample_of(kind, Conflicts::Refuse, &rows).unwrap();
        for algorithm in ALGORITHMS {
            let Learned { model, report } = learn(algorithm, &sample);
            assert_eq!((sample.score(&model, 0).rows.right, report.guarantee), (12, Guarantee::Consistent));
            let again = learner(algorithm, false).learn(&shuffled, &Control::new().with_threads(2)).unwrap();
            assert_eq!(again.model, model);
        }
    }
}

#[test]
fn a_moore_machine_is_learned_from_words_with_several_labels() {
    let target = random_target(ModelKind::Moore, 10, 3);
    let last_only = |(inputs, mut outputs): Row| (inputs, Vec::from_iter(outputs.pop()));
    let rows: Vec<Row> = rows_of(&traces(&target, 1500, 1)).into_iter().map(last_only).collect();
    let sample = sample_of(ModelKind::Moore, Conflicts::Refuse, &rows).unwrap();
    assert_eq!(learn(Algorithm::Auto, &sample).model.witnesses(&target, 1).unwrap(), []);
}

#[test]
fn unobserved_transitions_stay_unknown() {
    let sample = sample_of(ModelKind::Mealy, Conflicts::Refuse, &parse_rows(&[("aaaaaa", "xyxyxy"), ("baa", "zxy")]));
    let (sample, test) = (sample.unwrap(), parse_rows(&[("ab", "xz"), ("aa", "xx"), ("bb", "zz"), ("c", "x")]));
    for algorithm in ALGORITHMS {
        let model = learn(algorithm, &sample).model;
        assert_eq!((model.state_count(), model.respond(["a", "b"])), (2, vec![Some("x"), None]));
        let score =
            sample_of(ModelKind::Mealy, Conflicts::Refuse, &[test[0].clone(), test[2].clone(), test[3].clone()]);
        let score = score.unwrap().score(&model, 1);
        assert_eq!((score.rows.right, score.rows.unknown, score.steps.right, score.steps.unknown), (1, 2, 3, 2));
        assert_eq!((score.mistakes[0].word.len(), &score.mistakes[0].found), (1, &None));
        let wrong = sample_of(ModelKind::Mealy, Conflicts::Refuse, &test[1..2]).unwrap().score(&model, 1);
        assert_eq!((wrong.rows.wrong, wrong.mistakes[0].found.as_deref()), (1, Some("y")));
    }
}

#[test]
fn output_conflicts_are_refused_or_resolved_by_majority() {
    let rows = parse_rows(&[("ab", "xy"), ("b", "x"), ("aba", "xzx"), ("abb", "xzx")]);
    assert_refused(
        sample_of(ModelKind::Mealy, Conflicts::Refuse, &rows),
        r#""ab" gives "y" on row 1 and "z" on row 3"#,
    );
    let settled = sample_of(ModelKind::Mealy, Conflicts::Majority, &rows).unwrap();
    let Learned { model, report } = learn(Algorithm::Rpni, &settled);
    assert_eq!(model.respond(["a", "b"]), [Some("x"), Some("z")]);
    assert_eq!((settled.score(&model, 0).rows.wrong, report.guarantee), (1, Guarantee::Approximate { errors: 1 }));
    assert_refused(
        sample_of(ModelKind::Mealy, Conflicts::Refuse, &parse_rows(&[("ab", "x")])),
        "2 inputs and 1 output",
    );
}

#[test]
fn wrong_outputs_are_outvoted() {
    for (seed, kind) in (0..4).zip([ModelKind::Mealy, ModelKind::Moore].into_iter().cycle()) {
        let (target, rng) = (random_target(kind, 8, seed), &mut rng::seeded(seed));
        let (mut rows, mut flipped) = (rows_of(&traces(&target, 300, seed)), 0);
        for output in rows.iter_mut().flat_map(|row| &mut row.1).filter(|_| rng.random_bool(0.02)) {
            (*output, flipped) = (((output.parse::<usize>().unwrap() + 1) % 4).to_string(), flipped + 1);
        }
        let sample = sample_of(kind, Conflicts::Majority, &rows).unwrap();
        let learned = learner(Algorithm::Auto, true).learn(&sample, &Control::new()).unwrap();
        assert_eq!(learned.model.witnesses(&target, 1).unwrap(), []);
        assert_eq!(learned.report.guarantee, Guarantee::Approximate { errors: flipped });
    }
}

#[test]
fn a_stopped_learner_still_fits_every_row() {
    let (sample, control) = (traces(&random_target(ModelKind::Mealy, 8, 1), 50, 1), Control::new());
    control.cancel();
    for algorithm in ALGORITHMS {
        let Learned { model, report } = learner(algorithm, false).learn(&sample, &control).unwrap();
        assert_eq!((sample.score(&model, 0).rows.right, report.guarantee.name()), (50, "incomplete"));
    }
    assert_refused(learner(Algorithm::Exact, false).learn(&sample, &control), "only DFAs");
}

#[test]
fn trusted_machines_are_accurate_and_large_samples_are_trusted() {
    let mut trusted = 0;
    for (seed, count) in (0..24).zip([4, 10, 25, 50, 100, 400].into_iter().cycle()) {
        let target = random_target([ModelKind::Mealy, ModelKind::Moore][seed as usize / 12], 20 + seed as usize, seed);
        let Learned { model, report } = learn(Algorithm::Edsm, &traces(&target, count, seed));
        let (verdict, found) = (report.findings.verdict.unwrap(), traces(&target, 500, 99).score(&model, 0));
        assert!(!verdict.trusted || found.rows.accuracy() >= 0.9, "{count} traces: {verdict}, but {:?}", found.rows);
        assert!(verdict.trusted || count < 400, "{verdict}");
        trusted += usize::from(verdict.trusted);
    }
    assert!(trusted < 16);
}

/// Coins of 1, 2 and 5 add to a credit of at most 20, and a can costs 13. Only buying says anything about the state.
fn vending_machine() -> Model {
    let step = |credit: usize, input: usize| match input {
        3 if credit >= 13 => (credit - 13, 1),
        3 => (credit, 2),
        coin => (20.min(credit + [1, 2, 5][coin]), 0),
    };
    Mealy::from_steps(alphabet(4), alphabet(3), 21, step).unwrap().into()
}

#[test]
fn machines_with_uninformative_outputs_are_not_falsely_trusted() {
    let (target, mut outcomes) = (vending_machine(), [0; 2]);
    let walks = |count, seed| generate::random_traces(&target, count, 10..=30, &mut rng::seeded(seed)).unwrap();
    for (algorithm, count) in ALGORITHMS.into_iter().flat_map(|algorithm| [1200, 2000, 12_000].map(|n| (algorithm, n)))
    {
        let Learned { model, report } = learn(algorithm, &walks(count, 3));
        let (verdict, found) = (report.findings.verdict.unwrap(), walks(2000, 99).score(&model, 0).rows.accuracy());
        assert!(!verdict.trusted || found >= 0.9, "{algorithm} on {count} traces: {verdict}, but {found}");
        outcomes[usize::from(verdict.trusted)] += 1;
    }
    assert!(outcomes.iter().all(|&count| count >= 2), "{outcomes:?}");
}

#[test]
fn a_label_that_the_start_of_a_long_word_decides_is_learned() {
    let rng = &mut rng::seeded(1);
    let mut card = |_| {
        let (start, brand) = [("4", "a"), ("51", "b"), ("55", "b"), ("34", "c"), ("37", "c")][rng.random_range(0..5)];
        let digits = start.chars().map(String::from).chain((0..12).map(|_| rng.random_range(0..10).to_string()));
        (digits.collect(), vec![brand.to_owned()])
    };
    let mut cards =
        || sample_of(ModelKind::Moore, Conflicts::Refuse, &Vec::from_iter((0..300).map(&mut card))).unwrap();
    let model = OutputLearner::default().learn(&cards(), &Control::new()).unwrap().model;
    assert!(model.state_count() <= 4 && cards().score(&model, 0).rows.accuracy() == 1.0);
}

#[test]
fn validation_measures_each_label_on_held_out_words() {
    // The third label is a coin's, and no model can predict it.
    let rng = &mut rng::seeded(1);
    let label = |word: &dfalearn_core::Word| match word.first().map(|first| first.index()) {
        Some(0) => "first",
        _ => ["second", "third"][usize::from(rng.random_bool(0.5))],
    };
    let words: Vec<_> = words_up_to(2, 8).collect();
    let inputs = words.iter().map(|word| word.iter().map(|symbol| symbol.index().to_string()).collect());
    let rows: Vec<Row> = inputs.zip(words.iter().map(label).map(|label| vec![label.to_owned()])).collect();
    let sample = sample_of(ModelKind::Moore, Conflicts::Refuse, &rows).unwrap();
    let learner = OutputLearner { validate: true, ..learner(Algorithm::Rpni, false) };
    let findings = learner.learn(&sample, &Control::new()).unwrap().report.findings;
    let rates = findings.validation.unwrap().expected;
    assert!(rates[0].rate > 0.9 && rates[1].rate < 0.7 && rates[2].rate < 0.7, "{rates:?}");
    assert!(!findings.verdict.unwrap().trusted);
}

/// Returns the distinct minimal forms of [`every_small_machine`].
fn minimal_small_machines<K: Kind<Output = Option<Symbol>>>() -> Vec<Machine<K>> {
    let mut seen = std::collections::HashSet::new();
    let minimal = every_small_machine::<K>().map(|machine| machine.minimize());
    minimal.filter(|machine| seen.insert((machine.table().clone(), machine.outputs().to_vec()))).collect()
}

#[test]
fn conflicts_make_the_guarantee_approximate_for_every_algorithm_and_kind() {
    let rows = parse_rows(&[("a", "x"), ("a", "x"), ("a", "y"), ("b", "y")]);
    for (kind, conflicts) in [ModelKind::Mealy, ModelKind::Moore]
        .into_iter()
        .flat_map(|kind| [(kind, Conflicts::Majority), (kind, Conflicts::Drop)])
    {
        let sample = sample_of(kind, conflicts, &rows).unwrap();
        for algorithm in ALGORITHMS {
            let Learned { model, report } = learn(algorithm, &sample);
            let errors = 4 - sample.score(&model, 0).rows.right;
            assert_eq!(report.guarantee, Guarantee::Approximate { errors }, "{kind}, {conflicts}, {algorithm}");
        }
    }
}

/// Returns `count` random words of 20 symbols, each with its index.
fn random_inputs(count: usize) -> Vec<(usize, Vec<String>)> {
    let rng = &mut rng::seeded(1);
    (0..count).map(|row| (row, (0..20).map(|_| rng.random_range(0..2).to_string()).collect())).collect()
}

#[test]
fn copied_traces_with_random_outputs_are_not_trusted() {
    let rng = &mut rng::seeded(2);
    for (kind, output_count) in [(ModelKind::Mealy, 20), (ModelKind::Moore, 1)] {
        let rows = random_inputs(60).into_iter().flat_map(|(row, mut inputs)| {
            inputs[0] = format!("start{row}");
            vec![(inputs, Vec::from_iter((0..output_count).map(|_| rng.random_range(0..2).to_string()))); 2 + row % 5]
        });
        let sample = sample_of(kind, Conflicts::Refuse, &Vec::from_iter(rows)).unwrap();
        let verdict = learn(Algorithm::Edsm, &sample).report.findings.verdict.unwrap();
        assert!(!verdict.trusted && verdict.expected.iter().all(|class| class.rate < 0.75), "{kind}: {verdict}");
    }
}

#[test]
fn labels_that_rarely_repeat_get_a_small_budget() {
    for label_count in [150, 300] {
        let rows = random_inputs(300).into_iter().map(|(row, inputs)| (inputs, vec![(row % label_count).to_string()]));
        let sample = sample_of(ModelKind::Moore, Conflicts::Refuse, &Vec::from_iter(rows)).unwrap();
        let control =
            Control::new().with_progress(|progress| assert!(progress.total < Some(100_000_000), "{progress:?}"));
        let model = OutputLearner::default().learn(&sample, &control).unwrap().model;
        assert_eq!(sample.score(&model, 0).rows.right, 300);
    }
}
