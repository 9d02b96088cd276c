//! Drawings, read back from their geometry.

use std::collections::BTreeSet;

use dfalearn_core::{Alphabet, Dfa, Mealy, Model, ModelKind, Split, generate, rng};
use dfalearn_io::render::{Hide, drawing, transition_table};
use quick_xml::events::Event;
use regex::Regex;

use crate::model_transducer::{load_any, random_machine};
use crate::model_writer::{SPECIAL_NAMES, generate_dfa_over};
use dfalearn_testing::{alphabet, named_targets};

type Point = (f64, f64);

pub fn capture_groups(svg: &str, pattern: &str) -> Vec<Vec<String>> {
    let list_groups =
        |captures: regex::Captures<'_>| captures.iter().skip(1).flatten().map(|part| part.as_str().into()).collect();
    Regex::new(pattern).unwrap().captures_iter(svg).map(list_groups).collect()
}

fn extract_labels(dfa: &Dfa) -> Vec<String> {
    capture_groups(&drawing(dfa).unwrap(), "<text[^>]*>([^<]*)</text></g>").concat()
}

fn measure_distance(left: Point, right: Point) -> f64 {
    (left.0 - right.0).hypot(left.1 - right.1)
}

/// Points close together along a path of cubic curves.
fn sample_path(path: &str) -> Vec<Point> {
    let numbers: Vec<f64> = path[1..].split(['C', ',', ' ']).map(|number| number.parse().unwrap()).collect();
    let evaluate_curve = |curve: &[f64], t: f64| {
        let weights = [(1.0 - t).powi(3), 3.0 * t * (1.0 - t).powi(2), 3.0 * t * t * (1.0 - t), t.powi(3)];
        (0..4).fold((0.0, 0.0), |(x, y), i| (x + weights[i] * curve[2 * i], y + weights[i] * curve[2 * i + 1]))
    };
    numbers
        .windows(8)
        .step_by(6)
        .flat_map(|curve| (0..=40).map(move |step| evaluate_curve(curve, f64::from(step) / 40.0)))
        .collect()
}

