//! Bounds the time to find the most visited blue node in a large fringe.

use std::cmp::Reverse;

use crate::merge::{Blue, Engine, TrailMark, Trailed};

/// A fringe up to this long is simply scanned, and a shortlist is no longer.
const MAX_LENGTH: usize = 512;

/// The blue nodes that were most visited at the last update, and all newer ones.
#[derive(Clone, Debug, Default)]
pub(super) struct Shortlist {
    /// Every list so far, so that undoing a move brings back the one before.
    lists: Trailed<Blue>,
    start: usize,
    /// The length of the fringe at the last update.
    newer_from: Blue,
}

pub(super) type ShortlistMark = (TrailMark, usize, Blue);

impl Shortlist {
    pub(super) fn blues(&self, engine: &Engine) -> impl Iterator<Item = Blue> {
        let listed = self.lists.values()[self.start..].iter().copied();
        listed.chain(self.newer_from..engine.fringe_len()).filter(|&blue| engine.is_blue(blue))
    }

    /// Must be called after each move. It builds a new list before the old one can be exhausted.
    pub(super) fn update(&mut self, engine: &Engine, moves: usize, visit_counts: impl Fn(Blue) -> u32) {
        let is_due = self.newer_from > 0 && moves.is_multiple_of(MAX_LENGTH / 4);
        if !is_due && (engine.fringe_len() - self.newer_from) as usize <= MAX_LENGTH {
            return;
        }
        let mut blues: Vec<Blue> = engine.blues().collect();
        if blues.len() > MAX_LENGTH {
            blues.select_nth_unstable_by_key(MAX_LENGTH, |&blue| (Reverse(visit_counts(blue)), blue));
            blues.truncate(MAX_LENGTH);
        }
        blues.sort_unstable();
        (self.start, self.newer_from) = (self.lists.values().len(), engine.fringe_len());
        for blue in blues {
            self.lists.push(blue);
        }
    }

    /// Returns the amortised work of the updates, per move.
    pub(super) fn estimate_update_cost(engine: &Engine) -> u64 {
        u64::from(engine.fringe_len()) / MAX_LENGTH as u64 * 64
    }

    pub(super) fn mark(&self) -> ShortlistMark {
        (self.lists.mark(), self.start, self.newer_from)
    }

    pub(super) fn undo(&mut self, (lists, start, newer_from): ShortlistMark) {
        self.lists.undo(lists);
        (self.start, self.newer_from) = (start, newer_from);
    }
}
