//! Exchanges lines with a running program, with a timeout on each.

use std::process::Stdio;
use std::time::{Duration, Instant};

use dfalearn_core::{Control, Error, Result, Stop, limits};

use super::error::ProtocolError;
use crate::failure::Failure;
use crate::process::{ChildProcess, POLL_INTERVAL, Program};
use crate::transport::{CHUNK_BYTES, PipeTransport, Received, Transport};

/// How long a program may take to exit once its input or output is closed.
const EXIT_TIMEOUT: Duration = Duration::from_secs(1);

/// A line, or the failure that prevented one.
pub(super) type Reply = std::result::Result<Vec<u8>, Failure>;

pub(super) struct LineChannel {
    pipes: PipeTransport,
    process: ChildProcess,
    pub(super) program: Program,
    command: String,
    timeout: Duration,
    control: Control,
    buffer: Vec<u8>,
    unread: Vec<u8>,
    /// The number of lines received, of which the first is the greeting.
    line_count: u64,
    is_awaiting_reply: bool,
}

impl LineChannel {
    pub(super) fn start(command: &str, timeout: Duration, control: &Control) -> Result<Self> {
        let program = Program::parse(command)?;
        let mut process = program.spawn(None, Stdio::piped(), Stdio::inherit())?;
        Ok(LineChannel {
            pipes: PipeTransport::of_child(&mut process.child),
            process,
            program,
            command: command.to_owned(),
            timeout,
            control: control.clone(),
            buffer: vec![0; CHUNK_BYTES],
            unread: Vec::new(),
            line_count: 0,
            is_awaiting_reply: false,
        })
    }

    /// Closes the program's input, lets it exit unless it is stuck, and kills its process group.
    fn stop(&mut self) {
        if self.pipes.close_input() && !self.is_awaiting_reply {
            let _ = self.process.wait_for_exit(EXIT_TIMEOUT, &self.control);
        }
        self.program.kill_group();
    }

    pub(super) fn restart(&mut self) -> Result<()> {
        // The old process ends first, since it may hold a port or a lock.
        self.stop();
        let line_count = self.line_count;
        *self = Self::start(&self.command, self.timeout, &self.control)?;
        self.line_count = line_count;
        Ok(())
    }

    /// Returns true if the program has answered any query.
    pub(super) fn has_answered(&self) -> bool {
        self.line_count > 1
    }

    pub(super) fn send_line(&mut self, mut line: Vec<u8>) {
        line.push(b'\n');
        // A program that has closed its input is reported when no reply comes.
        let _ = self.pipes.send(&line);
    }

    /// Returns the next line that is not blank. The outer error is a stop that the caller requested.
    pub(super) fn receive_line(&mut self) -> Result<Reply> {
        let (start_time, mut exit_time, mut scanned_length) = (Instant::now(), None::<Instant>, 0);
        self.is_awaiting_reply = true;
        loop {
            let line_end = memchr::memchr(b'\n', &self.unread[scanned_length..]).map(|offset| scanned_length + offset);
            if line_end.unwrap_or(self.unread.len()) >= limits::MAX_LINE_BYTES {
                return Ok(Err(Failure::Crashed(ProtocolError::LineTooLong.into())));
            }
            scanned_length = if line_end.is_some() { 0 } else { self.unread.len() };
            if let Some(line_end) = line_end {
                let line: Vec<u8> = self.unread.drain(..=line_end).collect();
                if !line.trim_ascii().is_empty() {
                    (self.line_count, self.is_awaiting_reply) = (self.line_count + 1, false);
                    return Ok(Ok(line));
                }
            } else {
                match self.pipes.receive(&mut self.buffer, POLL_INTERVAL) {
                    Received::Bytes(count) => self.unread.extend(&self.buffer[..count]),
                    Received::Closed if !self.unread.is_empty() => self.unread.push(b'\n'),
                    // A descendant may hold the pipe open after the program itself has failed.
                    Received::TimedOut if exit_time.is_none_or(|time| time.elapsed() < EXIT_TIMEOUT) => {
                        let status = self.process.wait_for_exit(Duration::ZERO, &self.control)?;
                        exit_time = exit_time.or(status.filter(|status| !status.success()).map(|_| Instant::now()));
                    }
                    _ => {
                        let status = self.process.wait_for_exit(EXIT_TIMEOUT, &self.control)?;
                        let cause =
                            status.map_or(ProtocolError::ClosedOutput, |status| ProtocolError::Exited { status });
                        return Ok(Err(Failure::Crashed(cause.into())));
                    }
                }
                if self.unread[scanned_length..].contains(&b'\n') {
                    continue;
                }
            }
            let cause = match self.control.stopped() {
                Some(Stop::TimeLimit) if !self.has_answered() => ProtocolError::NoAnswerInTimeLimit,
                Some(stop) => return Err(Error::Stopped(stop)),
                None if start_time.elapsed() < self.timeout => continue,
                None => ProtocolError::TimedOut { seconds: self.timeout.as_secs_f64() },
            };
            return Ok(Err(Failure::Hung(cause.into())));
        }
    }
}

impl Drop for LineChannel {
    fn drop(&mut self) {
        self.stop();
    }
}
