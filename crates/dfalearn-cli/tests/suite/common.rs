//! Runs the built command in a temporary directory.

use std::io::Write;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use std::sync::mpsc::{self, RecvTimeoutError, Sender};
use std::thread;
use std::time::Duration;

use serde_json::Value;

/// The time for which a test may hold a [`Scratch`].
const TEST_TIMEOUT: Duration = Duration::from_secs(300);

/// A test's working directory. It also bounds the test: see [`start_watchdog`].
pub struct Scratch(tempfile::TempDir, #[expect(dead_code, reason = "dropping it stops the watchdog")] Sender<()>);

/// Fails the whole run, and kills its child processes, unless the result is dropped within [`TEST_TIMEOUT`].
fn start_watchdog() -> Sender<()> {
    let (sender, receiver) = mpsc::channel();
    let test = thread::current().name().unwrap_or_default().to_owned();
    thread::spawn(move || {
        if receiver.recv_timeout(TEST_TIMEOUT) == Err(RecvTimeoutError::Timeout) {
            // The test harness would capture `eprintln!`.
            let _ = writeln!(std::io::stderr(), "{test} timed out after {TEST_TIMEOUT:?}");
            let _ = Command::new("pkill").args(["-KILL", "-P", &std::process::id().to_string()]).status();
            std::process::exit(101);
        }
    });
    sender
}

#[derive(Debug)]
pub struct Outcome {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Scratch {
    pub fn new() -> Self {
        Scratch(tempfile::tempdir().unwrap(), start_watchdog())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        std::fs::write(self.path(name), contents).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// A model file, less how text splits into symbols, which only some teachers know.
    pub fn automaton(&self, name: &str) -> String {
        self.read(name).lines().filter(|line| !line.starts_with(r#" "split":"#)).collect()
    }

    /// The command with these arguments, split as a shell would split them.
    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_dfalearn"));
        command.args(shlex::split(arguments).unwrap()).current_dir(self.0.path()).stdin(Stdio::null());
        command
    }

    pub fn run(&self, arguments: &str) -> Outcome {
        Outcome::of(&mut self.command(arguments))
    }

    pub fn run_with_input(&self, arguments: &str, input: impl AsRef<[u8]>) -> Outcome {
        self.write("standard-input", input);
        Outcome::of(self.command(arguments).stdin(std::fs::File::open(self.path("standard-input")).unwrap()))
    }

    /// What a run that must succeed prints.
    pub fn ok(&self, arguments: &str) -> String {
        let outcome = self.run(arguments);
        assert_eq!(outcome.status, 0, "{arguments}: {outcome:?}");
        outcome.stdout
    }

    pub fn json(&self, arguments: &str) -> Value {
        serde_json::from_str(&self.ok(&format!("{arguments} --json"))).unwrap()
    }

    /// Checks that a run fails with this status, and that its message holds each of `parts`.
    pub fn fails(&self, arguments: &str, status: i32, parts: &[&str]) {
        let outcome = self.run(arguments);
        assert_eq!(outcome.status, status, "{arguments}: {outcome:?}");
        for part in parts {
            assert!(outcome.stderr.contains(part), "{arguments}: no {part:?} in {outcome:?}");
        }
    }
}

impl Outcome {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Outcome { status: output.status.code().unwrap(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}
