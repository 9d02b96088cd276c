//! The crate's integration tests, in one binary so that they link once.

mod calibration;
mod common;
mod detector;
mod durations;
mod frequencies;
mod stochastic;
