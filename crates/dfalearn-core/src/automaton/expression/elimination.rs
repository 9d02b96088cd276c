//! State elimination, in two orders.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet, BinaryHeap};

use super::structure::{self, Edges};
use super::syntax::Expression;
use crate::limits::{MAX_EXPRESSION_BYTES, MAX_EXPRESSION_DEPTH};
use crate::{Dfa, Error, Result, StateId};

/// Structured elimination is tried on at most this many states, for an expression of at most this many bytes.
pub(super) const MAX_STRUCTURED_STATES: usize = 2000;
pub(super) const MAX_STRUCTURED_BYTES: usize = 2000;

/// Factoring can shorten an expression again, so the parts may pass the limit by this factor.
pub(super) const INTERMEDIATE_SIZE_FACTOR: usize = 20;

/// A graph whose edges carry expressions. After the automaton's states come a start and an end.
pub(super) struct Graph {
    edges: Edges,
    start: usize,
}

impl Graph {
    /// The graph of `dfa`, or with every edge reversed if `is_reversed`.
    pub(super) fn new(dfa: &Dfa, is_reversed: bool) -> Self {
        let (start, end) = (dfa.state_count(), dfa.state_count() + 1);
        let mut edges: Edges = vec![BTreeMap::new(); end + 1];
        let mut add = |source: usize, target, label: Expression| {
            edges[source].entry(target).and_modify(|old| *old = old.or(&label)).or_insert(label);
        };
        let is_initial = |state| state == StateId::INITIAL.index();
        let is_first = |state: usize| if is_reversed { dfa.accepting()[state] } else { is_initial(state) };
        let is_last = |state: usize| if is_reversed { is_initial(state) } else { dfa.accepting()[state] };
        let separator = dfa.alphabet().separator();
        for ((source, target), symbols) in dfa.joined_edges() {
            let (source, target) = if is_reversed { (target, source) } else { (source, target) };
            let choice = Expression::any_of(dfa.alphabet().decode(&symbols));
            if separator.is_empty() {
                add(source, target, choice);
                continue;
            }
            // The first symbol of a word has no separator before it.
            if is_first(source) {
                add(start, target, choice.clone());
            }
            add(source, target, Expression::any_of([separator]).then(&choice));
        }
        for state in 0..start {
            if is_last(state) {
                add(state, end, Expression::empty());
            }
            if is_first(state) && (separator.is_empty() || is_last(state)) {
                add(start, if separator.is_empty() { state } else { end }, Expression::empty());
            }
        }
        Graph { edges, start }
    }

    /// Removes the cheapest state first, which suits an unstructured automaton.
    pub(super) fn eliminate_by_cost(&self, max_bytes: usize) -> Result<Expression> {
        let mut graph = Elimination::new(&self.edges, max_bytes);
        let mut queue: BinaryHeap<_> = (0..self.start).map(|state| (Reverse(graph.cost(state)), state)).collect();
        let mut removed = vec![false; self.start];
        while let Some((Reverse(cost), state)) = queue.pop() {
            if cost == graph.cost(state) && !std::mem::replace(&mut removed[state], true) {
                let neighbours = graph.remove(state)?.into_iter().filter(|&neighbour| neighbour < self.start);
                queue.extend(neighbours.map(|neighbour| (Reverse(graph.cost(neighbour)), neighbour)));
            }
        }
        graph.finish(self.start)
    }

    /// Removes states part by part, which suits a format.
    pub(super) fn eliminate_by_structure(&self, max_bytes: usize) -> Result<Expression> {
        if self.start > MAX_STRUCTURED_STATES {
            return Err(build_length_error());
        }
        let mut edges = self.edges.clone();
        structure::factor_common_edges(&mut edges);
        let mut graph = Elimination::new(&edges, max_bytes.min(MAX_STRUCTURED_BYTES));
        for state in structure::compute_elimination_order(&edges, self.start, self.start + 1) {
            graph.remove(state)?;
        }
        graph.finish(self.start)
    }
}

/// A graph from which states are being removed.
struct Elimination {
    outgoing: Edges,
    incoming: Vec<BTreeSet<usize>>,
    loops: Vec<Option<Expression>>,
    /// For each state, the bytes on the edges into it and out of it.
    bytes: Vec<(usize, usize)>,
    total_bytes: usize,
    /// The most that the edges may have together, and that the result may have.
    max_total_bytes: usize,
    max_bytes: usize,
}

