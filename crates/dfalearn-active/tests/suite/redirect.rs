//! The statements of sections 2 and 3 of the paper, checked during real runs, and the teachers.

use dfalearn_active::{Action, Method, NerodeDiagram, Redirect, Round};
use dfalearn_core::automaton::Edge;
use dfalearn_core::{Alphabet, Control, Dfa, Error, Guarantee, Result, StateId, Stop, Word, generate, rng};
use dfalearn_sul::{
    AutomatonTeacher, EquivalenceTeacher, Hypothesis, PredicateTeacher, SmallestCounterexampleTeacher, Teacher,
};
use rand::RngExt;

use dfalearn_testing::find_smallest_counterexample;
use dfalearn_testing::{alphabet, named_targets, product_search, random_word, raw_dfa, small_languages, words_up_to};

pub const METHODS: [Method; 2] = [Method::Published, Method::Tree];

pub fn learner(method: Method) -> Redirect {
    Redirect { method, ..Redirect::default() }
}

/// A teacher whose answers a closure gives.
pub struct Scripted<F>(pub Alphabet, pub F);

impl<F> Teacher for Scripted<F> {
    fn alphabet(&self) -> &Alphabet {
        &self.0
    }
}

impl<F: FnMut(&Hypothesis<'_>) -> Option<Word>> EquivalenceTeacher for Scripted<F> {
    fn counterexample(&mut self, hypothesis: &Hypothesis<'_>) -> Result<Option<Word>> {
        Ok(self.1(hypothesis))
    }
}

impl<F: FnMut(&Hypothesis<'_>) -> Option<Word>> SmallestCounterexampleTeacher for Scripted<F> {}

/// Passes on `teacher`'s answers, having compared each with plain product search.
pub fn checked<'a>(teacher: &'a mut dyn EquivalenceTeacher, target: &'a Dfa) -> impl SmallestCounterexampleTeacher {
    Scripted(target.alphabet().clone(), move |hypothesis: &Hypothesis<'_>| {
        let answer = teacher.counterexample(hypothesis).unwrap();
        assert_eq!(
            answer,
            find_smallest_counterexample(&hypothesis.to_dfa().unwrap(), target),
            "{hypothesis:?} for {target:?}"
        );
        answer
    })
}

/// Whether `ra` and the representant of `state` have the same tails in the target.
pub fn is_right(diagram: &NerodeDiagram, edge: Edge, state: StateId, target: &Dfa) -> bool {
    let reach = |word: Word| target.table().run(StateId::INITIAL, &word);
    product_search(target, reach(diagram.word_of(edge)), target, reach(diagram.representant(state))).is_none()
}

pub fn targets() -> Vec<Dfa> {
    let random = (0..80).map(|seed| {
        let mut rng = rng::seeded(seed);
        let (states, symbols) = (rng.random_range(1..25), 1 + seed as usize % 5);
        if seed % 2 == 0 {
            return raw_dfa(states, symbols, &mut rng);
        }
        // Few accepting states, far from the start, make long suffixes.
        let next = |q, _| if rng.random_bool(0.6) { (q + 1) % states } else { rng.random_range(0..=q) };
        Dfa::from_fn(alphabet(symbols), states, next, |q| q + 1 == states).unwrap()
    });
    named_targets().into_iter().map(|named| named.1).chain(small_languages()).chain(random).collect()
}

#[test]
fn lemmas_3_1_and_3_2_corollary_3_5_and_theorem_3_3() {
    let mut eliminated_by_tests = 0;
    for target in targets() {
        let mut counts = Vec::new();
        for method in METHODS {
            let mut before = NerodeDiagram::trivial(target.alphabet(), false);
            let mut last = Word::new();
            let mut check = |round: &Round<'_>| {
                let c = Word::from(round.counterexample);
                assert_eq!(Some(&c), find_smallest_counterexample(&before.to_dfa(), &target).as_ref());
                assert!(last <= c, "Corollary 3.5");
                assert!(round.diagram.is_partially_correct_for(&target), "Lemmas 3.4 and 3.6");
                if !matches!(round.action, Action::Accept(_)) {
                    let (edge, _) = before.first_backward_edge(&c).expect("Lemma 3.1.1");
                    assert_eq!(round.blamed, Some((edge, before.target(edge))));
                    assert!(!is_right(&before, edge, before.target(edge), &target), "Lemma 3.1.2");
                    for test in round.tests {
                        let mut tested = before.clone();
                        tested.redirect(edge, test.candidate).unwrap();
                        let Some(answer) = test.counterexample.as_ref().filter(|&answer| *answer <= c) else {
                            continue;
                        };
                        assert_eq!(tested.first_backward_edge(answer).unwrap().0, edge, "Lemma 3.2");
                        assert!(!is_right(&tested, edge, test.candidate, &target), "Lemma 3.2");
                        eliminated_by_tests += 1;
                    }
                }
                (before, last) = (round.diagram.clone(), c);
            };
            let mut teacher = AutomatonTeacher::new(&target);
            let learned = learner(method).learn_traced(&mut teacher, &Control::new(), Some(&mut check)).unwrap();
            let (n, k) = (learned.model.state_count() as u64, target.alphabet().len() as u64);
            counts.push(learned.report.counterexamples.unwrap());
            assert!(counts[0] <= 1 + k * n * n - k * n, "Theorem 3.3");
        }
        assert!(counts[1] <= counts[0], "the tree needs more than REDIRECT on {target:?}");
    }
    assert!(eliminated_by_tests > 1_000);
}

