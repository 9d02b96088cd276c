//! A server's replies: `cat` acts as a server that replies with the input. The first byte selects how
//! replies are cut.
#![no_main]

use std::time::Duration;

use dfalearn::active::Learner;
use dfalearn::teacher::Server;
use dfalearn_fuzz::{create_control, ignore_sigpipe, log_result};

const FRAMINGS: [&str; 6] = [
    "banner = true",
    r"reply = '^(\d+) '",
    r"until = '(?<length>\d+):'",
    "length = { at = 1, size = 'varint' }",
    "length = { size = 8, plus = -3 }",
    "barrier = { send = 'p', answer = '^p' }\nignore = '^i'",
];

libfuzzer_sys::fuzz_target!(init: ignore_sigpipe(), |data: &[u8]| {
    let &[choice, ref rest @ ..] = data else { return };
    let replies = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(&replies, rest).unwrap();
    let file = format!(
        "start = \"sh -c 'read line; cat $0' {}\"\nwait = 0.001\ntimeout = 0.01\n{}\n\
        captures.c = 'c(.)'\ninputs = {{ A = 'a {{c}}', B = {{ hex = '0a', then.1 = 'b' }} }}",
        replies.path().display(),
        FRAMINGS[usize::from(choice) % FRAMINGS.len()]
    );
    let control = create_control();
    let Ok(mut server) = Server::start(&file.parse().unwrap(), Duration::from_millis(20), &control) else { return };
    log_result(Learner::default().query(&mut server, None, &control, None));
});
