//! How many cases of a sample go where in a model.

use std::collections::BTreeMap;

use super::{AnySample, Example, Sample, SampleError};
use crate::automaton::{Edge, Frequencies};
use crate::{Error, Learned, Model, Result, StateId, Symbol};

/// The number of transitions in [`Counts::predecessors`].
const MAX_RANKED_EDGES: usize = u64::BITS as usize;

/// How often the cases of a sample take each transition of a minimal model, and end in each state.
///
/// ```
/// # use dfalearn_core as dfalearn;
/// use dfalearn::sample::AnySample;
/// use dfalearn::{Sample, StateId};
///
/// let sample = AnySample::Labelled(Sample::from_texts(["11", "11", "0"], ["1"])?);
/// let counts = sample.counts(&dfalearn::generate::counter(2)?.into());
/// assert_eq!((counts.endings(StateId::INITIAL), counts.fraction_at_least(2)), (3, Some(0.75)));
/// # Ok::<(), dfalearn::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Counts {
    symbols: usize,
    edges: Vec<u32>,
    endings: Vec<u32>,
    /// A case's support is the least count on its path. These are the cases with each support, highest first.
    supports: Vec<(u32, u32)>,
    /// See [`Self::predecessors`].
    predecessors: Vec<(u32, u64)>,
}

impl Counts {
    /// From a row of counts and a count of endings for each state. `supports` may be empty.
    ///
    /// # Errors
    ///
    /// [`SampleError::CountsMismatch`] if the lengths do not fit `model`.
    pub fn new(model: &Model, edges: Vec<u32>, endings: Vec<u32>, mut supports: Vec<(u32, u32)>) -> Result<Self> {
        let (states, symbols) = (model.state_count(), model.alphabet().len());
        if edges.len() != states * symbols || endings.len() != states {
            return Err(Error::input(SampleError::CountsMismatch));
        }
        supports.sort_unstable_by(|left, right| right.cmp(left));
        Ok(Counts { symbols, edges, endings, supports, predecessors: Vec::new() })
    }

    /// How often a transition was taken.
    #[inline]
    pub fn on(&self, edge: Edge) -> u32 {
        self.row(edge.source).get(edge.symbol.index()).copied().unwrap_or(0)
    }

    /// How often each transition out of `state` was taken.
    #[inline]
    pub fn row(&self, state: StateId) -> &[u32] {
        self.edges.get(state.index() * self.symbols..(state.index() + 1) * self.symbols).unwrap_or(&[])
    }

    /// How many cases end in `state`.
    pub fn endings(&self, state: StateId) -> u32 {
        self.endings.get(state.index()).copied().unwrap_or(0)
    }

    /// The number of cases.
    pub fn cases(&self) -> u64 {
        let ended = self.endings.iter().copied().map(u64::from).sum();
        self.supports.iter().map(|support| u64::from(support.1)).sum::<u64>().max(ended)
    }

    /// The fraction of the cases that take only transitions with at least this count, if their paths were counted.
    pub fn fraction_at_least(&self, count: u32) -> Option<f64> {
        let retained =
            self.supports.iter().take_while(|support| support.0 >= count).map(|support| u64::from(support.1));
        (!self.supports.is_empty()).then(|| retained.sum::<u64>() as f64 / self.cases().max(1) as f64)
    }

    /// Returns each least count along a path, with its number of cases, highest first.
    pub fn supports(&self) -> &[(u32, u32)] {
        &self.supports
    }

    /// Returns up to 64 of the most frequent transitions, each as its index in the rows of counts and a bit mask. Bit `i`
    /// is set if some case takes the `i`th of them earlier. It is empty unless some symbol has several characters.
    pub fn predecessors(&self) -> &[(u32, u64)] {
        &self.predecessors
    }

    /// Returns these counts with the first 64 of [`predecessors`](Self::predecessors).
    #[must_use]
    pub fn with_predecessors(mut self, mut predecessors: Vec<(u32, u64)>) -> Self {
        predecessors.truncate(MAX_RANKED_EDGES);
        self.predecessors = predecessors;
        self
    }

