//! The model files of stochastic models and detectors. What loads must also score and explain words.
#![no_main]

use std::path::Path;

use dfalearn::format::{SampleOptions, VerdictStyle, predict, write_verdicts};
use dfalearn_fuzz::{create_input, models::check};

const WORDS: &[u8] = br#"{"word": []}
{"word": ["a", "b"]}
{"word": ["a", "a", "c", "b", "b", "a"]}
{"word": ["b", "new", "c"]}"#;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some(model) = check(create_input(bytes, &["json"], 0), u8::MAX << 4) else { return };
    for json in [false, true] {
        let style = VerdictStyle { explain: true, json, kind: model.kind() };
        write_verdicts(&[Path::new("/dev/null")], style, &mut |visit| {
            predict(&model, create_input(WORDS, &["jsonl"], 0), &SampleOptions::default(), Default::default(), visit)
        })
        .unwrap();
    }
});
