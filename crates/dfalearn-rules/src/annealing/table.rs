//! A small transition table over symbol classes: its description length and its random changes.

use dfalearn_core::Moore;
use rand::RngExt;
use rand::rngs::Xoshiro256PlusPlus as Rng;

use super::kernel::{Column, MAX_STATES};
use crate::classes::{ColumnSet, Columns, iterate_members};

/// The most classes of a table.
pub(super) const MAX_CLASSES: usize = 12;

#[derive(Clone, Debug)]
pub(super) struct ClassTable {
    pub(super) state_count: usize,
    pub(super) class_count: usize,
    /// For each class, the next state of each state.
    pub(super) targets: [Column; MAX_CLASSES],
    /// The members of each class. A class may be empty.
    pub(super) classes: [ColumnSet; MAX_CLASSES],
}

impl ClassTable {
    /// Returns a random table. Each column has its own class if there are enough classes, and otherwise all share one.
    pub(super) fn generate(state_count: usize, class_count: usize, columns: &Columns, rng: &mut Rng) -> Self {
        let class_count = class_count.min(columns.count);
        let mut table = ClassTable { state_count, class_count, targets: [[0; _]; _], classes: [0; _] };
        for column in 0..columns.count {
            table.classes[if class_count == columns.count { column } else { 0 }] |= 1 << column;
        }
        (0..state_count).for_each(|state| table.set_row(state, |_| rng.random_range(0..state_count)));
        table
    }

    /// Returns the table of `machine` , or `None` if it is too large.
    pub(super) fn from_machine(machine: &Moore, columns: &Columns) -> Option<Self> {
        if machine.state_count() > MAX_STATES {
            return None;
        }
        let mut table =
            ClassTable { state_count: machine.state_count(), class_count: 0, targets: [[0; _]; _], classes: [0; _] };
        for symbol in machine.alphabet().symbols() {
            let mut targets = [0; MAX_STATES];
            machine
                .table()
                .states()
                .for_each(|state| targets[state.index()] = machine.table().next(state, symbol).index() as u8);
            let class = table.targets[..table.class_count]
                .iter()
                .position(|other| *other == targets)
                .unwrap_or(table.class_count);
            *table.targets.get_mut(class)? = targets;
            table.classes[class] |= 1 << columns.of_symbol[symbol.index()];
            table.class_count = table.class_count.max(class + 1);
        }
        Some(table)
    }

    /// Returns the same machine with room for a few more states and classes.
    pub(super) fn add_spares(mut self, columns: &Columns) -> Self {
        self.state_count = MAX_STATES.min(self.state_count + 3);
        self.class_count = MAX_CLASSES.min(columns.count).min(self.class_count + 2);
        self
    }

    pub(super) fn get_target(&self, state: usize, class: usize) -> usize {
        self.targets[class][state].into()
    }

    pub(super) fn find_class(&self, column: usize) -> usize {
        self.classes.iter().position(|class| class >> column & 1 == 1).unwrap_or(0)
    }

    fn set_row(&mut self, state: usize, mut get_target: impl FnMut(usize) -> usize) {
        (0..self.class_count).for_each(|class| self.targets[class][state] = get_target(class) as u8);
    }

    fn iterate_used_classes(&self) -> impl Iterator<Item = usize> {
        (0..self.class_count).filter(|&class| self.classes[class] != 0)
    }

    /// Returns the states that are reachable from state 0, with one bit for each.
    pub(super) fn find_reachable(&self) -> u32 {
        let (mut reached, mut expanded) = (1u32, 0);
        while reached != expanded {
            let state = (reached ^ expanded).trailing_zeros() as usize;
            expanded |= 1 << state;
            self.iterate_used_classes().for_each(|class| reached |= 1 << self.get_target(state, class));
        }
        reached
    }

    /// Returns the bits of the class map, in which the class that is longest to write is left implicit.
    pub(super) fn compute_class_bits(&self, columns: &Columns) -> f64 {
        let bits = self.iterate_used_classes().map(|class| columns.compute_bits(self.classes[class], &[]));
        let (sum, max) = bits.fold((0.0, 0.0f64), |(sum, max), bits| (sum + bits, max.max(bits)));
        // A small alphabet is cheaper to write as a class index for each column.
        (sum - max).min(columns.count as f64)
    }

