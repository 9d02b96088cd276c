//! Equivalence by testing, for every kind of machine. The budget is divided among strategies by their success.

use dfalearn_core::automaton::{EdgeOutputs, Kind, MachineRef, Table};
use dfalearn_core::rng::{self, Rng};
use dfalearn_core::{Alphabet, Dfa, Model, Result, StateId, Word};
use rustc_hash::FxHashMap;

use super::analysis::Analysis;
use super::hints::{Hints, encode_word};
use super::language::{Language, Lexicon};
use super::mutations::Mutator;
use super::priorities::Fault;
use super::schedule::Schedule;
use super::strategy::Strategy;
use super::subject::Subject;
use super::sweeps::{Sweep, Sweeper};
use super::walker::Walker;
use super::wp_suite;
use crate::options::MembershipOptions;
use crate::oracle::{Batch, Flow};

/// Testing ends after this many consecutive duplicate tests, as happens with one symbol or none.
const MAX_DUPLICATE_TESTS: usize = 5000;

/// The resets and steps without a counterexample that even the smallest model of a system must survive.
const MIN_SYSTEM_BUDGET: u64 = 8500;

/// A DFA always gets the Wp suite for no extra states if that has at most this many tests, and else a part of it.
const MAX_DEFAULT_SUITE_SIZE: usize = 25_000;

/// By default these sweeps run to completion, whatever fraction of the budget they have used.
const MANDATORY_SWEEPS: [Sweep; 7] = [
    Sweep::LiveEdges,
    Sweep::Paths,
    Sweep::Numbers,
    Sweep::Classes,
    Sweep::Keywords,
    Sweep::Insertions,
    Sweep::Endings,
];

/// The amount of testing that a hypothesis must pass.
#[derive(Clone, Copy)]
pub(crate) enum Budget {
    /// Tests until the [cost](Subject::cost) reaches this value.
    UntilCost(u64),
    /// This many tests.
    Tests(u64),
}

impl Budget {
    /// Returns the resets and steps without a counterexample that a system's model must survive. They grow with the
    /// pairs of consecutive edges, and with `cost_before` the last counterexample, since a late one suggests more.
    pub(crate) fn default_for_system(table: &Table, cost_before: u64) -> u64 {
        let (states, inputs) = (table.state_count() as u64, table.symbol_count() as u64);
        // Among many inputs, the one that shows a fault is harder to hit.
        let pairs = states.saturating_mul(inputs * inputs).saturating_mul(inputs.clamp(8, 32)) / 8;
        pairs.max(cost_before.saturating_mul(6)).max(MIN_SYSTEM_BUDGET)
    }

    /// Returns the test count for a DFA: enough to try each edge in many ways, and at least a third of `cost_before`.
    fn default_for_words(language: &Language<'_>, cost_before: u64) -> u64 {
        let states = language.analysis.state_count() as u64;
        let (edges, class_edges) =
            (states * language.analysis.symbol_count() as u64, states * language.classes.len() as u64);
        let per_edge_tests = (30 * class_edges + 4 * edges).min(100_000).max(10 * class_edges + 2 * edges);
        (2000 + 50 * edges).min(17_000).max(per_edge_tests).max(cost_before / 3)
    }

    /// Returns the unused part of the budget.
    fn remaining(self, subject: &dyn Subject) -> u64 {
        match self {
            Budget::UntilCost(cost) => cost.saturating_sub(subject.cost()),
            Budget::Tests(tests) => tests.saturating_sub(subject.passed_count()),
        }
    }
}

pub(crate) struct Tester {
    rngs: [Rng; 2],
    schedule: Schedule<Strategy>,
    sweepers: FxHashMap<Sweep, Sweeper>,
    hints: Hints,
    lexicon: Lexicon,
    faults: Vec<Fault>,
    is_suite_small: bool,
    /// The last counterexample, and the states that the hypothesis went through on it.
    last_counterexample: Option<(Word, Vec<StateId>)>,
}

impl Tester {
    pub(crate) fn for_system(options: &MembershipOptions, alphabet: &Alphabet) -> Result<Self> {
        Self::new(options, alphabet, Strategy::FOR_SYSTEMS, Lexicon::default())
    }

    /// Tests of words start from the `accepted` examples.
    pub(crate) fn for_words(options: &MembershipOptions, alphabet: &Alphabet, accepted: Vec<Word>) -> Result<Self> {
        let keywords = options.keywords.iter().map(|names| encode_word(names, alphabet, "keywords"));
        let lexicon = Lexicon::new(alphabet, keywords.collect::<Result<_>>()?, accepted);
        Self::new(options, alphabet, Strategy::FOR_WORDS, lexicon)
    }

