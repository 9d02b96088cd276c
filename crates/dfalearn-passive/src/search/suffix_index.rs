//! A hypothesis kept as an index from suffixes to states, which scores a merge into every state at once.
//!
//! Each word runs through the decided edges and waits at the first open one. Every state that it passes notes the rest
//! of the word and its label. Two words meet if they leave the same suffix at the same state. So one bit mask for each
//! waiting word gives the states that it contradicts, and another those that it matches, with no fold.

use rustc_hash::FxHashMap;

use super::walker::Link;
use crate::merge::Red;
use dfalearn_core::{Sample, Symbol};

/// The unread part of a word: twice the index of its suffix, plus its label. The empty suffix has index zero.
type SuffixKey = u32;

/// An edge, as its source times the number of symbols, plus its symbol.
pub(super) type EdgeId = u32;

/// The states in one mask.
pub(super) const BLOCK: Red = u64::BITS;

const OPEN: Red = Red::MAX;

/// A suffix that is not empty: its first symbol, and twice the number of the suffix after that.
#[derive(Clone, Copy, Debug, Default)]
struct Suffix {
    first: u32,
    tail: SuffixKey,
}

#[derive(Clone, Copy, Debug)]
struct Decision {
    edge: EdgeId,
    /// Where its visits start in the trail, or none for a new state.
    trail: Option<usize>,
}

#[derive(Clone, Debug)]
pub(super) struct SuffixIndex {
    symbols: u32,
    suffixes: Vec<Suffix>,
    /// The bits that a matched negative and positive label save.
    label_bits: [f32; 2],
    /// For each block of states and each rest, the states at which a word had that rest.
    state_masks: Vec<Vec<u64>>,
    targets: Vec<Red>,
    /// The words that reached each edge while it was open, and their number if it still is.
    pending: Vec<Vec<SuffixKey>>,
    word_counts: Vec<u32>,
    states: Red,
    decisions: Vec<Decision>,
    trail: Vec<(SuffixKey, Red)>,
    /// Words moved or looked up, which measures work.
    steps: u64,
}

impl SuffixIndex {
    /// Creates an index with only the initial state, and capacity for `max_states`.
    pub(super) fn new(sample: &Sample, max_states: Red) -> Self {
        let (mut suffixes, mut numbers) = (vec![Suffix::default()], FxHashMap::default());
        let mut prepend = |tail: SuffixKey, first: u32| {
            *numbers.entry((tail, first)).or_insert_with(|| {
                suffixes.push(Suffix { first, tail });
                2 * (suffixes.len() as SuffixKey - 1)
            })
        };
        let words = sample.examples().map(|example| {
            let symbols = example.word.iter().rev().map(|symbol| symbol.index() as u32);
            symbols.fold(0, &mut prepend) + SuffixKey::from(example.label)
        });
        let words: Vec<SuffixKey> = words.collect();
        let (symbols, fraction) = (sample.alphabet().len(), sample.positive_fraction() as f32);
        let edges = max_states as usize * symbols;
        let mut index = SuffixIndex {
            symbols: symbols as u32,
            label_bits: [-(1.0 - fraction).log2(), -fraction.log2()],
            state_masks: vec![vec![0; 2 * suffixes.len()]; max_states.div_ceil(BLOCK) as usize],
            suffixes,
            targets: vec![OPEN; edges],
            pending: vec![Vec::new(); edges],
            word_counts: vec![0; edges],
            states: 0,
            decisions: Vec::new(),
            trail: Vec::new(),
            steps: 0,
        };
        index.add_state(&words);
        index
    }

    pub(super) fn state_count(&self) -> Red {
        self.states
    }

    pub(super) fn step_count(&self) -> u64 {
        self.steps
    }

    /// The first of the open edges with the most words, if any has one.
    #[inline]
    pub(super) fn most_visited_edge(&mut self) -> Option<EdgeId> {
        let word_counts = &self.word_counts[..(self.states * self.symbols) as usize];
        self.steps += word_counts.len() as u64 / 4;
        let maximum = word_counts.iter().copied().max().filter(|&maximum| maximum > 0)?;
        word_counts.iter().position(|&word_count| word_count == maximum).map(|edge| edge as EdgeId)
    }

