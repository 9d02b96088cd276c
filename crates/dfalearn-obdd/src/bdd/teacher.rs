//! Smallest counterexamples from a BDD, each in time logarithmic in its width.
//!
//! As for the SAT teacher, the smallest counterexample runs through the first wrong B-edge of a depth-first walk,
//! and goes on with the smallest suffix on which two states of the target differ. Sort a level's states by their
//! truth tables, and that suffix is the minimum of those that distinguish neighbours between the two: a range minimum,
//! as for longest common prefixes in a suffix array.

use dfalearn_active::{CompactTeacher, Mistake, SuffixId};
use dfalearn_core::automaton::{Acceptor, Edge, LeveledDfa};
use dfalearn_core::{Control, Result, StateId, Symbol};

/// The smallest suffix on which any two states of a level differ.
struct Separators {
    /// By state: its rank on its level, in the order of truth tables.
    ranks: Vec<u32>,
    /// For each level, a segment tree of minima over the suffixes that distinguish neighbours.
    trees: Vec<SuffixId>,
    /// By id, from 1: a suffix's first symbol and its rest. Id 0 is the empty word.
    suffixes: Vec<(Symbol, SuffixId)>,
}

impl Separators {
    fn new(target: &LeveledDfa, control: &Control) -> Result<Self> {
        let states = target.state_count();
        let mut separators = Separators { ranks: vec![0; states], trees: vec![0; 2 * states], suffixes: Vec::new() };
        target.level(target.length()).zip(0..).for_each(|(state, rank)| separators.ranks[state.index()] = rank);
        // The ids of the suffixes of the level below.
        let mut below = 0..1;
        let (mut sorted, mut ids) = (Vec::new(), Vec::new());
        for level in (0..target.length()).rev() {
            control.check()?;
            sorted.clear();
            sorted.extend(target.level(level).map(|state| {
                let [low, high] = [0, 1].map(|bit| separators.ranks[target.row(state)[bit].index()]);
                (u64::from(low) << 32 | u64::from(high), state)
            }));
            sorted.sort_unstable_by_key(|&(children, _)| children);
            sorted.iter().zip(0..).for_each(|(&(_, state), rank)| separators.ranks[state.index()] = rank);

            // A suffix is first coded by its symbol and its rest, and then numbered in the order of those codes.
            let (states, rests) = (target.level_range(level), below.len() as u32);
            let (tree, next_tree) = separators.trees[2 * states.start..].split_at_mut(2 * states.len());
            let next_tree = &next_tree[..2 * target.level(level + 1).len()];
            let leaves = &mut tree[states.len()..2 * states.len() - 1];
            ids.clear();
            ids.resize(2 * below.len(), None);
            for (leaf, pair) in leaves.iter_mut().zip(sorted.windows(2)) {
                let [left, right] = [0, 1].map(|side| [(pair[side].0 >> 32) as u32, pair[side].0 as u32]);
                let bit = usize::from(left[0] == right[0]);
                *leaf = bit as u32 * rests + find_range_minimum(next_tree, left[bit], right[bit]) - below.start;
                ids[*leaf as usize] = Some(0);
            }
            for (code, id) in (0..).zip(&mut ids).filter(|(_, id)| id.is_some()) {
                separators.suffixes.push((Symbol::new(usize::from(code >= rests)), below.start + code % rests));
                *id = Some(separators.suffixes.len() as SuffixId);
            }
            leaves.iter_mut().for_each(|leaf| *leaf = ids[*leaf as usize].unwrap_or_default());
            (1..states.len()).rev().for_each(|node| tree[node] = tree[2 * node].min(tree[2 * node + 1]));
            below = below.end..separators.suffixes.len() as SuffixId + 1;
        }
        Ok(separators)
    }

    #[inline]
    fn find_suffix(&self, level: std::ops::Range<usize>, left: StateId, right: StateId) -> SuffixId {
        let (left, right) = (self.ranks[left.index()], self.ranks[right.index()]);
        find_range_minimum(&self.trees[2 * level.start..2 * level.end], left.min(right), left.max(right))
    }
}

/// The minimum of the leaves `start..end` of a segment tree.
#[inline]
fn find_range_minimum(tree: &[SuffixId], start: u32, end: u32) -> SuffixId {
    let (mut first, mut last) = (tree.len() / 2 + start as usize, tree.len() / 2 + end as usize - 1);
    let mut minimum = SuffixId::MAX;
    // A leaf may count twice in a minimum, so both ends are always taken, which avoids two branches.
    while first <= last {
        minimum = minimum.min(tree[first]).min(tree[last]);
        (first, last) = (first.div_ceil(2), (last - 1) / 2);
    }
    minimum
}

/// Teaches the leveled DFA that a BDD unrolls to.
pub(crate) struct BddTeacher<'a> {
    target: &'a LeveledDfa,
    separators: Separators,
    /// For each state of the hypothesis that the walk has reached, the target's state for the same representant.
    images: Vec<Option<StateId>>,
    /// On each level, the state that the walk is in, its image, and the number of its edges that were passed.
    path: Vec<(StateId, StateId, usize)>,
}

impl<'a> BddTeacher<'a> {
    pub(crate) fn new(target: &'a LeveledDfa, control: &Control) -> Result<Self> {
        let (separators, start) = (Separators::new(target, control)?, StateId::INITIAL);
        Ok(BddTeacher { target, separators, images: Vec::new(), path: vec![(start, start, 0)] })
    }
}

impl CompactTeacher for BddTeacher<'_> {
    fn counterexample(&mut self, hypothesis: Acceptor<'_>) -> Option<Mistake> {
        self.images.resize(hypothesis.table.state_count(), None);
        while let Some(&(source, image, passed)) = self.path.last() {
            let level = self.path.len() - 1;
            let is_terminal = level == self.target.length();
            if is_terminal && hypothesis.outputs[source.index()] != self.target.is_accepting(image) {
                return Some(Mistake::Label(source));
            }
            if is_terminal || passed == 2 {
                self.path.pop();
                continue;
            }
            let (state, expected) = (hypothesis.table.row(source)[passed], self.target.row(image)[passed]);
            match self.images[state.index()] {
                None => {
                    self.images[state.index()] = Some(expected);
                    self.path.push((state, expected, 0));
                }
                Some(actual) if actual == expected => {}
                Some(actual) => {
                    let suffix = self.separators.find_suffix(self.target.level_range(level + 1), actual, expected);
                    return Some(Mistake::Edge(Edge { source, symbol: Symbol::new(passed) }, suffix));
                }
            }
            self.path[level].2 += 1;
        }
        None
    }

    #[inline]
    fn split(&self, suffix: SuffixId) -> Option<(Symbol, SuffixId)> {
        Some(self.separators.suffixes[suffix.checked_sub(1)? as usize])
    }
}
