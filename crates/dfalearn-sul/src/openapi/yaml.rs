//! Reads YAML as a JSON value, with limits on its depth and on what aliases expand to.

use std::collections::HashMap;

use dfalearn_core::{Error, Result, limits};
use serde_json::Value;
use yaml_rust2::Yaml;
use yaml_rust2::parser::{Event, Parser};
use yaml_rust2::scanner::TScalarStyle;

use super::error::OpenApiError;

/// The limit of `serde_json`.
const MAX_DEPTH: usize = 128;

/// A value, with its depth and an estimate of its size in bytes.
#[derive(Clone)]
struct Node {
    value: Value,
    depth: usize,
    size: usize,
}

/// A sequence or a mapping whose end has not been read. The items of a mapping are its keys and values in turn.
struct OpenCollection {
    anchor: usize,
    items: Vec<Node>,
}

/// Returns the first document in `text`.
pub(super) fn parse_yaml(text: &str) -> Result<Value> {
    let (mut parser, mut anchors) = (Parser::new_from_str(text), HashMap::<usize, Node>::new());
    let (mut open, mut total_size) = (Vec::<OpenCollection>::new(), 0);
    loop {
        let (event, position) = parser.next_token().map_err(|error| {
            let cause = OpenApiError::Syntax { format: "YAML", cause: error.info().to_owned() };
            Error::input(cause).at_line(error.marker().line() as u64)
        })?;
        let (node, anchor) = match event {
            Event::SequenceStart(anchor, _) | Event::MappingStart(anchor, _) if open.len() < MAX_DEPTH => {
                open.push(OpenCollection { anchor, items: Vec::new() });
                continue;
            }
            Event::SequenceStart(..) | Event::MappingStart(..) => {
                return Err(Error::limit("levels of nesting", MAX_DEPTH));
            }
            Event::SequenceEnd | Event::MappingEnd => {
                let OpenCollection { anchor, items } = open.pop().expect("the parser balances its events");
                (close_collection(items, event == Event::MappingEnd), anchor)
            }
            Event::Scalar(text, style, anchor, _) => {
                let size = size_of::<Value>() + text.len();
                total_size += size;
                (Node { value: parse_scalar(text, style), depth: 0, size }, anchor)
            }
            Event::Alias(anchor) => {
                let node = anchors.get(&anchor).cloned().unwrap_or(Node { value: Value::Null, depth: 0, size: 0 });
                total_size += node.size;
                (node, 0)
            }
            Event::StreamEnd => return Ok(Value::Null),
            _ => continue,
        };
        total_size += size_of::<Value>() + if anchor > 0 { node.size } else { 0 };
        if total_size > limits::MAX_EXPANDED_YAML_BYTES {
            let error = Error::limit("bytes once aliases are expanded", limits::MAX_EXPANDED_YAML_BYTES);
            return Err(error.at_line(position.line() as u64));
        } else if node.depth > MAX_DEPTH {
            return Err(Error::limit("levels of nesting", MAX_DEPTH));
        }
        anchors.extend((anchor > 0).then(|| (anchor, node.clone())));
        match open.last_mut() {
            Some(collection) => collection.items.push(node),
            None => return Ok(node.value),
        }
    }
}

fn parse_scalar(text: String, style: TScalarStyle) -> Value {
    match (style == TScalarStyle::Plain).then(|| Yaml::from_str(&text)) {
        Some(Yaml::Integer(integer)) => integer.into(),
        Some(real @ Yaml::Real(_)) => real.as_f64().into(),
        Some(Yaml::Boolean(value)) => value.into(),
        Some(Yaml::Null) => Value::Null,
        _ => text.into(),
    }
}

fn close_collection(items: Vec<Node>, is_mapping: bool) -> Node {
    let depth = 1 + items.iter().map(|item| item.depth).max().unwrap_or(0);
    let size = size_of::<Value>() + items.iter().map(|item| item.size).sum::<usize>();
    let mut values = items.into_iter().map(|item| item.value);
    if !is_mapping {
        return Node { value: values.collect(), depth, size };
    }
    let mut members = serde_json::Map::new();
    while let Some((key, value)) = values.next().zip(values.next()) {
        match (key, value) {
            (Value::String(key), Value::Object(merged)) if key == "<<" => {
                merged.into_iter().for_each(|(key, value)| _ = members.entry(key).or_insert(value));
            }
            (Value::String(key), value) => _ = members.insert(key, value),
            (key, value) if !key.is_array() && !key.is_object() => _ = members.insert(key.to_string(), value),
            _ => {}
        }
    }
    Node { value: members.into(), depth, size }
}
