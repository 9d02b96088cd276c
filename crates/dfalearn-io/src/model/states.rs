//! Interns the state names of a file.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use dfalearn_core::limits::MAX_IMPORTED_STATES;
use dfalearn_core::{Error, Result, StateId};

/// The number of name prefixes that get a lookup table. States and start markers may use different prefixes.
const MAX_PREFIXES: usize = 4;

const ABSENT: u32 = u32::MAX;

/// The names of states, which are numbered in the order in which they first appear.
#[derive(Default)]
pub(super) struct StateNames<'a> {
    /// For each prefix of names such as `s12`, the state of each numeric suffix. This has fewer cache misses than
    /// hashing.
    numbered: Vec<(String, Vec<u32>)>,
    others: FxHashMap<Cow<'a, str>, StateId>,
    count: usize,
}

impl<'a> StateNames<'a> {
    pub fn len(&self) -> usize {
        self.count
    }

    #[inline]
    pub fn get(&self, name: &str) -> Option<StateId> {
        let index =
            |(prefix, number)| Some((self.numbered.iter().find(|known| are_prefixes_equal(&known.0, prefix))?, number));
        match split_numeric_suffix(name).and_then(index) {
            Some(((_, states), number)) => states.get(number).and_then(decode_state),
            None => self.others.get(name).copied(),
        }
    }

    /// Returns the state called `name`, and adds it if it is new.
    #[inline]
    pub fn intern(&mut self, name: Cow<'a, str>) -> Result<StateId> {
        self.get(&name).map_or_else(|| self.add(name), Ok)
    }

    fn add(&mut self, name: Cow<'a, str>) -> Result<StateId> {
        check_states(self.count)?;
        let state = StateId::new(self.count);
        self.count += 1;
        if let Some((prefix, number)) = split_numeric_suffix(&name) {
            let index = self.numbered.iter().position(|known| known.0 == prefix).unwrap_or(self.numbered.len());
            if index == self.numbered.len() && index < MAX_PREFIXES {
                self.numbered.push((prefix.to_owned(), Vec::new()));
            }
            if let Some((_, states)) = self.numbered.get_mut(index) {
                states.resize(states.len().max(number + 1), ABSENT);
                states[number] = state.index() as u32;
                return Ok(state);
            }
        }
        self.others.insert(name, state);
        Ok(state)
    }

    /// Returns the name of `state` by linear search, for error messages.
    pub fn find_name(&self, state: StateId) -> String {
        let numbered = self.numbered.iter().find_map(|(prefix, states)| {
            Some(format!("{prefix}{}", states.iter().position(|other| decode_state(other) == Some(state))?))
        });
        numbered.or_else(|| Some(self.others.iter().find(|other| *other.1 == state)?.0.to_string())).unwrap_or_default()
    }

    /// Returns the states whose names satisfy `test`, which must ignore trailing digits.
    pub fn find_matching(&self, test: impl Fn(&str) -> bool + Copy) -> impl Iterator<Item = StateId> {
        let numbered = self.numbered.iter().filter(move |(prefix, _)| test(&format!("{prefix}0")));
        let others = self.others.iter().filter(move |(name, _)| test(name)).map(|(_, &state)| state);
        numbered.flat_map(|(_, states)| states.iter().filter_map(decode_state)).chain(others)
    }
}

fn decode_state(&state: &u32) -> Option<StateId> {
    (state != ABSENT).then(|| StateId::new(state as usize))
}

/// Prefixes are short, so an inline comparison is faster than `memcmp`.
#[inline]
fn are_prefixes_equal(left: &str, right: &str) -> bool {
    left.len() == right.len() && left.bytes().eq(right.bytes())
}

/// Splits a name that ends in a small number with no leading zero.
#[inline]
fn split_numeric_suffix(name: &str) -> Option<(&str, usize)> {
    let (prefix, digits) = name.split_at(name.len() - name.bytes().rev().take_while(u8::is_ascii_digit).count());
    let is_canonical = (1..10).contains(&digits.len()) && (digits.len() == 1 || !digits.starts_with('0'));
    let number =
        is_canonical.then(|| digits.bytes().fold(0, |number, digit| number * 10 + usize::from(digit - b'0')))?;
    (number < MAX_IMPORTED_STATES).then_some((prefix, number))
}

/// Returns an error if `count` states already reach the limit.
pub(super) fn check_states(count: usize) -> Result<()> {
    if count < MAX_IMPORTED_STATES { Ok(()) } else { Err(Error::limit("states in this format", MAX_IMPORTED_STATES)) }
}
