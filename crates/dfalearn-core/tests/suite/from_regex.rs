//! Compiling regular expressions.

use std::assert_matches;

use dfalearn_core::automaton::RegexError;
use dfalearn_core::{Control, Dfa};

#[test]
fn possessive_quantifiers_are_refused() {
    for (pattern, expected) in [("a*+a", "a*+"), ("b(a++|b)", "a++"), ("a?+a", "a?+"), ("[ab]{1,2}+a", "[ab]{1,2}+")] {
        let error = Dfa::from_regex(pattern, None, &Control::new()).unwrap_err();
        assert_matches!(error.downcast_ref(), Some(RegexError::PossessiveQuantifier { repetition }) if repetition == expected);
    }
}

#[test]
fn a_plus_after_a_group_or_an_escape_is_a_repetition() {
    let compile = |pattern| Dfa::from_regex(pattern, None, &Control::new()).unwrap();
    assert_eq!(compile("(?:a*)+a"), compile("a+"));
    assert!(compile(r"a\*+").accepts_text("a**"));
    assert!(compile(r"a*\+").accepts_text("aa+"));
}
