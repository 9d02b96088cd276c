//! Linear relations modulo a small number, such as divisibility and check digits.
//!
//! A relation that holds for all words of one label is a vector in the null space of those words' symbol counts.

use rayon::prelude::*;

use crate::TrainingSet;
use crate::classes::Columns;

/// The largest modulus of a relation with one weight for each symbol, and of one whose weights depend on the position.
const MAX_MODULUS: u32 = 100;
const MAX_PERIODIC_MODULUS: u32 = 13;

const MAX_PERIOD: usize = 13;

/// The most unknowns of a linear system, and of one that is solved for every radix.
const MAX_UNKNOWNS: usize = 132;
const MAX_RADIX_UNKNOWNS: usize = 18;

/// The equations beyond the number of unknowns. Each one at least halves the probability of an accidental solution.
const EXTRA_EQUATIONS: usize = 16;

/// How the symbols of a word are combined into a sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Scheme {
    pub(super) modulus: u32,
    /// The factor by which the sum is multiplied before each symbol. It is 1 if `period` is above 1.
    pub(super) radix: u32,
    /// A symbol's weight depends on its index modulo this.
    pub(super) period: usize,
    /// Whether that index counts from the end of the word.
    pub(super) is_from_end: bool,
}

impl Scheme {
    /// Calls `visit` with the index of each symbol's weight and with its factor.
    fn for_each_term(&self, word: &[u8], column_count: usize, mut visit: impl FnMut(usize, u32)) {
        let mut factor = 1;
        for (index_from_end, &column) in word.iter().rev().enumerate() {
            let index = if self.is_from_end { index_from_end } else { word.len() - 1 - index_from_end };
            visit(index % self.period * column_count + usize::from(column), factor);
            factor = factor * self.radix % self.modulus;
        }
    }
}

/// The test that a word's weighted sum has a given remainder.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(super) struct Relation {
    pub(super) scheme: Scheme,
    /// For each index modulo the period, the weight of each column.
    pub(super) weights: Vec<u32>,
    pub(super) remainder: u32,
}

impl Relation {
    pub(super) fn is_satisfied(&self, word: &[u8]) -> bool {
        let mut sum = 0u64;
        let column_count = self.weights.len() / self.scheme.period;
        self.scheme.for_each_term(word, column_count, |index, factor| sum += u64::from(self.weights[index] * factor));
        sum % u64::from(self.scheme.modulus) == u64::from(self.remainder)
    }

    /// Returns true if the weight of each symbol is its value as a decimal digit.
    pub(super) fn has_digit_weights(&self, columns: &Columns) -> bool {
        let get_value = |column: usize| columns.list_names(1 << column)[0].parse::<u32>().unwrap_or(0);
        self.scheme.period == 1
            && self
                .weights
                .iter()
                .enumerate()
                .all(|(column, &weight)| weight == get_value(column) % self.scheme.modulus)
    }

    /// Returns the description length. The weights are digit values, or are listed in full, or without the zeros.
    pub(super) fn compute_bits(&self, columns: &Columns) -> f64 {
        let (value_bits, weight_count) = (libm::log2(self.scheme.modulus.into()), self.weights.len() as f64);
        let nonzero_count = self.weights.iter().filter(|&&weight| weight != 0).count() as f64;
        let sparse_bits = nonzero_count * (value_bits + libm::log2(weight_count));
        let weight_bits =
            if self.has_digit_weights(columns) { 0.0 } else { sparse_bits.min(weight_count * value_bits) };
        8.0 + 3.0 * value_bits + weight_bits
    }
}

/// Returns the relations that the first words of some label satisfy, and that most other words do not.
pub(super) fn find_relations(data: &TrainingSet) -> Vec<Relation> {
    let schemes = list_schemes(data.columns.count);
    let mut relations = Vec::new();
    for label in 0..data.label_count() {
        let select_words = |is_member: bool| {
            let words = data.words.iter().filter(|word| (word.label == label) == is_member);
            Vec::from_iter(words.take(2 * MAX_UNKNOWNS).map(|word| &word.columns[..]))
        };
        let (members, others) = (select_words(true), select_words(false));
        let compute_rate = |relation: &Relation, words: &[&[u8]]| {
            words.iter().filter(|word| relation.is_satisfied(word)).count() as f64 / words.len() as f64
        };
        let is_informative = |relation: &Relation| {
            compute_rate(relation, &others[..others.len().min(32)]) < 0.9 && compute_rate(relation, &members) > 0.9
        };
        let solve = |scheme: &Scheme| solve_scheme(*scheme, &members, data.columns.count).find(is_informative);
        relations.par_extend(schemes.par_iter().filter_map(solve));
    }
    relations
}

/// Returns the prime of which `number` is a power, if there is one.
fn find_prime_base(number: u32) -> Option<u32> {
    let prime = (2..=number).find(|&divisor| number.is_multiple_of(divisor))?;
    (prime.pow(number.ilog(prime)) == number).then_some(prime)
}

