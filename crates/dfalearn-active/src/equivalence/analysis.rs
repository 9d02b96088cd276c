//! Properties of a hypothesis that tests use: its edge groups, shortest paths and state identifiers.

use std::cell::{OnceCell, RefCell};

use rustc_hash::FxHashMap;

use dfalearn_core::automaton::{Acceptance, Kind, MachineRef, Separator, ShortestPaths};
use dfalearn_core::{Dfa, StateId, Symbol, Word};

/// Inputs on which a state has one target and one output.
pub(super) struct EdgeGroup {
    pub(super) source: StateId,
    pub(super) target: StateId,
    pub(super) symbols: Vec<Symbol>,
    /// The number of edge groups in the whole hypothesis that have its output.
    pub(super) same_output: usize,
    /// The number of those that also have its target or, if it is a loop, are loops.
    pub(super) same_effect: usize,
}

pub(super) struct Analysis<'h, K: Kind> {
    pub(super) machine: MachineRef<'h, K>,
    /// The edge groups of each state in turn.
    pub(super) groups: Vec<EdgeGroup>,
    group_bounds: Vec<usize>,
    live: Vec<bool>,
    /// In a DFA, the length of the shortest word that each state accepts.
    distances: Vec<usize>,
    depths: Vec<usize>,
    /// The shortest paths from each state.
    paths: Vec<OnceCell<ShortestPaths>>,
    identifiers: Vec<OnceCell<Vec<Word>>>,
    separator: RefCell<Separator>,
}

impl<'h> Analysis<'h, Acceptance> {
    /// Here a state is live if it accepts any word.
    pub(super) fn of_dfa(dfa: &'h Dfa) -> Self {
        let distances = dfa.distances_to_acceptance();
        let live = distances.iter().map(|&distance| distance != usize::MAX).collect();
        Analysis { live, distances, ..Analysis::new(dfa.acceptor()) }
    }

    pub(super) fn accepts(&self, state: StateId) -> bool {
        self.machine.outputs[state.index()]
    }

    pub(super) fn live_states(&self) -> impl Iterator<Item = StateId> {
        self.machine.table.states().filter(|&state| self.is_live(state))
    }

    /// The live states in groups that have one completion, shortest first, and the group of each state.
    pub(super) fn group_by_completion(&self) -> (Vec<Vec<StateId>>, Vec<usize>) {
        let (mut groups, mut group_of) = (Vec::<Vec<StateId>>::new(), vec![0; self.state_count()]);
        let (mut states, mut indexes) = (Vec::from_iter(self.live_states()), FxHashMap::default());
        states.sort_by_key(|state| self.distances[state.index()]);
        for state in states {
            let step = self.towards_acceptance(state).map(|to| (to.symbols[0], group_of[to.target.index()]));
            group_of[state.index()] = *indexes.entry(step).or_insert(groups.len());
            groups.resize_with(indexes.len(), Vec::new);
            groups[group_of[state.index()]].push(state);
        }
        (groups, group_of)
    }
}

impl<'h, K: Kind> Analysis<'h, K> {
    pub(super) fn new(machine: MachineRef<'h, K>) -> Self {
        let (table, states) = (machine.table, machine.table.state_count());
        let (mut groups, mut group_bounds) = (Vec::<EdgeGroup>::new(), vec![0]);
        let (mut indexes, mut outputs, mut effects) =
            (FxHashMap::default(), FxHashMap::default(), FxHashMap::default());
        for source in table.states() {
            indexes.clear();
            for symbol in (0..table.symbol_count()).map(Symbol::new) {
                let (target, output) = machine.step(source, symbol);
                let index = *indexes.entry((target, output)).or_insert_with(|| {
                    *outputs.entry(output).or_insert(0) += 1;
                    *effects.entry((output, (target != source).then_some(target))).or_insert(0) += 1;
                    groups.push(EdgeGroup { source, target, symbols: Vec::new(), same_output: 0, same_effect: 0 });
                    groups.len() - 1
                });
                groups[index].symbols.push(symbol);
            }
            group_bounds.push(groups.len());
        }
        for group in &mut groups {
            let (target, output) = machine.step(group.source, group.symbols[0]);
            group.same_output = outputs[&output];
            group.same_effect = effects[&(output, (target != group.source).then_some(target))];
        }
        let is_sink = |state| table.row(state).iter().all(|&target| target == state);
        let live = table.states().map(|state| !is_sink(state) || states == 1).collect();
        let (paths, identifiers) = (vec![OnceCell::new(); states], vec![OnceCell::new(); states]);
        let separator = RefCell::default();
        let mut analysis = Analysis {
            machine,
            groups,
            group_bounds,
            live,
            distances: Vec::new(),
            depths: Vec::new(),
            paths,
            identifiers,
            separator,
        };
        let (paths, mut depths) = (analysis.paths_from(StateId::INITIAL), vec![0; states]);
        for &state in paths.order() {
            depths[state.index()] = paths.last_edge(state).map_or(0, |edge| depths[edge.source.index()] + 1);
        }
        analysis.depths = depths;
        analysis
    }

