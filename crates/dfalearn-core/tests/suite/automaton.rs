use std::collections::HashSet;

use dfalearn_core::automaton::Separator;
use dfalearn_core::{Alphabet, Dfa, StateId, Word, generate, rng};
use rand::RngExt;
use rand::seq::SliceRandom;

use dfalearn_testing::*;

#[test]
fn there_are_as_many_small_languages_as_brute_force_counts() {
    let languages = small_languages();
    let up_to = |states| languages.iter().filter(|dfa| dfa.state_count() <= states).count();
    assert_eq!([up_to(1), up_to(2), up_to(3)], [2, 26, 1054]);
}

#[test]
fn minimising_keeps_the_language_and_leaves_one_state_per_set_of_tails() {
    let mut rng = rng::seeded(1);
    for _ in 0..1500 {
        let (states, symbols) = (rng.random_range(1..=7), rng.random_range(1..=2));
        let dfa = raw_dfa(states, symbols, &mut rng);
        let words: Vec<Word> = words_up_to(symbols, states - 1).collect();
        let reached: HashSet<StateId> = words.iter().map(|word| dfa.table().run(StateId::INITIAL, word)).collect();
        let tails = |&state| words.iter().map(|word| dfa.acceptor().accepts_from(state, word)).collect::<Vec<_>>();
        let minimal = dfa.minimize();
        assert_eq!(minimal.state_count(), reached.iter().map(tails).collect::<HashSet<_>>().len());
        assert_eq!(product_search(&dfa, StateId::INITIAL, &minimal, StateId::INITIAL), None);
    }
}

#[test]
fn the_minimal_form_does_not_depend_on_numbering_or_on_copies_of_states() {
    let mut rng = rng::seeded(2);
    for _ in 0..200 {
        let (states, symbols) = (rng.random_range(1..=60), rng.random_range(1..=5));
        let dfa = raw_dfa(states, symbols, &mut rng);
        let mut original: Vec<usize> = (0..3 * states).map(|copy| copy % states).collect();
        original[1..].shuffle(&mut rng);
        let next = |q: usize, a: usize| {
            let target = dfa.table().row(StateId::new(original[q]))[a].index();
            (0..3 * states).filter(|&copy| original[copy] == target).nth(rng.random_range(0..3)).unwrap()
        };
        let copied = Dfa::from_fn(alphabet(symbols), 3 * states, next, |q| dfa.accepting()[original[q]]).unwrap();
        let minimal = dfa.minimize();
        assert_eq!(copied.minimize(), minimal);
        assert!(minimal.table().shortest_paths(StateId::INITIAL).order().is_sorted());
    }
}

#[test]
fn separating_words_are_the_smallest() {
    let mut rng = rng::seeded(3);
    let mut separator = Separator::new();
    for _ in 0..20_000 {
        let (states, symbols) = (rng.random_range(1..=14), rng.random_range(1..=3));
        // Few accepting states make the separating words long.
        let mut draw = || {
            let accepts = rng.random_range(0..states);
            Dfa::from_fn(alphabet(symbols), states, |_, _| rng.random_range(0..states), |q| q == accepts).unwrap()
        };
        let (left, right) = (draw(), draw());
        let expected = product_search(&left, StateId::INITIAL, &right, StateId::INITIAL);
        assert_eq!(separator.automata(left.acceptor(), right.acceptor()), expected);
        let [p, q] = [(); 2].map(|()| StateId::new(rng.random_range(0..states)));
        assert_eq!(separator.states(left.acceptor(), p, q), product_search(&left, p, &left, q));
    }
}

#[test]
fn differences_are_the_first_words_of_an_enumeration() {
    let mut rng = rng::seeded(4);
    for _ in 0..500 {
        let (left, right) = (raw_dfa(4, 2, &mut rng), raw_dfa(3, 2, &mut rng));
        let differing = words_up_to(2, 9).filter(|word| left.accepts(word) != right.accepts(word));
        let expected: Vec<_> = differing.map(|word| (left.accepts(&word), word)).take(4).collect();
        let found = left.differences(&right, 4).unwrap().into_iter().filter(|found| found.word.len() <= 9);
        assert_eq!(found.map(|found| (found.first_accepts, found.word)).collect::<Vec<_>>(), expected);
        assert_eq!(left.differences(&right, 0).unwrap(), []);
        assert_eq!(left.differences(&left.minimize(), usize::MAX).unwrap(), []);
    }
}

