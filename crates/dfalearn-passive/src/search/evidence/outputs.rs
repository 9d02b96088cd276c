//! Evidence from the outputs of a Mealy or Moore machine.

use std::sync::Arc;

use super::model::{Evidence, VisitCounts, WithVisitCounts, exceeds_max_drop};
use crate::merge::{Blue, Code, Engine, FoldObserver, Label, Labelled, Move, NodeId, Red, Slot, TrailMark, Trailed};

/// Each matched output saves the bits that it took to encode.
#[derive(Clone, Debug)]
pub(crate) struct Outputs {
    visit_counts: VisitCounts,
    /// The surprisal of each code.
    bits: Arc<[f64]>,
}

impl Outputs {
    /// From the number of outputs that were seen at or below each node.
    pub(crate) fn new(engine: &Engine, observed: &[u32], bits: Arc<[f64]>) -> Self {
        Outputs { visit_counts: VisitCounts::new(engine, observed), bits }
    }
}

struct SurprisalObserver<'a> {
    bits: &'a [f64],
    gain: f64,
}

impl FoldObserver for SurprisalObserver<'_> {
    const SUPPORTS_DFAS: bool = false;

    #[inline]
    fn on_match(&mut self, output: Code) {
        self.gain += self.bits[output as usize];
    }
}

impl Evidence for Outputs {
    type Mark = TrailMark;

    const PAIR_COST: u64 = 14;
    const SWITCHING_COST: u64 = Self::PAIR_COST;
    const BITS_PER_WORD: f64 = 0.5;

    fn visit_counts(&self) -> &VisitCounts {
        &self.visit_counts
    }

    #[inline]
    fn gain(&mut self, engine: &mut Engine, blue: Blue, red: Red) -> Option<f64> {
        let mut observer = SurprisalObserver { bits: &self.bits, gain: 0.0 };
        engine.trial(blue, red, &mut observer).then_some(observer.gain)
    }

    fn apply(&mut self, engine: &mut Engine, selected: Move) -> f64 {
        let mut observer = WithVisitCounts(&mut self.visit_counts, SurprisalObserver { bits: &self.bits, gain: 0.0 });
        engine.apply(selected, &mut observer);
        observer.1.gain
    }

    fn mark(&self) -> Self::Mark {
        self.visit_counts.0.mark()
    }

    fn undo(&mut self, edges: Self::Mark) {
        self.visit_counts.0.undo(edges);
    }

    fn clear_undo_log(&mut self) {
        self.visit_counts.0.clear_undo_log();
    }
}

/// Boyer and Moore's vote: an output, and how many of its votes no other has cancelled. An output that has
/// more than half of the votes is the one that is left, in whatever order they were joined.
#[derive(Clone, Copy, Debug, Default)]
struct Vote {
    output: Code,
    lead: u32,
}

/// As [`Outputs`], where each may be wrong. The outputs observed at a node or slot are votes on its true output.
#[derive(Clone, Debug)]
pub(crate) struct NoisyOutputs {
    outputs: Outputs,
    votes: Trailed<Vote>,
    on_edges: bool,
    /// The bits that a wrong output costs beyond its surprisal.
    error_bits: f64,
}

impl NoisyOutputs {
    /// Creates the evidence for outputs that are each wrong with probability `noise`. `leads` has the vote margin of
    /// each node's output.
    pub(crate) fn new(engine: &Engine, outputs: Outputs, leads: &[u32], noise: f64) -> Self {
        let graph = engine.graph();
        let votes = (0..).zip(graph.by_position(leads)).map(|(index, lead)| Vote { output: graph.code(index), lead });
        let (votes, on_edges) = (Trailed::new(votes.collect()), graph.labelled() == Labelled::OnEdges);
        NoisyOutputs { outputs, votes, on_edges, error_bits: ((1.0 - noise) / noise).log2() }
    }
}

