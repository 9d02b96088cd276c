//! Teachers and systems under learning: the sources of answers for an active learner.
//!
//! Each kind of query is a separate trait, so that a teacher that gives any counterexample cannot be passed to a
//! learner that needs the smallest.
//!
//! | Source of answers | Type |
//! |---|---|
//! | A known automaton or machine | [`AutomatonTeacher`], [`MachineSystem`] |
//! | Rust functions | [`ClosureTeacher`], [`ClosureSystem`], [`PredicateTeacher`] |
//! | A program's exit status | [`AcceptsTeacher`] |
//! | A program that speaks the teacher protocol | [`ProcessTeacher`] |
//! | A server or program that a [`SystemFile`] describes | [`Server`] |
//!
//! [`TeacherOptions::start`] creates any of them from a user's options.

mod accepts;
mod automaton;
mod base;
mod closure;
mod config;
mod error;
mod failure;
#[doc(hidden)]
pub mod fingerprint;
mod framing;
mod frontier;
mod machine;
#[cfg(feature = "http")]
mod openapi;
mod options;
mod predicate;
mod process;
mod promise;
mod protocol;
mod redaction;
mod reset;
mod server;
mod system;
mod teacher;
mod timeout;
mod transport;
pub mod trial;

pub use accepts::{AcceptsError, AcceptsTeacher, RejectionNote, StatusMeaning, WordAs};
pub use automaton::AutomatonTeacher;
pub use base::Teacher;
pub use closure::{ClosureSystem, ClosureTeacher};
pub use config::{ConfigError, SystemFile};
pub use error::TeacherError;
pub use failure::{FailureReport, LogStatus, OnFailure};
pub use machine::MachineSystem;
#[cfg(feature = "http")]
pub use openapi::{Draft, DraftNote, DraftOptions, OpenApiError};
pub use options::{TeacherOptions, TeacherSource};
pub use predicate::PredicateTeacher;
pub use process::CommandError;
pub use promise::{PromiseChecker, PromiseViolation};
pub use protocol::{ProcessTeacher, ProtocolError};
pub use reset::{ResetError, verify_on_fresh_instance, verify_reset};
pub use server::{Server, ServerError, SystemNote};
pub use system::{Outcome, StepCounter, System};
pub use teacher::{
    AnyTeacher, EquivalenceTeacher, Hypothesis, MembershipTeacher, SmallestCounterexampleTeacher, attach_findings,
};
pub use trial::{Observation, Trial};