    /// Returns the bits of the reachable rows. Two bits say whether a transition is a loop, or leads to a state that its
    /// row has named, to one that no row has named, or to any state.
    pub(super) fn compute_transition_bits(&self) -> f64 {
        // log2 of each count, rounded up to a tenth.
        const INDEX_BITS: [f64; MAX_STATES + 1] =
            [0.0, 0.0, 1.0, 1.6, 2.0, 2.4, 2.6, 2.9, 3.0, 3.2, 3.4, 3.5, 3.6, 3.8, 3.9, 4.0, 4.0];
        let (mut named, mut expanded, mut bits, mut explicit_count) = (1u32, 0, 0.0, 0);
        while named != expanded {
            let state = (named ^ expanded).trailing_zeros() as usize;
            expanded |= 1 << state;
            let mut row_targets = 0u32;
            for class in self.iterate_used_classes() {
                let target = 1 << self.get_target(state, class);
                bits += 2.0;
                if target != 1 << state {
                    if row_targets & target != 0 {
                        bits += INDEX_BITS[row_targets.count_ones() as usize];
                    } else if named & target != 0 {
                        explicit_count += 1;
                    }
                    (row_targets, named) = (row_targets | target, named | target);
                }
            }
        }
        bits + f64::from(explicit_count) * INDEX_BITS[named.count_ones() as usize]
    }

    /// Applies one random change to the transitions of the reachable states.
    pub(super) fn change_transitions(&mut self, rng: &mut Rng) {
        let (original, reachable) = (self.clone(), self.find_reachable());
        let mut draw_member =
            |set: u32| iterate_members(set.into()).nth(rng.random_range(0..set.count_ones()) as usize).unwrap_or(0);
        let (all_states, used) = ((1 << self.state_count) - 1, self.iterate_used_classes().map(|c| 1 << c).sum());
        let [state, other] = [(); 2].map(|()| draw_member(reachable));
        let (class, target) = (draw_member(used), draw_member(all_states));
        match draw_member(0xffff) {
            0 => self.set_row(state, |_| state),
            1 => self.set_row(state, |_| other),
            // Merges `state` into `other`.
            2 => {
                let targets = self.targets.as_flattened_mut().iter_mut();
                targets.filter(|target| usize::from(**target) == state).for_each(|target| *target = other as u8);
            }
            // Gives one transition its own copy of its target, and changes a transition of that copy.
            3..=6 => {
                let copy = draw_member(if reachable == all_states { all_states } else { all_states ^ reachable });
                let (source, keeps_loops) = (original.get_target(state, class), draw_member(3) == 0);
                self.set_row(copy, |class| match original.get_target(source, class) {
                    target if target == source && keeps_loops => copy,
                    target => target,
                });
                self.targets[class][state] = copy as u8;
                self.targets[draw_member(used)][copy] = target as u8;
            }
            _ => self.targets[class][state] = target as u8,
        }
    }

    /// Moves a random column, category or class to a random class. Returns the columns that moved.
    pub(super) fn change_classes(&mut self, columns: &Columns, rng: &mut Rng) -> ColumnSet {
        let (class, column) = (rng.random_range(0..self.class_count), rng.random_range(0..columns.count));
        let source = self.find_class(column);
        let moved = match rng.random_range(0..16) {
            0 => columns.iterate_categories().find(|category| category >> column & 1 == 1).unwrap_or(0),
            1 => self.classes[source],
            _ => 1 << column,
        } & !self.classes[class];
        if self.classes[class] == 0 {
            // A new class starts as a copy of the old one, with one transition changed.
            self.targets[class] = self.targets[source];
            self.targets[class][rng.random_range(0..self.state_count)] = rng.random_range(0..self.state_count) as u8;
        }
        self.classes.iter_mut().for_each(|set| *set &= !moved);
        self.classes[class] |= moved;
        moved
    }
}
