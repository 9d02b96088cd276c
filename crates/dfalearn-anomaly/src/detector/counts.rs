//! Learns how often events occur in normal traces, alone and in relation to each other.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use super::calibration::MARGIN;
use super::concurrency::{MAX_EXCEPTION_FRACTION, MAX_RELATED_EVENTS};
use super::corpus::Corpus;
use dfalearn_core::automaton::views::{
    ConditionalCounts, CountDistribution, CountRules, CountVector, EventCounter, Invariant, get_bin,
};
use dfalearn_passive::log2::sequence_bits;

/// The most distinct count vectors that are searched for relations, or kept as neighbors.
pub(super) const MAX_VECTORS: usize = 1024;

/// The most events in one invariant.
const MAX_TERMS: usize = 5;

/// A count vector and its number of traces.
type WeightedVector<'v> = (&'v CountVector, u32);

/// The distinct count vectors of a corpus, each with the indices of its words.
pub(super) struct CountLearner {
    vectors: Vec<(CountVector, Vec<usize>)>,
    event_count: usize,
}

impl CountLearner {
    pub(super) fn new(corpus: &Corpus<'_>) -> Self {
        let (mut vectors, mut counter) = (BTreeMap::<_, Vec<usize>>::new(), EventCounter::default());
        let event_count = corpus.sample.alphabet().len();
        for (index, word) in corpus.words.iter().enumerate() {
            let mut vector: CountVector = counter.count_word(word, event_count).iter().collect();
            vector.sort_unstable();
            vectors.entry(vector).or_default().push(index);
        }
        CountLearner { vectors: vectors.into_iter().collect(), event_count }
    }

    /// Returns the vectors of the words that have positive `weights`.
    pub(super) fn list_vectors(&self, weights: &[u32]) -> Vec<WeightedVector<'_>> {
        let weighted = self.vectors.iter().map(|(vector, words)| (vector, words.iter().map(|&w| weights[w]).sum()));
        weighted.filter(|entry| entry.1 > 0).collect()
    }

    /// Returns the rules that hold for the words, each counted as often as `weights` says.
    pub(super) fn learn_rules(&self, weights: &[u32]) -> CountRules {
        let vectors = self.list_vectors(weights);
        let trace_count: u32 = weights.iter().sum();
        let empty = CountDistribution { histogram: vec![trace_count], ..CountDistribution::default() };
        let mut events = vec![empty; self.event_count];
        for &(vector, weight) in &vectors {
            for &(event, count) in vector {
                let CountDistribution { histogram, range: [min, max], .. } = &mut events[event as usize];
                (*min, *max) = (if *max == 0 { count } else { count.min(*min) }, count.max(*max));
                histogram[0] -= weight;
                add_to_histogram(histogram, count, weight);
            }
        }
        let mut related = Vec::from_iter(0..self.event_count as u32);
        let is_constant = |event: &CountDistribution| {
            event.histogram[0] == trace_count || (event.histogram[0] == 0 && event.range[0] == event.range[1])
        };
        related.retain(|&event| !is_constant(&events[event as usize]));
        related.sort_by_key(|&event| events[event as usize].histogram.iter().max().copied());
        related.truncate(MAX_RELATED_EVENTS);
        let stride = vectors.len().div_ceil(MAX_VECTORS).max(1);
        let columns = CountColumns::new(&Vec::from_iter(vectors.iter().copied().step_by(stride)), &related);
        let (covariances, mut invariants) = (columns.compute_covariances(), BTreeMap::new());
        for (column, &event) in related.iter().enumerate() {
            events[event as usize].given = columns.find_best_predictor(column).map(|other| {
                let mut given = ConditionalCounts { event: related[other], histograms: Vec::new() };
                for &(vector, weight) in &vectors {
                    let bin = get_bin(get_count(vector, given.event));
                    given.histograms.resize(given.histograms.len().max(bin + 1), Vec::new());
                    add_to_histogram(&mut given.histograms[bin], get_count(vector, event), weight);
                }
                given
            });
            let mut candidates = regress_stepwise(covariances.clone(), column);
            let to_events = |terms: Vec<(usize, i16)>| terms.iter().map(|term| (related[term.0], term.1)).collect();
            if let Some(invariant) = candidates.find_map(|terms| confirm_invariant(to_events(terms), &vectors)) {
                let mut key = Vec::from_iter(invariant.terms.iter().map(|term| term.0));
                key.sort_unstable();
                invariants.entry(key).or_insert(invariant);
            }
        }
        let lengths = vectors.iter().map(|(vector, _)| vector.iter().map(|entry| entry.1).sum());
        CountRules { max_length: lengths.max().unwrap_or(0), events, invariants: invariants.into_values().collect() }
    }
}

fn get_count(vector: &CountVector, event: u32) -> u32 {
    vector.binary_search_by_key(&event, |entry| entry.0).map_or(0, |index| vector[index].1)
}

fn add_to_histogram(histogram: &mut Vec<u32>, count: u32, weight: u32) {
    let bin = get_bin(count);
    histogram.resize(histogram.len().max(bin + 1), 0);
    histogram[bin] += weight;
}

/// The counts of some events (columns) in some vectors (rows).
struct CountColumns {
    counts: Vec<Vec<u32>>,
    bins: Vec<Vec<usize>>,
    weights: Vec<u32>,
}

