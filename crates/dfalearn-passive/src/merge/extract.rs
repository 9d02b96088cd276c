//! Reads the automaton out of the engine.

use rustc_hash::FxHashMap;

use super::engine::{Blue, Engine};
use super::types::{NodeId, Slot};
use dfalearn_core::automaton::{Acceptance, Kind, Table};
use dfalearn_core::{Alphabet, Dfa, Error, Result, StateId, Stop, limits};

/// The largest table that is minimised and saved within a second of a stop.
const MAX_STOPPED_TRANSITIONS: usize = 1_500_000;

/// A state's own output, and its edges to live states or with outputs, as symbol, target and output.
type Row<Output> = (Output, Vec<(u32, u32, Output)>);

impl Engine {
    /// Returns the minimal DFA of the current hypothesis, in which missing edges and unlabelled nodes reject. After a
    /// `stop`, the unmerged subtrees are omitted if they exceed [`MAX_STOPPED_TRANSITIONS`].
    pub(crate) fn to_dfa(&self, alphabet: &Alphabet, stop: Option<Stop>) -> Result<Dfa> {
        self.to_dfa_with(alphabet, stop, &|node| self.graph.label(node).positive, None)
    }

    /// As [`Self::to_dfa`], with a rule for acceptance and a state for missing edges to lead to.
    pub(crate) fn to_dfa_with(
        &self,
        alphabet: &Alphabet,
        stop: Option<Stop>,
        accepts: &dyn Fn(NodeId) -> bool,
        missing: Option<StateId>,
    ) -> Result<Dfa> {
        let (table, accepting) = self.to_table::<Acceptance>(alphabet.len(), stop, accepts, missing)?;
        Ok(Dfa::new(alphabet.clone(), table, accepting)?.minimize())
    }

    /// The table and outputs of the current hypothesis, given the `output` at each node or, for a Mealy machine, slot.
    pub(crate) fn to_table<K: Kind>(
        &self,
        symbols: usize,
        stop: Option<Stop>,
        output: &dyn Fn(u32) -> K::Output,
        missing: Option<StateId>,
    ) -> Result<(Table, Vec<K::Output>)> {
        let check = |states: usize| match stop {
            Some(stop) if states * symbols > MAX_STOPPED_TRANSITIONS => Err(Error::Stopped(stop)),
            _ => limits::check_table(states, symbols),
        };
        let rows = match self.rows::<K>(&Vec::from_iter(self.blues()), output, &check) {
            Err(Error::Stopped(_)) => self.rows::<K>(&[], output, &|states| limits::check_table(states, symbols)),
            rows => rows,
        }?;
        let missing = missing.unwrap_or(StateId::new(self.reds.len()));
        let mut targets = vec![missing; rows.len() * symbols];
        let mut outputs = vec![K::Output::default(); rows.len() * K::outputs_per_state(symbols)];
        for (state, (own, edges)) in rows.iter().enumerate() {
            if !K::ON_EDGES {
                outputs[state] = *own;
            }
            for &(symbol, target, output) in edges {
                targets[state * symbols + symbol as usize] = StateId::new(target as usize);
                if K::ON_EDGES {
                    outputs[state * symbols + symbol as usize] = output;
                }
            }
        }
        Ok((Table::from_targets(rows.len(), symbols, targets)?, outputs))
    }

    /// The rows of the red nodes, of a dead state, and of one state for each distinct tree below `blues`.
    fn rows<K: Kind>(
        &self,
        blues: &[Blue],
        output: &dyn Fn(u32) -> K::Output,
        check: &dyn Fn(usize) -> Result<()>,
    ) -> Result<Vec<Row<K::Output>>> {
        let dead = self.red_count();
        let mut slots: Vec<Slot> = Vec::new();
        let mut states = vec![dead; self.graph.node_bound()];
        // Each node comes after its parent here, so going backwards finishes children first.
        let mut unmerged: Vec<NodeId> = blues.iter().map(|&blue| self.blue_node(blue)).collect();
        let mut visited = 0;
        while let Some(&node) = unmerged.get(visited) {
            self.graph.edges_of(node, &mut slots);
            unmerged.extend(slots.iter().map(|&slot| self.graph.target(slot)));
            visited += 1;
        }
        let default_output = K::Output::default();
        let mut read = |node: NodeId, states: &[u32], row: &mut Row<K::Output>| {
            self.graph.edges_of(node, &mut slots);
            let edge = |&slot: &Slot| {
                let target = states[self.graph.target(slot) as usize];
                (
                    self.graph.symbol(slot).index() as u32,
                    target,
                    if K::ON_EDGES { output(slot) } else { default_output },
                )
            };
            row.0 = if K::ON_EDGES { default_output } else { output(node) };
            row.1.clear();
            row.1.extend(slots.iter().map(edge).filter(|edge| edge.1 != dead || edge.2 != default_output));
        };

        let mut row = Row::default();
        let mut trees = FxHashMap::from_iter([(Row::default(), dead)]);
        check(dead as usize + 1)?;
        for &node in unmerged.iter().rev() {
            read(node, &states, &mut row);
            let new_state = dead + trees.len() as u32;
            states[node as usize] = trees.get(&row).copied().unwrap_or(new_state);
            if states[node as usize] == new_state {
                check(new_state as usize + 1)?;
                trees.insert(row.clone(), new_state);
            }
        }
        let mut rows = vec![Row::default(); dead as usize + trees.len()];
        trees.into_iter().for_each(|(row, state)| rows[state as usize] = row);
        (0..dead).for_each(|red| states[self.red_node(red) as usize] = red);
        for (&node, row) in self.reds.iter().zip(&mut rows) {
            read(node, &states, row);
        }
        Ok(rows)
    }
}
