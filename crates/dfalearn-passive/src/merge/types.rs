//! The identifiers and labels in a merge graph.

/// The index of a node in the sample's prefix tree, plus one. Zero means no node.
pub type NodeId = u32;

/// The index of an edge, which stays the same when the edge is redirected.
pub type Slot = u32;

/// An encoded output. Zero means none. A code is even for the most frequent output of its input, and otherwise odd.
pub type Code = u32;

/// The labels of the words that end at a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Label {
    /// Whether a positive word ends there.
    pub positive: bool,
    /// Whether a negative word ends there.
    pub negative: bool,
}
