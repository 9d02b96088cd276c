//! The cookies of one run (RFC 6265). All requests go to one origin, so `Domain` and `Secure` have no effect.

use std::cmp::Reverse;
use std::time::{Duration, SystemTime};

/// As in browsers, the oldest cookie is dropped beyond this many, and a longer header is ignored.
const MAX_COOKIES: usize = 50;
const MAX_COOKIE_BYTES: usize = 4096;

struct Cookie {
    name: String,
    value: String,
    path: String,
    expiry: Option<SystemTime>,
}

#[derive(Default)]
pub(super) struct CookieJar(Vec<Cookie>);

impl CookieJar {
    /// Stores the cookie of a `Set-Cookie` header in the response to `request_path`, and returns its value.
    pub(super) fn store<'h>(&mut self, header: &'h str, request_path: &str) -> Option<&'h str> {
        let mut pairs =
            header.split(';').map(|pair| pair.split_once('=').map(|(name, value)| (name.trim(), value.trim())));
        let (name, value) = pairs.next()??;
        let attributes = Vec::from_iter(pairs.flatten());
        let get_attribute = |key: &str| Some(attributes.iter().rfind(|(name, _)| name.eq_ignore_ascii_case(key))?.1);
        let directory = request_path.rsplit_once('/').map(|(directory, _)| directory).filter(|path| !path.is_empty());
        let path = get_attribute("path").filter(|path| path.starts_with('/')).or(directory).unwrap_or("/");
        let expiry = match get_attribute("max-age").and_then(|seconds| seconds.parse::<i64>().ok()) {
            Some(..=0) => Some(SystemTime::UNIX_EPOCH),
            Some(seconds) => SystemTime::now().checked_add(Duration::from_secs(seconds.unsigned_abs())),
            None => get_attribute("expires").and_then(|date| {
                httpdate::parse_http_date(date).or_else(|_| httpdate::parse_http_date(&date.replace('-', " "))).ok()
            }),
        };
        if header.len() <= MAX_COOKIE_BYTES {
            self.0.retain(|cookie| cookie.name != name || cookie.path != path);
            self.0.push(Cookie { name: name.to_owned(), value: value.to_owned(), path: path.to_owned(), expiry });
            self.0.drain(..self.0.len().saturating_sub(MAX_COOKIES));
        }
        Some(value)
    }

    /// Returns the value of the `Cookie` header for `request_path`, which is empty if no cookie applies.
    pub(super) fn format_header(&self, request_path: &str) -> String {
        let applies = |Cookie { path, expiry, .. }: &&Cookie| {
            let is_boundary = |rest: &str| rest.is_empty() || rest.starts_with('/') || path.ends_with('/');
            request_path.strip_prefix(path).is_some_and(is_boundary)
                && expiry.is_none_or(|time| time > SystemTime::now())
        };
        let mut cookies = Vec::from_iter(self.0.iter().filter(applies));
        cookies.sort_by_key(|cookie| Reverse(cookie.path.len()));
        Vec::from_iter(cookies.iter().map(|cookie| format!("{}={}", cookie.name, cookie.value))).join("; ")
    }
}
