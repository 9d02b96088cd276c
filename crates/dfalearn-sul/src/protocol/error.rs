//! Violations of the teacher protocol.

use std::process::ExitStatus;
use std::sync::Arc;

use dfalearn_core::message::{option, quote};
use dfalearn_core::{Error, limits};

dfalearn_core::diagnostics! {
    /// Why a program that speaks the teacher protocol gave no valid answer.
    pub enum ProtocolError {
        Exited { status: ExitStatus } => "it exited without answering ({status})";
        ClosedOutput => "it closed its output without answering";
        TimedOut { seconds: f64 } =>
            "it timed out after {seconds} s: flush its output after each line, or raise {}", option("query_timeout");
        NoAnswerInTimeLimit => "it had answered no query when the time limit ran out";
        LineTooLong => "it printed a line of over {} bytes", limits::MAX_LINE_BYTES.to_string();
        LimitExceeded { cause: Arc<Error> } => "it printed {}", cause;
        MalformedReply { line: String, expected: &'static str } =>
            "it printed {}, where the protocol has {expected}", quote(line);
        MissingOutput { expected: &'static str } => "it gave no output, where the protocol has {expected}";
        InvalidAlphabet { cause: Arc<Error> } => "{}", cause;
        NoQueryKind => r#""answers" must list "smallest-counterexample", "membership" or "step""#;
        UnknownSymbol { cause: Arc<Error> } => "its counterexample has an unknown symbol: {}", cause;
    }
}
