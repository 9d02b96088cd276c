//! Depth-first search over moves, which branches on the blue node that fits fewest red ones.

use crate::merge::{Blue, Engine, Mark, Move, Red, TrailMark, Trailed};
use crate::poller::StopPoller;
use crate::search::evidence::{Evidence, Labels};
use dfalearn_core::{Control, Error, Result, Sample};

/// The cached results of one blue node's merges into 64 red ones.
#[derive(Clone, Copy, Debug, Default)]
struct TrialCache {
    /// These fail, and always will.
    refuted: u64,
    /// These succeeded when `merges` merges had been made. Promotions do not change that.
    fitting: u64,
    merges: u32,
}

type SolverMark = (Mark, TrailMark, TrailMark, u32);

/// The moves to try on one blue node, likeliest last; none if the hypothesis is finished.
type Branching = Option<Vec<Move>>;

#[derive(Clone)]
pub(super) struct Backtracker<'a> {
    engine: Engine,
    labels: Labels,
    limit: Red,
    /// For each blue node, enough entries to cover `limit` reds.
    cache: Trailed<TrialCache>,
    merges: u32,
    blues: Vec<(u32, Blue)>,
    poller: StopPoller<'a>,
}

impl<'a> Backtracker<'a> {
    pub(super) fn new(sample: &Sample, limit: usize, control: &'a Control) -> Self {
        let engine = Engine::new(sample);
        let (labels, poller) = (Labels::new(sample, &engine), StopPoller::new(control));
        Backtracker {
            engine,
            labels,
            limit: limit as Red,
            cache: Trailed::default(),
            merges: 0,
            blues: Vec::new(),
            poller,
        }
    }

    /// The pairs folded so far.
    pub(super) fn work(&self) -> u64 {
        self.engine.graph().work()
    }

    fn apply_move(&mut self, selected: Move) {
        self.labels.apply(&mut self.engine, selected);
        self.merges += u32::from(matches!(selected, Move::Merge(..)));
    }

    fn mark(&self) -> SolverMark {
        (self.engine.mark(), self.labels.mark(), self.cache.mark(), self.merges)
    }

    fn undo(&mut self, (engine, labels, cache, merges): SolverMark) {
        self.engine.undo(engine);
        self.labels.undo(labels);
        self.cache.undo(cache);
        self.merges = merges;
    }

    /// Applies `moves`, calls `inspect`, and undoes every move made since.
    pub(super) fn with_moves<T>(&mut self, moves: &[Move], inspect: impl FnOnce(&mut Self) -> T) -> T {
        let mark = self.mark();
        moves.iter().for_each(|&applied_move| self.apply_move(applied_move));
        let result = inspect(self);
        self.undo(mark);
        result
    }

    /// Searches until `accept` returns a value or `should_continue` returns false.
    pub(super) fn explore<T>(
        &mut self,
        should_continue: impl Fn(&Engine) -> bool,
        accept: impl Fn(&Engine) -> Option<T>,
    ) -> Result<Option<T>> {
        let mut choices: Vec<(SolverMark, Vec<Move>)> = Vec::new();
        while should_continue(&self.engine) {
            if let Some(moves) = self.find_choice()? {
                choices.push((self.mark(), moves));
            } else if let Some(found) = accept(&self.engine) {
                return Ok(Some(found));
            }
            while choices.pop_if(|(_, moves)| moves.is_empty()).is_some() {}
            let Some((mark, applied_move)) = choices.last_mut().and_then(|(mark, moves)| Some((*mark, moves.pop()?)))
            else {
                break;
            };
            self.undo(mark);
            self.apply_move(applied_move);
        }
        Ok(None)
    }

    /// Applies the moves that have no alternative, and returns them and the next branching.
    pub(super) fn find_next_choice(&mut self) -> Result<(Vec<Move>, Branching)> {
        let mut forced = Vec::new();
        loop {
            match self.find_choice()? {
                Some(moves) if moves.len() == 1 => {
                    self.apply_move(moves[0]);
                    forced.extend(moves);
                }
                find_choice => return Ok((forced, find_choice)),
            }
        }
    }

    fn find_choice(&mut self) -> Result<Branching> {
        while self.cache.values().len() < self.engine.fringe_len() as usize * self.limit.div_ceil(64) as usize {
            self.cache.push(TrialCache::default());
        }
        self.blues.clear();
        self.blues
            .extend(self.engine.blues().map(|blue| (self.labels.visit_counts().on(self.engine.slot(blue)), blue)));
        self.blues.sort_unstable_by(|a, b| b.cmp(a));
        let Some(blue) = self.find_most_constrained()? else { return Ok(None) };
        let mut merges = Vec::new();
        for red in 0..self.engine.red_count() {
            if self.is_consistent(blue, red)? {
                merges.push(red);
            }
        }
        merges.sort_by_cached_key(|&red| self.engine.evidence(blue, red).map(|matches| matches.total()));
        let promotion = (self.engine.red_count() < self.limit).then_some(Move::Promote(blue));
        Ok(Some(promotion.into_iter().chain(merges.into_iter().map(|red| Move::Merge(blue, red))).collect()))
    }

    /// Returns the most visited blue node among those that are consistent with the fewest red ones. Usually some node
    /// is consistent with none, so the bound starts at zero.
    fn find_most_constrained(&mut self) -> Result<Option<Blue>> {
        for maximum in 0..=self.engine.red_count() {
            'blues: for index in 0..self.blues.len() {
                let (blue, mut fitting) = (self.blues[index].1, 0);
                for red in 0..self.engine.red_count() {
                    fitting += u32::from(self.is_consistent(blue, red)?);
                    if fitting > maximum {
                        continue 'blues;
                    }
                }
                return Ok(Some(blue));
            }
        }
        Ok(None)
    }

    #[inline]
    fn is_consistent(&mut self, blue: Blue, red: Red) -> Result<bool> {
        let (entry, bit) = (blue * self.limit.div_ceil(64) + red / 64, 1 << (red % 64));
        let mut cache = self.cache[entry];
        if cache.merges != self.merges {
            (cache.fitting, cache.merges) = (0, self.merges);
        }
        if (cache.refuted | cache.fitting) & bit == 0 {
            if let Some(stop) = self.poller.poll(self.engine.graph().work()) {
                return Err(Error::Stopped(stop));
            }
            *if self.engine.trial(blue, red, &mut ()) { &mut cache.fitting } else { &mut cache.refuted } |= bit;
            self.cache.set(entry, cache);
        }
        Ok(cache.fitting & bit != 0)
    }
}
