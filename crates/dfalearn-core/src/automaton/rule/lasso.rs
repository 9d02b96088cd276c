//! The shortest accepting lasso of a product: a path, and then a cycle through every acceptance set.

use rustc_hash::FxHashSet;

use super::graph::{Product, ProductEdge, RunStep};
use crate::{Control, Error, Result, limits};

pub(super) struct Lasso {
    /// The steps of the path, and then those of the cycle.
    pub(super) steps: Vec<RunStep>,
    pub(super) cycle_length: usize,
    pub(super) is_shortest: bool,
}

/// Returns the lasso with the fewest steps whose cycle has each of the bits in `required_sets`.
pub(super) fn find_shortest_lasso(product: &Product, required_sets: u32, control: &Control) -> Result<Option<Lasso>> {
    let components = find_components(&product.edges);
    let mut covered_sets = vec![None; components.len()];
    for (edges, &component) in product.edges.iter().zip(&components) {
        for edge in edges.iter().filter(|edge| components[edge.target as usize] == component) {
            *covered_sets[component].get_or_insert(0) |= edge.acceptance_sets;
        }
    }
    let mut search = CycleSearch { product, components: &components, required_sets, visited_edge_count: 0 };
    let mut best = None::<Lasso>;
    for node in (0..components.len()).filter(|&node| covered_sets[components[node]] == Some(required_sets)) {
        control.check()?;
        let path = product.get_path(node);
        let max_length = best.as_ref().map_or(usize::MAX, |best| best.steps.len().saturating_sub(path.len() + 1));
        if max_length == 0 {
            break;
        } else if let Some(best) = best.as_mut().filter(|_| search.visited_edge_count > limits::MAX_FORMULA_EDGES) {
            best.is_shortest = false;
            break;
        }
        search.visited_edge_count += path.len();
        if let Some(cycle) = search.find_cycle(node, max_length)? {
            best = Some(Lasso { cycle_length: cycle.len(), steps: [path, cycle].concat(), is_shortest: true });
        }
    }
    Ok(best)
}

struct CycleSearch<'p> {
    product: &'p Product,
    components: &'p [usize],
    required_sets: u32,
    visited_edge_count: usize,
}

impl CycleSearch<'_> {
    /// Returns a shortest accepting cycle of at most `max_length` steps whose lowest node is `start`. No other cycle
    /// is needed, since the lowest node of a cycle has the shortest path.
    fn find_cycle(&mut self, start: usize, max_length: usize) -> Result<Option<Vec<RunStep>>> {
        // Each entry has a node, the sets covered on the way there, the distance, and the previous entry with its step.
        let (mut queue, mut visited) = (vec![(start, 0, 0, None::<(usize, RunStep)>)], FxHashSet::default());
        for index in 0.. {
            let Some(&(node, sets, distance, _)) = queue.get(index).filter(|entry| entry.2 < max_length) else { break };
            if queue.len() > limits::MAX_RULE_STATES {
                return Err(Error::limit("states in the search for a loop", limits::MAX_RULE_STATES));
            }
            self.visited_edge_count += self.product.edges[node].len();
            for edge in &self.product.edges[node] {
                let (target, sets, link) =
                    (edge.target as usize, sets | edge.acceptance_sets, Some((index, edge.step)));
                if target == start && sets == self.required_sets {
                    let links = std::iter::successors(link, |&(previous, _)| queue[previous].3);
                    let mut cycle = Vec::from_iter(links.map(|(_, step)| step));
                    cycle.reverse();
                    return Ok(Some(cycle));
                }
                let is_eligible = target >= start && self.components[target] == self.components[start];
                if is_eligible && visited.insert((target, sets)) {
                    queue.push((target, sets, distance + 1, link));
                }
            }
        }
        Ok(None)
    }
}

/// Returns a representative node of each node's strongly connected component, by Tarjan's algorithm.
fn find_components(edges: &[Vec<ProductEdge>]) -> Vec<usize> {
    const UNSET: usize = usize::MAX;
    // A node's low link is the lowest index in `open_nodes` that it is known to reach.
    let (mut components, mut low_links) = (vec![UNSET; edges.len()], vec![UNSET; edges.len()]);
    let (mut open_nodes, mut frames) = (Vec::new(), Vec::new());
    for root in 0..edges.len() {
        frames.extend((low_links[root] == UNSET).then_some((root, 0, 0)));
        while let Some((node, position, edge_index)) = frames.pop() {
            if low_links[node] == UNSET {
                low_links[node] = position;
                open_nodes.push(node);
            }
            match edges[node].get(edge_index).map(|edge| edge.target as usize) {
                Some(target) if low_links[target] == UNSET => {
                    frames.extend([(node, position, edge_index), (target, open_nodes.len(), 0)]);
                }
                Some(target) => {
                    if components[target] == UNSET {
                        low_links[node] = low_links[node].min(low_links[target]);
                    }
                    frames.push((node, position, edge_index + 1));
                }
                None if low_links[node] == position => {
                    open_nodes.drain(position..).for_each(|member| components[member] = node);
                }
                None => {}
            }
        }
    }
    components
}
