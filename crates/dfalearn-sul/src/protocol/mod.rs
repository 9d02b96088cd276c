//! A teacher that is another program, which speaks JSON Lines.

mod channel;
mod error;

use std::time::Duration;

use channel::{LineChannel, Reply};
use dfalearn_core::message::Message;
use dfalearn_core::{Alphabet, Control, Error, Report, Result, Symbol, Word, limits};
use dfalearn_io::write_json;
pub use error::ProtocolError;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::base::Teacher;
use crate::failure::{Failure, FailureLog, OnFailure};
use crate::promise::PromiseChecker;
use crate::system::System;
use crate::teacher::{AnyTeacher, EquivalenceTeacher, Hypothesis, MembershipTeacher, SmallestCounterexampleTeacher};

const SMALLEST: &str = "smallest-counterexample";

#[derive(Deserialize)]
struct Greeting {
    alphabet: Vec<String>,
    answers: Vec<String>,
}

impl Greeting {
    fn read(channel: &mut LineChannel) -> Result<Self> {
        parse_reply(channel.receive_line()?, r#"{"alphabet": [...], "answers": [...]}"#).map_err(create_greeting_error)
    }

    fn supports(&self, query_kind: &str) -> bool {
        self.answers.iter().any(|kind| kind == query_kind)
    }
}

fn create_greeting_error(cause: impl Into<Message>) -> Error {
    Error::teacher("its greeting", cause)
}

/// Every query but `equivalence`, whose hypothesis the model writer streams.
#[derive(Serialize)]
#[serde(tag = "query", rename_all = "lowercase")]
enum Query<'a> {
    Membership { word: Vec<&'a str> },
    Step { input: &'a str },
}

impl Query<'_> {
    fn to_line(&self) -> Vec<u8> {
        serde_json::to_vec(self).expect("strings can be serialised")
    }
}

#[derive(Deserialize)]
struct CounterexampleReply {
    // An explicit deserialiser makes a missing key an error, instead of "no counterexample".
    #[serde(deserialize_with = "Option::deserialize")]
    counterexample: Option<Vec<String>>,
}

#[derive(Deserialize)]
struct MembershipReply {
    accepted: bool,
}

#[derive(Deserialize)]
struct StepReply {
    output: Option<Value>,
}

/// A program that speaks the teacher protocol on its standard input and output.
///
/// Its greeting says which queries it answers, so pass it to a learner as an [`AnyTeacher`]. If it promises smallest
/// counterexamples, each is checked against all of the earlier ones. Dropping this closes the program's input, and
/// then ends it with all of its descendants.
pub struct ProcessTeacher {
    channel: LineChannel,
    alphabet: Alphabet,
    greeting: Greeting,
    promise_checker: PromiseChecker,
    equivalence_query_count: u64,
    failures: FailureLog,
    /// How the program failed, until it is restarted.
    failure: Option<Failure>,
    needs_restart: bool,
    /// The inputs since the last reset.
    current_run: Word,
    output: String,
}

impl ProcessTeacher {
    /// The default timeout for one answer.
    pub const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);

    /// Starts `command`, which is split as a shell would split it, and reads its greeting.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if `command` is malformed, or [`Error::Teacher`] if it cannot be started or its greeting is
    /// invalid.
    pub fn start(command: &str, timeout: Duration, control: &Control) -> Result<Self> {
        let mut channel = LineChannel::start(command, timeout, control)?;
        let greeting = Greeting::read(&mut channel)?;
        let alphabet = Alphabet::new(&greeting.alphabet)
            .map_err(|cause| create_greeting_error(ProtocolError::InvalidAlphabet { cause: cause.into() }))?;
        if ![SMALLEST, "membership", "step"].iter().any(|kind| greeting.supports(kind)) {
            return Err(create_greeting_error(ProtocolError::NoQueryKind));
        }
        Ok(ProcessTeacher {
            channel,
            alphabet,
            greeting,
            promise_checker: PromiseChecker::default(),
            equivalence_query_count: 0,
            failures: FailureLog::default(),
            failure: None,
            needs_restart: false,
            current_run: Word::new(),
            output: String::new(),
        })
    }

    /// Sets what to do about a word on which the program crashes or hangs. To keep going, it is restarted.
    #[must_use]
    pub fn on_failure(mut self, policy: OnFailure) -> Self {
        self.failures.policy = policy;
        self
    }

    fn exchange_line(&mut self, line: Vec<u8>) -> Result<Reply> {
        if self.failure.take().is_some() | std::mem::take(&mut self.needs_restart) {
            self.channel.restart()?;
            Greeting::read(&mut self.channel)?;
        }
        self.channel.send_line(line);
        self.channel.receive_line()
    }

    /// Sends `line`, a query about `word`, which `noun` introduces in a message. Returns `None` if the program failed
    /// and learning is to continue.
    fn query_word<T: DeserializeOwned>(
        &mut self,
        line: Vec<u8>,
        expected: &'static str,
        noun: &str,
        word: &[Symbol],
    ) -> Result<Option<T>> {
        match self.exchange_line(line)? {
            // A program that has never answered is broken, whatever the word.
            Err(failure) if self.channel.has_answered() || self.failures.policy.keep_going => {
                self.failures.record(noun, &self.alphabet, word, &failure)?;
                self.failure = Some(failure);
                Ok(None)
            }
            reply => (parse_reply(reply, expected).map(Some))
                .map_err(|cause| Error::teacher(format_args!("{noun} {}", self.alphabet.quote(word)), cause)),
        }
    }

