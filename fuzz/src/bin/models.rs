//! Every format of models. The first two bytes select the extension and the options.
#![no_main]

use dfalearn_fuzz::{create_input, models::check};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    let &[extension, flags, ref bytes @ ..] = data else { return };
    check(create_input(bytes, &["txt", "json", "dot", "jff", "att"], extension), flags);
});
