//! Inputs that are commands or waits, computed lengths, and programs in a terminal.

use dfalearn_sul::System;

use crate::common::{assert_teacher_fails, run_inputs, start_server};

#[test]
fn commands_share_a_new_directory_in_each_run() {
    let file = r#"
        reset.command = "touch ready"
        files.name = "a b; touch injected"
        captures.name = { pattern = '\n(.*)', from = "READ" }
        outputs.EMPTY = '^0\ntotal 0$'
        [inputs]
        MAKE = { command = "mkdir d" }
        READ = { command = "cat name ready" }
        TOUCH = { command = "touch {dir}/{name}" }
        TEST = { command = "test -f 'a b; touch injected' -a ! -e injected" }
        LIST = { command = "ls -l d" }
        KILL = { command = "sh -c 'kill -9 $$'" }
        FLOOD = { command = "head -c 2000000 /dev/zero" }
    "#;
    let mut server = start_server(file).unwrap();
    assert_eq!(run_inputs(&mut server, "MAKE MAKE LIST TEST READ TOUCH TEST").unwrap(), "0 1 EMPTY 1 0 0 0");
    assert_eq!(run_inputs(&mut server, "MAKE TEST KILL").unwrap(), "0 1 SIGNAL_9");
    assert_teacher_fails(run_inputs(&mut server, "FLOOD"), "it sent over");
}

#[test]
fn a_wait_reads_the_replies_that_arrive_meanwhile() {
    let file = "start = 'cat'\ninputs = { SEND = { send = 'late', replies = 0 }, WAIT = { wait = 0.01 } }";
    let mut server = start_server(file).unwrap();
    assert_eq!(run_inputs(&mut server, "WAIT SEND").unwrap(), "SILENCE SILENCE");
    let mut outputs = (0..1000).map(|_| server.step(dfalearn_core::Symbol::new(1)).unwrap().to_owned());
    assert_eq!(outputs.find(|output| output != "SILENCE").as_deref(), Some("late"));
}

#[test]
fn lengths_are_computed_when_a_message_is_sent() {
    let long = "00".repeat(300);
    let file = format!(
        "start = 'cat'\nlength = 1\ncaptures.name = {{ pattern = 'unused', initial = 'abc' }}\n[inputs]\n\
        NESTED = {{ hex = \"10 varint(u16('MQ') u32le+4({{name}}) u8())\", replies = 0 }}\n\
        LONG = {{ hex = 'varint({long})', replies = 0 }}\nOVERFLOW = {{ hex = 'u8({long})' }}"
    );
    let mut server = start_server(&file).unwrap();
    run_inputs(&mut server, "NESTED").unwrap();
    assert_eq!(server.transcript()[0], "> 10 0c 00 02 4d 51 07 00 00 00 {name} 00");
    run_inputs(&mut server, "LONG").unwrap();
    assert!(server.transcript()[0].starts_with("> ac 02 00"));
    assert_teacher_fails(run_inputs(&mut server, "OVERFLOW"), "does not fit");
}

#[test]
fn a_program_in_a_terminal_can_read_from_it_and_gets_no_echo() {
    let script = "while read line; do if [ -t 0 ]; then echo $line on a terminal >/dev/tty; else echo piped; fi; done";
    for (terminal, expected) in [(true, "hello on a terminal"), (false, "piped")] {
        let file = format!(
            "start = \"sh -c '{script}'\"\nterminal = {terminal}\ninputs.A = {{ send = 'hello', replies = 1 }}"
        );
        let mut server = start_server(&file).unwrap();
        for _ in 0..2 {
            assert_eq!(run_inputs(&mut server, "A A").unwrap(), [expected; 2].join(" "));
        }
    }
}
