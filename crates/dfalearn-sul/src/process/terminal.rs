//! Runs a program in a pseudo-terminal.

use std::fs::File;
use std::io;
use std::process::{Child, Command};

/// Starts `command` as the leader of a new session, whose terminal does not echo. Returns the terminal's master side.
#[cfg(unix)]
pub(super) fn spawn_in_terminal(mut command: Command) -> io::Result<(Child, File)> {
    use rustix::termios::{LocalModes, OptionalActions, tcgetattr, tcsetattr};
    let (master, slave) = pty_process::blocking::open().map_err(io::Error::other)?;
    master.resize(pty_process::Size::new(50, 200)).map_err(io::Error::other)?;
    let mut attributes = tcgetattr(&slave)?;
    attributes.local_modes.remove(LocalModes::ECHO);
    tcsetattr(&slave, OptionalActions::Now, &attributes)?;
    command.env("TERM", "dumb");
    let child = pty_process::blocking::Command::from(command).spawn(slave).map_err(io::Error::other)?;
    Ok((child, std::os::fd::OwnedFd::from(master).into()))
}

/// Kills the process group of a `child` from [`spawn_in_terminal`]. If this process dies instead, the group gets SIGHUP.
#[cfg(unix)]
pub(crate) fn kill_session(child: &Child) {
    use rustix::process::{Pid, Signal, kill_process_group};
    // This fails only if the group is empty.
    let _ = kill_process_group(Pid::from_child(child), Signal::KILL);
}

#[cfg(not(unix))]
pub(super) fn spawn_in_terminal(_: Command) -> io::Result<(Child, File)> {
    Err(io::ErrorKind::Unsupported.into())
}

#[cfg(not(unix))]
pub(crate) fn kill_session(_: &Child) {}
