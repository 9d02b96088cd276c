//! The check of smallest counterexamples, against brute force.

use std::collections::HashMap;

use dfalearn_core::rng;
use dfalearn_sul::{Hypothesis, PromiseChecker};
use dfalearn_testing::{find_smallest_counterexample, random_word, raw_dfa, words_up_to};
use rand::RngExt;

#[test]
fn the_checker_reports_a_violation_exactly_when_two_answers_give_a_word_both_labels() {
    let mut violation_count = 0;
    for seed in 0..1000 {
        let mut rng = rng::seeded(seed);
        let (target, mut checker, mut labels) = (raw_dfa(3, 2, &mut rng), PromiseChecker::default(), HashMap::new());
        for _ in 0..6 {
            let hypothesis = raw_dfa(2, 2, &mut rng);
            let answer = if rng.random_bool(0.2) {
                Some(random_word(2, 2, &mut rng))
            } else {
                find_smallest_counterexample(&hypothesis, &target)
            };
            let words = words_up_to(2, 4).take_while(|word| answer.as_ref().is_none_or(|answer| word <= answer));
            let implied =
                Vec::from_iter(words.map(|word| (hypothesis.accepts(&word) != (Some(&word) == answer.as_ref()), word)));
            let conflicts = implied.iter().any(|(label, word)| labels.get(word) == Some(&!label));
            let violation = checker.contradiction(&Hypothesis::of(&hypothesis), answer.as_ref()).unwrap();
            assert_eq!(violation.is_some(), conflicts, "seed {seed}");
            violation_count += usize::from(conflicts);
            if conflicts || answer.is_none() {
                break;
            }
            labels.extend(implied.into_iter().map(|(label, word)| (word, label)));
        }
    }
    assert!((100..900).contains(&violation_count), "{violation_count}");
}
