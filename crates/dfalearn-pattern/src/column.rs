//! Fits a format to a column: subsampling, outliers, and narrowing by negative words.

use dfalearn_core::sample::{Ending, Example};
use dfalearn_core::{Control, Dfa, Result, Sample, StateId, Word};

use super::alternative::Alternative;
use super::characters::Characters;
use super::cost::{Substring, count_rows};
use super::description::FULL_ROWS;
use super::direct::MAX_WORD_LENGTH;
use super::fit::{Fitter, Proposal};
use super::outliers::{self, MutationRates};

/// The maximum number of values, and of characters, that a search reads. Its result is then tested on all values.
const MAX_SAMPLED_VALUES: usize = 1000;
const MAX_SAMPLED_CHARACTERS: usize = 50_000;

/// The maximum number of negative words that a search reads.
const MAX_SAMPLED_NEGATIVES: usize = 64;

/// The maximum weight of a value, in rows, so that a frequent value does not dominate.
const MAX_ROWS: u32 = 8;

/// Rejected values outside the subsample are added to it in `ROUNDS` rounds, starting with `FIRST_ADDED` and doubling.
const ROUNDS: usize = 5;
const FIRST_ADDED: usize = 10;

/// The maximum fraction of a column that may be outliers.
const MAX_OUTLIER_FRACTION: f64 = 0.1;

/// Without noise, the maximum fraction of outliers from a format that rejects every mutated value.
const MAX_STRICT_OUTLIER_FRACTION: f64 = 0.2;

/// Values are outliers if a format that includes them accepts this fraction of mutated values, or takes this many more
/// bits.
const OUTLIER_MISS_RATE: f64 = 0.1;
const OUTLIER_BITS: f64 = 40.0;

/// A model that must accept outliers lists them if it would otherwise accept `LISTING_MISS_RATE` of the mutated values,
/// and `LISTING_FACTOR` times their own fraction. Several of one length are more likely a rare variant.
const LISTING_MISS_RATE: f64 = 0.15;
const LISTING_FACTOR: f64 = 10.0;

/// The positive words of a sample whose symbols are characters.
pub struct Column<'a> {
    sample: &'a Sample,
    control: &'a Control,
    fitter: Fitter<'a>,
    /// The words that searches read, each with its weight.
    subsample: Vec<Example>,
}

/// The format of a column.
pub struct Format {
    /// It may reject positive words, and accept negative ones.
    pub proposal: Proposal,
    /// The format of the other positive words, if there are `outliers`.
    pub inliers: Option<Dfa>,
    /// The positive words that are unlike the others.
    pub outliers: Vec<Example>,
    /// The words that the proposal misclassifies.
    pub exceptions: Vec<Example>,
    /// The number of classes and bounds that negative words narrowed.
    pub narrowing_count: u32,
    /// The next best pattern that fits every word, if the proposal does too.
    pub alternative: Option<Alternative>,
}

fn to_substrings(values: &[Example]) -> Vec<Substring<'_>> {
    values.iter().map(|value| Substring { text: &value.word, rows: value.count }).collect()
}

/// Returns at most `maximum` of the `item_count` items, evenly spaced.
fn take_evenly<T>(items: impl IntoIterator<Item = T>, item_count: usize, maximum: usize) -> impl Iterator<Item = T> {
    let stride = item_count.div_ceil(maximum.max(1)).max(1);
    items.into_iter().skip(stride / 2).step_by(stride)
}

