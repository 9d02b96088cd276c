//! Five-fold cross-validation over the distinct words of a sample.

use dfalearn_core::{ClassRate, Error, Report, Result, Validation, Verdict, rng};
use rand::seq::SliceRandom;

use super::evaluation::Evaluation;
use crate::note::{Caveat, PassiveNote};

/// The number of folds.
pub const FOLD_COUNT: usize = 5;

/// Folds are held out until about this many words of each class have been tested.
const TARGET_TRIALS: usize = 150;

/// The results of the folds do not apply to a model with more than this many times their mean state count.
const MAX_SIZE_RATIO: f64 = 1.5;

/// A sample on which models of one kind can be cross-validated.
pub trait Dataset: Sized {
    /// The kind of model. Its first symbols are those of the sample.
    type Model;

    /// Runs `model` on each distinct word.
    fn evaluate(&self, model: &Self::Model) -> Evaluation;

    /// Returns the sample of the distinct words whose indices satisfy `keep`.
    ///
    /// # Errors
    ///
    /// Any error of the sample's builder.
    fn select(&self, keep: &dyn Fn(usize) -> bool) -> Result<Self>;

    /// Returns the number of states of `model`.
    fn count_states(model: &Self::Model) -> usize;
}

/// The result of [`cross_validate`].
#[derive(Clone, Debug)]
pub struct CrossValidation {
    /// The rates on the held-out words.
    pub validation: Validation,
    mean_state_count: f64,
}

/// Returns the fold, below [`FOLD_COUNT`], of each of `item_count` items. Fold sizes differ by at most one.
pub fn assign_folds(item_count: usize, seed: u64) -> Vec<usize> {
    let mut folds = Vec::from_iter((0..item_count).map(|index| index % FOLD_COUNT));
    folds.shuffle(&mut rng::seeded(seed));
    folds
}

/// The function with which [`cross_validate`] learns a model from part of a sample.
pub type FoldLearner<'a, D> = dyn FnMut(&D, usize) -> Result<Option<<D as Dataset>::Model>> + 'a;

/// Cross-validates `learn`, which produced `model` from all of `sample`, on at most `max_runs` folds.
///
/// `learn` takes the training words and the planned number of runs, and returns `None` to end the validation early.
///
/// # Errors
///
/// Any error of `learn`.
pub fn cross_validate<D: Dataset>(
    sample: &D,
    model: &D::Model,
    seed: u64,
    max_runs: usize,
    learn: &mut FoldLearner<'_, D>,
) -> Result<CrossValidation> {
    let mut evaluation = sample.evaluate(model);
    let folds = assign_folds(evaluation.outcomes.len(), seed);
    let required_runs = (FOLD_COUNT * TARGET_TRIALS).div_ceil(evaluation.min_class_size());
    let run_count = required_runs.min(FOLD_COUNT).min(max_runs).min(folds.len());
    let mut state_counts = Vec::new();
    for fold in 0..run_count {
        let Some(fold_model) = learn(&sample.select(&|index| folds[index] != fold)?, run_count)? else { break };
        state_counts.push(D::count_states(&fold_model) as f64);
        let outcomes = sample.evaluate(&fold_model).outcomes;
        evaluation.add_trials(|index, _| (folds[index] == fold).then(|| f64::from(outcomes[index].is_wrong)));
    }
    Ok(CrossValidation {
        validation: Validation { words: evaluation.trial_count(), expected: evaluation.rates() },
        mean_state_count: state_counts.iter().sum::<f64>() / state_counts.len().max(1) as f64,
    })
}

impl CrossValidation {
    /// Returns the `estimated` verdict on a model of `state_count` states if its rates and the measured ones are each
    /// above the other's lower bound. Otherwise returns the verdict of the measured rates.
    pub(crate) fn correct_verdict(&self, estimated: Verdict, state_count: usize) -> Verdict {
        let measured = &self.validation.expected;
        let agree =
            |(left, right): (&ClassRate, &ClassRate)| right.rate >= left.at_least && left.rate >= right.at_least;
        let verdict = match estimated.expected.iter().zip(measured).all(agree) {
            true => estimated,
            false => Verdict::new(measured.clone(), estimated.model_bits, estimated.explained_bits),
        };
        if verdict.trusted && state_count as f64 > MAX_SIZE_RATIO * (self.mean_state_count + 2.0) {
            let caveat = Caveat::LargerThanValidated { states: self.mean_state_count };
            return Verdict { trusted: false, caveat: Some(caveat.into()), ..verdict };
        }
        verdict
    }
}

/// Adds `result` to `report`, or a note if the validation was stopped.
///
/// # Errors
///
/// The error in `result`, unless it is [`Error::Stopped`].
pub fn add_validation(result: Result<CrossValidation>, report: &mut Report) -> Result<()> {
    match result {
        Err(Error::Stopped(stop)) => report.add_note(PassiveNote::ValidationStopped { stop }),
        result => {
            let validation = result?.validation;
            report.add_note(PassiveNote::Validation { validation: validation.clone() });
            report.findings.validation = Some(validation);
        }
    }
    Ok(())
}
