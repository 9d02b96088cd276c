//! Runs a table of up to 16 states on many words at once.
//!
//! One column of the table fits a 16-byte register, so one byte shuffle looks up the next state of every word in a
//! vector. The instruction set is chosen at run time.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u8x16, u8x64};

/// The most states of a table.
pub const MAX_STATES: usize = 16;

/// The number of words in a batch.
pub const LANE_COUNT: usize = 64;

/// The value that pads short words. It is no class, and leaves the state unchanged.
pub const PADDING: u8 = u8::MAX;

/// One byte for each word of a batch.
pub type Lanes = [u8; LANE_COUNT];

/// For one class, the next state of each state.
pub type Column = [u8; MAX_STATES];

/// The words of one batch that have the same label.
#[derive(Clone, Copy, Debug)]
pub struct Group {
    /// The index of the batch.
    pub batch: usize,
    /// One bit for each of the words.
    pub lanes: u64,
    /// The index of the label.
    pub label: usize,
}

/// Words in batches, transposed so that a row has one position of each word of a batch.
#[derive(Clone, Debug)]
pub struct Batches {
    rows: Vec<Lanes>,
    /// The number of rows of each batch.
    heights: Vec<usize>,
    level: Level,
}

impl Batches {
    /// Transposes `words`. Sorting them by length beforehand reduces the padding.
    pub fn new(words: &[&[u8]]) -> Self {
        let (mut rows, mut heights) = (Vec::new(), Vec::new());
        for batch in words.chunks(LANE_COUNT) {
            let height = batch.iter().map(|word| word.len()).max().unwrap_or(0);
            let get_byte = |lane: usize, position| batch.get(lane).and_then(|word| word.get(position)).copied();
            rows.extend(
                (0..height).map(|position| std::array::from_fn(|lane| get_byte(lane, position).unwrap_or(PADDING))),
            );
            heights.push(height);
        }
        Batches { rows, heights, level: Level::new() }
    }

    /// The number of rows in all batches.
    pub fn row_count(&self) -> usize {
        self.rows.len()
    }

    /// Sets each byte to `class` where `original`, which has the same shape, has `column`.
    pub fn assign_class(&mut self, original: &Batches, column: u8, class: u8) {
        dispatch!(self.level, simd => {
            for (row, columns) in self.rows.iter_mut().zip(&original.rows) {
                let is_selected = u8x64::from_slice(simd, columns).simd_eq(column);
                is_selected.select(u8x64::splat(simd, class), u8x64::from_slice(simd, row)).store_slice(row);
            }
        });
    }

    /// Sets `states` to the state in which each word ends, starting from state 0. `table` has a column for each class.
    pub fn run_vector(&self, table: &[Column], states: &mut Vec<Lanes>) {
        states.resize(self.heights.len(), [0; _]);
        dispatch!(self.level, simd => self.run_batches(simd, table, states));
    }

    #[inline(always)]
    fn run_batches<S: Simd>(&self, simd: S, table: &[Column], final_states: &mut [Lanes]) {
        let mut rows = self.rows.iter();
        for (&height, final_states) in self.heights.iter().zip(final_states) {
            let mut states = u8x64::splat(simd, 0);
            for row in rows.by_ref().take(height) {
                let (mut classes, sources) = (u8x64::from_slice(simd, row), states);
                for column in table {
                    let targets =
                        u8x64::block_splat(u8x16::from_slice(simd, column)).swizzle_dyn_within_blocks(sources);
                    states = classes.simd_eq(0).select(targets, states);
                    classes -= 1;
                }
            }
            states.store_slice(final_states);
        }
    }

    /// Adds to `counts[state * label_count + label]` the words of each group that end in `state`.
    pub fn count_states(&self, states: &[Lanes], groups: &[Group], label_count: usize, counts: &mut [u32]) {
        dispatch!(self.level, simd => {
            for &Group { batch, lanes, label } in groups {
                let states = u8x64::from_slice(simd, &states[batch]);
                for (state, counts) in counts.chunks_exact_mut(label_count).enumerate() {
                    counts[label] += (states.simd_eq(state as u8).to_bitmask() & lanes).count_ones();
                }
            }
        });
    }

    /// Does the same as [`Self::run_vector`] with one table lookup for each symbol. It is the reference for tests and
    /// benchmarks.
    pub fn run_scalar(&self, table: &[Column], states: &mut Vec<Lanes>) {
        states.clear();
        let mut rows = self.rows.iter();
        for &height in &self.heights {
            let mut batch = [0; LANE_COUNT];
            for row in rows.by_ref().take(height) {
                for (state, &class) in batch.iter_mut().zip(row) {
                    *state =
                        table.get(usize::from(class)).map_or(*state, |column| column[usize::from(*state) % MAX_STATES]);
                }
            }
            states.push(batch);
        }
    }
}
