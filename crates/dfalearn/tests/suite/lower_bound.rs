//! The SC-dimension, and Lemmas 4.4 and 4.5 of Birkendorf, Böker and Simon.

use std::collections::{HashMap, HashSet};

use dfalearn::active::{Algorithm, Learner};
use dfalearn::automaton::LeveledDfa;
use dfalearn::teacher::{EquivalenceTeacher, Hypothesis, MembershipTeacher};
use dfalearn::theory::{Adversary, Class, Construction, Shattered, Shattering, sc_dimension, vc_dimension};
use dfalearn::{Control, Dfa, StateId, Word, rng};
use rand::RngExt;

use dfalearn_testing::{alphabet, product_search, raw_dfa, words_up_to};

/// The definition: some functions that agree on the other points below the last (if they must) have every pattern.
fn shatters(class: &[Vec<bool>], points: &[usize], agree_below: bool) -> bool {
    let below = || (0..points.last().copied().unwrap_or(0)).filter(|point| agree_below && !points.contains(point));
    let mut patterns = HashMap::<Vec<bool>, HashSet<Vec<bool>>>::new();
    for function in class {
        let common = below().map(|point| function[point]).collect();
        patterns.entry(common).or_default().insert(points.iter().map(|&point| function[point]).collect());
    }
    patterns.values().any(|patterns| patterns.len() == 1 << points.len())
}

fn compute_dimensions(class: &[Vec<bool>]) -> [Shattered; 2] {
    [sc_dimension, vc_dimension].map(|dimension| dimension(class, &Control::new()).unwrap())
}

#[test]
fn both_dimensions_equal_brute_force_on_random_classes() {
    let rng = &mut rng::seeded(1);
    for _ in 0..300 {
        let (domain, functions, density) =
            (rng.random_range(0..8), rng.random_range(1..40), rng.random_range(0.1..0.6));
        let class: Vec<Vec<bool>> =
            (0..functions).map(|_| (0..domain).map(|_| rng.random_bool(density)).collect()).collect();
        for (found, agree_below) in compute_dimensions(&class).into_iter().zip([true, false]) {
            let sets = (0..1 << domain).map(|set| Vec::from_iter((0..domain).filter(|point| set >> point & 1 == 1)));
            let largest = sets.filter(|set| shatters(&class, set, agree_below)).map(|set| set.len()).max();
            assert_eq!(Some(found.dimension()), largest, "{class:?}");
            let witnesses: Vec<_> = found.functions.iter().map(|&function| class[function].clone()).collect();
            assert!(shatters(&witnesses, &found.points, agree_below));
        }
    }
    assert!(sc_dimension(&[], &Control::new()).is_err());
    assert!(sc_dimension(&[vec![true], vec![]], &Control::new()).is_err());
}

#[test]
fn small_classes_of_automata_have_the_known_dimensions() {
    let row = |class: Class| {
        let [sc, vc] = compute_dimensions(&class.truth_tables());
        (class.members().len(), sc.dimension(), vc.dimension())
    };
    let leveled: Vec<_> = (4..=9).map(|states| row(Class::leveled(&alphabet(2), 3, states).unwrap())).collect();
    assert_eq!(leveled, [(2, 1, 1), (4, 2, 2), (16, 4, 4), (88, 4, 5), (232, 7, 7), (256, 8, 8)]);
    let general: Vec<_> = (1..=3).map(|states| row(Class::dfas(&alphabet(2), states).unwrap())).collect();
    assert_eq!(general, [(2, 1, 1), (26, 3, 4), (1054, 5, 7)]);
    assert!(Class::dfas(&alphabet(2), 50).is_err() && Class::leveled(&alphabet(2), 99, 9).is_err());
}

#[test]
fn lemma_4_5_realizes_any_pattern_in_fewer_than_4n_states() {
    let rng = &mut rng::seeded(2);
    for (symbols, bits) in (1..=9).flat_map(|bits| [(2, bits), (3, bits), (5, bits)]) {
        let rows = 1usize << bits;
        let construction = Construction::new(&alphabet(symbols), rows).unwrap();
        let points = construction.points();
        assert_eq!(points.len(), symbols * rows * (f64::from(bits) - f64::from(bits).log2()) as usize);
        assert!(points.is_sorted_by(|a, b| a < b));
        let pattern: Vec<bool> = points.iter().map(|_| rng.random()).collect();
        let dfa = construction.realize(&pattern).unwrap();
        let accepted = dfa.differences(&create_empty_dfa(symbols), points.len() + 1).unwrap();
        let expected = points.iter().zip(&pattern).filter(|entry| *entry.1).map(|entry| entry.0);
        assert!(accepted.iter().map(|difference| &difference.word).eq(expected));
        assert!(LeveledDfa::from_dfa(&dfa, construction.length()).unwrap().state_count() < 4 * rows);
    }
    assert!(Construction::new(&alphabet(2), 12).is_err() && Construction::new(&alphabet(1), 4).is_err());
    assert!(Construction::new(&alphabet(2), 4).unwrap().realize(&[true]).is_err());
}

