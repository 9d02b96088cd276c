//! Parses the entries of a system file: inputs, commands, resets and framings.

use std::path::{Component, Path};

use dfalearn_core::{Alphabet, Error, Result, Split, limits};
use regex::bytes::Regex;

use super::entry::Entry;
use super::error::ConfigError;
use super::file::{Action, Request, Reset};
use super::http::{BODY_KEYS, HTTP_SETTINGS, HttpRequest, HttpSettings};
use super::template::{DIR, PORT, Template};
use crate::framing::Framing;
use crate::process::split_command;
use crate::transport::Scheme;

pub(super) const FRAMING_KEYS: &[&str] = &["reply", "until", "length"];
const PAYLOAD_KEYS: &[&str] = &["send", "hex", "line_end"];

/// Settings that are refused as the name of an input.
pub(super) const RESERVED_INPUT_NAMES: &[&str] =
    &["line_end", "reply", "address", "banner", "start_timeout", "basic_auth"];

/// Returns the framing that `table` states, if any.
pub(super) fn parse_framing(table: &Entry<'_>) -> Result<Option<Framing>> {
    let Some(entry) = table.get_one_of(FRAMING_KEYS)? else { return Ok(None) };
    Ok(Some(match entry.key {
        "reply" => Framing::Lines(Some(entry.parse_pattern()?)),
        "until" => match entry.parse_pattern()? {
            pattern if pattern.is_match(b"") => {
                return Err(entry.reject_value("a pattern that needs at least one byte"));
            }
            pattern => Framing::Until(pattern),
        },
        _ if !entry.is_table() => Framing::Fixed(entry.parse_count(1, limits::MAX_REPLY_BYTES)?),
        _ => {
            entry.check_keys(&[&["at", "size", "little_endian", "plus"]])?;
            let size = entry.get_required("size")?;
            let is_varint = size.parse_text().is_ok_and(|text| text == "varint");
            entry.check_applies("little_endian", !is_varint, "a size in bytes")?;
            let parse_size = || size.parse_count(1, 8).map_err(|_| size.reject_value("from 1 to 8, or \"varint\""));
            Framing::LengthPrefixed {
                offset: entry.read("at", |offset| offset.parse_count(0, limits::MAX_REPLY_BYTES))?.unwrap_or(0),
                size: (!is_varint).then(parse_size).transpose()?,
                little_endian: entry.read("little_endian", Entry::parse_bool)?.unwrap_or(false),
                adjustment: entry.read("plus", Entry::parse_integer)?.unwrap_or(0),
            }
        }
    }))
}

/// The file's defaults, and the placeholders, connections and requests that have been parsed so far.
pub(super) struct Parser<'t> {
    pub(super) line_end: Option<&'t str>,
    pub(super) has_used_line_end: bool,
    pub(super) framing: Framing,
    pub(super) http_settings: HttpSettings,
    pub(super) placeholders: Vec<String>,
    pub(super) connection_names: Vec<String>,
    pub(super) has_start: bool,
    pub(super) has_address: bool,
    pub(super) scheme: Option<Scheme>,
    pub(super) has_commands: bool,
    pub(super) has_starttls: bool,
    pub(super) request_count: usize,
}

