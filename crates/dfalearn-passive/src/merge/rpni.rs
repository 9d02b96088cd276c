//! RPNI, as in section 3 of Parekh and Honavar.
//!
//! The paper merges the states of the tree of positive words, in standard order, and tests each
//! result on the negative words. Here both kinds share one tree, and a node that no positive word
//! passes through never gets a move. Giving it one, as red-blue RPNI does, merges the dead state
//! away and loses the guarantee.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Instant;

use super::engine::{Blue, Engine, Move};
use super::filter::MergeFilter;
use super::observer::FoldObserver;
use super::sums::subtree_sums;
use super::types::{Label, NodeId};
use crate::poller::StopPoller;
use crate::report::report_dfa;
use dfalearn_core::{Control, Dfa, Learned, Result, Sample, Stop};

/// The rank of a node that no positive word passes through.
const UNRANKED: u32 = u32::MAX;

/// A run with fewer than one merge per this many states is not on a characteristic sample, but on random labels.
const STATES_PER_MERGE: u32 = 16;

/// Regular positive and negative inference: each node, in order, merges into the first state that fits.
///
/// On any superset of a characteristic sample it returns the target, dead state included.
#[derive(Clone, Copy, Debug, Default)]
pub struct Rpni;

impl Rpni {
    /// Learns a DFA that fits every word of `sample`.
    ///
    /// # Errors
    ///
    /// [`Error::Input`](dfalearn_core::Error::Input) if the model would exceed the [limits](dfalearn_core::limits).
    pub fn learn(&self, sample: &Sample, control: &Control) -> Result<Learned> {
        let started = Instant::now();
        let RpniOutcome { model, stop, .. } = run(sample, None, control)?;
        Ok(report_dfa("rpni", model, sample, stop, started))
    }
}

pub(crate) struct RpniOutcome {
    pub(crate) model: Dfa,
    pub(crate) stop: Option<Stop>,
    /// Whether no node fitted two states, as on a characteristic sample.
    pub(crate) forced: bool,
    /// The pairs folded.
    pub(crate) work: u64,
}

/// Runs RPNI. With a `budget` of pairs, it spends more trials to find out whether it is `forced`, and
/// tries only a few states past the budget, unless merges are frequent and all were forced.
pub(crate) fn run(sample: &Sample, budget: Option<u64>, control: &Control) -> Result<RpniOutcome> {
    let mut engine = Engine::new(sample);
    let (stop, forced) = merge(&mut engine, sample, budget, control);
    Ok(RpniOutcome { model: engine.to_dfa(sample.alphabet(), stop)?, stop, forced, work: engine.graph().work() })
}

/// Runs RPNI on the `engine` of `words`, under any labelling. Returns the stop, and whether every move was forced.
pub(crate) fn merge(
    engine: &mut Engine,
    words: &Sample,
    budget: Option<u64>,
    control: &Control,
) -> (Option<Stop>, bool) {
    make_moves(engine, words, budget, u64::MAX, control)
}

/// As [`merge`] with no budget, but it aborts after folding `pairs` pairs. Returns true if it finished.
pub(crate) fn merge_within(engine: &mut Engine, words: &Sample, pairs: u64, control: &Control) -> bool {
    make_moves(engine, words, None, pairs, control).0.is_none() && engine.graph().work() <= pairs
}

fn make_moves(
    engine: &mut Engine,
    words: &Sample,
    budget: Option<u64>,
    max_pairs: u64,
    control: &Control,
) -> (Option<Stop>, bool) {
    let (mut forced, mut merges) = (budget.is_some(), 0);
    let mut order = Ranks { ranks: rank_positive_prefixes(words), lowered: Vec::new() };
    let mut queue: BinaryHeap<Reverse<(u32, Blue)>> = BinaryHeap::new();
    let (mut queued, mut filter) = (0, MergeFilter::default());
    let stop = 'moves: loop {
        let lowered = order.lowered.drain(..).filter_map(|(node, _)| engine.as_blue(node));
        for blue in lowered.chain(queued..engine.fringe_len()) {
            let rank = order.ranks[engine.blue_node(blue) as usize];
            if rank != UNRANKED {
                queue.push(Reverse((rank, blue)));
            }
        }
        queued = engine.fringe_len();
        let Some(Reverse((_, blue))) = queue.pop().filter(|_| engine.graph().work() <= max_pairs) else { break None };
        if !engine.is_blue(blue) {
            continue;
        }
        control.progress("states", engine.red_count().into(), None);
        let mut selected = Move::Promote(blue);
        let mut poller = StopPoller::new(control);
        if let Some(stop) = poller.poll(engine.graph().work()) {
            break Some(stop);
        }
        let is_characteristic = forced && merges >= engine.red_count() / STATES_PER_MERGE;
        let limited = !is_characteristic && budget.is_some_and(|budget| engine.graph().work() > budget);
        let mut reds = engine.reds_to_try(limited);
        filter.start(blue);
        while let Some(red) = filter.next(engine, &mut reds) {
            if let Some(stop) = poller.poll(engine.graph().work()) {
                break 'moves Some(stop);
            }
            if !forced {
                if engine.merge_if_consistent(blue, red, &mut order) {
                    merges += 1;
                    continue 'moves;
                }
                order.undo();
            } else if engine.trial(blue, red, &mut ()) {
                if selected != Move::Promote(blue) {
                    forced = false;
                    break;
                }
                selected = Move::Merge(blue, red);
            }
        }
        merges += u32::from(selected != Move::Promote(blue));
        // A limited search may have missed another consistent state.
        forced &= !limited;
        engine.commit(selected, &mut order);
    };
    (stop, forced)
}

