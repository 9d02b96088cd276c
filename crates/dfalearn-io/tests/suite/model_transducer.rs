//! Files of Mealy and Moore machines.

use dfalearn_core::rng::{self, Rng};
use dfalearn_core::{Alphabet, Control, Mealy, Model, ModelKind, Moore, Result, StateId, Symbol};
use dfalearn_io::{Input, LoadedModel, ModelFormat, ModelReader, ModelWriter};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use crate::model_writer::SPECIAL_NAMES;
use dfalearn_testing::{assert_refused, words_up_to};

/// The fixtures are never to be edited: every release must open them.
const MEALY: &str = include_str!("../fixtures/mealy-version-1.json");
const MOORE: &str = include_str!("../fixtures/moore-version-1.json");

pub fn load_any(text: &str) -> Result<LoadedModel<Model>> {
    load_as(None, text)
}

fn load_as(kind: Option<ModelKind>, text: &str) -> Result<LoadedModel<Model>> {
    ModelReader { kind, ..ModelReader::default() }.parse_any(Input::new("model", text.as_bytes()), &Control::new())
}

fn build_graph(body: &str) -> String {
    format!("digraph {{ __start0 [label=\"\" shape=none]; __start0 -> p\n{body} }}")
}

/// A minimal machine over a few of `names`. Half of them have unknown transitions and outputs.
pub fn random_machine(names: &[&str], kind: ModelKind, rng: &mut Rng) -> Model {
    let mut random_alphabet = |extra: &[&'static str]| {
        let mut names = [names, extra].concat();
        names.shuffle(rng);
        names.truncate(rng.random_range(1..5));
        Alphabet::of_outputs(names).unwrap()
    };
    let (inputs, names) = (random_alphabet(&[]), random_alphabet(&["", "?", "&#63;"]));
    let (states, known) = (rng.random_range(1..6), *[1.0, 0.7].choose(rng).unwrap());
    let mut random_index = |end: usize| rng.random_bool(known).then(|| rng.random_range(0..end));
    let targets: Vec<_> = (0..states * inputs.len()).map(|_| random_index(states).map(StateId::new)).collect();
    let count = if kind == ModelKind::Mealy { targets.len() } else { states };
    let outputs = (0..count).map(|_| random_index(names.len()).map(Symbol::new)).collect();
    match kind {
        ModelKind::Mealy => Mealy::partial(inputs, names, states, &targets, outputs).unwrap().minimize().into(),
        _ => Moore::partial(inputs, names, states, &targets, outputs).unwrap().minimize().into(),
    }
}

/// Asserts that `read` and `original` give the same outputs on every short word.
#[track_caller]
pub fn assert_equivalent_outputs(read: &Model, original: &Model, text: &str) {
    assert_eq!((read.kind(), read.state_count()), (original.kind(), original.state_count()), "{text}");
    for word in words_up_to(original.alphabet().len(), 4) {
        let inputs = original.alphabet().decode(&word);
        assert_eq!(read.respond(&inputs), original.respond(&inputs), "{inputs:?} in {text}");
    }
}

#[track_caller]
fn assert_responds(text: &str, inputs: &[&str], outputs: &[&str]) {
    let model = load_any(text).unwrap().model;
    assert_eq!(model.respond(inputs).iter().map(|output| output.unwrap_or("?")).collect::<Vec<_>>(), outputs);
}

