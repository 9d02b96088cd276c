//! Sends a request, and reads its replies by a count, a barrier or timeouts.

use std::sync::Arc;
use std::time::{Duration, Instant};

use dfalearn_core::Symbol;
use dfalearn_core::message::quote;

use super::connections::{CLOSED, Event, Transfer};
use super::error::StepResult;
use super::history::Response;
use super::session::{AmbiguousClose, Session};
use crate::config::{Action, Request};
use crate::framing::Framing;
use crate::timeout::AdaptiveTimeout;

/// The output for no reply.
const SILENCE: &str = "SILENCE";

/// How long one of several connections is read before the others are polled.
const READ_SLICE: Duration = Duration::from_millis(2);

/// The outputs for one request, each with the index of its connection.
type Outputs = Vec<(usize, String)>;

impl Session {
    /// Sends `input`. `previous` is its response when it last followed the same inputs.
    pub(super) fn step(
        &mut self,
        input: Symbol,
        timeouts: &mut AdaptiveTimeout,
        previous: Option<&Response>,
    ) -> StepResult<Response> {
        let file = Arc::clone(&self.file);
        self.begin_step();
        self.connections.values.current_input = Some(input);
        if file.barrier.is_none() && !matches!(file.inputs[input.index()].action, Action::Wait(_)) {
            self.unexpected_reply = self.poll_reply()?;
        }
        self.exchange(
            &file.inputs[input.index()],
            Some(timeouts),
            previous.map_or(&[], |previous| &previous.reply_counts),
        )
    }

    /// Sends `first` and its follow-ups. With no `timeouts`, a request has one reply unless the file says otherwise.
    pub(super) fn exchange(
        &mut self,
        first: &Request,
        mut timeouts: Option<&mut AdaptiveTimeout>,
        expected_counts: &[(usize, usize)],
    ) -> StepResult<Response> {
        let (mut names, mut reply_counts, mut next_request) = (Vec::new(), Vec::new(), Some(first));
        while let Some(request) = next_request {
            let (name, reply_count) = match (&request.action, &self.command_runner) {
                (Action::Http(http), _) => (self.send_http(http)?, 1),
                (Action::Command(arguments), Some(runner)) => {
                    (runner.run_command(arguments, &mut self.connections)?, 1)
                }
                (Action::Wait(duration), _) => self.read_for_duration(request, *duration)?,
                _ => {
                    let expected_count =
                        expected_counts.iter().find(|(id, _)| *id == request.id).map_or(0, |pair| pair.1);
                    self.exchange_message(request, timeouts.as_deref_mut(), expected_count)?
                }
            };
            reply_counts.push((request.id, reply_count));
            next_request = request.follow_ups.iter().find(|(output, _)| *output == name).map(|(_, next)| next);
            names.push(name);
        }
        Ok(Response { output: names.join("+"), reply_counts })
    }

    /// Sends the payload of `request`, and returns its output and its number of replies.
    fn exchange_message(
        &mut self,
        request: &Request,
        mut timeouts: Option<&mut AdaptiveTimeout>,
        expected_count: usize,
    ) -> StepResult<(String, usize)> {
        let (index, mut outputs) = (request.connection_index, Outputs::new());
        let previous_exchange = self.detect_close(index, timeouts.as_deref_mut())?;
        self.open_connection(index)?;
        let uses_barrier = request.reply_count.is_none() && self.file.barrier.is_some();
        if self.connections.get_mut(index).is_closed {
            outputs.push((index, CLOSED.to_owned()));
        } else {
            self.send_payload(index, &request.payload)?;
            match (request.reply_count, timeouts) {
                _ if uses_barrier => self.read_until_barriers(request, &mut outputs)?,
                (None, Some(timeouts)) => self.read_until_timeout(request, expected_count, timeouts, &mut outputs)?,
                (count, _) => {
                    while outputs.len() < count.unwrap_or(1) && self.read_own_reply(request, None, &mut outputs)? {}
                }
            }
        }
        let (reply_count, name) = (outputs.len(), join_outputs(outputs, index, &self.file.connection_names));
        let connection = self.connections.get_mut(index);
        connection.last_exchange = (self.file.reconnect && !uses_barrier).then(|| (request.id, name.clone()));
        if let (CLOSED, Some(previous_exchange), Some(latency)) = (&*name, previous_exchange, connection.close_latency)
        {
            self.ambiguous_close = Some(AmbiguousClose { previous_exchange, latency });
        }
        if matches!(&request.action, Action::StartTls(output) if *output == name) {
            self.upgrade_connection(index)?;
        }
        Ok((name, reply_count))
    }

    /// Waits for `duration`, and returns the output and the number of the replies that have arrived by then.
    fn read_for_duration(&mut self, request: &Request, duration: Duration) -> StepResult<(String, usize)> {
        self.connections.sleep(duration)?;
        let (own, mut outputs) = (request.connection_index, Outputs::new());
        for index in 0..self.connections.slots.len() {
            while self.connections.slots[index].as_ref().is_some_and(|connection| !connection.is_closed) {
                match self.connections.read_event(index, &self.file.framing, Some(self.file.short_timeout))? {
                    Event::Reply(reply) => outputs.push((index, self.connections.name_output(reply, &request.payload))),
                    Event::Closed => self.record_close(index, &mut outputs),
                    Event::TimedOut => break,
                }
            }
        }
        let was_closed = self.connections.slots[own].as_ref().is_some_and(|connection| connection.is_closed);
        if was_closed && !self.file.reconnect && outputs.iter().all(|(index, _)| *index != own) {
            outputs.push((own, CLOSED.to_owned()));
        }
        let reply_count = outputs.len();
        Ok((join_outputs(outputs, own, &self.file.connection_names), reply_count))
    }

