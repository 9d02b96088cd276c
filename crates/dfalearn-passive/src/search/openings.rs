//! A search among *openings*, the first moves of a hypothesis, for samples too sparse to determine them.
//!
//! Until a dozen or so right merges have pooled their words, no merge shows more than a few bits. After that the rest
//! is easy. Success is a matter of how many openings are tried, and this tries many more than a beam does in the same
//! time: it scores with a [`SuffixIndex`], and goes depth first, so that no move is made twice.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::beam::BeamShape;
use super::prior::Prior;
use super::suffix_index::{BLOCK, EdgeId, SuffixIndex};
use super::walker::Link;
use crate::merge::Red;
use crate::poller::StopPoller;
use dfalearn_core::{Control, Sample};

/// Roughly the time of a step of the index, and of visiting a hypothesis, in nanoseconds.
const STEP_COST: u64 = 3;
const VISIT_COST: u64 = 300;

/// Each pass is `WIDENING` times as wide as the last, and lowers the minimum scores by `FLOOR_DECREMENT` bits.
const WIDENING: usize = 4;
const FLOOR_DECREMENT: f32 = 2.5;

/// An opening is this many times as long as the horizon, by when a right one has shown itself.
const LENGTH_FACTOR: usize = 3;

/// A pass ends at an opening that beats those of all earlier passes by this many bits.
const EARLY_EXIT_BITS: f32 = 40.0;

/// The resolution of scores.
const UNITS_PER_BIT: f32 = 256.0;

/// The hypotheses with some number of moves.
#[derive(Clone, Debug)]
struct Level {
    /// The log prior, by the number of states.
    prior: Vec<f32>,
    /// The best scores of this pass, up to the width.
    best: BinaryHeap<Reverse<i32>>,
    width: usize,
    /// The admission threshold: the worst score in `best`, or slightly less than that of the last pass.
    min_score: f32,
}

impl Level {
    fn try_admit(&mut self, score: f32) -> bool {
        if score <= self.min_score {
            return false;
        }
        self.best.push(Reverse((score * UNITS_PER_BIT).ceil() as i32));
        if self.best.len() > self.width {
            self.best.pop();
            self.min_score = self.best.peek().map_or(score, |worst| worst.0 as f32 / UNITS_PER_BIT).max(self.min_score);
        }
        true
    }
}

/// An untried move, after `moves` others whose gains total `gain_sum`.
#[derive(Clone, Copy, Debug)]
struct Candidate {
    screened_score: f32,
    gain_sum: f32,
    moves: usize,
    edge: EdgeId,
    target: Red,
}

/// Ever wider passes over the openings of one sample.
#[derive(Clone, Debug)]
pub(crate) struct Openings {
    index: SuffixIndex,
    /// By the number of moves, less one.
    levels: Vec<Level>,
    shape: BeamShape,
    visits: u64,
    /// The best opening of full length so far, and its score.
    best: Option<(f32, Vec<Link>)>,
    /// Whether a pass has tried every opening.
    is_exhausted: bool,
}

impl Openings {
    /// Passes stay wide for `horizon` moves.
    pub(crate) fn new(sample: &Sample, mut prior: Prior, horizon: usize) -> Self {
        let length = (LENGTH_FACTOR * horizon) as u32;
        let level = |moves: u32| {
            let mut bits = |states| {
                prior.compute_size_bits(moves + 1, states) + f64::from(moves + 1) * prior.compute_target_weight(0)
            };
            let prior = (0..=moves + 1).map(|states| bits(states.max(1)) as f32).collect();
            Level { prior, best: BinaryHeap::new(), width: 0, min_score: f32::MIN }
        };
        Openings {
            index: SuffixIndex::new(sample, length + 1),
            levels: (1..=length).map(level).collect(),
            shape: BeamShape { hypotheses: 1, margin: f64::INFINITY, horizon },
            visits: 0,
            best: None,
            is_exhausted: false,
        }
    }

    pub(crate) fn work(&self) -> u64 {
        STEP_COST * self.index.step_count() + VISIT_COST * self.visits
    }

    /// Runs passes for between `minimum` and `maximum` work. Returns `None` if the search is exhausted, and otherwise
    /// the best opening if it has improved.
    pub(super) fn widen(&mut self, minimum: u64, maximum: u64, control: &Control) -> Option<Option<&[Link]>> {
        if self.is_exhausted || maximum == 0 {
            return None;
        }
        let (start, before) = (self.work(), self.best_score());
        loop {
            self.run_pass(start + maximum, control);
            let is_done = self.work() - start >= minimum.min(maximum) || control.stopped().is_some();
            if is_done || self.is_exhausted || self.best_score() > before + EARLY_EXIT_BITS {
                return Some(self.best.as_ref().filter(|best| best.0 > before).map(|best| &best.1[..]));
            }
        }
    }

