//! The life cycle of one server process and its connections: starting, connecting and resetting.

use std::io;
use std::sync::Arc;
use std::time::{Duration, Instant};

use dfalearn_core::{Control, Error, Word};

use super::command::CommandRunner;
use super::connections::{Connection, Connections, Event, Transfer};
use super::cookies::CookieJar;
use super::error::{ServerError, StepError, StepResult};
use super::instance::{Instance, run_reset_command, write_files};
use super::values::Values;
use crate::config::SystemFile;
use crate::config::template::{DIR, Template};
use crate::failure::Failure;
use crate::process::POLL_INTERVAL;
use crate::transport::{self, Scheme, TlsClient, TlsFiles, Transport};

/// After this many consecutive timeouts, a reset no longer waits for the server to close its side.
const MAX_CLOSE_TIMEOUTS: u8 = 2;

/// A crash may be detected this many runs after its cause.
const RECENT_RUN_COUNT: usize = 3;

/// A connection that closed without answering a request. The cause may be the request before it.
pub(super) struct AmbiguousClose {
    /// The index and the output of the previous request.
    pub(super) previous_exchange: (usize, String),
    /// The time from the last reply to the close.
    pub(super) latency: Duration,
}

/// Executes one run at a time on one server.
pub(super) struct Session {
    pub(super) connections: Connections,
    pub(super) file: Arc<SystemFile>,
    instance: Option<Instance>,
    pub(super) command_runner: Option<CommandRunner>,
    pub(super) cookies: CookieJar,
    /// The client, with the files that it was read from. Those in `{dir}` change with each start.
    tls_client: Option<(TlsFiles, TlsClient)>,
    /// The inputs of the last few runs, ending with the current one.
    pub(super) recent_runs: Vec<Word>,
    /// Whether this step found a connection closed.
    pub(super) has_just_closed: bool,
    pub(super) ambiguous_close: Option<AmbiguousClose>,
    /// A quoted reply that no request was expected to have, in this step or at the end of the last run.
    pub(super) unexpected_reply: Option<String>,
    /// The length of the process's output when this step began.
    output_position: usize,
    close_timeout_count: u8,
    has_connected: bool,
}

impl Session {
    pub(super) fn new(file: &Arc<SystemFile>, values: &Values, query_timeout: Duration, control: &Control) -> Self {
        Session {
            connections: Connections::new(file, values.clone(), query_timeout, control),
            file: Arc::clone(file),
            instance: None,
            command_runner: None,
            cookies: CookieJar::default(),
            tls_client: None,
            recent_runs: vec![Word::new()],
            has_just_closed: false,
            ambiguous_close: None,
            unexpected_reply: None,
            output_position: 0,
            close_timeout_count: 0,
            has_connected: false,
        }
    }

    /// The inputs since the last reset.
    pub(super) fn current_run(&mut self) -> &mut Word {
        self.recent_runs.last_mut().expect("there is always a run")
    }

    /// Closes all connections, and ends the server if it was started here. The next reset starts it again.
    pub(super) fn stop(&mut self) {
        self.connections.slots.fill_with(|| None);
        (self.command_runner, self.instance, self.output_position) = (None, None, 0);
    }

    pub(super) fn begin_step(&mut self) {
        self.connections.begin_step();
        (self.has_just_closed, self.ambiguous_close, self.unexpected_reply) = (false, None, None);
        self.output_position = self.instance.as_ref().map_or(0, |instance| instance.process.output.position());
    }

    pub(super) fn reset(&mut self) -> StepResult<()> {
        let file = Arc::clone(&self.file);
        self.recent_runs.push(Word::new());
        self.recent_runs.drain(..self.recent_runs.len().saturating_sub(RECENT_RUN_COUNT));
        self.begin_step();
        let is_open = |session: &Self| session.connections.list_readable().contains(&0);
        let is_kept = file.reset.keep_connection && is_open(self) && self.poll_reply()?.is_none() && is_open(self);
        if !is_kept {
            self.close_connections();
        }
        let is_out_of_ports = self.instance.as_ref().is_some_and(|instance| instance.source_port_mark.is_exhausted());
        if file.reset.restart || is_out_of_ports || (file.address.is_none() && !is_kept) {
            self.stop();
        }
        self.check_alive(Duration::ZERO)?;
        self.connections.values.begin_run();
        self.cookies = CookieJar::default();
        self.command_runner = file.has_commands.then(CommandRunner::new).transpose()?;
        if let (Some(runner), None) = (&self.command_runner, &file.start) {
            self.connections.values.current[DIR] = runner.directory.path().to_string_lossy().into_owned().into();
            write_files(&file, runner.directory.path(), &self.connections.values)?;
        }
        if let (Some(command), None) = (&file.start, &self.instance) {
            self.instance = Some(Instance::start(&file, command, &mut self.connections.values)?);
            if (file.reset.command.is_some() && file.address.is_some()) || file.is_http() {
                // Waits for the server. A reset command may need it, and may close its connections.
                self.connect()?;
            }
        }
        if let Some(command) = &file.reset.command {
            let runner = self.command_runner.as_ref().filter(|_| file.start.is_none() && file.address.is_none());
            let Connections { values, query_timeout, control, .. } = &self.connections;
            run_reset_command(command, runner.map(|runner| runner.directory.path()), values, *query_timeout, control)?;
        }
        self.connections.begin_step();
        if file.has_connections() {
            self.open_connection(0)?;
        } else if file.is_http() && file.start.is_none() && !std::mem::replace(&mut self.has_connected, true) {
            self.connect()?;
        }
        for request in &file.reset.requests {
            self.exchange(request, None, &[])?;
            if self.ambiguous_close.take().is_some() {
                self.exchange(request, None, &[])?;
            }
        }
        Ok(())
    }

