//! The store for a teacher of words. Learners and tests query through it, so that no word is asked twice.

use dfalearn_core::automaton::{Acceptance, Acceptor};
use dfalearn_core::{Dfa, Error, Report, StateId, Stop, Symbol, Word, limits};

use super::interface::{Answer, Flow, Interrupt, Oracle, Store};
use super::voting::OracleStack;
use super::word_set::{Batch, WordSet};
use crate::error::AnswerError;

/// After the first few counterexamples, one is rechecked for this many queries.
const QUERIES_PER_RECHECK: u64 = 2000;
const INITIAL_RECHECKS: u64 = 2;

pub(crate) struct WordStore<'a> {
    pub(crate) oracle: OracleStack<'a>,
    pub(crate) max_queries: u64,
    /// The number of distinct words asked.
    pub(crate) query_count: u64,
    words: WordSet,
    /// The label of each of `words`. It is missing only where a query was stopped.
    labels: Vec<Option<bool>>,
    /// The ids of the words in the last batch.
    batch_ids: Vec<usize>,
    /// The indexes in the last batch of the words that were new.
    new_indexes: Vec<usize>,
    counterexample_ids: Vec<usize>,
    rechecked_ids: Vec<usize>,
    /// The words that failed in the last batch of tests, longest first.
    failed_ids: Vec<usize>,
    /// Where the search for an inconsistent label continues.
    cursor: usize,
    split_count: u64,
}

impl<'a> WordStore<'a> {
    pub(crate) fn new(oracle: OracleStack<'a>, max_queries: u64) -> Self {
        let (query_count, words, labels, batch_ids, new_indexes, cursor, split_count) = Default::default();
        let (counterexample_ids, rechecked_ids, failed_ids) = Default::default();
        WordStore {
            oracle,
            max_queries,
            query_count,
            words,
            labels,
            batch_ids,
            new_indexes,
            counterexample_ids,
            rechecked_ids,
            failed_ids,
            cursor,
            split_count,
        }
    }

    /// Puts `word` to the oracle, whether or not it is stored.
    fn ask_again(&mut self, word: &[Symbol]) -> Flow<bool> {
        let mut is_accepted = false;
        self.oracle.query(&[word], |_, outputs| {
            is_accepted = outputs[0].index() == 1;
            Ok(())
        })?;
        Ok(is_accepted)
    }

    /// Runs the tests in `batch`, and returns the shortest on which `hypothesis` is wrong.
    ///
    /// Under voting, a new label that contradicts `hypothesis` must win two rounds of three. Nearly all words are
    /// tests, so that is where a wrong majority would occur.
    pub(crate) fn run_tests(&mut self, batch: &Batch, hypothesis: &Dfa) -> Flow<Option<Word>> {
        self.ask_all(batch)?;
        for index in if self.oracle.quorum > 1 { self.new_indexes.clone() } else { Vec::new() } {
            let (word, expected) = (batch.get(index), hypothesis.accepts(batch.get(index)));
            if self.is_accepted(index) != expected && self.ask_again(word)? == expected {
                self.labels[self.batch_ids[index]] = Some(self.ask_again(word)?);
            }
        }
        let is_failure = |&index: &usize| self.is_accepted(index) != hypothesis.accepts(batch.get(index));
        let mut failures = Vec::from_iter((0..batch.len()).filter(is_failure));
        failures.sort_by_key(|&index| batch.get(index).len());
        self.failed_ids = failures.iter().rev().map(|&index| self.batch_ids[index]).collect();
        Ok(failures.first().map(|&index| batch.get(index).into()))
    }

    #[inline]
    fn is_accepted(&self, index: usize) -> bool {
        self.labels[self.batch_ids[index]] == Some(true)
    }

    /// The id of each word in the last batch. Equal words have equal ids.
    pub(crate) fn batch_ids(&self) -> &[usize] {
        &self.batch_ids
    }

    /// Asks every example. It fails if the teacher disagrees with one, since no model could fit both.
    pub(crate) fn confirm_examples(&mut self, examples: &[(Word, bool)]) -> Flow<()> {
        let mut batch = Batch::default();
        examples.iter().for_each(|(word, _)| batch.push(&[word]));
        self.ask_all(&batch)?;
        match examples.iter().enumerate().find(|(index, (_, label))| self.is_accepted(*index) != *label) {
            Some((_, (word, label))) => self.fail_on(word, AnswerError::ContradictsExample { is_accepted: !label }),
            None => Ok(()),
        }
    }

    /// Stores the `label` that a teacher's counterexample implies, so that the word need not be asked.
    pub(crate) fn insert_label(&mut self, word: &[Symbol], label: bool) -> Flow<()> {
        let id = self.words.insert(word);
        self.labels.resize(self.words.len(), None);
        if *self.labels[id].get_or_insert(label) == label {
            return Ok(());
        }
        self.fail_on(word, AnswerError::ContradictsCounterexample { was_accepted: !label })
    }

