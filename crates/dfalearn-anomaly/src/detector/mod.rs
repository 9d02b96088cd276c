//! Learns a detector from normal traces: fits each view, cross-validates it, and calibrates them all together.

mod calibration;
mod concurrency;
mod corpus;
mod counts;
mod durations;
mod projections;
mod summary;

use std::time::Instant;

use crate::error::EstimatorError;
use crate::stochastic::{build_report, choose_topology, get_positive_counts};
use calibration::Calibrator;
use corpus::{Corpus, CrossValidation, FOLD_COUNT};
use counts::{CountLearner, MAX_VECTORS};
use dfalearn_core::automaton::DurationKind;
use dfalearn_core::automaton::views::{
    CountModel, DetectorParameters, EventCounter, Measurement, NOISE_FLOOR, NeighborIndex, OrderModel, Projection,
    ViewKind,
};
use dfalearn_core::{Control, Detector, Error, Learned, ModelKind, Result, Sample};
use durations::DurationSamples;

/// Learns a detector from the positive words of `sample`, which are normal traces. `false_alarms` is the target
/// fraction of new normal traces that raise an alarm, and the report has the bound that the sample shows.
///
/// # Errors
///
/// An [`EstimatorError`] if `false_alarms` is out of range or there are too few traces, or [`Error::Stopped`].
pub fn learn_detector(sample: &Sample, false_alarms: f64, seed: u64, control: &Control) -> Result<Learned<Detector>> {
    let start_time = Instant::now();
    if !(false_alarms > 0.0 && false_alarms <= 0.5) {
        return Err(Error::input(EstimatorError::FalseAlarmRateOutOfRange { rate: false_alarms }));
    }
    let corpus = Corpus::new(sample, &get_positive_counts(sample, ModelKind::Detector)?, seed, control);
    let (trace_count, event_count) = (corpus.count_traces(|_| true), sample.alphabet().len());
    if trace_count < FOLD_COUNT as u64 {
        return Err(Error::input(EstimatorError::TooFewTraces { count: trace_count, min: FOLD_COUNT }));
    }
    let all_rows = Vec::from_iter(&corpus.rows);
    let weights = corpus.sum_weights(&all_rows);
    let mut views = ViewSet::new(&corpus, false_alarms);
    let is_majority = |predicate: &dyn Fn(usize) -> bool| 2 * corpus.count_traces(predicate) > trace_count;
    // Without a support, a measurement cannot make its trace an outlier.
    let plain = |value: f64| Measurement { value, support: u32::MAX };

    control.progress("setting thresholds", 0, None);
    let (topology, full_table) = choose_topology(sample, &weights, control)?;
    let orders = corpus
        .fit_folds(|_, rows| Ok(OrderModel::new(topology.learn(sample, &corpus.sum_weights(rows), control)?, None)))?;
    let novelty = corpus.cross_validate(|fold, word, _| plain(orders[fold].find_new_event(word).is_some().into()));
    let new_events_alarm = !is_majority(&|row| novelty.held_out[row].value > 0.0);
    let mut order_view = corpus.cross_validate(|fold, word, _| orders[fold].measure(word).0);
    let has_new_steps = is_majority(&|row| order_view.held_out[row].support == 0);
    let full_order = OrderModel::new(full_table, None);
    for (held_out, row) in order_view.held_out.iter_mut().zip(&corpus.rows) {
        // Merging can fail on all the traces where it did not on any fold, and they then show it themselves. And a rare
        // step would seem rarer than it is if its few traces fell into one fold.
        let Measurement { value, support } = full_order.measure(&corpus.words[row.word_index]).0;
        let other_support = if value > NOISE_FLOOR { support.saturating_sub(1) } else { 0 };
        *held_out = Measurement { value: held_out.value.max(value), support: held_out.support.max(other_support) };
    }
    views.add(ViewKind::Order, order_view);
    if new_events_alarm {
        views.add_novelty(&novelty);
    }
    if has_new_steps {
        views.add(ViewKind::Average, corpus.cross_validate(|fold, word, _| plain(orders[fold].measure(word).1)));
    }

    let (counts, mut counter) = (CountLearner::new(&corpus), EventCounter::default());
    let list_vectors = |weights: &[u32]| Vec::from_iter(counts.list_vectors(weights).into_iter().map(|v| v.0.clone()));
    let has_neighbors = counts.list_vectors(&weights).len() <= MAX_VECTORS;
    if has_neighbors {
        let models =
            corpus.fit_folds(|_, rows| NeighborIndex::new(&list_vectors(&corpus.sum_weights(rows)), event_count))?;
        let view = corpus
            .cross_validate(|fold, word, _| plain(models[fold].find_nearest(counter.count_word(word, event_count)).0));
        views.add(ViewKind::Neighbors, view);
    }
    let models =
        corpus.fit_folds(|_, rows| CountModel::new(counts.learn_rules(&corpus.sum_weights(rows)), event_count))?;
    let view =
        corpus.cross_validate(|fold, word, _| plain(models[fold].measure(counter.count_word(word, event_count))));
    views.add(ViewKind::Count, view);

    let (mut projections, view) =
        projections::select_projections(&corpus, &views.calibrator, &weights, &views.find_detected_faults(0))?;
    if !views.add_if_useful(ViewKind::Projections, view) {
        projections.clear();
    }

    let kinds = [DurationKind::Delay, DurationKind::Span];
    let ignored_count = (calibration::MAX_OUTLIER_FRACTION / 4.0 * trace_count as f64) as usize;
    let jitters =
        kinds.map(|kind| DurationSamples::new(&corpus, &all_rows, kind, &full_order).choose_jitter(ignored_count));
    for (kind, jitter) in kinds.into_iter().zip(jitters).filter_map(|(kind, jitter)| Some((kind, jitter?))) {
        let tables =
            corpus.fit_folds(|fold, rows| Ok(DurationSamples::new(&corpus, rows, kind, &orders[fold]).fit(jitter)))?;
        let view = corpus.cross_validate(|fold, word, durations| Measurement {
            value: tables[fold].measure(kind, &orders[fold], (word, durations)),
            support: 0,
        });
        views.add(kind.into(), view);
    }

    let rankings = views.rank_all();
    let (rank, bound) = views.calibrator.choose_rank(&rankings);
    let ranked_kinds = || views.views.iter().map(|view| view.0).zip(&rankings);
    let kept_rows = Vec::from_iter(corpus.rows.iter().zip(&views.is_outlier).filter(|row| !row.1).map(|row| row.0));
    let kept_weights = corpus.sum_weights(&kept_rows);
    // Faults would appear in the drawing and in repairs, so the final model is fitted without them.
    let order = match kept_weights == weights {
        true => full_order,
        false => OrderModel::new(topology.learn(sample, &kept_weights, control)?, None),
    };
    let [delays, spans] =
        [0, 1].map(|index| Some(DurationSamples::new(&corpus, &kept_rows, kinds[index], &order).fit(jitters[index]?)));
    let projections =
        projections.iter().map(|part| Ok(Projection::new(&part.events, &part.learn(&kept_weights, control)?)));
    let parameters = DetectorParameters {
        thresholds: ranked_kinds().map(|(kind, ranking)| (kind, ranking.get_threshold(rank))).collect(),
        quantiles: ranked_kinds().map(|(kind, view)| (kind, view.list_quantiles(view.get_threshold(rank)))).collect(),
        new_events_alarm: Some(new_events_alarm),
        false_alarm_bound: Some((bound.shown * 1e6).ceil() / 1e6),
        rules: counts.learn_rules(&kept_weights),
        projections: projections.collect::<Result<_>>()?,
        neighbors: if has_neighbors { list_vectors(&kept_weights) } else { Vec::new() },
        delays,
        spans,
    };
    control.check()?;
    let model = Detector::new(order.into_table(), parameters)?;
    let mut report = build_report(sample, corpus.copy_count, control, start_time);
    summary::add_false_alarms(&mut report, bound, new_events_alarm);
    summary::add_sensitivity(&mut report, &corpus, &views.find_detected_faults(rank));
    summary::add_outliers(&mut report, &corpus, &views.is_outlier);
    summary::add_rare_variants(&mut report, &corpus, &kept_weights, &model);
    Ok(Learned { model, report })
}