    pub(super) fn state_count(&self) -> usize {
        self.machine.table.state_count()
    }

    pub(super) fn symbol_count(&self) -> usize {
        self.machine.table.symbol_count()
    }

    #[inline]
    pub(super) fn next(&self, state: StateId, symbol: Symbol) -> StateId {
        self.machine.table.next(state, symbol)
    }

    #[inline]
    pub(super) fn slot(&self, source: StateId, symbol: Symbol) -> usize {
        source.index() * self.symbol_count() + symbol.index()
    }

    /// The state before each symbol of `word`.
    pub(super) fn states_on(&self, start: StateId, word: &[Symbol]) -> impl Iterator<Item = StateId> {
        word.iter().scan(start, |state, &symbol| {
            let next = self.next(*state, symbol);
            Some(std::mem::replace(state, next))
        })
    }

    /// Returns the index range of the edge groups of `state`.
    pub(super) fn group_range(&self, state: StateId) -> std::ops::Range<usize> {
        self.group_bounds[state.index()]..self.group_bounds[state.index() + 1]
    }

    pub(super) fn groups_of(&self, state: StateId) -> &[EdgeGroup] {
        &self.groups[self.group_range(state)]
    }

    /// Whether `state` is no sink.
    pub(super) fn is_live(&self, state: StateId) -> bool {
        self.live[state.index()]
    }

    pub(super) fn depth(&self, state: StateId) -> usize {
        self.depths[state.index()]
    }

    /// Whether the shortest paths from every state fit in memory, and not only those from the initial one.
    pub(super) fn has_all_paths(&self) -> bool {
        self.state_count() <= 2000
    }

    pub(super) fn paths_from(&self, state: StateId) -> &ShortestPaths {
        self.paths[state.index()].get_or_init(|| self.machine.table.shortest_paths(state))
    }

    /// The length of the shortest word from one state to another, if there is one.
    pub(super) fn distance(&self, from: StateId, to: StateId) -> Option<usize> {
        let paths = self.paths_from(from);
        let edges = std::iter::successors(paths.last_edge(to), |edge| paths.last_edge(edge.source));
        paths.reaches(to).then(|| edges.count())
    }

    /// The smallest word that leads to `state`.
    pub(super) fn access(&self, state: StateId) -> Word {
        self.paths_from(StateId::INITIAL).word(state)
    }

    /// The smallest word that `state` accepts. It is empty if there is none, or the machine is no DFA.
    pub(super) fn completion(&self, mut state: StateId) -> Word {
        let mut word = Word::new();
        while let Some(closer) = self.towards_acceptance(state) {
            word.push(closer.symbols[0]);
            state = closer.target;
        }
        word
    }

    fn towards_acceptance(&self, state: StateId) -> Option<&EdgeGroup> {
        let &distance = self.distances.get(state.index())?;
        self.groups_of(state).iter().find(|group| self.distances[group.target.index()] < distance)
    }

    /// Whether two states respond equally to `suffix`: in each output of a system, or in the last of a DFA.
    fn have_same_response(&self, left: StateId, right: StateId, suffix: &[Symbol]) -> bool {
        let last = |state| self.machine.outputs_of(self.machine.table.run(state, suffix));
        if K::ON_EDGES {
            self.machine.run(left, suffix).eq(self.machine.run(right, suffix))
        } else {
            last(left) == last(right)
        }
    }

    pub(super) fn separating_word(&self, left: StateId, right: StateId) -> Option<Word> {
        // A word that is accepted rules out most states of a validator at once, and needs no search.
        let mut completions = [left, right].into_iter().map(|state| self.completion(state));
        let completion = completions.find(|suffix| !self.have_same_response(left, right, suffix));
        completion.or_else(|| self.separator.borrow_mut().states(self.machine, left, right))
    }

    /// Suffixes that together distinguish `state` from every other: the Wp method's identification set.
    pub(super) fn identifiers(&self, state: StateId) -> &[Word] {
        self.identifiers[state.index()].get_or_init(|| {
            let mut others: Vec<_> = self.machine.table.states().rev().filter(|&other| other != state).collect();
            let mut suffixes = Vec::new();
            while let Some(other) = others.pop() {
                let Some(suffix) = self.separating_word(state, other) else { continue };
                others.retain(|&other| self.have_same_response(state, other, &suffix));
                suffixes.push(suffix);
            }
            suffixes
        })
    }
}
