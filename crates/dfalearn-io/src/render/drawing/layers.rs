//! The columns of a drawing, each ordered from top to bottom so that few arrows cross.
//!
//! States occupy the even columns and labels the odd ones. An arrow has a slot in every column that it crosses, so it
//! overlaps neither.

use rand::seq::SliceRandom;

use super::diagram::Diagram;
use super::rank;
use dfalearn_core::rng::Rng;

const SWEEP_COUNT: usize = 10;
/// A crossing and a detour, on the scale of [`rank::compute_arrow_cost`].
const CROSSING_COST: usize = 12;
const DETOUR_COST: usize = 40;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Content {
    State(usize),
    /// The label of this arrow.
    Label(usize),
    /// An arrow passing through.
    Line,
}

pub(super) struct Slot {
    pub content: Content,
    pub column: usize,
    /// The slots joined to it in the column on its left, and on its right.
    pub neighbours: [Vec<usize>; 2],
}

pub(super) struct Layers {
    /// The states come first, in order.
    pub slots: Vec<Slot>,
    pub columns: Vec<Vec<usize>>,
    /// For each arrow, its slots from source to target.
    pub paths: Vec<Vec<usize>>,
    /// The cost of its arrows and crossings.
    pub cost: usize,
    /// Each slot's index in its column.
    positions: Vec<usize>,
}

impl Layers {
    pub fn new(diagram: &Diagram, ranks: &[usize], rng: &mut Rng) -> Self {
        let mut layers = Self::allocate_slots(diagram, ranks);
        layers.fill_columns(rng);
        let mut best = (usize::MAX, Vec::new());
        for sweep in 0..SWEEP_COUNT {
            layers.sweep(sweep % 2);
            layers.swap_neighbours(sweep % 4 >= 2);
            let crossings = layers.count_crossings();
            if crossings < best.0 {
                best = (crossings, layers.columns.clone());
            }
            if crossings == 0 {
                break;
            }
        }
        layers.cost += CROSSING_COST * best.0;
        layers.columns = best.1;
        layers.cost += DETOUR_COST * layers.count_detours();
        layers
    }

    /// The column of each state, counting those of states only.
    pub fn ranks(&self) -> Vec<usize> {
        self.slots.iter().filter(|slot| matches!(slot.content, Content::State(_))).map(|slot| slot.column / 2).collect()
    }

    /// Counts the arrows within a column whose endpoints are not adjacent. They pass close to other arrows' labels.
    fn count_detours(&self) -> usize {
        let is_detour = |path: &&Vec<usize>| {
            let (source, target) = (path[0], path[path.len() - 1]);
            let column = self.slots[source].column;
            let is_joined = |pair: &[usize; 2]| *pair == [source, target] || *pair == [target, source];
            column == self.slots[target].column && !self.columns[column].array_windows().any(is_joined)
        };
        self.paths.iter().filter(is_detour).count()
    }

    fn allocate_slots(diagram: &Diagram, ranks: &[usize]) -> Self {
        let create_slot = |content, column| Slot { content, column, neighbours: Default::default() };
        let mut slots: Vec<Slot> =
            (0..ranks.len()).map(|state| create_slot(Content::State(state), 2 * ranks[state])).collect();
        let (mut paths, mut cost) = (Vec::new(), 0);
        for (index, arrow) in diagram.arrows.iter().enumerate() {
            let (from, to) = (slots[arrow.source].column, slots[arrow.target].column);
            let mut path = vec![arrow.source];
            // An arrow within a column goes out to its label on the right, and back.
            for step in 1..from.abs_diff(to).max(2) {
                path.push(slots.len());
                let content = if step == 1 { Content::Label(index) } else { Content::Line };
                slots.push(create_slot(content, if to >= from { from + step } else { from - step }));
            }
            path.push(arrow.target);
            for &[one, other] in path.array_windows() {
                let side = usize::from(slots[other].column > slots[one].column);
                slots[one].neighbours[side].push(other);
                slots[other].neighbours[1 - side].push(one);
            }
            paths.push(path);
            cost += rank::compute_arrow_cost(arrow, from / 2, to / 2);
        }
        let columns = vec![Vec::new(); 1 + slots.iter().map(|slot| slot.column).max().unwrap_or(0)];
        Layers { positions: vec![usize::MAX; slots.len()], slots, columns, paths, cost }
    }

