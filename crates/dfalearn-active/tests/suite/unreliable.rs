//! Learning and checking systems that lose messages, give wrong replies or fail to reset.

use std::cell::{Cell, RefCell};

use dfalearn_active::{Algorithm, Checked, Learner, MembershipOptions};
use dfalearn_core::automaton::Rule;
use dfalearn_core::{Alphabet, Control, Learned, Mealy, Model, Report, StateId, Symbol, rng};
use dfalearn_sul::ClosureSystem;
use dfalearn_testing::alphabet;
use rand::RngExt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Fault {
    LostRequest,
    LostReply,
    WrongReply,
    FailedReset,
}

/// Three switches. Each has an input that toggles it and reports its old value, and the last input reads all.
fn build_switches() -> Mealy {
    let step = |state: usize, input: usize| {
        if input == 3 { (state, 2 + state % 3) } else { (state ^ 1 << input, state >> input & 1) }
    };
    Mealy::from_steps(alphabet(4), alphabet(5), 8, step).unwrap().minimize()
}

/// Runs `target` behind a link on which one of `faults` occurs with probability `rate`.
fn simulate_link<'a>(target: &'a Mealy, faults: &'a [Fault], rate: f64, seed: u64) -> ClosureSystem<'a, ()> {
    let shared = std::rc::Rc::new((Cell::new(StateId::INITIAL), RefCell::new(rng::seeded(seed))));
    let draw_fault = move |rng: &mut rng::Rng| rng.random_bool(rate).then(|| faults[rng.random_range(0..faults.len())]);
    let for_reset = shared.clone();
    let reset = move || {
        let (state, rng) = &*for_reset;
        if draw_fault(&mut rng.borrow_mut()) != Some(Fault::FailedReset) {
            state.set(StateId::INITIAL);
        }
        Ok(())
    };
    let step = move |(): &mut (), input: &str| {
        let (state, mut rng) = (&shared.0, shared.1.borrow_mut());
        let (next, output) = target.borrowed().step(state.get(), target.alphabet().symbol(input).unwrap());
        let fault = draw_fault(&mut rng);
        state.set(if fault == Some(Fault::LostRequest) { state.get() } else { next });
        Ok(match fault {
            Some(Fault::LostRequest | Fault::LostReply) => "timeout",
            Some(Fault::WrongReply) => target.output_alphabet().name(Symbol::new(rng.random_range(0..5))),
            _ => target.output_name(output).unwrap(),
        })
    };
    ClosureSystem::new(target.alphabet().clone(), reset, step).named("link")
}

fn get_cost(report: &Report) -> u64 {
    report.resets.unwrap() + report.steps.unwrap()
}

fn create_learner(tests: u64) -> Learner {
    Learner { membership: MembershipOptions { tests: Some(tests), ..Default::default() }, ..Default::default() }
}

#[test]
fn every_kind_of_fault_is_survived_and_attributed_to_noise() {
    use Fault::*;
    let (target, learner) = (build_switches(), create_learner(400));
    let learn =
        |faults, rate| learner.learn_mealy(&mut simulate_link(&target, faults, rate, 1), &Control::new()).unwrap();
    let reliable = learn(&[], 0.0);
    assert!(reliable.model.observations().is_none());
    for faults in [&[LostRequest][..], &[LostReply], &[WrongReply], &[FailedReset], &[LostRequest, LostReply]] {
        let Learned { model, report } = learn(faults, 0.05);
        assert!(model == target && report.minority_outputs == Some(0), "{faults:?}: {report:?}");
        assert!(get_cost(&report) < 4 * get_cost(&reliable.report), "{faults:?}: {report:?}");
        assert!(
            faults == [FailedReset] || (0.025..0.07).contains(&report.noise_rate.unwrap()),
            "{faults:?}: {report:?}"
        );
        let rule = Rule { never: "timeout".to_owned(), before: None };
        assert!(Checked::of_rule(&model.into(), &rule, &Control::new()).unwrap().finding.is_none());
    }
}

#[test]
fn the_other_learners_survive_lost_requests() {
    let target = build_switches();
    for algorithm in [Algorithm::Ttt, Algorithm::Lstar] {
        let mut system = simulate_link(&target, &[Fault::LostRequest], 0.05, 2);
        assert_eq!(
            Learner { algorithm, ..create_learner(200) }.learn_mealy(&mut system, &Control::new()).unwrap().model,
            target
        );
    }
}

