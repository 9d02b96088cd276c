//! Bit-sliced words, on which one vector operation advances a pattern through 256 words.
//!
//! A *plane* has one bit for each word and position. Matching a class is an AND with that class's plane and a move to
//! the next position, so words of any length are handled alike.

use std::ops::{BitAnd, BitOr, BitXor};

use fearless_simd::{Level, dispatch};

use crate::classes::{ColumnSet, iterate_members};

const BLOCK_WORDS: usize = 256;

/// One bit for each of 256 words.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]

pub(super) struct Block(pub(super) [u64; 4]);

macro_rules! implement_operator {
    ($name:ident, $method:ident) => {
        impl $name for Block {
            type Output = Block;

            #[inline(always)]
            fn $method(self, other: Block) -> Block {
                let ([a, b, c, d], [e, f, g, h]) = (self.0, other.0);
                Block([a.$method(e), b.$method(f), c.$method(g), d.$method(h)])
            }
        }
    };
}
implement_operator!(BitAnd, bitand);
implement_operator!(BitOr, bitor);
implement_operator!(BitXor, bitxor);

impl Block {
    const FULL: Block = Block([u64::MAX; 4]);
}

/// A set of words, with one bit for each.
pub(super) type WordSet = Vec<Block>;

/// For each block of words in turn, one [`Block`] for each position.
pub(super) type Plane = Vec<Block>;

/// Returns the set of the indices in `0..word_count` that satisfy `is_member`.
pub(super) fn build_word_set(word_count: usize, is_member: impl Fn(usize) -> bool) -> WordSet {
    let mut set = vec![Block::default(); word_count.div_ceil(BLOCK_WORDS)];
    for index in (0..word_count).filter(|&index| is_member(index)) {
        set[index / BLOCK_WORDS].0[index / 64 % 4] |= 1 << (index % 64);
    }
    set
}

pub(super) fn contains_word(set: &[Block], index: usize) -> bool {
    set[index / BLOCK_WORDS].0[index / 64 % 4] >> (index % 64) & 1 == 1
}

/// Returns the number of words that are in both sets.
pub(super) fn count_common_words(left: &[Block], right: &[Block]) -> u32 {
    left.iter().zip(right).flat_map(|(&left, &right)| (left & right).0).map(u64::count_ones).sum()
}

/// The planes of a list of words.
pub(super) struct Planes {
    /// For each column `c` and for the column count, the positions whose column is below `c`.
    below: Vec<Plane>,
    /// The position before the first symbol, and the one after the last.
    pub(super) starts: Plane,
    pub(super) ends: Plane,
    /// The number of positions, which is one more than the longest word's length.
    height: usize,
    pub(super) level: Level,
}

impl Planes {
    pub(super) fn new(words: &[&[u8]], column_count: usize) -> Self {
        let height = words.iter().map(|word| word.len()).max().unwrap_or(0) + 1;
        let empty = vec![Block::default(); words.len().div_ceil(BLOCK_WORDS) * height];
        let (mut below, mut starts, mut ends) = (vec![empty.clone(); column_count + 1], empty.clone(), empty);
        for (index, word) in words.iter().enumerate() {
            let set_bit = |plane: &mut Plane, position: usize| {
                plane[index / BLOCK_WORDS * height + position].0[index / 64 % 4] |= 1 << (index % 64);
            };
            set_bit(&mut starts, 0);
            set_bit(&mut ends, word.len());
            word.iter().enumerate().for_each(|(position, &column)| set_bit(&mut below[column as usize + 1], position));
        }
        for column in 1..=column_count {
            let (lower, upper) = below.split_at_mut(column);
            upper[0].iter_mut().zip(&lower[column - 1]).for_each(|(block, &lower)| *block = *block | lower);
        }
        Planes { below, starts, ends, height, level: Level::new() }
    }

    /// The number of blocks in a plane, which is the work of one pass.
    pub(super) fn size(&self) -> usize {
        self.starts.len()
    }

