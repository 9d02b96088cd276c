//! Finds the replies that hold the values of parameters.
//!
//! The sources are, in order: the document's own `links`; the identifier that `POST /orders` returns, for
//! `/orders/{id}` and for a field called `order` or `order_id`; and a property of the same name in the reply to a `POST`.

use std::collections::{HashMap, HashSet};

use serde_json::{Value, json};

use super::document::{Document, list_members};
use super::error::DraftNote;
use super::operation::{Operation, reserve_name, split_words};

/// Where a reply has a value.
#[derive(Clone, PartialEq, Eq, Hash)]
enum Location {
    Json(String),
    Header(String),
    /// The last segment of the `Location` header.
    CreatedUrl,
    /// `/id`, in a reply with no schema.
    GuessedId,
}

/// The index of an operation, and a location in its reply.
type Source = (usize, Location);

pub(super) struct Linker<'a, 'd> {
    document: &'a Document<'d>,
    operations: &'a [Operation<'d>],
    /// By the `operationId` of the target and the name of its parameter.
    declared_links: HashMap<(&'d str, &'d str), Source>,
    /// The index of each `POST` operation by its normalised path, and by the singular of its last segment.
    creators_by_path: HashMap<String, usize>,
    creators_by_noun: HashMap<String, usize>,
    /// For each `POST` operation, the pointer to each property of its reply, by the property's name in snake case.
    properties: Vec<HashMap<String, String>>,
    names: HashMap<Source, String>,
    used_names: HashSet<String>,
    /// Each capture's name and table.
    pub(super) captures: Vec<(String, Value)>,
    pub(super) notes: Vec<DraftNote>,
}

fn to_snake_case(name: &str) -> String {
    split_words(name).join("_")
}

/// Drops the names of parameters, and any trailing slash.
fn normalize_path(path: &str) -> String {
    let segments = path.trim_end_matches('/').split('/');
    Vec::from_iter(segments.map(|segment| if segment.starts_with('{') { "{}" } else { segment })).join("/")
}

/// Returns the singular of the last segment of `path`.
fn get_noun(path: &str) -> String {
    let plural = to_snake_case(path.trim_end_matches('/').rsplit('/').next().unwrap_or_default());
    let endings = [("ies", "y"), ("sses", "ss"), ("xes", "x"), ("ches", "ch"), ("ss", "ss"), ("s", "")];
    endings.iter().find_map(|(old, new)| Some(format!("{}{new}", plural.strip_suffix(old)?))).unwrap_or(plural)
}

/// Lists the properties of `schema`, and then those of an object in it, such as `data`, with their JSON pointers.
fn index_properties<'d>(document: &Document<'d>, schema: &'d Value) -> HashMap<String, String> {
    let to_pointer = |name: &str| format!("/{}", name.replace('~', "~0").replace('/', "~1"));
    let (outer, mut pointers) = (document.list_properties(schema), HashMap::new());
    let inner = outer.iter().flat_map(|&(parent, schema, _)| {
        document.list_properties(schema).into_iter().map(move |(name, ..)| (Some(parent), name))
    });
    for (parent, name) in outer.iter().map(|&(name, ..)| (None, name)).chain(inner) {
        if document.add_visits(name.len() + parent.map_or(0, str::len)) {
            pointers
                .entry(to_snake_case(name))
                .or_insert(parent.map(to_pointer).unwrap_or_default() + &to_pointer(name));
        }
    }
    pointers
}

