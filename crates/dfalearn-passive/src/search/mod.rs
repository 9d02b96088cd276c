//! Searches for the hypothesis with the highest posterior probability, under any kind of evidence.
//!
//! Work is counted in units of about a nanosecond, from the pairs of nodes folded. It never comes
//! from a clock, so a budget gives the same result on every machine.

mod backtracker;
mod beam;
mod driver;
pub(crate) mod evidence;
pub(crate) mod exhaustive;
mod openings;
mod prior;
mod refine;
mod shortlist;
mod suffix_index;
mod transition_prior;
mod walker;

pub(crate) use driver::{AnyWalker, Driver, Origin, Policy, Proposal};
pub(crate) use openings::Openings;
pub(crate) use prior::{EXPECTED_MAX_STATES, Prior, UNIFORM_CONCENTRATION};
pub(crate) use refine::{REFINEMENT_TEMPERATURE, Refinement};
pub(crate) use transition_prior::TransitionPrior;
pub(crate) use walker::{Hypothesis, Walker};
