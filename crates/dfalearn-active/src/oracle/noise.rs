//! The measured faults of a system, and the sequential test that decides an output at that rate.

use dfalearn_core::Symbol;

use super::voting::Tally;

/// An output is decided once it leads every other by these log odds.
const DECISION_LOG_ODDS: f64 = 6.0;

/// The prior log odds in favour of the hypothesis's output. They exceed [`DECISION_LOG_ODDS`], so one observation that
/// agrees with the hypothesis suffices.
const PREDICTION_LOG_ODDS: f64 = 8.0;

/// The log odds that overturn a prediction, and that the evidence for a new state must have.
const PROOF_LOG_ODDS: f64 = DECISION_LOG_ODDS + PREDICTION_LOG_ODDS;

/// Where noise cannot explain a second output, the first needs this many times the votes of all others.
const MAJORITY_RATIO: u32 = 2;

/// The effect of faults on the state is probed until this many probes have had a result.
const MAX_PROBES: u32 = 60;

/// What a vote has to establish.
#[derive(Clone, Copy)]
pub(super) enum Standard {
    /// The most probable output, given the hypothesis's prediction if it has one.
    Likely(Option<Symbol>),
    /// An output that does not depend on the hypothesis, and was observed at least this often.
    Proven { quorum: u32 },
}

/// The state of a system after a faulty step.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum FaultEffect {
    /// The transition was taken, and its reply was lost or wrong.
    Advanced,
    /// The request was lost.
    Unchanged,
    Other,
}

#[derive(Default)]
pub(super) struct NoiseEstimate {
    /// How often each output was observed where another one was right.
    faults: Tally,
    /// The number of probes that found each [`FaultEffect`].
    effect_counts: [u32; 3],
    /// The live steps so far, and the number of distinct outputs among them.
    pub(super) exposure: (u64, usize),
    /// The probability that an undetected fault precedes the step that is being decided.
    pub(super) hidden_fault_probability: f64,
}

impl NoiseEstimate {
    pub(super) fn add_faults(&mut self, output: Symbol, count: u32) {
        self.faults.add(output, count);
    }

    pub(super) fn add_effect(&mut self, effect: FaultEffect) {
        self.effect_counts[effect as usize] += 1;
    }

    pub(super) fn needs_probes(&self) -> bool {
        self.effect_counts.iter().sum::<u32>() < MAX_PROBES
    }

    /// Returns the usual effect of a fault, and the probability that a fault has another.
    pub(super) fn predict_effect(&self) -> (FaultEffect, f64) {
        let [advanced, unchanged, other] = self.effect_counts.map(f64::from);
        let effect = if unchanged > advanced { FaultEffect::Unchanged } else { FaultEffect::Advanced };
        (effect, (advanced.min(unchanged) + other + 1.0) / (advanced + unchanged + other + 2.0))
    }

    /// Returns the probability that a request is lost and gives `output`. Where that is the expected one, nothing shows it.
    pub(super) fn estimate_loss_rate(&self, output: Symbol) -> f64 {
        let [advanced, unchanged, other] = self.effect_counts.map(f64::from);
        let rate = f64::from(self.faults.count(output)) / (self.exposure.0 + 1) as f64;
        rate * (unchanged + other + 1.0) / (advanced + unchanged + other + 2.0)
    }

    /// Returns the mean number of steps from one fault to the next.
    pub(super) fn mean_fault_interval(&self) -> u64 {
        self.exposure.0 / u64::from(self.faults.total().max(1))
    }

    /// Returns the log odds that one observation of `output` adds in its favour: the rarer it is as a fault, the more.
    fn weigh_observation(&self, output: Symbol) -> f64 {
        // As in Witten-Bell smoothing, a new faulty output is as likely as new ones have been.
        let pseudocount = (self.faults.entries().len() + 1) as f64 / (self.exposure.1 + 1) as f64;
        let rate = (f64::from(self.faults.count(output)) + pseudocount) / (self.exposure.0 + 1) as f64;
        (-libm::log(rate + self.hidden_fault_probability)).clamp(1.0, PROOF_LOG_ODDS - 1.0)
    }

    /// Returns the most probable output of `votes` with its lead in log odds. Returns `None` if noise cannot explain the
    /// other votes, and they are not clearly outnumbered.
    pub(super) fn find_leader(&self, votes: &Tally, predicted: Option<Symbol>) -> Option<(Symbol, f64)> {
        let weigh = |output| f64::from(votes.count(output)) * self.weigh_observation(output);
        let compute_score = |output| weigh(output) + if Some(output) == predicted { PREDICTION_LOG_ODDS } else { 0.0 };
        let outputs = || votes.entries().iter().map(|&(output, _)| output);
        if outputs().filter(|&output| weigh(output) >= PROOF_LOG_ODDS).count() > 1 {
            let majority = votes.mode().filter(|&(_, count)| count >= MAJORITY_RATIO * (votes.total() - count));
            return majority.map(|(output, _)| (output, weigh(output)));
        }
        let leader = outputs().max_by(|&left, &right| compute_score(left).total_cmp(&compute_score(right)))?;
        let others = outputs().chain(predicted).filter(|&output| output != leader);
        Some((leader, compute_score(leader) - others.map(compute_score).fold(0.0, f64::max)))
    }

    /// Returns the output that `votes` establish by `standard`, if any.
    pub(super) fn decide(&self, votes: &Tally, standard: Standard) -> Option<Symbol> {
        let (predicted, min_lead, quorum) = match standard {
            Standard::Likely(predicted) => (predicted, DECISION_LOG_ODDS, 1),
            Standard::Proven { quorum } => (None, PROOF_LOG_ODDS, quorum),
        };
        let (leader, lead) = self.find_leader(votes, predicted)?;
        (lead >= min_lead && votes.count(leader) >= quorum).then_some(leader)
    }
}
