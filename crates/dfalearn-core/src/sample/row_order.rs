//! A subsample of rows in their original order, which a verdict may read and a learner may not.

use super::Sample;

/// The maximum number of rows in an [`OrderedSubsample`].
const MAX_ROWS: usize = 2048;

/// The maximum length of a word that a sample records in order.
pub(super) const MAX_ORDERED_LENGTH: usize = 1000;

/// A pseudorandom subsample of a stream of rows, in the order of the stream.
#[derive(Clone, Debug, Default)]
pub struct OrderedSubsample<T> {
    /// Each row with its level. A row has a level of at least k with a probability of 2^-k.
    rows: Vec<(u32, T)>,
    min_level: u32,
    row_count: u64,
}

impl<T> OrderedSubsample<T> {
    /// Counts a row, and calls `make_row` if the row is selected.
    #[inline]
    pub fn push_with(&mut self, make_row: impl FnOnce() -> T) {
        self.row_count += 1;
        // A fixed stride would see only one phase of a periodic column.
        let hash = self.row_count.wrapping_mul(0x9e37_79b9_7f4a_7c15);
        let level = (hash ^ hash >> 32).wrapping_mul(0xbf58_476d_1ce4_e5b9).leading_zeros();
        if level >= self.min_level {
            self.rows.push((level, make_row()));
            if self.rows.len() > MAX_ROWS {
                self.min_level += 1;
                self.rows.retain(|row| row.0 >= self.min_level);
            }
        }
    }

    /// Returns the selected rows.
    pub fn into_rows(self) -> impl Iterator<Item = T> {
        self.rows.into_iter().map(|row| row.1)
    }
}

impl Sample {
    /// Returns a subsample of the positive rows in their original order, if the symbols are characters. It is empty
    /// for a [part](Self::part) of a sample.
    #[doc(hidden)]
    pub fn ordered_positives(&self) -> &[String] {
        &self.ordered_positives
    }
}
