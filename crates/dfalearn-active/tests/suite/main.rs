//! The crate's integration tests, in one binary so that they link once.

mod cache_system;
mod cache_words;
mod check;
mod check_rule;
mod driver_system;
mod driver_words;
mod equivalence;
mod learner_depth;
mod learner_matrix;
mod promises;
mod query;
mod redirect;
mod redirect_diagram;
mod redirect_leveled;
mod stochastic;
mod teachers;
mod unreliable;
