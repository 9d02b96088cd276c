//! Estimates leave-one-out rates from the structure of a model, without learning again.
//!
//! A held-out word is misclassified if it alone supports a transition or an output. It may also be if its transitions
//! were chosen to fit it. So each word is assigned to its least used transition. Where transitions take as many bits as
//! the labels assigned to them, those labels were memorised, whatever the model predicts elsewhere.

use dfalearn_core::ClassRate;

use super::evaluation::Evaluation;
use crate::log2::log2_choose;

/// The exponent in [`memorised_fraction`]. On the tuning sources of the calibration benchmark, 3 trusts a model that
/// memorised wrong labels, and 2 trusts fewer correct models.
pub(crate) const DEFAULT_EXPONENT: f64 = 2.5;

/// The exponent after a search found no sign of wrong labels. It lets correct models of sparse samples be trusted.
pub(crate) const NOISE_FREE_EXPONENT: f64 = 4.0;

/// Returns the fraction of the data that a model has memorised, given the `ratio` of its bits to those it explains.
pub(super) fn memorised_fraction(ratio: f64, exponent: f64) -> f64 {
    ratio.min(1.0).powf(exponent)
}

/// A model's transitions, grouped by the number of distinct words that take them, in ascending order.
pub(super) struct Tiers {
    /// The tier of each transition.
    pub(super) by_edge: Vec<u32>,
    /// The description length of each tier. The last tier has no transition, and is that of the empty word.
    bits: Vec<f64>,
}

/// How well the other words of a sample support the path of one word.
#[derive(Clone, Copy)]
pub(super) struct PathSupport {
    /// The tier of its least used transition.
    pub(super) tier: u32,
    /// The probability that the model would lack a part of the path without this word.
    pub(super) loss_probability: f32,
}

/// Adjacent tiers that are scored together.
struct TierBlock {
    tier_count: usize,
    bits: f64,
    words_by_class: Vec<u32>,
}

impl Tiers {
    /// `word_counts` has the number of distinct words on each transition, and `edge_bits` the cost of each used one.
    pub(super) fn new(word_counts: &[u32], edge_bits: impl IntoIterator<Item = (usize, f64)>) -> Self {
        let mut levels = Vec::from_iter(word_counts.iter().copied().filter(|&count| count > 0));
        levels.sort_unstable();
        levels.dedup();
        let tier_of = |&count: &u32| levels.partition_point(|&level| level < count) as u32;
        let (by_edge, mut bits) = (Vec::from_iter(word_counts.iter().map(tier_of)), vec![0.0; levels.len() + 1]);
        edge_bits.into_iter().for_each(|(edge, cost)| bits[by_edge[edge] as usize] += cost);
        Tiers { by_edge, bits }
    }

    pub(super) fn last(&self) -> u32 {
        self.bits.len() as u32 - 1
    }

    /// Returns the expected rate of each class. `paths` has an entry for each word of `evaluation`, and
    /// `min_miss_probabilities` a lower bound for each class.
    pub(super) fn estimate_rates(
        &self,
        mut evaluation: Evaluation,
        paths: &[PathSupport],
        min_miss_probabilities: &[f64],
        exponent: f64,
    ) -> Vec<ClassRate> {
        let class_count = evaluation.class_count();
        let cell = |index: usize, class: u32| paths[index].tier as usize * class_count + class as usize;
        let mut word_counts = vec![0; self.bits.len() * class_count];
        (0..).zip(&evaluation.outcomes).for_each(|(index, outcome)| word_counts[cell(index, outcome.class)] += 1);
        let overfit = self.overfit_probabilities(&word_counts, class_count, exponent);
        evaluation.add_trials(|index, outcome| {
            let memorised = overfit[cell(index, outcome.class)].max(min_miss_probabilities[outcome.class as usize]);
            let correct = (1.0 - f64::from(paths[index].loss_probability)) * (1.0 - memorised);
            Some(if outcome.is_wrong { 1.0 } else { 1.0 - correct })
        });
        evaluation.rates()
    }

    /// Returns the probability that a word is right only because the model was fitted to it. Both that and
    /// `word_counts` have an entry for each tier and class.
    fn overfit_probabilities(&self, word_counts: &[u32], class_count: usize, exponent: f64) -> Vec<f64> {
        let total = |block: &TierBlock| f64::from(block.words_by_class.iter().sum::<u32>());
        // A word also supports its more used transitions, so tiers are pooled until the bits per word are decreasing.
        let mut blocks: Vec<TierBlock> = Vec::new();
        for (&bits, counts) in self.bits.iter().zip(word_counts.chunks(class_count.max(1))) {
            let mut block = TierBlock { tier_count: 1, bits, words_by_class: counts.to_vec() };
            while let Some(last) = blocks.pop_if(|last| last.bits * total(&block) <= block.bits * total(last)) {
                block.words_by_class.iter_mut().zip(last.words_by_class).for_each(|(sum, count)| *sum += count);
                (block.tier_count, block.bits) = (block.tier_count + last.tier_count, block.bits + last.bits);
            }
            blocks.push(block);
        }
        let probabilities = |block: &TierBlock| {
            let add = |(sum, bits), &count| (sum + count, bits + log2_choose(sum + count, count));
            let (sum, label_bits) = block.words_by_class.iter().fold((0, 0.0), add);
            let memorised = memorised_fraction(block.bits / label_bits.max(1e-9), exponent);
            // Where labels are memorised, a new word gets each class with that class's frequency in the block.
            let miss = |&count: &u32| memorised * f64::from(sum - count) / f64::from(sum.max(1));
            Vec::from_iter(block.words_by_class.iter().map(miss)).repeat(block.tier_count)
        };
        blocks.iter().flat_map(probabilities).collect()
    }
}