    /// Sets `plane` to the positions whose column is in `set`.
    pub(super) fn fill_class(&self, set: ColumnSet, plane: &mut Plane) {
        plane.clear();
        plane.resize(self.size(), Block::default());
        let mut boundaries = iterate_members(set ^ (set << 1));
        while let (Some(start), Some(end)) = (boundaries.next(), boundaries.next()) {
            dispatch!(self.level, _ => {
                for ((block, &lower), &upper) in plane.iter_mut().zip(&self.below[start]).zip(&self.below[end]) {
                    *block = *block | (lower ^ upper);
                }
            });
        }
    }

    pub(super) fn build_class(&self, set: ColumnSet) -> Plane {
        let mut plane = Plane::new();
        self.fill_class(set, &mut plane);
        plane
    }

    /// Moves each position in `reached` forwards over any number of symbols of `repeated`, and then over one of `class`.
    pub(super) fn step_forward(&self, reached: &mut Plane, repeated: &Plane, class: &Plane) {
        let inputs = repeated.chunks_exact(self.height).zip(class.chunks_exact(self.height));
        dispatch!(self.level, _ => {
            for (reached, (repeated, class)) in reached.chunks_exact_mut(self.height).zip(inputs) {
                let (mut carried, mut matched) = (Block::default(), Block::default());
                for ((block, &repeated), &class) in reached.iter_mut().zip(repeated).zip(class) {
                    let current = *block | carried;
                    *block = matched;
                    (carried, matched) = (current & repeated, current & class);
                }
            }
        });
    }

    /// The mirror image of [`Self::step_forward`].
    pub(super) fn step_backward(&self, reached: &mut Plane, repeated: &Plane, class: &Plane) {
        let inputs = repeated.chunks_exact(self.height).zip(class.chunks_exact(self.height));
        dispatch!(self.level, _ => {
            for (reached, (repeated, class)) in reached.chunks_exact_mut(self.height).zip(inputs) {
                let mut following = Block::default();
                for ((block, &repeated), &class) in reached.iter_mut().zip(repeated).zip(class).rev() {
                    (*block, following) = (following & class, *block | (following & repeated));
                }
            }
        });
    }

    /// Sets `words[k]` to the words with more than `k` positions that are in both `left` and `right`.
    pub(super) fn count_positions<const N: usize>(&self, left: &Plane, right: &Plane, words: &mut [WordSet; N]) {
        self.count_difference(left, [&self.below[0], right], words);
    }

    /// As [`Self::count_positions`] for the plane of `set`, which is built in `scratch` unless `set` is a range.
    pub(super) fn count_in_class<const N: usize>(
        &self,
        positions: &Plane,
        set: ColumnSet,
        scratch: &mut Plane,
        words: &mut [WordSet; N],
    ) {
        if (set ^ (set << 1)).count_ones() == 2 {
            let [start, end] = [set.trailing_zeros(), ColumnSet::BITS - set.leading_zeros()];
            self.count_difference(positions, [&self.below[start as usize], &self.below[end as usize]], words);
        } else {
            self.fill_class(set, scratch);
            self.count_positions(positions, scratch, words);
        }
    }

    /// Counts the `positions` that are in `upper` and not in its subset `lower`, with a unary counter for each word.
    fn count_difference<const N: usize>(
        &self,
        positions: &Plane,
        [lower, upper]: [&Plane; 2],
        words: &mut [WordSet; N],
    ) {
        words.iter_mut().for_each(Vec::clear);
        let bounds = lower.chunks_exact(self.height).zip(upper.chunks_exact(self.height));
        dispatch!(self.level, _ => {
            for (positions, (lower, upper)) in positions.chunks_exact(self.height).zip(bounds) {
                let mut counters = [Block::default(); N];
                for ((&position, &lower), &upper) in positions.iter().zip(lower).zip(upper) {
                    let (hit, mut previous) = (position & (lower ^ upper), Block::FULL);
                    for counter in &mut counters {
                        (previous, *counter) = (*counter, *counter | (previous & hit));
                    }
                }
                words.iter_mut().zip(counters).for_each(|(words, counter)| words.push(counter));
            }
        });
    }
}
