//! The crate's integration tests, in one binary so that they link once.

#[cfg(feature = "sat")]
mod cancellation;
mod characteristic;
mod diff;
mod edge_cases;
mod interactive;
mod invalid_arguments;
mod lower_bound;
mod passive;
mod reproduce;
mod sampling;
