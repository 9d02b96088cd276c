//! Checks a teacher's promise of smallest counterexamples.

use crate::frontier::Frontier;
use crate::teacher::Hypothesis;
use dfalearn_core::{Result, Word};

dfalearn_core::diagnostics! {
    /// How a counterexample contradicts the earlier ones. Each word is quoted.
    pub enum PromiseViolation {
        OtherIsSmallest { answer: String, smallest: String } => "{answer} contradicts its earlier answers (they make \
            {smallest} the smallest counterexample), so one of them was not the smallest";
        AlreadyConfirmed { answer: String, bound: String } => "{answer} contradicts its earlier answers (by them the \
            hypothesis is right on every word up to {bound}), so one of them was not the smallest";
    }
}

/// Checks each "smallest" counterexample from a teacher that is not trusted against all of the earlier ones.
///
/// ```
/// # mod dfalearn { pub use {dfalearn_core::*, dfalearn_sul as teacher}; }
/// use dfalearn::teacher::{Hypothesis, PromiseChecker};
/// use dfalearn::{Word, generate::counter};
///
/// let (dfa, mut checker) = (counter(2)?, PromiseChecker::default());
/// assert!(checker.contradiction(&Hypothesis::of(&dfa), Some(&Word::from_indices([1, 1])))?.is_none());
/// assert!(checker.contradiction(&Hypothesis::of(&dfa), Some(&Word::from_indices([0])))?.is_some());
/// # Ok::<(), dfalearn::Error>(())
/// ```
#[derive(Default)]
pub struct PromiseChecker {
    frontier: Frontier,
}

impl PromiseChecker {
    /// Returns why `answer` cannot be the smallest counterexample to `hypothesis`. If it can be, it is recorded.
    ///
    /// # Errors
    ///
    /// See [`Hypothesis::to_dfa`].
    pub fn contradiction(
        &mut self,
        hypothesis: &Hypothesis<'_>,
        answer: Option<&Word>,
    ) -> Result<Option<PromiseViolation>> {
        let quote = |word: &Word| hypothesis.alphabet.quote(word);
        let quoted_answer = || answer.map_or("null".to_owned(), quote);
        Ok(match self.frontier.find_implied_counterexample(hypothesis) {
            implied if implied.as_ref() == answer => None,
            Some(implied) => {
                Some(PromiseViolation::OtherIsSmallest { answer: quoted_answer(), smallest: quote(&implied) })
            }
            None => match self.frontier.word().filter(|&last| answer <= Some(last)) {
                Some(last) => Some(PromiseViolation::AlreadyConfirmed { answer: quoted_answer(), bound: quote(last) }),
                None => answer.map_or(Ok(()), |word| self.frontier.advance(hypothesis, word)).map(|()| None)?,
            },
        })
    }
}
