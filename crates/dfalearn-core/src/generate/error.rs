//! Errors in the parameters of generators.

use crate::ModelKind;

crate::diagnostics! {
    /// Why a target or a sample could not be generated.
    pub enum GenerateError {
        AbbadingoTooSmall => "the Abbadingo recipe needs at least 4 states";
        StaminaTooSmall => "the STAMINA recipe needs at least 4 states and 2 symbols";
        NoiseOutOfRange { noise: f64 } => "noise is a probability from 0 to 1, not {noise}";
        TooManyWords { requested: usize, available: u64, max_length: usize } =>
            "{requested} words were asked for, but only {available} have length {max_length} or less";
        UnsupportedKind { kind: ModelKind } => "a {} is only learned", kind.noun();
        TooFewOutputs { states: usize, outputs: usize } => "no minimal machine has {states} states and {outputs} outputs";
        TooFewSymbols { kind: ModelKind, states: usize, symbols: usize } =>
            "no minimal {} has {states} states and {symbols} symbols", kind.noun();
        InvalidTraceSource => "traces need a Mealy or Moore machine with an input, and a range of lengths";
        UnknownTomitaLanguage { number: usize } => "Tomita's languages are numbered 1 to 7, not {number}";
        NoWordInRange { label: Option<bool>, min_length: usize, max_length: usize } =>
            "no {}word has a length from {min_length} to {max_length}",
            label.map(|label| if label { "accepted " } else { "rejected " });
        EmptyLanguage => "the model accepts no word, so there is nothing to walk to";
        AcceptedWordsTooLong { shortest: usize, max_length: usize } =>
            "the shortest accepted word has length {shortest}, above {max_length}";
        NoRejectedWord { attempts: usize } => "no rejected word was found by editing {attempts} accepted ones";
    }
}
