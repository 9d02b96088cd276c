//! Estimates how often the rows of a sample were copied, for learners that weight words by their counts.
//!
//! No verdict depends on this estimate.

use std::collections::BTreeMap;

/// The number of words that must have a count in common for it to indicate copied rows.
const MIN_WORDS: usize = 10;

/// Returns the count of a word that occurred once before copying, given the `counts` of the distinct words. If rows
/// were copied unevenly, it returns the maximum count.
pub fn estimate_copy_count(counts: impl ExactSizeIterator<Item = u32> + Clone) -> u32 {
    let distinct_count = counts.len();
    if distinct_count == 0 || 2 * counts.clone().filter(|&count| count == 1).count() > distinct_count {
        return 1;
    }
    let mut words = BTreeMap::new();
    counts.clone().for_each(|count| *words.entry(count).or_insert(0) += 1);
    let common_divisor = || {
        words.keys().fold(u32::from(distinct_count < MIN_WORDS), |common_divisor, &count| gcd(count, common_divisor))
    };
    let copies = find_count_spike(&words).unwrap_or_else(common_divisor);
    let uneven = counts.clone().filter(|count| count % copies != 0).count();
    if 4 * uneven > distinct_count { counts.max().unwrap_or(1) } else { copies }
}

/// Returns a count with more words than independent draws allow, or else the minimum count if many words have it.
/// `words` maps each count to its number of words. For independent draws, k·n(k)² is at most about (k+1)·n(k-1)·n(k+1).
fn find_count_spike(words: &BTreeMap<u32, usize>) -> Option<u32> {
    const MARGIN: f64 = 10.0;
    let words_with = |count: u32| words.get(&count).map_or(0.0, |&words| words as f64);
    let mut cumulative = 0;
    let spike = words.iter().find(|&(&count, &word_count)| {
        let neighbours = (words_with(count - 1) + 1.0) * (words_with(count.saturating_add(1)) + 1.0);
        let is_spike = f64::from(count) * words_with(count).powi(2) > MARGIN * (f64::from(count) + 1.0) * neighbours;
        cumulative += word_count;
        count > 1 && is_spike && word_count >= MIN_WORDS.max(cumulative - word_count)
    });
    spike.or(words.first_key_value().filter(|(_, word_count)| **word_count >= MIN_WORDS)).map(|(&count, _)| count)
}

fn gcd(left: u32, right: u32) -> u32 {
    if right == 0 { left } else { gcd(right, left % right) }
}
