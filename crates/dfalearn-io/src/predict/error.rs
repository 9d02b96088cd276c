//! The errors and notes of prediction.

use dfalearn_core::ModelKind;
use dfalearn_core::message::{option, quote};

dfalearn_core::diagnostics! {
    /// Why a prediction cannot be made or written.
    pub enum PredictError {
        NoScores { kind: ModelKind } =>
            "a {} gives no scores to rank by: learn one with {}", kind.noun(), option("kind").with_choice("detector");
        NoWritableOutput => "no output can be written";
    }
}

dfalearn_core::diagnostics! {
    /// What a user should know about a prediction.
    pub enum PredictNote {
        UnknownSymbol { name: String, line: u64 } => "The model has no symbol {}, from line {line}.", quote(name);
        Drift { alarm_count: u64, trace_count: u64, line: u64, bound_percent: f64 } =>
            "The process has changed: {alarm_count} of the {trace_count} traces up to line {line} raised an alarm, \
             where at most {bound_percent:.2}% were expected. If they are normal, learn the detector again.";
        TooManyOpenEvents { line: u64, limit: usize } =>
            "From line {line}, the open cases had over {limit} events, so the longest idle ones were ended early. Use a \
             shorter {}.", option("case_timeout");
        MissingTimes => "The detector has durations, but the input has no times, so only its events were checked.";
    }
}
