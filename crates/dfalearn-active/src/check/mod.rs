//! Checks of models, rules and test suites. A check passes only if it has shown something.

mod branches;
mod model;
mod outcome;
mod rule;
mod shrink;
mod suite;

pub use outcome::{Checked, Finding};
pub use suite::generate_tests;
