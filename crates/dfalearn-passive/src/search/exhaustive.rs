//! Exhaustive search for the hypotheses with at most this many states, shared among threads.

use std::sync::atomic::{AtomicUsize, Ordering};

use super::backtracker::Backtracker;
use crate::merge::{Engine, Move};
use crate::pool::WorkerPool;
use dfalearn_core::{Control, Dfa, Result, Sample, StateId};

/// The search is split into at most about this many parts, for any number of threads.
const MAX_PARTS: usize = 1024;

/// A part that can add at most this many states is not split.
const MIN_SPLIT_STATES: usize = 5;

/// Returns the first value, in a fixed order, that `accept` returns for a hypothesis with at most `limit` states.
pub(crate) fn find_hypothesis<T: Send>(
    sample: &Sample,
    limit: usize,
    control: &Control,
    accept: impl Fn(&Engine) -> Option<T> + Sync,
) -> Result<Option<T>> {
    let mut solver = Backtracker::new(sample, limit, control);
    let parts = split_search(&mut solver, limit)?.into_iter().enumerate();
    let mut jobs: Vec<(usize, Vec<Move>, Option<T>)> = parts.map(|(index, part)| (index, part, None)).collect();
    let (first_success, done, total) = (AtomicUsize::new(usize::MAX), AtomicUsize::new(0), jobs.len() as u64);
    let nodes = sample.prefixes().len();
    WorkerPool::new(solver, nodes, control).for_each(
        &mut jobs,
        total * nodes as u64,
        |solver, (index, part, found)| {
            let should_continue = |_: &Engine| first_success.load(Ordering::Relaxed) > *index;
            *found = solver.with_moves(part, |solver| solver.explore(should_continue, &accept)).ok().flatten();
            if found.is_some() {
                first_success.fetch_min(*index, Ordering::Relaxed);
            }
            control.progress("proving", done.fetch_add(1, Ordering::Relaxed) as u64, Some(total));
        },
    );
    let found = jobs.into_iter().find_map(|job| job.2);
    // A stopped part also returns `None`, which is not a proof.
    if found.is_none() {
        control.check()?;
    }
    Ok(found)
}

/// Returns move sequences, most likely first, that partition the hypotheses. The work of a part grows with the number
/// of states that it can add, so the parts with the most are split first.
fn split_search(solver: &mut Backtracker<'_>, limit: usize) -> Result<Vec<Vec<Move>>> {
    let free_states =
        |part: &[Move]| limit - 1 - part.iter().filter(|applied_move| matches!(applied_move, Move::Promote(_))).count();
    let mut parts: Vec<(usize, Vec<Move>)> = vec![(limit - 1, Vec::new())];
    while let Some(maximum) =
        parts.iter().map(|part| part.0).max().filter(|&maximum| maximum > MIN_SPLIT_STATES && parts.len() < MAX_PARTS)
    {
        for (free, mut part) in std::mem::take(&mut parts) {
            if free < maximum {
                parts.push((free, part));
                continue;
            }
            let (forced, choice) = solver.with_moves(&part, Backtracker::find_next_choice)?;
            part.extend(forced);
            let Some(moves) = choice else {
                parts.push((0, part));
                continue;
            };
            let longer = moves.into_iter().rev().map(|applied_move| [&part[..], &[applied_move]].concat());
            parts.extend(longer.map(|part| (free_states(&part), part)));
        }
    }
    Ok(parts.into_iter().map(|part| part.1).collect())
}

/// Tries each size from 1 up, until about `pairs` pairs have been folded. Returns a lower bound on the size, and a
/// model of that size if it found one.
pub(crate) fn probe_sizes(sample: &Sample, mut pairs: u64, control: &Control) -> Result<(usize, Option<Dfa>)> {
    let mut size = 1;
    loop {
        let mut solver = Backtracker::new(sample, size, control);
        let found =
            solver.explore(|engine| engine.graph().work() < pairs, |engine| Some(complete_dfa(engine, sample, false)));
        match found {
            Ok(Some(model)) => return Ok((size, Some(model?))),
            Ok(None) if solver.work() < pairs => size += 1,
            _ => return Ok((size, None)),
        }
        pairs = pairs.saturating_sub(solver.work() + sample.prefixes().len() as u64);
    }
}

/// Completes the edges and labels that `sample` leaves undefined. `other` selects a second completion that differs on
/// all of them.
pub(crate) fn complete_dfa(engine: &Engine, sample: &Sample, other: bool) -> Result<Dfa> {
    let accepts = |node| if other { !engine.graph().label(node).negative } else { engine.graph().label(node).positive };
    let missing = StateId::new(if other { engine.red_count() as usize - 1 } else { 0 });
    engine.to_dfa_with(sample.alphabet(), None, &accepts, Some(missing))
}
