//! Conformal calibration: one rank among the held-out measurements sets the thresholds of all views.

use super::concurrency::MIN_OBSERVATIONS;
use super::corpus::{Corpus, CrossValidation, FOLD_COUNT};
use dfalearn_core::automaton::views::{NOISE_FLOOR, ViewKind};
use dfalearn_core::{Detector, FalseAlarms};
use dfalearn_passive::log2::log2_choose;

/// The probability that the stated bound on false alarms fails.
const SIGNIFICANCE: f64 = 0.1;

/// A threshold is this factor above the measurement that sets it, since measurements come in ties, and rise a little
/// when the last fold is added.
pub(super) const MARGIN: f64 = 1.2;

/// The largest fraction of the traces that one view may set aside as faults.
pub(super) const MAX_OUTLIER_FRACTION: f64 = 0.02;

/// A feature that this many other traces show is no fault, unless it is rarer than the default false alarm rate.
const MIN_NORMAL_SUPPORT: u32 = 4;

/// The state of calibration that the views share.
#[derive(Clone)]
pub(super) struct Calibrator<'c> {
    corpus: &'c Corpus<'c>,
    /// By row: whether it raises an alarm whatever the thresholds. Such a row sets none.
    pub(super) is_excluded: Vec<bool>,
    trace_count: u64,
    target_rate: f64,
    /// The lowest threshold for a step's surprise: [`NOISE_FLOOR`] bits beyond the worst step that half of the traces
    /// of average length have by chance.
    pub(super) min_bits: f64,
}

impl<'c> Calibrator<'c> {
    pub(super) fn new(corpus: &'c Corpus<'c>, target_rate: f64) -> Self {
        let trace_count = corpus.count_traces(|_| true);
        let steps =
            corpus.rows.iter().map(|row| f64::from(row.weight) * (corpus.words[row.word_index].len() + 1) as f64);
        let min_bits = NOISE_FLOOR + (steps.sum::<f64>() / trace_count as f64 / 2.0).log2();
        Calibrator { corpus, is_excluded: vec![false; corpus.rows.len()], trace_count, target_rate, min_bits }
    }

    /// Sorts the rows that are not excluded by descending measurement.
    pub(super) fn rank_rows(&self, kind: ViewKind, view: &CrossValidation) -> Ranking {
        let get_value = |row: usize| view.held_out[row].value;
        let mut rows = Vec::from_iter((0..self.is_excluded.len()).filter(|&row| !self.is_excluded[row]));
        rows.sort_by(|&left, &right| get_value(right).total_cmp(&get_value(left)));
        let mut rank = 0;
        let ranked = rows.into_iter().map(|row| {
            rank += u64::from(self.corpus.rows[row].weight);
            RankedRow { row, value: get_value(row), rank }
        });
        let floor = match kind {
            ViewKind::Delays | ViewKind::Spans => NOISE_FLOOR,
            // Each event has a test of its presence and one of its count, so chance explains one more bit.
            ViewKind::Count | ViewKind::Neighbors => self.min_bits + 1.0,
            _ => self.min_bits,
        };
        let mut ranking = Ranking { rows: ranked.collect(), floor, is_fixed: false };
        // A distance over the noise floor means new counts in any log, which is more reliable than the few highest
        // ranks. So that threshold stands if the traces are enough to test the target rate, and do not refute it.
        if kind == ViewKind::Neighbors && self.trace_count as f64 * self.target_rate >= 1.0 {
            let alarm_count = ranking.count_above(NOISE_FLOOR) as usize;
            let mut probabilities = compute_binomial_cdf(self.trace_count, self.target_rate).take(alarm_count);
            // Where alarms are few, a false refutation loses most of the view, so it needs strong evidence.
            let significance = SIGNIFICANCE.powi(if (alarm_count as f64) < MIN_OBSERVATIONS { 3 } else { 1 });
            if probabilities.all(|probability| probability < 1.0 - significance) {
                (ranking.floor, ranking.is_fixed) = (NOISE_FLOOR, true);
            }
        }
        ranking
    }

    /// Excludes the highest rows of `view` if they look like faults in the training log, and returns their indices.
    ///
    /// Rare normal behavior thins out gradually, and faults do not. So each must have a feature that is too rare to
    /// count as normal, and they must outnumber twice the traces that come within two margins of them.
    pub(super) fn exclude_outliers(&mut self, kind: ViewKind, view: &CrossValidation) -> Vec<usize> {
        let ranking = self.rank_rows(kind, view);
        let normal_support = MIN_NORMAL_SUPPORT.max((Detector::FALSE_ALARMS * self.trace_count as f64) as u32);
        let is_eligible = |ranked: &&RankedRow| {
            ranked.value > ranking.floor
                && ranked.rank as f64 <= MAX_OUTLIER_FRACTION * self.trace_count as f64
                && view.held_out[ranked.row].support < normal_support
        };
        let eligible = Vec::from_iter(ranking.rows.iter().take_while(is_eligible));
        let precedes_gap = |last: &&RankedRow| {
            ranking.get_value(last.rank) < last.value
                && 2 * (ranking.count_above(last.value / MARGIN.powi(2)) - last.rank) < last.rank
        };
        let count = eligible.iter().rposition(precedes_gap).map_or(0, |index| index + 1);
        let outliers = Vec::from_iter(eligible[..count].iter().map(|ranked| ranked.row));
        outliers.iter().for_each(|&row| self.is_excluded[row] = true);
        outliers
    }

