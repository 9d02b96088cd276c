//! A command line, and the process group of its runs.

use std::ffi::OsStr;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use dfalearn_core::{Control, Error, Result};

use super::command_line::{CommandError, split_command};
use super::terminal::spawn_in_terminal;
use crate::fingerprint::fingerprint;

/// The longest time between two checks of the [`Control`] while waiting.
pub(crate) const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Sends SIGTERM to its group for each line of text, and SIGKILL at an empty line or the end of its input.
const LEADER_SCRIPT: &str =
    r#"trap '' HUP INT TERM TTIN TTOU; while read line && [ "$line" ]; do kill -s TERM 0; done; kill -s KILL 0"#;

const SCRIPT_EXTENSIONS: &str = "awk bash jar jl js lua mjs php pl ps1 py r rb sed sh tcl ts zsh";

/// A command line that can be run any number of times, from any thread. It is never run through a shell.
///
/// On Unix every run joins one process group, whose leader kills the group when its input ends. That happens when
/// this is dropped, and also when this process dies in any way, so no descendant is left.
pub(crate) struct Program {
    arguments: Vec<String>,
    leader: Option<Child>,
}

impl Program {
    pub(crate) fn parse(command: &str) -> Result<Self> {
        Self::new(split_command(command)?)
    }

    /// The first of `arguments` names the executable.
    pub(crate) fn new(arguments: Vec<String>) -> Result<Self> {
        let mut program = Program { arguments, leader: None };
        if cfg!(unix) {
            let mut leader = Command::new("/bin/sh");
            leader.args(["-c", LEADER_SCRIPT]);
            program.join_group(leader.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()));
            program.leader = Some(leader.spawn().map_err(|error| Error::io("/bin/sh", error))?);
        }
        Ok(program)
    }

    /// Returns the arguments, and the fingerprints of the executable and of any script among them. Other files are
    /// omitted, since the program may write to them.
    pub(crate) fn compute_identity(&self) -> String {
        let is_script = |path| SCRIPT_EXTENSIONS.split(' ').any(|extension| extension == dfalearn_io::extension(path));
        let paths = self.arguments.iter().map(Path::new).enumerate();
        let code_paths = paths.filter(|&(index, path)| path.is_file() && (index == 0 || is_script(path)));
        let fingerprints = code_paths.map(|(_, path)| std::fs::read(path).map(fingerprint).unwrap_or_default());
        self.arguments.iter().cloned().chain(fingerprints).collect::<Vec<_>>().join("\0")
    }

    /// Puts `command` in the leader's process group, or in a new one while there is no leader.
    #[cfg(unix)]
    fn join_group(&self, command: &mut Command) {
        let group = self.leader.as_ref().map_or(0, |leader| leader.id() as i32);
        std::os::unix::process::CommandExt::process_group(command, group);
    }

    #[cfg(not(unix))]
    fn join_group(&self, _: &mut Command) {}

    /// Starts one run, with a pipe to its standard input.
    ///
    /// `word` replaces each argument `{}` and the value in each `--name={}`, or else is appended. It is never
    /// substituted inside other text, which might be a script.
    pub(crate) fn spawn(&self, word: Option<&str>, stdout: Stdio, stderr: Stdio) -> Result<ChildProcess> {
        let mut command = Command::new(&self.arguments[0]);
        let mut last_argument = word;
        for argument in &self.arguments[1..] {
            let is_option = |prefix: &str| prefix.ends_with('=') && !prefix.contains(char::is_whitespace);
            match argument.strip_suffix("{}").filter(|prefix| prefix.is_empty() || is_option(prefix)).zip(word) {
                Some((prefix, word)) => (_, last_argument) = (command.arg(format!("{prefix}{word}")), None),
                None => _ = command.arg(argument),
            }
        }
        self.spawn_command(command.args(last_argument).stdin(Stdio::piped()).stdout(stdout).stderr(stderr))
    }

    pub(crate) fn create_command(&self) -> Command {
        let mut command = Command::new(&self.arguments[0]);
        command.args(&self.arguments[1..]);
        command
    }

    /// Starts any `command` in this program's process group.
    pub(crate) fn spawn_command(&self, command: &mut Command) -> Result<ChildProcess> {
        self.join_group(command);
        let child = command.spawn().map_err(|error| create_spawn_error(command.get_program(), &error))?;
        Ok(ChildProcess { child })
    }

    /// Starts one run in a pseudo-terminal, and returns the terminal's master side. It has a process group of its own.
    pub(crate) fn spawn_in_terminal(&self) -> Result<(ChildProcess, File)> {
        let (child, master) = spawn_in_terminal(self.create_command())
            .map_err(|error| create_spawn_error(self.arguments[0].as_ref(), &error))?;
        Ok((ChildProcess { child }, master))
    }

    /// Sends SIGTERM to every run. Returns false if that is not possible.
    pub(crate) fn terminate_group(&mut self) -> bool {
        let stdin = self.leader.as_mut().and_then(|leader| leader.stdin.as_mut());
        stdin.is_some_and(|stdin| stdin.write_all(b"end\n").is_ok())
    }

    /// Kills every run, with its descendants.
    pub(crate) fn kill_group(&mut self) {
        if let Some(mut leader) = self.leader.take() {
            // A line is written, since a fork of this process may hold the pipe open. Either step fails only if the
            // leader has already exited.
            let _ = leader.stdin.take().map(|mut stdin| stdin.write_all(b"\n"));
            let _ = leader.wait();
        }
    }
}

fn create_spawn_error(program: &OsStr, cause: &io::Error) -> Error {
    let (program, cause) = (program.to_string_lossy().into_owned(), cause.to_string());
    Error::teacher("starting", CommandError::SpawnFailed { program, cause })
}

impl Drop for Program {
    fn drop(&mut self) {
        self.kill_group();
    }
}

/// One run of a [`Program`], which is killed when this is dropped.
pub(crate) struct ChildProcess {
    pub(crate) child: Child,
}

impl ChildProcess {
    /// Returns the exit status, or `None` if the process is still running after `timeout`.
    pub(crate) fn wait_for_exit(&mut self, timeout: Duration, control: &Control) -> Result<Option<ExitStatus>> {
        let start_time = Instant::now();
        loop {
            let status = self.child.try_wait().map_err(|error| Error::io("the teacher's process", error))?;
            let elapsed = start_time.elapsed();
            if status.is_some() || elapsed >= timeout {
                return Ok(status);
            }
            control.check()?;
            std::thread::sleep((elapsed / 8).clamp(Duration::from_micros(50), POLL_INTERVAL));
        }
    }
}

impl Drop for ChildProcess {
    fn drop(&mut self) {
        // These fail only if the process has already exited.
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}