    fn new(
        options: &MembershipOptions,
        alphabet: &Alphabet,
        weights: &[(Strategy, f32)],
        lexicon: Lexicon,
    ) -> Result<Self> {
        let (rngs, hints) = ([0, 1].map(|index| rng::stream(options.seed, index)), Hints::new(options, alphabet)?);
        let (sweepers, faults, last_counterexample) = Default::default();
        let schedule = Schedule::new(weights);
        Ok(Tester { rngs, schedule, sweepers, hints, lexicon, faults, is_suite_small: true, last_counterexample })
    }

    pub(crate) fn has_hints(&self) -> bool {
        !self.hints.is_empty()
    }

    /// Tests the user's hints, then runs `run_random_tests`, and then the complete Wp suite for `extra_states`. The
    /// hints and the suite need `model`, the minimal form of the hypothesis.
    pub(crate) fn run_all(
        &mut self,
        model: Option<&Model>,
        extra_states: Option<usize>,
        subject: &mut dyn Subject,
        run_random_tests: impl FnOnce(&mut Self, &mut dyn Subject) -> Flow<Option<Word>>,
    ) -> Flow<Option<Word>> {
        if let Some(model) = model
            && let Some(word) = self.hints.find_counterexample(model, subject)?
        {
            if matches!(model, Model::Dfa(dfa) if !dfa.accepts(&word)) {
                self.lexicon.accepted.push(word.clone());
            }
            return Ok(Some(word));
        }
        match (run_random_tests(self, subject)?, model.zip(extra_states)) {
            (None, Some((Model::Dfa(dfa), extra))) => wp_suite::complete(&Analysis::of_dfa(dfa), extra, subject),
            (None, Some((Model::Moore(moore), extra))) => {
                wp_suite::complete(&Analysis::new(moore.borrowed()), extra, subject)
            }
            (None, Some((Model::Mealy(mealy), extra))) => {
                wp_suite::complete(&Analysis::new(mealy.borrowed()), extra, subject)
            }
            (found, _) => Ok(found),
        }
    }

    /// Derives the fault behind the last counterexample from the refined hypothesis.
    fn analyze_last_counterexample<K: Kind>(&mut self, analysis: &Analysis<'_, K>) {
        // A learner that has started again may have fewer states.
        let are_current = |states: &[StateId]| states.iter().all(|state| state.index() < analysis.state_count());
        self.faults.retain(|fault| are_current(&fault.states));
        let last_counterexample = self.last_counterexample.take().filter(|(_, states)| are_current(states));
        self.faults.extend(last_counterexample.and_then(|(word, states)| Fault::new(&word, &states, analysis)));
    }

    fn record_counterexample<K: Kind>(&mut self, found: Option<Word>, analysis: &Analysis<'_, K>) -> Option<Word> {
        self.last_counterexample =
            found.as_ref().map(|word| (word.clone(), analysis.states_on(StateId::INITIAL, word).collect()));
        found
    }

    /// Runs random walks on a system until `budget` is used. Returns the first counterexample.
    pub(crate) fn test_system(
        &mut self,
        hypothesis: MachineRef<'_, EdgeOutputs>,
        budget: Budget,
        subject: &mut dyn Subject,
    ) -> Flow<Option<Word>> {
        let analysis = Analysis::new(hypothesis);
        if analysis.symbol_count() == 0 {
            return Ok(None);
        }
        self.analyze_last_counterexample(&analysis);
        let mut walker = Walker::new(&analysis, subject, &self.faults, &mut self.rngs[0]);
        let found = run_strategies(&mut self.schedule, budget, subject, |strategy, history, _, batch| {
            if let Strategy::Walk(walk) = strategy {
                walker.generate_test(walk, history).into_iter().for_each(|word| batch.push(&[word]));
            }
        })?;
        Ok(self.record_counterexample(found, &analysis))
    }

