//! Reports a much smaller model that contradicts a few labels.

use dfalearn_core::{Dfa, Learned, NoisyAlternative, Sample};

use super::tuning::*;
use crate::note::PassiveNote;

pub(super) fn is_much_smaller(noisy: &Dfa, consistent: &Dfa) -> bool {
    2 * noisy.state_count() <= consistent.state_count()
}

/// Adds `alternative`, if there is one, to the findings and notes of `learned`.
pub(super) fn report_noisy_alternative(learned: &mut Learned, alternative: Option<NoisyAlternative>, sample: &Sample) {
    let Learned { model, report } = learned;
    report.findings.noisy_alternative = alternative;
    if let Some(NoisyAlternative { states, errors }) = alternative {
        let percent = 100.0 * errors as f64 / sample.score_with(sample.minority_examples(), model).words() as f64;
        report.add_note(PassiveNote::NoisyAlternative { model_states: model.state_count(), states, errors, percent });
    }
}

/// Returns the size and errors of `noisy`, if it is much smaller than `consistent` and its errors could be noise.
pub(super) fn summarize_noisy_model(noisy: &Dfa, consistent: &Dfa, sample: &Sample) -> Option<NoisyAlternative> {
    let score = sample.score_with(sample.minority_examples(), noisy);
    // Each answer is mostly right, and is given to most of its class.
    let is_sound =
        |right: u64, wrong: u64, lost: u64| right > lost && wrong as f64 <= MAX_NOISE * (wrong + right) as f64;
    (is_much_smaller(noisy, consistent)
        && score.errors() > 0
        && is_sound(score.true_positives, score.false_positives, score.false_negatives)
        && is_sound(score.true_negatives, score.false_negatives, score.false_positives))
    .then_some(NoisyAlternative { states: noisy.state_count(), errors: score.errors() })
}
