//! Leveled DFAs, and the statements of section 4 of the paper.

use std::collections::HashSet;

use dfalearn_active::{Action, Method, NerodeDiagram, Round};
use dfalearn_core::automaton::{Edge, LeveledDfa};
use dfalearn_core::{Control, Dfa, StateId, Word, rng};
use dfalearn_sul::{AutomatonTeacher, EquivalenceTeacher};
use rand::RngExt;

use crate::redirect::{METHODS, checked, is_right, learner};
use dfalearn_testing::alphabet;

/// The complete tree whose leaves, in order, are the entries of a truth table.
pub fn from_truth_table(symbols: usize, table: &[bool]) -> Dfa {
    let inner = (table.len() - 1) / (symbols - 1);
    let sink = inner + table.len();
    let next = |q, a| if q < inner { q * symbols + a + 1 } else { sink };
    Dfa::from_fn(alphabet(symbols), sink + 1, next, |q| (inner..sink).contains(&q) && table[q - inner]).unwrap()
}

/// The number of distinct subfunctions on each level.
pub fn widths(symbols: usize, table: &[bool]) -> Vec<usize> {
    let sizes = std::iter::successors(Some(table.len()), |&size| (size > 1).then_some(size / symbols));
    sizes.map(|size| table.chunks(size).collect::<HashSet<_>>().len()).collect()
}

fn random_table(symbols: usize, length: u32, seed: u64) -> Vec<bool> {
    let mut rng = rng::seeded(seed);
    let density = [0.5, 0.1, 0.9][seed as usize % 3];
    (0..symbols.pow(length)).map(|_| rng.random_bool(density)).collect()
}

/// Learns a truth table with both learners, checks the results, and gives their counterexamples.
fn learn_both(symbols: usize, table: &[bool]) -> [u64; 2] {
    let widths = widths(symbols, table);
    let length = widths.len() - 1;
    let mut teacher = AutomatonTeacher::new(&from_truth_table(symbols, table));
    let bound =
        1 + widths.windows(2).map(|w| (symbols * w[0] - 1) * w[1].next_power_of_two().ilog2() as usize).sum::<usize>();
    METHODS.map(|method| {
        let mut built = length + 1;
        let mut count = |round: &Round<'_>| built += usize::from(matches!(round.action, Action::Extend(_)));
        let learned = learner(method).learn_leveled(length, &mut teacher, &Control::new(), Some(&mut count)).unwrap();
        let model = &learned.model;
        let words = Word::all(symbols).skip_while(|word| word.len() < length);
        assert!(words.zip(table).all(|(word, &value)| model.accepts(&word) == value), "{table:?}");
        assert!((0..=length).map(|level| model.level(level).len()).eq(widths.iter().copied()), "{table:?}");
        assert_eq!(built, model.state_count(), "the diagram itself is minimal");
        assert_eq!(model.count_words(), table.iter().filter(|&&value| value).count().into());
        let counterexamples = learned.report.counterexamples.unwrap();
        assert!(counterexamples <= bound as u64, "{counterexamples} > {bound} on {table:?}");
        counterexamples
    })
}

#[test]
fn every_function_of_four_variables() {
    let counts = (0..=u16::MAX).map(|bits| learn_both(2, &Vec::from_iter((0..16).map(|row| bits >> row & 1 == 1))));
    assert_eq!(counts.fold([0, 0], |most, counts| [most[0].max(counts[0]), most[1].max(counts[1])]), [28, 16]);
}

#[test]
fn random_functions_over_three_and_five_letters() {
    for seed in 0..150 {
        learn_both(3, &random_table(3, seed as u32 % 6, seed));
        learn_both(5, &random_table(5, seed as u32 % 4, seed));
    }
}

#[test]
fn the_tree_needs_a_third_on_the_hidden_weighted_bit() {
    let bit = |row: u32| row != 0 && row >> (14 - row.count_ones()) & 1 == 1;
    let [published, tree] = learn_both(2, &Vec::from_iter((0..1 << 14).map(bit)));
    assert!(3 * tree <= published, "{tree} and {published}");
}

/// The selection and elimination operators, transcribed from their definitions.
struct Operators<'a> {
    diagram: &'a NerodeDiagram,
    edge: Edge,
    words: &'a [Word],
}

impl Operators<'_> {
    fn test_dfa(&self, state: StateId, word: &Word) -> bool {
        let step = |source, &symbol| {
            if (Edge { source, symbol }) == self.edge { state } else { self.diagram.table().next(source, symbol) }
        };
        self.diagram.acceptor().outputs[word.iter().fold(StateId::INITIAL, step).index()]
    }

    /// `d(C)`, `C_MAJ` and `C_MIN`.
    fn split(&self, set: &[StateId]) -> Option<(&Word, Vec<StateId>, Vec<StateId>)> {
        let d = self.words.iter().find(|d| set.iter().any(|&s| self.test_dfa(s, d) != self.test_dfa(set[0], d)))?;
        assert!(d.starts_with(&self.diagram.word_of(self.edge)), "Lemma 4.2.1");
        let (ones, zeros): (Vec<_>, Vec<_>) = set.iter().partition(|&&state| self.test_dfa(state, d));
        Some(if ones.len() > zeros.len() { (d, ones, zeros) } else { (d, zeros, ones) })
    }

    fn select(&self, set: &[StateId]) -> StateId {
        self.split(set).map_or(set[0], |(_, majority, _)| self.select(&majority))
    }

    fn eliminate(&self, set: &[StateId], answer: &Word) -> Vec<StateId> {
        match self.split(set) {
            Some((d, majority, _)) if answer == d => majority,
            Some((d, majority, minority)) if answer > d => [minority, self.eliminate(&majority, answer)].concat(),
            _ => set.to_vec(),
        }
    }
}

