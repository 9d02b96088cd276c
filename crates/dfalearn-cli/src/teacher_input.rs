//! The options that select and configure the teacher.

use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use dfalearn::teacher::{ProcessTeacher, SystemFile, TeacherOptions, TeacherSource, WordAs};
use dfalearn::{Alphabet, Control, Result};

use crate::model_input::ModelInput;
use crate::options::{choice, parse_seconds};
use crate::terminal::exit_on_stop;

#[derive(Args)]
pub struct TeacherInput {
    #[command(flatten)]
    source: Source,
    /// Take no counterexamples from --target or --regex, and test as on a live teacher
    #[arg(long)]
    black_box: bool,
    /// How --accepts gets a word: as its whole input, as a line, or as the argument {} or the last [default: input]
    #[arg(long, value_name = "MODE", value_parser = choice::<WordAs>(WordAs::NAMES))]
    word_as: Option<WordAs>,
    /// The exit statuses by which --accepts rejects a word [default: all but 124 to 127 and 129 to 159]
    #[arg(long, value_name = "STATUS", value_delimiter = ',')]
    reject_status: Vec<i32>,
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds, help = format!(
        "The timeout for one answer of a program or server [default: {}]",
        ProcessTeacher::DEFAULT_TIMEOUT.as_secs()
    ))]
    query_timeout: Option<Duration>,
    /// Continue when the program crashes or hangs on a word
    #[arg(long)]
    keep_going: bool,
    #[arg(long, value_name = "FILE", help = format!(
        "Append each word that crashes or hangs the program to this file [default: {}]",
        TeacherOptions::DEFAULT_FAILURES
    ))]
    failures: Option<PathBuf>,
}

#[derive(Args)]
#[group(required = true, multiple = false)]
struct Source {
    /// Query this model
    #[arg(long, value_name = "MODEL")]
    target: Option<PathBuf>,
    /// Query this regular expression, which must match a whole word
    #[arg(long, value_name = "RE", allow_hyphen_values = true)]
    regex: Option<String>,
    /// Query this program, which speaks the teacher protocol
    #[arg(long, value_name = "COMMAND")]
    teacher: Option<String>,
    /// Run this program once for each word, which is its standard input; status 0 accepts
    #[arg(long, value_name = "COMMAND")]
    accepts: Option<String>,
    /// Query the server or program that this system file describes
    #[arg(long, value_name = "FILE")]
    system: Option<PathBuf>,
}

impl TeacherInput {
    pub fn is_given(&self) -> bool {
        let Source { target, regex, teacher, accepts, system } = &self.source;
        target.is_some() || system.is_some() || [regex, teacher, accepts].into_iter().any(Option::is_some)
    }

    /// The files that no output may replace.
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        [&self.source.target, &self.source.system, &self.failures].into_iter().filter_map(Option::as_deref)
    }

    pub fn options(&self, alphabet: Option<&Alphabet>) -> TeacherOptions {
        let TeacherInput { black_box, word_as, query_timeout, keep_going, .. } = *self;
        let (reject_status, failures) = (self.reject_status.clone(), self.failures.clone());
        TeacherOptions {
            alphabet: alphabet.cloned(),
            black_box,
            query_timeout,
            word_as,
            reject_status,
            keep_going,
            failures,
        }
    }

    pub fn source(&self, models: &ModelInput, control: &Control) -> Result<TeacherSource> {
        let Source { target, regex, teacher, accepts, system } = &self.source;
        let system =
            system.as_deref().map(|path| exit_on_stop(control, || SystemFile::read(path, control))).transpose()?;
        let model =
            target.as_deref().map(|path| exit_on_stop(control, || models.read_any(path, control))).transpose()?;
        let sources = [
            model.map(|model| TeacherSource::Model(model.model)),
            system.map(|file| TeacherSource::System(Box::new(file))),
            regex.clone().map(TeacherSource::Regex),
            teacher.clone().map(TeacherSource::Program),
            accepts.clone().map(TeacherSource::Accepts),
        ];
        Ok(sources.into_iter().flatten().next().expect("one source is required"))
    }
}
