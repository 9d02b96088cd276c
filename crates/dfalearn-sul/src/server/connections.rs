//! The connections of one run, the complete replies that are read from them, and their transcript.

use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use dfalearn_core::{Control, Error, limits};

use super::error::{ServerError, StepError, StepResult};
use super::values::Values;
use crate::config::SystemFile;
use crate::config::template::Template;
use crate::framing::Framing;
use crate::process::POLL_INTERVAL;
use crate::redaction::{Span, escape_bytes, format_hex};
use crate::transport::{CHUNK_BYTES, Received, Transport};

/// The output for an empty datagram.
const EMPTY: &str = "EMPTY";

/// The output for a connection that the server has closed.
pub(super) const CLOSED: &str = "CLOSED";

/// A line of the transcript of an HTTP request or a command is truncated after this many characters.
const MAX_BODY_CHARACTERS: usize = 1000;

pub(super) struct Reply {
    bytes: Vec<u8>,
    /// The length without the last line ending.
    text_length: usize,
    /// The range that the framing marks as the name of the output.
    name: Option<Range<usize>>,
    captured_spans: Vec<Span>,
}

impl Reply {
    /// The reply as patterns see it.
    pub(super) fn text(&self) -> &[u8] {
        &self.bytes[..self.text_length]
    }
}

pub(super) enum Event {
    Reply(Reply),
    TimedOut,
    Closed,
}

pub(super) struct Connection {
    pub(super) transport: Box<dyn Transport>,
    unread: Vec<u8>,
    has_empty_datagram: bool,
    last_receive_time: Instant,
    /// Once the end of the stream has been read, the time from the last bytes to it. When it is read depends on timing.
    pub(super) close_latency: Option<Duration>,
    /// Whether an output has reported it as closed.
    pub(super) is_closed: bool,
    /// The last request and its output, unless a barrier has shown the connection to be open after it.
    pub(super) last_exchange: Option<(usize, String)>,
}

/// A line of a transcript.
pub(super) enum Transfer {
    Sent(Vec<u8>, Vec<Span>),
    Received(Vec<u8>, Vec<Span>),
    Closed,
}

/// The totals of one reset or step.
#[derive(Default)]
struct StepRecord {
    byte_count: usize,
    reply_count: usize,
    /// Each with the index of its connection.
    transfers: Vec<(usize, Transfer)>,
}

pub(super) struct Connections {
    file: Arc<SystemFile>,
    pub(super) control: Control,
    /// How long the replies to one request may take.
    pub(super) query_timeout: Duration,
    pub(super) values: Values,
    /// One for each connection name.
    pub(super) slots: Vec<Option<Connection>>,
    /// Whether a reply in this step matched no pattern of a table of outputs.
    pub(super) has_unnamed_reply: bool,
    pub(super) request_time: Instant,
    buffer: Vec<u8>,
    step: StepRecord,
}

impl Connections {
    pub(super) fn new(file: &Arc<SystemFile>, values: Values, query_timeout: Duration, control: &Control) -> Self {
        Connections {
            file: Arc::clone(file),
            control: control.clone(),
            query_timeout,
            values,
            slots: file.connection_names.iter().map(|_| None).collect(),
            has_unnamed_reply: false,
            request_time: Instant::now(),
            buffer: vec![0; CHUNK_BYTES],
            step: StepRecord::default(),
        }
    }

    /// Clears the transcript, and restarts the limits on size and time.
    pub(super) fn begin_step(&mut self) {
        (self.step, self.has_unnamed_reply, self.request_time) = (StepRecord::default(), false, Instant::now());
    }

    pub(super) fn attach(&mut self, index: usize, transport: Box<dyn Transport>) {
        self.request_time = Instant::now();
        self.slots[index] = Some(Connection {
            transport,
            unread: Vec::new(),
            has_empty_datagram: false,
            last_receive_time: self.request_time,
            close_latency: None,
            is_closed: false,
            last_exchange: None,
        });
    }

    /// Waits for `duration` without reading.
    pub(super) fn sleep(&mut self, duration: Duration) -> StepResult<()> {
        let start_time = Instant::now();
        while let Some(remaining) = duration.checked_sub(start_time.elapsed()) {
            self.control.check()?;
            std::thread::sleep(remaining.min(POLL_INTERVAL));
        }
        self.request_time = Instant::now();
        Ok(())
    }

