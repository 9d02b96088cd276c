//! The crate's integration tests, in one binary so that they link once.

mod alphabet;
mod automaton;
mod from_regex;
mod generate;
mod ltl;
mod rule;
mod sample;
mod transducer;