/// Each arrow must run between the right circles, under its own label, and through no other circle.
pub fn assert_shows(dfa: &Dfa) {
    let svg = drawing(dfa).unwrap();
    let parse_number = |text: &String| text.parse::<f64>().unwrap();
    let circles = capture_groups(&svg, r#"<circle cx="([^"]*)" cy="([^"]*)" r="([^"]*)"[^>]*>\n<text[^>]*>(\d+)<"#);
    let states: Vec<(Point, usize)> = circles
        .iter()
        .map(|circle| ((parse_number(&circle[0]), parse_number(&circle[1])), circle[3].parse().unwrap()))
        .collect();
    for (circle, &(centre, state)) in circles.iter().zip(&states) {
        assert_eq!(
            parse_number(&circle[2]) < 19.0,
            dfa.accepting()[state],
            "only an accepting state has an inner ring"
        );
        assert!(states.iter().all(|other| other.1 == state || measure_distance(centre, other.0) > 45.0));
    }
    let find_state = |point| states.iter().find(|state| measure_distance(state.0, point) < 29.0).unwrap().1;
    let paths = capture_groups(&svg, r#"<path d="([^"]*)""#).concat();
    let labels = capture_groups(&svg, r#"<g><rect x="([^"]*)" y="([^"]*)" width="([^"]*)"[^>]*><text[^>]*>([^<]*)<"#);
    assert_eq!((find_state(*sample_path(&paths[0]).last().unwrap()), paths.len()), (0, labels.len() + 1));
    let mut drawn_edges = BTreeSet::new();
    for (path, label) in paths[1..].iter().zip(&labels) {
        let points = sample_path(path);
        let middle = (parse_number(&label[0]) + parse_number(&label[2]) / 2.0, parse_number(&label[1]) + 8.5);
        assert!(
            points.iter().any(|&point| measure_distance(point, middle) < parse_number(&label[2]) / 2.0 + 4.0),
            "{svg}"
        );
        assert!(
            points.iter().all(|&point| states.iter().all(|state| measure_distance(state.0, point) > 18.5)),
            "{svg}"
        );
        let (source, target) = (find_state(points[0]), find_state(points[points.len() - 1]));
        drawn_edges.extend(label[3].split(", ").map(|name| (source, name.to_owned(), target)));
    }
    let live = dfa.table().edges().filter(|&(_, target)| !dfa.is_dead(target));
    let named = live.map(|(edge, to)| (edge.source.index(), dfa.alphabet().name(edge.symbol).to_owned(), to.index()));
    assert_eq!(drawn_edges, named.collect());
}

#[test]
fn a_drawing_shows_exactly_its_automaton() {
    let rng = &mut rng::seeded(1);
    named_targets().iter().for_each(|(_, dfa)| assert_shows(dfa));
    for (states, symbols) in [(1, 1), (4, 3), (6, 3), (10, 2), (10, 3), (20, 2), (30, 2), (50, 2)] {
        assert_shows(&generate::random_dfa_exact(&alphabet(symbols), states, rng).unwrap());
    }
}

#[test]
fn labels_use_ranges_and_quote_what_could_mislead() {
    let draw_symbol_set = |names: Vec<String>, accepts: fn(usize) -> bool| {
        let next = |q, a| if q == 0 && accepts(a) { 1 } else { 2 };
        extract_labels(&Dfa::from_fn(Alphabet::new(names).unwrap(), 3, next, |q| q == 1).unwrap())
    };
    let split_characters = |text: &str| text.chars().map(String::from).collect();
    assert_eq!(draw_symbol_set(split_characters("0123456789_abcdefx"), |_| true), ["0-9, a-f, x, _"]);
    assert_eq!(draw_symbol_set((0..50).map(|number| number.to_string()).collect(), |a| a != 7), ["0-6, 8-49"]);
    assert_eq!(draw_symbol_set((' '..='~').map(String::from).collect(), |a| a != 2), ["any but \""]);
    assert_eq!(draw_symbol_set(["0-9", ",", " "].map(String::from).into(), |_| true), [r#""0-9", ",", " ""#]);
}

#[test]
fn symbols_stay_text() {
    let rng = &mut rng::seeded(2);
    let names = [SPECIAL_NAMES, &["<script>", "</text>", "\0", "\u{ffff}", "\n"]].concat();
    for _ in 0..40 {
        let svg = drawing(&generate_dfa_over(&names, Split::Unstated, rng)).unwrap();
        assert!(!svg.contains(['\0', '\u{ffff}']) && !svg.contains("NaN") && !svg.contains("<script"));
        let mut reader = quick_xml::Reader::from_str(&svg);
        while reader.read_event().unwrap() != Event::Eof {}
    }
}

#[test]
fn a_large_model_is_refused_with_a_pointer_to_dot() {
    assert!(drawing(&generate::counter(200).unwrap()).is_ok());
    let message = drawing(&generate::counter(201).unwrap()).unwrap_err().to_string();
    assert!(message.contains("201 states") && message.contains("200") && message.contains("DOT"), "{message}");
}

/// A login: a wrong order of commands is an error, and `quit` closes the connection for good.
fn build_login_machine() -> Model {
    let inputs = Alphabet::new(["user", "pass", "list", "get", "put", "stat", "quit"]).unwrap();
    let outputs = Alphabet::new(["ok", "error", "bye", "closed"]).unwrap();
    let step = |state, input| match (state, input) {
        (3, _) => (3, 3),
        (_, 6) => (3, 2),
        (0, 0) | (1, 1) => (state + 1, 0),
        (2, 2..) => (2, 0),
        _ => (state, 1),
    };
    Mealy::from_steps(inputs, outputs, 4, step).unwrap().into()
}

/// Each line of text, sorted, less the numbers of states.
fn list_lines(model: &Model, hide: Option<Hide>) -> Vec<String> {
    let svg = Regex::new("</?tspan[^>]*>").unwrap().replace_all(&draw_model(model, hide).unwrap(), "").into_owned();
    let mut lines = capture_groups(&svg, "<text[^>]*>([^<]*)</text>").concat();
    lines.retain(|line| line.parse::<usize>().is_err());
    lines.sort();
    lines
}

#[test]
fn a_drawing_joins_inputs_by_output_and_says_what_it_hides() {
    let count_lines = |lines: &[String], line: &str| lines.iter().filter(|other| *other == line).count();
    let all_lines = list_lines(&build_login_machine(), None);
    let counts = ["other / error", "other / ok", "user, pass / error", "quit / bye", "any / closed"]
        .map(|line| count_lines(&all_lines, line));
    assert_eq!(counts, [2, 1, 1, 3, 1], "{all_lines:?}");
    let caption = r#"A missing arrow leads to the sink 2, or is a loop with the output "error"."#;
    assert_eq!(
        list_lines(&build_login_machine(), Some(Hide::Both)),
        [caption, "list, get, put, stat / ok", "pass / ok", "user / ok"]
    );
    let [no_sink, no_loops] =
        [Hide::Sink, Hide::Loops].map(|hide| list_lines(&build_login_machine(), Some(hide)).concat());
    assert!(!no_sink.contains("bye") && no_sink.contains("/ error") && !no_sink.contains("other"), "{no_sink}");
    assert!(!no_loops.contains("/ error") && no_loops.contains("bye"), "{no_loops}");

    let moore = list_lines(&build_login_machine().into_kind(ModelKind::Moore).unwrap(), None);
    assert_eq!(["?", "ok", "error", "bye", "closed"].map(|line| count_lines(&moore, line)), [1, 2, 3, 1, 1]);
    let partial = load_any(r#"digraph { __start0 -> p; p -> q [label="a/x"] }"#).unwrap().model;
    assert_eq!(list_lines(&partial, None), ["A missing arrow is unknown.", "a / x"]);
}

#[test]
fn outputs_stay_text_and_any_machine_can_be_drawn() {
    let rng = &mut rng::seeded(3);
    let names = [SPECIAL_NAMES, &["<script>", "</text>", "\0", "\u{ffff}", "\n", "\x1b[2J"]].concat();
    for round in 0..48 {
        let model = random_machine(&names, [ModelKind::Mealy, ModelKind::Moore][round % 2], rng);
        let svg = draw_model(&model, Hide::ALL[..3].get(round / 2 % 4).copied()).unwrap();
        assert!(!svg.contains(['\0', '\u{ffff}', '\x1b']) && !svg.contains("NaN") && !svg.contains("<script"));
        let mut reader = quick_xml::Reader::from_str(&svg);
        while reader.read_event().unwrap() != Event::Eof {}
        assert!(!transition_table(&model).unwrap().contains(['\0', '\x1b']));
    }
}

#[test]
fn a_table_shows_outputs_and_what_is_unknown() {
    let format_table =
        |body: &str| transition_table(&load_any(&format!("digraph {{ __start0 -> p; {body} }}")).unwrap().model);
    let mealy = format_table(r#"p -> q [label="a/x"]; p -> p [label="b/long"]; q -> q [label="b/x"]"#);
    assert_eq!(mealy.unwrap(), "state      a    b\n0          1/x  0/long\n1          ?    1/x");
    let moore = format_table(r#"p [label="p|off"]; q [label="q|on"]; p -> q [label=a]"#);
    assert_eq!(moore.unwrap(), "state      a\n0  off     1\n1  on      ?");
    let long = "x".repeat(120);
    assert_eq!(format_table(&format!(r#"p -> p [label="a/{long}"]"#)).unwrap(), format!("0  -> 0   a / {long}"));
}

#[test]
fn a_state_with_many_predecessors_before_the_sink_is_hidden_with_it() {
    let get_caption = |steps: usize| {
        let step = |state: usize, input: usize| match state {
            _ if state >= steps => (steps + 1, 2 + state - steps),
            _ if input == 0 => ((state + 1) % steps, usize::from(state == 0)),
            _ => (steps, 0),
        };
        let model = Mealy::from_steps(alphabet(2), Alphabet::numbered(4).unwrap(), steps + 2, step).unwrap();
        list_lines(&model.into(), Some(Hide::Sink)).into_iter().find(|line| line.starts_with("A missing")).unwrap()
    };
    assert_eq!(get_caption(3), "A missing arrow leads to the sink 4.");
    assert_eq!(get_caption(4), "A missing arrow leads to the sink 2 or 4.");
}

fn draw_model(model: &Model, hide: Option<Hide>) -> dfalearn_core::Result<String> {
    let format = Some(dfalearn_io::ModelFormat::Svg);
    dfalearn_io::ModelWriter { format, hide, ..Default::default() }.text(model)
}
