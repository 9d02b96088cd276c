//! Mealy machines whose outputs are random.

use super::{AutomatonError, BranchError, BranchTable, Edge, Mealy, StateId};
use crate::{Alphabet, Error, Result};

/// A Mealy machine that draws each output at random. The state, the input and the output determine the next state, so
/// it is a Markov decision process whose state is observable. Its support is an observable nondeterministic machine.
///
/// ```
/// # use dfalearn_core as dfalearn;
/// use dfalearn::automaton::{Branch, BranchTable};
/// use dfalearn::{Alphabet, StateId, StochasticMealy, Symbol};
///
/// let branch = |output, count| Branch::counted(Symbol::new(output), Some(StateId::INITIAL), count);
/// let table = BranchTable::new(Alphabet::new(["ack", "lost"])?, 1, 1, vec![vec![branch(0, 90), branch(1, 10)]])?;
/// let link = StochasticMealy::new(Alphabet::new(["send"])?, table)?;
/// assert_eq!(link.compute_probability([("send", "lost"), ("send", "ack")]), 0.1 * 0.9);
/// # Ok::<(), dfalearn::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct StochasticMealy {
    table: BranchTable,
    most_likely: Mealy,
}

impl StochasticMealy {
    /// Creates the machine over the inputs `alphabet`, which starts in state 0 of `table`.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if `table` has no state, or another number of inputs.
    pub fn new(alphabet: Alphabet, table: BranchTable) -> Result<Self> {
        if table.input_count() != alphabet.len() {
            return Err(Error::input(BranchError::MachineMismatch));
        }
        let modes =
            table.cells().map(|(_, cell)| cell.iter().rev().max_by(|a, b| a.probability.total_cmp(&b.probability)));
        let (targets, outputs): (Vec<_>, Vec<_>) =
            modes.map(|mode| (mode.and_then(|branch| branch.target), mode.map(|branch| branch.output))).unzip();
        let most_likely =
            Mealy::partial(alphabet, table.output_alphabet().clone(), table.state_count(), &targets, outputs)?;
        Ok(StochasticMealy { table, most_likely })
    }

    /// As [`Self::new`], for the part of `table` that is reachable from `initial`, numbered breadth first.
    ///
    /// # Errors
    ///
    /// As [`Self::new`].
    pub fn starting_at(alphabet: Alphabet, table: &BranchTable, initial: StateId) -> Result<Self> {
        let (mut members, mut new_states) = (vec![initial], vec![None; table.state_count()]);
        *new_states.get_mut(initial.index()).ok_or_else(|| Error::input(AutomatonError::NoStates))? =
            Some(StateId::INITIAL);
        for index in 0.. {
            let Some(&source) = members.get(index) else { break };
            let branches = alphabet.symbols().flat_map(|symbol| table.branches(Edge { source, symbol }));
            for target in branches.filter_map(|branch| branch.target) {
                if new_states[target.index()].is_none() {
                    new_states[target.index()] = Some(StateId::new(members.len()));
                    members.push(target);
                }
            }
        }
        Self::new(alphabet, table.renumber(&members, &new_states))
    }

    /// Its inputs.
    pub fn alphabet(&self) -> &Alphabet {
        self.most_likely.alphabet()
    }

    /// The outputs, targets, counts and probabilities of its transitions.
    pub fn table(&self) -> &BranchTable {
        &self.table
    }

    /// The number of states.
    pub fn state_count(&self) -> usize {
        self.table.state_count()
    }

    /// The machine on the same states that takes the most probable branch of each transition. It is not minimal.
    pub fn most_likely(&self) -> &Mealy {
        &self.most_likely
    }

    /// Returns the probability of the outputs of `steps`, given their inputs. It is 0 for a step that was never observed.
    pub fn compute_probability<S: AsRef<str>>(&self, steps: impl IntoIterator<Item = (S, S)>) -> f64 {
        let end = steps.into_iter().try_fold((Some(StateId::INITIAL), 1.0), |(state, product), (input, output)| {
            let edge = Edge { source: state?, symbol: self.alphabet().symbol(input.as_ref())? };
            let output = self.table.output_alphabet().symbol(output.as_ref())?;
            let branch = self.table.branches(edge).iter().find(|branch| branch.output == output)?;
            Some((branch.target, product * branch.probability))
        });
        end.map_or(0.0, |(_, product)| product)
    }
}
