//! The traits of oracles and stores, and the outcomes that interrupt a learner.

use dfalearn_core::automaton::{Kind, MachineRef};
use dfalearn_core::{Error, Result, Stop, Symbol};
use dfalearn_sul::Outcome;

use super::tree::Node;
use super::word_set::Batch;

/// The result of an operation that may query the teacher.
pub(crate) type Flow<T> = std::result::Result<T, Interrupt>;

/// Why a learner or a test must return to the driver. Only `Failed` is an error.
pub(crate) enum Interrupt {
    /// A stored output was outvoted and its subtree removed. This maps each old node's index to its new node.
    Corrected(Vec<Option<Node>>),
    /// All stored answers are invalid.
    Restart(RestartCause),
    /// `lsharp` has as many states as it handles efficiently.
    LearnerFull,
    /// A limit was reached, or the caller cancelled.
    Stopped(Stop),
    /// A step of a system has no usual output. This is the error for a caller that needs a deterministic model.
    Random(Error),
    Failed(Error),
}

pub(crate) enum RestartCause {
    /// The system [invalidated](Outcome::Invalidated) the outputs that it gave in this run.
    Invalidated,
    /// The teacher contradicts the cache file on this quoted word.
    StaleCache(String),
}

impl From<Error> for Interrupt {
    fn from(error: Error) -> Self {
        if let Error::Stopped(stop) = error { Interrupt::Stopped(stop) } else { Interrupt::Failed(error) }
    }
}

/// Unwraps a valid `outcome`, or else requests a restart.
#[inline]
pub(super) fn require_valid<T>(outcome: Outcome<T>) -> Flow<T> {
    match outcome {
        Outcome::Valid(value) => Ok(value),
        Outcome::Invalidated => Err(Interrupt::Restart(RestartCause::Invalidated)),
    }
}

/// Answers output queries.
pub(super) trait Oracle {
    /// Calls `receive` once for each of `words`, in any order, with its index and the outputs that were observed.
    ///
    /// The last output is that of the whole word: symbol 0 or 1 for a teacher of words. For a system, the outputs of
    /// the prefixes that were executed precede it, back to the reset or to the end of the run that was continued.
    fn query(&mut self, words: &[&[Symbol]], receive: impl FnMut(usize, &[Symbol]) -> Result<()>) -> Flow<()>;
}

/// Identifies the response to a suffix after a prefix: 1 or 0 for acceptance, or else a sequence of outputs.
pub(crate) type Answer = u32;

/// The interface of `lstar` and `ttt` to stored answers. A word that is not stored is put to the oracle.
pub(crate) trait Store {
    type Kind: Kind;

    /// Gets the answers for `batch`. The last part of each word is its suffix.
    fn ask_all(&mut self, batch: &Batch) -> Flow<()>;

    /// The answer for the word at `index` in the last batch.
    fn answer(&self, index: usize) -> Answer;

    /// Returns the last output of the concatenation of `parts`.
    fn ask_output(&mut self, parts: &[&[Symbol]]) -> Flow<<Self::Kind as Kind>::Output>;

    /// Returns the answer for the concatenation of `parts`.
    fn ask(&mut self, parts: &[&[Symbol]]) -> Flow<Answer> {
        let mut batch = Batch::default();
        batch.push(parts);
        self.ask_all(&batch)?;
        Ok(self.answer(0))
    }

    /// Called with the two words, each as its parts, whose different answers are about to split a state.
    fn record_split(&mut self, _words: [&[&[Symbol]]; 2]) -> Flow<()> {
        Ok(())
    }

    /// Called when the hypothesis has changed.
    fn record_change(&mut self, _hypothesis: MachineRef<'_, Self::Kind>) {}
}
