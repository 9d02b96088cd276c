//! Replaces the free text of events in JSON Lines by its templates.

use dfalearn_core::Result;
use dfalearn_logs::{Header, LogParser, MAX_SAMPLE_BYTES, MAX_SAMPLE_LINES, mine_message_templates};
use serde_json::Value;

use crate::dataset::context::ReadContext;
use crate::dataset::note::DatasetNote;
use crate::dataset::role::is_same_name;
use crate::dataset::schema::{LogSchema, Preview};
use crate::input::Input;

/// The conventional keys of a message, in order of priority.
const MESSAGE_KEYS: [&str; 5] = ["message", "msg", "body", "log", "text"];

/// Returns the index of the key that holds each event's message.
pub(super) fn find_message_key(preview: &Preview) -> Option<usize> {
    MESSAGE_KEYS.iter().find_map(|key| preview.names().iter().position(|name| is_same_name(name, key)))
}

/// Returns the part of `message` that determines its template. Further lines are usually a stack trace.
pub(super) fn get_first_line(message: &str) -> &str {
    message.trim().lines().next().unwrap_or_default()
}

/// Returns a parser for the messages of `input` if its activities are free text, and `input` rewound.
///
/// They are free text if the model that reads them has templates. With no model, they are if their key is conventional
/// for a message and most have several words. A classifier is always verbatim.
pub(super) fn prepare_parser<'i>(
    schema: &LogSchema,
    preview: &Preview,
    mut input: Input<'i>,
    context: &mut ReadContext<'_>,
) -> Result<(Option<LogParser>, Input<'i>)> {
    let (&[column], None) = (&schema.activity[..], &context.options.classifier) else { return Ok((None, input)) };
    let key = &preview.names()[column];
    let has_sentences =
        2 * preview.column(column).filter(|cell| cell.contains(' ')).count() > preview.column(column).count();
    let is_free_text = has_sentences && MESSAGE_KEYS.iter().any(|other| is_same_name(key, other));
    if is_free_text && !context.settings.has_templates && context.options.split_like.is_none() {
        let sample;
        (sample, input) = input.peek_complete_prefix(MAX_SAMPLE_LINES, MAX_SAMPLE_BYTES)?;
        let templates = mine_sample(&sample, key, &preview.names()[schema.case[0]]);
        context.add_note(DatasetNote::MessageTemplates { count: templates.len() as u64, key: key.clone() });
        (context.settings.has_templates, context.settings.templates) = (true, templates);
    }
    let create_parser = || LogParser::new(Header::default(), None, context.settings.templates.clone());
    Ok((context.settings.has_templates.then(create_parser), input))
}

/// Returns the templates of the objects at the start of `sample`, which is JSON Lines or an array.
fn mine_sample(mut sample: &str, message_key: &str, case_key: &str) -> Vec<String> {
    let mut events = Vec::new();
    loop {
        sample = sample.trim_start_matches(|c: char| c.is_whitespace() || c == ',' || c == '[');
        let mut values = serde_json::Deserializer::from_str(sample).into_iter::<Value>();
        // The reader reports a malformed value later, with its line.
        let Some(Ok(object)) = values.next() else { break };
        sample = &sample[values.byte_offset()..];
        if let (Some(message), false) = (object[message_key].as_str(), object[case_key].is_null()) {
            events.push((get_first_line(message).to_owned(), object[case_key].to_string()));
        }
    }
    mine_message_templates(&Vec::from_iter(events.iter().map(|(message, case)| (&**message, Some(&**case)))))
}
