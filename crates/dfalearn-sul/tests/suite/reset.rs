//! The checks that a reset restores the initial state.

use std::cell::Cell;

use dfalearn_core::{Alphabet, Result, rng};
use dfalearn_sul::{ClosureSystem, MachineSystem, StepCounter, verify_reset};
use rand::RngExt;

use crate::common::{assert_teacher_fails, create_turnstile};

/// Verifies the reset of a system that has no state of its own, and whose outputs come from `step`.
fn verify_outputs(inputs: [&str; 2], mut step: impl FnMut(&str) -> u32) -> Result<()> {
    let mut system = ClosureSystem::new(Alphabet::new(inputs)?, || Ok(()), |(), input| Ok(step(input)));
    verify_reset(&mut system, &mut StepCounter::default())
}

#[test]
fn a_complete_reset_costs_two_runs_for_each_input() {
    let mut counter = StepCounter::default();
    verify_reset(&mut MachineSystem::new(create_turnstile()).unwrap(), &mut counter).unwrap();
    assert_eq!((counter.resets, counter.steps), (4, 4));
}

#[test]
fn state_that_survives_a_reset_is_an_error() {
    let is_registered = Cell::new(false);
    let login = |input: &str| if is_registered.replace(is_registered.get() || input == "signup") { 200 } else { 401 };
    assert_teacher_fails(verify_outputs(["signup", "login"], login), r#""401" at first, and "200" after later resets"#);
}

#[test]
fn noise_is_not_attributed_to_the_reset() {
    for seed in 0..200 {
        let mut rng = rng::seeded(seed);
        verify_outputs(["a", "b"], |_| u32::from(rng.random_bool(0.1))).unwrap();
    }
}

#[cfg(unix)]
mod fresh_process {
    use dfalearn_core::{Control, Mealy};
    use dfalearn_sul::{Outcome, ProcessTeacher, System, verify_on_fresh_instance};

    use super::*;
    use crate::common::TIMEOUT;

    /// `get` shows whether `put` has run, but only after `auth`. A reset clears `auth`, and runs `CLEAR`.
    const STORE: &str = r#"echo '{"alphabet": INPUTS, "answers": ["step"]}'
        item=missing
        while read -r line; do
            output=ok
            case $line in
                *reset*) auth=; CLEAR ;;
                *auth*) auth=1 ;;
                *'"put"'*) item=found ;;
                *get*) [ GUARD ] && output=$item ;;
            esac
            echo "{\"output\": \"$output\"}"
        done"#;

    fn start_store(inputs: [&str; 3], clear: &str, guard: &str) -> ProcessTeacher {
        let script = STORE.replace("INPUTS", &format!("{inputs:?}")).replace("CLEAR", clear).replace("GUARD", guard);
        ProcessTeacher::start(&shlex::try_join(["sh", "-c", &script]).unwrap(), TIMEOUT, &Control::new()).unwrap()
    }

    #[test]
    fn an_incomplete_reset_is_found_in_any_order_of_the_inputs() {
        for inputs in [["put", "get", "auth"], ["get", "put", "auth"]] {
            let verify = |clear| verify_reset(&mut start_store(inputs, clear, "true"), &mut StepCounter::default());
            assert_teacher_fails(verify(":"), "the reset leaves state behind");
            verify("item=missing").unwrap();
        }
    }

    #[test]
    fn state_that_only_a_longer_run_shows_is_found_after_learning() {
        for inputs in [["put", "get", "auth"], ["auth", "get", "put"]] {
            let mut store = start_store(inputs, ":", "\"$auth\"");
            verify_reset(&mut store, &mut StepCounter::default()).unwrap();
            // What a learner sees once `put` has run.
            let step = |auth: usize, input: usize| match inputs[input] {
                "auth" => (1, 0),
                name => (auth, usize::from(auth == 1 && name == "get")),
            };
            let (inputs, outputs) = (Alphabet::new(inputs).unwrap(), Alphabet::new(["ok", "found"]).unwrap());
            let model = Mealy::from_steps(inputs, outputs, 2, step).unwrap().into();
            let result = verify_on_fresh_instance(&mut store, &model, &mut StepCounter::default());
            assert_teacher_fails(result, r#""auth get": the reset leaves state behind: the output is "missing""#);
        }
    }

    #[test]
    fn a_system_that_was_not_started_here_is_not_queried() {
        let (mut system, mut counter) = (MachineSystem::new(create_turnstile()).unwrap(), StepCounter::default());
        let outcome = verify_on_fresh_instance(&mut system, &create_turnstile().into(), &mut counter).unwrap();
        assert_eq!((outcome, counter.total(), system.discard_process()), (Outcome::Valid(()), 0, false));
    }
}
