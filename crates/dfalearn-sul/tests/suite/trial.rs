//! Trying inputs on a system.

use dfalearn_core::{Alphabet, Control, generate};
use dfalearn_sul::{AutomatonTeacher, ClosureSystem, MachineSystem, Trial};
use dfalearn_testing::assert_refused;

use crate::common::create_turnstile;

#[test]
fn a_trial_gives_the_inputs_that_are_named_or_else_each_in_turn() {
    let format_trial = |inputs: &[&str]| {
        Trial::run(&mut MachineSystem::new(create_turnstile()).unwrap(), inputs, &Control::new()).unwrap().to_string()
    };
    assert_eq!(format_trial(&[]), "coin / thanks\npush / locked");
    assert_eq!(format_trial(&["coin", "coin push"]), "coin / thanks\ncoin / thanks\npush / open");
    let mut teacher = AutomatonTeacher::new(&generate::counter(2).unwrap());
    assert_refused(Trial::run(&mut teacher, &["0"], &Control::new()), "a system with state");
}

#[test]
fn a_trial_notices_an_output_that_does_not_repeat() {
    let mut sessions = 0;
    let reset = || {
        sessions += 1;
        Ok(sessions)
    };
    let step = |session: &mut u32, input: &str| Ok(if input == "id" { session.to_string() } else { "ok".to_owned() });
    let mut system = ClosureSystem::new(Alphabet::new(["ping", "id"]).unwrap(), reset, step);
    let trial = Trial::run(&mut system, &["ping id"], &Control::new()).unwrap();
    assert_eq!(trial.notes, [r#"After the same inputs, "id" gave "1" and then "2"."#]);
}
