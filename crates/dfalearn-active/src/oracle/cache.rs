//! The wrapper that records answers in a file, and replays those of earlier runs.
//!
//! A learner cannot distinguish the file from the teacher, so it retraces a run that was killed. Replayed answers
//! only build hypotheses: those on which a guarantee depends are [verified](Cache::verify_evidence) live.

use std::collections::HashMap;
use std::path::Path;

use dfalearn_core::{Error, Progress, Report, Result, StateId, Stop, Symbol, Word, limits};
use dfalearn_mdp::{Explorer, RunLog};
use dfalearn_sul::Hypothesis;
use dfalearn_sul::fingerprint::fingerprint_of;
use rustc_hash::FxHashSet;

use super::cache_index::{CacheIndex, RunIndex, WordIndex};
use super::counter::Counter;
use super::interface::{Flow, Interrupt, Oracle, RestartCause};
use super::journal::{Journal, Line, Record};
use super::tree::NO_OUTPUT;
use crate::error::CacheError;
use crate::note::QueryNote;

/// The number of cached answers that are verified before any is replayed, to detect most changes early.
const SPOT_CHECKS: usize = 24;

/// A difference from the file is attributed to noise unless it recurs this many times in a row.
const MIN_RECURRENCES: usize = 7;

/// The state that is rebuilt whenever the file is loaded.
struct Contents {
    index: Box<dyn CacheIndex>,
    /// The teacher's counterexamples, by the fingerprint of the hypothesis.
    counterexamples: HashMap<String, Word>,
    /// Runs that were recorded under a smaller alphabet, which a learner would not retrace.
    inherited_runs: Vec<Word>,
    /// The runs that earlier commands sampled from a random system.
    samples: RunLog,
    replay_count: u64,
    /// The inputs and outputs of the system's current run, which is written when it ends.
    current_run: (Word, Vec<Symbol>),
}

impl Contents {
    fn new(is_system: bool) -> Self {
        let index: Box<dyn CacheIndex> =
            if is_system { Box::<RunIndex>::default() } else { Box::<WordIndex>::default() };
        let (counterexamples, inherited_runs, samples, replay_count, current_run) = Default::default();
        Contents { index, counterexamples, inherited_runs, samples, replay_count, current_run }
    }

    fn load_line(&mut self, line: Line, counter: &mut Counter<'_>) -> Result<()> {
        let (is_system, Counter { alphabet, output_names, .. }) = (counter.steps.is_some(), counter);
        if output_names.names().len() > limits::MAX_SYMBOLS {
            return Err(Error::limit("different outputs in a cache", limits::MAX_SYMBOLS));
        } else if self.samples.cost() > limits::MAX_OBSERVED_STEPS {
            return Err(Error::limit("steps in a cache", limits::MAX_OBSERVED_STEPS));
        }
        match line {
            Line::Header { discards_earlier: true } => *self = Contents::new(is_system),
            Line::Header { .. } if is_system => self.inherited_runs = self.index.list_words(),
            Line::Header { .. } => self.counterexamples.clear(),
            Line::Record(Record::Membership { word, accepted }) if !is_system => {
                self.index.load(&alphabet.word(word)?, &[Symbol::new(accepted.into())])?;
            }
            Line::Record(Record::Equivalence { hypothesis, counterexample }) if !is_system => {
                // Only the live teacher can say that there is no counterexample.
                let word = counterexample.map(|names| alphabet.word(names)).transpose()?;
                self.counterexamples.extend(word.map(|word| (hypothesis, word)));
            }
            Line::Record(Record::Run { first, inputs, outputs }) if is_system && inputs.len() == outputs.len() => {
                let first = first.map_or(NO_OUTPUT, |name| output_names.intern(&name));
                let outputs =
                    Vec::from_iter([first].into_iter().chain(outputs.iter().map(|name| output_names.intern(name))));
                self.index.load(&alphabet.word(inputs)?, &outputs)?;
            }
            Line::Record(Record::Sample { steps }) if is_system => {
                let inputs = alphabet.word(steps.iter().map(|(input, _)| input))?;
                self.samples.start_run();
                inputs
                    .iter()
                    .zip(&steps)
                    .for_each(|(&input, (_, output))| self.samples.push(input, output_names.intern(output)));
            }
            Line::Record(_) => return Err(Error::input(CacheError::MalformedLine)),
        }
        Ok(())
    }
}

