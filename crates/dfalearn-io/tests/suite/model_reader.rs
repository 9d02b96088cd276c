//! Automata as other tools and people write them.

use std::collections::BTreeSet;

use dfalearn_core::{Control, Dfa, ModelKind, rng};
use dfalearn_io::{Input, ModelFormat, ModelReader, ZeroLabel};
use rand::RngExt;

use crate::model_writer::{assert_refused, load};
use dfalearn_testing::words_up_to;

/// Compares with the `regex` crate on every short word. Symbols are written end to end.
#[track_caller]
fn assert_language(dfa: &Dfa, names: &[&str], pattern: &str) {
    assert_eq!(dfa.alphabet().names(), names);
    let expected = regex::Regex::new(&format!("^(?:{pattern})$")).unwrap();
    for word in words_up_to(names.len(), 5) {
        let text = dfa.alphabet().decode(&word).concat();
        assert_eq!(dfa.accepts(&word), expected.is_match(&text), "{text:?}");
    }
}

#[track_caller]
fn assert_reads(text: &str, names: &[&str], pattern: &str) {
    assert_language(&load(text).unwrap(), names, pattern);
}

fn read_with(reader: ModelReader, text: &str) -> dfalearn_core::Result<Dfa> {
    Ok(reader.parse(Input::new("model", text.as_bytes()), &Control::new())?.model)
}

fn format_informal_dot(body: &str) -> String {
    format!("digraph {{ s [shape=point]; s -> p; q [shape=doublecircle]\n{body} }}")
}

fn format_aalpy_dot(body: &str) -> String {
    format!("digraph {{ __start0 [label=\"\" shape=none]; __start0 -> p; q [shape=doublecircle]\n{body} }}")
}

fn build_jflap(kind: &str, transitions: &[(u8, &str, u8)]) -> String {
    let transition = |(from, read, to): &(u8, &str, u8)| {
        format!("<transition><from>{from}</from><to>{to}</to><read>{read}</read></transition>\n")
    };
    format!(
        "<?xml version=\"1.0\"?><!--Created with JFLAP--><structure>&#13;\n<type>{kind}</type><automaton>\
         <state id=\"5\" name=\"q0\"><x>1.0</x><label>final</label><initial/></state>\
         <state id=\"7\" name=\"q1\"><final/></state>\n{}<note><text>x</text></note></automaton></structure>",
        transitions.iter().map(transition).collect::<String>()
    )
}

