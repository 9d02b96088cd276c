use dfalearn_core::Control;
use dfalearn_rules::{Candidate, TrainingSet, TreeSearch};
use regex::Regex;

use crate::support::{DIGITS, Target, build_budget, run_search};

fn search_trees(data: &TrainingSet, control: &Control) -> Candidate {
    run_search(TreeSearch::new(data, build_budget(control))).unwrap()
}

/// Returns the rule found for `target`, after checking that its machine is minimal and right on new words.
fn learn_rule(target: &Target<'_>) -> String {
    let candidate = search_trees(&target.build_training_set(), &Control::new());
    let model = candidate.to_dfa().unwrap();
    assert_eq!(model, model.minimize());
    assert_eq!(target.count_errors(&model), 0, "{:?}", candidate.rule);
    candidate.rule.unwrap()
}

#[test]
fn finds_a_conjunction_of_a_class_and_a_length() {
    let is_valid = &|word: &str| word.len() >= 8 && word.contains(|character: char| character.is_ascii_digit());
    let rule = learn_rule(&Target { characters: "abcdefghijklmnopqrstuvwxyzABCDEFGH0123", lengths: 4..=12, is_valid });
    let mut parts = Vec::from_iter(rule.split(" and "));
    parts.sort_unstable();
    assert_eq!(parts, ["contains [0-3]", "has 8 or more symbols"]);
}

#[test]
fn finds_a_motif_in_words_longer_than_a_machine_word() {
    let motif = Regex::new("GA[CT]TCA").unwrap();
    let rule = learn_rule(&Target { characters: "ACGT", lengths: 130..=150, is_valid: &|word| motif.is_match(word) });
    assert_eq!(rule, "contains GA[CT]TCA");
}

#[test]
fn finds_a_substring_of_a_projection() {
    let is_valid = &|word: &str| !word.replace(['e', 'f', 'g', 'h'], "").contains("aba");
    let rule = learn_rule(&Target { characters: "abcdefgh", lengths: 20..=30, is_valid });
    assert_eq!(rule, "does not contain a[ae-h]*b[ae-h]*a", "skipping a changes nothing here, and is shorter to write");
}

#[test]
fn finds_divisibility_by_primes_and_prime_powers() {
    for modulus in [7, 9, 37] {
        let is_valid = &|word: &str| word.parse::<u64>().unwrap().is_multiple_of(modulus);
        let rule = learn_rule(&Target { characters: DIGITS, lengths: 8..=14, is_valid });
        assert_eq!(rule, format!("has a decimal value that is divisible by {modulus}"));
    }
}

#[test]
fn finds_the_luhn_check_in_words_of_several_lengths() {
    let get_term = |(index, digit): (usize, u8)| {
        let value = usize::from(digit - b'0') * (1 + index % 2);
        value / 10 + value % 10
    };
    let is_valid = &|word: &str| word.bytes().rev().enumerate().map(get_term).sum::<usize>().is_multiple_of(10);
    learn_rule(&Target { characters: DIGITS, lengths: 13..=19, is_valid });
}

#[test]
fn finds_a_rule_in_an_alphabet_with_more_symbols_than_columns() {
    let characters = String::from_iter(('\u{400}'..'\u{500}').chain("xxxxxxxxxxxx".chars()));
    let rule = learn_rule(&Target { characters: &characters, lengths: 10..=20, is_valid: &|word| word.contains('x') });
    assert_eq!(rule, "contains x");
}

#[test]
fn finds_no_rule_in_random_labels() {
    let is_valid = &|word: &str| {
        word.bytes().fold(1u64, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x9e37_79b9_7f4a_7c15)) >> 63 == 1
    };
    let data =
        TrainingSet::from_sample(&Target { characters: "abcdef", lengths: 10..=20, is_valid }.build_sample(), true)
            .unwrap();
    assert_eq!(search_trees(&data, &Control::new()).machine.state_count(), 1);
}

#[test]
fn result_does_not_depend_on_the_thread_count() {
    let is_valid = &|word: &str| word.matches("ab").count() > word.matches("cd").count();
    let data = Target { characters: "abcd", lengths: 10..=20, is_valid }.build_training_set();
    let [first, second] = [1, 3].map(|thread_count| {
        let Candidate { machine, rule, .. } = search_trees(&data, &Control::new().with_threads(thread_count));
        (machine, rule)
    });
    assert_eq!(first, second);
}

#[test]
fn cancelled_search_returns_a_constant() {
    let (data, control) = (
        Target { characters: "ab", lengths: 9..=12, is_valid: &|word| word.ends_with('a') }.build_training_set(),
        Control::new(),
    );
    control.cancel();
    assert_eq!(search_trees(&data, &control).machine.state_count(), 1);
}
