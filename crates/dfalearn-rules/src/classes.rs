//! Classes of symbols: their description length and their text.
//!
//! The searches read *columns* in place of symbols. Columns are the symbols sorted into digits, lowercase letters,
//! uppercase letters and others, so that each usual character class is a range. In a large alphabet, the rarest
//! symbols share the last column.

use std::cmp::Reverse;
use std::ops::Range;

use dfalearn_core::{Alphabet, Symbol};

/// A set of columns, with one bit for each.
pub(crate) type ColumnSet = u128;

/// One bit of a [`ColumnSet`] stays free, for the boundary after the last column.
pub(crate) const MAX_COLUMNS: usize = 127;

/// The bits that refer to the set of all columns, and to a class that is already defined.
const WILDCARD_BITS: f64 = 2.0;
const REFERENCE_BITS: f64 = 4.0;

/// Returns the columns in `set`, in increasing order.
pub(crate) fn iterate_members(mut set: ColumnSet) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let column = (set != 0).then(|| set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(column)
    })
}

fn build_range(columns: Range<usize>) -> ColumnSet {
    (1 << columns.end) - (1 << columns.start)
}

/// Returns the only character of `name`, if it has exactly one.
fn parse_character(name: &str) -> Option<char> {
    name.parse().ok()
}

/// Returns 0 for a digit, 1 for a lowercase letter, 2 for an uppercase letter and 3 for any other name.
fn classify_name(name: &str) -> usize {
    match parse_character(name) {
        Some('0'..='9') => 0,
        Some('a'..='z') => 1,
        Some('A'..='Z') => 2,
        _ => 3,
    }
}

/// The mapping of an alphabet to columns, and the code for sets of columns.
#[derive(Clone)]
pub(crate) struct Columns {
    pub(crate) alphabet: Alphabet,
    /// The column of each symbol.
    pub(crate) of_symbol: Vec<u8>,
    pub(crate) count: usize,
    /// The set of all columns.
    pub(crate) all: ColumnSet,
    /// The non-empty ones of digits, lowercase letters, uppercase letters and others, each with log2 of its size.
    categories: Vec<(ColumnSet, f64)>,
    /// The bits that name one column.
    column_bits: f64,
}

impl Columns {
    /// Assigns the columns. `frequencies` has the number of occurrences of each symbol.
    pub(crate) fn new(alphabet: &Alphabet, frequencies: &[u64]) -> Self {
        let mut symbols = Vec::from_iter(alphabet.symbols());
        if symbols.len() > MAX_COLUMNS {
            let is_other = |symbol| classify_name(alphabet.name(symbol)) == 3;
            symbols.sort_by_key(|&symbol| (is_other(symbol), Reverse(frequencies[symbol.index()])));
            symbols.truncate(MAX_COLUMNS - 1);
        }
        symbols.sort_by_key(|&symbol| (classify_name(alphabet.name(symbol)), symbol));
        let count = alphabet.len().min(MAX_COLUMNS);
        let (mut of_symbol, mut categories) = (vec![count as u8 - 1; alphabet.len()], [0 as ColumnSet; 4]);
        for (column, &symbol) in symbols.iter().enumerate() {
            of_symbol[symbol.index()] = column as u8;
            categories[classify_name(alphabet.name(symbol))] |= 1 << column;
        }
        categories[3] |= build_range(symbols.len()..count);
        let categories = categories.into_iter().filter(|&set| set != 0);
        Columns {
            alphabet: alphabet.clone(),
            of_symbol,
            count,
            all: build_range(0..count),
            categories: categories.map(|set| (set, libm::log2(set.count_ones().into()))).collect(),
            column_bits: libm::log2(count as f64),
        }
    }

    /// Returns the digits, the lowercase letters, the uppercase letters and the others, without empty sets.
    pub(crate) fn iterate_categories(&self) -> impl Iterator<Item = ColumnSet> {
        self.categories.iter().map(|category| category.0)
    }

