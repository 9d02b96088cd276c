//! `convert` and `diff`.

use serde_json::json;

use crate::common::Scratch;

const NO_START: &str = "digraph { q [shape=doublecircle]; p -> q [label=a]; p -> p [label=\"a,b\"] }";

#[test]
fn a_model_is_preserved_by_a_chain_of_formats() {
    let scratch = Scratch::new();
    scratch.ok("generate random --states 12 -o a.json");
    for step in ["a.json -o b.DOT", "b.DOT -o c.jff", "c.jff -o d.txt --to att", "d.txt -o e.json -o e.svg"] {
        scratch.ok(&format!("convert {step}"));
    }
    assert_eq!(scratch.read("e.json"), scratch.read("a.json"));
    assert!(scratch.read("e.svg").starts_with("<svg"));
    assert_eq!(scratch.ok("diff b.DOT d.txt"), "Equivalent\n");
    assert_eq!(scratch.run_with_input("convert -", scratch.read("c.jff")).stdout, scratch.read("a.json"));
    scratch.fails("convert e.svg", 2, &["e.svg", "drawing"]);
}

#[test]
fn convert_takes_a_start_and_reports_its_result() {
    let scratch = Scratch::new();
    scratch.write("g.gv", NO_START);
    scratch.fails("convert g.gv", 2, &["g.gv", "--initial"]);
    let outcome = scratch.run("convert g.gv --initial p --to regex");
    assert_eq!(outcome.stdout, "[ab]*a\n");
    assert!(outcome.stderr.contains("NFA") && outcome.stderr.contains("list of symbols"), "{outcome:?}");
    assert_eq!(
        scratch.json("convert g.gv --initial p --to regex"),
        json!({"states": 2, "symbols": 2, "regex": "[ab]*a"})
    );
    assert_eq!(scratch.json("convert g.gv --initial p")["transitions"], json!([[1, 0], [1, 0]]));
}

#[test]
fn a_refused_output_leaves_the_old_file() {
    let scratch = Scratch::new();
    scratch.ok("generate random --states 500 -o big.json");
    for (name, reason) in [("old.svg", "DOT"), ("old.regex", "too many"), ("old.png", "no model format")] {
        scratch.write(name, "old");
        scratch.fails(&format!("convert big.json -o {name}"), 2, &[name, reason]);
        assert_eq!(scratch.read(name), "old");
    }
}

#[test]
fn diff_works_across_alphabets_and_formats() {
    let scratch = Scratch::new();
    scratch.write("g.gv", NO_START);
    scratch.write("h.att", "0 1 c\n0 1 a\n1\n");
    let outcome = scratch.run("diff g.gv h.att --initial p --count 2 --json");
    let differences = json!([{"word": ["c"], "accepted_by": "second"}, {"word": ["a", "a"], "accepted_by": "first"}]);
    assert_eq!(outcome.status, 1);
    assert_eq!(outcome.stdout.trim(), json!({"equivalent": false, "differences": differences}).to_string());
}

#[test]
fn convert_keeps_the_mark_of_a_stopped_learner() {
    let scratch = Scratch::new();
    let complete_model = scratch.ok("generate tomita 4");
    scratch.write("stopped.json", complete_model.replacen("\n", "\n \"guarantee\": \"incomplete\",\n", 1));
    scratch.ok("convert stopped.json -o same.json");
    assert_eq!(scratch.read("same.json"), scratch.read("stopped.json"));
    assert_eq!(scratch.json("convert stopped.json --kind moore")["guarantee"], "incomplete");
}

const TURNSTILE: &str = r#"digraph { __start0 -> shut; shut -> paid [label="coin/thanks"]; shut -> shut [label="push/locked"]
    paid -> paid [label="coin/thanks"]; paid -> shut [label="push/open"] }"#;

#[test]
fn convert_changes_the_kind_and_other_formats_refuse_outputs() {
    let scratch = Scratch::new();
    scratch.write("t.dot", TURNSTILE);
    assert_eq!(scratch.json("convert t.dot --kind moore -o moore.dot"), json!({"states": 4, "symbols": 2}));
    assert_eq!(scratch.ok("convert moore.dot --kind mealy"), scratch.ok("convert t.dot"));
    for format in ["regex", "att", "jff"] {
        scratch.fails(&format!("convert t.dot -o t.{format}"), 2, &["for DFAs", "Mealy machine"]);
    }
    assert!(!scratch.path("t.att.syms").exists());
    scratch.fails("convert moore.dot --kind dfa", 2, &["moore.dot", "Moore machine"]);
}

#[test]
fn each_command_that_draws_can_hide_loops_and_other_files_stay_whole() {
    let scratch = Scratch::new();
    scratch.ok("generate tomita 4 -o t.json");
    scratch.write("words.csv", "word,label\n,1\nb,1\nbb,1\na,0\nab,0\nba,0\n");
    for command in ["convert t.json", "generate tomita 4", "query --target t.json", "learn words.csv"] {
        scratch.ok(&format!("{command} -o whole.svg -o whole.dot"));
        scratch.ok(&format!("{command} -o less.svg -o less.dot --hide loops"));
        let arrows = |name| scratch.read(name).matches("<path").count();
        assert!(arrows("less.svg") < arrows("whole.svg"), "{command}");
        assert_eq!(scratch.read("less.dot"), scratch.read("whole.dot"));
    }
}
