//! The red-blue state of a merging run, with moves that can be undone.

use dfalearn_core::{Sample, Symbol};

use super::graph::{Graph, GraphMark, ROOT};
use super::labelling::Labelled;
use super::observer::{Countdown, FoldObserver, Matches};
use super::periods::Periods;
use super::trail::{TrailMark, Trailed};
use super::types::{Code, Label, NodeId, Slot};

/// A blue node, as the index in the fringe of the edge that leads to it.
pub type Blue = u32;

/// A red node, as its index in the order of promotion.
pub type Red = u32;

/// One step of a learner.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Move {
    /// Makes a blue node red.
    Promote(Blue),
    /// Merges a blue node into a red one.
    Merge(Blue, Red),
}

/// The colour of a node: zero for white, and otherwise its index and a colour bit.
#[derive(Clone, Copy, Debug, Default)]
struct Role(u32);

impl Role {
    fn red(red: Red) -> Role {
        Role(2 * red + 2)
    }

    fn blue(blue: Blue) -> Role {
        Role(2 * blue + 1)
    }

    /// Returns the index of `node` if it is red.
    fn as_red(self) -> Option<Red> {
        (self.0 != 0 && self.0 & 1 == 0).then(|| self.0 / 2 - 1)
    }

    /// Returns the index of `node` if it is blue.
    fn as_blue(self) -> Option<Blue> {
        (self.0 & 1 == 1).then_some(self.0 / 2)
    }
}

/// A checkpoint that [`Engine::undo`] restores.
#[derive(Clone, Copy, Debug)]
pub struct Mark {
    graph: GraphMark,
    roles: TrailMark,
    reds: usize,
    fringe: usize,
}

/// A prefix tree that is being merged into an automaton.
#[derive(Clone, Debug)]
pub struct Engine {
    pub(super) graph: Graph,
    roles: Trailed<Role>,
    pub(super) reds: Vec<NodeId>,
    /// Every edge out of a red node, oldest first. Those that lead to no red node are blue.
    fringe: Vec<(Red, Slot)>,
    slots: Vec<Slot>,
    /// Present only if the alphabet has one symbol.
    pub(super) periods: Option<Periods>,
    /// The number of pairs that [`Self::merge_if_consistent`] folds in a trial before it applies a merge. It grows with
    /// each merge that fails later.
    tried_pairs: u32,
}

impl Engine {
    /// Creates the prefix tree of `sample`, with its root red.
    pub fn new(sample: &Sample) -> Self {
        Engine::from_graph(Graph::new(sample), sample)
    }

    /// Creates the prefix tree of `words`, with the outputs `by_node` stored as `labelled` says.
    pub fn with_outputs(words: &Sample, labelled: Labelled, by_node: &[Code]) -> Self {
        Engine::from_graph(Graph::with_outputs(words, labelled, by_node), words)
    }

    fn from_graph(graph: Graph, words: &Sample) -> Self {
        let code = |node: NodeId| match graph.labelled() {
            Labelled::ByAcceptance => {
                Code::from(graph.label(node).negative) + 2 * Code::from(graph.label(node).positive)
            }
            Labelled::OnNodes => graph.code(node),
            Labelled::OnEdges => graph.edge(node, Symbol::new(0)).map_or(0, |slot| graph.code(slot)),
        };
        let periods = (words.alphabet().len() == 1).then(|| Periods::new((0..graph.node_bound() as NodeId).map(code)));
        let roles = Trailed::new(vec![Role::default(); graph.node_bound()]);
        let (reds, fringe, slots) = Default::default();
        let mut engine = Engine { graph, roles, reds, fringe, slots, periods, tried_pairs: 256 };
        engine.make_red(ROOT);
        engine
    }

    /// Returns the nodes and edges.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// Returns the number of red nodes.
    pub fn red_count(&self) -> Red {
        self.reds.len() as Red
    }

    /// Returns the red nodes to try a blue one against. On random words, trying all takes quadratic time. So if
    /// `limited`, it returns only the oldest, which often have many incoming edges, and the newest, which are least
    /// constrained.
    pub fn reds_to_try(&self, limited: bool) -> impl Iterator<Item = Red> + use<> {
        const AT_EACH_END: Red = 32;
        let all = self.red_count();
        let oldest = if limited { all.min(AT_EACH_END) } else { all };
        (0..oldest).chain(oldest.max(all.saturating_sub(AT_EACH_END))..all)
    }

    /// Returns the node of `red`.
    pub fn red_node(&self, red: Red) -> NodeId {
        self.reds[red as usize]
    }

    /// One more than the largest [`Blue`] so far.
    pub fn fringe_len(&self) -> Blue {
        self.fringe.len() as Blue
    }

    /// Returns the edge that leads to `blue`.
    pub fn slot(&self, blue: Blue) -> Slot {
        self.fringe[blue as usize].1
    }

    /// The red node that `blue` is a child of.
    pub fn parent(&self, blue: Blue) -> Red {
        self.fringe[blue as usize].0
    }

    /// Returns the current target of the edge of `blue`.
    pub fn blue_node(&self, blue: Blue) -> NodeId {
        self.graph.target(self.slot(blue))
    }

    /// Whether no move has been made on `blue`.
    pub fn is_blue(&self, blue: Blue) -> bool {
        self.as_blue(self.blue_node(blue)).is_some()
    }

    pub fn as_red(&self, node: NodeId) -> Option<Red> {
        self.roles[node].as_red()
    }

    pub fn as_blue(&self, node: NodeId) -> Option<Blue> {
        self.roles[node].as_blue()
    }

