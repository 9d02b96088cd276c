//! The notes that this crate adds to reports.

use dfalearn_core::message::option;

dfalearn_core::diagnostics! {
    /// A note on the result of active learning or of a check.
    pub enum QueryNote {
        CachedAnswers { count: u64 } => "{count} answers came from the cache.";
        StaleCache { word: String } =>
            "The teacher's answer on {word} has changed since the cache was made, so its answers were discarded.";
        OutputConflicts { count: u64, first: String } =>
            "The system answered a history in two ways {count} times, and the majority was taken. The first:\n{first}";
        StaleSamples => "The system's outputs have other frequencies than those in the cache, so its runs were discarded.";
        EvenNoise { fault_count: u64, step_count: u64 } =>
            "Noise: {fault_count} of {step_count} steps ({}) had a wrong output, spread evenly over the transitions.",
            format!("{:.2}%", 100.0 * *fault_count as f64 / *step_count as f64);
        FailedResets { count: u64 } => "Resets that seem to have had no effect: {count}.";
        MinorityOutputs { count: u64, lines: String } =>
            "Minority outputs that belong to their transition, and that a check counts as possible: {count}.{lines}";
        OutputFrequency { step: usize, output: String, count: u64, total: u64 } =>
            "The output {} of step {step} was seen {count} of {total} times ({}).",
            dfalearn_core::message::quote(output), format!("{:.2}%", 100.0 * *count as f64 / *total as f64);
        OutputProbability { step: usize, output: String, probability: f64 } =>
            "The output {} of step {step} has the probability {probability}.", dfalearn_core::message::quote(output);
        NoiseIgnored { count: u64 } => "Outputs that were attributed to noise, and not counted as possible: {count}.";
        RandomSystem =>
            "The system is random, so its runs so far were kept for a stochastic Mealy machine. If it should not be, \
             check that a reset clears all of its state.";
        LanguageMayNotBeRegular { state_count: usize, depth: usize } =>
            "The last hypothesis has {state_count} states, up to {depth} symbols deep. If they were still growing, \
             the language may not be regular: it may count, match brackets or compare its parts. \
             If it is only large, raise the limit on states or queries.";
        SystemMayBeInfinite =>
            "If the states were still growing, the system may count or queue without bound. \
             If it is only large, raise the limit on states.";
        AllWordsAccepted => "The teacher accepted every word. If it should reject some, give a few of those as examples.";
        WordTestsAreNoProof =>
            "Tests are no proof: they miss a keyword that is in no example or list, and may miss a checksum or a large bound.";
        SystemTestsAreNoProof => "Tests are no proof: they may miss what only one long sequence or a high count sets off.";
        OtherLengths { length: usize } =>
            "The teacher has words of other lengths too. The model holds those of length {length}.";
        LastHypothesis => "The model is the last hypothesis, and is not known to be right.";
        LastHypothesisOfLanguage =>
            "The language may not be regular, or may need a higher limit. \
             The model is the last hypothesis, and is not known to be right.";
        TestedAlphabet { symbols: Vec<String> } =>
            "Only words over the model's symbols were tried: {}. If the teacher reads others, list all of them with {}.",
            format_names(symbols), option("alphabet");
        LoopRepeated { count: usize } => "The system repeated the loop {count} times, which is no proof that it always will.";
    }
}

/// Quotes `names`, and truncates a long list.
fn format_names(names: &[String]) -> String {
    const MAX_NAMES: usize = 20;
    let quoted =
        Vec::from_iter(names.iter().take(MAX_NAMES).map(|name| dfalearn_core::message::quote(name))).join(", ");
    if names.len() > MAX_NAMES { format!("{quoted} and {} more", names.len() - MAX_NAMES) } else { quoted }
}
