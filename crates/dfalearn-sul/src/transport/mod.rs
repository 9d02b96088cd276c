//! Byte transports to a system, with a timeout on every read.

#[cfg(not(feature = "http"))]
mod disabled;
#[cfg(feature = "http")]
mod http;
mod interface;
mod pipe;
mod stream;
#[cfg(feature = "http")]
mod tls;
mod udp;

use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::time::Duration;

#[cfg(not(feature = "http"))]
pub(crate) use disabled::{TlsClient, exchange_http};
pub(crate) use interface::{CHUNK_BYTES, HttpMessage, Received, TlsFiles, Transport};
pub(crate) use pipe::PipeTransport;
pub(crate) use udp::SourcePortMark;
#[cfg(feature = "http")]
pub(crate) use {http::exchange_http, tls::TlsClient};

dfalearn_core::named_enum! {
    /// The protocol by which an address is reached.
    pub enum Scheme as "kind of address" {
        Tcp = "tcp",
        Udp = "udp",
        Unix = "unix",
        Tls = "tls",
        Http = "http",
        Https = "https",
    }
}

impl Scheme {
    pub(crate) fn is_http(self) -> bool {
        matches!(self, Scheme::Http | Scheme::Https)
    }

    pub(crate) fn is_tls(self) -> bool {
        matches!(self, Scheme::Tls | Scheme::Https)
    }

    pub(crate) fn default_port(self) -> Option<u16> {
        self.is_http().then_some(if self.is_tls() { 443 } else { 80 })
    }
}

/// Connects to `endpoint`, with no TLS handshake yet. `timeout` bounds the connection attempt and each later write.
pub(crate) fn connect(scheme: Scheme, endpoint: &str, timeout: Duration) -> io::Result<Box<dyn Transport>> {
    let try_each_address = |connect: &dyn Fn(SocketAddr) -> io::Result<Box<dyn Transport>>| {
        let unresolved = Err(io::ErrorKind::AddrNotAvailable.into());
        endpoint.to_socket_addrs()?.fold(unresolved, |connected, address| connected.or_else(|_| connect(address)))
    };
    match scheme {
        Scheme::Tcp | Scheme::Tls | Scheme::Http | Scheme::Https => {
            try_each_address(&|address| stream::connect_tcp(address, timeout))
        }
        Scheme::Udp => try_each_address(&udp::connect_udp),
        #[cfg(unix)]
        Scheme::Unix => stream::connect_unix(endpoint, timeout),
        #[cfg(not(unix))]
        Scheme::Unix => Err(io::ErrorKind::Unsupported.into()),
    }
}
