//! Steps a session, and replays its run with longer timeouts whenever a reply or a close may have been missed.

use std::collections::HashMap;

use dfalearn_core::{Error, Result, Symbol};

use super::error::{ServerError, StepError, StepResult};
use super::history::{ROOT, Response, ResponseTree};
use super::session::{AmbiguousClose, Session};
use crate::failure::Failure;
use crate::system::{Outcome, StepCounter, try_valid};
use crate::timeout::{AdaptiveTimeout, ReplyTimeouts};

/// How often outputs may be invalidated, and how often a retry may find nothing, before the server is at fault.
const MAX_INVALIDATIONS: u64 = 20;
const MAX_FUTILE_RETRIES: u64 = 20;

/// How many retries that find nothing are followed by one with the longest timeouts.
const MAX_LONG_RETRIES: u64 = 2;

/// How many replays must show that a request with a given output leaves its connection open.
const OPEN_CONFIRMATIONS: u8 = 2;

pub(super) struct Replayer {
    pub(super) session: Session,
    pub(super) timeouts: AdaptiveTimeout,
    pub(super) responses: ResponseTree,
    pub(super) invalidation_count: u64,
    futile_retry_count: u64,
    /// Whether the replies at the end of a run have turned out to be the server's reaction to the close.
    replies_to_close: bool,
    /// For a request's index and output, how many replays found its connection still open.
    open_confirmations: HashMap<(usize, String), u8>,
}

impl Replayer {
    pub(super) fn new(session: Session) -> Self {
        let file = &session.file;
        Replayer {
            timeouts: AdaptiveTimeout::new(file.request_count, file.short_timeout, file.long_timeout),
            session,
            responses: ResponseTree::default(),
            invalidation_count: 0,
            futile_retry_count: 0,
            replies_to_close: false,
            open_confirmations: HashMap::new(),
        }
    }

    /// Discards all responses. Fails with `cause` if that has happened too often.
    pub(super) fn invalidate<T>(&mut self, cause: ServerError) -> Result<Outcome<T>> {
        if self.invalidation_count == MAX_INVALIDATIONS {
            return Err(Error::teacher("its earlier answers", cause));
        }
        (self.invalidation_count, self.responses) = (self.invalidation_count + 1, ResponseTree::default());
        Ok(Outcome::Invalidated)
    }

    /// Returns `response`, which the session's last step gave, or a corrected one. `previous` is the response that the
    /// same inputs gave before.
    pub(super) fn verify_response(
        &mut self,
        mut response: Response,
        previous: Option<Response>,
        counter: &mut StepCounter,
    ) -> StepResult<Outcome<Response>> {
        if let Some(close) = self.session.ambiguous_close.take() {
            response = try_valid!(self.probe_close(close, counter)?).unwrap_or(response);
        }
        let has_count_changed = previous.is_some_and(|previous| previous.reply_counts != response.reply_counts);
        if self.session.file.barrier.is_none() && (has_count_changed || self.session.unexpected_reply.is_some()) {
            response = try_valid!(self.retry_run(counter)?).unwrap_or(response);
        }
        // A value that was not yet known to be a secret may be in an earlier output.
        let new_secrets = std::mem::take(&mut self.session.connections.values.new_secrets);
        if new_secrets.iter().any(|value| self.responses.contains_value(value)) {
            return Ok(self.invalidate(ServerError::CapturedTooLate)?);
        }
        Ok(Outcome::Valid(response))
    }

    /// After a reset, retries the previous run if replies were left over at its end, and resets again.
    pub(super) fn verify_previous_run(&mut self, counter: &mut StepCounter) -> StepResult<Outcome<()>> {
        if self.session.unexpected_reply.is_none() || self.session.file.barrier.is_some() || self.replies_to_close {
            return Ok(Outcome::Valid(()));
        }
        let adjustment_count = self.timeouts.adjustment_count;
        self.session.recent_runs.pop();
        try_valid!(self.retry_run(counter)?);
        self.replies_to_close = self.timeouts.adjustment_count == adjustment_count;
        counter.increment(None)?;
        self.session.reset().map(Outcome::Valid)
    }

