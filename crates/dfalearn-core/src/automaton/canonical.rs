//! A quick proof that an automaton is minimal already, as saved models are.

use super::Table;

/// States are compared after this many rounds of hashing, at most this many times.
const HASH_ROUNDS: usize = 6;
const MAX_COMPARISONS: usize = 3;

/// Smaller automata are minimised in bulk by the learners, and seldom pass.
const MIN_STATES: usize = 100;

impl Table {
    /// Whether, with these labels on its states, it is provably minimal and numbered breadth first. On a large,
    /// well-connected automaton this takes a tenth of the time of partition refinement.
    pub(super) fn is_provably_canonical(&self, labels: &[u32]) -> bool {
        self.state_count() >= MIN_STATES && self.is_breadth_first() && self.has_distinct_states(labels)
    }

    /// Whether every state is reachable, and numbered in the order in which a search finds it.
    fn is_breadth_first(&self) -> bool {
        let mut discovered_count = 1;
        let in_order = self.edges().all(|(edge, target)| {
            let is_expected = edge.source.index() < discovered_count && target.index() <= discovered_count;
            discovered_count += usize::from(target.index() == discovered_count);
            is_expected
        });
        in_order && discovered_count == self.state_count()
    }

    /// Hashes each state's outputs on all short words. Equivalent states hash alike, so distinct
    /// hashes prove that there are none. Anything else proves nothing.
    fn has_distinct_states(&self, labels: &[u32]) -> bool {
        let mix =
            |hash: u64, next: u64| (hash.rotate_left(29) ^ next).wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let mut hashes: Vec<u64> = labels.iter().map(|&label| u64::from(label)).collect();
        let mut buffer = Vec::new();
        for _ in 0..MAX_COMPARISONS {
            for _ in 0..HASH_ROUNDS {
                buffer.clear();
                buffer.extend(self.states().map(|state| {
                    let row = self.row(state).iter();
                    row.fold(mix(0, hashes[state.index()]), |hash, target| mix(hash, hashes[target.index()]))
                }));
                std::mem::swap(&mut hashes, &mut buffer);
            }
            buffer.clone_from(&hashes);
            buffer.sort_unstable();
            buffer.dedup();
            // With most hashes still equal, the automaton is deep, and more rounds would be wasted.
            if buffer.len() == hashes.len() || 2 * buffer.len() < hashes.len() {
                break;
            }
        }
        buffer.len() == hashes.len()
    }
}
