//! Outputs that fail, and runs that are stopped, lose nothing.
#![cfg(target_os = "linux")]

use std::io::{Read, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::{Child, Command, Stdio};

use crate::common::{Outcome, Scratch};

/// Every command that saves something, an extension that it takes, with a small input.
const WRITERS: &[(&str, &str)] = &[
    ("learn words.csv --algorithm rpni", "json"),
    ("query --target model.json", "dot"),
    ("query --target model.json --length 4", "json"),
    ("obdd and.pla", "blif"),
    ("sample model.json", "csv"),
    ("generate tomita 3", "json"),
    ("convert model.json", "json"),
    ("classify model.json words.csv", "csv"),
];

fn create_fixtures() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("words.csv", "word,label\n0,1\n00,1\n000,0\n,1\n");
    scratch.write("and.pla", ".i 2\n.o 1\n11 1\n");
    scratch.ok("generate tomita 4 -o model.json");
    scratch
}

fn with_closed_pipe(scratch: &Scratch, arguments: &str) -> Outcome {
    // Another test's child could inherit a pipe's other end for a moment, but a shutdown is final.
    let (output, _other_end) = std::os::unix::net::UnixStream::pair().unwrap();
    output.shutdown(std::net::Shutdown::Write).unwrap();
    Outcome::of(scratch.command(arguments).stdout(std::os::fd::OwnedFd::from(output)))
}

fn list_files(scratch: &Scratch) -> Vec<String> {
    let entries = std::fs::read_dir(scratch.path("")).unwrap();
    let mut names: Vec<_> = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
    names.sort();
    names
}

#[test]
fn a_full_disk_or_closed_pipe_does_not_affect_other_outputs() {
    for (command, extension) in WRITERS {
        let scratch = create_fixtures();
        scratch.ok(&format!("{command} -o expected.{extension}"));
        symlink("/dev/full", scratch.path(&format!("full.{extension}"))).unwrap();
        let outputs = format!("-o before.{extension} -o full.{extension} -o after.{extension}");
        scratch.fails(&format!("{command} {outputs}"), 2, &[&format!("full.{extension}: No space left")]);
        let piped = with_closed_pipe(&scratch, &format!("{command} -o - -o piped.{extension}"));
        assert!(piped.status == 0 && !piped.stderr.contains("error"), "{command}: {piped:?}");
        for name in ["before", "after", "piped"] {
            let saved = scratch.read(&format!("{name}.{extension}"));
            assert_eq!(saved, scratch.read(&format!("expected.{extension}")), "{command}: {name}");
        }
    }
}

#[test]
fn a_file_that_fails_does_not_affect_the_rest_of_a_set() {
    let scratch = Scratch::new();
    ["p.train", "claims.csv"].iter().for_each(|name| symlink("/dev/full", scratch.path(name)).unwrap());
    scratch.fails("generate abbadingo --states 4 --words 9 --test-words 9 --prefix p", 2, &["p.train: No space"]);
    assert_eq!(scratch.json("score p.json p.test")["accuracy"], 1.0);
    scratch.fails("reproduce theorem-4.3 -o .", 2, &["claims.csv: No space"]);
    assert!(list_files(&scratch).iter().any(|name| name.ends_with(".svg")));
}

#[test]
fn a_model_too_large_to_draw_is_still_saved() {
    let scratch = Scratch::new();
    let rows: String = (0..=300).map(|length| format!("{},{}\n", "a".repeat(length), length / 300)).collect();
    scratch.write("long.csv", format!("word,label\n{rows}"));
    let outcome = scratch.run("learn long.csv --algorithm rpni -o m.svg -o again.svg -o m.json");
    assert!(outcome.status == 2 && outcome.stdout.contains("Learned 302 states"), "{outcome:?}");
    assert!(outcome.stderr.contains("m.svg: ") && outcome.stderr.contains("again.svg: "), "{outcome:?}");
    assert_eq!(scratch.json("score m.json long.csv")["accuracy"], 1.0);
    assert_eq!(list_files(&scratch), ["long.csv", "m.json"]);
}

