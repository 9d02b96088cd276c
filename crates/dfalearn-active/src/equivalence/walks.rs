//! Random walks, which take an edge with little coverage, continue by one strategy, and identify the end state.

use rand::RngExt;

use super::coverage::WINDOW;
use super::suffix_queue::SuffixQueue;
use super::walker::Walker;
use dfalearn_core::automaton::{Edge, Kind};
use dfalearn_core::{StateId, Symbol, Word};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Walk {
    /// Every input after each edge that is unlike the others, for a new state that differs at once.
    UnseenInput,
    /// Every input and every distinguishing suffix after every edge, cheapest first, so that no short fault is missed.
    UnseenSuffix,
    /// The inputs that have least often come next.
    NextInputs,
    /// The inputs that have least often come within a few steps, for a flag that is set early and read late.
    NewPairs,
    /// A walk of this mean length that avoids sinks, for hidden variables.
    Live(u32),
    /// The suffix of an earlier counterexample after another edge, since faults are correlated.
    EarlierSuffix,
    /// A shortest path to where an earlier fault showed.
    EarlierEnding,
    /// An earlier counterexample with one or two edits.
    EditedCounterexample,
    /// Shortest paths to edges with rare outputs.
    RareOutputs,
    /// A path to one such edge, with a few random steps inserted.
    PerturbedPath,
    /// A path to one such edge with many loops on the way, which tests at once whether any of them sets a flag.
    Loops,
    /// One or two inputs, repeated, for counters.
    Repeats,
    /// What would follow had the edge been ignored, or been a reset, for false sinks.
    IgnoredStep,
    /// Uniformly random inputs, for faults that the other strategies are biased against.
    Uniform,
}

