//! HTTP requests in a system file. Each value is escaped for the part of the request that it goes into.

use dfalearn_core::Result;
use serde_json::Value;

use super::entry::Entry;
use super::error::ConfigError;
use super::template::Template;

/// The keys that a whole file may have, and that a request may override.
pub(super) const HTTP_SETTINGS: &[&str] = &["headers", "basic_auth", "redirects"];
pub(super) const BODY_KEYS: &[&str] = &["json", "form", "body"];

const MAX_REDIRECTS: usize = 20;

/// Parses text, which is all or part of the value of an entry.
pub(super) type TemplateParser<'p> = &'p mut dyn FnMut(&Entry<'_>, &str) -> Result<Template>;

#[derive(Clone, Debug)]
pub(crate) struct HttpRequest {
    pub(crate) method: String,
    /// The path and query, or a single placeholder that holds a URL.
    pub(crate) target: Template,
    pub(crate) query: Vec<(String, Template)>,
    pub(crate) settings: HttpSettings,
    pub(crate) body: Option<Body>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct HttpSettings {
    /// Each name is in lower case.
    pub(crate) headers: Vec<(String, Template)>,
    /// `USER:PASSWORD`, or empty for none.
    pub(crate) basic_auth: Template,
    pub(crate) max_redirects: usize,
}

#[derive(Clone, Debug)]
pub(crate) enum Body {
    Json(JsonTemplate),
    Form(Vec<(String, Template)>),
    Text(Template),
}

#[derive(Clone, Debug)]
pub(crate) enum JsonTemplate {
    Literal(Value),
    Text(Template),
    Array(Vec<JsonTemplate>),
    Object(Vec<(String, JsonTemplate)>),
}

/// Whether `text` is a token, as a method and the name of a header must be (RFC 9110).
fn is_token(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(&byte))
}

/// Whether a file may set the header `name`. The others frame the exchange.
pub(crate) fn is_settable_header(name: &str) -> bool {
    let reserved = ["content-length", "transfer-encoding", "connection", "expect"];
    is_token(name) && !reserved.iter().any(|reserved| reserved.eq_ignore_ascii_case(name))
}

impl HttpSettings {
    /// Returns these settings with those that `table` has. An empty header removes an inherited one.
    pub(super) fn extend(&self, table: &Entry<'_>, parse: TemplateParser<'_>) -> Result<Self> {
        let mut settings = self.clone();
        for entry in table.list_named_entries("headers", &["start_timeout", "basic_auth", "redirects", "address"])? {
            let (name, text) = (entry.key.to_ascii_lowercase(), entry.parse_scalar_text()?);
            if !is_settable_header(&name) {
                return Err(entry.create_error(ConfigError::InvalidHeader { name: entry.key.to_owned() }));
            } else if text.contains(|c: char| c.is_ascii_control() && c != '\t') {
                return Err(entry.reject_value("one line of text"));
            }
            settings.headers.retain(|(known, _)| *known != name);
            if !text.is_empty() {
                settings.headers.push((name, parse(&entry, &text)?));
            }
        }
        if let Some(entry) = table.get("basic_auth") {
            settings.basic_auth = parse(&entry, entry.parse_text()?)?;
        }
        if let Some(entry) = table.get("redirects") {
            settings.max_redirects = entry.parse_count(0, MAX_REDIRECTS)?;
        }
        Ok(settings)
    }
}

impl HttpRequest {
    /// Parses `entry`, which is a table with the key `request`, or else that key's text.
    pub(super) fn parse(entry: &Entry<'_>, defaults: &HttpSettings, parse: TemplateParser<'_>) -> Result<Self> {
        let line = if entry.is_table() { entry.get_required("request")? } else { *entry };
        let invalid_line = || line.reject_value("a method and a path on the file's address, such as \"GET /orders\"");
        let (method, path) = line.parse_text()?.trim().split_once(' ').ok_or_else(invalid_line)?;
        let target = parse(&line, path.trim_start())?;
        if !is_token(method) || !(path.trim_start().starts_with('/') || target.as_placeholder().is_some()) {
            return Err(invalid_line());
        }
        let body = match entry.get_one_of(BODY_KEYS)? {
            None => None,
            Some(body) if body.key == "json" => Some(Body::Json(JsonTemplate::parse(&body, parse)?)),
            Some(body) if body.key == "form" => Some(Body::Form(parse_fields(&body, parse)?)),
            Some(body) => Some(Body::Text(parse(&body, body.parse_text()?)?)),
        };
        let query = entry.read("query", |query| parse_fields(query, parse))?.unwrap_or_default();
        Ok(HttpRequest { method: method.to_owned(), target, query, settings: defaults.extend(entry, parse)?, body })
    }
}

/// Parses the fields of a form or a query. An array repeats its field.
fn parse_fields(table: &Entry<'_>, parse: TemplateParser<'_>) -> Result<Vec<(String, Template)>> {
    let items = table.list_entries()?.into_iter().flat_map(|entry| entry.list_items());
    items.map(|item| Ok((item.key.to_owned(), parse(&item, &item.parse_scalar_text()?)?))).collect()
}

impl JsonTemplate {
    /// The TOML parser limits the depth of `entry`.
    fn parse(entry: &Entry<'_>, parse: TemplateParser<'_>) -> Result<Self> {
        Ok(if entry.is_table() {
            let members = entry.list_entries()?.into_iter();
            let parse_member = |member: Entry<'_>| Ok((member.key.to_owned(), Self::parse(&member, parse)?));
            JsonTemplate::Object(members.map(parse_member).collect::<Result<_>>()?)
        } else if entry.is_array() {
            JsonTemplate::Array(entry.list_items().iter().map(|item| Self::parse(item, parse)).collect::<Result<_>>()?)
        } else {
            match entry.parse_scalar()? {
                Value::String(text) => JsonTemplate::Text(parse(entry, &text)?),
                literal => JsonTemplate::Literal(literal),
            }
        })
    }

    /// Substitutes `values`. A string that is one placeholder becomes the JSON value itself where `is_json` is set.
    pub(crate) fn render(&self, values: &[Vec<u8>], is_json: &[bool]) -> Value {
        match self {
            JsonTemplate::Literal(literal) => literal.clone(),
            JsonTemplate::Text(text) => (text.as_placeholder().filter(|&index| is_json[index]))
                .and_then(|index| serde_json::from_slice(&values[index]).ok())
                .unwrap_or_else(|| text.render_text(values).into()),
            JsonTemplate::Array(items) => items.iter().map(|item| item.render(values, is_json)).collect(),
            JsonTemplate::Object(members) => {
                members.iter().map(|(name, member)| (name.clone(), member.render(values, is_json))).collect()
            }
        }
    }
}