    /// Returns every non-empty union of the usual character classes.
    pub(crate) fn list_standard_classes(&self) -> Vec<ColumnSet> {
        let build_union = |choice| iterate_members(choice).map(|index| self.categories[index].0).sum();
        (1..1 << self.categories.len()).map(build_union).collect()
    }

    /// Returns the description length of `set`, where the classes in `defined` and their complements can be referred to.
    pub(crate) fn compute_bits(&self, set: ColumnSet, defined: &[ColumnSet]) -> f64 {
        if set.is_power_of_two() {
            return 1.0 + self.column_bits;
        }
        if set == self.all {
            return WILDCARD_BITS;
        }
        if defined.iter().any(|&class| class == set || class == self.all ^ set) {
            return REFERENCE_BITS;
        }
        let category_bits = |&(category, index_bits): &(ColumnSet, f64)| {
            let members = set & category;
            if members == 0 || members == category {
                return 1.0;
            }
            // A run of columns is written as its first column and, if it has several, its last.
            let run_bits = |members: ColumnSet| {
                let starts = members & !(members << 1);
                f64::from(starts.count_ones()) * (index_bits + 2.0)
                    + f64::from((starts & (members >> 1)).count_ones()) * (index_bits - 1.0)
            };
            3.0 + run_bits(members).min(run_bits(category ^ members)).min(category.count_ones().into())
        };
        3.0 + self.categories.iter().map(category_bits).sum::<f64>()
    }

    /// Returns true if every symbol is one character.
    pub(crate) fn has_character_names(&self) -> bool {
        self.alphabet.names().iter().all(|name| parse_character(name).is_some())
    }

    /// Returns the names of the symbols in `set`, in the alphabet's order.
    pub(crate) fn list_names(&self, set: ColumnSet) -> Vec<&str> {
        let is_member = |symbol: &Symbol| set >> self.of_symbol[symbol.index()] & 1 == 1;
        self.alphabet.symbols().filter(is_member).map(|symbol| self.alphabet.name(symbol)).collect()
    }

    /// Returns `set` in the syntax of regular expressions. Names of several characters are quoted.
    pub(crate) fn format_set(&self, set: ColumnSet) -> String {
        if set == self.all {
            return ".".to_owned();
        }
        let has_characters = self.has_character_names();
        let format_names = |set| match has_characters {
            true => format_characters(self.list_names(set).into_iter().filter_map(parse_character).collect()),
            false => Vec::from_iter(self.list_names(set).iter().map(|name| format!("{name:?}"))).join(" "),
        };
        let (members, others) = (format_names(set), format_names(self.all ^ set));
        if self.list_names(set).len() == 1 && members != " " {
            members
        } else if others.len() + 1 < members.len() && 2 * set.count_ones() as usize > self.count {
            format!("[^{others}]")
        } else {
            format!("[{members}]")
        }
    }
}

/// Returns the inside of a bracketed class, with a range for each run of three or more code points.
fn format_characters(mut characters: Vec<char>) -> String {
    let escape = |character: &char| match character {
        _ if r"\.+*?()|[]{}^$-&~".contains(*character) => format!("\\{character}"),
        _ if character.is_control() => format!("\\x{{{:x}}}", u32::from(*character)),
        _ => character.to_string(),
    };
    characters.sort_unstable();
    let format_run = |run: &[char]| match run {
        [first, _, .., last] => format!("{}-{}", escape(first), escape(last)),
        _ => run.iter().map(escape).collect(),
    };
    characters.chunk_by(|&left, &right| u32::from(left) + 1 == u32::from(right)).map(format_run).collect()
}

/// Returns the coarsest partition of `all` in which each of `sets` is a union of blocks.
pub(crate) fn refine_partition(all: ColumnSet, sets: impl IntoIterator<Item = ColumnSet>) -> Vec<ColumnSet> {
    sets.into_iter().fold(vec![all], |blocks, set| {
        blocks.into_iter().flat_map(|block| [block & set, block & !set]).filter(|&block| block != 0).collect()
    })
}
