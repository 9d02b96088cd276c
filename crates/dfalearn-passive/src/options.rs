//! The options of the passive learners.

use dfalearn_core::{Error, Result};

use crate::error::PassiveError;

dfalearn_core::named_enum! {
    /// The learners that take a sample.
    #[derive(Default)]
    pub enum Algorithm as "algorithm" {
        /// See [`Auto`](crate::Auto).
        #[default]
        Auto = "auto",
        /// See [`Rpni`](crate::Rpni).
        Rpni = "rpni",
        /// See [`Edsm`](crate::Edsm).
        Edsm = "edsm",
        /// See [`Beam`](crate::Beam).
        Beam = "beam",
        /// See [`Exact`](crate::Exact).
        Exact = "exact",
        /// See `GuidedRedirect`.
        Redirect = "redirect",
    }
}

impl Algorithm {
    /// Returns true if the learner has a search budget, which [`SearchOptions::effort`] scales.
    pub fn uses_effort(self) -> bool {
        matches!(self, Algorithm::Auto | Algorithm::Beam | Algorithm::Redirect)
    }
}

/// The budget and the objective of a search.
#[derive(Clone, Copy, Debug)]
pub struct SearchOptions {
    /// Scales the budget. At 1, it is 30 to 40 s of CPU, plus a few passes over the sample.
    /// The budget is counted in work and not in seconds, so results are reproducible.
    pub effort: f64,
    /// Whether labels may be wrong, so that a smaller model with errors can be the better one.
    pub noise: bool,
    /// The seed of the random choices in refinement, annealing and cross-validation.
    pub seed: u64,
}

impl Default for SearchOptions {
    fn default() -> Self {
        SearchOptions { effort: 1.0, noise: false, seed: 0 }
    }
}

impl SearchOptions {
    /// Validates the options.
    ///
    /// # Errors
    ///
    /// [`PassiveError::InvalidEffort`] if `effort` is negative or not finite.
    pub fn check(&self) -> Result<()> {
        match self.effort {
            0.0..=f64::MAX => Ok(()),
            effort => Err(Error::input(PassiveError::InvalidEffort { effort })),
        }
    }
}
