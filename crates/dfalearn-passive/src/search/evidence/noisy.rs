//! Evidence where each label may have been flipped.

use super::model::{Evidence, VisitCounts, WithVisitCounts, exceeds_max_drop};
use crate::merge::{Blue, Engine, FoldObserver, Label, Move, NodeId, Red, TrailMark, Trailed, subtree_sums};
use dfalearn_core::Sample;

/// Beyond this margin of one label over the other, a node's label is treated as certain.
const CERTAIN_LEAD: i32 = 64;

/// A node has one true label, and the labels of its words are votes on it.
#[derive(Clone, Debug)]
pub(crate) struct NoisyLabels {
    visit_counts: VisitCounts,
    /// For each node, its positive words less its negative ones.
    leads: Trailed<i32>,
    odds: Odds,
}

#[derive(Clone, Debug)]
struct Odds {
    /// Half the bits by which one vote shifts the odds.
    half_vote: f64,
    /// The log likelihood of each lead, less the part that grows with it, from −`CERTAIN_LEAD` up.
    residual_bits: Vec<f64>,
}

impl Odds {
    /// The log likelihood of a node's votes, less a term that no merge changes.
    #[inline]
    fn bits(&self, lead: i32) -> f64 {
        let index = lead.clamp(-CERTAIN_LEAD, CERTAIN_LEAD) + CERTAIN_LEAD;
        f64::from(lead.abs()) * self.half_vote + self.residual_bits[index as usize]
    }
}

impl NoisyLabels {
    /// For labels that are each flipped with probability `noise`, below a half.
    pub(crate) fn new(sample: &Sample, engine: &Engine, noise: f64) -> Self {
        let mut leads = vec![0; engine.graph().node_bound()];
        for ending in sample.endings() {
            leads[ending.node as usize + 1] = if ending.label { 1 } else { -1 };
        }
        let (fraction, flip_odds) = (sample.positive_fraction(), noise / (1.0 - noise));
        let residual_bits = |lead: i32| {
            let leading = if lead > 0 { fraction } else { 1.0 - fraction };
            (leading + (1.0 - leading) * flip_odds.powi(lead.abs())).log2()
        };
        let odds = Odds {
            half_vote: -flip_odds.log2() / 2.0,
            residual_bits: (-CERTAIN_LEAD..=CERTAIN_LEAD).map(residual_bits).collect(),
        };
        NoisyLabels {
            visit_counts: VisitCounts::new(engine, &subtree_sums(sample, |_, _| 1)),
            leads: Trailed::new(leads),
            odds,
        }
    }
}

struct LabelVotes<'a> {
    leads: &'a mut Trailed<i32>,
    odds: &'a Odds,
    gain: f64,
    /// The most that the gain has been.
    peak: f64,
}

impl FoldObserver for LabelVotes<'_> {
    const SUPPORTS_OUTPUTS: bool = false;
    const ALLOWS_CONFLICTS: bool = true;

    #[inline]
    fn on_node(&mut self, into: NodeId, from: NodeId, _: [Label; 2]) {
        let (kept, removed) = (self.leads[into], self.leads[from]);
        if removed != 0 {
            self.leads.set(into, kept + removed);
            self.gain += self.odds.bits(kept + removed) - self.odds.bits(kept) - self.odds.bits(removed);
            self.peak = self.peak.max(self.gain);
        }
    }

    #[inline]
    fn should_abort(&self) -> bool {
        exceeds_max_drop(self.gain, self.peak)
    }
}

impl Evidence for NoisyLabels {
    type Mark = [TrailMark; 2];

    const PAIR_COST: u64 = 16;
    const BITS_PER_WORD: f64 = 0.5;

    fn visit_counts(&self) -> &VisitCounts {
        &self.visit_counts
    }

    fn gain(&mut self, engine: &mut Engine, blue: Blue, red: Red) -> Option<f64> {
        let mark = self.leads.mark();
        let mut votes = LabelVotes { leads: &mut self.leads, odds: &self.odds, gain: 0.0, peak: 0.0 };
        let gain = engine.trial(blue, red, &mut votes).then_some(votes.gain);
        self.leads.undo(mark);
        gain
    }

    fn apply(&mut self, engine: &mut Engine, selected: Move) -> f64 {
        let mut observer = WithVisitCounts(
            &mut self.visit_counts,
            LabelVotes { leads: &mut self.leads, odds: &self.odds, gain: 0.0, peak: 0.0 },
        );
        engine.apply(selected, &mut observer);
        observer.1.gain
    }

    fn accepts(&self, _: &Engine, node: NodeId) -> bool {
        self.leads[node] > 0
    }

    fn mark(&self) -> Self::Mark {
        [self.visit_counts.0.mark(), self.leads.mark()]
    }

    fn undo(&mut self, [edges, nodes]: Self::Mark) {
        self.visit_counts.0.undo(edges);
        self.leads.undo(nodes);
    }
}
