//! How often each edge has been followed by each other, and which short paths have been taken.

/// An edge counts as followed by each of this many steps after it.
pub(super) const WINDOW: usize = 8;

/// Pairs are counted in a table by their hashes. Two that collide merely look a little better covered.
pub(crate) struct Coverage {
    /// For each edge, the steps that came straight after it.
    continuations: Vec<f32>,
    pairs: Vec<u8>,
    /// A bit for each short path that was taken. The table is sparse, since a collision here loses a test.
    paths: Vec<u64>,
}

/// The maximum number of edges in a recorded path.
pub(super) const MAX_PATH_LENGTH: usize = 6;

/// The hash of a path, given that of all but its first edge.
#[inline]
fn prepend(edge: usize, rest: u64) -> u64 {
    (rest.rotate_left(29) ^ (edge as u64 + 1)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl Coverage {
    /// Allocates for `edges` edges, and for the paths of about `steps` steps.
    pub(super) fn new(edges: usize, steps: u64) -> Self {
        let pairs = edges.saturating_mul(edges).saturating_mul(4).clamp(1 << 10, 1 << 20).next_power_of_two();
        let paths = (8 * steps.clamp(1 << 12, 1 << 18) as usize).next_power_of_two();
        Coverage { continuations: vec![0.0; edges], pairs: vec![0; pairs], paths: vec![0; paths] }
    }

    #[inline]
    fn index(&self, first: usize, second: usize, adjacent: bool) -> usize {
        let key = (first as u64) << 33 | (second as u64) << 1 | u64::from(adjacent);
        let mixed = key.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        ((mixed ^ mixed >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 40) as usize & (self.pairs.len() - 1)
    }

    #[inline]
    pub(super) fn continuations(&self, edge: usize) -> f32 {
        self.continuations[edge]
    }

    /// How often `second` came straight after `first` or, if not `adjacent`, anywhere in the window after it.
    #[inline]
    pub(super) fn count(&self, first: usize, second: usize, adjacent: bool) -> u8 {
        self.pairs[self.index(first, second, adjacent)]
    }

    #[inline]
    fn path_bit(&self, hash: u64) -> (usize, u64) {
        ((hash >> 32) as usize & (self.paths.len() - 1), 1 << (hash >> 58))
    }

    /// Whether these edges, two or more, were ever taken one after another.
    pub(super) fn has_path(&self, edges: &[usize]) -> bool {
        let (index, bit) = self.path_bit(edges.iter().rfold(0, |rest, &edge| prepend(edge, rest)));
        self.paths[index] & bit != 0
    }

    /// Counts one step, given the edges before it from the latest backwards.
    #[inline]
    pub(crate) fn add(&mut self, edge: usize, earlier: impl Iterator<Item = usize>) {
        let mut path = prepend(edge, 0);
        for (distance, first) in earlier.take(WINDOW).enumerate() {
            if distance + 1 < MAX_PATH_LENGTH {
                path = prepend(first, path);
                let (index, bit) = self.path_bit(path);
                self.paths[index] |= bit;
            }
            if distance == 0 {
                let index = self.index(first, edge, true);
                self.continuations[first] += if self.pairs[index] == 0 { 1.0 } else { 0.75 };
                self.pairs[index] = self.pairs[index].saturating_add(1);
            }
            let index = self.index(first, edge, false);
            self.pairs[index] = self.pairs[index].saturating_add(1);
        }
    }
}
