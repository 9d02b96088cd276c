//! Runs a user's program, such that none of its processes outlives the learner.

mod command_line;
mod program;
mod tail;
mod terminal;

pub use command_line::CommandError;
pub(crate) use command_line::split_command;
pub(crate) use program::{ChildProcess, POLL_INTERVAL, Program};
pub(crate) use tail::{OutputTail, format_last_lines};
pub(crate) use terminal::kill_session;
