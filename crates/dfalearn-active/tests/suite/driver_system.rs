//! Learning systems with state.

use std::cell::Cell;
use std::sync::{Arc, Mutex};

use dfalearn_active::{Algorithm, Learner, MembershipOptions};
use dfalearn_core::automaton::Table;
use dfalearn_core::sample::{AnySample, OutputSampleBuilder, SampleBuilder};
use dfalearn_core::{
    Alphabet, Control, Error, Guarantee, Learned, Mealy, Model, ModelKind, Moore, Report, Result, StateId, Stop,
    Symbol, Word, rng,
};
use dfalearn_sul::{ClosureSystem, MachineSystem};
use rand::RngExt;

use crate::driver_words::with;
use dfalearn_testing::{alphabet, assert_refused, random_word};

const LEARNERS: [Algorithm; 3] = [Algorithm::Lsharp, Algorithm::Lstar, Algorithm::Ttt];

/// Most of its outputs are 0 where `rare` is large, which makes states hard to tell apart.
pub fn random_mealy(states: usize, inputs: usize, rare: usize, seed: u64) -> Mealy {
    let mut rng = rng::seeded(seed);
    let step = |_, _| (rng.random_range(0..states), rng.random_range(0..2 + rare).saturating_sub(rare.max(1) - 1));
    Mealy::from_steps(alphabet(inputs), alphabet(3), states, step).unwrap().minimize()
}

/// Input `q % inputs` leads on from step `q`, the last input is ignored, and any other ends the session.
pub fn handshake(steps: usize, inputs: usize) -> Mealy {
    let step = |q, a| match a {
        _ if q >= steps => (q, usize::from(q == steps)),
        _ if a == inputs => (q, 1),
        _ if a == q % inputs => (q + 1, 2 + q % 2),
        _ => (steps + 1, 0),
    };
    Mealy::from_steps(alphabet(inputs + 1), alphabet(4), steps + 2, step).unwrap().minimize()
}

pub fn cost(report: &Report) -> u64 {
    report.resets.unwrap() + report.steps.unwrap()
}

pub fn is_exact(model: &Mealy, target: &Mealy) -> bool {
    model.separating_word(target).unwrap().is_none()
}

/// Runs `target` through closures. `alter_output` sees the number of the reset or step, and may change an output.
pub fn simulate<'a>(
    target: &'a Mealy,
    calls: &'a Cell<u64>,
    mut alter_output: impl FnMut(u64, &str) -> Result<String> + 'a,
) -> ClosureSystem<'a, StateId> {
    let count = || calls.replace(calls.get() + 1);
    let reset = move || Ok((count(), StateId::INITIAL).1);
    let system = ClosureSystem::new(target.alphabet().clone(), reset, move |state: &mut StateId, input| {
        let (next, output) = target.borrowed().step(*state, target.alphabet().symbol(input).unwrap());
        *state = next;
        alter_output(count(), target.output_name(output).unwrap())
    });
    system.named("played")
}

/// Learns `target` as a black box, and checks the report's count against the system's own.
pub fn learn(learner: &Learner, target: &Mealy) -> Result<Learned<Mealy>> {
    let calls = Cell::new(0);
    let learned =
        learner.learn_mealy(&mut simulate(target, &calls, |_, output| Ok(output.to_owned())), &Control::new())?;
    assert_eq!(cost(&learned.report), calls.get());
    Ok(learned)
}

#[test]
fn perfect_counterexamples_give_the_minimal_machine() {
    for seed in 0..300 {
        let target = random_mealy(1 + seed % 37, seed % 6, seed % 11, seed as u64);
        for algorithm in LEARNERS {
            let mut system = MachineSystem::new(target.clone()).unwrap();
            let learned =
                Learner { algorithm, ..Default::default() }.learn_mealy(&mut system, &Control::new()).unwrap();
            assert!(is_exact(&learned.model, &target), "{algorithm}, seed {seed}");
            assert_eq!(learned.model.state_count(), target.state_count());
            assert_eq!((learned.report.algorithm, learned.report.guarantee), (algorithm.name(), Guarantee::Equivalent));
        }
    }
}

#[test]
fn tests_find_the_machine() {
    let random = (0..6).map(|seed| random_mealy(2 + 2 * seed, 1 + seed % 4, seed % 5, seed as u64));
    for (index, target) in random.chain([handshake(9, 4), handshake(3, 20)]).enumerate() {
        for algorithm in LEARNERS {
            let Learned { model, report } = learn(&Learner { algorithm, ..Default::default() }, &target).unwrap();
            assert!(is_exact(&model, &target), "{algorithm}, target {index}");
            assert!(matches!(report.guarantee, Guarantee::Tested { tests: 1.. }));
            assert!(3 * report.last_change.unwrap() < cost(&report));
        }
    }
}

