//! Learning from smallest counterexamples.

pub(crate) mod compact;
mod diagram;
mod forest;
mod learner_state;
mod leveled;
mod published;
mod round;
mod tree;

use std::time::Instant;

pub use diagram::NerodeDiagram;
use learner_state::{LearnerState, Lengths};
pub use round::{Action, Round, Test, Trace};

use crate::algorithm::Algorithm;
use crate::note::QueryNote;
use dfalearn_core::automaton::LeveledDfa;
use dfalearn_core::{Control, Error, Guarantee, Learned, Report, Result, StateId, Stop};
use dfalearn_sul::SmallestCounterexampleTeacher;

/// How the right target of a blamed edge is found. Both ways give the same diagram.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Method {
    /// `redirect-tree`, which never asks what earlier answers imply.
    #[default]
    Tree,
    /// REDIRECT, or on levels LEVELED-REDIRECT, as Birkendorf, Böker and Simon published them.
    Published,
}

impl Method {
    /// What `algorithm` does with words of one length, if it takes a length.
    pub fn on_levels(algorithm: Algorithm) -> Option<Method> {
        match algorithm {
            Algorithm::Auto | Algorithm::RedirectTree => Some(Method::Tree),
            Algorithm::LeveledRedirect => Some(Method::Published),
            Algorithm::Redirect | Algorithm::Lstar | Algorithm::Ttt | Algorithm::Lsharp => None,
        }
    }

    /// Its name in a report.
    pub fn name(self, leveled: bool) -> &'static str {
        match self {
            Method::Tree => Algorithm::RedirectTree.name(),
            Method::Published if leveled => Algorithm::LeveledRedirect.name(),
            Method::Published => Algorithm::Redirect.name(),
        }
    }
}

/// The learners that take smallest counterexamples.
///
/// One that is stopped returns its last hypothesis, as [`Guarantee::Incomplete`].
///
/// ```
/// # mod dfalearn { pub use {dfalearn_core::*, dfalearn_active as active, dfalearn_sul as teacher}; }
/// use dfalearn::active::{Method, Redirect};
/// use dfalearn::{Control, teacher::AutomatonTeacher};
///
/// let target = dfalearn::generate::divisible(257)?;
/// let count = |method| -> dfalearn::Result<_> {
///     let learner = Redirect { method, ..Redirect::default() };
///     Ok(learner.learn(&mut AutomatonTeacher::new(&target), &Control::new())?.report.counterexamples)
/// };
/// assert!(count(Method::Tree)? < Some(1_000) && count(Method::Published)? > Some(50_000));
/// # Ok::<(), dfalearn::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Redirect {
    /// Which learner.
    pub method: Method,
    /// Stop rather than pass this many states.
    pub max_states: Option<usize>,
    /// Stop rather than pass this many queries.
    pub max_queries: Option<u64>,
}

impl Redirect {
    /// Learns the minimal DFA of the teacher's language.
    ///
    /// # Errors
    ///
    /// [`Error::Teacher`] if the teacher fails, or if a counterexample was not the smallest.
    pub fn learn(&self, teacher: &mut dyn SmallestCounterexampleTeacher, control: &Control) -> Result<Learned> {
        self.learn_traced(teacher, control, None)
    }

    /// As [`Self::learn`], and shows each round to `trace`.
    ///
    /// # Errors
    ///
    /// As for [`Self::learn`].
    pub fn learn_traced(
        &self,
        teacher: &mut dyn SmallestCounterexampleTeacher,
        control: &Control,
        trace: Option<Trace<'_>>,
    ) -> Result<Learned> {
        let Learned { model, report } = self.run(None, teacher, control, trace)?;
        // A finished diagram is minimal already, and needs only its numbering.
        let stopped = matches!(report.guarantee, Guarantee::Incomplete(_));
        let model = if stopped { model.to_dfa().minimize() } else { model.to_dfa().starting_at(StateId::INITIAL) };
        Ok(Learned { model, report })
    }

    /// Learns the minimal leveled DFA of the teacher's words of this length.
    ///
    /// # Errors
    ///
    /// As for [`Self::learn`], and [`Error::Input`] if `length` exceeds the limits.
    pub fn learn_leveled(
        &self,
        length: usize,
        teacher: &mut dyn SmallestCounterexampleTeacher,
        control: &Control,
        trace: Option<Trace<'_>>,
    ) -> Result<Learned<LeveledDfa>> {
        teacher.restrict(length)?;
        let Learned { model, mut report } = self.run(Some(length), teacher, control, trace)?;
        let model = LeveledDfa::from_dfa(&model.to_dfa(), length)?;
        let accepted_words = model.count_words().to_string();
        report.leveled =
            Some(dfalearn_core::LeveledFigures { length, accepted_words, leveled_states: model.state_count() });
        Ok(Learned { model, report })
    }

    fn run(
        &self,
        length: Option<usize>,
        teacher: &mut dyn SmallestCounterexampleTeacher,
        control: &Control,
        trace: Option<Trace<'_>>,
    ) -> Result<Learned<NerodeDiagram>> {
        let started = Instant::now();
        if let Some(limit) = self.max_states.filter(|&limit| limit <= length.unwrap_or(0)) {
            return Err(Error::Stopped(Stop::StateLimit(limit)));
        }
        let mut learner = LearnerState::new(self.max_states, self.max_queries, length, teacher, control, trace)?;
        let outcome = learner.initialize().and_then(|first| match (first, self.method, learner.lengths) {
            (None, ..) => Ok(()),
            (Some(first), Method::Tree, _) => tree::learn(&mut learner, first),
            (Some(first), Method::Published, Lengths::Exactly(_)) => leveled::learn(&mut learner, first),
            (Some(first), Method::Published, _) => published::learn(&mut learner, first),
        });
        let LearnerState { diagram, lengths, queries, counterexamples, ended_on_longer_word, .. } = learner;
        let guarantee = match outcome {
            Ok(()) if ended_on_longer_word => Guarantee::Equivalent,
            Ok(()) => teacher.guarantee(),
            Err(Error::Stopped(stop)) => Guarantee::Incomplete(stop),
            Err(error) => return Err(error),
        };
        let mut report = Report::new(self.method.name(matches!(lengths, Lengths::Exactly(_))), guarantee, started);
        (report.counterexamples, report.equivalence_queries) = (Some(counterexamples), Some(queries));
        if let Some(length) = length.filter(|_| ended_on_longer_word || matches!(lengths, Lengths::UpTo(_))) {
            report.add_note(QueryNote::OtherLengths { length });
        }
        if let Guarantee::Incomplete(Stop::StateLimit(_) | Stop::QueryLimit(_)) = guarantee {
            report.add_note(if length.is_some() {
                QueryNote::LastHypothesis
            } else {
                QueryNote::LastHypothesisOfLanguage
            });
        }
        Ok(Learned { model: diagram, report })
    }
}
