//! Properties of the runs of a model: patterns that no run may match, and formulas of linear temporal logic.
//!
//! Either becomes an automaton that accepts the violating runs, and one search explores its product with the model.

mod error;
mod graph;
mod lasso;
mod ltl;
mod monitor;
mod names;
mod never;
mod property;
mod syntax;
mod tableau;

pub use error::{RuleError, RuleNote};
pub use graph::{RunGraph, Violation};
pub use ltl::Formula;
pub use never::Rule;
pub use property::Property;
