//! System files. They are only read, since one may name any command or address.
#![no_main]

use dfalearn::teacher::SystemFile;
use dfalearn_fuzz::log_result;

libfuzzer_sys::fuzz_target!(|text: &str| {
    log_result(text.parse::<SystemFile>());
});
