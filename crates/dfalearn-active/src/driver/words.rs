//! The backend for a teacher that accepts or rejects words.

use dfalearn_core::automaton::{Acceptance, Acceptor, Edge};
use dfalearn_core::{Dfa, Error, Guarantee, Model, Report, Result, StateId, Stop, Symbol, Word};
use dfalearn_sul::{AnyTeacher, Hypothesis};

use super::backend::{Backend, BoxedLearner, Scope};
use crate::algorithm::Algorithm;
use crate::equivalence::{KnownTarget, Tester, WordSubject};
use crate::error::{AnswerError, QueryError};
use crate::learner::{Guessing, Refinement};
use crate::note::QueryNote;
use crate::options::{Learner, MembershipOptions};
use crate::oracle::{Flow, OracleStack, Store, WordStore};

/// An amortized search compares at most this many stored words with a hypothesis,
const MAX_SEARCHED_WORDS: u64 = 30_000;

/// and at most this many for each query since the last search.
const SEARCHED_WORDS_PER_QUERY: u64 = 30;

pub(crate) struct WordBackend<'a> {
    options: &'a Learner,
    store: WordStore<'a>,
    tester: Tester,
    /// The user's labelled words, sorted.
    examples: Vec<(Word, bool)>,
    known_target: Option<KnownTarget<Acceptance>>,
    teacher_guarantee: Option<Guarantee>,
    is_fixed_model: bool,
    passed_count: u64,
    query_count_at_last_search: u64,
}

impl WordBackend<'_> {
    fn to_dfa(&self, acceptor: Acceptor<'_>) -> Result<Dfa> {
        Hypothesis { alphabet: &self.store.oracle.counter().alphabet, acceptor, changed: None }.to_dfa()
    }
}