    /// Runs `tests` tests, or the default suite, on a DFA whose state ids are stable from one call to the next.
    pub(crate) fn test_words(
        &mut self,
        hypothesis: &Dfa,
        tests: Option<u64>,
        subject: &mut dyn Subject,
    ) -> Flow<Option<Word>> {
        let analysis = Analysis::of_dfa(hypothesis);
        if analysis.symbol_count() == 0 {
            return wp_suite::run(&analysis, 0, true, subject);
        }
        self.analyze_last_counterexample(&analysis);
        let language = Language::new(&analysis, &self.lexicon);
        let budget = tests.unwrap_or_else(|| Budget::default_for_words(&language, subject.cost()));
        // Hypotheses only grow, and sizing the suite takes long.
        self.is_suite_small =
            self.is_suite_small && tests.is_none() && language.wp_size(MAX_DEFAULT_SUITE_SIZE).is_some();
        let is_suite_small = self.is_suite_small;
        let unused = if is_suite_small { Sweep::Endings } else { Sweep::AllEdges };
        let [walk_rng, mutation_rng] = &mut self.rngs;
        let mut walker = Walker::new(&analysis, subject, &self.faults, walk_rng);
        let mut mutator = Mutator { language: &language, rng: mutation_rng };
        self.sweepers.values_mut().for_each(Sweeper::restart);
        let Tester { schedule, sweepers, .. } = self;
        let mut run_scheduled_tests = |tests, sweepers: &mut FxHashMap<Sweep, Sweeper>, subject: &mut dyn Subject| {
            run_strategies(schedule, Budget::Tests(tests), subject, |strategy, history, size, batch| match strategy {
                Strategy::Walk(walk) => (0..size)
                    .for_each(|_| walker.generate_test(walk, history).into_iter().for_each(|word| batch.push(&[word]))),
                Strategy::Mutation(mutation) => (0..size).for_each(|_| batch.push(&[&mutator.generate_test(mutation)])),
                Strategy::Sweep(sweep) if sweep == unused => {}
                Strategy::Sweep(sweep) => sweepers.entry(sweep).or_default().fill(sweep, &language, size, batch),
            })
        };
        // Mandatory sweeps run early, since a counterexample restarts the count.
        let mut found = run_scheduled_tests(budget / 4, sweepers, subject)?;
        for sweep in MANDATORY_SWEEPS.into_iter().filter(|&sweep| tests.is_none() && sweep != unused) {
            if found.is_none() {
                found = sweepers.entry(sweep).or_default().finish(sweep, &language, subject)?;
            }
        }
        if found.is_none() && is_suite_small {
            found = wp_suite::run(&analysis, 0, true, subject)?;
        }
        if found.is_none() {
            let minimum = if tests.is_none() { subject.passed_count() + budget / 3 } else { 0 };
            found = run_scheduled_tests(budget.max(minimum), sweepers, subject)?;
        }
        // Boundaries are worth testing only once they are stable.
        if found.is_none() && tests.is_none() {
            found = sweepers.entry(Sweep::Boundaries).or_default().finish(Sweep::Boundaries, &language, subject)?;
        }
        self.lexicon.accepted.extend(found.clone().filter(|word| !hypothesis.accepts(word)));
        Ok(self.record_counterexample(found, &analysis))
    }

    /// Checks the output and the target of every edge.
    pub(crate) fn identify_edges<K: Kind>(
        hypothesis: MachineRef<'_, K>,
        subject: &mut dyn Subject,
    ) -> Flow<Option<Word>> {
        wp_suite::run(&Analysis::new(hypothesis), 0, false, subject)
    }
}

/// Runs the scheduled strategies until a test fails or `budget` is used. `fill` adds a strategy's next tests to a
/// batch, given the subject's history and the requested batch size.
fn run_strategies(
    schedule: &mut Schedule<Strategy>,
    budget: Budget,
    subject: &mut dyn Subject,
    mut fill: impl FnMut(Strategy, &Word, usize, &mut Batch),
) -> Flow<Option<Word>> {
    let (mut batch, mut duplicate_count) = (Batch::default(), 0);
    schedule.restart();
    while let (Some(strategy), remaining @ 1.., ..MAX_DUPLICATE_TESTS) =
        (schedule.next(), budget.remaining(subject), duplicate_count)
    {
        subject.control().check()?;
        batch.clear();
        fill(strategy, &subject.history(), remaining.min(subject.batch_size() as u64) as usize, &mut batch);
        if batch.len() == 0 {
            schedule.mark_exhausted();
            continue;
        }
        let (cost_before, passed) = (subject.cost(), subject.passed_count());
        let found = subject.run(&batch)?;
        duplicate_count = if subject.passed_count() == passed { duplicate_count + batch.len() } else { 0 };
        // A stored answer is free, but is charged too, or a strategy with no new tests would be scheduled for ever.
        schedule.record_cost((subject.cost() - cost_before) as f32 + batch.len() as f32 / 4.0, found.is_some());
        if found.is_some() {
            return Ok(found);
        }
    }
    Ok(None)
}
