//! Automata that read words of one length.

use num_bigint::BigUint;
use rustc_hash::FxHashMap;

use super::{Acceptor, AutomatonError, Dfa, StateId, Table};
use crate::{Alphabet, Error, Result, Symbol, limits};

/// The minimal complete *m*-leveled DFA of a set of words of length *m*: every transition leads from
/// one level to the next, and the last level holds one or two terminals.
///
/// States are numbered level by level, in the order of their smallest words, so `==` compares languages.
///
/// ```
/// # use dfalearn_core as dfalearn;
/// use dfalearn::automaton::LeveledDfa;
///
/// let even = LeveledDfa::from_dfa(&dfalearn::generate::counter(2)?, 100)?;
/// assert_eq!(even.state_count(), 201);
/// assert_eq!(even.count_words().to_string(), (1u128 << 99).to_string());
/// # Ok::<(), dfalearn::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LeveledDfa {
    /// The levels, then a sink to which the terminals lead.
    unrolled: Dfa,
    /// The first state of each level, then the sink.
    starts: Vec<usize>,
}

/// One level before reduction: its concatenated rows, whose targets are indices into the next level.
type Rows = Vec<u32>;

impl LeveledDfa {
    /// The words of this length that `dfa` accepts.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the alphabet is empty, or the levels would exceed the [limits].
    pub fn from_dfa(dfa: &Dfa, length: usize) -> Result<Self> {
        let (levels, labels) = unroll(dfa.alphabet(), dfa.acceptor(), length)?;
        Self::reduce(dfa.alphabet(), levels, labels)
    }

    /// As [`Self::from_dfa`], where the states that a level reaches are known to be distinct.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the alphabet is empty, or the levels would exceed the [limits].
    pub fn from_minimal(alphabet: &Alphabet, minimal: Acceptor<'_>, length: usize) -> Result<Self> {
        let (levels, terminals) = unroll(alphabet, minimal, length)?;
        Self::from_levels(alphabet, levels, terminals)
    }

    /// Merges equivalent states, from the last level up. The first of each class keeps its position, so
    /// levels that were in the order of smallest words stay so.
    fn reduce(alphabet: &Alphabet, mut levels: Vec<Rows>, labels: Vec<bool>) -> Result<Self> {
        let symbols = alphabet.len();
        let (terminals, mut indices) = deduplicate_rows(labels.chunks(1));
        for rows in levels.iter_mut().rev() {
            rows.iter_mut().for_each(|target| *target = indices[*target as usize]);
            (*rows, indices) = deduplicate_rows(rows.chunks(symbols));
        }
        Self::from_levels(alphabet, levels, terminals)
    }

    /// Joins levels whose states are distinct, and in the order of their smallest words.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the alphabet is empty, or the levels would exceed the [limits].
    pub fn from_levels(alphabet: &Alphabet, levels: Vec<Rows>, mut terminals: Vec<bool>) -> Result<Self> {
        let symbols = alphabet.len();
        let mut starts = vec![0];
        let mut targets = Vec::with_capacity(levels.iter().map(Vec::len).sum::<usize>() + 3 * symbols);
        for rows in levels {
            let next = starts[starts.len() - 1] + rows.len() / symbols;
            starts.push(next);
            targets.extend(rows.iter().map(|&index| StateId::new(next + index as usize)));
        }
        let mut accepting = vec![false; starts[starts.len() - 1]];
        accepting.append(&mut terminals);
        let sink = accepting.len();
        starts.push(sink);
        accepting.push(false);
        targets.resize((sink + 1) * symbols, StateId::new(sink));
        let table = Table::from_targets(sink + 1, symbols, targets)?;
        Ok(LeveledDfa { unrolled: Dfa::new(alphabet.clone(), table, accepting)?, starts })
    }

    /// Its symbols.
    pub fn alphabet(&self) -> &Alphabet {
        self.unrolled.alphabet()
    }

    /// The length of its words, which is the number of its last level.
    pub fn length(&self) -> usize {
        self.starts.len() - 2
    }

    /// The number of states on all levels, dead ones included.
    pub fn state_count(&self) -> usize {
        self.unrolled.state_count() - 1
    }

    /// The states on a level from 0 to [`Self::length`].
    pub fn level(&self, level: usize) -> impl DoubleEndedIterator<Item = StateId> + ExactSizeIterator + use<> {
        self.level_range(level).map(StateId::new)
    }

