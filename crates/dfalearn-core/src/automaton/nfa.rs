//! Nondeterministic automata, as files hold them, and the subset construction.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Dfa, StateId, Table};
use crate::limits::{self, MAX_DETERMINISED_STATES, MAX_DETERMINISING_STEPS};
use crate::{Alphabet, Control, Error, Result, Symbol};

/// A transition. One with no symbol is an empty move.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Move {
    pub source: StateId,
    pub symbol: Option<Symbol>,
    pub target: StateId,
}

/// An automaton that may be partial, have several starts, and have choices and empty moves.
#[derive(Debug, Default)]
pub struct Nfa {
    pub accepting: Vec<bool>,
    pub starts: Vec<StateId>,
    pub moves: Vec<Move>,
}

impl Nfa {
    /// The subset construction, refused past `max_states` states. The empty subset is
    /// the dead state that completes a partial automaton.
    pub fn determinize(mut self, alphabet: Alphabet, max_states: usize, control: &Control) -> Result<Dfa> {
        let states = self.accepting.len();
        limits::check_table(states, alphabet.len())?;
        self.moves.sort_unstable();
        self.moves.dedup();
        let mut offsets = vec![0; states + 1];
        self.moves.iter().for_each(|step| offsets[step.source.index() + 1] += 1);
        (0..states).for_each(|state| offsets[state + 1] += offsets[state]);
        let max_steps = MAX_DETERMINISING_STEPS + states * alphabet.len() + 2 * self.moves.len();
        let mut subsets = Subsets {
            moves: &self.moves,
            offsets,
            members: Vec::new(),
            state_ids: FxHashMap::default(),
            singletons: vec![None; states + 1],
            included: vec![false; states],
            steps: 0,
        };
        subsets.intern(&mut self.starts);

        let mut table = Table::new(alphabet.len());
        let mut targets = vec![Vec::new(); alphabet.len()];
        let mut row = Vec::new();
        while let Some(subset) = subsets.members.get(table.state_count()).cloned() {
            if table.state_count().is_multiple_of(64) {
                control.check()?;
                control.progress("determinising", table.state_count() as u64, None);
            }
            for step in subset.iter().flat_map(|&state| subsets.moves_from(state)) {
                if let Some(symbol) = step.symbol {
                    targets[symbol.index()].push(step.target);
                }
            }
            for reached in &mut targets {
                row.push(subsets.intern(reached));
                if subsets.steps > max_steps {
                    return Err(Error::limit("steps to determinise this NFA", MAX_DETERMINISING_STEPS));
                }
            }
            if subsets.members.len() > max_states {
                return Err(Error::limit("states added by determinising this NFA", MAX_DETERMINISED_STATES));
            }
            table.push(row.drain(..));
        }
        let accepts = |subset: &Rc<[StateId]>| subset.iter().any(|state| self.accepting[state.index()]);
        Dfa::new(alphabet, table, subsets.members.iter().map(accepts).collect())
    }

    /// The minimal automaton of its language, within the limits on determinising.
    pub fn minimal_dfa(self, alphabet: Alphabet, control: &Control) -> Result<Dfa> {
        let max_states = self.accepting.len() + MAX_DETERMINISED_STATES;
        Ok(self.determinize(alphabet, max_states, control)?.minimize())
    }

    /// Accepts the words of `dfa`, written backwards.
    pub fn reversing(dfa: &Dfa) -> Nfa {
        let states = dfa.table().states();
        let live = dfa.live_edges();
        Nfa {
            accepting: states.clone().map(|state| state == StateId::INITIAL).collect(),
            starts: states.filter(|&state| dfa.is_accepting(state)).collect(),
            moves: live.map(|(edge, to)| Move { source: to, symbol: Some(edge.symbol), target: edge.source }).collect(),
        }
    }
}

/// The subsets found so far, each closed under empty moves.
struct Subsets<'a> {
    /// Sorted, so that each state's moves are contiguous, with the empty ones first.
    moves: &'a [Move],
    offsets: Vec<usize>,
    members: Vec<Rc<[StateId]>>,
    state_ids: FxHashMap<Rc<[StateId]>, StateId>,
    /// Most files are deterministic, and this avoids hashing their subsets. The empty one is last.
    singletons: Vec<Option<StateId>>,
    included: Vec<bool>,
    steps: usize,
}

impl<'a> Subsets<'a> {
    fn moves_from(&self, state: StateId) -> &'a [Move] {
        &self.moves[self.offsets[state.index()]..self.offsets[state.index() + 1]]
    }

    /// Returns the DFA state for the closure of `states`, and clears `states`.
    fn intern(&mut self, states: &mut Vec<StateId>) -> StateId {
        self.add_closure(states);
        let next_id = StateId::new(self.members.len());
        let id = match states[..] {
            [] => *self.singletons[self.included.len()].get_or_insert(next_id),
            [state] => *self.singletons[state.index()].get_or_insert(next_id),
            _ => self.state_ids.get(&states[..]).copied().unwrap_or(next_id),
        };
        if id == next_id {
            let subset: Rc<[StateId]> = states[..].into();
            if subset.len() > 1 {
                self.state_ids.insert(subset.clone(), next_id);
            }
            self.members.push(subset);
        }
        states.clear();
        id
    }

    fn add_closure(&mut self, states: &mut Vec<StateId>) {
        self.steps += 1 + states.len();
        states.retain(|state| !std::mem::replace(&mut self.included[state.index()], true));
        let mut visited = 0;
        while let Some(&state) = states.get(visited) {
            visited += 1;
            for step in self.moves_from(state).iter().take_while(|step| step.symbol.is_none()) {
                self.steps += 1;
                if !std::mem::replace(&mut self.included[step.target.index()], true) {
                    states.push(step.target);
                }
            }
        }
        states.iter().for_each(|state| self.included[state.index()] = false);
        states.sort_unstable();
    }
}
