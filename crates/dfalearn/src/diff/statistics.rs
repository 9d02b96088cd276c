//! Two-sample tests. Each returns a statistic that is asymptotically chi-squared with one degree of freedom.

/// The occurrences of one outcome of a state, summed over the cases of two logs.
#[derive(Clone, Copy, Default)]
pub(super) struct OutcomeSums {
    pub counts: [u64; 2],
    /// The sum of the square of each case's count.
    pub squares: f64,
    /// The sum of each case's count times its visits to the state.
    pub products: f64,
}

/// Returns the G statistic for the hypothesis that `outcome` has the same fraction of `visits` in both logs.
///
/// The visits of one case are not independent, so it is divided by the design effect: the ratio of the variance between
/// cases to the binomial variance. That is the Rao-Scott correction.
pub(super) fn compare_fractions(outcome: &OutcomeSums, visits: &OutcomeSums) -> f64 {
    let ([counts, totals], sum) =
        ([outcome.counts, visits.counts].map(|pair| pair.map(|n| n as f64)), |[a, b]: [f64; 2]| a + b);
    let fraction = sum(counts) / sum(totals);
    let compute_term =
        |observed: f64, expected: f64| if observed > 0.0 { observed * (observed / expected).ln() } else { 0.0 };
    let terms = [0, 1].map(|side| {
        compute_term(counts[side], fraction * totals[side])
            + compute_term(totals[side] - counts[side], (1.0 - fraction) * totals[side])
    });
    let case_variance = outcome.squares - 2.0 * fraction * outcome.products + fraction * fraction * visits.squares;
    // `max` also replaces the NaN of a state with one outcome.
    let design_effect = (case_variance / (sum(totals) * fraction * (1.0 - fraction))).max(1.0);
    2.0 * sum(terms) / design_effect
}

/// Returns the squared z-score of the Mann-Whitney test, corrected for ties. Both `samples` are sorted and not empty.
pub(super) fn compare_ranks(samples: &[Vec<f32>; 2]) -> f64 {
    let [first_size, second_size] = samples.each_ref().map(|sample| sample.len() as f64);
    let size = first_size + second_size;
    let compute_centred_rank = |&value: &f32| {
        let bounds = samples.iter().flat_map(|sample| {
            [sample.partition_point(|&other| other < value), sample.partition_point(|&other| other <= value)]
        });
        (bounds.sum::<usize>() as f64 - size) / 2.0
    };
    let rank_sum: f64 = samples[0].iter().map(compute_centred_rank).sum();
    let squares: f64 = samples.iter().flatten().map(|value| compute_centred_rank(value).powi(2)).sum();
    if squares == 0.0 { 0.0 } else { rank_sum * rank_sum * size * (size - 1.0) / (first_size * second_size * squares) }
}
