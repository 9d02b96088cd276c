//! The causes of this crate's input errors.

use dfalearn_core::ModelKind;
use dfalearn_core::message::option;

dfalearn_core::diagnostics! {
    /// Why a passive learner refused its input.
    pub enum PassiveError {
        InvalidEffort { effort: f64 } => "{} is a number from 0 up, not {effort}", option("effort");
        UnsupportedKind { algorithm: &'static str, kind: ModelKind } =>
            "{algorithm} learns only DFAs: for a {}, use auto, rpni or edsm", kind.noun();
        NoApplicableMethod => "no method suits this sample";
    }
}
