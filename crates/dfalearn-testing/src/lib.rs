//! Targets, and slow but plainly correct references.

#![allow(missing_docs, reason = "test support has no users outside the workspace")]

pub mod stochastic;

use std::collections::{HashSet, VecDeque};
use std::sync::atomic::{AtomicU64, Ordering};

use dfalearn_core::automaton::{Kind, Table};
use dfalearn_core::rng::Rng;
use dfalearn_core::{Alphabet, Dfa, Error, Result, Sample, StateId, Word, generate};
use dfalearn_core::{Control, Machine, Symbol};
use rand::RngExt;

pub fn alphabet(symbols: usize) -> Alphabet {
    Alphabet::numbered(symbols).unwrap()
}

/// A random automaton as drawn: not minimal, and with states out of reach.
pub fn raw_dfa(states: usize, symbols: usize, rng: &mut Rng) -> Dfa {
    let accepting: Vec<bool> = (0..states).map(|_| rng.random()).collect();
    Dfa::from_fn(alphabet(symbols), states, |_, _| rng.random_range(0..states), |q| accepting[q]).unwrap()
}

pub fn random_word(symbols: usize, max_length: usize, rng: &mut Rng) -> Word {
    let length = rng.random_range(0..=max_length);
    Word::from_indices((0..length).map(|_| rng.random_range(0..symbols)))
}

pub fn words_up_to(symbols: usize, length: usize) -> impl Iterator<Item = Word> {
    Word::all(symbols).take_while(move |word| word.len() <= length)
}

/// Every table and labelling of exactly this many states over two letters.
pub fn every_binary_dfa(states: usize) -> impl Iterator<Item = Dfa> {
    let letters = alphabet(2);
    (0..states.pow(2 * states as u32) << states).map(move |code| {
        let next = |q, a| (code >> states) / states.pow((2 * q + a) as u32) % states;
        Dfa::from_fn(letters.clone(), states, next, |q| code >> q & 1 == 1).unwrap()
    })
}

/// The 1,054 languages over two letters that need at most 3 states, as minimal automata.
pub fn small_languages() -> Vec<Dfa> {
    let mut seen = HashSet::new();
    let minimal = every_binary_dfa(3).map(|dfa| dfa.minimize());
    minimal.filter(|dfa| seen.insert((dfa.table().clone(), dfa.accepting().to_vec()))).collect()
}

/// A few members of every named family.
pub fn named_targets() -> Vec<(String, Dfa)> {
    let mut targets: Vec<_> = (1..=7).map(|n| (format!("tomita {n}"), generate::tomita(n))).collect();
    for n in [1, 2, 6, 13] {
        let combination = Word::from_indices((0..n).map(|index| index * index % 3));
        targets.push((format!("counter {n}"), generate::counter(n)));
        targets.push((format!("divisible {n}"), generate::divisible(n)));
        targets.push((format!("lock {n}"), generate::lock(&alphabet(3), &combination)));
        targets.push((format!("length {n}"), generate::words_of_length(&alphabet(2), n)));
    }
    targets.push(("redirect figure".into(), generate::redirect_figure()));
    targets.push(("simple-pac figure".into(), generate::simple_pac_figure()));
    targets.into_iter().map(|(name, dfa)| (name, dfa.unwrap())).collect()
}

/// The smallest word on which two states disagree, by plain breadth-first search of the product.
pub fn product_search(left: &Dfa, left_start: StateId, right: &Dfa, right_start: StateId) -> Option<Word> {
    let mut seen = HashSet::from([(left_start, right_start)]);
    let mut queue = VecDeque::from([(left_start, right_start, Word::new())]);
    while let Some((l, r, word)) = queue.pop_front() {
        if left.is_accepting(l) != right.is_accepting(r) {
            return Some(word);
        }
        for symbol in left.alphabet().symbols() {
            let (l, r) = (left.table().next(l, symbol), right.table().next(r, symbol));
            if seen.insert((l, r)) {
                queue.push_back((l, r, Word::concat(&[&word, &[symbol]])));
            }
        }
    }
    None
}

#[track_caller]
pub fn assert_refused<T>(outcome: Result<T>, reason: &str) {
    let error = outcome.err().expect("it is refused");
    assert!(matches!(error, Error::Input { .. }) && error.to_string().contains(reason), "{error}");
}

/// These words, with the labels that `target` gives them.
pub fn labelled_by(target: &Dfa, words: impl IntoIterator<Item = Word>) -> Sample {
    let labelled = words.into_iter().map(|word| (word.clone(), target.accepts(&word)));
    Sample::from_words(target.alphabet(), labelled).unwrap()
}

/// Every table of 3 states over 2 inputs, with every choice among 2 outputs. Some states are out of reach or alike, so
/// every smaller machine is among them.
pub fn every_small_machine<K: Kind<Output = Option<Symbol>>>() -> impl Iterator<Item = Machine<K>> {
    let (output_count, names) = (3 * K::outputs_per_state(2), alphabet(2));
    (0..3usize.pow(6) << output_count).map(move |code| {
        let table = Table::from_fn(3, 2, |q, a| (code >> output_count) / 3usize.pow((2 * q + a) as u32) % 3).unwrap();
        let outputs = (0..output_count).map(|index| Some(Symbol::new(code >> index & 1))).collect();
        Machine::with_outputs(names.clone(), names.clone(), table, outputs).unwrap()
    })
}

/// Cancels the work at this report of progress, which unlike a clock is the same place in every run.
pub fn cancel_after(reports: u64) -> Control {
    let (control, seen) = (Control::new().with_threads(1), AtomicU64::new(1));
    let handle = control.clone();
    if reports == 0 {
        handle.cancel();
    }
    control.with_progress(move |_| {
        if seen.fetch_add(1, Ordering::Relaxed) == reports {
            handle.cancel();
        }
    })
}

pub fn find_smallest_counterexample(hypothesis: &Dfa, target: &Dfa) -> Option<Word> {
    product_search(hypothesis, StateId::INITIAL, target, StateId::INITIAL)
}
