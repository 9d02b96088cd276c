//! Errors and notes about a live server.

use std::io;
use std::process::ExitStatus;
use std::sync::Arc;

use dfalearn_core::message::{Message, format_count, option, quote};
use dfalearn_core::{Error, limits};

use crate::failure::Failure;

const OUTPUT_ADVICE: &str = "If they hold a time, a counter or an identifier, name them by a pattern under [outputs].";

dfalearn_core::diagnostics! {
    /// Why a server could not be started, reset or queried. Each `reply` is redacted, escaped and quoted.
    pub enum ServerError {
        SetupFailed { cause: Arc<io::Error> } => "{cause}";
        AddressInUse { endpoint: String } => "another server has {endpoint}: stop it, or use {{port}}";
        Daemonized => "it exited before it answered: a server must stay in the foreground";
        ExitedAtStart { status: ExitStatus } => "it exited before it answered ({status})";
        StartTimedOut { seconds: f64, cause: Arc<io::Error> } =>
            "it did not answer within {seconds} s ({cause}): check address, or raise start_timeout";
        Unreachable { endpoint: String, cause: Arc<io::Error> } => "it cannot be reached at {endpoint}: {cause}";
        TlsSetupFailed { cause: String } => "its TLS settings cannot be used: {cause}";
        HandshakeFailed { cause: String } =>
            "the TLS handshake failed: {cause}. The server's certificate must be signed by a root of the operating \
             system or be in tls.trust, and must list the host, or tls.server_name, as a subject alternative name";
        ClientRejected { cause: String } => "it refused the client ({cause}): check tls.certificate and tls.key";
        HttpFailed { cause: String } => "the HTTP exchange failed: {cause}";
        ForeignUrl { name: String } => "{{{name}}} is a URL outside the file's address, so it was not requested";
        LengthOverflow => "a length does not fit its field";
        DatagramRefused { cause: Arc<io::Error> } => "it refused a datagram: {cause}";
        Exited { status: ExitStatus } => "the server exited ({status})";
        ResetCommandFailed { status: ExitStatus } => "it failed ({status})";
        ResetCommandTimedOut { seconds: f64 } => "it took over {seconds} s: raise {}", option("query_timeout");
        ClosedBeforeBanner => "it closed the connection before its banner";
        InvalidBanner { cause: Message } => "where its banner should be, {}", cause;
        UnexpectedBanner { reply: String } => "it sent {reply} before any input: set banner = true";
        BannerTooLong { reply: String } => "it sent {reply} before any input: give banner its reply or replies";
        UnterminatedReply { reply: String } => "it sent {reply}, and never ended that reply: check reply, until or length";
        ReplyTimedOut { seconds: f64 } => "an expected reply did not come within {seconds} s ({})", option("query_timeout");
        TooManyBytes => "it sent over {} bytes in answer to one input", limits::MAX_REPLY_BYTES.to_string();
        TooManyReplies { count: usize } => "it does not stop sending: {count} replies to one input so far";
        TooManyOutputs { example: String } => "it has had over {} different outputs, such as {}. {OUTPUT_ADVICE}",
            limits::MAX_OUTPUTS_OF_INPUT.to_string(), quote(example);
        UnsolicitedReplies { reply: String } => "it sends unsolicited replies, such as {reply}: match them with ignore";
        StoppedAnswering { input: String } => "it has stopped answering: {input} had a reply before, and now has none";
        CrashNotReproduced { cause: Message } => "{}\nThese inputs came last, but alone they did not crash it again.", cause;
        CrashNotReplayed { cause: Message } =>
            "{}\nThese inputs came last, but the limit on steps left no room to try them again.", cause;
        Invalidated => "a reply, a crash or a capture came late, so the outputs since the start are invalid";
        UnexplainedFailures => "it crashes or hangs where no single run explains it";
        IrregularTiming => "its replies come at irregular times: raise wait, give a barrier, or match unsolicited ones with ignore";
        CapturedTooLate => "its outputs keep holding values that are captured only later: name them under [outputs]";
    }
}

dfalearn_core::diagnostics! {
    /// What was noticed about a system, and may hinder learning.
    pub enum SystemNote {
        ChangedOutput { input: String, first: String, second: String } =>
            "After the same inputs, {} gave {} and then {}.", quote(input), quote(first), quote(second);
        ChangedReply { input: String, first: String, second: String } =>
            "After the same inputs, {} gave {} and then {}. {OUTPUT_ADVICE}", quote(input), quote(first), quote(second);
        UnnamedReplies { steps: Vec<(String, String)> } =>
            "These replies are named by their own text. A pattern under [outputs] can rename them:{}", format_steps(steps);
        Restarted { count: u64 } =>
            "Learning started again {}, after a reply, a crash or a capture that came late.", format_count(*count, "time");
        MostlyIdle => "Much of the time was spent waiting for silence. A barrier, or replies on an input, avoids that.";
    }
}

/// Formats the first few pairs of input and output, one on each line.
fn format_steps(steps: &[(String, String)]) -> String {
    const MAX_LINES: usize = 8;
    let lines = steps.iter().take(MAX_LINES).map(|(input, output)| format!("\n  {input} / {}", quote(output)));
    lines.chain((steps.len() > MAX_LINES).then(|| format!("\n  and {} more", steps.len() - MAX_LINES))).collect()
}

/// Why a reset or a step gave no output.
pub(super) enum StepError {
    /// The server crashed or hung, which is a finding about it.
    Failed(Failure),
    /// As `Failed`, but the cause is known to be an earlier input.
    FailedEarlier(Failure),
    Other(Error),
}

pub(super) type StepResult<T> = Result<T, StepError>;

impl From<Error> for StepError {
    fn from(error: Error) -> Self {
        StepError::Other(error)
    }
}

impl StepError {
    pub(super) fn from_hang(cause: ServerError) -> Self {
        StepError::Failed(Failure::Hung(cause.into()))
    }

    /// Converts a failure to an error about `query`.
    pub(super) fn into_error(self, query: &str) -> Error {
        match self {
            StepError::Failed(failure) | StepError::FailedEarlier(failure) => Error::teacher(query, failure.cause()),
            StepError::Other(error) => error,
        }
    }
}
