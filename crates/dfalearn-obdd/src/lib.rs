//! Boolean functions: reading a [`circuit`], learning the leveled DFA and the OBDD of its outputs, and saving them.
//!
//! ```
//! # mod dfalearn { pub use {dfalearn_core::*, dfalearn_io as format, obdd::circuit}; pub mod obdd { pub use dfalearn_obdd::*; } }
//! use dfalearn::{circuit::parse_circuit, format::Input};
//! use dfalearn::{Control, obdd::Learner};
//!
//! let formula = parse_circuit(Input::new("or.cnf", "p cnf 70 1\n1 70 0".as_bytes()))?;
//! let diagram = Learner::default().learn(&formula, &Control::new())?.model;
//! assert_eq!(diagram.obdd.node_count(), 4);
//! assert_eq!(diagram.leveled.count_words(), (3u128 << 68).into());
//! # Ok::<(), dfalearn::Error>(())
//! ```

mod backend;
mod bdd;
mod budget;
pub mod circuit;
mod diagram;
mod dont_care;
mod error;
mod learner;
mod sat;
mod write;

pub use backend::Backend;
pub use diagram::{Branch, Decision, Diagram, Obdd};
pub use error::{CircuitError, DiagramError, DiagramNote};
pub use learner::Learner;
pub use write::{DiagramFormat, write_diagram, write_diagrams};
