//! The smallest word on which two states disagree.

use super::{Kind, MachineRef, StateId};
use crate::{Symbol, Word};

/// A pair of states in the search, and the step that first reached it.
#[derive(Clone, Copy, Debug)]
struct Pair {
    left: StateId,
    right: StateId,
    previous: u32,
    symbol: Symbol,
}

/// Finds smallest separating words, by Hopcroft and Karp's search taken breadth first.
///
/// Keep one for many calls: each then costs only the pairs that it visits.
///
/// ```
/// # use dfalearn_core as dfalearn;
/// use dfalearn::automaton::{Separator, StateId};
///
/// let dfa = dfalearn::generate::counter(5)?;
/// let word = Separator::new().states(dfa.acceptor(), StateId::new(1), StateId::new(3));
/// assert_eq!(dfa.alphabet().text(&word.unwrap()), "11");
/// # Ok::<(), dfalearn::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Separator {
    /// A union-find forest of states presumed equivalent. Between calls, every state is a root.
    parents: Vec<u32>,
    joined: Vec<u32>,
    pairs: Vec<Pair>,
}

impl Separator {
    /// A separator with empty buffers.
    pub fn new() -> Self {
        Self::default()
    }

    /// The smallest word on which two states of one machine differ.
    pub fn states<K: Kind>(&mut self, machine: MachineRef<'_, K>, left: StateId, right: StateId) -> Option<Word> {
        self.search(machine, machine, [left, right], 0)
    }

    /// The smallest word on which two machines, over the same alphabets, differ.
    pub fn automata<K: Kind>(&mut self, left: MachineRef<'_, K>, right: MachineRef<'_, K>) -> Option<Word> {
        self.across(left, right, [StateId::INITIAL; 2])
    }

    /// As [`Self::automata`], from a state of each.
    pub fn across<K: Kind>(
        &mut self,
        left: MachineRef<'_, K>,
        right: MachineRef<'_, K>,
        starts: [StateId; 2],
    ) -> Option<Word> {
        self.search(left, right, starts, left.table.state_count())
    }

    /// In the forest, the right machine's states are numbered from `offset`.
    fn search<K: Kind>(
        &mut self,
        left: MachineRef<'_, K>,
        right: MachineRef<'_, K>,
        [left_start, right_start]: [StateId; 2],
        offset: usize,
    ) -> Option<Word> {
        // The first of their outputs in which two states differ. In a Mealy machine, its input ends the word.
        let find_mismatch = |l, r| left.outputs_of(l).iter().zip(right.outputs_of(r)).position(|(l, r)| l != r);
        let append_input = |mut word: Word, output_index| {
            word.extend(K::ON_EDGES.then_some(Symbol::new(output_index)));
            word
        };
        if let Some(output_index) = find_mismatch(left_start, right_start) {
            return Some(append_input(Word::new(), output_index));
        }
        let initialized_count = self.parents.len() as u32;
        self.parents.extend(initialized_count..(offset + right.table.state_count()) as u32);
        self.pairs.clear();
        self.join(left_start.index(), offset + right_start.index());
        self.pairs.push(Pair { left: left_start, right: right_start, previous: 0, symbol: Symbol::new(0) });

        let mut visited = 0;
        let mismatch = 'search: loop {
            let Some(&pair) = self.pairs.get(visited) else { break None };
            let rows = left.table.row(pair.left).iter().zip(right.table.row(pair.right));
            for (index, (&l, &r)) in rows.enumerate() {
                if self.join(l.index(), offset + r.index()) {
                    self.pairs.push(Pair { left: l, right: r, previous: visited as u32, symbol: Symbol::new(index) });
                    if let Some(output_index) = find_mismatch(l, r) {
                        break 'search Some(output_index);
                    }
                }
            }
            visited += 1;
        };
        for state in self.joined.drain(..) {
            self.parents[state as usize] = state;
        }
        mismatch.map(|output_index| append_input(self.word_to_last_pair(), output_index))
    }

    fn find_root(&mut self, mut state: usize) -> usize {
        while self.parents[state] as usize != state {
            self.parents[state] = self.parents[self.parents[state] as usize];
            state = self.parents[state] as usize;
        }
        state
    }

    /// Joins the classes of two states, and returns true if they were distinct.
    fn join(&mut self, left: usize, right: usize) -> bool {
        let (left, right) = (self.find_root(left), self.find_root(right));
        if left != right {
            self.parents[left] = right as u32;
            self.joined.push(left as u32);
        }
        left != right
    }

    fn word_to_last_pair(&self) -> Word {
        let mut word = Word::new();
        let mut index = self.pairs.len() - 1;
        while index != 0 {
            word.push(self.pairs[index].symbol);
            index = self.pairs[index].previous as usize;
        }
        word.reverse();
        word
    }
}
