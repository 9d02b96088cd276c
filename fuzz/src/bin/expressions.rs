//! Regular expressions. The one that is written for a pattern's automaton must give that automaton.
#![no_main]

use dfalearn::{Dfa, Error};
use dfalearn_fuzz::create_control;

libfuzzer_sys::fuzz_target!(|pattern: &str| {
    let Ok(dfa) = Dfa::from_regex(pattern, None, &create_control()) else { return };
    if dfa.state_count() * dfa.alphabet().len() > 500 {
        return;
    }
    let Ok(written) = dfa.to_regex() else { return };
    match Dfa::from_regex(&written, Some(dfa.alphabet()), &create_control()) {
        Err(Error::Stopped(_)) => {}
        again => assert_eq!(again.expect(&written), dfa, "{written}"),
    }
});