    /// The log posterior of the best opening so far, against the unmerged tree.
    pub(crate) fn best_score(&self) -> f32 {
        self.best.as_ref().map_or(f32::MIN, |best| best.0)
    }

    fn run_pass(&mut self, max_work: u64, control: &Control) {
        self.shape.hypotheses = self.shape.hypotheses.saturating_mul(WIDENING);
        for (moves, level) in self.levels.iter_mut().enumerate() {
            level.min_score -= if level.best.len() < level.width { 1.5 * FLOOR_DECREMENT } else { FLOOR_DECREMENT };
            level.width = self.shape.compute_width(moves);
            level.best.clear();
        }
        let (mut poller, exit_score) =
            (StopPoller::new(control), self.best.as_ref().map_or(f32::MAX, |best| best.0 + EARLY_EXIT_BITS));
        let (mut pending, mut applied_move) = (Vec::new(), 0);
        self.is_exhausted = true;
        self.expand(0, 0.0, &mut pending);
        while let Some(Candidate { screened_score, gain_sum, moves, edge, target }) = pending.pop() {
            if self.work() > max_work || self.best_score() > exit_score || poller.poll(self.work() / 64).is_some() {
                self.is_exhausted = false;
                break;
            }
            if screened_score <= self.levels[moves].min_score {
                self.is_exhausted = false;
                continue;
            }
            (moves..applied_move).for_each(|_| self.index.undo());
            applied_move = moves + 1;
            let Some(gain_sum) = self.index.assign_target(edge, target).map(|gain| gain_sum + gain) else { continue };
            let score = gain_sum + self.levels[moves].prior[self.index.state_count() as usize];
            if self.levels[moves].try_admit(score)
                && !self.expand(applied_move, gain_sum, &mut pending)
                && score > self.best_score()
            {
                self.best = Some((score, self.index.list_links()));
            }
        }
        (0..applied_move).for_each(|_| self.index.undo());
    }

    /// Adds the moves on the most visited edge to `pending`, the best last. Returns false if the opening is complete.
    #[inline]
    fn expand(&mut self, moves: usize, gain_sum: f32, pending: &mut Vec<Candidate>) -> bool {
        self.visits += 1;
        let (Some(level), Some(edge)) = (self.levels.get(moves), self.index.most_visited_edge()) else { return false };
        let (states, first) = (self.index.state_count(), pending.len());
        let mut push_candidate = |target: Red, screened_score: f32| match screened_score > level.min_score {
            true => pending.push(Candidate { screened_score, gain_sum, moves, edge, target }),
            false => self.is_exhausted = false,
        };
        push_candidate(states, gain_sum + level.prior[states as usize + 1]);
        let merged = gain_sum + level.prior[states as usize];
        for block in 0..states.div_ceil(BLOCK) {
            self.index.estimate_merges(edge, block, |target, gain| push_candidate(target, merged + gain));
        }
        pending[first..].sort_unstable_by(|left, right| left.screened_score.total_cmp(&right.screened_score));
        true
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use crate::merge::Engine;
    use crate::search::Walker;
    use crate::search::evidence::Labels;
    use dfalearn_core::{Alphabet, Word, rng};

    /// The best score among all the ways to finish, by folding.
    fn search_exhaustively(walker: &mut Walker<Labels>) -> f64 {
        let mut moves = Vec::new();
        if walker.visit_moves(false, |applied_move, _| moves.push(applied_move)).is_none() {
            return walker.score();
        }
        moves
            .into_iter()
            .map(|applied_move| walker.with_moves(&[applied_move], search_exhaustively))
            .fold(f64::MIN, f64::max)
    }

    #[test]
    fn exhausted_search_matches_brute_force() {
        let rng = &mut rng::seeded(1);
        for _ in 0..20 {
            let words = Word::all(2).take(12).map(|word| (word, rng.random_range(0..6)));
            let words = words.filter(|(_, draw)| *draw < 4).map(|(word, draw)| (word, draw < 2));
            let words = words.chain([(Word::from_indices([1, 1, 0]), true), (Word::from_indices([1, 1, 1]), false)]);
            let sample = Sample::from_words(&Alphabet::numbered(2).unwrap(), words).unwrap();
            // This prior gives every state the same weight, as `Openings` assumes.
            let prior = Prior::new(1e6, 20.0);
            let mut openings = Openings::new(&sample, prior.clone(), 6);
            while openings.widen(0, 1 << 40, &Control::new()).is_some() {}
            let engine = Engine::new(&sample);
            let best = search_exhaustively(&mut Walker::new(engine.clone(), 2, Labels::new(&sample, &engine), prior));
            assert!((f64::from(openings.best_score()) - best).abs() < 0.01, "{} and {best}", openings.best_score());
        }
    }
}
