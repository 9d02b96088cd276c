//! The contents of a parsed system file.

use std::path::PathBuf;
use std::time::Duration;

use dfalearn_core::{Alphabet, Error, Result};
use regex::bytes::Regex;

use super::address::{Address, TlsSettings};
use super::capture::Capture;
use super::error::ConfigError;
use super::http::HttpRequest;
use super::template::{BUILT_IN_NAMES, ENVIRONMENT_PREFIX, HERE, Template};
use crate::framing::Framing;

/// A description of a server or a program, from which [`Server`](crate::Server) talks to it. The manual has its keys.
///
/// ```
/// # mod dfalearn { pub use {dfalearn_core::*, dfalearn_sul as teacher}; }
/// use dfalearn::teacher::SystemFile;
///
/// let file: SystemFile = "start = 'cat'\ninputs = { PING = 'ping', PONG = 'pong' }".parse()?;
/// assert_eq!(file.alphabet().names(), ["PING", "PONG"]);
/// assert!("adress = 'localhost:25'".parse::<SystemFile>().unwrap_err().to_string().contains("\"address\""));
/// # Ok::<(), dfalearn::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SystemFile {
    pub(crate) source: String,
    pub(crate) directory: PathBuf,
    /// The name of each placeholder, in the order of [`BUILT_IN_NAMES`], captures and environment variables.
    pub(crate) placeholders: Vec<String>,
    pub(crate) start: Option<Vec<Template>>,
    /// `None` for a program that communicates on its standard input and output.
    pub(crate) address: Option<Address>,
    pub(crate) tls: TlsSettings,
    /// Whether a program with no address runs in a pseudo-terminal.
    pub(crate) has_terminal: bool,
    /// Whether any request is a command.
    pub(crate) has_commands: bool,
    pub(crate) files: Vec<(String, Template)>,
    pub(crate) framing: Framing,
    pub(crate) banner: Option<Request>,
    pub(crate) alphabet: Alphabet,
    pub(crate) inputs: Vec<Request>,
    pub(crate) request_count: usize,
    pub(crate) connection_names: Vec<String>,
    /// The barrier message, and the pattern of its reply.
    pub(crate) barrier: Option<(Template, Regex)>,
    pub(crate) outputs: Vec<(String, Regex)>,
    pub(crate) ignore: Option<Regex>,
    pub(crate) captures: Vec<Capture>,
    pub(crate) reconnect: bool,
    pub(crate) reset: Reset,
    /// The key `wait`.
    pub(crate) short_timeout: Duration,
    /// The key `timeout`.
    pub(crate) long_timeout: Duration,
    pub(crate) start_timeout: Duration,
    pub(crate) session_count: usize,
}

/// What a request does.
#[derive(Clone, Debug)]
pub(crate) enum Action {
    /// Sends its payload.
    Send,
    /// Sends its payload, and starts TLS if it has this output.
    StartTls(String),
    /// Sends nothing, and reads the replies that arrive in this time.
    Wait(Duration),
    Http(Box<HttpRequest>),
    Command(Vec<Template>),
}

/// A message to send, and how to read its replies.
#[derive(Clone, Debug)]
pub(crate) struct Request {
    /// Its index among all of the file's requests.
    pub(crate) id: usize,
    pub(crate) action: Action,
    pub(crate) payload: Template,
    pub(crate) connection_index: usize,
    pub(crate) framing: Framing,
    pub(crate) reply_count: Option<usize>,
    /// The request that is sent next, by this one's output.
    pub(crate) follow_ups: Vec<(String, Request)>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Reset {
    pub(crate) restart: bool,
    pub(crate) command: Option<Vec<Template>>,
    pub(crate) keep_connection: bool,
    pub(crate) requests: Vec<Request>,
}

impl SystemFile {
    /// The names of its inputs, in the file's order.
    pub fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }

    pub(crate) fn is_http(&self) -> bool {
        self.address.as_ref().is_some_and(|address| address.scheme.is_http())
    }

    /// Whether messages are exchanged on connections that last for a run.
    pub(crate) fn has_connections(&self) -> bool {
        !self.is_http() && (self.address.is_some() || self.start.is_some())
    }

    /// The index of the first placeholder that is an environment variable.
    pub(crate) fn first_variable_index(&self) -> usize {
        BUILT_IN_NAMES.len() + self.captures.len()
    }

    /// Returns a value for each placeholder: `{here}` and the environment variables are set, and the others are empty.
    pub(crate) fn read_initial_values(&self) -> Result<Vec<Vec<u8>>> {
        let mut values = vec![Vec::new(); self.first_variable_index()];
        values[HERE] = self.directory.to_string_lossy().into_owned().into();
        for name in self.placeholders.iter().filter_map(|name| name.strip_prefix(ENVIRONMENT_PREFIX)) {
            let value = std::env::var_os(name).filter(|value| !value.is_empty());
            let value = value.ok_or_else(|| Error::input(ConfigError::MissingVariable { name: name.to_owned() }))?;
            values.push(value.into_encoded_bytes());
        }
        Ok(values)
    }
}