impl<'a> Backend<'a> for WordBackend<'a> {
    type Store = WordStore<'a>;
    const DEFAULT_ALGORITHM: Algorithm = Algorithm::Ttt;
    const TEACHER_NOUN: &'static str = "language";

    fn validate(options: &Learner, teacher: &mut dyn AnyTeacher) -> Result<()> {
        options.reject_system_options()?;
        teacher.membership().map(drop).ok_or_else(|| Error::input(QueryError::NoMembership))
    }

    fn new(options: &'a Learner, fixed_model: Option<&'a Model>, mut oracle: OracleStack<'a>) -> Result<Self> {
        let counter = &mut oracle.inner.counter;
        let examples = options.membership.encode_examples(&counter.alphabet)?;
        let accepted = examples.iter().filter(|(_, label)| *label).map(|(word, _)| word.clone()).collect();
        let teacher_guarantee = counter.teacher.equivalence().map(|teacher| teacher.guarantee());
        let default_limit = if teacher_guarantee.is_none() { MembershipOptions::DEFAULT_MAX_QUERIES } else { u64::MAX };
        Ok(WordBackend {
            options,
            tester: Tester::for_words(&options.membership, &counter.alphabet, accepted)?,
            known_target: counter.teacher.target().map(KnownTarget::new),
            store: WordStore::new(oracle, options.max_queries.unwrap_or(default_limit)),
            examples,
            teacher_guarantee,
            is_fixed_model: fixed_model.is_some(),
            passed_count: 0,
            query_count_at_last_search: 0,
        })
    }

    fn into_oracle(self) -> OracleStack<'a> {
        self.store.oracle
    }

    fn oracle(&mut self) -> &mut OracleStack<'a> {
        &mut self.store.oracle
    }

    fn store(&mut self) -> &mut WordStore<'a> {
        &mut self.store
    }

    fn initialize(&mut self) -> Flow<()> {
        self.store.confirm_examples(&self.examples)
    }

    fn create_learner(&mut self, algorithm: Algorithm) -> Flow<BoxedLearner<'a, WordStore<'a>>> {
        let (initial_output, is_tested) = (self.store.ask_output(&[])?, self.teacher_guarantee.is_none());
        let counter = self.store.oracle.counter();
        let longest_example = self.examples.iter().map(|(word, _)| word.len()).max().unwrap_or(0);
        let bounds = self.options.get_bounds(counter.teacher, is_tested, longest_example);
        let guessing = if is_tested { Guessing::Early } else { Guessing::Late };
        Ok(Box::new(Refinement::new(algorithm, counter.alphabet.len(), initial_output, bounds, guessing)))
    }

    fn teacher_guarantee(&self) -> Option<Guarantee> {
        self.teacher_guarantee
    }

    fn query_equivalence(&mut self, acceptor: Acceptor<'_>, changed: Option<&[Edge]>) -> Flow<Option<Word>> {
        let found = match &mut self.known_target {
            Some(target) => target.find_counterexample(acceptor, changed),
            None => {
                let alphabet = &self.store.oracle.counter().alphabet.clone();
                self.store.oracle.inner.query_equivalence(&Hypothesis { alphabet, acceptor, changed })?
            }
        };
        let Some(word) = found else { return Ok(None) };
        if word.iter().any(|symbol| symbol.index() >= acceptor.table.symbol_count()) {
            return Err(Error::teacher("an equivalence query", AnswerError::SymbolOutsideAlphabet).into());
        }
        self.store.insert_label(&word, !acceptor.accepts_from(StateId::INITIAL, &word)).map(|()| Some(word))
    }

    fn find_inconsistency(&mut self, hypothesis: Acceptor<'_>, scope: Scope) -> Flow<Option<Word>> {
        let Scope::Amortized = scope else { return self.store.find_inconsistency(hypothesis, usize::MAX) };
        let query_count = self.store.query_count;
        let new_queries = query_count - std::mem::replace(&mut self.query_count_at_last_search, query_count);
        self.store
            .find_inconsistency(hypothesis, MAX_SEARCHED_WORDS.min(SEARCHED_WORDS_PER_QUERY * new_queries) as usize)
    }

    fn run_tests(&mut self, hypothesis: Acceptor<'_>) -> Flow<Option<Word>> {
        let (dfa, options) = (self.to_dfa(hypothesis)?, &self.options.membership);
        if let Some((word, _)) =
            self.examples.iter().find(|(word, label)| self.is_fixed_model && dfa.accepts(word) != *label)
        {
            return Ok(Some(word.clone()));
        }
        self.store.oracle.inner.clear_passed_tests();
        let minimal = (self.tester.has_hints() || options.extra_states.is_some()).then(|| dfa.minimize().into());
        let mut subject = WordSubject::new(&mut self.store, &dfa);
        let found = self.tester.run_all(minimal.as_ref(), options.extra_states, &mut subject, |tester, subject| {
            tester.test_words(&dfa, options.tests, subject)
        })?;
        self.passed_count = subject.passed_ids.len() as u64;
        Ok(found)
    }

    fn passed_count(&self) -> u64 {
        self.passed_count
    }

    fn record_counterexample(&mut self, word: &[Symbol]) -> Flow<()> {
        self.store.record_counterexample(word)
    }

    fn verify_result(&mut self, _: Acceptor<'_>, mut words: Vec<Word>) -> Flow<()> {
        words.extend(self.examples.iter().map(|(word, _)| word.clone()));
        self.store.oracle.inner.verify_evidence(words)
    }

    /// A noisy teacher drives the learner to a limit, so more words are rechecked there.
    fn recheck_answers(&mut self, guarantee: Guarantee) -> Flow<()> {
        self.store.oracle.counter().control.check()?;
        self.store.recheck_sample(if matches!(guarantee, Guarantee::Incomplete(_)) { 20 } else { 3 })
    }

    fn to_model(&self, hypothesis: Acceptor<'_>) -> Result<Model> {
        Ok(self.to_dfa(hypothesis)?.minimize().into())
    }

    fn add_to_report(&self, report: &mut Report) {
        self.store.add_to_report(report);
        self.store.oracle.inner.add_to_report(report);
    }

    fn assess_result(&self, model: &Model, report: &mut Report) -> Result<()> {
        let is_cancelled = report.guarantee == Guarantee::Incomplete(Stop::Cancelled);
        if self.teacher_guarantee.is_none() && !self.store.has_accepted_word() && !is_cancelled {
            return Err(Error::input(QueryError::NoAcceptedWord { query_count: self.store.query_count }));
        }
        let state_count = model.state_count();
        match (report.guarantee, report.exact_up_to_states) {
            (Guarantee::Incomplete(Stop::StateLimit(_) | Stop::QueryLimit(_)), _) => {
                let depth = model.machine().table().shortest_paths(StateId::INITIAL).depth();
                report.add_note(QueryNote::LanguageMayNotBeRegular { state_count, depth });
            }
            (Guarantee::Tested { .. }, None) if state_count == 1 => report.add_note(QueryNote::AllWordsAccepted),
            (Guarantee::Tested { .. }, None) => report.add_note(QueryNote::WordTestsAreNoProof),
            _ => {}
        }
        Ok(())
    }
}
