//! Model files against the real Graphviz, OpenFst and foma.
//!
//! A test is skipped if its program is not installed, unless `DFALEARN_REQUIRE_TOOLS` is set, as it is in CI.
#![cfg(unix)]

use std::fs;
use std::process::Command;

use dfalearn_core::rng::{self, Rng};
use dfalearn_core::{Alphabet, Control, Dfa, ModelKind, generate};
use dfalearn_io::{Input, ModelFormat, ModelReader, ZeroLabel, write_model};
use rand::RngExt;
use rand::seq::IndexedRandom;

use crate::model_transducer::{assert_equivalent_outputs, load_any, random_machine};
use crate::model_writer::{SPECIAL_NAMES, load};
use dfalearn_testing::{assert_refused, words_up_to};

/// A temporary directory in which an installed program runs.
struct ToolRunner(tempfile::TempDir);

impl ToolRunner {
    fn for_program(program: &str) -> Option<Self> {
        let is_installed =
            Command::new("sh").args(["-c", "command -v \"$0\"", program]).output().unwrap().status.success();
        if !is_installed {
            assert!(std::env::var_os("DFALEARN_REQUIRE_TOOLS").is_none(), "{program} is not installed");
            eprintln!("skipped: {program} is not installed");
        }
        is_installed.then(|| ToolRunner(tempfile::tempdir().unwrap()))
    }

    fn write(&self, name: &str, text: &str) {
        fs::write(self.0.path().join(name), text).unwrap();
    }

