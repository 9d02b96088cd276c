//! Errors and notes about a program that answers with its exit status.

use std::process::ExitStatus;

use dfalearn_core::message::{Message, option, quote};

dfalearn_core::diagnostics! {
    /// Why a program cannot be given words, or gave no answer for one.
    pub enum AcceptsError {
        LineBreakInAlphabet => "a word cannot be one line, since the alphabet has a line break";
        NulInAlphabet => "a word cannot be an argument, since the alphabet has NUL";
        TimedOut { seconds: f64 } => "it timed out after {seconds} s: if it needs longer, raise {}", option("query_timeout");
        Killed { status: ExitStatus } => "it was killed ({status})";
        FailureStatus { code: i32, meaning: StatusMeaning } =>
            "it exited with status {code}, which {} (if that means no, list it in {})", meaning, option("reject_status");
    }
}

dfalearn_core::diagnostics! {
    /// Why an exit status is no rejection.
    pub enum StatusMeaning {
        Unlisted => "is not among those that reject";
        Timeout => "reports a time-out";
        NotRun => "reports a command that could not be run";
        Signal { number: i32 } => "reports a crash by signal {number}";
        Exception => "reports a crash";
    }
}

dfalearn_core::diagnostics! {
    /// A rejection that may be a fault of the program. Each `word` is quoted, and `message` is its last line of errors.
    pub enum RejectionNote {
        Typical { word: String, code: i32, message: String } => "It rejected {word} with status {code} and {}.", format_message(message);
        Rare { word: String, code: i32, message: String, advice: Message } =>
            "The word {word} was rejected unlike most others, with status {code} and {}. {}", format_message(message), advice;
        PassAsLine => "If the program reads a line, use {}.", option("word_as").with_choice("line");
        FaultIsLearned => "If that is a fault of the program, the model has it too.";
    }
}

fn format_message(message: &str) -> String {
    if message.is_empty() { "no message".to_owned() } else { quote(message) }
}