#[test]
fn the_incremental_teacher_equals_product_search() {
    for target in targets() {
        // One teacher serves both runs, so it must also start afresh.
        let mut teacher = AutomatonTeacher::new(&target);
        for method in METHODS {
            learner(method).learn(&mut checked(&mut teacher, &target), &Control::new()).unwrap();
        }
    }
}

#[test]
fn the_incremental_teacher_copes_with_any_change() {
    for seed in 0..3_000 {
        let mut rng = rng::seeded(seed);
        let target = raw_dfa(rng.random_range(1..9), 2, &mut rng);
        let mut teacher = AutomatonTeacher::new(&target);
        let mut teacher = checked(&mut teacher, &target);
        let start = if seed % 2 == 0 { target.minimize() } else { raw_dfa(1, 2, &mut rng) };
        let (mut table, mut accepting) = (start.table().clone(), start.accepting().to_vec());
        let mut changed = None;
        for _ in 0..8 {
            let acceptor = dfalearn_core::automaton::Acceptor { table: &table, outputs: &accepting };
            let hypothesis = Hypothesis { alphabet: target.alphabet(), acceptor, changed: changed.as_deref() };
            teacher.counterexample(&hypothesis).unwrap();
            let (edge, _) = table.edges().nth(rng.random_range(0..2 * accepting.len())).unwrap();
            let mut state = StateId::new(rng.random_range(0..accepting.len()));
            if rng.random_bool(0.4) {
                state = table.push_copy(state);
                accepting.push(rng.random());
            }
            table.set(edge, state);
            changed = Some(vec![edge]);
        }
    }
}

#[test]
fn the_tree_needs_about_half_of_n_lg_n_for_each_letter_but_one() {
    for (states, symbols) in [(250, 2), (1_000, 2), (250, 10)] {
        let target = generate::random_dfa_exact(&alphabet(symbols), states, &mut rng::seeded(1)).unwrap();
        let count = |method| {
            let learned = learner(method).learn(&mut AutomatonTeacher::new(&target), &Control::new()).unwrap();
            learned.report.counterexamples.unwrap() as f64
        };
        assert!(count(Method::Tree) <= 0.55 * ((symbols - 1) * states) as f64 * (states as f64).log2());
        assert!(states < 1_000 || count(Method::Published) > 100.0 * count(Method::Tree));
    }
}

#[test]
fn targets_that_make_the_tree_deep() {
    let mut rng = rng::seeded(1);
    let next = |q, a| if a == 0 { (q + 1) % 5_000 } else { rng.random_range(0..5_000) };
    let one_accepting = Dfa::from_fn(alphabet(2), 5_000, next, |q| q == 7).unwrap();
    for target in [generate::divisible(5_003).unwrap(), one_accepting, generate::counter(300).unwrap()] {
        let learned = Redirect::default().learn(&mut AutomatonTeacher::new(&target), &Control::new()).unwrap();
        assert_eq!(learned.model, target.minimize());
        assert!(learned.report.counterexamples.unwrap() < 4 * target.state_count() as u64);
    }
}

#[test]
fn a_predicate_is_asked_about_each_word_once() {
    let control = Control::new();
    for (seed, method) in (0..60).zip(METHODS.into_iter().cycle()) {
        let target = raw_dfa(5, 2, &mut rng::seeded(seed));
        let mut asked = Vec::new();
        let predicate = |word: &[_]| {
            asked.push(Word::from(word));
            Ok(target.accepts(word))
        };
        let mut teacher = PredicateTeacher::new(alphabet(2), 9, &control, predicate).unwrap();
        assert_eq!(teacher.guarantee(), Guarantee::Bounded { length: 9 });
        let learned = learner(method).learn(&mut checked(&mut teacher, &target), &control).unwrap();
        assert_eq!(learned.model, target.minimize());
        assert!(asked.into_iter().eq(words_up_to(2, 9)));
    }
    assert!(PredicateTeacher::new(alphabet(10), 10, &control, |_| Ok(true)).is_err());
}

