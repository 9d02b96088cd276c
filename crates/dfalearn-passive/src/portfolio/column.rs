//! The generator that reads the positive words as a column of strings.

use dfalearn_core::{Control, Sample, Split};
use dfalearn_pattern::{Column, Format, Proposal};

use super::task::{AnyFit, DfaGenerator, Fit, Method, Task};
use super::tuning::*;
use super::walkers::run_greedy_traces;
use crate::description::{ScoredDfa, compute_label_bits};
use crate::exceptions::with_exceptions;
use crate::log2::log2_choose;
use crate::rules::{RuleOr, get_error_weight};
use crate::scheduler::{Candidate, Generator, Step, Support};

/// Finds the format of the positive words, if they are a column of strings.
pub(super) fn create_format_generator<'a>(task: &'a Task<'a>) -> DfaGenerator<'a> {
    Generator::new(0, |_, _| Ok(Step { candidate: find_format(task), ..Step::default() }))
}

/// Returns `None` if state merging describes the positive words better, or the format says little about the labels.
fn find_format(task: &Task<'_>) -> Option<Candidate<AnyFit>> {
    let Task { sample, options, control, .. } = *task;
    let kind = ColumnKind::detect(sample)?;
    let column = Column::new(sample, control);
    let proposal = column.proposal().ok()?;
    let (positive_count, negative_count) = (sample.distinct(true), sample.distinct(false));
    let is_uninformative =
        |accepted_count: usize| accepted_count as f64 > MAX_NEGATIVE_MATCH_FRACTION * negative_count as f64;
    if kind != ColumnKind::Text
        && negative_count > 0
        && is_uninformative(sample.score(&proposal.model).false_positives as usize)
    {
        return None;
    }
    let subsample = Sample::from_words(sample.alphabet(), column.subsample().map(|word| (word.clone(), true))).ok()?;
    if !is_shorter_than_traces(&proposal, &subsample, kind, control) {
        return None;
    }
    let format = column.complete(proposal, options.noise).ok()?;
    let Format { proposal, exceptions, .. } = &format;
    let accepted_count = exceptions.iter().filter(|example| !example.label).count();
    if is_uninformative(accepted_count) {
        return None;
    }
    let model = with_exceptions(&proposal.model, if options.noise { &[] } else { exceptions }).ok()?;
    let scored =
        ScoredDfa::from_pattern(model, &subsample, positive_count, proposal.model_bits(), proposal.bits_per_value);
    // The format comes from the positive words, so the labels pay only for its errors, seen and expected.
    let expected_misses = proposal.misses() * positive_count as f64 / proposal.value_count as f64;
    let error_count = (exceptions.len() + expected_misses as usize).min(sample.len() / 2);
    let error_bits = get_error_weight(&options) * log2_choose(sample.len() as u32, error_count as u32);
    Some(Candidate {
        score: error_bits / compute_label_bits(sample).max(1.0),
        support: if accepted_count == 0 { Support::Conclusive } else { Support::Partial },
        model: RuleOr::Other(Fit { scored, method: Method::Format(format.into()) }.into()),
    })
}

/// The kind of column that the characters of a sample indicate.
#[derive(Clone, Copy, PartialEq, Eq)]
enum ColumnKind {
    /// They are of several kinds.
    Text,
    /// They are all letters or all digits, which may as well stand for events.
    Uniform,
    /// They are few, as in the words of an abstract language, but the positive words have one length.
    Abstract,
}

impl ColumnKind {
    /// Returns `None`, in negligible time, if `sample` is not a column of strings.
    fn detect(sample: &Sample) -> Option<ColumnKind> {
        let names = sample.alphabet().names();
        let are_characters = || names.iter().all(|name| name.chars().count() == 1);
        if *sample.alphabet().split() != Split::Characters || sample.count(true) < MIN_COLUMN_ROWS || !are_characters()
        {
            return None;
        }
        let lengths = |label: bool| {
            let endings = sample.endings().iter().filter(move |ending| ending.label == label);
            endings.map(|ending| sample.prefixes()[ending.node as usize].depth)
        };
        let all_are = |is: fn(char) -> bool| names.iter().all(|name| name.chars().all(is));
        let is_fixed = || lengths(true).min() == lengths(true).max();
        if names.len() < if all_are(char::is_alphabetic) { MIN_TEXT_LETTERS } else { MIN_TEXT_CHARACTERS } {
            return is_fixed().then_some(ColumnKind::Abstract);
        }
        if !all_are(char::is_alphabetic) && !all_are(char::is_numeric) {
            return Some(ColumnKind::Text);
        }
        // A greatest length that the negative words keep to as well comes of how the words were drawn.
        let is_cut_off = lengths(false).max().is_some_and(|longest| Some(longest) <= lengths(true).max());
        (!is_cut_off || is_fixed()).then_some(ColumnKind::Uniform)
    }
}

/// Whether the proposal describes the values that it was made from about as briefly as a greedy model of their traces.
fn is_shorter_than_traces(proposal: &Proposal, subsample: &Sample, kind: ColumnKind, control: &Control) -> bool {
    // That model reads each distinct value once, so it has no evidence that the values are a closed set.
    if proposal.is_closed_set && kind != ColumnKind::Abstract {
        return true;
    }
    let work = &mut (BASELINE_WORK_PER_PREFIX * subsample.prefixes().len() as u64);
    let Some(alternative) = run_greedy_traces(subsample, work, control) else { return true };
    let alternative = ScoredDfa::from_traces(alternative, subsample);
    let alternative_bits = alternative.usage.compute_baseline_bits(subsample) - alternative.description().savings();
    let tolerance = match kind {
        ColumnKind::Text => TEXT_TOLERANCE + SINGLETON_TOLERANCE * alternative.singleton_fraction(),
        ColumnKind::Uniform => UNIFORM_TOLERANCE,
        ColumnKind::Abstract => 1.0,
    };
    proposal.model_bits() + proposal.bits_per_value * subsample.len() as f64 <= tolerance * alternative_bits
}
