//! The error type of every crate.

use std::fmt::{self, Display};

use crate::Stop;
use crate::message::{Diagnostic, Message, OptionFormatter, OptionRef};

/// The result of a fallible operation.
pub type Result<T> = std::result::Result<T, Error>;

/// Why an operation failed. The variant is the category, and [`Error::downcast_ref`] returns the typed cause.
#[derive(Debug)]
#[non_exhaustive]
pub enum Error {
    /// A file, word or option is malformed, or exceeds a limit.
    Input {
        /// The offending file, if there is one.
        file: Option<String>,
        /// The offending line, counted from 1.
        line: Option<u64>,
        /// The cause.
        message: Message,
    },
    /// A file could not be read or written.
    Io {
        /// The file's name.
        file: String,
        /// The operating system's error.
        source: std::io::Error,
    },
    /// The teacher gave no answer, or an inconsistent one.
    Teacher {
        /// The query that failed.
        query: String,
        /// The cause.
        reason: Message,
    },
    /// A function supplied by the caller failed. Its error is passed on unchanged.
    Callback(Box<dyn std::error::Error + Send + Sync>),
    /// The operation was stopped before it had a result.
    Stopped(Stop),
}

crate::diagnostics! {
    /// Causes of [`Error::Input`] that every crate shares.
    pub enum UsageError {
        LimitExceeded { quantity: String, limit: usize } => "too many {quantity}: the limit is {limit}";
        InapplicableOption { option: OptionRef, subject: String } => "{} does not apply to {subject}", option;
        UnknownChoice { noun: &'static str, name: String, choices: &'static [&'static str] } =>
            "unknown {noun} {}: choose from {}", crate::message::quote(name), choices.join(", ");
    }
}

impl Error {
    /// Creates an [`Error::Input`] with no location.
    pub fn input(cause: impl Into<Message>) -> Self {
        Error::Input { file: None, line: None, message: cause.into() }
    }

    /// Creates an [`Error::Input`] for a `quantity`, a plural noun phrase, that exceeds `limit`.
    pub fn limit(quantity: impl Display, limit: usize) -> Self {
        Error::input(UsageError::LimitExceeded { quantity: quantity.to_string(), limit })
    }

    /// Creates an [`Error::Input`] for an `option` that does not apply to `subject`, such as "a detector".
    pub fn inapplicable(option: OptionRef, subject: impl Display) -> Self {
        Error::input(UsageError::InapplicableOption { option, subject: subject.to_string() })
    }

    /// Creates an [`Error::Teacher`].
    pub fn teacher(query: impl Display, reason: impl Into<Message>) -> Self {
        Error::Teacher { query: query.to_string(), reason: reason.into() }
    }

    /// Creates an [`Error::Io`].
    pub fn io(file: impl Display, source: std::io::Error) -> Self {
        Error::Io { file: file.to_string(), source }
    }

    /// Returns the cause of an input or teacher error, if its type is `T`.
    pub fn downcast_ref<T: Diagnostic>(&self) -> Option<&T> {
        match self {
            Error::Input { message: cause, .. } | Error::Teacher { reason: cause, .. } => cause.downcast_ref(),
            _ => None,
        }
    }

    /// Returns true if the reader of an output has closed it, as `| head` does.
    pub fn is_closed_pipe(&self) -> bool {
        matches!(self, Error::Io { source, .. } if source.kind() == std::io::ErrorKind::BrokenPipe)
    }

    /// Sets the line of an input error that has no location yet.
    #[must_use]
    pub fn at_line(mut self, number: u64) -> Self {
        if let Error::Input { line: line @ None, file: None, .. } = &mut self {
            *line = Some(number);
        }
        self
    }

    /// Sets the file of an input error that has none yet.
    #[must_use]
    pub fn in_file(mut self, name: impl Display) -> Self {
        if let Error::Input { file: file @ None, .. } = &mut self {
            *file = Some(name.to_string());
        }
        self
    }
}

impl Diagnostic for Error {
    fn render(&self, format_option: OptionFormatter) -> String {
        match self {
            Error::Input { file, line, message } => {
                let location = match (file, line) {
                    (Some(file), Some(line)) => format!("{file}:{line}: "),
                    (Some(file), None) => format!("{file}: "),
                    (None, Some(line)) => format!("line {line}: "),
                    (None, None) => String::new(),
                };
                location + &message.render(format_option)
            }
            Error::Io { file, source } => format!("{file}: {source}"),
            Error::Teacher { query, reason } => {
                format!("the teacher failed on {query}: {}", reason.render(format_option))
            }
            Error::Callback(source) => source.to_string(),
            Error::Stopped(stop) => format!("{stop} before there was a result"),
        }
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(OptionRef::to_string))
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        match self {
            Error::Io { source, .. } => Some(source),
            Error::Callback(source) => source.source(),
            _ => None,
        }
    }
}
