//! The errors and notes of this crate.

use dfalearn_core::message::{format_count, quote};

fn format_names(names: &[String]) -> String {
    const MAX_NAMES: usize = 20;
    let quoted = Vec::from_iter(names.iter().take(MAX_NAMES).map(|name| quote(name))).join(", ");
    if names.len() > MAX_NAMES { quoted + ", …" } else { quoted }
}

dfalearn_core::diagnostics! {
    /// Why a stochastic Mealy machine could not be learned or checked.
    pub enum MdpError {
        MissingOutputs => "a stochastic Mealy machine is learned from traces that have an output for each input";
        UnknownOutput { name: String, names: Vec<String> } =>
            "the model has no output {}: it has {}", quote(name), format_names(names);
        InvalidProbability { value: f64 } => "{value} is no probability: give a number from 0 to 1";
        Inconclusive { upper_bound: f64 } =>
            "nothing was shown: what the model leaves unknown could raise the probability to {upper_bound:.4}";
    }
}

dfalearn_core::diagnostics! {
    /// A note on a learned stochastic Mealy machine.
    pub enum MdpNote {
        ExpectedError { error: f64 } =>
            "If the states are right, the probabilities of the next output are off by about {error:.4} (total variation).";
        UnobservedTransitions { count: u64 } => "Never observed, and so unknown: {}.", format_count(*count, "transition");
    }
}
