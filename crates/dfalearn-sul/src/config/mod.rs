//! The system file: how to reach a server, what to send, and how to read its replies.

mod address;
mod capture;
mod entry;
mod error;
mod file;
pub(crate) mod http;
mod length;
mod parser;
mod request;
pub(crate) mod template;

pub(crate) use address::Address;
pub use error::ConfigError;
pub use file::SystemFile;
pub(crate) use file::{Action, Request};
pub(crate) use http::{Body, HttpRequest};
