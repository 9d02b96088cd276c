//! Compact collections of words.

use dfalearn_core::{Symbol, Word};

/// A list of words in one contiguous buffer.
#[derive(Default)]
pub(crate) struct Batch {
    symbols: Vec<Symbol>,
    /// Where each word ends, and the length of its last part.
    ends: Vec<(usize, usize)>,
}

impl Batch {
    pub(crate) fn clear(&mut self) {
        self.symbols.clear();
        self.ends.clear();
    }

    pub(crate) fn len(&self) -> usize {
        self.ends.len()
    }

    /// Appends the concatenation of `parts`.
    #[inline]
    pub(crate) fn push(&mut self, parts: &[&[Symbol]]) {
        parts.iter().for_each(|part| self.symbols.extend_from_slice(part));
        self.ends.push((self.symbols.len(), parts.last().map_or(0, |part| part.len())));
    }

    #[inline]
    pub(crate) fn get(&self, index: usize) -> &[Symbol] {
        &self.symbols[index.checked_sub(1).map_or(0, |before| self.ends[before].0)..self.ends[index].0]
    }

    /// The length of the last part that the word was given in.
    pub(crate) fn suffix_length(&self, index: usize) -> usize {
        self.ends[index].1
    }
}

/// Distinct words, with ids in insertion order. Each symbol is a variable-length integer of seven bits per byte, so
/// most take one byte. A prefix tree would need a row of children for nearly every word.
pub(super) struct WordSet {
    bytes: Vec<u8>,
    /// Word `i` is `bytes[bounds[i]..bounds[i + 1]]`.
    bounds: Vec<usize>,
    /// Probed linearly, from the index that the top bits of a hash give. A general map would take two
    /// cache misses for each word, one after the other, and those are most of a large run's time.
    slots: Vec<Slot>,
    hashes: Vec<u32>,
}

/// The hash is kept so that probing and growing read no word. It is odd, and 0 in an empty slot.
#[derive(Clone, Copy, Default)]
struct Slot {
    hash: u32,
    id: u32,
}

const CONTINUATION_BIT: u8 = 0x80;

#[inline]
fn hash(word: &[Symbol]) -> u32 {
    let mix =
        |hash: u64, symbol: &Symbol| (hash.rotate_left(26) ^ symbol.index() as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    (word.iter().fold(!0, mix) >> 32) as u32 | 1
}

impl Default for WordSet {
    fn default() -> Self {
        WordSet { bytes: Vec::new(), bounds: vec![0], slots: vec![Slot::default(); 64], hashes: Vec::new() }
    }
}

impl WordSet {
    pub(super) fn len(&self) -> usize {
        self.bounds.len() - 1
    }

    pub(super) fn byte_count(&self) -> usize {
        self.bytes.len()
    }

    /// Returns the id of `word`, if it is present.
    pub(super) fn find(&self, word: &[Symbol]) -> Option<usize> {
        let slot = self.slots[self.find_slot(word, hash(word))];
        (slot.hash != 0).then_some(slot.id as usize)
    }

    #[inline]
    fn find_slot(&self, word: &[Symbol], hash: u32) -> usize {
        self.probe(hash, |slot| slot.hash == hash && self.symbols(slot.id as usize).eq(word.iter().copied()))
    }

    /// Returns the id of `word`, which is inserted if it is new.
    pub(super) fn insert(&mut self, word: &[Symbol]) -> usize {
        self.insert_hashed(word, hash(word)).0
    }

    /// Inserts the words of `batch`, and calls `receive` with each one's index, its id, and whether it is new.
    pub(super) fn insert_all(&mut self, batch: &Batch, mut receive: impl FnMut(usize, usize, bool)) {
        self.hashes.clear();
        self.hashes.extend((0..batch.len()).map(|index| hash(batch.get(index))));
        // Loads that do not wait for each other fetch all of the slots in the time of one.
        std::hint::black_box(self.hashes.iter().fold(0, |bits, &hash| bits ^ self.slots[self.home_index(hash)].hash));
        for index in 0..batch.len() {
            let (id, new) = self.insert_hashed(batch.get(index), self.hashes[index]);
            receive(index, id, new);
        }
    }

    #[inline]
    fn home_index(&self, hash: u32) -> usize {
        ((u64::from(hash) * self.slots.len() as u64) >> 32) as usize
    }

    /// Returns the index of the first slot, from the home of `hash`, that is empty or satisfies `is_match`.
    #[inline]
    fn probe(&self, hash: u32, is_match: impl Fn(Slot) -> bool) -> usize {
        let mut index = self.home_index(hash);
        while self.slots[index].hash != 0 && !is_match(self.slots[index]) {
            index = (index + 1) & (self.slots.len() - 1);
        }
        index
    }

    #[inline]
    fn insert_hashed(&mut self, word: &[Symbol], hash: u32) -> (usize, bool) {
        let (index, id) = (self.find_slot(word, hash), self.len());
        if self.slots[index].hash != 0 {
            return (self.slots[index].id as usize, false);
        }
        self.slots[index] = Slot { hash, id: id as u32 };
        if word.iter().fold(0, |bits, symbol| bits | symbol.index()) < usize::from(CONTINUATION_BIT) {
            self.bytes.extend(word.iter().map(|symbol| symbol.index() as u8));
        } else {
            word.iter().for_each(|symbol| self.write_wide(symbol.index()));
        }
        self.bounds.push(self.bytes.len());
        if 3 * id > 2 * self.slots.len() {
            self.grow();
        }
        (id, true)
    }

    #[cold]
    fn grow(&mut self) {
        let larger = vec![Slot::default(); 2 * self.slots.len()];
        for slot in std::mem::replace(&mut self.slots, larger).into_iter().filter(|slot| slot.hash != 0) {
            let index = self.probe(slot.hash, |_| false);
            self.slots[index] = slot;
        }
    }

    fn write_wide(&mut self, mut index: usize) {
        while index >= usize::from(CONTINUATION_BIT) {
            self.bytes.push(index as u8 | CONTINUATION_BIT);
            index >>= 7;
        }
        self.bytes.push(index as u8);
    }

    #[inline]
    pub(super) fn symbols(&self, id: usize) -> impl Iterator<Item = Symbol> {
        let bytes = &self.bytes[self.bounds[id]..self.bounds[id + 1]];
        let join = |index, byte: &u8| index << 7 | usize::from(byte & !CONTINUATION_BIT);
        bytes
            .split_inclusive(|&byte| byte < CONTINUATION_BIT)
            .map(move |bytes| Symbol::new(bytes.iter().rfold(0, join)))
    }

    pub(super) fn word(&self, id: usize) -> Word {
        self.symbols(id).collect()
    }
}
