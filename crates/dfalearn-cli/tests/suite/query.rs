//! `dfalearn query` with teachers of smallest counterexamples.

use crate::common::Scratch;

const TEACHER: &str = include_str!("../../../../examples/teacher.py");
const GREETING: &str = r#"print('{"alphabet": ["a", "b"], "answers": ["smallest-counterexample"]}', flush=True)"#;

/// A folder with `teacher.py`, which greets and then runs `body`.
fn with_teacher(body: &str) -> Scratch {
    let scratch = Scratch::new();
    scratch.write("teacher.py", format!("import json, os, subprocess, sys, time\n{GREETING}\n{body}\n"));
    scratch
}

/// A teacher that gives these counterexamples in turn, and the last for ever.
fn build_scripted_teacher(words: &str) -> Scratch {
    with_teacher(&format!(
        "words = {words}\nfor n, _ in enumerate(sys.stdin):\n  word = words[min(n, len(words) - 1)]\n  \
         print(json.dumps({{'counterexample': word if word is None else list(word)}}), flush=True)"
    ))
}

const ASK: &str = "query --teacher 'python3 teacher.py'";

#[test]
fn every_teacher_and_learner_saves_the_same_automaton() {
    let scratch = Scratch::new();
    scratch.write("teacher.py", TEACHER);
    scratch.ok("query --regex '[ab]*abb' -o expected.json");
    for source in ["--target expected.json", "--regex '(a|b)*abb'", "--teacher 'python3 teacher.py'"] {
        for algorithm in ["redirect", "redirect-tree"] {
            let report = scratch.json(&format!("query {source} --algorithm {algorithm} -o model.json"));
            assert_eq!((&report["states"], &report["guarantee"]), (&4.into(), &"equivalent".into()));
            assert_eq!(report["algorithm"], algorithm);
            assert_eq!(scratch.automaton("model.json"), scratch.automaton("expected.json"));
        }
    }
    let report = scratch.json(&format!("{ASK} --algorithm redirect-tree --max-length 7 -o model.json"));
    assert_eq!((&report["guarantee"], &report["membership_queries"]), (&"bounded".into(), &255.into()));
    assert_eq!(scratch.automaton("model.json"), scratch.automaton("expected.json"));
    scratch.fails(&format!("{ASK} --max-length 60"), 2, &["too many words", "length 29"]);
}

#[test]
fn a_length_works_with_every_teacher() {
    let scratch = Scratch::new();
    scratch.write("teacher.py", TEACHER);
    scratch.ok("query --regex '[ab]*abb' -o any.json");
    // The teacher program has words that are shorter than 5, as long as 3, and only longer than 2.
    for (length, pattern) in [(5, "[ab]{2}abb"), (3, "abb"), (2, "[a&&b]")] {
        scratch.ok(&format!("query --regex '{pattern}' --alphabet ab -o expected.json"));
        for source in ["--target any.json", "--regex '[ab]*abb'", "--teacher 'python3 teacher.py'"] {
            for algorithm in ["auto", "leveled-redirect"] {
                scratch.ok(&format!("query {source} --length {length} --algorithm {algorithm} -o model.json"));
                assert_eq!(scratch.automaton("model.json"), scratch.automaton("expected.json"), "{source} {length}");
            }
        }
    }
    scratch.ok("query --target any.json --length 4 -o levels.dot");
    assert_eq!(scratch.read("levels.dot").matches("rank=same").count(), 5);
    scratch.fails("query --target any.json --algorithm leveled-redirect", 2, &["--length"]);
    scratch.fails("query --target any.json --length 99999999999", 2, &["levels"]);
}

