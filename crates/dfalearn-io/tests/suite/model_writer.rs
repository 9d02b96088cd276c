//! The model file, and round trips through every format that is read.

use std::{assert_matches, fs};

use dfalearn_core::rng::{self, Rng};
use dfalearn_core::{Alphabet, Dfa, Result, Split, generate};
use dfalearn_io::{Input, ModelError, ModelFormat, ModelWriter, parse_model, write_model};
use rand::RngExt;
use rand::seq::{IndexedRandom, SliceRandom};

use dfalearn_testing::{alphabet, every_binary_dfa, small_languages};

/// Names that contain the syntax of some format.
#[rustfmt::skip]
pub const SPECIAL_NAMES: &[&str] = &[
    "a", "b", "0", "1", "01", "\"", "\\", "\\n", "a\\", "\\\"", "<C-v>", "a/b|c", "a / b", ",", "a,b", " ", " a ", "\t",
    "&amp;", "&", "]]>", "-->", "{x}", "[0-9]", "__start0 -> s1", "label=x", "é", "😀", "#", "//", "0.5", "eps", "fin:",
];

pub fn load(text: &str) -> Result<Dfa> {
    parse_model(Input::new("model", text.as_bytes()))
}

#[track_caller]
pub fn assert_refused(text: &str, parts: &[&str]) {
    let message = load(text).unwrap_err().to_string();
    assert!(parts.iter().all(|part| message.contains(part)), "{message:?} lacks one of {parts:?}");
}

/// A random automaton over a few of `names`, in any order.
pub fn generate_dfa_over(names: &[&str], split: Split, rng: &mut Rng) -> Dfa {
    let mut names = names.to_vec();
    names.shuffle(rng);
    names.truncate(rng.random_range(0..6));
    generate::random_dfa(&Alphabet::new(names).unwrap().with_split(split), rng.random_range(1..7), rng).unwrap()
}

#[test]
fn every_format_keeps_the_language_the_names_and_their_order() {
    let rng = &mut rng::seeded(1);
    let separators = ["->", "--", "\"", "label"].map(|text| Split::Separator(text.into()));
    let splits = [&[Split::Unstated, Split::Characters, Split::Whitespace], &separators[..]].concat();
    for (format, extra) in [
        (ModelFormat::Json, &["ε", "\n", "\r\n", "\0"][..]),
        (ModelFormat::Dot, &["ε", "\n", "\r\n", "\0", "\\\n"]),
        (ModelFormat::Jflap, &["λ", "\n", "\r\n"]),
        (ModelFormat::Att, &["2", "Infinity", "ε", "λ"]),
    ] {
        let names = [SPECIAL_NAMES, extra].concat();
        for _ in 0..600 {
            let dfa = generate_dfa_over(&names, splits.choose(rng).unwrap().clone(), rng);
            let text = format.text(&dfa).unwrap();
            for text in [text.clone(), format!("\u{feff}{}\r\n", text.replace('\n', "\r\n"))] {
                let reloaded = load(&text).unwrap_or_else(|error| panic!("{error}\n{text}"));
                assert_eq!(reloaded, dfa, "{text}");
                assert!(format == ModelFormat::Att || reloaded.alphabet().split() == dfa.alphabet().split(), "{text}");
            }
        }
        for dfa in small_languages() {
            assert_eq!(load(&format.text(&dfa).unwrap()).unwrap(), dfa);
        }
    }
}

/// Loading skips the minimising where it can prove that there is nothing to do.
#[test]
fn a_loaded_model_is_minimal_and_numbered_breadth_first() {
    let deep = [
        generate::counter(100).unwrap(),
        Dfa::from_fn(alphabet(1), 100, |q, _| (q + 1) % 100, |q| q % 50 == 0).unwrap(),
    ];
    for dfa in every_binary_dfa(3).chain(deep) {
        let mut text = Vec::new();
        ModelFormat::Json.write(&mut text, &dfa).unwrap();
        assert_eq!(parse_model(Input::new("model", &text[..])).unwrap(), dfa.minimize());
    }
}

#[test]
fn a_symbol_that_a_format_cannot_hold_is_refused() {
    for (format, name) in [
        (ModelFormat::Att, "<eps>"),
        (ModelFormat::Att, "@P.X.a@"),
        (ModelFormat::Att, "a\nb"),
        (ModelFormat::Jflap, "\u{1}"),
    ] {
        let dfa = generate::words_of_length(&Alphabet::new([name]).unwrap(), 1).unwrap();
        assert!(format.text(&dfa).unwrap_err().to_string().contains("cannot hold the symbol"));
    }
}

