//! Words on which a program crashed or hung.

use std::collections::BTreeMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use dfalearn_core::message::{Message, format_count, option};
use dfalearn_core::{Alphabet, Error, Report, Result, Symbol, Word};
use serde::Serialize;

/// What to do about a word on which a program crashes or hangs. By default learning ends, and nothing is saved.
#[derive(Clone, Debug, Default)]
pub struct OnFailure {
    /// Continue learning. The word counts as rejected or, for a system, gives `CRASHED` or `HUNG` until the next reset.
    pub keep_going: bool,
    /// A file of JSON Lines, to which each such word is appended. Only its owner may read it.
    pub save_to: Option<PathBuf>,
}

dfalearn_core::diagnostics! {
    /// A program's failure on a word, with its context.
    pub enum FailureReport {
        WithOutput { cause: Message, lines: Vec<String> } => "{}. It printed:\n  {}", cause, lines.join("\n  ");
        Fatal { cause: Message, log: Option<LogStatus> } =>
            "{}\n{}To continue learning after such failures, use {}.", cause, log, option("keep_going");
        RejectedWords { count: u64, log: Option<LogStatus>, smallest: String, cause: Message } =>
            "The teacher failed on {}, which the model rejects. {}The smallest is {smallest}: {}",
            format_count(*count, "word"), log, cause;
        FailedRuns { count: u64, log: Option<LogStatus>, smallest: String, cause: Message } =>
            "The teacher failed on {}, which the model shows as CRASHED or HUNG. {}The smallest is {smallest}: {}",
            format_count(*count, "word"), log, cause;
    }
}

dfalearn_core::diagnostics! {
    /// The result of appending to [`OnFailure::save_to`].
    pub enum LogStatus {
        Saved { path: PathBuf } => "Saved in {}. ", path.display().to_string();
        NotSaved { path: PathBuf, cause: String } => "Not saved in {}: {cause}. ", path.display().to_string();
    }
}

/// Adds the last `lines` that a program printed, if there are any, to `cause`.
pub(crate) fn attach_output(cause: impl Into<Message>, lines: Vec<String>) -> Message {
    if lines.is_empty() { cause.into() } else { FailureReport::WithOutput { cause: cause.into(), lines }.into() }
}

/// How a program failed to answer.
#[derive(Clone, Debug)]
pub(crate) enum Failure {
    Crashed(Message),
    Hung(Message),
}

impl Failure {
    pub(crate) fn cause(&self) -> Message {
        let (Failure::Crashed(cause) | Failure::Hung(cause)) = self;
        cause.clone()
    }

    /// The output that represents it in a machine.
    pub(crate) fn output(&self) -> &'static str {
        match self {
            Failure::Crashed(_) => "CRASHED",
            Failure::Hung(_) => "HUNG",
        }
    }
}

/// A line of the file [`OnFailure::save_to`].
#[derive(Serialize)]
struct LogRecord<'a> {
    word: Vec<&'a str>,
    failure: String,
}

/// One teacher's failures.
#[derive(Default)]
pub(crate) struct FailureLog {
    pub(crate) policy: OnFailure,
    failures: BTreeMap<Word, Failure>,
    status: Option<LogStatus>,
}

impl FailureLog {
    pub(crate) fn get(&self, word: &Word) -> Option<&Failure> {
        self.failures.get(word)
    }

    /// Records `failure` on `word`, which `noun` introduces in a message. Fails unless the policy is to keep going.
    pub(crate) fn record(&mut self, noun: &str, alphabet: &Alphabet, word: &[Symbol], failure: &Failure) -> Result<()> {
        let is_new = self.failures.insert(word.into(), failure.clone()).is_none();
        if let Some(path) = self.policy.save_to.clone().filter(|_| is_new) {
            let names = word.iter().map(|&symbol| alphabet.name(symbol)).collect();
            self.status =
                Some(match append_record(&path, &LogRecord { word: names, failure: failure.cause().to_string() }) {
                    Ok(()) => LogStatus::Saved { path },
                    Err(error) => LogStatus::NotSaved { path, cause: error.to_string() },
                });
        }
        if self.policy.keep_going {
            return Ok(());
        }
        let report = FailureReport::Fatal { cause: failure.cause(), log: self.status.clone() };
        Err(Error::teacher(format_args!("{noun} {}", alphabet.quote(word)), report))
    }

    /// The suffix of a teacher's identity, which marks a cache that holds failures as answers.
    pub(crate) fn identity_suffix(&self) -> &'static str {
        if self.policy.keep_going { "\0keep-going" } else { "" }
    }

    pub(crate) fn add_findings(&self, alphabet: &Alphabet, is_system: bool, report: &mut Report) {
        let Some((word, failure)) = self.failures.first_key_value().filter(|_| self.policy.keep_going) else { return };
        let (count, log) = (self.failures.len() as u64, self.status.clone());
        let (smallest, cause) = (alphabet.quote(word), failure.cause());
        report.failures = Some(count);
        report.add_note(match is_system {
            true => FailureReport::FailedRuns { count, log, smallest, cause },
            false => FailureReport::RejectedWords { count, log, smallest, cause },
        });
    }
}

/// Appending keeps what earlier runs found, and what this one has found if it is killed.
fn append_record(path: &Path, record: &LogRecord<'_>) -> io::Result<()> {
    open_private(path)?.write_all((serde_json::to_string(record)? + "\n").as_bytes())
}

/// Opens `path` for appending. On Unix a regular file gets mode 0600, whether it is new or not.
pub(crate) fn open_private(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
    let file = options.append(true).create(true).open(path)?;
    #[cfg(unix)]
    if file.metadata()?.is_file() {
        file.set_permissions(std::os::unix::fs::PermissionsExt::from_mode(0o600))?;
    }
    Ok(file)
}
