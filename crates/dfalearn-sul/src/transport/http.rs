//! One HTTP/1.1 exchange on a connection that is already open.
//!
//! `ureq` writes the request and parses the response. It can neither resolve a name nor open a connection, so no proxy,
//! redirect or header takes a request to another address.

use std::io::{self, ErrorKind};
use std::sync::{Mutex, PoisonError};
use std::time::{Duration, Instant};

use dfalearn_core::{Control, limits};
use ureq::config::Config;
use ureq::unversioned::resolver::{ResolvedSocketAddrs, Resolver};
use ureq::unversioned::transport::{Buffers, ConnectionDetails, Connector, LazyBuffers, NextTimeout};
use ureq::{Agent, http};

use super::interface::{CHUNK_BYTES, HttpMessage, Received, Transport};
use crate::process::POLL_INTERVAL;

/// Sends `message` on `stream`, and returns the status code, the headers and the body of the response.
///
/// The error's kind is `TimedOut` after `timeout`, `FileTooLarge` past the limit on replies, `UnexpectedEof` if the
/// server closed the connection early, and `PermissionDenied` if it rejected the client's certificate.
pub(crate) fn exchange_http(
    stream: Box<dyn Transport>,
    (method, target): (&str, &str),
    message: &HttpMessage,
    timeout: Duration,
    control: &Control,
) -> io::Result<(u16, HttpMessage)> {
    let buffers = LazyBuffers::new(2 * CHUNK_BYTES, 2 * CHUNK_BYTES);
    let (stream, start_time, control) = (Mutex::new(stream), Instant::now(), control.clone());
    let adapter = StreamAdapter { stream, buffers, start_time, timeout, control, received_count: 0 };
    let config = (Config::builder().proxy(None).max_redirects(0).http_status_as_error(false))
        .allow_non_standard_methods(true)
        .user_agent(concat!("dfalearn/", env!("CARGO_PKG_VERSION")))
        .build();
    let agent = Agent::with_parts(config, SingleConnector(Mutex::new(Some(adapter))), NoResolver);
    let builder = http::Request::builder().method(method).uri(format!("http://localhost{target}"));
    let builder = message.headers.iter().fold(builder, |builder, (name, value)| builder.header(name, &value[..]));
    let response = match message.body.is_empty() && !["POST", "PUT", "PATCH"].contains(&method) {
        true => agent.run(builder.body(()).map_err(io::Error::other)?),
        false => agent.run(builder.body(&message.body[..]).map_err(io::Error::other)?),
    };
    let (head, mut body) = response.map_err(ureq::Error::into_io)?.into_parts();
    let headers = head.headers.iter().map(|(name, value)| (name.to_string(), value.as_bytes().to_vec())).collect();
    Ok((head.status.as_u16(), HttpMessage { headers, body: body.read_to_vec().map_err(ureq::Error::into_io)? }))
}

#[derive(Debug)]
struct NoResolver;

impl Resolver for NoResolver {
    fn resolve(&self, _: &http::Uri, _: &Config, _: NextTimeout) -> Result<ResolvedSocketAddrs, ureq::Error> {
        Ok(self.empty())
    }
}

/// Hands over one connection, whatever the URL.
#[derive(Debug)]
struct SingleConnector(Mutex<Option<StreamAdapter>>);

impl Connector for SingleConnector {
    type Out = StreamAdapter;

    fn connect(&self, _: &ConnectionDetails<'_>, _: Option<()>) -> Result<Option<StreamAdapter>, ureq::Error> {
        Ok(self.0.lock().unwrap_or_else(PoisonError::into_inner).take())
    }
}

struct StreamAdapter {
    /// The mutex only makes the adapter `Sync`.
    stream: Mutex<Box<dyn Transport>>,
    buffers: LazyBuffers,
    start_time: Instant,
    timeout: Duration,
    control: Control,
    received_count: usize,
}

impl std::fmt::Debug for StreamAdapter {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("StreamAdapter").finish_non_exhaustive()
    }
}

impl ureq::unversioned::transport::Transport for StreamAdapter {
    fn buffers(&mut self) -> &mut dyn Buffers {
        &mut self.buffers
    }

    fn transmit_output(&mut self, amount: usize, _: NextTimeout) -> Result<(), ureq::Error> {
        Ok(self.stream.get_mut().unwrap_or_else(PoisonError::into_inner).send(&self.buffers.output()[..amount])?)
    }

    fn await_input(&mut self, _: NextTimeout) -> Result<bool, ureq::Error> {
        let stream = self.stream.get_mut().unwrap_or_else(PoisonError::into_inner);
        while self.control.stopped().is_none() && self.start_time.elapsed() < self.timeout {
            match stream.receive(self.buffers.input_append_buf(), POLL_INTERVAL) {
                Received::Bytes(count) if self.received_count + count > limits::MAX_REPLY_BYTES => {
                    return Err(ureq::Error::Io(ErrorKind::FileTooLarge.into()));
                }
                Received::Bytes(count) => {
                    self.received_count += count;
                    self.buffers.input_appended(count);
                    return Ok(true);
                }
                Received::TimedOut => {}
                Received::Closed => return Ok(false),
                Received::Rejected(error) => return Err(ureq::Error::Io(error)),
            }
        }
        Err(ureq::Error::Io(ErrorKind::TimedOut.into()))
    }

    fn is_open(&mut self) -> bool {
        false
    }
}