    /// Waits for the server to finish with each connection, so that this run cannot affect the next. A reply that
    /// arrives only now may have been missed earlier.
    fn close_connections(&mut self) {
        for index in self.connections.list_readable() {
            if self.close_timeout_count >= MAX_CLOSE_TIMEOUTS
                || !self.connections.get_mut(index).transport.close_input()
            {
                continue;
            }
            let start_time = Instant::now();
            self.close_timeout_count = loop {
                let remaining = self.file.long_timeout.saturating_sub(start_time.elapsed());
                match self.connections.read_event(index, &self.file.framing, Some(remaining)) {
                    Ok(Event::Reply(_)) => _ = self.unexpected_reply.get_or_insert_default(),
                    Ok(Event::Closed) => break 0,
                    _ => break self.close_timeout_count + 1,
                }
            };
        }
        self.connections.slots.fill_with(|| None);
    }

    /// Fails if the server exits within `timeout`. A process that serves only one run may exit with status 0.
    pub(super) fn check_alive(&mut self, timeout: Duration) -> StepResult<()> {
        let Some(Instance { process, .. }) = &mut self.instance else { return Ok(()) };
        match process.wait_for_exit(timeout, &self.connections.control)? {
            Some(status) if !status.success() || (!self.file.reset.restart && self.file.address.is_some()) => {
                let cause = process.attach_output(ServerError::Exited { status }, &self.connections.values);
                Err(StepError::Failed(Failure::Crashed(cause)))
            }
            _ => Ok(()),
        }
    }

    /// Calls `attempt`, and repeats it while it fails and the server is still starting.
    fn retry_while_starting<T>(
        &mut self,
        mut attempt: impl FnMut(&mut Connections) -> io::Result<T>,
    ) -> StepResult<io::Result<T>> {
        loop {
            match (attempt(&mut self.connections), &mut self.instance) {
                (Err(cause), Some(instance)) if instance.start_timeout.is_some() => {
                    instance.wait_for_retry(cause, &self.connections.values, &self.connections.control)?;
                }
                (result, _) => return Ok(result),
            }
        }
    }

    fn mark_started(&mut self) {
        self.instance.iter_mut().for_each(|instance| instance.start_timeout = None);
    }

    pub(super) fn connect(&mut self) -> StepResult<Box<dyn Transport>> {
        let Some(address) = &self.file.address else {
            return Ok(Box::new(
                self.instance.as_mut().expect("a program is started for each connection").take_pipes(),
            ));
        };
        let (scheme, endpoint) = (address.scheme, address.render_endpoint(&self.connections.values.current));
        let timeout = self.file.long_timeout * 3;
        match self.retry_while_starting(|_| transport::connect(scheme, &endpoint, timeout))? {
            Ok(transport) => {
                if scheme != Scheme::Udp {
                    self.mark_started();
                }
                if scheme.is_tls() { self.start_tls(transport) } else { Ok(transport) }
            }
            Err(cause) => {
                let endpoint = self.connections.values.redact_text(endpoint.as_bytes());
                self.fail_as_crash(ServerError::Unreachable { endpoint, cause: cause.into() })
            }
        }
    }

    /// Starts TLS on the open connection at `index`.
    pub(super) fn upgrade_connection(&mut self, index: usize) -> StepResult<()> {
        let Some(Connection { transport, .. }) = self.connections.slots[index].take() else { return Ok(()) };
        let transport = self.start_tls(transport)?;
        self.connections.attach(index, transport);
        Ok(())
    }