#[test]
fn each_dot_dialect_marks_its_start_and_accepting_states() {
    for text in [
        &format_aalpy_dot("p -> q [label=a]; q -> q [label=\"b\"]"),
        r#"digraph g { 1 [shape="doubleoctagon" label="n1"]; 0 -> 1 [label="a"] 1 -> 1 [label="b"]; __start0 -> 0 }"#,
        r#"digraph { fake [style=invisible] "(0, 1)" [root=true] t [shape=doublecircle]
           fake -> "(0, 1)" [style=bold] "(0, 1)" -> t [label=a] t -> t [label=b] }"#,
        "digraph DFA { 0 [label=\"root\" shape=box]; I -> 0; 0 [label=\"0 #9 fin: 0:3 , 1:1 , \n path: 1:5 , \"];
           0 -> 1 [label=\"a \"]; 1 [label=\"1 #5 fin: 1:5 , \n path: 0:9 , \"]; 1 -> 1 [label=\"b \n12\"]; }",
        "/* c */ STRICT DiGraph \"x\" { rankdir=LR; NODE [shape=none] \"\"; node [shape=doublecircle] q; node [shape=circle]
           \"\" -> p; p:e -> q:w:n [color=red][label=<<b>a</b>>] // c\n# c\n edge [label=\"\" + \"b\"] q -> q }",
        "digraph { subgraph cluster { node [peripheries=2]; q } start -> p; q -> p [label=a dir=back]
           p -> q [style=invis]; q -> {q} [label=\"\\\nb\"] }",
    ] {
        assert_reads(text, &["a", "b"], "ab*");
    }
    assert_reads(&format_informal_dot("p -> {m; {n}} -> q [label=a]; m, n -> q [label=b]"), &["a", "b"], "a[ab]");
}

#[test]
fn a_comma_separates_symbols_only_in_a_list() {
    assert_reads(&format_informal_dot(r#"p -> q [label="a, b\nc"]"#), &["a", "b", "c"], "[abc]");
    assert_reads(&format_informal_dot(r#"p -> q [label="ACK(V,V,0),x"]"#), &["ACK(V,V,0)", "x"], r"ACK\(V,V,0\)|x");
    assert_reads(&format_informal_dot(r#"p -> q [label=","]; q -> q [label="(,a"]"#), &["(", ",", "a"], r",[(a]*");
    assert_reads(&format_aalpy_dot(r#"p -> q [label="a,b"]; q -> q [label="a,b"]"#), &["a,b"], "(a,b)+");
    let flags = format_aalpy_dot(r#"p -> q [label=a]; p -> p [label=b]; q -> q [label="a,b"]"#);
    assert_reads(&flags, &["a", "a,b", "b"], "b*a(a,b)*");
    assert_reads(
        &format_aalpy_dot(r#"p -> q [label="a:b"]; q -> q [label="c\n:&lt;"]"#),
        &["a:b", r"c\n:&lt;"],
        r"a:b(c\\n:&lt;)*",
    );
    assert_reads(
        &format_aalpy_dot(r#"p -> q [label="GET /a"]; q -> q [label="GET /b"]"#),
        &["GET /a", "GET /b"],
        "GET /a(GET /b)*",
    );
}

#[test]
fn flexfringe_symbols_keep_their_spaces_and_numbers() {
    let graph = |totals: &str, first: &str, second: &str| {
        format!(
            "digraph DFA {{ I -> 0; 0 [label=\"0 #4 fin: 1:1 , \n path: 1:3 , {totals}\"]; 1 [label=\"1 #3 fin: \n path: 1:3 , {totals}\"]
             0 -> 1 [label=\"{first}\"]; 1 -> 0 [label=\"{second}\"] }}"
        )
    };
    assert_reads(&graph("\n3 1", "Create Order 3 ", "Step 2 3 "), &["Create Order", "Step 2"], "(Create OrderStep 2)*");
    assert_reads(&graph("", "Step 1 ", "Step 2 "), &["Step 1", "Step 2"], "(Step 1Step 2)*");
    assert_refused(&graph("", r"a \nx >= 5", "b "), &["guards", "\"a\""]);
}

#[test]
fn timers_and_flexfringe_probabilities_are_refused() {
    assert_refused(&format_aalpy_dot(r#"p [timers="t=5"]; p -> q [label="to[t] / expired"]"#), &["model:2:", "timers"]);
    assert_refused(&format_aalpy_dot(r#"p -> p [label="a / x" resets="t"]"#), &["timers"]);
    assert_refused(&format_aalpy_dot("p -> q [label=a modality=MAY]"), &["modal"]);
    assert_reads(&format_aalpy_dot(r#"p [timers=""]; p -> q [label=a]"#), &["a"], "a");
    let probabilities = r#"{"types": ["1"], "alphabet": ["a"], "edges": [{"source": "0", "target": "0", "name": "a"}],
        "nodes": [{"id": 0, "data": {"trans_probs": {"a": "0.75"}, "final_prob": "0.25"}}]}"#;
    assert_refused(probabilities, &["probabilities"]);
}

#[test]
fn a_reader_option_that_does_not_apply_is_an_error() {
    let reader = ModelReader { zero: Some(ZeroLabel::Symbol), ..ModelReader::default() };
    let own_files = [ModelFormat::Json, ModelFormat::Dot, ModelFormat::Jflap]
        .map(|format| format.text(&load("0 1 a\n1\n").unwrap()).unwrap());
    for text in own_files.into_iter().chain([r#"digraph { __start0 -> p; p -> p [label="a/x"] }"#.to_owned()]) {
        dfalearn_testing::assert_refused(read_with(reader.clone(), &text), "zero does not apply");
        let shared = ModelReader { keep_marked_start: true, ..reader.clone() };
        let loaded = shared.parse_any(Input::new("model", text.as_bytes()), &Control::new()).unwrap();
        assert_eq!(loaded.unused_options, [dfalearn_core::message::option("zero")]);
    }
    assert_language(&read_with(reader, &build_jflap("fa", &[(5, "λ", 7)])).unwrap(), &["λ"], "λ");
    let flexfringe =
        r#"{"types": ["1"], "alphabet": ["a"], "edges": [], "nodes": [{"id": 0, "data": {"final_counts": {"0": 1}}}]}"#;
    assert_reads(flexfringe, &["a"], "");
    let reader = ModelReader { initial: Some("0".into()), ..ModelReader::default() };
    dfalearn_testing::assert_refused(read_with(reader, flexfringe), "initial does not apply");
}

#[test]
fn symbols_with_spaces_get_a_separator() {
    let dfa = load(&format_informal_dot(r#"p -> q [label="log in"]; q -> q [label="log out"]"#)).unwrap();
    assert!(dfa.accepts_text("log in,log out"));
}

#[test]
fn other_machines_are_refused_by_name() {
    let with_start = |body: &str| format!("digraph {{ __start0 -> p; {body} }}");
    assert_refused(&with_start(r#"p -> p [label="a/x"]"#), &["Mealy", "a DFA is needed"]);
    assert_refused(&with_start("p -> p [label=<a<br />x>]"), &["Mealy"]);
    let with_outputs = r#"p -> q [label="a/x"]; p -> p [label="b/x"]; q -> q [label="a/y"]; q -> p [label="b/x"]"#;
    assert_refused(&format_informal_dot(with_outputs), &["Mealy"]);
    assert_refused(&with_start(r#"p [shape=record label="p|x"]; p -> p [label=a]"#), &["Moore"]);
    assert_refused(&with_start(r#"p [label="0 / x"]; p -> p [label=a]"#), &["Moore"]);
    assert_refused(&with_start(r#"p -> p [label="0.5"]"#), &["Markov chain"]);
    assert_refused("graph { a -- b }", &["undirected"]);
    assert_refused("digraph { I -> 0; 0 [label=\"fin: 2:4\"] }", &["FlexFringe", "\"2\""]);
    for (kind, name) in [("mealy", "Mealy"), ("moore", "Moore"), ("pda", "pushdown"), ("turing", "Turing")] {
        assert_refused(&build_jflap(kind, &[]), &["model:2:", name]);
    }
    assert_refused("0 1 a a\n1 1 a b\n1\n", &["model:2:", "transducer"]);
    assert_refused("<eps>\t0\na\t1\n", &["symbol table"]);
}

#[test]
fn compound_labels_are_refused_unless_the_kind_is_given() {
    let as_dfa = || ModelReader { kind: Some(ModelKind::Dfa), ..ModelReader::default() };
    for (first, second, name) in [
        ("a, ε → A", "b, A → ε", "pushdown"),
        ("a, Z -> AZ", "b", "pushdown"),
        ("a,Z/AZ", "b,A/ε", "pushdown"),
        ("a, Z ; AZ", "b, A ; λ", "pushdown"),
        ("( / push(x)", "b", "pushdown"),
        ("a:x", "b:y", "transducer"),
        ("a/0.5", "b", "weighted"),
        ("a/2", "b/3", "ambiguous"),
        ("0-9", "x", "range"),
        ("[a-z_]", "x", "range"),
    ] {
        let text = format_informal_dot(&format!(r#"p -> p [label="{first}"]; p -> q [label="{second}"]"#));
        assert_refused(&text, &[name, first, "kind=\"dfa\""]);
        assert_eq!(read_with(as_dfa(), &text).unwrap().state_count(), 3);
    }
    assert_reads(
        &format_informal_dot(r#"p -> q [label="->"]; q -> q [label="a:b, ;"]"#),
        &["->", ";", "a:b"],
        "->(a:b|;)*",
    );
    // Only symbols are on every state, each once.
    let complete = r#"p -> q [label="a:x"]; p -> p [label="λ"]; q -> p [label="a:x"]; q -> q [label="λ"]"#;
    assert!(load(&format_aalpy_dot(complete)).unwrap().accepts_text("λ a:x λ"));
}

#[test]
fn every_spelling_of_epsilon_is_an_epsilon_transition_in_dot() {
    for epsilon in ["ε", "ɛ", "ϵ", "𝜀", "λ", "&epsilon;", "&#949;", "eps", "<eps>", "@epsilon"] {
        let body = format!(r#"p -> m [key=0, label="{epsilon}"]; m -> q [key=0, label=a]; m -> q [key=1, label=b]"#);
        assert_reads(&format_informal_dot(&body), &["a", "b"], "a|b");
        assert_reads(&format_aalpy_dot(&body), &["a", "b"], "a|b");
    }
    let as_symbol = ModelReader { zero: Some(ZeroLabel::Symbol), ..ModelReader::default() };
    assert_language(&read_with(as_symbol, &format_informal_dot("p -> q [label=λ]")).unwrap(), &["λ"], "λ");
}

#[test]
fn statements_mean_what_they_do_to_graphviz() {
    let strict = |body: &str| format!("strict {}", format_informal_dot(body));
    assert_reads(&strict("p -> q [label=a]; p -> q [label=b]"), &["b"], "b");
    assert_reads(&strict("p -> q [label=a]; edge [label=b]; p -> q"), &["a"], "a");
    assert_reads(&format_informal_dot("p -> q [key=k, label=a]; p -> q [key=k, label=b]"), &["b"], "b");
    assert_reads(
        &format_informal_dot("p -> q [label=a]; p -> q [key=k, label=b]; p -> q [key=k, style=invis]"),
        &["a"],
        "a",
    );
    assert_reads(&format_informal_dot("subgraph F { q; r } p -> subgraph F {} [label=a]"), &["a"], "a");
    let reopened = "subgraph F { node [shape=doublecircle] } subgraph F { r } p -> q [label=a]; p -> r [label=b]";
    assert_reads(&format_informal_dot(reopened), &["a", "b"], "[ab]");
    assert_reads(
        &format_informal_dot("r [shape=doublecircle, peripheries=1]; p -> q [label=a]; p -> r [label=b]"),
        &["a", "b"],
        "a",
    );
}

#[test]
fn foma_and_openfst_dot_labels_are_parsed() {
    let foma = |label: &str| {
        format!(
            "digraph A {{\nnode [shape=circle] 0\nnode [shape=doublecircle] 1\n0 -> 0 [label=\"{label}\"];\n0 -> 1 [label=\"c \"];\n}}"
        )
    };
    assert_reads(&foma("a b "), &["a", "b", "c"], "[ab]*c");
    assert_reads(&foma("\\\"0\\\" ,\nλ 0 "), &[",", "0", "c", "λ"], "[0,λ]*c");
    for (label, reason) in
        [("<a:b> ", "transducer"), ("a @ ", "does not name"), ("@U.X.a@ ", "flag"), ("a   ", "space")]
    {
        assert_refused(&foma(label), &[reason]);
    }
    let openfst = |label: &str| {
        format!(
            "digraph FST {{ 3 [style=bold]; 0 [shape=doublecircle]; 3 -> 0 [label=\"{label}\"]; 0 -> 0 [label=7] }}"
        )
    };
    assert_reads(&openfst("a,b:a,b"), &["7", "a,b"], "a,b7*");
    assert_reads(&openfst("<eps>:<eps>"), &["7"], "7*");
    for (label, reason) in [("a:b", "transducer"), ("a/2", "weighted"), ("a:a/0.5", "weighted"), ("0:0", "zero=")] {
        assert_refused(&openfst(label), &[reason]);
    }
}

#[test]
fn an_att_label_that_may_be_an_empty_move_is_never_guessed() {
    let with = |zero, text| read_with(ModelReader { zero: Some(zero), ..ModelReader::default() }, text).unwrap();
    for (text, names, as_empty, as_symbol) in [
        ("0 1 1\n0 0 0\n0\n1 2 2\n2 3 3\n3 0 0\n3\n", &["0", "1", "2", "3"][..], "(123)*", "(0|1230)*(123)?"),
        ("0 1 1\n1 2 0\n2 3 1\n3\n", &["0", "1"], "11", "101"),
        ("0 0 0 0\n0 0 1 1\n0\n", &["0", "1"], "1*", "[01]*"),
        ("0 1 ε ε\n1 2 ω ω\n2\n", &["ε", "ω"], "ω", "εω"),
        ("0 1 eps\n1 2 x\n2\n", &["eps", "x"], "x", "epsx"),
    ] {
        assert_refused(text, &["zero=", names[0]]);
        assert_language(&with(ZeroLabel::Empty, text), &names[1..], as_empty);
        assert_language(&with(ZeroLabel::Symbol, text), names, as_symbol);
    }
    assert_reads("0 1 λ λ\n0 2 b b\n1 2 a a\n2\n", &["a", "b", "λ"], "λa|b");
    assert_reads("0 1 0\n1 2 <eps>\n2\n", &["0"], "0");
    for flag in ["@P.X.a@", "@R.X@", "@U.case.nom@", "@C.X@"] {
        assert_refused(&format!("0 1 a a\n1 2 {flag} {flag}\n2\n"), &["model:2:", "flag diacritic"]);
    }
    assert_refused("0 1 coin 200\n1\n", &["transducer", "kind=\"dfa\""]);
    let as_dfa = ModelReader { kind: Some(ModelKind::Dfa), ..ModelReader::default() };
    assert_language(&read_with(as_dfa, "0 1 coin 200\n1\n").unwrap(), &["coin"], "coin");
}

#[test]
fn a_start_can_be_supplied() {
    let at = |name: &str| ModelReader { initial: Some(name.into()), ..ModelReader::default() };
    let text = "digraph { p [label=first]; q [shape=doublecircle]; p -> q [label=a] }";
    assert_refused(text, &["no start state", "initial"]);
    for (name, pattern) in [("p", "a"), ("first", "a"), ("q", "")] {
        assert_language(&read_with(at(name), text).unwrap(), &["a"], pattern);
    }
    assert!(read_with(at("r"), text).unwrap_err().to_string().contains("\"r\""));
    assert_language(&read_with(at("q1"), &build_jflap("fa", &[(5, "a", 7)])).unwrap(), &["a"], "");
    assert_language(&read_with(at("9"), "3 9 a\n9\n").unwrap(), &["a"], "");
}

#[test]
fn errors_name_their_line() {
    assert_refused(&format_informal_dot("\np -> q\n\n"), &["model:3:", "no label"]);
    assert_refused(&format_informal_dot("\np -> [label=a]"), &["model:3:", "a node"]);
    assert_refused(&format_informal_dot("p -> q [label=\"a]\n\n"), &["model:2:", "never closed"]);
    assert_refused("digraph {\n a -> b [label=x]\n", &["model:3:", "end of the file"]);
    assert_refused("digraph {}\ndigraph {}", &["model:2:", "one graph"]);
    assert_refused(&build_jflap("fa", &[(5, "a", 7), (5, "b", 6)]), &["model:4:", "\"6\""]);
    assert_refused(&build_jflap("fa", &[]).replace("</structure>", ""), &["ends before"]);
    assert_refused("0 1 a\n\n1 x b\n", &["model:3:", "\"x\""]);
}

#[test]
fn deep_nesting_needs_no_stack_and_products_are_limited() {
    let nested = |depth: usize| {
        format_informal_dot(&format!("{} p -> q [label=a] {}", "subgraph {".repeat(depth), "}".repeat(depth)))
    };
    assert_reads(&nested(100_000), &["a"], "a");
    let reopened: String = (0..7000).map(|node| format!("subgraph s {{ n{node} }} -> {{}} ")).collect();
    assert_refused(&format_informal_dot(&reopened), &["too many edges"]);
    let nodes: String = (0..5000).map(|node| format!("n{node} ")).collect();
    assert_refused(&format_informal_dot(&format!("{{{nodes}}} -> {{{nodes}}} [label=a]")), &["too many edges"]);
}

#[test]
fn jflap_labels_are_strings_ranges_lists_or_empty() {
    assert_reads(&build_jflap("fa", &[(5, "ab", 7), (7, "", 5)]), &["a", "b"], "(ab)+");
    assert_reads(&build_jflap("fa", &[(5, "[1-3]", 7), (7, "&lt;", 7)]), &["1", "2", "3", "<"], "[1-3]<*");
    assert_reads(&build_jflap("fa", &[(5, "a, b", 7)]), &["a", "b"], "a|b");
    assert_reads(&build_jflap("fa", &[(5, "a,b", 7), (7, ",", 7)]), &[",", "a", "b"], "a,b,*");
}

#[test]
fn att_text_may_have_three_to_five_fields() {
    for text in [
        "4 2 a\n2 2 b\n2\n",
        "4\t2\ta\ta\n\n2\t9\t<eps>\t<eps>\n9\t2\tb\tb\n2\n4\tInfinity\n",
        "4 2 a 0.5\n2 2 b\n2 1.5\n",
        "4 2 a a 0.5\n2 3 @0@ @0@ 0\n3 2 b b 1\n2\n",
    ] {
        assert_reads(text, &["a", "b"], "ab*");
    }
    assert_reads("0\t1\t \t \n1\t1\t@_SPACE_@\t@_SPACE_@\n1\n", &[" "], " +");

    let numeric = "0 1 0 0\n1 2 7 7\n2\n";
    let with = |zero| read_with(ModelReader { zero: Some(zero), ..ModelReader::default() }, numeric).unwrap();
    assert_refused(numeric, &["zero="]);
    assert_language(&with(ZeroLabel::Empty), &["7"], "7");
    assert_language(&with(ZeroLabel::Symbol), &["0", "7"], "07");
}

#[test]
fn determinising_agrees_with_following_every_path() {
    let rng = &mut rng::seeded(3);
    for _ in 0..400 {
        let mut moves: Vec<(u8, usize, u8)> = vec![(8, 0, 8), (8, 1, 8)];
        moves.extend(
            (0..rng.random_range(0..14))
                .map(|_| (rng.random_range(0..6), rng.random_range(0..3), rng.random_range(0..6))),
        );
        let edge =
            |(from, symbol, to): &(u8, usize, u8)| format!("{from} -> {to} [label={}];", ["a", "b", "ε"][*symbol]);
        let edges: String = moves.iter().map(edge).collect();
        let dfa = load(&format!("digraph {{ 4, 5 [shape=doublecircle]; start -> {{0 1}}; {edges} }}")).unwrap();
        let step = |states: &BTreeSet<u8>, symbol: usize| -> BTreeSet<u8> {
            moves.iter().filter(|step| states.contains(&step.0) && step.1 == symbol).map(|step| step.2).collect()
        };
        let close = |states| (0..6).fold(states, |states: BTreeSet<u8>, _| &states | &step(&states, 2));
        for word in words_up_to(2, 5) {
            let ends = word.iter().fold(close(BTreeSet::from([0, 1])), |at, symbol| close(step(&at, symbol.index())));
            assert_eq!(dfa.accepts(&word), ends.contains(&4) || ends.contains(&5), "{edges}");
        }
    }
}

#[test]
fn an_nfa_over_the_state_limit_is_refused() {
    // The letter at this distance from the end is an a.
    let nfa = |distance: usize| {
        let chain: String = (1..distance).map(|at| format!("{at} {0} a\n{at} {0} b\n", at + 1)).collect();
        format!("0 0 a\n0 0 b\n0 1 a\n{chain}{distance}\n")
    };
    assert_eq!(load(&nfa(12)).unwrap().state_count(), 1 << 12);
    assert_refused(&nfa(40), &["determinising", "1000000"]);
}

#[test]
fn state_names_stay_distinct_in_any_numbering() {
    // More prefixes than have a lookup table, padded and huge suffixes, and no suffix.
    let names = ["s1", "s01", "1", "t1", "u1", "v1", "s0", "s00", "s3999999", "s4000000", "s99999999999999999999", "s"];
    let chain = format_informal_dot(&format!("p -> {} -> q [label=a]", names.join(" -> ").replace("-> s", "-> S")));
    assert_eq!(load(&chain).unwrap().to_regex().unwrap(), "a{13}");
    assert_reads("007 8 a\n08 7 b\n0008\n", &["a", "b"], "a(ba)*");
    let transition = "<transition><from>7</from><to> x </to><read>a</read></transition>";
    let states = "<state id='x'><final/></state><state id='7'><initial/></state>";
    assert_reads(&format!("<structure>{transition}{states}</structure>"), &["a"], "a");
    for (declared, other) in [("x", "\"7\""), ("7", "\"x\"")] {
        assert_refused(&format!("<structure>{transition}<state id='{declared}'/></structure>"), &[other, "not exist"]);
    }
}
