//! Evidence-driven state merging, on the whole blue fringe.
//!
//! As in Lang, Pearlmutter and Price's blue-fringe learner, a blue node that fits no red one is
//! promoted, and otherwise the merge that matches most labels is made. Three things make it fast:
//! a refuted merge is never tried again, merges whose evidence is far beyond random variation are made
//! without scoring the others anew, and a run that has long lacked such evidence rescores less often.

use std::cmp::Reverse;
use std::time::Instant;

use super::engine::{Blue, Engine, Move, Red};
use super::filter::MergeFilter;
use super::observer::{FoldObserver, Matches};
use super::types::{Code, Label, NodeId};
use crate::poller::StopPoller;
use crate::pool::WorkerPool;
use crate::report::report_dfa;
use dfalearn_core::{Control, Learned, Result, Sample, Stop};

/// Evidence, in bits, that no wrong merge among millions is expected to have.
const DECISIVE_BITS: f64 = 36.0;

/// A merge with this much evidence is made before the promotions. It propagates labels, which shortens later trials.
const EAGER_MERGE_BITS: f64 = 4.0 * DECISIVE_BITS;

/// Two distinct states that fraction a successor match on every word that goes there. So matches past
/// this many below one child show only that, and count for nothing but breaking ties.
const MAX_BRANCH_MATCHES: u32 = 12;

/// The promotions made between two rounds of scoring. Each is checked against the ones before it.
const PROMOTIONS_PER_ROUND: usize = 24;

/// The m-th merge without decisive evidence may spend 1/m of this many folded pairs on rescoring.
const RESCORING_BUDGET: u64 = 100_000_000;

/// After this many such merges, the allowance falls faster still.
const WEAK_MERGE_SCALE: u64 = 100;

/// A tree with fewer nodes than this rarely has enough work for a second thread.
const MIN_PARALLEL_NODES: usize = 20_000;

/// Roughly the pairs that a trial folds.
const PAIRS_PER_TRIAL: u64 = 30;

/// Evidence-driven state merging: the merge that matches the most labels goes first.
///
/// It needs far fewer words than [`Rpni`](crate::Rpni) when they are drawn at random.
#[derive(Clone, Copy, Debug, Default)]
pub struct Edsm;

impl Edsm {
    /// Learns a DFA that fits every word of `sample`.
    ///
    /// # Errors
    ///
    /// [`Error::Input`](dfalearn_core::Error::Input) if the model would exceed the [limits](dfalearn_core::limits).
    pub fn learn(&self, sample: &Sample, control: &Control) -> Result<Learned> {
        let started = Instant::now();
        let (engine, stop) = merge(Engine::new(sample), control);
        let model = engine.to_dfa(sample.alphabet(), stop)?;
        Ok(report_dfa("edsm", model, sample, stop, started))
    }
}

/// Runs EDSM on `engine`, under any labelling, until it ends or is stopped.
pub(crate) fn merge(engine: Engine, control: &Control) -> (Engine, Option<Stop>) {
    let mut run = BlueFringe::new(engine, control);
    let stop = run.advance(u64::MAX, control);
    (run.into_parts().0, stop)
}

/// A copy of the engine, which follows the leader's moves.
#[derive(Clone)]
struct Replica {
    engine: Engine,
    replayed: usize,
    filter: MergeFilter,
}

impl Replica {
    fn replay(&mut self, moves: &[Move]) {
        moves[self.replayed..].iter().for_each(|&applied_move| self.engine.commit(applied_move, &mut ()));
        self.replayed = moves.len();
    }
}

/// A blue node, and the cached results of its trial merges.
#[derive(Default)]
struct Candidate {
    blue: Blue,
    /// It has been tried against the reds below this.
    tried: Red,
    consistent_reds: Vec<Red>,
    best: Option<(Red, MergeScore)>,
    /// Whether a merge has been made since its survivors were scored.
    stale: bool,
    /// The pairs folded when its survivors were last scored.
    work: u64,
}

impl Candidate {
    fn score(&mut self, Replica { engine, filter, .. }: &mut Replica, control: &Control) {
        let mut poller = StopPoller::new(control);
        if std::mem::take(&mut self.stale) {
            (self.best, self.work) = (None, 0);
            let mut consistent_reds = std::mem::take(&mut self.consistent_reds);
            consistent_reds.retain(|&red| self.try_red(engine, red, &mut poller));
            self.consistent_reds = consistent_reds;
        }
        let mut reds = std::mem::replace(&mut self.tried, engine.red_count())..engine.red_count();
        filter.start(self.blue);
        while let Some(red) = filter.next(engine, &mut reds) {
            if self.try_red(engine, red, &mut poller) {
                self.consistent_reds.push(red);
            }
        }
    }

