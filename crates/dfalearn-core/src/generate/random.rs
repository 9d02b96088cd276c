//! Random targets.

use rand::RngExt;

use super::GenerateError;
use crate::automaton::{Kind, Table};
use crate::rng::Rng;
use crate::{Alphabet, Dfa, Error, Machine, Result, limits};

/// Draws every transition and label of `states` states uniformly, and minimises. Some states are
/// unreachable: about a fifth over two symbols.
///
/// # Errors
///
/// A [`GenerateError`](super::GenerateError) for impossible parameters, or an error past the [limits](crate::limits).
pub fn random_dfa(alphabet: &Alphabet, states: usize, rng: &mut Rng) -> Result<Dfa> {
    limits::check_table(states, alphabet.len())?;
    let accepting: Vec<bool> = (0..states).map(|_| rng.random()).collect();
    Ok(Dfa::from_fn(alphabet.clone(), states, |_, _| rng.random_range(0..states), |q| accepting[q])?.minimize())
}

/// A random minimal DFA with exactly `states` states: a random spanning tree, whose other
/// transitions and labels are uniform, drawn again until no two states are equivalent.
///
/// # Errors
///
/// A [`GenerateError`](super::GenerateError) for impossible parameters, or an error past the [limits](crate::limits).
pub fn random_dfa_exact(alphabet: &Alphabet, states: usize, rng: &mut Rng) -> Result<Dfa> {
    generate_minimal(alphabet.len(), states, rng, |table, rng| {
        Dfa::new(alphabet.clone(), table, (0..states).map(|_| rng.random()).collect())
    })
}

/// Draws tables in which every state is reached, until `with_outputs` makes a minimal machine of one.
pub(super) fn generate_minimal<K: Kind>(
    symbols: usize,
    states: usize,
    rng: &mut Rng,
    with_outputs: impl Fn(Table, &mut Rng) -> Result<Machine<K>>,
) -> Result<Machine<K>> {
    limits::check_table(states, symbols)?;
    if states == 0 || (symbols == 0 && states > 1) {
        return Err(Error::input(GenerateError::TooFewSymbols { kind: K::NAME, states, symbols }));
    }
    loop {
        let mut targets: Vec<usize> = (0..states * symbols).map(|_| rng.random_range(0..states)).collect();
        let mut free: Vec<usize> = (0..symbols).collect();
        for state in 1..states {
            targets[free.swap_remove(rng.random_range(0..free.len()))] = state;
            free.extend(state * symbols..(state + 1) * symbols);
        }
        let machine = with_outputs(Table::from_fn(states, symbols, |q, a| targets[q * symbols + a])?, rng)?.minimize();
        if machine.state_count() == states {
            return Ok(machine);
        }
    }
}