/// Without a file, it passes every query through.
pub(crate) struct Cache<'a> {
    pub(crate) counter: Counter<'a>,
    journal: Option<Journal>,
    contents: Contents,
    /// The tests that the current hypothesis has passed. They are kept only while replayed answers may be among them.
    passed_tests: Vec<Word>,
    /// Why the file was found to be stale.
    stale_note: Option<QueryNote>,
}

impl<'a> Cache<'a> {
    pub(crate) fn open(counter: Counter<'a>, path: Option<&Path>) -> Result<Self> {
        let (teacher, is_system) = (&counter.teacher, counter.steps.is_some());
        let identity = || teacher.target().map(|target| fingerprint_of(target.acceptor())).or(teacher.identity());
        let journal = path.map(|path| Journal::open(path, identity(), &counter.alphabet, is_system)).transpose()?;
        let mut cache =
            Cache { counter, journal, contents: Contents::new(is_system), passed_tests: Vec::new(), stale_note: None };
        cache.load().map(|()| cache)
    }

    fn load(&mut self) -> Result<()> {
        (self.contents, self.passed_tests) = (Contents::new(self.counter.steps.is_some()), Vec::new());
        let Some(journal) = &mut self.journal else { return Ok(()) };
        journal.load(self.counter.control, |line| self.contents.load_line(line, &mut self.counter))
    }

    /// Drops the answers that `cause` has made invalid.
    pub(crate) fn restart(&mut self, cause: RestartCause) -> Result<()> {
        self.counter.end_run();
        self.counter.log = RunLog::default();
        match cause {
            RestartCause::Invalidated => self.journal.iter().try_for_each(Journal::roll_back)?,
            RestartCause::StaleCache(word) => {
                self.stale_note = Some(QueryNote::StaleCache { word });
                self.journal.iter().try_for_each(Journal::discard_records)?;
            }
        }
        self.load()
    }

    /// Writes the system's current run to the file.
    pub(crate) fn flush(&mut self) -> Result<()> {
        self.counter.end_run();
        let (word, outputs) = std::mem::take(&mut self.contents.current_run);
        self.write_run_if_new(&word, &outputs)
    }

    fn write_run_if_new(&mut self, word: &[Symbol], outputs: &[Symbol]) -> Result<()> {
        if self.contents.index.insert(word, outputs) { self.write_run(word, outputs) } else { Ok(()) }
    }

    fn write_run(&self, word: &[Symbol], outputs: &[Symbol]) -> Result<()> {
        let (Some(journal), [first, outputs @ ..]) = (&self.journal, outputs) else { return Ok(()) };
        let outputs = outputs.iter().filter_map(|&output| self.counter.output_name(output)).collect();
        let (first, inputs) = (self.counter.output_name(*first), self.counter.alphabet.decode(word));
        journal.append(&Record::Run { first, inputs, outputs }).map(drop)
    }

    /// Returns the last output of `word` from an earlier run. Each record is replayed once at most.
    pub(super) fn replay(&mut self, word: &[Symbol]) -> Option<Symbol> {
        self.contents.index.replay(word).inspect(|_| self.contents.replay_count += 1)
    }

    /// Records the run `word`, whose outputs were decided by votes.
    pub(super) fn record_step(&mut self, word: &[Symbol], get_outputs: impl FnOnce() -> Vec<Symbol>) -> Result<()> {
        if self.journal.is_some() {
            if !word.starts_with(&self.contents.current_run.0) {
                self.flush()?;
            }
            self.contents.current_run = (word.into(), get_outputs());
        }
        Ok(())
    }

    /// Writes the logged runs to the file as samples, and puts those of earlier commands before them in the log.
    /// Returns the resets and steps of the latter.
    pub(crate) fn begin_sampling(&mut self) -> Result<usize> {
        self.write_samples(0)?;
        let mut log = std::mem::take(&mut self.contents.samples);
        let cached_cost = log.cost();
        self.contents.replay_count += log.runs().map(|run| run.len() as u64).sum::<u64>();
        log.append(&self.counter.log);
        (self.counter.log, self.counter.is_logging) = (log, true);
        Ok(cached_cost)
    }

    /// Drops the `cached_cost` resets and steps of earlier commands from the log and the file.
    pub(crate) fn discard_samples(&mut self, cached_cost: usize) -> Result<()> {
        (self.stale_note, self.contents.replay_count) = (Some(QueryNote::StaleSamples), 0);
        self.counter.log.remove_first(cached_cost);
        self.journal.iter().try_for_each(Journal::discard_records)?;
        self.write_samples(0)
    }

