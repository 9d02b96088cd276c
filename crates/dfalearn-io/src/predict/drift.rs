//! Detects an alarm rate far above a detector's bound, by a CUSUM test.

use super::PredictNote;

/// The alternative hypothesis multiplies the odds of an alarm by this.
const ODDS_RATIO: f64 = 10.0;

/// The likelihood ratio at which drift is reported. At the bound, that happens at most once in this many traces.
const MIN_LIKELIHOOD_RATIO: f64 = 1e9;

#[derive(Default)]
pub(super) struct DriftMonitor {
    bound: f64,
    /// The log likelihood ratio of the traces since it was last 0, and their counts.
    statistic: f64,
    trace_count: u64,
    alarm_count: u64,
    is_reported: bool,
}

impl DriftMonitor {
    /// `bound` is the fraction of normal traces that may raise an alarm.
    pub(super) fn new(bound: f64) -> Self {
        DriftMonitor { bound, ..DriftMonitor::default() }
    }

    /// Records the verdict on the trace at `line`. Returns a note once for each period of drift.
    #[inline]
    pub(super) fn record(&mut self, is_alarm: bool, line: u64) -> Option<PredictNote> {
        if !is_alarm && self.trace_count == 0 {
            return None;
        }
        let likelihood_ratio = if is_alarm { ODDS_RATIO } else { 1.0 } / (1.0 + (ODDS_RATIO - 1.0) * self.bound);
        self.statistic = (self.statistic + likelihood_ratio.ln()).min(MIN_LIKELIHOOD_RATIO.ln());
        (self.trace_count, self.alarm_count) = (self.trace_count + 1, self.alarm_count + u64::from(is_alarm));
        if self.statistic <= 0.0 {
            *self = DriftMonitor::new(self.bound);
        }
        let DriftMonitor { trace_count, alarm_count, bound, .. } = *self;
        (self.statistic >= MIN_LIKELIHOOD_RATIO.ln() && !std::mem::replace(&mut self.is_reported, true))
            .then_some(PredictNote::Drift { alarm_count, trace_count, line, bound_percent: 100.0 * bound })
    }
}