impl<'a, 'd> Linker<'a, 'd> {
    pub(super) fn new(document: &'a Document<'d>, operations: &'a [Operation<'d>]) -> Self {
        let (declared_links, creators_by_path, creators_by_noun, properties, names, captures, notes) =
            Default::default();
        let used_names = ["port", "dir", "here", "run", "line_end", "until", "ignore"].map(String::from).into();
        let mut linker = Linker {
            document,
            operations,
            declared_links,
            creators_by_path,
            creators_by_noun,
            properties,
            names,
            used_names,
            captures,
            notes,
        };
        for (index, operation) in operations.iter().enumerate() {
            let is_post = operation.method == "post";
            linker
                .properties
                .push(index_properties(document, if is_post { operation.response_schema() } else { &Value::Null }));
            if is_post {
                linker.creators_by_path.entry(normalize_path(operation.path)).or_insert(index);
                linker.creators_by_noun.entry(get_noun(operation.path)).or_insert(index);
            }
            list_members(&operation.response["links"])
                .for_each(|(_, link)| linker.add_link(index, document.resolve(link)));
        }
        linker
    }

    fn add_link(&mut self, source_index: usize, link: &'d Value) {
        for (name, expression) in list_members(&link["parameters"]).take_while(|_| self.document.add_visits(1)) {
            let expression =
                expression.as_str().filter(|text| self.document.add_visits(text.len())).unwrap_or_default();
            let location = (expression.strip_prefix("$response.body#").map(|pointer| Location::Json(pointer.into())))
                .or(expression.strip_prefix("$response.header.").map(|header| Location::Header(header.into())));
            if let Some((target, location)) = link["operationId"].as_str().zip(location) {
                let name = name.strip_prefix("path.").or(name.strip_prefix("query.")).unwrap_or(name);
                self.declared_links.entry((target, name)).or_insert((source_index, location));
            } else {
                let subject = self.operations[source_index].name.clone();
                self.notes.push(DraftNote::Unsupported { subject, part: format!("the link to the parameter {name}") });
            }
        }
    }

    /// Returns the placeholder for the parameter or field `name` of the operation at `index`, if a reply has its value.
    pub(super) fn link(&mut self, index: usize, name: &str, schema: &'d Value, is_in_path: bool) -> Option<String> {
        self.document.add_visits(self.operations.len()).then_some(())?;
        let (operation, key) = (&self.operations[index], to_snake_case(name));
        let declared = self.declared_links.get(&(operation.definition["operationId"].as_str().unwrap_or(""), name));
        let creator = match operation.path.split_once(&format!("/{{{name}}}")).filter(|_| is_in_path) {
            Some((collection, _)) => self.creators_by_path.get(&normalize_path(collection)),
            None => self.creators_by_noun.get(key.strip_suffix("_id").unwrap_or(&key)),
        };
        let find_identifier = |&creator: &usize| {
            let Operation { path, response, .. } = self.operations[creator];
            let (properties, keys) = (&self.properties[creator], [key.clone(), get_noun(path) + "_id", "id".into()]);
            let location = match keys.iter().find_map(|key| properties.get(key)) {
                Some(pointer) => Location::Json(pointer.clone()),
                None if list_members(&response["headers"]).any(|(name, _)| name.eq_ignore_ascii_case("location")) => {
                    Location::CreatedUrl
                }
                None => properties.is_empty().then_some(Location::GuessedId)?,
            };
            (creator != index).then_some((creator, location))
        };
        let find_namesake = || {
            let is_identifier = is_in_path || ["_id", "token"].iter().any(|ending| key.ends_with(ending));
            let mut others = self.properties.iter().enumerate().filter(|(other, _)| *other != index && key != "id");
            others
                .find_map(|(other, properties)| Some((other, Location::Json(properties.get(&key)?.clone()))))
                .filter(|_| is_identifier)
        };
        let source = declared.cloned().or_else(|| creator.and_then(find_identifier)).or_else(find_namesake)?;
        let name = if key == "id" || !key.contains('_') {
            format!("{}_{key}", get_noun(self.operations[source.0].path))
        } else {
            key
        };
        Some(self.add_capture(source, &name, schema))
    }

    /// Returns the placeholder for a bearer token, if a reply has one.
    pub(super) fn link_token(&mut self) -> Option<String> {
        let find_token = |(index, properties): (usize, &HashMap<String, String>)| {
            Some((index, Location::Json(properties.get("access_token").or(properties.get("token"))?.clone())))
        };
        let source = self.properties.iter().enumerate().find_map(find_token)?;
        Some(self.add_capture(source, "token", &Value::Null))
    }

    /// Declares a capture for `source` unless there is one, and returns its placeholder.
    fn add_capture(&mut self, source: Source, name: &str, schema: &'d Value) -> String {
        if let Some(name) = self.names.get(&source) {
            return format!("{{{name}}}");
        }
        let prefix = if name.starts_with(|c: char| c.is_ascii_alphabetic()) { "" } else { "value_" };
        let name = reserve_name(&format!("{prefix}{name}"), &mut self.used_names);
        let input = &self.operations[source.0].name;
        let mut table = match &source.1 {
            Location::Json(pointer) => json!({"json": pointer}),
            Location::Header(header) => json!({"header": header}),
            Location::CreatedUrl => json!({"header": "Location", "pattern": "([^/]+)/?$"}),
            Location::GuessedId => {
                self.notes.push(DraftNote::GuessedId { subject: input.clone(), capture: name.clone() });
                json!({"json": "/id"})
            }
        };
        table["from"] = input.as_str().into();
        // The initial value is well formed, and is unlikely to name anything.
        table["initial"] = match self.document.get_type(schema) {
            "integer" | "number" => 0.into(),
            _ if self.document.get_keyword(schema, "format") == "uuid" => "00000000-0000-4000-8000-000000000000".into(),
            _ => "0".into(),
        };
        self.captures.push((name.clone(), table));
        self.names.insert(source, name.clone());
        format!("{{{name}}}")
    }
}
