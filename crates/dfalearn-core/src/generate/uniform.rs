//! Exactly uniform words of any length, with either label or with one alone.

use std::ops::RangeInclusive;

use num_bigint::BigUint;
use rand::RngExt;

use super::GenerateError;
use super::RandomBits;
use crate::{Control, Dfa, Error, Result, StateId, Symbol, Word, limits};

/// While at least this fraction of words has the requested label, rejection sampling is cheaper than counting.
const MIN_REJECTION_SAMPLING_FRACTION: f64 = 1.0 / 32.0;

/// Draws every word in a range of lengths with equal probability, or every length and then every word of it.
#[derive(Clone, Debug)]
pub struct Uniform {
    symbols: usize,
    /// The lengths that have an eligible word, in increasing order.
    lengths: Vec<usize>,
    /// Whether lengths have equal probabilities, rather than words.
    by_length: bool,
    /// The automaton of the eligible words, unless all are eligible.
    filter: Option<Dfa>,
    /// Where eligible words are rare: for each length and state, how many are accepted from there.
    counts: Vec<Vec<BigUint>>,
    total: BigUint,
}

impl Uniform {
    /// The words that `dfa` gives the label `label`, or all words.
    ///
    /// # Errors
    ///
    /// An error if no such word has a length in `range`, a limit is exceeded, or `control` stops it.
    pub fn new(
        dfa: &Dfa,
        range: RangeInclusive<usize>,
        by_length: bool,
        label: Option<bool>,
        control: &Control,
    ) -> Result<Self> {
        let symbols = dfa.alphabet().len();
        let filter = label.map(|label| if label { dfa.clone() } else { dfa.complement() });
        let fractions = match &filter {
            Some(filter) => compute_accepted_fractions(filter, *range.end(), control)?,
            None => (0..=*range.end()).map(|length| f64::from(symbols > 0 || length == 0)).collect(),
        };
        let lengths: Vec<usize> = range.clone().filter(|&length| fractions[length] > 0.0).collect();
        let Some(&longest) = lengths.last() else {
            return Err(Error::input(GenerateError::NoWordInRange {
                label,
                min_length: *range.start(),
                max_length: *range.end(),
            }));
        };
        // The longest words are at least as many as those of any other length.
        let is_rare = |length: &usize| fractions[*length] < MIN_REJECTION_SAMPLING_FRACTION;
        let counts = match &filter {
            Some(filter) if is_rare(&longest) || (by_length && lengths.iter().any(is_rare)) => {
                count_accepted_words(filter, longest, control)?
            }
            _ => Vec::new(),
        };
        let total = lengths.iter().filter_map(|&length| Some(&counts.get(length)?[0])).sum();
        Ok(Uniform { symbols, lengths, by_length, filter, counts, total })
    }

    /// Replaces `word` with the next draw.
    #[inline]
    pub fn draw(&self, bit_source: &mut RandomBits, word: &mut Word) {
        // With one symbol, each length has one word.
        let equal_lengths = self.by_length || self.symbols < 2 || self.lengths.len() == 1;
        let fixed = equal_lengths.then(|| self.lengths[bit_source.next_below(self.lengths.len())]);
        if let Some(filter) = self.filter.as_ref().filter(|_| !self.counts.is_empty()) {
            return self.unrank(filter, fixed, bit_source, word);
        }
        loop {
            word.resize(fixed.unwrap_or_else(|| self.draw_weighted_length(bit_source)), Symbol::new(0));
            bit_source.fill_word(word, self.symbols);
            if self.filter.as_ref().is_none_or(|filter| filter.accepts(word)) {
                return;
            }
        }
    }

    /// Each length is k times as likely as the one before it.
    fn draw_weighted_length(&self, bit_source: &mut RandomBits) -> usize {
        let (shortest, longest) = (self.lengths[0], self.lengths[self.lengths.len() - 1]);
        let mut length = longest;
        while bit_source.next_below(self.symbols) == 0 {
            length = if length == shortest { longest } else { length - 1 };
        }
        length
    }

