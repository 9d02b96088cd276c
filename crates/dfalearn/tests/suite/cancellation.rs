//! Work stops on cancellation and at its limits, and reports the stop.

use dfalearn::active::{Algorithm, Learner, Redirect};
use dfalearn::format::{Input, ModelReader};
use dfalearn::teacher::{AutomatonTeacher, EquivalenceTeacher, Hypothesis, PredicateTeacher};
use dfalearn::theory::{Coverage, Distribution, Form, Pac, Sampling, vc_dimension};
use dfalearn::{Control, Dfa, Error, Guarantee, Learned, Result, Stop, Word, generate, passive};

use crate::passive::{create_learner, generate_abbadingo};
use dfalearn::Alphabet;
use dfalearn::teacher::{SmallestCounterexampleTeacher, Teacher};
use dfalearn_testing::cancel_after;
use dfalearn_testing::find_smallest_counterexample;
use dfalearn_testing::{alphabet, labelled_by, words_up_to};

const CANCELLED: Guarantee = Guarantee::Incomplete(Stop::Cancelled);

#[track_caller]
fn assert_stopped<T>(outcome: Result<T>) {
    assert!(matches!(outcome.err(), Some(Error::Stopped(Stop::Cancelled))));
}

#[test]
fn a_passive_learner_stopped_at_any_point_reports_it_and_fits() {
    let [sample, _] = generate_abbadingo(16, 200, 5);
    for &algorithm in passive::Algorithm::ALL {
        for reports in [1, 4, 16, 64, 128] {
            let control = cancel_after(reports);
            let Learned { model, report } = create_learner(algorithm, 0.003).learn(&sample, &control).unwrap();
            assert!(sample.is_consistent_with(&model), "{algorithm}, {reports}");
            assert!(control.stopped().is_some() || reports > 1, "{algorithm} reports no progress");
            assert_eq!(report.guarantee == CANCELLED, control.stopped().is_some(), "{algorithm}, {reports}");
        }
    }
}

#[test]
fn an_active_learner_can_be_cancelled() {
    let target = generate::divisible(1009).unwrap();
    for algorithm in [Algorithm::Redirect, Algorithm::RedirectTree, Algorithm::Lstar, Algorithm::Ttt] {
        let learner = Learner { algorithm, ..Learner::default() };
        let learned = learner.learn(&mut AutomatonTeacher::new(&target), &cancel_after(2)).unwrap();
        assert!(learned.report.guarantee == CANCELLED && learned.model.state_count() < 200, "{algorithm}");
    }
    // Here one counterexample adds every state.
    let lock = generate::lock(&alphabet(2), &Word::from_indices([0; 5000])).unwrap();
    let mut rounds = 0;
    let mut count = |_: &dfalearn::active::Round<'_>| rounds += 1;
    let learned =
        Redirect::default().learn_traced(&mut AutomatonTeacher::new(&lock), &cancel_after(2), Some(&mut count));
    assert!(learned.unwrap().report.guarantee == CANCELLED && rounds < 1000);
}

#[test]
fn a_limit_is_reached_and_never_exceeded() {
    let target = generate::divisible(31).unwrap();
    for algorithm in [Algorithm::Redirect, Algorithm::RedirectTree, Algorithm::Lstar, Algorithm::Ttt] {
        let learn = |max_states, max_queries| {
            let learner = Learner { algorithm, max_states, max_queries, ..Learner::default() };
            learner.learn(&mut AutomatonTeacher::new(&target), &Control::new()).unwrap().report
        };
        assert_eq!(learn(Some(31), None).guarantee, Guarantee::Equivalent, "{algorithm}");
        let report = learn(Some(30), None);
        assert_eq!(report.guarantee, Guarantee::Incomplete(Stop::StateLimit(30)), "{algorithm}");
        assert!(report.notes[0].to_string().contains("may not be regular"));

        let uninterrupted = learn(None, None);
        let needed = uninterrupted.membership_queries.or(uninterrupted.equivalence_queries).unwrap();
        assert_eq!(learn(None, Some(needed)).guarantee, Guarantee::Equivalent, "{algorithm}");
        assert_eq!(learn(None, Some(needed - 1)).guarantee, Guarantee::Incomplete(Stop::QueryLimit(needed - 1)));
    }
    // Parity has 2 states on each level but the first, and the first hypothesis has 1.
    for method in [dfalearn::active::Method::Published, dfalearn::active::Method::Tree] {
        let learn = |limit| {
            let learner = Redirect { method, max_states: Some(limit), max_queries: None };
            learner.learn_leveled(5, &mut AutomatonTeacher::new(&generate::counter(2).unwrap()), &Control::new(), None)
        };
        assert_eq!(learn(11).unwrap().report.guarantee, Guarantee::Equivalent);
        assert_eq!(learn(10).unwrap().report.guarantee, Guarantee::Incomplete(Stop::StateLimit(10)));
        assert!(matches!(learn(5), Err(Error::Stopped(Stop::StateLimit(5)))));
    }
}

