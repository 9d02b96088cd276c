//! Simulated annealing on whole transition tables over symbol classes.
//!
//! Long words share few prefixes, so no single merge has evidence. A complete table has: one that is nearly right
//! already predicts the labels better than chance. The cost of a table is its own description length plus the bits of
//! the labels given each word's final state.

pub mod kernel;
mod table;

use dfalearn_core::Symbol;
use dfalearn_core::automaton::Table;
use dfalearn_core::{Moore, rng};
use rand::rngs::Xoshiro256PlusPlus as Rng;
use rand::{RngExt, SeedableRng};
use rayon::prelude::*;

use self::kernel::{Batches, Group, LANE_COUNT, Lanes};
use self::table::ClassTable;
use crate::classes::{ColumnSet, iterate_members};
use crate::label_code::find_majority;
use crate::training_set::select_balanced;
use crate::{Budget, Candidate, Progress, Search, TrainingSet};

/// The numbers of states and classes of the restarts in one round.
const SHAPES: [(usize, usize); 8] = [(4, 4), (6, 3), (6, 6), (8, 4), (8, 6), (12, 4), (12, 8), (16, 5)];

/// The number of words on which a restart runs, and on which the best table of a round is refined.
const RESTART_WORDS: usize = 256;
const REFINEMENT_WORDS: usize = 2048;

/// A change that costs this many bits is accepted with probability 1/2.
const TEMPERATURE: f64 = 3.5;

/// The factor on a table's own bits during a restart, which sees only part of the evidence for it.
const RESTART_PRIOR_WEIGHT: f64 = 0.6;

/// A chain ends after this many steps without improvement for each table that is one change away.
const STALLED_SWEEPS: usize = 10;

/// The search ends after this many consecutive rounds that do not improve on the best table.
const MAX_FAILED_ROUNDS: usize = 3;

/// Searches for the table of at most 16 states with the least description length. One step is one round of restarts,
/// after the refinement of the given machine if that is small enough.
pub struct Annealing<'a> {
    restart_words: Evaluator<'a>,
    refinement_words: Evaluator<'a>,
    /// Its work is what remains.
    budget: Budget<'a>,
    best_bits: f64,
    /// The last machine that was given as a start.
    last_machine: Option<Moore>,
    round_count: usize,
    /// The number of consecutive rounds that have not improved on the best table.
    failure_count: usize,
}

impl<'a> Annealing<'a> {
    /// Creates a search on `data`, whose steps together get `budget`.
    pub fn new(data: &'a TrainingSet, budget: Budget<'a>) -> Self {
        let [restart_words, refinement_words] =
            [RESTART_WORDS, REFINEMENT_WORDS].map(|limit| Evaluator::new(data, limit));
        let (last_machine, round_count, failure_count) = Default::default();
        Annealing {
            restart_words,
            refinement_words,
            budget,
            best_bits: f64::INFINITY,
            last_machine,
            round_count,
            failure_count,
        }
    }

    fn create_rng(&self, stream: usize) -> Rng {
        Rng::from_rng(&mut rng::stream(self.budget.seed, stream as u64))
    }

    /// Runs a chain of up to `chain_work` from a random table of each shape. Returns the best table, and the work done.
    fn run_restarts(&self, chain_work: u64) -> (Option<ClassTable>, u64) {
        let restart = |(index, &(state_count, class_count)): (usize, &(usize, usize))| {
            let rng = &mut self.create_rng(self.round_count * SHAPES.len() + index);
            let table = ClassTable::generate(state_count, class_count, &self.restart_words.data.columns, rng);
            let mut chain = Chain::new(&self.restart_words, table);
            let (_, table) = chain.run(rng, Budget { work: chain_work, ..self.budget }, RESTART_PRIOR_WEIGHT);
            (Chain::new(&self.refinement_words, table.clone()).compute_total_bits(1.0), table, chain.work)
        };
        let results: Vec<_> = self.budget.control.parallel(|| SHAPES.par_iter().enumerate().map(restart).collect());
        let work = results.iter().map(|result| result.2).sum();
        (results.into_iter().min_by(|left, right| left.0.total_cmp(&right.0)).map(|best| best.1), work)
    }
}

impl Search for Annealing<'_> {
    fn advance(&mut self, max_work: u64, start: Option<&Moore>) -> Progress {
        let (columns, max_work) = (&self.refinement_words.data.columns, max_work.min(self.budget.work));
        (self.round_count, self.failure_count) = (self.round_count + 1, self.failure_count + 1);
        let start = start.filter(|&machine| self.last_machine.replace(machine.clone()).as_ref() != Some(machine));
        let start = start.and_then(|machine| ClassTable::from_machine(machine, columns));
        let (restarted, mut work) = self.run_restarts(max_work / (SHAPES.len() as u64 + 2));
        let mut candidate = None;
        for table in start.into_iter().chain(restarted) {
            let mut chain = Chain::new(&self.refinement_words, table.add_spares(columns));
            let budget = Budget { work: max_work / 4, ..self.budget };
            let (bits, table) = chain.run(&mut self.create_rng(!self.round_count), budget, 1.0);
            work += chain.work;
            if bits < self.best_bits - 1.0 {
                (self.best_bits, self.failure_count) = (bits, 0);
                candidate = Chain::new(&self.refinement_words, table).build_candidate();
            }
        }
        self.budget.work = self.budget.work.saturating_sub(work);
        Progress { candidate, work, is_finished: self.failure_count >= MAX_FAILED_ROUNDS || self.budget.work == 0 }
    }
}

