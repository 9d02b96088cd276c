//! Estimates the usual duration of each step.

use std::collections::BTreeMap;

use super::calibration::MARGIN;
use super::concurrency::MIN_OBSERVATIONS;
use super::corpus::{Corpus, Row};
use dfalearn_core::automaton::views::{NOISE_FLOOR, OrderModel};
use dfalearn_core::automaton::{DurationKind, DurationStatistics, DurationTable};

/// The lowest spread. A step that always took the same time may still vary by this fraction.
const MIN_SPREAD: f64 = 0.1;

/// The sorted durations of each event, in each state and (under `None`) in all.
pub(super) struct DurationSamples(BTreeMap<(u32, Option<u32>), Vec<f64>>);

impl DurationSamples {
    /// Collects the durations of `kind` in `rows`, whose states are those of `order`.
    pub(super) fn new(corpus: &Corpus<'_>, rows: &[&Row<'_>], kind: DurationKind, order: &OrderModel) -> Self {
        let mut samples = BTreeMap::<_, Vec<f64>>::new();
        for row in rows {
            kind.for_each_duration(order, &corpus.words[row.word_index], row.durations, |step, event, seconds| {
                let own_state = step.is_certain.then_some(Some(step.state.index() as u32));
                for state in [None].into_iter().chain(own_state) {
                    let copies = std::iter::repeat_n(seconds, row.weight as usize);
                    samples.entry((event.index() as u32, state)).or_default().extend(copies);
                }
            });
        }
        samples.values_mut().for_each(|durations| durations.sort_unstable_by(f64::total_cmp));
        DurationSamples(samples)
    }

    /// Returns the median and spread of each step. A spread is the mean absolute deviation of the logarithms, scaled
    /// to a standard deviation. It is shrunk towards that of the event's transitions, and that towards the overall one.
    pub(super) fn fit(&self, jitter: f64) -> DurationTable {
        let summarize = |(&(event, state), durations): (_, &Vec<f64>)| {
            let median = f64::midpoint(durations[(durations.len() - 1) / 2], durations[durations.len() / 2]);
            let deviations = durations.iter().map(|seconds| ((seconds + jitter) / (median + jitter)).ln().abs());
            // Until it is shrunk, `spread` is a sum over the degrees of freedom beside it.
            (DurationStatistics { event, state, median, spread: deviations.sum() }, durations.len() as f64 - 1.0)
        };
        let shrink = |steps: &[(DurationStatistics, f64)], prior: f64| {
            let pseudo_count = MIN_OBSERVATIONS / 2.0;
            let sum = steps.iter().map(|step| step.0.spread).sum::<f64>() + pseudo_count * prior;
            sum / (steps.iter().map(|step| step.1).sum::<f64>() + pseudo_count)
        };
        let summaries = Vec::from_iter(self.0.iter().map(summarize));
        let (overall, mut steps) = (shrink(&summaries, 0.0), Vec::new());
        for event_steps in summaries.chunk_by(|left, right| left.0.event == right.0.event) {
            let event_spread = shrink(&event_steps[1..], shrink(&event_steps[..1], overall));
            steps.extend(event_steps.iter().map(|&(step, freedom)| {
                // The last factor allows for the uncertainty of the median.
                let deviation = shrink(&[(step, freedom)], event_spread) * (freedom + 2.0) / (freedom + 1.0);
                let spread = (deviation * std::f64::consts::FRAC_PI_2.sqrt()).max(MIN_SPREAD);
                DurationStatistics { median: round(step.median), spread: round(spread), ..step }
            }));
        }
        DurationTable { jitter, steps }
    }

    /// Returns the smallest jitter whose upper limits are within [`MIN_SPREAD`] of the tightest, on average over the
    /// steps, or `None` if no duration is positive. A larger one would hide the delays of quick steps for no gain. The
    /// limits cover all but the `ignored_count` most unusual durations.
    pub(super) fn choose_jitter(&self, ignored_count: usize) -> Option<f64> {
        let positive = || self.0.values().flatten().copied().filter(|&seconds| seconds > 0.0);
        let (min, max) = (round(positive().reduce(f64::min)?), positive().reduce(f64::max)?);
        let compute_cost = |jitter: f64| {
            let table = self.fit(jitter);
            let steps = || table.steps.iter().zip(self.0.values()).filter(|(step, _)| step.state.is_some());
            let extremes = steps().flat_map(|(step, durations)| {
                let ends = durations.iter().take(ignored_count + 1);
                let ends = ends.chain(durations.iter().skip(ignored_count + 1).rev().take(ignored_count + 1));
                ends.map(|&seconds| table.compute_deviation(step, seconds))
            });
            let mut extremes = Vec::from_iter(extremes);
            extremes.sort_unstable_by(|left, right| right.total_cmp(left));
            let threshold = extremes.get(ignored_count).map_or(0.0, |extreme| MARGIN * extreme).max(NOISE_FLOOR);
            let limit = |step: &DurationStatistics| (step.median + jitter) * (threshold * step.spread).exp() - jitter;
            let log_sum: f64 = steps().map(|(step, durations)| durations.len() as f64 * limit(step).ln()).sum();
            log_sum / steps().map(|(_, durations)| durations.len()).sum::<usize>().max(1) as f64
        };
        let candidates = std::iter::successors(Some(min), |&jitter| (jitter < max).then_some(2.0 * jitter));
        let costs = Vec::from_iter(candidates.map(|jitter| (jitter, compute_cost(jitter))));
        let min_cost = costs.iter().map(|&(_, cost)| cost).reduce(f64::min)?;
        costs.into_iter().find(|&(_, cost)| cost <= min_cost + MIN_SPREAD).map(|(jitter, _)| jitter)
    }
}

/// Rounds to five significant digits, to keep the model file short.
fn round(value: f64) -> f64 {
    format!("{value:.4e}").parse().unwrap_or(value)
}