    #[inline]
    fn try_red(&mut self, engine: &mut Engine, red: Red, poller: &mut StopPoller<'_>) -> bool {
        let before = engine.graph().work();
        if poller.poll(before).is_some() {
            return false;
        }
        let mut observer = BranchMatches::default();
        if !engine.trial(self.blue, red, &mut observer) {
            return false;
        }
        let evidence = observer.evidence();
        self.work += engine.graph().work() - before;
        if self.best.is_none_or(|(_, best)| evidence.rank() > best.rank()) {
            self.best = Some((red, evidence));
        }
        true
    }
}

/// The state of a run of EDSM.
pub(crate) struct BlueFringe {
    pool: WorkerPool<Replica>,
    moves: Vec<Move>,
    /// Oldest first, which is close to shallowest first.
    candidates: Vec<Candidate>,
    /// The fringe below this has been made into candidates.
    next_blue: Blue,
    weak_merges: u64,
    rescoring_work: u64,
    work: u64,
}

impl BlueFringe {
    pub(crate) fn new(engine: Engine, control: &Control) -> Self {
        let nodes = engine.graph().node_bound();
        let pool = WorkerPool::new(Replica { engine, replayed: 0, filter: MergeFilter::default() }, nodes, control);
        BlueFringe {
            pool,
            moves: Vec::new(),
            candidates: Vec::new(),
            next_blue: 0,
            weak_merges: 0,
            rescoring_work: 0,
            work: 0,
        }
    }

    /// Makes moves until no blue node is left, about `budget` pairs have been folded in all, or `control`
    /// says to stop.
    pub(crate) fn advance(&mut self, budget: u64, control: &Control) -> Option<Stop> {
        // Rounds are short, so it pays to lead from inside the pool, whose other threads then stay awake.
        if control.threads() > 1 && self.pool.leader().engine.graph().node_bound() > MIN_PARALLEL_NODES {
            control.parallel(|| self.make_moves(budget, control))
        } else {
            self.make_moves(budget, control)
        }
    }

    /// After [`Self::advance`], whether no blue node is left.
    pub(crate) fn is_finished(&self) -> bool {
        self.candidates.is_empty()
    }

    /// The estimated number of pairs folded so far.
    pub(crate) fn work(&self) -> u64 {
        self.work
    }

    pub(crate) fn into_parts(self) -> (Engine, Vec<Move>) {
        (self.pool.into_leader().engine, self.moves)
    }

    fn make_moves(&mut self, budget: u64, control: &Control) -> Option<Stop> {
        loop {
            self.score(control);
            let stop = control.stopped();
            if stop.is_some() || self.is_finished() || self.work > budget {
                return stop;
            }
            if self.promote() {
                self.make_merges(self.list_best_merges(|evidence| evidence.bits() >= EAGER_MERGE_BITS), control);
            } else {
                self.merge(control);
            }
            control.progress("states", self.pool.leader().engine.red_count().into(), None);
        }
    }

    fn apply_move(&mut self, selected: Move) {
        self.moves.push(selected);
        self.pool.leader().replay(&self.moves);
    }

    /// Updates the scores of every candidate.
    fn score(&mut self, control: &Control) {
        let engine = &self.pool.leader().engine;
        self.candidates.retain(|candidate| engine.is_blue(candidate.blue));
        let new = (self.next_blue..engine.fringe_len()).filter(|&blue| engine.is_blue(blue));
        self.candidates.extend(new.map(|blue| Candidate { blue, ..Candidate::default() }));
        self.next_blue = engine.fringe_len();

        let cost = |candidate: &Candidate| {
            PAIRS_PER_TRIAL * u64::from(engine.red_count() - candidate.tried)
                + u64::from(candidate.stale) * candidate.work
        };
        let expected_work = self.candidates.iter().map(cost).sum();
        self.work += expected_work;
        self.pool.for_each(&mut self.candidates, expected_work, |replica, candidate| {
            replica.replay(&self.moves);
            candidate.score(replica, control);
        });
        self.rescoring_work = self.candidates.iter().map(|candidate| candidate.work + PAIRS_PER_TRIAL).sum();
    }

