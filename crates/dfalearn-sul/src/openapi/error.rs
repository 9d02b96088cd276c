//! Errors and notes about an OpenAPI document.

use dfalearn_core::message::{option, quote};

dfalearn_core::diagnostics! {
    /// Why no system file could be drafted.
    pub enum OpenApiError {
        Syntax { format: &'static str, cause: String } => "this is not {format}: {cause}";
        UnsupportedVersion => "this is not an OpenAPI 3 document. Convert one in Swagger 2.0 first";
        NoOperations => "the document has no operation that can be drafted";
        InvalidDraft { cause: String } => "the draft would not be a valid system file: {cause}";
    }
}

dfalearn_core::diagnostics! {
    /// A part of a document that the draft omits, or a guess that it makes. `subject` names an operation.
    pub enum DraftNote {
        LocalAddress { server: Option<String> } =>
            "The address is a guess{}. Edit it, or give {} or {}. Use a server that you can throw away.",
            server.as_ref().map(|url| format!(", in place of the document's {}", quote(url))), option("address"), option("start");
        Unsupported { subject: String, part: String } => "{subject}: {} is not supported, and is left out.", part;
        GuessedId { subject: String, capture: String } =>
            "{subject}: the reply has no schema, so {{{capture}}} is assumed to be at /id.";
        UnlinkedParameter { subject: String, name: String } =>
            "{subject}: no reply is known to hold {}, so it has a fixed value.", quote(name);
        NeedsVariable { name: String } => "Set the environment variable {name} to the credentials.";
    }
}
