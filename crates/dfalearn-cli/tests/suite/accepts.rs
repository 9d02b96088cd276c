//! `dfalearn query` with teachers that answer membership queries.
#![cfg(unix)]

use std::process::Stdio;
use std::time::Duration;

use crate::common::Scratch;

const QUERY: &str = "query --accepts 'sh check.sh' --alphabet ab --tests 100";

/// Creates a directory with `check.sh`, which logs its word, runs `body`, and accepts the words that end in ab.
fn create_script(body: &str) -> Scratch {
    let scratch = Scratch::new();
    let verdict = "case $word in *ab) exit 0;; *) exit 7;; esac";
    scratch.write("check.sh", format!("IFS= read -r word\necho \"$word\" >> log\n{body}\n{verdict}\n"));
    scratch
}

#[test]
fn the_result_does_not_depend_on_the_threads() {
    let scratch = create_script("echo noise; echo noise >&2");
    scratch.ok("query --regex '[ab]*ab' -o expected.json");
    let logs = [1, 4].map(|threads| {
        scratch.write("log", "");
        let report = scratch.json(&format!("{QUERY} --threads {threads} -o model.json"));
        assert_eq!((&report["algorithm"], &report["guarantee"]), (&"ttt".into(), &"tested".into()));
        scratch.ok("diff model.json expected.json");
        let mut log: Vec<_> = scratch.read("log").lines().map(str::to_owned).collect();
        assert_eq!(report["calls"], log.len());
        log.sort();
        log
    });
    assert_eq!(logs[0], logs[1]);
}

#[test]
fn runs_overlap() {
    // Each run waits for the other, so one at a time would time out.
    let scratch =
        create_script("case $word in ab|bab) : > $word; until [ -f ab -a -f bab ]; do sleep 0.01; done; esac");
    scratch.write("words.txt", "ab\nbab\n");
    scratch.ok(&format!("{QUERY} --examples words.txt --threads 2"));
}

