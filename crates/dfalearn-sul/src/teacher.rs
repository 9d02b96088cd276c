//! The traits by which a learner queries a teacher.

use dfalearn_core::automaton::{Acceptor, Edge};
use dfalearn_core::message::Message;
use dfalearn_core::{Alphabet, Dfa, Error, Guarantee, Model, Report, Result, Symbol, Word};

use crate::base::Teacher;
use crate::error::TeacherError;
use crate::system::System;

/// A learner's current automaton, borrowed for one query.
#[derive(Clone, Copy, Debug)]
pub struct Hypothesis<'a> {
    /// The symbols, which are the teacher's.
    pub alphabet: &'a Alphabet,
    /// The transitions and acceptance. It need not be minimal.
    pub acceptor: Acceptor<'a>,
    /// The edges that were redirected since this learner's last query, when nothing else has changed
    /// but that states were added. With `None`, anything may have changed.
    pub changed: Option<&'a [Edge]>,
}

impl<'a> Hypothesis<'a> {
    /// Borrows `dfa` as a hypothesis.
    pub fn of(dfa: &'a Dfa) -> Self {
        Hypothesis { alphabet: dfa.alphabet(), acceptor: dfa.acceptor(), changed: None }
    }

    /// Returns an owned copy.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the table does not match the alphabet.
    pub fn to_dfa(&self) -> Result<Dfa> {
        Dfa::new(self.alphabet.clone(), self.acceptor.table.clone(), self.acceptor.outputs.to_vec())
    }
}

/// Answers membership queries.
pub trait MembershipTeacher: Teacher {
    /// Returns true if `word` is in the language.
    ///
    /// # Errors
    ///
    /// [`Error::Teacher`] if the teacher fails.
    fn accepts(&mut self, word: &[Symbol]) -> Result<bool>;

    /// Passes the index and the answer of each of `words` to `on_answer` as soon as it is known, in any order.
    /// A teacher that can process several words in parallel overrides this.
    ///
    /// # Errors
    ///
    /// The first error of the teacher or of `on_answer`.
    fn accepts_each(
        &mut self,
        words: &[&[Symbol]],
        on_answer: &mut dyn FnMut(usize, bool) -> Result<()>,
    ) -> Result<()> {
        words.iter().enumerate().try_for_each(|(index, word)| on_answer(index, self.accepts(word)?))
    }
}

/// Answers equivalence queries, with any counterexample.
pub trait EquivalenceTeacher: Teacher {
    /// Returns a word on which `hypothesis` is wrong, or `None` if the teacher knows of none.
    ///
    /// # Errors
    ///
    /// [`Error::Teacher`] if the teacher fails.
    fn counterexample(&mut self, hypothesis: &Hypothesis<'_>) -> Result<Option<Word>>;

    /// What the absence of a counterexample establishes.
    fn guarantee(&self) -> Guarantee {
        Guarantee::Equivalent
    }

    /// Permanently restricts the language to its words of `length`. A leveled learner calls this first, and also
    /// works with a teacher that ignores it.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the teacher cannot answer for `length`.
    fn restrict(&mut self, _length: usize) -> Result<()> {
        Ok(())
    }
}

/// Promises that every counterexample is the smallest: shortest, then first in the alphabet's order.
pub trait SmallestCounterexampleTeacher: EquivalenceTeacher {}

/// A teacher whose kinds of query are known only at run time. It has a cast to the trait of each.
pub trait AnyTeacher: Teacher {
    /// Itself, if it answers membership queries.
    fn membership(&mut self) -> Option<&mut dyn MembershipTeacher> {
        None
    }

    /// Itself, if it gives counterexamples.
    fn equivalence(&mut self) -> Option<&mut dyn EquivalenceTeacher> {
        None
    }

    /// Itself, if it gives the smallest counterexamples. It then has [`Self::equivalence`] too.
    fn smallest(&mut self) -> Option<&mut dyn SmallestCounterexampleTeacher> {
        None
    }

    /// Itself, if it is a system with state.
    fn system(&mut self) -> Option<&mut dyn System> {
        None
    }

    /// Whether learning is certain to terminate, so that it needs no limit by default.
    fn is_finite(&self) -> bool {
        false
    }

    /// The automaton that it answers from, if it has one.
    fn target(&self) -> Option<&Dfa> {
        None
    }

    /// The machine that a system runs, if a learner may take counterexamples from it.
    fn target_machine(&self) -> Option<&Model> {
        None
    }

    /// Adds its findings, such as the words that crashed it, to `report`.
    fn add_findings(&self, _report: &mut Report) {}

    /// Text that identifies this teacher, whose fingerprint ties a cache file to it.
    fn identity(&self) -> Option<String> {
        None
    }
}

/// Appends the [findings](AnyTeacher::add_findings) of `teacher` to `error`, since they often show its cause.
pub fn attach_findings(mut error: Error, teacher: &dyn AnyTeacher) -> Error {
    if let Error::Input { message: cause, .. } | Error::Teacher { reason: cause, .. } = &mut error {
        for context in collect_findings(teacher) {
            *cause = TeacherError::WithContext { cause: cause.clone(), context }.into();
        }
    }
    error
}

pub(crate) fn collect_findings(teacher: &dyn AnyTeacher) -> Vec<Message> {
    let mut report = Report::new("", Guarantee::Consistent, std::time::Instant::now());
    teacher.add_findings(&mut report);
    report.notes
}