    /// Returns a stored word that `hypothesis` labels wrongly, among the last failed tests and `limit` others.
    pub(crate) fn find_inconsistency(&mut self, hypothesis: Acceptor<'_>, limit: usize) -> Flow<Option<Word>> {
        while let Some(id) = self.failed_ids.pop() {
            if self.is_inconsistent(id, hypothesis) {
                return Ok(Some(self.words.word(id)));
            }
        }
        // A known automaton has given its own counterexamples, and never contradicts itself.
        let limit = if self.oracle.counter().teacher.target().is_some() { 0 } else { limit };
        for step in 0..limit.min(self.words.len()) {
            if step % 4096 == 0 {
                self.oracle.counter().control.check()?;
            }
            self.cursor = if self.cursor + 1 < self.words.len() { self.cursor + 1 } else { 0 };
            if self.is_inconsistent(self.cursor, hypothesis) {
                return Ok(Some(self.words.word(self.cursor)));
            }
        }
        Ok(None)
    }

    #[inline]
    fn is_inconsistent(&self, id: usize, hypothesis: Acceptor<'_>) -> bool {
        let state = self.words.symbols(id).fold(StateId::INITIAL, |state, symbol| hypothesis.table.next(state, symbol));
        self.labels[id] == Some(!hypothesis.outputs[state.index()])
    }

    /// Records a new counterexample. A wrong answer looks like one, so some are rechecked.
    pub(crate) fn record_counterexample(&mut self, word: &[Symbol]) -> Flow<()> {
        let id = self.words.insert(word);
        self.counterexample_ids.push(id);
        let is_due = (self.rechecked_ids.len() as u64) < INITIAL_RECHECKS + self.query_count / QUERIES_PER_RECHECK;
        if is_due { self.recheck(id) } else { Ok(()) }
    }

    /// Rechecks the last `count` counterexamples, and as many words from all through the run.
    pub(crate) fn recheck_sample(&mut self, count: usize) -> Flow<()> {
        let last = self.counterexample_ids.iter().copied().rev().take(count);
        let ids = Vec::from_iter(last.chain((0..count).map(|part| part * self.words.len() / count)));
        ids.into_iter().try_for_each(|id| self.recheck(id))
    }

    fn recheck(&mut self, id: usize) -> Flow<()> {
        let Some(&Some(was_accepted)) = self.labels.get(id) else { return Ok(()) };
        if self.oracle.counter().teacher.target().is_some() || self.rechecked_ids.contains(&id) {
            return Ok(());
        }
        self.rechecked_ids.push(id);
        let word = self.words.word(id);
        match (self.ask_again(&word)? == was_accepted, 2 * self.oracle.quorum as usize - 1) {
            (true, _) => Ok(()),
            (false, 1) => self.fail_on(&word, AnswerError::ChangedLabel { was_accepted }),
            (false, votes) => self.fail_on(&word, AnswerError::ChangedMajority { was_accepted, votes }),
        }
    }

    /// Reports two answers on `word` that disagree, unless a stale cache is the cause.
    fn fail_on(&mut self, word: &[Symbol], cause: AnswerError) -> Flow<()> {
        self.oracle.inner.verify(vec![word.into()])?;
        Err(Error::teacher(format_args!("the word {}", self.oracle.counter().alphabet.quote(word)), cause).into())
    }

    pub(crate) fn has_accepted_word(&self) -> bool {
        self.labels.contains(&Some(true))
    }

    pub(crate) fn add_to_report(&self, report: &mut Report) {
        report.membership_queries = Some(self.query_count);
        report.labelled_words = Some(self.labels.iter().flatten().count() as u64);
        (report.calls, report.rechecks) =
            (Some(self.oracle.counter().call_count), Some(self.rechecked_ids.len() as u64));
    }
}

impl Store for WordStore<'_> {
    type Kind = Acceptance;

    fn ask_all(&mut self, batch: &Batch) -> Flow<()> {
        self.oracle.counter().control.check()?;
        self.batch_ids.clear();
        self.new_indexes.clear();
        self.words.insert_all(batch, |index, id, is_new| {
            self.batch_ids.push(id);
            if is_new {
                self.new_indexes.push(index);
            }
        });
        self.labels.resize(self.words.len(), None);
        if self.words.byte_count() > limits::MAX_ANSWER_BYTES {
            return Err(Interrupt::Stopped(Stop::QueryLimit(self.query_count)));
        }
        let allowed = usize::try_from(self.max_queries - self.query_count).unwrap_or(usize::MAX);
        let words = Vec::from_iter(self.new_indexes.iter().take(allowed).map(|&index| batch.get(index)));
        self.oracle.query(&words, |position, outputs| {
            self.labels[self.batch_ids[self.new_indexes[position]]] = Some(outputs[0].index() == 1);
            self.query_count += 1;
            Ok(())
        })?;
        if self.new_indexes.len() > allowed {
            Err(Interrupt::Stopped(Stop::QueryLimit(self.max_queries)))
        } else {
            Ok(())
        }
    }

    #[inline]
    fn answer(&self, index: usize) -> Answer {
        self.is_accepted(index).into()
    }

    fn ask_output(&mut self, parts: &[&[Symbol]]) -> Flow<bool> {
        Ok(self.ask(parts)? == 1)
    }

    /// Under heavy noise, one counterexample adds states without end, each from a wrong answer.
    fn record_split(&mut self, words: [&[&[Symbol]]; 2]) -> Flow<()> {
        self.split_count += 1;
        if self.split_count >= 8 && self.split_count.is_power_of_two() {
            for parts in words {
                self.ask(parts)?;
                self.recheck(self.batch_ids[0])?;
            }
        }
        Ok(())
    }
}
