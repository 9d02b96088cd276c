//! Minimising any machine, by Hopcroft's partition refinement.

use rustc_hash::FxHashMap;

use super::partition::{Partition, Predecessors};
use super::{Kind, Machine, Output, StateId, Table};

impl<K: Kind> Machine<K> {
    /// The canonical machine of its behaviour: fewest states, numbered breadth first, except that a state that stands
    /// for what is unknown comes last. O(kn log n).
    #[must_use]
    pub fn minimize(&self) -> Self {
        let labels = self.compute_output_classes();
        let minimal = if self.table.is_provably_canonical(&labels) {
            self.clone()
        } else {
            let blocks = compute_coarsest_partition(&self.table, &labels);
            self.build_quotient(StateId::INITIAL, |state| blocks[state.index()] as usize)
        };
        let can_be_unknown = K::Output::default().symbol().is_none();
        match can_be_unknown.then(|| minimal.dead_state()).flatten() {
            Some(dead) => minimal.with_state_last(dead),
            None => minimal,
        }
    }

    /// The part that is reachable from `start`, numbered breadth first.
    #[must_use]
    pub fn starting_at(&self, start: StateId) -> Self {
        self.build_quotient(start, StateId::index)
    }

    /// For each state, a number that it shares with those that have the same outputs.
    fn compute_output_classes(&self) -> Vec<u32> {
        if !K::ON_EDGES {
            return self.outputs.iter().map(|output| output.symbol().map_or(0, |o| o.index() as u32 + 1)).collect();
        }
        let mut classes = FxHashMap::default();
        let class = |state| {
            let next_class = classes.len() as u32;
            *classes.entry(self.borrowed().outputs_of(state)).or_insert(next_class)
        };
        self.table.states().map(class).collect()
    }

    /// One state for each block reachable from `start`, numbered breadth first.
    fn build_quotient(&self, start: StateId, block: impl Fn(StateId) -> usize) -> Self {
        let mut state_ids = vec![None; self.state_count()];
        state_ids[block(start)] = Some(StateId::INITIAL);
        let mut members = vec![start];
        let mut table = Table::new(self.alphabet.len());
        while let Some(&member) = members.get(table.state_count()) {
            table.push(self.table.row(member).iter().map(|&target| {
                *state_ids[block(target)].get_or_insert_with(|| {
                    members.push(target);
                    StateId::new(members.len() - 1)
                })
            }));
        }
        self.with_rows(table, &members)
    }

    fn with_state_last(&self, last: StateId) -> Self {
        let members: Vec<StateId> = self.table.states().filter(|&state| state != last).chain([last]).collect();
        let renumber = |&state: &StateId| {
            StateId::new(if state == last { members.len() - 1 } else { state.index() - usize::from(state > last) })
        };
        let mut table = Table::new(self.alphabet.len());
        for &member in &members {
            table.push(self.table.row(member).iter().map(renumber));
        }
        self.with_rows(table, &members)
    }

    /// The machine with another table, whose states have the outputs of these `members`.
    fn with_rows(&self, table: Table, members: &[StateId]) -> Self {
        let mut outputs = Vec::with_capacity(members.len() * K::outputs_per_state(self.alphabet.len()));
        members.iter().for_each(|&member| outputs.extend_from_slice(self.borrowed().outputs_of(member)));
        let observations = self.observations.as_ref().map(|observations| {
            let mut new_states = vec![None; self.state_count()];
            for (state, &member) in table.states().zip(members) {
                let targets = self.table.row(member).iter().zip(table.row(state));
                targets.chain([(&member, &state)]).for_each(|(old, &new)| new_states[old.index()] = Some(new));
            }
            observations.renumber(members, &new_states).into()
        });
        Machine {
            alphabet: self.alphabet.clone(),
            output_alphabet: self.output_alphabet.clone(),
            table,
            outputs,
            observations,
        }
    }
}

/// The block of each state in the coarsest partition that refines `labels` and that transitions
/// respect. Blocks are numbered below the number of states.
fn compute_coarsest_partition(table: &Table, labels: &[u32]) -> Vec<u32> {
    let predecessors = Predecessors::new(table);
    let mut partition = Partition::new(labels);
    let mut splitter = Vec::new();
    // Block 0 need not be a splitter: the others determine it.
    let mut pending: Vec<u32> = (1..partition.len() as u32).collect();
    while let Some(block) = pending.pop() {
        if partition.len() == table.state_count() {
            break;
        }
        splitter.clear();
        splitter.extend_from_slice(partition.members(block));
        for symbol in 0..table.symbol_count() {
            for &target in &splitter {
                for &source in predecessors.of(target as usize, symbol) {
                    partition.mark(source);
                }
            }
            partition.split_marked(|_, new, _| pending.push(new));
        }
    }
    partition.blocks_of_states().collect()
}
