//! A regular test: a sequence of symbol classes with optional gaps, which must occur a minimum number of times.

use super::planes::{Plane, Planes, WordSet};
use crate::classes::{ColumnSet, Columns};

/// The largest number of occurrences that a pattern can require.
pub(super) const MAX_COUNT: usize = 8;

/// The largest number of classes in a pattern.
pub(super) const MAX_CLASSES: usize = 24;

/// The bits that mark a pattern as one that ignores symbols, which few do.
const PROJECTION_BITS: f64 = 5.0;

/// What may stand between two classes of a pattern, or between a class and an end of the word.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Link {
    /// Only the pattern's ignored symbols. At an end of the pattern, this is an anchor.
    Adjacent,
    /// Any symbols.
    Gap,
}

/// The expression `links[0] classes[0] links[1] … links[n]`, which must match the whole word.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Pattern {
    pub(super) classes: Vec<ColumnSet>,
    pub(super) links: Vec<Link>,
    /// The symbols that an adjacent link skips, so that the pattern reads a projection of the word.
    pub(super) ignored: ColumnSet,
    /// The number of positions at which a match must end. It is at most [`Self::get_max_count`].
    pub(super) min_count: usize,
}

impl Pattern {
    /// Returns the same pattern with a canonical form of its gaps.
    pub(super) fn normalize(mut self, columns: &Columns) -> Self {
        if self.ignored == columns.all {
            self.links.fill(Link::Gap);
            self.ignored = 0;
        }
        self
    }

    /// Returns the pattern that matches every word.
    pub(super) fn new(ignored: ColumnSet) -> Self {
        Pattern { classes: Vec::new(), links: vec![Link::Gap], ignored, min_count: 1 }
    }

    /// Returns the largest `min_count` allowed: only a substring without anchors or gaps is counted.
    pub(super) fn get_max_count(&self) -> usize {
        match &self.links[..] {
            [Link::Gap, inner @ .., Link::Gap] if !inner.contains(&Link::Gap) => MAX_COUNT,
            _ => 1,
        }
    }

    pub(super) fn compute_count_bits(min_count: usize) -> f64 {
        2.0 * f64::from(min_count.ilog2())
    }

    /// Returns the ignored symbols, or the empty set if no link skips them.
    pub(super) fn get_effective_ignored(&self) -> ColumnSet {
        if self.links.contains(&Link::Adjacent) { self.ignored } else { 0 }
    }

    /// Returns the symbols that link `index` skips.
    pub(super) fn get_skipped(&self, index: usize, columns: &Columns) -> ColumnSet {
        if self.links[index] == Link::Gap { columns.all } else { self.ignored }
    }

    /// Returns the description length, and adds the classes that the pattern defines to `defined`.
    pub(super) fn compute_bits(&self, columns: &Columns, defined: &mut Vec<ColumnSet>) -> f64 {
        let ignored = Some(self.get_effective_ignored()).filter(|&set| set != 0);
        // Each link takes one bit for its kind, and one that says whether a class follows.
        let mut bits = 2.0 * self.links.len() as f64 + Self::compute_count_bits(self.min_count);
        bits += if ignored.is_some() { PROJECTION_BITS } else { 0.0 };
        let mut previous = 0;
        for &set in self.classes.iter().chain(&ignored) {
            bits += if set == previous {
                2.0f64.min(columns.compute_bits(set, defined))
            } else {
                columns.compute_bits(set, defined)
            };
            if !set.is_power_of_two() && !defined.contains(&set) {
                defined.push(set);
            }
            previous = set;
        }
        bits
    }
}

/// A pattern's classes as planes.
pub(super) struct Matcher<'a> {
    planes: &'a Planes,
    classes: Vec<Plane>,
    any: Plane,
    ignored: Plane,
    links: &'a [Link],
}

impl<'a> Matcher<'a> {
    pub(super) fn new(pattern: &'a Pattern, planes: &'a Planes, columns: &Columns) -> Self {
        Matcher {
            planes,
            classes: pattern.classes.iter().map(|&set| planes.build_class(set)).collect(),
            any: planes.build_class(columns.all),
            ignored: planes.build_class(pattern.ignored),
            links: &pattern.links,
        }
    }

    pub(super) fn set_ignored(&mut self, ignored: ColumnSet) {
        self.planes.fill_class(ignored, &mut self.ignored);
    }

    fn get_link(&self, index: usize) -> &Plane {
        if self.links[index] == Link::Gap { &self.any } else { &self.ignored }
    }

    /// Returns the positions at which `class`, in place of class `index`, is part of a match.
    fn match_at(&self, index: usize, class: &Plane) -> [Plane; 2] {
        let (mut before, mut after) = (self.planes.starts.clone(), self.planes.ends.clone());
        for earlier in 0..index {
            self.planes.step_forward(&mut before, self.get_link(earlier), &self.classes[earlier]);
        }
        for later in (index + 1..self.classes.len()).rev() {
            self.planes.step_backward(&mut after, self.get_link(later + 1), &self.classes[later]);
        }
        // Both planes now mark the symbol itself: `before` is one position ahead after its step.
        self.planes.step_forward(&mut before, self.get_link(index), class);
        before.rotate_left(1);
        self.planes.step_backward(&mut after, self.get_link(index + 1), class);
        [before, after]
    }

    /// Returns the positions at which any symbol, in place of class `index`, would complete a match.
    pub(super) fn find_open_positions(&self, index: usize) -> Plane {
        let [before, after] = self.match_at(index, &self.any);
        before.into_iter().zip(after).map(|(before, after)| before & after).collect()
    }

    /// Sets `words[k]` to the words in which more than `k` matches end. The pattern must have a class.
    pub(super) fn count_matches<const N: usize>(&self, words: &mut [WordSet; N]) {
        let last = self.classes.len() - 1;
        let [before, after] = self.match_at(last, &self.classes[last]);
        self.planes.count_positions(&before, &after, words);
    }
}