struct VoteObserver<'a> {
    votes: &'a mut Trailed<Vote>,
    bits: &'a [f64],
    on_edges: bool,
    error_bits: f64,
    gain: f64,
    peak: f64,
    /// False while a move is applied, since its fold must be complete.
    may_abort: bool,
}

impl<'a> VoteObserver<'a> {
    fn split(evidence: &'a mut NoisyOutputs, may_abort: bool) -> (Self, &'a mut VisitCounts) {
        let NoisyOutputs { outputs: Outputs { visit_counts, bits }, votes, on_edges, error_bits } = evidence;
        let (on_edges, error_bits) = (*on_edges, *error_bits);
        (VoteObserver { votes, bits, on_edges, error_bits, gain: 0.0, peak: 0.0, may_abort }, visit_counts)
    }

    #[inline]
    fn join(&mut self, into: u32, from: u32) {
        let (kept, removed) = (self.votes[into], self.votes[from]);
        if removed.lead == 0 {
            return;
        }
        let gain_of = |vote: Vote| match vote.lead {
            0 => 0.0,
            lead => f64::from(lead - 1) * self.bits[vote.output as usize],
        };
        let joined = if kept.lead == 0 || kept.output == removed.output {
            Vote { lead: kept.lead + removed.lead, ..removed }
        } else {
            let (winner, loser) = if removed.lead > kept.lead { (removed, kept) } else { (kept, removed) };
            self.gain -= f64::from(loser.lead) * self.error_bits + gain_of(loser);
            return self.votes.set(into, Vote { lead: winner.lead - loser.lead, ..winner });
        };
        self.gain += gain_of(joined) - gain_of(kept) - gain_of(removed);
        self.peak = self.peak.max(self.gain);
        self.votes.set(into, joined);
    }
}

impl FoldObserver for VoteObserver<'_> {
    const SUPPORTS_DFAS: bool = false;
    const ALLOWS_CONFLICTS: bool = true;

    #[inline]
    fn on_edge(&mut self, _: NodeId, into: Slot, from: Slot, shared: bool) {
        match (self.on_edges, shared) {
            (true, true) => self.join(into, from),
            (true, false) => self.votes.set_or_push(into, self.votes[from]),
            (false, _) => {}
        }
    }

    #[inline]
    fn on_node(&mut self, into: NodeId, from: NodeId, _: [Label; 2]) {
        if !self.on_edges {
            self.join(into, from);
        }
    }

    #[inline]
    fn should_abort(&self) -> bool {
        self.may_abort && exceeds_max_drop(self.gain, self.peak)
    }
}

impl Evidence for NoisyOutputs {
    type Mark = [TrailMark; 2];

    const PAIR_COST: u64 = 20;
    const SWITCHING_COST: u64 = Self::PAIR_COST;
    const BITS_PER_WORD: f64 = Outputs::BITS_PER_WORD;

    fn visit_counts(&self) -> &VisitCounts {
        &self.outputs.visit_counts
    }

    fn gain(&mut self, engine: &mut Engine, blue: Blue, red: Red) -> Option<f64> {
        let mark = self.votes.mark();
        let (mut observer, _) = VoteObserver::split(self, true);
        let gain = engine.trial(blue, red, &mut observer).then_some(observer.gain);
        self.votes.undo(mark);
        gain
    }

    fn apply(&mut self, engine: &mut Engine, selected: Move) -> f64 {
        let (votes, visit_counts) = VoteObserver::split(self, false);
        let mut observer = WithVisitCounts(visit_counts, votes);
        engine.apply(selected, &mut observer);
        observer.1.gain
    }

    fn mark(&self) -> Self::Mark {
        [self.outputs.mark(), self.votes.mark()]
    }

    fn undo(&mut self, [edges, votes]: Self::Mark) {
        self.outputs.undo(edges);
        self.votes.undo(votes);
    }

    fn clear_undo_log(&mut self) {
        self.outputs.clear_undo_log();
        self.votes.clear_undo_log();
    }

    fn output(&self, _: &Engine, index: u32) -> Code {
        self.votes[index].output
    }
}
