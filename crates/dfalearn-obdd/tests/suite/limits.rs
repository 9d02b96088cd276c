//! Diagrams at the edge of what can be built: budgets, limits, stops and bad files.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use dfalearn_active::Algorithm;
use dfalearn_core::{Control, Error, Guarantee, Learned, Stop, rng};
use dfalearn_io::Input;
use dfalearn_obdd::circuit::parse_circuit;
use dfalearn_obdd::{Backend, Diagram, Learner};
use num_bigint::BigUint;
use rand::RngExt;

use crate::obdd::{assert_same, learn};
use dfalearn_testing::assert_refused;

/// Joined in the file's order, these gates would take many times the steps that a BDD is allowed.
#[test]
fn a_long_chain_fits_the_budget_however_it_is_nested() {
    const LENGTH: usize = 10_000;
    let clauses: String = (1..LENGTH).map(|input| format!("{input} {} 0\n", input + 1)).collect();
    let formula = format!("p cnf {LENGTH} {}\n{clauses}", LENGTH - 1);
    let mut circuit = format!("aag {} {LENGTH} 0 1 {}\n", 3 * LENGTH, 2 * LENGTH - 2);
    (1..=LENGTH).for_each(|input| circuit += &format!("{}\n", 2 * input));
    circuit += &format!("{}\n", 2 * (3 * LENGTH - 1));
    for input in 1..LENGTH {
        let (both_false, all) = (2 * (LENGTH + input), 2 * (2 * LENGTH + input));
        let before = if input == 1 { 1 } else { all - 2 };
        circuit += &format!("{both_false} {} {}\n{all} {before} {}\n", 2 * input + 1, 2 * input + 3, both_false + 1);
    }
    // Fibonacci's numbers count the words in which no two zeros are neighbours.
    let (_, models) = (1..LENGTH).fold((BigUint::from(1u8), BigUint::from(2u8)), |(a, b), _| (b.clone(), a + b));
    for text in [formula, circuit] {
        let figures = learn("-", text, &Learner::default()).unwrap().report.diagram.unwrap();
        assert_eq!((figures.backend, figures.obdd_nodes), ("bdd", 2 * LENGTH));
        assert_eq!(figures.models, models.to_string());
    }
}

/// Inputs `i` and `i + half` are equal, for each `i` in `pairs`.
fn build_equality_circuit(pairs: std::ops::RangeInclusive<usize>, half: usize) -> String {
    pairs.map(|input| format!("{input} -{0} 0\n-{input} {0} 0\n", input + half)).collect()
}

#[test]
fn the_solver_is_used_when_the_bdd_exceeds_its_budget() {
    // The equalities alone take 2^22 nodes. But all but five of the pairs follow the first input.
    let followers: String = (7..=23).map(|input| format!("1 -{input} 0\n-1 {input} 0\n")).collect();
    let text = format!("p cnf 45 78\n{}{followers}", build_equality_circuit(2..=23, 22));
    let [auto, sat] = [Backend::Auto, Backend::Sat]
        .map(|backend| learn("-", &text, &Learner { backend, ..Learner::default() }).unwrap());
    assert_same(&auto, &sat);
    let figures = auto.report.diagram.unwrap();
    assert_eq!((figures.backend, figures.abandoned_queries, figures.models.as_str()), ("sat", 8, "64"));
}

#[test]
fn the_limit_on_states_is_exact_with_every_backend() {
    let text = format!("p cnf 12 12\n{}", build_equality_circuit(1..=6, 6));
    // Levels 0 to 6 are a full tree, and each later one has half the live states and a dead one.
    let states = 127 + 63 + 6;
    for &backend in Backend::ALL {
        let learn = |max_states| learn("-", &text, &Learner { backend, max_states, ..Learner::default() });
        assert_eq!(learn(states).unwrap().model.leveled.state_count(), states);
        assert_refused(learn(states - 1), "output \"formula\" exceeds the limit of 195 states");
    }
}

#[test]
fn a_bdd_is_stopped_while_it_is_built() {
    let text = format!("p cnf 80 80\n{}", build_equality_circuit(1..=40, 40));
    let formula = parse_circuit(Input::new("-", text.as_bytes())).unwrap();
    let (handle, steps) = (Control::new(), Arc::new(AtomicU64::new(0)));
    let (control, seen) = (handle.clone(), steps.clone());
    let control = control.with_progress(move |progress| {
        if seen.fetch_max(progress.done, Ordering::Relaxed) > 50_000 {
            handle.cancel();
        }
    });
    let outcome = Learner { backend: Backend::Bdd, ..Learner::default() }.learn(&formula, &control);
    assert!(matches!(outcome, Err(Error::Stopped(Stop::Cancelled))));
    assert!((50_000..55_000).contains(&steps.load(Ordering::Relaxed)));
}