#[test]
fn classification_continues_when_one_output_fails_midway() {
    let scratch = create_fixtures();
    scratch.write("many.list", "0\n000\n".repeat(50_000));
    assert_eq!(with_closed_pipe(&scratch, "classify model.json many.list -o - -o piped.txt").status, 0);
    scratch.fails("classify model.json many.list -o kept.txt -o /dev/full", 2, &["/dev/full: No space left"]);
    scratch.fails("classify model.json many.list -o /dev/full", 2, &["/dev/full: No space left"]);
    scratch.write("many.list", b"1\n\xff\n");
    scratch.fails("classify model.json many.list -o kept.txt -o piped.txt", 2, &["many.list:2: "]);
    assert!(["piped.txt", "kept.txt"].iter().all(|name| scratch.read(name) == "1\n0\n".repeat(50_000)));
}

#[test]
fn a_closed_pipe_changes_no_exit_status() {
    let scratch = create_fixtures();
    scratch.ok("generate tomita 5 -o other.json");
    for (command, status) in [
        ("diff model.json other.json", 1),
        ("diff model.json other.json --json", 1),
        ("diff model.json model.json", 0),
        ("sample model.json --check words.csv", 1),
        ("classify model.json words.csv", 0),
        ("score model.json words.csv", 0),
    ] {
        let outcome = with_closed_pipe(&scratch, command);
        assert_eq!((outcome.status, outcome.stderr.as_str()), (status, ""), "{command}");
    }
}

