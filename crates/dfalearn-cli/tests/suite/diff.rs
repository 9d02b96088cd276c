//! `diff` of two logs, and its drawings.

use crate::common::Scratch;

#[test]
fn two_raw_logs_are_read_alike_and_their_change_is_drawn() {
    let scratch = Scratch::new();
    for (name, failure_count) in [("app.log.1", 2), ("app", 30)] {
        let format_case = |case: usize| {
            let outcome = if case < failure_count { "Refused" } else { "Served" };
            ["Accepted", outcome, "Closed"]
                .map(|verb| format!("2025-01-01T10:00:{case:02}Z INFO {verb} request {case}\n"))
                .concat()
        };
        scratch.write(name, String::from_iter((0..50).map(format_case)));
    }
    let outcome = scratch.run("diff app.log.1 app -o changes.svg");
    let expected = r#""Refused request <*>" after "Accepted request <*>" (state 1): frequency 4.0% → 60.0%"#;
    assert!(outcome.status == 1 && outcome.stdout.contains(expected), "{outcome:?}");
    assert!(scratch.read("changes.svg").contains("96.0% → 40.0%"));
    assert_eq!(scratch.json("diff app app")["change_count"], 0);
    scratch.fails("diff app app -o changes.dot", 2, &[".svg or .html"]);
    scratch.fails("diff app app --initial 1", 2, &["--initial", "two logs"]);
}

#[test]
fn two_mealy_machines_are_drawn_as_one() {
    let scratch = Scratch::new();
    for (name, output) in [("old.dot", "denied"), ("new.dot", "secret")] {
        let edges = format!(
            r#"p -> q [label="login/ok"]; p -> p [label="get/denied"]; q -> r [label="login/bye"];
            q -> q [label="get/secret"]; r -> r [label="login/no"]; r -> r [label="get/{output}"]"#
        );
        scratch.write(name, format!("digraph {{ __start0 -> p; {edges} }}"));
    }
    assert_eq!(scratch.run("diff old.dot new.dot -o both.svg").status, 1);
    let svg = scratch.read("both.svg");
    assert!(
        svg.contains("denied ≠ secret") && svg.contains("/ bye") && svg.matches(r##"stroke="#c81e1e""##).count() == 1,
        "{svg}"
    );
}
