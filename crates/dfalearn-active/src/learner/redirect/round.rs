//! The trace of one round of a learner.

use std::fmt;

use super::diagram::NerodeDiagram;
use dfalearn_core::automaton::Edge;
use dfalearn_core::{StateId, Symbol, Word};

/// Receives each round once it is over.
pub type Trace<'a> = &'a mut dyn FnMut(&Round<'_>);

/// The handling of one counterexample. It prints as one line.
#[derive(Clone, Copy, Debug)]
pub struct Round<'a> {
    /// Its number, from 1.
    pub number: u64,
    /// The counterexample with which it began.
    pub counterexample: &'a [Symbol],
    /// The first B-edge on that word's path, and where it led. There is none when the word is a representant.
    pub blamed: Option<(Edge, StateId)>,
    /// The TEST-DFAs that were put to the teacher. `redirect-tree` needs none.
    pub tests: &'a [Test],
    /// What was done.
    pub action: Action,
    /// The diagram afterwards.
    pub diagram: &'a NerodeDiagram,
}

/// One pass through Step 4.
#[derive(Clone, Debug)]
pub struct Test {
    /// The state `s′` at which the blamed edge was pointed.
    pub candidate: StateId,
    /// The teacher's answer `c′`.
    pub counterexample: Option<Word>,
    /// The candidates that this answer eliminated.
    pub eliminated: Vec<StateId>,
}

/// How a round changed the diagram.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Action {
    /// This state of the first hypothesis was made accepting.
    Accept(StateId),
    /// The blamed edge was redirected to this state.
    Redirect(StateId),
    /// EXTEND added this state.
    Extend(StateId),
}

impl fmt::Display for Round<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let diagram = self.diagram;
        write!(f, "round {}: counterexample {}", self.number, diagram.format_word(self.counterexample))?;
        if let Some((edge, old)) = self.blamed {
            let symbol = diagram.format_word(&[edge.symbol]);
            write!(f, ", blames {} -{symbol}-> {}", diagram.name(edge.source), diagram.name(old))?;
        }
        for test in self.tests {
            let answer = test.counterexample.as_ref().map_or("none".to_owned(), |word| diagram.format_word(word));
            write!(f, ", tests {} (gets {answer})", diagram.name(test.candidate))?;
        }
        match self.action {
            Action::Accept(state) => write!(f, ": make {} accepting", diagram.name(state)),
            Action::Redirect(state) => write!(f, ": redirect to {}", diagram.name(state)),
            Action::Extend(state) => {
                let label = if diagram.acceptor().outputs[state.index()] { "accepting" } else { "rejecting" };
                write!(f, ": extend by {}, {label}", diagram.name(state))
            }
        }
    }
}
