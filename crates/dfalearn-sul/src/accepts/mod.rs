//! A program that is run once for each word, and answers with its exit status.

mod error;
mod rejections;

use std::io::Write;
use std::process::{ExitStatus, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant};

pub use error::{AcceptsError, RejectionNote, StatusMeaning};
use rejections::Rejections;

use crate::base::Teacher;
use crate::failure::{Failure, FailureLog, OnFailure, attach_output};
use crate::process::{OutputTail, Program, format_last_lines};
use crate::teacher::{AnyTeacher, MembershipTeacher};
use dfalearn_core::{Alphabet, Control, Error, Report, Result, Sample, Split, Stop, Symbol};

/// How long a run may continue after another has failed.
const CANCEL_POLL_INTERVAL: Duration = Duration::from_millis(250);

/// The number of bytes that any pipe buffers without a reader.
const PIPE_BYTES: usize = 512;

dfalearn_core::named_enum! {
    /// How a program is given a word.
    #[derive(Default)]
    pub enum WordAs as "way to pass a word" {
        /// As its whole standard input, with no line ending.
        #[default]
        Input = "input",
        /// As one line on its standard input.
        Line = "line",
        /// In place of the argument `{}`, or else as the last argument.
        Argument = "argument",
    }
}

/// Runs a command once for each word's [text](Alphabet::text). Status 0 accepts, and another rejects unless it says
/// that the program could not run or crashed. That is an error, as is a signal or a time-out.
///
/// It runs one process for each thread of the [`Control`].
pub struct AcceptsTeacher {
    runner: Runner,
    /// Each active run has its own process group, so that one that hangs can be killed with its descendants.
    idle_programs: Vec<Program>,
    identity: String,
    failures: FailureLog,
    rejections: Rejections,
    has_accepted: bool,
}

struct Runner {
    command: String,
    alphabet: Alphabet,
    word_as: WordAs,
    reject_status: Vec<i32>,
    timeout: Duration,
    control: Control,
}

enum Answer {
    Accepted,
    Rejected { code: i32, stderr: String },
    Failed(Failure),
}

impl AcceptsTeacher {
    /// Creates the teacher that runs `command`, which is split as a shell would split it.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if `command` is malformed.
    pub fn new(command: &str, alphabet: Alphabet, timeout: Duration, control: &Control) -> Result<Self> {
        let program = Program::parse(command)?;
        let (word_as, reject_status, failures, rejections) = Default::default();
        let (command, control) = (command.to_owned(), control.clone());
        let runner = Runner { command, alphabet, word_as, reject_status, timeout, control };
        let identity = program.compute_identity();
        Ok(AcceptsTeacher { runner, identity, idle_programs: vec![program], failures, rejections, has_accepted: false })
    }

    /// Sets how words are passed.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the alphabet has a character that cannot be passed as `word_as` says.
    pub fn with_word_as(mut self, word_as: WordAs) -> Result<Self> {
        let alphabet = &self.runner.alphabet;
        let contains_character =
            |c: char| alphabet.separator().contains(c) || alphabet.names().iter().any(|name| name.contains(c));
        match word_as {
            WordAs::Line if contains_character('\n') => Err(Error::input(AcceptsError::LineBreakInAlphabet)),
            WordAs::Argument if contains_character('\0') => Err(Error::input(AcceptsError::NulInAlphabet)),
            _ => {
                self.runner.word_as = word_as;
                Ok(self)
            }
        }
    }

    /// Treats `statuses` as rejections, and any other status but 0 as a crash. An empty list keeps the default.
    #[must_use]
    pub fn with_reject_status(mut self, statuses: &[i32]) -> Self {
        self.runner.reject_status = statuses.to_vec();
        self
    }

    /// Sets what to do about a word on which the program crashes or hangs.
    #[must_use]
    pub fn on_failure(mut self, policy: OnFailure) -> Self {
        self.failures.policy = policy;
        self
    }

    /// The alphabet for a teacher of text whose user has named none: printable ASCII and the characters
    /// of the examples, since a few examples seldom show every digit and letter that is allowed.
    /// Examples whose symbols are not characters keep their own alphabet.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if the alphabet exceeds a limit.
    pub fn default_alphabet(examples: Option<&Sample>) -> Result<Alphabet> {
        match examples.map(Sample::alphabet) {
            Some(tokens) if !tokens.separator().is_empty() => Ok(tokens.clone()),
            characters => {
                let example_characters = characters.into_iter().flat_map(Alphabet::names).cloned();
                Ok(Alphabet::sorted((' '..='~').map(String::from).chain(example_characters))?
                    .with_split(Split::Characters))
            }
        }
    }
}

