//! UDP, where a connection is a source port.
//!
//! A server may keep state for each source port, and nothing tells it that a connection has ended. The operating
//! system reuses ports at random, so they are allocated here, from a cycle through nearly all of them.

use std::hash::{BuildHasher, RandomState};
use std::io::{self, ErrorKind};
use std::net::{IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, UdpSocket};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use socket2::{Domain, SockRef, Socket, Type};

use super::interface::{Received, Transport, set_read_timeout};

const FIRST_PORT: u64 = 1024;
/// A prime, so that every stride visits every port.
const PORT_COUNT: u64 = 64_499;
/// More ports than one run allocates.
const PORT_RESERVE: u64 = 4000;

/// The longest blocking read from one of the two sockets.
const READ_SLICE: Duration = Duration::from_millis(1);

static ALLOCATION_COUNT: AtomicU64 = AtomicU64::new(0);

fn allocate_port() -> u16 {
    // Random, so that two processes that learn one server do not use the same sequence.
    static SEED: LazyLock<u64> = LazyLock::new(|| RandomState::new().hash_one(()));
    let (offset, stride) = (*SEED >> 32, 1 + *SEED % (PORT_COUNT - 1));
    let position = ALLOCATION_COUNT.fetch_add(1, Ordering::Relaxed) % PORT_COUNT;
    (FIRST_PORT + (offset + position * stride) % PORT_COUNT) as u16
}

/// A position in the cycle of source ports.
pub(crate) struct SourcePortMark(u64);

impl SourcePortMark {
    pub(crate) fn now() -> Self {
        SourcePortMark(ALLOCATION_COUNT.load(Ordering::Relaxed))
    }

    /// Returns true if the next run might reuse a port that was allocated after this mark.
    pub(crate) fn is_exhausted(&self) -> bool {
        Self::now().0 - self.0 + PORT_RESERVE >= PORT_COUNT
    }
}

/// Two sockets on one source port. Only a connected socket reports a refused datagram, and only an unconnected one
/// receives replies from another port of the server, as in TFTP.
struct UdpTransport {
    connected: UdpSocket,
    unconnected: UdpSocket,
    server_ip: IpAddr,
}

pub(super) fn connect_udp(address: SocketAddr) -> io::Result<Box<dyn Transport>> {
    let local_ip = match address.ip() {
        ip if ip.is_loopback() => ip,
        IpAddr::V4(_) => Ipv4Addr::UNSPECIFIED.into(),
        IpAddr::V6(_) => Ipv6Addr::UNSPECIFIED.into(),
    };
    // Reuse is enabled only after this bind, so that it fails on a port that another program has.
    let unconnected = (0..PORT_RESERVE)
        .map(|_| allocate_port())
        .filter(|&port| port != address.port())
        .map(|port| UdpSocket::bind((local_ip, port)))
        .find(|bound| !bound.as_ref().is_err_and(|error| is_port_unavailable(error.kind())))
        .unwrap_or_else(|| Err(ErrorKind::AddrInUse.into()))?;
    let connected = Socket::new(Domain::for_address(address), Type::DGRAM, None)?;
    for socket in [&*SockRef::from(&unconnected), &connected] {
        socket.set_reuse_address(true)?;
        #[cfg(target_vendor = "apple")]
        socket.set_reuse_port(true)?;
    }
    connected.bind(&unconnected.local_addr()?.into())?;
    connected.connect(&address.into())?;
    unconnected.set_nonblocking(true)?;
    let server_ip = connected.peer_addr()?.as_socket().unwrap_or(address).ip();
    Ok(Box::new(UdpTransport { connected: connected.into(), unconnected, server_ip }))
}

fn is_port_unavailable(kind: ErrorKind) -> bool {
    matches!(kind, ErrorKind::AddrInUse | ErrorKind::PermissionDenied)
}

impl Transport for UdpTransport {
    fn send(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.connected.send(bytes)?;
        // On loopback, a datagram to a closed port is refused immediately.
        self.connected.take_error()?.map_or(Ok(()), Err)
    }

    fn receive(&mut self, buffer: &mut [u8], timeout: Duration) -> Received {
        set_read_timeout(&SockRef::from(&self.connected), timeout.min(READ_SLICE));
        match self.connected.recv(buffer).into() {
            Received::TimedOut => match self.unconnected.recv_from(buffer) {
                Ok((count, sender)) if sender.ip() == self.server_ip => Received::Bytes(count),
                _ => Received::TimedOut,
            },
            received => received,
        }
    }

    fn close_input(&mut self) -> bool {
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_source_port_repeats_before_the_mark_is_exhausted() {
        let (mark, mut ports) = (SourcePortMark::now(), std::collections::HashSet::new());
        while !mark.is_exhausted() {
            assert!(ports.insert(allocate_port()));
        }
        assert!(ports.len() > 60_000 && (2..PORT_COUNT).all(|divisor| !PORT_COUNT.is_multiple_of(divisor)));
    }
}
