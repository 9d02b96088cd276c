//! The prefix tree as merging rewires it, and the fold that keeps it deterministic.
//!
//! A node has two links. Over one or two symbols they are its children. Over more, they are the
//! roots of a digital search tree of its edges, so memory does not grow with the alphabet.

use dfalearn_core::{Sample, Symbol};

use super::labelling::{EdgeCodes, Labelled, Labelling, NoCodes, NodeCodes};
use super::observer::FoldObserver;
use super::trail::{TrailMark, Trailed};
use super::types::{Code, Label, NodeId, Slot};

pub(super) const ROOT: NodeId = 1;

/// Two links of 31 bits. The bit above the first marks a negative word, and the other a positive one.
#[derive(Clone, Copy, Debug, Default)]
struct Node(u64);

impl Node {
    const LINK: u64 = (1 << 31) - 1;
    const LABELS: u64 = 1 << 31 | 1 << 63;

    fn labelled(label: bool) -> Node {
        Node(1 << if label { 63 } else { 31 })
    }

    #[inline]
    fn link(self, side: u32) -> u32 {
        (self.0 >> (32 * side) & Self::LINK) as u32
    }

    #[inline]
    fn with_link(self, side: u32, link: u32) -> Node {
        Node(self.0 & !(Self::LINK << (32 * side)) | u64::from(link) << (32 * side))
    }

    #[inline]
    fn label(self) -> Label {
        Label { positive: self.0 >> 63 == 1, negative: self.0 >> 31 & 1 == 1 }
    }

    /// Whether one is positive and the other negative.
    #[inline]
    fn conflicts_with(self, other: Node) -> bool {
        self.0.rotate_left(32) & other.0 & Self::LABELS != 0
    }

    #[inline]
    fn with_label_of(self, other: Node) -> Node {
        Node(self.0 | other.0 & Self::LABELS)
    }
}

/// An edge in a search tree, which branches on the bits of the symbol, lowest first.
#[derive(Clone, Copy, Debug, Default)]
struct Branch {
    symbol: u32,
    target: NodeId,
    links: [Slot; 2],
}

#[derive(Clone, Copy, Debug)]
pub(super) struct GraphMark(TrailMark, TrailMark, TrailMark);

/// The nodes and edges of a prefix tree, with an undo log.
#[derive(Clone, Debug)]
pub struct Graph {
    binary: bool,
    nodes: Trailed<Node>,
    branches: Trailed<Branch>,
    labelled: Labelled,
    /// The output of each node or of each slot, if it is labelled with outputs.
    codes: Trailed<Code>,
    pairs: Vec<(NodeId, NodeId)>,
    unvisited: Vec<Slot>,
    /// Pairs folded so far, and edges looked up: a measure of work that is the same on every machine.
    work: u64,
}

impl Graph {
    /// The prefix tree, with the labels of its words.
    pub(super) fn new(sample: &Sample) -> Self {
        let mut graph = Graph::unlabelled(sample);
        for ending in sample.endings() {
            let node = &mut graph.nodes.values_mut()[ending.node as usize + 1];
            *node = node.with_label_of(Node::labelled(ending.label));
        }
        graph
    }

    /// The prefix tree, with the output after each node's prefix on that node or on the edge into it.
    pub(super) fn with_outputs(words: &Sample, labelled: Labelled, by_node: &[Code]) -> Self {
        let graph = Graph { labelled, ..Graph::unlabelled(words) };
        Graph { codes: Trailed::new(graph.by_position(by_node)), ..graph }
    }

    fn unlabelled(sample: &Sample) -> Self {
        let size = sample.prefixes().len() + 1;
        let binary = sample.alphabet().len() <= 2;
        let mut nodes = vec![Node::default(); size];
        let mut branches = vec![Branch::default(); if binary { 0 } else { size }];
        for_each_tree_edge(sample, |parent, symbol, child| {
            let parent = &mut nodes[parent as usize];
            let mut slot = parent.link(symbol & 1);
            if slot == 0 {
                *parent = parent.with_link(symbol & 1, child);
            }
            let mut bits = symbol;
            while slot != 0 {
                bits >>= 1;
                let link = &mut branches[slot as usize].links[bits as usize & 1];
                slot = *link;
                if slot == 0 {
                    *link = child;
                }
            }
            if !binary {
                branches[child as usize] = Branch { symbol, target: child, links: [0; 2] };
            }
        });
        Graph {
            binary,
            nodes: Trailed::new(nodes),
            branches: Trailed::new(branches),
            labelled: Labelled::ByAcceptance,
            codes: Trailed::default(),
            pairs: vec![(0, 0); 64],
            unvisited: Vec::new(),
            work: 0,
        }
    }

    /// One more than the largest node number.
    pub fn node_bound(&self) -> usize {
        self.nodes.values().len()
    }