#[test]
fn one_run_serves_many_edges() {
    // Four switches, each with an input that turns it on and one that turns it off, and says what it was.
    let step = |q: usize, a: usize| (q & !(1 << (a / 2)) | (a % 2) << (a / 2), q >> (a / 2) & 1);
    let target = Mealy::from_steps(alphabet(8), alphabet(2), 16, step).unwrap();
    let report = learn(&Learner::default(), &target).unwrap().report;
    let classic = learn(&Learner { algorithm: Algorithm::Ttt, ..Default::default() }, &target).unwrap().report;
    assert!(report.last_change < classic.last_change, "{report:?} {classic:?}");
}

#[test]
fn edges_are_checked_again_once_others_have_moved() {
    // One test is next to none. If a target that was once ruled out stays so, none of these comes out exact.
    let learner = with(MembershipOptions { tests: Some(1), ..Default::default() });
    let targets = (0..60).map(|seed| random_mealy(12, 4, 5, seed));
    let exact = targets.filter(|target| is_exact(&learn(&learner, target).unwrap().model, target)).count();
    assert!(exact >= 6, "{exact}");
}

#[test]
fn a_check_keeps_to_the_limit_on_steps_while_it_shortens_a_difference() {
    let (model, target, mut findings) = (handshake(6, 3).into(), handshake(5, 3), 0);
    for limit in (10..1500).step_by(37) {
        let (calls, learner) = (Cell::new(0), Learner { max_steps: Some(limit), ..Default::default() });
        let mut system = simulate(&target, &calls, |_, output| Ok(output.to_owned()));
        findings +=
            learner.check(&model, &mut system, &Control::new()).map_or(0, |checked| checked.finding.iter().count());
        assert!(calls.get() <= limit, "{} of {limit}", calls.get());
    }
    assert!(findings > 20);
}

#[test]
fn the_limit_on_steps_is_never_passed_and_what_was_not_seen_is_unknown() {
    let target = handshake(6, 3);
    let enough = learn(&Learner::default(), &target).unwrap().report.last_change.unwrap();
    for limit in (1..enough).step_by(13).chain([0, enough]) {
        for algorithm in LEARNERS {
            let learner = Learner { algorithm, max_steps: Some(limit), ..Default::default() };
            let Learned { model, report } = learn(&learner, &target).unwrap();
            assert_eq!((cost(&report), report.guarantee), (limit, Guarantee::Incomplete(Stop::StepLimit(limit))));
            assert!(limit > 1 || model.unknown_transitions() == 4);
            assert!(limit < enough || algorithm != Algorithm::Lsharp || is_exact(&model, &target));
        }
    }
}

#[test]
fn cancelling_keeps_the_model_and_progress_shows_the_test_budget() {
    let (target, calls, labels) = (handshake(4, 3), Cell::new(0), Arc::new(Mutex::new(Vec::new())));
    let shown = labels.clone();
    let control = Control::new().with_progress(move |progress| shown.lock().unwrap().push(progress));
    let mut system = simulate(&target, &calls, |call, output| {
        if call >= 3000 {
            control.cancel();
        }
        Ok(output.to_owned())
    });
    let Learned { model, report } = Learner::default().learn_mealy(&mut system, &control).unwrap();
    assert!(is_exact(&model, &target) && report.guarantee == Guarantee::Incomplete(Stop::Cancelled));
    let last = labels.lock().unwrap().pop().unwrap();
    assert_eq!((last.states, last.wait.unwrap().0), (Some(6), last.done - report.last_change.unwrap()));
    assert!(last.label().starts_with("6 states, ") && last.label().ends_with("since the last fault, steps"));
}

fn random_moore(states: usize, seed: u64) -> Moore {
    let mut rng = rng::seeded(seed);
    let table = Table::from_fn(states, 2, |q, _| if rng.random_bool(0.6) { (q + 1) % states } else { 0 }).unwrap();
    let outputs = (0..states).map(|_| Some(Symbol::new(rng.random_range(0..7) / 5))).collect();
    Moore::with_outputs(alphabet(2), alphabet(2), table, outputs).unwrap().minimize()
}

