//! Stochastic models and detectors, through the command.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, Stdio};

use serde_json::json;

use crate::common::Scratch;

/// Returns a directory with a model of this kind, learned from a plain list.
fn create_directory_with_model(kind: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("normal.txt", "open read close\nopen read close\nopen read close\nopen write close\n".repeat(100));
    scratch.write("new.txt", "open read close\nread open close\nopen =x close\nread open close\nopen write\n");
    scratch.ok(&format!("learn normal.txt --kind {kind} -o model.json -o model.svg -o model.dot"));
    scratch
}

#[test]
fn a_detector_classifies_ranks_and_explains() {
    let scratch = create_directory_with_model("detector");
    assert_eq!(scratch.ok("classify model.json new.txt"), "1\n0\n0\n0\n0\n");
    let explained = scratch.json("classify model.json new.txt --explain");
    assert_eq!(explained["results"][1]["edits"], json!([{"edit": "swap", "at": 1, "event": "read"}]));
    assert_eq!(explained["results"][1]["deviations"][0]["expected"], json!(["open"]));
    assert_eq!(explained["results"][4]["edits"], json!([{"edit": "insert", "at": 3, "event": "close"}]));
    let ranked = explained["ranked"].as_array().unwrap();
    assert!(ranked.len() == 3 && ranked.is_sorted_by(|a, b| a["score"].as_f64() >= b["score"].as_f64()));
    scratch.write("known.txt", "open read close\nread open close\nread open close\n");
    let top = scratch.ok("classify model.json known.txt --top 1");
    assert!(
        top.starts_with("0 line 2 and 1 like it, score") && top.ends_with("1 edit: swap events 1 and 2\n"),
        "{top}"
    );
    scratch.ok("classify model.json new.txt -o verdicts.csv");
    assert!(scratch.read("verdicts.csv").starts_with("tokens,label,score\nopen read close,1,"));

    let score = scratch.json("score model.json --positive normal.txt --negative new.txt");
    assert_eq!((&score["false_alarms"], &score["found"], &score["recall"]), (&json!(0), &json!(4), &json!(0.8)));
    scratch.fails("learn normal.txt --kind stochastic --false-alarms 0.1", 2, &["any model but a detector"]);
    scratch.ok("convert model.json --kind dfa -o dfa.json");
    scratch.fails("classify dfa.json new.txt --top 3", 2, &["no scores to rank by"]);
}

#[test]
fn a_stochastic_model_gives_bits_perplexity_and_words() {
    let scratch = create_directory_with_model("stochastic");
    let bits: Vec<f64> = serde_json::from_value(scratch.json("classify model.json new.txt")["bits"].take()).unwrap();
    assert!(bits.len() == 5 && (bits[0] + 0.75f64.log2()).abs() < 0.01 && bits[1..].iter().all(|&bits| bits > 10.0));
    let next = &scratch.run_with_input("classify model.json --explain --json", "open\n").stdout;
    let next: serde_json::Value = serde_json::from_str(next).unwrap();
    assert!((next["results"][0]["next"]["write"].as_f64().unwrap() - 0.25).abs() < 0.01);
    let perplexity = scratch.json("score model.json normal.txt")["perplexity"].as_f64().unwrap();
    assert!((perplexity - (0.8113f64 / 4.0).exp2()).abs() < 0.01);
    scratch.ok("sample model.json --count 400 -o drawn.csv");
    assert!((70..130).contains(&scratch.read("drawn.csv").matches("open write close").count()));
    scratch.fails("sample model.json --length 3", 2, &["--length does not apply"]);
}

/// Returns a directory with a detector of cases that take 1 s from `start` to `query`, and 2 s more to `end`.
fn create_directory_with_timed_detector() -> Scratch {
    let scratch = Scratch::new();
    let format_case = |case: u32| format!("c{case},start,0\nc{case},query,1\nc{case},end,3\n");
    scratch.write("log.csv", format!("case,activity,timestamp\n{}", String::from_iter((0..300).map(format_case))));
    scratch.ok("learn log.csv --kind detector -o model.json");
    scratch
}

fn spawn_with_pipes(scratch: &Scratch, arguments: &str) -> Child {
    scratch.command(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap()
}

#[test]
fn a_case_ends_when_the_times_of_the_log_pass_its_timeout() {
    let scratch = create_directory_with_timed_detector();
    let rows = "a,start,0\nb,start,0\na,query,1\nb,query,1\na,end,3\nb,end,50\na,start,100\n";
    scratch.write("new.csv", format!("case,activity,timestamp\n{rows}"));
    let output = scratch.ok("classify model.json new.csv --case-timeout 1m --explain");
    let lines = Vec::from_iter(output.lines());
    assert!(
        lines.len() == 3 && lines[0].starts_with(r#"1 case "a""#) && lines[2].starts_with(r#"0 case "a""#),
        "{output}"
    );
    assert!(
        lines[1].ends_with(r#"event 3 (line 7) is too slow: "end" came after 49 s, where 2 s is usual"#),
        "{output}"
    );
    // The same log in Unix milliseconds.
    let to_milliseconds = |row: &str| {
        let (prefix, seconds) = row.rsplit_once(',').unwrap();
        format!("{prefix},{}\n", 1_700_000_000_000 + 1000 * seconds.parse::<u64>().unwrap())
    };
    scratch
        .write("new.csv", format!("case,activity,timestamp\n{}", String::from_iter(rows.lines().map(to_milliseconds))));
    assert_eq!(scratch.ok("classify model.json new.csv --case-timeout 1m --explain"), output);
    scratch.fails("classify model.json new.csv --case-timeout soon", 2, &["expected a positive duration"]);
}

#[test]
fn a_pipe_is_answered_while_it_is_open() {
    let scratch = create_directory_with_timed_detector();
    let exchanges = [
        ("classify model.json", [("start query end\n", "1\n"), ("start end\n", "0\n")]),
        (
            "classify model.json --case-timeout 200ms",
            [("case,activity\na,start\na,query\na,end\n", "1\n"), ("b,query\n", "0\n")],
        ),
    ];
    for (arguments, exchange) in exchanges {
        let mut child = spawn_with_pipes(&scratch, arguments);
        let (mut input, mut output) = (child.stdin.take().unwrap(), BufReader::new(child.stdout.take().unwrap()));
        for (request, expected) in exchange {
            input.write_all(request.as_bytes()).unwrap();
            let mut line = String::new();
            output.read_line(&mut line).unwrap();
            assert_eq!(line, expected, "{arguments}");
        }
        drop(input);
        assert!(child.wait().unwrap().success());
    }
}

#[test]
fn too_many_open_events_end_the_longest_idle_case() {
    let scratch = create_directory_with_timed_detector();
    let rows = "b,query\n".repeat(dfalearn::limits::MAX_OPEN_EVENTS - 1);
    let input = format!("case,activity\na,start\na,query\n{rows}a,end\n");
    let outcome = scratch.run_with_input("classify model.json --case-timeout 1d", input);
    assert!(outcome.stdout == "0\n0\n0\n" && outcome.stderr.contains("shorter --case-timeout"), "{outcome:?}");
}

#[test]
fn drift_is_reported_once_when_alarms_run_far_above_the_bound() {
    let scratch = create_directory_with_model("detector");
    for (normal_run, expected_notes) in [(200, 0), (4, 1)] {
        let input = format!("{}open close\n", "open read close\n".repeat(normal_run)).repeat(50);
        let outcome = scratch.run_with_input("classify model.json", input);
        assert_eq!(outcome.stderr.matches("The process has changed").count(), expected_notes, "{}", outcome.stderr);
    }
}
