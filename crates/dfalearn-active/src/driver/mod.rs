//! The one loop of active learning: refine the hypothesis, search for a counterexample, and handle interrupts.
//!
//! A [`Backend`] supplies what differs between a teacher of words and a system.

mod backend;
mod minorities;
mod stochastic;
mod system;
mod witness_search;
mod words;

use std::time::Instant;

use dfalearn_core::automaton::Output;
use dfalearn_core::{Control, Error, Guarantee, Learned, Model, Report, Result, StateId, Stop, Symbol, Word};
use dfalearn_sul::{AnyTeacher, StepCounter};

pub(crate) use backend::Backend;
use backend::{BoxedLearner, HypothesisRef, Scope};
pub(crate) use system::SystemBackend;
pub(crate) use words::WordBackend;

use crate::algorithm::Algorithm;
use crate::options::Learner;
use crate::oracle::{Cache, Counter, Flow, Interrupt, Store, Voting};

/// The state of one attempt. A restart replaces all of it but the oracle stack.
pub(crate) struct Driver<'a, B: Backend<'a>> {
    options: &'a Learner,
    /// The model to test, where nothing is learned.
    fixed_model: Option<&'a Model>,
    backend: B,
    algorithm: Algorithm,
    learner: Option<BoxedLearner<'a, B::Store>>,
    is_initialized: bool,
    /// The counterexamples so far. They are kept only if there is a cache, whose answers on them must be verified.
    counterexamples: Vec<Word>,
    counterexample_count: u64,
    equivalence_query_count: u64,
    /// The passed tests that only a killed run has asked.
    unverified_test_count: u64,
    started: Instant,
}

