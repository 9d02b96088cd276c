//! Lengths of programs for the [`Machine`](super::Machine): upper bounds on Kolmogorov complexity.

use super::program::{Description, TAG_BITS};
use crate::generate::index_bits;
use crate::{Dfa, Result, StateId, Symbol};

/// The longest word for which every way of splitting it is tried, which takes cubic time.
const MAX_SEARCH_LENGTH: usize = 128;

const TAG: u64 = TAG_BITS as u64;

fn count_gamma_bits(number: usize) -> u64 {
    2 * u64::from(number.ilog2()) + 1
}

/// The length in bits of the program that lists a word literally, an upper bound on [`word_bits`].
pub(super) fn count_literal_bits(length: usize, symbols: usize) -> u64 {
    TAG + count_gamma_bits(length + 1) + length as u64 * u64::from(index_bits(symbols as u64))
}

/// The length in bits of a program that prints `word`, over an alphabet of `symbols` symbols.
///
/// Up to 128 letters it is the shortest that uses literals, repetition and concatenation. A longer word is a
/// literal or one repetition. Up to a constant, it bounds the word's Kolmogorov complexity from above.
///
/// ```
/// use dfalearn::{Word, theory::word_bits};
///
/// assert_eq!(word_bits(&Word::from_indices([0, 1].repeat(500)), 2), 26);
/// ```
pub fn word_bits(word: &[Symbol], symbols: usize) -> u64 {
    let literal = |length| count_literal_bits(length, symbols);
    if word.is_empty() || word.len() > MAX_SEARCH_LENGTH {
        let repeated = |period| {
            let unit = if period > MAX_SEARCH_LENGTH { literal(period) } else { word_bits(&word[..period], symbols) };
            TAG + count_gamma_bits(word.len() / period) + unit
        };
        return list_periods(word).map(repeated).fold(literal(word.len()), u64::min);
    }
    // The shortest program for each part, by its length less one and then its start.
    let mut shortest: Vec<Vec<u64>> = Vec::new();
    for length in 1..=word.len() {
        let best = |(start, part): (usize, &[Symbol])| {
            let joined =
                (1..length).map(|split| TAG + shortest[split - 1][start] + shortest[length - split - 1][start + split]);
            let repeated =
                list_periods(part).map(|period| TAG + count_gamma_bits(length / period) + shortest[period - 1][start]);
            joined.chain(repeated).fold(literal(length), u64::min)
        };
        shortest.push(word.windows(length).enumerate().map(best).collect());
    }
    shortest[word.len() - 1][0]
}

/// The lengths of the shorter words of which `word` is a power.
fn list_periods(word: &[Symbol]) -> impl Iterator<Item = usize> {
    let length = word.len();
    (1..=length / 2).filter(move |&period| length.is_multiple_of(period) && word[period..] == word[..length - period])
}

/// The length in bits of a description of the language of `dfa`: as all words of one length, a
/// counter, a lock or a table, whichever is shortest. Up to a constant, it bounds its complexity.
///
/// # Errors
///
/// [`Error::Input`](crate::Error::Input) if the result would exceed the [limits](crate::limits).
///
/// ```
/// use dfalearn::{generate, theory::dfa_bits};
///
/// assert_eq!(dfa_bits(&generate::counter(1000)?)?, 21);
/// # Ok::<(), dfalearn::Error>(())
/// ```
pub fn dfa_bits(dfa: &Dfa) -> Result<u64> {
    let dfa = dfa.minimize();
    let (states, symbols) = (dfa.state_count(), dfa.alphabet().len());
    let mut named = vec![(Description::Counter(states), count_gamma_bits(states))];
    if states > 2 {
        named.push((Description::Length(states - 2), count_gamma_bits(states - 2)));
    }
    if let Some(accepting) = dfa.table().states().find(|&state| dfa.is_accepting(state)) {
        let combination = dfa.table().shortest_paths(StateId::INITIAL).word(accepting);
        let bits = word_bits(&combination, symbols);
        named.push((Description::Lock(combination), bits));
    }
    let mut shortest =
        count_gamma_bits(states) + states as u64 * (symbols as u64 * u64::from(index_bits(states as u64)) + 1);
    for (description, bits) in named {
        if bits < shortest && description.dfa(dfa.alphabet())? == dfa {
            shortest = bits;
        }
    }
    Ok(TAG + shortest)
}
