//! TCP and Unix stream sockets.

use std::io::{self, Read, Write};
use std::net::{Shutdown, SocketAddr, TcpStream};
use std::time::Duration;

use socket2::Socket;

use super::interface::{Received, Transport, set_read_timeout};

struct StreamTransport(Socket);

pub(super) fn connect_tcp(address: SocketAddr, timeout: Duration) -> io::Result<Box<dyn Transport>> {
    let stream = TcpStream::connect_timeout(&address, timeout)?;
    // A socket connects to itself if it is assigned the port on which the server does not listen yet.
    if stream.local_addr()? == address {
        return Err(io::ErrorKind::ConnectionRefused.into());
    }
    stream.set_nodelay(true)?;
    stream.set_write_timeout(Some(timeout))?;
    Ok(Box::new(StreamTransport(stream.into())))
}

#[cfg(unix)]
pub(super) fn connect_unix(path: &str, timeout: Duration) -> io::Result<Box<dyn Transport>> {
    let stream = std::os::unix::net::UnixStream::connect(path)?;
    stream.set_write_timeout(Some(timeout))?;
    Ok(Box::new(StreamTransport(stream.into())))
}

impl Transport for StreamTransport {
    fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        let _ = self.0.set_nonblocking(false).and_then(|()| self.0.write_all(bytes));
        Ok(())
    }

    fn receive(&mut self, buffer: &mut [u8], timeout: Duration) -> Received {
        // A server that writes twice would otherwise wait 40 ms for the delayed acknowledgement of the first part.
        #[cfg(target_os = "linux")]
        let _ = self.0.set_tcp_quickack(true);
        set_read_timeout(&self.0, timeout);
        match self.0.read(buffer) {
            Ok(0) => Received::Closed,
            result => result.into(),
        }
    }

    fn close_input(&mut self) -> bool {
        self.0.shutdown(Shutdown::Write).is_ok()
    }
}
