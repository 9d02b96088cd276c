//! The findings and notes of a detector's report.

use std::collections::{BTreeMap, BTreeSet};

use super::calibration::MAX_OUTLIER_FRACTION;
use super::corpus::Corpus;
use crate::error::EstimatorNote;
use dfalearn_core::{Detector, FalseAlarms, Report, Sensitivity, Variant};

/// The most variants that a note quotes, and the most rare ones in the findings.
const MAX_QUOTED: usize = 3;
const MAX_RARE_VARIANTS: usize = 10;

pub(super) fn add_false_alarms(report: &mut Report, bound: FalseAlarms, new_events_alarm: bool) {
    let FalseAlarms { bound: target, shown, held_out: trace_count, alarms: alarm_count } = bound;
    let to_percent = |fraction: f64| (1e5 * fraction).ceil() / 1e3;
    let (percent, target_percent) = (to_percent(shown.max(target)), to_percent(target));
    let reason = match alarm_count {
        _ if shown <= target => None,
        0 => Some(EstimatorNote::MoreTracesNeeded {
            target_percent,
            trace_count: (shown * trace_count as f64 / target / 100.0).ceil() as u64 * 100,
        }),
        _ => Some(EstimatorNote::AlarmsIncluded { alarm_count }),
    };
    report.add_note(EstimatorNote::FalseAlarms { percent, trace_count, reason: reason.map(Into::into) });
    report.notes.extend((!new_events_alarm).then(|| EstimatorNote::NewEventsAllowed.into()));
    report.findings.false_alarms = Some(bound);
}

/// `is_detected` has an entry for each planted fault of `corpus`.
pub(super) fn add_sensitivity(report: &mut Report, corpus: &Corpus<'_>, is_detected: &[bool]) {
    let mut counts = BTreeMap::<_, [u32; 2]>::new();
    for (fault, &is_detected) in corpus.faults.iter().zip(is_detected) {
        let [detected, planted] = counts.entry(fault.kind).or_default();
        (*detected, *planted) = (*detected + u32::from(is_detected), *planted + 1);
    }
    let by_fault = counts.iter().map(|(&kind, &[detected, planted])| (kind, f64::from(detected) / f64::from(planted)));
    let (planted, detected) = (is_detected.len(), is_detected.iter().filter(|&&is_detected| is_detected).count());
    let sensitivity = Sensitivity { rate: detected as f64 / planted as f64, planted, by_fault: by_fault.collect() };
    if planted > 0 {
        report.add_note(EstimatorNote::Sensitivity { sensitivity: sensitivity.clone() });
        report.notes.extend((2 * detected < planted).then(|| EstimatorNote::LowSensitivity.into()));
        report.findings.sensitivity = Some(sensitivity);
    }
}

/// `is_outlier` has an entry for each row of `corpus`.
pub(super) fn add_outliers(report: &mut Report, corpus: &Corpus<'_>, is_outlier: &[bool]) {
    let rows = corpus.rows.iter().zip(is_outlier).filter(|row| *row.1);
    let indices = BTreeSet::from_iter(rows.map(|row| row.0.word_index));
    report.findings.set_aside = Some(indices.iter().map(|&index| decode_word(corpus, index)).collect());
    let quote = |&index: &usize| corpus.sample.alphabet().quote(&corpus.words[index]);
    let (count, examples) = (corpus.count_traces(|row| is_outlier[row]), indices.iter().take(MAX_QUOTED).map(quote));
    report.notes.extend((count > 0).then(|| EstimatorNote::Outliers { count, examples: examples.collect() }.into()));
}

/// Lists the infrequent words that `model` accepts, the highest score first. A fault that recurs is among them.
pub(super) fn add_rare_variants(report: &mut Report, corpus: &Corpus<'_>, weights: &[u32], model: &Detector) {
    let max_weight = MAX_OUTLIER_FRACTION * corpus.count_traces(|_| true) as f64;
    let rare = (0..weights.len()).filter(|&index| weights[index] > 0 && f64::from(weights[index]) <= max_weight);
    let mut scorer = model.scorer();
    let mut scored = Vec::from_iter(rare.map(|index| (scorer(&corpus.words[index]), index)));
    scored.retain(|&(score, _)| score <= Detector::THRESHOLD);
    scored.sort_by(|left, right| right.0.total_cmp(&left.0));
    scored.truncate(MAX_RARE_VARIANTS);
    let quote = |&(_, index): &(f64, usize)| {
        format!("{} ({}×)", corpus.sample.alphabet().quote(&corpus.words[index]), weights[index])
    };
    let examples = Vec::from_iter(scored.iter().take(MAX_QUOTED).map(quote));
    report.notes.extend((!examples.is_empty()).then(|| EstimatorNote::RareVariants { examples }.into()));
    let to_variant = |(score, index)| Variant { word: decode_word(corpus, index), count: weights[index], score };
    report.findings.rarest_normal = Some(scored.into_iter().map(to_variant).collect());
}

fn decode_word(corpus: &Corpus<'_>, index: usize) -> Vec<String> {
    corpus.sample.alphabet().decode(&corpus.words[index]).into_iter().map(str::to_owned).collect()
}
