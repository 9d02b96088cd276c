//! Uses visit counts to filter the transitions of a drawing and to find its main path.

use std::cmp::Reverse;
use std::collections::{BTreeSet, BinaryHeap};
use std::str::FromStr;

use super::error::RenderError;
use super::view::View;
use dfalearn_core::automaton::Edge;
use dfalearn_core::sample::Counts;
use dfalearn_core::{Error, Result, StateId};

/// The minimum count of a transition that is drawn.
///
/// ```
/// # mod dfalearn { pub use {dfalearn_core::*, dfalearn_io as format, dfalearn_io::render}; }
/// use dfalearn::render::Support;
///
/// assert_eq!("20".parse::<Support>()?, Support::Cases(20));
/// assert_eq!("5%".parse::<Support>()?, "0.05".parse::<Support>()?);
/// # Ok::<(), dfalearn::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Support {
    /// A number of cases.
    Cases(u32),
    /// A fraction of all cases, from 0 to 1.
    Fraction(f64),
}

impl FromStr for Support {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self> {
        let fraction = match text.strip_suffix('%') {
            Some(percent) => percent.trim().parse().map(|percent: f64| percent / 100.0),
            None => text.parse(),
        };
        match (text.parse(), fraction) {
            (Ok(cases), _) => Ok(Support::Cases(cases)),
            (_, Ok(fraction @ 0.0..=1.0)) => Ok(Support::Fraction(fraction)),
            _ => Err(Error::input(RenderError::InvalidSupport { text: text.to_owned() })),
        }
    }
}

impl Support {
    pub(crate) fn to_min_count(self, counts: &Counts) -> u32 {
        match self {
            Support::Cases(cases) => cases,
            Support::Fraction(fraction) => (fraction * counts.cases() as f64 - 1e-9).ceil() as u32,
        }
    }
}

/// An outcome is common in a state if it has at least this fraction of the state's visits.
const MIN_COMMON_FRACTION: f64 = 0.05;

/// Returns the number of times that a case leaves `state` or ends in it.
pub(super) fn count_visits(counts: &Counts, state: StateId) -> u64 {
    counts.row(state).iter().copied().chain([counts.endings(state)]).map(u64::from).sum()
}

/// Returns true if an outcome with `count` is common in `state`.
pub(super) fn is_common(counts: &Counts, state: StateId, count: u32) -> bool {
    count > 0 && f64::from(count) >= MIN_COMMON_FRACTION * count_visits(counts, state) as f64
}

/// The most probable path from the initial state to each state.
pub(super) struct PathTree {
    /// For each state that is reached, the cost of its path in thousandths of a bit, and the last edge.
    entries: Vec<Option<(u64, Option<Edge>)>>,
}

impl PathTree {
    /// Runs Dijkstra's algorithm, with probabilities proportional to `counts`, over the transitions that have
    /// `min_count`. Without counts, paths are shortest.
    pub fn new(view: View<'_>, counts: Option<&Counts>, min_count: u32) -> Self {
        let mut entries = vec![None; view.state_bound()];
        let mut queue = BinaryHeap::from([Reverse((0u64, StateId::INITIAL, None))]);
        while let Some(Reverse((cost, source, last_edge))) = queue.pop() {
            if entries[source.index()].is_some() {
                continue;
            }
            entries[source.index()] = Some((cost, last_edge));
            let visit_count = counts.map_or(0, |counts| count_visits(counts, source));
            for step in view.transitions_from(source).filter(|step| entries[step.target.index()].is_none()) {
                let step_cost = counts.map_or(Some(1), |counts| {
                    compute_cost(counts.on(step.edge), visit_count).filter(|_| counts.on(step.edge) >= min_count)
                });
                queue.extend(step_cost.map(|step_cost| Reverse((cost + step_cost, step.target, Some(step.edge)))));
            }
        }
        PathTree { entries }
    }

    /// Returns the edges of the path to `state`, each with its target.
    pub fn get_path(&self, mut state: StateId) -> Vec<(Edge, StateId)> {
        let mut path = Vec::new();
        while let Some((_, Some(edge))) = self.entries[state.index()] {
            path.push((edge, state));
            state = edge.source;
        }
        path.reverse();
        path
    }
}

/// Returns the surprisal of `count` out of `visit_count`, in thousandths of a bit, or `None` if `count` is 0.
fn compute_cost(count: u32, visit_count: u64) -> Option<u64> {
    (count > 0).then(|| (1000.0 * (visit_count as f64 / f64::from(count)).log2()) as u64)
}

/// Returns the path from the initial state to an ending whose lowest count is highest. Among those, it is the most
/// probable.
pub(super) fn find_main_path(view: View<'_>, counts: &Counts) -> Vec<(Edge, StateId)> {
    let final_states =
        Vec::from_iter(view.nodes().filter(|node| !node.is_dead && view.can_end_in(node.id)).map(|node| node.id));
    let find_path = |min_count: u32| {
        let paths = PathTree::new(view, Some(counts), min_count);
        let endings = final_states.iter().filter(|&&state| counts.endings(state) >= min_count).filter_map(|&state| {
            let ending_cost = compute_cost(counts.endings(state), count_visits(counts, state))?;
            Some((paths.entries[state.index()]?.0 + ending_cost, state))
        });
        endings.min().map(|(_, state)| paths.get_path(state))
    };
    let ending_counts = final_states.iter().map(|&state| counts.endings(state));
    let min_counts = BTreeSet::from_iter(view.transitions().map(|step| counts.on(step.edge)).chain(ending_counts));
    let min_counts = Vec::from_iter(min_counts);
    let feasible_count = min_counts.partition_point(|&min_count| find_path(min_count).is_some());
    min_counts[..feasible_count].last().and_then(|&min_count| find_path(min_count)).unwrap_or_default()
}

/// Formats the fraction of cases whose transitions all have at least `min_count`. If `counts` has no path statistics,
/// it is the probability of such a random walk.
pub(super) fn format_covered_fraction(view: View<'_>, counts: &Counts, min_count: u32, is_lower_bound: bool) -> String {
    const MAX_WALK_LENGTH: usize = 2000;
    let suffix = if is_lower_bound { " or more" } else { "" };
    let format_percent = |fraction: f64| format!("{:.1}%", (1000.0 * fraction + 1e-9).floor() / 10.0);
    if let Some(fraction) = counts.fraction_at_least(min_count) {
        return format!("{}{suffix}", format_percent(fraction));
    }
    let states = (0..view.state_bound()).map(StateId::new);
    let visits: Vec<f64> = states.clone().map(|state| count_visits(counts, state).max(1) as f64).collect();
    let visible: Vec<_> = view.transitions().filter(|step| counts.on(step.edge) >= min_count.max(1)).collect();
    let mut probabilities: Vec<f64> = states.clone().map(|state| f64::from(state == StateId::INITIAL)).collect();
    let mut end_probability = 0.0;
    for _ in 0..MAX_WALK_LENGTH {
        let compute_outflow =
            |state: StateId, count: u32| probabilities[state.index()] * f64::from(count) / visits[state.index()];
        end_probability += states.clone().map(|state| compute_outflow(state, counts.endings(state))).sum::<f64>();
        let mut next = vec![0.0; probabilities.len()];
        visible
            .iter()
            .for_each(|step| next[step.target.index()] += compute_outflow(step.edge.source, counts.on(step.edge)));
        probabilities = next;
        if probabilities.iter().sum::<f64>() < 1e-5 {
            break;
        }
    }
    format!("about {}{suffix}", format_percent(end_probability + 1e-5))
}
