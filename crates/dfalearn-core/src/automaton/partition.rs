//! The two structures under Hopcroft's partition refinement.

use std::ops::Range;

use super::Table;

/// The table reversed: for each target and symbol, the states that lead there.
pub struct Predecessors {
    symbols: usize,
    starts: Vec<u32>,
    states: Vec<u32>,
}

impl Predecessors {
    pub fn new(table: &Table) -> Self {
        let symbols = table.symbol_count();
        let cells = table.state_count() * symbols;
        let mut starts = vec![0u32; cells + 1];
        table.edges().for_each(|(edge, target)| starts[target.index() * symbols + edge.symbol.index()] += 1);
        for cell in 0..cells {
            starts[cell + 1] += starts[cell];
        }
        let mut states = vec![0; cells];
        table.edges().for_each(|(edge, target)| {
            let start = &mut starts[target.index() * symbols + edge.symbol.index()];
            *start -= 1;
            states[*start as usize] = edge.source.index() as u32;
        });
        Predecessors { symbols, starts, states }
    }

    /// The states that lead to `target` on any symbol.
    pub(crate) fn of_any(&self, target: usize) -> &[u32] {
        &self.states[self.starts[target * self.symbols] as usize..self.starts[(target + 1) * self.symbols] as usize]
    }

    #[inline]
    pub fn of(&self, target: usize, symbol: usize) -> &[u32] {
        let cell = target * self.symbols + symbol;
        &self.states[self.starts[cell] as usize..self.starts[cell + 1] as usize]
    }
}

/// A range of `Partition::states`, whose first `marked` states are about to split off.
#[derive(Clone, Copy, Debug)]
struct Block {
    start: u32,
    end: u32,
    marked: u32,
}

#[derive(Clone, Copy, Debug, Default)]
struct Location {
    block: u32,
    position: u32,
}

/// Blocks of states, numbered in the order in which they arose. Each block, past or present, is one
/// range of [`Self::states`].
#[derive(Clone, Debug)]
pub struct Partition {
    states: Vec<u32>,
    locations: Vec<Location>,
    blocks: Vec<Block>,
    touched: Vec<u32>,
}

impl Partition {
    /// One block for each label.
    pub fn new(labels: &[u32]) -> Self {
        let mut states: Vec<u32> = (0..labels.len() as u32).collect();
        states.sort_by_key(|&state| labels[state as usize]);
        let mut locations = vec![Location::default(); labels.len()];
        let mut blocks = Vec::new();
        let mut position = 0;
        for members in states.chunk_by(|&left, &right| labels[left as usize] == labels[right as usize]) {
            let start = position;
            for &state in members {
                locations[state as usize] = Location { block: blocks.len() as u32, position };
                position += 1;
            }
            blocks.push(Block { start, end: position, marked: 0 });
        }
        Partition { states, locations, blocks, touched: Vec::new() }
    }

    #[expect(clippy::len_without_is_empty, reason = "a partition is never empty")]
    pub fn len(&self) -> usize {
        self.blocks.len()
    }

    pub fn states(&self) -> &[u32] {
        &self.states
    }

    /// Returns the position of `state` in [`Self::states`].
    pub fn position(&self, state: usize) -> usize {
        self.locations[state].position as usize
    }

    pub fn blocks_of_states(&self) -> impl Iterator<Item = u32> {
        self.locations.iter().map(|location| location.block)
    }

    pub fn members(&self, block: u32) -> &[u32] {
        let Block { start, end, .. } = self.blocks[block as usize];
        &self.states[start as usize..end as usize]
    }

    /// Moves an unmarked state to the front of its block.
    #[inline]
    pub fn mark(&mut self, state: u32) {
        let location = self.locations[state as usize];
        let block = &mut self.blocks[location.block as usize];
        if block.end - block.start == 1 {
            return;
        }
        if block.marked == 0 {
            self.touched.push(location.block);
        }
        let front = block.start + block.marked;
        block.marked += 1;
        let displaced = self.states[front as usize];
        self.states.swap(front as usize, location.position as usize);
        self.locations[displaced as usize].position = location.position;
        self.locations[state as usize].position = front;
    }

    /// Splits each partly marked block, whose smaller side becomes a new block. `record` takes the numbers of
    /// the old and the new, and the ranges of the smaller side and the larger.
    pub fn split_marked(&mut self, mut record: impl FnMut(u32, u32, [Range<usize>; 2])) {
        while let Some(touched) = self.touched.pop() {
            let new_block = self.blocks.len() as u32;
            let block = &mut self.blocks[touched as usize];
            let middle = block.start + std::mem::take(&mut block.marked);
            if middle == block.end {
                continue;
            }
            let smaller = if middle - block.start <= block.end - middle {
                Block { start: std::mem::replace(&mut block.start, middle), end: middle, marked: 0 }
            } else {
                Block { start: middle, end: std::mem::replace(&mut block.end, middle), marked: 0 }
            };
            record(touched, new_block, [smaller, *block].map(|side| side.start as usize..side.end as usize));
            for position in smaller.start..smaller.end {
                self.locations[self.states[position as usize] as usize].block = new_block;
            }
            self.blocks.push(smaller);
        }
    }
}