/// Returns the schemes to try. Other moduli than prime powers are conjunctions of these, which a tree can form.
fn list_schemes(column_count: usize) -> Vec<Scheme> {
    let mut schemes = Vec::new();
    for modulus in (2..=MAX_MODULUS).filter(|&modulus| find_prime_base(modulus).is_some()) {
        let plain = Scheme { modulus, radix: 1, period: 1, is_from_end: false };
        if column_count < MAX_RADIX_UNKNOWNS {
            schemes.extend((2..modulus).map(|radix| Scheme { radix, ..plain }));
        }
        if modulus <= MAX_PERIODIC_MODULUS {
            schemes.push(plain);
            for period in (2..=MAX_PERIOD).filter(|period| period * column_count < MAX_UNKNOWNS) {
                schemes.extend([true, false].map(|is_from_end| Scheme { period, is_from_end, ..plain }));
            }
        }
    }
    schemes
}

fn find_inverse(value: u32, modulus: u32) -> Option<u32> {
    (1..modulus).find(|inverse| inverse * value % modulus == 1)
}

/// Returns a basis of the relations that the first of `words` satisfy.
///
/// The unknowns are the remainder and then the weights from the last column to the first. Where the words leave a
/// choice, as when all have one length, the first column (the digit 0) therefore gets the weight 0.
fn solve_scheme(scheme: Scheme, words: &[&[u8]], column_count: usize) -> impl Iterator<Item = Relation> {
    let Scheme { modulus, period, .. } = scheme;
    let unknown_count = period * column_count + 1;
    let get_unknown = move |index: usize| unknown_count - 1 - (index % column_count * period + index / column_count);
    let mut echelon = Echelon { modulus, rows: vec![None; unknown_count] };
    let words = words.get(..unknown_count + EXTRA_EQUATIONS).unwrap_or_default();
    let mut rank = 0;
    for word in words {
        let mut row = vec![0; unknown_count];
        row[0] = modulus - 1;
        scheme.for_each_term(word, column_count, |index, factor| row[get_unknown(index)] += factor);
        rank += usize::from(echelon.insert_row(row));
        if rank == unknown_count {
            break;
        }
    }
    let unknowns = if words.is_empty() { 0..0 } else { 1..unknown_count };
    unknowns.filter_map(move |unknown| {
        let solution = echelon.solve_free_unknown(unknown)?;
        let weights = Vec::from_iter((0..unknown_count - 1).map(|index| solution[get_unknown(index)]));
        let scale = weights.iter().find_map(|&weight| find_inverse(weight, modulus))?;
        let weights = weights.iter().map(|weight| weight * scale % modulus).collect();
        Some(Relation { scheme, weights, remainder: solution[0] * scale % modulus })
    })
}

/// A matrix in row echelon form, modulo a prime power.
struct Echelon {
    modulus: u32,
    /// For each unknown, the row whose pivot it is, scaled so that the pivot is 1. A row is 0 at the pivots of the rows
    /// before it, and a multiple of the prime at the other unknowns before its own pivot.
    rows: Vec<Option<Vec<u32>>>,
}

impl Echelon {
    /// Reduces `row`, and stores it if it has an invertible entry left. Returns true if so.
    fn insert_row(&mut self, mut row: Vec<u32>) -> bool {
        let modulus = self.modulus;
        for unknown in 0..row.len() {
            let value = row[unknown] % modulus;
            if value == 0 {
                continue;
            }
            if let Some(pivot_row) = &self.rows[unknown] {
                row.iter_mut()
                    .zip(pivot_row)
                    .for_each(|(entry, pivot_entry)| *entry += (modulus - value) * pivot_entry);
            } else if let Some(inverse) = find_inverse(value, modulus) {
                self.rows[unknown] = Some(row.iter().map(|entry| entry % modulus * inverse % modulus).collect());
                return true;
            }
        }
        false
    }

    /// Returns the solution in which `free` is 1 and the other free unknowns are 0, or `None` if `free` is a pivot.
    fn solve_free_unknown(&self, free: usize) -> Option<Vec<u32>> {
        if self.rows[free].is_some() {
            return None;
        }
        let mut solution = vec![0; self.rows.len()];
        solution[free] = 1;
        // Back substitution is exact modulo the prime, and each repetition makes it exact modulo one more power of it.
        for _ in 0..self.modulus.ilog(find_prime_base(self.modulus)?) {
            for (pivot, row) in self.rows.iter().enumerate().rev() {
                let Some(row) = row else { continue };
                let sum: u32 = row.iter().zip(&solution).map(|(entry, value)| entry * value).sum();
                solution[pivot] = (solution[pivot] + self.modulus - sum % self.modulus) % self.modulus;
            }
        }
        Some(solution)
    }
}
