//! The operations of a document, and their names as inputs.

use std::collections::HashSet;

use dfalearn_core::{Error, Result, limits};
use serde_json::Value;

use super::document::{Document, list_items, list_members};

const METHODS: [&str; 8] = ["get", "put", "post", "delete", "options", "head", "patch", "trace"];

/// A longer identifier or summary is no use as a name.
const MAX_NAME_WORDS: usize = 4;

pub(super) struct Operation<'d> {
    pub(super) name: String,
    pub(super) method: &'d str,
    pub(super) path: &'d str,
    pub(super) definition: &'d Value,
    pub(super) parameters: Vec<&'d Value>,
    /// The first response with a status of 2xx, or null.
    pub(super) response: &'d Value,
}

impl<'d> Operation<'d> {
    /// The schema of its response in JSON, or null.
    pub(super) fn response_schema(&self) -> &'d Value {
        let media = list_members(&self.response["content"]).find(|(name, _)| name.contains("json") || *name == "*/*");
        media.map_or(&Value::Null, |(_, media)| &media["schema"])
    }
}

/// Splits an identifier in any case style, or a phrase, into words in lower case.
pub(super) fn split_words(text: &str) -> Vec<String> {
    let (mut spaced, mut previous) = (String::new(), ' ');
    for character in text.chars() {
        spaced.extend((character.is_ascii_uppercase() && previous.is_ascii_lowercase()).then_some(' '));
        spaced.push(if character.is_ascii_alphanumeric() { character.to_ascii_lowercase() } else { ' ' });
        previous = character;
    }
    spaced.split_whitespace().map(str::to_owned).collect()
}

/// Returns `name`, with a number appended if it is in `used_names`, and adds the result there.
pub(super) fn reserve_name(name: &str, used_names: &mut HashSet<String>) -> String {
    let mut candidates = std::iter::once(name.to_owned()).chain((2..).map(|number| format!("{name}_{number}")));
    candidates.find(|candidate| used_names.insert(candidate.clone())).expect("there is no last candidate")
}

pub(super) fn list_operations<'d>(document: &Document<'d>) -> Result<Vec<Operation<'d>>> {
    let (mut operations, mut used_names) = (Vec::new(), HashSet::new());
    for (path, item) in list_members(&document.root["paths"]).filter(|(path, _)| path.starts_with('/')) {
        let item = document.resolve(item);
        for (method, definition) in list_members(item).filter(|(method, _)| METHODS.contains(method)) {
            if operations.len() == limits::MAX_SYSTEM_ENTRIES {
                return Err(Error::limit("operations", limits::MAX_SYSTEM_ENTRIES));
            }
            let declared = list_items(&definition["parameters"]).chain(list_items(&item["parameters"]));
            let mut parameters = Vec::from_iter(declared.map(|parameter| document.resolve(parameter)));
            let mut seen = HashSet::new();
            parameters.retain(|parameter| seen.insert((parameter["name"].as_str(), parameter["in"].as_str())));
            let response = list_members(&definition["responses"]).find(|(status, _)| status.starts_with('2'));
            let response = response.map_or(&Value::Null, |(_, response)| document.resolve(response));
            let name = reserve_name(&choose_name(method, path, definition), &mut used_names);
            document.add_visits(path.len() + name.len());
            document.check_visits()?;
            operations.push(Operation { name, method, path, definition, parameters, response });
        }
    }
    Ok(operations)
}

fn choose_name(method: &str, path: &str, definition: &Value) -> String {
    let [identifier, summary] =
        ["operationId", "summary"].map(|key| split_words(definition[key].as_str().unwrap_or("")));
    // FastAPI appends the path and the method to each identifier.
    let is_generated = identifier.last().is_some_and(|last| last == method);
    let mut candidates = if is_generated { [summary, identifier] } else { [identifier, summary] }.into_iter();
    let words = candidates.find(|words| (1..=MAX_NAME_WORDS).contains(&words.len())).unwrap_or_else(|| {
        let segments = path.split('/').filter(|segment| !segment.starts_with('{'));
        [method].into_iter().chain(segments).flat_map(split_words).collect()
    });
    words.join("_").to_uppercase()
}
