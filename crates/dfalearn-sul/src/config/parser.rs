//! Parses and validates a system file.

use std::path::Path;
use std::time::Duration;

use dfalearn_core::{Control, Error, Result, limits};
use dfalearn_io::Input;

use super::address::{Address, TlsSettings};
use super::capture::Capture;
use super::entry::{Entry, parse_toml};
use super::error::ConfigError;
use super::file::{Reset, SystemFile};
use super::http::{HTTP_SETTINGS, HttpSettings};
use super::request::{FRAMING_KEYS, Parser, RESERVED_INPUT_NAMES, parse_framing};
use super::template::{BUILT_IN_NAMES, DIR, PORT, is_identifier};
use crate::framing::Framing;
use crate::transport::Scheme;

const SERVER_KEYS: &[&str] = &["start", "address", "tls", "terminal", "reset", "start_timeout", "timeout", "parallel"];
const MESSAGE_KEYS: &[&str] = &["banner", "reconnect", "line_end", "ignore", "barrier", "wait"];
const TABLE_KEYS: &[&str] = &["inputs", "outputs", "captures", "files"];

/// Settings that are refused as the name of an entry in a table other than the inputs.
const RESERVED_ENTRY_NAMES: &[&str] = &["line_end", "until", "ignore"];

impl SystemFile {
    /// Reads the file at `path`. Nothing is started yet.
    ///
    /// # Errors
    ///
    /// [`Error::Io`] if the file cannot be read, or [`Error::Input`] with a [`ConfigError`] if it is invalid.
    pub fn read(path: &Path, control: &Control) -> Result<Self> {
        let source = Input::open(path, control)?.into_text(limits::MAX_SYSTEM_BYTES);
        let file: Self = source.and_then(|source| source.parse()).map_err(|error| error.in_file(path.display()))?;
        let path = std::path::absolute(path).map_err(|error| Error::io(path.display(), error))?;
        Ok(SystemFile { directory: path.parent().unwrap_or(&path).to_owned(), ..file })
    }
}

impl std::str::FromStr for SystemFile {
    type Err = Error;

