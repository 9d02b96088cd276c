//! Rows of words packed into bytes, and the radix sort that turns them into a prefix tree.

use super::Prefix;
use crate::{Control, Result, Symbol};

/// The number of rows between two checks for cancellation.
const ROWS_PER_CHECK: usize = 1 << 12;

/// A word in [`Rows::bytes`].
#[derive(Clone, Copy, Debug)]
pub(super) struct Row {
    /// The next few symbols while sorting, first symbol highest, padded with zeros.
    key: u64,
    /// Where its unread symbols start.
    cursor: u32,
    /// Twice its index among the rows, plus its label.
    tag: u32,
}

impl Row {
    pub(super) fn number(&self) -> usize {
        (self.tag >> 1) as usize
    }

    pub(super) fn label(&self) -> bool {
        self.tag & 1 == 1
    }
}

/// Words as given: each symbol plus one as a base-128 varint, then a zero.
#[derive(Clone, Debug, Default)]
pub(super) struct Rows {
    bytes: Vec<u8>,
    rows: Vec<Row>,
}

impl Rows {
    pub(super) fn len(&self) -> usize {
        self.rows.len()
    }

    /// Adds a word over the first `symbols` symbols.
    #[inline]
    pub(super) fn push(&mut self, word: &[Symbol], label: bool, symbols: usize) {
        let tag = (self.rows.len() as u32) << 1 | u32::from(label);
        self.rows.push(Row { key: 0, cursor: self.bytes.len() as u32, tag });
        if symbols < 128 {
            self.bytes.extend(word.iter().map(|symbol| symbol.index() as u8 + 1));
        } else {
            for symbol in word {
                let mut code = symbol.index() + 1;
                while code >= 128 {
                    self.bytes.push(code as u8 | 128);
                    code >>= 7;
                }
                self.bytes.push(code as u8);
            }
        }
        self.bytes.push(0);
    }

    /// Builds the prefix tree in preorder, with symbol `i` renamed to `order[i]`. Calls `visit_word`
    /// with the tree so far and the rows of each distinct word, when that word's node is the last.
    pub(super) fn into_tree(
        mut self,
        order: &[Symbol],
        control: &Control,
        mut visit_word: impl FnMut(&[Prefix], &[Row]),
    ) -> Result<Vec<Prefix>> {
        let keys = Keys::new(order);
        // Bytes are read eight at a time.
        self.bytes.extend([0; 8]);
        let mut tree = vec![Prefix { depth: 0, symbol: Symbol::new(0) }];
        // Each entry is a sorted range of rows that share `depth` symbols, and the key before it.
        let mut pending = Vec::new();
        keys.sort(&mut self.rows, &self.bytes, control)?;
        pending.push((0..self.rows.len(), 0, 0));
        while let Some((mut range, depth, previous)) = pending.pop() {
            let mut previous: u64 = previous;
            while !range.is_empty() {
                let key = self.rows[range.start].key;
                let equal = self.rows[range.clone()].iter().take_while(|row| row.key == key).count();
                let run = range.start..range.start + equal;
                range.start = run.end;
                let length = keys.length(key);
                let shared = keys.shared(previous, key).min(length);
                let mut rest = key.unbounded_shl(shared * keys.bits);
                tree.extend((depth + shared..depth + length).map(|above| {
                    rest = rest.rotate_left(keys.bits);
                    Prefix { depth: above + 1, symbol: Symbol::new((rest & keys.mask) as usize - 1) }
                }));
                previous = key;
                if length < keys.capacity {
                    visit_word(&tree, &self.rows[run]);
                } else {
                    keys.sort(&mut self.rows[run.clone()], &self.bytes, control)?;
                    if !range.is_empty() {
                        pending.push((range, depth, key));
                    }
                    pending.push((run, depth + length, 0));
                    break;
                }
            }
        }
        Ok(tree)
    }
}

/// Packs as many symbols as fit into 64 bits, so that comparing keys compares words.
struct Keys {
    /// For each code in [`Rows::bytes`], the digit that stands for it; zero is the end of a word.
    digits: Vec<u64>,
    bits: u32,
    mask: u64,
    capacity: u32,
    /// Each number of bits divided by `bits`, which is too slow to do for every word.
    whole_digits: [u8; 128],
}

