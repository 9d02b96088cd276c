//! The primitive steps of random walks on a hypothesis.

use rand::RngExt;

use super::analysis::{Analysis, EdgeGroup};
use super::coverage::Coverage;
use super::priorities::{Fault, Priorities, TEST_STEPS, WeightedIndex, power};
use super::subject::Subject;
use super::suffix_queue::SuffixQueue;
use dfalearn_core::automaton::{Edge, Kind};
use dfalearn_core::rng::Rng;
use dfalearn_core::{StateId, Symbol, Word};

/// A run of this length is not continued. The longer it is, the more a fault in it costs to locate.
const MAX_RUN_LENGTH: usize = 50;

/// The number of edges sampled for the start of a test, of which the best is taken.
const START_SAMPLES: usize = 13;

/// The maximum number of consecutive self-loops.
const MAX_LOOPS: usize = 6;

pub(super) struct Walker<'a, K: Kind> {
    pub(super) analysis: &'a Analysis<'a, K>,
    pub(super) priorities: Priorities,
    pub(super) coverage: Coverage,
    pub(super) suffix_queue: Option<SuffixQueue>,
    pub(super) faults: &'a [Fault],
    pub(super) rng: &'a mut Rng,
    /// The run so far, the edges that it took, and where it is.
    pub(super) word: Word,
    edges: Vec<usize>,
    pub(super) state: StateId,
    /// How much of the run is counted in `coverage`.
    counted: usize,
}

impl<'a, K: Kind> Walker<'a, K> {
    pub(super) fn new(
        analysis: &'a Analysis<'a, K>,
        subject: &dyn Subject,
        faults: &'a [Fault],
        rng: &'a mut Rng,
    ) -> Self {
        let steps = if K::ON_EDGES { subject.cost() } else { 0 };
        let mut coverage = Coverage::new(analysis.state_count() * analysis.symbol_count(), steps);
        subject.count_past_runs(&mut coverage);
        let (priorities, (word, edges)) = (Priorities::new(analysis, faults), Default::default());
        Walker {
            analysis,
            priorities,
            coverage,
            suffix_queue: None,
            faults,
            rng,
            word,
            edges,
            state: StateId::INITIAL,
            counted: 0,
        }
    }

