//! The state-merging engine under every learner that takes a sample, and the greedy learners RPNI and EDSM.
//!
//! Red nodes are states of the result. Blue nodes are their children, each the root of a tree. A
//! learner makes one [`Move`] at a time: it promotes a blue node to red, or merges it into a red one.

pub(crate) mod edsm;
mod engine;
mod extract;
mod filter;
mod graph;
mod labelling;
mod observer;
mod periods;
pub(crate) mod rpni;
mod sums;
mod trail;
mod types;

pub use engine::{Blue, Engine, Mark, Move, Red};
pub use graph::Graph;
pub use labelling::Labelled;
pub use observer::{FoldObserver, Matches};
pub use sums::{subtree_sums, sum_subtrees};
pub(crate) use trail::{TrailMark, Trailed};
pub use types::{Code, Label, NodeId, Slot};
