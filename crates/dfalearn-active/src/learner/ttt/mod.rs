//! A discrimination-tree learner after Isberner, Howar and Steffen's TTT, with three changes.
//!
//! TTT splits a leaf with a counterexample's suffix and later replaces that by a short one. Here a new
//! state's edges are sifted first, which mostly shows the short suffix before the long one is ever used.
//!
//! The symbols of a DFA are taken to be equivalent until a counterexample distinguishes them, and only one of each class
//! is asked about. A validator of text treats a hundred characters in a dozen ways.
//!
//! Where the tree grows a long [spine] of rejections, edges skip it on a guess.

mod guessing;
mod spine;

use rustc_hash::FxHashMap;

pub(crate) use guessing::Guessing;
use guessing::Spine;

use super::conjecture::{Breakpoint, Conjecture, Refiner};
use crate::oracle::{Answer, Batch, Flow, Store};
use dfalearn_core::automaton::{Edge, Kind};
use dfalearn_core::{StateId, Symbol, Word};

type NodeId = u32;

const ROOT: NodeId = 0;

/// A suffix of this length is not worth shortening.
const MAX_UNSHORTENED_SUFFIX: usize = 2;

struct Node {
    parent: NodeId,
    depth: u32,
    role: Role,
}

enum Role {
    /// The children for the answers 0 and 1 are stored inline, with [`ROOT`] for none.
    Inner {
        suffix: Word,
        children: [NodeId; 2],
    },
    Leaf(StateId),
}

#[derive(Default)]
pub(super) struct DiscriminationTree {
    nodes: Vec<Node>,
    /// The children for other answers, which only a machine with outputs has.
    more_children: FxHashMap<(NodeId, Answer), NodeId>,
    leaves: Vec<NodeId>,
    /// For each state, the edges of representatives that were sifted to it.
    incoming: Vec<Vec<Edge>>,
    /// The symbols that stand for their classes.
    representatives: Vec<Symbol>,
    /// For each symbol, the representative of its class.
    representative_of: Vec<Symbol>,
    /// For each representative, its class.
    members: Vec<Vec<Symbol>>,
    /// The edges being sifted, and the inner nodes that they have reached.
    sifting: Vec<(Edge, NodeId)>,
    batch: Batch,
    spine: Spine,
}

impl DiscriminationTree {
    pub(super) fn new(guessing: Guessing) -> Self {
        DiscriminationTree { spine: Spine::new(guessing), ..Default::default() }
    }

    fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    #[inline]
    fn child(&self, parent: NodeId, answer: Answer) -> Option<NodeId> {
        match &self.node(parent).role {
            Role::Inner { children, .. } if answer < 2 => Some(children[answer as usize]).filter(|&id| id != ROOT),
            _ => self.more_children.get(&(parent, answer)).copied(),
        }
    }

    /// Adds a leaf for `state` under `parent`.
    fn attach(&mut self, parent: NodeId, answer: Answer, state: StateId) {
        let (leaf, depth) = (self.nodes.len() as NodeId, self.node(parent).depth + 1);
        self.nodes.push(Node { parent, depth, role: Role::Leaf(state) });
        self.leaves[state.index()] = leaf;
        if answer == 0 && parent == self.spine.end {
            self.spine.end = leaf;
        }
        match &mut self.nodes[parent as usize].role {
            Role::Inner { children, .. } if answer < 2 => children[answer as usize] = leaf,
            _ => _ = self.more_children.insert((parent, answer), leaf),
        }
    }

    /// Registers the conjecture's newest state at `leaf`, and starts sifting its edges.
    fn add_state(&mut self, source: StateId, leaf: NodeId) {
        self.leaves.push(leaf);
        self.incoming.push(Vec::new());
        (0..self.representatives.len())
            .for_each(|index| self.start_sifting(Edge { source, symbol: self.representatives[index] }));
    }

    fn set_target(&mut self, edge: Edge, state: StateId, conjecture: &mut Conjecture<impl Kind>) {
        self.incoming[state.index()].push(edge);
        self.redirect_class(edge, state, conjecture);
    }

