//! The competitions' recipes, and the named targets.

use std::collections::HashSet;

use dfalearn_core::generate::{self, Abbadingo, Problem, Stamina};
use dfalearn_core::{Control, Dfa, StateId, Word};

use dfalearn_testing::{alphabet, words_up_to};

fn list_words(labelled: &[(Word, bool)]) -> HashSet<&Word> {
    labelled.iter().map(|example| &example.0).collect()
}

fn count_mislabelled(target: &Dfa, labelled: &[(Word, bool)]) -> usize {
    labelled.iter().filter(|(word, label)| target.accepts(word) != *label).count()
}

fn assert_sound(problem: &Problem, train: usize, test: usize) {
    assert_eq!((problem.train.len(), problem.test.len(), list_words(&problem.test).len()), (train, test, test));
    assert!(list_words(&problem.train).is_disjoint(&list_words(&problem.test)));
    assert_eq!(
        count_mislabelled(&problem.target, &problem.train) + count_mislabelled(&problem.target, &problem.test),
        0
    );
    assert_eq!(problem.target, problem.target.minimize());
}

#[test]
fn abbadingo_problems_follow_the_recipe() {
    let generate = |generator: Abbadingo| generator.generate(&Control::new()).unwrap();
    let problem = generate(Abbadingo::new(64, 4000, 1));
    assert_sound(&problem, 4000, 1800);
    assert_eq!(list_words(&problem.train).len(), 4000);
    assert_eq!(problem.target.table().shortest_paths(StateId::INITIAL).depth(), 10);
    // Half of all words up to length 15 have that length.
    assert_eq!(problem.train.iter().map(|example| example.0.len()).max(), Some(15));
    assert!((1850..2150).contains(&problem.train.iter().filter(|example| example.0.len() == 15).count()));
    assert_eq!(problem.train, generate(Abbadingo::new(64, 4000, 1)).train);
    assert_ne!(problem.train, generate(Abbadingo::new(64, 4000, 2)).train);

    let noisy = generate(Abbadingo { noise: 0.1, exact_size: true, ..Abbadingo::new(32, 4000, 1) });
    assert_eq!((noisy.target.state_count(), count_mislabelled(&noisy.target, &noisy.test)), (32, 0));
    assert!((320..480).contains(&count_mislabelled(&noisy.target, &noisy.train)));
    assert_sound(&generate(Abbadingo { max_length: Some(3), ..Abbadingo::new(8, 10, 1) }), 10, 5);
}

#[test]
fn stamina_problems_are_sparse_and_keep_their_repeats() {
    for (states, symbols) in [(50, 2), (50, 10), (200, 50)] {
        let problem = Stamina::new(states, alphabet(symbols), 3000, 1).generate(&Control::new()).unwrap();
        assert_sound(&problem, 3000, 1500);
        assert!(list_words(&problem.train).len() < 3000);
        assert!((1000..2000).contains(&problem.train.iter().filter(|example| example.1).count()));
        let target = &problem.target;
        assert!(target.state_count().abs_diff(states) <= states / 10);
        assert!(target.table().edges().filter(|edge| !target.is_dead(edge.1)).count() < 6 * states);
    }
}

#[test]
fn impossible_recipes_are_errors() {
    let control = Control::new();
    for generator in
        [Abbadingo::new(3, 1, 0), Abbadingo::new(4, 256, 0), Abbadingo { noise: 2.0, ..Abbadingo::new(8, 1, 0) }]
    {
        assert!(generator.generate(&control).is_err(), "{generator:?}");
    }
    for (states, symbols, words) in [(3, 2, 1), (50, 1, 1), (50, 2, usize::MAX), (usize::MAX, 2, 1)] {
        assert!(Stamina::new(states, alphabet(symbols), words, 0).generate(&control).is_err());
    }
}

#[test]
fn named_targets_accept_what_their_names_say() {
    for word in words_up_to(2, 9) {
        let text = alphabet(2).text(&word);
        for (dfa, expected) in [
            (generate::counter(3), text.matches('1').count().is_multiple_of(3)),
            (generate::divisible(6), u32::from_str_radix(&text, 2).unwrap_or(0).is_multiple_of(6)),
            (generate::words_of_length(&alphabet(2), 4), text.len() == 4),
            (generate::lock(&alphabet(2), &Word::from_indices([1, 1, 1])), text.contains("111")),
        ] {
            assert_eq!(dfa.as_ref().unwrap().accepts(&word), expected, "{text} in {dfa:?}");
        }
    }
}