    /// Makes the runs that `explorer` chooses, until the log has `end_cost` resets and steps.
    pub(crate) fn sample_runs(&mut self, mut explorer: Explorer<'_>, end_cost: usize) -> Flow<()> {
        while let start_cost = self.counter.log.cost()
            && start_cost < end_cost
        {
            if start_cost >= limits::MAX_OBSERVED_STEPS {
                return Err(Interrupt::Stopped(Stop::StepLimit(self.counter.step_count())));
            }
            self.counter.send(None)?;
            while let Some(input) = explorer.choose_input() {
                explorer.record_step(input, self.counter.send(Some(input))?);
            }
            self.write_samples(start_cost)?;
            let (done, states) = (self.counter.step_count(), Some(explorer.state_count()));
            self.counter.control.report(Progress { stage: "steps", done, total: None, states, wait: None });
        }
        Ok(())
    }

    /// Writes the runs that follow the first `start_cost` resets and steps of the log.
    fn write_samples(&self, start_cost: usize) -> Result<()> {
        let (Some(journal), Counter { alphabet, output_names, log, .. }) = (&self.journal, &self.counter) else {
            return Ok(());
        };
        log.runs_after(start_cost).try_for_each(|run| {
            let steps = run.iter().map(|step| (alphabet.name(step.input), &*output_names.names()[step.output.index()]));
            journal.append(&Record::Sample { steps: steps.collect() }).map(drop)
        })
    }

    /// Records a run whose last output has outvoted the one in the file.
    pub(super) fn record_correction(&mut self, word: &[Symbol], outputs: &[Symbol]) -> Result<()> {
        self.flush()?;
        self.contents.index.overwrite(word, outputs);
        self.write_run(word, outputs)
    }

    pub(super) fn take_inherited_runs(&mut self) -> Vec<Word> {
        std::mem::take(&mut self.contents.inherited_runs)
    }

    /// Iterates over the words of earlier runs, with their outputs.
    pub(crate) fn list_answers(&self) -> impl Iterator<Item = (Word, Vec<Symbol>)> {
        let index = &self.contents.index;
        index.list_words().into_iter().filter_map(|word| index.get(&word).map(|outputs| (word, outputs)))
    }

    /// Returns the counterexample to `hypothesis` from an earlier run, or else from the teacher.
    pub(crate) fn query_equivalence(&mut self, hypothesis: &Hypothesis<'_>) -> Result<Option<Word>> {
        let teacher = self.counter.teacher.equivalence().expect("the caller has checked");
        let Some(journal) = &self.journal else { return teacher.counterexample(hypothesis) };
        let (acceptor, fingerprint) = (hypothesis.acceptor, fingerprint_of(hypothesis.acceptor));
        if let Some(word) = self.contents.counterexamples.remove(&fingerprint) {
            // A counterexample implies a label, which must be verified like any other.
            self.contents
                .index
                .load(&word, &[Symbol::new((!acceptor.accepts_from(StateId::INITIAL, &word)).into())])?;
            self.contents.index.replay(&word);
            return Ok(Some(word));
        }
        // The teacher has not seen the hypotheses that the file answered, so it cannot use a list of changes.
        let word = teacher.counterexample(&Hypothesis { changed: None, ..*hypothesis })?;
        let counterexample = word.as_ref().map(|word| hypothesis.alphabet.decode(word));
        journal.append(&Record::Equivalence { hypothesis: fingerprint, counterexample }).map(|_| word)
    }

    pub(crate) fn record_passed_test(&mut self, word: &[Symbol]) {
        self.passed_tests.extend((self.contents.replay_count > 0).then(|| word.into()));
    }

    pub(crate) fn clear_passed_tests(&mut self) {
        self.passed_tests.clear();
    }

    /// Verifies a sample from all through the file.
    pub(crate) fn spot_check(&mut self) -> Flow<()> {
        let words = self.contents.index.list_words();
        let stride = words.len().div_ceil(SPOT_CHECKS).max(1);
        self.verify(words.into_iter().step_by(stride).collect())
    }

    /// If an earlier run was killed during the current tests, keeps only the last quarter of those that it ran, so
    /// that the others need not be verified. Returns their number: they must not count towards the guarantee.
    pub(crate) fn drop_resumed_tests(&mut self) -> u64 {
        let is_cached = |word: &Word| self.contents.index.get(word).is_some();
        let (mut cached, live): (Vec<_>, Vec<_>) =
            std::mem::take(&mut self.passed_tests).into_iter().partition(is_cached);
        let dropped_count = if live.iter().all(|word| word.is_empty()) { 0 } else { cached.len() / 4 * 3 };
        let dropped: FxHashSet<_> = cached.drain(..dropped_count).collect();
        self.passed_tests = [cached, live].concat();
        dropped.len() as u64
    }

