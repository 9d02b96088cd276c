//! Tests whether the later rows of a column differ from its earlier rows in a way that matters to its format.
//!
//! Both tests read the path of each row through the format's automaton, so nothing is learned again. A format that
//! allows every digit or letter at some position is unaffected by which of them occur there, as with serial numbers.

use dfalearn_core::{Dfa, StateId, Symbol, Verdict};
use rustc_hash::FxHashMap;

use super::characters::{Category, Characters};

/// The fractions of the rows at which the earlier part ends.
const SPLIT_FRACTIONS: [f64; 3] = [0.25, 0.5, 0.75];

/// A result is significant if rows in random order give it with at most this probability. For a normal variable,
/// that is `CRITICAL_DEVIATIONS` standard deviations.
const SIGNIFICANCE_LEVEL: f64 = 1e-4;
const CRITICAL_DEVIATIONS: f64 = 3.7;

/// A part of a format that a row uses.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Feature {
    /// A digit that the format restricts, or any digit after one, since a number that grows carries into it.
    Digit(StateId, Symbol),
    /// A character for which the format has no class.
    Literal(StateId, Symbol),
    /// Any member of a class, by the state that it leads to.
    Class(StateId, StateId),
    End(StateId),
    Rejection,
}

/// Returns true if `rows`, which are in their original order, show that `format` may not hold for the rows after them.
pub fn detect_drift(format: &Dfa, rows: &[impl AsRef<str>]) -> bool {
    let characters = Characters::new(format.alphabet());
    let mut extractor = FeatureExtractor { format, characters, restrictions: FxHashMap::default() };
    let features = Vec::from_iter(rows.iter().map(|row| extractor.extract_features(row.as_ref())));
    has_late_features(&features) || has_correlated_digits(&features)
}

struct FeatureExtractor<'a> {
    format: &'a Dfa,
    characters: Characters,
    /// The cache of [`Self::is_restricted`].
    restrictions: FxHashMap<(StateId, Symbol), bool>,
}

impl FeatureExtractor<'_> {
    /// Returns the distinct features of `text`, sorted.
    fn extract_features(&mut self, text: &str) -> Vec<Feature> {
        let Some(word) = self.format.alphabet().parse(text).ok().filter(|word| self.format.accepts(word)) else {
            return vec![Feature::Rejection];
        };
        let (mut state, mut has_restricted_digit, mut features) = (StateId::INITIAL, false, Vec::new());
        for &symbol in word.iter() {
            let (target, is_restricted) = (self.format.table().next(state, symbol), self.is_restricted(state, symbol));
            let is_digit = self.characters.category(symbol) == Category::Digit;
            has_restricted_digit |= is_digit && is_restricted;
            features.push(match () {
                () if is_digit && has_restricted_digit => Feature::Digit(state, symbol),
                () if is_restricted => Feature::Literal(state, symbol),
                () => Feature::Class(state, target),
            });
            state = target;
        }
        features.push(Feature::End(state));
        features.sort_unstable();
        features.dedup();
        features
    }

    /// Returns true if some character in the group of `symbol` leads from `state` to another state than `symbol` does.
    fn is_restricted(&mut self, state: StateId, symbol: Symbol) -> bool {
        let (alphabet, table) = (self.format.alphabet(), self.format.table());
        let get_target = |member: char| Some(table.next(state, alphabet.symbol(member.encode_utf8(&mut [0; 4]))?));
        *self.restrictions.entry((state, symbol)).or_insert_with(|| {
            let group = self.characters.class(self.characters.group(symbol));
            group.members().any(|member| get_target(member) != Some(table.next(state, symbol)))
        })
    }
}

/// Returns true if, at some split, more of the later rows than a verdict tolerates have a feature that no earlier row
/// has, and that is too frequent to be absent from those by chance.
fn has_late_features(rows: &[Vec<Feature>]) -> bool {
    // The first row with each feature, and the number of such rows.
    let mut occurrences = FxHashMap::<Feature, (usize, i32)>::default();
    for (index, features) in rows.iter().enumerate() {
        features.iter().for_each(|&feature| occurrences.entry(feature).or_insert((index, 0)).1 += 1);
    }
    SPLIT_FRACTIONS.into_iter().any(|fraction| {
        let split = (fraction * rows.len() as f64) as usize;
        let is_late = |feature: &Feature| {
            let (first_row, row_count) = occurrences[feature];
            first_row >= split && (1.0 - fraction).powi(row_count) < SIGNIFICANCE_LEVEL
        };
        let late_count = rows[split..].iter().filter(|features| features.iter().any(is_late)).count();
        late_count as f64 > (1.0 - Verdict::PROMISED_RATE) * (rows.len() - split) as f64
    })
}

/// Returns true if adjacent rows have significantly more [`Feature::Digit`]s in common than distant rows. The values
/// then form a time series, and its range so far does not bound its next values.
fn has_correlated_digits(rows: &[Vec<Feature>]) -> bool {
    let count_missing = |left: usize, right: usize| {
        let digits = rows[left].iter().take_while(|feature| matches!(feature, Feature::Digit(..)));
        digits.filter(|feature| rows[right].binary_search(feature).is_err()).count() as f64
    };
    // The distant row is a third of the way round, so that no pair is counted twice.
    let differences = (1..rows.len())
        .map(|index| count_missing(index, (index + rows.len() / 3) % rows.len()) - count_missing(index, index - 1));
    let (sum, squares) = differences.fold((0.0, 0.0), |(sum, squares), item| (sum + item, squares + item * item));
    sum > CRITICAL_DEVIATIONS * f64::sqrt(squares)
}
