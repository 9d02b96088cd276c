//! Encodings, compression and pipes.

use super::helpers::{assert_rejected, encode_variants, read_examples, read_words};
use dfalearn_core::Control;
use dfalearn_io::{Input, SampleOptions, parse_sample};
use std::io::Read;

#[test]
fn reads_input_that_arrives_one_byte_at_a_time() {
    struct ByteReader<'t>(&'t [u8]);
    impl Read for ByteReader<'_> {
        fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
            (&mut self.0).take(1).read(buffer)
        }
    }
    let text = format!("word,label\n{}ab,maybe\n", "é,1\n".repeat(300));
    for bytes in encode_variants(&text) {
        let error = parse_sample(Input::new("pipe", ByteReader(&bytes)), &SampleOptions::default(), &Control::new());
        assert!(error.unwrap_err().to_string().starts_with("pipe:302: unknown label"));
    }
}

#[test]
fn rejects_utf_16_without_byte_order_mark() {
    for text in ["ab\nba\n", "да\nнет\n"] {
        for to_bytes in [u16::to_le_bytes, u16::to_be_bytes] {
            let bytes: Vec<u8> = text.encode_utf16().flat_map(to_bytes).collect();
            for name in ["a.txt", "a.list", "a.csv"] {
                assert!(read_examples(name, &bytes).unwrap_err().contains("UTF-16 with no byte-order mark"), "{name}");
            }
        }
    }
}

#[test]
fn decodes_only_the_specified_encoding() {
    let named = |label: &str| SampleOptions { encoding: Some(label.into()), ..SampleOptions::default() };
    let table = b"word,label,site\n\xe4\x80,1,K\xf6ln\n";
    assert_rejected("t.csv", table, &SampleOptions::default(), &["t.csv:2:", "--encoding"]);
    for label in ["windows-1252", "cp1252", "latin_1", "ISO-8859-1"] {
        assert_eq!(read_words("t.csv", table, &named(label)).unwrap(), ["+ä|€"]);
    }
    assert_rejected("t.csv", table, &named("utf-8"), &["t.csv:2:", "not UTF-8"]);
    assert_rejected("t.csv", table, &named("klingon"), &["unknown encoding"]);
    assert_eq!(read_words("t", b"\x82\xa0,1\n", &named("shift_jis")).unwrap(), ["+あ"]);
    assert_rejected("t", b"a,1\n\x82,1\n", &named("shift_jis"), &["t:2:", "not Shift_JIS"]);
    let unmarked: Vec<u8> = "ä,1\n".encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(read_words("t", unmarked, &named("utf-16-le")).unwrap(), ["+ä"]);
    // A byte-order mark outranks the option.
    for bytes in encode_variants("\u{feff}ä,1\n").into_iter().take(2) {
        assert_eq!(read_words("t", bytes, &named("windows-1252")).unwrap(), ["+ä"]);
    }
}
