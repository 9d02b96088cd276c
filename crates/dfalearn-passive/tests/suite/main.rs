//! The crate's integration tests, in one binary so that they link once.

mod common;
mod description;
mod exact;
mod merge;
mod outputs;
mod pattern;
mod portfolio;
mod report;
mod rules;
mod scheduler;
mod search;
mod validation;
