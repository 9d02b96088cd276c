//! The outermost wrapper, which repeats queries to a noisy teacher.

use dfalearn_core::{Result, Symbol};

use super::cache::Cache;
use super::counter::Counter;
use super::interface::{Flow, Oracle};

/// The number of times that each output was given to one query.
#[derive(Clone, Default)]
pub(super) struct Tally(Vec<(Symbol, u32)>);

impl Tally {
    /// Adds `votes` for `output`, and returns its new count.
    pub(super) fn add(&mut self, output: Symbol, votes: u32) -> u32 {
        let count = self.remove(output) + votes;
        self.0.push((output, count));
        count
    }

    /// Removes `output`, and returns its count.
    pub(super) fn remove(&mut self, output: Symbol) -> u32 {
        self.0.iter().position(|entry| entry.0 == output).map_or(0, |index| self.0.swap_remove(index).1)
    }

    /// Each output that has votes, with their number.
    pub(super) fn entries(&self) -> &[(Symbol, u32)] {
        &self.0
    }

    pub(super) fn count(&self, output: Symbol) -> u32 {
        self.0.iter().find(|entry| entry.0 == output).map_or(0, |entry| entry.1)
    }

    pub(super) fn total(&self) -> u32 {
        self.0.iter().map(|entry| entry.1).sum()
    }

    /// The most frequent output, with its count.
    pub(super) fn mode(&self) -> Option<(Symbol, u32)> {
        self.0.iter().copied().max_by_key(|entry| entry.1)
    }
}

/// Repeats each query until one last output has been given `quorum` times, and passes on that response.
pub(crate) struct Voting<O> {
    pub(crate) inner: O,
    pub(super) quorum: u32,
}

impl<O> Voting<O> {
    /// Takes the majority of `votes` answers.
    pub(crate) fn new(inner: O, votes: usize) -> Self {
        Voting { inner, quorum: u32::try_from(votes / 2 + 1).unwrap_or(u32::MAX) }
    }
}

impl<O: Oracle> Oracle for Voting<O> {
    #[inline]
    fn query(&mut self, words: &[&[Symbol]], mut receive: impl FnMut(usize, &[Symbol]) -> Result<()>) -> Flow<()> {
        if self.quorum == 1 {
            return self.inner.query(words, receive);
        }
        let (mut tallies, mut undecided) = (vec![Tally::default(); words.len()], Vec::from_iter(0..words.len()));
        while !undecided.is_empty() {
            let round = Vec::from_iter(undecided.iter().map(|&index| words[index]));
            self.inner.query(&round, |position, outputs| {
                let index = undecided[position];
                let is_decided = tallies[index].add(outputs[outputs.len() - 1], 1) == self.quorum;
                if is_decided { receive(index, outputs) } else { Ok(()) }
            })?;
            undecided.retain(|&index| tallies[index].mode().is_none_or(|(_, count)| count < self.quorum));
        }
        Ok(())
    }
}

/// The complete stack of wrappers.
pub(crate) type OracleStack<'a> = Voting<Cache<'a>>;

impl<'a> OracleStack<'a> {
    #[inline]
    pub(crate) fn counter(&self) -> &Counter<'a> {
        &self.inner.counter
    }
}
