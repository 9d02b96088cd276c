//! Reduced ordered binary decision diagrams.

use std::sync::Arc;

use crate::DiagramError;
use dfalearn_core::automaton::LeveledDfa;
use dfalearn_core::{Dfa, Error, Result};

/// A Boolean function in both forms, with the names that its file gave.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Diagram {
    /// It accepts the rows on which the function is 1, with their bits in [`Self::order`].
    pub leveled: LeveledDfa,
    /// The same, reduced.
    pub obdd: Obdd,
    /// The names of the inputs, in the file's order.
    pub inputs: Arc<[String]>,
    /// The input that each level reads, as its index in [`Self::inputs`].
    pub order: Vec<usize>,
    /// The function's name.
    pub output: String,
}

impl Diagram {
    /// The name of each level's variable.
    pub fn variables(&self) -> impl Iterator<Item = &str> {
        self.order.iter().map(|&input| self.inputs[input].as_str())
    }

    /// Rebuilds a diagram from its names and `dfa`, which accepts its rows.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if `order` has an index outside `inputs`, or `dfa` does not have two symbols.
    pub fn restore(dfa: &Dfa, inputs: Vec<String>, order: Vec<usize>, output: String) -> Result<Self> {
        if order.iter().any(|&input| input >= inputs.len()) {
            return Err(Error::input(DiagramError::InputOutOfRange { count: inputs.len() }));
        }
        let leveled = LeveledDfa::from_dfa(dfa, order.len())?;
        Ok(Diagram { obdd: Obdd::from_leveled(&leveled)?, leveled, inputs: inputs.into(), order, output })
    }
}

/// A node of an [`Obdd`], or one of its terminals.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Branch {
    /// The function's value.
    Terminal(bool),
    /// The decision at this index in [`Obdd::decisions`].
    Decision(usize),
}

/// A test of one variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Decision {
    /// The variable, as its index in a word.
    pub level: usize,
    /// Where 0 leads, and where 1 leads.
    pub branches: [Branch; 2],
}

/// The reduced OBDD of a Boolean function, without complemented edges.
///
/// ```
/// # mod dfalearn { pub use {dfalearn_core::*, dfalearn_io as format, obdd::circuit}; pub mod obdd { pub use dfalearn_obdd::*; } }
/// use dfalearn::automaton::LeveledDfa;
/// use dfalearn::{Control, Dfa};
///
/// let second = LeveledDfa::from_dfa(&Dfa::from_regex("[01]1[01]", None, &Control::new())?, 3)?;
/// assert_eq!((second.state_count(), dfalearn::obdd::Obdd::from_leveled(&second)?.node_count()), (6, 3));
/// # Ok::<(), dfalearn::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Obdd {
    decisions: Vec<Decision>,
    root: Branch,
}

impl Obdd {
    /// Its inner nodes, each after those that it leads to.
    pub fn decisions(&self) -> &[Decision] {
        &self.decisions
    }

    /// Where evaluation starts.
    pub fn root(&self) -> Branch {
        self.root
    }

    /// The number of nodes, with the terminals that can be reached.
    pub fn node_count(&self) -> usize {
        self.decisions.len() + if self.decisions.is_empty() { 1 } else { 2 }
    }

    /// Returns the reduced OBDD of `leveled`, which lacks the states whose two transitions agree.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] unless `leveled` has two symbols.
    pub fn from_leveled(leveled: &LeveledDfa) -> Result<Obdd> {
        if leveled.alphabet().len() != 2 {
            return Err(Error::input(DiagramError::NonBinaryAlphabet { symbol_count: leveled.alphabet().len() }));
        }
        let mut nodes = vec![Branch::Terminal(false); leveled.state_count()];
        leveled
            .level(leveled.length())
            .for_each(|state| nodes[state.index()] = Branch::Terminal(leveled.is_accepting(state)));
        let mut decisions = Vec::new();
        for level in (0..leveled.length()).rev() {
            for state in leveled.level(level) {
                // The states of a level are distinct functions already, so none needs merging.
                let branches = [0, 1].map(|bit| nodes[leveled.row(state)[bit].index()]);
                nodes[state.index()] = if branches[0] == branches[1] {
                    branches[0]
                } else {
                    decisions.push(Decision { level, branches });
                    Branch::Decision(decisions.len() - 1)
                };
            }
        }
        Ok(Obdd { decisions, root: nodes[0] })
    }
}
