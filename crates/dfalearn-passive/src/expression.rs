//! The reports on models that were found as expressions, and the search for the expression of a tiny sample.

use std::time::Instant;

use dfalearn_core::{Control, Error, Guarantee, Learned, Report, Result, Sample, Split};
use dfalearn_pattern::{Alternative, Format, MAX_ALTERNATIVE_BITS, ScoredModel, enumerate_expressions, is_enumerable};

use crate::description::ScoredDfa;
use crate::note::PassiveNote;
use crate::options::SearchOptions;
use crate::report::{MAX_LISTED_WORDS, list_mislabelled, report_dfa, report_scored_dfa};
use crate::validation::{make_format_verdict, make_list_verdict};

/// The `method` of a report on the format of a column, and on an enumerated expression.
const FORMAT_METHOD: &str = "format";
const ENUMERATION_METHOD: &str = "expression";

/// Returns the model of `scored`, which is `format` with its exceptions, and its report.
pub(crate) fn report_format(
    algorithm: &'static str,
    scored: ScoredDfa,
    format: &Format,
    sample: &Sample,
    options: SearchOptions,
    control: &Control,
    started: Instant,
) -> Result<Learned> {
    let (stop, alphabet) = (control.stopped(), sample.alphabet());
    let verdict = make_format_verdict(&scored, format, sample, options.seed, control)?;
    let mut learned = report_scored_dfa(algorithm, scored, verdict, sample, stop, started);
    record_expression(&mut learned, FORMAT_METHOD);
    if options.noise {
        list_mislabelled(&mut learned, sample);
        return Ok(learned);
    }
    let report = &mut learned.report;
    let negatives = Vec::from_iter(format.exceptions.iter().filter(|exception| !exception.label));
    if !negatives.is_empty() {
        let regex = format.proposal.model.short_regex();
        report.add_note(PassiveNote::NegativesInFormat { count: negatives.len() as u64, regex });
        for negative in negatives.iter().take(MAX_LISTED_WORDS) {
            report.add_note(PassiveNote::ListItem { text: alphabet.quote(&negative.word) });
        }
    }
    if let Some(inliers) = &format.inliers {
        let mut outliers = Vec::from_iter(format.outliers.iter().map(|outlier| &outlier.word));
        outliers.sort_unstable();
        report.add_note(PassiveNote::Outliers { count: outliers.len() as u64, regex: inliers.short_regex() });
        for word in outliers.iter().take(MAX_LISTED_WORDS) {
            report.add_note(PassiveNote::ListItem { text: alphabet.quote(word) });
        }
        report.findings.strays = Some(outliers.iter().map(|word| alphabet.text(word)).collect());
    }
    format.alternative.iter().for_each(|alternative| record_alternative(report, alternative));
    Ok(learned)
}

/// Records `method` and, if it is short, the expression of the model.
fn record_expression(Learned { model, report }: &mut Learned, method: &'static str) {
    (report.findings.method, report.findings.expression) = (Some(method), model.short_regex());
    report.notes.extend(report.findings.expression.clone().map(|regex| PassiveNote::Expression { regex }.into()));
}

fn record_alternative(report: &mut Report, Alternative { model, deciding_word }: &Alternative) {
    report.add_note(PassiveNote::AlternativePattern { regex: model.short_regex(), word: deciding_word.concat() });
    report.findings.deciding_word = Some(deciding_word.clone());
}

/// Revises an untrusted model of strings that is no format. If it lists a closed set, it gets the verdict on that. If
/// the strings are few, a short expression that describes them better replaces it.
pub(crate) fn refine(
    mut learned: Learned,
    sample: &Sample,
    options: SearchOptions,
    control: &Control,
    started: Instant,
) -> Result<Learned> {
    let Report { algorithm, guarantee, findings, .. } = &learned.report;
    let Some(verdict) = findings.verdict.as_ref().filter(|verdict| !verdict.trusted) else { return Ok(learned) };
    let is_open = *guarantee == Guarantee::Consistent && !options.noise && findings.method != Some(FORMAT_METHOD);
    if !is_open || *sample.alphabet().split() != Split::Characters {
        return Ok(learned);
    }
    if let Some(verdict) = make_list_verdict(&learned.model, sample, verdict) {
        let scored = ScoredDfa::from_labels(learned.model, sample);
        let mut learned = report_scored_dfa(algorithm, scored, verdict, sample, None, started);
        record_expression(&mut learned, FORMAT_METHOD);
        return Ok(learned);
    }
    // A characteristic sample has the empty word, and merging finds its target however long the expression is.
    let may_be_characteristic = sample.endings().first().is_some_and(|ending| ending.node == 0);
    if may_be_characteristic || !is_enumerable(sample) {
        return Ok(learned);
    }
    let incumbent = ScoredModel::new(learned.model.clone(), verdict.model_bits, sample);
    let mut ranked = match enumerate_expressions(sample, incumbent, options.effort, control) {
        Err(Error::Stopped(_)) => return Ok(learned),
        ranked => ranked?,
    };
    let best = ranked.remove(0);
    if best.model != learned.model {
        learned = report_dfa(algorithm, best.model, sample, None, started);
        record_expression(&mut learned, ENUMERATION_METHOD);
    }
    if let Some(second) = ranked.pop().filter(|second| second.bits <= best.bits + MAX_ALTERNATIVE_BITS)
        && let Some(alternative) = Alternative::new(second.model, &learned.model, options.seed)?
    {
        record_alternative(&mut learned.report, &alternative);
    }
    learned.report.seconds = started.elapsed().as_secs_f64();
    Ok(learned)
}
