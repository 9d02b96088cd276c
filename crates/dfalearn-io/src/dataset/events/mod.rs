//! Groups the events of a log into traces. Any reader that produces an [`Event`] for each record is a source of logs.

mod cases;
mod clock;
mod time;
mod traces;

pub(crate) use time::{is_date, parse_iso};
pub(crate) use traces::{Event, EventTime, KEY_SEPARATOR, TraceBuilder};
