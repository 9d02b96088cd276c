//! Learners that take a sample.
//!
//! [`Auto`] suits most data.
//!
//! | Module | Contents |
//! |---|---|
//! | `merge` | The state-merging engine, RPNI and EDSM |
//! | `search` | Beam search with refinement, and exhaustive search |
//! | `rules` | The use of `dfalearn-rules`: trees of regular tests, and annealing over symbol classes |
//! | `expression` | The use of `dfalearn-pattern`: reports on formats, and the expressions of tiny samples |
//! | `scheduler` | The order and the budgets of independent generators of models, under one score |
//! | `portfolio` | [`Auto`] and [`Beam`]: the generators of DFAs |
//! | `outputs` | [`OutputLearner`], for Mealy and Moore machines |
//! | `validation` | The verdict and cross-validation, for every kind of machine |

mod description;
mod error;
mod exact;
mod exceptions;
mod expression;
#[doc(hidden)]
pub mod merge;
mod note;
mod options;
mod outputs;
mod poller;
mod pool;
mod portfolio;
mod report;
mod rules;
mod scheduler;
mod search;
#[doc(hidden)]
pub mod validation;

#[doc(hidden)]
pub use dfalearn_pattern::{estimate_copy_count, log2};
pub use error::PassiveError;
pub use exact::Exact;
pub use merge::{edsm::Edsm, rpni::Rpni};
pub use note::{Caveat, PassiveNote};
pub use options::{Algorithm, SearchOptions};
pub use outputs::OutputLearner;
pub use portfolio::{Auto, Beam};
#[doc(hidden)]
pub use {poller::StopPoller, report::report_dfa};
