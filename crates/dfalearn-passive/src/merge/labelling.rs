//! What the nodes or edges of the prefix tree are labelled with, and when two labels may be joined.

use super::observer::FoldObserver;
use super::trail::Trailed;
use super::types::{Code, NodeId, Slot};

/// Where a graph keeps its labels.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Labelled {
    /// In two bits of each node, for a DFA.
    ByAcceptance,
    /// As a code for each node, for a Moore machine.
    OnNodes,
    /// As a code for each edge, for a Mealy machine.
    OnEdges,
}

/// The steps of a fold that depend on where the codes are. Each returns true if the two codes are compatible.
pub(super) trait Labelling {
    #[inline]
    fn join_nodes(_codes: &mut Trailed<Code>, _into: NodeId, _from: NodeId, _tally: &mut impl FoldObserver) -> bool {
        true
    }

    #[inline]
    fn join_edges(
        _codes: &mut Trailed<Code>,
        _into: Slot,
        _from: Slot,
        _shared: bool,
        _: &mut impl FoldObserver,
    ) -> bool {
        true
    }
}

/// Acceptance needs no codes: its bits lie in the nodes, which the fold joins anyway.
pub(super) struct NoCodes;

impl Labelling for NoCodes {}

pub(super) struct NodeCodes;

impl Labelling for NodeCodes {
    #[inline]
    fn join_nodes(codes: &mut Trailed<Code>, into: NodeId, from: NodeId, observer: &mut impl FoldObserver) -> bool {
        join(codes, into, from, observer)
    }
}

pub(super) struct EdgeCodes;

impl Labelling for EdgeCodes {
    #[inline]
    fn join_edges(
        codes: &mut Trailed<Code>,
        into: Slot,
        from: Slot,
        shared: bool,
        observer: &mut impl FoldObserver,
    ) -> bool {
        if !shared {
            codes.set_or_push(into, codes[from]);
            return true;
        }
        join(codes, into, from, observer)
    }
}

#[inline]
fn join(codes: &mut Trailed<Code>, into: u32, from: u32, observer: &mut impl FoldObserver) -> bool {
    match (codes[into], codes[from]) {
        (_, 0) => {}
        (0, removed) => codes.set(into, removed),
        (kept, removed) if kept == removed => observer.on_match(kept),
        _ => return false,
    }
    true
}