/// For each node, the rank in standard order of the smallest positive prefix merged into it.
struct Ranks {
    ranks: Vec<u32>,
    /// The nodes whose ranks the last fold lowered, with the ranks that they had.
    lowered: Vec<(NodeId, u32)>,
}

impl Ranks {
    #[inline]
    fn undo(&mut self) {
        self.lowered.drain(..).rev().for_each(|(node, rank)| self.ranks[node as usize] = rank);
    }
}

impl FoldObserver for Ranks {
    #[inline]
    fn on_node(&mut self, into: NodeId, from: NodeId, _: [Label; 2]) {
        let rank = self.ranks[from as usize];
        if rank < self.ranks[into as usize] {
            self.lowered.push((into, std::mem::replace(&mut self.ranks[into as usize], rank)));
        }
    }
}

fn rank_positive_prefixes(sample: &Sample) -> Vec<u32> {
    // Within one depth, preorder is already standard order.
    let mut next_rank = Vec::new();
    for prefix in sample.prefixes() {
        if next_rank.len() <= prefix.depth as usize {
            next_rank.push(0);
        }
        next_rank[prefix.depth as usize] += 1;
    }
    let mut rank_offset = 0;
    for count in &mut next_rank {
        rank_offset += std::mem::replace(count, rank_offset);
    }
    let mut ranks = subtree_sums(sample, |label, _| u32::from(label));
    for (prefix, positives) in sample.prefixes().iter().zip(&mut ranks[1..]) {
        let rank = &mut next_rank[prefix.depth as usize];
        *positives = if *positives > 0 { *rank } else { UNRANKED };
        *rank += 1;
    }
    ranks
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use super::*;
    use dfalearn_core::{Alphabet, Word, rng};

    #[test]
    fn work_is_linear_past_the_budget_and_the_model_is_consistent() {
        let rng = &mut rng::seeded(1);
        let [small, large] = [5_000, 20_000].map(|count| {
            let words = Word::all(2).step_by(20).take(count).map(|word| (word, rng.random()));
            let sample = Sample::from_words(&Alphabet::numbered(2).unwrap(), words).unwrap();
            let [limited, unlimited] = [Some(0), None].map(|budget| run(&sample, budget, &Control::new()).unwrap());
            assert!(sample.is_consistent_with(&limited.model));
            [limited.work, unlimited.work]
        });
        assert!(large[0] < 6 * small[0] && large[1] > 8 * small[1], "{small:?}, then {large:?}");
    }

    #[test]
    fn a_characteristic_sample_is_never_limited() {
        // The loop closes on state 50, which is neither among the oldest nor among the newest.
        let next = |state, symbol| if symbol == 1 { state } else { (state + 1) % 100 + 50 * (state / 99) };
        let target = Dfa::from_fn(Alphabet::numbered(2).unwrap(), 100, next, |state| state == 99).unwrap();
        let shapes = (0..=100).flat_map(|before| (0..300).map(move |rest| (before, rest % 2, rest / 2)));
        let words = shapes.map(|(before, ones, after)| [vec![0; before], vec![1; ones], vec![0; after]].concat());
        let words = words.map(Word::from_indices).map(|word| (word.clone(), target.accepts(&word)));
        let sample = Sample::from_words(target.alphabet(), words).unwrap();
        assert_eq!(run(&sample, Some(0), &Control::new()).unwrap().model, target);
    }
}