    /// For each slot of the unmerged tree, the value of the node that it leads to.
    pub fn by_slot<T: Copy>(&self, by_node: &[T]) -> Vec<T> {
        let slots = if self.binary { 2 * self.node_bound() } else { self.node_bound() };
        (0..slots as Slot).map(|slot| by_node[self.target(slot) as usize]).collect()
    }

    /// Reindexes `by_node`, for the unmerged tree, by the positions that hold outputs: nodes or slots.
    pub fn by_position<T: Copy>(&self, by_node: &[T]) -> Vec<T> {
        if self.labelled == Labelled::OnEdges { self.by_slot(by_node) } else { by_node.to_vec() }
    }

    pub(crate) fn labelled(&self) -> Labelled {
        self.labelled
    }

    /// Returns the output at a node or, for a Mealy machine, a slot.
    #[inline]
    pub fn code(&self, index: u32) -> Code {
        self.codes[index]
    }

    /// Returns the number of pairs folded and edges looked up so far.
    pub fn work(&self) -> u64 {
        self.work
    }

    pub(super) fn add_work(&mut self, pairs: u64) {
        self.work += pairs;
    }

    /// Moves each of `nodes` along `symbol`. One with no such edge becomes zero, which has no edge or label.
    #[inline]
    pub(super) fn step_all(&self, nodes: &mut [NodeId], symbol: Symbol) {
        let symbol = symbol.index() as u32;
        if self.binary {
            return nodes.iter_mut().for_each(|node| *node = self.nodes[*node].link(symbol & 1));
        }
        for node in nodes {
            *node = self.branches[find(&self.branches, self.nodes[*node], symbol).0].target;
        }
    }

    /// Returns the labels of the words that end at `node`.
    #[inline]
    pub fn label(&self, node: NodeId) -> Label {
        self.nodes[node].label()
    }

    /// Returns the node that `slot` leads to.
    #[inline]
    pub fn target(&self, slot: Slot) -> NodeId {
        if self.binary { self.nodes[slot >> 1].link(slot & 1) } else { self.branches[slot].target }
    }

    /// Returns the symbol of `slot`.
    #[inline]
    pub fn symbol(&self, slot: Slot) -> Symbol {
        Symbol::new(if self.binary { slot & 1 } else { self.branches[slot].symbol } as usize)
    }

    /// The edge out of `node` with this symbol.
    #[inline]
    pub fn edge(&self, node: NodeId, symbol: Symbol) -> Option<Slot> {
        let symbol = symbol.index() as u32;
        if self.binary {
            return (self.nodes[node].link(symbol & 1) != 0).then_some(2 * node + symbol);
        }
        Some(find(&self.branches, self.nodes[node], symbol).0).filter(|&slot| slot != 0)
    }

    /// Replaces `slots` with the edges out of `node`, in the order of their symbols.
    #[inline]
    pub fn edges_of(&self, node: NodeId, slots: &mut Vec<Slot>) {
        slots.clear();
        let sides = (0..2).filter(|&side| self.nodes[node].link(side) != 0);
        if self.binary {
            return slots.extend(sides.map(|side| 2 * node + side));
        }
        slots.extend(sides.map(|side| self.nodes[node].link(side)));
        let mut visited = 0;
        while let Some(&slot) = slots.get(visited) {
            slots.extend(self.branches[slot].links.into_iter().filter(|&link| link != 0));
            visited += 1;
        }
        slots.sort_unstable_by_key(|&slot| self.branches[slot].symbol);
    }

    #[inline]
    pub(super) fn mark(&self) -> GraphMark {
        GraphMark(self.nodes.mark(), self.branches.mark(), self.codes.mark())
    }

    #[inline]
    pub(super) fn undo(&mut self, mark: GraphMark) {
        self.nodes.undo(mark.0);
        self.branches.undo(mark.1);
        self.codes.undo(mark.2);
    }

    pub(super) fn clear_undo_log(&mut self) {
        self.nodes.clear_undo_log();
        self.branches.clear_undo_log();
        self.codes.clear_undo_log();
    }

    /// Points `slot` at `red`, and folds in the tree that it led to. Returns false, with the fold incomplete, if two
    /// labels conflict or `observer` aborts.
    #[inline]
    pub(super) fn merge<T: FoldObserver>(&mut self, slot: Slot, red: NodeId, observer: &mut T) -> bool {
        match self.labelled {
            Labelled::ByAcceptance if T::SUPPORTS_DFAS => self.merge_by::<NoCodes>(slot, red, observer),
            Labelled::OnNodes if T::SUPPORTS_OUTPUTS => self.merge_by::<NodeCodes>(slot, red, observer),
            Labelled::OnEdges if T::SUPPORTS_OUTPUTS => self.merge_by::<EdgeCodes>(slot, red, observer),
            labelled => unreachable!("the observer does not support {labelled:?}"),
        }
    }