impl CountColumns {
    fn new(vectors: &[WeightedVector<'_>], events: &[u32]) -> Self {
        let build_column = |&event: &u32| vectors.iter().map(|(vector, _)| get_count(vector, event)).collect();
        let counts: Vec<Vec<u32>> = events.iter().map(build_column).collect();
        let bins = counts.iter().map(|column| column.iter().copied().map(get_bin).collect()).collect();
        CountColumns { counts, bins, weights: vectors.iter().map(|entry| entry.1).collect() }
    }

    /// Returns the other column given which `column` has the shortest code, if that is shorter by the margin.
    fn find_best_predictor(&self, column: usize) -> Option<usize> {
        let column_bins = &self.bins[column];
        let width = column_bins.iter().max()? + 1;
        let compute_bits = |conditions: &[usize]| {
            let mut table = vec![0; width * (conditions.iter().max().unwrap_or(&0) + 1)];
            (0..column_bins.len())
                .for_each(|row| table[conditions[row] * width + column_bins[row]] += self.weights[row]);
            table.chunks(width).map(|row| sequence_bits(row.iter().copied(), width, 0.5)).sum::<f64>()
        };
        let others = (0..self.bins.len()).filter(|&other| other != column);
        let best = others.map(|other| (compute_bits(&self.bins[other]), other)).min_by(|a, b| a.0.total_cmp(&b.0))?;
        (MARGIN * best.0 < compute_bits(&vec![0; column_bins.len()])).then_some(best.1)
    }

    fn compute_covariances(&self) -> Vec<Vec<f64>> {
        let total = f64::from(self.weights.iter().sum::<u32>());
        let center = |column: &Vec<u32>| {
            let weighted = || column.iter().zip(&self.weights).map(|(&n, &w)| (f64::from(n), f64::from(w) / total));
            let mean = weighted().map(|(count, weight)| count * weight).sum::<f64>();
            weighted().map(|(count, weight)| (count - mean) * weight.sqrt()).collect()
        };
        let centered: Vec<Vec<f64>> = self.counts.iter().map(center).collect();
        let dot = |left: &[f64], right: &[f64]| left.iter().zip(right).map(|(a, b)| a * b).sum();
        centered.iter().map(|row| centered.iter().map(|other| dot(row, other)).collect()).collect()
    }
}

/// Regresses `column` on a growing set of other columns, by forward selection on the covariance `matrix`. Yields each
/// close fit as the columns and integer coefficients of a sum that is nearly constant.
fn regress_stepwise(mut matrix: Vec<Vec<f64>>, column: usize) -> impl Iterator<Item = Vec<(usize, i16)>> {
    let mut selected: Vec<usize> = Vec::new();
    let add_predictor = move |_| {
        let is_free = |&other: &usize| other != column && !selected.contains(&other) && matrix[other][other] > 1e-9;
        let explained = |&other: &usize| matrix[other][column].powi(2) / matrix[other][other];
        let pivot = (0..matrix.len()).filter(is_free).max_by(|a, b| explained(a).total_cmp(&explained(b)))?;
        let pivot_row: Vec<f64> = matrix[pivot].iter().map(|cell| cell / matrix[pivot][pivot]).collect();
        for row in &mut matrix {
            let factor = row[pivot];
            row.iter_mut().zip(&pivot_row).for_each(|(cell, pivot_cell)| *cell -= factor * pivot_cell);
        }
        matrix[pivot] = pivot_row;
        selected.push(pivot);
        let terms = selected.iter().map(|&other| (other, -matrix[other][column].round() as i16));
        // With a residual that does not round to 0, checking the sum against every vector would be wasted.
        let is_close = matrix[column][column].sqrt() < 0.5;
        Some(Vec::from_iter([(column, 1)].into_iter().chain(terms).filter(|term| is_close && term.1 != 0)))
    };
    (1..MAX_TERMS).map_while(add_predictor).filter(|terms| terms.len() > 1)
}

/// Returns the invariant with these `terms`, if nearly all `vectors` satisfy it. A trace confirms it only if the count
/// of the first event is not the most frequent one, since constant counts satisfy any invariant.
fn confirm_invariant(terms: Vec<(u32, i16)>, vectors: &[WeightedVector<'_>]) -> Option<Invariant> {
    let invariant = Invariant { terms, total: 0, traces: [0; 2] };
    let find_mode = |get_value: &dyn Fn(&CountVector) -> i64| {
        let mut weights = BTreeMap::new();
        vectors.iter().for_each(|&(vector, weight)| *weights.entry(get_value(vector)).or_insert(0u32) += weight);
        weights.into_iter().min_by_key(|entry| Reverse(entry.1))
    };
    let (total, satisfied) = find_mode(&|vector| invariant.evaluate(|event| get_count(vector, event)))?;
    let confirmed = satisfied.checked_sub(find_mode(&|vector| get_count(vector, invariant.terms[0].0).into())?.1)?;
    let violated = vectors.iter().map(|entry| entry.1).sum::<u32>() - satisfied;
    let holds = confirmed > 0 && f64::from(violated) <= MAX_EXCEPTION_FRACTION * f64::from(confirmed);
    holds.then_some(Invariant { total, traces: [confirmed, violated], ..invariant })
}
