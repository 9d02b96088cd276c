//! A complete transition table, which knows nothing of outputs.

use super::AutomatonError;
use crate::{Error, Result, Symbol, Word, limits};

/// A state, as its row in a [`Table`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateId(u32);

impl StateId {
    /// The initial state of every automaton.
    pub const INITIAL: StateId = StateId(0);

    /// The state in this row.
    #[inline]
    pub const fn new(index: usize) -> Self {
        StateId(index as u32)
    }

    /// Its row, from 0.
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A transition, identified by its source state and symbol.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Edge {
    /// The state that it leaves.
    pub source: StateId,
    /// The symbol that it reads.
    pub symbol: Symbol,
}

impl Edge {
    /// The word that ends with this edge, when `last_edge` gives the edge before each state.
    pub fn word(self, last_edge: impl Fn(StateId) -> Option<Edge>) -> Word {
        let edges = std::iter::successors(Some(self), |edge| last_edge(edge.source));
        let mut word: Word = edges.map(|edge| edge.symbol).collect();
        word.reverse();
        word
    }
}

/// For each state and symbol, the next state.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Table {
    states: usize,
    symbols: usize,
    targets: Vec<StateId>,
}

impl Table {
    /// A table with no states yet.
    pub fn new(symbols: usize) -> Self {
        Table { states: 0, symbols, targets: Vec::new() }
    }

    /// The table in which state `q` leads on symbol `a` to `next(q, a)`, called row by row.
    ///
    /// # Errors
    ///
    /// [`Error::Input`](crate::Error::Input) if the result would exceed the [limits](crate::limits).
    pub fn from_fn(states: usize, symbols: usize, mut next: impl FnMut(usize, usize) -> usize) -> Result<Self> {
        limits::check_table(states, symbols)?;
        let mut targets = Vec::with_capacity(states * symbols);
        for state in 0..states {
            targets.extend((0..symbols).map(|symbol| StateId::new(next(state, symbol).min(u32::MAX as usize))));
        }
        Ok(Table { states, symbols, targets })
    }

    /// The table whose rows, concatenated, are `targets`.
    ///
    /// # Errors
    ///
    /// [`AutomatonError::TransitionCount`] unless there are `states * symbols` targets.
    pub fn from_targets(states: usize, symbols: usize, targets: Vec<StateId>) -> Result<Self> {
        limits::check_table(states, symbols)?;
        if targets.len() != states * symbols {
            return Err(Error::input(AutomatonError::TransitionCount { states, symbols, transitions: targets.len() }));
        }
        Ok(Table { states, symbols, targets })
    }

    /// The number of states.
    #[inline]
    pub fn state_count(&self) -> usize {
        self.states
    }

    /// The number of symbols.
    #[inline]
    pub fn symbol_count(&self) -> usize {
        self.symbols
    }

    /// The states, in order.
    pub fn states(&self) -> impl DoubleEndedIterator<Item = StateId> + ExactSizeIterator + Clone + use<> {
        (0..self.states).map(StateId::new)
    }

    /// Every transition with its target, row by row.
    pub fn edges(&self) -> impl Iterator<Item = (Edge, StateId)> {
        self.states().flat_map(|source| {
            let row = self.row(source).iter().enumerate();
            row.map(move |(index, &target)| (Edge { source, symbol: Symbol::new(index) }, target))
        })
    }

    /// Returns the target of `state` on `symbol`.
    #[inline]
    pub fn next(&self, state: StateId, symbol: Symbol) -> StateId {
        debug_assert!(symbol.index() < self.symbols);
        self.targets[state.index() * self.symbols + symbol.index()]
    }

    /// Returns all rows, concatenated.
    #[inline]
    pub fn targets(&self) -> &[StateId] {
        &self.targets
    }

    /// Returns the target of `state` on each symbol.
    #[inline]
    pub fn row(&self, state: StateId) -> &[StateId] {
        &self.targets[state.index() * self.symbols..][..self.symbols]
    }

    /// Returns the state that `word` reaches from `state`.
    #[inline]
    pub fn run(&self, state: StateId, word: &[Symbol]) -> StateId {
        word.iter().fold(state, |state, &symbol| self.next(state, symbol))
    }

    /// Points one transition at `target`.
    #[inline]
    pub fn set(&mut self, edge: Edge, target: StateId) {
        self.targets[edge.source.index() * self.symbols + edge.symbol.index()] = target;
    }

    /// Adds a state with this row.
    ///
    /// # Panics
    ///
    /// If the row does not have one target for each symbol.
    pub fn push(&mut self, row: impl IntoIterator<Item = StateId>) -> StateId {
        self.targets.extend(row);
        self.states += 1;
        assert_eq!(self.targets.len(), self.states * self.symbols, "a row has one target per symbol");
        StateId::new(self.states - 1)
    }

    /// Adds a state with the same row as `original`.
    pub fn push_copy(&mut self, original: StateId) -> StateId {
        let start = original.index() * self.symbols;
        self.targets.extend_from_within(start..start + self.symbols);
        self.states += 1;
        StateId::new(self.states - 1)
    }

    /// Searches breadth first from `start`, taking symbols in order.
    pub fn shortest_paths(&self, start: StateId) -> ShortestPaths {
        let mut paths = ShortestPaths { order: vec![start], last_edges: vec![None; self.states] };
        let mut visited = 0;
        while let Some(&source) = paths.order.get(visited) {
            visited += 1;
            for (index, &target) in self.row(source).iter().enumerate() {
                if !paths.reaches(target) {
                    paths.last_edges[target.index()] = Some(Edge { source, symbol: Symbol::new(index) });
                    paths.order.push(target);
                }
            }
        }
        paths
    }
}

/// The smallest word that leads from a start to each state.
#[derive(Clone, Debug)]
pub struct ShortestPaths {
    order: Vec<StateId>,
    last_edges: Vec<Option<Edge>>,
}

impl ShortestPaths {
    /// The reachable states, in the order of their smallest words.
    pub fn order(&self) -> &[StateId] {
        &self.order
    }

    /// Whether any word leads to `state`.
    #[inline]
    pub fn reaches(&self, state: StateId) -> bool {
        self.last_edges[state.index()].is_some() || state == self.order[0]
    }

    /// The last edge on the smallest word to `state`; `None` for the start, or for an unreachable state.
    pub fn last_edge(&self, state: StateId) -> Option<Edge> {
        self.last_edges[state.index()]
    }

    /// The smallest word that leads to a reachable state.
    pub fn word(&self, state: StateId) -> Word {
        self.last_edge(state).map_or_else(Word::new, |edge| edge.word(|state| self.last_edge(state)))
    }

    /// The length of the longest of these words.
    pub fn depth(&self) -> usize {
        self.word(self.order[self.order.len() - 1]).len()
    }
}