impl Runner {
    fn run_program(&self, program: &Program, word: &[Symbol], is_cancelled: &AtomicBool) -> Result<Answer> {
        let text = self.alphabet.text(word);
        let (argument, text) = match self.word_as {
            WordAs::Input => (None, text),
            WordAs::Line => (None, text + "\n"),
            WordAs::Argument => (Some(text), String::new()),
        };
        let mut process = program.spawn(argument.as_deref(), Stdio::null(), Stdio::piped())?;
        let stderr = OutputTail::new(process.child.stderr.take().expect("standard error is piped"));
        let (mut input, fits_in_pipe) =
            (process.child.stdin.take().expect("the input is piped"), text.len() <= PIPE_BYTES);
        // A program may answer without reading all of the word, so a failed write means nothing.
        let mut write = move || drop(input.write_all(text.as_bytes()));
        if fits_in_pipe {
            write();
            drop(write);
        } else {
            thread::spawn(write);
        }
        let create_cause = |error| attach_output(error, format_last_lines(&stderr.read_to_end()));
        let start_time = Instant::now();
        while let Some(remaining) = self.timeout.checked_sub(start_time.elapsed()) {
            if let Some(status) = process.wait_for_exit(remaining.min(CANCEL_POLL_INTERVAL), &self.control)? {
                return Ok(match self.get_rejection_code(status) {
                    _ if status.success() => Answer::Accepted,
                    Ok(code) => {
                        Answer::Rejected { code, stderr: String::from_utf8_lossy(&stderr.read_to_end()).into() }
                    }
                    Err(error) => Answer::Failed(Failure::Crashed(create_cause(error))),
                });
            }
            if is_cancelled.load(Ordering::Relaxed) {
                return Err(Error::Stopped(Stop::Cancelled));
            }
        }
        Ok(Answer::Failed(Failure::Hung(create_cause(AcceptsError::TimedOut { seconds: self.timeout.as_secs_f64() }))))
    }

    /// Returns the exit code if it rejects. Shells, `env` and `timeout` report on the program that they ran with 124 and up.
    fn get_rejection_code(&self, status: ExitStatus) -> std::result::Result<i32, AcceptsError> {
        let code = status.code().ok_or(AcceptsError::Killed { status })?;
        let meaning = match code {
            _ if self.reject_status.contains(&code) => return Ok(code),
            _ if !self.reject_status.is_empty() => StatusMeaning::Unlisted,
            124 => StatusMeaning::Timeout,
            125..=127 => StatusMeaning::NotRun,
            129..=159 => StatusMeaning::Signal { number: code - 128 },
            // Windows ends a process with the code of its exception, from 0xC0000000 up.
            -0x4000_0000..-0x3000_0000 => StatusMeaning::Exception,
            _ => return Ok(code),
        };
        Err(AcceptsError::FailureStatus { code, meaning })
    }
}

impl Teacher for AcceptsTeacher {
    fn alphabet(&self) -> &Alphabet {
        &self.runner.alphabet
    }
}

impl MembershipTeacher for AcceptsTeacher {
    fn accepts(&mut self, word: &[Symbol]) -> Result<bool> {
        let mut answer = false;
        let mut store_answer = |_, accepted| {
            answer = accepted;
            Ok(())
        };
        self.accepts_each(&[word], &mut store_answer).map(|()| answer)
    }

    fn accepts_each(
        &mut self,
        words: &[&[Symbol]],
        on_answer: &mut dyn FnMut(usize, bool) -> Result<()>,
    ) -> Result<()> {
        let (runner, is_cancelled) = (&self.runner, &AtomicBool::new(false));
        let (sender, results) = mpsc::channel();
        thread::scope(|scope| {
            let spawn_run = |index: usize, idle_programs: &mut Vec<Program>| {
                let (program, sender) =
                    (idle_programs.pop().map_or_else(|| Program::parse(&runner.command), Ok)?, sender.clone());
                scope.spawn(move || {
                    drop(sender.send((index, runner.run_program(&program, words[index], is_cancelled), program)))
                });
                Ok(())
            };
            let mut pending_indices = 0..words.len();
            let spawn_result = pending_indices
                .by_ref()
                .take(runner.control.threads())
                .try_for_each(|index| spawn_run(index, &mut self.idle_programs));
            // A run starts only once an answer is stored, so a kill loses no more than the active runs.
            let handle_result = |(index, answer, program): (usize, Result<Answer>, Program)| {
                let (word, answer) = (words[index], answer?);
                match &answer {
                    Answer::Accepted => self.has_accepted = true,
                    Answer::Rejected { code, stderr } => {
                        self.rejections.record(word, &runner.alphabet.text(word), *code, stderr);
                    }
                    Answer::Failed(failure) => self.failures.record("the word", &runner.alphabet, word, failure)?,
                }
                self.idle_programs.extend((!matches!(answer, Answer::Failed(_))).then_some(program));
                on_answer(index, matches!(answer, Answer::Accepted))?;
                pending_indices.next().map_or(Ok(()), |index| spawn_run(index, &mut self.idle_programs))
            };
            let result = spawn_result.and_then(|()| results.iter().take(words.len()).try_for_each(handle_result));
            is_cancelled.store(true, Ordering::Relaxed);
            result
        })
    }
}

impl AnyTeacher for AcceptsTeacher {
    fn membership(&mut self) -> Option<&mut dyn MembershipTeacher> {
        Some(self)
    }

    fn identity(&self) -> Option<String> {
        let Runner { alphabet, word_as, reject_status, .. } = &self.runner;
        let mut identity = format!("{}\0{}{}", self.identity, alphabet.separator(), self.failures.identity_suffix());
        // The defaults add nothing, since stored caches hold the fingerprint of this text.
        if *word_as != WordAs::Input || !reject_status.is_empty() {
            identity += &format!("\0{word_as}\0{reject_status:?}");
        }
        Some(identity)
    }

    fn add_findings(&self, report: &mut Report) {
        self.failures.add_findings(self.alphabet(), false, report);
        report
            .notes
            .extend(self.rejections.create_notes(self.alphabet(), self.has_accepted).into_iter().map(Into::into));
    }
}
