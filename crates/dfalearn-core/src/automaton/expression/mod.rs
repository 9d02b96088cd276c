//! From an automaton to a regular expression, by state elimination.

mod elimination;
mod simplify;
mod structure;
mod syntax;
mod text;

use elimination::{Graph, INTERMEDIATE_SIZE_FACTOR, MAX_STRUCTURED_BYTES, MAX_STRUCTURED_STATES, build_length_error};
use syntax::Expression;

use super::nfa::Nfa;
use super::{Dfa, RegexError, StateId};
use crate::limits::{MAX_EXPRESSION_BYTES, MAX_EXPRESSION_DEPTH};
use crate::{Control, Error, Result};

/// Matches nothing, in a way that every engine reads.
const EMPTY_LANGUAGE: &str = r"[^\s\S]";

/// The reversed language is tried only if its automaton has at most this many states.
const MAX_REVERSED_STATES: usize = 128;

/// An expression of so many bytes is not worth improving, and one of so many characters is still worth reading.
const SUFFICIENTLY_SHORT_BYTES: usize = 64;
const MAX_READABLE_CHARACTERS: usize = 150;

impl Dfa {
    /// A regular expression that matches, in full, the [text](crate::Alphabet::text) of exactly the
    /// accepted words. The `regex` crate and Python's `re` read it the same way. It has no anchors.
    ///
    /// # Errors
    ///
    /// [`RegexError::AmbiguousSymbol`], or an error past [`MAX_EXPRESSION_BYTES`] or [`MAX_EXPRESSION_DEPTH`].
    ///
    /// ```
    /// # use dfalearn_core as dfalearn;
    /// assert_eq!(dfalearn::generate::tomita(2)?.to_regex()?, "(?:10)*");
    /// # Ok::<(), dfalearn::Error>(())
    /// ```
    pub fn to_regex(&self) -> Result<String> {
        self.build_regex(MAX_EXPRESSION_BYTES)
    }

    /// The [expression](Self::to_regex), if it is short enough to read: of at most 150 characters. This gives up
    /// quickly on a large automaton.
    pub fn short_regex(&self) -> Option<String> {
        let text =
            (self.state_count() <= MAX_STRUCTURED_STATES).then(|| self.build_regex(4 * MAX_READABLE_CHARACTERS))?;
        text.ok().filter(|text| text.chars().count() <= MAX_READABLE_CHARACTERS)
    }

    fn build_regex(&self, bytes: usize) -> Result<String> {
        let dfa = self.minimize();
        let alphabet = dfa.alphabet();
        if dfa.is_dead(StateId::INITIAL) {
            return Ok(EMPTY_LANGUAGE.to_owned());
        }
        if dfa.state_count() > MAX_EXPRESSION_BYTES
            || dfa.live_edges().nth(INTERMEDIATE_SIZE_FACTOR * MAX_EXPRESSION_BYTES).is_some()
        {
            return Err(build_length_error());
        }
        let separator = alphabet.separator();
        let splits =
            |name: &&String| if separator.is_empty() { name.chars().count() > 1 } else { name.contains(separator) };
        if let Some(name) = alphabet.names().iter().find(splits) {
            return Err(Error::input(RegexError::AmbiguousSymbol { name: name.clone() }));
        }
        let full_expression = build_expression(&dfa, bytes);
        let is_short =
            full_expression.as_ref().is_ok_and(|full_expression| full_expression.bytes() <= SUFFICIENTLY_SHORT_BYTES);
        // One part may be simple to read forwards, and the next backwards.
        let in_parts = (!is_short && separator.is_empty() && dfa.state_count() <= MAX_STRUCTURED_STATES).then(|| {
            let parts = Some(structure::split_into_factors(&dfa).ok()?).filter(|parts| parts.len() > 1)?;
            let then =
                |sum: Expression, part| Some(sum.then(&build_expression(part, bytes.min(MAX_STRUCTURED_BYTES)).ok()?));
            parts.iter().try_fold(Expression::empty(), then).filter(|sum| sum.depth() <= MAX_EXPRESSION_DEPTH)
        });
        let best = match (full_expression, in_parts.flatten()) {
            (Ok(full_expression), Some(in_parts))
                if in_parts.text().len() > compute_replacement_limit(&full_expression) =>
            {
                full_expression
            }
            (full_expression, in_parts) => in_parts.map_or(full_expression, Ok)?,
        };
        Some(best.text()).filter(|text| text.len() <= bytes).ok_or_else(build_length_error)
    }
}

/// The best expression of at most `bytes` for a minimal automaton that accepts something.
fn build_expression(dfa: &Dfa, bytes: usize) -> Result<Expression> {
    // Languages such as "the fifth letter from the end is a" are far simpler read backwards.
    let reversed = Nfa::reversing(dfa).determinize(dfa.alphabet().clone(), MAX_REVERSED_STATES, &Control::new());
    let (forwards, backwards) =
        (Graph::new(dfa, false), reversed.map(|reversed| Graph::new(&reversed.minimize(), true)));
    let mut best = forwards.eliminate_by_structure(bytes);
    let others = [Graph::eliminate_by_cost, Graph::eliminate_by_structure]
        .into_iter()
        .flat_map(|method| backwards.iter().map(move |graph| (method, graph)));
    for (index, (method, graph)) in
        [(Graph::eliminate_by_cost as Method, &forwards)].into_iter().chain(others).enumerate()
    {
        let candidate = method(graph, best.as_ref().map_or(bytes, compute_replacement_limit));
        if candidate.is_ok() || (index == 0 && best.is_err()) {
            best = candidate;
        }
    }
    best
}

type Method = fn(&Graph, usize) -> Result<Expression>;

/// Returns the most bytes with which another expression replaces `best`. Earlier methods give more readable
/// expressions, so a short one is replaced only by one that is an eighth shorter.
fn compute_replacement_limit(best: &Expression) -> usize {
    let bytes = best.text().len();
    bytes - 1 - if bytes <= MAX_READABLE_CHARACTERS { bytes / 8 } else { 0 }
}