    /// Returns the indices of the connections on which a reply may still come.
    pub(super) fn list_readable(&self) -> Vec<usize> {
        let is_readable = |open: &Connection| open.close_latency.is_none() || !open.unread.is_empty();
        (0..self.slots.len()).filter(|&index| self.slots[index].as_ref().is_some_and(is_readable)).collect()
    }

    pub(super) fn get_mut(&mut self, index: usize) -> &mut Connection {
        self.slots[index].as_mut().expect("a connection is opened before it is used")
    }

    pub(super) fn record_transfer(&mut self, index: usize, transfer: Transfer) {
        self.step.transfers.push((index, transfer));
    }

    /// Returns the next reply that is not ignored, if one starts within `timeout`. With no `timeout`, a reply is
    /// required within the query timeout.
    pub(super) fn read_event(
        &mut self,
        index: usize,
        framing: &Framing,
        timeout: Option<Duration>,
    ) -> StepResult<Event> {
        let start_time = Instant::now();
        // A timeout counts only if a read after the deadline finds nothing, however late this thread is scheduled.
        let mut has_timed_out = false;
        loop {
            if let Some(reply) = self.take_reply(index, framing)? {
                return Ok(Event::Reply(reply));
            }
            let connection = self.slots[index].as_ref().expect("a connection is opened before it is read");
            let has_partial_reply = !connection.unread.is_empty();
            if connection.close_latency.is_some() {
                return Ok(Event::Closed);
            }
            if has_timed_out && !has_partial_reply {
                return Ok(Event::TimedOut);
            }
            let is_overdue = self.request_time.elapsed() >= self.query_timeout;
            let is_stalled = connection.last_receive_time.max(start_time).elapsed() >= self.file.long_timeout * 3;
            if has_partial_reply && (is_overdue || is_stalled) {
                let reply = self.values.quote_reply(&connection.unread);
                return Err(StepError::from_hang(ServerError::UnterminatedReply { reply }));
            }
            if is_overdue && timeout.is_none() {
                return Err(StepError::from_hang(ServerError::ReplyTimedOut {
                    seconds: self.query_timeout.as_secs_f64(),
                }));
            }
            let remaining = (timeout.filter(|_| !has_partial_reply))
                .map_or(POLL_INTERVAL, |timeout| timeout.saturating_sub(start_time.elapsed()));
            has_timed_out = !self.receive(index, remaining)? && remaining.is_zero();
        }
    }

    /// Waits for at most `timeout` for the server to close a connection that has no unread bytes. Returns the latency.
    pub(super) fn wait_for_close(&mut self, index: usize, timeout: Duration) -> StepResult<Option<Duration>> {
        let start_time = Instant::now();
        while let Connection { close_latency: None, has_empty_datagram: false, unread, .. } = self.get_mut(index)
            && unread.is_empty()
        {
            let remaining = timeout.saturating_sub(start_time.elapsed());
            if !self.receive(index, remaining)? && remaining.is_zero() {
                break;
            }
        }
        let connection = self.get_mut(index);
        Ok(connection.close_latency.filter(|_| connection.unread.is_empty()))
    }

    /// Makes one read of at most `timeout`. Returns false if nothing arrived.
    fn receive(&mut self, index: usize, timeout: Duration) -> StepResult<bool> {
        self.control.check()?;
        let connection = self.slots[index].as_mut().expect("a connection is opened before it is read");
        match connection.transport.receive(&mut self.buffer, timeout.min(POLL_INTERVAL)) {
            Received::Bytes(count) => {
                connection.unread.extend(&self.buffer[..count]);
                (connection.has_empty_datagram, connection.last_receive_time) = (count == 0, Instant::now());
                self.step.byte_count += count;
            }
            Received::TimedOut => return Ok(false),
            Received::Closed => connection.close_latency = Some(connection.last_receive_time.elapsed()),
            Received::Rejected(cause) => {
                return Err(
                    Error::teacher("connecting", ServerError::ClientRejected { cause: cause.to_string() }).into()
                );
            }
        }
        if self.step.byte_count > limits::MAX_REPLY_BYTES {
            Err(StepError::from_hang(ServerError::TooManyBytes))
        } else {
            Ok(true)
        }
    }