#[test]
fn an_input_is_sent_again_after_a_retry_output() {
    let target = build_switches();
    let learner = Learner { retry_outputs: vec!["timeout".to_owned()], ..create_learner(200) };
    let Learned { model, report } =
        learner.learn_mealy(&mut simulate_link(&target, &[Fault::LostRequest], 0.4, 3), &Control::new()).unwrap();
    assert_eq!((model, report.output_conflicts), (target, Some(0)));
}

#[test]
fn a_check_passes_a_healthy_system_on_a_lossy_link_and_finds_a_changed_one() {
    let target = build_switches();
    let mut outputs = target.outputs().to_vec();
    outputs[7] = Some(Symbol::new(0));
    let changed = Mealy::with_outputs(alphabet(4), alphabet(5), target.table().clone(), outputs).unwrap();
    for (seed, fault) in [(0, Fault::LostRequest), (1, Fault::LostReply), (2, Fault::WrongReply)] {
        let check = |system: &Mealy| {
            let faults = [fault];
            let mut system = simulate_link(system, &faults, 0.05, seed);
            create_learner(200).check(&target.clone().into(), &mut system, &Control::new()).unwrap().finding
        };
        assert!(check(&target).is_none(), "{fault:?}");
        assert_eq!(check(&changed).unwrap().inputs, ["0", "3"], "{fault:?}");
    }
}

#[test]
fn an_unreliable_run_resumes_from_its_cache() {
    let (directory, target) = (tempfile::tempdir().unwrap(), build_switches());
    let mut learner = create_learner(200);
    learner.membership.cache = Some(directory.path().join("cache"));
    let learn = |max_steps, seed| {
        let mut system = simulate_link(&target, &[Fault::LostRequest], 0.05, seed);
        Learner { max_steps, ..learner.clone() }.learn_mealy(&mut system, &Control::new()).unwrap()
    };
    learn(Some(1200), 0);
    let Learned { model, report } = learn(None, 1);
    assert!(model == target && report.cached_answers > Some(50), "{report:?}");
}

/// A login that accepts a wrong password with probability `bypass_rate`, and loses `loss_rate` of its replies.
fn simulate_login(bypass_rate: f64, loss_rate: f64, seed: u64) -> ClosureSystem<'static, bool> {
    let mut rng = rng::seeded(seed);
    let step = move |is_logged_in: &mut bool, input: &str| {
        let is_accepted = input == "good" || (input == "bad" && rng.random_bool(bypass_rate));
        *is_logged_in = (*is_logged_in || is_accepted) && input != "logout";
        Ok(match input {
            _ if rng.random_bool(loss_rate) => "timeout",
            "logout" => "204",
            "get" if *is_logged_in => "200",
            "get" => "401",
            _ if is_accepted => "200",
            _ => "403",
        })
    };
    ClosureSystem::new(Alphabet::new(["good", "bad", "get", "logout"]).unwrap(), || Ok(false), step)
}

#[test]
fn a_rare_bypass_breaks_the_rule_and_lost_replies_do_not() {
    let rule = Rule { never: "get/200".to_owned(), before: Some("good/200".to_owned()) };
    for (bypass_rate, loss_rate) in [(0.02, 0.0), (0.02, 0.03), (0.0, 0.03)] {
        let mut system = simulate_login(bypass_rate, loss_rate, 0);
        let model: Model = Learner::default().learn_system(&mut system, &Control::new()).unwrap().model;
        let checked = Checked::of_rule(&model, &rule, &Control::new()).unwrap();
        let inputs = checked.finding.as_ref().map(|finding| finding.inputs.join(" "));
        assert_eq!(
            (model.state_count(), inputs.as_deref()),
            (2, (bypass_rate > 0.0).then_some("bad get")),
            "{checked}"
        );
        assert!(bypass_rate == 0.0 || checked.to_string().contains(r#""200" of step 1 was seen"#), "{checked}");
    }
    let checked = Learner::default().check_rule(&rule, &mut simulate_login(0.02, 0.0, 1), &Control::new()).unwrap();
    assert_eq!(checked.finding.unwrap().inputs, ["bad", "get"]);
}

#[test]
fn a_fault_on_a_first_answer_is_no_broken_reset() {
    for seed in 0..30 {
        let (mut rng, mut is_first) = (rng::seeded(seed), true);
        let step = |(): &mut (), _: &str| {
            Ok(if std::mem::take(&mut is_first) || rng.random_bool(0.01) { "timeout" } else { "ok" })
        };
        let learned =
            create_learner(5).learn_mealy(&mut ClosureSystem::new(alphabet(2), || Ok(()), step), &Control::new());
        assert_eq!(learned.unwrap().model.state_count(), 1, "seed {seed}");
    }
}
