//! The format of a column of strings, such as ids, dates or codes.
//!
//! Merging states cannot see a fixed layout: a few characters deep, each node of the prefix tree has one word. So this
//! searches among patterns instead, which are made of classes of characters, bounds, keywords, alternatives and lists.

mod alternative;
mod bounds;
mod characters;
mod column;
mod copies;
mod cost;
mod cut;
mod description;
mod dialect;
mod direct;
mod drift;
mod enumeration;
mod fit;
mod leaf;
#[doc(hidden)]
pub mod log2;
mod outliers;
mod search;
mod syntax;
mod values;

pub use dialect::{Dialect, DialectError};
#[doc(hidden)]
pub use {
    alternative::{Alternative, MAX_ALTERNATIVE_BITS},
    column::{Column, Format},
    copies::estimate_copy_count,
    drift::detect_drift,
    enumeration::{ScoredModel, enumerate_expressions, is_enumerable},
    fit::Proposal,
    values::{ColumnFormat, TextMatcher, learn_format},
};
