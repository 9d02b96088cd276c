//! The competition formats.

use super::helpers::{assert_rejected, read_examples, read_words, with_format};
use dfalearn_io::{SampleFormat, SampleOptions};

#[test]
fn drops_flexfringe_attributes_and_data() {
    for text in [
        "2 2:1\n1 2 a:0.5 b:1.5\n0 1 a:0.2\n",
        "2 2\n1 2 a/x b/y\n0 1 a/z\n",
        "2 2\n1 2:0.5 a b\n0 1:0.1/x a\n",
        "2 2:2\n1 2 a:1,2/x b:3,4/x\n0 1 a:5,6/x\n",
    ] {
        assert_eq!(read_words("t.dat", text, &SampleOptions::default()).unwrap(), ["+a|b", "-a"], "{text}");
    }
    assert_eq!(read_words("t", "1 3\n1 3 GET/a x:y /\n", &SampleOptions::default()).unwrap(), ["+GET/a|x:y|/"]);
    let ambiguous = "1 2\n1 2 a/x b/y\n";
    assert_rejected("t", ambiguous, &SampleOptions::default(), &["--format flexfringe", "--format abbadingo"]);
    assert_eq!(read_words("t", ambiguous, &with_format(SampleFormat::FlexFringe)).unwrap(), ["+a|b"]);
    assert_eq!(read_words("t", ambiguous, &with_format(SampleFormat::Abbadingo)).unwrap(), ["+a/x|b/y"]);
}

#[test]
fn reads_pautomac_rows() {
    let (text, words) = ("4 3\n2 0 1\n3 1 2 2\n1 0\n0\n", ["+", "+0", "+0|1", "+1|2|2"]);
    assert_eq!(read_words("t.train", text, &SampleOptions::default()).unwrap(), words);
    assert_eq!(read_examples("t.train", text).unwrap(), words);
    assert_eq!(read_words("t", "1 1\n1 0\n", &with_format(SampleFormat::Pautomac)).unwrap(), ["+0"]);
    assert!(read_examples("t", "1 3\n2 0 1\n").unwrap_err().contains("--format pautomac"));
    assert_rejected("t", text.replace("3 1", "4 1"), &SampleOptions::default(), &["t:3:", "length"]);
}

#[test]
fn does_not_detect_timestamps_as_a_competition_format() {
    for time in ["05/Mar/2020:10:00:00 +0000", "2020/03/05 00:00", "10:00:00 +0000"] {
        assert_eq!(read_examples("times.txt", format!("{time}\n").repeat(3)).unwrap().len(), 3);
    }
}