    #[inline]
    fn merge_by<L: Labelling>(&mut self, slot: Slot, red: NodeId, observer: &mut impl FoldObserver) -> bool {
        let blue = self.target(slot);
        if self.binary {
            self.nodes.set(slot >> 1, self.nodes[slot >> 1].with_link(slot & 1, red));
            self.fold::<true, L, _>(red, blue, observer)
        } else {
            self.branches.set(slot, Branch { target: red, ..self.branches[slot] });
            self.fold::<false, L, _>(red, blue, observer)
        }
    }

    /// Traverses depth first: in a sparse sample most labels are deep, so conflicts are found much sooner.
    fn fold<const BINARY: bool, L: Labelling, T: FoldObserver>(
        &mut self,
        red: NodeId,
        blue: NodeId,
        observer: &mut T,
    ) -> bool {
        let mut pairs = std::mem::take(&mut self.pairs);
        let mut nodes = self.nodes.writer();
        pairs[0] = (red, blue);
        let (mut pending, mut folded) = (1, 0);
        // The blue node's children that are still waiting, once they are known.
        let mut children = None;
        let consistent = loop {
            if pending == 0 {
                break true;
            }
            pending -= 1;
            folded += 1;
            if folded > 1 && children.is_none_or(|children| pending < children) {
                children = Some(pending);
                observer.on_next_branch();
            }
            let (into, from) = pairs[pending];
            let (kept, removed) = (nodes.get(into), nodes.get(from));
            let mut joined = kept.with_label_of(removed);
            if !T::ALLOWS_CONFLICTS && kept.conflicts_with(removed) {
                break false;
            }
            let mut are_consistent = L::join_nodes(&mut self.codes, into, from, observer);
            if BINARY {
                if pending + 2 > pairs.len() {
                    pairs.resize(2 * pairs.len(), (0, 0));
                }
                // Which children exist is close to random, so this is written without branches.
                for side in [1, 0] {
                    let (own, other) = (kept.link(side), removed.link(side));
                    pairs[pending] = (own, other);
                    pending += usize::from((own != 0) & (other != 0));
                    joined.0 |= u64::from(std::hint::select_unpredictable(own == 0, other, 0)) << (32 * side);
                    if other != 0 {
                        are_consistent &=
                            L::join_edges(&mut self.codes, 2 * into + side, 2 * from + side, own != 0, observer);
                        observer.on_edge(into, 2 * into + side, 2 * from + side, own != 0);
                    }
                }
            } else {
                self.unvisited.extend([removed.link(0), removed.link(1)].into_iter().filter(|&link| link != 0));
                while let Some(other) = self.unvisited.pop() {
                    let branch = self.branches[other];
                    folded += 1;
                    branch.links.into_iter().filter(|&link| link != 0).for_each(|link| self.unvisited.push(link));
                    let (own, shared) = find_or_add(&mut self.branches, &mut joined, branch);
                    are_consistent &= L::join_edges(&mut self.codes, own, other, shared, observer);
                    observer.on_edge(into, own, other, shared);
                    if shared {
                        if pending == pairs.len() {
                            pairs.resize(2 * pairs.len(), (0, 0));
                        }
                        pairs[pending] = (self.branches[own].target, branch.target);
                        pending += 1;
                    }
                }
            }
            nodes.set(into, joined);
            observer.on_node(into, from, [kept.label(), removed.label()]);
            if !(are_consistent || T::ALLOWS_CONFLICTS) || observer.should_abort() {
                break false;
            }
        };
        self.pairs = pairs;
        self.work += folded;
        consistent
    }
}

/// Returns the edge of `node` with `symbol` or zero, its parent branch or zero, and its side under that parent.
#[inline]
fn find(branches: &Trailed<Branch>, node: Node, symbol: u32) -> (Slot, Slot, u32) {
    let (mut parent, mut bits) = (0, symbol);
    let mut slot = node.link(bits & 1);
    while slot != 0 && branches[slot].symbol != symbol {
        bits >>= 1;
        (parent, slot) = (slot, branches[slot].links[bits as usize & 1]);
    }
    (slot, parent, bits & 1)
}

/// Returns the edge of `node` with the symbol of `branch_to_add`, and whether it existed. If not, a copy is inserted.
#[inline]
fn find_or_add(branches: &mut Trailed<Branch>, node: &mut Node, branch_to_add: Branch) -> (Slot, bool) {
    let (slot, parent, side) = find(branches, *node, branch_to_add.symbol);
    if slot != 0 {
        return (slot, true);
    }
    let added = branches.push(Branch { links: [0; 2], ..branch_to_add });
    if parent == 0 {
        *node = node.with_link(side, added);
    } else {
        let mut branch = branches[parent];
        branch.links[side as usize] = added;
        branches.set(parent, branch);
    }
    (added, false)
}

/// Calls `visit` with the parent, symbol and child of each edge of the prefix tree, parents first.
fn for_each_tree_edge(sample: &Sample, mut visit: impl FnMut(NodeId, u32, NodeId)) {
    let mut child = ROOT;
    let step = |parent, symbol: Symbol| {
        child += 1;
        visit(parent, symbol.index() as u32, child);
        child
    };
    sample.descend(ROOT, step, |_, _| {});
}
