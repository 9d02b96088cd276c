//! Description lengths: the bits of a model, and the bits of the sample that it explains.
//!
//! Each distinct word counts once, so repeating a row never makes a model look better.

use crate::log2::{log2_choose, sequence_bits};
use dfalearn_core::automaton::Table;
use dfalearn_core::{Dfa, Result, Sample, StateId, Symbol};

/// A compressing model with a smaller fraction of uncertain edges is assumed to have no wrong merge.
const MAX_UNCERTAIN_FRACTION: f64 = 0.1;

/// Below this ratio, the fraction of uncertain edges in a model with errors falls in proportion.
const ERROR_MASKING_RATIO: f64 = 0.1;

/// Words with each label: negative, then positive.
type ByLabel = [u32; 2];

/// The description length of a model, under one encoding of the sample.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct DescriptionLength {
    pub(crate) model_bits: f64,
    /// The reduction in the description length of the sample, given the model.
    pub(crate) explained_bits: f64,
    /// The number of edges that words take.
    edges: usize,
    /// The number of those whose targets may be wrong, mostly because few words take them.
    pub(crate) uncertain_edges: usize,
    /// Whether it contradicts a label.
    pub(crate) has_errors: bool,
}

impl DescriptionLength {
    pub(crate) fn savings(&self) -> f64 {
        self.explained_bits - self.model_bits
    }

    pub(crate) fn has_few_uncertain_edges(&self) -> bool {
        (self.uncertain_edges as f64) < MAX_UNCERTAIN_FRACTION * self.edges as f64
    }

    /// Below 1, the model compresses the sample.
    pub(crate) fn ratio(&self) -> f64 {
        self.model_bits / self.explained_bits.max(f64::MIN_POSITIVE)
    }
}

/// Returns the description length of the labels of `sample` with no model.
pub(crate) fn compute_label_bits(sample: &Sample) -> f64 {
    log2_choose(sample.len() as u32, sample.distinct(true) as u32)
}

/// A DFA with its description lengths on a sample.
#[derive(Clone)]
pub(crate) struct ScoredDfa {
    pub(crate) model: Dfa,
    pub(crate) usage: Usage,
    pub(crate) labels: DescriptionLength,
    /// For a model that was learned from traces.
    pub(crate) traces: Option<DescriptionLength>,
}

impl ScoredDfa {
    pub(crate) fn from_labels(model: Dfa, sample: &Sample) -> Self {
        let usage = Usage::new(sample, &model);
        ScoredDfa { labels: usage.describe_labels(sample, &model), traces: None, usage, model }
    }

    pub(crate) fn from_traces(model: Dfa, sample: &Sample) -> Self {
        let scored = Self::from_labels(model, sample);
        ScoredDfa { traces: Some(scored.usage.describe_traces(sample, &scored.model)), ..scored }
    }

    /// Scores the model of a pattern that takes `model_bits`, and `bits_per_word` for each of `words` positive words.
    /// The baseline is estimated from `subsample`, which avoids a pass over a large sample.
    pub(crate) fn from_pattern(
        model: Dfa,
        subsample: &Sample,
        words: usize,
        model_bits: f64,
        bits_per_word: f64,
    ) -> Self {
        let scored = Self::from_labels(model, subsample);
        let explained_bits =
            words as f64 * (scored.usage.compute_baseline_bits(subsample) / subsample.len() as f64 - bits_per_word);
        ScoredDfa { traces: Some(DescriptionLength { model_bits, explained_bits, ..scored.labels }), ..scored }
    }

    /// Returns the description length under the encoding that the model was learned with.
    pub(crate) fn description(&self) -> DescriptionLength {
        self.traces.unwrap_or(self.labels)
    }