/// The views that have been selected so far.
struct ViewSet<'c> {
    calibrator: Calibrator<'c>,
    views: Vec<(ViewKind, CrossValidation)>,
    /// By row.
    is_outlier: Vec<bool>,
    /// By planted fault: whether it raises an alarm by a new event.
    is_novel_fault: Vec<bool>,
}

impl<'c> ViewSet<'c> {
    fn new(corpus: &'c Corpus<'c>, target_rate: f64) -> Self {
        let (is_outlier, is_novel_fault) = (vec![false; corpus.rows.len()], vec![false; corpus.faults.len()]);
        ViewSet { calibrator: Calibrator::new(corpus, target_rate), views: Vec::new(), is_outlier, is_novel_fault }
    }

    /// Makes every trace with a positive measurement in `novelty` an alarm.
    fn add_novelty(&mut self, novelty: &CrossValidation) {
        let rows = self.calibrator.is_excluded.iter_mut().zip(&novelty.held_out);
        rows.chain(self.is_novel_fault.iter_mut().zip(&novelty.planted))
            .for_each(|(flag, new)| *flag |= new.value > 0.0);
    }

    fn add(&mut self, kind: ViewKind, view: CrossValidation) {
        self.calibrator.exclude_outliers(kind, &view).into_iter().for_each(|row| self.is_outlier[row] = true);
        self.views.push((kind, view));
    }

    /// Adds `view` if it detects a planted fault that the others miss, and returns whether it does.
    fn add_if_useful(&mut self, kind: ViewKind, view: CrossValidation) -> bool {
        let mut calibrator = self.calibrator.clone();
        calibrator.exclude_outliers(kind, &view);
        let threshold = calibrator.rank_rows(kind, &view).get_threshold(0);
        let mut faults = view.planted.iter().zip(self.find_detected_faults(0));
        let is_useful = faults.any(|(fault, is_detected)| fault.value > threshold && !is_detected);
        if is_useful {
            self.add(kind, view);
        }
        is_useful
    }

    fn rank_all(&self) -> Vec<calibration::Ranking> {
        self.views.iter().map(|(kind, view)| self.calibrator.rank_rows(*kind, view)).collect()
    }

    /// Returns, for each planted fault, whether it raises an alarm with the thresholds at `rank`.
    fn find_detected_faults(&self, rank: u64) -> Vec<bool> {
        let mut is_detected = self.is_novel_fault.clone();
        for ((_, view), ranking) in self.views.iter().zip(self.rank_all()) {
            let threshold = ranking.get_threshold(rank);
            is_detected.iter_mut().zip(&view.planted).for_each(|(flag, fault)| *flag |= fault.value > threshold);
        }
        is_detected
    }
}