impl Keys {
    fn new(order: &[Symbol]) -> Self {
        let mut digits: Vec<u64> = std::iter::once(0).chain(order.iter().map(|s| s.index() as u64 + 1)).collect();
        // With a digit for every byte, looking one up needs no bounds check.
        digits.resize(digits.len().max(256), 0);
        let bits = order.len().max(1).ilog2() + 1;
        let whole_digits = std::array::from_fn(|count| (count as u32 / bits) as u8);
        Keys { digits, bits, mask: (1 << bits) - 1, capacity: 64 / bits, whole_digits }
    }

    /// Reads the next key of each row, and sorts by it.
    fn sort(&self, rows: &mut [Row], bytes: &[u8], control: &Control) -> Result<()> {
        for chunk in rows.chunks_mut(ROWS_PER_CHECK) {
            if chunk.len() == ROWS_PER_CHECK {
                control.check()?;
            }
            match self.digits.first_chunk() {
                Some(digits) if self.bits < 8 => chunk.iter_mut().for_each(|row| self.read_bytes(row, bytes, digits)),
                _ => chunk.iter_mut().for_each(|row| self.read(row, bytes)),
            }
        }
        sort_by_keys(rows, control)
    }

    /// As [`Self::read`], when every code is one byte.
    #[inline]
    fn read_bytes(&self, row: &mut Row, bytes: &[u8], digits: &[u64; 256]) {
        let (mut key, mut length) = (0u64, 0);
        while length < self.capacity
            && let Some(chunk) = bytes[(row.cursor + length) as usize..].first_chunk()
        {
            let chunk = u64::from_le_bytes(*chunk);
            // No code has its top bit, so the first to get one by losing 1 is the first zero.
            let before_end = (chunk.wrapping_sub(0x0101_0101_0101_0101) & 0x8080_8080_8080_8080).trailing_zeros() / 8;
            let taken = before_end.min(self.capacity - length);
            let packed = chunk.to_le_bytes().iter().fold(0, |all, &code| all << self.bits | digits[usize::from(code)]);
            key = key << (taken * self.bits) | packed >> ((8 - taken) * self.bits);
            length += taken;
            if taken < 8 {
                break;
            }
        }
        (row.key, row.cursor) = (key.unbounded_shl(64 - length * self.bits), row.cursor + length);
    }

    #[inline]
    fn read(&self, row: &mut Row, bytes: &[u8]) {
        let mut cursor = row.cursor as usize;
        let (mut key, mut free_bits) = (0, 64);
        while free_bits >= self.bits && bytes[cursor] != 0 {
            let (mut code, mut shift) = (0, 0);
            while bytes[cursor] >= 128 {
                code |= usize::from(bytes[cursor] & 127) << shift;
                shift += 7;
                cursor += 1;
            }
            code |= usize::from(bytes[cursor]) << shift;
            cursor += 1;
            free_bits -= self.bits;
            key |= self.digits[code] << free_bits;
        }
        (row.key, row.cursor) = (key, cursor as u32);
    }

    fn length(&self, key: u64) -> u32 {
        self.whole_digits[(63 + self.bits - key.trailing_zeros()) as usize].into()
    }

    fn shared(&self, left: u64, right: u64) -> u32 {
        self.whole_digits[(left ^ right).leading_zeros() as usize].into()
    }
}

/// Sorts in steps, between which the work can be stopped.
fn sort_by_keys(rows: &mut [Row], control: &Control) -> Result<()> {
    const MAX_UNINTERRUPTED_ROWS: usize = 1 << 21;
    if rows.len() <= MAX_UNINTERRUPTED_ROWS {
        rows.sort_unstable_by_key(|row| row.key);
        return Ok(());
    }
    control.check()?;
    let (low, _, high) = rows.select_nth_unstable_by_key(rows.len() / 2, |row| row.key);
    sort_by_keys(low, control)?;
    sort_by_keys(high, control)
}