    /// Promotes blue nodes that are consistent with no red one, and returns true if there were any.
    fn promote(&mut self) -> bool {
        let unmergeable = self.candidates.iter().filter(|candidate| candidate.best.is_none());
        let unmergeable: Vec<Blue> = unmergeable.map(|candidate| candidate.blue).take(PROMOTIONS_PER_ROUND).collect();
        let old_reds = self.pool.leader().engine.red_count();
        for &blue in &unmergeable {
            let engine = &mut self.pool.leader().engine;
            if !(old_reds..engine.red_count()).any(|red| engine.trial(blue, red, &mut ())) {
                self.apply_move(Move::Promote(blue));
            }
        }
        !unmergeable.is_empty()
    }

    /// Makes every decisive merge or, if there is none, the best few.
    fn merge(&mut self, control: &Control) {
        let mut merges = self.list_best_merges(|_| true);
        if merges[0].2.is_decisive() {
            merges.retain(|&(.., evidence)| evidence.is_decisive());
        } else {
            let batch_factor = self.weak_merges + self.weak_merges.pow(2) / WEAK_MERGE_SCALE;
            merges.truncate(1 + (self.rescoring_work.saturating_mul(batch_factor) / RESCORING_BUDGET) as usize);
            self.weak_merges += merges.len() as u64;
        }
        self.make_merges(merges, control);
    }

    /// Returns the best merge of each candidate, if its score satisfies `predicate`, best first.
    fn list_best_merges(&self, predicate: impl Fn(MergeScore) -> bool) -> Vec<(Blue, Red, MergeScore)> {
        let best_merge = |candidate: &Candidate| candidate.best.map(|(red, evidence)| (candidate.blue, red, evidence));
        let mut merges: Vec<_> =
            self.candidates.iter().filter_map(best_merge).filter(|merge| predicate(merge.2)).collect();
        merges.sort_by_key(|&(.., evidence)| Reverse(evidence.rank()));
        merges
    }

    /// Applies each of `merges` that is still consistent after the earlier ones.
    fn make_merges(&mut self, merges: Vec<(Blue, Red, MergeScore)>, control: &Control) {
        if merges.is_empty() {
            return;
        }
        let mut poller = StopPoller::new(control);
        self.pool.leader().replay(&self.moves);
        for (blue, red, _) in merges {
            let engine = &mut self.pool.leader().engine;
            if poller.poll(engine.graph().work()).is_none() && engine.merge_if_consistent(blue, red, &mut ()) {
                self.moves.push(Move::Merge(blue, red));
                self.pool.leader().replayed += 1;
            }
        }
        self.candidates.iter_mut().for_each(|candidate| candidate.stale = true);
    }
}

/// Counts matched labels, and how many of them lie below one child of the blue node.
#[derive(Default)]
struct BranchMatches {
    matches: Matches,
    before_branch: u32,
    largest_branch: u32,
}

impl FoldObserver for BranchMatches {
    #[inline]
    fn on_node(&mut self, into: NodeId, from: NodeId, labels: [Label; 2]) {
        self.matches.on_node(into, from, labels);
    }

    #[inline]
    fn on_match(&mut self, output: Code) {
        self.matches.on_match(output);
    }

    #[inline]
    fn on_next_branch(&mut self) {
        let branch = self.matches.total() - std::mem::replace(&mut self.before_branch, self.matches.total());
        self.largest_branch = self.largest_branch.max(branch);
    }
}

impl BranchMatches {
    fn evidence(mut self) -> MergeScore {
        self.on_next_branch();
        MergeScore {
            matches: self.matches,
            capped_matches: self.matches.total() - self.largest_branch.saturating_sub(MAX_BRANCH_MATCHES),
        }
    }
}

#[derive(Clone, Copy)]
struct MergeScore {
    matches: Matches,
    /// The matches, less those past [`MAX_BRANCH_MATCHES`] in the largest branch.
    capped_matches: u32,
}

impl MergeScore {
    fn rank(self) -> (u32, u32) {
        (self.capped_matches, self.matches.total())
    }

    fn is_decisive(self) -> bool {
        self.bits() >= DECISIVE_BITS
    }

    /// Counts the bits in the pattern of the matched labels, so that a region in which one label
    /// prevails is no evidence.
    fn bits(self) -> f64 {
        let total = f64::from(self.matches.total().max(1));
        let bits = |count: u32| f64::from(count) / total * (total / f64::from(count.max(1))).log2();
        f64::from(self.capped_matches) * (bits(self.matches.positive) + bits(self.matches.negative))
    }
}