    fn store_output(&mut self, output: Value) -> &str {
        self.output = match output {
            Value::String(text) => text,
            other => other.to_string(),
        };
        &self.output
    }
}

/// Parses `reply` as a JSON object. `expected` shows its form in an error.
fn parse_reply<T: DeserializeOwned>(reply: Reply, expected: &'static str) -> std::result::Result<T, Message> {
    let line = reply.map_err(|failure| failure.cause())?;
    limits::check_json_line(&line).map_err(|cause| ProtocolError::LimitExceeded { cause: cause.into() })?;
    // Serde would also accept an array for a struct.
    let parsed = line.trim_ascii().starts_with(b"{").then(|| serde_json::from_slice(&line).ok()).flatten();
    let line = String::from_utf8_lossy(line.trim_ascii());
    parsed.ok_or_else(|| ProtocolError::MalformedReply { line: line.into(), expected }.into())
}

impl Teacher for ProcessTeacher {
    fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }
}

impl MembershipTeacher for ProcessTeacher {
    fn accepts(&mut self, word: &[Symbol]) -> Result<bool> {
        let line =
            Query::Membership { word: word.iter().map(|&symbol| self.alphabet.name(symbol)).collect() }.to_line();
        let reply = self.query_word(line, r#"{"accepted": true or false}"#, "the membership query", word)?;
        Ok(reply.is_some_and(|reply: MembershipReply| reply.accepted))
    }
}

impl System for ProcessTeacher {
    fn reset(&mut self) -> Result<Option<&str>> {
        let previous_run = std::mem::take(&mut self.current_run);
        let reply: StepReply =
            parse_reply(self.exchange_line(br#"{"query": "reset"}"#.into())?, "{}").map_err(|cause| {
                Error::teacher(format_args!("the reset after {}", self.alphabet.quote(&previous_run)), cause)
            })?;
        Ok(reply.output.map(|output| self.store_output(output)))
    }

    fn step(&mut self, input: Symbol) -> Result<&str> {
        const EXPECTED: &str = r#"{"output": "..."}"#;
        let mut reply: Option<StepReply> = None;
        if self.failure.is_none() {
            let mut run = std::mem::take(&mut self.current_run);
            run.push(input);
            let line = Query::Step { input: self.alphabet.name(input) }.to_line();
            reply = self.query_word(line, EXPECTED, "the inputs", &run)?;
            self.current_run = run;
        }
        match (reply.and_then(|reply| reply.output), &self.failure) {
            (Some(output), _) => Ok(self.store_output(output)),
            (None, Some(failure)) => Ok(failure.output()),
            (None, None) => Err(Error::teacher(
                format_args!("the inputs {}", self.alphabet.quote(&self.current_run)),
                ProtocolError::MissingOutput { expected: EXPECTED },
            )),
        }
    }

    fn discard_process(&mut self) -> bool {
        self.needs_restart = true;
        true
    }

    /// A teacher's program may keep a log or a count of the whole run.
    fn may_restart_after_learning(&self) -> bool {
        false
    }
}

impl EquivalenceTeacher for ProcessTeacher {
    fn counterexample(&mut self, hypothesis: &Hypothesis<'_>) -> Result<Option<Word>> {
        self.equivalence_query_count += 1;
        let number = self.equivalence_query_count;
        let create_error = |cause: Message| Error::teacher(format_args!("equivalence query {number}"), cause);
        let mut line = br#"{"query": "equivalence", "hypothesis": "#.to_vec();
        write_json(&mut line, hypothesis.alphabet, hypothesis.acceptor).expect("writing to memory succeeds");
        line.push(b'}');

        let reply: CounterexampleReply =
            parse_reply(self.exchange_line(line)?, r#"{"counterexample": [...] or null}"#).map_err(create_error)?;
        let answer = (reply.counterexample.map(|names| self.alphabet.word(names)).transpose())
            .map_err(|cause| create_error(ProtocolError::UnknownSymbol { cause: cause.into() }.into()))?;
        if self.greeting.supports(SMALLEST)
            && let Some(violation) = self.promise_checker.contradiction(hypothesis, answer.as_ref())?
        {
            return Err(create_error(violation.into()));
        }
        Ok(answer)
    }
}

/// Counterexamples are checked against this promise only if the greeting made it.
impl SmallestCounterexampleTeacher for ProcessTeacher {}

impl AnyTeacher for ProcessTeacher {
    fn membership(&mut self) -> Option<&mut dyn MembershipTeacher> {
        self.greeting.supports("membership").then_some(self)
    }

    fn equivalence(&mut self) -> Option<&mut dyn EquivalenceTeacher> {
        (self.greeting.supports("equivalence") || self.greeting.supports(SMALLEST)).then_some(self)
    }

    fn smallest(&mut self) -> Option<&mut dyn SmallestCounterexampleTeacher> {
        self.greeting.supports(SMALLEST).then_some(self)
    }

    fn system(&mut self) -> Option<&mut dyn System> {
        self.greeting.supports("step").then_some(self)
    }

    fn identity(&self) -> Option<String> {
        Some(self.channel.program.compute_identity() + self.failures.identity_suffix())
    }

    fn add_findings(&self, report: &mut Report) {
        self.failures.add_findings(&self.alphabet, self.greeting.supports("step"), report);
    }
}
