//! The crate's integration tests, in one binary so that they link once.

mod obdd;
mod obdd_limits;
