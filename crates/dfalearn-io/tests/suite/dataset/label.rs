//! Binary labels.

use dfalearn_io::LabelParser;

#[test]
fn parses_standard_labels_and_rejects_others() {
    let parse = |text| LabelParser::default().parse(text).ok();
    for (positive, negative) in [
        ("1", "0"),
        (" 1.0", "0.00 "),
        ("TRUE", "False"),
        ("Yes", "no"),
        ("+", "-"),
        ("accept", "REJECT"),
        ("1E0", "0,0"),
    ] {
        assert_eq!((parse(positive), parse(negative)), (Some(true), Some(false)));
    }
    for unknown in ["", " ", "2", "-1", "01", "10", "0.5", "1.01", "1e1", "nan", "?", "é", "1."] {
        assert_eq!(parse(unknown), None, "{unknown}");
    }
    let mut flipped = LabelParser::new(&["0"], &[]);
    assert_eq!(["1.0", "0.0", "1"].map(|text| flipped.parse(text).unwrap()), [false, true, false]);
}
