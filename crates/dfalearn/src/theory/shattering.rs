//! Sets of words that a class of languages shatters.

use super::TheoryError;
use crate::{Dfa, Error, Result, Word};

/// An SC-shattered set of words, with the languages that shatter it.
pub trait Shattering {
    /// The set S, in order.
    fn points(&self) -> &[Word];

    /// The language with these values on S. All such languages agree on the other words below the last of S.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] unless `pattern` has a value for each word of S.
    fn realize(&self, pattern: &[bool]) -> Result<Dfa>;
}

pub(super) fn check_pattern(shattering: &impl Shattering, pattern: &[bool]) -> Result<()> {
    let (expected, found) = (shattering.points().len(), pattern.len());
    if expected == found { Ok(()) } else { Err(Error::input(TheoryError::PatternLengthMismatch { expected, found })) }
}
