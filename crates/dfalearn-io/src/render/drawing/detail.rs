//! The options of one drawing.

use dfalearn_core::sample::Counts;
use dfalearn_core::{StateId, Symbol};

dfalearn_core::named_enum! {
    /// What a drawing omits for readability. Its caption lists the omissions.
    pub enum Hide as "thing to hide" {
        /// A Mealy machine's self-loops with the most frequent output, which is usually an error. In other kinds, every
        /// self-loop.
        Loops = "loops",
        /// The absorbing state, or pair of states, that the most transitions enter. A DFA's dead state is never drawn.
        Sink = "sink",
        /// Both of these.
        Both = "both",
        /// The counts of a model that has them, with the widths of its arrows.
        Counts = "counts",
    }
}

/// The level of detail of a drawing.
#[derive(Clone, Copy, Default)]
pub(crate) struct Detail<'a> {
    pub hide: Option<Hide>,
    /// With these, arrows have counts and widths, and the main path is straight.
    pub counts: Option<&'a Counts>,
    /// The minimum count of a transition that is drawn.
    pub min_count: u32,
    /// Only this many states are drawn, in breadth-first order.
    pub max_states: Option<usize>,
    /// Whether self-loops are omitted whatever their output.
    pub hides_all_loops: bool,
    /// Whether events that occur in any order are drawn as a box. It needs `counts`.
    pub has_blocks: bool,
    /// These are drawn with a path from the initial state, whatever the other options omit.
    pub highlights: &'a [Highlight],
    /// The sentences that start the caption.
    pub legend: &'a [String],
    /// Whether states and arrows have `data-*` attributes for the page's script, which then shows the caption.
    pub is_tagged: bool,
}

/// A transition or an ending that is drawn in colour.
#[derive(Clone, Debug)]
pub struct Highlight {
    /// The source of the transition.
    pub state: StateId,
    /// `None` stands for the end of a case in `state`.
    pub symbol: Option<Symbol>,
    /// An extra line for the label.
    pub note: Option<String>,
    /// Selects the colour.
    pub direction: Direction,
}

/// Selects the colour of a [`Highlight`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    /// Red.
    Increase,
    /// Blue.
    Decrease,
}