    /// Draws a rank among the eligible words, and writes the word of that rank to `word`.
    fn unrank(&self, filter: &Dfa, length: Option<usize>, bit_source: &mut RandomBits, word: &mut Word) {
        let mut rank = draw_big_below(length.map_or(&self.total, |length| &self.counts[length][0]), bit_source);
        let length = length
            .unwrap_or_else(|| self.lengths[find_block(&mut rank, self.lengths.iter().map(|&l| &self.counts[l][0]))]);
        let mut state = StateId::INITIAL;
        word.clear();
        for counts in self.counts[..length].iter().rev() {
            let row = filter.table().row(state);
            let symbol = find_block(&mut rank, row.iter().map(|target| &counts[target.index()]));
            word.push(Symbol::new(symbol));
            state = row[symbol];
        }
    }
}

/// The block that `rank` falls in, when blocks of these sizes are concatenated. `rank` becomes the rank within it.
fn find_block<'a>(rank: &mut BigUint, sizes: impl Iterator<Item = &'a BigUint>) -> usize {
    let mut block_index = 0;
    for size in sizes {
        if &*rank < size {
            break;
        }
        *rank -= size;
        block_index += 1;
    }
    block_index
}

fn draw_big_below(bound: &BigUint, bit_source: &mut RandomBits) -> BigUint {
    let digits = bound.bits().div_ceil(32);
    loop {
        let number =
            BigUint::new((0..digits).map(|_| bit_source.rng.random()).collect()) >> (32 * digits - bound.bits());
        if &number < bound {
            return number;
        }
    }
}

/// For each length, roughly the fraction of words that are accepted. It is 0 only if none is.
fn compute_accepted_fractions(dfa: &Dfa, longest: usize, control: &Control) -> Result<Vec<f64>> {
    let mut from_state: Vec<f64> = dfa.accepting().iter().map(|&accepts| f64::from(accepts)).collect();
    let mut fractions = vec![from_state[0]];
    for _ in 0..longest {
        control.check()?;
        let mean = |state| {
            let row = dfa.table().row(state);
            let sum: f64 = row.iter().map(|target| from_state[target.index()]).sum();
            if sum > 0.0 { (sum / row.len() as f64).max(f64::EPSILON) } else { 0.0 }
        };
        from_state = dfa.table().states().map(mean).collect();
        fractions.push(from_state[0]);
    }
    Ok(fractions)
}

fn count_accepted_words(dfa: &Dfa, longest: usize, control: &Control) -> Result<Vec<Vec<BigUint>>> {
    let mut counts: Vec<Vec<BigUint>> = vec![dfa.accepting().iter().map(|&accepts| accepts.into()).collect()];
    // A state's count is needed only for the lengths that can remain when it is reached. States are
    // numbered breadth first, so those within each depth come first.
    let widen = |&within: &usize| {
        let targets = dfa.table().states().take(within).flat_map(|state| dfa.table().row(state));
        targets.map(|target| target.index() + 1).max().filter(|&wider| wider > within)
    };
    let within_depth: Vec<usize> = std::iter::successors(Some(1), widen).take(longest).collect();
    let mut bytes = 0;
    for length in 0..longest {
        control.check()?;
        control.progress("counting words", length as u64, Some(longest as u64));
        let sum = |state| dfa.table().row(state).iter().map(|target| &counts[length][target.index()]).sum();
        let needed = within_depth.get(longest - length - 1).copied().unwrap_or(dfa.state_count());
        let longer: Vec<BigUint> = dfa.table().states().take(needed).map(sum).collect();
        bytes += longer.iter().map(|count| 2 * size_of::<BigUint>() + count.bits() as usize / 8).sum::<usize>();
        if bytes > limits::MAX_COUNT_BYTES {
            return Err(Error::limit(
                format!("bytes in the counts of words up to length {longest}"),
                limits::MAX_COUNT_BYTES,
            ));
        }
        counts.push(longer);
    }
    Ok(counts)
}
