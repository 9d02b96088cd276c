//! Beam search for the pattern that saves the most bits on an [`Objective`].

use std::hash::BuildHasher;

use rayon::prelude::*;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::objective::Objective;
use super::pattern::{Link, MAX_CLASSES, MAX_COUNT, Matcher, Pattern};
use super::planes::{Plane, WordSet};
use crate::Budget;
use crate::classes::{ColumnSet, iterate_members};

/// The search ends after this many levels without a better pattern.
const MAX_STALLED_LEVELS: usize = 2;

/// The fraction of a pattern's bits that count against it in the order of the beam.
const PRIORITY_WEIGHT: f64 = 0.5;

/// The number of classes that are kept for each position of a pattern.
const CLASS_CHOICES: usize = 2;

/// The most wildcards that one step inserts: next to a class, and between an anchor and a first class.
const MAX_SPACING: usize = 2;
const MAX_OFFSET: usize = 15;

/// The ignored symbols are optimised for this many patterns of each level, since that is the slowest step.
const PROJECTED_PATTERNS: usize = 2;

#[derive(Clone, Debug)]
pub(super) struct ScoredPattern {
    pub(super) pattern: Pattern,
    /// The bits saved on the labels, less the pattern's own.
    pub(super) savings: f64,
    /// The order in the beam, which charges only part of the pattern's bits, so that a pattern can grow until it pays.
    priority: f64,
    /// A hash of the words that match.
    signature: u64,
}

/// The moves that a search may make. A restricted search avoids the local optima that the other moves lead to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Moves {
    /// Whether a class may be built column by column. Otherwise it is one column, a standard class or a defined one.
    pub(super) builds_classes: bool,
    /// Whether a pattern may ignore symbols.
    pub(super) projects: bool,
    /// Whether a pattern may have a gap between two classes.
    pub(super) has_gaps: bool,
}

impl Moves {
    fn allows(self, pattern: &Pattern) -> bool {
        self.has_gaps || !pattern.links[1..pattern.classes.len()].contains(&Link::Gap)
    }
}

pub(super) struct BeamSearch<'a> {
    pub(super) moves: Moves,
    pub(super) objective: &'a Objective<'a>,
    /// The classes that other tests define.
    pub(super) defined: &'a [ColumnSet],
    pub(super) width: usize,
    pub(super) budget: Budget<'a>,
}

impl BeamSearch<'_> {
    /// Returns the best pattern reachable from `start`, and adds the operations done to `work`.
    pub(super) fn run(&self, start: Pattern, work: &mut u64) -> Option<ScoredPattern> {
        let columns = &self.objective.data.columns;
        let mut classes = columns.list_standard_classes();
        classes.extend(self.defined.iter().flat_map(|&set| [set, columns.all ^ set]));
        classes.retain(|&set| set.count_ones() > 1);
        classes.sort_unstable();
        classes.dedup();
        let (mut beam, mut best, mut stalled_levels) = (vec![start], None::<ScoredPattern>, 0);
        let mut expanded = FxHashSet::default();
        while !beam.is_empty() && stalled_levels < MAX_STALLED_LEVELS && !self.budget.is_exhausted(*work) {
            let expand = |(rank, pattern)| {
                let mut expansion = Expansion::new(self, &classes);
                expansion.add_neighbours(pattern, self.moves.projects && rank < PROJECTED_PATTERNS);
                (expansion.neighbours, expansion.work)
            };
            let (neighbours, works): (Vec<_>, Vec<u64>) = beam.par_iter().enumerate().map(expand).unzip();
            *work += works.iter().sum::<u64>();
            let mut neighbours = Vec::from_iter(neighbours.into_iter().flatten());
            neighbours.sort_by(|left: &ScoredPattern, right| right.priority.total_cmp(&left.priority));
            stalled_levels += 1;
            if let Some(first) = neighbours.iter().min_by(|left, right| right.savings.total_cmp(&left.savings))
                && best.as_ref().is_none_or(|best| first.savings > best.savings)
            {
                expanded.remove(&first.signature);
                (best, stalled_levels) = (Some(first.clone()), 0);
            }
            let fresh = neighbours.into_iter().filter(|neighbour| expanded.insert(neighbour.signature));
            beam = fresh.take(self.width).map(|neighbour| neighbour.pattern).collect();
        }
        best
    }
}

/// Generates and scores the neighbours of one pattern.
struct Expansion<'a> {
    moves: Moves,
    objective: &'a Objective<'a>,
    defined: &'a [ColumnSet],
    /// The classes that are tried whole, in addition to single columns.
    classes: &'a [ColumnSet],
    neighbours: Vec<ScoredPattern>,
    work: u64,
    // Scratch buffers.
    plane: Plane,
    matches: [WordSet; MAX_COUNT],
    counts: Vec<u32>,
}

