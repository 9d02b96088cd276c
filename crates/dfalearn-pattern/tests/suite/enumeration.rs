//! The enumeration of expressions over a small alphabet.

use dfalearn_core::{Control, Dfa, Sample};
use dfalearn_pattern::{ScoredModel, enumerate_expressions, is_enumerable};

#[test]
fn the_expression_of_all_short_words_is_found() {
    let control = Control::new();
    // These take more than one batch of 128 bits for some label.
    let words = Vec::from_iter((1..64).map(|number: u32| format!("{number:b}")[1..].to_owned()));
    for expression in ["[01]*01", "(?:0|11)*", "0+1?", "(?:10)+[01]", "1|0*"] {
        let expected = Dfa::from_regex(expression, None, &control).unwrap();
        let (positive, negative): (Vec<&str>, Vec<&str>) =
            words.iter().map(String::as_str).partition(|word| expected.accepts_text(word));
        let sample = Sample::from_texts(positive, negative).unwrap();
        assert!(is_enumerable(&sample));
        let incumbent = ScoredModel { model: expected.complement(), bits: f64::INFINITY };
        let ranked = enumerate_expressions(&sample, incumbent, 0.05, &control).unwrap();
        assert_eq!(ranked[0].model.difference(&expected).unwrap(), None, "{expression}");
    }
}
