//! Comparing and combining two automata, whose alphabets may differ.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::{Dfa, Kind, Machine, Separator, StateId, Table};
use crate::{Error, Result, Symbol, Word, limits};

/// A word that exactly one of two automata accepts.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Difference {
    /// The word, over the [union](crate::Alphabet::union) of the two alphabets.
    pub word: Word,
    /// Whether the automaton that accepts it is the first.
    pub first_accepts: bool,
}

impl<K: Kind> Machine<K> {
    /// The two over the same inputs and outputs: the unions of theirs.
    pub(super) fn align_alphabets<'a>(&'a self, other: &'a Self) -> Result<(Cow<'a, Self>, Cow<'a, Self>)> {
        let inputs = self.alphabet.union(&other.alphabet)?;
        let outputs = self.output_alphabet.union(&other.output_alphabet)?;
        let widen = |machine: &'a Self| -> Result<_> {
            Ok(if machine.alphabet == inputs && machine.output_alphabet == outputs {
                Cow::Borrowed(machine)
            } else {
                Cow::Owned(machine.over(&inputs)?.with_output_alphabet(&outputs))
            })
        };
        Ok((widen(self)?, widen(other)?))
    }

    /// The smallest word on which the two differ, or none if they behave alike. Symbols and outputs are matched by
    /// name, and the word is over the [union](crate::Alphabet::union) of the alphabets.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the product of the two would exceed the [limits].
    pub fn separating_word(&self, other: &Self) -> Result<Option<Word>> {
        let (first, second) = self.align_alphabets(other)?;
        Ok(Separator::new().automata(first.borrowed(), second.borrowed()))
    }
}

impl Dfa {
    /// The smallest word on which the two disagree, or none if their languages are equal.
    /// Each rejects the symbols that it lacks.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the product of the two would exceed the [limits].
    pub fn difference(&self, other: &Dfa) -> Result<Option<Difference>> {
        Ok(self.separating_word(other)?.map(|word| Difference { first_accepts: self.accepts(&word), word }))
    }

    /// The `count` smallest words on which the two disagree, or all of them if there are fewer.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the product of the two would exceed the [limits].
    pub fn differences(&self, other: &Dfa, count: usize) -> Result<Vec<Difference>> {
        let (first, second) = self.align_alphabets(other)?;
        let mut differences = Vec::new();
        let smallest = first.difference(&second)?;
        if count <= 1 || smallest.is_none() {
            return Ok(smallest.into_iter().take(count).collect());
        }
        // A pair of states matters for its `count` smallest words at most.
        let start = (StateId::INITIAL, StateId::INITIAL);
        let mut visits = FxHashMap::from_iter([(start, 1)]);
        let mut steps = vec![(start, 0, Symbol::new(0))];
        for index in 0.. {
            let Some(&((left, right), ..)) = steps.get(index) else { break };
            if first.is_accepting(left) != second.is_accepting(right) {
                let path = std::iter::successors(Some(index), |&step| Some(steps[step].1));
                let mut word: Word = path.take_while(|&step| step != 0).map(|step| steps[step].2).collect();
                word.reverse();
                differences.push(Difference { word, first_accepts: first.is_accepting(left) });
                if differences.len() == count {
                    break;
                }
            }
            for symbol in first.alphabet().symbols() {
                let pair = (first.table().next(left, symbol), second.table().next(right, symbol));
                let visit_count = visits.entry(pair).or_insert(0);
                if *visit_count < count {
                    *visit_count += 1;
                    steps.push((pair, index, symbol));
                }
            }
            if steps.len() > limits::MAX_COMPARED_PAIRS {
                return Err(Error::limit("pairs of states to list these differences", limits::MAX_COMPARED_PAIRS));
            }
        }
        Ok(differences)
    }

    /// The minimal automaton that accepts a word when `keep` holds of the two verdicts on it.
    ///
    /// ```
    /// # use dfalearn_core as dfalearn;
    /// use dfalearn::generate::counter;
    ///
    /// assert_eq!(counter(2)?.combine(&counter(3)?, |a, b| a && b)?, counter(6)?);
    /// # Ok::<(), dfalearn::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the product of the two would exceed the [limits].
    pub fn combine(&self, other: &Dfa, keep: impl Fn(bool, bool) -> bool) -> Result<Dfa> {
        let (first, second) = self.align_alphabets(other)?;
        let mut pairs = vec![(StateId::INITIAL, StateId::INITIAL)];
        let mut state_ids = FxHashMap::from_iter([(pairs[0], StateId::INITIAL)]);
        let mut table = Table::new(first.alphabet().len());
        while let Some(&(left, right)) = pairs.get(table.state_count()) {
            limits::check_table(pairs.len(), table.symbol_count())?;
            table.push(first.table().row(left).iter().zip(second.table().row(right)).map(|(&l, &r)| {
                *state_ids.entry((l, r)).or_insert_with(|| {
                    pairs.push((l, r));
                    StateId::new(pairs.len() - 1)
                })
            }));
        }
        let accepting = pairs.iter().map(|&(l, r)| keep(first.is_accepting(l), second.is_accepting(r))).collect();
        Ok(Dfa::new(first.alphabet().clone(), table, accepting)?.minimize())
    }
}