    fn take_reply(&mut self, index: usize, framing: &Framing) -> StepResult<Option<Reply>> {
        loop {
            let Connection { unread, close_latency, has_empty_datagram, .. } = self.get_mut(index);
            // The end of the stream, or an empty datagram, ends a reply in any framing.
            let is_terminated = std::mem::take(has_empty_datagram) || (close_latency.is_some() && !unread.is_empty());
            let Some((length, name)) = framing.find_reply(unread).or(is_terminated.then_some((unread.len(), None)))
            else {
                return Ok(None);
            };
            let bytes: Vec<u8> = unread.drain(..length).collect();
            let text = match &bytes[..] {
                [text @ .., b'\r', b'\n'] | [text @ .., b'\n'] if framing.is_text() => text,
                text => text,
            };
            let captured_spans = self.values.capture(text, 0);
            self.record_transfer(index, Transfer::Received(bytes.clone(), captured_spans.clone()));
            self.step.reply_count += 1;
            if self.step.reply_count > limits::MAX_REPLIES || self.request_time.elapsed() > self.query_timeout * 2 {
                return Err(StepError::from_hang(ServerError::TooManyReplies { count: self.step.reply_count }));
            }
            if !self.file.ignore.as_ref().is_some_and(|pattern| pattern.is_match(text)) {
                return Ok(Some(Reply { text_length: text.len(), bytes, name, captured_spans }));
            }
        }
    }

    /// Returns the output for `reply`: the name of the first matching pattern, the range that its framing marks, or
    /// else its text. `payload` is what was sent.
    pub(super) fn name_output(&mut self, reply: Reply, payload: &Template) -> String {
        if let Some(output) = self.match_output(reply.text()) {
            return output;
        }
        if reply.bytes.is_empty() {
            return EMPTY.to_owned();
        }
        self.has_unnamed_reply |= reply.name.is_none() && !self.file.outputs.is_empty();
        let range = reply.name.unwrap_or(0..reply.text_length);
        self.values.format_output(&reply.bytes, range, reply.captured_spans, payload)
    }

    /// Sets the captures from an HTTP response or from what a command printed, which patterns see after `head`.
    /// Returns the name of the first matching pattern, or else `status`.
    pub(super) fn name_status(&mut self, status: String, head: &[u8], body: &[u8]) -> String {
        let text = [head, body].concat();
        self.values.capture(&text, head.len());
        self.match_output(&text).unwrap_or(status)
    }

    fn match_output(&self, reply: &[u8]) -> Option<String> {
        self.file.outputs.iter().find(|(_, pattern)| pattern.is_match(reply)).map(|(output, _)| output.clone())
    }

    /// Returns the transfers of this step, redacted: `>` marks what was sent, and `<` what was received.
    pub(super) fn format_transcript(&self) -> Vec<String> {
        let format_bytes = |bytes: &[u8], spans: &[Span]| match self.file.framing {
            Framing::Fixed(_) | Framing::LengthPrefixed { .. } => {
                self.values.redact(bytes, spans.into(), format_hex).join(" ")
            }
            _ => self.values.redact(bytes, spans.into(), escape_bytes).concat(),
        };
        let format_line = |(index, transfer): &(usize, Transfer)| {
            let name = if *index == 0 { "" } else { &self.file.connection_names[*index] };
            match transfer {
                Transfer::Sent(bytes, spans) => format!("{name}> {}", format_bytes(bytes, spans)),
                Transfer::Received(bytes, spans) => format!("{name}< {}", format_bytes(bytes, spans)),
                Transfer::Closed => format!("{name}< (closed)"),
            }
        };
        let truncate = |line: String| match line.char_indices().nth(MAX_BODY_CHARACTERS) {
            Some((end, _)) if !self.file.has_connections() => format!("{}…", &line[..end]),
            _ => line,
        };
        self.step.transfers.iter().map(format_line).map(truncate).collect()
    }
}
