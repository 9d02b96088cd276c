//! The training traces, split into folds, with synthetic faults for estimating sensitivity.

use rand::RngExt;
use rand::seq::IndexedRandom;
use rayon::prelude::*;

use dfalearn_core::automaton::views::Measurement;
use dfalearn_core::automaton::{Edit, EventDurations};
use dfalearn_core::{Control, FaultKind, Result, Sample, Symbol, Word, rng};

pub(super) const FOLD_COUNT: usize = 5;

/// The number of faults that are planted, unless their traces exceed [`MAX_SAMPLED_EVENTS`].
const PLANTED_FAULT_COUNT: usize = 1000;

/// The most events that a step reads if it needs only a subsample.
pub(super) const MAX_SAMPLED_EVENTS: usize = 200_000;

/// A planted slowdown multiplies one duration by this.
const SLOWDOWN_FACTOR: f32 = 10.0;

/// The copies of one trace that are held out in one fold.
pub(super) struct Row<'s> {
    /// An index into [`Corpus::words`].
    pub(super) word_index: usize,
    /// Empty if the log has no times.
    pub(super) durations: &'s [EventDurations],
    pub(super) weight: u32,
    /// The copies of the trace in all folds.
    pub(super) multiplicity: u32,
    pub(super) fold: usize,
}

/// A held-out trace with one synthetic fault.
pub(super) struct PlantedFault {
    pub(super) kind: FaultKind,
    fold: usize,
    word: Word,
    durations: Vec<EventDurations>,
}

/// One view's measurements, each by a model that was fitted without the trace's fold.
#[derive(Clone)]
pub(super) struct CrossValidation {
    /// For each of [`Corpus::rows`].
    pub(super) held_out: Vec<Measurement>,
    /// For each of [`Corpus::faults`].
    pub(super) planted: Vec<Measurement>,
}

pub(super) struct Corpus<'s> {
    pub(super) sample: &'s Sample,
    /// The distinct words of the sample, in its order.
    pub(super) words: Vec<Word>,
    pub(super) rows: Vec<Row<'s>>,
    pub(super) faults: Vec<PlantedFault>,
    /// How often the sample repeats every row. The weights are divided by it.
    pub(super) copy_count: u32,
    pub(super) control: &'s Control,
}

impl<'s> Corpus<'s> {
    /// Splits the words of `sample` that have positive `word_counts` into folds, and plants faults with `seed`.
    pub(super) fn new(sample: &'s Sample, word_counts: &[u32], seed: u64, control: &'s Control) -> Self {
        let words = Vec::from_iter(sample.examples().map(|example| example.word));
        let timed = sample.timed_traces().chunk_by(|left, right| left == right).filter(|copies| copies[0].label);
        let mut traces: Vec<(usize, &[EventDurations], u32)> = match sample.timed_traces() {
            [] => word_counts.iter().enumerate().map(|(index, &count)| (index, &[][..], count)).collect(),
            _ => Vec::from_iter(timed.filter_map(|copies| {
                let index = words.binary_search_by(|word| word[..].cmp(&copies[0].word)).ok()?;
                Some((index, &copies[0].durations[..], copies.len() as u32))
            })),
        };
        traces.retain(|trace| word_counts[trace.0] > 0);
        let copy_count = dfalearn_passive::estimate_copy_count(traces.iter().map(|trace| trace.2));
        let (mut rows, mut position) = (Vec::new(), 0);
        for (word_index, durations, count) in traces {
            let multiplicity = count.div_ceil(copy_count);
            rows.extend((0..multiplicity).take(FOLD_COUNT).map(|offset| {
                let weight = (multiplicity - offset).div_ceil(FOLD_COUNT as u32);
                Row { word_index, durations, weight, multiplicity, fold: (position + offset as usize) % FOLD_COUNT }
            }));
            position += multiplicity as usize;
        }
        let mut corpus = Corpus { sample, words, rows, faults: Vec::new(), copy_count, control };
        corpus.plant_faults(word_counts, seed);
        corpus
    }

