//! Learners that take a sample.
//!
//! [`Auto`] suits most data. [`Learner`] selects a learner by name, and can validate it on held-out words.

mod guided;
mod interactive;
mod learner;

pub use dfalearn_passive::{
    Algorithm, Auto, Beam, Caveat, Edsm, Exact, PassiveError, PassiveNote, Rpni, SearchOptions,
};
pub use guided::GuidedRedirect;
pub use learner::Learner;
