//! Infers the format of a file, and the header and column roles of a table, from its first lines.

mod columns;
mod format;
mod header;
mod preview;

pub(crate) use columns::{ColumnResolver, LogSchema, Schema};
pub(crate) use format::{detect_format, is_json_array, is_structured};
pub(crate) use header::{find_missing_markers, has_list_header, resolve_header};
pub(crate) use preview::{DELIMITERS, Preview, PreviewRow, check_printed_lists};

/// The number of lines from which the format and the schema are inferred.
pub(crate) const PREVIEW_LINES: usize = 200;
