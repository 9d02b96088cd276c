//! The verdict on the format of a column of strings.

use dfalearn_core::{ClassRate, Control, Dfa, Result, Sample, StateId, Verdict};
use dfalearn_pattern::{Column, Format, detect_drift, estimate_copy_count};

use super::cross_validation::{Dataset, FOLD_COUNT, cross_validate};
use super::evaluation::wilson_lower_bound;
use crate::description::ScoredDfa;
use crate::note::Caveat;

/// The search selects patterns that expect few misses, so they have about this many times as many. See
/// `bench/columns.py`.
const MISS_FACTOR: f64 = 2.0;

/// Returns the verdict on `scored`, which is `format` with its exceptions.
pub(crate) fn make_format_verdict(
    scored: &ScoredDfa,
    format: &Format,
    sample: &Sample,
    seed: u64,
    control: &Control,
) -> Result<Verdict> {
    let mut verdict = estimate_verdict(scored, format, sample, MISS_FACTOR * format.proposal.misses());
    if let Some(list_verdict) = make_list_verdict(&scored.model, sample, &verdict) {
        return Ok(list_verdict);
    }
    if let Some(rate) = validate_repeats(scored, format, sample, seed, control)?
        && rate.at_least < verdict.expected[0].at_least
    {
        verdict.expected[0] = ClassRate { cases: verdict.expected[0].cases, ..rate };
        verdict = scored.make_verdict(verdict.expected);
    }
    Ok(apply_drift_test(verdict, &scored.model, sample))
}

fn apply_drift_test(verdict: Verdict, model: &Dfa, sample: &Sample) -> Verdict {
    let has_drift = detect_drift(model, sample.ordered_positives());
    if has_drift { Verdict { trusted: false, caveat: Some(Caveat::Drift.into()), ..verdict } } else { verdict }
}

/// Returns the verdict if the pattern misses `miss_count` of its values. It also misclassifies words like its listed
/// exceptions.
fn estimate_verdict(scored: &ScoredDfa, format: &Format, sample: &Sample, miss_count: f64) -> Verdict {
    let positive_misses = miss_count * sample.distinct(true) as f64 / format.proposal.value_count as f64;
    let miss_rates = [(true, positive_misses), (false, format.narrowing_count.into())].map(|(label, misses)| {
        let exception_count = format.exceptions.iter().filter(|exception| exception.label == label).count();
        ((exception_count as f64 + misses) / sample.distinct(label).max(1) as f64).min(1.0)
    });
    let mut evaluation = sample.evaluate(&scored.model);
    evaluation.add_trials(|_, outcome| Some(miss_rates[outcome.class as usize]));
    scored.make_verdict(evaluation.rates())
}

/// The pattern search takes a repeat as evidence for a keyword or a bound, so its estimate may omit one miss for each
/// repeated value. If those could decide the verdict, returns the rate on held-out positive words.
fn validate_repeats(
    scored: &ScoredDfa,
    format: &Format,
    sample: &Sample,
    seed: u64,
    control: &Control,
) -> Result<Option<ClassRate>> {
    let (repeat_count, miss_count) = (format.proposal.repeated_value_count, MISS_FACTOR * format.proposal.misses());
    if repeat_count == 0 {
        return Ok(None);
    }
    let mut worst_case = estimate_verdict(scored, format, sample, miss_count + repeat_count as f64);
    if worst_case.trusted {
        return Ok(None);
    }
    let learn = &mut |part: &Sample, _| {
        Ok((!part.is_empty()).then(|| Column::new(part, control).proposal().ok()).flatten().map(|found| found.model))
    };
    let mut measured =
        cross_validate(&sample.part(|_, label| label), &scored.model, seed, FOLD_COUNT, learn)?.validation;
    Ok(Some(if measured.words == 0 { &mut worst_case.expected } else { &mut measured.expected }.swap_remove(0)))
}

/// Returns `verdict` with the rate of a closed set, if `model` lists the positive strings of `sample` and most rows
/// repeat an earlier one. The rate is the fraction of such rows, so a few copies of each row do not earn trust.
pub(crate) fn make_list_verdict(model: &Dfa, sample: &Sample, verdict: &Verdict) -> Option<Verdict> {
    let (value_count, row_count) = (sample.distinct(true), sample.count(true));
    let change_count = estimate_change_count(sample.ordered_positives(), row_count);
    let rate = Some(1.0 - value_count as f64 / change_count).filter(|&rate| rate > 0.5)?;
    let counts = Vec::from_iter(sample.endings().iter().filter(|ending| ending.label).map(|ending| ending.count));
    if estimate_copy_count(counts.iter().copied()) > 1 || count_accepted_words(model) != Some(value_count) {
        return None;
    }
    let mut rates = verdict.expected.clone();
    rates[0] =
        ClassRate { rate, at_least: wilson_lower_bound(rate, change_count), unseen_rate: 0.0, ..rates[0].clone() };
    let caveat = Some(Caveat::ClosedSet { count: value_count as u64 }.into());
    let verdict = Verdict { caveat, ..Verdict::new(rates, verdict.model_bits, verdict.explained_bits) };
    Some(apply_drift_test(verdict, model, sample))
}

/// Returns how many of `row_count` rows differ from the row before, given a subsample of them in order. A run of equal
/// values is no more evidence than one row.
fn estimate_change_count(ordered_rows: &[impl PartialEq], row_count: u64) -> f64 {
    let change_count = ordered_rows.array_windows().filter(|[previous, row]| previous != row).count();
    row_count as f64 * change_count as f64 / ordered_rows.len().max(1) as f64
}

/// Returns true if `row_count` rows, of which `ordered_rows` is a subsample, show that a format reaches the promised
/// rate. It rejects `outlier_fraction` of them, and its search expects it to miss `miss_rate` of the others.
pub fn has_sufficient_rows(ordered_rows: &[&str], row_count: u64, outlier_fraction: f64, miss_rate: f64) -> bool {
    let rate = (1.0 - outlier_fraction - MISS_FACTOR * miss_rate).max(0.0);
    wilson_lower_bound(rate, 1.0 + estimate_change_count(ordered_rows, row_count)) >= Verdict::PROMISED_RATE
}

/// Returns the number of words that the minimal DFA `model` accepts, saturated, or `None` if it is infinite.
pub(crate) fn count_accepted_words(model: &Dfa) -> Option<usize> {
    let (table, dead) = (model.table(), model.dead_state());
    let mut in_degrees = vec![0u32; model.state_count()];
    table.targets().iter().for_each(|target| in_degrees[target.index()] += 1);
    let mut path_counts = vec![0usize; model.state_count()];
    path_counts[0] = 1;
    // Kahn's topological sort visits every live state unless they have a cycle.
    let mut ready = Vec::from_iter((in_degrees[0] == 0).then_some(StateId::INITIAL));
    let (mut visited, mut accepted) = (usize::from(dead.is_some()), 0usize);
    while let Some(state) = ready.pop() {
        let paths = path_counts[state.index()];
        (visited, accepted) = (visited + 1, accepted.saturating_add(if model.is_accepting(state) { paths } else { 0 }));
        for &target in table.row(state).iter().filter(|&&target| Some(target) != dead) {
            path_counts[target.index()] = path_counts[target.index()].saturating_add(paths);
            in_degrees[target.index()] -= 1;
            ready.extend((in_degrees[target.index()] == 0).then_some(target));
        }
    }
    (visited == model.state_count()).then_some(accepted)
}
