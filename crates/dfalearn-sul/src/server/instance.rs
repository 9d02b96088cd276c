//! The processes that a system file starts: the server, with its port and its directory, and the reset command.

use std::fs::File;
use std::io::{self, Write};
use std::net::{Ipv4Addr, TcpListener, UdpSocket};
use std::path::Path;
use std::process::{ExitStatus, Stdio};
use std::sync::Arc;
use std::time::{Duration, Instant};

use dfalearn_core::message::Message;
use dfalearn_core::{Control, Error, Result};
use tempfile::TempDir;

use super::error::ServerError;
use super::values::Values;
use crate::config::template::{DIR, PORT, Template};
use crate::config::{Address, SystemFile};
use crate::failure::{attach_output, open_private};
use crate::process::{ChildProcess, CommandError, OutputTail, POLL_INTERVAL, Program, kill_session};
use crate::transport::{self, PipeTransport, Scheme, SourcePortMark};

/// How long a server has to shut down before it is killed.
const SHUTDOWN_TIMEOUT: Duration = Duration::from_secs(2);

/// A running command, and the end of what it has printed.
pub(super) struct Process {
    child: ChildProcess,
    program: Program,
    pub(super) output: OutputTail,
    /// The master side of its pseudo-terminal.
    terminal: Option<Arc<File>>,
}

fn create_program(command: &[Template], values: &Values) -> Result<Program> {
    Program::new(command.iter().map(|argument| argument.render_text(&values.current)).collect())
}

pub(super) fn redact_spawn_error(error: Error, values: &Values) -> Error {
    let Some(CommandError::SpawnFailed { program, cause }) = error.downcast_ref() else { return error };
    let (program, cause) = (values.redact_text(program.as_bytes()), cause.clone());
    Error::teacher("starting", CommandError::SpawnFailed { program, cause })
}

pub(super) fn create_directory() -> Result<TempDir> {
    tempfile::Builder::new().prefix("dfalearn-").tempdir().map_err(create_setup_error)
}

/// Writes the entries of `[files]` into `directory`.
pub(super) fn write_files(file: &SystemFile, directory: &Path, values: &Values) -> Result<()> {
    for (name, contents) in &file.files {
        let (path, bytes) = (directory.join(name), contents.render(&values.current));
        let has_secret = (file.first_variable_index()..file.placeholders.len()).any(|i| contents.has_placeholder(i));
        let write =
            |()| if has_secret { open_private(&path)?.write_all(&bytes) } else { std::fs::write(&path, &bytes) };
        path.parent().map_or(Ok(()), std::fs::create_dir_all).and_then(write).map_err(|e| Error::io(name, e))?;
    }
    Ok(())
}

impl Process {
    /// With `pipes_stdout`, only the standard error goes to [`Self::output`].
    fn spawn(command: &[Template], directory: Option<&Path>, values: &Values, pipes_stdout: bool) -> Result<Self> {
        let program = create_program(command, values)?;
        let (reader, stderr) = io::pipe().map_err(create_setup_error)?;
        let stdout = if pipes_stdout { Stdio::piped() } else { stderr.try_clone().map_err(create_setup_error)?.into() };
        let mut command = program.create_command();
        directory.into_iter().for_each(|directory| _ = command.current_dir(directory));
        let spawned = program.spawn_command(command.stdin(Stdio::piped()).stdout(stdout).stderr(stderr));
        let child = spawned.map_err(|error| redact_spawn_error(error, values))?;
        Ok(Process { child, program, output: OutputTail::new(reader), terminal: None })
    }

    /// All that it prints goes to the terminal.
    fn spawn_in_terminal(command: &[Template], values: &Values) -> Result<Self> {
        let program = create_program(command, values)?;
        let (child, master) = program.spawn_in_terminal().map_err(|error| redact_spawn_error(error, values))?;
        Ok(Process { child, program, output: OutputTail::new(io::empty()), terminal: Some(master.into()) })
    }

    pub(super) fn wait_for_exit(&mut self, timeout: Duration, control: &Control) -> Result<Option<ExitStatus>> {
        self.child.wait_for_exit(timeout, control)
    }

    /// Adds the last lines that it printed to `cause`.
    pub(super) fn attach_output(&self, cause: ServerError, values: &Values) -> Message {
        attach_output(cause, values.redact_lines(&self.output.read_to_end()))
    }
}