    /// The blue nodes, oldest first.
    pub fn blues(&self) -> impl DoubleEndedIterator<Item = Blue> {
        (0..self.fringe_len()).filter(|&blue| self.is_blue(blue))
    }

    /// Merges `blue` into `red` under `observer`, undoes the merge, and returns true if it was consistent.
    #[inline]
    pub fn trial<T: FoldObserver>(&mut self, blue: Blue, red: Red, observer: &mut T) -> bool {
        if !T::ALLOWS_CONFLICTS && self.periods.is_some() && !self.closes_consistent_loop(blue, red) {
            return false;
        }
        let mark = self.graph.mark();
        let consistent = self.graph.merge(self.slot(blue), self.red_node(red), observer);
        self.graph.undo(mark);
        consistent
    }

    pub(super) fn closes_consistent_loop(&mut self, blue: Blue, red: Red) -> bool {
        let (blue, red, mut work) = (self.blue_node(blue), self.red_node(red), 1);
        let fits = self.periods.as_mut().is_some_and(|periods| periods.is_consistent(blue, red, &mut work));
        self.graph.add_work(work);
        fits
    }

    /// Commits the merge if it is consistent, and returns true if so. `observer` may see part of an inconsistent merge.
    #[inline]
    pub fn merge_if_consistent(&mut self, blue: Blue, red: Red, observer: &mut impl FoldObserver) -> bool {
        // Most merges fail soon, which a trial finds fastest. A long fold should not be made twice.
        let mut countdown = Countdown(self.tried_pairs);
        if !self.trial(blue, red, &mut countdown) && !countdown.should_abort() {
            return false;
        }
        let mark = self.mark();
        let consistent = self.apply(Move::Merge(blue, red), observer);
        if consistent {
            self.clear_undo_log();
        } else {
            self.undo(mark);
            self.tried_pairs = self.tried_pairs.saturating_add(self.tried_pairs / 8);
        }
        consistent
    }

    /// Returns the labels that merging `blue` into `red` would match, or `None` if two would conflict.
    #[inline]
    pub fn evidence(&mut self, blue: Blue, red: Red) -> Option<Matches> {
        let mut matches = Matches::default();
        self.trial(blue, red, &mut matches).then_some(matches)
    }

    /// Applies a move. If it returns false, the merge was inconsistent and must be undone.
    pub fn apply(&mut self, selected: Move, observer: &mut impl FoldObserver) -> bool {
        match selected {
            Move::Promote(blue) => {
                self.make_red(self.blue_node(blue));
                true
            }
            Move::Merge(blue, red) => {
                let (slot, red) = (self.slot(blue), self.red_node(red));
                let old = self.fringe_len();
                let mut fringe_observer = FringeObserver { observer, roles: &self.roles, fringe: &mut self.fringe };
                let consistent = self.graph.merge(slot, red, &mut fringe_observer);
                self.colour_blue_from(old);
                consistent
            }
        }
    }

    /// Applies a move that is known to be consistent, and clears the undo log.
    pub fn commit(&mut self, selected: Move, observer: &mut impl FoldObserver) {
        let consistent = self.apply(selected, observer);
        debug_assert!(consistent, "{selected:?} was not tried first");
        self.clear_undo_log();
    }

    /// Makes every move so far permanent, which invalidates earlier marks.
    pub fn clear_undo_log(&mut self) {
        self.graph.clear_undo_log();
        self.roles.clear_undo_log();
    }

    /// Returns a checkpoint of the current state.
    pub fn mark(&self) -> Mark {
        Mark { graph: self.graph.mark(), roles: self.roles.mark(), reds: self.reds.len(), fringe: self.fringe.len() }
    }

    /// Reverts every move since `mark`.
    pub fn undo(&mut self, mark: Mark) {
        self.graph.undo(mark.graph);
        self.roles.undo(mark.roles);
        self.reds.truncate(mark.reds);
        self.fringe.truncate(mark.fringe);
    }

    fn make_red(&mut self, node: NodeId) {
        let (red, old) = (self.red_count(), self.fringe_len());
        self.roles.set(node, Role::red(red));
        self.reds.push(node);
        self.graph.edges_of(node, &mut self.slots);
        self.fringe.extend(self.slots.iter().map(|&slot| (red, slot)));
        self.colour_blue_from(old);
    }

    fn colour_blue_from(&mut self, first: Blue) {
        for blue in first..self.fringe_len() {
            self.roles.set(self.blue_node(blue), Role::blue(blue));
        }
    }
}

/// Forwards a fold to another observer, and adds the new edges of red nodes to the fringe.
struct FringeObserver<'a, T> {
    observer: &'a mut T,
    roles: &'a Trailed<Role>,
    fringe: &'a mut Vec<(Red, Slot)>,
}

impl<T: FoldObserver> FoldObserver for FringeObserver<'_, T> {
    const ALLOWS_CONFLICTS: bool = T::ALLOWS_CONFLICTS;
    const SUPPORTS_DFAS: bool = T::SUPPORTS_DFAS;
    const SUPPORTS_OUTPUTS: bool = T::SUPPORTS_OUTPUTS;

    #[inline]
    fn on_node(&mut self, into: NodeId, from: NodeId, labels: [Label; 2]) {
        self.observer.on_node(into, from, labels);
    }

    #[inline]
    fn on_match(&mut self, output: Code) {
        self.observer.on_match(output);
    }

    #[inline]
    fn on_edge(&mut self, node: NodeId, into: Slot, from: Slot, shared: bool) {
        if !shared && let Some(red) = self.roles[node].as_red() {
            self.fringe.push((red, into));
        }
        self.observer.on_edge(node, into, from, shared);
    }
}
