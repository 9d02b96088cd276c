//! Beam search: every hypothesis makes one move per round, and the best continue.

use std::cmp::Ordering;
use std::sync::Arc;

use super::walker::{Hypothesis, Walker, WalkerMark};
use crate::merge::Move;
use crate::pool::WorkerPool;
use crate::search::evidence::Evidence;
use dfalearn_core::Control;

/// Hypotheses handed to a thread at once. Neighbours share most of their moves.
const BATCH_SIZE: usize = 64;

/// Past the horizon, the width halves this many times in each horizon's worth of rounds.
const NARROWING: f64 = 3.0;

/// The width of a beam at each depth.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BeamShape {
    pub(crate) hypotheses: usize,
    /// Those this many bits behind the best are dropped.
    pub(crate) margin: f64,
    /// After this many rounds, a search has found the bulk of the target or never will, so the beam narrows.
    pub(crate) horizon: usize,
}

impl BeamShape {
    pub(super) fn compute_width(&self, depth: usize) -> usize {
        let excess_depth = (depth as f64 / self.horizon as f64 - 1.0).max(0.0);
        1 + ((self.hypotheses - 1) as f64 * (-NARROWING * excess_depth).exp2()) as usize
    }
}

/// The result of [`run_beam`].
pub(crate) struct BeamResult {
    /// The best result, which is unfinished only on a stop.
    pub(crate) found: Hypothesis,
    pub(crate) work: u64,
    /// Whether the width ever left a hypothesis out. If not, a wider beam would find the same.
    pub(crate) was_full: bool,
}

/// The last move of a hypothesis. Hypotheses share the moves that they have in common.
struct Step {
    previous: History,
    applied_move: Move,
    depth: usize,
}

type History = Option<Arc<Step>>;

impl Drop for Step {
    /// Unlinks in a loop, since a long chain would overflow the stack.
    fn drop(&mut self) {
        while let Some(mut previous) = self.previous.take().and_then(Arc::into_inner) {
            self.previous = previous.previous.take();
        }
    }
}

/// A walker, and the history of its current hypothesis.
#[derive(Clone)]
pub(crate) struct Cursor<E: Evidence> {
    pub(crate) walker: Walker<E>,
    applied: Vec<(Arc<Step>, WalkerMark<E::Mark>)>,
    pending: Vec<Arc<Step>>,
}

impl<E: Evidence> Cursor<E> {
    pub(crate) fn new(walker: Walker<E>) -> Self {
        Cursor { walker, applied: Vec::new(), pending: Vec::new() }
    }

    /// Undoes the moves after the last one in common with `target`, and applies the remaining moves of `target`.
    fn switch_hypothesis(&mut self, target: &History) {
        let mut history = target;
        while let Some(step) = history
            && !self.applied.get(step.depth).is_some_and(|applied| Arc::ptr_eq(&applied.0, step))
        {
            self.pending.push(step.clone());
            history = &step.previous;
        }
        let common = history.as_ref().map_or(0, |step| step.depth + 1);
        if let Some(&(_, mark)) = self.applied.get(common) {
            self.walker.undo(mark);
            self.applied.truncate(common);
        }
        while let Some(step) = self.pending.pop() {
            let mark = self.walker.mark();
            self.walker.step(step.applied_move);
            self.applied.push((step, mark));
        }
    }

    fn expand(&mut self, batch: &mut Batch, hypotheses: &[History], margin: f64, limited: bool) {
        let (mut best, mut switching) = (f64::NEG_INFINITY, 0);
        for (parent, history) in hypotheses.iter().enumerate().skip(batch.first).take(BATCH_SIZE) {
            let before = self.walker.engine().graph().work();
            self.switch_hypothesis(history);
            // The cost of reaching the first depends on this thread's previous batch, so it is not counted.
            switching += u64::from(parent > batch.first) * (self.walker.engine().graph().work() - before);
            let work = self.walker.visit_moves(limited, |applied_move, score| {
                if score >= best - margin {
                    best = best.max(score);
                    batch.children.push(Child { score: score as f32, parent: parent as u32, applied_move });
                }
            });
            match work {
                Some(work) => batch.work += work,
                None => batch.finished.push((self.walker.score(), parent)),
            }
        }
        batch.work = batch.work.max(switching * E::SWITCHING_COST);
    }
}