    /// Returns true if it is known that no case takes `later` after it has taken `earlier`.
    pub fn never_follows(&self, later: Edge, earlier: Edge) -> bool {
        let find_rank = |edge: Edge| {
            let index = edge.source.index() * self.symbols + edge.symbol.index();
            self.predecessors.iter().position(|entry| entry.0 as usize == index)
        };
        find_rank(later)
            .zip(find_rank(earlier))
            .is_some_and(|(later, earlier)| self.predecessors[later].1 >> earlier & 1 == 0)
    }

    /// Whether these can be the counts of `model`.
    pub fn fit(&self, model: &Model) -> bool {
        (self.endings.len(), self.symbols) == (model.state_count(), model.alphabet().len())
    }
}

impl From<&Frequencies> for Counts {
    fn from(table: &Frequencies) -> Self {
        let symbols = table.alphabet().len();
        Counts {
            symbols,
            edges: table.states().flat_map(|state| table.outcomes(state).into_iter().take(symbols)).collect(),
            endings: table.states().map(|state| table.endings(state)).collect(),
            supports: Vec::new(),
            predecessors: Vec::new(),
        }
    }
}

impl AnySample {
    /// Counts every row, whatever its label, against the minimal form of `model`. Symbols are matched by name. A case
    /// is counted up to a symbol that the model lacks, or up to what it does not know.
    pub fn counts(&self, model: &Model) -> Counts {
        count_visits(self.words(), &model.minimize())
    }
}

impl Learned<Model> {
    /// The same, with the [counts](AnySample::counts) of the sample that it was learned from in its report. A
    /// stochastic model or a detector has its own already.
    #[must_use]
    pub fn counted(mut self, sample: &AnySample) -> Self {
        self.report.visit_counts =
            self.model.check_is_machine().is_ok().then(|| count_visits(sample.words(), &self.model).into());
        self
    }
}

