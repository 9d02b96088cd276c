//! The tableau of a formula.
//!
//! A state has a bit for the formula, for each `U` or `W` subformula, and for each operand of `X`, which says whether
//! it holds at this step. A state is a function of the step and of the next state. So a lasso of the model has a lasso
//! of the same length in the product, and the shortest witness can be found there. A run that ends in state 0 relies on
//! nothing after its last step, and is a finite witness.

use super::syntax::Subformula;
use crate::{Control, Error, Result, limits};

/// A bit for each pattern that a step matches.
pub(super) type Letter = u64;

/// A source state, a target state, and a bit for each `U` subformula that is false or fulfilled at the source.
pub(super) type Transition = (u32, u32, u32);

pub(super) struct Tableau<'f> {
    subformulas: &'f [Subformula],
    /// The indices of the formula's own subformulas, in ascending order.
    used_indices: Vec<usize>,
    /// The bit of each subformula in a state, or 0 if it has none.
    state_bits: Vec<u32>,
    state_count: u32,
    /// The patterns that the formula has.
    pub(super) letter_mask: Letter,
    /// The bits of the `U` subformulas, each of which is an acceptance set.
    pub(super) required_sets: u32,
}

impl<'f> Tableau<'f> {
    /// Creates the tableau of `subformulas[root]`.
    pub(super) fn new(subformulas: &'f [Subformula], root: usize) -> Result<Self> {
        let (mut is_used, mut has_bit) = (vec![false; root + 1], vec![false; root + 1]);
        (is_used[root], has_bit[root]) = (true, true);
        let (mut used_indices, mut state_bits) = (Vec::new(), vec![0; root + 1]);
        let (mut state_count, mut letter_mask, mut required_sets) = (1, 0, 0);
        for index in (0..=root).rev() {
            if !is_used[index] {
                continue;
            }
            used_indices.push(index);
            match subformulas[index] {
                Subformula::Constant(_) => {}
                Subformula::Atom(pattern, _) => letter_mask |= 1 << pattern,
                Subformula::Next(operand) => (is_used[operand], has_bit[operand]) = (true, true),
                Subformula::And(left, right) | Subformula::Or(left, right) => {
                    (is_used[left], is_used[right]) = (true, true);
                }
                Subformula::Until(left, right) | Subformula::WeakUntil(left, right) => {
                    (is_used[left], is_used[right], has_bit[index]) = (true, true, true);
                }
            }
            if has_bit[index] {
                if state_count > 1 << limits::MAX_TEMPORAL_OPERATORS {
                    return Err(Error::limit("temporal operators in one conjunct", limits::MAX_TEMPORAL_OPERATORS));
                }
                (state_bits[index], state_count) = (state_count, state_count * 2);
                required_sets |= if let Subformula::Until(..) = subformulas[index] { state_bits[index] } else { 0 };
            }
        }
        used_indices.reverse();
        Ok(Tableau { subformulas, used_indices, state_bits, state_count, letter_mask, required_sets })
    }

    /// The states in which the formula holds. Its bit is the lowest.
    pub(super) fn initial_states(&self) -> impl Iterator<Item = u32> {
        (1..self.state_count).step_by(2)
    }

    /// The cost of [`Self::list_transitions`], in evaluations of a subformula.
    pub(super) fn cost_per_letter(&self) -> usize {
        self.state_count as usize * self.used_indices.len()
    }

    /// Returns the transitions on `letter`, sorted by source.
    pub(super) fn list_transitions(&self, letter: Letter, control: &Control) -> Result<Vec<Transition>> {
        control.check()?;
        let mut values = vec![false; self.state_bits.len()];
        let evaluate = |target: u32| {
            let (mut source, mut acceptance_sets) = (0, self.required_sets);
            for &index in &self.used_indices {
                let holds_next = |index: usize| target & self.state_bits[index] != 0;
                values[index] = match self.subformulas[index] {
                    Subformula::Constant(value) => value,
                    Subformula::Atom(pattern, must_match) => (letter >> pattern & 1 == 1) == must_match,
                    Subformula::And(left, right) => values[left] && values[right],
                    Subformula::Or(left, right) => values[left] || values[right],
                    Subformula::Next(operand) => holds_next(operand),
                    Subformula::Until(left, right) | Subformula::WeakUntil(left, right) => {
                        let is_postponed = !values[right] && values[left] && holds_next(index);
                        acceptance_sets &= if is_postponed { !self.state_bits[index] } else { u32::MAX };
                        values[right] || is_postponed
                    }
                };
                source |= if values[index] { self.state_bits[index] } else { 0 };
            }
            (source, target, acceptance_sets)
        };
        let mut transitions = Vec::from_iter((0..self.state_count).map(evaluate));
        transitions.sort_unstable();
        Ok(transitions)
    }
}
