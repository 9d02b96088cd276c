//! `dfalearn check`: exit status 0 means that something was shown.

use crate::common::Scratch;

const TURNSTILE: &str = r#"digraph { __start0 -> a; a -> b [label="coin/thanks"]; a -> a [label="push/locked"];
    b -> b [label="coin/thanks"]; b -> a [label="push/open"] }"#;

fn write_models() -> Scratch {
    let scratch = Scratch::new();
    scratch.write("turnstile.dot", TURNSTILE);
    scratch.write("partial.dot", TURNSTILE.replace(r#"b -> b [label="coin/thanks"];"#, ""));
    scratch.write("coin_only.dot", r#"digraph { __start0 -> a; a -> a [label="coin/thanks"] }"#);
    scratch
}

#[test]
fn a_model_with_unknown_transitions_or_missing_inputs_does_not_pass() {
    let scratch = write_models();
    for teacher in ["--target turnstile.dot", "--target turnstile.dot --black-box --extra-states 2 --tests 5"] {
        scratch.ok(&format!("check turnstile.dot {teacher}"));
        scratch.fails(&format!("check partial.dot {teacher}"), 2, &["\"coin coin\" is unknown"]);
        scratch.fails(&format!("check coin_only.dot {teacher}"), 2, &["the input \"push\", which the model lacks"]);
    }
    scratch.fails("check partial.dot --never coin/open", 2, &["nothing was shown"]);
    assert_eq!(scratch.run("check partial.dot --never push/open").status, 1);
}

#[test]
fn a_rule_does_not_pass_on_an_incomplete_model() {
    let scratch = write_models();
    scratch.run("query --target turnstile.dot --black-box --max-steps 500 -o stopped.json");
    scratch.fails("check stopped.json --never coin/open", 2, &["incomplete"]);
    assert_eq!(scratch.run("check stopped.json --never push/open").status, 1);
}

#[test]
fn vacuous_and_misspelt_rules_do_not_pass_but_unseen_outputs_do() {
    let scratch = write_models();
    scratch.fails("check turnstile.dot --never push/locked --before ''", 2, &["vacuous", "--before"]);
    scratch.fails("check turnstile.dot --never 'coin/(locked|opne)'", 2, &["\"opne\"", "\"open\""]);
    assert!(scratch.ok(r"check turnstile.dot --never '\S+/500'").contains("no output named \"500\""));
}

#[cfg(unix)]
#[test]
fn a_check_of_a_program_names_the_symbols_that_it_tried() {
    let scratch = Scratch::new();
    scratch.ok("query --regex a+ -o only_a.json");
    let command = "check only_a.json --accepts 'grep -Eqx [ab]+' --tests 20";
    let printed = scratch.ok(command);
    assert!(printed.contains("were tried: \"a\".") && printed.contains("--alphabet"), "{printed}");
    let outcome = scratch.run(&format!("{command} --alphabet ab"));
    assert!(outcome.status == 1 && outcome.stdout.contains("is \"b\""), "{outcome:?}");
}

#[test]
fn options_that_do_not_apply_are_errors() {
    let scratch = write_models();
    for option in ["--tests 5", "--alphabet ab", "--black-box", "--votes 3", "--query-timeout 1"] {
        scratch.fails(
            &format!("check turnstile.dot --never coin/open {option}"),
            2,
            &[option.split(' ').next().unwrap()],
        );
    }
    for option in ["--tests 5", "--cache c.jsonl", "--algorithm ttt", "--max-steps 5"] {
        scratch.fails(&format!("query --target turnstile.dot {option} --try"), 2, &["cannot be used with"]);
    }
    scratch.fails("query --regex a --format list", 2, &["--examples"]);
    scratch.fails("check turnstile.dot --target turnstile.dot --format list", 2, &["--examples"]);
}

#[test]
fn a_formula_is_checked_on_a_model_or_on_a_system() {
    let scratch = write_models();
    scratch.ok(r#"check turnstile.dot --ltl 'G("open" -> X(!"open" W "coin"))'"#);
    scratch.fails(r#"check partial.dot --ltl 'G !"coin/open"'"#, 2, &["\"coin coin\" is unknown"]);
    scratch.fails(r#"check --ltl 'F "open"'"#, 2, &["needs a model"]);
    for subject in ["turnstile.dot", "--target turnstile.dot --black-box", "coin_only.dot --target turnstile.dot"] {
        let outcome = scratch.run(&format!(r#"check {subject} --ltl 'F "coin"' --json"#));
        assert!(outcome.status == 1 && outcome.stdout.contains(r#""loop_length":1"#), "{outcome:?}");
    }
}

#[test]
fn a_generated_suite_is_scored_and_replayed() {
    let scratch = write_models();
    scratch.write("mutant.dot", TURNSTILE.replace("b -> a", "b -> b"));
    scratch.ok("generate tests turnstile.dot -o tests.jsonl");
    assert!(scratch.ok("score turnstile.dot tests.jsonl").starts_with("Accuracy: 1.0000"));
    assert!(scratch.ok("score mutant.dot tests.jsonl").starts_with("Accuracy: 0."));
    scratch.ok("check --replay tests.jsonl --target turnstile.dot");
    let outcome = scratch.run("check --replay tests.jsonl --target mutant.dot");
    assert!(outcome.status == 1 && outcome.stdout.contains("expects \"locked\""), "{outcome:?}");
    scratch.fails("generate tests partial.dot", 2, &["needs a complete model"]);
}