#[test]
fn the_word_is_exactly_the_input_and_the_alphabet_is_ascii() {
    let scratch = Scratch::new();
    let script = r#"[ $# = 0 ] || kill -9 $$; IFS= read -r word && kill -9 $$; [ "$word" = '$(é) ;' ]"#;
    scratch.write("check.sh", script);
    scratch.write("words.jsonl", r#"{"word": "$(é) ;", "label": true}"#);
    let report = scratch.json("query --accepts 'sh check.sh' --examples words.jsonl --tests 20 -o model.json");
    assert_eq!(report["states"], 8);
    let model: serde_json::Value = serde_json::from_str(&scratch.read("model.json")).unwrap();
    assert_eq!(model["alphabet"].as_array().unwrap().len(), 96);
}

#[test]
fn a_failure_is_never_a_rejection() {
    create_script("[ \"$word\" = ab ] && kill -s KILL $$").fails(QUERY, 3, &["\"ab\"", "killed", "9"]);
    create_script("[ \"$word\" = ab ] && sleep 60").fails(
        &format!("{QUERY} --query-timeout 2"),
        3,
        &["\"ab\"", "timed out"],
    );
    let scratch = create_script("[ -f \"seen$word\" ] && exit 0; : > \"seen$word\"");
    scratch.fails(QUERY, 3, &["changed its answer: first rejected, then accepted"]);
    scratch.fails("query --accepts ./missing", 3, &["could not be started"]);
    scratch.fails("query --accepts false --tests 20 -o model.json", 2, &["accepted none", "examples"]);
    assert!(!scratch.path("model.json").exists());
}

#[test]
fn a_long_word_that_is_never_read_does_not_block() {
    let scratch = Scratch::new();
    scratch.write("words.txt", "a".repeat(200_000));
    scratch.fails("query --accepts 'sleep 60' --examples words.txt --query-timeout 0.2", 3, &["timed out"]);
}

#[test]
fn a_killed_run_resumes() {
    let scratch = create_script("[ \"$word\" = abab -a -f stall ] && rm stall && sleep 60");
    let calls = scratch.json(&format!("{QUERY} -o expected.json"))["calls"].as_u64().unwrap() as usize;
    scratch.write("log", "");
    scratch.write("stall", "");
    let cached = format!("{QUERY} --threads 2 --cache answers -o model.json");
    let mut child = scratch.command(&cached).stdout(Stdio::null()).spawn().unwrap();
    let start_time = std::time::Instant::now();
    while scratch.path("stall").exists() {
        assert!(start_time.elapsed() < Duration::from_secs(60), "it never reached the word that stalls");
        assert_eq!(child.try_wait().unwrap(), None, "it never asked the word that stalls");
        std::thread::sleep(Duration::from_millis(2));
    }
    child.kill().unwrap();
    child.wait().unwrap();
    assert!(scratch.json(&cached)["cached_answers"].as_u64() > Some(0));
    assert_eq!(scratch.automaton("model.json"), scratch.automaton("expected.json"));
    assert!((calls + 1..=calls + 150).contains(&scratch.read("log").lines().count()));
    // The 100 final tests are always asked live.
    assert!((100..=150).contains(&scratch.json(&cached)["calls"].as_u64().unwrap()));

    scratch.write("check.sh", "exit 0");
    scratch.fails(&cached, 2, &["answers: ", "another teacher"]);
    scratch.fails(&format!("{QUERY} --cache new.json -o new.json"), 2, &["overwritten"]);
}

#[test]
fn the_protocol_picks_the_learner_by_what_is_answered() {
    let scratch = Scratch::new();
    scratch.ok("query --regex '[ab]*abb' -o expected.json");
    for (answers, options, guarantee) in [
        (r#""membership""#, "--tests 200", "tested"),
        (r#""equivalence", "membership""#, "", "equivalent"),
        (r#""smallest-counterexample", "membership""#, "--algorithm ttt", "equivalent"),
        (r#""smallest-counterexample", "membership""#, "--cache answers", "equivalent"),
    ] {
        let teacher = include_str!("../../../../examples/teacher.py");
        scratch.write("teacher.py", teacher.replace(r#""smallest-counterexample", "membership""#, answers));
        let report = scratch.json(&format!("query --teacher 'python3 teacher.py' {options} -o model.json"));
        assert_eq!((&report["algorithm"], &report["guarantee"]), (&"ttt".into(), &guarantee.into()));
        assert_eq!(scratch.automaton("model.json"), scratch.automaton("expected.json"));
    }
    scratch.fails("query --regex a --algorithm redirect --votes 3", 2, &["--votes is for lstar and ttt"]);
}

#[test]
fn a_program_that_could_not_run_or_crashed_has_not_rejected() {
    for (action, parts) in [
        ("{ nosuchhelper; exit $?; }", ["status 127", "nosuchhelper: not found"]),
        ("{ ./check.sh; exit $?; }", ["status 126", "Permission denied"]),
        ("{ echo dying >&2; sh -c 'kill -s SEGV $$'; exit $?; }", ["status 139", "dying"]),
        ("{ sh -c 'kill -s ABRT $$'; exit $?; }", ["status 134", "signal 6"]),
        ("exit 124", ["status 124", "time-out"]),
    ] {
        let scratch = create_script(&format!("[ \"$word\" = ab ] && {action}"));
        scratch.fails(QUERY, 3, &["\"ab\"", parts[0], parts[1], "Saved in dfalearn-failures.jsonl"]);
        assert!(scratch.read("dfalearn-failures.jsonl").starts_with(r#"{"word":["a","b"],"failure":"it exited"#));
    }
    let scratch = create_script("[ \"$word\" = b ] && exit 130");
    assert_eq!(scratch.json(&format!("{QUERY} --reject-status 7,130"))["states"], 3);
    scratch.fails(&format!("{QUERY} --reject-status 130"), 3, &["status 7", "not among"]);
    scratch.fails(
        "query --accepts 'sh absent.sh' --tests 20 --reject-status 2,127",
        2,
        &["accepted none", "absent.sh"],
    );
}

#[test]
fn learning_continues_after_failures_on_request() {
    let scratch = create_script("case $word in aab) exit 139;; bab) sleep 600 & echo $! > pid; wait;; esac");
    let report = scratch.json(&format!("{QUERY} --keep-going --failures bad --query-timeout 1 -o model.json"));
    assert_eq!((&report["failures"], scratch.read("bad").lines().count()), (&2.into(), 2));
    assert!(report["notes"].to_string().contains(r#"The smallest is \"aab\""#), "{report}");
    assert_eq!(scratch.run_with_input("classify model.json", "ab\naab\nbab\nabab\n").stdout, "1\n0\n0\n1\n");
    scratch.fails("query --regex a --keep-going", 2, &["--keep-going is for a program"]);
}

#[test]
fn a_word_rejected_unlike_the_others_is_shown() {
    let get_notes = |body| create_script(body).json(QUERY)["notes"].to_string();
    let rare_notes = get_notes("[ -z \"$word\" ] && { printf 'Traceback\\nEOFError: no line\\n' >&2; exit 7; }");
    assert!(
        rare_notes.contains(r#"The word \"\" was rejected unlike"#) && rare_notes.contains("EOFError: no line"),
        "{rare_notes}"
    );
    assert!(rare_notes.contains("--word-as line"), "{rare_notes}");
    assert!(
        get_notes("[ \"$word\" = aa ] && exit 2").contains(r#"\"aa\" was rejected unlike most others, with status 2"#)
    );
    assert!(!get_notes("echo \"$word: bad at ${#word}\" >&2").contains("unlike"));
}

#[test]
fn a_word_can_be_a_line_or_an_argument() {
    let scratch = Scratch::new();
    scratch.ok("query --regex 'a*' --alphabet ab -o expected.json");
    scratch.write("line.sh", "read -r word || exit 139; case $word in *b*) exit 1; esac");
    scratch.write("last.sh", "[ $# = 2 ] || exit 139; case $2 in *b*) exit 1; esac");
    scratch.write("first.sh", "[ $# = 2 ] || exit 139; case $1 in *b*) exit 1; esac");
    for (command, word_as) in [
        ("grep -Eqx a*", "line"),
        ("sh line.sh", "line"),
        ("sh last.sh b", "argument"),
        ("sh first.sh {} b", "argument"),
        ("sh first.sh --word={} b", "argument"),
    ] {
        scratch.ok(&format!("query --accepts '{command}' --word-as {word_as} --alphabet ab --tests 30 -o model.json"));
        scratch.ok("diff model.json expected.json");
    }
    scratch.fails(r#"query --accepts true --word-as line --alphabet '["a", "\n"]'"#, 2, &["line break"]);
}

#[test]
fn a_word_that_is_an_argument_stays_text() {
    let scratch = Scratch::new();
    scratch.write("words.txt", "; : > made\n");
    let command = r#"sh -c \"test {} && test \\\"\$0\\\" = '; : > made'\""#;
    let query = format!("query --accepts \"{command}\" --word-as argument --examples words.txt --format list");
    scratch.ok(&format!("{query} --max-queries 40"));
    assert!(!scratch.path("made").exists());
}

#[test]
fn hints_are_read_from_files() {
    let scratch = Scratch::new();
    scratch.write("on.txt", "on\n");
    scratch.write("words.txt", "\u{feff}off,line\r\n");
    let query = "query --regex 'on|off,line' --black-box --examples on.txt --tests 300";
    assert_eq!(scratch.json(query)["states"], 4);
    for option in ["--keywords", "--test-words"] {
        assert_eq!(scratch.json(&format!("{query} {option} words.txt -o model.json"))["states"], 10);
    }
    assert_eq!(scratch.json(&format!("{query} --start-from model.json -o model.json"))["states"], 10);

    scratch.ok("convert model.json --kind mealy -o machine.json");
    let inputs = serde_json::json!(["o", "f", "f", ",", "l", "i", "n", "e"]);
    let outputs = serde_json::json!(["0", "0", "0", "0", "0", "0", "0", "1"]);
    scratch.write("runs.jsonl", serde_json::json!({"inputs": inputs, "outputs": outputs}).to_string());
    let count_states = |options| {
        scratch.json(&format!("query --target machine.json --black-box --tests 1 {options}"))["states"].as_u64()
    };
    assert!(count_states("--traces runs.jsonl") >= Some(8) && count_states("") < Some(8));
}