    /// For a model of traces, returns an upper bound on the fraction of them that take an edge that no other takes.
    pub(crate) fn singleton_fraction(&self) -> f64 {
        let Usage { edges, ends, .. } = &self.usage;
        let singletons = self.traces.map_or(0, |_| edges.iter().chain(ends).filter(|words| words[1] == 1).count());
        singletons as f64 / f64::from(ends.iter().map(|ends| ends[1]).sum::<u32>().max(1))
    }
}

/// The state at a node of the prefix tree, given [`Usage::edge_of_node`].
#[inline]
pub(crate) fn get_node_state(model: &Dfa, edge_of_node: &[u32], node: u32) -> StateId {
    if node == 0 { StateId::INITIAL } else { model.table().targets()[edge_of_node[node as usize] as usize] }
}

/// The edge and state counts of a sample in a model whose first symbols are the sample's.
#[derive(Clone)]
pub(crate) struct Usage {
    /// For each edge, the number of times that it is taken, and the number of words that take it.
    edges: Vec<ByLabel>,
    pub(crate) words: Vec<ByLabel>,
    pub(crate) ends: Vec<ByLabel>,
    /// The edge that leads to each node of the prefix tree but the root.
    pub(crate) edge_of_node: Vec<u32>,
    /// The maximum number of nodes on a path of that tree.
    pub(crate) height: usize,
}

impl Usage {
    /// Its loops have no branch that depends on the words: on a large sample, it is much of a quick learner's time.
    pub(crate) fn new(sample: &Sample, model: &Dfa) -> Self {
        const FIRST_USE: u8 = 4;
        let (symbols, prefixes) = (model.alphabet().len(), sample.prefixes());
        let height = prefixes.iter().map(|prefix| prefix.depth as usize + 1).max().unwrap_or(1);
        // For each node: a bit for each label that ends there, and one if its path has not taken its edge before.
        let (mut edge_of_node, mut marks) = (vec![0u32; prefixes.len()], vec![0u8; prefixes.len()]);
        let mut path = vec![(StateId::INITIAL, u32::MAX); height];
        let mut first_depth = vec![0u32; model.state_count() * symbols];
        for ((prefix, edge), mark) in prefixes.iter().zip(&mut edge_of_node).zip(&mut marks).skip(1) {
            let source = path[prefix.depth as usize - 1].0;
            *edge = (source.index() * symbols + prefix.symbol.index()) as u32;
            let first = &mut first_depth[*edge as usize];
            let is_repeat = (*first < prefix.depth) & (path[*first as usize].1 == *edge);
            (*first, *mark) = std::hint::select_unpredictable(is_repeat, (*first, 0), (prefix.depth, FIRST_USE));
            path[prefix.depth as usize] = (model.table().next(source, prefix.symbol), *edge);
        }
        let mut ends = vec![[0; 2]; model.state_count()];
        for ending in sample.endings() {
            marks[ending.node as usize] |= 1 << u8::from(ending.label);
            ends[get_node_state(model, &edge_of_node, ending.node).index()][usize::from(ending.label)] += 1;
        }
        // In reverse preorder, the counts accumulated one level down belong to the next node at this level.
        let mut subtree_counts = vec![[0u32; 2]; height + 1];
        let [mut edges, mut words] = [(); 2].map(|()| vec![[0u32; 2]; first_depth.len()]);
        for ((prefix, &edge), &mark) in prefixes.iter().zip(&edge_of_node).zip(&marks).skip(1).rev() {
            let (depth, edge) = (prefix.depth as usize, edge as usize);
            let child_counts = std::mem::take(&mut subtree_counts[depth + 1]);
            for label in 0..2 {
                let below = child_counts[label] + u32::from(mark >> label & 1);
                subtree_counts[depth][label] += below;
                edges[edge][label] += below;
                words[edge][label] += below * u32::from(mark / FIRST_USE);
            }
        }
        Usage { edges, words, ends, edge_of_node, height }
    }

    fn row(&self, state: StateId) -> &[ByLabel] {
        let symbols = self.edges.len() / self.ends.len();
        &self.edges[state.index() * symbols..][..symbols]
    }

