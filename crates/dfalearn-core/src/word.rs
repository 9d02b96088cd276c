//! Symbols, words, and the order in which "smallest" is meant.

use std::borrow::Borrow;
use std::cmp::Ordering;
use std::ops::{Deref, DerefMut};

/// A letter, as its index in an [`Alphabet`](crate::Alphabet).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Symbol(u32);

impl Symbol {
    /// Returns the symbol at `index`.
    #[inline]
    pub const fn new(index: usize) -> Self {
        Symbol(index as u32)
    }

    /// Returns its index, from 0.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// Compares by length, then letter by letter: the papers' canonical, or standard, order.
pub fn shortlex(left: &[Symbol], right: &[Symbol]) -> Ordering {
    left.len().cmp(&right.len()).then_with(|| left.cmp(right))
}

/// A sequence of symbols, ordered by [`shortlex`].
///
/// ```
/// # use dfalearn_core as dfalearn;
/// use dfalearn::Word;
///
/// assert!(Word::from_indices([1]) < Word::from_indices([0, 0]));
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Word(Vec<Symbol>);

impl Word {
    /// The empty word, λ.
    pub fn new() -> Self {
        Self::default()
    }

    /// The word whose symbols have these indices in the alphabet.
    pub fn from_indices(indices: impl IntoIterator<Item = usize>) -> Self {
        indices.into_iter().map(Symbol::new).collect()
    }

    /// Returns the concatenation of `parts`.
    pub fn concat(parts: &[&[Symbol]]) -> Self {
        Word(parts.concat())
    }

    /// Every word over the first `symbols` symbols, smallest first.
    pub fn all(symbols: usize) -> impl Iterator<Item = Word> {
        std::iter::successors(Some(Word::new()), move |word| {
            let mut next = word.clone();
            (symbols > 0).then(|| {
                next.advance(symbols);
                next
            })
        })
    }

    /// Replaces the word with its successor in shortlex order, over an alphabet of `symbols` symbols (at least one).
    pub fn advance(&mut self, symbols: usize) {
        for symbol in self.0.iter_mut().rev() {
            if symbol.index() + 1 < symbols {
                *symbol = Symbol::new(symbol.index() + 1);
                return;
            }
            *symbol = Symbol::new(0);
        }
        self.0.push(Symbol::new(0));
    }
}

impl Ord for Word {
    fn cmp(&self, other: &Self) -> Ordering {
        shortlex(self, other)
    }
}

impl PartialOrd for Word {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Deref for Word {
    type Target = Vec<Symbol>;

    fn deref(&self) -> &Vec<Symbol> {
        &self.0
    }
}

impl DerefMut for Word {
    fn deref_mut(&mut self) -> &mut Vec<Symbol> {
        &mut self.0
    }
}

impl From<Vec<Symbol>> for Word {
    fn from(symbols: Vec<Symbol>) -> Self {
        Word(symbols)
    }
}

impl From<&[Symbol]> for Word {
    fn from(symbols: &[Symbol]) -> Self {
        Word(symbols.to_vec())
    }
}

impl<S: Borrow<Symbol>> FromIterator<S> for Word {
    fn from_iter<I: IntoIterator<Item = S>>(symbols: I) -> Self {
        Word(symbols.into_iter().map(|symbol| *symbol.borrow()).collect())
    }
}
