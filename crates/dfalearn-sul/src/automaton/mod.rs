//! A teacher that holds the target automaton.

mod suffixes;
mod wrong_edges;

use wrong_edges::WrongEdges;

use crate::base::Teacher;
use crate::error::TeacherError;
use crate::teacher::{AnyTeacher, EquivalenceTeacher, Hypothesis, MembershipTeacher, SmallestCounterexampleTeacher};
use dfalearn_core::automaton::{LeveledDfa, Separator};
use dfalearn_core::{Alphabet, Control, Dfa, Error, Result, StateId, Symbol, Word};

/// Answers every kind of query about a known automaton.
///
/// While a learner's hypotheses are partially correct and say what [changed](Hypothesis::changed), a query
/// costs little more than writing out its answer. Any other hypothesis costs a search of the product.
///
/// ```
/// # mod dfalearn { pub use {dfalearn_core::*, dfalearn_sul as teacher}; }
/// use dfalearn::generate::counter;
/// use dfalearn::teacher::{AutomatonTeacher, EquivalenceTeacher, Hypothesis};
///
/// let mut teacher = AutomatonTeacher::new(&counter(4)?);
/// let word = teacher.counterexample(&Hypothesis::of(&counter(2)?))?;
/// assert_eq!(word, Some(dfalearn::Word::from_indices([1, 1])));
/// # Ok::<(), dfalearn::Error>(())
/// ```
pub struct AutomatonTeacher {
    /// Numbered breadth first.
    target: Dfa,
    wrong_edges: WrongEdges,
    separator: Separator,
    control: Control,
}

impl AutomatonTeacher {
    /// The teacher of `target`'s language. For a regular expression, see [`Dfa::from_regex`].
    pub fn new(target: &Dfa) -> Self {
        let target = target.starting_at(StateId::INITIAL);
        AutomatonTeacher {
            wrong_edges: WrongEdges::new(&target),
            target,
            separator: Separator::new(),
            control: Control::new(),
        }
    }

    /// Lets `control` stop a long query, as on a target whose states differ only on very long suffixes.
    #[must_use]
    pub fn with_control(mut self, control: &Control) -> Self {
        self.control = control.clone();
        self
    }
}

impl Teacher for AutomatonTeacher {
    fn alphabet(&self) -> &Alphabet {
        self.target.alphabet()
    }
}

impl MembershipTeacher for AutomatonTeacher {
    fn accepts(&mut self, word: &[Symbol]) -> Result<bool> {
        Ok(self.target.accepts(word))
    }
}

impl EquivalenceTeacher for AutomatonTeacher {
    fn counterexample(&mut self, hypothesis: &Hypothesis<'_>) -> Result<Option<Word>> {
        if hypothesis.alphabet != self.target.alphabet() {
            return Err(Error::input(TeacherError::AlphabetMismatch));
        }
        Ok(if self.wrong_edges.update(&self.target, hypothesis.acceptor, hypothesis.changed, &self.control)? {
            self.wrong_edges.find_smallest(&self.target, hypothesis.acceptor)
        } else {
            self.separator.automata(hypothesis.acceptor, self.target.acceptor())
        })
    }

    fn restrict(&mut self, length: usize) -> Result<()> {
        *self = Self::new(LeveledDfa::from_dfa(&self.target, length)?.unrolled()).with_control(&self.control);
        Ok(())
    }
}

impl SmallestCounterexampleTeacher for AutomatonTeacher {}

impl AnyTeacher for AutomatonTeacher {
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

    fn target(&self) -> Option<&Dfa> {
        Some(&self.target)
    }
}
