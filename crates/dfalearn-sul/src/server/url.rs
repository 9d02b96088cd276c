//! Escapes values for the parts of an HTTP request, and resolves the URLs that a server returns.

use crate::config::template::Template;

/// Percent-encodes each of `bytes` that is not `is_allowed`.
fn encode_percent(bytes: &[u8], is_allowed: fn(u8) -> bool) -> Vec<u8> {
    bytes.iter().flat_map(|&byte| if is_allowed(byte) { vec![byte] } else { format!("%{byte:02X}").into() }).collect()
}

/// Escapes `value` so that it stays within one segment of a path, or one field of a query or a form.
pub(super) fn escape_component(value: &[u8]) -> Vec<u8> {
    match value {
        b"." | b".." => encode_percent(value, |_| false),
        _ => encode_percent(value, |byte| byte.is_ascii_alphanumeric() || b"-._~".contains(&byte)),
    }
}

/// Escapes only the bytes that a path and its query cannot have.
pub(super) fn escape_target(target: &[u8]) -> String {
    let escaped = encode_percent(target, |byte| byte.is_ascii_graphic() && !br##""#<>\^`{|}"##.contains(&byte));
    String::from_utf8_lossy(&escaped).into_owned()
}

/// Escapes the control characters in `value`, which could end a header.
pub(super) fn escape_header(value: &[u8]) -> Vec<u8> {
    encode_percent(value, |byte| !byte.is_ascii_control())
}

/// Returns the function that escapes a value within a body of `content_type`.
pub(super) fn select_body_escape(content_type: &str) -> fn(&[u8]) -> Vec<u8> {
    if content_type.contains("json") {
        |value| {
            let quoted = serde_json::Value::from(String::from_utf8_lossy(value)).to_string();
            quoted[1..quoted.len() - 1].into()
        }
    } else if content_type.contains("xml") {
        |value| {
            let escape = |&byte: &u8| if b"&<>\"'".contains(&byte) { format!("&#{byte};").into() } else { vec![byte] };
            value.iter().flat_map(escape).collect()
        }
    } else if content_type.contains("x-www-form-urlencoded") {
        escape_component
    } else {
        <[u8]>::to_vec
    }
}

/// Encodes the `fields` of a query or a form.
pub(super) fn encode_fields(fields: &[(String, Template)], values: &[Vec<u8>]) -> Vec<u8> {
    let encode = |(name, value): &(String, Template)| {
        [escape_component(name.as_bytes()), escape_component(&value.render(values))].join(&b'=')
    };
    Vec::from_iter(fields.iter().map(encode)).join(&b'&')
}

/// Returns the path of `target`, without its query.
pub(super) fn get_path(target: &str) -> &str {
    target.split_once('?').map_or(target, |(path, _)| path)
}

/// The scheme, host and port of the file's address.
pub(super) struct Origin {
    pub(super) scheme: &'static str,
    /// `HOST:PORT`.
    pub(super) endpoint: String,
    pub(super) default_port: u16,
}

impl Origin {
    /// The value of the `Host` header.
    pub(super) fn host(&self) -> &str {
        self.endpoint.strip_suffix(&format!(":{}", self.default_port)).unwrap_or(&self.endpoint)
    }

    /// Returns the path and query that `url` denotes relative to `base_target`, or `None` if it has another origin.
    pub(super) fn resolve_url(&self, url: &[u8], base_target: &str) -> Option<String> {
        let url = escape_target(url.split(|&byte| byte == b'#').next()?);
        let reference = match url.split_once(':').filter(|(scheme, _)| !scheme.contains(['/', '?'])) {
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case(self.scheme) => rest,
            Some(_) => return None,
            None => &url,
        };
        let (path, query) = reference.split_at(get_path(reference).len());
        let path = match path.strip_prefix("//").map(|rest| rest.split_once('/').unwrap_or((rest, ""))) {
            Some((host, path)) => {
                let is_same = [&self.endpoint, self.host()].iter().any(|own| own.eq_ignore_ascii_case(host));
                is_same.then(|| format!("/{path}"))?
            }
            None if path.starts_with('/') => path.to_owned(),
            None if path.is_empty() => get_path(base_target).to_owned(),
            None => format!("{}/{path}", get_path(base_target).rsplit_once('/')?.0),
        };
        let mut segments = Vec::new();
        for segment in path.split('/').skip(1).filter(|&segment| segment != ".") {
            if segment == ".." { _ = segments.pop() } else { segments.push(segment) }
        }
        segments.extend((path.ends_with("/.") || path.ends_with("/..")).then_some(""));
        Some(format!("/{}{query}", segments.join("/")))
    }
}