    fn from_str(source: &str) -> Result<Self> {
        if source.len() > limits::MAX_SYSTEM_BYTES {
            return Err(Error::limit("bytes in a system file", limits::MAX_SYSTEM_BYTES));
        }
        let document = parse_toml(source)?;
        let root = Entry::root(&document, source);
        root.check_keys(&[SERVER_KEYS, MESSAGE_KEYS, FRAMING_KEYS, HTTP_SETTINGS, TABLE_KEYS])?;
        let (has_start, has_address) = (root.get("start").is_some(), root.get("address").is_some());
        let input_entries = root.list_named_entries("inputs", RESERVED_INPUT_NAMES)?;
        let has_commands = input_entries.iter().any(|entry| entry.get("command").is_some());
        if !has_start && !has_address && !has_commands {
            return Err(Error::input(ConfigError::NoSystem));
        }
        let mut parser = Parser {
            line_end: root.read("line_end", Entry::parse_text)?,
            has_used_line_end: false,
            framing: Framing::Lines(None),
            http_settings: HttpSettings::default(),
            placeholders: BUILT_IN_NAMES.map(String::from).to_vec(),
            connection_names: vec!["main".to_owned()],
            has_start,
            has_address,
            scheme: None,
            has_commands,
            has_starttls: false,
            request_count: 0,
        };
        let list_table = |key| root.list_named_entries(key, RESERVED_ENTRY_NAMES);
        let capture_entries = list_table("captures")?;
        for entry in &capture_entries {
            if !is_identifier(entry.key) || BUILT_IN_NAMES.contains(&entry.key) {
                return Err(entry.create_error(ConfigError::InvalidCaptureName));
            }
            parser.placeholders.push(entry.key.to_owned());
        }
        let capture_indices = BUILT_IN_NAMES.len()..parser.placeholders.len();
        let address = root.read("address", |entry| {
            let address = Address::parse(entry, &mut |entry, text| parser.parse_text(entry, text))?;
            let has_capture = capture_indices.clone().any(|index| address.endpoint.has_placeholder(index));
            if has_capture && address.scheme.is_http() {
                Err(entry.create_error(ConfigError::CaptureInAddress))
            } else {
                Ok(address)
            }
        })?;
        let tls =
            root.read("tls", |entry| TlsSettings::parse(entry, &mut |entry, text| parser.parse_text(entry, text)))?;
        parser.scheme = address.as_ref().map(|address| address.scheme);
        let is_http = parser.scheme.is_some_and(Scheme::is_http);
        for key in [MESSAGE_KEYS, FRAMING_KEYS].concat() {
            root.check_applies(key, !is_http && (has_start || has_address), "inputs that are messages")?;
        }
        HTTP_SETTINGS.iter().try_for_each(|key| root.check_applies(key, is_http, "an http:// or https:// address"))?;
        parser.http_settings =
            HttpSettings::default().extend(&root, &mut |entry, text| parser.parse_text(entry, text))?;
        let input_names = Vec::from_iter(input_entries.iter().map(|entry| entry.key));
        let parse_capture = |entry| Capture::parse(entry, &input_names, is_http);
        let captures = capture_entries.iter().map(parse_capture).collect::<Result<_>>()?;
        let is_udp = address.as_ref().is_some_and(|address| address.scheme == Scheme::Udp);
        parser.framing = parse_framing(&root)?.unwrap_or(if is_udp { Framing::Datagram } else { Framing::Lines(None) });
        let barrier = root.read("barrier", |entry| parser.parse_barrier(entry))?;
        let (alphabet, inputs) = parser.parse_inputs(&root, barrier.as_ref().map(|(payload, _)| payload))?;
        let reset = root.read("reset", |entry| parser.parse_reset(entry))?;

        root.check_applies("reconnect", has_address && !is_udp, "the address of a TCP or Unix socket")?;
        root.check_applies("start_timeout", has_start && has_address, "both start and address")?;
        root.check_applies("files", has_start || has_commands, "start, or inputs that are commands")?;
        root.check_applies("terminal", has_start && !has_address, "start and no address")?;
        let uses_tls = parser.has_starttls || parser.scheme.is_some_and(Scheme::is_tls);
        root.check_applies("tls", uses_tls, "an https:// or tls:// address, or an input with starttls")?;
        root.check_applies("line_end", parser.has_used_line_end, "a text message that has no line_end of its own")?;
        let is_address_fixed = (address.as_ref())
            .is_some_and(|Address { endpoint, .. }| !endpoint.has_placeholder(PORT) && !endpoint.has_placeholder(DIR));
        let session_count =
            root.read("parallel", |entry| match entry.parse_count(1, limits::MAX_PARALLEL_RUNS)? {
                2.. if has_start && is_address_fixed => Err(entry.create_error(ConfigError::SharedAddress)),
                count => Ok(count),
            })?;
        let parse_output = |entry: &Entry<'_>| Ok((entry.key.to_owned(), entry.parse_pattern()?));
        Ok(SystemFile {
            source: source.to_owned(),
            directory: ".".into(),
            start: root.read("start", |entry| parser.parse_command(entry))?,
            banner: root.read("banner", |entry| parser.parse_banner(entry))?.flatten(),
            files: list_table("files")?.iter().map(|entry| parser.parse_file(entry)).collect::<Result<_>>()?,
            outputs: list_table("outputs")?.iter().map(parse_output).collect::<Result<_>>()?,
            ignore: root.read("ignore", Entry::parse_pattern)?,
            reconnect: root.read("reconnect", Entry::parse_bool)?.unwrap_or(false),
            reset: reset.unwrap_or(Reset { restart: !has_address, ..Reset::default() }),
            short_timeout: root.read("wait", Entry::parse_duration)?.unwrap_or(Duration::from_millis(10)),
            long_timeout: root.read("timeout", Entry::parse_duration)?.unwrap_or(Duration::from_secs(2)),
            start_timeout: root.read("start_timeout", Entry::parse_duration)?.unwrap_or(Duration::from_secs(30)),
            session_count: session_count.unwrap_or(1),
            has_terminal: root.read("terminal", Entry::parse_bool)?.unwrap_or(false),
            has_commands: parser.has_commands,
            request_count: parser.request_count,
            connection_names: parser.connection_names,
            placeholders: parser.placeholders,
            framing: parser.framing,
            address,
            tls: tls.unwrap_or_default(),
            alphabet,
            inputs,
            barrier,
            captures,
        })
    }
}
