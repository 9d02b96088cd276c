//! A live server or program, reached as a system file says. Each layer uses only those above it.
//!
//! | Module | Responsibility |
//! |---|---|
//! | `values` | The values of placeholders, and the redaction of secrets |
//! | `instance`, `connections` | The server's process, and complete replies from its connections |
//! | `command`, `cookies`, `url` | Inputs that are commands, and the state and escaping of HTTP |
//! | `session`, `http`, `exchange` | Resets, and the replies to one request |
//! | `history`, `replay` | Earlier responses, and retries with longer timeouts |
//! | `crash` | The inputs that caused a crash |

mod command;
mod connections;
mod cookies;
mod crash;
mod error;
mod exchange;
mod history;
mod http;
mod instance;
mod replay;
mod session;
mod url;
mod values;

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::Duration;

use crash::CrashDetector;
use dfalearn_core::{Alphabet, Control, Error, Report, Result, Symbol};
pub use error::{ServerError, SystemNote};
use error::{StepError, StepResult};
use history::ROOT;
use replay::Replayer;
use session::Session;
use values::Values;

use crate::base::Teacher;
use crate::config::SystemFile;
use crate::failure::{Failure, FailureLog, OnFailure};
use crate::system::{Outcome, StepCounter, System, try_valid};
use crate::teacher::AnyTeacher;

/// The report mentions the time spent in timeouts once it is this long.
const MIN_REPORTED_IDLE_TIME: Duration = Duration::from_secs(10);

/// The system that a [`SystemFile`] describes. A server that it starts is stopped when it is dropped.
///
/// If it finds that a timeout was too short, [`System::execute`] returns [`Outcome::Invalidated`], and a learner starts
/// again. [`System::reset`] and [`System::step`] cannot report that, so they fail instead.
pub struct Server {
    file: Arc<SystemFile>,
    replayer: Replayer,
    /// The other sessions of a parallel system, which are being reset.
    spare_sessions: VecDeque<JoinHandle<(Session, StepResult<()>)>>,
    /// Whether the session has had an input since its reset.
    needs_reset: bool,
    /// The current run's node in the tree of responses.
    node: usize,
    output: String,
    /// Whether `output` represents a failure, and is repeated until the next reset.
    has_failed: bool,
    failures: FailureLog,
    crash_detector: CrashDetector,
    /// The outputs that no pattern has named, each with the first input that had it.
    unnamed_outputs: BTreeMap<String, Symbol>,
}

impl Server {
    /// Starts the server if `file` says how, and connects. The replies to one message may take `timeout`.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if an environment variable of `file` is not set, or [`Error::Teacher`] with a [`ServerError`]
    /// if the server cannot be started or reached.
    pub fn start(file: &SystemFile, timeout: Duration, control: &Control) -> Result<Self> {
        let file = Arc::new(file.clone());
        let values = Values::new(&file)?;
        let create_session = || Session::new(&file, &values, timeout, control);
        let mut session = create_session();
        session.reset().map_err(|error| error.into_error("starting"))?;
        Ok(Server {
            spare_sessions: (1..file.session_count).map(|_| spawn_reset(create_session())).collect(),
            replayer: Replayer::new(session),
            file,
            needs_reset: false,
            node: ROOT,
            output: String::new(),
            has_failed: false,
            failures: FailureLog::default(),
            crash_detector: CrashDetector::default(),
            unnamed_outputs: BTreeMap::new(),
        })
    }

    /// Sets what to do about inputs that crash or hang the server. To keep going, it is restarted.
    #[must_use]
    pub fn on_failure(mut self, policy: OnFailure) -> Self {
        self.failures.policy = policy;
        self
    }

    fn reset_session(&mut self, counter: &mut StepCounter) -> StepResult<Outcome<()>> {
        (self.node, self.has_failed) = (ROOT, false);
        if std::mem::take(&mut self.needs_reset) {
            match self.spare_sessions.pop_front().map(join_reset) {
                None => self.replayer.session.reset()?,
                Some((session, result)) => {
                    self.spare_sessions.push_back(spawn_reset(std::mem::replace(&mut self.replayer.session, session)));
                    result?;
                }
            }
            try_valid!(self.replayer.verify_previous_run(counter)?);
            self.replayer.timeouts.begin_run();
        }
        Ok(Outcome::Valid(()))
    }

    /// Sends `input`, and sets `output`.
    fn send_input(&mut self, input: Symbol, counter: &mut StepCounter) -> StepResult<Outcome<()>> {
        let Replayer { session, timeouts, responses, .. } = &mut self.replayer;
        session.current_run().push(input);
        // A run that is known to fail is not repeated.
        if let Some(failure) = self.failures.get(session.current_run()) {
            session.current_run().pop();
            (self.output, self.has_failed) = (failure.output().to_owned(), true);
            return Ok(Outcome::Valid(()));
        }
        let previous = responses.get_child(self.node, input).map(|(_, response)| response.clone());
        let response = session.step(input, timeouts, previous.as_ref())?;
        self.crash_detector.check_step(session, input, &response)?;
        let response = try_valid!(self.replayer.verify_response(response, previous, counter)?);
        if self.replayer.session.connections.has_unnamed_reply {
            self.unnamed_outputs.entry(response.output.clone()).or_insert(input);
        }
        self.node = self.replayer.responses.insert(self.node, input, &response, &self.file.alphabet)?;
        self.output = response.output;
        Ok(Outcome::Valid(()))
    }

