//! Writes JSON values as TOML, such that a document's text stays text.

use std::sync::LazyLock;

use regex::Regex;
use serde_json::Value;

/// Doubles the braces around anything that a system file would read as a placeholder.
pub(super) fn escape_placeholders(text: &str) -> String {
    static PLACEHOLDER: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(r"\{(?:env:_*)?[A-Za-z][A-Za-z0-9_]*\}").expect("the pattern is valid"));
    PLACEHOLDER.replace_all(text, "{$0}").into_owned()
}

/// Applies [`escape_placeholders`] to each string in `value`.
pub(super) fn escape_strings(value: &mut Value) {
    match value {
        Value::String(text) => *text = escape_placeholders(text),
        Value::Array(items) => items.iter_mut().for_each(escape_strings),
        Value::Object(members) => members.values_mut().for_each(escape_strings),
        _ => {}
    }
}

pub(super) fn format_comment(text: &str) -> String {
    format!("# {}", text.replace(char::is_control, " "))
}

pub(super) fn format_entry(key: &str, value: &Value) -> String {
    let is_bare = !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"_-".contains(&byte));
    format!("{} = {}", if is_bare { key.to_owned() } else { format_value(&key.into()) }, format_value(value))
}

/// TOML has no null, so such an item or member is omitted.
fn format_value(value: &Value) -> String {
    match value {
        Value::Array(items) => {
            format!("[{}]", Vec::from_iter(items.iter().filter(|item| !item.is_null()).map(format_value)).join(", "))
        }
        Value::Object(members) => {
            let entries =
                members.iter().filter(|(_, value)| !value.is_null()).map(|(key, value)| format_entry(key, value));
            let text = Vec::from_iter(entries).join(", ");
            if text.is_empty() { "{}".to_owned() } else { format!("{{ {text} }}") }
        }
        Value::Number(number) if !number.is_i64() => format!("{:?}", number.as_f64().unwrap_or_default()),
        scalar => scalar.to_string().replace('\x7f', r"\u007f"),
    }
}
