//! Converts the lines of a raw text log to events, with no knowledge of the program that wrote them.
//!
//! From a sample of lines, [`Header::infer`] finds the timestamp and the other leading fields, [`rank_case_keys`] finds
//! the variable that identifies a case, and [`mine_templates`] separates constant text from variables. A [`LogParser`]
//! then applies all three to any number of lines in bounded memory.

mod case_key;
mod header;
mod matcher;
mod mining;
mod parser;
mod timestamp;
mod token;

pub use case_key::{CaseKey, CaseKeyCandidate, rank_case_keys};
pub use header::{Header, is_raw_log};
pub use mining::{mine_message_templates, mine_templates};
pub use parser::{LogEvent, LogParser, normalize_line};
pub use timestamp::TimeField;

/// The number of leading lines from which a reader should infer the format.
pub const MAX_SAMPLE_LINES: usize = 100_000;

/// The total size of those lines.
pub const MAX_SAMPLE_BYTES: usize = 16 << 20;

/// The number of distinct masked messages that are mined or cached. Any further one is masked each time that it occurs.
pub const MAX_SIGNATURES: usize = 20_000;

/// The number of leading bytes of a message that determine its template.
pub const MAX_MESSAGE_BYTES: usize = 2048;

/// The number of leading words and variables of a message that determine its template.
pub const MAX_MESSAGE_TOKENS: usize = 127;

/// Returns at most about `max_count` of `lines`, at equal intervals.
fn subsample<'a>(lines: &[&'a str], max_count: usize) -> Vec<&'a str> {
    // An odd step does not alias with messages that alternate.
    lines.iter().copied().step_by((lines.len() / max_count) | 1).collect()
}