    /// Visits the states of a block that `edge` may lead to, each with the bits of the labels that its words would
    /// match there. Those that they would meet only past a decided edge are left out, and so are such contradictions.
    #[inline]
    pub(super) fn estimate_merges(&mut self, edge: EdgeId, block: Red, mut visit: impl FnMut(Red, f32)) {
        let (words, state_masks) = (&self.pending[edge as usize], &self.state_masks[block as usize]);
        let present = u64::MAX >> (BLOCK * (block + 1)).saturating_sub(self.states);
        let consistent_states =
            words.iter().fold(present, |consistent_states, &key| consistent_states & !state_masks[key as usize ^ 1]);
        self.steps += words.len() as u64;
        let mut gains = [0.0; BLOCK as usize];
        for &key in words {
            iterate_set_bits(state_masks[key as usize] & consistent_states)
                .for_each(|bit| gains[bit] += self.label_bits[key as usize & 1]);
        }
        iterate_set_bits(consistent_states).for_each(|bit| visit(BLOCK * block + bit as Red, gains[bit]));
    }

    /// Points `edge` at `target`, which may be the next new state. Returns the bits of the matched labels, or `None` on
    /// a conflict. [`Self::undo`] reverts it in both cases.
    #[inline]
    pub(super) fn assign_target(&mut self, edge: EdgeId, target: Red) -> Option<f32> {
        let (words, is_new) = (std::mem::take(&mut self.pending[edge as usize]), target == self.states);
        (self.targets[edge as usize], self.word_counts[edge as usize]) = (target, 0);
        self.decisions.push(Decision { edge, trail: (!is_new).then_some(self.trail.len()) });
        let gain = if is_new {
            self.add_state(&words);
            Some(0.0)
        } else {
            words.iter().try_fold(0.0, |gain, &key| Some(gain + self.run(key, target)?))
        };
        self.pending[edge as usize] = words;
        gain
    }

    /// No two of `words` have one suffix, or they would have met before.
    #[inline]
    fn add_state(&mut self, words: &[SuffixKey]) {
        let (state_masks, bit) = (&mut self.state_masks[(self.states / BLOCK) as usize], 1 << (self.states % BLOCK));
        let edges = (self.states * self.symbols) as usize..((self.states + 1) * self.symbols) as usize;
        let pending = &mut self.pending[edges.clone()];
        for &key in words {
            state_masks[key as usize] |= bit;
            if key > 1 {
                let Suffix { first, tail } = self.suffixes[key as usize / 2];
                pending[first as usize].push(tail | key & 1);
            }
        }
        self.word_counts[edges]
            .iter_mut()
            .zip(pending)
            .for_each(|(word_count, words)| *word_count = words.len() as u32);
        self.states += 1;
        self.steps += words.len() as u64;
    }

    /// Runs one word on from `state`, until it waits, ends or meets another.
    #[inline]
    fn run(&mut self, mut key: SuffixKey, mut state: Red) -> Option<f32> {
        loop {
            self.steps += 3;
            let (state_masks, bit) = (&mut self.state_masks[(state / BLOCK) as usize], 1 << (state % BLOCK));
            if (state_masks[key as usize] | state_masks[key as usize ^ 1]) & bit != 0 {
                return (state_masks[key as usize] & bit != 0).then_some(self.label_bits[key as usize & 1]);
            }
            state_masks[key as usize] |= bit;
            self.trail.push((key, state));
            if key <= 1 {
                return Some(0.0);
            }
            let Suffix { first, tail } = self.suffixes[key as usize / 2];
            let edge = (state * self.symbols + first) as usize;
            (key, state) = (tail | key & 1, self.targets[edge]);
            if state == OPEN {
                self.pending[edge].push(key);
                self.word_counts[edge] += 1;
                return Some(0.0);
            }
        }
    }

