//! Inputs that are commands. The commands of one run share a new directory.

use std::io::{Read, Seek};
use std::process::{Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use dfalearn_core::{Result, limits};
use tempfile::TempDir;

use super::connections::{Connections, Transfer};
use super::error::{ServerError, StepError, StepResult};
use super::instance::{create_directory, create_setup_error, redact_spawn_error};
use crate::config::template::Template;
use crate::process::Program;

/// How often the size of a command's output is checked.
const SIZE_CHECK_INTERVAL: Duration = Duration::from_millis(50);

/// Dropping this kills what the run's commands left running, and then deletes their directory.
pub(super) struct CommandRunner {
    process_group: Program,
    pub(super) directory: TempDir,
}

impl CommandRunner {
    pub(super) fn new() -> Result<Self> {
        Ok(CommandRunner { process_group: Program::new(Vec::new())?, directory: create_directory()? })
    }

    /// Runs a command with no standard input, and returns the output: its exit status, unless a pattern matches.
    pub(super) fn run_command(&self, arguments: &[Template], connections: &mut Connections) -> StepResult<String> {
        let arguments = Vec::from_iter(arguments.iter().map(|text| text.render_text(&connections.values.current)));
        connections.record_transfer(0, Transfer::Sent(arguments.join(" ").into(), Vec::new()));
        // Unlike a pipe, a file needs no reader, and its end does not depend on the command's descendants.
        let mut output_file = tempfile::tempfile().map_err(create_setup_error)?;
        let clone_file = || output_file.try_clone().map_err(create_setup_error);
        let mut command = Command::new(&arguments[0]);
        command.args(&arguments[1..]).current_dir(&self.directory).stdin(Stdio::null());
        let spawned = self.process_group.spawn_command(command.stdout(clone_file()?).stderr(clone_file()?));
        let mut child = spawned.map_err(|error| redact_spawn_error(error, &connections.values))?;
        let (start_time, timeout) = (Instant::now(), connections.query_timeout);
        let status = loop {
            let status = child.wait_for_exit(SIZE_CHECK_INTERVAL, &connections.control)?;
            if output_file.metadata().map_err(create_setup_error)?.len() > limits::MAX_REPLY_BYTES as u64 {
                return Err(StepError::from_hang(ServerError::TooManyBytes));
            } else if let Some(status) = status {
                break format_status(status);
            } else if start_time.elapsed() > timeout {
                return Err(StepError::from_hang(ServerError::ReplyTimedOut { seconds: timeout.as_secs_f64() }));
            }
        };
        let mut printed = Vec::new();
        output_file.rewind().map_err(create_setup_error)?;
        output_file.take(limits::MAX_REPLY_BYTES as u64).read_to_end(&mut printed).map_err(create_setup_error)?;
        let head = format!("{status}\n");
        connections.record_transfer(0, Transfer::Received([head.as_bytes(), &printed].concat(), Vec::new()));
        Ok(connections.name_status(status, head.as_bytes(), printed.trim_ascii_end()))
    }
}

fn format_status(status: ExitStatus) -> String {
    #[cfg(unix)]
    if let Some(signal) = std::os::unix::process::ExitStatusExt::signal(&status) {
        return format!("SIGNAL_{signal}");
    }
    status.code().unwrap_or_default().to_string()
}
