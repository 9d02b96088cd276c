//! Assigns a column to each state. Only the initial state is in the first.

use std::cmp::Ordering;

use rand::RngExt;

use super::diagram::{Arrow, Diagram};
use dfalearn_core::rng::Rng;

/// Returns each state's distance from the initial state.
pub(super) fn compute_depths(diagram: &Diagram) -> Vec<usize> {
    let mut depths = vec![0; diagram.vertices.len()];
    for arrow in diagram.arrows.iter().filter(|arrow| arrow.is_tree_edge) {
        depths[arrow.target] = depths[arrow.source] + 1;
    }
    depths
}

/// Returns the layout cost of `arrow` between the columns `from` and `to`. One column to the right is cheapest.
/// Backward tree edges cost more, and backward edges of the main path far more.
pub(super) fn compute_arrow_cost(arrow: &Arrow, from: usize, to: usize) -> usize {
    match to.cmp(&from) {
        Ordering::Greater if arrow.is_main => 20 * (to - from),
        _ if arrow.is_main => 2000 + 20 * (from - to),
        Ordering::Greater => 2 * (to - from),
        Ordering::Equal => 14,
        Ordering::Less => 2 * (from - to) + 2 + 10 * usize::from(arrow.is_tree_edge),
    }
}

/// Improves `ranks` by simulated annealing. At `temperature` 0, no move increases the cost.
pub(super) fn anneal_ranks(diagram: &Diagram, mut ranks: Vec<usize>, temperature: usize, rng: &mut Rng) -> Vec<usize> {
    const ROUNDS: usize = 24;
    let mut incident = vec![Vec::new(); ranks.len()];
    for arrow in &diagram.arrows {
        incident[arrow.source].push(arrow);
        incident[arrow.target].push(arrow);
    }
    for round in 0..ROUNDS {
        let tolerance = (2 * temperature * (ROUNDS - round)).saturating_sub(8 * temperature) / ROUNDS;
        for state in 1..ranks.len() {
            let compute_cost = |rank: usize| -> usize {
                let get_rank = |end: usize| if end == state { rank } else { ranks[end] };
                incident[state]
                    .iter()
                    .map(|arrow| compute_arrow_cost(arrow, get_rank(arrow.source), get_rank(arrow.target)))
                    .sum()
            };
            let proposed = (ranks[state] + rng.random_range(0..=4)).saturating_sub(2).max(1);
            if compute_cost(proposed) <= compute_cost(ranks[state]) + rng.random_range(0..=tolerance) {
                ranks[state] = proposed;
            }
        }
    }
    let mut used = ranks.clone();
    used.sort_unstable();
    used.dedup();
    ranks.iter().map(|&rank| used.partition_point(|&lower| lower < rank)).collect()
}

/// Returns each state's longest distance from the initial state, ignoring the back edges of a depth-first search.
pub(super) fn compute_longest_paths(diagram: &Diagram) -> Vec<usize> {
    let list_successors = |state: usize| {
        let first = diagram.arrows.partition_point(|arrow| arrow.source < state);
        diagram.arrows[first..].iter().take_while(move |arrow| arrow.source == state).map(|arrow| arrow.target)
    };
    let mut seen = vec![false; diagram.vertices.len()];
    seen[0] = true;
    let (mut path, mut finished) = (vec![0], Vec::new());
    while let Some(&state) = path.last() {
        match list_successors(state).find(|&target| !seen[target]) {
            Some(target) => {
                seen[target] = true;
                path.push(target);
            }
            None => finished.extend(path.pop()),
        }
    }
    let mut ranks = vec![0; seen.len()];
    for &state in finished.iter().rev() {
        seen[state] = false;
        list_successors(state)
            .filter(|&target| seen[target])
            .for_each(|target| ranks[target] = ranks[target].max(ranks[state] + 1));
    }
    ranks
}