    /// Reverts the last decision.
    #[inline]
    pub(super) fn undo(&mut self) {
        let Some(Decision { edge, trail }) = self.decisions.pop() else { return };
        let edge = edge as usize;
        if let Some(start) = trail {
            for (key, state) in self.trail.drain(start..) {
                self.state_masks[(state / BLOCK) as usize][key as usize] &= !(1 << (state % BLOCK));
                let edge_index = (state * self.symbols + self.suffixes[key as usize / 2].first) as usize;
                let is_pending = u32::from((key > 1) & (self.targets[edge_index] == OPEN));
                self.word_counts[edge_index] -= is_pending;
                let words = &mut self.pending[edge_index];
                words.truncate(words.len() - is_pending as usize);
            }
        } else {
            self.states -= 1;
            let (state_masks, bit) =
                (&mut self.state_masks[(self.states / BLOCK) as usize], 1 << (self.states % BLOCK));
            self.pending[edge].iter().for_each(|&key| state_masks[key as usize] &= !bit);
            let edges = (self.states * self.symbols) as usize..((self.states + 1) * self.symbols) as usize;
            self.pending[edges].iter_mut().for_each(Vec::clear);
        }
        (self.targets[edge], self.word_counts[edge]) = (OPEN, self.pending[edge].len() as u32);
    }

    /// The decided edges, in order.
    pub(super) fn list_links(&self) -> Vec<Link> {
        let link = |(edge, &target): (EdgeId, &Red)| Link {
            source: edge / self.symbols,
            symbol: Symbol::new((edge % self.symbols) as usize),
            target,
            visit_counts: self.pending[edge as usize].len() as u32,
        };
        (0..).zip(&self.targets).filter(|(_, target)| **target != OPEN).map(link).collect()
    }
}

/// The indices of the bits that are set.
#[inline]
fn iterate_set_bits(mut mask: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let lowest = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        lowest
    })
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::merge::{Engine, Move};
    use dfalearn_core::{Alphabet, Word, rng};

    /// The engine's fold is the reference: a decision gains what the fold matches, and fails where the fold does.
    #[test]
    fn gains_match_the_fold_beyond_one_block_of_states() {
        let rng = &mut rng::seeded(1);
        let mut max_states = 0;
        for symbols in [1, 2, 2, 3] {
            let words = Word::all(symbols).step_by(7).take(600).map(|word| (word, rng.random_bool(0.3)));
            let sample = Sample::from_words(&Alphabet::numbered(symbols).unwrap(), words).unwrap();
            let (mut index, mut engine) = (SuffixIndex::new(&sample, 101), Engine::new(&sample));
            while let Some(edge) = index.most_visited_edge().filter(|_| index.state_count() < 100) {
                let is_edge = |&blue: &u32| {
                    engine.parent(blue) * symbols as u32 + engine.graph().symbol(engine.slot(blue)).index() as u32
                        == edge
                };
                let blue = engine.blues().find(is_edge).unwrap();
                let mut estimates = FxHashMap::default();
                for block in 0..index.state_count().div_ceil(BLOCK) {
                    index.estimate_merges(edge, block, |state, gain| estimates.extend([(state, gain)]));
                }
                let mut selected = (index.state_count(), Move::Promote(blue));
                for state in 0..index.state_count() {
                    let (gain, [negative, positive]) = (index.assign_target(edge, state), index.label_bits);
                    index.undo();
                    let matches = engine.evidence(blue, state);
                    assert_eq!(gain.is_some(), matches.is_some());
                    let (Some(gain), Some(matches)) = (gain, matches) else { continue };
                    let folded = matches.negative as f32 * negative + matches.positive as f32 * positive;
                    assert!((gain - folded).abs() < 0.01 && estimates[&state] <= gain + 0.01, "{gain} and {folded}");
                    if rng.random_bool(0.02) {
                        selected = (state, Move::Merge(blue, state));
                    }
                }
                index.assign_target(edge, selected.0).unwrap();
                engine.commit(selected.1, &mut ());
            }
            max_states = max_states.max(index.state_count());
        }
        assert!(max_states > BLOCK);
    }
}
