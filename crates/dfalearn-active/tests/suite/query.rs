//! What learners ask, against a log that the teacher keeps.

use std::collections::HashSet;

use dfalearn_active::{Action, Algorithm, Learner, MembershipOptions, Method, NerodeDiagram, Round};
use dfalearn_core::automaton::LeveledDfa;
use dfalearn_core::{Alphabet, Control, Dfa, Error, Guarantee, Result, StateId, Symbol, Word, generate, rng};
use dfalearn_sul::{
    AnyTeacher, EquivalenceTeacher, Hypothesis, MembershipTeacher, SmallestCounterexampleTeacher, Teacher,
};

use crate::redirect::{METHODS, learner};
use dfalearn_testing::find_smallest_counterexample;
use dfalearn_testing::{alphabet, assert_refused, raw_dfa, words_up_to};

#[derive(Clone, Copy, PartialEq)]
struct Answers {
    membership: bool,
    smallest: bool,
}

const ALL: Answers = Answers { membership: true, smallest: true };
const MEMBERSHIP: Answers = Answers { smallest: false, ..ALL };
const SMALLEST: Answers = Answers { membership: false, ..ALL };

/// Answers only what it says it does, ignores a length, and holds the learner to its list of changed edges.
struct ValidatingTeacher {
    target: Dfa,
    answers: Answers,
    words: HashSet<Word>,
    hypotheses: Vec<Dfa>,
    counterexamples: u64,
    /// Given in place of every counterexample.
    forced_counterexample: Option<Word>,
}

impl ValidatingTeacher {
    fn new(target: &Dfa, answers: Answers) -> Self {
        let (words, hypotheses) = Default::default();
        ValidatingTeacher {
            target: target.clone(),
            answers,
            words,
            hypotheses,
            counterexamples: 0,
            forced_counterexample: None,
        }
    }
}

impl Teacher for ValidatingTeacher {
    fn alphabet(&self) -> &Alphabet {
        self.target.alphabet()
    }
}

impl MembershipTeacher for ValidatingTeacher {
    fn accepts(&mut self, word: &[Symbol]) -> Result<bool> {
        assert!(self.answers.membership);
        self.words.insert(word.into());
        Ok(self.target.accepts(word))
    }
}

impl EquivalenceTeacher for ValidatingTeacher {
    fn counterexample(&mut self, hypothesis: &Hypothesis<'_>) -> Result<Option<Word>> {
        assert!(self.answers.smallest);
        let model = hypothesis.to_dfa()?;
        if let Some(changed) = hypothesis.changed {
            let last = self.hypotheses.last().expect("the first query follows no other");
            let mut moved = last.table().edges().zip(model.table().edges()).filter(|(old, new)| old != new);
            assert!(model.accepting().starts_with(last.accepting()) && moved.all(|(old, _)| changed.contains(&old.0)));
        }
        let answer = self.forced_counterexample.clone().or_else(|| find_smallest_counterexample(&model, &self.target));
        self.hypotheses.push(model);
        self.counterexamples += u64::from(answer.is_some());
        Ok(answer)
    }
}

impl SmallestCounterexampleTeacher for ValidatingTeacher {}

impl AnyTeacher for ValidatingTeacher {
    fn membership(&mut self) -> Option<&mut dyn MembershipTeacher> {
        self.answers.membership.then_some(self)
    }

    fn equivalence(&mut self) -> Option<&mut dyn EquivalenceTeacher> {
        self.answers.smallest.then_some(self)
    }

    fn smallest(&mut self) -> Option<&mut dyn SmallestCounterexampleTeacher> {
        self.answers.smallest.then_some(self)
    }
}

fn named(algorithm: Algorithm) -> Learner {
    Learner { algorithm, ..Learner::default() }
}

fn targets() -> impl Iterator<Item = Dfa> {
    (0..90).map(|seed| raw_dfa(1 + seed % 10, 1 + seed % 3, &mut rng::seeded(seed as u64)))
}

#[test]
fn a_report_counts_what_the_teacher_was_asked() {
    for target in targets() {
        for algorithm in [Algorithm::Redirect, Algorithm::RedirectTree, Algorithm::Lstar, Algorithm::Ttt] {
            let mut teacher = ValidatingTeacher::new(&target, ALL);
            let report = named(algorithm).learn(&mut teacher, &Control::new()).unwrap().report;
            assert_eq!(report.equivalence_queries, Some(teacher.hypotheses.len() as u64), "{algorithm}");
            assert_eq!(report.counterexamples, Some(teacher.counterexamples), "{algorithm}");
            // A counterexample comes with its label, so asking it is only a recheck.
            let asked = report.membership_queries.unwrap_or(0);
            assert!((asked..=asked + teacher.counterexamples).contains(&(teacher.words.len() as u64)), "{algorithm}");
        }
    }
}

