//! Compiles a tree of tests to a minimal machine, by products of automata over symbol classes.

use std::hash::Hash;

use dfalearn_core::automaton::Table;
use dfalearn_core::{Alphabet, Moore, StateId, Symbol};
use rustc_hash::FxHashMap;

use super::decision::Node;
use super::modular::{Relation, Scheme};
use super::pattern::Pattern;
use super::predicate::Predicate;
use crate::TrainingSet;
use crate::classes::{ColumnSet, iterate_members, refine_partition};

/// The most states of one test's automaton, and of a product before it is minimised.
const MAX_TEST_STATES: usize = 2_000;
const MAX_PRODUCT_STATES: usize = 10_000;

/// Builds machines whose symbols are the classes that some predicates cannot tell apart.
pub(super) struct Compiler<'a> {
    data: &'a TrainingSet,
    classes: Vec<ColumnSet>,
    class_names: Alphabet,
}

impl<'a> Compiler<'a> {
    pub(super) fn new(data: &'a TrainingSet, predicates: &[&Predicate]) -> Option<Self> {
        let list_sets = |predicate: &&Predicate| match predicate {
            Predicate::Pattern(pattern) => [&pattern.classes[..], &[pattern.ignored]].concat(),
            Predicate::MinCount(set, _) => vec![*set],
            Predicate::Relation(_) => iterate_members(data.columns.all).map(|column| 1 << column).collect(),
        };
        let classes = refine_partition(data.columns.all, predicates.iter().flat_map(list_sets));
        Some(Compiler { data, class_names: Alphabet::numbered(classes.len()).ok()?, classes })
    }

    /// Returns the minimal machine of `root` over the sample's alphabet, or `None` if it has too many states.
    pub(super) fn compile_tree(&self, root: &Node, predicates: &[&Predicate]) -> Option<Moore> {
        let machine = self.compile_node(root, predicates)?;
        let find_class = |column| self.classes.iter().position(|class| class >> column & 1 == 1).unwrap_or(0);
        self.data.expand_table(machine.table(), find_class, machine.outputs().to_vec())
    }

    fn compile_node(&self, node: &Node, predicates: &[&Predicate]) -> Option<Moore> {
        let (test, [failing, passing]) = match node {
            Node::Leaf { label } => return self.explore_states((), |(), _| (), |()| *label, 1),
            Node::Split { test, children } => (*test, &**children),
        };
        let parts = [
            self.compile_node(failing, predicates)?,
            self.compile_node(passing, predicates)?,
            self.compile_predicate(predicates[test])?,
        ];
        let step = |states: &[StateId; 3], class| {
            std::array::from_fn(|part| parts[part].table().next(states[part], Symbol::new(class)))
        };
        let get_label = |states: &[StateId; 3]| {
            let get_output = |part: usize| parts[part].outputs()[states[part].index()].map_or(0, Symbol::index);
            get_output(get_output(2))
        };
        self.explore_states([StateId::INITIAL; 3], step, get_label, MAX_PRODUCT_STATES)
    }

    /// Returns the machine that outputs 1 for the words that satisfy `predicate`, or `None` if it has too many states.
    pub(super) fn compile_predicate(&self, predicate: &Predicate) -> Option<Moore> {
        match predicate {
            Predicate::Pattern(pattern) => self.compile_pattern(pattern),
            &Predicate::MinCount(set, min_count) => {
                let step =
                    |count: &usize, class: usize| min_count.min(count + usize::from(self.classes[class] & set != 0));
                self.explore_states(0, step, |&count| usize::from(count == min_count), MAX_TEST_STATES)
            }
            Predicate::Relation(relation) => self.compile_relation(relation),
        }
    }

    /// A state is the set of links that the word can have reached, with the number of matches so far.
    fn compile_pattern(&self, pattern: &Pattern) -> Option<Moore> {
        let (last, columns) = (pattern.classes.len(), &self.data.columns);
        let build_masks = |class: &ColumnSet| {
            let select = |count, get_set: &dyn Fn(usize) -> ColumnSet| -> u32 {
                (0..count).filter(|&index| get_set(index) & class != 0).map(|index| 1 << index).sum()
            };
            [
                select(last, &|index| pattern.classes[index]),
                select(last + 1, &|index| pattern.get_skipped(index, columns)),
            ]
        };
        let masks = Vec::from_iter(self.classes.iter().map(build_masks));
        let permanent_links = masks.iter().fold(u32::MAX, |links, [_, skipping]| links & skipping);
        let step = |&(links, count): &(u32, usize), class: usize| {
            let [advancing, skipping] = masks[class];
            let advanced = (links & advancing) << 1;
            let (links, count) =
                (advanced | (links & skipping), pattern.min_count.min(count + (advanced >> last) as usize));
            // Once a gap is reached, the links before it no longer matter, unless further matches are needed.
            let needed_links = if count < pattern.min_count { !(1 << last) } else { u32::MAX };
            let first_relevant = (links & permanent_links & needed_links).checked_ilog2().unwrap_or(0);
            (links >> first_relevant << first_relevant, count)
        };
        let get_label = |&(links, count): &(u32, usize)| usize::from(links >> last == 1 && count == pattern.min_count);
        self.explore_states((1, 0), step, get_label, MAX_TEST_STATES)
    }

    /// Counting from the start, a state is the sum and the index. Counting from the end, it is the sum for each
    /// number of symbols that may follow, modulo the period.
    fn compile_relation(&self, relation: &Relation) -> Option<Moore> {
        let Scheme { modulus, radix, period, is_from_end } = relation.scheme;
        let add_symbol = |sum: u32, index: usize, class: usize| {
            let column = self.classes[class].trailing_zeros() as usize;
            (sum * radix + relation.weights[index * self.data.columns.count + column]) % modulus
        };
        if is_from_end {
            let step = |sums: &Vec<u32>, class| {
                (0..period).map(|index| add_symbol(sums[(index + 1) % period], index, class)).collect()
            };
            self.explore_states(
                vec![0; period],
                step,
                |sums| usize::from(sums[0] == relation.remainder),
                MAX_TEST_STATES,
            )
        } else {
            let step = |&(sum, index): &(u32, usize), class| (add_symbol(sum, index, class), (index + 1) % period);
            self.explore_states((0, 0), step, |&(sum, _)| usize::from(sum == relation.remainder), MAX_TEST_STATES)
        }
    }

    /// Returns the minimised machine of the states reachable from `start`, or `None` if there are over `max_states`.
    fn explore_states<State: Clone + Eq + Hash>(
        &self,
        start: State,
        step: impl Fn(&State, usize) -> State,
        get_label: impl Fn(&State) -> usize,
        max_states: usize,
    ) -> Option<Moore> {
        let mut ids = FxHashMap::from_iter([(start.clone(), StateId::INITIAL)]);
        let (mut states, mut table) = (vec![start], Table::new(self.classes.len()));
        while let Some(state) = states.get(table.state_count()).cloned() {
            table.push((0..self.classes.len()).map(|class| {
                *ids.entry(step(&state, class)).or_insert_with_key(|target| {
                    states.push(target.clone());
                    StateId::new(states.len() - 1)
                })
            }));
            if states.len() > max_states {
                return None;
            }
        }
        let labels = states.iter().map(|state| Some(Symbol::new(get_label(state)))).collect();
        let machine = Moore::with_outputs(self.class_names.clone(), self.data.label_names.clone(), table, labels);
        Some(machine.ok()?.minimize())
    }
}