#[test]
fn a_symbol_table_is_replaced_only_if_it_belongs_to_the_replaced_model() {
    let directory = tempfile::tempdir().unwrap();
    let (path, table_path) = (directory.path().join("m.att"), directory.path().join("m.att.syms"));
    let build_dfa = |names: &[&str]| generate::words_of_length(&Alphabet::new(names).unwrap(), 1).unwrap();
    let accept_all = Dfa::from_fn(Alphabet::new(["x y"]).unwrap(), 1, |_, _| 0, |_| true).unwrap();
    for dfa in [build_dfa(&["a", "0"]), accept_all, build_dfa(&["c"])] {
        write_model(&path, &dfa).unwrap();
    }
    assert_eq!(fs::read_to_string(&table_path).unwrap(), "<eps>\t0\nc\t1\n");
    for unrelated in ["notes", "", "<eps>\t0\nd\t1\n"] {
        fs::write(&table_path, unrelated).unwrap();
        let error = write_model(&path, &build_dfa(&["e"])).unwrap_err();
        assert_matches!(error.downcast_ref(), Some(ModelError::SymbolTableExists));
        assert_eq!(fs::read_to_string(&table_path).unwrap(), unrelated);
        assert_eq!(load(&fs::read_to_string(&path).unwrap()).unwrap(), build_dfa(&["e"]));
    }
}

#[test]
fn a_drawing_option_for_another_format_is_an_error() {
    let model = generate::counter(2).unwrap().into();
    let hiding = ModelWriter { hide: "loops".parse().ok(), ..ModelWriter::default() };
    let filtering = ModelWriter { min_support: "2".parse().ok(), ..ModelWriter::default() };
    for (writer, reason) in [(&hiding, "hide does not apply"), (&filtering, "min_support does not apply")] {
        for format in [ModelFormat::Json, ModelFormat::Dot, ModelFormat::Jflap, ModelFormat::Att, ModelFormat::Regex] {
            dfalearn_testing::assert_refused(
                ModelWriter { format: Some(format), ..writer.clone() }.text(&model),
                reason,
            );
        }
        writer.check_formats(&[ModelFormat::Json, ModelFormat::Html]).unwrap();
    }
}

#[test]
fn damaged_files_never_panic() {
    let rng = &mut rng::seeded(2);
    let mut refused = 0;
    for format in [ModelFormat::Json, ModelFormat::Dot, ModelFormat::Jflap, ModelFormat::Att] {
        for _ in 0..1500 {
            let mut text: Vec<char> =
                format.text(&generate_dfa_over(SPECIAL_NAMES, Split::Unstated, rng)).unwrap().chars().collect();
            for _ in 0..rng.random_range(1..4) {
                let at = rng.random_range(0..text.len());
                text[at] = *"\"\\<>{}[]-+/*#&;:,=9é\n\t ".chars().collect::<Vec<_>>().choose(rng).unwrap();
            }
            refused += usize::from(load(&String::from_iter(text)).is_err());
        }
    }
    assert!(refused > 3000, "{refused}");
}

const VERSION_1: &str = include_str!("../fixtures/model-version-1.json");

/// The fixture is never to be edited: every release must open it.
#[test]
fn version_1_opens() {
    let dfa = load(VERSION_1).unwrap();
    assert_eq!(dfa.alphabet().names(), ["open", "read all", "close"]);
    assert!(dfa.accepts_text("") && dfa.accepts_text("open;read all;read all;close"));
    assert!(!dfa.accepts_text("open;read all") && !dfa.accepts_text("close"));
}

#[test]
fn a_model_file_may_start_anywhere_and_have_other_keys() {
    let dfa = load(&VERSION_1.replace(r#""initial": 0"#, r#""note": [{"by": "hand"}], "initial": 1"#)).unwrap();
    assert!(dfa.accepts_text("close") && !dfa.accepts_text(""));
}

#[test]
fn bad_model_files_are_refused_with_the_reason() {
    for (valid, invalid, parts) in [
        (r#""version": 1"#, r#""version": 2"#, &["version 2", "upgrade"][..]),
        ("dfalearn", "other", &["not a model file"]),
        (r#""dfa""#, r#""turing""#, &["\"turing\"", "dfa, mealy, moore"]),
        ("[2,1,0]", "[2,1,null]", &["null"]),
        ("[2,1,0]", "[2,1]", &["model:6:", "row 1 has 2"]),
        ("[2,1,0]", "[2,1,3]", &["state 1", "\"close\"", "only 3 states"]),
        ("[2,1,0]", "[2,1,-1]", &["model:6:"]),
        ("[0],", "[7],", &["accepting state 7"]),
        (r#""initial": 0"#, r#""initial": 4000000000"#, &["initial state 4000000000"]),
        ("read all", "open", &["\"open\" twice"]),
        (r#","close""#, "", &["2 symbols"]),
        ("]]}", "]", &["not a valid model file"]),
    ] {
        assert!(VERSION_1.contains(valid));
        assert_refused(&VERSION_1.replace(valid, invalid), parts);
    }
    assert_refused(" \n", &["empty"]);
    assert_refused("word,label\n", &["not a model"]);
    assert_refused(&format!("{{\"x\": {}", "[".repeat(100_000)), &["not a valid model file"]);
}