fn create_empty_dfa(symbols: usize) -> Dfa {
    Dfa::from_fn(alphabet(symbols), 1, |_, _| 0, |_| false).unwrap()
}

/// Mixes wild guesses with the best that a learner could do, and checks every answer afterwards.
fn assert_consistent_and_forcing(shattering: impl Shattering, seed: u64) {
    let (rng, points) = (&mut rng::seeded(seed), shattering.points().len());
    let mut adversary = Adversary::new(shattering).unwrap();
    let mut answers = Vec::new();
    while answers.last().is_none_or(|(_, answer): &(Dfa, Option<Word>)| answer.is_some()) {
        let random_hypothesis = raw_dfa(4, adversary.target().alphabet().len(), rng);
        let hypothesis = if rng.random() { random_hypothesis } else { adversary.target().clone() };
        let answer = adversary.counterexample(&Hypothesis::of(&hypothesis)).unwrap();
        answers.push((hypothesis, answer));
    }
    assert!(adversary.forced() == points && answers.len() > points);
    for (hypothesis, answer) in answers {
        assert_eq!(answer, product_search(&hypothesis, StateId::INITIAL, adversary.target(), StateId::INITIAL));
    }
}

#[test]
fn lemma_4_4s_adversary_only_gives_smallest_counterexamples_of_its_final_target() {
    for seed in 0..10 {
        assert_consistent_and_forcing(Construction::new(&alphabet(2 + seed as usize % 2), 16).unwrap(), seed);
    }
    for class in [Class::dfas(&alphabet(2), 3), Class::dfas(&alphabet(3), 2), Class::leveled(&alphabet(2), 3, 8)] {
        let shattering = class.unwrap().shattering(&Control::new()).unwrap();
        (0..10).for_each(|seed| assert_consistent_and_forcing(shattering.clone(), seed));
    }
}

#[test]
fn lemma_4_4s_adversary_forces_every_learner() {
    for (symbols, rows) in [(2, 2), (2, 32), (3, 16)] {
        let construction = Construction::new(&alphabet(symbols), rows).unwrap();
        let (points, control) = (construction.points().len(), Control::new());
        // L# needs a system with state, which the adversary is not.
        for &algorithm in Algorithm::ALL.iter().filter(|&&algorithm| algorithm != Algorithm::Lsharp) {
            let learner = Learner { algorithm, ..Learner::default() };
            let mut runs = 0;
            for length in [None, Some(construction.length())] {
                let adversary = &mut Adversary::new(construction.clone()).unwrap();
                let learned = match length {
                    None => learner.learn(adversary, &control).map(|learned| (learned.model, learned.report)),
                    Some(length) => {
                        learner.learn_leveled(length, adversary, &control, None).map(|l| (l.model.to_dfa(), l.report))
                    }
                };
                // Some learners need a length, and some take none.
                let Ok((model, report)) = learned else { continue };
                runs += 1;
                assert_eq!(&model, adversary.target(), "{algorithm}");
                // The lemma does not cover membership queries, but each settles one word at most.
                let (asked, given) = (report.membership_queries.unwrap_or(0), report.counterexamples.unwrap());
                assert!(given >= adversary.forced() as u64 && adversary.forced() as u64 + asked >= points as u64);
            }
            assert!(runs > 0, "{algorithm}");
        }
    }
}

#[test]
fn the_adversary_is_consistent_with_its_membership_answers() {
    let construction = Construction::new(&alphabet(2), 4).unwrap();
    let mut adversary = Adversary::new(construction).unwrap();
    let asked: Vec<_> = words_up_to(2, 4).step_by(3).map(|word| (adversary.accepts(&word).unwrap(), word)).collect();
    while adversary.counterexample(&Hypothesis::of(&adversary.target().clone())).unwrap().is_some() {}
    assert!(asked.iter().all(|(answer, word)| adversary.target().accepts(word) == *answer));
    assert_eq!(adversary.forced(), 8 - asked.iter().filter(|(_, word)| word.len() == 3).count());
}