#[test]
fn the_complete_suite_proves_its_bound_for_both_kinds() {
    let mut missed = 0;
    for seed in 0..400 {
        let (moore, extra) = (random_moore(2 + seed % 9, seed as u64), seed % 3);
        let target = if seed % 2 == 0 { Model::from(moore) } else { moore.to_mealy().into() };
        let learner = with(MembershipOptions { extra_states: Some(extra), tests: Some(1), ..Default::default() });
        let mut system = MachineSystem::new(target.clone()).unwrap().black_box();
        let Learned { model, report } = learner.learn_system(&mut system, &Control::new()).unwrap();
        let bound = model.state_count() + extra;
        assert_eq!((model.kind(), report.exact_up_to_states), (target.kind(), Some(bound as u64)));
        let is_exact = model.witnesses(&target, 1).unwrap().is_empty();
        assert!(is_exact || target.state_count() > bound, "seed {seed}");
        missed += usize::from(!is_exact);
    }
    assert!(missed > 0, "the bound was never put to the test");
    let learner = with(MembershipOptions { extra_states: Some(30), ..Default::default() });
    let guarantee = learn(&learner, &handshake(2, 2)).unwrap().report.guarantee;
    assert!(matches!(guarantee, Guarantee::Incomplete(Stop::SuiteTooLarge { .. })));
}

#[test]
fn one_wrong_answer_is_outvoted_wherever_it_falls() {
    let target = handshake(5, 3);
    // A first output that never recurs is reported as an incomplete reset, so this starts after the first eight calls.
    for wrong in (9..500).step_by(41) {
        for algorithm in LEARNERS {
            let calls = Cell::new(0);
            let mut system =
                simulate(&target, &calls, |call, output| Ok(if call == wrong { "cut" } else { output }.into()));
            let learner = Learner { algorithm, ..with(MembershipOptions { tests: Some(400), ..Default::default() }) };
            let Learned { model, .. } = learner.learn_mealy(&mut system, &Control::new()).unwrap();
            assert!(is_exact(&model, &target), "{algorithm}, call {wrong}");
        }
    }
}

#[test]
fn steady_noise_is_outvoted_and_reported() {
    for seed in 0..4 {
        let target = if seed % 2 == 0 { handshake(5, 3) } else { random_mealy(8, 3, 2, seed) };
        let (calls, mut rng) = (Cell::new(0), rng::seeded(seed));
        let mut system =
            simulate(&target, &calls, |_, output| Ok(if rng.random_bool(0.01) { "0" } else { output }.into()));
        let learner = with(MembershipOptions { votes: (seed % 3 == 0).then_some(3), ..Default::default() });
        let Learned { model, report } = learner.learn_mealy(&mut system, &Control::new()).unwrap();
        assert!(is_exact(&model, &target), "seed {seed}");
        assert!(report.output_conflicts > Some(0) && report.notes[0].to_string().contains("in two ways"));
    }
}

