//! Finds the values of a column that do not match the format of the others.

use std::hash::{BuildHasher, Hash};

use rustc_hash::{FxBuildHasher, FxHashMap};

use super::characters::{Category, Characters};
use super::cost::{Substring, count_rows};
use dfalearn_core::{Dfa, Symbol};

/// A feature is rare if at most this fraction of the rows have it, or only one.
const RARE_FRACTION: f64 = 0.03;

/// An extractor is ignored if it raises the candidates above this fraction of the values.
const MAX_CANDIDATE_FRACTION: f64 = 0.15;

/// A length is in the tail of an adjacent length unless that has this many times its rows.
const MAX_TAIL_RATIO: u32 = 40;

/// A feature of a value: a hash of its subject, and a length if it has one.
type Feature = (u64, Option<usize>);

/// Returns the features of one kind of a value.
type FeatureExtractor<'a> = &'a dyn Fn(&[Symbol]) -> Vec<Feature>;

fn compute_hash(subject: impl Hash) -> u64 {
    FxBuildHasher.hash_one(subject)
}

/// Returns, for each value, whether it has a rare feature. False positives are harmless: the format of the other values
/// decides.
pub(super) fn find_candidates(values: &[Substring<'_>], characters: &Characters) -> Vec<bool> {
    let is_punctuation = |symbol: &Symbol| characters.category(*symbol) == Category::Punctuation;
    let kind = |symbol: &Symbol| (characters.category(*symbol), is_punctuation(symbol).then_some(*symbol));
    let neighbours = |text: &[Symbol]| {
        let kinds = Vec::from_iter([None].into_iter().chain(text.iter().map(|item| Some(kind(item)))).chain([None]));
        kinds.windows(2).map(|pair| (compute_hash(pair), None)).collect()
    };
    let punctuation =
        |text: &[Symbol]| vec![(compute_hash(Vec::from_iter(text.iter().copied().filter(is_punctuation))), None)];
    let length = |text: &[Symbol]| vec![(0, Some(text.len()))];
    let part_lengths = |text: &[Symbol]| {
        (0..).zip(text.split(is_punctuation)).map(|(position, part)| (position, Some(part.len()))).collect()
    };
    let part_groups = |text: &[Symbol]| {
        let parts = text.split(is_punctuation).enumerate();
        parts
            .flat_map(|(position, part)| {
                part.iter().map(move |&item| (compute_hash((position, characters.group(item))), None))
            })
            .collect()
    };
    let extractors: [FeatureExtractor<'_>; _] = [&neighbours, &punctuation, &length, &part_lengths, &part_groups];
    let mut candidates = vec![false; values.len()];
    for extractor in extractors {
        let more = Vec::from_iter(
            have_rare_features(values, extractor).zip(&candidates).map(|(is_rare, &was)| is_rare || was),
        );
        if more.iter().filter(|&&is_candidate| is_candidate).count() as f64
            <= MAX_CANDIDATE_FRACTION * values.len() as f64
        {
            candidates = more;
        }
    }
    candidates
}

fn have_rare_features(values: &[Substring<'_>], extract_features: FeatureExtractor<'_>) -> impl Iterator<Item = bool> {
    let mut features = Vec::from_iter(values.iter().map(|value| extract_features(value.text)));
    let mut row_counts = FxHashMap::<Feature, u32>::default();
    for (features, value) in features.iter_mut().zip(values) {
        features.sort_unstable();
        features.dedup();
        features.iter().for_each(|&item| *row_counts.entry(item).or_default() += value.rows);
    }
    let rare = ((RARE_FRACTION * f64::from(count_rows(values))) as u32).max(1);
    let is_rare = move |&(subject, length): &Feature| {
        let count = |length| row_counts.get(&(subject, length)).copied().unwrap_or(0);
        // Whether a sequence of adjacent lengths with similar counts leads from this length to a frequent one.
        let is_tail = |step: isize| {
            let lengths = std::iter::successors(length, |length| length.checked_add_signed(step));
            let counts = lengths.map(|length| count(Some(length)));
            let steps = counts.clone().zip(counts.skip(1));
            steps.take_while(|&(here, next)| (1..MAX_TAIL_RATIO * here).contains(&next)).any(|(_, next)| next > rare)
        };
        count(length) <= rare && !is_tail(1) && !is_tail(-1)
    };
    features.into_iter().map(move |features| features.iter().any(&is_rare))
}

/// The results of a strict and a loose model on mutated values.
pub(super) struct MutationRates {
    /// The fraction that the strict one rejects.
    pub(super) rejected: f64,
    /// The fraction of those that the loose one accepts.
    pub(super) missed: f64,
}

/// Tests each of `values` with a character deleted, inserted and replaced, and truncated.
pub(super) fn test_mutations(values: &[Substring<'_>], strict: &Dfa, loose: &Dfa) -> MutationRates {
    let (mut mutant_count, mut rejected, mut accepted) = (0, 0u32, 0u32);
    for (index, pair) in values.windows(2).enumerate() {
        let (text, other) = (pair[0].text, pair[1].text);
        if text.is_empty() || other.is_empty() {
            continue;
        }
        let (before, after) = text.split_at(compute_hash(index) as usize % text.len());
        let inserted = &other[index % other.len()..][..1];
        let mutants: [&[&[Symbol]]; _] =
            [&[before, &after[1..]], &[before, inserted, after], &[before, inserted, &after[1..]], &[before]];
        mutant_count += mutants.len();
        for mutant in mutants.map(|parts| parts.concat()).iter().filter(|mutant| !strict.accepts(mutant)) {
            rejected += 1;
            accepted += u32::from(loose.accepts(mutant));
        }
    }
    MutationRates {
        rejected: f64::from(rejected) / mutant_count.max(1) as f64,
        missed: f64::from(accepted) / f64::from(rejected.max(1)),
    }
}
