//! Small classes of automata, listed in full.

use rustc_hash::FxHashSet;

use super::TheoryError;
use super::{Shattering, sc_dimension};
use crate::{Alphabet, Control, Dfa, Error, Result, Word, limits};

/// Every language of a class, and the words on which their first differences lie.
///
/// ```
/// use dfalearn::theory::{Class, sc_dimension};
/// use dfalearn::{Alphabet, Control};
///
/// let class = Class::dfas(&Alphabet::numbered(2)?, 2)?;
/// assert_eq!(class.members().len(), 26);
/// assert_eq!(sc_dimension(&class.truth_tables(), &Control::new())?.dimension(), 3);
/// # Ok::<(), dfalearn::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Class {
    members: Vec<Dfa>,
    domain: Vec<Word>,
}

impl Class {
    /// The languages that need at most `states` states.
    ///
    /// Two of them differ on a word of length 2 `states` − 2 or less, so those words are the domain.
    /// That gives the SC-dimension exactly, and the VC-dimension from below.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the class would exceed [`limits::MAX_CLASS_AUTOMATA`].
    pub fn dfas(alphabet: &Alphabet, states: usize) -> Result<Self> {
        let symbols = alphabet.len();
        let tables = check_class_size(compute_power(states, states.saturating_mul(symbols)))?;
        let mut seen = FxHashSet::default();
        let mut members = Vec::new();
        for code in 0..check_class_size(tables.saturating_mul(compute_power(2, states)))? {
            let next = |state, symbol| (code >> states) / compute_power(states, state * symbols + symbol) % states;
            let dfa = Dfa::from_fn(alphabet.clone(), states, next, |state| code >> state & 1 == 1)?.minimize();
            if seen.insert((dfa.table().clone(), dfa.accepting().to_vec())) {
                members.push(dfa);
            }
        }
        Ok(Class { members, domain: Word::all(symbols).take_while(|word| word.len() + 2 <= 2 * states).collect() })
    }

    /// The sets of words of one `length` whose leveled DFA has at most `states` states, dead ones included.
    ///
    /// # Errors
    ///
    /// As for [`Self::dfas`], and if `alphabet` has fewer than 2 symbols.
    pub fn leveled(alphabet: &Alphabet, length: usize, states: usize) -> Result<Self> {
        let symbols = alphabet.len();
        if symbols < 2 {
            return Err(Error::input(TheoryError::UnaryLeveledClass));
        }
        let leaves = compute_power(symbols, length);
        let functions = check_class_size(compute_power(2, leaves))?;
        let words: Vec<Word> = Word::all(symbols).take_while(|word| word.len() <= length).collect();
        let (inner, dead) = (words.len() - leaves, words.len());
        let mut members = Vec::new();
        for code in 0..functions {
            let values: Vec<bool> = (0..leaves).map(|leaf| code >> leaf & 1 == 1).collect();
            let width = |left| values.chunks(compute_power(symbols, left)).collect::<FxHashSet<_>>().len();
            if (0..=length).map(width).sum::<usize>() <= states {
                let next = |node, symbol| dead.min(node * symbols + symbol + 1);
                let accepts = |node| (inner..dead).contains(&node) && values[node - inner];
                members.push(Dfa::from_fn(alphabet.clone(), dead + 1, next, accepts)?.minimize());
            }
        }
        Ok(Class { members, domain: words[inner..].to_vec() })
    }

    /// The minimal automaton of each language.
    pub fn members(&self) -> &[Dfa] {
        &self.members
    }

    /// The words that the truth tables list, in order.
    pub fn domain(&self) -> &[Word] {
        &self.domain
    }

    /// For each member, its verdict on each word of the domain.
    pub fn truth_tables(&self) -> Vec<Vec<bool>> {
        self.members.iter().map(|dfa| self.domain.iter().map(|word| dfa.accepts(word)).collect()).collect()
    }

    /// A largest SC-shattered set, for an [`Adversary`](super::Adversary) to use.
    ///
    /// # Errors
    ///
    /// As for [`sc_dimension`].
    pub fn shattering(&self, control: &Control) -> Result<impl Shattering + Clone + use<>> {
        let shattered = sc_dimension(&self.truth_tables(), control)?;
        Ok(EnumeratedShattering {
            points: shattered.points.iter().map(|&point| self.domain[point].clone()).collect(),
            by_pattern: shattered.functions.iter().map(|&member| self.members[member].clone()).collect(),
        })
    }
}

fn compute_power(base: usize, exponent: usize) -> usize {
    base.saturating_pow(exponent.try_into().unwrap_or(u32::MAX))
}

fn check_class_size(count: usize) -> Result<usize> {
    if count > limits::MAX_CLASS_AUTOMATA {
        return Err(Error::limit("automata in a class that is listed in full", limits::MAX_CLASS_AUTOMATA));
    }
    Ok(count)
}

#[derive(Clone)]
struct EnumeratedShattering {
    points: Vec<Word>,
    by_pattern: Vec<Dfa>,
}

impl Shattering for EnumeratedShattering {
    fn points(&self) -> &[Word] {
        &self.points
    }

    fn realize(&self, pattern: &[bool]) -> Result<Dfa> {
        super::shattering::check_pattern(self, pattern)?;
        Ok(self.by_pattern[pattern.iter().fold(0, |number, &bit| number << 1 | usize::from(bit))].clone())
    }
}