    fn redirect_class(&self, edge: Edge, target: StateId, conjecture: &mut Conjecture<impl Kind>) {
        self.members[edge.symbol.index()]
            .iter()
            .for_each(|&symbol| conjecture.redirect(Edge { symbol, ..edge }, target));
    }

    /// Sifts every pending edge to a leaf, one level at a time so that the queries are batched.
    fn sift<S: Store>(&mut self, conjecture: &mut Conjecture<S::Kind>, store: &mut S) -> Flow<()> {
        self.check_guesses(conjecture, store)?;
        while !self.sifting.is_empty() {
            self.batch.clear();
            for (edge, node) in &self.sifting {
                let Role::Inner { suffix, .. } = &self.nodes[*node as usize].role else { unreachable!() };
                self.batch.push(&[conjecture.access(edge.source), &[edge.symbol], suffix]);
            }
            store.ask_all(&self.batch)?;
            for index in 0..self.batch.len() {
                let ((edge, parent), answer) = (self.sifting[index], store.answer(index));
                match self.child(parent, answer).map(|child| (child, &self.node(child).role)) {
                    Some((child, Role::Inner { .. })) => self.sifting.push((edge, child)),
                    Some((_, &Role::Leaf(state))) => self.set_target(edge, state, conjecture),
                    // In a DFA this happens only at the root, so the answer is the new state's label.
                    None => {
                        let state = conjecture.add_state(edge, answer)?;
                        self.redirect_class(edge, state, conjecture);
                        self.add_state(state, ROOT);
                        self.attach(parent, answer, state);
                    }
                }
            }
            self.sifting.drain(..self.batch.len());
            self.check_guesses(conjecture, store)?;
        }
        Ok(())
    }

    /// Moves the symbols that act as the faulty edge's does, and unlike their representative, to a new class.
    fn split_class<S: Store>(
        &mut self,
        breakpoint: &Breakpoint<'_>,
        conjecture: &mut Conjecture<S::Kind>,
        store: &mut S,
    ) -> Flow<()> {
        let representative = breakpoint.edge.symbol;
        let old = self.representative_of[representative.index()];
        self.batch.clear();
        for &symbol in &self.members[old.index()] {
            self.batch.push(&[conjecture.access(breakpoint.edge.source), &[symbol], breakpoint.suffix]);
        }
        store.ask_all(&self.batch)?;
        for (index, symbol) in std::mem::take(&mut self.members[old.index()]).into_iter().enumerate() {
            let class =
                if symbol == representative || store.answer(index) == breakpoint.answer { representative } else { old };
            self.representative_of[symbol.index()] = class;
            self.members[class.index()].push(symbol);
        }
        self.representatives.push(representative);
        conjecture.table().states().for_each(|source| self.start_sifting(Edge { source, symbol: representative }));
        self.sift(conjecture, store)
    }

    /// Makes the word of the breakpoint's edge a new state, split from the edge's target.
    fn split_state<S: Store>(
        &mut self,
        breakpoint: &Breakpoint<'_>,
        conjecture: &mut Conjecture<S::Kind>,
        store: &mut S,
    ) -> Flow<()> {
        let old = conjecture.target(breakpoint.edge);
        let leaf = self.leaves[old.index()];
        let new = conjecture.add_state(breakpoint.edge, conjecture.label(old))?;
        self.redirect_class(breakpoint.edge, new, conjecture);
        self.add_state(new, leaf);
        self.sift(conjecture, store)?;
        conjecture.fill_outputs(store)?;

        let successors = (breakpoint.suffix.len() > MAX_UNSHORTENED_SUFFIX)
            .then(|| self.derive_suffix_from_successors(old, new, conjecture));
        let shorter = successors.flatten().filter(|suffix| suffix.len() < breakpoint.suffix.len());
        let mut suffix = shorter.unwrap_or_else(|| breakpoint.suffix.into());
        // The shorter one may rest on a guessed edge. The counterexample's own is sure to distinguish them.
        for _ in 0..2 {
            self.batch.clear();
            [old, new].iter().for_each(|&state| self.batch.push(&[conjecture.access(state), &suffix]));
            store.ask_all(&self.batch)?;
            if store.answer(0) != store.answer(1) {
                break;
            }
            suffix = breakpoint.suffix.into();
        }
        let is_end_of_spine = self.spine.end == leaf && self.has_long_spine();
        self.nodes[leaf as usize].role = Role::Inner { suffix, children: [ROOT; 2] };
        self.attach(leaf, store.answer(0), old);
        self.attach(leaf, store.answer(1), new);
        let undecided = std::mem::take(&mut self.incoming[old.index()]).into_iter();
        let undecided = undecided.filter(|&edge| conjecture.target(edge) == old);
        if is_end_of_spine {
            undecided.for_each(|edge| self.spine.guess(edge));
        } else {
            self.sifting.extend(undecided.map(|edge| (edge, leaf)));
        }
        self.sift(conjecture, store)
    }

