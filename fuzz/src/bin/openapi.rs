//! OpenAPI documents in JSON or YAML. The draft is parsed, and never run.
#![no_main]

use dfalearn::teacher::{Draft, DraftOptions};
use dfalearn_fuzz::{check_read_result, create_input};

libfuzzer_sys::fuzz_target!(|data: &[u8]| {
    if let Some(draft) = check_read_result(Draft::from_openapi(create_input(data, &["yaml"], 0), &DraftOptions::default())) {
        let addresses = Vec::from_iter(draft.text.lines().filter(|line| line.starts_with("address") || line.starts_with("start")));
        assert!(matches!(addresses[..], [line] if line.starts_with("address = \"http://127.0.0.1:8000")));
    }
});
