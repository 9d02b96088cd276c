//! The interface that every transport implements.

use std::io::{self, ErrorKind};
use std::time::Duration;

/// The size of a receive buffer, which holds the largest datagram.
pub(crate) const CHUNK_BYTES: usize = 1 << 16;

/// One connection to a system.
pub(crate) trait Transport: Send {
    /// Sends `bytes`. An error means that they were refused and can be sent again. A closed stream is no error here:
    /// it shows in [`Self::receive`], after its last replies.
    fn send(&mut self, bytes: &[u8]) -> io::Result<()>;

    /// Reads into `buffer`, which has [`CHUNK_BYTES`], what arrives within `timeout`. It may return earlier.
    fn receive(&mut self, buffer: &mut [u8], timeout: Duration) -> Received;

    /// Signals the end of the input. Returns true if the peer can be expected to close its side in response.
    fn close_input(&mut self) -> bool;
}

pub(crate) enum Received {
    /// The number of bytes read, which is 0 only for an empty datagram.
    Bytes(usize),
    TimedOut,
    Closed,
    /// The server has refused the client's certificate.
    #[cfg_attr(not(feature = "http"), expect(dead_code, reason = "only TLS has certificates"))]
    Rejected(io::Error),
}

/// The paths of the PEM files of a TLS client.
#[derive(PartialEq)]
pub(crate) struct TlsFiles {
    pub(crate) trust: Vec<String>,
    /// The certificate chain and the private key.
    pub(crate) identity: Option<(String, String)>,
}

/// An HTTP request or response without its first line. The names of headers are in lower case.
#[derive(Clone, Default)]
pub(crate) struct HttpMessage {
    pub(crate) headers: Vec<(String, Vec<u8>)>,
    pub(crate) body: Vec<u8>,
}

impl HttpMessage {
    pub(crate) fn get_header(&self, name: &str) -> Option<&[u8]> {
        self.headers.iter().find(|(known, _)| known == name).map(|(_, value)| &value[..])
    }

    /// Adds a header unless there is one called `name`.
    pub(crate) fn set_default_header(&mut self, name: &str, value: impl Into<Vec<u8>>) {
        if self.get_header(name).is_none() {
            self.headers.push((name.to_owned(), value.into()));
        }
    }
}

impl From<io::Result<usize>> for Received {
    fn from(result: io::Result<usize>) -> Self {
        match result.map_err(|error| error.kind()) {
            Ok(count) => Received::Bytes(count),
            Err(ErrorKind::WouldBlock | ErrorKind::TimedOut | ErrorKind::Interrupted) => Received::TimedOut,
            Err(_) => Received::Closed,
        }
    }
}

/// Makes reads from `socket` wait for `timeout`, which may be zero.
pub(super) fn set_read_timeout(socket: &socket2::Socket, timeout: Duration) {
    // Some systems refuse options on a closed socket, and the read then reports that. A timeout of 0 µs is infinite.
    let _ = socket.set_nonblocking(timeout.is_zero());
    let _ = socket.set_read_timeout(Some(timeout.max(Duration::from_millis(1))));
}