impl Elimination {
    fn new(edges: &Edges, max_bytes: usize) -> Self {
        let mut graph = Elimination {
            outgoing: vec![BTreeMap::new(); edges.len()],
            incoming: vec![BTreeSet::new(); edges.len()],
            loops: vec![None; edges.len()],
            bytes: vec![(0, 0); edges.len()],
            total_bytes: 0,
            max_total_bytes: 0,
            max_bytes,
        };
        for (source, row) in edges.iter().enumerate() {
            for (&target, label) in row {
                graph.add(source, target, label.clone());
            }
        }
        graph.max_total_bytes = (graph.total_bytes + INTERMEDIATE_SIZE_FACTOR * max_bytes)
            .min(INTERMEDIATE_SIZE_FACTOR * MAX_EXPRESSION_BYTES);
        graph
    }

    /// Adds `expression` as a choice on an edge, and gives the depth of the result.
    fn add(&mut self, source: usize, target: usize, expression: Expression) -> usize {
        let old = if source == target { self.loops[source].take() } else { self.take(source, target) };
        let expression = old.map_or(expression.clone(), |old| old.or(&expression));
        let depth = expression.depth();
        if source == target {
            self.loops[source] = Some(expression);
        } else {
            self.bytes[source].1 += expression.bytes();
            self.bytes[target].0 += expression.bytes();
            self.total_bytes += expression.bytes();
            self.incoming[target].insert(source);
            self.outgoing[source].insert(target, expression);
        }
        depth
    }

    fn take(&mut self, source: usize, target: usize) -> Option<Expression> {
        let expression = self.outgoing[source].remove(&target)?;
        self.incoming[target].remove(&source);
        self.bytes[source].1 -= expression.bytes();
        self.bytes[target].0 -= expression.bytes();
        self.total_bytes -= expression.bytes();
        Some(expression)
    }

    /// The bytes that removing `state` would add, and then the bytes that it would touch, so that
    /// a long chain is joined in halves.
    fn cost(&self, state: usize) -> (usize, usize) {
        let (entries, exits) = (self.incoming[state].len(), self.outgoing[state].len());
        let (bytes_in, bytes_out) = self.bytes[state];
        let self_loop = self.loops[state].as_ref().map_or(0, Expression::bytes);
        let copies = |bytes: usize, count: usize| bytes.saturating_mul(count.saturating_sub(1));
        let added = copies(bytes_in, exits) + copies(bytes_out, entries) + copies(self_loop, entries * exits);
        (if entries == 0 { 0 } else { added }, bytes_in + bytes_out)
    }

    /// The expression from `start` to the end, once no other state is left.
    fn finish(mut self, start: usize) -> Result<Expression> {
        self.take(start, start + 1)
            .filter(|result| result.text().len() <= self.max_bytes)
            .ok_or_else(build_length_error)
    }

    /// Replaces each path through `state` with an edge, and gives its neighbours.
    fn remove(&mut self, state: usize) -> Result<Vec<usize>> {
        if self.cost(state).0 + self.total_bytes > self.max_total_bytes {
            return Err(build_length_error());
        }
        let sources: Vec<usize> = self.incoming[state].iter().copied().collect();
        let targets: Vec<usize> = self.outgoing[state].keys().copied().collect();
        let self_loop = self.loops[state].take().map_or(Expression::empty(), |body| body.star());
        let exits: Vec<_> = targets.iter().filter_map(|&target| Some((target, self.take(state, target)?))).collect();
        for &source in &sources {
            let Some(entry) = self.take(source, state) else { continue };
            let entry = entry.then(&self_loop);
            for (target, exit) in &exits {
                if self.add(source, *target, entry.then(exit)) > MAX_EXPRESSION_DEPTH {
                    return Err(Error::limit("levels in the regular expression for this model", MAX_EXPRESSION_DEPTH));
                }
            }
        }
        Ok([sources, targets].concat())
    }
}

pub(super) fn build_length_error() -> Error {
    Error::limit("bytes in the regular expression for this model (save it as .dot or .json)", MAX_EXPRESSION_BYTES)
}
