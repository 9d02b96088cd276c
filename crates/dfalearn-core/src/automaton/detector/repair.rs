//! A best-first search for a few edits that make a trace normal.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use super::{Detector, Diagnosis, Edit, ViewKind};
use crate::{Symbol, limits};

/// Edits are tried at this many indices, the nearest to the first violation.
const MAX_EDITED_INDICES: usize = 32;

impl Diagnosis {
    /// Returns a rough number of the edits that a repair needs.
    fn count_violations(&self) -> usize {
        let count_errors = self.miscounts.iter().map(|count| count.found.abs_diff(count.expected) as usize);
        self.deviations.len() + count_errors.sum::<usize>() + usize::from(self.odd_throughout)
    }
}

impl Detector {
    /// Returns edits after which `word` is normal and not empty, or `None` if the search reaches its limit.
    pub(super) fn find_repair(&self, word: &[Symbol]) -> Option<Vec<Edit>> {
        let mut budget = limits::MAX_REPAIR_STEPS + 8 * MAX_EDITED_INDICES * word.len().min(limits::MAX_REPAIR_STEPS);
        // On a long trace each candidate is costly, so the first one that removes a violation is taken.
        let is_greedy = word.len() > 8 * MAX_EDITED_INDICES;
        let initial_cost = self.find_violations(word).count_violations();
        let mut queue = BinaryHeap::from([(Reverse(initial_cost), 0, Reverse(0), Vec::new())]);
        let mut visited = FxHashSet::default();
        while let Some((Reverse(parent_cost), .., edits)) = queue.pop() {
            for proposal in self.propose_edits(word, &edits) {
                let mut edits = [&edits[..], &proposal].concat();
                edits.sort_by_key(|edit| (edit.index(), edit.end()));
                if !edits.is_sorted_by(|left, right| left.end() <= right.index()) {
                    continue;
                }
                let edited = Edit::apply(&edits, word);
                budget = budget.checked_sub(edited.len() + 1)?;
                if edited.is_empty() || !visited.insert(edited.clone()) {
                    continue;
                }
                let diagnosis = self.find_violations(&edited);
                let cost = edits.len() + diagnosis.count_violations();
                if cost == edits.len() && self.is_normal(&edited) {
                    return Some(edits);
                }
                let valid_length = diagnosis.deviations.first().map_or(usize::MAX, |first| first.at);
                queue.push((Reverse(cost), valid_length, Reverse(visited.len()), edits));
                if is_greedy && cost <= parent_cost {
                    break;
                }
            }
        }
        None
    }

    /// Returns the edits of `word` that may remove the first violation left by `edits`, the most plausible first.
    fn propose_edits(&self, word: &[Symbol], edits: &[Edit]) -> Vec<Vec<Edit>> {
        let edited = Edit::apply(edits, word);
        let Diagnosis { deviations, miscounts, .. } = self.find_violations(&edited);
        let (missing, surplus): (Vec<_>, Vec<_>) = miscounts.iter().partition(|count| count.found < count.expected);
        let surplus_index = surplus.first().and_then(|count| edited.iter().rposition(|&event| event == count.event));
        let anchor = deviations.first().map(|first| first.at).or(surplus_index).unwrap_or(edited.len());
        let mut states = Vec::new();
        self.order.for_each_step(&edited, |step| states.push(step.state));

        // Maps an index of `word` to the corresponding one of `edited`.
        let shift = |index: usize| {
            let earlier = || edits.iter().filter(move |edit| edit.end() <= index);
            let deletions = earlier().filter(|edit| matches!(edit, Edit::Delete(_))).count();
            index + earlier().filter(|edit| matches!(edit, Edit::Insert(..))).count() - deletions
        };
        let mut indices = Vec::from_iter(0..=word.len());
        indices.sort_by_cached_key(|&index| shift(index).abs_diff(anchor));
        let (mut proposals, threshold) = (Vec::new(), self.get_threshold(ViewKind::Order));
        for &index in indices.iter().take(MAX_EDITED_INDICES) {
            let expected = deviations.iter().take(1).flat_map(|first| first.expected.iter().copied());
            let allowed = self.order.list_outcomes(states[shift(index).min(edited.len())], threshold);
            let missing = missing.iter().take(1).map(|count| count.event);
            let events = Vec::from_iter(missing.chain(expected.chain(allowed).flatten()).take(MAX_EDITED_INDICES));
            let insertions = events.iter().map(|&event| Edit::Insert(index, event));
            let replacements = events.iter().map(|&event| Edit::Replace(index, event));
            let all = [Edit::Swap(index), Edit::Delete(index)].into_iter().chain(insertions).chain(replacements);
            proposals.extend(all.filter(|edit| edit.end() <= word.len()).map(|edit| vec![edit]));
        }
        // Moving an event to or from the violation takes two edits, of which neither helps alone.
        let moves =
            indices.iter().take(MAX_EDITED_INDICES).flat_map(|&other| [(other, indices[0]), (indices[0], other)]);
        proposals
            .extend(moves.filter_map(|(from, to)| Some(vec![Edit::Delete(from), Edit::Insert(to, *word.get(from)?)])));
        proposals
    }
}
