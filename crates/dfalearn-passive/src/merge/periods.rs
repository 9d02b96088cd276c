//! Decides merges over one symbol without folding.
//!
//! The tree is then a chain, and the first merge closes it into a loop. Whether that fits depends only on the length of
//! the loop and on where it starts, so one scan serves every merge with that length. A fold may have to go all the way
//! round before it fails, which for every pair of nodes takes cubic time.

use std::sync::Arc;

use super::types::{Code, NodeId};

#[derive(Clone, Debug)]
pub(super) struct Periods {
    /// The labelled nodes, deepest first, each with a code for its label.
    labels: Arc<[(NodeId, Code)]>,
    /// For each length of loop, the first node at which it can start, or zero until that is known.
    starts: Vec<NodeId>,
    /// For each residue modulo the period, the last period that had a label there, and that label.
    residues: Vec<(u32, Code)>,
}

impl Periods {
    /// From the code of each node, in order, which is zero where it has no label.
    pub(super) fn new(codes: impl Iterator<Item = Code>) -> Self {
        let codes: Vec<(NodeId, Code)> = (0..).zip(codes).collect();
        let labels = codes.iter().rev().filter(|(_, code)| *code != 0).copied().collect();
        Periods { labels, starts: vec![0; codes.len()], residues: vec![(0, 0); codes.len()] }
    }

    /// Returns true if `blue` can be merged into `red`, and adds the number of labels read to `work`.
    pub(super) fn is_consistent(&mut self, blue: NodeId, red: NodeId, work: &mut u64) -> bool {
        let period = blue - red;
        let start = &mut self.starts[period as usize];
        if *start == 0 {
            let conflict = self.labels.iter().find(|&&(node, code)| {
                *work += 1;
                let later = std::mem::replace(&mut self.residues[(node % period) as usize], (period, code));
                later.0 == period && later.1 != code
            });
            *start = conflict.map_or(1, |conflict| conflict.0 + 1);
        }
        red >= *start
    }
}

#[cfg(test)]
mod tests {
    use rand::RngExt;

    use crate::merge::{Engine, Labelled, Move, rpni};
    use dfalearn_core::{Alphabet, Control, Sample, Word, rng};

    fn chain(labels: impl Iterator<Item = (usize, bool)>) -> Sample {
        let words = labels.map(|(length, label)| (Word::from_indices(vec![0; length]), label));
        Sample::from_words(&Alphabet::numbered(1).unwrap(), words).unwrap()
    }

    #[test]
    fn period_check_matches_the_fold_under_every_labelling() {
        let (rng, mut outcomes) = (&mut rng::seeded(1), [0; 2]);
        for _ in 0..100 {
            let labels = (0..25).map(|length| (length, rng.random_range(0..12))).filter(|(_, draw)| *draw < 5);
            let sample = chain(labels.map(|(length, draw)| (length, draw == 0)));
            let codes = (0..=sample.prefixes().len()).map(|node| if node == 0 { 0 } else { rng.random_range(0..3) });
            let codes: Vec<_> = codes.collect();
            let with_outputs = |labelled| Engine::with_outputs(&sample, labelled, &codes);
            for mut engine in [Engine::new(&sample), with_outputs(Labelled::OnNodes), with_outputs(Labelled::OnEdges)] {
                let mut folding = engine.clone();
                folding.periods = None;
                for blue in 0..sample.prefixes().len() as u32 - 1 {
                    for red in 0..=blue {
                        let fits = engine.closes_consistent_loop(blue, red);
                        assert_eq!(fits, folding.trial(blue, red, &mut ()));
                        outcomes[usize::from(fits)] += 1;
                    }
                    engine.commit(Move::Promote(blue), &mut ());
                    folding.commit(Move::Promote(blue), &mut ());
                }
            }
        }
        assert!(outcomes.iter().all(|&count| count > 1000), "{outcomes:?}");
    }

    #[test]
    fn work_for_a_cycle_is_linear_in_the_sample_size() {
        let [small, large] = [100, 400].map(|states| {
            let sample = chain((0..3 * states).map(|length| (length, length % states == 0)));
            let outcome = rpni::run(&sample, None, &Control::new()).unwrap();
            assert_eq!(outcome.model.state_count(), states);
            outcome.work
        });
        assert!(large < 18 * small, "{small}, then {large}");
    }
}
