//! Assembles the draft: the address, an input for each operation, and the list of what needs attention.

use std::collections::HashSet;

use dfalearn_core::message::Diagnostic;
use dfalearn_core::{Error, Message, Result, limits};
use dfalearn_io::Input;
use serde_json::{Map, Value, json};

use super::document::{Document, list_members};
use super::error::{DraftNote, OpenApiError};
use super::links::Linker;
use super::operation::{Operation, list_operations, split_words};
use super::toml_writer::{escape_placeholders, escape_strings, format_comment, format_entry};
use super::yaml::parse_yaml;
use crate::config::SystemFile;
use crate::config::http::is_settable_header;

/// What a path may have besides letters and digits.
const PATH_PUNCTUATION: &[u8] = b"/-._~%!$&'()*+,;=:@?";

/// The keys of a draft that its document cannot supply.
#[derive(Clone, Debug, Default)]
pub struct DraftOptions {
    /// The URL of the API. By default it is on the loopback interface, whatever server the document names.
    pub address: Option<String>,
    /// The command that starts the server, on the port `{port}`.
    pub start: Option<String>,
}

/// A system file for the user to review, with an input for each operation of an OpenAPI 3 document.
#[derive(Clone, Debug)]
pub struct Draft {
    /// The file, which lists [`Self::notes`] in comments.
    pub text: String,
    /// The names of its inputs.
    pub inputs: Vec<String>,
    /// What was left out or guessed.
    pub notes: Vec<Message>,
}

impl Draft {
    /// Drafts a system file from a document in JSON or YAML.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] with an [`OpenApiError`], or if the document exceeds the [limits].
    pub fn from_openapi(input: Input<'_>, options: &DraftOptions) -> Result<Self> {
        let name = input.name().to_owned();
        let draft =
            input.into_text(limits::MAX_OPENAPI_BYTES).and_then(|text| create_draft(&parse_document(&text)?, options));
        draft.map_err(|error| error.in_file(name))
    }
}

fn parse_document(text: &str) -> Result<Value> {
    let root = match text.trim_start().starts_with('{') {
        true => limits::check_json_line(text.as_bytes()).and_then(|()| {
            serde_json::from_str(text)
                .map_err(|cause| Error::input(OpenApiError::Syntax { format: "JSON", cause: cause.to_string() }))
        })?,
        false => parse_yaml(text)?,
    };
    let is_version_3 = root["openapi"].to_string().trim_start_matches('"').starts_with("3.");
    if is_version_3 { Ok(root) } else { Err(Error::input(OpenApiError::UnsupportedVersion)) }
}

fn create_draft(root: &Value, options: &DraftOptions) -> Result<Draft> {
    let document = Document::new(root);
    let operations = list_operations(&document)?;
    let mut drafter = Drafter { document: &document, linker: Linker::new(&document, &operations) };
    let (address, address_note) = choose_address(&root["servers"][0], options);
    let mut inputs = Vec::new();
    for (index, operation) in operations.iter().enumerate() {
        inputs.push(format_entry(&operation.name, &drafter.draft_input(index, operation)));
        document.check_visits()?;
    }
    if inputs.is_empty() {
        return Err(Error::input(OpenApiError::NoOperations));
    }
    let references =
        document.broken_references.take().into_iter().map(|reference| format!("the reference {reference}"));
    for part in references.chain(root.get("webhooks").map(|_| "webhooks".to_owned())) {
        drafter.add_unsupported("The document", part);
    }
    let (Linker { captures, notes, .. }, mut seen) = (drafter.linker, HashSet::new());
    let render = |note: &DraftNote| note.render(|option| format!("the key {}", option.name));
    let notes = Vec::from_iter(address_note.into_iter().chain(notes).filter(|note| seen.insert(render(note))));

    let mut lines =
        vec![format_comment("A draft. Learning sends each input many times: delete any that must not be sent.")];
    lines.extend(notes.iter().map(|note| format_comment(&render(note))));
    lines.extend(options.start.as_deref().map(|command| format_entry("start", &command.into())));
    lines.push(format_entry("address", &address.into()));
    lines.extend((!captures.is_empty()).then(|| "\n[captures]".to_owned()));
    lines.extend(captures.iter().map(|(name, table)| format_entry(name, table)));
    let text = format!("{}\n\n[inputs]\n{}\n", lines.join("\n"), inputs.join("\n"));
    let file = text
        .parse::<SystemFile>()
        .map_err(|cause| Error::input(OpenApiError::InvalidDraft { cause: cause.to_string() }))?;
    Ok(Draft { inputs: file.alphabet().names().to_vec(), text, notes: notes.into_iter().map(Message::from).collect() })
}

