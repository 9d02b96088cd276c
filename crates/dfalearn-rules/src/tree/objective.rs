//! The bits that a new test would leave in the labels of the words that a tree has not yet separated.

use fearless_simd::dispatch;
use rustc_hash::FxHashMap;

use super::planes::{Block, Planes};
use crate::TrainingSet;
use crate::training_set::MAX_SEARCH_WORDS;
use crate::training_set::select_balanced;

/// The bits that add one more node for an existing test to a tree.
const SPLIT_BITS: f64 = 4.0;

/// The words of one 64-bit lane that have the same cell and label.
struct Segment {
    lane: usize,
    mask: u64,
    /// The index into [`Objective::totals`].
    group: usize,
}

/// The words of the cells that have several labels, sorted by cell and label.
pub(super) struct Objective<'a> {
    pub(super) data: &'a TrainingSet,
    pub(super) words: Vec<&'a [u8]>,
    pub(super) planes: Planes,
    segments: Vec<Segment>,
    /// For each cell, the number of words with each label.
    totals: Vec<u32>,
    /// For each cell, the bits of its labels without a test.
    cell_bits: Vec<f64>,
}

impl<'a> Objective<'a> {
    /// `cells` pairs word indices with their cells, in order of preference. Returns `None` if no cell has two labels.
    pub(super) fn new(data: &'a TrainingSet, mut cells: Vec<(usize, usize)>) -> Option<Self> {
        let (label_count, get_label) = (data.label_count(), |word: usize| data.words[word].label);
        let mut label_sets = FxHashMap::<usize, u64>::default();
        cells.iter().for_each(|&(word, cell)| *label_sets.entry(cell).or_default() |= 1 << get_label(word));
        cells.retain(|(_, cell)| !label_sets[cell].is_power_of_two());
        let get_group = |&(word, cell): &(usize, usize)| (cell, get_label(word));
        let mut cells = select_balanced(cells, get_group, MAX_SEARCH_WORDS);
        cells.sort_by_key(get_group);
        let (mut segments, mut totals) = (Vec::<Segment>::new(), Vec::new());
        for (index, &(word, cell)) in cells.iter().enumerate() {
            if index == 0 || cells[index - 1].1 != cell {
                totals.resize(totals.len() + label_count, 0);
            }
            let (lane, mask, group) = (index / 64, 1 << (index % 64), totals.len() - label_count + get_label(word));
            totals[group] += 1;
            match segments.last_mut() {
                Some(last) if (last.lane, last.group) == (lane, group) => last.mask |= mask,
                _ => segments.push(Segment { lane, mask, group }),
            }
        }
        let words = Vec::from_iter(cells.iter().map(|&(word, _)| &data.words[word].columns[..]));
        let cell_bits = totals.chunks(label_count).map(|cell| data.label_code.compute_bits(cell.iter().copied()));
        let (cell_bits, planes) = (cell_bits.collect(), Planes::new(&words, data.columns.count));
        (!words.is_empty()).then_some(Objective { data, words, planes, segments, totals, cell_bits })
    }

    /// Returns the bits saved by splitting, wherever that pays, on the test that `matches` satisfy. `counts` is scratch.
    pub(super) fn compute_gain(&self, matches: &[Block], counts: &mut Vec<u32>) -> f64 {
        counts.clear();
        counts.resize(self.totals.len(), 0);
        dispatch!(self.planes.level, _ => {
            for &Segment { lane, mask, group } in &self.segments {
                counts[group] += (matches[lane / 4].0[lane % 4] & mask).count_ones();
            }
        });
        let (code, label_count) = (&self.data.label_code, self.data.label_count());
        let cells = counts.chunks_exact(label_count).zip(self.totals.chunks_exact(label_count));
        let compute_cell_gain = |((counts, totals), &cell_bits): ((&[u32], &[u32]), &f64)| {
            let others = totals.iter().zip(counts).map(|(total, count)| total - count);
            cell_bits - SPLIT_BITS - code.compute_bits(counts.iter().copied()) - code.compute_bits(others)
        };
        let gains = cells.zip(&self.cell_bits).map(compute_cell_gain);
        let (sum, max) = gains.fold((0.0, f64::MIN), |(sum, max), gain| (sum + gain.max(0.0), max.max(gain)));
        // Where no split pays, the least loss still ranks the tests.
        sum + max.min(0.0)
    }

    /// The work of one call of [`Self::compute_gain`].
    pub(super) fn gain_work(&self) -> usize {
        40 + self.segments.len() + 4 * self.totals.len()
    }
}
