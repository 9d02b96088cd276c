//! Evidence where words are drawn without regard to the target, so that only labels inform.

use super::model::{Evidence, VisitCounts, WithVisitCounts};
use crate::merge::{Blue, Engine, Matches, Move, Red, TrailMark, subtree_sums};
use dfalearn_core::Sample;

/// Each matched label saves the bits that it took to encode.
#[derive(Clone, Debug)]
pub(crate) struct Labels {
    visit_counts: VisitCounts,
    positive_bits: f64,
    negative_bits: f64,
}

impl Labels {
    pub(crate) fn new(sample: &Sample, engine: &Engine) -> Self {
        let fraction = sample.positive_fraction();
        let visit_counts = VisitCounts::new(engine, &subtree_sums(sample, |_, _| 1));
        Labels { visit_counts, positive_bits: -fraction.log2(), negative_bits: -(1.0 - fraction).log2() }
    }

    fn bits(&self, matches: Matches) -> f64 {
        f64::from(matches.positive) * self.positive_bits + f64::from(matches.negative) * self.negative_bits
    }
}

impl Evidence for Labels {
    type Mark = TrailMark;

    const PAIR_COST: u64 = 9;
    const BITS_PER_WORD: f64 = 0.5;

    fn visit_counts(&self) -> &VisitCounts {
        &self.visit_counts
    }

    #[inline]
    fn gain(&mut self, engine: &mut Engine, blue: Blue, red: Red) -> Option<f64> {
        engine.evidence(blue, red).map(|matches| self.bits(matches))
    }

    fn apply(&mut self, engine: &mut Engine, selected: Move) -> f64 {
        let mut observer = WithVisitCounts(&mut self.visit_counts, Matches::default());
        engine.apply(selected, &mut observer);
        let matches = observer.1;
        self.bits(matches)
    }

    fn mark(&self) -> Self::Mark {
        self.visit_counts.0.mark()
    }

    fn undo(&mut self, edges: Self::Mark) {
        self.visit_counts.0.undo(edges);
    }
}
