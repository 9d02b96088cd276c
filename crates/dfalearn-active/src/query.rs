//! The entry points of learning, which select an algorithm by the options and by what the teacher answers.

use dfalearn_core::automaton::LeveledDfa;
use dfalearn_core::{Control, Error, Learned, Mealy, Model, ModelKind, Result};
use dfalearn_sul::{AnyTeacher, PredicateTeacher, SmallestCounterexampleTeacher, StepCounter, attach_findings};

use crate::algorithm::Algorithm;
use crate::driver::{Driver, SystemBackend, WordBackend};
use crate::error::QueryError;
use crate::learner::redirect::{Method, Redirect, Trace};
use crate::options::{Learner, reject_options};

/// The result of [`Learner::query`].
#[derive(Clone, Debug)]
pub enum Queried {
    /// A model of the kind that the teacher has.
    Model(Learned<Model>),
    /// The words of one length.
    Leveled(Learned<LeveledDfa>),
}

impl Learner {
    /// Does what `dfalearn query` does: learns the teacher's model, or its words of one `length`. The report, or the
    /// error, includes the teacher's [findings](AnyTeacher::add_findings).
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if an option does not apply to the teacher or the algorithm, or if the cache cannot be used.
    /// [`Error::Teacher`] if the teacher fails or contradicts itself. [`Error::Stopped`] if a limit is reached before
    /// there is a hypothesis.
    pub fn query(
        &self,
        teacher: &mut dyn AnyTeacher,
        length: Option<usize>,
        control: &Control,
        trace: Option<Trace<'_>>,
    ) -> Result<Queried> {
        let outcome = if teacher.system().is_some() {
            let options = [("length", length.is_some()), ("trace", trace.is_some())];
            reject_options(options, |name| QueryError::OptionNeedsSmallest { name })?;
            self.learn_system(teacher, control).map(Queried::Model)
        } else if let Some(length) = length {
            self.learn_leveled(length, teacher, control, trace).map(Queried::Leveled)
        } else {
            let learned = self.learn_traced(teacher, control, trace);
            learned.map(|Learned { model, report }| Queried::Model(Learned { model: model.into(), report }))
        };
        let mut queried = outcome.map_err(|error| attach_findings(error, teacher))?;
        let (Queried::Model(Learned { report, .. }) | Queried::Leveled(Learned { report, .. })) = &mut queried;
        teacher.add_findings(report);
        Ok(queried)
    }

    /// Learns a system with state: as a Mealy machine or, if a reset gives an output, as a Moore machine. The machine of
    /// an unreliable system has its [observations](dfalearn_core::Machine::observations). A random system gives a
    /// stochastic Mealy machine, unless [`Self::kind`] names another kind.
    ///
    /// ```
    /// # mod dfalearn { pub use {dfalearn_core::*, dfalearn_active as active, dfalearn_sul as teacher}; }
    /// use dfalearn::{Alphabet, Control, active::Learner, teacher::ClosureSystem};
    ///
    /// let mut lock = ClosureSystem::new(Alphabet::new(["right", "wrong"])?, || Ok(0), |failures, pin| {
    ///     *failures = if pin == "right" && *failures < 3 { 0 } else { 3.min(*failures + 1) };
    ///     Ok(if *failures == 0 { "open" } else { "refused" })
    /// });
    /// let learned = Learner::default().learn_system(&mut lock, &Control::new())?;
    /// assert_eq!(learned.model.state_count(), 4);
    /// # Ok::<(), dfalearn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`Self::query`].
    pub fn learn_system(&self, teacher: &mut dyn AnyTeacher, control: &Control) -> Result<Learned<Model>> {
        let mut steps = StepCounter::with_limit(self.get_step_limit(teacher));
        self.validate_system_kind()?;
        let Learned { model, report } =
            Driver::<SystemBackend<'_>>::open(self, None, teacher, Some(&mut steps), control)?.learn_any_kind()?;
        let kind = self.kind.unwrap_or(model.kind());
        Ok(Learned { model: model.into_kind(kind)?, report })
    }

    /// As [`Self::learn_system`], and always as a Mealy machine.
    ///
    /// # Errors
    ///
    /// As for [`Self::query`].
    pub fn learn_mealy(&self, teacher: &mut dyn AnyTeacher, control: &Control) -> Result<Learned<Mealy>> {
        let learner = Learner { kind: Some(ModelKind::Mealy), ..self.clone() };
        let Learned { model, report } = learner.learn_system(teacher, control)?;
        Ok(Learned { model: model.try_into()?, report })
    }