#[test]
fn version_1_opens_and_is_written_back_unchanged() {
    assert_responds(MEALY, &["push", "kick", "coin", "push"], &["locked", "", "thanks", "open"]);
    assert_responds(MEALY, &["coin", "kick", "coin"], &["thanks", "?", "?"]);
    assert_responds(MOORE, &["a", "a", "b", "a"], &["?", "green", "?", "red", "red"]);
    assert_responds(MOORE, &["a", "b", "b"], &["?", "green", "?", "?"]);
    for text in [MEALY, MOORE] {
        let LoadedModel { model, is_incomplete, .. } = load_any(text).unwrap();
        assert_eq!(ModelWriter { is_incomplete, ..ModelWriter::default() }.text(&model).unwrap(), text);
    }
    assert_responds(&MEALY.replace(r#""initial": 0"#, r#""initial": 1"#), &["push"], &["open"]);
}

#[test]
fn bad_model_files_are_refused_with_the_reason() {
    for (text, valid, invalid, reason) in [
        (MEALY, "[0,2,null]", "[0,4,null]", "output 4"),
        (MEALY, "[1,0,null]", "[1,2,null]", "only 2 states"),
        (MEALY, "[1,0,null]", "[1,0,4294967295]", "out of range"),
        (MEALY, "[[0,1,3],[0,2,null]]", "[[0,1],[3,0],[2,null]]", "a row for each state"),
        (MEALY, "[[0,1,3],[0,2,null]]", "[[0,1],[0,2]]", "does not fit"),
        (MEALY, r#""initial": 0"#, r#""initial": 2"#, "initial state 2"),
        (MEALY, r#""outputs""#, r#""output""#, "missing field `outputs`"),
        (MEALY, "locked", "open", "twice"),
        (MEALY, "mealy", "moore", "model:6:"),
        (MOORE, "[null,1,0]", "[null,1]", "does not fit"),
        (MOORE, "moore", "mealy", "model:8:"),
    ] {
        assert!(text.contains(valid));
        assert_refused(load_any(&text.replace(valid, invalid)), reason);
    }
}

#[test]
fn every_format_keeps_the_behaviour_and_what_is_unknown() {
    let rng = &mut rng::seeded(1);
    let names = [SPECIAL_NAMES, &["ε", "\n", "\0", "/", " / ", "|", "a /", "{", "x -> y"]].concat();
    for round in 0..500 {
        let model = random_machine(&names, [ModelKind::Mealy, ModelKind::Moore][round % 2], rng);
        assert_eq!(load_any(&ModelFormat::Json.text(&model).unwrap()).unwrap().model, model);
        for format in [ModelFormat::Dot, ModelFormat::LearnLib] {
            let text = format.text(&model).unwrap();
            assert_equivalent_outputs(
                &load_any(&text).unwrap_or_else(|error| panic!("{error}\n{text}")).model,
                &model,
                &text,
            );
        }
    }
}

#[test]
fn damaged_files_never_panic() {
    let rng = &mut rng::seeded(2);
    let special_characters: Vec<char> = "\"\\<>{}[]|/&;,=90é\n ".chars().collect();
    let mut refused = 0;
    for round in 0..3000 {
        let model = random_machine(SPECIAL_NAMES, [ModelKind::Mealy, ModelKind::Moore][round % 2], rng);
        let text = [ModelFormat::Json, ModelFormat::Dot, ModelFormat::LearnLib][round % 3].text(&model).unwrap();
        // Without this key, it is another tool's file.
        let mut text: Vec<char> = text.replacen("dfalearn_split", "split", round % 5 % 2).chars().collect();
        let at = rng.random_range(0..text.len());
        text[at] = *special_characters.choose(rng).unwrap();
        refused += usize::from(load_any(&String::from_iter(text)).is_err());
    }
    assert!(refused > 1000, "{refused}");
}

#[test]
fn mealy_machines_are_read_in_every_dialect() {
    for body in [
        r#"p -> q [label="a/x"]; p -> p [label="b/y"]; q -> q [label="a/y"]; q -> q [label="b/y"]"#,
        r#"p -> q [label=" a / x "]; p -> q [label=" a / x "]; p -> p [label="b / y"]; q -> q [label="a, b / y"]"#,
        r#"p -> q [label="a/x"]; p -> p [label="b/y"]; q -> q [label="a/y, b/y"]"#,
        r#"p -> q [label="a/x"]; p -> p [label="b/y"]; q -> q [label="a/y\nb/y"]"#,
        "p -> q [label=<a<br />x>]; p -> p [label=<b<br />y>]; q -> q [label=<a | b<br />y>]",
        "p -> q [label=<<table><tr><td>a</td><td>/</td><td>x</td></tr></table>>]; p -> p [label=<b/y>]
         q -> q [label=<<table><tr><td>a/y</td></tr><tr><td>b/y</td></tr></table>>]",
    ] {
        // Only a hand-written graph, which has no `__start0`, lists transitions in a quoted label.
        let text = if body.contains('<') { build_graph(body) } else { build_graph(body).replace("__start0", "start") };
        assert_responds(&text, &["b", "a", "a", "b"], &["y", "x", "y", "y"]);
    }
    for (label, input, output) in [
        (r#""ACK(V,V,0) / Pub(a/b,c)""#, "ACK(V,V,0)", "Pub(a/b,c)"),
        (r#""GET /a / text/html""#, "GET /a", "text/html"),
        (r#""a/X|Y, Z""#, "a", "X|Y, Z"),
        (r#""a/""#, "a", ""),
        ("<Hello<br />Certificate / Done>", "Hello", "Certificate / Done"),
    ] {
        assert_responds(&build_graph(&format!("p -> p [label={label}]")), &[input], &[output]);
    }
    assert_responds(r#"digraph { __start0 -> p [label="a/z"]; p -> p [label="a/x"] }"#, &["a"], &["x"]);
}

#[test]
fn aalpy_and_learnlib_labels_are_one_verbatim_transition() {
    for (label, input, output) in [
        ("SYN,ACK/RST", "SYN,ACK", "RST"),
        ("SYN,ACK / RST", "SYN,ACK", "RST"),
        ("SYN/SYN,ACK", "SYN", "SYN,ACK"),
        ("(1, 2)/a, b", "(1, 2)", "a, b"),
        ("b/x/y, z/w", "b", "x/y, z/w"),
        (r"a/b'250 ok\r\n'", "a", r"b'250 ok\r\n'"),
        (r"a\l/b'\\n'", r"a\l", r"b'\\n'"),
        ("a/&lt;p&gt; ", "a", "&lt;p&gt; "),
    ] {
        // The reading must not depend on whether the machine is complete.
        for other_edge in ["q -> q", "p -> p"] {
            let other_label = if label.contains(" / ") { "FIN / none" } else { "FIN/none" };
            let text = build_graph(&format!(r#"p -> q [label="{label}"]; {other_edge} [label="{other_label}"]"#));
            assert_responds(&text, &[input], &[output]);
            assert_eq!(load_any(&text).unwrap().model.alphabet().len(), 2, "{text}");
        }
    }
    let learnlib = build_graph(r#"p -> p [label="a / C:\\new \"x\""]"#).replace("digraph", "digraph g");
    assert_responds(&learnlib, &["a"], &[r#"C:\new "x""#]);
    assert_responds(&build_graph(r#"p [label="p|b'\r\n'"]; p -> p [label="a,b"]"#), &["a,b"], &[r"b'\r\n'"; 2]);
}

#[test]
fn moore_machines_are_read_in_every_dialect() {
    for states in [
        r#"p [label="p|off", shape=record]; q [label="q|a/b|c", shape=record]"#,
        r#"p [label="{ p | off }", shape=record]; q [label="{ q | a/b|c }", shape=doublecircle]"#,
        r#"p [label="0 / off"]; q [label="1 / a/b|c"]; title [shape=none, label="Lamp"]"#,
    ] {
        assert_responds(
            &build_graph(&format!("{states}; p -> q [label=ε]; q -> p [label=ε]")),
            &["ε", "ε"],
            &["off", "a/b|c", "off"],
        );
    }
}

#[test]
fn a_dfa_whose_symbols_hold_slashes_is_never_silently_a_mealy_machine() {
    let complete = r#"p -> q [label="a/x"]; p -> p [label="b/y"]; q -> p [label="a/x"]; q -> q [label="b/y"]"#;
    let partial = r#"p -> q [label="a/x"]; q -> q [label="a/y"]"#;
    for (body, kind) in [
        (format!("q [shape=doublecircle]; {complete}"), Some(ModelKind::Dfa)),
        (complete.to_owned(), Some(ModelKind::Mealy)),
        (format!("q [shape=doublecircle]; {partial}"), None),
    ] {
        match load_any(&build_graph(&body)) {
            Ok(loaded) => {
                assert!(Some(loaded.model.kind()) == kind && loaded.notes[0].to_string().contains("kind="), "{body}")
            }
            Err(error) => assert!(kind.is_none() && error.to_string().contains("kind="), "{error}"),
        }
        let [dfa, mealy] =
            [ModelKind::Dfa, ModelKind::Mealy].map(|kind| load_as(Some(kind), &build_graph(&body)).unwrap().model);
        assert!(dfa.alphabet().symbol("a/x").is_some());
        assert_eq!(mealy.respond(["a"]), [Some("x")]);
    }
    let both = build_graph(r#"p [label="p|x"]; p -> p [label="a/y"]"#);
    assert_refused(load_any(&both), r#"kind="mealy" or kind="moore""#);
    assert_eq!(load_as(Some(ModelKind::Moore), &both).unwrap().model.respond(["a/y"]), [Some("x"); 2]);
}

#[test]
fn an_invalid_machine_is_refused_at_its_line_and_a_partial_one_has_a_note() {
    for (body, reason) in [
        ("p -> p [label=\"a/x\"]\np -> q [label=\"a/x\"]", "model:3: the state \"p\" has two transitions on \"a\""),
        ("p -> p [label=\"a/x\"]\np -> p [label=\"a/y\"]", "model:3: the state \"p\" has two transitions on \"a\""),
        ("p -> p [label=\"a/x\"]\np -> p [label=b]", "model:3: in a Mealy machine"),
        ("p -> p [label=\"a/x\"]\np -> p [label=\"/x\"]", "model:3: in a Mealy machine"),
        ("p [label=\"p|x\"]; p -> q [label=a]", "the state \"q\" has no output"),
        ("__start0 -> q; p -> q [label=\"a/x\"]", "initial"),
        ("p -> p [label=\"a/x:0.5\"]", "sum to 0.5"),
    ] {
        assert_refused(load_any(&build_graph(body)), reason);
    }
    let sparse: String = (0..5000).map(|at| format!("{at} -> {at} [label=\"{at}/x\"]\n")).collect();
    assert_refused(load_any(&build_graph(&sparse)), "too many transitions");
    let notes =
        load_any(&build_graph(r#"p -> q [label="a/x"]; p -> p [label="b/y"]; q -> q [label="a/y"]"#)).unwrap().notes;
    assert!(notes[0].to_string().contains("1 transition"), "{notes:?}");
}
