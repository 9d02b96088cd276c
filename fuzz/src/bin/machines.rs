//! Mealy and Moore machines in DOT. The first byte selects the options.
#![no_main]

use dfalearn::Model;
use dfalearn_fuzz::{create_input, models::check};
use libfuzzer_sys::Corpus;

libfuzzer_sys::fuzz_target!(|data: &[u8]| -> Corpus {
    let &[flags, ref bytes @ ..] = data else { return Corpus::Reject };
    let is_dot = bytes.starts_with(b"digraph") || bytes.starts_with(b"strict");
    if !is_dot || matches!(check(create_input(bytes, &["dot"], 0), flags), Some(Model::Dfa(_))) {
        return Corpus::Reject;
    }
    Corpus::Keep
});