    /// Replays the current run with a pause before its last request, to see whether the one before it caused `close`.
    fn probe_close(
        &mut self,
        close: AmbiguousClose,
        counter: &mut StepCounter,
    ) -> StepResult<Outcome<Option<Response>>> {
        let AmbiguousClose { previous_exchange, latency } = close;
        if self.open_confirmations.get(&previous_exchange) >= Some(&OPEN_CONFIRMATIONS) {
            return Ok(Outcome::Valid(None));
        }
        let file = &self.session.file;
        let timeout = (file.short_timeout * 10).max(latency.min(file.long_timeout) * 4);
        self.timeouts.close_probe = Some((previous_exchange.0, timeout));
        let response = self.replay_run(counter);
        self.timeouts.close_probe = None;
        *self.open_confirmations.entry(previous_exchange).or_default() +=
            u8::from(self.session.ambiguous_close.is_some());
        response
    }

    /// Replays the current run with longer timeouts, and returns its last response if it was replayed.
    fn retry_run(&mut self, counter: &mut StepCounter) -> StepResult<Outcome<Option<Response>>> {
        let (file, unexpected_reply) = (self.session.file.clone(), self.session.unexpected_reply.take());
        if self.futile_retry_count >= MAX_FUTILE_RETRIES {
            let Some(reply) = unexpected_reply.filter(|reply| !reply.is_empty()) else {
                return Ok(Outcome::Valid(None));
            };
            let query = format!("the inputs {}", file.alphabet.quote(self.session.current_run()));
            return Err(Error::teacher(query, ServerError::UnsolicitedReplies { reply }).into());
        }
        let (adjustment_count, mut response) = (self.timeouts.adjustment_count, None);
        self.timeouts.resolve_unanswered();
        let longer = ReplyTimeouts { first: file.long_timeout / 4, further: file.short_timeout * 5 };
        let longest = ReplyTimeouts { first: file.long_timeout * 3, further: file.long_timeout / 2 };
        let needs_longest = unexpected_reply.is_some() && self.futile_retry_count < MAX_LONG_RETRIES;
        for retry_timeouts in [longer].into_iter().chain(needs_longest.then_some(longest)) {
            self.timeouts.retry_timeouts = Some(retry_timeouts);
            let outcome = self.replay_run(counter);
            self.timeouts.retry_timeouts = None;
            response = try_valid!(outcome?);
            if self.timeouts.adjustment_count != adjustment_count {
                return Ok(Outcome::Valid(response));
            }
        }
        self.futile_retry_count += 1;
        Ok(Outcome::Valid(response))
    }

    /// Resets, repeats the current run, and returns its last response. If a stored response turns out to have missed a
    /// reply, all are invalidated.
    fn replay_run(&mut self, counter: &mut StepCounter) -> StepResult<Outcome<Option<Response>>> {
        let inputs: Vec<Symbol> = self.session.current_run().to_vec();
        counter.increment(None)?;
        self.session.reset()?;
        let (mut node, mut last_response, adjustment_count) = (Some(ROOT), None, self.timeouts.adjustment_count);
        for input in inputs {
            counter.increment(Some(input))?;
            self.session.current_run().push(input);
            let (child, stored) = node.and_then(|node| self.responses.get_child(node, input)).unzip();
            let response = self.session.step(input, &mut self.timeouts, stored)?;
            node = child.filter(|_| stored == Some(&response));
            if stored.is_none_or(|stored| stored.reply_counts == response.reply_counts) {
                last_response = Some(response);
                continue;
            }
            if response.is_silent() {
                self.session.check_alive(std::time::Duration::ZERO)?;
                let input = self.session.file.alphabet.quote(&[input]);
                return Err(StepError::FailedEarlier(Failure::Hung(ServerError::StoppedAnswering { input }.into())));
            }
            // A reply that was prompt this time was delayed at random before, and may be again.
            if self.timeouts.adjustment_count == adjustment_count {
                response.reply_counts.iter().for_each(|&(request, _)| self.timeouts.double_timeout(request));
            }
            return Ok(self.invalidate(ServerError::IrregularTiming)?);
        }
        Ok(Outcome::Valid(last_response))
    }
}