impl<'a> Column<'a> {
    /// For a sample with a positive word.
    pub fn new(sample: &'a Sample, control: &'a Control) -> Self {
        let positives = || sample.endings().iter().filter(|ending| ending.label);
        let (positive_count, length) =
            (positives().count(), |node: u32| sample.prefixes()[node as usize].depth as usize);
        let mean_length = positives().map(|ending| length(ending.node)).sum::<usize>() / positive_count + 1;
        let endings =
            take_evenly(positives(), positive_count, MAX_SAMPLED_VALUES.min(MAX_SAMPLED_CHARACTERS / mean_length));
        let mut subsample = Vec::from_iter(sample.examples_at(endings));
        // Repeats favour keywords, unless the column was subsampled or every row was copied.
        let copy_count = crate::copies::estimate_copy_count(subsample.iter().map(|value| value.count));
        let maximum = if subsample.len() < positive_count { 1 } else { MAX_ROWS };
        subsample.iter_mut().for_each(|value| value.count = value.count.div_ceil(copy_count).min(maximum));
        let is_short_negative = |ending: &&Ending| !ending.label && length(ending.node) <= MAX_WORD_LENGTH;
        let endings = take_evenly(
            sample.endings().iter().filter(is_short_negative),
            sample.distinct(false),
            MAX_SAMPLED_NEGATIVES,
        );
        let negatives = sample.examples_at(endings).map(|example| example.word).collect();
        let fitter = Fitter { sample, control, characters: Characters::new(sample.alphabet()), negatives };
        Column { sample, control, fitter, subsample }
    }

    /// The values that the proposal is made from.
    pub fn subsample(&self) -> impl ExactSizeIterator<Item = &Word> {
        self.subsample.iter().map(|value| &value.word)
    }

    /// Returns a pattern that matches the whole subsample.
    ///
    /// # Errors
    ///
    /// Fails if the search is stopped, or if every pattern has too many states.
    pub fn proposal(&self) -> Result<Proposal> {
        self.fitter.fit(&to_substrings(&self.subsample))
    }

    /// Makes `proposal` fit the whole sample as well as a format can. With `noise`, that leaves out the outliers.
    ///
    /// # Errors
    ///
    /// As for [`Self::proposal`].
    pub fn complete(mut self, mut proposal: Proposal, noise: bool) -> Result<Format> {
        let mut round = 0;
        let (inliers, mut misclassified) = loop {
            let found = self.fit_without_outliers(&proposal, noise);
            let is_strict = found.as_ref().is_some_and(|(_, must_list)| noise || *must_list);
            let inliers = found.map(|(strict, _)| strict);
            proposal = inliers.clone().filter(|_| is_strict).unwrap_or(proposal);
            let misclassified = self.find_misclassified(&proposal.model);
            let is_sampled = |word: &Word| self.subsample.binary_search_by(|value| value.word[..].cmp(word)).is_ok();
            let new =
                Vec::from_iter(misclassified.iter().filter(|example| example.label && !is_sampled(&example.word)));
            // If the added values turned out to be outliers, the remaining ones are assumed to be too.
            if new.is_empty() || round == ROUNDS || (round > 0 && is_strict) {
                break (inliers.map(|inliers| inliers.model), misclassified);
            }
            self.subsample.extend(
                take_evenly(&new, new.len(), FIRST_ADDED << round).map(|&new| Example { count: 1, ..new.clone() }),
            );
            self.subsample.sort_unstable_by(|left, right| left.word[..].cmp(&right.word));
            (proposal, round) = (self.proposal()?, round + 1);
        };
        let mut outliers = inliers.as_ref().map_or_else(Vec::new, |inliers| self.find_misclassified(inliers));
        outliers.retain(|example| example.label);
        let narrowing_count = self.narrow(&mut proposal, &mut misclassified)?;
        let alternative = if misclassified.is_empty() && !noise { self.find_alternative(&proposal) } else { None };
        Ok(Format { proposal, inliers, outliers, exceptions: misclassified, narrowing_count, alternative })
    }