#[test]
fn what_cannot_be_a_diagram_is_refused() {
    let long = format!("p cnf 1 1\n{}0\n", "1 ".repeat(dfalearn_core::limits::MAX_CIRCUIT_GATES));
    assert_refused(learn("-", long, &Learner::default()), "too many literals");
    assert_refused(learn("-", "p cnf 1 0", &Learner { algorithm: Algorithm::Ttt, ..Learner::default() }), "no OBDD");
    let rows = dfalearn_core::generate::counter(1).unwrap();
    assert_refused(Diagram::restore(&rows, vec!["x".to_owned()], vec![1], "y".to_owned()), "out of range");
}

#[test]
fn a_search_among_dont_cares_that_is_stopped_keeps_the_best_so_far() {
    let table = parse_circuit(Input::new("a.pla", ".i 2\n.o 1\n.type fr\n00 0\n11 1\n".as_bytes())).unwrap();
    let stopped = |reports| Learner::default().learn(&table, &dfalearn_testing::cancel_after(reports)).ok();
    let Learned { model, report } = (1..10).find_map(stopped).unwrap();
    assert_eq!(report.guarantee, Guarantee::Incomplete(Stop::Cancelled));
    assert_eq!([0, 1].map(|bit| model.leveled.accepts(&dfalearn_core::Word::from_indices([bit; 2]))), [false, true]);
}

#[test]
fn bad_files_are_refused_with_their_line() {
    for (name, text, message) in [
        ("a.aag", "aag 1 0 1 0 0\n2 3\n", "a.aag:1: the circuit has latches"),
        ("a.aag", "aag 1 1 0 1 0\n2\n9\n", "a.aag:3: the literal 9 is out of range"),
        ("a.aag", "aag 2 1 0 1 0\n2\n4\n", "a.aag:3: the literal 4 is never defined"),
        ("a.aag", "aag 2 0 0 1 2\n2\n2 4 1\n4 2 1\n", "a.aag:4: the literal 2 depends on itself"),
        ("a.aag", "aag 2 2 0 1 0\n2\n2\n2\n", "a.aag:3: the literal 2 cannot be defined"),
        ("a.aag", "aag 0 0 0 0 0\n", "a.aag: it has no outputs"),
        ("a.aig", "aig 3 2 0 1 1\n6\n\x02", "the file ends before"),
        ("a.aig", "aig 3 2 0 1 1\n6\n\x07\x01", "out of range"),
        ("a.aig", "aig 7 6 0 1 1\r14\r\r\x01", "its line ends were converted"),
        ("a.aig", "aig 4000000000 4000000000 0 1 0\n2\n", "too many inputs"),
        ("a.cnf", "p cnf 2 1\n1 -3 0\n", "a.cnf:2: variable 3 is out of range"),
        ("a.cnf", "p cnf 2 2\n1 0\n", "a.cnf:1: the header says 2 clauses, but there are 1"),
        ("a.cnf", "1 2 0\n", "a.cnf:1: a CNF file must begin"),
        ("a.cnf", "p cnf 4000000000 0\n", "too many variables"),
        ("a.pla", ".i 3\n.o 1\n01 1\n", "a.pla:3: the row \"01 1\" has the wrong width"),
        ("a.pla", ".i 3\n.o 2\n0110 1\n", "a.pla:3: the row \"0110 1\" has the wrong width"),
        ("a.pla", ".i 2\n.o 1\n.type fr\n0- 1\n-1 0\n", "a.pla:5: the row \"01\" is both on (line 4) and off (line 5)"),
        ("a.pla", ".i 2\n.o 1\n.p 3\n01 1\n", "a.pla:3: .p says 3 rows"),
        ("a.pla", ".i 2\n.o 1\n0x 1\n", "a.pla:3: a row holds"),
        ("a.pla", ".i 1\n.o 1\n.type q\n", "a.pla:3: the type \"q\""),
        ("a.pla", ".mv 3 1 2 2\n", "a.pla:1: the keyword \".mv\""),
        ("a.txt", "hello", "a.txt: this is not a PLA"),
    ] {
        let error = learn(name, text, &Learner::default()).unwrap_err();
        assert!(matches!(error, Error::Input { .. }) && error.to_string().contains(message), "{text:?}: {error}");
    }
}

#[test]
fn damaged_files_never_cause_a_panic() {
    let files: [&[u8]; 4] = [
        include_bytes!("../../../../examples/adder.aag"),
        include_bytes!("../../../../examples/digit.pla"),
        b"p cnf 3 2\n1 -2 0\n2 3 0\n",
        b"aig 4 2 0 1 2\n9\n\x02\x02\x01\x04i0 x\n",
    ];
    let mut read = 0;
    for seed in 0..2_000 {
        let mut rng = rng::seeded(seed);
        let mut bytes = files[seed as usize % 4].to_vec();
        let index = rng.random_range(0..bytes.len());
        match rng.random_range(0..3) {
            0 => bytes.truncate(index),
            1 => drop(bytes.remove(index)),
            _ => bytes[index] = b"0123456789- \n\xff"[rng.random_range(0..14)],
        }
        match learn("-", bytes, &Learner::default()) {
            Ok(_) => read += 1,
            Err(error) => assert!(matches!(error, Error::Input { .. }), "{error}"),
        }
    }
    assert!((100..1_900).contains(&read));
}
