//! Invalid arguments, and sizes that exceed a limit, are errors that name the cause.

use dfalearn::active::Redirect;
use dfalearn::automaton::{LeveledDfa, Table};
use dfalearn::limits::{MAX_DRAWN_LENGTH, MAX_LEVELED_TRANSITIONS, MAX_LEVELS, MAX_NAME_BYTES, MAX_SYMBOLS};
use dfalearn::passive::{Learner, SearchOptions};
use dfalearn::sample::SampleBuilder;
use dfalearn::teacher::{AutomatonTeacher, EquivalenceTeacher, Hypothesis, PredicateTeacher};
use dfalearn::theory::{Class, Construction, Distribution, Pac, Sampling};
use dfalearn::{Alphabet, Control, Dfa, Sample, Split, Word, generate};

use dfalearn_testing::{alphabet, assert_refused};

fn create_universal_dfa(symbols: usize) -> Dfa {
    Dfa::from_fn(alphabet(symbols), 1, |_, _| 0, |_| true).unwrap()
}

#[test]
fn invalid_alphabets_and_samples_are_rejected() {
    assert_refused(Alphabet::new(["a", ""]), "empty");
    assert_refused(Alphabet::new(["a", "b", "a"]), "twice");
    assert_refused(Alphabet::numbered(usize::MAX), "too many symbols");
    assert_refused(Alphabet::new((0..=MAX_SYMBOLS).map(|number| number.to_string())), "too many symbols");
    assert_refused(SampleBuilder::over(&alphabet(2)).push(&Word::from_indices([0, 2]), true), "outside");
    assert_refused(SampleBuilder::over(&alphabet(2)).push_text("012", true), "\"2\" is not in the alphabet");
    assert_refused(SampleBuilder::new().push_names(["a", ""], true), "empty");

    let (mut builder, megabyte) = (SampleBuilder::new(), "a".repeat((1 << 20) - 3));
    let mut push = |number: usize| builder.push_names([format!("{number:03}{megabyte}")], true);
    (0..MAX_NAME_BYTES >> 20).try_for_each(&mut push).unwrap();
    assert_refused(push(999), "too many bytes");
}

#[test]
fn invalid_automata_are_rejected() {
    let table = || Table::from_fn(2, 2, |_, _| 0).unwrap();
    assert_refused(Dfa::new(alphabet(2), Table::new(2), Vec::new()), "at least one state");
    assert_refused(Dfa::new(alphabet(3), table(), vec![true; 2]), "does not fit");
    assert_refused(Dfa::new(alphabet(2), table(), vec![true; 3]), "does not fit");
    assert_refused(Dfa::from_fn(alphabet(2), 2, |_, _| 2, |_| true), "only 2 states");
    assert_refused(Table::from_fn(usize::MAX, 2, |_, _| 0), "too many transitions");
    assert_refused(Table::from_targets(usize::MAX, 2, Vec::new()), "too many transitions");
}

#[test]
fn invalid_leveled_automata_are_rejected() {
    assert_refused(LeveledDfa::from_dfa(&create_universal_dfa(0), 1), "at least one symbol");
    assert_eq!(LeveledDfa::from_dfa(&create_universal_dfa(1), MAX_LEVELS).unwrap().length(), MAX_LEVELS);
    assert_refused(LeveledDfa::from_dfa(&create_universal_dfa(1), MAX_LEVELS + 1), "too many levels");
    assert_refused(
        LeveledDfa::from_dfa(&create_universal_dfa(1000), MAX_LEVELED_TRANSITIONS / 1000 + 1),
        "transitions",
    );
    let wide = Dfa::from_fn(alphabet(1000), 1000, |_, a| a, |_| true).unwrap();
    assert_refused(LeveledDfa::from_dfa(&wide, MAX_LEVELED_TRANSITIONS / 1_000_000 + 1), "transitions");
    assert_refused(
        dfalearn::obdd::Obdd::from_leveled(&LeveledDfa::from_dfa(&create_universal_dfa(3), 1).unwrap()),
        "needs 2 symbols",
    );
}

#[test]
fn invalid_regular_expressions_are_rejected() {
    assert_refused(Dfa::from_regex(r"é\bé", None, &Control::new()), "ASCII");
    let run_together = Alphabet::new(["ab", "c"]).unwrap().with_split(Split::Characters);
    assert_refused(generate::words_of_length(&run_together, 1).unwrap().to_regex(), "\"ab\"");
}

#[test]
fn invalid_options_of_passive_learners_are_rejected() {
    let sample = Sample::from_texts(["a"], ["b"]).unwrap();
    assert_refused(
        Learner { unique: true, ..Learner::default() }.learn(&sample, &Control::new()),
        "unique does not apply",
    );
    for effort in [-1.0, f64::NAN, f64::INFINITY] {
        let search = SearchOptions { effort, ..SearchOptions::default() };
        assert_refused(Learner { search, ..Learner::default() }.learn(&sample, &Control::new()), "effort");
    }
}

#[test]
fn invalid_teachers_are_rejected() {
    let control = Control::new();
    let mut teacher = AutomatonTeacher::new(&create_universal_dfa(2));
    assert_refused(teacher.counterexample(&Hypothesis::of(&create_universal_dfa(3))), "different alphabets");
    let predicate = |symbols, length| PredicateTeacher::new(alphabet(symbols), length, &control, |_| Ok(true));
    // The longest lengths with at most 2³⁰ words, or over one letter about that many symbols.
    for (symbols, longest) in [(1, 46_340), (2, 29), (3, 18), (10, 8)] {
        assert!(predicate(symbols, longest).is_ok());
        assert_refused(predicate(symbols, longest + 1), "too many words");
    }
    assert_refused(Redirect::default().learn_leveled(5, &mut predicate(2, 4).unwrap(), &control, None), "length 4");
    assert_refused(Redirect::default().learn_leveled(1, &mut predicate(0, 4).unwrap(), &control, None), "one symbol");
}

#[test]
fn invalid_experiments_are_rejected() {
    let (target, control) = (create_universal_dfa(2), Control::new());
    for delta in [0.0, 1.5, f64::NAN] {
        assert_refused(Pac { delta, ..Pac::default() }.run(&target, Distribution::Simple, &control), "delta");
    }
    assert_refused(Pac { trials: 0, ..Pac::default() }.run(&target, Distribution::Simple, &control), "one trial");
    let listed = Sampling::new(Distribution::Characteristic);
    for sampling in [
        Sampling { count: Some(1), ..listed },
        Sampling { min_length: 1, ..listed },
        Sampling { max_length: Some(1), ..listed },
    ] {
        assert_refused(sampling.words(&target, &control), "its own words");
    }
    let long = Sampling { max_length: Some(MAX_DRAWN_LENGTH + 1), ..Sampling::new(Distribution::Walk) };
    assert_refused(long.words(&target, &control), "too many symbols");
    assert_refused(Class::dfas(&alphabet(2), 5), "too many");
    assert_refused(Class::leveled(&alphabet(1), 2, 5), "2 symbols");
    assert_refused(Construction::new(&alphabet(2), 1 << 22), "too many");
}
