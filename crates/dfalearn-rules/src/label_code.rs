//! The code length of a group of labels.

use std::f64::consts::LOG2_E;

/// Codes the labels of the words that reach one leaf or state: either one label for all, or an adaptive code.
pub(crate) struct LabelCode {
    /// For each count `n`, `log2(w (w + 1) … (w + n - 1))`, where `w` is one label's Dirichlet weight.
    label_terms: Vec<f64>,
    /// The same for the total weight, which is 1.
    total_terms: Vec<f64>,
    /// The factor on the bits of groups with several labels.
    label_weight: f64,
    /// The bits that name one label.
    pub(crate) label_bits: f64,
}

impl LabelCode {
    /// Builds the tables for groups of up to `word_count` words.
    pub(crate) fn new(label_count: usize, word_count: usize, label_weight: f64) -> Self {
        let build_terms = |weight: f64| {
            let mut terms = vec![0.0];
            (0..word_count)
                .for_each(|count| terms.push(terms[count] + label_weight * libm::log2(weight + count as f64)));
            terms
        };
        LabelCode {
            label_weight,
            label_terms: build_terms(1.0 / label_count as f64),
            total_terms: build_terms(1.0),
            label_bits: libm::log2(label_count as f64),
        }
    }

    /// Returns the bits of a group that has `counts[label]` words with each label. An empty group takes none.
    #[inline]
    pub(crate) fn compute_bits(&self, counts: impl IntoIterator<Item = u32>) -> f64 {
        let (mut total, mut largest, mut label_sum) = (0, 0, 0.0);
        for count in counts {
            (total, largest) = (total + count, largest.max(count));
            label_sum += self.label_terms[count as usize];
        }
        match total {
            0 => 0.0,
            _ if largest == total => self.label_bits,
            _ => 1.0 + self.total_terms[total as usize] - label_sum,
        }
    }

    /// Returns the bits that list `error_count` of `word_count` words, each with its correct label.
    pub(crate) fn compute_error_bits(&self, word_count: usize, error_count: usize) -> f64 {
        let [all, wrong, right] =
            [word_count, error_count, word_count - error_count].map(|count| libm::lgamma(count as f64 + 1.0) * LOG2_E);
        self.label_weight * (all - wrong - right + error_count as f64 * (self.label_bits - 1.0))
    }
}

/// Returns the most frequent label in `counts`, and the lowest on a tie.
pub(crate) fn find_majority(counts: &[u32]) -> usize {
    (0..counts.len()).rev().max_by_key(|&label| counts[label]).unwrap_or(0)
}