impl<K: Kind> Walker<'_, K> {
    /// Returns the next test, unless `walk` has none. It extends `history` if that is cheaper than a reset.
    pub(super) fn generate_test(&mut self, walk: Walk, history: &[Symbol]) -> Option<&[Symbol]> {
        let analysis = self.analysis;
        self.resume(history);
        match walk {
            Walk::UnseenInput => self.walk_unseen_input()?,
            Walk::UnseenSuffix => self.walk_unseen_suffix()?,
            Walk::EditedCounterexample => self.walk_edited_counterexample()?,
            Walk::EarlierEnding | Walk::RareOutputs | Walk::PerturbedPath | Walk::Loops | Walk::IgnoredStep
                if !analysis.has_all_paths() =>
            {
                return None;
            }
            Walk::EarlierSuffix | Walk::EarlierEnding if self.faults.is_empty() => return None,
            _ => {
                let edge = self.take_start_edge(|group| match walk {
                    Walk::IgnoredStep => group.target != group.source,
                    Walk::NextInputs | Walk::Uniform | Walk::EarlierSuffix | Walk::Repeats => true,
                    _ => analysis.is_live(group.target),
                });
                self.continue_walk(walk, edge)?;
            }
        }
        self.push_identifier();
        self.record_coverage();
        Some(&self.word)
    }

    /// Ends with a word that distinguishes the state from others.
    fn push_identifier(&mut self) {
        let analysis = self.analysis;
        if !K::ON_EDGES && self.one_in(2) {
            self.extend(&analysis.completion(self.state));
        } else if K::ON_EDGES && self.is_live() && self.one_in(3) {
            let symbol = self.sample_novel_symbol(1, 0.5);
            self.push(symbol);
        } else if !K::ON_EDGES && !self.is_live() {
            // Any completion distinguishes a state from the dead one, and finding few that serve for all takes long.
            let other = StateId::new(self.rng.random_range(0..analysis.state_count()));
            self.extend(&analysis.completion(other));
        } else if (self.is_live() || self.one_in(2)) && !analysis.identifiers(self.state).is_empty() {
            let suffix = self.choose(analysis.identifiers(self.state));
            self.extend(suffix);
        }
    }

    /// Takes steps until the run is in a sink, or on average `mean` of them.
    fn walk_randomly(&mut self, mean: u32, mut step: impl FnMut(&mut Self) -> Symbol) {
        loop {
            let symbol = step(self);
            self.push(symbol);
            if !self.is_live() || self.one_in(mean) {
                return;
            }
        }
    }

    fn continue_walk(&mut self, walk: Walk, edge: Edge) -> Option<()> {
        match walk {
            Walk::NextInputs => self.walk_randomly(3, |walker| walker.sample_novel_symbol(1, 0.6)),
            Walk::NewPairs => self.walk_randomly(10, |walker| walker.sample_novel_symbol(WINDOW, 0.1)),
            Walk::Live(mean) => self.walk_randomly(mean, Self::sample_uncovered_symbol),
            Walk::EarlierSuffix => {
                let fault = self.sample_fault()?;
                let length = if self.one_in(2) { fault.suffix_length } else { self.rng.random_range(1..=3) };
                self.extend(&fault.word[fault.word.len().saturating_sub(length)..]);
            }
            Walk::EarlierEnding => {
                let (analysis, state) = (self.analysis, self.state);
                let mut samples = (0..4).filter_map(|_| {
                    let fault = self.sample_fault()?;
                    let cut = fault.word.len().saturating_sub(self.rng.random_range(1..=2));
                    Some((fault.states[cut], &fault.word[cut..]))
                });
                if let Some((destination, ending)) =
                    samples.find(|&(destination, _)| analysis.paths_from(state).reaches(destination))
                {
                    self.go_to(destination);
                    self.extend(ending);
                }
            }
            Walk::RareOutputs => self.walk_randomly(2, |walker| {
                let destination = walker.sample_rare_edge(walker.state);
                walker.extend(&walker.analysis.paths_from(walker.state).word(destination.source));
                destination.symbol
            }),
            Walk::PerturbedPath => self.walk_perturbed_path(),
            Walk::Loops => self.walk_loops(),
            Walk::Repeats => self.walk_repeats(edge),
            Walk::IgnoredStep => self.walk_ignored_step(edge),
            Walk::Uniform => loop {
                let symbol = self.sample_any_symbol();
                self.push(symbol);
                if self.one_in(4) {
                    break;
                }
            },
            Walk::UnseenInput | Walk::UnseenSuffix | Walk::EditedCounterexample => {}
        }
        Some(())
    }

    fn walk_unseen_input(&mut self) -> Option<()> {
        let (analysis, symbols) = (self.analysis, self.analysis.symbol_count());
        let (edge, next) = (0..20).find_map(|_| {
            let group = &analysis.groups[self.priorities.rare_effects.sample(self.rng)];
            let (symbol, first) = (*self.choose(&group.symbols), self.sample_any_symbol().index());
            let count = |next| {
                self.coverage.count(analysis.slot(group.source, symbol), analysis.slot(group.target, next), true)
            };
            let next =
                (first..first + symbols).map(|next| Symbol::new(next % symbols)).find(|&next| count(next) == 0)?;
            Some((Edge { source: group.source, symbol }, next))
        })?;
        self.take_edge(edge);
        self.push(next);
        Some(())
    }

    fn walk_unseen_suffix(&mut self) -> Option<()> {
        let suffix_queue = self
            .suffix_queue
            .get_or_insert_with(|| SuffixQueue::new(self.analysis, &self.priorities, self.faults, self.rng));
        let (edge, suffix) = suffix_queue.next(self.analysis, &self.coverage)?;
        self.take_edge(edge);
        self.extend(&suffix);
        Some(())
    }

    fn walk_edited_counterexample(&mut self) -> Option<()> {
        let mut word = self.sample_fault()?.word.clone();
        for _ in 0..self.rng.random_range(1..=2) {
            let index = self.rng.random_range(0..=word.len());
            let state = self.analysis.machine.table.run(StateId::INITIAL, &word[..index]);
            let new = if self.one_in(5) { self.sample_any_symbol() } else { self.sample_live_symbol(state) };
            let next = word.len().min(index + 1);
            let (end, new) =
                [(index, Some(new)), (index, Some(new)), (next, Some(new)), (next, None)][self.rng.random_range(0..4)];
            word.splice(index..end, new);
        }
        self.resume(&[]);
        self.extend(&word);
        Some(())
    }

    fn walk_perturbed_path(&mut self) {
        let (analysis, destination) = (self.analysis, self.sample_rare_edge(self.state));
        loop {
            if self.one_in(6) {
                let symbol = self.sample_uncovered_symbol();
                if analysis.paths_from(analysis.next(self.state, symbol)).reaches(destination.source) {
                    self.push(symbol);
                }
            } else if let Some(&symbol) = analysis.paths_from(self.state).word(destination.source).first() {
                self.push(symbol);
            } else {
                return self.push(destination.symbol);
            }
            // Random steps may increase the distance faster than the path reduces it.
            if self.one_in(100) {
                return;
            }
        }
    }

    fn walk_loops(&mut self) {
        let (analysis, state) = (self.analysis, self.state);
        let word = if self.one_in(3)
            && let Some(fault) = self.sample_fault()
        {
            Word::from(&fault.word[fault.word.len() - fault.suffix_length..])
        } else {
            let destination = self.sample_rare_edge(state);
            Word::concat(&[&analysis.paths_from(state).word(destination.source)[..], &[destination.symbol]])
        };
        for (index, &symbol) in word.iter().enumerate() {
            if index == 0 || self.one_in(3) {
                self.push_loops();
            }
            self.push(symbol);
        }
    }

    fn walk_repeats(&mut self, edge: Edge) {
        let mut substring = vec![if self.one_in(2) { edge.symbol } else { self.sample_live_symbol(self.state) }];
        if self.one_in(3) {
            substring.push(self.sample_live_symbol(self.analysis.next(self.state, substring[0])));
        }
        // Now and then it goes far, since limits are often 10, 20 or more.
        let mean = if self.one_in(16) { 40 } else { 5 };
        loop {
            self.extend(&substring);
            if self.one_in(if self.is_live() { mean } else { 2 }) {
                return;
            }
        }
    }

    fn walk_ignored_step(&mut self, edge: Edge) {
        let mut state = if self.one_in(3) { StateId::INITIAL } else { edge.source };
        if self.one_in(2) {
            let destination = self.sample_rare_edge(state);
            self.extend(&self.analysis.paths_from(state).word(destination.source));
            return self.push(destination.symbol);
        }
        loop {
            let symbol = self.sample_live_symbol(state);
            self.push(symbol);
            state = self.analysis.next(state, symbol);
            if self.one_in(3) {
                return;
            }
        }
    }
}