impl Parser<'_> {
    /// Parses `text`, which is all or part of the value of `entry`.
    fn parse_template(&mut self, entry: &Entry<'_>, text: &str, is_hex: bool) -> Result<Template> {
        let parse = if is_hex { Template::parse_hex } else { Template::parse_text };
        let template = entry.locate(parse(text, &mut self.placeholders))?;
        if !self.has_start && (template.has_placeholder(PORT) || (template.has_placeholder(DIR) && !self.has_commands))
        {
            return Err(entry.create_error(ConfigError::PlaceholderNeedsStart));
        }
        if !self.has_address && template.has_placeholder(PORT) {
            let cause = ConfigError::InapplicableKey { key: "{port}".to_owned(), requirement: "an address" };
            return Err(entry.create_error(cause));
        }
        Ok(template)
    }

    pub(super) fn parse_text(&mut self, entry: &Entry<'_>, text: &str) -> Result<Template> {
        self.parse_template(entry, text, false)
    }

    /// The command is split before values are substituted, so that each value stays within its argument.
    pub(super) fn parse_command(&mut self, entry: &Entry<'_>) -> Result<Vec<Template>> {
        let arguments = entry.locate(split_command(entry.parse_text()?))?;
        arguments.iter().map(|argument| self.parse_template(entry, argument, false)).collect()
    }

    pub(super) fn parse_file(&mut self, entry: &Entry<'_>) -> Result<(String, Template)> {
        if entry.key.is_empty() || !Path::new(entry.key).components().all(|part| matches!(part, Component::Normal(_))) {
            return Err(entry.create_error(ConfigError::FileOutsideDirectory));
        }
        if entry.is_table() {
            return Err(entry.create_error(ConfigError::UnquotedFileName));
        }
        Ok((entry.key.to_owned(), self.parse_template(entry, entry.parse_text()?, false)?))
    }

    fn parse_payload(&mut self, entry: &Entry<'_>) -> Result<Template> {
        let payload = if entry.is_table() { entry.get_one_of(&["send", "hex"])? } else { Some(*entry) };
        let missing = || ConfigError::MissingKey { table: entry.key.to_owned(), key: "send or hex" };
        let payload = payload.ok_or_else(|| entry.create_error(missing()))?;
        let (text, is_hex) = (payload.parse_text()?, entry.get("hex").is_some());
        entry.check_applies("line_end", !is_hex, "send")?;
        let mut template = self.parse_template(&payload, text, is_hex)?;
        if !is_hex {
            let line_end = entry.read("line_end", Entry::parse_text)?;
            let default = if self.framing.is_text() && !text.ends_with('\n') { "\n" } else { "" };
            self.has_used_line_end |= line_end.is_none();
            template.push_text(line_end.or(self.line_end).unwrap_or(default));
        }
        Ok(template)
    }

    fn parse_request(&mut self, entry: &Entry<'_>, default_connection: usize) -> Result<Request> {
        let action = self.parse_action(entry)?;
        entry.check_applies("connection", self.has_address, "an address: a program has only one connection")?;
        let name = entry.read("connection", Entry::parse_text)?;
        let connection_index = name.map_or(default_connection, |name| self.intern_connection(name));
        let follow_ups = (entry.list_named_entries("then", &[])?.iter())
            .map(|next| Ok((next.key.to_owned(), self.parse_request(next, connection_index)?)))
            .collect::<Result<_>>()?;
        let has_payload = matches!(action, Action::Send | Action::StartTls(_));
        let payload = if has_payload { self.parse_payload(entry)? } else { Template::default() };
        let mut request = self.parse_reply_keys(entry)?;
        if let Action::StartTls(_) = action {
            // Neither a barrier nor a wait for further replies may precede the handshake.
            request.reply_count.get_or_insert(1);
        }
        Ok(Request { action, payload, connection_index, follow_ups, ..request })
    }

    /// Returns what `entry` does, and checks that its keys apply to that.
    fn parse_action(&mut self, entry: &Entry<'_>) -> Result<Action> {
        let check_keys = |groups: &[&[&str]]| if entry.is_table() { entry.check_keys(groups) } else { Ok(()) };
        let is_http = self.scheme.is_some_and(Scheme::is_http);
        entry.check_applies("request", is_http, "an http:// or https:// address")?;
        entry.check_applies("starttls", self.scheme == Some(Scheme::Tcp), "the address of a TCP socket")?;
        if let Some(command) = entry.get("command") {
            check_keys(&[&["command", "then"]])?;
            self.has_commands = true;
            Ok(Action::Command(self.parse_command(&command)?))
        } else if let Some(duration) = entry.get("wait") {
            check_keys(&[&["wait", "then"]])?;
            Ok(Action::Wait(duration.parse_duration()?))
        } else if is_http {
            check_keys(&[&["request", "query", "then", "command", "wait"], BODY_KEYS, HTTP_SETTINGS])?;
            let defaults = self.http_settings.clone();
            Ok(Action::Http(
                HttpRequest::parse(entry, &defaults, &mut |entry, text| self.parse_text(entry, text))?.into(),
            ))
        } else if !self.has_start && !self.has_address {
            Err(entry.create_error(ConfigError::NoSystem))
        } else {
            check_keys(&[
                PAYLOAD_KEYS,
                FRAMING_KEYS,
                &["replies", "then", "connection", "starttls", "command", "wait"],
            ])?;
            let output = entry.read("starttls", |output| match output.parse_bool() {
                _ if !cfg!(feature = "http") => Err(output.create_error(ConfigError::FeatureDisabled)),
                Ok(_) => Err(output.reject_value("the output after which TLS starts, such as \"220\"")),
                Err(_) => output.parse_scalar_text(),
            })?;
            self.has_starttls |= output.is_some();
            Ok(output.map_or(Action::Send, Action::StartTls))
        }
    }

    /// Returns a request with no payload, whose replies are read as `entry` says.
    fn parse_reply_keys(&mut self, entry: &Entry<'_>) -> Result<Request> {
        self.request_count += 1;
        if self.request_count > limits::MAX_SYSTEM_ENTRIES {
            return entry.locate(Err(Error::limit("messages", limits::MAX_SYSTEM_ENTRIES)));
        }
        let reply_count = entry.read("replies", |count| count.parse_count(0, limits::MAX_REPLIES))?;
        FRAMING_KEYS
            .iter()
            .try_for_each(|key| entry.check_applies(key, reply_count != Some(0), "at least one reply"))?;
        Ok(Request {
            id: self.request_count - 1,
            action: Action::Send,
            payload: Template::default(),
            connection_index: 0,
            framing: parse_framing(entry)?.unwrap_or_else(|| self.framing.clone()),
            reply_count,
            follow_ups: Vec::new(),
        })
    }

    /// Returns the index of the connection called `name`, which is added if it is new.
    fn intern_connection(&mut self, name: &str) -> usize {
        self.connection_names.iter().position(|known| known == name).unwrap_or_else(|| {
            self.connection_names.push(name.to_owned());
            self.connection_names.len() - 1
        })
    }

    pub(super) fn parse_inputs(
        &mut self,
        root: &Entry<'_>,
        barrier: Option<&Template>,
    ) -> Result<(Alphabet, Vec<Request>)> {
        let table = root.get_required("inputs")?;
        let (entries, mut inputs) = (root.list_named_entries("inputs", RESERVED_INPUT_NAMES)?, Vec::new());
        if entries.is_empty() {
            return Err(table.reject_value("a table with at least one input"));
        }
        for entry in &entries {
            let input = self.parse_request(entry, 0)?;
            if barrier == Some(&input.payload) && input.reply_count.is_none() {
                return Err(entry.create_error(ConfigError::InputEqualsBarrier));
            }
            inputs.push(input);
        }
        let alphabet = table.locate(Alphabet::new(entries.iter().map(|entry| entry.key)))?;
        let has_spaces = entries.iter().any(|entry| entry.key.contains(char::is_whitespace));
        Ok((alphabet.with_split(if has_spaces { Split::Separator(",".to_owned()) } else { Split::Whitespace }), inputs))
    }

    pub(super) fn parse_banner(&mut self, entry: &Entry<'_>) -> Result<Option<Request>> {
        if entry.is_table() {
            entry.check_keys(&[FRAMING_KEYS, &["replies"]])?;
        }
        (entry.is_table() || entry.parse_bool()?).then(|| self.parse_reply_keys(entry)).transpose()
    }

    pub(super) fn parse_barrier(&mut self, entry: &Entry<'_>) -> Result<(Template, Regex)> {
        entry.check_keys(&[PAYLOAD_KEYS, &["answer"]])?;
        Ok((self.parse_payload(entry)?, entry.get_required("answer")?.parse_pattern()?))
    }

    pub(super) fn parse_reset(&mut self, entry: &Entry<'_>) -> Result<Reset> {
        entry.check_keys(&[&["send", "command", "restart", "keep_connection"]])?;
        let has_connections = self.scheme.map_or(self.has_start, |scheme| !scheme.is_http());
        entry.check_applies("keep_connection", has_connections, "inputs that are messages")?;
        let items = entry.get("send").map_or_else(Vec::new, |send| send.list_items());
        let requests = items.iter().map(|item| self.parse_request(item, 0)).collect::<Result<Vec<_>>>()?;
        let command = entry.read("command", |entry| self.parse_command(entry))?;
        let (restart, keep) =
            (entry.read("restart", Entry::parse_bool)?, entry.read("keep_connection", Entry::parse_bool)?);
        // A program with no address has one connection for its lifetime, so each of the two keys implies the other.
        let restart = restart.unwrap_or(!self.has_address && keep != Some(true));
        let keep_connection = keep.unwrap_or(!self.has_address && !restart);
        entry.check_applies("restart", self.has_start || !restart, "start")?;
        entry.check_applies("keep_connection", !(restart && keep_connection), "restart = false")?;
        entry.check_applies("keep_connection", self.has_address || restart || keep_connection, "an address")?;
        if keep_connection && requests.is_empty() && command.is_none() {
            return Err(entry.create_error(ConfigError::EmptyReset));
        }
        Ok(Reset { restart, command, keep_connection, requests })
    }
}
