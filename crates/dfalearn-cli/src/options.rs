//! Options that several commands share.

use std::ops::Deref;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::time::Duration;

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use dfalearn::format::{ModelFormat, ModelWriter, check_writable};
use dfalearn::message::option;
use dfalearn::render::{Hide, Support};
use dfalearn::{Control, Error, Guarantee, Report, Result, Stop};

use crate::incomplete::find_alternative_path;
use crate::terminal;

#[derive(Args)]
#[command(next_help_heading = "Common options")]
pub struct Common {
    /// Print the result as one JSON object
    #[arg(long, global = true)]
    pub json: bool,
    /// Seed for random choices
    #[arg(long, global = true, default_value_t = 0)]
    pub seed: u64,
    /// Threads to use; the result does not depend on it [default: every core]
    #[arg(long, global = true, value_parser = clap::value_parser!(u16).range(1..=1024))]
    threads: Option<u16>,
    /// Stop after this long, and keep the best result so far
    #[arg(long, global = true, value_name = "SECONDS", value_parser = parse_seconds)]
    time_limit: Option<Duration>,
}

impl Common {
    /// Starts the clock, and connects Ctrl-C and the progress bar. Call it once.
    pub fn control(&self) -> Control {
        let control = Control::new().with_threads(self.threads.map_or(0, usize::from));
        terminal::attach(match self.time_limit {
            Some(limit) => control.with_time_limit(limit),
            None => control,
        })
    }

    /// Returns `object` with `--json`, and otherwise `text`.
    pub fn format_result(&self, object: serde_json::Value, text: String) -> String {
        if self.json { object.to_string() } else { text }
    }

    /// Runs a command that has no partial result to keep, so that a stop ends it at once.
    pub fn run_with_exit_on_stop<T>(&self, work: impl FnOnce(&Control) -> T) -> T {
        let control = self.control();
        terminal::exit_on_stop(&control, || work(&control))
    }
}

#[derive(Args)]
pub struct Outputs {
    /// Save to this file, in the format that its extension selects (repeatable; - is standard output)
    #[arg(short = 'o', long = "output", value_name = "FILE")]
    pub paths: Vec<PathBuf>,
}

impl Outputs {
    /// Refuses, before any long work, an output that is an input or that cannot be created.
    pub fn check(&self, inputs: &[&Path]) -> Result<()> {
        for path in self.paths.iter().filter(|path| !is_standard(path)) {
            let refuse = |reason| Err(Error::input(reason).in_file(path.display()));
            if path.parent().is_some_and(|directory| !directory.as_os_str().is_empty() && !directory.is_dir()) {
                return refuse("the directory for this output does not exist");
            }
            check_writable(path)?;
            let Ok(existing) = path.canonicalize() else { continue };
            if inputs.iter().any(|input| input.canonicalize().is_ok_and(|input| input == existing)) {
                return refuse("this output is also an input, and would be overwritten: choose another name");
            }
        }
        Ok(())
    }

    /// Calls `save` for each output. The model of an interrupted run is saved beside a complete one, never over it.
    pub fn save_learned(&self, report: &Report, mut save: impl FnMut(&Path) -> Result<()>) -> Result<()> {
        let is_interrupted = report.guarantee == Guarantee::Incomplete(Stop::Cancelled);
        save_each(&self.paths, |path| {
            let alternative = is_interrupted.then(|| find_alternative_path(path, &self.paths)).flatten();
            let Some(alternative) = alternative else { return save(path) };
            save(&alternative)?;
            terminal::eprint(format!(
                "Kept {}, and saved the incomplete model as {}.",
                path.display(),
                alternative.display()
            ));
            Ok(())
        })
    }

    /// Whether standard output is taken by a file, so that nothing else may be printed there.
    pub fn use_standard_output(&self) -> bool {
        self.paths.iter().any(|path| is_standard(path))
    }

