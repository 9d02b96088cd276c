//! Lemma 4.5 of Birkendorf, Böker and Simon: a large set that small leveled DFAs SC-shatter.

use super::Shattering;
use super::TheoryError;
use super::shattering::check_pattern;
use crate::generate::index_bits;
use crate::{Alphabet, Dfa, Error, Result, Word, limits};

/// The set S of words s·a·t, where s names one of n rows in binary, a is any letter, and t names one
/// of ⌊lg n − lg lg n⌋ columns in binary. Each pattern on S has a leveled DFA of fewer than 4n states.
///
/// ```
/// use dfalearn::Alphabet;
/// use dfalearn::theory::{Construction, Shattering};
///
/// let construction = Construction::new(&Alphabet::numbered(2)?, 16)?;
/// assert_eq!(construction.points().len(), 64);
/// assert!(construction.realize(&[true, false, false, true].repeat(16))?.state_count() < 64);
/// # Ok::<(), dfalearn::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Construction {
    alphabet: Alphabet,
    rows: usize,
    columns: usize,
    points: Vec<Word>,
}

impl Construction {
    /// The set for n = `rows`, a power of two from 2, over at least 2 symbols.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] for other arguments, or if the set would exceed [`limits::MAX_GENERATED_WORDS`].
    pub fn new(alphabet: &Alphabet, rows: usize) -> Result<Self> {
        if rows < 2 || !rows.is_power_of_two() || alphabet.len() < 2 {
            return Err(Error::input(TheoryError::InvalidConstruction));
        }
        let row_bits = rows.ilog2();
        let columns = (row_bits - index_bits(row_bits.into())) as usize;
        if rows.saturating_mul(alphabet.len() * columns) > limits::MAX_GENERATED_WORDS {
            return Err(Error::limit("words in a shattered set", limits::MAX_GENERATED_WORDS));
        }
        let binary = |number: usize, bits: u32| (0..bits).rev().map(move |bit| number >> bit & 1);
        let point = |index: usize| {
            let (cell, column) = (index / columns, binary(index % columns, index_bits(columns as u64)));
            Word::from_indices(binary(cell / alphabet.len(), row_bits).chain([cell % alphabet.len()]).chain(column))
        };
        let points = (0..rows * alphabet.len() * columns).map(point).collect();
        Ok(Construction { alphabet: alphabet.clone(), rows, columns, points })
    }

    /// The length of every word of S.
    pub fn length(&self) -> usize {
        self.points[0].len()
    }
}

impl Shattering for Construction {
    fn points(&self) -> &[Word] {
        &self.points
    }

    /// Figure 6: a tree that reads s, and then one tree that reads t for each pattern that a row can have.
    fn realize(&self, pattern: &[bool]) -> Result<Dfa> {
        check_pattern(self, pattern)?;
        // Each tree is numbered as a heap, and a column tree's leaves are `accept` and `dead`.
        let (first_row, column_trees) = (self.rows - 1, 2 * self.rows - 1);
        let inner = self.columns.next_power_of_two() - 1;
        let accept = column_trees + (inner << self.columns);
        let dead = accept + 1;
        let column_node = |bits: usize, node: usize| match node.checked_sub(inner) {
            None => column_trees + bits * inner + node,
            Some(column) if bits >> column & 1 == 1 => accept,
            Some(_) => dead,
        };
        let next = |state: usize, symbol: usize| {
            if (first_row..column_trees).contains(&state) {
                let row = &pattern[((state - first_row) * self.alphabet.len() + symbol) * self.columns..];
                column_node((0..self.columns).map(|column| usize::from(row[column]) << column).sum(), 0)
            } else if symbol > 1 || state >= accept {
                dead
            } else if state < first_row {
                2 * state + 1 + symbol
            } else {
                column_node((state - column_trees) / inner, 2 * ((state - column_trees) % inner) + 1 + symbol)
            }
        };
        Ok(Dfa::from_fn(self.alphabet.clone(), dead + 1, next, |state| state == accept)?.minimize())
    }
}