#[test]
fn a_teacher_stops_within_one_long_query() {
    let (target, control) = (generate::counter(300).unwrap(), cancel_after(0));
    let mut teacher = AutomatonTeacher::new(&target).with_control(&control);
    let learned = Redirect::default().learn(&mut teacher, &Control::new()).unwrap();
    assert_eq!(learned.report.guarantee, CANCELLED);

    let mut teacher = PredicateTeacher::new(alphabet(2), 20, &cancel_after(2), |_| Ok(true)).unwrap();
    assert_stopped(teacher.counterexample(&Hypothesis::of(&generate::counter(1).unwrap())));
    assert!((1000..3000).contains(&teacher.calls()));

    let mut teacher = Scripted(alphabet(2), |hypothesis: &Hypothesis<'_>| {
        find_smallest_counterexample(&hypothesis.to_dfa().unwrap(), &target)
    });
    let report = Redirect::default().learn(&mut teacher, &control).unwrap().report;
    assert_eq!((report.guarantee, report.equivalence_queries), (CANCELLED, Some(0)));
}

#[test]
fn work_with_no_partial_result_ends_in_an_error() {
    let target = generate::tomita(3).unwrap();
    assert_stopped(Dfa::from_regex("[ab]*a[ab]{9}", None, &cancel_after(0)));
    let chain: String = (1..10).map(|at| format!("{at} {0} a\n{at} {0} b\n", at + 1)).collect();
    let nfa = format!("0 0 a\n0 0 b\n0 1 a\n{chain}10\n");
    assert_stopped(ModelReader::default().parse(Input::new("a.att", nfa.as_bytes()), &cancel_after(2)));
    assert_stopped(Coverage::of(&labelled_by(&target, words_up_to(2, 5)), &target, Form::Paper, &cancel_after(1)));
    assert_stopped(vc_dimension(&[vec![false, true], vec![true, false]], &cancel_after(0)));
    assert_stopped(Pac::default().bound(&target, Distribution::Simple, &cancel_after(0)));
    let endless = Sampling { count: Some(10_000_000), ..Sampling::new(Distribution::Uniform) };
    assert_stopped(endless.words(&target, &cancel_after(2)).and_then(|words| words.for_each(|_, _| Ok(()))));
}

#[cfg(feature = "sat")]
#[test]
fn part_of_a_circuit_is_no_result() {
    let clauses: String = (1..=10).map(|input| format!("{input} {} 0\n", input + 10)).collect();
    let text = format!("p cnf 20 10\n{clauses}");
    let formula = dfalearn::circuit::parse_circuit(Input::new("a.cnf", text.as_bytes())).unwrap();
    let learner = dfalearn::obdd::Learner::default();
    assert_stopped(learner.learn(&formula, &cancel_after(2)));
    let limited_learner = dfalearn::obdd::Learner { max_states: 100, ..learner };
    dfalearn_testing::assert_refused(limited_learner.learn(&formula, &Control::new()), "limit of 100 states");
}

#[cfg(feature = "sat")]
#[test]
fn the_solver_is_stopped_too() {
    // No solver of this kind shows in a lifetime that 25 pigeons do not fit 24 holes.
    let get_variable = |pigeon: usize, hole: usize| 24 * pigeon + hole + 1;
    let mut clauses =
        Vec::from_iter((0..25).map(|p| (0..24).map(|h| format!("{} ", get_variable(p, h))).collect::<String>()));
    for (p, q) in (0..25).flat_map(|p| (0..p).map(move |q| (p, q))) {
        clauses.extend((0..24).map(|h| format!("-{} -{} ", get_variable(p, h), get_variable(q, h))));
    }
    let text = format!("p cnf 600 {}\n{}0\n", clauses.len(), clauses.join("0\n"));
    let formula = dfalearn::circuit::parse_circuit(Input::new("a.cnf", text.as_bytes())).unwrap();
    let control = Control::new().with_time_limit(std::time::Duration::from_millis(300));
    assert!(matches!(
        dfalearn::obdd::Learner::default().learn(&formula, &control),
        Err(Error::Stopped(Stop::TimeLimit))
    ));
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
