//! Smallest counterexamples, from teachers that are asked out of turn and from those that are not trusted.

use std::collections::HashMap;

use dfalearn_active::{Redirect, Round};
use dfalearn_core::{Control, Error, StateId, Symbol, Word, rng};
use dfalearn_sul::{AutomatonTeacher, EquivalenceTeacher, Hypothesis, PredicateTeacher};
use rand::RngExt;
use rand::seq::SliceRandom;

use crate::redirect::{METHODS, Scripted, checked, learner};
use dfalearn_testing::{alphabet, raw_dfa, words_up_to};

#[test]
fn an_automaton_answers_a_learners_hypotheses_in_any_order() {
    for seed in 0..100 {
        let mut rng = rng::seeded(seed);
        let target = raw_dfa(8, 2, &mut rng);
        let (mut teacher, mut hypotheses) = (AutomatonTeacher::new(&target), Vec::new());
        let mut keep = |round: &Round<'_>| hypotheses.push(round.diagram.to_dfa());
        learner(METHODS[seed as usize % 2]).learn_traced(&mut teacher, &Control::new(), Some(&mut keep)).unwrap();
        hypotheses.extend(hypotheses.clone().iter().map(|diagram| diagram.starting_at(StateId::INITIAL)));
        hypotheses.shuffle(&mut rng);
        let mut teacher = checked(&mut teacher, &target);
        for hypothesis in &hypotheses {
            teacher.counterexample(&Hypothesis::of(hypothesis)).unwrap();
        }
    }
}

#[test]
fn a_bounded_model_is_minimal_and_right_up_to_its_bound_whatever_the_predicate() {
    let control = Control::new();
    for (seed, method) in (0..60).zip(METHODS.into_iter().cycle()) {
        let (mut rng, symbols, length) = (rng::seeded(seed), seed as usize % 3, seed as usize % 7);
        let labels: HashMap<_, bool> = words_up_to(symbols, length).map(|word| (word.to_vec(), rng.random())).collect();
        let predicate = |word: &[Symbol]| Ok(labels[word]);
        let mut teacher = PredicateTeacher::new(alphabet(symbols), length, &control, predicate).unwrap();
        let model = learner(method).learn(&mut teacher, &control).unwrap().model;
        assert!(labels.iter().all(|(word, &label)| model.accepts(word) == label) && model.minimize() == model);
    }
}

#[test]
fn a_teacher_that_repeats_itself_or_goes_back_has_failed() {
    let [long, short] = [3, 2].map(|length| Word::from_indices(vec![1; length]));
    for method in METHODS {
        let learner = Redirect { max_queries: Some(100), ..learner(method) };
        for later in [&long, &short] {
            let script = || {
                let mut answers = [&long].into_iter().chain(std::iter::repeat(later));
                Scripted(alphabet(2), move |_: &Hypothesis<'_>| answers.next().cloned())
            };
            assert!(matches!(learner.learn(&mut script(), &Control::new()), Err(Error::Teacher { .. })));
            let leveled = learner.learn_leveled(3, &mut script(), &Control::new(), None);
            assert!(matches!(leveled, Err(Error::Teacher { .. })));
        }
    }
}