    /// Returns the first alternative to `proposal` that fits the sample and has another language.
    fn find_alternative(&self, proposal: &Proposal) -> Option<Alternative> {
        // In a small sample, a bound beyond the observed lengths is a guess that the score hardly favours.
        let is_small = proposal.value_count as f64 <= FULL_ROWS;
        let narrowings = if is_small { proposal.pattern.list_narrowings(true) } else { Vec::new() };
        let patterns = narrowings.iter().chain(proposal.alternatives.iter().map(|pattern| &**pattern));
        let models = patterns.filter_map(|pattern| self.fitter.compile_pattern(pattern).ok());
        // The seed changes with the sample, so that successive questions have different characters.
        let seed = self.sample.len() as u64;
        let mut alternatives = models.filter_map(|model| Alternative::new(model, &proposal.model, seed).ok()?);
        alternatives.find(|alternative| self.sample.is_consistent_with(&alternative.model))
    }

    /// Returns the format of all values but the outliers, if those distort `whole`, and whether they must be listed.
    fn fit_without_outliers(&self, whole: &Proposal, noise: bool) -> Option<(Proposal, bool)> {
        let values = to_substrings(&self.subsample);
        let candidates = outliers::find_candidates(&values, &self.fitter.characters);
        let inliers = Vec::from_iter(values.iter().zip(candidates).filter(|value| !value.1).map(|value| *value.0));
        let strict = (inliers.len() < values.len()).then(|| self.fitter.fit(&inliers).ok())??;
        let rejected = Vec::from_iter(values.iter().copied().filter(|value| !strict.model.accepts(value.text)));
        let fraction = f64::from(count_rows(&rejected)) / f64::from(count_rows(&values));
        let MutationRates { rejected: rejected_mutants, missed } =
            outliers::test_mutations(&inliers, &strict.model, &whole.model);
        let distorts = missed > OUTLIER_MISS_RATE || whole.model_bits() > strict.model_bits() + OUTLIER_BITS;
        let is_variant = rejected.len() > 1 && rejected.iter().all(|value| value.text.len() == rejected[0].text.len());
        let must_list = !is_variant && missed > LISTING_MISS_RATE.max(LISTING_FACTOR * fraction);
        // Rejections are significant only if they far exceed the expected misses. A format that rejects few mutated
        // values is free text, in which rare values are valid.
        let is_significant = 2.0 * strict.misses() < rejected.len() as f64
            && fraction <= MAX_STRICT_OUTLIER_FRACTION * rejected_mutants * rejected_mutants;
        (fraction > 0.0 && fraction <= MAX_OUTLIER_FRACTION && distorts && (noise || is_significant))
            .then_some((strict, must_list))
    }

    /// The words of the sample that `model` misclassifies.
    fn find_misclassified(&self, model: &Dfa) -> Vec<Example> {
        let mut misclassified = Vec::new();
        self.sample.descend_to_endings(
            StateId::INITIAL,
            |state, symbol| model.table().next(state, symbol),
            |_, ending, state| misclassified.extend((model.is_accepting(state) != ending.label).then_some(*ending)),
        );
        self.sample.examples_at(&misclassified).collect()
    }

    /// Applies each narrowing of `proposal` that rejects a negative word and no positive one, and returns their number.
    fn narrow(&self, proposal: &mut Proposal, misclassified: &mut Vec<Example>) -> Result<u32> {
        let (mut narrowing_count, mut index) = (0, 0);
        while misclassified.iter().any(|example| !example.label)
            && let Some(pattern) = proposal.pattern.list_narrowings(false).into_iter().nth(index)
        {
            let model = pattern.to_dfa(proposal.model.alphabet(), self.control)?;
            let rejects_negative = misclassified.iter().any(|example| !example.label && !model.accepts(&example.word));
            let rejected = |misclassified: &[Example]| misclassified.iter().filter(|example| example.label).count();
            match rejects_negative
                .then(|| self.find_misclassified(&model))
                .filter(|left| rejected(left) == rejected(misclassified))
            {
                Some(left) => {
                    (proposal.pattern, proposal.model, *misclassified, narrowing_count) =
                        (pattern.into(), model, left, narrowing_count + 1)
                }
                None => index += 1,
            }
        }
        Ok(narrowing_count)
    }
}