impl<'a> Expansion<'a> {
    fn new(search: &'a BeamSearch<'a>, classes: &'a [ColumnSet]) -> Self {
        let BeamSearch { moves, objective, defined, .. } = *search;
        let (neighbours, plane, matches, counts) = Default::default();
        Expansion { moves, objective, defined, classes, neighbours, work: 0, plane, matches, counts }
    }

    fn add_passes(&mut self, pass_count: usize) {
        self.work += (pass_count * self.objective.planes.size()) as u64;
    }

    /// Returns the gain of the words in `self.matches[min_count - 1]`.
    fn compute_gain(&mut self, min_count: usize) -> f64 {
        self.work += self.objective.gain_work() as u64;
        self.objective.compute_gain(&self.matches[min_count - 1], &mut self.counts)
    }

    /// Returns the best gain among the minimum counts up to `max_count`, with that count.
    fn select_best_count(&mut self, max_count: usize) -> (f64, usize) {
        let mut best = (self.compute_gain(1), 1);
        for min_count in 2..=max_count {
            if self.matches[min_count - 1].iter().all(|block| block.0 == [0; 4]) {
                break;
            }
            let gain = self.compute_gain(min_count) - Pattern::compute_count_bits(min_count);
            if gain > best.0 {
                best = (gain, min_count);
            }
        }
        best
    }

    fn get_first_matches(&mut self) -> &mut [WordSet; 1] {
        std::array::from_mut(&mut self.matches[0])
    }

    fn add_neighbours(&mut self, pattern: &Pattern, should_project: bool) {
        let length = pattern.classes.len();
        for index in 0..=length {
            self.add_insertions(pattern, index);
            let mut flipped = pattern.clone();
            flipped.links[index] = if pattern.links[index] == Link::Gap { Link::Adjacent } else { Link::Gap };
            if self.moves.projects
                && pattern.links[index] == Link::Gap
                && pattern.get_effective_ignored() == 0
                && length > 0
            {
                // A gap without the classes at its ends is the first step towards a projection.
                let ends = &pattern.classes[index.saturating_sub(1)..length.min(index + 1)];
                self.add(Pattern { ignored: self.complement_union(ends), ..flipped.clone() });
            }
            self.add(flipped);
        }
        for index in 0..length {
            self.add_with_best_class(pattern.clone(), index, self.moves.builds_classes);
            for link_index in [index, index + 1] {
                let mut shorter = pattern.clone();
                shorter.classes.remove(index);
                shorter.links.remove(link_index);
                self.add(shorter);
            }
        }
        if should_project && length > 0 {
            self.add_projections(pattern.clone());
            if pattern.links[1..length].contains(&Link::Gap) {
                let mut joined = pattern.clone();
                joined.links[1..length].fill(Link::Adjacent);
                self.add_projections(joined);
            }
        }
    }

    fn complement_union(&self, sets: &[ColumnSet]) -> ColumnSet {
        sets.iter().fold(self.objective.data.columns.all, |rest, set| rest & !set)
    }

    /// Adds the patterns that have one more class, and possibly wildcards, at link `index`.
    fn add_insertions(&mut self, pattern: &Pattern, index: usize) {
        use Link::{Adjacent, Gap};
        let all = self.objective.data.columns.all;
        let mut insert = |left, right, spacing: usize| {
            let mut longer = pattern.clone();
            longer.classes.splice(index..index, std::iter::repeat_n(all, spacing + 1));
            let inner = std::iter::repeat_n(Adjacent, spacing);
            longer.links.splice(index..=index, [left].into_iter().chain(inner).chain([right]));
            if longer.classes.len() <= MAX_CLASSES && self.moves.allows(&longer) {
                self.add_with_best_class(longer, if left == Gap { index } else { index + spacing }, false);
            }
        };
        if pattern.links[index] == Adjacent {
            return insert(Adjacent, Adjacent, 0);
        }
        insert(Gap, Gap, 0);
        for spacing in 0..=if pattern.classes.is_empty() { MAX_OFFSET } else { MAX_SPACING } {
            insert(Gap, Adjacent, spacing);
            insert(Adjacent, Gap, spacing);
        }
    }

