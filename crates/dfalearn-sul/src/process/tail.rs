//! Keeps the end of what a process prints, for diagnostics.

use std::io::Read;
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

const MAX_BYTES: usize = 2000;
const MAX_LINES: usize = 10;

/// A descendant may keep the pipe open, so the wait for its end is short.
const END_TIMEOUT: Duration = Duration::from_millis(200);

#[derive(Default)]
struct Buffer {
    bytes: Vec<u8>,
    /// The number of bytes that were dropped from the front.
    dropped_count: usize,
}

/// The last [`MAX_BYTES`] bytes of a pipe, which a thread drains.
pub(crate) struct OutputTail {
    buffer: Arc<Mutex<Buffer>>,
    /// Disconnects when the pipe ends.
    end_signal: Receiver<()>,
}

impl OutputTail {
    pub(crate) fn new(mut pipe: impl Read + Send + 'static) -> Self {
        let (buffer, (end_sender, end_signal)) = (Arc::<Mutex<Buffer>>::default(), mpsc::channel());
        let shared_buffer = Arc::clone(&buffer);
        std::thread::spawn(move || {
            let (_end_sender, mut chunk) = (end_sender, [0; 4096]);
            while let Ok(count @ 1..) = pipe.read(&mut chunk) {
                let mut buffer = shared_buffer.lock().unwrap_or_else(PoisonError::into_inner);
                buffer.bytes.extend(&chunk[..count]);
                let excess = buffer.bytes.len().saturating_sub(MAX_BYTES);
                buffer.bytes.drain(..excess);
                buffer.dropped_count += excess;
            }
        });
        OutputTail { buffer, end_signal }
    }

    fn lock_buffer(&self) -> MutexGuard<'_, Buffer> {
        self.buffer.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// The number of bytes that the process has printed.
    pub(crate) fn position(&self) -> usize {
        let buffer = self.lock_buffer();
        buffer.dropped_count + buffer.bytes.len()
    }

    /// Returns what is kept of the output from `position` on. A truncated first word is omitted, since part of a
    /// secret could not be redacted.
    pub(crate) fn read_from(&self, position: usize) -> Vec<u8> {
        let Buffer { bytes, dropped_count } = &*self.lock_buffer();
        let first_break = || bytes.iter().position(|&byte| byte == b'\n').or(memchr::memchr(b' ', bytes));
        let start = position.checked_sub(*dropped_count).or_else(first_break);
        bytes[start.unwrap_or(bytes.len())..].to_vec()
    }

    /// Waits briefly for the pipe to end, and returns what is kept of the output.
    pub(crate) fn read_to_end(&self) -> Vec<u8> {
        let _ = self.end_signal.recv_timeout(END_TIMEOUT);
        self.read_from(0)
    }
}

/// Returns the last lines of `output` that are not blank, with control characters replaced.
pub(crate) fn format_last_lines(output: &[u8]) -> Vec<String> {
    let text = String::from_utf8_lossy(output).replace(|c: char| c.is_control() && c != '\n', " ");
    let mut lines: Vec<_> = text.lines().map(str::trim_end).filter(|line| !line.is_empty()).map(String::from).collect();
    lines.split_off(lines.len().saturating_sub(MAX_LINES))
}
