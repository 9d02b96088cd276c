//! The order of names, and how text splits into them.

use dfalearn_core::sample::SampleBuilder;
use dfalearn_core::{Alphabet, Control, Dfa, Split};

use dfalearn_testing::words_up_to;

#[test]
fn only_names_that_are_all_numbers_are_sorted_as_numbers() {
    let sorted = |names: &str| Alphabet::sorted(names.split(' ')).unwrap().names().join(" ");
    assert_eq!(sorted("10 9 100 9"), "9 10 100");
    assert_eq!(sorted("10 9 b"), "10 9 b");
    assert_eq!(sorted("a10 a9 a10"), "a10 a9");
}

#[test]
fn the_text_of_a_word_reads_back_as_that_word() {
    let cases: [(&[&str], &str); 5] =
        [(&["a", "é"], ""), (&["a", " "], ""), (&["a", "aa"], " "), (&["a", "b c"], ","), (&["a,", "b c"], ";")];
    for (names, separator) in cases {
        let mut builder = SampleBuilder::new();
        builder.push_names(names, true).unwrap();
        let alphabet = builder.build().unwrap().alphabet().clone();
        assert_eq!(alphabet.separator(), separator);
        for word in words_up_to(2, 4) {
            assert_eq!(alphabet.parse(&alphabet.text(&word)).unwrap(), word, "{names:?}");
        }
    }
}

#[test]
fn spaces_between_characters_are_skipped_unless_a_split_is_stated() {
    let letters = Alphabet::from_characters("ab").unwrap();
    assert_eq!(letters.parse(" a b").unwrap(), letters.parse("ab").unwrap());
    assert!(!Dfa::from_regex("ab", Some(&letters), &Control::new()).unwrap().accepts_text("a b"));
    assert!(letters.with_split(Split::Characters).parse("a b").is_err());
}

#[test]
fn a_builder_splits_text_as_its_alphabet_does_or_as_it_is_told() {
    let names = |mut builder: SampleBuilder, text| {
        builder.push_text(text, true).unwrap();
        let sample = builder.build().unwrap();
        sample.alphabet().decode(&sample.examples().next().unwrap().word).join("|")
    };
    let tokens = Alphabet::new(["ab", "c"]).unwrap();
    assert_eq!(names(SampleBuilder::over(&tokens), "ab c"), "ab|c");
    assert_eq!(names(SampleBuilder::over(&tokens).with_split(Split::Separator("+".into())), "ab+c"), "ab|c");
    assert_eq!(names(SampleBuilder::new(), "ab c"), "a|b| |c");
}
