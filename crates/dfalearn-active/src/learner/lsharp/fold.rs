//! The hypothesis, with the whole observation tree folded onto it.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use crate::oracle::{Node, Tree};
use dfalearn_core::automaton::{Edge, EdgeOutputs, MachineRef, Table};
use dfalearn_core::{StateId, Symbol};

/// What is known of one edge.
#[derive(Default)]
pub(super) struct EdgeRecord {
    /// The nodes that the hypothesis reaches by this edge, from anywhere in the tree.
    pub(super) visits: Vec<Node>,
    /// The visit that gives the edge its output: the child of a basis node, if there is one.
    pub(super) witness: Option<Node>,
    /// Other targets that the visits do not rule out, among the first `compared` states.
    pub(super) alternatives: Vec<StateId>,
    pub(super) compared: usize,
    /// Its earlier targets. Only a query restores one, so guessing terminates.
    pub(super) refuted_targets: Vec<StateId>,
}

/// The states are the *basis*: nodes that are pairwise apart. The edges between them in the tree are certain. Every
/// other edge has a guessed target, so that each node of the tree has a state, and is evidence about it.
pub(super) struct Fold {
    pub(super) basis: Vec<Node>,
    /// For each state, the state from which it was split.
    pub(super) origins: Vec<StateId>,
    pub(super) table: Table,
    /// For each edge, its output, unless it has no visit.
    pub(super) outputs: Vec<Option<Symbol>>,
    pub(super) evidence: Vec<EdgeRecord>,
    /// For each node, its state and its index among the visits of its edge.
    positions: Vec<(StateId, u32)>,
    /// Nodes that may have another output than their edge, shallowest first.
    conflicts: BinaryHeap<Reverse<(usize, Node)>>,
    /// Edges that have a new output, and so need a new guess.
    pub(super) edges_without_target: Vec<Edge>,
    /// Counts the changes to the hypothesis.
    pub(super) version: u64,
}

impl Fold {
    pub(super) fn new(inputs: usize) -> Self {
        let mut fold = Fold {
            basis: Vec::new(),
            origins: Vec::new(),
            table: Table::new(inputs),
            outputs: Vec::new(),
            evidence: Vec::new(),
            positions: vec![(StateId::INITIAL, 0)],
            conflicts: BinaryHeap::new(),
            edges_without_target: Vec::new(),
            version: 0,
        };
        fold.add_state(Node::ROOT, StateId::INITIAL, vec![StateId::INITIAL; inputs]);
        fold
    }

    /// The same hypothesis over a corrected tree, less the states that are gone or no longer apart.
    pub(super) fn remap(&self, tree: &Tree, mapping: &[Option<Node>]) -> Self {
        let mut fold = Fold { version: self.version + 1, ..Fold::new(self.table.symbol_count()) };
        let (mut states, mut kept) = (vec![StateId::INITIAL], vec![StateId::INITIAL]);
        for old in self.table.states().skip(1) {
            let origin = states[self.origins[old.index()].index()];
            let is_basis_candidate = |&node: &Node| {
                fold.basis.contains(&tree.parent(node)) && fold.basis.iter().all(|&other| tree.are_apart(node, other))
            };
            let node = mapping[self.basis[old.index()].index()].filter(is_basis_candidate);
            states.push(node.map_or(origin, |node| fold.add_state(node, origin, self.table.row(old).to_vec())));
            kept.extend(node.map(|_| old));
        }
        for (source, old) in fold.table.states().zip(kept) {
            for symbol in self.inputs() {
                fold.table.set(Edge { source, symbol }, states[self.table.next(old, symbol).index()]);
            }
        }
        fold.fold_new_nodes(tree);
        fold.edges_without_target.clear();
        fold
    }

    fn add_state(&mut self, node: Node, origin: StateId, row: Vec<StateId>) -> StateId {
        self.basis.push(node);
        self.origins.push(origin);
        self.outputs.resize(self.outputs.len() + row.len(), None);
        self.evidence.resize_with(self.outputs.len(), EdgeRecord::default);
        self.table.push(row)
    }

