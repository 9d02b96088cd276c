//! Targets that have names.

use super::GenerateError;
use crate::{Alphabet, Dfa, Error, Result, Symbol};

fn binary_alphabet() -> Result<Alphabet> {
    Alphabet::numbered(2)
}

fn from_rows(alphabet: Alphabet, rows: &[[usize; 2]], accepting: &[usize]) -> Result<Dfa> {
    Ok(Dfa::from_fn(alphabet, rows.len(), |q, a| rows[q][a], |q| accepting.contains(&q))?.minimize())
}

/// One of Tomita's seven languages over `0` and `1`:
///
/// 1. `1*`
/// 2. `(10)*`
/// 3. no odd run of 1s is followed, anywhere later, by an odd run of 0s
/// 4. no `000`
/// 5. even numbers of 0s and of 1s
/// 6. the numbers of 0s and 1s differ by a multiple of 3
/// 7. `0*1*0*1*`
///
/// # Errors
///
/// [`GenerateError::UnknownTomitaLanguage`] unless `number` is from 1 to 7.
pub fn tomita(number: usize) -> Result<Dfa> {
    let (rows, accepting): (&[[usize; 2]], &[usize]) = match number {
        1 => (&[[1, 0], [1, 1]], &[0]),
        2 => (&[[2, 1], [0, 2], [2, 2]], &[0]),
        3 => (&[[0, 1], [2, 0], [3, 4], [2, 3], [4, 4]], &[0, 1, 3]),
        4 => (&[[1, 0], [2, 0], [3, 0], [3, 3]], &[0, 1, 2]),
        5 => (&[[1, 2], [0, 3], [3, 0], [2, 1]], &[0]),
        6 => (&[[2, 1], [0, 2], [1, 0]], &[0]),
        7 => (&[[0, 1], [2, 1], [2, 3], [4, 3], [4, 4]], &[0, 1, 2, 3]),
        _ => return Err(Error::input(GenerateError::UnknownTomitaLanguage { number })),
    };
    from_rows(binary_alphabet()?, rows, accepting)
}

/// Words over `0` and `1` whose number of 1s is a multiple of `modulus`.
///
/// # Errors
///
/// [`Error::Input`] if the automaton would have no state, or exceed the [limits](crate::limits).
pub fn counter(modulus: usize) -> Result<Dfa> {
    Dfa::from_fn(binary_alphabet()?, modulus, |count, bit| (count + bit) % modulus, |count| count == 0)
}

/// Binary numbers, highest bit first, that are multiples of `divisor`. The empty word is zero.
///
/// # Errors
///
/// [`Error::Input`] if the automaton would have no state, or exceed the [limits](crate::limits).
pub fn divisible(divisor: usize) -> Result<Dfa> {
    Ok(Dfa::from_fn(
        binary_alphabet()?,
        divisor,
        |remainder, bit| (2 * remainder + bit) % divisor,
        |remainder| remainder == 0,
    )?
    .minimize())
}

/// A combination lock. A wrong symbol sends it back to the start, and once open it stays open.
///
/// # Errors
///
/// [`Error::Input`] if the automaton would have no state, or exceed the [limits](crate::limits).
pub fn lock(alphabet: &Alphabet, combination: &[Symbol]) -> Result<Dfa> {
    let open = combination.len();
    let next = |entered: usize, symbol| match combination.get(entered) {
        Some(expected) if expected.index() == symbol => entered + 1,
        Some(_) => 0,
        None => open,
    };
    Ok(Dfa::from_fn(alphabet.clone(), open + 1, next, |entered| entered == open)?.minimize())
}

/// All words of exactly this length.
///
/// # Errors
///
/// [`Error::Input`] if the automaton would have no state, or exceed the [limits](crate::limits).
pub fn words_of_length(alphabet: &Alphabet, length: usize) -> Result<Dfa> {
    let dead = length.saturating_add(1);
    Ok(Dfa::from_fn(alphabet.clone(), dead.saturating_add(1), |q, _| dead.min(q + 1), |q| q == length)?.minimize())
}

/// Figure 1 of Birkendorf, Böker and Simon, whose minimum representants are λ, 0, 00, 01 and 001.
///
/// # Errors
///
/// None: it returns a `Result` like the other targets.
pub fn redirect_figure() -> Result<Dfa> {
    from_rows(binary_alphabet()?, &[[1, 1], [2, 3], [0, 4], [0, 0], [4, 4]], &[2, 3])
}

/// Figure 1 of Parekh and Honavar: `b`, or an even and positive number of `a`s.
///
/// # Errors
///
/// None: it returns a `Result` like the other targets.
pub fn simple_pac_figure() -> Result<Dfa> {
    from_rows(Alphabet::from_characters("ab")?, &[[1, 2], [3, 4], [4, 4], [1, 4], [4, 4]], &[2, 3])
}
