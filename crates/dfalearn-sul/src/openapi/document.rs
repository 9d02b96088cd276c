//! Follows the references in a document, and derives example values from its schemas.

use std::cell::{Cell, RefCell};
use std::collections::BTreeSet;

use dfalearn_core::{Error, Result, limits};
use serde_json::{Value, json};

/// The longest chain of references, and the deepest nesting of schemas, that is followed.
const MAX_DEPTH: usize = 8;

/// The most items that an example array has, and the most characters that an example string is padded to.
const MAX_EXAMPLE_ITEMS: u64 = 8;
const MAX_EXAMPLE_LENGTH: u64 = 256;

pub(super) struct Document<'d> {
    pub(super) root: &'d Value,
    /// The references that lead nowhere, or outside the document.
    pub(super) broken_references: RefCell<BTreeSet<&'d str>>,
    visit_count: Cell<usize>,
}

pub(super) fn list_members(object: &Value) -> impl Iterator<Item = (&str, &Value)> {
    object.as_object().into_iter().flatten().map(|(key, value)| (key.as_str(), value))
}

pub(super) fn list_items(array: &Value) -> impl Iterator<Item = &Value> {
    array.as_array().into_iter().flatten()
}

impl<'d> Document<'d> {
    pub(super) fn new(root: &'d Value) -> Self {
        Document { root, broken_references: RefCell::default(), visit_count: Cell::new(0) }
    }

    /// Counts work, and returns false once it exceeds the limit.
    pub(super) fn add_visits(&self, count: usize) -> bool {
        self.visit_count.update(|total| total.saturating_add(count));
        self.visit_count.get() <= limits::MAX_SCHEMA_VISITS
    }

    pub(super) fn check_visits(&self) -> Result<()> {
        if self.add_visits(0) { Ok(()) } else { Err(Error::limit("visits to schemas", limits::MAX_SCHEMA_VISITS)) }
    }

    /// Follows `$ref`. The result is null for a broken reference, and once the limit on visits has been reached.
    pub(super) fn resolve(&self, mut value: &'d Value) -> &'d Value {
        for _ in (0..MAX_DEPTH).take_while(|_| self.add_visits(1)) {
            let Some(reference) = value["$ref"].as_str() else { return value };
            value = reference.strip_prefix('#').and_then(|pointer| self.root.pointer(pointer)).unwrap_or_else(|| {
                self.broken_references.borrow_mut().insert(reference);
                &Value::Null
            });
        }
        &Value::Null
    }

    /// Returns `schema`, the members of its `allOf`, and the first alternative of its `oneOf` or `anyOf`, transitively.
    fn flatten(&self, schema: &'d Value) -> Vec<&'d Value> {
        let mut parts = vec![self.resolve(schema)];
        for index in 0..MAX_DEPTH * MAX_DEPTH {
            let Some(&part) = parts.get(index) else { break };
            let alternative =
                list_items(&part["oneOf"]).chain(list_items(&part["anyOf"])).find(|s| s["type"] != "null");
            parts.extend(list_items(&part["allOf"]).chain(alternative).map(|schema| self.resolve(schema)));
        }
        parts
    }

    /// Returns the value of `keyword` in `schema`, or null.
    pub(super) fn get_keyword(&self, schema: &'d Value, keyword: &str) -> &'d Value {
        self.flatten(schema).into_iter().find_map(|part| part.get(keyword)).unwrap_or(&Value::Null)
    }

    /// Returns the name and the schema of each property, and whether it is required.
    pub(super) fn list_properties(&self, schema: &'d Value) -> Vec<(&'d str, &'d Value, bool)> {
        let parts = self.flatten(schema);
        let required = parts.iter().flat_map(|part| list_items(&part["required"])).take_while(|_| self.add_visits(1));
        let required = BTreeSet::from_iter(required.filter_map(Value::as_str));
        let properties =
            parts.iter().flat_map(|part| list_members(&part["properties"])).take_while(|_| self.add_visits(1));
        properties.map(|(name, schema)| (name, schema, required.contains(name))).collect()
    }

    pub(super) fn get_type(&self, schema: &'d Value) -> &'d str {
        let declared = self.get_keyword(schema, "type");
        let name = list_items(declared).chain([declared]).filter_map(Value::as_str).find(|&name| name != "null");
        name.unwrap_or(if self.get_keyword(schema, "properties").is_object() { "object" } else { "string" })
    }

    /// Returns the example that a parameter or a media type has, or else one for its schema.
    pub(super) fn find_example(&self, owner: &'d Value) -> Value {
        let named = list_members(&owner["examples"]).next().map(|(_, example)| &self.resolve(example)["value"]);
        let example = owner.get("example").or(named).filter(|example| !example.is_null());
        example.map_or_else(|| self.create_example(&owner["schema"], 0), |example| self.copy_example(example))
    }

    fn copy_example(&self, example: &Value) -> Value {
        if self.add_visits(0) && self.add_visits(example.to_string().len()) { example.clone() } else { Value::Null }
    }

    /// Returns a value that satisfies the common constraints of `schema`. An object has only its required properties,
    /// or all of them if it is outermost and requires none.
    fn create_example(&self, schema: &'d Value, depth: usize) -> Value {
        let get = |keyword| self.get_keyword(schema, keyword);
        let given = [get("const"), get("example"), &get("examples")[0], get("default"), &get("enum")[0]];
        if let Some(example) = given.into_iter().find(|example| !example.is_null()) {
            return self.copy_example(example);
        }
        match self.get_type(schema) {
            _ if depth > MAX_DEPTH || !self.add_visits(1) => Value::Null,
            "object" => {
                let properties = self.list_properties(schema);
                let takes_all = depth == 0 && properties.iter().all(|(.., is_required)| !is_required);
                let is_sent = |&(_, schema, is_required): &(&str, &'d Value, bool)| {
                    (is_required || takes_all) && self.get_keyword(schema, "readOnly") != true
                };
                let sent = properties.into_iter().filter(is_sent).filter(|(name, ..)| self.add_visits(name.len()));
                sent.map(|(name, schema, _)| (name, self.create_example(schema, depth + 1))).collect()
            }
            "array" => {
                let count = get("minItems").as_u64().unwrap_or(1).clamp(1, MAX_EXAMPLE_ITEMS);
                (0..count).map(|_| self.create_example(get("items"), depth + 1)).collect()
            }
            "integer" | "number" => {
                let exclusive = get("exclusiveMinimum").as_f64().map(|bound| bound + 1.0);
                let minimum = exclusive.or(get("minimum").as_f64()).unwrap_or(1.0).max(1.0).ceil();
                json!(minimum.min(get("maximum").as_f64().unwrap_or(minimum).floor()) as i64)
            }
            "boolean" => true.into(),
            _ => match get("format").as_str().unwrap_or_default() {
                "date" => "2030-01-01".into(),
                "date-time" => "2030-01-01T00:00:00Z".into(),
                "email" => "user@example.org".into(),
                "uri" | "url" => "https://example.org/".into(),
                "uuid" => "00000000-0000-4000-8000-000000000000".into(),
                _ => {
                    let length = get("minLength").as_u64().unwrap_or(0).clamp(4, MAX_EXAMPLE_LENGTH);
                    let length = length.min(get("maxLength").as_u64().unwrap_or(length));
                    String::from_iter("test".chars().cycle().take(length as usize)).into()
                }
            },
        }
    }
}