    /// Records the failure that `input`, or a reset, ended in. If its cause may be earlier, all outputs are invalid.
    fn handle_error(
        &mut self,
        error: StepError,
        input: Option<Symbol>,
        counter: &mut StepCounter,
    ) -> Result<Outcome<()>> {
        let keep_going = self.failures.policy.keep_going;
        let is_crash_expected =
            |input| keep_going && (self.file.address.is_none() || self.crash_detector.has_crashed_on(input));
        let (is_current_run, failure) = match error {
            StepError::Failed(failure @ Failure::Hung(_)) => (input.is_some(), failure),
            StepError::Failed(failure) => (input.is_some_and(is_crash_expected), failure),
            StepError::FailedEarlier(failure) => (false, failure),
            StepError::Other(error) => return Err(error),
        };
        let (run, failure) = match is_current_run {
            true => (self.replayer.session.current_run().clone(), failure),
            false => self.crash_detector.find_cause(&mut self.replayer, failure, !keep_going, counter)?,
        };
        self.replayer.session.stop();
        self.failures.record("the inputs", &self.file.alphabet, &run, &failure)?;
        (self.output, self.has_failed) = (failure.output().to_owned(), true);
        if is_current_run { Ok(Outcome::Valid(())) } else { self.replayer.invalidate(ServerError::UnexplainedFailures) }
    }

    fn execute_uncounted(&mut self, input: Option<Symbol>) -> Result<Option<&str>> {
        match self.execute(input, &mut StepCounter::default())? {
            Outcome::Valid(output) => Ok(output),
            Outcome::Invalidated => Err(Error::teacher("its earlier answers", ServerError::Invalidated)),
        }
    }
}

fn spawn_reset(mut session: Session) -> JoinHandle<(Session, StepResult<()>)> {
    std::thread::spawn(move || {
        let result = session.reset();
        (session, result)
    })
}

fn join_reset<T>(handle: JoinHandle<T>) -> T {
    handle.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))
}

impl Drop for Server {
    fn drop(&mut self) {
        self.spare_sessions.drain(..).for_each(|handle| drop(handle.join()));
    }
}

impl Teacher for Server {
    fn alphabet(&self) -> &Alphabet {
        &self.file.alphabet
    }
}

impl System for Server {
    fn reset(&mut self) -> Result<Option<&str>> {
        self.execute_uncounted(None)
    }

    fn step(&mut self, input: Symbol) -> Result<&str> {
        self.execute_uncounted(Some(input)).map(Option::unwrap_or_default)
    }

    fn execute(&mut self, input: Option<Symbol>, counter: &mut StepCounter) -> Result<Outcome<Option<&str>>> {
        counter.increment(input)?;
        let result = match input {
            None => self.reset_session(counter),
            Some(_) if self.has_failed => Ok(Outcome::Valid(())),
            Some(input) => self.send_input(input, counter),
        };
        self.needs_reset |= input.is_some() || !matches!(result, Ok(Outcome::Valid(())));
        if result.or_else(|error| self.handle_error(error, input, counter))? == Outcome::Invalidated {
            self.unnamed_outputs.clear();
            return Ok(Outcome::Invalidated);
        }
        Ok(Outcome::Valid(input.map(|_| self.output.as_str())))
    }

    fn discard_process(&mut self) -> bool {
        if self.file.start.is_none() || self.file.reset.restart {
            return false;
        }
        self.replayer.session.stop();
        self.needs_reset = true;
        for (mut session, _) in std::mem::take(&mut self.spare_sessions).into_iter().map(join_reset) {
            session.stop();
            self.spare_sessions.push_back(spawn_reset(session));
        }
        true
    }

    fn transcript(&self) -> Vec<String> {
        self.replayer.session.format_transcript()
    }
}

impl AnyTeacher for Server {
    fn system(&mut self) -> Option<&mut dyn System> {
        Some(self)
    }

    fn identity(&self) -> Option<String> {
        Some(self.file.source.clone() + self.failures.identity_suffix())
    }

    fn add_findings(&self, report: &mut Report) {
        self.failures.add_findings(self.alphabet(), true, report);
        let Replayer { responses, timeouts, invalidation_count: count, .. } = &self.replayer;
        let to_step = |(output, &input): (&String, _)| (self.alphabet().name(input).to_owned(), output.clone());
        let steps: Vec<_> = self.unnamed_outputs.iter().map(to_step).collect();
        let notes = [
            responses.first_change.clone(),
            (!steps.is_empty()).then_some(SystemNote::UnnamedReplies { steps }),
            (*count > 0).then_some(SystemNote::Restarted { count: *count }),
            (timeouts.idle_time >= MIN_REPORTED_IDLE_TIME).then_some(SystemNote::MostlyIdle),
        ];
        notes.into_iter().flatten().for_each(|note| report.add_note(note));
    }
}
