//! A probabilistic automaton whose states cannot be told from the symbols, as in a hidden Markov model.

use serde::{Deserialize, Serialize};

use crate::automaton::EstimateError;
use crate::{Error, Result, limits};

/// The hidden states, as the model file has them.
///
/// The weights of the starts are scaled to sum to 1, and so are those of each state.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct HiddenWeights {
    /// The fraction of all words that come from it, and not from the automaton with counts.
    #[serde(rename = "share")]
    pub fraction: f32,
    /// After a prefix that this fraction of the words have, the counts alone decide half of the next step, and after a
    /// commoner one more than half. Hidden states are fitted to all steps alike, and counts do best on these few.
    #[serde(default)]
    pub common: Option<f32>,
    /// The initial weight of each state.
    pub starts: Vec<f32>,
    /// The weight of ending in each state.
    pub endings: Vec<f32>,
    /// Source, symbol, target and weight.
    pub edges: Vec<(u32, u32, u32, f32)>,
}

#[derive(Clone, Debug)]
pub(super) struct HiddenModel {
    pub(super) weights: HiddenWeights,
    /// By outcome and state. The last outcome is ending.
    probabilities: Vec<f64>,
    /// By symbol and source.
    edges: Vec<Vec<TargetRun>>,
}

/// The probabilities of neighbouring targets, which are added up several at a time.
#[derive(Clone, Debug)]
struct TargetRun {
    first: usize,
    probabilities: Vec<f64>,
}

/// A run continues across this many targets with a probability of 0.
const MAX_GAP: usize = 16;

/// Adds to the last of the `runs`, if `target` is near enough.
fn extend(runs: &mut Vec<TargetRun>, target: usize, probability: f64) {
    match runs.last_mut().filter(|run| (run.first..run.first + run.probabilities.len() + MAX_GAP).contains(&target)) {
        Some(TargetRun { first, probabilities }) => {
            probabilities.resize(probabilities.len().max(target - *first + 1), 0.0);
            probabilities[target - *first] += probability;
        }
        None => runs.push(TargetRun { first: target, probabilities: vec![probability] }),
    }
}

impl HiddenModel {
    pub(super) fn new(weights: HiddenWeights, symbols: usize) -> Result<Self> {
        let HiddenWeights { fraction, common, starts, endings, edges: edge_list } = &weights;
        let states = starts.len();
        limits::check_counted_table(states, symbols)?;
        let is_in_range = |&(source, symbol, target, _): &(u32, u32, u32, f32)| {
            (source.max(target) as usize) < states && (symbol as usize) < symbols
        };
        let mut values = starts.iter().chain(endings).chain(common).chain(edge_list.iter().map(|edge| &edge.3));
        let are_weights =
            values.all(|weight| (0.0..=f32::MAX).contains(weight)) && starts.iter().any(|&start| start > 0.0);
        if !(are_weights
            && (0.0..1.0).contains(fraction)
            && endings.len() == states
            && edge_list.iter().all(is_in_range))
        {
            return Err(Error::input(EstimateError::InvalidHiddenStates));
        }
        let mut totals: Vec<f64> = endings.iter().copied().map(f64::from).collect();
        edge_list.iter().for_each(|&(source, _, _, weight)| totals[source as usize] += f64::from(weight));
        let (mut probabilities, mut edges) = (vec![0.0; symbols * states], vec![Vec::new(); symbols * states]);
        for &(source, symbol, target, weight) in edge_list.iter().filter(|edge| edge.3 > 0.0) {
            let (index, probability) =
                (symbol as usize * states + source as usize, f64::from(weight) / totals[source as usize]);
            probabilities[index] += probability;
            extend(&mut edges[index], target as usize, probability);
        }
        probabilities.extend(
            endings
                .iter()
                .zip(totals)
                .map(|(&ending, total)| if total > 0.0 { f64::from(ending) / total } else { 1.0 }),
        );
        Ok(HiddenModel { weights, probabilities, edges })
    }

    /// Returns the weight of each state before any symbol. They sum to [`HiddenWeights::fraction`].
    pub(super) fn start(&self) -> Vec<f64> {
        let starts = || self.weights.starts.iter().copied().map(f64::from);
        let scale = f64::from(self.weights.fraction) / starts().sum::<f64>();
        starts().map(|start| start * scale).collect()
    }

    /// Returns the joint weight of `states` and the next `outcome`.
    pub(super) fn weigh_outcome(&self, states: &[f64], outcome: usize) -> f64 {
        states
            .iter()
            .zip(&self.probabilities[outcome * states.len()..])
            .map(|(weight, probability)| weight * probability)
            .sum()
    }

    /// Replaces `next` with the weights of the states after `symbol`.
    pub(super) fn step(&self, states: &[f64], symbol: usize, next: &mut Vec<f64>) {
        // So little of the belief changes nothing, and arithmetic is slow near underflow.
        let negligible = (1e-7 * states.iter().sum::<f64>()).max(1e-100);
        next.clear();
        next.resize(states.len(), 0.0);
        for (&weight, edges) in states.iter().zip(&self.edges[symbol * states.len()..]) {
            for TargetRun { first, probabilities } in edges.iter().filter(|_| weight > negligible) {
                next[*first..]
                    .iter_mut()
                    .zip(probabilities)
                    .for_each(|(next, probability)| *next += weight * probability);
            }
        }
    }
}
