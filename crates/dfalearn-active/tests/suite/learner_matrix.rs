//! Every learner that asks a teacher, on every kind of target.

use dfalearn_active::{Algorithm, Learner, NerodeDiagram, Trace};
use dfalearn_core::{Control, Dfa, Guarantee, StateId, generate, rng};
use dfalearn_sul::AutomatonTeacher;
use rand::RngExt;

use dfalearn_testing::{alphabet, named_targets, raw_dfa, small_languages};

/// A learner joins the matrix by being listed here.
const LEARNERS: &[Algorithm] = &[Algorithm::Redirect, Algorithm::RedirectTree, Algorithm::Lstar, Algorithm::Ttt];

fn check(name: &str, target: &Dfa) {
    let minimal = target.minimize();
    for &algorithm in LEARNERS {
        let learner = Learner { algorithm, ..Learner::default() };
        let mut last: Option<NerodeDiagram> = None;
        let mut keep = |round: &dfalearn_active::Round<'_>| last = Some(round.diagram.clone());
        let trace = (!matches!(algorithm, Algorithm::Lstar | Algorithm::Ttt)).then_some(&mut keep as Trace<'_>);
        let learned = learner.learn_traced(&mut AutomatonTeacher::new(target), &Control::new(), trace).unwrap();
        assert_eq!(learned.model, minimal, "{algorithm} on {name}");
        assert_eq!(learned.report.guarantee, Guarantee::Equivalent);
        assert_eq!(learned.report.algorithm, algorithm.name());
        if let Some(diagram) = last {
            let mut representants: Vec<_> = diagram.table().states().map(|state| diagram.representant(state)).collect();
            representants.sort();
            let paths = minimal.table().shortest_paths(StateId::INITIAL);
            let smallest: Vec<_> = paths.order().iter().map(|&state| paths.word(state)).collect();
            assert_eq!(representants, smallest, "{algorithm} on {name}");
        }
    }
}

#[test]
fn named_families() {
    named_targets().iter().for_each(|(name, target)| check(name, target));
}

#[test]
fn every_language_of_up_to_three_states() {
    small_languages().iter().for_each(|target| check(&format!("{target:?}"), target));
}

#[test]
fn random_targets_of_one_to_ten_letters() {
    for seed in 0..400 {
        let mut rng = rng::seeded(seed);
        let (states, symbols) = (rng.random_range(1..40), 1 + seed as usize % 10);
        check(&format!("seed {seed}"), &raw_dfa(states, symbols, &mut rng));
    }
}

#[test]
fn targets_whose_states_differ_only_on_long_suffixes() {
    check("counter 90", &generate::counter(90).unwrap());
    for seed in 0..100 {
        let mut rng = rng::seeded(seed);
        let (states, symbols) = (rng.random_range(2..60), 1 + seed as usize % 4);
        let next = |q, _| if rng.random_bool(0.7) { (q + 1) % states } else { rng.random_range(0..=q) };
        check(&format!("seed {seed}"), &Dfa::from_fn(alphabet(symbols), states, next, |q| q + 1 == states).unwrap());
    }
}

#[test]
fn targets_whose_symbols_are_alike_nearly_everywhere() {
    for seed in 0..3000 {
        let mut rng = rng::seeded(seed);
        let states = rng.random_range(2..12);
        let columns = raw_dfa(states, 3, &mut rng);
        let classes = [(); 6].map(|()| rng.random_range(0..2));
        let next = |q, a: usize| {
            columns.table().row(StateId::new(q))[if rng.random_bool(0.15) { 2 } else { classes[a] }].index()
        };
        let target = Dfa::from_fn(alphabet(6), states, next, |q| q == 0).unwrap();
        let learner = Learner { algorithm: Algorithm::Ttt, ..Learner::default() };
        let learned = learner.learn(&mut AutomatonTeacher::new(&target), &Control::new()).unwrap();
        assert_eq!(learned.model, target.minimize(), "seed {seed}");
    }
}

#[test]
fn the_empty_alphabet() {
    for accepts in [false, true] {
        check("no symbols", &Dfa::from_fn(alphabet(0), 1, |_, _| 0, |_| accepts).unwrap());
    }
}
