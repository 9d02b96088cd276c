//! Rules on a live system, and conformance suites.

use dfalearn_active::{Checked, Learner, generate_tests};
use dfalearn_core::automaton::{Formula, Table};
use dfalearn_core::sample::AnySample;
use dfalearn_core::{Alphabet, Control, Error, Mealy, Model, ModelKind, Moore, Result, Symbol, generate, rng};
use dfalearn_sul::{ClosureSystem, MachineSystem};
use dfalearn_testing::{alphabet, assert_refused};

/// Checks a login that locks after three failures, and has a counter of visits without bound.
fn check_login(formula: &str, learner: &Learner, counts_visits: bool) -> Result<Checked> {
    let inputs = Alphabet::new(["right", "wrong", "visit"])?;
    let mut login = ClosureSystem::new(
        inputs,
        || Ok((0, 0)),
        |(failures, visits): &mut (u32, u32), input| {
            *visits += u32::from(input == "visit" && counts_visits);
            *failures = if input == "right" && *failures < 3 { 0 } else { *failures + u32::from(input == "wrong") };
            Ok(match input {
                "visit" => visits.to_string(),
                _ => ["open", "refused", "refused", "locked"][3.min(*failures) as usize].to_owned(),
            })
        },
    );
    learner.check_rule(&formula.parse::<Formula>()?, &mut login, &Control::new())
}

#[test]
fn a_witness_that_only_a_hypothesis_has_is_not_reported() {
    // The first hypothesis refuses forever.
    let checked = check_login(r#"G "wrong" -> F "locked""#, &Learner::default(), false).unwrap();
    assert!(checked.finding.is_none() && checked.to_string().contains("Guarantee: "), "{checked}");
}

#[test]
fn a_confirmed_witness_ends_the_learning_of_an_infinite_system() {
    let checked = check_login(r#"G("wrong" -> X !"right/open")"#, &Learner::default(), true).unwrap();
    let finding = checked.finding.unwrap();
    assert_eq!(finding.inputs, ["wrong", "right"]);
    assert_eq!(finding.observed[2].output.as_deref(), Some("open"));
    assert!(checked.report.unwrap().steps.unwrap() < 100);
}

#[test]
fn a_loop_is_repeated_on_the_system() {
    let checked = check_login(r#"G F "right" -> G F "right/open""#, &Learner::default(), false).unwrap();
    let text = checked.to_string();
    assert!(text.contains("wrong/locked (right/locked) forever") && text.contains("30 times"), "{text}");
}

#[test]
fn a_stopped_search_shows_nothing() {
    let learner = Learner { max_steps: Some(200), ..Learner::default() };
    assert!(matches!(check_login(r#"G !"right/crashed""#, &learner, false), Err(Error::Stopped(_))));
}

/// Returns every machine that differs from `model` in one target or one output.
fn list_mutants(model: &Model) -> Vec<Model> {
    let table = model.machine().table();
    let outputs = match model {
        Model::Mealy(mealy) => mealy.outputs(),
        _ => <&Moore>::try_from(model).unwrap().outputs(),
    };
    let build = |table: Table, outputs| match model.kind() {
        ModelKind::Mealy => Mealy::with_outputs(alphabet(2), alphabet(2), table, outputs).unwrap().into(),
        _ => Moore::with_outputs(alphabet(2), alphabet(2), table, outputs).unwrap().into(),
    };
    let mut mutants = Vec::new();
    for ((edge, _), target) in table.edges().flat_map(|edge| table.states().map(move |target| (edge, target))) {
        let mut mutated = table.clone();
        mutated.set(edge, target);
        mutants.push(build(mutated, outputs.to_vec()));
    }
    for index in 0..outputs.len() {
        let mut mutated = outputs.to_vec();
        mutated[index] = mutated[index].map(|output| Symbol::new(1 - output.index()));
        mutants.push(build(table.clone(), mutated));
    }
    mutants
}

#[test]
fn a_suite_fails_exactly_the_mutants_that_behave_differently() {
    let control = Control::new();
    for (seed, kind) in (0..8).zip([ModelKind::Mealy, ModelKind::Moore].into_iter().cycle()) {
        let model = generate::random_model(kind, &alphabet(2), &alphabet(2), 6, &mut rng::seeded(seed)).unwrap();
        let suite = AnySample::Outputs(generate_tests(&model, 0, &control).unwrap());
        for mutant in list_mutants(&model) {
            let is_equivalent = model.witnesses(&mutant, 1).unwrap().is_empty();
            let checked = Checked::of_suite(&suite, &mut MachineSystem::new(mutant).unwrap(), &control).unwrap();
            assert_eq!(checked.finding.is_none(), is_equivalent, "seed {seed}");
        }
    }
}

#[test]
fn extra_states_extend_a_suite_within_a_limit() {
    let create_counter = |n| Mealy::from_steps(alphabet(2), alphabet(2), n, |q, _| ((q + 1) % n, usize::from(q == 2)));
    let (model, control) = (create_counter(1).unwrap().into(), Control::new());
    for extra_states in [1, 2] {
        let suite = AnySample::Outputs(generate_tests(&model, extra_states, &control).unwrap());
        let mut system = MachineSystem::new(Model::from(create_counter(3).unwrap())).unwrap();
        assert_eq!(Checked::of_suite(&suite, &mut system, &control).unwrap().finding.is_some(), extra_states == 2);
    }
    assert_refused(generate_tests(&model, 60, &control), "inputs in a conformance suite");
}