    /// Learns the minimal DFA of the teacher's language.
    ///
    /// # Errors
    ///
    /// As for [`Self::query`].
    pub fn learn(&self, teacher: &mut dyn AnyTeacher, control: &Control) -> Result<Learned> {
        self.learn_traced(teacher, control, None)
    }

    /// As [`Self::learn`], and passes each round of a learner from smallest counterexamples to `trace`.
    ///
    /// # Errors
    ///
    /// As for [`Self::query`].
    pub fn learn_traced(
        &self,
        teacher: &mut dyn AnyTeacher,
        control: &Control,
        trace: Option<Trace<'_>>,
    ) -> Result<Learned> {
        self.reject_system_options()?;
        let prefers_membership =
            teacher.smallest().is_none() || (teacher.membership().is_some() && self.membership.is_any_set());
        let method = match self.algorithm {
            Algorithm::Lstar | Algorithm::Ttt => None,
            Algorithm::Auto if prefers_membership && self.max_length.is_none() => None,
            Algorithm::Auto | Algorithm::RedirectTree => Some(Method::Tree),
            Algorithm::Redirect => Some(Method::Published),
            Algorithm::Lsharp => return Err(Error::input(QueryError::AlgorithmNeedsSystem)),
            Algorithm::LeveledRedirect => return Err(Error::input(QueryError::AlgorithmNeedsLength)),
        };
        if let Some(method) = method {
            let redirect = self.create_redirect(method, teacher)?;
            return with_smallest(teacher, self.max_length, control, |teacher| {
                redirect.learn_traced(teacher, control, trace)
            });
        }
        let options = [("trace", trace.is_some()), ("max_length", self.max_length.is_some())];
        reject_options(options, |name| QueryError::OptionNeedsSmallest { name })?;
        let Learned { model, report } = Driver::<WordBackend<'_>>::open(self, None, teacher, None, control)?.learn()?;
        Ok(Learned { model: model.try_into()?, report })
    }

    /// Learns the minimal leveled DFA of the teacher's words of this `length`. A teacher that answers only
    /// membership queries is asked about all of them.
    ///
    /// # Errors
    ///
    /// As for [`Self::query`].
    pub fn learn_leveled(
        &self,
        length: usize,
        teacher: &mut dyn AnyTeacher,
        control: &Control,
        trace: Option<Trace<'_>>,
    ) -> Result<Learned<LeveledDfa>> {
        self.reject_system_options()?;
        let method = Method::on_levels(self.algorithm);
        let method = method
            .ok_or_else(|| Error::input(QueryError::AlgorithmTakesNoLength { algorithm: self.algorithm.name() }))?;
        let redirect = self.create_redirect(method, teacher)?;
        let max_length = self.max_length.or(teacher.smallest().is_none().then_some(length));
        with_smallest(teacher, max_length, control, |teacher| redirect.learn_leveled(length, teacher, control, trace))
    }

    fn create_redirect(&self, method: Method, teacher: &dyn AnyTeacher) -> Result<Redirect> {
        reject_options(self.membership.list_options(), |name| QueryError::OptionNeedsMembership { name })?;
        Ok(Redirect { method, max_states: self.get_state_limit(teacher), max_queries: self.max_queries })
    }
}

/// Calls `learn` with a teacher of smallest counterexamples: by enumeration up to `max_length`, or else `teacher`.
fn with_smallest<M>(
    teacher: &mut dyn AnyTeacher,
    max_length: Option<usize>,
    control: &Control,
    learn: impl FnOnce(&mut dyn SmallestCounterexampleTeacher) -> Result<Learned<M>>,
) -> Result<Learned<M>> {
    let Some(length) = max_length else {
        return learn(teacher.smallest().ok_or_else(|| Error::input(QueryError::NoSmallestCounterexamples))?);
    };
    let teacher = teacher.membership().ok_or_else(|| Error::input(QueryError::CannotEnumerate))?;
    let alphabet = teacher.alphabet().clone();
    let mut enumeration = PredicateTeacher::new(alphabet, length, control, |word| teacher.accepts(word))?;
    let mut learned = learn(&mut enumeration)?;
    learned.report.membership_queries = Some(enumeration.calls());
    Ok(learned)
}
