//! Finds the sets of states that differ only in the order of a few events. Each set is drawn as one box.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};

use crate::render::support::{count_visits, is_common};
use crate::render::view::View;
use dfalearn_core::automaton::Edge;
use dfalearn_core::sample::Counts;
use dfalearn_core::{StateId, Symbol};

/// States between which `events` occur in any order.
pub(super) struct Block {
    /// Sorted.
    pub states: Vec<StateId>,
    /// Sorted.
    pub events: Vec<Symbol>,
    /// If true, the events repeat freely. Otherwise each occurs once, and the first and last cross the block's border.
    pub repeats: bool,
}

/// Returns disjoint blocks, the most visited first.
pub(super) fn find_blocks(view: View<'_>, counts: &Counts) -> Vec<Block> {
    let graph = CountedGraph { view, counts };
    let mut states: Vec<StateId> = view.nodes().map(|node| node.id).collect();
    states.sort_by_cached_key(|&state| Reverse(count_visits(counts, state)));
    let (mut blocks, mut is_used) = (Vec::new(), vec![false; view.state_bound()]);
    for state in states {
        if is_used[state.index()] {
            continue;
        }
        let block = graph.find_repetition(state).or_else(|| graph.find_permutations(state));
        if let Some(mut block) = block.filter(|block| block.states.iter().all(|state| !is_used[state.index()])) {
            block.states.iter().for_each(|state| is_used[state.index()] = true);
            block.events.sort_unstable();
            blocks.push(block);
        }
    }
    blocks
}

struct CountedGraph<'a> {
    view: View<'a>,
    counts: &'a Counts,
}

impl CountedGraph<'_> {
    /// Returns the target of a transition that some case takes.
    fn get_target(&self, source: StateId, symbol: Symbol) -> Option<StateId> {
        let edge = Edge { source, symbol };
        Some(self.view.transition(edge).filter(|_| self.counts.on(edge) > 0)?.target)
    }

    /// Returns the target of a transition that is [common](is_common) in `source`.
    fn get_common_target(&self, source: StateId, symbol: Symbol) -> Option<StateId> {
        let count = self.counts.on(Edge { source, symbol });
        self.get_target(source, symbol).filter(|_| is_common(self.counts, source, count))
    }

    /// Returns the common events of `source`, the most frequent first.
    fn list_common_events(&self, source: StateId) -> Vec<Symbol> {
        let taken = self.view.alphabet.symbols().filter(|&symbol| self.counts.on(Edge { source, symbol }) > 0);
        let mut events: Vec<Symbol> = taken.filter(|&event| self.get_common_target(source, event).is_some()).collect();
        events.sort_by_key(|&symbol| Reverse(self.counts.on(Edge { source, symbol })));
        events
    }

    /// Returns the states that sequences of `events` reach from `start`, if each of them is common in all those states.
    fn compute_closure(&self, start: StateId, events: &[Symbol]) -> Option<BTreeSet<StateId>> {
        let (mut states, mut stack) = (BTreeSet::from([start]), vec![start]);
        while let Some(state) = stack.pop() {
            for &event in events {
                let target = self.get_common_target(state, event)?;
                stack.extend(states.insert(target).then_some(target));
            }
        }
        Some(states)
    }

    /// Returns the strongly connected states around `start` in which its two most frequent events are always possible.
    fn find_repetition(&self, start: StateId) -> Option<Block> {
        let common_events = self.list_common_events(start);
        let pair = common_events.get(..2)?;
        let states = self.compute_closure(start, pair).filter(|states| states.len() > 1)?;
        states.iter().try_for_each(|&state| self.compute_closure(state, pair)?.contains(&start).then_some(()))?;
        let is_internal = |state, event| self.get_target(state, event).is_some_and(|target| states.contains(&target));
        let events =
            self.view.alphabet.symbols().filter(|&event| states.iter().all(|&state| is_internal(state, event)));
        let events = events.collect();
        Some(Block { states: states.into_iter().collect(), events, repeats: true })
    }

    /// Returns the inner states of the largest hypercube of commuting events that starts at `entry`.
    fn find_permutations(&self, entry: StateId) -> Option<Block> {
        let run = |first, second| self.get_common_target(self.get_common_target(entry, first)?, second);
        let commute = |first, second| run(first, second).is_some_and(|target| Some(target) == run(second, first));
        let candidates = self.list_common_events(entry);
        (0..candidates.len()).find_map(|first| {
            let mut events = Vec::new();
            for &event in &candidates[first..] {
                if events.iter().all(|&other| commute(event, other)) {
                    events.push(event);
                }
            }
            let states = self.list_inner_states(entry, &events).filter(|states| !states.is_empty())?;
            Some(Block { states, events, repeats: false })
        })
    }

    /// Returns the state after each proper, non-empty subset of `events`. Returns `None` unless every order gives the
    /// same states, they are distinct, and most cases in each continue with one of the remaining events.
    fn list_inner_states(&self, entry: StateId, events: &[Symbol]) -> Option<Vec<StateId>> {
        // A subset is a bit mask. Few events can be common in one state, so it fits.
        let full_set = (1u32 << events.len()) - 1;
        let mut state_by_subset = BTreeMap::from([(0, entry)]);
        for subset in 0..full_set {
            let source = *state_by_subset.get(&subset)?;
            let mut continuing_count = 0;
            for (index, &symbol) in events.iter().enumerate().filter(|(index, _)| subset >> index & 1 == 0) {
                let target = self.get_target(source, symbol)?;
                (*state_by_subset.entry(subset | 1 << index).or_insert(target) == target).then_some(())?;
                continuing_count += u64::from(self.counts.on(Edge { source, symbol }));
            }
            (subset == 0 || 2 * continuing_count > count_visits(self.counts, source)).then_some(())?;
        }
        let mut states: BTreeSet<StateId> = state_by_subset.values().copied().collect();
        (states.len() == state_by_subset.len()).then_some(())?;
        states.retain(|&state| state != entry && state != state_by_subset[&full_set]);
        Some(states.into_iter().collect())
    }
}
