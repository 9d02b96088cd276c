//! `redirect-tree`: REDIRECT's diagram, without the queries whose answers are implied.
//!
//! A smallest counterexample also says that the hypothesis is right on every smaller word. What is
//! known about the states is kept in a discrimination tree, whose leaves they are. An inner node holds the
//! smallest suffix on which its subtrees differ, so suffixes grow from the root down.

use super::forest::{Forest, Location};
use super::learner_state::LearnerState;
use super::round::Action;
use dfalearn_core::{Result, Word};

/// Runs the rounds, from a partially correct diagram and its smallest counterexample.
pub(super) fn learn(learner: &mut LearnerState<'_, '_>, first: Word) -> Result<()> {
    let table = learner.diagram.table();
    let mut forest = Forest::new(table.state_count(), table.symbol_count());
    let mut next = Some(first);
    while let Some(counterexample) = next {
        let mut blamed = Some(learner.blame(&counterexample)?);
        while let Some((edge, suffix)) = blamed {
            let old = learner.diagram.target(edge);
            let action = match forest.locate(old, suffix) {
                Location::Known(state) => {
                    learner.redirect(edge, state);
                    blamed = None;
                    Action::Redirect(state)
                }
                Location::Above(node) => {
                    let new = learner.extend(edge, suffix.is_empty())?;
                    forest.insert(node, suffix, new);
                    // Unless the new state was flipped, the word is still the smallest counterexample.
                    blamed = learner.diagram.first_backward_edge_from(new, suffix);
                    Action::Extend(new)
                }
            };
            learner.end_round(&counterexample, Some((edge, old)), action);
        }
        next = learner.ask_beyond(&counterexample)?;
    }
    Ok(())
}