    /// With `reconnect`, marks the connection at `index` as closed if the server closes it after the last request.
    /// Returns that request's index and output if the connection appears to stay open.
    fn detect_close(
        &mut self,
        index: usize,
        timeouts: Option<&mut AdaptiveTimeout>,
    ) -> StepResult<Option<(usize, String)>> {
        let connection = self.connections.slots[index].as_mut().filter(|connection| !connection.is_closed);
        let Some((id, output)) = connection.and_then(|connection| connection.last_exchange.take()) else {
            return Ok(None);
        };
        let timeout = timeouts.as_ref().map_or(Duration::ZERO, |timeouts| timeouts.get_close_timeout(id));
        let latency = self.connections.wait_for_close(index, timeout)?;
        timeouts.into_iter().for_each(|timeouts| timeouts.record_close(id, latency));
        self.connections.get_mut(index).is_closed = latency.is_some();
        Ok(latency.is_none().then_some((id, output)))
    }

    /// Reads a reply on the request's own connection, or records that this has closed. Returns true for a reply.
    fn read_own_reply(
        &mut self,
        request: &Request,
        timeout: Option<Duration>,
        outputs: &mut Outputs,
    ) -> StepResult<bool> {
        let index = request.connection_index;
        match self.connections.read_event(index, &request.framing, timeout)? {
            Event::Reply(reply) => {
                outputs.push((index, self.connections.name_output(reply, &request.payload)));
                return Ok(true);
            }
            Event::Closed => self.record_close(index, outputs),
            Event::TimedOut => {}
        }
        Ok(false)
    }

    fn record_close(&mut self, index: usize, outputs: &mut Outputs) {
        self.connections.record_transfer(index, Transfer::Closed);
        (self.connections.get_mut(index).is_closed, self.has_just_closed) = (true, true);
        outputs.push((index, CLOSED.to_owned()));
    }

    /// The request's own connection is first, so that the server has acted on it before the others get the barrier.
    fn read_until_barriers(&mut self, request: &Request, outputs: &mut Outputs) -> StepResult<()> {
        let (file, own) = (Arc::clone(&self.file), request.connection_index);
        let Some((barrier, barrier_reply)) = &file.barrier else { return Ok(()) };
        for index in [own].into_iter().chain(self.connections.list_readable().into_iter().filter(|&index| index != own))
        {
            self.send_payload(index, barrier)?;
            loop {
                let framing: &Framing =
                    if index == own && outputs.is_empty() { &request.framing } else { &file.framing };
                match self.connections.read_event(index, framing, None)? {
                    Event::Reply(reply) if barrier_reply.is_match(reply.text()) => break,
                    Event::Reply(reply) => outputs.push((index, self.connections.name_output(reply, &request.payload))),
                    _ => break self.record_close(index, outputs),
                }
            }
        }
        Ok(())
    }

    /// Reads until a timeout expires. It is long while fewer than `expected_count` replies have arrived.
    fn read_until_timeout(
        &mut self,
        request: &Request,
        expected_count: usize,
        timeouts: &mut AdaptiveTimeout,
        outputs: &mut Outputs,
    ) -> StepResult<()> {
        let (own, reply_timeouts) = (request.connection_index, timeouts.get_reply_timeouts(request.id));
        let (mut latencies, mut wait_start) = (Vec::new(), Instant::now());
        loop {
            let (count, has_own_reply) = (outputs.len(), outputs.iter().any(|(index, _)| *index == own));
            let timeout = match count {
                _ if count < expected_count => timeouts.get_expected_reply_timeout(request.id),
                0 => reply_timeouts.first,
                _ => reply_timeouts.further,
            };
            let (readable, remaining) =
                (self.connections.list_readable(), timeout.saturating_sub(wait_start.elapsed()));
            let slice = if readable == [own] { remaining } else { remaining.min(READ_SLICE) };
            // A close that follows a reply is left for the next input, since only a timeout could rule it out here.
            if !has_own_reply {
                self.read_own_reply(request, Some(slice), outputs)?;
            }
            for &index in readable.iter().filter(|&&index| index != own || has_own_reply) {
                let slice = if index == own || !readable.contains(&own) { slice } else { Duration::ZERO };
                if let Event::Reply(reply) = self.connections.read_event(index, &self.file.framing, Some(slice))? {
                    outputs.push((index, self.connections.name_output(reply, &request.payload)));
                }
            }
            if outputs.len() > count {
                latencies.resize(outputs.len(), std::mem::replace(&mut wait_start, Instant::now()).elapsed());
            } else if remaining.is_zero() || readable.is_empty() {
                break;
            }
        }
        if timeouts.record_replies(request.id, &latencies, wait_start.elapsed()) {
            self.unexpected_reply = outputs.last().map(|(_, output)| quote(output));
        }
        Ok(())
    }
}

/// Joins `outputs` into one. Those of connection `own` come first, since the order between connections is a race.
fn join_outputs(mut outputs: Outputs, own: usize, connection_names: &[String]) -> String {
    outputs.sort_by_key(|&(index, _)| (index != own, index));
    let qualify = |(index, output): (usize, String)| match index == own {
        true => output,
        false => format!("{}:{output}", connection_names[index]),
    };
    if outputs.is_empty() { SILENCE.to_owned() } else { outputs.into_iter().map(qualify).collect::<Vec<_>>().join("+") }
}
