//! The anomaly detector. Each of its views measures one kind of nonconformity, and has a calibrated threshold.

mod counts;
mod diagnosis;
mod durations;
mod edit;
mod neighbors;
mod order;
mod rarity;
mod repair;

pub use counts::Miscount;
pub use diagnosis::{Deviation, Diagnosis};
pub use durations::{
    DurationDeviation, DurationKind, DurationStatistics, DurationTable, EventDurations, format_seconds,
};
pub use edit::Edit;

/// The parts of a detector, for its learner and its file format.
#[doc(hidden)]
pub mod views {
    pub use super::counts::{ConditionalCounts, CountDistribution, CountModel, CountRules, EventCounter};
    pub use super::counts::{Invariant, get_bin};
    pub use super::neighbors::{CountVector, NeighborIndex};
    pub use super::order::{Measurement, OrderModel, Projection};
    pub use super::{DetectorParameters, NOISE_FLOOR, ViewKind};
}

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{EstimateError, Frequencies};
use crate::{Alphabet, Error, Result, Symbol};
use counts::{CountModel, CountRules, EventCounter};
pub use neighbors::NOISE_FLOOR;
use neighbors::{CountVector, NeighborIndex};
use order::{OrderModel, Projection};

/// A way to measure a trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum ViewKind {
    /// The most surprising step.
    Order,
    /// The most surprising count.
    Count,
    /// The most surprising step in any projection.
    Projections,
    /// The average surprise of the steps.
    Average,
    /// The distance to the nearest count vector.
    Neighbors,
    /// The most unusual time between events.
    Delays,
    /// The most unusual time from an event's start to its end.
    Spans,
}

/// The keys of a detector's file, apart from its automaton.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct DetectorParameters {
    /// The measurement above which each view raises an alarm.
    pub thresholds: BTreeMap<ViewKind, f64>,
    /// The measurements that a half, a quarter and so on of the normal traces exceed.
    pub quantiles: BTreeMap<ViewKind, Vec<f64>>,
    /// Whether an event that was never observed raises an alarm. Version 0.2.0 did not write it.
    pub new_events_alarm: Option<bool>,
    /// The false alarm rate that calibration showed. Version 0.2.0 did not write it.
    pub false_alarm_bound: Option<f64>,
    /// For [`ViewKind::Count`].
    pub rules: CountRules,
    /// For [`ViewKind::Projections`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub projections: Vec<Projection>,
    /// For [`ViewKind::Neighbors`].
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub neighbors: Vec<CountVector>,
    /// For [`ViewKind::Delays`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delays: Option<DurationTable>,
    /// For [`ViewKind::Spans`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub spans: Option<DurationTable>,
}

impl DetectorParameters {
    fn check_views(&self) -> Result<()> {
        let has_data = [
            (ViewKind::Order, true),
            (ViewKind::Count, true),
            (ViewKind::Projections, !self.projections.is_empty()),
            (ViewKind::Neighbors, !self.neighbors.is_empty()),
            (ViewKind::Delays, self.delays.is_some()),
            (ViewKind::Spans, self.spans.is_some()),
        ];
        let is_ascending = |(threshold, quantiles): (&f64, &Vec<f64>)| {
            (0.001..=f64::MAX).contains(threshold) && [0.0].iter().chain(quantiles).chain([threshold]).is_sorted()
        };
        Err(Error::input(
            if !self.thresholds.keys().eq(self.quantiles.keys())
                || has_data.iter().any(|(view, has_data)| self.thresholds.contains_key(view) != *has_data)
            {
                EstimateError::ViewMismatch
            } else if !self.thresholds.values().zip(self.quantiles.values()).all(is_ascending) {
                EstimateError::InvalidScale
            } else if !self.delays.iter().chain(&self.spans).all(DurationTable::is_valid) {
                EstimateError::InvalidView { key: "durations" }
            } else {
                return Ok(());
            },
        ))
    }
}

/// Separates normal traces from anomalous ones. `Learner::learn_detector` creates one.
///
/// Its views measure the order of a trace's events, their counts and their durations. A trace's score is the highest
/// of any view, and is anomalous above 1. A word may hold symbols past the end of the alphabet, for new events.
#[derive(Clone, Debug)]
pub struct Detector {
    parameters: Arc<DetectorParameters>,
    order: Arc<OrderModel>,
    counts: Arc<CountModel>,
    projections: Arc<[OrderModel]>,
    neighbors: Arc<NeighborIndex>,
}

impl PartialEq for Detector {
    fn eq(&self, other: &Self) -> bool {
        (self.frequencies(), &self.parameters) == (other.frequencies(), &other.parameters)
    }
}

impl Eq for Detector {}

impl Detector {
    /// The highest score that is normal.
    pub const THRESHOLD: f64 = 1.0;

    /// The default target for the fraction of normal traces that raise an alarm.
    pub const FALSE_ALARMS: f64 = 0.001;

