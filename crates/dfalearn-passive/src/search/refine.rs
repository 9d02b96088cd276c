//! Improves a complete hypothesis by removing some edges and deciding them again.
//!
//! An early move is made on little evidence. Taken again with the rest of the automaton in place,
//! it is scored on all of it. Cutting edges only splits states, so what is kept stays consistent.

use rand::RngExt;

use super::beam::{BeamResult, BeamShape, Cursor, run_beam};
use super::walker::{Hypothesis, Link, Walker};
use crate::merge::{Move, Red};
use crate::pool::WorkerPool;
use crate::search::evidence::Evidence;
use dfalearn_core::Control;
use dfalearn_core::rng::Rng;

/// The number of parallel attempts from one hypothesis. It is fixed, so that the result is independent of the threads.
const ATTEMPTS_PER_ROUND: u64 = 4;

/// The search that decides the cut edges again.
const REPAIR_BEAM: BeamShape = BeamShape { hypotheses: 4, margin: 20.0, horizon: 30 };

/// A smaller gain is rounding error.
const MIN_GAIN: f64 = 1e-4;

/// See [`Refinement::temperature`]. On protocol models, 3 gives fewer errors than 0 or 8.
pub(crate) const REFINEMENT_TEMPERATURE: f64 = 3.0;

/// The limits of one call to [`refine`].
#[derive(Clone, Copy, Debug)]
pub(crate) struct Refinement {
    pub(crate) budget: u64,
    /// The number of consecutive attempts without a gain at which it ends.
    pub(crate) stall_limit: u64,
    /// If positive, it removes more edges, and may continue from a hypothesis that is worse by about this many bits.
    pub(crate) temperature: f64,
}

/// Improves `best` within the given limits, and returns the work done.
pub(super) fn refine<E: Evidence>(
    walker: &Walker<E>,
    best: &mut Hypothesis,
    Refinement { budget, stall_limit, temperature }: Refinement,
    rng: &mut Rng,
    control: &Control,
) -> u64 {
    let mut pool = WorkerPool::new(
        WorkerPool::sequential(Cursor::new(walker.clone())),
        walker.engine().graph().node_bound(),
        control,
    );
    let mut links = pool.leader().leader().walker.with_moves(&best.moves, |walker| walker.list_links());
    let (mut work, mut attempts, mut last_gain) = (0, 0, 0);
    let mut current = best.clone();
    while work < budget && attempts - last_gain < stall_limit && !links.is_empty() {
        let mut round: Vec<_> =
            (0..ATTEMPTS_PER_ROUND).map(|_| (remove_links(&links, temperature > 0.0, rng), None)).collect();
        pool.for_each(&mut round, work * ATTEMPTS_PER_ROUND / (attempts + 1), |pool_of_one, (kept, outcome)| {
            *outcome = Some(complete_links(pool_of_one, kept, control));
        });
        if control.stopped().is_some() {
            break;
        }
        attempts += ATTEMPTS_PER_ROUND;
        let mut acceptance_threshold =
            if temperature > 0.0 { temperature * rng.random::<f64>().ln() } else { MIN_GAIN };
        let mut has_moved = false;
        for (found, attempt_work) in round.into_iter().filter_map(|(_, outcome)| outcome) {
            work += attempt_work;
            if found.score > best.score + MIN_GAIN {
                (*best, last_gain) = (found.clone(), attempts);
            }
            if found.score > current.score + acceptance_threshold {
                (current, has_moved, acceptance_threshold) = (found, true, MIN_GAIN);
            }
        }
        if has_moved {
            links = pool.leader().leader().walker.with_moves(&current.moves, |walker| walker.list_links());
        }
    }
    work
}

/// Returns the best hypothesis that a narrow beam finds with the links `kept`, and the work done.
pub(super) fn complete_links<E: Evidence>(
    pool_of_one: &mut WorkerPool<Cursor<E>>,
    kept: &[Link],
    control: &Control,
) -> (Hypothesis, u64) {
    let walker = &mut pool_of_one.leader().walker;
    let (mark, before) = (walker.mark(), walker.engine().graph().work());
    rebuild(walker, kept);
    let rebuilt = (walker.engine().graph().work() - before) * E::PAIR_COST * 3 / 2
        + (100 + walker.compute_prior_cost()) * kept.len() as u64;
    let BeamResult { found, work, .. } = run_beam(pool_of_one, REPAIR_BEAM, u64::MAX, control);
    pool_of_one.leader().walker.undo(mark);
    (found, rebuilt + work)
}

