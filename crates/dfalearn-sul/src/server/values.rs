//! The values of a session's placeholders, and their redaction.
//!
//! Environment variables and captures are secrets. Every byte from a server becomes text only through this module.

use std::hash::{BuildHasher, RandomState};
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use dfalearn_core::message::quote;
use dfalearn_core::{Result, Symbol};

use crate::config::SystemFile;
use crate::config::template::{BUILT_IN_NAMES, DIR, RUN, Template};
use crate::process::format_last_lines;
use crate::redaction::{MIN_SUBSTRING_BYTES, SecretSet, Span, UNNAMED, escape_bytes, find_matches, replace_spans};

/// The secrets of earlier runs are forgotten once they take this many bytes.
const MAX_SECRET_BYTES: usize = 256 << 20;

/// A clone shares the set of secrets, and has its own values.
#[derive(Clone)]
pub(super) struct Values {
    file: Arc<SystemFile>,
    /// The current value of each placeholder.
    pub(super) current: Vec<Vec<u8>>,
    /// Whether each value is JSON text, such as a number, and not the contents of a string.
    pub(super) is_json: Vec<bool>,
    /// The input whose replies are being read, or `None` during a reset.
    pub(super) current_input: Option<Symbol>,
    /// The environment variables, and the captures of all runs that are long enough to be recognised anywhere.
    secrets: Arc<Mutex<SecretSet>>,
    /// The captures that this session has added to `secrets` since the caller last cleared this.
    pub(super) new_secrets: Vec<Vec<u8>>,
}

impl Values {
    pub(super) fn new(file: &Arc<SystemFile>) -> Result<Self> {
        let (current, secrets) = (file.read_initial_values()?, Arc::default());
        let is_json = vec![false; current.len()];
        let values =
            Values { file: Arc::clone(file), current, is_json, current_input: None, secrets, new_secrets: Vec::new() };
        values.clear_secrets();
        Ok(values)
    }

    fn lock_secrets(&self) -> MutexGuard<'_, SecretSet> {
        self.secrets.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Forgets all secrets but the environment variables.
    fn clear_secrets(&self) {
        let mut secrets = SecretSet::default();
        (self.file.first_variable_index()..self.current.len()).for_each(|i| _ = secrets.insert(&self.current[i], i));
        *self.lock_secrets() = secrets;
    }

    /// Restores the initial values of the captures, and chooses a new value for `{run}`.
    pub(super) fn begin_run(&mut self) {
        // Not derived from the seed: it must differ from what earlier processes have left on the server.
        let random = RandomState::new().hash_one(());
        self.current[RUN] = (0..8).map(|digit| b'a' + (random / 26u64.pow(digit) % 26) as u8).collect();
        for (capture, index) in self.file.captures.iter().zip(BUILT_IN_NAMES.len()..) {
            (self.current[index], self.is_json[index]) = (capture.initial.bytes.clone(), capture.initial.is_json);
        }
        self.current_input = None;
        if self.lock_secrets().byte_count() > MAX_SECRET_BYTES {
            self.clear_secrets();
        }
    }

    /// Redacts `value`, which has no placeholder, from now on.
    pub(super) fn add_secret(&self, value: &[u8]) {
        if value.len() >= MIN_SUBSTRING_BYTES {
            self.lock_secrets().insert(value, UNNAMED);
        }
    }

    /// Sets each capture that `reply` has, and returns the spans of the captured values. An HTTP response has its
    /// body at `body_offset`.
    pub(super) fn capture(&mut self, reply: &[u8], body_offset: usize) -> Vec<Span> {
        let mut spans = Vec::new();
        let captures = self.file.captures.iter().zip(BUILT_IN_NAMES.len()..);
        for (capture, index) in captures.filter(|(capture, _)| capture.applies_to(self.current_input)) {
            let Some((value, ranges)) = capture.find_value(reply, body_offset) else { continue };
            let ranges = if ranges.is_empty() { find_matches(reply, &value.bytes) } else { ranges };
            spans.extend(ranges.into_iter().map(|range| (range, index)));
            if value.bytes.len() >= MIN_SUBSTRING_BYTES && self.lock_secrets().insert(&value.bytes, index) {
                self.new_secrets.push(value.bytes.clone());
            }
            (self.current[index], self.is_json[index]) = (value.bytes, value.is_json);
        }
        spans
    }

    /// Returns the spans in `bytes` of the current values of the placeholders at `indices`.
    fn find_current(&self, bytes: &[u8], indices: impl Iterator<Item = usize>) -> Vec<Span> {
        let find =
            |index: usize| find_matches(bytes, &self.current[index]).into_iter().map(move |range| (range, index));
        indices.flat_map(find).collect()
    }

    /// Returns the output that `range` of `reply` names, with placeholders for `spans` and for other secrets.
    ///
    /// A short capture could equal a status code by coincidence, so it is replaced only as an echo of `payload`.
    pub(super) fn format_output(
        &self,
        reply: &[u8],
        range: Range<usize>,
        mut spans: Vec<Span>,
        payload: &Template,
    ) -> String {
        let echoed = (BUILT_IN_NAMES.len()..self.current.len()).filter(|&index| payload.has_placeholder(index));
        // `{dir}` and `{run}` are no secrets, but would make each run's output new.
        spans.extend(self.find_current(reply, echoed.chain([DIR, RUN])));
        spans.extend(self.lock_secrets().find_spans(reply));
        replace_spans(reply, range, spans, &self.file.placeholders, escape_bytes).concat()
    }

    /// Formats `bytes` for a diagnostic, as pieces of text with placeholders for `spans` and for other secrets.
    pub(super) fn redact(&self, bytes: &[u8], mut spans: Vec<Span>, format: fn(&[u8]) -> String) -> Vec<String> {
        let captures = self.file.captures.iter().zip(BUILT_IN_NAMES.len()..);
        let captured = captures.filter(|(capture, index)| self.current[*index] != capture.initial.bytes);
        spans.extend(self.find_current(bytes, captured.map(|(_, index)| index)));
        spans.extend(self.lock_secrets().find_spans(bytes));
        replace_spans(bytes, 0..bytes.len(), spans, &self.file.placeholders, format)
    }

    pub(super) fn redact_text(&self, bytes: &[u8]) -> String {
        self.redact(bytes, Vec::new(), |bytes| String::from_utf8_lossy(bytes).into_owned()).concat()
    }

    /// Returns the last lines of a process's `output`, redacted.
    pub(super) fn redact_lines(&self, output: &[u8]) -> Vec<String> {
        format_last_lines(self.redact_text(output).as_bytes())
    }

    /// Redacts, escapes and quotes `reply`, which may be incomplete.
    pub(super) fn quote_reply(&self, reply: &[u8]) -> String {
        let spans = self.clone().capture(reply, 0);
        quote(&self.redact(reply, spans, escape_bytes).concat()).replace(r"\\", r"\")
    }
}