#[derive(Clone, Copy)]
struct Child {
    score: f32,
    parent: u32,
    applied_move: Move,
}

/// The results of expanding the hypotheses from index `first`.
#[derive(Default)]
struct Batch {
    first: usize,
    children: Vec<Child>,
    finished: Vec<(f64, usize)>,
    work: u64,
}

/// Completes the current hypothesis of `pool`, and leaves `pool` unchanged. After `budget` work it continues greedily,
/// and after twice that it tries only a few states for each move.
pub(crate) fn run_beam<E: Evidence>(
    pool: &mut WorkerPool<Cursor<E>>,
    width: BeamShape,
    budget: u64,
    control: &Control,
) -> BeamResult {
    let mut hypotheses: Vec<History> = vec![None];
    let mut best_partial: History = None;
    let mut best: Option<(f64, History)> = None;
    let (mut work, mut last_work, mut was_full) = (0, 0, false);
    for depth in 0.. {
        let starts = (0..hypotheses.len()).step_by(BATCH_SIZE);
        let mut batches: Vec<Batch> = starts.map(|first| Batch { first, ..Batch::default() }).collect();
        pool.for_each(&mut batches, last_work, |cursor, batch| {
            if control.stopped().is_none() {
                cursor.expand(batch, &hypotheses, width.margin, work > budget.saturating_mul(2));
            }
        });
        last_work = batches.iter().map(|batch| batch.work).sum();
        work += last_work;
        for &(score, index) in batches.iter().flat_map(|batch| &batch.finished) {
            if best.as_ref().is_none_or(|best| score > best.0) {
                best = Some((score, hypotheses[index].clone()));
            }
        }
        let children: Vec<Child> = batches.into_iter().flat_map(|batch| batch.children).collect();
        let limit = if work > budget { 1 } else { width.compute_width(depth) };
        was_full |= children.len() > limit && depth < width.horizon;
        let children = select_children(children, limit, width.margin);
        let Some(leading) = (0..children.len()).min_by(|&a, &b| rank(&children[a], &children[b])) else { break };
        let step = |child: &Child| Step {
            previous: hypotheses[child.parent as usize].clone(),
            applied_move: child.applied_move,
            depth,
        };
        hypotheses = children.iter().map(|child| Some(Arc::new(step(child)))).collect();
        best_partial.clone_from(&hypotheses[leading]);
    }
    let cursor = pool.leader();
    cursor.switch_hypothesis(&best.map_or(best_partial, |best| best.1));
    let found = Hypothesis { moves: cursor.walker.moves().to_vec(), score: cursor.walker.score() };
    for cursor in pool.workers() {
        cursor.switch_hypothesis(&None);
    }
    BeamResult { found, work, was_full }
}

/// Best first, with ties broken so that no two children are equal.
fn rank(left: &Child, right: &Child) -> Ordering {
    right.score.total_cmp(&left.score).then((left.parent, left.applied_move).cmp(&(right.parent, right.applied_move)))
}

/// The best `limit` children within `margin` of the very best, in the order of their parents.
fn select_children(mut children: Vec<Child>, limit: usize, margin: f64) -> Vec<Child> {
    let best = children.iter().map(|child| child.score).fold(f32::NEG_INFINITY, f32::max);
    children.retain(|child| child.score >= best - margin as f32);
    if children.len() > limit {
        children.select_nth_unstable_by(limit, rank);
        children.truncate(limit);
        children.sort_unstable_by_key(|child| (child.parent, child.applied_move));
    }
    children
}
