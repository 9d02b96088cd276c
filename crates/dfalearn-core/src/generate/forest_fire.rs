//! Sparse targets that resemble models of software, with a few hubs and some deep states.

use rand::RngExt;
use rand::seq::{IteratorRandom, SliceRandom};

use super::GenerateError;
use crate::rng::Rng;
use crate::{Alphabet, Control, Dfa, Error, Result, limits};

/// The probability that the fire spreads along one more edge out of a burning state, and into it.
const FORWARD_PROBABILITY: f64 = 0.31;
const BACKWARD_PROBABILITY: f64 = FORWARD_PROBABILITY * 0.385;
/// The probability that a new state has a loop, and that an edge has one more label.
const LOOP_PROBABILITY: f64 = 0.2;
const PARALLEL_PROBABILITY: f64 = 0.2;
/// The probability that a fire that did not spread is retried once. Without it, so many states are dead
/// ends that walks are half as long as the competition's.
const RETRY_PROBABILITY: f64 = 0.75;

/// A minimal DFA within a tenth of `states` states, grown by the forest-fire model as in STAMINA.
///
/// Each new state gets an edge from a random old one. A fire spreads from there along the edges,
/// and the new state gets an edge to every state that burns. What is missing leads to a dead state.
///
/// # Errors
///
/// A [`GenerateError`](super::GenerateError) for impossible parameters, or an error past the [limits](crate::limits).
pub fn forest_fire_dfa(alphabet: &Alphabet, states: usize, rng: &mut Rng, control: &Control) -> Result<Dfa> {
    if states < 4 || alphabet.len() < 2 {
        return Err(Error::input(GenerateError::StaminaTooSmall));
    }
    let mut raw_state_count = states;
    loop {
        limits::check_table(raw_state_count, alphabet.len())?;
        let mut forest = Forest { symbols: alphabet.len(), ..Forest::default() };
        for _ in 0..raw_state_count {
            control.check()?;
            forest.add_state(rng);
        }
        let dfa = forest.to_dfa(alphabet, rng)?.minimize();
        if dfa.state_count().abs_diff(states) <= states / 10 {
            return Ok(dfa);
        }
        // Minimising merges some states, so make up for them.
        raw_state_count = (raw_state_count + states).saturating_sub(dfa.state_count()).clamp(states - 1, 2 * states);
    }
}

#[derive(Default)]
struct Forest {
    symbols: usize,
    /// For each state, the other ends of its edges, once for each label.
    successors: Vec<Vec<usize>>,
    predecessors: Vec<Vec<usize>>,
    /// The states that have an unused symbol.
    open: Vec<usize>,
}

impl Forest {
    fn add_state(&mut self, rng: &mut Rng) {
        let new = self.successors.len();
        self.successors.push(Vec::new());
        self.predecessors.push(Vec::new());
        let mut burnt = vec![new];
        if new > 0 {
            let open_index = rng.random_range(0..self.open.len());
            let ambassador = self.open[open_index];
            self.add_edge(ambassador, new, self.symbols, rng);
            if self.successors[ambassador].len() == self.symbols {
                self.open.swap_remove(open_index);
            }
            burnt.push(ambassador);
        }
        // Some state must keep an unused symbol, or the next one could not be reached.
        let max_degree = self.symbols - usize::from(self.open.is_empty());
        if rng.random_bool(LOOP_PROBABILITY) {
            self.add_edge(new, new, max_degree, rng);
        }
        for index in 1.. {
            let Some(&burning) = burnt.get(index) else { break };
            for (neighbours, probability) in
                [(&self.successors[burning], FORWARD_PROBABILITY), (&self.predecessors[burning], BACKWARD_PROBABILITY)]
            {
                while rng.random_bool(probability) {
                    let unburnt: Vec<usize> =
                        neighbours.iter().copied().filter(|state| !burnt.contains(state)).collect();
                    if !unburnt.is_empty() {
                        burnt.push(unburnt[rng.random_range(0..unburnt.len())]);
                    }
                }
            }
        }
        if let [_, ambassador] = burnt[..]
            && rng.random_bool(RETRY_PROBABILITY)
        {
            let neighbours = self.successors[ambassador].iter().chain(&self.predecessors[ambassador]);
            burnt.push(neighbours.copied().filter(|&state| state != new).choose(rng).unwrap_or(ambassador));
        }
        burnt.iter().skip(2).for_each(|&state| self.add_edge(new, state, max_degree, rng));
        if self.successors[new].len() < self.symbols {
            self.open.push(new);
        }
    }

    /// Adds an edge, perhaps with several labels, while `source` has fewer than `max_degree`.
    fn add_edge(&mut self, source: usize, target: usize, max_degree: usize, rng: &mut Rng) {
        while self.successors[source].len() < max_degree {
            self.successors[source].push(target);
            self.predecessors[target].push(source);
            if !rng.random_bool(PARALLEL_PROBABILITY) {
                break;
            }
        }
    }

    fn to_dfa(&self, alphabet: &Alphabet, rng: &mut Rng) -> Result<Dfa> {
        let dead = self.successors.len();
        let accepting: Vec<bool> = (0..=dead).map(|state| state != dead && rng.random()).collect();
        let mut row = Vec::new();
        let next = |state, symbol| {
            if symbol == 0 {
                row = self.successors.get(state).cloned().unwrap_or_default();
                row.resize(self.symbols, dead);
                row.shuffle(rng);
            }
            row[symbol]
        };
        Dfa::from_fn(alphabet.clone(), dead + 1, next, |state| accepting[state])
    }
}
