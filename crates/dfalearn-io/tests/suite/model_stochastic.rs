//! The files of stochastic Mealy machines, and of machines with minority outputs.

use dfalearn_core::{Control, Model, ModelKind, Result, StochasticMealy};
use dfalearn_io::{Input, ModelFormat, ModelReader};
use dfalearn_testing::assert_refused;
use dfalearn_testing::stochastic::{build_lossy_queue, compute_total_variation};

const LINK: &str = r#"{"format": "dfalearn", "version": 1, "kind": "stochastic-mealy",
    "alphabet": ["send"], "output_alphabet": ["ack", "lost"], "initial": 0,
    "transitions": [[[{"output": 0, "target": 0, "count": 90, "probability": 0.9},
                      {"output": 1, "target": 0, "count": 10, "probability": 0.1}]]]}"#;

fn parse_model(text: &str, kind: Option<ModelKind>) -> Result<Model> {
    Ok(ModelReader { kind, ..Default::default() }
        .parse_any(Input::new("model", text.as_bytes()), &Control::new())?
        .model)
}

fn parse_dot(statements: &str, kind: Option<ModelKind>) -> Result<StochasticMealy> {
    parse_model(&format!("digraph g {{\n{statements}\n__start0 [label=\"\", shape=none];\n__start0 -> p;\n}}"), kind)?
        .try_into()
}

#[test]
fn json_and_dot_are_read_back() {
    let queue = build_lossy_queue();
    assert_eq!(parse_model(&ModelFormat::Json.text(&queue).unwrap(), None).unwrap(), queue.clone().into());
    let from_dot = parse_model(&ModelFormat::Dot.text(&queue).unwrap(), None).unwrap();
    assert_eq!(compute_total_variation(&queue, (&from_dot).try_into().unwrap()), 0.0);
    let odd_names = parse_model(&LINK.replace("send", "GET /a:0.5").replace("lost", r#"x/\"y\":1"#), None).unwrap();
    let from_dot: StochasticMealy =
        parse_model(&ModelFormat::Dot.text(&odd_names).unwrap(), None).unwrap().try_into().unwrap();
    assert_eq!(from_dot.compute_probability([("GET /a:0.5", r#"x/"y":1"#)]), 0.1);
}

#[test]
fn the_three_dialects_of_aalpy_are_read() {
    let mdp = r#"p [label="idle"]; q [label="busy"]; p -> q [label="go:0.25"]; p -> p [label="go:0.75"]; q -> p [label="go:1"];"#;
    let mealy = r#"p -> q [label="go/busy:0.25"]; p -> p [label="go/idle:0.75"]; q -> p [label="go/idle:1.0"];"#;
    let nondeterministic = r#"p -> q [label="go/busy"]; p -> p [label="go/idle"]; q -> p [label="go/idle"];"#;
    for (statements, kind, expected) in
        [(mdp, None, 0.25), (mealy, None, 0.25), (nondeterministic, Some(ModelKind::StochasticMealy), 0.5)]
    {
        assert_eq!(
            parse_dot(statements, kind).unwrap().compute_probability([("go", "busy"), ("go", "idle")]),
            expected
        );
    }
    assert_refused(parse_dot(nondeterministic, None), "stochastic-mealy");
    assert_refused(parse_dot(&mdp.replace("busy", "idle"), None), "the output must determine the target");
    assert_refused(parse_dot(&mealy.replace("0.75", "0.5"), None), "sum to 0.75");
}

#[test]
fn an_invalid_model_file_is_refused() {
    for (old, new, reason) in [
        (r#""output": 1"#, r#""output": 0"#, "twice"),
        (r#""output": 1"#, r#""output": 2"#, "only 2 are named"),
        (r#""target": 0"#, r#""target": 1"#, "only 1 states"),
        ("0.9", "0.5", "differ from those of its counts"),
        (r#"["send"]"#, r#"["send", "close"]"#, "each of the 2 inputs"),
        (r#""initial": 0"#, r#""initial": 1"#, "initial"),
    ] {
        assert_refused(parse_model(&LINK.replace(old, new), None), reason);
    }
}

#[test]
fn prism_has_a_command_for_each_transition_and_distinct_identifiers() {
    let text = ModelFormat::Prism
        .text(&parse_model(&LINK.replace("ack", "a b").replace("lost", "a-b"), None).unwrap())
        .unwrap();
    assert!(
        text.contains("[in_send] state=0 -> 0.9 : (state'=0) & (output'=0) + 0.1 : (state'=0) & (output'=1);"),
        "{text}"
    );
    assert!(text.ends_with("label \"out_a_b\" = output=0;\nlabel \"out_a_b_1\" = output=1;\n"), "{text}");
    assert_refused(ModelFormat::Prism.text(&dfalearn_core::generate::counter(2).unwrap()), "this is a DFA");
}

#[test]
fn minority_outputs_follow_their_states_into_files_and_drawings() {
    let file = r#"{"format": "dfalearn", "version": 1, "kind": "mealy", "alphabet": ["a"], "output_alphabet": ["x", "y"],
        "initial": 1, "transitions": [[1], [0]], "outputs": [[0], [1]],
        "observations": {"output_alphabet": ["glitch", "rare", "x", "y"], "transitions": [
            [[{"output": 2, "target": 1, "count": 9}, {"output": 0, "target": 1, "count": 1, "noise": true}]],
            [[{"output": 3, "target": 0, "count": 98}, {"output": 1, "target": 1, "count": 2}]]]}}"#;
    let model = parse_model(file, None).unwrap();
    let saved = parse_model(&ModelFormat::Json.text(&model).unwrap(), None).unwrap();
    assert_eq!(saved.branches(), model.branches());
    let stochastic: StochasticMealy = saved.into_kind(ModelKind::StochasticMealy).unwrap().try_into().unwrap();
    assert_eq!(stochastic.compute_probability([("a", "rare"), ("a", "y")]), 0.02 * 0.98);
    assert!(ModelFormat::Svg.text(&model).unwrap().contains("rare (2.0%)"));
}
