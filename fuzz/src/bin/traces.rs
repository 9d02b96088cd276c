//! As `words`, but always for a Mealy or a Moore machine.
#![no_main]

use dfalearn_fuzz::words::{KINDS, check};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let &[extension, low, high, ref bytes @ ..] = data else { return };
    check(bytes, extension, u16::from_le_bytes([low, high]), KINDS[1 + usize::from(high >> 1 & 1)]);
});