/// Returns `links` without those into a random number of states, mostly the least visited.
fn remove_rare_states(links: &[Link], rng: &mut Rng) -> Vec<Link> {
    /// The maximum natural logarithm of the random factor on a state's visit count.
    const LOG_NOISE: f64 = 4.0;
    let mut weights = vec![0.0; links.iter().map(|link| link.target as usize + 1).max().unwrap_or(0)];
    for link in links.iter().filter(|link| link.source != link.target) {
        weights[link.target as usize] += f64::from(link.visit_counts);
    }
    weights.iter_mut().for_each(|weight| *weight *= (LOG_NOISE * rng.random::<f64>()).exp());
    let max_removed_weight = weights[rng.random_range(0..weights.len())];
    links
        .iter()
        .copied()
        .filter(|link| link.target == 0 || weights[link.target as usize] > max_removed_weight)
        .collect()
}

/// Returns a random subset of `links`. If `is_aggressive`, it may remove many, since a wrong merge often causes many
/// rarely visited states.
fn remove_links(links: &[Link], is_aggressive: bool, rng: &mut Rng) -> Vec<Link> {
    let draw_link = |rng: &mut Rng| links[rng.random_range(0..links.len())];
    let mut kept = links.to_vec();
    if is_aggressive && rng.random_bool(0.5) {
        kept = remove_rare_states(links, rng);
    } else if is_aggressive && rng.random_bool(0.2) {
        let probability = 0.4 * rng.random::<f64>();
        kept.retain(|_| !rng.random_bool(probability));
    } else if rng.random_bool(0.3) {
        // The states that were added to fit the words on a wrong edge are rarely visited, and must be removed with it.
        let min_visits = draw_link(rng).visit_counts;
        kept.retain(|link| link.visit_counts > min_visits);
    }
    if rng.random_bool(0.5) {
        // Removes a few adjacent states.
        let mut state = draw_link(rng).target;
        for _ in 0..rng.random_range(1..=3) {
            kept.retain(|link| link.target != state);
            let incident_links: Vec<&Link> =
                links.iter().filter(|link| link.source == state || link.target == state).collect();
            let link = incident_links[rng.random_range(0..incident_links.len())];
            state = if link.source == state { link.target } else { link.source };
        }
    } else {
        for _ in 0..rng.random_range(1..=4) {
            let removed = draw_link(rng);
            kept.retain(|&link| link != removed);
        }
    }
    kept
}

/// Applies the moves that reproduce `links`, on every edge that words still take.
fn rebuild(walker: &mut Walker<impl Evidence>, links: &[Link]) {
    let states = links.iter().map(|link| link.target).max().unwrap_or(0) + 1;
    let mut new_reds: Vec<Option<Red>> = vec![None; states as usize];
    let mut old_reds: Vec<Red> = vec![0];
    new_reds[0] = Some(0);
    let mut moves_before = None;
    while moves_before.replace(walker.moves().len()) != Some(walker.moves().len()) {
        for blue in 0.. {
            let engine = walker.engine();
            if blue == engine.fringe_len() {
                break;
            }
            if !engine.is_blue(blue) || walker.visit_counts(blue) == 0 {
                continue;
            }
            let edge = (old_reds[engine.parent(blue) as usize], engine.graph().symbol(engine.slot(blue)));
            let Ok(index) = links.binary_search_by_key(&edge, |link| (link.source, link.symbol)) else { continue };
            let target = links[index].target;
            if let Some(red) = new_reds[target as usize] {
                walker.apply_move(Move::Merge(blue, red));
            } else {
                new_reds[target as usize] = Some(engine.red_count());
                old_reds.push(target);
                walker.apply_move(Move::Promote(blue));
            }
        }
    }
}
