//! Interns the names of cases.
//!
//! Thousands of cases may be open at once, so cache misses in this lookup dominate the cost of a row.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use rustc_hash::FxBuildHasher;

use dfalearn_core::{Error, Result, limits};

const CACHE_SIZE: usize = 1 << 15;

/// A short name and its index, within one cache line.
#[derive(Clone, Copy, Default)]
#[repr(align(32))]
struct CacheEntry {
    name: [u8; 27],
    length: u8,
    index: u32,
}

/// The names of cases, in the order in which they first appear.
pub(super) struct CaseInterner {
    /// The concatenated names.
    text: String,
    /// The offset of each name in `text`, and the end of the last.
    offsets: Vec<u32>,
    /// Each case's hash and index.
    table: HashTable<(u32, u32)>,
    /// A direct-mapped cache of recent lookups.
    cache: Vec<CacheEntry>,
}

impl CaseInterner {
    pub(super) fn new() -> Self {
        CaseInterner {
            text: String::new(),
            offsets: vec![0],
            table: HashTable::new(),
            cache: vec![CacheEntry::default(); CACHE_SIZE],
        }
    }

    pub(super) fn name(&self, index: usize) -> &str {
        &self.text[self.offsets[index] as usize..self.offsets[index + 1] as usize]
    }

    /// Returns the index of `name`, which is not empty. A new name gets the next index.
    #[inline]
    pub(super) fn intern(&mut self, name: &str) -> Result<u32> {
        let hash = FxBuildHasher.hash_one(name.as_bytes()) as u32;
        let slot = hash as usize % CACHE_SIZE;
        let entry = &self.cache[slot];
        if entry.name[..entry.length.into()] == *name.as_bytes() {
            return Ok(entry.index);
        }
        let index = self.find_or_insert(name, hash)?;
        let entry = &mut self.cache[slot];
        if let Some(buffer) = entry.name.get_mut(..name.len()) {
            buffer.copy_from_slice(name.as_bytes());
            (entry.length, entry.index) = (name.len() as u8, index);
        }
        Ok(index)
    }

    fn find_or_insert(&mut self, name: &str, hash: u32) -> Result<u32> {
        // The table uses both ends of a hash.
        let widen = |hash: u32| u64::from(hash) << 32 | u64::from(hash);
        let has_name = |&(other, index): &(u32, u32)| other == hash && self.name(index as usize) == name;
        if let Some(&(_, index)) = self.table.find(widen(hash), has_name) {
            return Ok(index);
        }
        let index = self.offsets.len() as u32 - 1;
        if index as usize == limits::MAX_LOG_CASES {
            return Err(Error::limit("cases in a log", limits::MAX_LOG_CASES));
        }
        if self.text.len() + name.len() > limits::MAX_NAME_BYTES {
            return Err(Error::limit("bytes in the names of cases", limits::MAX_NAME_BYTES));
        }
        self.text.push_str(name);
        self.offsets.push(self.text.len() as u32);
        self.table.insert_unique(widen(hash), (hash, index), |entry| widen(entry.0));
        Ok(index)
    }
}
