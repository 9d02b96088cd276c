//! Builds the report that accompanies a learned model.

use std::time::Instant;

use dfalearn_core::{Dfa, Guarantee, Learned, Report, Sample, Stop, Suspect, Verdict};

use crate::description::{ScoredDfa, Usage};
use crate::note::PassiveNote;
use crate::rules::ScoredRule;
use crate::validation::{DEFAULT_EXPONENT, count_accepted_words};

/// The maximum number of words that the notes list. The findings have them all.
pub(crate) const MAX_LISTED_WORDS: usize = 10;

/// Returns `model`, which `algorithm` learned from `sample`, with its guarantee and verdict.
pub fn report_dfa(
    algorithm: &'static str,
    model: Dfa,
    sample: &Sample,
    stop: Option<Stop>,
    started: Instant,
) -> Learned {
    let scored = ScoredDfa::from_labels(model, sample);
    let verdict = scored.make_verdict(scored.estimate_rates(sample, DEFAULT_EXPONENT));
    report_scored_dfa(algorithm, scored, verdict, sample, stop, started)
}

/// As [`report_dfa`], with a given `verdict`.
pub(crate) fn report_scored_dfa(
    algorithm: &'static str,
    ScoredDfa { model, usage, .. }: ScoredDfa,
    verdict: Verdict,
    sample: &Sample,
    stop: Option<Stop>,
    started: Instant,
) -> Learned {
    let mut report = create_report(algorithm, verdict, sample.len(), stop, started);
    if !sample.minority_examples().is_empty() {
        record_errors(&mut report, sample.score_with(sample.minority_examples(), &model).errors());
    }
    if lists_positive_words(&model, &usage, sample) {
        report.add_note(PassiveNote::ListsWords);
    }
    Learned { model, report }
}

/// Returns a report with `verdict`, for a model of any kind whose sample has `word_count` distinct words.
pub(crate) fn create_report(
    algorithm: &'static str,
    verdict: Verdict,
    word_count: usize,
    stop: Option<Stop>,
    started: Instant,
) -> Report {
    let mut report = Report::new(algorithm, stop.map_or(Guarantee::Consistent, Guarantee::Incomplete), started);
    report.add_note(PassiveNote::Verdict { verdict: verdict.clone() });
    let (cases, words) = (verdict.expected.iter().map(|class| class.cases).sum(), word_count as u64);
    if !verdict.trusted && words > 0 && cases >= 2 * words {
        report.add_note(PassiveNote::RepeatsNotCounted { cases, words });
    }
    report.findings.verdict = Some(verdict);
    report
}

/// Adds the method and the text of `rule` to `report`. The model lists the rule's exceptions unless `allows_noise`.
pub(crate) fn report_rule(report: &mut Report, rule: &ScoredRule, allows_noise: bool) {
    /// A longer rule is in the findings, but not in the notes.
    const MAX_SHOWN_LENGTH: usize = 300;
    (report.findings.method, report.findings.rule) = (Some(rule.get_method_name()), rule.candidate.rule.clone());
    if let Some(text) = rule.candidate.rule.clone().filter(|text| text.len() <= MAX_SHOWN_LENGTH) {
        let exception_count = if allows_noise { 0 } else { rule.exceptions.len() as u64 };
        report.add_note(PassiveNote::Rule { text, exception_count });
    }
}

/// Records that the model contradicts `errors` labels, unless the learner was stopped.
pub(crate) fn record_errors(report: &mut Report, errors: u64) {
    if errors > 0 && !matches!(report.guarantee, Guarantee::Incomplete(_)) {
        report.guarantee = Guarantee::Approximate { errors };
    }
}

/// Returns true if a model stores most of the `symbol_count` symbols of its words, each on a transition that only
/// one word takes. `word_counts` has the number of words that take each transition.
pub(crate) fn stores_most_symbols(word_counts: impl Iterator<Item = u32>, symbol_count: usize) -> bool {
    /// Fewer such transitions are usual in the correct model of a tiny sample.
    const MIN_STORED_SYMBOLS: usize = 8;
    let stored = word_counts.filter(|&count| count == 1).count();
    stored >= MIN_STORED_SYMBOLS && 2 * stored > symbol_count
}

fn lists_positive_words(model: &Dfa, usage: &Usage, sample: &Sample) -> bool {
    let positives = sample.endings().iter().filter(|ending| ending.label);
    let symbol_count = positives.map(|ending| sample.prefixes()[ending.node as usize].depth as usize).sum();
    stores_most_symbols(usage.words.iter().map(|counts| counts[1]), symbol_count)
        || count_accepted_words(model).is_some_and(|count| (1..=sample.distinct(true)).contains(&count))
}

/// Adds the words of `sample` whose labels the model contradicts to its findings and notes.
pub(crate) fn list_mislabelled(Learned { model, report }: &mut Learned, sample: &Sample) {
    let (mistakes, alphabet) = (sample.mistakes(model, usize::MAX), sample.alphabet());
    let names = |word| alphabet.decode(word).into_iter().map(str::to_owned).collect();
    let words = mistakes.iter().map(|mistake| Suspect { word: names(&mistake.word), label: mistake.label });
    report.findings.mislabelled = Some(words.collect());
    if !mistakes.is_empty() {
        record_errors(report, sample.score_with(sample.minority_examples(), model).errors());
        report.add_note(PassiveNote::MislabelledWords { count: mistakes.len() });
    }
    for mistake in mistakes.iter().take(MAX_LISTED_WORDS) {
        report.add_note(PassiveNote::MislabelledWord { word: alphabet.quote(&mistake.word), label: mistake.label });
    }
}
