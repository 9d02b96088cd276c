//! A statistical test that detects a pattern long before a model can be found.

use rustc_hash::FxHashMap;

use dfalearn_core::Sample;

/// The standard deviations from which a dependence is no random variation. Of 90 sparse Abbadingo problems, the least
/// had 3.3. Sparse traces can have fewer.
const MIN_DEVIATIONS: f64 = 3.0;

/// Returns true if the labels depend on the last few symbols of their words.
///
/// In most automata several states share a successor, so words that end alike tend to end in the same state. This
/// is Pearson's test on each length of ending that groups the words. It is blind to a target whose every symbol
/// permutes the states, such as a counter.
pub(super) fn has_suffix_dependence(sample: &Sample) -> bool {
    let width = sample.alphabet().len().max(1).ilog2() + 1;
    let mut words = Vec::with_capacity(sample.len());
    sample.descend_to_endings(
        0,
        |last: u64, symbol| last << width | (symbol.index() as u64 + 1),
        |_, ending, last| words.push((last, ending.label)),
    );
    let fraction = sample.positive_fraction();
    for length in 1..u64::BITS / width {
        let mut groups = FxHashMap::<u64, [u32; 2]>::default();
        for &(last, label) in &words {
            groups.entry(last & ((1 << (length * width)) - 1)).or_default()[usize::from(label)] += 1;
        }
        let square = |&[negative, positive]: &[u32; 2]| {
            let all = f64::from(negative + positive);
            (f64::from(positive) - all * fraction).powi(2) / (all * fraction * (1.0 - fraction))
        };
        let freedom = (groups.len() as f64 - 1.0).max(1.0);
        if groups.values().map(square).sum::<f64>() - freedom >= MIN_DEVIATIONS * (2.0 * freedom).sqrt() {
            return true;
        }
        if 4 * groups.len() > words.len() {
            break;
        }
    }
    false
}