    /// Fills the columns in the order of a random depth-first search, which keeps branches apart.
    fn fill_columns(&mut self, rng: &mut Rng) {
        let mut stack = vec![0];
        while let Some(slot) = stack.pop() {
            if self.positions[slot] == usize::MAX {
                let column = &mut self.columns[self.slots[slot].column];
                self.positions[slot] = column.len();
                column.push(slot);
                let first = stack.len();
                stack.extend(self.slots[slot].neighbours.iter().flatten());
                stack[first..].shuffle(rng);
            }
        }
    }

    /// Sorts each column by the mean position of its neighbours on `side`: the barycenter heuristic.
    fn sweep(&mut self, side: usize) {
        let count = self.columns.len();
        for column in (1..count).map(|step| if side == 0 { step } else { count - 1 - step }) {
            let compute_barycenter = |&slot: &usize| {
                let neighbours = &self.slots[slot].neighbours[side];
                let sum: usize = neighbours.iter().map(|&neighbour| self.positions[neighbour]).sum();
                (!neighbours.is_empty()).then(|| (sum as f64 / neighbours.len() as f64, slot))
            };
            let mut movable: Vec<(f64, usize)> = self.columns[column].iter().filter_map(compute_barycenter).collect();
            movable.sort_by(|left, right| left.0.total_cmp(&right.0));
            let is_movable = |(_, slot): &(usize, &mut usize)| !self.slots[**slot].neighbours[side].is_empty();
            for ((position, slot), (_, moved)) in
                self.columns[column].iter_mut().enumerate().filter(is_movable).zip(movable)
            {
                (*slot, self.positions[moved]) = (moved, position);
            }
        }
    }

    /// Swaps adjacent slots if that removes crossings, or if it adds none and `swap_ties` is true.
    fn swap_neighbours(&mut self, swap_ties: bool) {
        const PASS_COUNT: usize = 4;
        for pass in 0..PASS_COUNT {
            for column in &mut self.columns {
                for position in 1..column.len() {
                    let (upper, lower) = (column[position - 1], column[position]);
                    let mut crossings_removed = 0;
                    for (uppers, lowers) in self.slots[upper].neighbours.iter().zip(&self.slots[lower].neighbours) {
                        for &above in uppers {
                            let compare_positions =
                                |&below: &usize| self.positions[above].cmp(&self.positions[below]) as isize;
                            crossings_removed += lowers.iter().map(compare_positions).sum::<isize>();
                        }
                    }
                    if crossings_removed > 0 || (crossings_removed == 0 && swap_ties && pass == 0) {
                        column.swap(position - 1, position);
                        self.positions.swap(upper, lower);
                    }
                }
            }
        }
    }

    /// Counts the inversions between each pair of columns with a Fenwick tree.
    fn count_crossings(&self) -> usize {
        let mut crossings = 0;
        for [left, right] in self.columns.array_windows() {
            let mut tree = vec![0; right.len() + 1];
            for &slot in left {
                let from_bottom = self.slots[slot].neighbours[1].iter().map(|&end| right.len() - self.positions[end]);
                for mut index in from_bottom.clone().map(|index| index - 1) {
                    while index > 0 {
                        crossings += tree[index];
                        index &= index - 1;
                    }
                }
                for mut index in from_bottom {
                    while index < tree.len() {
                        tree[index] += 1;
                        index += 1 << index.trailing_zeros();
                    }
                }
            }
        }
        crossings
    }
}