#[test]
fn lemmas_4_1_and_4_2_and_halving() {
    let mut halvings = 0;
    for (seed, (symbols, length)) in (0..90).zip([(2, 7), (3, 4), (5, 3), (2, 3)].into_iter().cycle()) {
        let target = from_truth_table(symbols, &random_table(symbols, length as u32, seed));
        let words: Vec<Word> =
            Word::all(symbols).skip_while(|w| w.len() < length).take_while(|w| w.len() == length).collect();
        let mut previous: Option<NerodeDiagram> = None;
        let mut check = |round: &Round<'_>| {
            // The first round has no candidates but the blamed one, and so no tests.
            let (Some(diagram), Some((edge, old))) = (previous.replace(round.diagram.clone()), round.blamed) else {
                return;
            };
            let (operators, ra) = (Operators { diagram: &diagram, edge, words: &words }, diagram.word_of(edge));
            let level = diagram.table().states().filter(|&state| diagram.representant(state).len() == ra.len());
            let mut set: Vec<StateId> = level.filter(|&state| state != old).collect();
            for test in round.tests {
                assert_eq!(test.candidate, operators.select(&set));
                let Some(answer) = test.counterexample.as_ref().filter(|answer| answer.starts_with(&ra)) else {
                    assert!(is_right(&diagram, edge, test.candidate, &target), "Lemma 4.1");
                    let next = test.counterexample.iter().map(|c| round.diagram.first_backward_edge(c).unwrap().0);
                    assert!(next.into_iter().all(|next| *ra < *round.diagram.word_of(next)), "Lemma 4.1");
                    return assert_eq!(round.action, Action::Redirect(test.candidate));
                };
                let eliminated: HashSet<_> = test.eliminated.iter().copied().collect();
                assert_eq!(eliminated, operators.eliminate(&set, answer).into_iter().collect());
                assert!(2 * eliminated.len() >= set.len(), "halving");
                assert!(eliminated.iter().all(|&state| !is_right(&diagram, edge, state, &target)), "Lemma 4.2.2");
                set.retain(|state| !eliminated.contains(state));
                halvings += 1;
            }
            assert!(set.is_empty() && matches!(round.action, Action::Extend(_)));
        };
        let mut teacher = AutomatonTeacher::new(&target);
        teacher.restrict(length).unwrap();
        let mut teacher = checked(&mut teacher, &target);
        learner(Method::Published).learn_leveled(length, &mut teacher, &Control::new(), Some(&mut check)).unwrap();
    }
    assert!(halvings > 1_000);
}

#[test]
fn long_words_are_counted_exactly_and_learned() {
    let target = dfalearn_core::generate::divisible(5).unwrap();
    let leveled = LeveledDfa::from_dfa(&target, 120).unwrap();
    assert_eq!(leveled.count_words(), (((1u128 << 120) - 1) / 5 + 1).into());
    assert_eq!(LeveledDfa::from_dfa(&leveled.to_dfa(), 120).unwrap(), leveled);
    for method in METHODS {
        let learned = learner(method).learn_leveled(120, &mut AutomatonTeacher::new(&target), &Control::new(), None);
        assert_eq!(learned.unwrap().model, leveled);
    }
}

#[test]
fn suffixes_too_long_for_one_number() {
    for seed in 0..12 {
        let (symbols, length) = [(2, 90), (5, 50)][seed as usize % 2];
        let mut rng = rng::seeded(seed);
        let steps: Vec<_> = (0..symbols).map(|_| (rng.random_range(1..7), rng.random_range(0..7))).collect();
        let next = |q: usize, a: usize| {
            if q == 7 || (q + a).is_multiple_of(5) { 7 } else { (steps[a].0 * q + steps[a].1) % 7 }
        };
        let target = Dfa::from_fn(alphabet(symbols), 8, |q, a| next(q, (a + 1) % symbols), |q| q == 3).unwrap();
        let leveled = LeveledDfa::from_dfa(&target, length).unwrap();
        let mut built = length + 1;
        let mut count = |round: &Round<'_>| built += usize::from(matches!(round.action, Action::Extend(_)));
        let mut teacher = AutomatonTeacher::new(&target);
        let learned = learner(Method::Tree).learn_leveled(length, &mut teacher, &Control::new(), Some(&mut count));
        assert_eq!((built, learned.unwrap().model), (leveled.state_count(), leveled));
    }
}