    /// Adds `pattern` with the best other class at `index`. If `should_toggle`, also with the present class optimised.
    fn add_with_best_class(&mut self, mut pattern: Pattern, index: usize, should_toggle: bool) {
        let (planes, columns) = (&self.objective.planes, &self.objective.data.columns);
        let max_count = pattern.get_max_count();
        let open_positions = Matcher::new(&pattern, planes, columns).find_open_positions(index);
        self.add_passes(4 * pattern.classes.len() + 8);
        let (present, mut defined) = (pattern.classes[index], self.defined.to_vec());
        defined.extend([&pattern.classes[..index], &pattern.classes[index + 1..]].concat());
        let evaluate = |this: &mut Self, set: ColumnSet| {
            if set == 0 {
                return f64::NEG_INFINITY;
            }
            let Expansion { plane, matches, .. } = this;
            match max_count {
                1 => planes.count_in_class(&open_positions, set, plane, std::array::from_mut(&mut matches[0])),
                _ => planes.count_in_class(&open_positions, set, plane, matches),
            }
            this.add_passes(if max_count == 1 { 2 } else { 5 });
            this.select_best_count(max_count).0 - columns.compute_bits(set, &defined)
        };
        let singletons = iterate_members(columns.all).map(|column| 1 << column);
        let choices = singletons.chain(self.classes.iter().copied()).filter(|&set| set != present);
        let mut sets = self.select_best_sets(choices, CLASS_CHOICES, &evaluate);
        if should_toggle {
            sets.push(self.toggle_columns(present, &evaluate));
        }
        for set in sets {
            pattern.classes[index] = set;
            self.add(pattern.clone());
        }
    }

    /// Adds `pattern` with its ignored symbols optimised, from the best defined class and from all that it does not name.
    fn add_projections(&mut self, pattern: Pattern) {
        if !pattern.links.contains(&Link::Adjacent) {
            return;
        }
        let (planes, columns) = (&self.objective.planes, &self.objective.data.columns);
        let min_count = pattern.min_count.min(pattern.get_max_count());
        let matcher = std::cell::RefCell::new(Matcher::new(&pattern, planes, columns));
        let evaluate = |this: &mut Self, set: ColumnSet| {
            let mut matcher = matcher.borrow_mut();
            matcher.set_ignored(set);
            match min_count {
                1 => matcher.count_matches(this.get_first_matches()),
                _ => matcher.count_matches(&mut this.matches),
            }
            this.add_passes(pattern.classes.len() + 6);
            this.compute_gain(min_count) - if set == 0 { 0.0 } else { columns.compute_bits(set, this.defined) }
        };
        let choices = self.classes.iter().copied().chain([pattern.ignored]);
        let mut starts = self.select_best_sets(choices, 1, &evaluate);
        if pattern.ignored == 0 {
            starts.push(self.complement_union(&pattern.classes));
        }
        starts.dedup();
        for start in starts {
            let ignored = self.toggle_columns(start, &evaluate);
            self.add(Pattern { ignored, ..pattern.clone() });
        }
    }

    /// Returns the `count` of `choices` that score highest.
    fn select_best_sets(
        &mut self,
        choices: impl Iterator<Item = ColumnSet>,
        count: usize,
        evaluate: &dyn Fn(&mut Self, ColumnSet) -> f64,
    ) -> Vec<ColumnSet> {
        let mut scored = Vec::from_iter(choices.map(|set| (evaluate(self, set), set)));
        scored.sort_by(|left, right| right.0.total_cmp(&left.0));
        scored.into_iter().take(count).map(|(_, set)| set).collect()
    }

    /// Returns `set` after one pass that adds or removes each category and column where that raises the score.
    fn toggle_columns(&mut self, mut set: ColumnSet, evaluate: &dyn Fn(&mut Self, ColumnSet) -> f64) -> ColumnSet {
        let columns = &self.objective.data.columns;
        let mut best_score = evaluate(self, set);
        let singletons = iterate_members(columns.all).map(|column| 1 << column);
        for toggled in columns.iterate_categories().chain(singletons) {
            let changed = if set & toggled == toggled { set & !toggled } else { set | toggled };
            let score = evaluate(self, changed);
            if score > best_score {
                (set, best_score) = (changed, score);
            }
        }
        set
    }

    /// Scores `pattern` with its best minimum count, and adds it to the neighbours.
    fn add(&mut self, pattern: Pattern) {
        if pattern.classes.is_empty() || !self.moves.allows(&pattern) {
            return;
        }
        let columns = &self.objective.data.columns;
        let pattern = Pattern { min_count: 1, ..pattern.normalize(columns) };
        let (matcher, max_count) = (Matcher::new(&pattern, &self.objective.planes, columns), pattern.get_max_count());
        match max_count {
            1 => matcher.count_matches(self.get_first_matches()),
            _ => matcher.count_matches(&mut self.matches),
        }
        self.add_passes(4 * pattern.classes.len() + 8 + max_count);
        let (gain, min_count) = self.select_best_count(max_count);
        let bits = pattern.compute_bits(columns, &mut self.defined.to_vec());
        self.neighbours.push(ScoredPattern {
            pattern: Pattern { min_count, ..pattern },
            savings: gain - bits,
            priority: gain - PRIORITY_WEIGHT * bits,
            signature: FxBuildHasher.hash_one(&self.matches[min_count - 1]),
        });
    }
}
