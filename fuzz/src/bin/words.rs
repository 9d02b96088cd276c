//! Every format of words, as a sample of each kind and as words to classify. The first three bytes
//! select the extension and the options.
#![no_main]

use dfalearn_fuzz::words::{KINDS, check};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let &[extension, low, high, ref bytes @ ..] = data else { return };
    check(bytes, extension, u16::from_le_bytes([low, high]), KINDS[usize::from(high & 3)]);
});
