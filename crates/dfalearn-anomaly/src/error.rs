//! The errors and notes of the learners in this crate.

use dfalearn_core::message::format_count;
use dfalearn_core::{Message, ModelKind, Sensitivity};

dfalearn_core::diagnostics! {
    /// Why a stochastic model or a detector cannot be learned.
    pub enum EstimatorError {
        NoPositiveWords { kind: ModelKind } => "a {} is learned from positive words, and there is none", kind.noun();
        FalseAlarmRateOutOfRange { rate: f64 } => "the rate of false alarms is above 0 and at most 0.5, not {rate}";
        TooFewTraces { count: u64, min: usize } =>
            "a detector needs {min} normal traces to set its threshold, not {}", format_count(*count, "normal trace");
    }
}

dfalearn_core::diagnostics! {
    /// The notes in the report on a stochastic model or a detector.
    pub enum EstimatorNote {
        NegativeWordsIgnored { count: u64 } => "Left out {}.", format_count(*count, "negative word");
        CopiedRows { copy_count: u32 } =>
            "The rows appear to be duplicated, so up to {copy_count} equal rows count as one.";
        HiddenStates { state_count: usize, percent: f32 } =>
            "No DFA fits as well as a mixture: {state_count} hidden states give {percent:.0}% of the words.";
        FalseAlarms { percent: f64, trace_count: u64, reason: Option<Message> } =>
            "False alarms: at most {percent}% of normal traces, by cross-validation on {trace_count} traces, with 90% \
             confidence.{}", reason.as_ref().map(|reason| format!(" {reason}"));
        MoreTracesNeeded { target_percent: f64, trace_count: u64 } =>
            "To show {target_percent}% takes about {trace_count} traces.";
        AlarmsIncluded { alarm_count: u64 } =>
            "That includes {} with something that the others lack.", format_count(*alarm_count, "trace");
        NewEventsAllowed => "Most traces have an event that no other has, so a new event alone raises no alarm.";
        Sensitivity { sensitivity: Sensitivity } => "Sensitivity: {sensitivity}.";
        LowSensitivity =>
            "This detector misses most single faults: the normal traces are too few, or vary too much, to exclude them.";
        Outliers { count: u64, examples: Vec<String> } =>
            "Set aside as likely faults: {} unlike all the others, such as {}.",
            format_count(*count, "trace"), examples.join(", ");
        RareVariants { examples: Vec<String> } => "The rarest variants that count as normal: {}.", examples.join(", ");
    }
}
