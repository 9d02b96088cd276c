//! One word for each distinct cause of the differences between two machines.
//!
//! The two are traversed in lockstep, breadth first. A pair of states *corresponds* if one of them is visited there for
//! the first time, so there are no more such pairs than states. A cause is a transition where corresponding states differ
//! in an output, or lead to states that do not correspond. Later differences are attributed to that cause.

use std::collections::VecDeque;

use rustc_hash::FxHashSet;

use super::{Kind, Machine, Separator, StateId};
use crate::{Result, Symbol, Word};

/// Causes are found in traversal order, not in the order of their words, so this many more are collected than returned.
const EXTRA_CAUSES: usize = 32;

type Pair = [StateId; 2];

/// The index of a corresponding pair, and the symbol read there.
type Step = (usize, Symbol);

impl<K: Kind> Machine<K> {
    /// At most `count` words on which the two differ, smallest first, and each for another cause. The first is the
    /// smallest word of all, and there is none if the two behave alike. Words are over the
    /// [union](crate::Alphabet::union) of the alphabets.
    ///
    /// # Errors
    ///
    /// [`Error::Input`](crate::Error::Input) if the aligned machines would exceed the [limits](crate::limits).
    pub fn witnesses(&self, other: &Self, count: usize) -> Result<Vec<Word>> {
        let (first, second) = self.align_alphabets(other)?;
        let Some(smallest) = first.separating_word(&second)? else { return Ok(Vec::new()) };
        let mut words = if count > 1 {
            ProductSearch::new([first.minimize(), second.minimize()]).find_witnesses(count.saturating_add(EXTRA_CAUSES))
        } else {
            vec![]
        };
        words.push(smallest);
        words.sort_unstable();
        words.dedup();
        words.truncate(count);
        Ok(words)
    }
}

struct ProductSearch<K: Kind> {
    machines: [Machine<K>; 2],
    dead: [Option<StateId>; 2],
    is_visited: [Vec<bool>; 2],
    /// The corresponding pairs, each with the step that led to it.
    pairs: Vec<(Pair, Option<Step>)>,
    corresponding: FxHashSet<Pair>,
}

impl<K: Kind> ProductSearch<K> {
    fn new(machines: [Machine<K>; 2]) -> Self {
        let dead = machines.each_ref().map(Machine::dead_state);
        let is_visited = machines.each_ref().map(|machine| vec![false; machine.state_count()]);
        ProductSearch { machines, dead, is_visited, pairs: Vec::new(), corresponding: FxHashSet::default() }
    }

    fn find_witnesses(mut self, count: usize) -> Vec<Word> {
        let mut words = Vec::new();
        let mut separator = Separator::new();
        // A cause is identified by its source in either machine, with its targets and outputs. So symbols that act
        // alike share one, and so do two states of one machine that are one state of the other.
        let mut reported_causes = FxHashSet::default();
        // Pairs behind a Mealy transition with two outputs are deferred, in case there is a path to them with no difference.
        let mut deferred = VecDeque::new();
        self.add_pair([StateId::INITIAL; 2], None);
        if !K::ON_EDGES && self.machines[0].outputs[0] != self.machines[1].outputs[0] {
            words.push(Word::new());
        }
        let mut pair_index = 0;
        while words.len() < count {
            let Some(&(sources, _)) = self.pairs.get(pair_index) else {
                let Some((targets, step)) = deferred.pop_front() else { break };
                if self.count_unvisited(targets) == 2 {
                    self.add_pair(targets, Some(step));
                }
                continue;
            };
            for symbol in self.machines[0].alphabet.symbols() {
                let steps = [0, 1].map(|side| self.machines[side].borrowed().step(sources[side], symbol));
                let (targets, differ) = (steps.map(|step| step.0), steps[0].1 != steps[1].1);
                let one_is_dead = (Some(targets[0]) == self.dead[0]) != (Some(targets[1]) == self.dead[1]);
                if K::ON_EDGES && differ {
                    deferred.push_back((targets, (pair_index, symbol)));
                } else if self.corresponding.contains(&targets) {
                    continue;
                } else if self.count_unvisited(targets) > 0 && !one_is_dead {
                    self.add_pair(targets, Some((pair_index, symbol)));
                    if !differ {
                        continue;
                    }
                }
                let is_new = [0, 1].map(|side| reported_causes.insert((side, sources[side], steps)));
                if is_new == [true; 2] && words.len() < count {
                    let [first, second] = self.machines.each_ref().map(Machine::borrowed);
                    let suffix = if differ { Some(Word::new()) } else { separator.across(first, second, targets) };
                    words.extend(suffix.map(|suffix| Word::concat(&[&self.build_word((pair_index, symbol)), &suffix])));
                }
            }
            pair_index += 1;
        }
        words
    }

    /// How many states of a pair are in no corresponding pair yet.
    fn count_unvisited(&self, pair: Pair) -> usize {
        (0..2).filter(|&side| !self.is_visited[side][pair[side].index()]).count()
    }

    fn add_pair(&mut self, pair: Pair, step: Option<Step>) {
        (0..2).for_each(|side| self.is_visited[side][pair[side].index()] = true);
        self.corresponding.insert(pair);
        self.pairs.push((pair, step));
    }

    fn build_word(&self, last: Step) -> Word {
        let mut word: Word = std::iter::successors(Some(last), |step| self.pairs[step.0].1).map(|s| s.1).collect();
        word.reverse();
        word
    }
}