    #[inline]
    pub(super) fn machine(&self) -> MachineRef<'_, EdgeOutputs> {
        MachineRef { table: &self.table, outputs: &self.outputs }
    }

    pub(super) fn is_sink(&self, state: StateId) -> bool {
        self.table.row(state).iter().all(|&target| target == state)
    }

    pub(super) fn inputs(&self) -> impl Iterator<Item = Symbol> + use<> {
        (0..self.table.symbol_count()).map(Symbol::new)
    }

    #[inline]
    pub(super) fn slot(&self, edge: Edge) -> usize {
        edge.source.index() * self.table.symbol_count() + edge.symbol.index()
    }

    #[inline]
    pub(super) fn target(&self, edge: Edge) -> StateId {
        self.table.next(edge.source, edge.symbol)
    }

    #[inline]
    pub(super) fn output(&self, source: StateId, symbol: Symbol) -> Option<Symbol> {
        self.outputs[self.slot(Edge { source, symbol })]
    }

    #[inline]
    pub(super) fn state(&self, node: Node) -> StateId {
        self.positions[node.index()].0
    }

    /// The edge by which the hypothesis reaches `node`.
    #[inline]
    pub(super) fn edge(&self, tree: &Tree, node: Node) -> Edge {
        Edge { source: self.state(tree.parent(node)), symbol: tree.input(node) }
    }

    #[inline]
    pub(super) fn is_basis(&self, node: Node) -> bool {
        self.basis[self.state(node).index()] == node
    }

    /// Whether the edge joins two basis nodes in the tree.
    #[inline]
    pub(super) fn is_certain(&self, edge: Edge) -> bool {
        self.evidence[self.slot(edge)].witness == Some(self.basis[self.target(edge).index()])
    }

    /// Whether the output at `node` is the one that its edge has.
    #[inline]
    pub(super) fn is_consistent(&self, tree: &Tree, node: Node) -> bool {
        self.outputs[self.slot(self.edge(tree, node))] == Some(tree.output(node))
    }

    /// Folds in the nodes that were observed since the last call.
    pub(super) fn fold_new_nodes(&mut self, tree: &Tree) {
        for node in (self.positions.len()..tree.len()).map(Node::new) {
            let edge = self.edge(tree, node);
            self.positions.push((self.target(edge), 0));
            self.attach(tree, node, edge);
        }
    }

    fn attach(&mut self, tree: &Tree, node: Node, edge: Edge) {
        let slot = self.slot(edge);
        let evidence = &mut self.evidence[slot];
        self.positions[node.index()].1 = evidence.visits.len() as u32;
        evidence.visits.push(node);
        if evidence.witness.is_none() || tree.parent(node) == self.basis[edge.source.index()] {
            self.set_witness(tree, edge, Some(node));
        } else if self.outputs[slot] != Some(tree.output(node)) {
            self.conflicts.push(Reverse((tree.depth(node), node)));
        }
    }

    fn detach(&mut self, tree: &Tree, node: Node, edge: Edge) {
        let (slot, index) = (self.slot(edge), self.positions[node.index()].1);
        let evidence = &mut self.evidence[slot];
        evidence.visits.swap_remove(index as usize);
        if let Some(moved) = evidence.visits.get(index as usize) {
            self.positions[moved.index()].1 = index;
        }
        if evidence.witness == Some(node) {
            let shallowest = evidence.visits.iter().copied().min_by_key(|&visit| tree.depth(visit));
            self.set_witness(tree, edge, shallowest);
        }
    }

    fn set_witness(&mut self, tree: &Tree, edge: Edge, witness: Option<Node>) {
        let (slot, output) = (self.slot(edge), witness.map(|node| tree.output(node)));
        let evidence = &mut self.evidence[slot];
        evidence.witness = witness;
        if std::mem::replace(&mut self.outputs[slot], output) != output {
            let conflicting = evidence.visits.iter().filter(|&&visit| Some(tree.output(visit)) != output);
            self.conflicts.extend(conflicting.map(|&visit| Reverse((tree.depth(visit), visit))));
            evidence.alternatives.clear();
            evidence.compared = 0;
            self.edges_without_target.push(edge);
            self.version += 1;
        }
    }

    /// Gives an edge another target, and moves all that follows its visits.
    pub(super) fn redirect(&mut self, tree: &Tree, edge: Edge, target: StateId) {
        if self.target(edge) == target {
            return;
        }
        self.table.set(edge, target);
        self.version += 1;
        let mut moved = self.evidence[self.slot(edge)].visits.clone();
        // A visit may lie below another, and then moves with it.
        moved.sort_unstable_by_key(|&node| Reverse(node));
        while let Some(node) = moved.pop() {
            let (old, new) = (self.state(node), self.target(self.edge(tree, node)));
            if old != new {
                self.positions[node.index()].0 = new;
                for child in tree.children(node) {
                    let symbol = tree.input(child);
                    self.detach(tree, child, Edge { source: old, symbol });
                    self.attach(tree, child, Edge { source: new, symbol });
                    moved.push(child);
                }
            }
        }
    }

    /// Makes a state of `node`, the child of a basis node. It is apart from all of them.
    pub(super) fn promote(&mut self, tree: &Tree, node: Node) {
        let (edge, origin, new) = (self.edge(tree, node), self.state(node), StateId::new(self.basis.len()));
        let row = self.table.row(origin).iter().map(|&target| if target == origin { new } else { target });
        self.add_state(node, origin, row.collect());
        self.redirect(tree, edge, new);
    }

    /// The shallowest node whose output is not that of its edge.
    pub(super) fn find_conflict(&mut self, tree: &Tree) -> Option<Node> {
        while let Some(&Reverse((_, node))) = self.conflicts.peek() {
            if !self.is_consistent(tree, node) {
                return Some(node);
            }
            self.conflicts.pop();
        }
        None
    }

    /// Where `state` would lead on `symbol` if `edge` led to `alternative`.
    #[inline]
    pub(super) fn next_if(&self, edge: Edge, alternative: StateId, state: StateId, symbol: Symbol) -> StateId {
        if edge == (Edge { source: state, symbol }) { alternative } else { self.table.next(state, symbol) }
    }

    /// A visit of `edge`, and a node below it whose output would be wrong if the edge led to `alternative`.
    pub(super) fn find_refutation(&self, tree: &Tree, edge: Edge, alternative: StateId) -> Option<(Node, Node)> {
        let mut pending = Vec::new();
        for &visit in &self.evidence[self.slot(edge)].visits {
            let mut next = self.is_consistent(tree, visit).then_some((visit, alternative));
            while let Some((node, state)) = next.take().or_else(|| pending.pop()) {
                for child in tree.children(node) {
                    let symbol = tree.input(child);
                    let Some(output) = self.output(state, symbol) else { continue };
                    if output != tree.output(child) {
                        return Some((visit, child));
                    }
                    // Once the two runs have met, what follows says nothing about the edge.
                    let state = self.next_if(edge, alternative, state, symbol);
                    if state != self.state(child) && alternative != self.target(edge) {
                        pending.extend(next.replace((child, state)));
                    }
                }
            }
        }
        None
    }

    /// Makes every state an alternative again. Each was refuted through other edges, which may have changed since.
    pub(super) fn restore_alternatives(&mut self) {
        for evidence in self.evidence.iter_mut().filter(|evidence| evidence.compared != usize::MAX) {
            (evidence.alternatives, evidence.compared) = (Vec::new(), 0);
        }
    }

    /// Drops the alternatives of `edge` that its visits refute. Returns true if it needs more evidence.
    pub(super) fn is_open(&mut self, tree: &Tree, edge: Edge) -> bool {
        let (slot, states, target) = (self.slot(edge), self.basis.len(), self.target(edge));
        let evidence = &mut self.evidence[slot];
        if evidence.witness.is_none() || (evidence.alternatives.is_empty() && evidence.compared >= states) {
            return evidence.witness.is_none();
        }
        let mut alternatives = std::mem::take(&mut evidence.alternatives);
        alternatives.extend((std::mem::replace(&mut evidence.compared, states)..states).map(StateId::new));
        let is_certain = self.is_certain(edge);
        alternatives.retain(|&alternative| {
            !is_certain && alternative != target && self.find_refutation(tree, edge, alternative).is_none()
        });
        self.evidence[slot].alternatives = alternatives;
        !self.evidence[slot].alternatives.is_empty()
    }
}
