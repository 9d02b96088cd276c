//! The teacher protocol: `cat` acts as a teacher that replies with the input. The first
//! byte selects the learner.
#![no_main]

use std::time::Duration;

use dfalearn::active::{Algorithm, Learner};
use dfalearn::teacher::ProcessTeacher;
use dfalearn_fuzz::{create_control, ignore_sigpipe, log_result};

libfuzzer_sys::fuzz_target!(init: ignore_sigpipe(), |data: &[u8]| {
    let &[choice, ref replies @ ..] = data else { return };
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&file, replies).unwrap();
    let (command, control) = (format!("cat '{}'", file.path().display()), create_control());
    let Ok(mut teacher) = ProcessTeacher::start(&command, Duration::from_secs(5), &control) else { return };
    let algorithm: Algorithm = Algorithm::NAMES[usize::from(choice & 15) % Algorithm::NAMES.len()].parse().unwrap();
    let learner = Learner { algorithm, ..Learner::default() };
    log_result(learner.query(&mut teacher, (choice >= 128).then_some(3), &control, None));
});