    /// Returns the description length of `model` as an encoding of the labels, given the words.
    fn describe_labels(&self, sample: &Sample, model: &Dfa) -> DescriptionLength {
        let wrong = |state: StateId| self.ends[state.index()][usize::from(!model.is_accepting(state))];
        let errors = model.table().states().map(wrong).sum();
        let error_bits = if errors == 0 { 0.0 } else { log2_choose(sample.len() as u32, errors) };
        let mut description = self.describe_graph(model, |words| words[0] + words[1]);
        description.model_bits += model.state_count() as f64;
        description.explained_bits = (compute_label_bits(sample) - error_bits).max(0.0);
        description.has_errors = errors > 0;
        if errors > 0 {
            // Unless the ratio is small, the errors can mask a wrong edge, however many words take it.
            let masked_edges = (description.ratio() / ERROR_MASKING_RATIO).min(1.0) * description.edges as f64;
            description.uncertain_edges = description.uncertain_edges.max(masked_edges as usize);
        }
        description
    }

    /// Returns the description length of `model` as an encoding of the positive words.
    fn describe_traces(&self, sample: &Sample, model: &Dfa) -> DescriptionLength {
        let mut description = self.describe_graph(model, |words| words[1]);
        let symbols = model.alphabet().len();
        let mut choice_bits = [(0.5, 0.0), (8.0, 0.0)];
        for state in model.table().states() {
            let row = self.row(state).iter().map(|words| words[1]);
            let degree = row.clone().filter(|&count| count > 0).count() as u32;
            description.model_bits += 1.0 + f64::from(degree + 1).log2() + log2_choose(symbols as u32, degree);
            let choices = row.chain([self.ends[state.index()][1]]).filter(|&count| count > 0);
            for (weight, bits) in &mut choice_bits {
                *bits += sequence_bits(choices.clone(), choices.clone().count(), *weight);
            }
        }
        description.explained_bits = self.compute_baseline_bits(sample) - choice_bits[0].1.min(choice_bits[1].1);
        description
    }

    /// Returns the description length of the positive words with no model.
    pub(crate) fn compute_baseline_bits(&self, sample: &Sample) -> f64 {
        let mut by_symbol = vec![0; sample.alphabet().len()];
        for state in (0..self.ends.len()).map(StateId::new) {
            by_symbol.iter_mut().zip(self.row(state)).for_each(|(total, words)| *total += words[1]);
        }
        sequence_bits(by_symbol.iter().copied(), by_symbol.len(), 0.5) + Self::compute_length_bits(sample)
    }

    /// Returns `model` with every unused edge redirected to the initial state, which removes the dead state.
    pub(crate) fn redirect_unused_edges(&self, model: &Dfa) -> Result<Dfa> {
        let target = |state, symbol: usize| match self.row(StateId::new(state))[symbol] {
            [0, 0] => 0,
            _ => model.table().next(StateId::new(state), Symbol::new(symbol)).index(),
        };
        let table = Table::from_fn(model.state_count(), model.alphabet().len(), target)?;
        Ok(Dfa::new(model.alphabet().clone(), table, model.accepting().to_vec())?.minimize())
    }

    /// The bits for the lengths of the positive words: from a table of lengths, or as a geometric series.
    fn compute_length_bits(sample: &Sample) -> f64 {
        let mut by_length = Vec::new();
        for ending in sample.endings().iter().filter(|ending| ending.label) {
            let length = sample.prefixes()[ending.node as usize].depth as usize;
            by_length.resize(by_length.len().max(length + 1), 0);
            by_length[length] += 1;
        }
        let steps = (0..).zip(&by_length).map(|(length, &words)| length * words).sum();
        let geometric = sequence_bits([steps, by_length.iter().sum()].into_iter(), 2, 0.5);
        geometric.min(sequence_bits(by_length.iter().copied(), by_length.len(), 0.5))
    }

