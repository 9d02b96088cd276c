//! The neighbor view: the distance from a trace's event counts to the nearest counts in training.

use super::counts::{EventCounter, Miscount};
use crate::automaton::EstimateError;
use crate::{Error, Result};

/// A measurement up to this is ordinary in every view, whether its unit is bits or spreads.
pub const NOISE_FLOOR: f64 = 4.0;

/// The events of a trace in ascending order, each with its positive count.
pub type CountVector = Vec<(u32, u32)>;

/// An inverted index of count vectors.
///
/// Each event whose count differs adds its weight, once for each doubling and at least once. The weight is half the
/// [`NOISE_FLOOR`] plus the event's inverse document frequency. So one common event may differ, and a rare event or a
/// second one takes the distance over the floor.
#[derive(Clone, Debug)]
pub struct NeighborIndex {
    /// By event.
    weights: Vec<f64>,
    /// By event: the index of each vector that has it, and log₂(1 + count).
    postings: Vec<Vec<(u32, f32)>>,
    /// Each vector's distance from the empty trace.
    norms: Vec<f64>,
}

fn compute_magnitude(count: u32) -> f32 {
    (count as f32 + 1.0).log2()
}

impl NeighborIndex {
    /// Indexes distinct `vectors` over `event_count` events.
    ///
    /// # Errors
    ///
    /// [`EstimateError::InvalidView`] if a vector has an event that does not exist.
    pub fn new(vectors: &[CountVector], event_count: usize) -> Result<Self> {
        let mut postings = vec![Vec::new(); event_count];
        for (index, vector) in (0..).zip(vectors) {
            for &(event, count) in vector {
                let invalid = || Error::input(EstimateError::InvalidView { key: "neighbors" });
                postings.get_mut(event as usize).ok_or_else(invalid)?.push((index, compute_magnitude(count)));
            }
        }
        let compute_idf = |frequency: usize| ((vectors.len() + 1) as f64 / (frequency + 1) as f64).log2();
        let weights = Vec::from_iter(postings.iter().map(|list| NOISE_FLOOR / 2.0 + compute_idf(list.len())));
        let compute_term = |&(event, count): &(u32, u32)| weights[event as usize] * f64::from(compute_magnitude(count));
        let norms = vectors.iter().map(|vector| vector.iter().map(compute_term).sum()).collect();
        Ok(NeighborIndex { weights, postings, norms })
    }

    /// Returns the distance to the nearest vector, and that vector's index.
    pub fn find_nearest(&self, counter: &EventCounter) -> (f64, usize) {
        // The sum of both norms is the distance if no event is shared. Each shared event then corrects it.
        let (mut distances, mut observed_norm) = (self.norms.clone(), 0.0);
        for (event, count) in counter.iter() {
            let (weight, observed) = (self.weights[event as usize], compute_magnitude(count));
            observed_norm += weight * f64::from(observed);
            for &(index, other) in &self.postings[event as usize] {
                let difference = if observed == other { 0.0 } else { (observed - other).abs().max(1.0) };
                distances[index as usize] += weight * (f64::from(difference) - f64::from(observed) - f64::from(other));
            }
        }
        let nearest = distances.into_iter().zip(0..).min_by(|left, right| left.0.total_cmp(&right.0));
        // Rounding makes the distance of an exact match exactly 0.
        nearest.map_or((0.0, 0), |(distance, index)| (((distance + observed_norm) * 1e6).round().abs() / 1e6, index))
    }

    /// Returns the counts that differ from `neighbor`, those of the rarest events first.
    pub(super) fn list_differences(&self, counter: &EventCounter, neighbor: &CountVector) -> Vec<Miscount> {
        let extra = counter
            .iter()
            .filter(|observed| neighbor.iter().all(|other| other.0 != observed.0))
            .map(|observed| (observed.0, 0));
        let mut expected: CountVector = neighbor.iter().copied().chain(extra).collect();
        expected.retain(|&(event, count)| counter.get(event) != count);
        expected.sort_by_key(|&(event, _)| self.postings[event as usize].len());
        expected.into_iter().map(|(event, count)| Miscount::new(counter, event, count, std::iter::empty())).collect()
    }
}
