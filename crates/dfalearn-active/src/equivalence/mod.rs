//! Equivalence queries: answered exactly from a known machine, or approximated by tests.

mod analysis;
mod boundaries;
mod coverage;
mod export;
mod hints;
mod known_target;
mod language;
mod mutations;
mod priorities;
mod schedule;
mod strategy;
mod subject;
mod suffix_queue;
mod sweeps;
mod tester;
mod walker;
mod walks;
mod wp_suite;

pub(crate) use export::list_wp_tests;
pub(crate) use known_target::KnownTarget;
pub(crate) use subject::{SystemSubject, WordSubject};
pub(crate) use tester::{Budget, Tester};
