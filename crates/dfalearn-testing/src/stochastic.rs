//! Stochastic Mealy machines with known probabilities, and the distance between two.

use std::collections::BTreeMap;

use dfalearn_core::automaton::{Branch, BranchTable, Edge};
use dfalearn_core::rng::Rng;
use dfalearn_core::{StateId, StochasticMealy, Symbol};
use rand::RngExt;

use crate::alphabet;

/// Builds a machine with up to 10 outputs. `list_branches(state, input)` returns each output, target and weight.
pub fn build_stochastic_mealy(
    state_count: usize,
    input_count: usize,
    mut list_branches: impl FnMut(usize, usize) -> Vec<(usize, usize, u64)>,
) -> StochasticMealy {
    let to_branch = |(output, target, weight)| Branch::counted(Symbol::new(output), Some(StateId::new(target)), weight);
    let cells = (0..state_count * input_count)
        .map(|index| list_branches(index / input_count, index % input_count).into_iter().map(to_branch).collect());
    let table = BranchTable::new(alphabet(10), state_count, input_count, cells.collect()).unwrap();
    StochasticMealy::new(alphabet(input_count), table).unwrap()
}

/// A queue of 3 jobs. Input 0 adds one, and is dropped more often the fuller the queue is. Input 1 serves one or fails.
pub fn build_lossy_queue() -> StochasticMealy {
    build_stochastic_mealy(4, 2, |length, input| match (length, input) {
        (3, 0) => vec![(1, 3, 1)],
        (_, 0) => vec![(0, length + 1, 9 - 3 * length as u64), (1, length, 1 + 3 * length as u64)],
        (0, _) => vec![(2, 0, 1)],
        _ => vec![(3, length - 1, 7), (4, length, 3)],
    })
}

/// Takes a step of `machine` from `state`, and returns the name of the output.
pub fn draw_output<'m>(machine: &'m StochasticMealy, state: &mut StateId, input: &str, rng: &mut Rng) -> &'m str {
    let cell = machine.table().branches(Edge { source: *state, symbol: machine.alphabet().symbol(input).unwrap() });
    let mut remainder: f64 = rng.random();
    let branch = cell.iter().find(|branch| {
        remainder -= branch.probability;
        remainder < 0.0
    });
    let branch = branch.unwrap_or(&cell[0]);
    *state = branch.target.unwrap();
    machine.table().output_alphabet().name(branch.output)
}

/// Returns the mean total variation of the next output over 20 uniform inputs. After an impossible output it is 1.
pub fn compute_total_variation(expected: &StochasticMealy, actual: &StochasticMealy) -> f64 {
    let (mut weights, mut total) = (BTreeMap::from([((StateId::INITIAL, Some(StateId::INITIAL)), 1.0)]), 0.0);
    for _ in 0..20 {
        for ((source, state), weight) in std::mem::take(&mut weights) {
            let weight = weight / expected.alphabet().len() as f64;
            for symbol in expected.alphabet().symbols() {
                let cell = state.map_or(&[][..], |source| actual.table().branches(Edge { source, symbol }));
                for branch in expected.table().branches(Edge { source, symbol }) {
                    let name = expected.table().output_alphabet().name(branch.output);
                    let found = cell.iter().find(|other| actual.table().output_alphabet().name(other.output) == name);
                    total += weight * (branch.probability - found.map_or(0.0, |found| found.probability)).max(0.0);
                    let pair = (branch.target.unwrap(), found.and_then(|found| found.target));
                    *weights.entry(pair).or_default() += weight * branch.probability;
                }
            }
        }
    }
    total / 20.0
}