#[test]
fn the_default_learner_suits_the_teacher_and_the_options() {
    let target = generate::tomita(4).unwrap();
    let tested =
        Learner { membership: MembershipOptions { tests: Some(50), ..Default::default() }, ..Learner::default() };
    let enumerating = Learner { max_length: Some(8), ..Learner::default() };
    let learn =
        |learner: &Learner, answers| learner.learn(&mut ValidatingTeacher::new(&target, answers), &Control::new());
    for (learner, answers, expected) in [
        (&Learner::default(), ALL, ("redirect-tree", "equivalent")),
        (&Learner::default(), SMALLEST, ("redirect-tree", "equivalent")),
        (&Learner::default(), MEMBERSHIP, ("ttt", "tested")),
        (&tested, ALL, ("ttt", "equivalent")),
        (&enumerating, MEMBERSHIP, ("redirect-tree", "bounded")),
    ] {
        let learned = learn(learner, answers).unwrap();
        assert_eq!((&learned.model, (learned.report.algorithm, learned.report.guarantee.name())), (&target, expected));
    }
    assert_eq!(learn(&enumerating, MEMBERSHIP).unwrap().report.membership_queries, Some(511));
    assert_refused(learn(&tested, SMALLEST), "tests is for lstar and ttt");
    assert_refused(learn(&named(Algorithm::Lstar), SMALLEST), "answers membership");
    assert_refused(learn(&named(Algorithm::Redirect), MEMBERSHIP), "no smallest counterexamples");
    assert_refused(learn(&enumerating, SMALLEST), "cannot be enumerated");
    assert_refused(learn(&Learner { algorithm: Algorithm::Ttt, ..enumerating }, MEMBERSHIP), "max_length");
    let mut teacher = ValidatingTeacher::new(&target, MEMBERSHIP);
    assert_refused(Learner::default().learn_traced(&mut teacher, &Control::new(), Some(&mut |_| {})), "trace");
    assert_refused(named(Algorithm::Ttt).learn_leveled(3, &mut teacher, &Control::new(), None), "takes no length");
}

#[test]
fn a_length_is_learned_from_a_teacher_that_has_other_lengths_too() {
    for (target, length) in targets().zip([0, 1, 2, 3, 4].into_iter().cycle()) {
        let words = Vec::from_iter(words_up_to(target.alphabet().len(), length).filter(|word| word.len() == length));
        let expected = LeveledDfa::from_dfa(&target, length).unwrap();
        for (algorithm, answers) in
            [(Algorithm::Auto, SMALLEST), (Algorithm::LeveledRedirect, SMALLEST), (Algorithm::Auto, MEMBERSHIP)]
        {
            let mut teacher = ValidatingTeacher::new(&target, answers);
            let learned = named(algorithm).learn_leveled(length, &mut teacher, &Control::new(), None).unwrap();
            let (details, notes) = (learned.report.to_json(), &learned.report.notes);
            assert_eq!(learned.model, expected);
            assert_eq!(details["length"], length);
            assert_eq!(details["accepted_words"], words.iter().filter(|word| target.accepts(word)).count().to_string());
            if answers == MEMBERSHIP {
                assert_eq!(teacher.words, words.iter().cloned().collect());
            } else {
                assert_eq!(learned.report.guarantee, Guarantee::Equivalent);
                let has_others = find_smallest_counterexample(&expected.to_dfa(), &target).is_some();
                assert_eq!(notes.iter().any(|note| note.to_string().contains("other lengths")), has_others);
            }
        }
    }
}

#[test]
fn a_counterexample_that_cannot_be_one_is_the_teachers_failure() {
    let target = generate::tomita(4).unwrap();
    for (forced_counterexample, reason) in
        [(Word::from_indices([0, 2]), "outside the alphabet"), (Word::new(), "it accepted this word")]
    {
        let mut teacher = ValidatingTeacher {
            forced_counterexample: Some(forced_counterexample),
            ..ValidatingTeacher::new(&target, ALL)
        };
        let error = named(Algorithm::Ttt).learn(&mut teacher, &Control::new()).unwrap_err();
        assert!(matches!(error, Error::Teacher { .. }) && error.to_string().contains(reason), "{error}");
    }
}

#[test]
fn the_rounds_of_a_trace_rebuild_the_diagram() {
    for target in targets() {
        for method in METHODS {
            let (mut rebuilt, mut rounds) = (NerodeDiagram::trivial(target.alphabet(), false), 0);
            let mut replay = |round: &Round<'_>| {
                rounds += 1;
                match (round.action, round.blamed) {
                    (Action::Redirect(state), Some((edge, _))) => rebuilt.redirect(edge, state).unwrap(),
                    (Action::Extend(state), Some((edge, _))) => {
                        let flip = **rebuilt.word_of(edge) == *round.counterexample;
                        assert_eq!(rebuilt.extend(edge, flip).unwrap(), state);
                    }
                    _ => rebuilt = NerodeDiagram::trivial(&alphabet(target.alphabet().len()), true),
                }
                assert_eq!((round.number, round.diagram.to_dfa()), (rounds, rebuilt.to_dfa()));
            };
            let mut teacher = dfalearn_sul::AutomatonTeacher::new(&target);
            learner(method).learn_traced(&mut teacher, &Control::new(), Some(&mut replay)).unwrap();
            assert_eq!(rebuilt.to_dfa().starting_at(StateId::INITIAL), target.minimize());
        }
    }
}

#[test]
fn redirect_tests_each_candidate_of_table_1_once_at_most() {
    for target in targets() {
        let mut eliminated = HashSet::new();
        let mut check = |round: &Round<'_>| {
            let Some((edge, old)) = round.blamed else { return };
            let (diagram, c) = (round.diagram, Word::from(round.counterexample));
            eliminated.insert((edge, old));
            for test in round.tests {
                assert!(!eliminated.contains(&(edge, test.candidate)), "Step 4.1");
                let refuted = test.counterexample.as_ref().is_some_and(|answer| *answer <= c);
                assert_eq!(test.eliminated, Vec::from_iter(refuted.then_some(test.candidate)), "Step 4.4");
                eliminated.extend(test.eliminated.iter().map(|&state| (edge, state)));
            }
            if let Action::Extend(_) = round.action {
                let mut below =
                    diagram.table().states().filter(|&state| diagram.representant(state) < diagram.word_of(edge));
                assert!(below.all(|state| eliminated.contains(&(edge, state))), "Step 5");
            }
        };
        let mut teacher = dfalearn_sul::AutomatonTeacher::new(&target);
        learner(Method::Published).learn_traced(&mut teacher, &Control::new(), Some(&mut check)).unwrap();
    }
}
