//! Executes an HTTP request of a system file: its headers, body, cookies and redirects.
//!
//! Each request has its own connection. A server may close an idle one at any time, and a request that fails for that
//! reason cannot be told from one that the server has acted on.

use std::io::ErrorKind;
use std::sync::Arc;

use base64::prelude::{BASE64_STANDARD, Engine};
use dfalearn_core::Error;

use super::connections::{CLOSED, Transfer};
use super::error::{ServerError, StepError, StepResult};
use super::session::Session;
use super::url::{Origin, encode_fields, escape_component, escape_header, escape_target, get_path, select_body_escape};
use crate::config::{Body, HttpRequest};
use crate::redaction::Span;
use crate::transport::{HttpMessage, exchange_http};

/// The headers that transcripts omit.
const ROUTINE_HEADERS: [&str; 5] = ["host", "connection", "content-length", "date", "server"];

impl Session {
    /// Sends `request`, follows the redirects that it allows, and returns the output.
    pub(super) fn send_http(&mut self, request: &HttpRequest) -> StepResult<String> {
        let file = Arc::clone(&self.file);
        let (address, values) = (file.address.as_ref().expect("HTTP has an address"), &self.connections.values);
        let (endpoint, default_port) = (address.render_endpoint(&values.current), address.scheme.default_port());
        let origin = Origin { scheme: address.scheme.name(), endpoint, default_port: default_port.unwrap_or_default() };
        let base_path = escape_target(&address.base_path.render(&values.current));
        let mut target = match request.target.as_placeholder() {
            None => base_path + &escape_target(&request.target.render_escaped(&values.current, escape_component)),
            Some(index) => origin.resolve_url(&values.current[index], &(base_path + "/")).ok_or_else(|| {
                Error::teacher("a request", ServerError::ForeignUrl { name: file.placeholders[index].clone() })
            })?,
        };
        if !request.query.is_empty() {
            let separator = if target.contains('?') { '&' } else { '?' };
            target = format!("{target}{separator}{}", escape_target(&encode_fields(&request.query, &values.current)));
        }
        let (mut method, mut message) = (&*request.method, self.render_message(request, &origin));
        let mut remaining_redirects = request.settings.max_redirects;
        loop {
            let Some((status, response)) = self.send_once(method, &target, message.clone())? else {
                return Ok(CLOSED.to_owned());
            };
            let output = self.name_response(status, &response);
            let is_redirect = matches!(status, 301..=303 | 307 | 308) && remaining_redirects > 0;
            let location = response.get_header("location").filter(|_| is_redirect);
            let Some(next_target) = location.and_then(|url| origin.resolve_url(url, &target)) else {
                return Ok(output);
            };
            if (status == 303 && method != "HEAD") || (status < 303 && method == "POST") {
                message.headers.retain(|(name, _)| name != "content-type");
                (method, message.body) = ("GET", Vec::new());
            }
            (target, remaining_redirects) = (next_target, remaining_redirects - 1);
        }
    }

    fn render_message(&self, request: &HttpRequest, origin: &Origin) -> HttpMessage {
        let (values, mut message) = (&self.connections.values, HttpMessage::default());
        for (name, value) in &request.settings.headers {
            message.headers.push((name.clone(), value.render_escaped(&values.current, escape_header)));
        }
        let credentials = request.settings.basic_auth.render(&values.current);
        if !credentials.is_empty() {
            values.add_secret(&credentials);
            message.set_default_header("authorization", format!("Basic {}", BASE64_STANDARD.encode(credentials)));
        }
        message.set_default_header("host", escape_header(origin.host().as_bytes()));
        message.set_default_header("connection", "close");
        let (content_type, body) = match &request.body {
            None => return message,
            Some(Body::Json(json)) => {
                ("application/json", json.render(&values.current, &values.is_json).to_string().into())
            }
            Some(Body::Form(fields)) => ("application/x-www-form-urlencoded", encode_fields(fields, &values.current)),
            Some(Body::Text(text)) => {
                let content_type = String::from_utf8_lossy(message.get_header("content-type").unwrap_or_default());
                let escape = select_body_escape(&content_type.to_lowercase());
                ("text/plain; charset=utf-8", text.render_escaped(&values.current, escape))
            }
        };
        message.set_default_header("content-type", content_type);
        HttpMessage { body, ..message }
    }

    /// Makes one exchange, with cookies. Returns `None` if the server closes the connection without a whole response.
    fn send_once(
        &mut self,
        method: &str,
        target: &str,
        mut message: HttpMessage,
    ) -> StepResult<Option<(u16, HttpMessage)>> {
        let cookies = self.cookies.format_header(get_path(target));
        if !cookies.is_empty() {
            message.set_default_header("cookie", cookies);
        }
        let stream = self.connect()?;
        self.record_message(Transfer::Sent, format!("{method} {target}"), &message);
        let (timeout, control) = (self.connections.query_timeout, &self.connections.control);
        let error = match exchange_http(stream, (method, target), &message, timeout, control) {
            Err(error) => error,
            Ok((status, response)) => {
                for (_, header) in response.headers.iter().filter(|(name, _)| name == "set-cookie") {
                    let header = String::from_utf8_lossy(header);
                    let value = self.cookies.store(&header, get_path(target)).unwrap_or_default();
                    self.connections.values.add_secret(value.as_bytes());
                }
                self.record_message(Transfer::Received, status.to_string(), &response);
                return Ok(Some((status, response)));
            }
        };
        control.check()?;
        let cause = self.connections.values.redact_text(error.to_string().as_bytes());
        match error.kind() {
            ErrorKind::UnexpectedEof => {
                self.connections.record_transfer(0, Transfer::Closed);
                self.has_just_closed = true;
                Ok(None)
            }
            ErrorKind::TimedOut => {
                Err(StepError::from_hang(ServerError::ReplyTimedOut { seconds: timeout.as_secs_f64() }))
            }
            ErrorKind::FileTooLarge => Err(StepError::from_hang(ServerError::TooManyBytes)),
            ErrorKind::PermissionDenied => {
                Err(Error::teacher("connecting", ServerError::ClientRejected { cause }).into())
            }
            _ => Err(Error::teacher("a request", ServerError::HttpFailed { cause }).into()),
        }
    }

    /// Sets the captures from `response`, and returns its output.
    fn name_response(&mut self, status: u16, response: &HttpMessage) -> String {
        let lines =
            [vec![status.to_string().into()], Vec::from_iter(response.headers.iter().map(format_header))].concat();
        self.connections.name_status(status.to_string(), &[&lines.join(&b'\n')[..], b"\n\n"].concat(), &response.body)
    }

    fn record_message(
        &mut self,
        to_transfer: fn(Vec<u8>, Vec<Span>) -> Transfer,
        first_line: String,
        message: &HttpMessage,
    ) {
        let headers = message.headers.iter().filter(|(name, _)| !ROUTINE_HEADERS.contains(&name.as_str()));
        let lines = [first_line.into()].into_iter().chain(headers.map(format_header)).chain([message.body.clone()]);
        for line in lines.filter(|line| !line.is_empty()) {
            self.connections.record_transfer(0, to_transfer(line, Vec::new()));
        }
    }
}

fn format_header((name, value): &(String, Vec<u8>)) -> Vec<u8> {
    [name.as_bytes(), b": ", value].concat()
}
