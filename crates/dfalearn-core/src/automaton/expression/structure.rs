//! Recovers the concatenations and alternatives of a format from its automaton.
//!
//! Determinising copies the start of each part into every state at which the part before it may end. Here those copies
//! are joined again behind empty moves, and states are put in an order that finishes each part before the next.

use std::collections::BTreeMap;

use super::syntax::Expression;
use crate::{Dfa, Result, StateId, Symbol};

/// For each node, the expressions on its edges by their targets.
pub(super) type Edges = Vec<BTreeMap<usize, Expression>>;

/// Returns automata whose languages concatenate to that of the minimal `dfa`. It is split at the states that every
/// accepted word reaches, and after which it never returns to an earlier state.
pub(super) fn split_into_factors(dfa: &Dfa) -> Result<Vec<Dfa>> {
    let end = dfa.state_count();
    let mut targets = vec![Vec::new(); end + 1];
    dfa.live_edges().for_each(|(edge, target)| targets[edge.source.index()].push(target.index()));
    (0..end).filter(|&state| dfa.accepting()[state]).for_each(|state| targets[state].push(end));
    let mut states = list_postorder(&targets, StateId::INITIAL.index());
    states.retain(|&state| state != end);
    states.reverse();
    let mut indices = vec![states.len(); end + 1];
    states.iter().enumerate().for_each(|(index, &state)| indices[state] = index);
    // A part begins at an index that no edge passes over, and that none leaves for an earlier one.
    let mut is_start = vec![true; states.len()];
    for (from, &state) in states.iter().enumerate() {
        for to in targets[state].iter().map(|&target| indices[target]) {
            is_start[if from < to { from + 1..to } else { to + 1..from + 1 }].fill(false);
        }
    }
    let starts = Vec::from_iter((0..states.len()).filter(|&index| is_start[index]).chain([states.len()]));
    let part = |bounds: &[usize]| {
        // After its own states come the start of the next part, and a dead state.
        let (part_states, is_last) = (&states[bounds[0]..bounds[1]], bounds[1] == states.len());
        let next = |state: usize, symbol| {
            let target =
                part_states.get(state).map(|&state| dfa.table().next(StateId::new(state), Symbol::new(symbol)));
            let index = target.map(|target| indices[target.index()]).filter(|&index| index < states.len());
            index.map_or(part_states.len() + 1, |index| index - bounds[0])
        };
        let accepts = |state: usize| {
            part_states.get(state).map_or(state == part_states.len() && !is_last, |&state| dfa.accepting()[state])
        };
        Ok(Dfa::from_fn(dfa.alphabet().clone(), part_states.len() + 2, next, accepts)?.minimize())
    };
    starts.windows(2).map(part).collect()
}

/// Where several nodes have the same edges, moves those to one node that the others reach by the empty word.
pub(super) fn factor_common_edges(edges: &mut Edges) {
    let mut entries = vec![Vec::<(Expression, Vec<usize>)>::new(); edges.len()];
    for (source, row) in edges.iter().enumerate() {
        for (&target, label) in row {
            match entries[target].iter_mut().find(|entry| entry.0 == *label) {
                Some(entry) => entry.1.push(source),
                None => entries[target].push((label.clone(), vec![source])),
            }
        }
    }
    let labelled = |(target, entries): (usize, Vec<_>)| entries.into_iter().map(move |entry| (target, entry));
    let mut shared = Vec::from_iter(entries.into_iter().enumerate().flat_map(labelled));
    // What most nodes share comes last in the expression, and then belongs to what fewer share.
    shared.sort_by_key(|(_, (_, sources))| std::cmp::Reverse(sources.len()));
    for (target, (label, mut sources)) in shared {
        sources.retain(|&source| edges[source].get(&target) == Some(&label));
        if sources.len() < 2 {
            continue;
        }
        let mut common = edges[sources[0]].clone();
        common.retain(|target, label| sources.iter().all(|&source| edges[source].get(target) == Some(label)));
        let shared_node = sources.iter().copied().find(|&source| edges[source].len() == common.len());
        if shared_node.is_none() && common.len() == 1 && label == Expression::empty() {
            continue;
        }
        let shared_node = shared_node.unwrap_or_else(|| {
            edges.push(common.clone());
            edges.len() - 1
        });
        for &source in sources.iter().filter(|&&source| source != shared_node) {
            edges[source].retain(|target, _| !common.contains_key(target));
            let old = edges[source].remove(&shared_node);
            edges[source].insert(shared_node, old.map_or(Expression::empty(), |old| old.or(&Expression::empty())));
        }
    }
}

/// The nodes between `start` and `end`. Each comes after all from which every path passes through it, and otherwise
/// after those that it leads to.
pub(super) fn compute_elimination_order(edges: &Edges, start: usize, end: usize) -> Vec<usize> {
    let mut sources = vec![Vec::new(); edges.len()];
    for (source, row) in edges.iter().enumerate() {
        row.keys().for_each(|&target| sources[target].push(source));
    }
    // Post-dominators, by the method of Cooper, Harvey and Kennedy.
    let backwards = list_postorder(&sources, end);
    let mut rank = vec![0; edges.len()];
    backwards.iter().enumerate().for_each(|(index, &node)| rank[node] = index);
    let mut post_dominators: Vec<Option<usize>> = vec![None; edges.len()];
    post_dominators[end] = Some(end);
    let mut has_changed = true;
    while std::mem::take(&mut has_changed) {
        for &node in backwards.iter().rev().skip(1) {
            let intersect = |mut left: usize, mut right: usize| {
                while left != right {
                    let lower_ranked = if rank[left] < rank[right] { &mut left } else { &mut right };
                    *lower_ranked = post_dominators[*lower_ranked].unwrap_or(end);
                }
                left
            };
            let post_dominator =
                edges[node].keys().copied().filter(|&target| post_dominators[target].is_some()).reduce(intersect);
            has_changed |= std::mem::replace(&mut post_dominators[node], post_dominator) != post_dominator;
        }
    }
    let targets = Vec::from_iter(edges.iter().map(|row| Vec::from_iter(row.keys().copied())));
    let mut dominated = vec![Vec::new(); edges.len()];
    for node in list_postorder(&targets, start).into_iter().filter(|&node| node != start && node != end) {
        dominated[post_dominators[node].unwrap_or(end)].push(node);
    }
    let mut order = list_postorder(&dominated, end);
    order.pop();
    order
}

/// The nodes that `root` reaches, as a depth-first search leaves them.
fn list_postorder(neighbours: &[Vec<usize>], root: usize) -> Vec<usize> {
    let (mut order, mut is_seen) = (Vec::new(), vec![false; neighbours.len()]);
    let mut path = vec![(root, neighbours[root].iter())];
    is_seen[root] = true;
    while let Some((node, rest)) = path.last_mut() {
        match rest.find(|&&next| !std::mem::replace(&mut is_seen[next], true)) {
            Some(&next) => path.push((next, neighbours[next].iter())),
            None => {
                order.push(*node);
                path.pop();
            }
        }
    }
    order
}