    fn start_tls(&mut self, stream: Box<dyn Transport>) -> StepResult<Box<dyn Transport>> {
        let Connections { values, query_timeout, control, .. } = &self.connections;
        let describe = |error: io::Error| values.redact_text(error.to_string().as_bytes());
        let files = self.file.tls.render_paths(&values.current);
        let client = match self.tls_client.take() {
            Some((known_files, client)) if known_files == files => client,
            _ => TlsClient::new(&files).map_err(|error| {
                Error::teacher("connecting", ServerError::TlsSetupFailed { cause: describe(error) })
            })?,
        };
        let endpoint = self.file.address.as_ref().expect("TLS has an address").render_endpoint(&values.current);
        let host = match &self.file.tls.server_name {
            Some(name) => name.render_text(&values.current),
            None => endpoint.rsplit_once(':').unwrap_or_default().0.trim_matches(['[', ']']).to_owned(),
        };
        let result = client.start_tls(stream, &host, *query_timeout, control).map_err(describe);
        self.tls_client = Some((files, client));
        control.check()?;
        result.or_else(|cause| {
            self.check_alive(POLL_INTERVAL)?;
            Err(Error::teacher("connecting", ServerError::HandshakeFailed { cause }).into())
        })
    }

    /// Fails with the server's exit status if it has exited, and else with `cause`.
    fn fail_as_crash<T>(&mut self, cause: ServerError) -> StepResult<T> {
        self.check_alive(self.file.long_timeout)?;
        Err(StepError::Failed(Failure::Crashed(cause.into())))
    }

    /// Opens the connection at `index` if it is not open, and reads its banner.
    pub(super) fn open_connection(&mut self, index: usize) -> StepResult<()> {
        if self.connections.slots[index].as_ref().is_some_and(|open| !(open.is_closed && self.file.reconnect)) {
            return Ok(());
        }
        let (transport, file) = (self.connect()?, Arc::clone(&self.file));
        self.connections.attach(index, transport);
        for banner in file.banner.iter().flat_map(|banner| std::iter::repeat_n(banner, banner.reply_count.unwrap_or(1)))
        {
            match self.connections.read_event(index, &banner.framing, None) {
                Ok(Event::Reply(_)) => {}
                Ok(_) => return self.fail_as_crash(ServerError::ClosedBeforeBanner),
                Err(StepError::Failed(failure)) => {
                    return Err(StepError::from_hang(ServerError::InvalidBanner { cause: failure.cause() }));
                }
                Err(error) => return Err(error),
            }
        }
        // A banner that the file does not declare would be read as the first input's reply.
        if !std::mem::replace(&mut self.has_connected, true)
            && let Event::Reply(reply) =
                self.connections.read_event(index, &file.framing, Some(file.short_timeout * 10))?
        {
            let reply = self.connections.values.quote_reply(reply.text());
            let cause = match file.banner {
                Some(_) => ServerError::BannerTooLong { reply },
                None => ServerError::UnexpectedBanner { reply },
            };
            return Err(Error::teacher("connecting", cause).into());
        }
        Ok(())
    }

    /// Reads and quotes a reply that has already arrived on any connection.
    pub(super) fn poll_reply(&mut self) -> StepResult<Option<String>> {
        for index in self.connections.list_readable() {
            if let Event::Reply(reply) = self.connections.read_event(index, &self.file.framing, Some(Duration::ZERO))? {
                return Ok(Some(self.connections.values.quote_reply(reply.text())));
            }
        }
        Ok(None)
    }

    pub(super) fn send_payload(&mut self, index: usize, payload: &Template) -> StepResult<()> {
        let message = payload.render_message(&self.connections.values.current);
        let (bytes, secret_spans) = message.ok_or_else(|| Error::teacher("a message", ServerError::LengthOverflow))?;
        if let Err(cause) =
            self.retry_while_starting(|connections| connections.get_mut(index).transport.send(&bytes))?
        {
            return self.fail_as_crash(ServerError::DatagramRefused { cause: cause.into() });
        }
        self.mark_started();
        self.connections.record_transfer(index, Transfer::Sent(bytes, secret_spans));
        self.connections.request_time = Instant::now();
        Ok(())
    }

    /// Returns the transfers of this step, and then what the process printed meanwhile, marked with `!`.
    pub(super) fn format_transcript(&self) -> Vec<String> {
        let mut lines = self.connections.format_transcript();
        if let Some(instance) = &self.instance {
            // The output is read by another thread, and may follow the reply.
            std::thread::sleep(POLL_INTERVAL);
            let output = instance.process.output.read_from(self.output_position);
            lines.extend(self.connections.values.redact_lines(&output).iter().map(|line| format!("! {line}")));
        }
        lines
    }
}
