//! Input past a limit is refused by name, within 1 GB. The cap on CPU time only ends a run that would not stop.
#![cfg(target_os = "linux")]

use std::io::Write;
use std::process::Command;

use dfalearn::limits;
use flate2::{Compression, write::GzEncoder};

use crate::common::{Outcome, Scratch};

const MODEL: &str = r#"{"format": "dfalearn", "version": 1, "kind": "dfa", "#;

fn assert_refused(command: &str, name: &str, contents: impl AsRef<[u8]>, reason: &str) {
    let scratch = Scratch::new();
    scratch.write(name, contents);
    let script = format!(r#"ulimit -v 1048576; ulimit -t 120; exec "$0" {command} {name}"#);
    let mut capped = Command::new("sh");
    let outcome =
        Outcome::of(capped.args(["-c", &script, env!("CARGO_BIN_EXE_dfalearn")]).current_dir(scratch.path("")));
    let is_named = outcome.stderr.starts_with(&format!("error: {name}:")) && outcome.stderr.contains(reason);
    assert!(outcome.status == 2 && is_named && outcome.stderr.len() < 500, "{name}: {outcome:?}");
}

#[test]
fn headers_with_huge_counts() {
    assert_refused("learn", "a.train", "999999999999 999999999999\n1 1 a\n", "truncated");
    assert_refused("learn", "b.train", "1 1\n1 999999999999 a\n", "length field");
    assert_refused("obdd", "a.aig", "aig 4000000000 2 0 1 3999999998\n2\n", "too many gates");
    assert_refused("obdd", "a.cnf", "p cnf 4000000000 4000000000\n1 0\n", "too many variables");
    assert_refused("obdd", "a.pla", ".i 4000000000\n.o 1\n", "too many inputs");
    assert_refused("convert", "a.json", r#"{"format": "dfalearn", "version": 2}"#, "version 2");
}

#[test]
fn deep_nesting() {
    let nest = |head: &str, opening: &str| format!("{head}{}", opening.repeat(100_000));
    assert_refused("convert", "a.json", nest(&format!(r#"{MODEL}"x": "#), "["), "not a valid model file");
    assert_refused("convert", "a.dot", nest("digraph {", "subgraph {"), "not valid DOT");
    assert_refused("convert", "b.dot", nest("digraph { a [label=", "<"), "never closed");
    assert_refused("convert", "a.jff", nest("<structure>", "<a>"), "JFLAP");
    assert_refused("learn", "a.jsonl", nest(r#"{"label": 1, "word": "#, "["), "not JSON");
    assert_refused("learn", "b.json", nest(r#"[{"label": 1, "word": "#, "["), "truncated");
    assert_refused("learn", "a.xes", nest("<log>", "<a>"), "too many nested elements");
    let outcome = Scratch::new().run(&format!("query --regex {}a{}", "(".repeat(50_000), ")".repeat(50_000)));
    assert!(outcome.status == 2 && outcome.stderr.contains("nested") && outcome.stderr.len() < 500, "{outcome:?}");
}

#[test]
fn gzip_that_grows_to_gigabytes() {
    let build_gzip = |head: &str, row: &str| {
        let compress = |text: &str| {
            let mut encoder = GzEncoder::new(Vec::new(), Compression::best());
            encoder.write_all(text.as_bytes()).unwrap();
            encoder.finish().unwrap()
        };
        [compress(head), compress(&row.repeat((1 << 20) / row.len())).repeat(8000)].concat()
    };
    assert_refused("learn", "line.csv.gz", build_gzip("", "a"), "too many bytes in a line");
    assert_refused("learn", "blank.jsonl.gz", build_gzip("", &format!("{:99}\n", "")), "grows more than");
    let name = r#"<string key="concept:name" value="a"/>"#;
    let event = format!(r#"<event>{name}<date key="time:timestamp" value="{}"/></event>"#, "1".repeat(100_000));
    assert_refused("learn", "times.xes.gz", build_gzip("<log><trace>", &event), "times and labels of a trace");
    assert_refused("convert", "blank.dot.gz", build_gzip("digraph {", " "), "grows more than");
}

#[test]
fn values_that_are_larger_in_memory() {
    assert_refused("learn", "a.jsonl", format!("[{}1]", "[],".repeat(20_000_000)), "too many values");
    assert_refused(
        "convert",
        "a.json",
        format!(r#"{MODEL}"alphabet": [{}""]}}"#, r#""","#.repeat(1_000_001)),
        "too many symbols",
    );
    assert_refused(
        "convert",
        "b.json",
        format!(r#"{MODEL}"transitions": [[{}0]]}}"#, "0,".repeat(1_000_001)),
        "in a row",
    );
}

#[test]
fn huge_rows_of_a_table() {
    assert_refused("learn", "wide.csv", format!("word,label\na,1{}\n", ",".repeat(60_000_000)), "too many columns");
    let rows = format!("{}\n", "a,".repeat(limits::MAX_COLUMNS - 1)).repeat(5);
    assert_refused("learn", "rows.csv", rows, "no word column");
    let open = format!("word,label\n\"{}", format!("{:999}\n", "a").repeat(70_000));
    assert_refused("learn", "open.csv", open, "never closed");
}

#[test]
fn automata_with_exponential_blowup() {
    let steps: String = (1..60).map(|state| format!("{state} {0} a\n{state} {0} b\n", state + 1)).collect();
    assert_refused("convert", "a.att", format!("0 0 a\n0 0 b\n0 1 a\n{steps}60\n"), "determinising");
    let sparse: String = (0..20_000).map(|state| format!("{state} {} s{state}\n", state + 1)).collect();
    assert_refused("convert", "b.att", sparse, "too many transitions");
    Scratch::new().fails("query --regex '((a{1000}){1000}){1000}'", 2, &["too many bytes"]);
}

#[test]
fn machines_with_outputs_or_counts() {
    let steps: String = (0..5000).map(|state| format!("s{state} -> s{} [label=\"a{state}/x\"]\n", state + 1)).collect();
    assert_refused("convert", "a.dot", format!("digraph {{ __start0 -> s0\n{steps} }}"), "too many transitions");
    let names: Vec<String> = (0..100_000).map(|name| name.to_string()).collect();
    let (head, rows) = (MODEL.replace(r#""dfa""#, r#""detector""#), "[],".repeat(400));
    let endings = [0; 401];
    let model =
        format!(r#"{head}"alphabet": {names:?}, "initial": 0, "endings": {endings:?}, "transitions": [{rows}[]]}}"#);
    assert_refused("convert", "a.json", model, "too many transitions with counts");
    let labels: String = (0..=limits::MAX_SYMBOLS).map(|label| format!("a,{label}\n")).collect();
    assert_refused("learn --kind moore", "a.csv", format!("word,label\n{labels}"), "too many distinct outputs");
}

#[test]
fn oversized_teacher_inputs() {
    let query = "query --regex a --black-box";
    let lines = "a\n".repeat(limits::MAX_LISTED_WORDS + 1);
    assert_refused(&format!("{query} --keywords"), "a.txt", lines, "too many keywords");
    let long = "a".repeat(limits::MAX_LISTED_BYTES + 1);
    assert_refused(&format!("{query} --test-words"), "a.txt", long, "too many bytes");
    assert_refused("query --system", "a.toml", "#".repeat(limits::MAX_SYSTEM_BYTES + 1), "too many bytes");
    let scratch = Scratch::new();
    scratch.ok("generate tomita 4 -o a.json");
    scratch.fails("check a.json --never '((0{1000}){1000}){1000}'", 2, &["cannot be used", "limit"]);
}
