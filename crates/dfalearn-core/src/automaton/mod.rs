//! Automata, and the algorithms on them that involve no learning.

mod any_machine;
mod branches;
mod canonical;
mod comparison;
mod detector;
mod dfa;
mod distance;
mod error;
mod expression;
mod frequencies;
mod from_regex;
mod kind;
mod leveled;
mod machine;
mod minimize;
mod model;
#[doc(hidden)]
pub mod nfa;
#[doc(hidden)]
pub mod partition;
mod product;
mod rule;
mod separate;
mod stochastic;
mod stochastic_mealy;
mod table;
mod transducer;
mod witness;

pub use any_machine::AnyMachine;
pub use branches::{Branch, BranchError, BranchTable};
pub use comparison::{Comparison, Witness};
#[doc(hidden)]
pub use detector::views;
pub use detector::{Detector, Deviation, Diagnosis, Edit, Miscount};
pub use detector::{
    DurationDeviation, DurationKind, DurationStatistics, DurationTable, EventDurations, format_seconds,
};
pub use dfa::{Acceptor, Dfa};
pub use error::{AutomatonError, RegexError};
pub use frequencies::{CountedTransition, EstimateError, Frequencies};
pub use from_regex::parse_pattern;
pub use kind::{Acceptance, EdgeOutputs, Kind, ModelKind, Output, StateOutputs};
pub use leveled::LeveledDfa;
#[doc(hidden)]
pub use leveled::check_shape;
pub use machine::{Machine, MachineRef};
pub use model::{Model, Scorer};
pub use product::Difference;
pub use rule::{Formula, Property, Rule, RuleError, RuleNote, RunGraph, Violation};
pub use separate::Separator;
#[doc(hidden)]
pub use stochastic::HiddenWeights;
pub use stochastic::Stochastic;
pub use stochastic_mealy::StochasticMealy;
pub use table::{Edge, ShortestPaths, StateId, Table};
pub use transducer::{Mealy, Moore};
