//! The notes that passive learners add to a report.

use dfalearn_core::message::{format_count, option, quote};
use dfalearn_core::{Stop, Validation, Verdict};

dfalearn_core::diagnostics! {
    /// A note in the report of a passive learner. The `word` of a list item or of exact search is already quoted.
    pub enum PassiveNote {
        Verdict { verdict: Verdict } => "Verdict: {verdict}";
        RepeatsNotCounted { cases: u64, words: u64 } =>
            "The {cases} cases have {}, and each counts once. New cases that repeat one of them will do better.",
            format_count(*words, "distinct word");
        ListsWords => "The model mostly lists the words of the sample, so they can be read from a saved model.";
        Validation { validation: Validation } => "Validation: {validation}";
        ValidationStopped { stop: Stop } => "Not validated: {stop}.";
        NoisyAlternative { model_states: usize, states: usize, errors: u64, percent: f64 } =>
            "This model has {model_states} states, but {states} states fit all but {errors} of the labels \
             ({percent:.1}%). If some labels may be wrong, use {}.", option("noise");
        SearchEndedEarly { full_effort: f64 } =>
            "No pattern is in sight, so the search ended early. Add words, or give {} for a full search.",
            option("effort").with_number(*full_effort);
        NoiseWithOneLabel => "All words have one label, so none can be found wrong: {} had no effect.", option("noise");
        NoPatternInPositives =>
            "No pattern was found in these positive words, so the model accepts them and nothing else. \
             Add negative words.";
        MislabelledWords { count: usize } => "Words believed to be mislabelled ({count} in all, shortest first):";
        MislabelledWord { word: String, label: bool } =>
            "  {word} is labelled {}", if *label { "positive" } else { "negative" };
        WrongOutputs { count: u64 } => "Outputs believed to be wrong ({count} in all, shortest first):";
        ListItem { text: String } => "  {text}";
        UnknownTransitions { count: usize, total: usize } =>
            "Never seen, and so unknown: {count} of its {total} transitions.";
        Expression { regex: String } => "Expression: {regex}";
        AlternativePattern { regex: Option<String>, word: String } =>
            "Another simple pattern fits{}. The label of {} would tell them apart. To be asked, use {}.",
            regex.as_ref().map(|regex| format!(", {regex}")), quote(word), option("interactive");
        Answer { word: String, label: bool } =>
            "Answered: {} is {}", quote(word), if *label { "positive" } else { "negative" };
        NegativesInFormat { count: u64, regex: Option<String> } =>
            "The model excludes {} that no short pattern tells from the positive words, whose format is {}:",
            format_count(*count, "negative word"), regex.clone().unwrap_or("too long to show".into());
        Rule { text: String, exception_count: u64 } => "Rule: {text}{}",
            (*exception_count > 0).then(|| format!(", except for {}", format_count(*exception_count, "listed word")));
        Outliers { count: u64, regex: Option<String> } =>
            "The model makes room for {} outside the format of the others{}. To set such words aside, use {}.",
            format_count(*count, "positive word"), regex.as_ref().map(|regex| format!(", {regex}")), option("noise");
        LowerBound { states: usize } => "Proved: no DFA with fewer than {states} states fits.";
        Unique => "It is the only DFA of its size that fits.";
        NotUnique { word: String } => "Another DFA of this size fits. The label of {word} would tell them apart.";
        UniquenessUnknown { stop: Stop } => "Whether it is unique is not known: {stop}.";
        GuideSize { states: usize } => "The model that guided the teacher has {states} states.";
    }
}

dfalearn_core::diagnostics! {
    /// A limitation of the rates in a [`Verdict`].
    pub enum Caveat {
        OneClass { label: bool, is_constant: bool } =>
            "With {} words alone, nothing is known about what should be {}{}.",
            if *label { "positive" } else { "negative" }, if *label { "rejected" } else { "accepted" },
            is_constant.then_some(", and the model gives every word the same answer");
        LargerThanValidated { states: f64 } =>
            "But most of the sample gives about {states:.0} states, so this model may do much worse. \
             Try another seed, algorithm or effort.";
        ClosedSet { count: u64 } => "It is a closed set of {}, and rejects any other.", format_count(*count, "value");
        Drift =>
            "But its later rows differ from its earlier ones, as in a sorted or drifting column, so that may not hold \
             for the rows that follow.";
        NotValidated => "That was not checked on held-out words, and may be too high.";
    }
}
