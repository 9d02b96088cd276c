//! The prior distribution of an edge's target, estimated from similar edges.

use super::fold::Fold;
use dfalearn_core::StateId;
use dfalearn_core::automaton::Edge;

/// The edges with the same output vote in three groups: those on the same input, those out of the same state, and
/// the rest. A fourth has the edges into its source that seem to commute with it. These are the groups' weights.
const GROUP_WEIGHTS: [f32; 4] = [1.0, 0.5, 0.2, 0.8];

/// The initial total of each group, so that a few votes decide little.
const PSEUDOCOUNTS: [f32; 4] = [0.3, 1.0, 1.0, 0.5];

/// The weight of an edge whose own target is uncertain.
const UNCERTAIN_EDGE_WEIGHT: f32 = 0.4;

/// The part of a loop's vote that is for another loop, and not for its own state.
const LOOP_VOTE_FRACTION: f32 = 0.9;

/// The weight that is spread over all states, and that a loop gets in addition.
const SMOOTHING_WEIGHT: f32 = 0.04;

impl Fold {
    /// Returns the similarity of two states, from the inputs that were observed in both.
    fn similarity(&self, left: StateId, right: StateId) -> f32 {
        let (mut same, mut both) = (1, 2);
        for (left, right) in self.machine().outputs_of(left).iter().zip(self.machine().outputs_of(right)) {
            both += u32::from(left.is_some() && right.is_some());
            same += u32::from(left.is_some() && left == right);
        }
        let fraction = same as f32 / both as f32;
        let are_related = self.origins[left.index()] == right || self.origins[right.index()] == left;
        fraction * fraction * fraction * fraction * fraction * if are_related { 2.0 } else { 1.0 }
    }

    /// Where `first` and then `second` lead if they are taken in the other order, and each has the same output so.
    #[inline]
    fn find_commuted_target(&self, first: Edge, second: Edge) -> Option<StateId> {
        if self.target(first) != second.source || first.source == second.source {
            return None;
        }
        let output = |edge: Edge| self.output(edge.source, edge.symbol);
        let early = Edge { source: first.source, ..second };
        let late = Edge { source: self.target(early), ..first };
        (output(early)? == output(second)? && output(late)? == output(first)?).then(|| self.target(late))
    }

    /// For each state, a weight for the probability that `edge` leads there.
    pub(super) fn compute_prior(&self, edge: Edge) -> Vec<f32> {
        let (states, own) = (self.basis.len(), self.slot(edge));
        let (mut votes, mut totals) = (vec![[0.0f32; 4]; states], PSEUDOCOUNTS);
        for source in self.table.states() {
            for symbol in self.inputs() {
                let slot = self.slot(Edge { source, symbol });
                if let Some(target) = self.find_commuted_target(Edge { source, symbol }, edge) {
                    votes[target.index()][3] += 1.0;
                    totals[3] += 1.0;
                }
                if self.outputs[slot] != self.outputs[own] || slot == own {
                    continue;
                }
                let (group, similarity) = match (symbol == edge.symbol, source == edge.source) {
                    (true, _) => (0, self.similarity(edge.source, source)),
                    (_, true) => (1, 1.0),
                    _ => (2, 1.0),
                };
                let (evidence, target) = (&self.evidence[slot], self.table.next(source, symbol));
                let is_uncertain = evidence.compared == 0 || !evidence.alternatives.is_empty();
                let weight = if is_uncertain { UNCERTAIN_EDGE_WEIGHT * similarity } else { similarity };
                let as_loop = if target == source { LOOP_VOTE_FRACTION * weight } else { 0.0 };
                votes[edge.source.index()][group] += as_loop;
                votes[target.index()][group] += weight - as_loop;
                totals[group] += weight;
            }
        }
        let probability =
            |votes: &[f32; 4]| (0..4).map(|group| GROUP_WEIGHTS[group] * votes[group] / totals[group]).sum::<f32>();
        let mut prior: Vec<f32> =
            votes.iter().map(|votes| probability(votes) + SMOOTHING_WEIGHT / states as f32).collect();
        prior[edge.source.index()] += SMOOTHING_WEIGHT;
        prior
    }

    /// The states, from the likeliest target of `edge` down.
    pub(super) fn rank_targets(&self, edge: Edge) -> Vec<StateId> {
        let (prior, mut ranked) = (self.compute_prior(edge), Vec::from_iter(self.table.states()));
        ranked.sort_by(|left, right| prior[right.index()].total_cmp(&prior[left.index()]));
        ranked
    }
}
