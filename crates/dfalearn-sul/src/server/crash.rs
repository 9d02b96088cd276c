//! Detects that a server has crashed, and finds the inputs that caused it.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use dfalearn_core::{Error, Result, Stop, Symbol, Word};

use super::error::{ServerError, StepError, StepResult};
use super::history::Response;
use super::replay::Replayer;
use super::session::Session;
use crate::failure::Failure;
use crate::system::StepCounter;

/// How long a process may take to exit after its connections have closed, and after its last reply.
const EXIT_TIMEOUT: Duration = Duration::from_secs(1);
const EXIT_AFTER_REPLY_TIMEOUT: Duration = Duration::from_millis(100);

/// How long the inputs of a crash are minimised for.
const MINIMIZATION_TIME_LIMIT: Duration = Duration::from_secs(15);

#[derive(Default)]
pub(super) struct CrashDetector {
    /// The inputs that have crashed the server, and whether any of them did so after a reply.
    crashing_inputs: HashMap<Symbol, bool>,
    /// The run up to the first of the current series of unanswered inputs.
    silent_since: Option<Word>,
}

impl CrashDetector {
    pub(super) fn has_crashed_on(&self, input: Symbol) -> bool {
        self.crashing_inputs.contains_key(&input)
    }

    /// Fails if `input` has crashed the server. It waits for an exit only if `input` has caused one before.
    pub(super) fn check_step(&mut self, session: &mut Session, input: Symbol, response: &Response) -> StepResult<()> {
        let has_no_reply = session.has_just_closed || response.is_silent();
        match response.is_silent() {
            true => _ = self.silent_since.get_or_insert_with(|| session.current_run().clone()),
            false => self.silent_since = None,
        }
        match (self.crashing_inputs.get(&input), &session.file.address) {
            (_, None) | (Some(_), _) if session.has_just_closed => session.check_alive(EXIT_TIMEOUT),
            (_, None) => Ok(()),
            (Some(&after_reply), _) if after_reply || has_no_reply => session.check_alive(EXIT_AFTER_REPLY_TIMEOUT),
            _ if has_no_reply => session.check_alive(Duration::ZERO),
            _ => Ok(()),
        }
    }

    /// Returns the run that caused `failure`, which may have been detected late, and the failure that it causes. With
    /// `minimize`, inputs that a crash does not need are removed.
    pub(super) fn find_cause(
        &mut self,
        replayer: &mut Replayer,
        failure: Failure,
        minimize: bool,
        counter: &mut StepCounter,
    ) -> Result<(Word, Failure)> {
        let runs: Vec<Word> =
            replayer.session.recent_runs.iter().rev().filter(|run| !run.is_empty()).cloned().collect();
        let Some(last_run) = runs.first().cloned() else { return Err(Error::teacher("a reset", failure.cause())) };
        let cause = match failure {
            Failure::Hung(_) => return Ok((self.silent_since.take().unwrap_or(last_run), failure)),
            Failure::Crashed(_) if replayer.session.file.start.is_none() => return Ok((last_run, failure)),
            Failure::Crashed(cause) => cause,
        };
        let unconfirmed = match runs.iter().find_map(|run| self.reproduce_crash(replayer, run, counter).transpose()) {
            Some(Ok(crash)) => return Ok(if minimize { self.minimize_crash(replayer, crash, counter) } else { crash }),
            None => ServerError::CrashNotReproduced { cause },
            Some(Err(Error::Stopped(Stop::StepLimit(_)))) => ServerError::CrashNotReplayed { cause },
            Some(Err(error)) => return Err(error),
        };
        Ok((last_run, Failure::Crashed(unconfirmed.into())))
    }

    /// Removes ever smaller chunks of inputs from `crash` while it still reproduces.
    fn minimize_crash(
        &mut self,
        replayer: &mut Replayer,
        mut crash: (Word, Failure),
        counter: &mut StepCounter,
    ) -> (Word, Failure) {
        let (start_time, mut chunk_size, mut offset) = (Instant::now(), crash.0.len() - 1, 0);
        while chunk_size > 0 && start_time.elapsed() < MINIMIZATION_TIME_LIMIT {
            if offset + chunk_size >= crash.0.len() {
                (chunk_size, offset) = (chunk_size / 2, 0);
                continue;
            }
            let candidate = Word::concat(&[&crash.0[..offset], &crash.0[offset + chunk_size..]]);
            match self.reproduce_crash(replayer, &candidate, counter) {
                Ok(Some(shorter)) => crash = shorter,
                Ok(None) => offset += chunk_size,
                // The crash is reported whatever interrupts its minimisation.
                Err(_) => break,
            }
        }
        crash
    }

    /// Returns the prefix of `run` that crashes a fresh server, if one does.
    fn reproduce_crash(
        &mut self,
        Replayer { session, timeouts, .. }: &mut Replayer,
        run: &[Symbol],
        counter: &mut StepCounter,
    ) -> Result<Option<(Word, Failure)>> {
        counter.increment(None)?;
        session.stop();
        session.reset().map_err(|error| error.into_error("starting again"))?;
        for (index, &input) in run.iter().enumerate() {
            counter.increment(Some(input))?;
            let response = session.step(input, timeouts, None);
            let has_replied = response.is_ok() && !session.has_just_closed;
            let timeout = if has_replied && index + 1 < run.len() { EXIT_AFTER_REPLY_TIMEOUT } else { EXIT_TIMEOUT };
            match response.and_then(|_| session.check_alive(timeout)) {
                Ok(()) => {}
                Err(StepError::Failed(failure @ Failure::Crashed(_))) => {
                    *self.crashing_inputs.entry(input).or_default() |= has_replied;
                    return Ok(Some((run[..=index].into(), failure)));
                }
                Err(StepError::Other(error)) => return Err(error),
                Err(_) => break,
            }
        }
        Ok(None)
    }
}
