//! Learns the order within each thread, where threads interleave in more ways than one automaton can represent.

use super::calibration::Calibrator;
use super::concurrency::{Candidate, Relations};
use super::corpus::{Corpus, CrossValidation};
use crate::stochastic::{Topology, choose_topology};
use dfalearn_core::automaton::Frequencies;
use dfalearn_core::automaton::views::{Measurement, OrderModel, ViewKind};
use dfalearn_core::{Alphabet, Control, Result, Sample, Symbol, Word};

/// The corpus's words, projected onto some events.
pub(super) struct ProjectedSample {
    pub(super) events: Vec<Symbol>,
    topology: Topology,
    sample: Sample,
    /// For each word of the corpus, the index of its projection in `sample`.
    indices: Vec<usize>,
}

impl ProjectedSample {
    fn new(corpus: &Corpus<'_>, weights: &[u32], (events, topology): Candidate) -> Result<Self> {
        let to_local = |event: Symbol| events.binary_search(&event).ok().map(Symbol::new);
        let local = Vec::from_iter(corpus.sample.alphabet().symbols().map(to_local));
        let project = |word: &Word| word.iter().filter_map(|event| local[event.index()]).collect();
        let words: Vec<Word> = corpus.words.iter().map(project).collect();
        let sample = Sample::from_words(&Alphabet::numbered(events.len())?, words.iter().map(|w| (w.clone(), true)))?;
        let distinct = Vec::from_iter(sample.examples().map(|example| example.word));
        let indices = words.iter().map(|word| distinct.partition_point(|other| other[..] < word[..])).collect();
        let mut projected = ProjectedSample { events, topology: Topology::Merged, sample, indices };
        let choose = || choose_topology(&projected.sample, &projected.sum_weights(weights), corpus.control);
        projected.topology = topology.map_or_else(|| choose().map(|best| best.0), Ok)?;
        Ok(projected)
    }

    fn sum_weights(&self, weights: &[u32]) -> Vec<u32> {
        let mut sums = vec![0; self.sample.len()];
        self.indices.iter().zip(weights).for_each(|(&index, weight)| sums[index] += weight);
        sums
    }

    /// Returns the automaton of the projections of the corpus's words, each counted as often as `weights` says.
    pub(super) fn learn(&self, weights: &[u32], control: &Control) -> Result<Frequencies> {
        self.topology.learn(&self.sample, &self.sum_weights(weights), control)
    }
}

/// Returns the projections that can share a threshold, and the worst measurement of any of them.
///
/// The strictest come first. The benefit of a set is the fraction of planted faults that it finds beyond those that
/// are `already_detected`, minus the fraction of traces that it sets aside.
pub(super) fn select_projections(
    corpus: &Corpus<'_>,
    calibrator: &Calibrator<'_>,
    weights: &[u32],
    already_detected: &[bool],
) -> Result<(Vec<ProjectedSample>, CrossValidation)> {
    let trace_count = corpus.count_traces(|_| true) as f64;
    let evaluate = |view: &CrossValidation| {
        let mut calibrator = calibrator.clone();
        let outliers = calibrator.exclude_outliers(ViewKind::Projections, view);
        let outlier_count: u32 = outliers.iter().map(|&row| corpus.rows[row].weight).sum();
        let threshold = calibrator.rank_rows(ViewKind::Projections, view).get_threshold(0);
        let detected =
            view.planted.iter().zip(already_detected).filter(|(fault, old)| fault.value > threshold && !**old);
        let detected_fraction = detected.count() as f64 / corpus.faults.len().max(1) as f64;
        (threshold, detected_fraction - f64::from(outlier_count) / trace_count)
    };
    let mut candidates = Vec::new();
    let relations = Relations::new(corpus, weights, calibrator.min_bits);
    for candidate in relations.list_candidates(corpus.sample.alphabet().len()) {
        let projected = ProjectedSample::new(corpus, weights, candidate)?;
        let models = corpus.fit_folds(|_, rows| {
            let table = projected.learn(&corpus.sum_weights(rows), corpus.control)?;
            Ok(OrderModel::new(table, Some(projected.events.clone())))
        })?;
        let view = corpus.cross_validate(|fold, word, _| models[fold].measure(word).0);
        candidates.push((evaluate(&view).0, projected, view));
    }
    candidates.sort_by(|left, right| left.0.total_cmp(&right.0));
    let (mut selected, mut worst) =
        (Vec::<ProjectedSample>::new(), corpus.cross_validate(|_, _, _| Measurement::default()));
    for (_, projected, view) in candidates {
        let combine = |old: &[Measurement], new: &[Measurement]| old.iter().zip(new).map(|(a, &b)| a.max(b)).collect();
        let (held_out, planted) = (combine(&worst.held_out, &view.held_out), combine(&worst.planted, &view.planted));
        let combined = CrossValidation { held_out, planted };
        let ((old_threshold, old_benefit), (threshold, benefit)) = (evaluate(&worst), evaluate(&combined));
        let is_subset = |old: &ProjectedSample| projected.events.iter().all(|event| old.events.contains(event));
        let is_redundant = selected.iter().any(|old| old.topology == Topology::Merged && is_subset(old));
        if benefit > old_benefit || (benefit == old_benefit && threshold <= old_threshold && !is_redundant) {
            worst = combined;
            selected.push(projected);
        }
    }
    Ok((selected, worst))
}
