//! Raw text logs in `events`, `learn`, `classify` and `score`, and what a model stores about its input.

use crate::common::Scratch;

const AUTH_LOG: &str = include_str!("../../../../examples/auth.log");

/// Returns the lines of one session of a user who is not in [`AUTH_LOG`].
fn format_session(process: u32, messages: &[&str]) -> String {
    let format_line = |(second, message): (usize, &&str)| {
        format!("2025-04-01T10:00:{:02}Z gate sshd[{process}]: {message}\n", second * 4)
    };
    messages.iter().enumerate().map(format_line).collect()
}

const NORMAL_MESSAGES: [&str; 5] = [
    "Connection from 198.51.100.1 port 9",
    "Accepted password for zoe from 198.51.100.1",
    "Session opened for zoe",
    "Session closed for zoe",
    "Disconnected from 198.51.100.1",
];

#[test]
fn a_model_reads_a_new_log_with_no_option() {
    let scratch = Scratch::new();
    scratch.write("auth.log", AUTH_LOG);
    assert!(scratch.ok("learn auth.log -o model.json").contains(" in 40 cases"));
    let model = scratch.read("model.json");
    assert!(["alice", "frank", "192.0.2", "gate"].iter().all(|value| !model.contains(value)), "{model}");
    let mut unusual_messages = NORMAL_MESSAGES;
    unusual_messages[2] = "Shell escaped in 3 steps";
    scratch.write("new.log", format_session(1, &NORMAL_MESSAGES) + &format_session(2, &unusual_messages));
    scratch.ok("convert model.json -o copy.json");
    assert_eq!(scratch.ok("classify copy.json new.log"), "1\n0\n");
    assert_eq!(scratch.run_with_input("classify model.json", scratch.read("new.log")).stdout, "1\n0\n");
    assert!(scratch.ok("events new.log --model model.json").contains("\n8,2,Shell escaped in <*> steps,"));
    assert_eq!(scratch.json("score model.json new.log")["accuracy"], 0.5);
    assert_eq!(scratch.run_with_input("classify model.json --split comma", "a,b\n").stdout, "0\n");
    scratch.write("other.log", "Mar 15 13:04:05 gate cron[1]: job started\n");
    scratch.fails("classify model.json other.log", 2, &["other.log:1", "no line has the header"]);
}

#[test]
fn a_detector_learns_from_sessions_and_not_from_lines() {
    let scratch = Scratch::new();
    scratch.write("auth.log", AUTH_LOG);
    assert!(scratch.ok("learn auth.log --kind detector -o model.json").contains(" in 40 cases"));
    let skipped_login = [NORMAL_MESSAGES[2], NORMAL_MESSAGES[2], "Shell escaped in 3 steps"];
    scratch.write("new.log", format_session(1, &NORMAL_MESSAGES) + &format_session(2, &skipped_login));
    assert_eq!(scratch.ok("classify model.json new.log"), "1\n0\n");
}

#[test]
fn events_lists_a_log_with_no_case_key_but_learn_stops() {
    let scratch = Scratch::new();
    let log = "2024-03-15 13:04:05,5 ERROR Job 7 failed\n\tat a.B.run(B.java:3)\n2024-03-15 13:04:06,0 INFO Job 8 started\n\
               2024-03-15 13:04:07,0 INFO Cache is full\n";
    scratch.write("jobs.log", log);
    let expected = "line,case,activity,timestamp\n1,,Job <*> failed,2024-03-15T13:04:05.5Z\n\
                    3,,Job <*> started,2024-03-15T13:04:06Z\n4,,Cache is full,2024-03-15T13:04:07Z\n";
    assert_eq!(scratch.ok("events jobs.log"), expected);
    scratch.fails("learn jobs.log --kind detector", 2, &["candidates", "--case-pattern \"Job ("]);
    let summary = scratch.ok("learn jobs.log --case-pattern 'Job ([0-9]+)'");
    assert!(
        summary.contains("2 events in 2 cases") && summary.contains("Skipped 1 line with no case, from line 4"),
        "{summary}"
    );
    scratch.fails("learn jobs.log --case-pattern '('", 2, &["not a valid regular expression"]);
    scratch.fails("learn jobs.log --case-pattern 'x(y)'", 2, &["no line matches"]);
    scratch.fails("learn jobs.log --format log --case-column 1", 2, &["--case-column", "a raw text log"]);
}

#[test]
fn events_lists_a_table_and_keeps_its_output_on_failure() {
    let scratch = Scratch::new();
    scratch.write("orders.log", "case,activity,time\nA,pay now,2024-03-15 13:04:05\n");
    scratch.ok("events orders.log -o events.tsv");
    let expected = "line\tcase\tactivity\ttimestamp\n2\tA\tpay now\t2024-03-15T13:04:05Z\n";
    assert_eq!(scratch.read("events.tsv"), expected);
    scratch.write("words.csv", "word,label\nab,1\n");
    scratch.fails("events words.csv -o events.tsv", 2, &["expected an event log"]);
    assert_eq!(scratch.read("events.tsv"), expected);
}

#[test]
fn words_that_resemble_log_lines_are_still_words() {
    let scratch = Scratch::new();
    scratch.write("labelled.log", "2024-03-15 13:04:05 job 1 ok\t1\n2024-03-15 13:04:06 job 2 no\t0\n");
    scratch.write("lines.log", "2024-03-15 13:04:05 job 1 ok\n2024-03-15 13:04:06 job 2 ok\n");
    for input in ["labelled.log", "--positive lines.log", "lines.log --kind stochastic --format list"] {
        assert!(!scratch.ok(&format!("learn {input} --effort 0")).contains("raw text log"), "{input}");
    }
}

#[test]
fn a_model_stores_the_columns_of_a_table() {
    let scratch = Scratch::new();
    scratch.write("old.csv", "ticket,what,at\n1,close,02/01/24\n1,open,01/01/24\n");
    scratch.ok("learn old.csv --case-column ticket --activity-column what --time-column at --time-format %d/%m/%y -o model.json");
    scratch.write("new.csv", "what,ticket,at\nclose,5,01/03/24\nopen,5,02/02/24\nclose,6,01/03/24\n");
    assert_eq!(scratch.ok("classify model.json new.csv"), "1\n0\n");
    scratch.write("standard.csv", "case,activity\n1,open\n1,close\n");
    assert_eq!(scratch.ok("classify model.json standard.csv"), "1\n");
    assert_eq!(scratch.run_with_input("classify model.json", "open close\n").stdout, "1\n");
}
