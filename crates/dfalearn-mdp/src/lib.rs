//! Systems whose outputs are random or faulty: learning a stochastic Mealy machine from runs, choosing the inputs of
//! further runs, attributing faults to the transitions of a deterministic machine, and reachability.
//!
//! ```
//! # mod dfalearn { pub use {dfalearn_core::*, dfalearn_mdp as mdp}; }
//! use dfalearn::mdp::{Reachability, learn_from_traces};
//! use dfalearn::sample::{OutputSampleBuilder, SampleBuilder};
//! use dfalearn::{Control, ModelKind};
//!
//! let mut traces = OutputSampleBuilder::new(ModelKind::StochasticMealy, SampleBuilder::new());
//! for outputs in [["ack", "ack"], ["ack", "lost"], ["lost", "ack"], ["ack", "ack"]] {
//!     traces.push_names(["send", "send"], outputs)?;
//! }
//! let model = learn_from_traces(&traces.build()?, &Control::new())?.model.into();
//! assert_eq!(Reachability::compute(&model, "lost", 2, &Control::new())?.probability, 1.0 - 0.75 * 0.75);
//! # Ok::<(), dfalearn::Error>(())
//! ```

mod alignment;
mod attribution;
mod diagnostics;
mod evidence;
mod explorer;
mod graph;
mod learner;
mod reachability;
mod run_log;
mod traces;

pub use diagnostics::{MdpError, MdpNote};
pub use reachability::Reachability;
pub use traces::learn_from_traces;
#[doc(hidden)]
pub use {
    attribution::Attribution,
    explorer::Explorer,
    graph::Graph,
    learner::learn_graph,
    run_log::{RunLog, Step},
    traces::{ALGORITHM, DEFAULT_MAX_STATES},
};
