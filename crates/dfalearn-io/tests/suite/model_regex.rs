//! Exported regular expressions, read by the `regex` crate and by Python.

use std::io::Write;
use std::process::{Command, Stdio};

use dfalearn_core::{Alphabet, Control, Dfa, Split, StateId, Word, generate, rng};
use rand::seq::IndexedRandom;
use regex_automata::dfa::{Automaton, StartKind, dense};
use regex_automata::{Anchored, MatchKind, util::start};
use serde_json::json;

use crate::model_writer::generate_dfa_over;
use dfalearn_testing::{alphabet, named_targets, small_languages, words_up_to};

/// Proves that the expression has the same language, by a search of the product with its own DFA.
fn assert_equivalent(dfa: &Dfa) {
    let pattern = dfa.to_regex().unwrap();
    let config = dense::Config::new().match_kind(MatchKind::All).start_kind(StartKind::Anchored);
    let other = dense::Builder::new().configure(config).build(&pattern).unwrap();
    let first = (StateId::INITIAL, other.start_state(&start::Config::new().anchored(Anchored::Yes)).unwrap());
    let (mut seen, mut stack) = (std::collections::HashSet::from([first]), vec![first]);
    while let Some((dfa_state, regex_state)) = stack.pop() {
        assert_eq!(dfa.is_accepting(dfa_state), other.is_match_state(other.next_eoi_state(regex_state)), "{pattern}");
        for symbol in dfa.alphabet().symbols() {
            let regex_state =
                dfa.alphabet().name(symbol).bytes().fold(regex_state, |at, byte| other.next_state(at, byte));
            let pair = (dfa.table().next(dfa_state, symbol), regex_state);
            stack.extend(seen.insert(pair).then_some(pair));
        }
    }
}

#[test]
fn each_expression_has_the_language_of_its_automaton() {
    let rng = &mut rng::seeded(1);
    small_languages().iter().for_each(assert_equivalent);
    named_targets().iter().for_each(|(_, dfa)| assert_equivalent(dfa));
    for round in 0..200 {
        let dfa = generate::random_dfa(&alphabet(1 + round % 3), 2 + round % 9, rng).unwrap();
        assert_equivalent(&dfa);
        // Finite languages exercise the factoring and the counted repeats.
        let length = generate::words_of_length(dfa.alphabet(), 2 + round % 5).unwrap();
        assert_equivalent(&dfa.combine(&length, |left, right| left && right).unwrap());
    }
}

#[test]
fn python_and_the_regex_crate_agree_on_metacharacters() {
    let rng = &mut rng::seeded(2);
    let characters: Vec<String> =
        "\\.^$*+?()[]{}|-&~#, \n\t\0\u{a0}\u{2028}é😀abc:".chars().map(String::from).collect();
    let characters: Vec<&str> = characters.iter().map(String::as_str).collect();
    let tokens = ["a", "aa", "a.b", "(x", "[", "01", "\\d", "é+"];
    let mut cases = Vec::new();
    for round in 0..450 {
        let dfa = match round % 3 {
            0 => generate_dfa_over(&tokens, [Split::Whitespace, Split::Separator("|>".into())][round % 2].clone(), rng),
            _ => generate_dfa_over(&characters, Split::Characters, rng),
        };
        let pattern = dfa.to_regex().unwrap();
        let compiled = regex::Regex::new(&format!("^{pattern}$")).unwrap();
        let label_word = |word: Word| (dfa.alphabet().text(&word), dfa.accepts(&word));
        let mut words: Vec<(String, bool)> = words_up_to(dfa.alphabet().len(), 3).map(label_word).collect();
        words.push(("z".into(), false));
        words.iter().for_each(|(text, accepted)| assert_eq!(compiled.is_match(text), *accepted, "{pattern} {text:?}"));
        cases.push(json!([pattern, words]));
    }
    let script = "import json, re, sys\n\
        for pattern, words in json.load(sys.stdin.buffer):\n \
        for text, accepted in words: assert bool(re.fullmatch(pattern, text)) == accepted, (pattern, text)";
    let mut python = Command::new("python3").args(["-W", "error", "-c", script]).stdin(Stdio::piped()).spawn().unwrap();
    python.stdin.take().unwrap().write_all(json!(cases).to_string().as_bytes()).unwrap();
    assert!(python.wait().unwrap().success());
}

#[test]
fn expressions_are_simplified() {
    let digits = Alphabet::from_characters("0123456789").unwrap();
    let sixth_from_end = Dfa::from_fn(alphabet(2), 64, |q, a| (2 * q + a) % 64, |q| q >= 32);
    let at_most_400 = Dfa::from_fn(digits.clone(), 402, |q, _| (q + 1).min(401), |q| q <= 400);
    for (dfa, expected) in [
        (generate::words_of_length(&digits, 5000), "[0-9]{5000}"),
        (at_most_400, "[0-9]{0,400}"),
        (sixth_from_end, "[01]*1[01]{5}"),
        (generate::tomita(1), "1*"),
    ] {
        assert_eq!(dfa.unwrap().to_regex().unwrap(), expected);
    }
}

#[test]
fn the_expression_of_a_format_survives_its_automaton() {
    for pattern in [
        "[0-9A-F]{2}(?::[0-9A-F]{2}){5}",
        r"-?[0-9]+(?:\.[0-9]+)?(?:e[+-]?[0-9]+)?",
        "(?:GET|POST|PUT) /v[1-3]/[_a-z-]{3,9}",
        "(?:Apr|Aug|Jan|Jul|Jun|Mar|May) (?:0[1-9]|[12][0-9]|3[01])",
        "[a-z]{1,6}=[0-9]{1,4}(?:;[a-z]{1,6}=[0-9]{1,4}){0,5}",
        "(?:[0-9]{2}h)?(?:[a-f]+m)?(?:[x-z]{3})?s",
    ] {
        let dfa = Dfa::from_regex(pattern, None, &Control::new()).unwrap();
        assert_eq!(dfa.short_regex().as_deref(), Some(pattern));
    }
    let random_dfa = generate::random_dfa_exact(&alphabet(2), 40, &mut rng::seeded(3)).unwrap();
    assert_eq!(random_dfa.short_regex(), None);
}

#[test]
fn parts_in_a_row_and_keywords_keep_their_language() {
    let parts =
        ["a", "[ab]+", "(?:cab|cob|bob)", "(?:ab)?", "[0-9]{1,3}", "(?:,[a-c]{1,2}){0,3}", "-", "(?:[a-c]+-)*", "o*"];
    let rng = &mut rng::seeded(4);
    for round in 0..300 {
        let pattern: String = (0..2 + round % 7).map(|_| *parts.choose(rng).unwrap()).collect();
        assert_equivalent(&Dfa::from_regex(&pattern, None, &Control::new()).unwrap());
    }
}

#[test]
fn oversized_or_ambiguous_expressions_are_refused() {
    let get_error = |dfa: dfalearn_core::Result<Dfa>| dfa.unwrap().to_regex().unwrap_err().to_string();
    assert!(get_error(generate::random_dfa_exact(&alphabet(2), 300, &mut rng::seeded(3))).contains("too many bytes"));
    let brackets = Dfa::from_fn(
        alphabet(2),
        202,
        |q, a| if q == 201 { q } else { [q + 1, q.wrapping_sub(1)][a].min(201) },
        |q| q == 0,
    );
    assert!(get_error(brackets).contains("too many levels"));
    let joined = Alphabet::new(["a b", "c"]).unwrap().with_split(Split::Whitespace);
    assert!(get_error(generate::words_of_length(&joined, 1)).contains("\"a b\""));
}
