//! The notes that accompany a model.

use dfalearn_core::{Sample, generate};
use dfalearn_passive::{Algorithm, PassiveNote};
use dfalearn_testing::{labelled_by, words_up_to};

use crate::common::{has_note, learn};

fn lists_words(algorithm: Algorithm, sample: &Sample) -> bool {
    has_note(&learn(algorithm, 0.01, sample), |note| matches!(note, PassiveNote::ListsWords))
}

#[test]
fn a_model_that_lists_its_words_is_reported() {
    let passwords = ["hunter", "correcthorse", "swordfish", "letmein", "opensesame", "trustno"];
    let keywords = ["GET", "POST", "PUT"].repeat(20);
    for words in [&passwords[..], &keywords, &["secret"]] {
        let sample = Sample::from_texts(words.iter().copied(), []).unwrap();
        assert!(lists_words(Algorithm::Auto, &sample), "{words:?}");
    }
}

#[test]
fn a_model_that_generalises_is_not_reported() {
    let counter = labelled_by(&generate::counter(5).unwrap(), words_up_to(2, 8));
    let codes = Vec::from_iter((0..200).map(|index| format!("id-{:05}", index * 7919 % 100_000)));
    let codes = Sample::from_texts(codes.iter().map(String::as_str), []).unwrap();
    assert!(!lists_words(Algorithm::Rpni, &counter) && !lists_words(Algorithm::Auto, &codes));
}
