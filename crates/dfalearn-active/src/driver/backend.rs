//! The operations of the driver that depend on the kind of teacher.

use dfalearn_core::automaton::{Edge, MachineRef};
use dfalearn_core::{Guarantee, Model, Report, Result, Symbol, Word};
use dfalearn_sul::AnyTeacher;

use crate::algorithm::Algorithm;
use crate::learner::ActiveLearner;
use crate::options::Learner;
use crate::oracle::{Counter, Flow, OracleStack, Store};

pub(crate) type BoxedLearner<'a, S> = Box<dyn ActiveLearner<S> + 'a>;

pub(crate) type HypothesisRef<'h, S> = MachineRef<'h, <S as Store>::Kind>;

/// How many of the stored answers are compared with a hypothesis.
#[derive(Clone, Copy)]
pub(crate) enum Scope {
    /// A number proportional to the queries since the last search, which keeps the total time linear.
    Amortized,
    Complete,
}

/// Owns the store and the tester of one attempt.
pub(crate) trait Backend<'a>: Sized {
    type Store: Store;

    const DEFAULT_ALGORITHM: Algorithm;

    /// What notes call the teacher.
    const TEACHER_NOUN: &'static str;

    /// Fails if `options` do not apply to this kind of teacher, or if `teacher` is of another kind.
    fn validate(options: &Learner, teacher: &mut dyn AnyTeacher) -> Result<()>;

    /// Runs once, before the cache is opened.
    fn prepare(_counter: &mut Counter<'_>, _fixed_model: Option<&Model>) -> Result<()> {
        Ok(())
    }

    fn new(options: &'a Learner, fixed_model: Option<&'a Model>, oracle: OracleStack<'a>) -> Result<Self>;

    fn into_oracle(self) -> OracleStack<'a>;

    fn oracle(&mut self) -> &mut OracleStack<'a>;

    fn store(&mut self) -> &mut Self::Store;

    /// Asks the queries that precede learning.
    fn initialize(&mut self) -> Flow<()>;

    fn create_learner(&mut self, algorithm: Algorithm) -> Flow<BoxedLearner<'a, Self::Store>>;

    /// What the teacher's "no counterexample" establishes, if it answers equivalence queries.
    fn teacher_guarantee(&self) -> Option<Guarantee>;

    /// Returns the teacher's counterexample. See [`Hypothesis::changed`](dfalearn_sul::Hypothesis::changed).
    fn query_equivalence(
        &mut self,
        hypothesis: HypothesisRef<'_, Self::Store>,
        changed: Option<&[Edge]>,
    ) -> Flow<Option<Word>>;

    /// Returns a stored word whose last output `hypothesis` has wrong.
    fn find_inconsistency(&mut self, hypothesis: HypothesisRef<'_, Self::Store>, scope: Scope) -> Flow<Option<Word>>;

    /// Runs every test that the options call for, and returns the first that fails.
    fn run_tests(&mut self, hypothesis: HypothesisRef<'_, Self::Store>) -> Flow<Option<Word>>;

    /// The number of distinct tests that the last hypothesis has passed.
    fn passed_count(&self) -> u64;

    fn record_counterexample(&mut self, _word: &[Symbol]) -> Flow<()> {
        Ok(())
    }

    /// Ensures that the guarantee of the final `hypothesis`, and its `counterexamples`, rest on live answers.
    fn verify_result(&mut self, hypothesis: HypothesisRef<'_, Self::Store>, counterexamples: Vec<Word>) -> Flow<()>;

    /// Asks some words again once learning has ended, to detect noise.
    fn recheck_answers(&mut self, _guarantee: Guarantee) -> Flow<()> {
        Ok(())
    }

    /// Returns the minimal model of `hypothesis`.
    fn to_model(&self, hypothesis: HypothesisRef<'_, Self::Store>) -> Result<Model>;

    /// Adds the query counts to `report`.
    fn add_to_report(&self, report: &mut Report);

    /// Adds notes on what the guarantee of a learned `model` leaves open. Fails if nothing was learned.
    fn assess_result(&self, model: &Model, report: &mut Report) -> Result<()>;
}
