//! The errors of rules.

use crate::message::{option, quote};

crate::diagnostics! {
    /// Why a [`Property`](super::Property) could be neither proved nor refuted.
    pub enum RuleError {
        InvalidPattern { pattern: String, cause: String } => "the pattern {pattern:?} cannot be used: {cause}";
        UnmatchableWord { pattern: String, branch: Option<String> } =>
            "the pattern {pattern:?} can match nothing{}: it must spell the model's symbols in full",
            branch.as_ref().map(|branch| format!(" through {branch:?}"));
        UnmatchableRun { pattern: String, branch: Option<String> } =>
            "the pattern {pattern:?} can match nothing{}: it must spell the model's inputs in full, in steps written \
             input/output, with _ for a space or slash in a name",
            branch.as_ref().map(|branch| format!(" through {branch:?}"));
        UnmatchableStep { pattern: String, branch: Option<String> } =>
            "the pattern {pattern:?} can match nothing{}: in a formula it must be one step, written input/output with \
             the model's input in full, and with _ for a space or slash in a name",
            branch.as_ref().map(|branch| format!(" through {branch:?}"));
        InvalidFormula { expected: &'static str, rest: String } => "the formula needs {expected} at {}",
            if rest.is_empty() { "its end".to_owned() } else { quote(rest) };
        Tautology => "the formula is vacuous: it holds whichever steps match its patterns, so no model could violate it";
        MisspeltName { pattern: String, name: String, nearest: String } =>
            "the pattern {pattern:?} has the name {name:?}, which the model lacks: the nearest is {nearest:?}. Write \
             steps as input/output, with _ for a space or slash in a name. For an output that the model never gives, \
             write (?<unseen>{name})";
        Vacuous { before: String } =>
            "the rule is vacuous: {} matches no later than {} on every run, so no model could violate it",
            option("before").with_text(before), option("never");
        EmptyLanguage => "the rule is vacuous: the model accepts no word";
        UnknownTransition { inputs: String } =>
            "nothing was shown: no known run violates the rule, but the model's output on {inputs} is unknown";
    }
}

crate::diagnostics! {
    /// A part of a [`Property`](super::Property) that has no effect on one model.
    pub enum RuleNote {
        UnseenOutputs { names: Vec<String> } =>
            "The model has no output named {}.", Vec::from_iter(names.iter().map(|name| quote(name))).join(", ");
        UnmatchedPattern { pattern: String } => "No step of the model matches \"{pattern}\".";
    }
}
