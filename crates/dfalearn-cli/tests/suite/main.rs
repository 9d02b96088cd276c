//! The command's tests, in one binary so that they link once.

mod accepts;
mod check;
mod classify;
mod columns;
mod common;
mod diff;
mod estimates;
mod events;
mod learn;
mod limits;
mod manual;
mod models;
mod obdd;
mod outputs;
mod profile;
mod query;
mod raw_logs;
mod systems;
mod theory;