/// Only the path of the document's server is used, since its host is often one in production.
fn choose_address(server: &Value, options: &DraftOptions) -> (String, Option<DraftNote>) {
    let substitute = |url: String, (name, variable): (&str, &Value)| {
        url.replacen(&format!("{{{name}}}"), variable["default"].as_str().unwrap_or_default(), 1)
    };
    let url =
        server["url"].as_str().map(|url| list_members(&server["variables"]).take(16).fold(url.to_owned(), substitute));
    let text = url.as_deref().unwrap_or_default();
    let path = text.split_once("//").map_or(text, |(_, rest)| &rest[rest.find('/').unwrap_or(rest.len())..]);
    let is_plain =
        path.starts_with('/') && path.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"/-._~%".contains(&byte));
    let path = if is_plain { path.trim_end_matches('/') } else { "" };
    match options {
        DraftOptions { address: Some(address), .. } => (address.clone(), None),
        DraftOptions { start: Some(_), .. } => (format!("http://127.0.0.1:{{port}}{path}"), None),
        _ => (format!("http://127.0.0.1:8000{path}"), Some(DraftNote::LocalAddress { server: url.clone() })),
    }
}

struct Drafter<'a, 'd> {
    document: &'a Document<'d>,
    linker: Linker<'a, 'd>,
}

/// Whether `value` can be a field of a form or a query.
fn is_flat(value: &Value) -> bool {
    let is_scalar = |value: &Value| !value.is_array() && !value.is_object();
    value.as_array().map_or(is_scalar(value), |items| items.iter().all(is_scalar))
}

fn format_scalar(value: &Value) -> String {
    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
}

