//! Standard output and error, the exit status, the progress bar, and Ctrl-C.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, OnceLock};
use std::time::{Duration, Instant};

use dfalearn::Message;
use dfalearn::format::write_file;
use dfalearn::message::{Diagnostic, OptionRef, OptionValue};
use dfalearn::{Control, Error, Progress, Result, Stop};
use indicatif::{HumanDuration, ProgressBar, ProgressStyle};

/// Work that ends sooner than this shows no bar.
const PROGRESS_DELAY: Duration = Duration::from_millis(500);

/// How often [`exit_on_stop`] checks for a stop, and so how long the work has to end by itself.
const POLL_INTERVAL: Duration = Duration::from_millis(200);

static BAR: OnceLock<ProgressBar> = OnceLock::new();

/// The exit status.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Done = 0,
    /// `diff` or `check` found a difference, or a claim failed.
    Negative = 1,
    BadInput = 2,
    TeacherFailed = 3,
    Interrupted = 130,
}

/// Prints `error`, and returns its exit status.
pub fn report_error(error: Error) -> Status {
    let status = match &error {
        _ if error.is_closed_pipe() => return Status::Done,
        Error::Teacher { .. } => Status::TeacherFailed,
        Error::Stopped(Stop::Cancelled) => Status::Interrupted,
        _ => Status::BadInput,
    };
    eprint(format_args!("error: {}", error.render(format_flag)));
    status
}

/// Lets Ctrl-C cancel `control`, and shows its progress if standard error is a terminal.
pub fn attach(control: Control) -> Control {
    let cancel = control.clone();
    let mut was_interrupted = false;
    // Without a handler, Ctrl-C still ends the process, and files are written atomically.
    let _ = ctrlc::set_handler(move || {
        if std::mem::replace(&mut was_interrupted, true) {
            std::process::exit(Status::Interrupted as i32);
        }
        cancel.cancel();
    });
    if !io::stderr().is_terminal() {
        return control;
    }
    let started = Instant::now();
    control.with_progress(move |progress| {
        if started.elapsed() >= PROGRESS_DELAY {
            show_progress(progress);
        }
    })
}

/// Runs work that has no partial result, and ends the process if it outlasts a stop. A read from a
/// silent pipe or terminal, for one, cannot poll `control`.
pub fn exit_on_stop<T>(control: &Control, work: impl FnOnce() -> T) -> T {
    let (running, ended) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        let watch = move || {
            let mut stopped = None;
            while ended.recv_timeout(POLL_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                if let Some(stop) = std::mem::replace(&mut stopped, control.stopped()) {
                    std::process::exit(report_error(Error::Stopped(stop)) as i32);
                }
            }
        };
        // Without the thread, the work still stops wherever it polls `control`.
        let _ = std::thread::Builder::new().spawn_scoped(scope, watch);
        let _running = running;
        work()
    })
}

fn show_progress(progress: Progress) {
    let bar = BAR.get_or_init(ProgressBar::no_length);
    let label = format_time_left(progress).unwrap_or_default() + &progress.label();
    if bar.message().is_empty() || bar.length() != progress.total {
        let template = match progress.total {
            Some(_) => "{spinner} {msg} {bar:30} {percent}% ({elapsed})",
            None => "{spinner} {msg}: {human_pos} ({elapsed})",
        };
        bar.set_style(ProgressStyle::with_template(template).unwrap_or_else(|_| ProgressStyle::default_bar()));
        progress.total.map_or_else(|| bar.unset_length(), |total| bar.set_length(total));
    }
    if bar.message() != label {
        bar.set_message(label);
    }
    bar.set_position(progress.done);
}

/// Returns the time that the final tests still need, at their rate since the last counterexample.
fn format_time_left(progress: Progress) -> Option<String> {
    static TESTS_START: Mutex<Option<(Instant, u64, u64)>> = Mutex::new(None);
    let (passed, needed) = progress.wait?;
    let mut start = TESTS_START.lock().ok()?;
    start.take_if(|&mut (_, first_passed, first_needed)| first_needed != needed || first_passed > passed);
    let (started, first_passed, _) = *start.get_or_insert_with(|| (Instant::now(), passed, needed));
    let ratio = needed.saturating_sub(passed) as f64 / (passed - first_passed) as f64;
    let left = Duration::try_from_secs_f64(started.elapsed().as_secs_f64() * ratio).ok();
    left.filter(|_| started.elapsed() >= PROGRESS_DELAY).map(|left| format!("{} left, ", HumanDuration(left)))
}

pub fn clear_progress() {
    if let Some(bar) = BAR.get() {
        bar.finish_and_clear();
    }
}

/// Prints a line on standard output. A closed pipe is no failure, and so changes no exit status.
pub fn print(text: impl Display) -> Result<()> {
    clear_progress();
    write_file(Path::new("-"), |out| writeln!(out, "{text}"))
        .or_else(|error| if error.is_closed_pipe() { Ok(()) } else { Err(error) })
}

/// Prints a line on standard error, where it does not mix with results.
pub fn eprint(text: impl Display) {
    clear_progress();
    let _ = writeln!(io::stderr(), "{text}");
}

/// Formats an option that a message refers to as a command-line flag.
pub fn format_flag(option: &OptionRef) -> String {
    let flag = format!("--{}", option.name.replace('_', "-"));
    match &option.value {
        None => flag,
        Some(OptionValue::Choice(choice)) => format!("{flag} {choice}"),
        Some(OptionValue::Text(text)) => format!("{flag} {text:?}"),
        Some(OptionValue::Number(number)) => format!("{flag} {number}"),
    }
}

/// Returns the text of each of `notes`, with options as command-line flags.
pub fn render_notes(notes: &[Message]) -> Vec<String> {
    notes.iter().map(|note| note.render(format_flag)).collect()
}
