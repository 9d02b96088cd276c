//! How cases and templates are read, as `events` shows it.

use crate::common::Scratch;

#[test]
fn a_timeout_splits_a_reused_case_name_and_the_model_stores_it() {
    let scratch = Scratch::new();
    scratch.write("log.csv", "case,activity,time\n7,open,900\n7,open,0\n7,close,60\n7,close,930\n");
    let expected = "line,case,activity,timestamp\n3,7,open,0\n4,7,close,60\n2,7#2,open,900\n5,7#2,close,930\n";
    assert_eq!(scratch.ok("events log.csv --case-timeout 1m"), expected);
    assert!(
        scratch.ok("learn log.csv --case-timeout 1m --algorithm rpni -o model.json").contains("4 events in 2 cases")
    );
    assert_eq!(scratch.ok("events log.csv --model model.json"), expected);
    assert_eq!(scratch.ok("classify model.json log.csv").lines().count(), 2);
    scratch.write("untimed.csv", "case,activity\n7,open\n");
    scratch.fails("learn untimed.csv --case-timeout 1m", 2, &["--case-timeout needs the time"]);
}

#[test]
fn the_messages_of_json_lines_become_templates() {
    let scratch = Scratch::new();
    let format_case = |(case, user): (usize, &str)| {
        let messages = [format!("Login by {user} from 10.0.0.{case}"), format!(r"Sent {case} bytes\n  at main")];
        messages.map(|text| format!("{{\"ts\": {case}, \"trace_id\": \"t{case}\", \"msg\": \"{text}\"}}\n")).concat()
    };
    let cases = String::from_iter(["ann", "bob", "eve", "joe"].into_iter().enumerate().map(format_case));
    scratch.write("old.jsonl", format!("{{\"ts\": 0, \"msg\": \"Server is up\"}}\n{cases}"));
    let summary = scratch.ok("learn old.jsonl --algorithm rpni -o model.json");
    assert!(summary.contains("Found 2 templates") && summary.contains("Skipped 1 line with no case"), "{summary}");
    scratch.write("new.jsonl", format_case((99, "zoe")));
    assert!(
        scratch.ok("events new.jsonl --model model.json").contains("1,t99,Login by <name> from <*>,99\n2,t99,Sent <*>")
    );
    assert!(scratch.ok("events new.jsonl --classifier msg").contains("Login by zoe from 10.0.0.99"));
}

#[test]
fn templates_are_inferred_from_more_than_the_first_lines() {
    let scratch = Scratch::new();
    let messages = std::iter::repeat_n("Health check passed".to_owned(), 300)
        .chain(["ann", "bob", "eve"].map(|user| format!("Login by {user} was refused")));
    scratch.write("app.log", String::from_iter(messages.map(|text| format!("2025-01-01T10:00:00Z INFO {text}\n"))));
    assert_eq!(scratch.ok("events app.log").matches("Login by <name> was refused").count(), 3);
}