    /// The indices of the states on `level`.
    #[inline]
    pub fn level_range(&self, level: usize) -> std::ops::Range<usize> {
        self.starts[level]..self.starts[level + 1]
    }

    /// Returns the target on each symbol of a `state` above the last level.
    pub fn row(&self, state: StateId) -> &[StateId] {
        self.unrolled.table().row(state)
    }

    /// Whether `state` is the accepting terminal.
    pub fn is_accepting(&self, state: StateId) -> bool {
        self.unrolled.is_accepting(state)
    }

    /// Whether it accepts `word`. A word of another length is rejected.
    pub fn accepts(&self, word: &[Symbol]) -> bool {
        self.unrolled.accepts(word)
    }

    /// The exact number of words that it accepts.
    pub fn count_words(&self) -> BigUint {
        let fits = (self.alphabet().len() as u128).checked_pow(self.length() as u32).is_some();
        if fits { self.count_words_as::<u128>().into() } else { self.count_words_as() }
    }

    fn count_words_as<Count: From<bool> + for<'a> std::iter::Sum<&'a Count>>(&self) -> Count {
        let mut counts: Vec<Count> = self.level(self.length()).map(|state| self.is_accepting(state).into()).collect();
        for level in (0..self.length()).rev() {
            let count = |target: &StateId| &counts[target.index() - self.starts[level + 1]];
            counts = self.level(level).map(|state| self.row(state).iter().map(count).sum()).collect();
        }
        counts.swap_remove(0)
    }

    /// The minimal DFA of its language, in which the dead states of all levels are one.
    pub fn to_dfa(&self) -> Dfa {
        self.unrolled.minimize()
    }

    /// Its levels as they are, and a sink after them.
    pub fn unrolled(&self) -> &Dfa {
        &self.unrolled
    }
}

/// The levels that words of this length pass through, and the labels of the last.
fn unroll(alphabet: &Alphabet, acceptor: Acceptor<'_>, length: usize) -> Result<(Vec<Rows>, Vec<bool>)> {
    check_shape(alphabet, length)?;
    let mut levels = Vec::with_capacity(length);
    let mut level = vec![StateId::INITIAL];
    let mut indices = vec![None; acceptor.table.state_count()];
    let mut transitions = 0;
    for _ in 0..length {
        transitions += level.len() * alphabet.len();
        check_size(transitions)?;
        let mut next = Vec::new();
        let targets = level.iter().flat_map(|&state| acceptor.table.row(state));
        let rows = targets.map(|&target| {
            *indices[target.index()].get_or_insert_with(|| {
                next.push(target);
                next.len() as u32 - 1
            })
        });
        levels.push(rows.collect());
        next.iter().for_each(|state| indices[state.index()] = None);
        level = next;
    }
    Ok((levels, level.iter().map(|state| acceptor.outputs[state.index()]).collect()))
}

/// Returns the distinct rows, concatenated in the order first seen, and the index of each row among them.
fn deduplicate_rows<'a, T: Copy + Eq + std::hash::Hash + 'a>(
    rows: impl Iterator<Item = &'a [T]>,
) -> (Vec<T>, Vec<u32>) {
    let mut distinct_rows = Vec::new();
    let mut row_indices = FxHashMap::default();
    let indices = rows.map(|row| {
        let index = row_indices.len() as u32;
        *row_indices.entry(row).or_insert_with(|| {
            distinct_rows.extend_from_slice(row);
            index
        })
    });
    let indices = indices.collect();
    (distinct_rows, indices)
}

/// Refuses a length that no leveled DFA over `alphabet` can have.
///
/// # Errors
///
/// [`Error::Input`] if `alphabet` is empty, or the size exceeds a limit.
pub fn check_shape(alphabet: &Alphabet, length: usize) -> Result<()> {
    if alphabet.is_empty() {
        return Err(Error::input(AutomatonError::EmptyLeveledAlphabet));
    }
    if length > limits::MAX_LEVELS {
        return Err(Error::limit("levels, or variables", limits::MAX_LEVELS));
    }
    check_size(length * alphabet.len())
}

fn check_size(transitions: usize) -> Result<()> {
    if transitions > limits::MAX_LEVELED_TRANSITIONS {
        return Err(Error::limit("transitions in a leveled DFA", limits::MAX_LEVELED_TRANSITIONS));
    }
    Ok(())
}
