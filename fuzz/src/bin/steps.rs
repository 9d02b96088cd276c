//! The step protocol: after a fixed greeting, `cat` acts as a system that replies with the input. The first
//! byte selects the learner.
#![no_main]

use std::time::Duration;

use dfalearn::active::{Algorithm, Learner, MembershipOptions};
use dfalearn::teacher::{OnFailure, ProcessTeacher};
use dfalearn_fuzz::{create_control, ignore_sigpipe, log_result};

const GREETING: &[u8] = b"{\"alphabet\": [\"coin\", \"push\"], \"answers\": [\"step\"]}\n";

libfuzzer_sys::fuzz_target!(init: ignore_sigpipe(), |data: &[u8]| {
    let &[choice, ref replies @ ..] = data else { return };
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, [GREETING, replies].concat()).unwrap();
    let (command, control) = (format!("cat '{}'", file.path().display()), create_control());
    let Ok(teacher) = ProcessTeacher::start(&command, Duration::from_secs(5), &control) else { return };
    let mut teacher = teacher.on_failure(OnFailure { keep_going: choice & 0xf0 == 0xf0, ..OnFailure::default() });
    let algorithm = [Algorithm::Auto, Algorithm::Lstar, Algorithm::Ttt, Algorithm::Auto][usize::from(choice & 3)];
    let votes = (choice & 4 != 0).then_some(3);
    let membership = MembershipOptions { tests: Some(2), votes, ..Default::default() };
    log_result(Learner { algorithm, membership, ..Learner::default() }.query(&mut teacher, None, &control, None));
});