    #[track_caller]
    fn run(&self, script: &str) -> String {
        let output =
            Command::new("bash").args(["-eo", "pipefail", "-c", script]).current_dir(self.0.path()).output().unwrap();
        assert!(output.status.success(), "{script}: {}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    /// Returns each of `graphs` as the Graphviz `program` rewrites it.
    fn rewrite_graphs(&self, program: &str, graphs: &[String]) -> Vec<String> {
        self.write("all.dot", &graphs.join("\n"));
        let text = self.run(&format!("{program} all.dot"));
        let outputs: Vec<String> = text.split_inclusive("\n}\n").map(str::to_owned).collect();
        assert_eq!(outputs.len(), graphs.len());
        outputs
    }
}

/// Writes each node and edge once, with the attributes that Graphviz has given it.
const FLATTEN: &str = r#"gvpr -q 'BEG_G { print("digraph {") } END_G { print("}") }
    N { printf("%s [shape=\"%s\" peripheries=\"%s\"]\n", name, aget($, "shape"), aget($, "peripheries")) }
    E { printf("%s -> %s [label=\"%s\" style=\"%s\" dir=\"%s\"]\n", tail.name, head.name, label, aget($, "style"), aget($, "dir")) }'"#;

#[track_caller]
fn assert_same_language(read: &Dfa, expected: &Dfa, context: &str) {
    assert_eq!(read.differences(expected, 1).unwrap().len(), 0, "{context}");
}

fn compile_regex(text: &str) -> Dfa {
    Dfa::from_regex(text, None, &Control::new()).unwrap()
}

/// Languages whose symbols OpenFst or foma could take for something else.
fn build_targets() -> Vec<Dfa> {
    let rng = &mut rng::seeded(1);
    let alphabets = [&["0", "1"][..], &["2", "0", "1"], &["λ", "ε"], &["open", "+Pl", "0"], &["#", ","]];
    let random = alphabets.map(|names| generate::random_dfa_exact(&Alphabet::new(names).unwrap(), 4, rng).unwrap());
    [compile_regex("101"), compile_regex("[01]*")].into_iter().chain(random).collect()
}

fn generate_statements(depth: usize, rng: &mut Rng) -> String {
    let node = |rng: &mut Rng| ["p", "q", "r", "\"t\"", "t", "u:n"].choose(rng).unwrap().to_string();
    let operand = |rng: &mut Rng| match rng.random_range(0..if depth < 2 { 8 } else { 5 }) {
        0..5 => node(rng),
        5 => format!("{{ {} }}", generate_statements(depth + 1, rng)),
        _ => format!("subgraph {} {{ {} }}", ["F", "G"].choose(rng).unwrap(), generate_statements(depth + 1, rng)),
    };
    let statement = |rng: &mut Rng| {
        let label = ["a", "b", "c"].choose(rng).unwrap();
        let shape = ["shape=doublecircle", "shape=circle", "peripheries=2"].choose(rng).unwrap();
        let extra = ["", "", "", "key=k", "key=l", "dir=back", "style=invis"].choose(rng).unwrap();
        match rng.random_range(0..10) {
            0 => format!("node [{shape}];"),
            1 => format!("edge [label={label}];"),
            2 => format!("{} [{shape}];", node(rng)),
            3 => format!("{};", operand(rng)),
            4 => format!("{} -> {} -> {};", operand(rng), operand(rng), operand(rng)),
            _ => format!("{} -> {} [label={label} {extra}];", operand(rng), operand(rng)),
        }
    };
    (0..rng.random_range(0..[9, 3, 3][depth])).map(|_| statement(rng)).collect()
}

#[test]
fn any_graph_is_read_as_graphviz_reads_it() {
    let Some(runner) = ToolRunner::for_program("dot") else { return };
    let rng = &mut rng::seeded(2);
    let graph = |round: usize| {
        let strict = if round.is_multiple_of(3) { "strict" } else { "" };
        // Graphviz checks a key against a strict subgraph alone, and so can give a strict graph parallel edges.
        let body = generate_statements(0, rng).replace("key=", if strict.is_empty() { "key=" } else { "id=" });
        format!("{strict} digraph {{ start -> {{ p r }}; edge [label=d]; q [shape=doublecircle]; {body} }}")
    };
    let graphs: Vec<String> = (0..600).map(graph).collect();
    // The canonical form is checked as one more graph, since it can move a node under a subgraph's defaults.
    let graphs = [runner.rewrite_graphs("dot -Tcanon", &graphs), graphs].concat();
    let languages: Vec<Dfa> = graphs.iter().map(|graph| load(graph).expect(graph)).collect();
    for ((graph, read), flat) in graphs.iter().zip(&languages).zip(runner.rewrite_graphs(FLATTEN, &graphs)) {
        assert!(*read == load(&flat).unwrap(), "{graph}\n{flat}");
    }
    let (canonical, original) = languages.split_at(600);
    let equal_count =
        canonical.iter().zip(original).filter(|(left, right)| left == right && left.state_count() > 2).count();
    assert!(equal_count > 100, "{equal_count}");
}

#[test]
fn graphviz_takes_every_kind_that_is_written_and_changes_no_name() {
    let Some(runner) = ToolRunner::for_program("dot") else { return };
    let rng = &mut rng::seeded(3);
    let models: Vec<_> = (0..60)
        .map(|index| random_machine(SPECIAL_NAMES, [ModelKind::Mealy, ModelKind::Moore][index % 2], rng))
        .collect();
    let models = [models, build_targets().into_iter().map(Into::into).collect()].concat();
    for format in [ModelFormat::Dot, ModelFormat::LearnLib] {
        let graphs: Vec<String> = models.iter().map(|model| format.text(model).unwrap()).collect();
        for (model, canonical) in models.iter().zip(runner.rewrite_graphs("dot -Tcanon", &graphs)) {
            assert_equivalent_outputs(&load_any(&canonical).unwrap().model, model, &canonical);
        }
        // Only a layout parses the labels of records.
        assert_eq!(runner.run("dot -Tplain all.dot 2>&1 >/dev/null | grep -i error || true"), "");
    }
}

#[test]
fn openfst_takes_what_is_written() {
    let Some(runner) = ToolRunner::for_program("fstcompile") else { return };
    for target in build_targets() {
        write_model(&runner.0.path().join("model.att"), &target).unwrap();
        runner.run("fstcompile --isymbols=model.att.syms --osymbols=model.att.syms model.att model.fst");
        // OpenFst numbers the symbols from 1, and would now drop any that it took for an empty move.
        let numbered = load(&runner.run("fstrmepsilon model.fst | fstprint --acceptor")).unwrap();
        for word in words_up_to(target.alphabet().len(), 5) {
            let numbers: String = word.iter().map(|symbol| (symbol.index() + 1).to_string()).collect();
            assert_eq!(numbered.accepts_text(&numbers), target.accepts(&word), "{:?}", target.alphabet().decode(&word));
        }
    }
}

#[test]
fn what_openfst_prints_and_draws_is_read() {
    let Some(runner) = ToolRunner::for_program("fstcompile") else { return };
    runner.write("one.txt", "0 1 1\n1\n");
    runner.write("names", "<eps> 0\na 1\n");
    runner.run("fstcompile --acceptor one.txt one.fst; fstconcat one.fst one.fst two.fst; fstclosure two.fst even.fst");
    let reader = ModelReader { zero: Some(ZeroLabel::Empty), ..ModelReader::default() };
    for (file, language) in [("two.fst", "11"), ("even.fst", "(11)*")] {
        for program in ["fstprint", "fstprint --acceptor", "fstdraw", "fstdraw --acceptor"] {
            let text = runner.run(&format!("{program} {file}"));
            assert_refused(load(&text), "zero=");
            let read = reader.parse(Input::new("model", text.as_bytes()), &Control::new()).unwrap().model;
            assert_same_language(&read, &compile_regex(language), &text);
            let named = runner.run(&format!("{program} --isymbols=names --osymbols=names {file}"));
            assert_same_language(&load(&named).unwrap(), &compile_regex(&language.replace('1', "a")), &named);
        }
    }
    assert_refused(load(&runner.run("printf '0 1 1 2\\n1\\n' | fstcompile | fstdraw")), "transducer");
    assert_refused(load(&runner.run("printf '0 1 1\\n1 2\\n' | fstcompile --acceptor | fstdraw")), "weighted");
}

#[test]
fn foma_takes_what_is_written() {
    let Some(runner) = ToolRunner::for_program("foma") else { return };
    for target in build_targets() {
        write_model(&runner.0.path().join("model.att"), &target).unwrap();
        runner.run("foma -e 'read att model.att' -e 'save stack model.foma' -s");
        let words: Vec<_> = words_up_to(target.alphabet().len(), 5).skip(1).collect();
        runner.write(
            "words",
            &words.iter().map(|word| target.alphabet().decode(word).concat() + "\n").collect::<String>(),
        );
        let answers = runner.run("flookup -x -w '' model.foma < words");
        let expected: Vec<bool> = words.iter().map(|word| target.accepts(word)).collect();
        assert_eq!(answers.lines().map(|line| line != "+?").collect::<Vec<_>>(), expected);
    }
}

#[test]
fn what_foma_writes_and_draws_is_read() {
    let Some(runner) = ToolRunner::for_program("foma") else { return };
    let files = |expression: &str| {
        runner.write("script", &format!("regex {expression};\nwrite att out.att\nprint dot > out.dot\n"));
        runner.run("foma -q -f script");
        ["cat out.att", "cat out.dot"].map(|script| runner.run(script))
    };
    for (expression, language) in
        [("[a|b]* c", "[ab]*c"), ("λ a | b", "λa|b"), ("[%0|\",\"|a|b|c|d|e|f|g|h|i|j|k|l]+ x", "[0,a-l]+x")]
    {
        files(expression)
            .iter()
            .for_each(|text| assert_same_language(&load(text).unwrap(), &compile_regex(language), text));
    }
    for (expression, reason) in [("a:b", "transducer"), ("a ?", "does not name"), ("\"@P.X.a@\" a \"@R.X.a@\"", "flag")]
    {
        files(expression).iter().for_each(|text| assert_refused(load(text), reason));
    }
}