    /// Returns the highest common rank whose alarms still show the target rate, or 0 if none does, and the rate that
    /// it shows. An equal rank in every view is an equal p-value, so this calibrates the smallest p-value.
    pub(super) fn choose_rank(&self, rankings: &[Ranking]) -> (u64, FalseAlarms) {
        let count_alarms = |rank: u64| {
            let mut is_alarm = self.is_excluded.clone();
            for ranking in rankings {
                let cutoff = ranking.get_cutoff(rank);
                ranking.rows.iter().take_while(|ranked| ranked.value > cutoff).for_each(|r| is_alarm[r.row] = true);
            }
            // Each fitted cutoff is one more trace that would have raised an alarm. The binomial bound allows for one.
            let fitted_count = rankings.iter().filter(|ranking| ranking.get_cutoff(rank) > ranking.floor).count();
            // Unevenly copied rows hide traces that occurred once, so those with few copies get the singletons' rate.
            let count = |max: u32, is_counted: &dyn Fn(usize) -> bool| {
                self.corpus.count_traces(|row| self.corpus.rows[row].multiplicity <= max && is_counted(row))
            };
            let (alarm_count, max_multiplicity) = (count(u32::MAX, &|row| is_alarm[row]), FOLD_COUNT as u32);
            let extrapolated =
                count(1, &|row| is_alarm[row]) * count(max_multiplicity, &|_| true) / count(1, &|_| true).max(1);
            (alarm_count, alarm_count.max(extrapolated) + fitted_count.saturating_sub(1) as u64)
        };
        let cdf = compute_binomial_cdf(self.trace_count, self.target_rate);
        let ranks = Vec::from_iter(1..cdf.take_while(|&probability| probability <= SIGNIFICANCE).count() as u64);
        let rank = ranks.partition_point(|&rank| count_alarms(rank).1 <= ranks.len() as u64) as u64;
        let (alarms, charged_alarms) = count_alarms(rank);
        let shown = compute_upper_bound(self.trace_count, charged_alarms);
        (rank, FalseAlarms { bound: self.target_rate, shown, held_out: self.trace_count, alarms })
    }
}

struct RankedRow {
    row: usize,
    value: f64,
    /// The number of traces in this row and the earlier ones.
    rank: u64,
}

/// The held-out measurements of one view, in descending order.
pub(super) struct Ranking {
    rows: Vec<RankedRow>,
    /// The lowest threshold.
    floor: f64,
    /// Whether the threshold is the floor at every rank.
    is_fixed: bool,
}

impl Ranking {
    /// Returns the lowest measurement that at most `rank` traces exceed.
    fn get_value(&self, rank: u64) -> f64 {
        self.rows.get(self.rows.partition_point(|ranked| ranked.rank <= rank)).map_or(0.0, |ranked| ranked.value)
    }

    fn count_above(&self, value: f64) -> u64 {
        self.rows[..self.rows.partition_point(|ranked| ranked.value > value)].last().map_or(0, |ranked| ranked.rank)
    }

    /// Returns the measurement above which a held-out trace counts as a false alarm at `rank`.
    fn get_cutoff(&self, rank: u64) -> f64 {
        if self.is_fixed { self.floor } else { self.get_value(rank).max(self.floor) }
    }

    /// Returns the threshold at `rank`. At rank 0 it is beyond every held-out measurement.
    pub(super) fn get_threshold(&self, rank: u64) -> f64 {
        round_up(if self.is_fixed { self.floor } else { (MARGIN * self.get_value(rank)).max(self.floor) })
    }

    /// Returns the measurements that a half, a quarter and so on of the traces exceed, up to `threshold`.
    pub(super) fn list_quantiles(&self, threshold: f64) -> Vec<f64> {
        let ranks = std::iter::successors(Some(self.count_above(-1.0) / 2), |&rank| (rank > 1).then_some(rank / 2));
        ranks.map(|rank| round_up(MARGIN.sqrt() * self.get_value(rank)).min(threshold)).collect()
    }
}

/// Rounds up to three decimals, to keep the model file short.
fn round_up(value: f64) -> f64 {
    (value * 1000.0).ceil() / 1000.0
}

/// Returns the Clopper–Pearson upper bound on a rate with `alarm_count` alarms in `trace_count` traces.
fn compute_upper_bound(trace_count: u64, alarm_count: u64) -> f64 {
    let (mut low, mut high) = (0.0, 1.0);
    while high - low > 1e-9 {
        let rate = f64::midpoint(low, high);
        let probability = compute_binomial_cdf(trace_count, rate).nth(alarm_count as usize);
        *(if probability.is_some_and(|probability| probability <= SIGNIFICANCE) { &mut high } else { &mut low }) = rate;
    }
    high
}

/// Returns the probabilities of at most 0, 1, 2 and so on alarms in `trace_count` traces at `rate`.
fn compute_binomial_cdf(trace_count: u64, rate: f64) -> impl Iterator<Item = f64> {
    let trace_count = trace_count as u32;
    (0..=trace_count).scan(0.0, move |sum, alarms| {
        let bits = f64::from(alarms) * rate.log2() + f64::from(trace_count - alarms) * (1.0 - rate).log2();
        *sum += (log2_choose(trace_count, alarms) + bits).exp2();
        Some(*sum)
    })
}
