//! Replaces TLS and HTTP in a build without the feature `http`. The parser refuses a file that needs them.

use std::io::{self, ErrorKind};
use std::time::Duration;

use dfalearn_core::Control;

use super::interface::{HttpMessage, TlsFiles, Transport};

pub(crate) enum TlsClient {}

impl TlsClient {
    pub(crate) fn new(_: &TlsFiles) -> io::Result<Self> {
        Err(ErrorKind::Unsupported.into())
    }

    pub(crate) fn start_tls(
        &self,
        _: Box<dyn Transport>,
        _: &str,
        _: Duration,
        _: &Control,
    ) -> io::Result<Box<dyn Transport>> {
        match *self {}
    }
}

pub(crate) fn exchange_http(
    _: Box<dyn Transport>,
    _: (&str, &str),
    _: &HttpMessage,
    _: Duration,
    _: &Control,
) -> io::Result<(u16, HttpMessage)> {
    Err(ErrorKind::Unsupported.into())
}