fn count_visits(sample: &Sample, model: &Model) -> Counts {
    let (table, states, symbols) = (model.machine().table(), model.state_count(), model.alphabet().len());
    let symbol_map: Vec<_> = sample.alphabet().names().iter().map(|name| model.alphabet().symbol(name)).collect();
    // A case that has left the model is in one more state, and takes one more transition.
    let (outside, no_edge) = (states, states * symbols);
    let step = |state: usize, symbol: Symbol| match symbol_map[symbol.index()].filter(|_| state != outside) {
        Some(symbol) => {
            (table.next(StateId::new(state), symbol).index().min(outside), state * symbols + symbol.index())
        }
        None => (outside, no_edge),
    };
    let (mut edges, mut endings) = (vec![0u32; no_edge + 2], vec![0u32; states + 1]);

    // These passes have no branch that depends on the words, since they would be much of a quick learner's time.
    let prefixes = &sample.prefixes;
    let height = prefixes.iter().map(|prefix| prefix.depth as usize + 2).max().unwrap_or(2);
    let (mut edge_of_node, mut by_node) = (vec![0u32; prefixes.len()], vec![0u32; prefixes.len()]);
    let mut by_depth = vec![0u32; height];
    for ((prefix, edge), state) in prefixes.iter().zip(&mut edge_of_node).zip(&mut by_node).skip(1) {
        let (next, taken) = step(by_depth[prefix.depth as usize - 1] as usize, prefix.symbol);
        (by_depth[prefix.depth as usize], *state, *edge) = (next as u32, next as u32, taken as u32);
    }
    sample.endings.iter().for_each(|ending| endings[by_node[ending.node as usize] as usize] += ending.count);

    // Going backwards, the cases gathered one level down are below the next node met at this level.
    by_node.fill(0);
    by_depth.fill(0);
    sample.endings.iter().for_each(|ending| by_node[ending.node as usize] = ending.count);
    for ((prefix, &edge), &ended) in prefixes.iter().zip(&edge_of_node).zip(&by_node).skip(1).rev() {
        let below = ended + std::mem::take(&mut by_depth[prefix.depth as usize + 1]);
        by_depth[prefix.depth as usize] += below;
        edges[edge as usize] += below;
    }
    let path = |minority: &Example| {
        let steps = minority.word.iter().scan(0, |state, &symbol| {
            let taken = step(*state, symbol);
            *state = taken.0;
            Some(taken)
        });
        Vec::from_iter(steps)
    };
    for minority in &sample.minority_examples {
        let path = path(minority);
        path.iter().for_each(|&(_, edge)| edges[edge] += minority.count);
        endings[path.last().map_or(0, |last| last.0)] += minority.count;
    }

    // Only the drawing of a log uses the predecessors.
    let mut predecessors = Vec::new();
    if model.alphabet().names().iter().any(|name| name.chars().nth(1).is_some()) {
        let tree_steps =
            prefixes.iter().zip(&edge_of_node).skip(1).map(|(prefix, &edge)| (prefix.depth as usize, edge as usize));
        let minority_steps =
            sample.minority_examples.iter().flat_map(|it| (1..).zip(path(it).into_iter().map(|step| step.1)));
        predecessors = find_predecessors(&edges[..no_edge], tree_steps.chain(minority_steps));
    }

    // Cases are gathered by their least used edge, which avoids a map in the loop. The empty word has one of its own.
    let start = no_edge + 1;
    (edges[no_edge], edges[start]) = (0, endings.iter().sum());
    (edge_of_node[0], by_depth[0]) = (start as u32, start as u32);
    for (prefix, edge) in prefixes.iter().zip(&mut edge_of_node).skip(1) {
        let before = by_depth[prefix.depth as usize - 1];
        *edge = std::hint::select_unpredictable(edges[*edge as usize] < edges[before as usize], *edge, before);
        by_depth[prefix.depth as usize] = *edge;
    }
    let mut cases_by_edge = vec![0u32; edges.len()];
    sample.endings.iter().for_each(|ending| cases_by_edge[edge_of_node[ending.node as usize] as usize] += ending.count);
    for minority in &sample.minority_examples {
        let taken = path(minority).into_iter().map(|step| step.1).chain([start]);
        cases_by_edge[taken.min_by_key(|&edge| edges[edge]).unwrap_or(start)] += minority.count;
    }
    let mut supports = BTreeMap::new();
    for (&count, cases) in edges.iter().zip(cases_by_edge).filter(|(_, cases)| *cases > 0) {
        *supports.entry(count).or_default() += cases;
    }
    edges.truncate(no_edge);
    endings.truncate(states);
    Counts { symbols, edges, endings, supports: supports.into_iter().rev().collect(), predecessors }
}

/// Computes [`Counts::predecessors`] from the `counts` of all edges, and the depth and the edge of each of the `steps` of
/// some prefix trees, in preorder.
fn find_predecessors(counts: &[u32], steps: impl Iterator<Item = (usize, usize)>) -> Vec<(u32, u64)> {
    let mut ranked =
        Vec::from_iter((0..counts.len() as u32).filter(|&edge| counts[edge as usize] > 0).map(|edge| (edge, 0)));
    ranked.sort_by_key(|&(edge, _)| std::cmp::Reverse(counts[edge as usize]));
    ranked.truncate(MAX_RANKED_EDGES);
    let mut ranks = vec![None; counts.len() + 1];
    (0u8..).zip(&ranked).for_each(|(rank, &(edge, _))| ranks[edge as usize] = Some(rank));
    let mut masks_by_depth = vec![0u64];
    for (depth, edge) in steps {
        masks_by_depth.truncate(depth);
        let mut mask = masks_by_depth[depth - 1];
        if let Some(rank) = ranks[edge] {
            ranked[usize::from(rank)].1 |= mask;
            mask |= 1 << rank;
        }
        masks_by_depth.push(mask);
    }
    ranked
}
