//! The standard input and output of a child process, or its terminal.

use std::fs::File;
use std::io::{self, Read, Write};
use std::process::Child;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::time::Duration;

use super::interface::{CHUNK_BYTES, Received, Transport};

/// Pipes have no timeouts, so a thread serves each. Both threads end when the process does.
pub(crate) struct PipeTransport {
    outgoing: Option<Sender<Vec<u8>>>,
    incoming: Receiver<Vec<u8>>,
    is_terminal: bool,
}

impl PipeTransport {
    /// Takes the standard input and output of `child`, which must be piped.
    pub(crate) fn of_child(child: &mut Child) -> Self {
        let (stdin, stdout) = child.stdin.take().zip(child.stdout.take()).expect("both streams are piped");
        Self::new(Box::new(stdin), Box::new(stdout), false)
    }

    pub(crate) fn of_terminal(master: &Arc<File>) -> Self {
        Self::new(Box::new(master.clone()), Box::new(master.clone()), true)
    }

    /// If `is_terminal`, the process does not notice when `stdin` is dropped.
    fn new(mut stdin: Box<dyn Write + Send>, mut stdout: Box<dyn Read + Send>, is_terminal: bool) -> Self {
        let (outgoing, write_queue) = mpsc::channel::<Vec<u8>>();
        std::thread::spawn(move || write_queue.iter().try_for_each(|bytes| stdin.write_all(&bytes)));
        // The channel is bounded, so that a program that prints without end cannot exhaust the memory.
        let (read_queue, incoming) = mpsc::sync_channel(1);
        std::thread::spawn(move || {
            let mut buffer = vec![0; CHUNK_BYTES];
            while let Ok(count @ 1..) = stdout.read(&mut buffer)
                && read_queue.send(buffer[..count].to_vec()).is_ok()
            {}
        });
        PipeTransport { outgoing: Some(outgoing), incoming, is_terminal }
    }
}

impl Transport for PipeTransport {
    fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        let _ = self.outgoing.as_ref().map(|outgoing| outgoing.send(bytes.to_vec()));
        Ok(())
    }

    fn receive(&mut self, buffer: &mut [u8], timeout: Duration) -> Received {
        match self.incoming.recv_timeout(timeout) {
            Ok(bytes) => bytes.as_slice().read(buffer).into(),
            Err(RecvTimeoutError::Timeout) => Received::TimedOut,
            Err(RecvTimeoutError::Disconnected) => Received::Closed,
        }
    }

    fn close_input(&mut self) -> bool {
        self.outgoing.take().is_some() && !self.is_terminal
    }
}
