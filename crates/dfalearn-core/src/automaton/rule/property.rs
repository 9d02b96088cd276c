//! The interface that patterns and formulas share.

use super::graph::{RunGraph, Violation};
use crate::{Control, Message, Result};

/// A requirement on the runs of a model: a [`Rule`](super::Rule) or a [`Formula`](super::Formula).
pub trait Property: Sync {
    /// Returns a shortest run of `graph` that violates the property. `None` proves that there is none.
    ///
    /// # Errors
    ///
    /// A [`RuleError`](super::RuleError) if a pattern is invalid or misspelt, if the property would hold for any
    /// outputs, or if there is no violation but the property still applies at an unknown transition.
    fn find_violation(&self, graph: &RunGraph<'_>, control: &Control) -> Result<Option<Violation>>;

    /// Returns a note on each part of the property that names something which `graph` lacks.
    ///
    /// # Errors
    ///
    /// A [`RuleError`](super::RuleError) if a pattern is invalid or misspelt.
    fn list_notes(&self, graph: &RunGraph<'_>, control: &Control) -> Result<Vec<Message>>;
}