    /// Returns the description length of the graph of the edges whose `visit_counts` are positive.
    fn describe_graph(&self, model: &Dfa, visit_counts: impl Fn(ByLabel) -> u32) -> DescriptionLength {
        let min_visits = 2 * model.state_count().ilog2() + 2;
        let code = GraphCode::new(model.table(), |edge| visit_counts(self.edges[edge]) > 0);
        let uncertain_edges =
            self.edges.iter().filter(|&&words| (1..min_visits).contains(&visit_counts(words))).count();
        DescriptionLength { model_bits: code.bits(), edges: code.edges.len(), uncertain_edges, ..Default::default() }
    }
}

/// Writes the target of each edge in use: a state not named yet, one that the same row has named, or any other.
/// Rows repeat themselves where symbols act alike or lead to a dead state.
pub(crate) struct GraphCode {
    /// Each edge, with the bits that name its target unless that is new.
    edges: Vec<(usize, Option<f64>)>,
    named_states: u32,
}

impl GraphCode {
    /// For a table whose states are numbered as they are reached. Edges are numbered row by row.
    pub(crate) fn new(table: &Table, is_used: impl Fn(usize) -> bool) -> Self {
        let mut named = vec![false; table.state_count()];
        named[0] = true;
        let (mut named_states, mut in_row) = (1, vec![0u32; named.len()]);
        // For each edge: the earlier ones in its row, those of them with its target, and the states named so far.
        let mut steps: Vec<(usize, Option<[u32; 3]>)> = Vec::new();
        for state in table.states() {
            let row = table.row(state);
            let used = (state.index() * row.len()..).zip(row).filter(|(edge, _)| is_used(*edge));
            for (index, (edge, target)) in (0..).zip(used.clone()) {
                let is_old = std::mem::replace(&mut named[target.index()], true);
                steps.push((edge, is_old.then_some([index, in_row[target.index()], named_states])));
                named_states += u32::from(!is_old);
                in_row[target.index()] += 1;
            }
            used.for_each(|(_, target)| in_row[target.index()] = 0);
        }
        // `novelty` is the concentration of the prior: the larger it is, the less a row is expected to repeat a target.
        let bits = |novelty: f64, step: [u32; 3]| {
            let [index, repeats, named] = step.map(f64::from);
            -((repeats + novelty / named) / (index + novelty)).log2()
        };
        let total = |novelty| steps.iter().filter_map(|step| step.1).map(|step| bits(novelty, step)).sum::<f64>();
        let totals = [1.0, 8.0, 1e9].map(|novelty| (total(novelty), novelty));
        let novelty = totals.into_iter().min_by(|left, right| left.0.total_cmp(&right.0)).map_or(1.0, |best| best.1);
        let edges = steps.into_iter().map(|(edge, step)| (edge, step.map(|step| bits(novelty, step)))).collect();
        GraphCode { edges, named_states }
    }

    /// Returns the number of edges to states already named, and the number to new states.
    fn count_edge_kinds(&self) -> [u32; 2] {
        [self.edges.len() as u32 + 1 - self.named_states, self.named_states - 1]
    }

    pub(crate) fn bits(&self) -> f64 {
        let targets: f64 = self.edges.iter().filter_map(|edge| edge.1).sum();
        targets + sequence_bits(self.count_edge_kinds().into_iter(), 2, 0.5) + 2.0 * f64::from(self.named_states).log2()
    }

    /// Returns each edge with its cost in bits. An edge to a new state includes the cost of that state's output.
    pub(crate) fn iterate_edge_bits(&self) -> impl Iterator<Item = (usize, f64)> {
        let [old, new] =
            self.count_edge_kinds().map(|edges| ((self.edges.len() as f64 + 1.0) / (f64::from(edges) + 0.5)).log2());
        self.edges.iter().map(move |&(edge, target)| (edge, target.map_or(new + 1.0, |target| old + target)))
    }
}