    /// The shortest suffix that is a symbol on which the two states part, followed by the suffix that
    /// distinguishes their successors. Sifting has asked both words already.
    fn derive_suffix_from_successors<K: Kind>(
        &self,
        old: StateId,
        new: StateId,
        conjecture: &Conjecture<K>,
    ) -> Option<Word> {
        let candidates = self.representatives.iter().filter_map(|&symbol| {
            let [left, right] = [old, new].map(|state| conjecture.machine().step(state, symbol));
            let empty_suffix = (K::ON_EDGES && left.1 != right.1).then_some(&[][..]);
            Some((
                symbol,
                empty_suffix.or_else(|| {
                    self.find_separating_suffix(self.leaves[left.0.index()], self.leaves[right.0.index()])
                })?,
            ))
        });
        candidates.min_by_key(|(_, suffix)| suffix.len()).map(|(symbol, suffix)| Word::concat(&[&[symbol], suffix]))
    }

    /// Returns the suffix at the lowest common ancestor of two leaves.
    fn find_separating_suffix(&self, mut left: NodeId, mut right: NodeId) -> Option<&[Symbol]> {
        while self.node(left).parent != self.node(right).parent {
            let deeper = if self.node(left).depth > self.node(right).depth { &mut left } else { &mut right };
            *deeper = self.node(*deeper).parent;
        }
        match &self.node(self.node(left).parent).role {
            Role::Inner { suffix, .. } if left != right => Some(suffix),
            _ => None,
        }
    }
}

impl<S: Store> Refiner<S> for DiscriminationTree {
    fn start(&mut self, conjecture: &mut Conjecture<S::Kind>, store: &mut S) -> Flow<()> {
        let symbols = (0..conjecture.table().symbol_count()).map(Symbol::new);
        // Inputs that have outputs of their own are seldom equivalent.
        let representative = |symbol| if S::Kind::ON_EDGES { symbol } else { Symbol::new(0) };
        self.representatives = symbols.clone().filter(|&symbol| representative(symbol) == symbol).collect();
        self.representative_of = symbols.clone().map(representative).collect();
        self.members = vec![Vec::new(); symbols.len()];
        symbols.for_each(|symbol| self.members[representative(symbol).index()].push(symbol));
        self.nodes.push(Node {
            parent: ROOT,
            depth: 0,
            role: Role::Inner { suffix: Word::new(), children: [ROOT; 2] },
        });
        self.add_state(StateId::INITIAL, ROOT);
        self.attach(ROOT, conjecture.label(StateId::INITIAL), StateId::INITIAL);
        self.sift(conjecture, store)
    }

    fn refine(
        &mut self,
        mut breakpoint: Breakpoint<'_>,
        conjecture: &mut Conjecture<S::Kind>,
        store: &mut S,
    ) -> Flow<()> {
        let representative = self.representative_of[breakpoint.edge.symbol.index()];
        if store.ask(&[conjecture.access(breakpoint.edge.source), &[representative], breakpoint.suffix])?
            != breakpoint.answer
        {
            return self.split_class(&breakpoint, conjecture, store);
        }
        breakpoint.edge.symbol = representative;
        if self.revise_guess(&breakpoint, conjecture, store)? {
            return Ok(());
        }
        self.split_state(&breakpoint, conjecture, store)
    }
}
