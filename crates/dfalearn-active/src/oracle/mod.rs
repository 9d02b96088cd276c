//! Everything between a learner and its teacher.
//!
//! ```text
//! learner, tests -> WordStore -> Voting -> Cache -> Counter -> teacher
//! learner, tests -> TreeStore -----------> Cache -> Counter -> system
//! ```
//!
//! The wrappers implement `Oracle`. `Voting` repeats whole words, whereas a `TreeStore` votes on single steps. A [`Store`] holds the
//! answers of one attempt: a hash set for words, whose prefixes have no labels, and a tree for the runs of a system.

mod cache;
mod cache_index;
mod counter;
mod interface;
mod journal;
mod noise;
mod output_counts;
mod tree;
mod tree_store;
mod voting;
mod word_set;
mod word_store;

pub(crate) use cache::Cache;
pub(crate) use counter::Counter;
pub(crate) use interface::{Answer, Flow, Interrupt, Store};
pub(crate) use tree::{Node, Tree};
pub(crate) use tree_store::{Timestamp, TreeStore};
pub(crate) use voting::{OracleStack, Voting};
pub(crate) use word_set::Batch;
pub(crate) use word_store::WordStore;