#[test]
fn a_system_that_is_not_deterministic_stops_with_both_transcripts() {
    for seed in 0..5 {
        let mut rng = rng::seeded(seed);
        let toss = |armed: &mut bool, input: &str| {
            let was_armed = std::mem::replace(armed, input == "arm");
            Ok(if was_armed && input == "toss" { ["heads", "tails"][rng.random_range(0..2)] } else { "ok" })
        };
        let mut coin = ClosureSystem::new(Alphabet::new(["arm", "toss"]).unwrap(), || Ok(false), toss);
        let error = Learner::default().learn_mealy(&mut coin, &Control::new()).unwrap_err();
        let both = [r#"arm → "ok", toss → "heads""#, r#"arm → "ok", toss → "tails""#];
        assert!(
            matches!(error, Error::Teacher { .. }) && both.iter().all(|run| error.to_string().contains(run)),
            "{error}"
        );
    }
}

#[test]
fn a_reset_that_leaves_state_behind_is_an_error() {
    let is_registered = Cell::new(false);
    let step = |(): &mut (), input: &str| {
        is_registered.set(is_registered.get() || input == "signup");
        Ok(if is_registered.get() { "200" } else { "401" })
    };
    let inputs = Alphabet::new(["signup", "login"]).unwrap();
    let mut system = ClosureSystem::new(inputs.clone(), || Ok(()), step);
    let error = Learner::default().learn_system(&mut system, &Control::new()).unwrap_err();
    assert!(error.downcast_ref::<dfalearn_sul::ResetError>().is_some(), "{error}");
    is_registered.set(false);
    let one_state = Mealy::from_steps(inputs, Alphabet::new(["200"]).unwrap(), 1, |_, _| (0, 0)).unwrap().into();
    let error = Learner::default().check(&one_state, &mut system, &Control::new()).unwrap_err();
    assert!(error.downcast_ref::<dfalearn_sul::ResetError>().is_some(), "{error}");
}

#[test]
fn a_counter_without_bound_stops_at_a_limit() {
    let count = |depth: &mut u32, input: &str| {
        let was_empty = *depth == 0;
        *depth = if input == "0" { *depth + 1 } else { depth.saturating_sub(1) };
        Ok(if was_empty { "empty".to_owned() } else { format!("{}", *depth) })
    };
    for (max_states, states) in [(None, 101), (Some(7), 7)] {
        let learner = Learner { max_states, ..Default::default() };
        let learned = learner.learn_system(&mut ClosureSystem::new(alphabet(2), || Ok(0), count), &Control::new());
        assert_eq!(learned.unwrap().report.guarantee, Guarantee::Incomplete(Stop::StateLimit(states)));
    }
}

const PASSWORD: [usize; 12] = [3, 1, 4, 1, 5, 2, 6, 5, 3, 5, 0, 2];

/// It gives no sign until the whole password has come, so no test finds it.
fn build_combination_lock(password: &[usize]) -> Mealy {
    let step = |q: usize, a| {
        if password[q] == a { ((q + 1) % password.len(), usize::from(q + 1 == password.len())) } else { (0, 0) }
    };
    Mealy::from_steps(alphabet(7), alphabet(2), password.len(), step).unwrap()
}

#[test]
fn hints_guide_tests_and_are_verified() {
    let (target, other) = (build_combination_lock(&PASSWORD), build_combination_lock(&[2; 9]));
    assert_eq!(learn(&Learner::default(), &target).unwrap().model.state_count(), 1);
    let traces_of = |machine: &Mealy, password: &[usize]| {
        let mut builder = OutputSampleBuilder::new(ModelKind::Mealy, SampleBuilder::new());
        for word in [Word::from_indices(password.iter().copied()), random_word(7, 30, &mut rng::seeded(0))] {
            let inputs = machine.alphabet().decode(&word);
            builder.push_names(&inputs, machine.respond(&inputs).into_iter().flatten()).unwrap();
        }
        Some(AnySample::Outputs(builder.build().unwrap()))
    };
    let words = |password: &[usize]| vec![password.iter().map(usize::to_string).collect()];
    for (machine, password, states) in [(&target, &PASSWORD[..], 12), (&other, &[2; 9], 1)] {
        for options in [
            MembershipOptions { start_from: Some(machine.clone().into()), ..Default::default() },
            MembershipOptions { traces: traces_of(machine, password), ..Default::default() },
            MembershipOptions { test_words: words(password), ..Default::default() },
        ] {
            let model = learn(&with(options), &target).unwrap().model;
            assert!(model.state_count() == states && (states == 1 || is_exact(&model, &target)));
        }
    }
}

#[test]
fn a_model_is_distinguished_from_each_of_its_mutants() {
    let target = random_mealy(9, 3, 3, 4);
    let check = |model: &Mealy| {
        let mut system = MachineSystem::new(target.clone()).unwrap().black_box();
        Learner::default().find_difference(&model.clone().into(), &mut system, &Control::new()).unwrap()
    };
    assert!(matches!(check(&target), (None, Report { guarantee: Guarantee::Tested { tests: 100.. }, .. })));
    for (edge, next) in target.table().edges() {
        let mut table = target.table().clone();
        table.set(edge, StateId::new((next.index() + 1) % target.state_count()));
        let mutant = Mealy::with_outputs(alphabet(3), alphabet(3), table, target.outputs().to_vec()).unwrap();
        let word = check(&mutant).0.unwrap();
        let inputs = target.alphabet().decode(&word);
        assert_ne!(mutant.respond(&inputs).last(), target.respond(&inputs).last());
    }
}

#[test]
fn options_for_another_kind_of_teacher_are_refused() {
    let target = handshake(2, 2);
    assert_refused(learn(&Learner { max_queries: Some(9), ..Default::default() }, &target), "max_steps");
    assert_refused(learn(&Learner { algorithm: Algorithm::Redirect, ..Default::default() }, &target), "choose lsharp");
    let dfa = dfalearn_core::generate::counter(2).unwrap();
    for learner in [
        Learner { max_steps: Some(9), ..Default::default() },
        Learner { algorithm: Algorithm::Lsharp, ..Default::default() },
    ] {
        assert_refused(crate::driver_words::learn_by_testing(&learner, &dfa), "a system that takes steps");
    }
}
