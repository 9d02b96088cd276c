//! Lemma 4.4 of Birkendorf, Böker and Simon: a teacher that fixes its target as late as possible.

use super::{Construction, Shattering};
use crate::automaton::Separator;
use crate::{Alphabet, Dfa, Result, StateId, Symbol, Word};
use dfalearn_sul::{
    AnyTeacher, EquivalenceTeacher, Hypothesis, MembershipTeacher, SmallestCounterexampleTeacher, Teacher,
};

/// Gives each word of S, in turn, the value that the hypothesis does not.
///
/// Every answer is the smallest counterexample for the [target](Self::target) that it ends with, and
/// no learner that only asks for those needs fewer than |S|. On a [`Construction`] it also
/// answers membership queries, each of which fixes at most one word of S.
///
/// ```
/// use dfalearn::teacher::{EquivalenceTeacher, Hypothesis};
/// use dfalearn::theory::{Adversary, Construction};
///
/// let mut adversary = Adversary::new(Construction::new(&dfalearn::Alphabet::numbered(2)?, 4)?)?;
/// // Even a learner that may look at the target is wrong 8 times.
/// while adversary.counterexample(&Hypothesis::of(&adversary.target().clone()))?.is_some() {}
/// assert_eq!(adversary.forced(), 8);
/// # Ok::<(), dfalearn::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Adversary<S> {
    shattering: S,
    pattern: Vec<bool>,
    fixed: Vec<bool>,
    /// Realises `pattern`.
    target: Dfa,
    forced: usize,
    separator: Separator,
}

impl<S: Shattering> Adversary<S> {
    /// An adversary that has fixed nothing.
    ///
    /// # Errors
    ///
    /// Those of [`Shattering::realize`].
    pub fn new(shattering: S) -> Result<Self> {
        let pattern = vec![false; shattering.points().len()];
        let target = shattering.realize(&pattern)?;
        Ok(Adversary { shattering, fixed: pattern.clone(), pattern, target, forced: 0, separator: Separator::new() })
    }

    /// A language that fits every answer so far. It is final once all of S is fixed.
    pub fn target(&self) -> &Dfa {
        &self.target
    }

    /// The number of words of S that were fixed by a counterexample.
    pub fn forced(&self) -> usize {
        self.forced
    }
}

impl<S: Shattering> Teacher for Adversary<S> {
    fn alphabet(&self) -> &Alphabet {
        self.target.alphabet()
    }
}

impl<S: Shattering> EquivalenceTeacher for Adversary<S> {
    fn counterexample(&mut self, hypothesis: &Hypothesis<'_>) -> Result<Option<Word>> {
        let points = self.shattering.points();
        let next_point = self.fixed.iter().position(|&fixed| !fixed);
        if let Some(next_point) = next_point
            && hypothesis.acceptor.accepts_from(StateId::INITIAL, &points[next_point]) == self.pattern[next_point]
        {
            self.pattern[next_point] ^= true;
            self.target = self.shattering.realize(&self.pattern)?;
        }
        // An "additional mistake" below that word tells the learner nothing about it.
        let smallest = self.separator.automata(hypothesis.acceptor, self.target.acceptor());
        if let Some(next_point) = next_point.filter(|&next_point| smallest.as_ref() == Some(&points[next_point])) {
            self.fixed[next_point] = true;
            self.forced += 1;
        }
        Ok(smallest)
    }
}

impl<S: Shattering> SmallestCounterexampleTeacher for Adversary<S> {}

/// The construction's languages agree on every word outside S, not only on the smaller ones.
impl MembershipTeacher for Adversary<Construction> {
    fn accepts(&mut self, word: &[Symbol]) -> Result<bool> {
        if let Ok(point) = self.shattering.points().binary_search_by(|point| crate::shortlex(point, word)) {
            self.fixed[point] = true;
        }
        Ok(self.target.accepts(word))
    }
}

impl AnyTeacher for Adversary<Construction> {
    fn membership(&mut self) -> Option<&mut dyn MembershipTeacher> {
        Some(self)
    }

    fn equivalence(&mut self) -> Option<&mut dyn EquivalenceTeacher> {
        Some(self)
    }

    fn smallest(&mut self) -> Option<&mut dyn SmallestCounterexampleTeacher> {
        Some(self)
    }

    fn is_finite(&self) -> bool {
        true
    }
}
