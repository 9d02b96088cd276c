//! The crate's integration tests, in one binary so that they link once.

mod common;
mod config;
#[cfg(unix)]
mod exchange;
#[cfg(feature = "http")]
mod http;
#[cfg(feature = "http")]
mod openapi;
mod options;
mod promise;
#[cfg(unix)]
mod protocol;
#[cfg(unix)]
mod redaction;
mod reset;
#[cfg(all(unix, feature = "http"))]
mod tls;
mod transport;
mod trial;
