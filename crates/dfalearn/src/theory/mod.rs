//! What the two papers prove, as code that can be run.
//!
//! | Paper | Subject | Start at |
//! |---|---|---|
//! | Parekh and Honavar | Characteristic samples | [`Characteristic`], [`Coverage`] |
//! | | Simple examples | [`Machine`], [`Sampling`] |
//! | | Algorithm A | [`Pac`] |
//! | Birkendorf, Böker and Simon | Lower bounds | [`sc_dimension`], [`Adversary`], [`Construction`] |
//! | Both | Every claim, measured | [`Reproduce`] |

mod adversary;
mod characteristic;
mod class;
mod complexity;
mod construction;
mod coverage;
mod dimension;
mod error;
mod pac;
mod program;
mod reproduce;
mod sampling;
mod shattering;
mod suffix_tree;
mod trie;

pub use adversary::Adversary;
pub use characteristic::{Characteristic, Form};
pub use class::Class;
pub use complexity::{dfa_bits, word_bits};
pub use construction::Construction;
pub use coverage::Coverage;
pub use dimension::{Shattered, sc_dimension, vc_dimension};
pub use error::TheoryError;
pub use pac::{Pac, PacOutcome, PassiveLearner, Rate, SampleBound};
pub use program::Machine;
pub use reproduce::{ActiveLearner, Claim, Finding, Reproduce, Reproduction};
pub use sampling::{Distribution, Sampling, Words};
pub use shattering::Shattering;