    /// Creates a detector from the automaton of the normal traces and its other `parameters`.
    ///
    /// # Errors
    ///
    /// An [`EstimateError`] if the parameters are inconsistent or out of range.
    #[doc(hidden)]
    pub fn new(frequencies: Frequencies, mut parameters: DetectorParameters) -> Result<Self> {
        parameters.check_views()?;
        let event_count = frequencies.alphabet().len();
        // For a file of version 0.2.0, the events that only one trace had estimate the rate of new ones.
        let singletons = parameters.rules.events.iter().filter(|e| e.histogram.iter().skip(1).max() == Some(&1));
        parameters.new_events_alarm.get_or_insert(2 * singletons.count() as u64 <= frequencies.words());
        Ok(Detector {
            counts: CountModel::new(parameters.rules.clone(), event_count)?.into(),
            projections: parameters.projections.iter().map(|part| part.compile(event_count)).collect::<Result<_>>()?,
            neighbors: NeighborIndex::new(&parameters.neighbors, event_count)?.into(),
            order: OrderModel::new(frequencies, None).into(),
            parameters: parameters.into(),
        })
    }

    /// Returns the automaton of the normal traces, with their counts.
    #[inline]
    pub fn frequencies(&self) -> &Frequencies {
        &self.order.table
    }

    /// Returns the events of the normal traces.
    #[inline]
    pub fn alphabet(&self) -> &Alphabet {
        self.frequencies().alphabet()
    }

    /// Returns the other keys of the model file.
    #[doc(hidden)]
    pub fn parameters(&self) -> &DetectorParameters {
        &self.parameters
    }

    /// Returns the false alarm rate that calibration showed, if the model file has it.
    pub fn false_alarm_bound(&self) -> Option<f64> {
        self.parameters.false_alarm_bound
    }

    /// Returns the usual durations of each kind that the training log had.
    pub fn duration_tables(&self) -> impl Iterator<Item = (DurationKind, &DurationTable)> {
        let tables = [(DurationKind::Delay, &self.parameters.delays), (DurationKind::Span, &self.parameters.spans)];
        tables.into_iter().filter_map(|(kind, table)| Some((kind, table.as_ref()?)))
    }

    /// Returns a function that computes [`Self::score`], and reuses its buffers.
    pub fn scorer(&self) -> impl FnMut(&[Symbol]) -> f64 {
        let mut counter = EventCounter::default();
        move |word| {
            let counter = counter.count_word(word, self.alphabet().len());
            let (worst_step, average) = self.order.measure(word);
            let projected = self.projections.iter().map(|model| model.measure(word).0.value).fold(0.0, f64::max);
            let has_neighbors = !self.parameters.neighbors.is_empty();
            let measurements = [
                (ViewKind::Order, worst_step.value),
                (ViewKind::Count, self.counts.measure(counter)),
                (ViewKind::Projections, projected),
                (ViewKind::Average, average),
                (ViewKind::Neighbors, if has_neighbors { self.neighbors.find_nearest(counter).0 } else { 0.0 }),
            ];
            let base_score = if self.find_new_event(word).is_some() { 2.0 * Self::THRESHOLD } else { 0.0 };
            measurements.into_iter().map(|(view, value)| self.normalize(view, value)).fold(base_score, f64::max)
        }
    }

    /// Returns the anomaly score of the events of a trace, from 0 up.
    pub fn score(&self, word: &[Symbol]) -> f64 {
        self.scorer()(word)
    }

    /// Returns the anomaly score of `durations`, which has an entry for each event of `word` or is empty. The score of
    /// a timed trace is the higher of this and [`Self::score`].
    pub fn score_durations(&self, word: &[Symbol], durations: &[EventDurations]) -> f64 {
        let tables = self.duration_tables().filter(|_| !durations.is_empty());
        let score = |(kind, table): (DurationKind, &DurationTable)| {
            self.normalize(kind.into(), table.measure(kind, &self.order, (word, durations)))
        };
        tables.map(score).fold(0.0, f64::max)
    }

    /// Returns true if the events of a trace raise no alarm.
    pub fn is_normal(&self, word: &[Symbol]) -> bool {
        self.score(word) <= Self::THRESHOLD
    }

    /// Returns the index of the first event that raises an alarm by being new.
    fn find_new_event(&self, word: &[Symbol]) -> Option<usize> {
        self.order.find_new_event(word).filter(|_| self.parameters.new_events_alarm == Some(true))
    }

    /// Returns the threshold of `view`, which is infinite if the detector lacks it.
    fn get_threshold(&self, view: ViewKind) -> f64 {
        self.parameters.thresholds.get(&view).copied().unwrap_or(f64::INFINITY)
    }

    /// Maps a measurement to a score. Above the threshold that is their ratio. Below it, the score is linear in the
    /// logarithm of the conformal p-value, so that it is comparable between views.
    #[inline]
    fn normalize(&self, view: ViewKind, value: f64) -> f64 {
        let threshold = self.get_threshold(view);
        let quantiles = self.parameters.quantiles.get(&view);
        let Some(quantiles) = quantiles.filter(|_| 0.0 < value && value < threshold) else { return value / threshold };
        let rank = quantiles.partition_point(|&quantile| quantile < value);
        let low = rank.checked_sub(1).map_or(0.0, |previous| quantiles[previous]);
        let high = quantiles.get(rank).copied().unwrap_or(threshold);
        (rank as f64 + (value - low) / (high - low)) / (quantiles.len() + 1) as f64
    }
}

impl From<DurationKind> for ViewKind {
    fn from(kind: DurationKind) -> Self {
        match kind {
            DurationKind::Delay => ViewKind::Delays,
            DurationKind::Span => ViewKind::Spans,
        }
    }
}
