//! A buffered source of random bits.

use rand::Rng as _;

use crate::Symbol;
use crate::rng::Rng;

/// The number of bits that tell `count` things apart: ⌈lg count⌉.
#[inline]
pub fn index_bits(count: u64) -> u32 {
    count.next_power_of_two().ilog2()
}

/// A generator, and the bits left over from its last number.
#[derive(Clone, Debug)]
pub struct RandomBits {
    /// The underlying generator.
    pub rng: Rng,
    buffer: u64,
    buffered_bits: u32,
}

impl RandomBits {
    /// Creates a source with an empty buffer.
    pub fn new(rng: Rng) -> Self {
        RandomBits { rng, buffer: 0, buffered_bits: 0 }
    }

    /// Returns `count` random bits, at most 63.
    #[inline]
    pub fn next_bits(&mut self, count: u32) -> u64 {
        if self.buffered_bits < count {
            (self.buffer, self.buffered_bits) = (self.rng.next_u64(), u64::BITS);
        }
        let random_bits = self.buffer & ((1 << count) - 1);
        self.buffer >>= count;
        self.buffered_bits -= count;
        random_bits
    }

    /// Fills `word` with uniform letters, from an alphabet of `symbols`.
    #[inline]
    pub fn fill_word(&mut self, word: &mut [Symbol], symbols: usize) {
        let bits = index_bits(symbols as u64);
        if bits == 0 || !symbols.is_power_of_two() {
            return word.fill_with(|| Symbol::new(self.next_below(symbols)));
        }
        // No draw is rejected, so one number yields many symbols.
        for letters in word.chunks_mut((u32::BITS / bits) as usize) {
            let mut random_bits = self.next_bits(bits * letters.len() as u32) as usize;
            for letter in letters {
                *letter = Symbol::new(random_bits & (symbols - 1));
                random_bits >>= bits;
            }
        }
    }

    /// A uniform number below `bound`, which is at least 1.
    #[inline]
    pub fn next_below(&mut self, bound: usize) -> usize {
        let bits = index_bits(bound as u64);
        loop {
            let number = self.next_bits(bits) as usize;
            if number < bound {
                return number;
            }
        }
    }
}
