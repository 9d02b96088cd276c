//! `redirect-tree` on levels, from counterexamples that are not materialized.
//!
//! A leveled DFA with n states on m levels takes about n counterexamples of m symbols, so merely reading them is
//! quadratic in a long, narrow one. But the learner needs only the first B-edge on a counterexample's path, the
//! order of suffixes, and one more symbol for each state that it adds. The queries and answers are those of `tree`.

use std::time::Instant;

use super::diagram::NerodeDiagram;
use super::forest::{Forest, Location};
use crate::algorithm::Algorithm;
use dfalearn_core::automaton::{Acceptor, Edge, LeveledDfa};
use dfalearn_core::{Alphabet, Control, Guarantee, Learned, Report, Result, StateId, Symbol};

/// A query is far cheaper than reading the clock.
const QUERIES_BETWEEN_CHECKS: u64 = 1 << 10;

/// A suffix that a teacher holds. Those of one length are numbered in their lexicographic order.
pub type SuffixId = u32;

/// A smallest counterexample.
pub enum Mistake {
    /// The representant of this state.
    Label(StateId),
    /// The word of this B-edge, and then a suffix.
    Edge(Edge, SuffixId),
}

/// Gives smallest counterexamples to one learner, which changes nothing that came before them.
pub trait CompactTeacher {
    /// Returns the smallest counterexample to `hypothesis`, if there is one.
    fn counterexample(&mut self, hypothesis: Acceptor<'_>) -> Option<Mistake>;

    /// The first symbol of a suffix and its rest, unless it is empty.
    fn split(&self, suffix: SuffixId) -> Option<(Symbol, SuffixId)>;
}

/// Learns the minimal leveled DFA of the teacher's words, which have this length.
///
/// # Errors
///
/// Fails if `control` stops it, or if the diagram exceeds the limits.
pub fn learn_compact(
    alphabet: &Alphabet,
    length: usize,
    teacher: &mut impl CompactTeacher,
    control: &Control,
) -> Result<Learned<LeveledDfa>> {
    let started = Instant::now();
    let mut diagram = NerodeDiagram::chain(alphabet, length)?;
    let mut forest = Forest::new(diagram.table().state_count(), alphabet.len());
    let mut counterexamples = 0;
    while let Some(counterexample_kind) = teacher.counterexample(diagram.acceptor()) {
        if counterexamples % QUERIES_BETWEEN_CHECKS == 0 {
            control.check()?;
            control.progress("states", diagram.table().state_count() as u64 - 1, None);
        }
        counterexamples += 1;
        let mut blamed = match counterexample_kind {
            Mistake::Edge(edge, suffix) => Some((edge, suffix)),
            Mistake::Label(state) => {
                diagram.flip(state);
                None
            }
        };
        while let Some((edge, suffix)) = blamed.take() {
            match forest.locate_rank(diagram.target(edge), suffix.into(), &[]) {
                Location::Known(state) => diagram.set_target(edge, state),
                Location::Above(node) => {
                    let rest = teacher.split(suffix);
                    let source = diagram.extend(edge, rest.is_none())?;
                    forest.insert_rank(node, suffix.into(), &[], source);
                    blamed = rest.map(|(symbol, rest)| (Edge { source, symbol }, rest));
                }
            }
        }
    }
    drop(forest);
    let model = LeveledDfa::from_minimal(alphabet, diagram.acceptor(), length)?;
    let mut report = Report::new(Algorithm::RedirectTree.name(), Guarantee::Equivalent, started);
    (report.counterexamples, report.equivalence_queries) = (Some(counterexamples), Some(counterexamples + 1));
    Ok(Learned { model, report })
}