impl<'a, B: Backend<'a>> Driver<'a, B> {
    /// Builds the oracle stack on `teacher`. A system's resets and steps are added to `steps`.
    pub(crate) fn open(
        options: &'a Learner,
        fixed_model: Option<&'a Model>,
        teacher: &'a mut dyn AnyTeacher,
        steps: Option<&'a mut StepCounter>,
        control: &'a Control,
    ) -> Result<Self> {
        let (started, votes) = (Instant::now(), options.membership.votes()?);
        B::validate(options, teacher)?;
        let mut counter = Counter::new(teacher, steps, control);
        counter.retry_outputs = &options.retry_outputs;
        B::prepare(&mut counter, fixed_model)?;
        let oracle = Voting::new(Cache::open(counter, options.membership.cache.as_deref())?, votes);
        Ok(Self::new(options, fixed_model, B::new(options, fixed_model, oracle)?, started))
    }

    fn new(options: &'a Learner, fixed_model: Option<&'a Model>, backend: B, started: Instant) -> Self {
        let algorithm = if options.algorithm == Algorithm::Auto { B::DEFAULT_ALGORITHM } else { options.algorithm };
        let (learner, is_initialized, counterexamples, counterexample_count, equivalence_query_count) =
            Default::default();
        Driver {
            options,
            fixed_model,
            backend,
            algorithm,
            learner,
            is_initialized,
            counterexamples,
            counterexample_count,
            equivalence_query_count,
            unverified_test_count: 0,
            started,
        }
    }

    /// Learns the teacher's model. At a limit, that is the last hypothesis.
    pub(crate) fn learn(self) -> Result<Learned<Model>> {
        let (driver, guarantee) = self.run(Self::attempt_learning)?;
        let model = driver.backend.to_model(driver.hypothesis())?;
        driver.finish(model, guarantee)
    }

    /// Returns the learned `model` with its report.
    fn finish(&self, model: Model, guarantee: Guarantee) -> Result<Learned<Model>> {
        let mut report = self.create_report(self.algorithm.name(), guarantee, Some(&model));
        report.counterexamples = Some(self.counterexample_count);
        report.equivalence_queries = Some(self.equivalence_query_count);
        self.backend.assess_result(&model, &mut report)?;
        Ok(Learned { model, report })
    }

    /// Tests the fixed model, which is also given as `hypothesis`. Returns a word whose last output it has wrong.
    pub(crate) fn find_difference(self, hypothesis: HypothesisRef<'_, B::Store>) -> Result<(Option<Word>, Report)> {
        let (driver, (difference, guarantee)) = self.run(|driver| match driver.attempt_testing(hypothesis) {
            Ok(difference) => Ok((difference, Guarantee::Tested { tests: driver.backend.passed_count() })),
            Err(Interrupt::Stopped(stop)) => Ok((None, Guarantee::Incomplete(stop))),
            Err(interrupt) => Err(interrupt),
        })?;
        let report = driver.create_report("tests", guarantee, driver.fixed_model.filter(|_| difference.is_none()));
        Ok((difference, Report { last_change: None, ..report }))
    }

    /// Repeats `attempt` until it is not interrupted.
    fn run<T>(mut self, mut attempt: impl FnMut(&mut Self) -> Flow<T>) -> Result<(Self, T)> {
        loop {
            let outcome = attempt(&mut self);
            let flushed = self.backend.oracle().inner.flush();
            match outcome {
                Ok(value) => return flushed.map(|()| (self, value)),
                Err(Interrupt::Failed(error) | Interrupt::Random(error)) => return Err(error),
                Err(Interrupt::Stopped(stop)) => return Err(Error::Stopped(stop)),
                // A recreated learner finds most of its answers in the store, so it costs few steps.
                Err(Interrupt::Corrected(mapping)) => {
                    self.learner.take_if(|learner| !learner.apply_correction(self.backend.store(), &mapping));
                }
                Err(Interrupt::LearnerFull) => (self.algorithm, self.learner) = (Algorithm::Ttt, None),
                Err(Interrupt::Restart(cause)) => {
                    let mut oracle = self.backend.into_oracle();
                    oracle.inner.restart(cause)?;
                    let backend = B::new(self.options, self.fixed_model, oracle)?;
                    self = Self::new(self.options, self.fixed_model, backend, self.started);
                }
            }
            flushed?;
        }
    }

    fn initialize(&mut self) -> Flow<()> {
        if !self.is_initialized {
            self.backend.oracle().inner.spot_check()?;
            self.backend.initialize()?;
        }
        self.is_initialized = true;
        Ok(())
    }

    fn hypothesis(&self) -> HypothesisRef<'_, B::Store> {
        self.learner.as_ref().expect("an attempt creates the learner first").hypothesis()
    }

    fn attempt_testing(&mut self, hypothesis: HypothesisRef<'_, B::Store>) -> Flow<Option<Word>> {
        self.initialize()?;
        let difference = self.backend.run_tests(hypothesis)?;
        match &difference {
            Some(word) => {
                self.backend.oracle().inner.verify(vec![word.clone()])?;
                self.backend.record_counterexample(word)?;
            }
            None => self.backend.verify_result(hypothesis, Vec::new())?,
        }
        Ok(difference)
    }

    fn attempt_learning(&mut self) -> Flow<Guarantee> {
        let guarantee = match self.refine_until_equivalent() {
            Ok(()) => self.backend.teacher_guarantee().unwrap_or(Guarantee::Tested {
                tests: self.backend.passed_count().saturating_sub(self.unverified_test_count),
            }),
            Err(Interrupt::Stopped(stop)) if self.learner.is_some() => Guarantee::Incomplete(stop),
            Err(interrupt) => return Err(interrupt),
        };
        match self.backend.recheck_answers(guarantee) {
            Ok(()) | Err(Interrupt::Stopped(_)) => Ok(guarantee),
            Err(interrupt) => Err(interrupt),
        }
    }

    fn refine_until_equivalent(&mut self) -> Flow<()> {
        let initialized = self.initialize();
        // A system that has used up its steps yields a model whose transitions are all unknown.
        if self.learner.is_none() && matches!(initialized, Ok(()) | Err(Interrupt::Stopped(Stop::StepLimit(_)))) {
            self.learner = Some(self.backend.create_learner(self.algorithm)?);
        }
        initialized?;
        let mut counterexample: Option<Word> = None;
        while let Some(learner) = &mut self.learner {
            learner.refine(counterexample.as_ref().map(|word| &word[..]), self.backend.store())?;
            counterexample = self.find_counterexample()?;
            if counterexample.is_none() {
                break;
            }
        }
        let hypothesis = self.learner.as_ref().expect("it was just created").hypothesis();
        // Tests that the user has asked for are verified in full.
        if !self.options.membership.requests_tests() {
            self.unverified_test_count = self.backend.oracle().inner.drop_resumed_tests();
        }
        self.backend.verify_result(hypothesis, self.counterexamples.clone())
    }

    /// Returns a word whose last output the hypothesis has wrong, from the cheapest source that has one.
    fn find_counterexample(&mut self) -> Flow<Option<Word>> {
        let (Some(learner), backend) = (&mut self.learner, &mut self.backend) else { return Ok(None) };
        let has_teacher = backend.teacher_guarantee().is_some();
        let changed_edges = if has_teacher { learner.take_changed_edges() } else { None };
        let (hypothesis, mut found) = (learner.hypothesis(), None);
        if has_teacher {
            self.equivalence_query_count += 1;
            found = backend.query_equivalence(hypothesis, changed_edges.as_deref())?;
        }
        if found.is_none() {
            if let Some(word) = backend.find_inconsistency(hypothesis, Scope::Amortized)? {
                return Ok(Some(word));
            }
            if !has_teacher || self.options.membership.requests_tests() {
                found = backend.run_tests(hypothesis)?;
                self.equivalence_query_count += u64::from(!has_teacher);
            }
        }
        if found.is_none() {
            if let Some(word) = backend.find_inconsistency(hypothesis, Scope::Complete)? {
                return Ok(Some(word));
            }
            found = find_inconsistency_in_cache(backend, hypothesis)?;
        }
        if let Some(word) = &found {
            backend.record_counterexample(word)?;
            self.counterexample_count += 1;
            self.counterexamples.extend(self.options.membership.cache.is_some().then(|| word.clone()));
        }
        Ok(found)
    }

    /// Creates the report, which states the bound of the complete suite if `passed_model` has passed that.
    fn create_report(&self, algorithm: &'static str, guarantee: Guarantee, passed_model: Option<&Model>) -> Report {
        let mut report = Report::new(algorithm, guarantee, self.started);
        self.backend.add_to_report(&mut report);
        if let (Some(model), Some(extra_states)) = (passed_model, self.options.membership.extra_states)
            && !matches!(guarantee, Guarantee::Incomplete(_))
        {
            report.prove_up_to(model.state_count().saturating_add(extra_states), B::TEACHER_NOUN);
        }
        report
    }
}

/// Returns a word from the cache file that this run has not needed, and whose last output `hypothesis` has wrong.
fn find_inconsistency_in_cache<'a, B: Backend<'a>>(
    backend: &mut B,
    hypothesis: HypothesisRef<'_, B::Store>,
) -> Flow<Option<Word>> {
    let find_wrong_prefix = |(word, cached): (Word, Vec<Symbol>)| {
        let predicted =
            hypothesis.run(StateId::INITIAL, &word).enumerate().skip(word.len().saturating_sub(cached.len()));
        let mut pairs = predicted.zip(&cached[cached.len().saturating_sub(word.len())..]);
        let ((index, output), _) = pairs.find(|((_, output), cached)| output.symbol() != Some(**cached))?;
        Some((Word::from(&word[..=index]), output))
    };
    let mut suspects = Vec::from_iter(backend.oracle().inner.list_answers().filter_map(find_wrong_prefix));
    suspects.sort_by_key(|(word, _)| word.len());
    for (word, predicted) in suspects {
        if backend.store().ask_output(&[&word])? != predicted {
            return Ok(Some(word));
        }
    }
    Ok(None)
}
