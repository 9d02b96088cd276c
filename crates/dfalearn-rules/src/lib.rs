//! Searches for short rules in labelled words that share too few prefixes for state merging.
//!
//! Each [`Search`] is an independent generator of a [`Candidate`]: a minimal machine with the length of its description.
//! [`TreeSearch`] finds decision trees of regular tests, and [`Annealing`] finds small transition tables. Both work on
//! classes of symbols, count their budgets in operations, and give the same result on any number of threads.
//!
//! Depend on the `dfalearn` crate, whose default learner runs these searches.

mod annealing;
mod candidate;
mod classes;
mod label_code;
mod training_set;
mod tree;

pub use annealing::Annealing;
#[doc(hidden)]
pub use annealing::kernel;
pub use candidate::{Budget, Candidate, Progress, Search};
pub use training_set::{EXACT_LABEL_WEIGHT, TrainingSet};
pub use tree::TreeSearch;
