//! The surprise of a discrete outcome, given how often each outcome was observed.

/// The pseudo-count of all unobserved outcomes together. It is also what one observation counts for, since an outcome
/// that never recurred may have been a fault.
pub(super) const PSEUDO_COUNT: f64 = 0.25;

/// The surprise of each outcome, in bits: −log₂ of the total probability of the outcomes that are no more frequent.
/// So the most frequent outcome costs nothing, and neither does any of a thousand that are equally likely.
#[derive(Clone, Debug)]
pub(super) struct Rarity {
    bits: Vec<f32>,
    unobserved_bits: f32,
}

impl Rarity {
    /// Unobserved outcomes get another `diversity_weight` pseudo-counts for each unit of perplexity above 1.
    pub(super) fn new(counts: &[u32], diversity_weight: f64) -> Self {
        let mut sorted: Vec<f64> = counts.iter().filter(|&&count| count > 0).map(|&count| f64::from(count)).collect();
        sorted.sort_by(f64::total_cmp);
        let total: f64 = sorted.iter().sum();
        let entropy: f64 = sorted.iter().map(|count| count / total * (total / count).log2()).sum();
        let mut tails = vec![PSEUDO_COUNT + diversity_weight * (entropy.exp2() - 1.0)];
        for count in &sorted {
            tails.push(tails[tails.len() - 1] + count - 1.0 + PSEUDO_COUNT);
        }
        let compute_bits = |count: u32| {
            (tails[sorted.len()] / tails[sorted.partition_point(|&other| other <= f64::from(count))]).log2() as f32
        };
        Rarity { bits: counts.iter().copied().map(compute_bits).collect(), unobserved_bits: compute_bits(0) }
    }

    /// Returns the surprise of `outcome`, which may be past the end of the counts.
    #[inline]
    pub(super) fn get_bits(&self, outcome: usize) -> f64 {
        f64::from(self.bits.get(outcome).copied().unwrap_or(self.unobserved_bits))
    }
}
