//! Tests of the searches for rules, on targets that are written independently as predicates or expressions.

mod annealing;
mod support;
mod tree;