    /// Mutates random traces. A mutant that equals a normal trace is no fault, and is skipped.
    fn plant_faults(&mut self, word_counts: &[u32], seed: u64) {
        let (mut rng, mut event_count) = (rng::seeded(seed), 0);
        let mut total = 0;
        let cumulative_weights = Vec::from_iter(self.rows.iter().map(|row| (total += row.weight, total).1));
        let kinds = [FaultKind::Swap, FaultKind::Deletion, FaultKind::Insertion, FaultKind::Slowdown];
        for kind in kinds.into_iter().cycle().take(PLANTED_FAULT_COUNT) {
            let position = rng.random_range(0..total);
            let row = &self.rows[cumulative_weights.partition_point(|&sum| sum <= position)];
            let (word, mut durations) = (&self.words[row.word_index], Vec::new());
            let index = rng.random_range(0..word.len().max(1));
            let random_event = self.words.choose(&mut rng).and_then(|word| word.choose(&mut rng));
            let word = match (kind, row.durations.get(index), random_event) {
                (FaultKind::Swap, ..) if index + 1 < word.len() => Edit::apply(&[Edit::Swap(index)], word),
                (FaultKind::Deletion, ..) if index < word.len() => Edit::apply(&[Edit::Delete(index)], word),
                (FaultKind::Insertion, _, Some(&event)) => Edit::apply(&[Edit::Insert(index, event)], word),
                (FaultKind::Slowdown, Some(old), _) if old.delay > Some(0.0) || old.span > Some(0.0) => {
                    let [delay, span] = [old.delay, old.span].map(|seconds| Some(seconds? * SLOWDOWN_FACTOR));
                    durations.extend(row.durations);
                    durations[index] = EventDurations { delay, span };
                    word.clone()
                }
                _ => continue,
            };
            let is_normal = self.words.binary_search_by(|other| other[..].cmp(&word)).is_ok_and(|i| word_counts[i] > 0);
            if (kind == FaultKind::Slowdown || !is_normal) && event_count < MAX_SAMPLED_EVENTS {
                event_count += word.len();
                self.faults.push(PlantedFault { kind, fold: row.fold, word, durations });
            }
        }
    }

    /// Returns the number of traces in the rows whose index satisfies `predicate`.
    pub(super) fn count_traces(&self, predicate: impl Fn(usize) -> bool) -> u64 {
        (0..self.rows.len()).filter(|&index| predicate(index)).map(|index| u64::from(self.rows[index].weight)).sum()
    }

    /// Returns the weight of each of [`Self::words`] in `rows`.
    pub(super) fn sum_weights(&self, rows: &[&Row<'_>]) -> Vec<u32> {
        let mut weights = vec![0; self.words.len()];
        rows.iter().for_each(|row| weights[row.word_index] += row.weight);
        weights
    }

    /// Calls `fit` for each fold in parallel, with its index and the rows of the other folds.
    pub(super) fn fit_folds<M: Send>(&self, fit: impl Fn(usize, &[&Row<'s>]) -> Result<M> + Sync) -> Result<Vec<M>> {
        let fit_fold = |fold| fit(fold, &Vec::from_iter(self.rows.iter().filter(|row| row.fold != fold)));
        let models = self.control.parallel(|| (0..FOLD_COUNT).into_par_iter().map(fit_fold).collect());
        // A model whose fitting was interrupted would give a meaningless threshold.
        self.control.check().and(models)
    }

    /// Calls `measure` with the fold, events and durations of each row and each planted fault.
    pub(super) fn cross_validate(
        &self,
        mut measure: impl FnMut(usize, &[Symbol], &[EventDurations]) -> Measurement,
    ) -> CrossValidation {
        let rows = self.rows.iter().map(|row| measure(row.fold, &self.words[row.word_index], row.durations));
        let held_out = rows.collect();
        let planted = self.faults.iter().map(|fault| measure(fault.fold, &fault.word, &fault.durations)).collect();
        CrossValidation { held_out, planted }
    }
}