    /// Verifies the passed tests and `words`, so that a guarantee depends on no answer of an earlier run.
    pub(crate) fn verify_evidence(&mut self, mut words: Vec<Word>) -> Flow<()> {
        words.append(&mut self.passed_tests);
        words.sort_unstable_by(|left, right| right[..].cmp(&left[..]));
        // The run of a system covers its prefixes.
        let is_system = self.counter.steps.is_some();
        words.dedup_by(|word, longer| if is_system { longer.starts_with(word) } else { word == longer });
        self.verify(words)
    }

    /// Asks the live teacher those of `words` that the file has. Requests a restart if an answer has changed.
    pub(crate) fn verify(&mut self, words: Vec<Word>) -> Flow<()> {
        self.flush()?;
        // The fingerprint of an automaton covers all of its answers.
        let is_needed =
            |word: &Word| self.counter.teacher.target().is_none() && self.contents.index.get(word).is_some();
        // Each word has the depth and value of its first changed output, once it has been asked.
        let mut suspects = Vec::from_iter(words.into_iter().filter(is_needed).map(|word| (word, None)));
        for _ in 0..=MIN_RECURRENCES {
            let (mut changes, index) = (vec![None; suspects.len()], &self.contents.index);
            let words = Vec::from_iter(suspects.iter().map(|(word, _)| &word[..]));
            self.counter.query(&words, |position, outputs| {
                let cached = index.get(words[position]).unwrap_or_default();
                let mut pairs = outputs.iter().rev().zip(cached.iter().rev()).enumerate();
                let change = pairs.rfind(|(_, (live, cached))| live != cached);
                changes[position] = change.map(|(from_end, (&live, _))| (words[position].len() - from_end, live));
                Ok(())
            })?;
            self.counter.end_run();
            let recurs = |((word, earlier), change): ((Word, Option<_>), Option<_>)| {
                (change.is_some() && (earlier.is_none() || earlier == change)).then_some((word, change))
            };
            suspects = suspects.into_iter().zip(changes).filter_map(recurs).collect();
        }
        let Some((word, Some((depth, _)))) = suspects.first() else { return Ok(()) };
        Err(Interrupt::Restart(RestartCause::StaleCache(self.counter.alphabet.quote(&word[..*depth]))))
    }

    pub(crate) fn add_to_report(&self, report: &mut Report) {
        let count = self.contents.replay_count;
        report.cached_answers = Some(count);
        report.notes.extend(self.stale_note.clone().map(Into::into));
        report.notes.extend((count > 0).then(|| QueryNote::CachedAnswers { count }.into()));
    }
}

impl Oracle for Cache<'_> {
    #[inline]
    fn query(&mut self, words: &[&[Symbol]], mut receive: impl FnMut(usize, &[Symbol]) -> Result<()>) -> Flow<()> {
        let Some(journal) = &self.journal else { return self.counter.query(words, receive) };
        let (mut indexes, mut misses) = (Vec::new(), Vec::new());
        for (index, &word) in words.iter().enumerate() {
            if let Some(output) = self.contents.index.replay(word) {
                self.contents.replay_count += 1;
                receive(index, &[output])?;
            } else {
                indexes.push(index);
                misses.push(word);
            }
        }
        let (alphabet, is_system) = (self.counter.alphabet.clone(), self.counter.steps.is_some());
        let (current_run, mut finished_runs) = (&mut self.contents.current_run, Vec::new());
        let outcome = self.counter.query(&misses, |position, outputs| {
            let word = misses[position];
            if is_system {
                finished_runs.extend((outputs.len() > word.len()).then(|| std::mem::take(current_run)));
                let known = current_run.0.len();
                current_run.0.extend_from_slice(&word[known..]);
                current_run.1.extend_from_slice(outputs);
            } else {
                journal
                    .append(&Record::Membership { word: alphabet.decode(word), accepted: outputs[0].index() == 1 })?;
            }
            receive(indexes[position], outputs)
        });
        finished_runs.iter().try_for_each(|(word, outputs)| self.write_run_if_new(word, outputs))?;
        outcome
    }
}
