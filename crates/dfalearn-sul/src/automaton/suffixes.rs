//! The smallest suffix that separates two states of a fixed automaton, without a search for each pair.

use std::ops::Range;

use dfalearn_core::{Control, Dfa, Result, StateId, Symbol, Word};

pub(super) struct Suffixes {
    /// The first 64 words in order, or all of them if there are fewer.
    short_words: Vec<Word>,
    /// For each state, a bit for each of those words that it accepts. Most pairs differ here.
    signatures: Vec<u64>,
    /// For the other pairs. It is created for the first of them.
    refinement: Option<Refinement>,
}

impl Suffixes {
    pub(super) fn new(dfa: &Dfa) -> Self {
        let short_words: Vec<Word> = Word::all(dfa.alphabet().len()).take(u64::BITS as usize).collect();
        let mut signatures: Vec<u64> = dfa.accepting().iter().map(|&accepts| accepts.into()).collect();
        // A state's bits for one length are its successors' bits for the length before, side by side.
        let (mut start, mut width) = (0, 1);
        while start + width < short_words.len() {
            let next_start = start + width;
            for state in dfa.table().states() {
                for (target, shift) in dfa.table().row(state).iter().zip((next_start..short_words.len()).step_by(width))
                {
                    let bits = signatures[target.index()] >> start & ((1 << width) - 1);
                    signatures[state.index()] |= bits << shift;
                }
            }
            (start, width) = (next_start, width * dfa.alphabet().len());
        }
        Suffixes { short_words, signatures, refinement: None }
    }

    #[inline]
    fn find_short_suffix(&self, left: StateId, right: StateId) -> Option<&Word> {
        let differing = self.signatures[left.index()] ^ self.signatures[right.index()];
        self.short_words.get(differing.trailing_zeros() as usize)
    }

    /// The length of the smallest separating suffix, or none for equivalent states.
    #[inline]
    pub(super) fn compute_length(
        &mut self,
        dfa: &Dfa,
        left: StateId,
        right: StateId,
        control: &Control,
    ) -> Result<Option<usize>> {
        if left == right {
            return Ok(None);
        }
        if let Some(word) = self.find_short_suffix(left, right) {
            return Ok(Some(word.len()));
        }
        let refinement = self.refinement.get_or_insert_with(|| Refinement::new(dfa));
        while !refinement.unstable_blocks.is_empty() && refinement.find_split_round(left, right).is_none() {
            control.check()?;
            refinement.refine(dfa);
        }
        Ok(refinement.find_split_round(left, right))
    }

    /// Appends the smallest separating suffix, whose length [`Self::compute_length`] has given.
    #[inline]
    pub(super) fn append_suffix(&self, dfa: &Dfa, mut pair: (StateId, StateId), length: usize, word: &mut Word) {
        for rest in (0..length).rev() {
            if let Some(suffix) = self.find_short_suffix(pair.0, pair.1) {
                return word.extend_from_slice(suffix);
            }
            let refinement = self.refinement.as_ref().expect("finding the length began the refinement");
            let successors = dfa.table().row(pair.0).iter().zip(dfa.table().row(pair.1));
            let last = dfa.alphabet().len() - 1;
            let (symbol, (&left, &right)) = successors
                .enumerate()
                .find(|&(symbol, (&left, &right))| {
                    symbol == last || refinement.find_split_round(left, right) == Some(rest)
                })
                .expect("a suffix that is not empty has a first symbol");
            word.push(Symbol::new(symbol));
            pair = (left, right);
        }
    }
}

/// The block from which a block was split, and the round of that split.
#[derive(Clone, Copy)]
struct Origin {
    parent: u32,
    round: u32,
}

/// Moore's refinement with its history: two states are split in the round whose number is the length of
/// their smallest separating suffix.
///
/// The largest part of a block keeps its number, so a block has at most lg n ancestors. A state is
/// processed only until its block is a singleton, which costs no more than writing out the counterexample that isolates it.
struct Refinement {
    round: u32,
    blocks: Vec<u32>,
    origins: Vec<Origin>,
    states: Vec<StateId>,
    /// The ranges of `states` that are blocks and may yet split.
    unstable_blocks: Vec<Range<usize>>,
}

impl Refinement {
    fn new(dfa: &Dfa) -> Self {
        let count = dfa.state_count();
        Refinement {
            round: 0,
            blocks: vec![0; count],
            origins: vec![Origin { parent: 0, round: 0 }],
            states: dfa.table().states().collect(),
            unstable_blocks: std::iter::once(0..count).collect(),
        }
    }

    fn refine(&mut self, dfa: &Dfa) {
        let blocks = &self.blocks;
        let successors = |state| dfa.table().row(state).iter().map(|target: &StateId| blocks[target.index()]);
        let compare = |&left: &StateId, &right: &StateId| match self.round {
            0 => dfa.is_accepting(left).cmp(&dfa.is_accepting(right)),
            _ => successors(left).cmp(successors(right)),
        };
        let (mut moved, mut parts) = (Vec::new(), Vec::new());
        for range in std::mem::take(&mut self.unstable_blocks) {
            let members = &mut self.states[range.clone()];
            members.sort_by(compare);
            let mut start = range.start;
            for part in members.chunk_by(|left, right| compare(left, right).is_eq()) {
                parts.push(start..start + part.len());
                start += part.len();
            }
            self.unstable_blocks.extend(parts.iter().filter(|part| part.len() > 1).cloned());
            let largest = parts.iter().max_by_key(|part| part.len()).cloned();
            moved.extend(parts.drain(..).filter(|part| Some(part) != largest.as_ref()));
        }
        if moved.is_empty() {
            self.unstable_blocks.clear();
        }
        for part in moved {
            let block = self.origins.len() as u32;
            self.origins.push(Origin { parent: self.blocks[self.states[part.start].index()], round: self.round });
            self.states[part].iter().for_each(|state| self.blocks[state.index()] = block);
        }
        self.round += 1;
    }

    /// The round in which two states were split, if they have been.
    #[inline]
    fn find_split_round(&self, left: StateId, right: StateId) -> Option<usize> {
        let (mut left, mut right) = (self.blocks[left.index()], self.blocks[right.index()]);
        let mut round = None;
        while left != right {
            let newer_origin = self.origins[left.max(right) as usize];
            (left, right, round) = (left.min(right), newer_origin.parent, Some(newer_origin.round as usize));
        }
        round
    }
}
