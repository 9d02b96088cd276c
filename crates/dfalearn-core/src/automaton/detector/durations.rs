//! The duration views: steps that are unusually slow or quick.

use serde::{Deserialize, Serialize};

use super::order::{OrderModel, Step};
use crate::{StateId, Symbol};

/// The durations of one event, in seconds.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct EventDurations {
    /// The time since the previous event of its trace.
    pub delay: Option<f32>,
    /// The time from its start to its end.
    pub span: Option<f32>,
}

/// Selects a field of [`EventDurations`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum DurationKind {
    /// See [`EventDurations::delay`].
    Delay,
    /// See [`EventDurations::span`].
    Span,
}

impl DurationKind {
    /// Calls `visit` with each step of `word` that has a duration of this kind, its event and that duration.
    #[inline]
    pub fn for_each_duration(
        self,
        order: &OrderModel,
        word: &[Symbol],
        durations: &[EventDurations],
        mut visit: impl FnMut(Step, Symbol, f64),
    ) {
        order.for_each_step(word, |step| {
            let Some((&event, both)) = word.get(step.index).zip(durations.get(step.index)) else { return };
            if let Some(seconds) = if self == DurationKind::Delay { both.delay } else { both.span } {
                visit(step, event, f64::from(seconds).max(0.0));
            }
        });
    }
}

/// The usual duration of an event in one state, or in any.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct DurationStatistics {
    /// The index of the event.
    pub event: u32,
    /// The source state of the transition. `None` is the fallback for all other states.
    pub state: Option<u32>,
    /// In seconds.
    pub median: f64,
    /// A robust standard deviation of ln(seconds + [jitter](DurationTable::jitter)).
    pub spread: f64,
}

/// The durations of one [kind](DurationKind) in normal traces.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DurationTable {
    /// Seconds that are added before taking a logarithm. They absorb the clock's resolution, and pauses that can
    /// affect any step.
    pub jitter: f64,
    /// Sorted by event and state.
    pub steps: Vec<DurationStatistics>,
}

impl DurationTable {
    /// Returns the statistics of `event` in `state`, or else those of `event` in any state.
    #[inline]
    pub fn find_statistics(&self, state: Option<StateId>, event: Symbol) -> Option<&DurationStatistics> {
        let find = |state| self.steps.binary_search_by_key(&(event.index() as u32, state), |s| (s.event, s.state));
        let index = find(state.map(|state| state.index() as u32)).or_else(|_| find(None)).ok()?;
        Some(&self.steps[index])
    }

    /// Returns the number of spreads between `seconds` and the median of `usual`.
    #[inline]
    pub fn compute_deviation(&self, usual: &DurationStatistics, seconds: f64) -> f64 {
        ((seconds + self.jitter) / (usual.median + self.jitter)).ln().abs() / usual.spread
    }

    /// Returns the durations that are one spread below and above the median of `usual`.
    pub fn compute_range(&self, usual: &DurationStatistics) -> [f64; 2] {
        [-usual.spread, usual.spread].map(|offset| ((usual.median + self.jitter) * offset.exp() - self.jitter).max(0.0))
    }

    /// Calls `visit` with the comparison of each duration of a trace with its usual value.
    #[inline]
    pub fn for_each_deviation(
        &self,
        kind: DurationKind,
        order: &OrderModel,
        (word, durations): (&[Symbol], &[EventDurations]),
        mut visit: impl FnMut(DurationDeviation),
    ) {
        kind.for_each_duration(order, word, durations, |step, event, seconds| {
            if let Some(usual) = self.find_statistics(step.is_certain.then_some(step.state), event) {
                let spreads = self.compute_deviation(usual, seconds);
                visit(DurationDeviation { at: step.index, kind, seconds, median: usual.median, spreads });
            }
        });
    }

    /// Returns the largest deviation in a trace, in spreads.
    pub fn measure(&self, kind: DurationKind, order: &OrderModel, trace: (&[Symbol], &[EventDurations])) -> f64 {
        let mut worst = 0.0;
        self.for_each_deviation(kind, order, trace, |deviation| worst = deviation.spreads.max(worst));
        worst
    }

    pub(super) fn is_valid(&self) -> bool {
        let is_positive = |value: f64| (1e-12..=1e39).contains(&value);
        is_positive(self.jitter)
            && self.steps.iter().all(|step| (0.0..=1e39).contains(&step.median) && is_positive(step.spread))
            && self.steps.is_sorted_by(|left, right| (left.event, left.state) < (right.event, right.state))
    }
}

/// A duration beside its usual value.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct DurationDeviation {
    /// The index of the event.
    pub at: usize,
    /// Which of its durations this is.
    pub kind: DurationKind,
    /// The duration.
    pub seconds: f64,
    /// The median for that step, in seconds.
    pub median: f64,
    /// The distance between the two, in [spreads](DurationStatistics::spread).
    pub spreads: f64,
}

/// Formats a duration to three significant digits, in a unit from microseconds to days.
pub fn format_seconds(seconds: f64) -> String {
    let units = [(86_400.0, "d"), (3600.0, "h"), (60.0, "min"), (1.0, "s"), (1e-3, "ms"), (1e-6, "µs")];
    let (size, unit) = units.into_iter().find(|unit| seconds >= unit.0).unwrap_or((1.0, "s"));
    let scale = 10f64.powf((2.0 - (seconds / size).log10().floor()).clamp(0.0, 9.0));
    format!("{} {unit}", (seconds / size * scale).round() / scale)
}
