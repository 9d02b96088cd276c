//! The tests of `dfalearn-logs`, in one binary so that they link once.

mod case_key;
mod header;
mod mining;
