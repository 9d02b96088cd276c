//! Drafts a system file from an OpenAPI 3 document. Nothing is sent, and no reference is fetched.

mod document;
mod draft;
mod error;
mod links;
mod operation;
mod toml_writer;
mod yaml;

pub use draft::{Draft, DraftOptions};
pub use error::{DraftNote, OpenApiError};
