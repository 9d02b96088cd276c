//! The types that every layer of dfalearn shares: alphabets, automata, samples, errors and reports.
//!
//! Depend on the `dfalearn` crate, which re-exports the supported part of this one.

pub mod alphabet;
pub mod automaton;
mod control;
mod detector_findings;
mod error;
mod findings;
pub mod generate;
pub mod limits;
pub mod message;
pub mod named;
pub mod output;
mod report;
pub mod rng;
pub mod sample;
mod stop;
mod word;

pub use alphabet::{Alphabet, Split};
pub use automaton::{Detector, Dfa, Machine, Mealy, Model, ModelKind, Moore, StateId, Stochastic, StochasticMealy};
pub use control::{Control, Progress};
pub use detector_findings::{FaultKind, Sensitivity, Variant};
pub use error::{Error, Result, UsageError};
pub use findings::{ClassRate, FalseAlarms, Findings, NoisyAlternative, Suspect, Validation, Verdict};
pub use message::Message;
pub use report::{DiagramFigures, DiagramSize, Guarantee, Learned, LeveledFigures, Report, ReportNote};
pub use sample::Sample;
pub use stop::Stop;
pub use word::{Symbol, Word, shortlex};