    /// Prints a result, on standard error if standard output is taken.
    pub fn print_summary(&self, text: String) -> Result<()> {
        if !self.use_standard_output() {
            return terminal::print(text);
        }
        terminal::eprint(text);
        Ok(())
    }

    /// The paths, or standard output if there are none.
    pub fn or_standard_output(&self) -> Vec<&Path> {
        if self.paths.is_empty() { vec![Path::new("-")] } else { self.paths.iter().map(PathBuf::as_path).collect() }
    }
}

#[derive(Args)]
pub struct Drawing {
    /// What a drawing omits: the most frequent loops, which are usually errors, the sink, both, or the counts
    #[arg(long, global = true, value_name = "WHAT", value_parser = choice::<Hide>(Hide::NAMES))]
    hide: Option<Hide>,
    /// A drawing omits transitions taken less often than this: a number, or a fraction of the cases such as 5%
    #[arg(long, global = true, value_name = "COUNT")]
    min_support: Option<Support>,
}

impl Drawing {
    pub fn writer(&self) -> ModelWriter {
        ModelWriter { hide: self.hide, min_support: self.min_support, ..ModelWriter::default() }
    }

    /// Returns an error if any option is set, since none applies to `subject`.
    pub fn reject_all(&self, subject: &str) -> Result<()> {
        reject_options([("hide", self.hide.is_some()), ("min_support", self.min_support.is_some())], subject)
    }

    /// Checks that each of `paths` has a model format, and that one is a drawing if any option is set.
    pub fn check_paths(&self, paths: &[PathBuf]) -> Result<()> {
        let formats: Vec<_> = paths.iter().map(|path| ModelFormat::of_path(path)).collect::<Result<_>>()?;
        self.writer().check_formats(&formats)
    }
}

/// Returns an error for the first of `options` that is set, since none applies to `subject`.
pub fn reject_options(options: impl IntoIterator<Item = (&'static str, bool)>, subject: &str) -> Result<()> {
    match options.into_iter().find(|&(_, is_set)| is_set) {
        Some((name, _)) => Err(Error::inapplicable(option(name), subject)),
        None => Ok(()),
    }
}

/// The outputs of a command that saves a model.
#[derive(Args)]
pub struct ModelOutputs {
    #[command(flatten)]
    files: Outputs,
    #[command(flatten)]
    pub drawing: Drawing,
}

impl ModelOutputs {
    /// As [`Outputs::check`]. Each extension must also select a model format, and the drawing options must apply.
    pub fn check_models(&self, inputs: &[&Path]) -> Result<()> {
        self.drawing.check_paths(&self.paths)?;
        self.check(inputs)
    }
}

impl Deref for ModelOutputs {
    type Target = Outputs;

    fn deref(&self) -> &Outputs {
        &self.files
    }
}

/// Calls `save` for every output, even after a failure. Returns the last error, and prints the earlier ones.
pub fn save_each<P>(outputs: impl IntoIterator<Item = P>, mut save: impl FnMut(P) -> Result<()>) -> Result<()> {
    let mut failure = None;
    for output in outputs {
        match save(output) {
            Err(error) if !error.is_closed_pipe() => {
                let is_stop = matches!(error, Error::Stopped(_));
                failure.replace(error).map(terminal::report_error);
                if is_stop {
                    break;
                }
            }
            _ => {}
        }
    }
    failure.map_or(Ok(()), Err)
}

fn is_standard(path: &Path) -> bool {
    path == Path::new("-")
}

/// Parses one of the library's named choices, and lists them in the help.
pub fn choice<T>(names: &'static [&'static str]) -> impl TypedValueParser<Value = T>
where
    T: FromStr<Err = Error> + Clone + Send + Sync + 'static,
{
    PossibleValuesParser::new(names).try_map(|name| name.parse::<T>())
}

pub fn parse_seconds(text: &str) -> std::result::Result<Duration, &'static str> {
    text.parse()
        .ok()
        .and_then(|seconds| Duration::try_from_secs_f64(seconds).ok())
        .ok_or("expected a number of seconds")
}
