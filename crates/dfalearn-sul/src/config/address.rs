//! The address of a server, and the settings of TLS.

use dfalearn_core::Result;

use super::entry::Entry;
use super::error::ConfigError;
use super::http::TemplateParser;
use super::template::Template;
use crate::transport::{Scheme, TlsFiles};

#[derive(Clone, Debug)]
pub(crate) struct Address {
    pub(crate) scheme: Scheme,
    /// `HOST:PORT`, or the path of a Unix socket. For HTTP the port is optional.
    pub(crate) endpoint: Template,
    /// For HTTP, the path that precedes that of each request.
    pub(crate) base_path: Template,
}

impl Address {
    pub(super) fn parse(entry: &Entry<'_>, parse: TemplateParser<'_>) -> Result<Self> {
        let text = entry.parse_text()?;
        let (scheme, rest) = match text.split_once("://").or(text.strip_prefix("unix:").map(|path| ("unix", path))) {
            Some((scheme, rest)) => (entry.locate(scheme.parse::<Scheme>())?, rest),
            None => (Scheme::Tcp, text),
        };
        let (endpoint, base_path) = rest.split_at(rest.find('/').filter(|_| scheme.is_http()).unwrap_or(rest.len()));
        let ends_in_port = endpoint.rsplit_once(':').is_some_and(|(_, port)| port.parse::<u16>().is_ok());
        if scheme.is_http() && (endpoint.is_empty() || rest.contains(['@', '?', '#', ' '])) {
            return Err(entry.reject_value("a URL with no user, query or fragment: for a user, give basic_auth"));
        } else if !(scheme == Scheme::Unix
            || scheme.is_http()
            || ends_in_port
            || endpoint.ends_with('}') && endpoint.contains(':'))
        {
            return Err(entry.reject_value("HOST:PORT, a URL, tls://HOST:PORT, udp://HOST:PORT or unix://PATH"));
        } else if (scheme.is_http() || scheme.is_tls()) && !cfg!(feature = "http") {
            return Err(entry.create_error(ConfigError::FeatureDisabled));
        }
        let (endpoint, base_path) = (parse(entry, endpoint)?, parse(entry, base_path.trim_end_matches('/'))?);
        Ok(Address { scheme, endpoint, base_path })
    }

    /// Returns the endpoint to connect to, with the scheme's default port if it has none.
    pub(crate) fn render_endpoint(&self, values: &[Vec<u8>]) -> String {
        let endpoint = self.endpoint.render_text(values);
        match self.scheme.default_port().filter(|_| endpoint.ends_with(']') || !endpoint.contains(':')) {
            Some(port) => format!("{endpoint}:{port}"),
            None => endpoint,
        }
    }
}

#[derive(Clone, Debug, Default)]
pub(crate) struct TlsSettings {
    trust: Vec<Template>,
    /// The client's certificate and its key.
    identity: Option<(Template, Template)>,
    /// The name that the server's certificate must have, if it is not the address's host.
    pub(crate) server_name: Option<Template>,
}

impl TlsSettings {
    pub(super) fn parse(table: &Entry<'_>, parse: TemplateParser<'_>) -> Result<Self> {
        table.check_keys(&[&["trust", "certificate", "key", "server_name"]])?;
        table.check_applies("key", table.get("certificate").is_some(), "certificate")?;
        let mut parse_text = |entry: &Entry<'_>| parse(entry, entry.parse_text()?);
        let trust = table.get("trust").map_or_else(Vec::new, |trust| trust.list_items());
        let (certificate, key) = (table.read("certificate", &mut parse_text)?, table.read("key", &mut parse_text)?);
        Ok(TlsSettings {
            trust: trust.iter().map(&mut parse_text).collect::<Result<_>>()?,
            identity: certificate.map(|certificate| (certificate.clone(), key.unwrap_or(certificate))),
            server_name: table.read("server_name", parse_text)?,
        })
    }

    pub(crate) fn render_paths(&self, values: &[Vec<u8>]) -> TlsFiles {
        TlsFiles {
            trust: self.trust.iter().map(|path| path.render_text(values)).collect(),
            identity: self.identity.as_ref().map(|(chain, key)| (chain.render_text(values), key.render_text(values))),
        }
    }
}
