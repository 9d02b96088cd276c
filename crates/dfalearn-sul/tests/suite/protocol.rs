//! Programs that speak the teacher protocol, and the log of their failures.

use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use dfalearn_core::{Control, Symbol};
use dfalearn_sul::{OnFailure, ProcessTeacher, System};

use crate::common::{TIMEOUT, assert_teacher_fails};

/// It answers `a`, crashes on `b`, hangs on `c`, and gives no output on `d`.
const SYSTEM: &str = r#"echo '{"alphabet": ["a", "b", "c", "d"], "answers": ["KIND"]}'
    while read -r line; do
        case $line in
            *'"a"'*) echo '{"output": "ok"}' ;;
            *'"b"'*) exit 1 ;;
            *'"c"'*) ;;
            *) echo '{}' ;;
        esac
    done"#;

fn start_teacher(kind: &str, timeout: Duration) -> dfalearn_core::Result<ProcessTeacher> {
    let command = shlex::try_join(["sh", "-c", &SYSTEM.replace("KIND", kind)]).unwrap();
    ProcessTeacher::start(&command, timeout, &Control::new())
}

fn run_inputs(system: &mut ProcessTeacher, inputs: &[usize]) -> dfalearn_core::Result<Vec<String>> {
    system.reset()?;
    inputs.iter().map(|&input| system.step(Symbol::new(input)).map(str::to_owned)).collect()
}

#[test]
fn a_program_that_failed_repeats_its_failure_until_it_is_reset() {
    let policy = OnFailure { keep_going: true, save_to: None };
    let mut system = start_teacher("step", Duration::from_secs(2)).unwrap().on_failure(policy);
    assert_eq!(run_inputs(&mut system, &[0, 1, 0]).unwrap(), ["ok", "CRASHED", "CRASHED"]);
    assert_eq!(run_inputs(&mut system, &[0, 2, 0]).unwrap(), ["ok", "HUNG", "HUNG"]);
    assert_eq!(run_inputs(&mut system, &[0]).unwrap(), ["ok"]);
}

#[test]
fn a_failure_that_cannot_be_saved_says_so() {
    let directory = tempfile::tempdir().unwrap();
    let policy = OnFailure { keep_going: false, save_to: Some(directory.path().join("missing/failures.jsonl")) };
    assert_teacher_fails(
        run_inputs(&mut start_teacher("step", TIMEOUT).unwrap().on_failure(policy), &[0, 1]),
        "Not saved in",
    );
}

#[test]
fn a_program_must_follow_the_protocol() {
    assert_teacher_fails(start_teacher("unknown", TIMEOUT), "\"answers\" must list");
    assert_teacher_fails(run_inputs(&mut start_teacher("step", TIMEOUT).unwrap(), &[3]), "it gave no output");
}

#[test]
fn an_existing_failure_log_is_appended_to_and_made_private() {
    let directory = tempfile::tempdir().unwrap();
    let path = directory.path().join("failures.jsonl");
    std::fs::write(&path, "earlier\n").unwrap();
    let policy = OnFailure { keep_going: true, save_to: Some(path.clone()) };
    run_inputs(&mut start_teacher("step", TIMEOUT).unwrap().on_failure(policy), &[1]).unwrap();
    assert!(std::fs::read_to_string(&path).unwrap().starts_with("earlier\n{\"word\":[\"b\"]"));
    assert_eq!(path.metadata().unwrap().permissions().mode() & 0o777, 0o600);
}
