#![doc = include_str!("tutorial.md")]

pub mod diff;
pub mod passive;
pub mod profile;
pub mod theory;

pub use dfalearn_active as active;
pub use dfalearn_core::{Alphabet, Split, Symbol, Word, shortlex};
pub use dfalearn_core::{ClassRate, FalseAlarms, Findings, NoisyAlternative, Suspect, Validation, Verdict};
pub use dfalearn_core::{Control, Error, Message, Progress, Result, Stop, UsageError};
pub use dfalearn_core::{
    Detector, Dfa, Machine, Mealy, Model, ModelKind, Moore, Sample, StateId, Stochastic, StochasticMealy,
};
pub use dfalearn_core::{DiagramFigures, DiagramSize, Guarantee, Learned, LeveledFigures, Report, ReportNote};
pub use dfalearn_core::{FaultKind, Sensitivity, Variant};
pub use dfalearn_core::{alphabet, automaton, diagnostics, generate, limits, message, rng, sample};
pub use dfalearn_io::{self as format, render};
pub use dfalearn_mdp as mdp;
#[cfg(feature = "sat")]
pub use dfalearn_obdd::{self as obdd, circuit};
pub use dfalearn_pattern::{Dialect, DialectError};
pub use dfalearn_sul as teacher;