#[test]
fn an_input_is_never_overwritten() {
    let scratch = create_fixtures();
    symlink("model.json", scratch.path("link.json")).unwrap();
    scratch.write("words.json", r#"{"word": "a", "label": 1}"#);
    for command in [
        "learn words.json -o ./words.json",
        "learn --positive words.json -o words.json",
        "convert model.json -o link.json",
        "classify model.json words.csv -o words.csv",
        "classify model.json words.csv -o model.json",
        "sample model.json --check words.csv -o words.csv",
        "query --target link.json -o model.json",
        "query --regex a --examples words.json -o words.json",
    ] {
        scratch.fails(command, 2, &["also an input"]);
    }
}

#[test]
fn an_output_that_cannot_be_made_is_refused_before_the_work() {
    let scratch = create_fixtures();
    std::fs::create_dir(scratch.path("directory.json")).unwrap();
    // Even the superuser can make no file in /proc. The sample is missing, so no work has begun.
    for output in ["/proc/model.json", "directory.json", "missing/model.json"] {
        scratch.fails(&format!("learn missing.csv -o {output}"), 2, &[&format!("error: {output}: ")]);
    }
    scratch.fails("classify model.json words.csv -o verdicts.xlsx", 2, &["verdicts.xlsx: ", "use .csv"]);
}

#[test]
fn a_replaced_file_keeps_its_permissions() {
    let scratch = create_fixtures();
    std::fs::set_permissions(scratch.path("model.json"), PermissionsExt::from_mode(0o600)).unwrap();
    scratch.ok("generate tomita 5 -o model.json");
    assert_eq!(scratch.path("model.json").metadata().unwrap().permissions().mode() & 0o777, 0o600);
}

/// A run that has read a megabyte of `row`, and waits for more.
fn spawn_blocked_on_input(scratch: &Scratch, arguments: &str, row: &str) -> Child {
    let mut child = scratch.command(arguments).stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    child.stdin.as_mut().unwrap().write_all(row.repeat((1 << 20) / row.len()).as_bytes()).unwrap();
    child
}

/// The exit status and message of a run, whose input stays open.
fn wait_for_exit(mut child: Child) -> (Option<i32>, String) {
    let mut message = String::new();
    child.stderr.take().unwrap().read_to_string(&mut message).unwrap();
    (child.wait().unwrap().code(), message)
}

#[test]
fn a_kill_while_writing_leaves_the_old_file() {
    let scratch = create_fixtures();
    scratch.write("verdicts.txt", "old");
    let mut child = spawn_blocked_on_input(&scratch, "classify model.json --format list -o verdicts.txt", "0\n");
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(scratch.read("verdicts.txt"), "old");
}

#[test]
fn a_stop_ends_a_run_that_waits_for_input() {
    let scratch = create_fixtures();
    let commands = [
        "learn -",
        "obdd -",
        "sample -",
        "pac --target -",
        "query --target -",
        "convert -",
        "diff - model.json",
        "score model.json -",
        "classify model.json --format csv -o v",
    ];
    let interrupted = commands.map(|command| {
        let child = spawn_blocked_on_input(&scratch, command, "00,1\n");
        assert!(Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success());
        child
    });
    let timed = commands.map(|command| {
        let mut command = scratch.command(&format!("{command} --time-limit 0.1"));
        command.stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
    });
    for child in interrupted {
        assert_eq!(wait_for_exit(child), (Some(130), "error: interrupted before there was a result\n".to_owned()));
    }
    for child in timed {
        assert_eq!(
            wait_for_exit(child),
            (Some(2), "error: the time limit ran out before there was a result\n".to_owned())
        );
    }
    assert!(!scratch.path("v").exists());
}

#[test]
fn a_time_limit_ends_work_that_would_take_hours() {
    let scratch = create_fixtures();
    for command in [
        "sample model.json --distribution uniform --count 1000000000000 -o /dev/null",
        "pac --target model.json --trials 10000000 --size 10",
        "query --regex '(a|b)*a(a|b){40}'",
    ] {
        let outcome = scratch.run(&format!("{command} --time-limit 0.3"));
        let output = format!("{}{}", outcome.stdout, outcome.stderr);
        assert!([0, 2].contains(&outcome.status) && output.contains("time limit ran out"), "{command}: {outcome:?}");
    }
}

/// Runs a query whose teacher sends SIGINT to it once the first hypothesis is being tested.
fn run_interrupted(scratch: &Scratch, outputs: &str) -> String {
    let teacher = r#"sh -c 'read word; [ ${#word} -lt 4 ] || kill -INT $PPID; [ "$word" = a ]'"#;
    let outcome =
        scratch.run(&format!("query --accepts {} --alphabet ab {outputs}", shlex::try_quote(teacher).unwrap()));
    assert_eq!(outcome.status, 130, "{outcome:?}");
    outcome.stderr
}

#[test]
fn an_interrupted_run_saves_beside_a_complete_model() {
    let scratch = create_fixtures();
    scratch.ok("convert model.json -o m.v1.json -o m.dot");
    let complete = [scratch.read("m.v1.json"), scratch.read("m.dot")];
    scratch.write("m.v1.incomplete.json", "another file");
    let message = run_interrupted(&scratch, "-o m.v1.json -o m.dot");
    assert!(message.contains("Kept m.v1.json, and saved the incomplete model as m.v1.incomplete-2.json"), "{message}");
    assert_eq!([scratch.read("m.v1.json"), scratch.read("m.dot")], complete);
    assert_eq!(scratch.read("m.v1.incomplete.json"), "another file");
    assert!(scratch.read("m.v1.incomplete-2.json").contains("incomplete"));
    assert!(scratch.read("m.incomplete.dot").starts_with("digraph"));
}

#[test]
fn an_interrupted_run_replaces_an_incomplete_model_or_an_empty_file() {
    let scratch = create_fixtures();
    // A limit is a requested outcome, so it replaces the complete model.
    scratch.ok("query --regex ccccc --max-states 2 -o model.json");
    scratch.write("empty.json", "");
    run_interrupted(&scratch, "-o model.json -o empty.json");
    assert!(scratch.read("empty.json").contains("incomplete"));
    assert_eq!(scratch.read("model.json"), scratch.read("empty.json"));
    assert_eq!(list_files(&scratch), ["and.pla", "empty.json", "model.json", "words.csv"]);
}

#[test]
fn an_option_that_does_not_apply_is_an_error() {
    let scratch = create_fixtures();
    scratch.ok("learn words.csv --kind stochastic -o stochastic.json");
    for (command, flag, value) in [
        ("learn words.csv", "--hide", "sink"),
        ("learn words.csv -o m.json", "--min-support", "2"),
        ("query --regex a -o m.dot", "--hide", "loops"),
        ("query --regex a --length 1 -o m.svg", "--hide", "loops"),
        ("convert model.json --to regex", "--hide", "sink"),
        ("generate tomita 1", "--hide", "sink"),
        ("generate tomita 1", "--seed", "1"),
        ("generate random --states 3", "--outputs", "3"),
        ("diff model.json model.json", "--seed", "1"),
        ("sample model.json", "--seed", "1"),
        ("sample stochastic.json", "--form", "complete"),
        ("score stochastic.json words.csv", "--mistakes", "3"),
        ("completions bash", "--json", ""),
    ] {
        scratch.ok(command);
        scratch.fails(&format!("{command} {flag} {value}"), 2, &[&format!("{flag} does not apply")]);
    }
}