#[test]
fn the_trace_and_the_diagram_follow_the_paper() {
    let scratch = Scratch::new();
    scratch.ok("generate redirect-figure -o figure.json");
    let trace = scratch.run("query --target figure.json --algorithm redirect --trace -o figure.dot").stderr;
    assert_eq!(trace.lines().next(), Some("round 1: counterexample 00, blames λ -0-> λ: extend by 0, rejecting"));
    let dot = scratch.read("figure.dot");
    assert_eq!(dot.matches("penwidth").count(), 4);
    assert!(dot.contains(r#"s4 [label="001""#) && dot.contains(r#"s2 -> s4 [label="1", penwidth=3]"#), "{dot}");
}

#[test]
fn a_language_that_is_not_regular_ends_at_a_limit() {
    let scratch = Scratch::new();
    let balanced = r#"
import json, sys
print('{"alphabet": ["a", "b"], "answers": ["membership"]}', flush=True)
for line in sys.stdin:
    word = json.loads(line)["word"]
    print(json.dumps({"accepted": word.count("a") == word.count("b")}), flush=True)
"#;
    scratch.write("teacher.py", balanced);
    for limit in ["--max-states 6", "--max-queries 6"] {
        let printed = scratch.ok(&format!("{ASK} --algorithm redirect-tree --max-length 20 {limit} -o last.json"));
        assert!(printed.contains("incomplete (the limit of 6") && printed.contains("may not be regular"), "{printed}");
        assert!(scratch.read("last.json").contains("incomplete"));
    }
}

#[test]
fn bad_teachers_fail_with_the_query_and_the_reason() {
    let reply = |text: &str| format!("input()\nprint('{text}', flush=True)");
    for (body, reason) in [
        ("sys.exit(7)".to_owned(), "exit status: 7"),
        (reply("hello"), "\"hello\""),
        (reply("{}"), "where the protocol has"),
        (reply("[null]"), "where the protocol has"),
        (reply(r#"{"counterexample": "ab"}"#), "where the protocol has"),
        (reply(r#"{"counterexample": ["c"]}"#), "\"c\" is not in the alphabet"),
    ] {
        with_teacher(&body).fails(ASK, 3, &["equivalence query 1", reason]);
    }
    Scratch::new().fails("query --teacher no-such-program", 3, &["could not be started"]);
    Scratch::new().fails("query --teacher 'python3 -c print(1)'", 3, &["greeting"]);
    Scratch::new().fails("query --teacher \"'open\"", 2, &["unclosed quote"]);
}

#[test]
fn contradictions_are_caught() {
    for algorithm in ["redirect", "redirect-tree"] {
        for words in ["['ab']", "['bb', 'a']", "['', '']"] {
            build_scripted_teacher(words).fails(
                &format!("{ASK} --algorithm {algorithm}"),
                3,
                &["query", "not the smallest"],
            );
        }
    }
    // After EXTEND the hypothesis is still wrong on "ab".
    build_scripted_teacher("['ab', None]").fails(
        &format!("{ASK} --algorithm redirect"),
        3,
        &["query 2", "null contradicts"],
    );
}

/// The teacher and its child hold the pipe of standard error, so these runs return only once both are gone.
#[cfg(unix)]
#[test]
fn no_process_is_left_behind() {
    use std::io::{BufRead, BufReader, Read};
    use std::process::{Command, Stdio};

    let child = "subprocess.Popen([sys.executable, '-c', 'import time; time.sleep(90); open(\"survived\", \"w\")'])";
    let hang = format!("{child}\ninput()\nprint('asked', file=sys.stderr, flush=True)\ntime.sleep(90)");
    let scratch = with_teacher(&hang);
    scratch.fails(&format!("{ASK} --query-timeout 1"), 3, &["timed out"]);
    scratch.fails(&format!("{ASK} --time-limit 1"), 3, &["answered no query"]);
    for (signal, status) in [("INT", Some(130)), ("KILL", None)] {
        let mut run = scratch.command(ASK).stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap();
        let mut errors = BufReader::new(run.stderr.take().unwrap());
        errors.read_line(&mut String::new()).unwrap();
        Command::new("sh").args(["-c", &format!("kill -s {signal} {}", run.id())]).status().unwrap();
        errors.read_to_end(&mut Vec::new()).unwrap();
        assert_eq!(run.wait().unwrap().code(), status);
    }
    assert!(!scratch.path("survived").exists());

    let scratch = with_teacher(&format!("{child}\ninput()\nprint('{{\"counterexample\": null}}', flush=True)"));
    scratch.ok(ASK);
    assert!(!scratch.path("survived").exists());
}

#[test]
fn the_model_of_a_pattern_does_not_skip_spaces() {
    let scratch = Scratch::new();
    for alphabet in ["", "--alphabet 012"] {
        scratch.ok(&format!("query --regex '[0-2]+' {alphabet} -o digits.json"));
        assert_eq!(scratch.run_with_input("classify digits.json --format list", "12\n1 2\n").stdout, "1\n0\n");
    }
}

#[test]
fn a_nerode_diagram_keeps_the_order_and_split_of_its_alphabet() {
    let scratch = Scratch::new();
    scratch.ok("query --regex 'b+a' --alphabet ba -o nerode.dot -o model.json");
    assert_eq!(scratch.ok("convert nerode.dot"), scratch.ok("convert model.json"));
}