/// The words on which tables are scored.
struct Evaluator<'a> {
    data: &'a TrainingSet,
    batches: Batches,
    groups: Vec<Group>,
}

impl<'a> Evaluator<'a> {
    fn new(data: &'a TrainingSet, word_limit: usize) -> Self {
        let mut words = select_balanced(&data.words, |word| word.label, word_limit);
        words.sort_by_key(|word| word.columns.len());
        let batches = Batches::new(&Vec::from_iter(words.iter().map(|word| &word.columns[..])));
        let mut groups = Vec::new();
        for (batch, words) in words.chunks(LANE_COUNT).enumerate() {
            let select_lanes =
                |label| (0..words.len()).filter(|&lane| words[lane].label == label).map(|lane| 1 << lane).sum();
            groups.extend((0..data.label_count()).map(|label| Group { batch, lanes: select_lanes(label), label }));
        }
        groups.retain(|group| group.lanes != 0);
        Evaluator { data, batches, groups }
    }
}

/// A Markov chain of tables.
struct Chain<'a> {
    evaluator: &'a Evaluator<'a>,
    table: ClassTable,
    /// The evaluator's words, with each column replaced by its class.
    batches: Batches,
    final_states: Vec<Lanes>,
    /// For each state, the number of words with each label that end there.
    counts: Vec<u32>,
    work: u64,
}

impl<'a> Chain<'a> {
    fn new(evaluator: &'a Evaluator<'a>, table: ClassTable) -> Self {
        let (batches, counts) = (evaluator.batches.clone(), vec![0; table.state_count * evaluator.data.label_count()]);
        let mut chain = Chain { evaluator, table, batches, final_states: Vec::new(), counts, work: 0 };
        chain.update_classes(evaluator.data.columns.all);
        chain
    }

    /// Brings `self.batches` up to date for the columns in `moved`.
    fn update_classes(&mut self, moved: ColumnSet) {
        for column in iterate_members(moved) {
            self.batches.assign_class(&self.evaluator.batches, column as u8, self.table.find_class(column) as u8);
            self.work += self.batches.row_count() as u64;
        }
    }

    /// Returns the bits of the labels given the final states, and updates `self.counts`.
    fn compute_label_bits(&mut self) -> f64 {
        let Evaluator { data, groups, .. } = self.evaluator;
        let label_count = data.label_count();
        self.batches.run_vector(&self.table.targets[..self.table.class_count], &mut self.final_states);
        self.counts.fill(0);
        self.batches.count_states(&self.final_states, groups, label_count, &mut self.counts);
        self.work +=
            (self.batches.row_count() * self.table.class_count + groups.len() * self.table.state_count + 300) as u64;
        self.counts.chunks_exact(label_count).map(|counts| data.label_code.compute_bits(counts.iter().copied())).sum()
    }

    fn compute_model_bits(&self) -> f64 {
        self.table.compute_transition_bits() + self.table.compute_class_bits(&self.evaluator.data.columns)
    }

    fn compute_total_bits(&mut self, prior_weight: f64) -> f64 {
        self.compute_label_bits() + prior_weight * self.compute_model_bits()
    }

    /// Runs the chain until it stalls or `budget` is exhausted, and returns the best table with its cost.
    fn run(&mut self, rng: &mut Rng, budget: Budget<'_>, prior_weight: f64) -> (f64, ClassTable) {
        let columns = &self.evaluator.data.columns;
        let ClassTable { state_count, class_count, .. } = self.table;
        let transition_moves = state_count * state_count * class_count;
        let class_moves = if class_count < columns.count { columns.count * class_count } else { class_count };
        let mut bits = self.compute_total_bits(prior_weight);
        let (mut best, mut stalled_steps) = ((bits, self.table.clone()), 0);
        while stalled_steps < STALLED_SWEEPS * (transition_moves + class_moves) {
            stalled_steps += 1;
            if stalled_steps % 64 == 1 && budget.is_exhausted(self.work) {
                break;
            }
            let (previous, mut moved) = (self.table.clone(), 0);
            if rng.random_range(0..transition_moves + class_moves) < transition_moves {
                self.table.change_transitions(rng);
            } else {
                moved = self.table.change_classes(columns, rng);
                self.update_classes(moved);
            }
            if moved == 0 && self.table.targets == previous.targets {
                continue;
            }
            let changed_bits = self.compute_total_bits(prior_weight);
            let increase = (changed_bits - bits) / TEMPERATURE;
            if increase <= 0.0 || (increase < 32.0 && increase <= -libm::log2(rng.random())) {
                bits = changed_bits;
            } else {
                self.table = previous;
                self.update_classes(moved);
            }
            if bits < best.0 - 1e-6 {
                (best, stalled_steps) = ((bits, self.table.clone()), 0);
            }
        }
        best
    }

    fn build_candidate(mut self) -> Option<Candidate> {
        self.compute_label_bits();
        let (data, table) = (self.evaluator.data, &self.table);
        let labels = self.counts.chunks(data.label_count()).map(|counts| Some(Symbol::new(find_majority(counts))));
        let by_class =
            Table::from_fn(table.state_count, table.class_count, |state, class| table.get_target(state, class));
        let machine = data.expand_table(&by_class.ok()?, |column| table.find_class(column), labels.collect())?;
        let label_bits = f64::from(table.find_reachable().count_ones()) * data.label_code.label_bits;

        Some(Candidate { machine, model_bits: self.compute_model_bits() + label_bits, rule: None })
    }
}