#[test]
fn a_teacher_that_answers_at_random_ends_without_a_panic() {
    let mut failures = 0;
    for seed in 0..4_000 {
        let mut rng = rng::seeded(seed);
        let target = raw_dfa(6, 2, &mut rng);
        let length = (seed % 4 >= 2).then_some(4);
        let target = length.map_or(target.clone(), |length| {
            dfalearn_core::automaton::LeveledDfa::from_dfa(&target, length).unwrap().to_dfa()
        });
        let mut liar = Scripted(alphabet(2), |hypothesis: &Hypothesis<'_>| match rng.random_range(0..12) {
            0 => Some(random_word(2, 5, &mut rng)),
            1 if seed % 16 < 4 => Some(random_word(3, 4, &mut rng)),
            _ => find_smallest_counterexample(&hypothesis.to_dfa().unwrap(), &target),
        });
        let learner = learner(METHODS[seed as usize % 2]);
        let outcome = match length {
            None => learner.learn(&mut liar, &Control::new()).map(drop),
            Some(length) => learner.learn_leveled(length, &mut liar, &Control::new(), None).map(drop),
        };
        assert!(matches!(outcome, Ok(()) | Err(Error::Teacher { .. })));
        failures += usize::from(outcome.is_err());
    }
    assert!(failures > 1_000);
}

#[test]
fn a_stopped_learner_returns_its_last_hypothesis() {
    let target = generate::divisible(31).unwrap();
    let learn = |learner: Redirect, control| learner.learn(&mut AutomatonTeacher::new(&target), control).unwrap();
    let (running, cancelled) = (Control::new(), Control::new());
    cancelled.cancel();
    for method in METHODS {
        let learned = learn(Redirect { max_states: Some(9), ..learner(method) }, &running);
        assert_eq!(learned.report.guarantee, Guarantee::Incomplete(Stop::StateLimit(9)));
        assert!((2..=9).contains(&learned.model.state_count()));
        let report = learn(Redirect { max_queries: Some(20), ..learner(method) }, &running).report;
        assert_eq!(
            (report.guarantee, report.equivalence_queries),
            (Guarantee::Incomplete(Stop::QueryLimit(20)), Some(20))
        );
        assert_eq!(learn(Redirect { max_states: Some(31), ..learner(method) }, &running).model, target);
        assert_eq!(learn(learner(method), &cancelled).report.guarantee, Guarantee::Incomplete(Stop::Cancelled));
    }
}

#[test]
fn a_diagram_stays_a_prefix_tree_with_backward_edges() {
    let mut diagram = NerodeDiagram::trivial(&alphabet(2), false);
    let [zero, one] =
        [0, 1].map(|symbol| Edge { source: StateId::INITIAL, symbol: dfalearn_core::Symbol::new(symbol) });
    let state = diagram.extend(one, true).unwrap();
    assert!(diagram.is_forward(one) && diagram.extend(one, false).is_err());
    assert!(diagram.redirect(one, StateId::INITIAL).is_err() && diagram.redirect(zero, state).is_err());
    assert!(diagram.is_partially_correct_for(&generate::counter(2).unwrap().complement()));
    assert!(!diagram.is_partially_correct_for(&generate::counter(2).unwrap()));
    assert!(!diagram.is_partially_correct_for(&generate::words_of_length(&alphabet(2), 1).unwrap()));
}

#[test]
fn regular_expressions_match_whole_words() {
    let control = Control::new();
    for pattern in ["a|ab", "", "(a|b)*abb", "a*?b+?", "^a$|b", r"[a-c]{2,3}\b", "(?i)ab?", "é+ü?", "[^a]b.", r"a\s\d?"]
    {
        let reference = regex::Regex::new(&format!("^(?:{pattern})$")).unwrap();
        let given = pattern.contains('.').then(|| Alphabet::from_characters("cab").unwrap());
        let dfa = Dfa::from_regex(pattern, given.as_ref(), &control).unwrap();
        for word in words_up_to(dfa.alphabet().len(), 4).take(5_000) {
            let text = dfa.alphabet().text(&word);
            assert_eq!(dfa.accepts_text(&text), reference.is_match(&text), "{pattern} on {text:?}");
        }
    }
    assert_eq!(Dfa::from_regex(r"[\d_]+", None, &control).unwrap().alphabet().len(), 11);
    let events = Alphabet::new(["open", "close"]).unwrap();
    assert!(Dfa::from_regex("(openclose)*", Some(&events), &control).unwrap().accepts_text("open close"));
    for (pattern, given) in [("a.", None), ("(", None), ("open close", Some(&events))] {
        assert!(matches!(Dfa::from_regex(pattern, given, &control), Err(Error::Input { .. })), "{pattern}");
    }
}
