//! Learns the expression of a column of any size from a subsample of its values.

use std::collections::BTreeMap;
use std::hash::BuildHasher;

use dfalearn_core::{Control, Dfa, Error, Result, Sample, StateId, Symbol};
use rustc_hash::FxBuildHasher;

use super::column::Column;

/// The maximum number of distinct values in the first subsample.
const MAX_SAMPLED_VALUES: usize = 900;

/// Values that the format rejects are added to the subsample in `ROUNDS` rounds, `ADDED_VALUES` at a time.
const ROUNDS: usize = 4;
const ADDED_VALUES: usize = 25;

/// The maximum total of the counts in a subsample. Beyond it, the counts are reduced to their square roots.
const MAX_SAMPLED_ROWS: usize = 100_000;

/// The maximum length of a value in bytes. A column with a longer one is free text.
const MAX_VALUE_BYTES: usize = 1000;

/// A DFA over characters, with a lookup table for ASCII.
#[derive(Clone, Debug)]
pub struct TextMatcher {
    model: Dfa,
    ascii_symbols: [Option<Symbol>; 128],
}

impl TextMatcher {
    /// Creates a matcher for `model`, whose symbols are characters.
    pub fn new(model: Dfa) -> Self {
        let ascii_symbols = std::array::from_fn(|code| model.alphabet().symbol(&char::from(code as u8).to_string()));
        TextMatcher { model, ascii_symbols }
    }

    /// Returns the model.
    pub fn model(&self) -> &Dfa {
        &self.model
    }

    /// Returns true if the model accepts the characters of `text`.
    pub fn is_match(&self, text: &str) -> bool {
        let step = |state, character: char| {
            let symbol = match self.ascii_symbols.get(character as usize) {
                Some(&symbol) => symbol,
                None => self.model.alphabet().symbol(character.encode_utf8(&mut [0; 4])),
            };
            Some(self.model.table().next(state, symbol?))
        };
        text.chars().try_fold(StateId::INITIAL, step).is_some_and(|state| self.model.is_accepting(state))
    }
}

/// Returns the `count` distinct `values` with the lowest hashes, each with its number of rows. The result does not
/// depend on the order of `values`.
fn select_values<'v>(values: impl Iterator<Item = &'v str>, count: usize) -> Vec<(&'v str, usize)> {
    let (mut selected, mut max_hash) = (BTreeMap::new(), u64::MAX);
    for value in values {
        let hash = FxBuildHasher.hash_one(value);
        if hash <= max_hash {
            *selected.entry((hash, value)).or_insert(0) += 1;
            if selected.len() > count {
                max_hash = selected.pop_last().map_or(max_hash, |((hash, _), _)| hash);
            }
        }
    }
    selected.into_iter().map(|((_, value), row_count)| (value, row_count)).collect()
}

/// The result of [`learn_format`].
pub struct ColumnFormat {
    /// It rejects the outliers.
    pub matcher: TextMatcher,
    /// The search's estimate of the fraction of new values, outliers aside, that the format rejects.
    pub miss_rate: f64,
}

/// Returns the format of `values` without their outliers, or `None` if they are too long or irregular to have one.
///
/// # Errors
///
/// [`Error::Stopped`] if `control` stops the search.
pub fn learn_format(values: &[&str], control: &Control) -> Result<Option<ColumnFormat>> {
    if values.is_empty() || values.iter().any(|value| value.len() > MAX_VALUE_BYTES) {
        return Ok(None);
    }
    let mut subsample = select_values(values.iter().copied(), MAX_SAMPLED_VALUES);
    let is_large = subsample.iter().map(|entry| entry.1).sum::<usize>() > MAX_SAMPLED_ROWS;
    let is_partial = subsample.len() == MAX_SAMPLED_VALUES;
    // Repeats are evidence for keywords and bounds only if every value has been read.
    let weigh = |row_count: usize| {
        if is_partial {
            1
        } else if is_large {
            row_count.isqrt()
        } else {
            row_count
        }
    };
    let mut round = 0;
    loop {
        let rows = subsample.iter().flat_map(|&(value, row_count)| std::iter::repeat_n(value, weigh(row_count)));
        let sample = Sample::from_texts(rows, [])?;
        let column = Column::new(&sample, control);
        let format = match column.proposal().and_then(|proposal| column.complete(proposal, false)) {
            Ok(format) => format,
            Err(error @ Error::Stopped(_)) => return Err(error),
            Err(_) => return Ok(None),
        };
        let are_additions_outliers = round > 0 && format.inliers.is_some();
        let miss_rate = format.proposal.misses() / sample.count(true) as f64;
        let matcher = TextMatcher::new(format.inliers.unwrap_or(format.proposal.model));
        if !is_partial || round == ROUNDS || are_additions_outliers {
            return Ok(Some(ColumnFormat { matcher, miss_rate }));
        }
        let mut additions =
            select_values(values.iter().copied().filter(|value| !matcher.is_match(value)), ADDED_VALUES);
        additions.retain(|addition| !subsample.contains(addition));
        if additions.is_empty() {
            return Ok(Some(ColumnFormat { matcher, miss_rate }));
        }
        subsample.extend(additions);
        round += 1;
    }
}
