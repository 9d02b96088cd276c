//! The labels that a series of smallest counterexamples implies.

use std::cmp::Ordering;

use crate::teacher::Hypothesis;
use dfalearn_core::automaton::Separator;
use dfalearn_core::{Dfa, Result, Word};

/// The largest counterexample so far, and the hypothesis that it refuted. Together they give the label of
/// every word up to that counterexample.
#[derive(Default)]
pub(super) struct Frontier {
    largest: Option<(Dfa, Word)>,
    separator: Separator,
}

impl Frontier {
    /// The largest word whose label is known.
    pub(super) fn word(&self) -> Option<&Word> {
        self.largest.as_ref().map(|(_, word)| word)
    }

    /// The smallest word with a known label on which `hypothesis` is wrong.
    pub(super) fn find_implied_counterexample(&mut self, hypothesis: &Hypothesis<'_>) -> Option<Word> {
        let (known, last) = self.largest.as_ref()?;
        match self.separator.automata(hypothesis.acceptor, known.acceptor()).map(|word| (word.cmp(last), word)) {
            Some((Ordering::Less, word)) => Some(word),
            Some((Ordering::Equal, _)) => None,
            Some((Ordering::Greater, _)) | None => Some(last.clone()),
        }
    }

    /// Records a smallest counterexample that lies beyond [`Self::word`].
    pub(super) fn advance(&mut self, hypothesis: &Hypothesis<'_>, counterexample: &Word) -> Result<()> {
        self.largest = Some((hypothesis.to_dfa()?, counterexample.clone()));
        Ok(())
    }
}