    pub(super) fn choose<'t, T>(&mut self, items: &'t [T]) -> &'t T {
        &items[self.rng.random_range(0..items.len())]
    }

    pub(super) fn one_in(&mut self, count: u32) -> bool {
        self.rng.random_ratio(1, count)
    }

    pub(super) fn push(&mut self, symbol: Symbol) {
        self.edges.push(self.analysis.slot(self.state, symbol));
        self.word.push(symbol);
        self.state = self.analysis.next(self.state, symbol);
    }

    pub(super) fn extend(&mut self, word: &[Symbol]) {
        word.iter().for_each(|&symbol| self.push(symbol));
    }

    /// Makes `history` the run so far.
    pub(super) fn resume(&mut self, history: &[Symbol]) {
        if self.word[..] != *history {
            self.word.clear();
            self.edges.clear();
            self.state = StateId::INITIAL;
            self.extend(history);
            self.counted = history.len();
        }
    }

    /// Counts the new steps of the run as covered.
    pub(super) fn record_coverage(&mut self) {
        for index in std::mem::replace(&mut self.counted, self.edges.len())..self.edges.len() {
            self.coverage.add(self.edges[index], self.edges[..index].iter().rev().copied());
        }
    }

    pub(super) fn is_live(&self) -> bool {
        self.analysis.is_live(self.state)
    }

    pub(super) fn sample_any_symbol(&mut self) -> Symbol {
        Symbol::new(self.rng.random_range(0..self.analysis.symbol_count()))
    }

    /// Returns the distance from the current state to `destination`, unless a reset is cheaper.
    fn distance_without_reset(&self, destination: StateId) -> Option<usize> {
        let can_continue = (1..MAX_RUN_LENGTH).contains(&self.word.len()) && self.analysis.has_all_paths();
        can_continue
            .then(|| self.analysis.distance(self.state, destination))?
            .filter(|&steps| steps <= self.analysis.depth(destination))
    }

    /// Takes a shortest path to `destination`, sometimes with another input that has the same target.
    pub(super) fn go_to(&mut self, destination: StateId) {
        let analysis = self.analysis;
        for mut symbol in analysis.paths_from(self.state).word(destination).iter().copied() {
            if self.one_in(3) {
                let target = analysis.next(self.state, symbol);
                let groups = analysis.groups_of(self.state).iter().filter(|group| group.target == target);
                symbol = **self.choose(&groups.flat_map(|group| &group.symbols).collect::<Vec<_>>());
            }
            self.push(symbol);
        }
    }

    /// Appends some of the inputs on which the current state loops, in random order.
    pub(super) fn push_loops(&mut self) {
        let (analysis, state) = (self.analysis, self.state);
        let loops = analysis.groups_of(state).iter().filter(|group| group.target == state);
        let mut symbols: Vec<_> = loops.flat_map(|group| &group.symbols).collect();
        for _ in 0..self.rng.random_range(1..=MAX_LOOPS).min(symbols.len()) {
            let index = self.rng.random_range(0..symbols.len());
            self.push(*symbols.swap_remove(index));
        }
    }

    /// Takes `edge`, from here or after a reset.
    pub(super) fn take_edge(&mut self, edge: Edge) {
        if self.distance_without_reset(edge.source).is_none() {
            self.resume(&[]);
        }
        self.go_to(edge.source);
        self.push(edge.symbol);
    }

    /// Samples a few edges, and takes the one with the least coverage relative to its priority and cost.
    pub(super) fn take_start_edge(&mut self, is_eligible: impl Fn(&EdgeGroup) -> bool) -> Edge {
        let analysis = self.analysis;
        let sample = |number| {
            let index = match number < 2 && self.distance_without_reset(self.state).is_some() {
                true => self.rng.random_range(analysis.group_range(self.state)),
                false => self.priorities.starts.sample(self.rng),
            };
            let group @ &EdgeGroup { source, .. } = &analysis.groups[index];
            let symbol = *self.choose(&group.symbols);
            let cost = self.distance_without_reset(source).unwrap_or(1 + analysis.depth(source)) + TEST_STEPS;
            let evidence = 1.0 + self.coverage.continuations(analysis.slot(source, symbol));
            let score = evidence * cost as f32 / self.priorities.of_edge(index, symbol);
            // The bits of positive numbers are in their order.
            (!is_eligible(group), score.to_bits(), Edge { source, symbol })
        };
        let (.., edge) = (0..START_SAMPLES).map(sample).min().expect("there was a draw");
        self.take_edge(edge);
        edge
    }

    /// Samples an input, preferring live targets from `state`. Equivalent inputs have less weight than their number.
    pub(super) fn sample_live_symbol(&mut self, state: StateId) -> Symbol {
        let (analysis, groups) = (self.analysis, self.analysis.groups_of(state));
        let weight =
            |to: &EdgeGroup| power(to.symbols.len(), 0.65) * if analysis.is_live(to.target) { 1.0 } else { 0.02 };
        let group = &groups[WeightedIndex::new(groups.iter().map(weight)).sample(self.rng)];
        *self.choose(&group.symbols)
    }

    /// Of two live inputs, the one that has followed the last edge less often.
    pub(super) fn sample_uncovered_symbol(&mut self) -> Symbol {
        let [first, second] = [(); 2].map(|()| self.sample_live_symbol(self.state));
        let count =
            |symbol| Some(self.coverage.count(*self.edges.last()?, self.analysis.slot(self.state, symbol), true));
        if count(second) < count(first) { second } else { first }
    }

    /// Returns the discriminating input that forms the most new pairs with the last `window` edges. The score of an
    /// input that leads to a sink is multiplied by `sink_factor`.
    pub(super) fn sample_novel_symbol(&mut self, window: usize, sink_factor: f32) -> Symbol {
        let (analysis, mut best) = (self.analysis, (0.0, Symbol::new(0)));
        for group in analysis.groups_of(self.state) {
            let weight =
                power(group.symbols.len(), -0.65) * if analysis.is_live(group.target) { 1.0 } else { sink_factor };
            for _ in 0..group.symbols.len().min(4) {
                let symbol = *self.choose(&group.symbols);
                let (slot, jitter) = (analysis.slot(self.state, symbol), self.rng.random_range(1.0..1.4f32));
                let counts = self.edges.iter().rev().take(window).map(|&e| self.coverage.count(e, slot, window == 1));
                let novelty: f32 = counts.map(|count| 1.0 / (1 + u32::from(count)).pow(2) as f32).sum();
                let score = self.priorities.discrimination[symbol.index()] * weight * novelty * jitter;
                if score >= best.0 {
                    best = (score, symbol);
                }
            }
        }
        best.1
    }

    /// An earlier fault, which is one of the last few half of the time.
    pub(super) fn sample_fault(&mut self) -> Option<&'a Fault> {
        let count = self.faults.len();
        let first = if self.one_in(2) { count.saturating_sub(4) } else { 0 };
        (count > 0).then(|| self.choose(&self.faults[first..]))
    }

    /// An edge with a rare output that `state` can reach.
    pub(super) fn sample_rare_edge(&mut self, state: StateId) -> Edge {
        let (analysis, paths) = (self.analysis, self.analysis.paths_from(state));
        let mut samples = (0..20).map(|_| &analysis.groups[self.priorities.rare_outputs.sample(self.rng)]);
        match samples.find(|group| paths.reaches(group.source)) {
            Some(group) => Edge { source: group.source, symbol: *self.choose(&group.symbols) },
            None => Edge { source: state, symbol: self.sample_live_symbol(state) },
        }
    }
}
