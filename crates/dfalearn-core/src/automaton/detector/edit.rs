//! Edits of a trace.

use crate::{Symbol, Word};

/// A change to a trace. Indices count from 0, in the original trace.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Edit {
    /// Inserts an event before this index.
    Insert(usize, Symbol),
    /// Deletes the event at this index.
    Delete(usize),
    /// Replaces the event at this index.
    Replace(usize, Symbol),
    /// Swaps the event at this index with the next.
    Swap(usize),
}

impl Edit {
    /// Returns `word` after `edits`, which are sorted by index and do not overlap.
    pub fn apply(edits: &[Edit], word: &[Symbol]) -> Word {
        let (mut edited, mut end) = (Word::new(), 0);
        for &edit in edits {
            edited.extend(&word[end..edit.index()]);
            end = edit.end();
            match edit {
                Edit::Insert(_, symbol) | Edit::Replace(_, symbol) => edited.push(symbol),
                Edit::Delete(_) => {}
                Edit::Swap(index) => edited.extend([word[index + 1], word[index]]),
            }
        }
        edited.extend(&word[end..]);
        edited
    }

    /// Returns the index at which it applies.
    pub fn index(self) -> usize {
        let (Edit::Insert(index, _) | Edit::Delete(index) | Edit::Replace(index, _) | Edit::Swap(index)) = self;
        index
    }

    /// Returns the index after the last event that it consumes.
    pub(super) fn end(self) -> usize {
        match self {
            Edit::Insert(index, _) => index,
            Edit::Delete(index) | Edit::Replace(index, _) => index + 1,
            Edit::Swap(index) => index + 2,
        }
    }
}
