//! What a search is given, and what it returns.

use dfalearn_core::{Control, Dfa, Moore, Result, Symbol};

/// The limits of one search.
#[derive(Clone, Copy, Debug)]
pub struct Budget<'a> {
    /// The maximum number of vector operations. One takes about a nanosecond.
    pub work: u64,
    /// The seed of the random choices.
    pub seed: u64,
    /// The time limit, the cancellation flag and the thread pool.
    pub control: &'a Control,
}

impl Budget<'_> {
    /// Returns true if a search that has done `work` operations must stop.
    pub(crate) fn is_exhausted(&self, work: u64) -> bool {
        work >= self.work || self.control.stopped().is_some()
    }
}

/// A search that runs in steps, so that it can be interleaved with others.
pub trait Search {
    /// Runs one step of at most about `max_work`. `start` is a good machine from any search, which it may refine.
    fn advance(&mut self, max_work: u64, start: Option<&Moore>) -> Progress;
}

/// The result of one step of a [`Search`].
#[derive(Clone, Debug)]
pub struct Progress {
    /// The best model so far, if this step has changed it.
    pub candidate: Option<Candidate>,
    /// The operations of this step.
    pub work: u64,
    /// Whether the search has stopped improving, or has used its [`Budget`].
    pub is_finished: bool,
}

/// A model that a search proposes. It may contradict some labels.
#[derive(Clone, Debug)]
pub struct Candidate {
    /// A minimal machine over the sample's alphabet, whose outputs are the labels.
    pub machine: Moore,
    /// The length of the description that the search found: a tree of tests, or a table over symbol classes.
    pub model_bits: f64,
    /// The same model as a sentence, if it is a tree of tests.
    pub rule: Option<String>,
}

impl Candidate {
    /// Returns the machine as a DFA, for a training set made by [`TrainingSet::from_sample`](crate::TrainingSet::from_sample).
    ///
    /// # Errors
    ///
    /// As for [`Dfa::new`].
    pub fn to_dfa(&self) -> Result<Dfa> {
        let accepting = self.machine.outputs().iter().map(|&output| output == Some(Symbol::new(1))).collect();
        Dfa::new(self.machine.alphabet().clone(), self.machine.table().clone(), accepting)
    }
}
