//! Creates a teacher from a user's options. The command and Python fill these in, and share this logic.

use std::path::PathBuf;
use std::time::Duration;

use crate::accepts::{AcceptsTeacher, WordAs};
use crate::automaton::AutomatonTeacher;
use crate::closure::ClosureTeacher;
use crate::config::SystemFile;
use crate::error::TeacherError;
use crate::failure::OnFailure;
use crate::machine::MachineSystem;
use crate::protocol::ProcessTeacher;
use crate::server::Server;
use crate::teacher::AnyTeacher;
use dfalearn_core::message::option;
use dfalearn_core::{Alphabet, Control, Dfa, Error, Model, Result, Sample};

/// The source of a teacher's answers.
#[derive(Clone, Debug)]
#[allow(clippy::large_enum_variant, reason = "there is one for a whole run")]
pub enum TeacherSource {
    /// A known model of any kind.
    Model(Model),
    /// The words that a regular expression matches whole.
    Regex(String),
    /// The command line of a program that speaks the teacher protocol.
    Program(String),
    /// The command line of a program that is run once for each word.
    Accepts(String),
    /// A server, as a system file describes it.
    System(Box<SystemFile>),
}

/// How a teacher is queried. An option that its teacher would ignore is an error.
///
/// ```
/// # mod dfalearn { pub use {dfalearn_core::*, dfalearn_sul as teacher}; }
/// use dfalearn::teacher::{TeacherOptions, TeacherSource};
/// use dfalearn::Control;
///
/// let (source, control) = (TeacherSource::Regex("(ab)*".to_owned()), Control::new());
/// let mut teacher = TeacherOptions { black_box: true, ..Default::default() }.start(&source, None, &control)?;
/// assert!(teacher.membership().is_some() && teacher.equivalence().is_none());
/// # Ok::<(), dfalearn::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct TeacherOptions {
    /// The symbols, for a teacher that does not name its own. See [`AcceptsTeacher::default_alphabet`].
    pub alphabet: Option<Alphabet>,
    /// Takes no counterexamples from a known model, so that hypotheses are tested.
    pub black_box: bool,
    /// How long a program may take over one answer. By default [`ProcessTeacher::DEFAULT_TIMEOUT`].
    pub query_timeout: Option<Duration>,
    /// See [`AcceptsTeacher::with_word_as`].
    pub word_as: Option<WordAs>,
    /// See [`AcceptsTeacher::with_reject_status`].
    pub reject_status: Vec<i32>,
    /// See [`OnFailure::keep_going`].
    pub keep_going: bool,
    /// See [`OnFailure::save_to`]. By default [`Self::DEFAULT_FAILURES`].
    pub failures: Option<PathBuf>,
}

impl TeacherOptions {
    /// Where the words that crash or hang a program are saved, unless the user says otherwise.
    pub const DEFAULT_FAILURES: &str = "dfalearn-failures.jsonl";

    /// Starts the teacher for `source`. `examples` extend a default alphabet. Dropping it ends its processes.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if an option does not apply to `source`, or [`Error::Teacher`] if it cannot be started.
    pub fn start(
        &self,
        source: &TeacherSource,
        examples: Option<&Sample>,
        control: &Control,
    ) -> Result<Box<dyn AnyTeacher>> {
        self.check_applicable(Some(source))?;
        let timeout = self.query_timeout.unwrap_or(ProcessTeacher::DEFAULT_TIMEOUT);
        // A symbolic link at the default path would lead to a file that the user did not name.
        let default_path = Some(PathBuf::from(Self::DEFAULT_FAILURES)).filter(|path| !path.is_symlink());
        let save_to = self.failures.clone().or(default_path);
        let policy = OnFailure { keep_going: self.keep_going, save_to };
        Ok(match source {
            TeacherSource::Program(command) => {
                Box::new(ProcessTeacher::start(command, timeout, control)?.on_failure(policy))
            }
            TeacherSource::Accepts(command) => Box::new(
                AcceptsTeacher::new(command, self.choose_alphabet(examples)?, timeout, control)?
                    .with_word_as(self.word_as.unwrap_or_default())?
                    .with_reject_status(&self.reject_status)
                    .on_failure(policy),
            ),
            TeacherSource::System(file) => Box::new(Server::start(file, timeout, control)?.on_failure(policy)),
            TeacherSource::Regex(pattern) => {
                self.create_model_teacher(Dfa::from_regex(pattern, self.alphabet.as_ref(), control)?.into(), control)?
            }
            TeacherSource::Model(model) => {
                let model = self.alphabet.as_ref().map_or_else(|| Ok(model.clone()), |symbols| model.over(symbols))?;
                self.create_model_teacher(model, control)?
            }
        })
    }

    /// Gives a teacher with no alphabet of its own that of `model`. With no `source`, the teacher is a callback.
    #[must_use]
    pub fn for_model(mut self, model: &Model, source: Option<&TeacherSource>) -> Self {
        if matches!(source, None | Some(TeacherSource::Accepts(_))) {
            self.alphabet.get_or_insert_with(|| model.alphabet().clone());
        }
        self
    }

    /// Returns the alphabet for a teacher that is a callback, to which no other option applies.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if another option is set.
    pub fn alphabet_for_callback(&self, examples: Option<&Sample>) -> Result<Alphabet> {
        self.check_applicable(None)?;
        self.choose_alphabet(examples)
    }

    fn choose_alphabet(&self, examples: Option<&Sample>) -> Result<Alphabet> {
        self.alphabet.clone().map_or_else(|| AcceptsTeacher::default_alphabet(examples), Ok)
    }

    fn create_model_teacher(&self, model: Model, control: &Control) -> Result<Box<dyn AnyTeacher>> {
        Ok(match model {
            Model::Dfa(dfa) if self.black_box => Box::new(ClosureTeacher::of_dfa(dfa)),
            Model::Dfa(dfa) => Box::new(AutomatonTeacher::new(&dfa).with_control(control)),
            machine if self.black_box => Box::new(MachineSystem::new(machine)?.black_box()),
            machine => Box::new(MachineSystem::new(machine)?),
        })
    }

    fn check_applicable(&self, source: Option<&TeacherSource>) -> Result<()> {
        let is_known = matches!(source, Some(TeacherSource::Model(_) | TeacherSource::Regex(_)));
        let is_accepts = matches!(source, Some(TeacherSource::Accepts(_)));
        let is_program = source.is_some() && !is_known;
        if self.alphabet.is_some() && is_program && !is_accepts {
            return Err(Error::input(TeacherError::OwnAlphabet));
        }
        let (accepts, program) = ("a program that is run for each word", "a program or a server");
        for (name, is_set, applies, teachers) in [
            ("black_box", self.black_box, is_known, "a model or a regular expression"),
            ("word_as", self.word_as.is_some(), is_accepts, accepts),
            ("reject_status", !self.reject_status.is_empty(), is_accepts, accepts),
            ("query_timeout", self.query_timeout.is_some(), is_program, program),
            ("keep_going", self.keep_going, is_program, program),
            ("failures", self.failures.is_some(), is_program, program),
        ] {
            if is_set && !applies {
                return Err(Error::input(TeacherError::InapplicableOption { option: option(name), teachers }));
            }
        }
        match self.reject_status.contains(&0) {
            true => Err(Error::input(TeacherError::ZeroRejectStatus { option: option("reject_status") })),
            false => Ok(()),
        }
    }
}