/// A server process. Dropping this ends it with all its descendants, and then deletes its directory.
pub(super) struct Instance {
    pub(super) process: Process,
    pub(super) source_port_mark: SourcePortMark,
    start_time: Instant,
    /// Until it has accepted a connection or a datagram, how long it may take to do so.
    pub(super) start_timeout: Option<Duration>,
    _directory: TempDir,
}

impl Instance {
    /// Sets `{dir}` and `{port}` in `values`, writes the files, and starts `command`.
    pub(super) fn start(file: &SystemFile, command: &[Template], values: &mut Values) -> Result<Self> {
        let directory = create_directory()?;
        values.current[DIR] = directory.path().to_string_lossy().into_owned().into();
        if let Some(address @ Address { scheme, endpoint, .. }) = &file.address {
            values.current[PORT] = find_free_port(*scheme).map_err(create_setup_error)?.to_string().into();
            let rendered = address.render_endpoint(&values.current);
            let is_fixed = *scheme != Scheme::Udp && !endpoint.has_placeholder(PORT);
            if is_fixed && transport::connect(*scheme, &rendered, file.long_timeout).is_ok() {
                let endpoint = values.redact_text(rendered.as_bytes());
                return Err(Error::teacher("starting", ServerError::AddressInUse { endpoint }));
            }
        }
        write_files(file, directory.path(), values)?;
        Ok(Instance {
            process: match file.has_terminal {
                true => Process::spawn_in_terminal(command, values)?,
                false => Process::spawn(command, None, values, file.address.is_none())?,
            },
            source_port_mark: SourcePortMark::now(),
            start_time: Instant::now(),
            start_timeout: Some(file.start_timeout),
            _directory: directory,
        })
    }

    pub(super) fn take_pipes(&mut self) -> PipeTransport {
        match &self.process.terminal {
            Some(master) => PipeTransport::of_terminal(master),
            None => PipeTransport::of_child(&mut self.process.child.child),
        }
    }

    /// Handles an attempt to reach the server that failed with `cause` while it is starting. Returns after a short
    /// delay if the attempt should be repeated.
    pub(super) fn wait_for_retry(&mut self, cause: io::Error, values: &Values, control: &Control) -> Result<()> {
        let (elapsed, timeout) = (self.start_time.elapsed(), self.start_timeout.unwrap_or_default());
        let delay = (elapsed / 8).clamp(Duration::from_millis(1), POLL_INTERVAL);
        let cause = match self.process.wait_for_exit(delay, control)? {
            Some(status) if status.success() => ServerError::Daemonized,
            Some(status) => ServerError::ExitedAtStart { status },
            None if elapsed < timeout => return Ok(()),
            None => ServerError::StartTimedOut { seconds: timeout.as_secs_f64(), cause: cause.into() },
        };
        Err(Error::teacher("starting", self.process.attach_output(cause, values)))
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        if self.process.terminal.is_some() {
            return kill_session(&self.process.child.child);
        }
        // A wrapper such as `docker run` forwards SIGTERM to its server, and cannot forward SIGKILL.
        if self.process.program.terminate_group() {
            let _ = self.process.wait_for_exit(SHUTDOWN_TIMEOUT, &Control::new());
        }
        self.process.program.kill_group();
    }
}

pub(super) fn create_setup_error(cause: io::Error) -> Error {
    Error::teacher("starting", ServerError::SetupFailed { cause: cause.into() })
}

fn find_free_port(scheme: Scheme) -> io::Result<u16> {
    let any_port = (Ipv4Addr::LOCALHOST, 0);
    Ok(match scheme {
        Scheme::Udp => UdpSocket::bind(any_port)?.local_addr()?.port(),
        _ => TcpListener::bind(any_port)?.local_addr()?.port(),
    })
}

/// Runs `command` in `directory`, or else in the current one. It must succeed within `timeout`.
pub(super) fn run_reset_command(
    command: &[Template],
    directory: Option<&Path>,
    values: &Values,
    timeout: Duration,
    control: &Control,
) -> Result<()> {
    let mut process = Process::spawn(command, directory, values, false)?;
    process.child.child.stdin = None;
    let cause = match process.wait_for_exit(timeout, control)? {
        Some(status) if status.success() => return Ok(()),
        Some(status) => ServerError::ResetCommandFailed { status },
        None => ServerError::ResetCommandTimedOut { seconds: timeout.as_secs_f64() },
    };
    Err(Error::teacher("the command that resets it", process.attach_output(cause, values)))
}