#[test]
fn automata_over_different_alphabets_are_compared_by_name() {
    let universal_language =
        |letters| Dfa::from_fn(Alphabet::from_characters(letters).unwrap(), 1, |_, _| 0, |_| true).unwrap();
    assert_eq!(universal_language("ab").difference(&universal_language("ba")).unwrap(), None);
    let difference = universal_language("ab").difference(&universal_language("cba")).unwrap().unwrap();
    assert_eq!((difference.word, difference.first_accepts), (Word::from_indices([2]), false));
    assert!(!universal_language("ab").accepts_text("abc"));
    assert!(!universal_language("ab").accepts(&Word::from_indices([2])));
}

#[test]
fn products_and_complements_follow_their_definitions() {
    let mut rng = rng::seeded(5);
    for _ in 0..200 {
        let (left, right) = (raw_dfa(5, 3, &mut rng), raw_dfa(4, 3, &mut rng));
        let only_left = left.combine(&right.complement(), |l, r| l && r).unwrap();
        let word = random_word(3, 8, &mut rng);
        assert_eq!(only_left.accepts(&word), left.accepts(&word) && !right.accepts(&word));
    }
}

#[test]
fn words_are_enumerated_in_shortlex_order() {
    let letters = Alphabet::from_characters("ab").unwrap();
    let first: Vec<String> = Word::all(2).take(8).map(|word| letters.text(&word)).collect();
    assert_eq!(first, ["", "a", "b", "aa", "ab", "ba", "bb", "aaa"]);
    assert!(Word::all(3).take(200).is_sorted());
    assert_eq!(Word::all(0).count(), 1);
}

#[test]
fn tomita_languages_match_their_definitions() {
    let odd_runs = |text: &str| -> Vec<u8> {
        text.as_bytes().chunk_by(|a, b| a == b).filter(|run| run.len() % 2 == 1).map(|run| run[0]).collect()
    };
    let count = |text: &str, letter| text.matches(letter).count() as i32;
    let seventh = regex::Regex::new("^0*1*0*1*$").unwrap();
    let definitions: [&dyn Fn(&str) -> bool; 7] = [
        &|text| !text.contains('0'),
        &|text| text == "10".repeat(text.len() / 2),
        &|text| odd_runs(text).is_sorted(),
        &|text| !text.contains("000"),
        &|text| count(text, '0') % 2 == 0 && count(text, '1') % 2 == 0,
        &|text| (count(text, '0') - count(text, '1')) % 3 == 0,
        &|text| seventh.is_match(text),
    ];
    for (index, definition) in definitions.iter().enumerate() {
        let dfa = generate::tomita(index + 1).unwrap();
        for word in words_up_to(2, 9) {
            let text = dfa.alphabet().text(&word);
            assert_eq!(dfa.accepts(&word), definition(&text), "Tomita {} on {text:?}", index + 1);
        }
    }
}

#[test]
fn generated_targets_are_minimal_and_of_the_stated_size() {
    for (name, target) in named_targets() {
        assert_eq!(target.minimize(), target, "{name}");
    }
    let mut rng = rng::seeded(6);
    for (states, symbols) in [(1, 1), (9, 1), (2, 2), (300, 2), (40, 7)] {
        let dfa = generate::random_dfa_exact(&alphabet(symbols), states, &mut rng).unwrap();
        assert_eq!(dfa.minimize().state_count(), states);
    }
}

#[test]
fn a_large_automaton_is_not_taken_for_canonical_when_it_nearly_is() {
    let mut rng = rng::seeded(7);
    for states in [100, 101, 250] {
        let random = generate::random_dfa_exact(&alphabet(2), states, &mut rng).unwrap();
        for minimal in [random, generate::counter(states).unwrap()] {
            let target = |q: usize, a: usize| minimal.table().row(StateId::new(q))[a].index();
            for _ in 0..20 {
                let (copied, symbol) = (rng.random_range(1..states - 1), rng.random_range(0..2));
                let swap = |q| if (copied..=copied + 1).contains(&q) { 2 * copied + 1 - q } else { q };
                let next = |q, a| swap(target(swap(q), a));
                let swapped = Dfa::from_fn(alphabet(2), states, next, |q| minimal.accepting()[swap(q)]).unwrap();
                assert_eq!(swapped.minimize(), minimal);

                let original = |q| if q == states { target(copied, symbol) } else { q };
                let next = |q, a| if (q, a) == (copied, symbol) { states } else { target(original(q), a) };
                let with_duplicate_state =
                    Dfa::from_fn(alphabet(2), states + 1, next, |q| minimal.accepting()[original(q)]);
                assert_eq!(with_duplicate_state.unwrap().starting_at(StateId::INITIAL).minimize(), minimal);
            }
            let next = |q, a| if q == states { states } else { target(q, a) };
            let accepts = |q| minimal.accepting().get(q) != Some(&false);
            assert_eq!(Dfa::from_fn(alphabet(2), states + 1, next, accepts).unwrap().minimize(), minimal);
        }
    }
}