impl<'d> Drafter<'_, 'd> {
    fn add_unsupported(&mut self, subject: &str, part: String) {
        self.document.add_visits(subject.len() + part.len());
        let part = part.replace(char::is_control, " ");
        self.linker.notes.push(DraftNote::Unsupported { subject: subject.to_owned(), part });
    }

    /// Returns the table of an input, or only its request line if there is no more to it.
    fn draft_input(&mut self, index: usize, operation: &Operation<'d>) -> Value {
        let mut table =
            json!({"request": format!("{} {}", operation.method.to_uppercase(), self.draft_path(index, operation))});
        for &parameter in &operation.parameters {
            let (name, location) = (parameter["name"].as_str().unwrap_or(""), parameter["in"].as_str().unwrap_or(""));
            if parameter["required"] != true || location == "path" || !self.document.add_visits(name.len()) {
                continue;
            }
            let mut value = self.document.find_example(parameter);
            escape_strings(&mut value);
            let value = self.linker.link(index, name, &parameter["schema"], false).map_or(value, Value::from);
            match location {
                "query" if is_flat(&value) => table["query"][name] = value,
                "header" if is_settable_header(name) && !value.is_array() && is_flat(&value) => {
                    table["headers"][name] = format_scalar(&value).replace(char::is_control, " ").into();
                }
                _ => self.add_unsupported(&operation.name, format!("the {location} parameter {name}")),
            }
        }
        self.add_credentials(operation, &mut table);
        self.add_body(index, operation, &mut table);
        for key in ["callbacks", "servers"].into_iter().filter(|key| operation.definition.get(key).is_some()) {
            self.add_unsupported(&operation.name, format!("the key {key}"));
        }
        if table.as_object().is_some_and(|table| table.len() == 1) { table["request"].take() } else { table }
    }

    /// Replaces each parameter in the path with a placeholder, or else with an example.
    fn draft_path(&mut self, index: usize, operation: &Operation<'d>) -> String {
        let encode = |text: &str, allowed: &[u8]| {
            let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || allowed.contains(&byte);
            String::from_iter(
                text.bytes().map(|b| if is_allowed(b) { char::from(b).into() } else { format!("%{b:02X}") }),
            )
        };
        let (mut path, mut rest) = (String::new(), operation.path);
        while let Some((before, (name, after))) = rest.split_once('{').and_then(|(a, b)| Some((a, b.split_once('}')?)))
            && self.document.add_visits(operation.path.len() + operation.parameters.len())
        {
            let parameter =
                operation.parameters.iter().find(|parameter| parameter["name"] == name && parameter["in"] == "path");
            let parameter = parameter.copied().unwrap_or(&Value::Null);
            path += &encode(before, PATH_PUNCTUATION);
            path += &self.linker.link(index, name, &parameter["schema"], true).unwrap_or_else(|| {
                self.linker
                    .notes
                    .push(DraftNote::UnlinkedParameter { subject: operation.name.clone(), name: name.into() });
                encode(&format_scalar(&self.document.find_example(parameter)), b"-._~")
            });
            rest = after;
        }
        path + &encode(rest, PATH_PUNCTUATION)
    }

    /// Adds the credentials of the operation's first security requirement to `table`.
    fn add_credentials(&mut self, operation: &Operation<'d>, table: &mut Value) {
        let root = self.document.root;
        for (name, _) in list_members(&operation.definition.get("security").unwrap_or(&root["security"])[0]) {
            let scheme = self.document.resolve(&root["components"]["securitySchemes"][name]);
            if !self.document.add_visits(name.len() + scheme["name"].as_str().map_or(0, str::len)) {
                return;
            }
            let get = |key: &str| scheme[key].as_str().unwrap_or_default();
            // The prefix keeps a document from naming a variable that holds another secret.
            let variable = format!("DFALEARN_{}", split_words(name).join("_").to_uppercase());
            let placeholder = format!("{{env:{variable}}}");
            match (get("type"), &*get("scheme").to_lowercase(), get("in")) {
                ("http", "basic", _) => table["basic_auth"] = placeholder.into(),
                ("apiKey", _, "query") => table["query"][get("name")] = placeholder.into(),
                ("apiKey", _, "header") if is_settable_header(get("name")) => {
                    table["headers"][get("name")] = placeholder.into()
                }
                // The cookie comes from a reply.
                ("apiKey", _, "cookie") => continue,
                ("http", "bearer", _) | ("oauth2" | "openIdConnect", ..) => {
                    let token = self.linker.link_token();
                    table["headers"]["Authorization"] =
                        format!("Bearer {}", token.as_ref().unwrap_or(&placeholder)).into();
                    if token.is_some() {
                        continue;
                    }
                }
                _ => {
                    self.add_unsupported(&operation.name, format!("the security scheme {name}"));
                    continue;
                }
            }
            self.linker.notes.push(DraftNote::NeedsVariable { name: variable });
        }
    }

    fn add_body(&mut self, index: usize, operation: &Operation<'d>, table: &mut Value) {
        let content = &self.document.resolve(&operation.definition["requestBody"])["content"];
        let find_media = |ending: &str| {
            let has_ending = |name: &str| name.split(';').next().is_some_and(|name| name.ends_with(ending));
            list_members(content).take_while(|_| self.document.add_visits(1)).find(|(name, _)| has_ending(name))
        };
        let keys = [("json", "json"), ("form", "x-www-form-urlencoded"), ("body", "text/plain")];
        let Some((key, (content_type, media))) =
            keys.into_iter().find_map(|(key, ending)| Some((key, find_media(ending)?)))
        else {
            if let Some((content_type, _)) = list_members(content).next() {
                self.add_unsupported(&operation.name, format!("a body of type {content_type}"));
            }
            return;
        };
        let mut body = self.document.find_example(media);
        escape_strings(&mut body);
        for (name, schema, _) in self.document.list_properties(&media["schema"]) {
            let is_linkable = body.get(name).is_some_and(|value| value.is_string() || value.is_number());
            if let Some(placeholder) = is_linkable.then(|| self.linker.link(index, name, schema, false)).flatten() {
                body[name] = placeholder.into();
            }
        }
        if key == "json" && content_type != "application/json" {
            table["headers"]["Content-Type"] = escape_placeholders(&content_type.replace(char::is_control, " ")).into();
        }
        match key {
            "form" if !body.as_object().map(Map::values).is_some_and(|mut fields| fields.all(is_flat)) => {
                self.add_unsupported(&operation.name, "a form with nested fields".to_owned());
            }
            "body" => table[key] = body.as_str().unwrap_or_default().into(),
            _ => table[key] = body,
        }
    }
}
