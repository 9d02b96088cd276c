//! Smallest counterexamples from a predicate, by trying every word in order.

use crate::base::Teacher;
use crate::error::TeacherError;
use crate::frontier::Frontier;
use crate::teacher::{AnyTeacher, EquivalenceTeacher, Hypothesis, MembershipTeacher, SmallestCounterexampleTeacher};
use dfalearn_core::{Alphabet, Control, Error, Guarantee, Result, StateId, Symbol, Word, limits};

/// Teaches any predicate, on the words up to a length. Its guarantee is [`Guarantee::Bounded`].
///
/// Each query resumes after the largest counterexample so far, so a run tries each word once.
///
/// ```
/// # mod dfalearn { pub use {dfalearn_core::*, dfalearn_sul as teacher}; }
/// use dfalearn::teacher::{EquivalenceTeacher, Hypothesis, PredicateTeacher};
/// use dfalearn::{Alphabet, Control, Guarantee, Word, generate::counter};
///
/// let control = Control::new();
/// let mut teacher = PredicateTeacher::new(Alphabet::numbered(2)?, 10, &control, |word| Ok(word.len() % 3 == 0))?;
/// assert_eq!(teacher.counterexample(&Hypothesis::of(&counter(2)?))?, Some(Word::from_indices([0])));
/// assert_eq!(teacher.guarantee(), Guarantee::Bounded { length: 10 });
/// # Ok::<(), dfalearn::Error>(())
/// ```
pub struct PredicateTeacher<F> {
    alphabet: Alphabet,
    predicate: F,
    min_length: usize,
    max_length: usize,
    frontier: Frontier,
    calls: u64,
    control: Control,
}

impl<F: FnMut(&[Symbol]) -> Result<bool>> PredicateTeacher<F> {
    /// Creates the teacher of `predicate` on the words of at most `max_length` symbols.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if there are more than [`limits::MAX_ENUMERATED_WORDS`] such words.
    pub fn new(alphabet: Alphabet, max_length: usize, control: &Control, predicate: F) -> Result<Self> {
        let length_limit = compute_length_limit(alphabet.len());
        if max_length > length_limit {
            return Err(Error::input(TeacherError::TooManyWords {
                length: max_length,
                symbol_count: alphabet.len(),
                max_length: length_limit,
            }));
        }
        let (frontier, control) = (Frontier::default(), control.clone());
        Ok(PredicateTeacher { alphabet, predicate, min_length: 0, max_length, frontier, calls: 0, control })
    }

    /// How often the predicate has been called.
    pub fn calls(&self) -> u64 {
        self.calls
    }
}

fn compute_length_limit(symbol_count: usize) -> usize {
    match symbol_count {
        0 => usize::MAX,
        // Few words, but long ones: their symbols are what counts.
        1 => (2 * limits::MAX_ENUMERATED_WORDS).isqrt(),
        // There are (k^(m+1) − 1) / (k − 1) words up to length m.
        _ => {
            (limits::MAX_ENUMERATED_WORDS as u64 * (symbol_count as u64 - 1) + 1).ilog(symbol_count as u64) as usize - 1
        }
    }
}

impl<F> Teacher for PredicateTeacher<F> {
    fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }
}

impl<F: FnMut(&[Symbol]) -> Result<bool>> MembershipTeacher for PredicateTeacher<F> {
    fn accepts(&mut self, word: &[Symbol]) -> Result<bool> {
        self.calls += 1;
        (self.predicate)(word)
    }
}

impl<F: FnMut(&[Symbol]) -> Result<bool>> EquivalenceTeacher for PredicateTeacher<F> {
    fn counterexample(&mut self, hypothesis: &Hypothesis<'_>) -> Result<Option<Word>> {
        if let Some(word) = self.frontier.find_implied_counterexample(hypothesis) {
            return Ok(Some(word));
        }
        let symbol_count = self.alphabet.len();
        let mut word = self.frontier.word().cloned().unwrap_or_default();
        let mut is_word_tested = self.frontier.word().is_some();
        loop {
            if std::mem::replace(&mut is_word_tested, true) {
                word.advance(symbol_count);
            }
            if word.len() > self.max_length || (symbol_count == 0 && !word.is_empty()) {
                return Ok(None);
            }
            self.control.check()?;
            let label = word.len() >= self.min_length && self.accepts(&word)?;
            if label != hypothesis.acceptor.accepts_from(StateId::INITIAL, &word) {
                self.frontier.advance(hypothesis, &word)?;
                return Ok(Some(word));
            }
            if self.calls % 1024 == 1 {
                self.control.progress("words tried", self.calls, None);
            }
        }
    }

    fn guarantee(&self) -> Guarantee {
        Guarantee::Bounded { length: self.max_length }
    }

    fn restrict(&mut self, length: usize) -> Result<()> {
        if length > self.max_length {
            return Err(Error::input(TeacherError::LengthBeyondBound { length, max_length: self.max_length }));
        }
        (self.min_length, self.max_length, self.frontier) = (length, length, Frontier::default());
        Ok(())
    }
}

impl<F: FnMut(&[Symbol]) -> Result<bool>> SmallestCounterexampleTeacher for PredicateTeacher<F> {}

impl<F: FnMut(&[Symbol]) -> Result<bool>> AnyTeacher for PredicateTeacher<F> {
    fn membership(&mut self) -> Option<&mut dyn MembershipTeacher> {
        Some(self)
    }

    fn equivalence(&mut self) -> Option<&mut dyn EquivalenceTeacher> {
        Some(self)
    }

    fn smallest(&mut self) -> Option<&mut dyn SmallestCounterexampleTeacher> {
        Some(self)
    }
}
