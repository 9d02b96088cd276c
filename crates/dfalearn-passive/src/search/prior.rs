//! The prior over transition graphs, which needs no size from the user.

use rustc_hash::FxHashMap;

use crate::log2::{log2_rising, log2_sum};

/// The concentration for a target in which no state draws more edges than another.
pub(crate) const UNIFORM_CONCENTRATION: f64 = 100.0;

/// The capacity for a system that is known by its traces.
pub(crate) const EXPECTED_MAX_STATES: f64 = 1000.0;

/// The target has N states, for an N whose logarithm is uniform. Each edge picks its target
/// among them, with probabilities drawn from a symmetric Dirichlet distribution.
#[derive(Clone, Debug)]
pub(crate) struct Prior {
    /// The Dirichlet concentration: small if a few states are the targets of most edges, and large if targets are
    /// uniform.
    concentration: f64,
    /// The maximum size of a target that the sample could identify.
    capacity: f64,
    cache: FxHashMap<(u32, u32), f64>,
}

impl Prior {
    pub(crate) fn new(concentration: f64, capacity: f64) -> Self {
        Prior { concentration, capacity, cache: FxHashMap::default() }
    }

    /// Returns the log weight of a state with `edges_in` incoming edges as the target of another.
    #[inline]
    pub(super) fn compute_target_weight(&self, edges_in: u32) -> f64 {
        (self.concentration + f64::from(edges_in)).log2()
    }

    /// The rest of the log prior of a graph in which `edges` edges reach `states` states. The start
    /// counts as an edge.
    pub(super) fn compute_size_bits(&mut self, edges: u32, states: u32) -> f64 {
        const SIZES: u32 = 12;
        let (concentration, smallest) = (self.concentration, f64::from(states));
        let range = (self.capacity / smallest).max(2.0);
        *self.cache.entry((edges, states)).or_insert_with(|| {
            let compute_conditional_bits = |step: u32| {
                // Steps are finest near the smallest size, where the peak is narrowest.
                let index = (f64::from(step) + 0.5) / f64::from(SIZES);
                let size = smallest * range.powf(index * index);
                let span = 2.0 * index * range.ln() / f64::from(SIZES);
                span.log2() + log2_rising(size - smallest + 1.0, states) - log2_rising(size * concentration, edges)
            };
            log2_sum((0..SIZES).map(compute_conditional_bits))
        })
    }
}
