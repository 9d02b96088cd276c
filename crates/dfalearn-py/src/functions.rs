//! Python's functions and objects as teachers. They run on the caller's thread, where their state may live.

use std::time::Instant;

use dfalearn::teacher::{
    AnyTeacher, EquivalenceTeacher, Hypothesis, MembershipTeacher, PromiseChecker, SmallestCounterexampleTeacher,
    System, Teacher,
};
use dfalearn::{Alphabet, Error, Result, Symbol, Word};
use pyo3::prelude::*;

use crate::automaton::Automaton;
use crate::error::{BindingError, BindingResult};
use crate::job::{Job, POLL_INTERVAL};
use crate::options::Options;
use crate::words::{Form, Writer};

/// What `accepts` has returned so far. `None` means no only from a function that otherwise returns a match.
#[derive(Default)]
struct ReplyTypes {
    boolean: bool,
    matched: bool,
    none: bool,
}

pub struct Functions<'py, 'j> {
    accepts: Option<Bound<'py, PyAny>>,
    counterexample: Option<Bound<'py, PyAny>>,
    /// A system's `reset` and `step`, which take and give names.
    system: Option<(Bound<'py, PyAny>, Bound<'py, PyAny>)>,
    output: String,
    /// Present if the counterexamples are promised to be the smallest.
    checker: Option<PromiseChecker>,
    name: Option<String>,
    form: Form<'py>,
    writer: Writer<'py>,
    alphabet: Alphabet,
    job: &'j Job,
    last_poll: Instant,
    returned: ReplyTypes,
    py: Python<'py>,
}

impl<'py, 'j> Functions<'py, 'j> {
    pub fn new(form: Form<'py>, alphabet: Alphabet, options: &Options<'py>, job: &'j Job) -> BindingResult<Self> {
        Ok(Functions {
            accepts: options.get("accepts")?,
            counterexample: options.get("counterexample")?,
            system: options.get("reset")?.zip(options.get("step")?),
            output: String::new(),
            checker: options.or("smallest", false)?.then(PromiseChecker::default),
            name: options.get("name")?,
            writer: form.writer(&alphabet)?,
            form,
            alphabet,
            job,
            last_poll: Instant::now(),
            returned: ReplyTypes::default(),
            py: options.py(),
        })
    }

    /// Attributes `error` to the teacher if it has only ever returned `None`.
    pub fn attribute_error(&self, error: Error) -> Error {
        match (&error, &self.returned) {
            (Error::Input { message, .. }, ReplyTypes { none: true, matched: false, .. }) => {
                Error::teacher("every word", format!("it returned None, and never True or a match; {message}"))
            }
            _ => error,
        }
    }

    /// Releases the GIL and runs signal handlers, which a function written in C would not do.
    fn poll(&mut self) -> PyResult<()> {
        if self.last_poll.elapsed() >= POLL_INTERVAL {
            self.py.detach(std::thread::yield_now);
            self.job.poll(self.py)?;
            self.last_poll = Instant::now();
        }
        Ok(())
    }

    fn query_membership(&mut self, word: &[Symbol]) -> BindingResult<bool> {
        self.poll()?;
        let reply = self
            .accepts
            .as_ref()
            .expect("this interface is offered only with accepts")
            .call1((self.writer.word(word)?,))?;
        let returned = &mut self.returned;
        let (seen, accepted) = match reply.extract::<bool>() {
            Ok(accepted) => (&mut returned.boolean, accepted),
            Err(_) if reply.is_none() => (&mut returned.none, false),
            Err(_) if reply.get_type().name()? == "Match" => (&mut returned.matched, true),
            Err(_) => return Err(self.not_boolean(word, &describe_reply(&reply)?).into()),
        };
        *seen = true;
        match returned.boolean && returned.none {
            true => Err(self.not_boolean(word, "None for this word or an earlier one").into()),
            false => Ok(accepted),
        }
    }

    /// A step on `input` or, with none, a reset.
    fn query_system(&mut self, input: Option<Symbol>) -> BindingResult<Option<&str>> {
        self.poll()?;
        let (reset, step) = self.system.as_ref().expect("this interface is offered only with reset and step");
        let reply = input.map_or_else(|| reset.call0(), |input| step.call1((self.alphabet.name(input),)))?;
        let Some(output) = reply.extract()? else { return Ok(None) };
        self.output = output;
        Ok(Some(&self.output))
    }

    fn not_boolean(&self, word: &[Symbol], returned: &str) -> Error {
        let reason = format!("it returned {returned}, where True or False is needed");
        Error::teacher(format!("the word {}", self.alphabet.quote(word)), reason)
    }

    fn query_equivalence(&mut self, hypothesis: &Hypothesis<'_>) -> BindingResult<Option<Word>> {
        self.poll()?;
        let failed = |reason: String| Error::teacher("an equivalence query", reason);
        let function = self.counterexample.as_ref().expect("this interface is offered only with counterexample");
        let reply = function.call1((Automaton::new(hypothesis.to_dfa()?),))?;
        let answer = (!reply.is_none()).then(|| self.form.read(&reply, &self.alphabet)).transpose()?.transpose();
        let answer = answer.map_err(|error| failed(format!("in its counterexample, {error}")))?;
        if let Some(checker) = &mut self.checker
            && let Some(reason) = checker.contradiction(hypothesis, answer.as_ref())?
        {
            return Err(Error::teacher("an equivalence query", reason).into());
        }
        Ok(answer)
    }
}

/// Describes an invalid `reply`. A coroutine is closed, or Python would also warn of it.
fn describe_reply(reply: &Bound<'_, PyAny>) -> PyResult<String> {
    let kind = reply.get_type().name()?;
    if kind == "coroutine" {
        reply.call_method0("close")?;
        return Ok("a coroutine (call it with asyncio.run in a plain function)".to_owned());
    }
    Ok(format!("{:.60} ({kind})", reply.repr()?.to_string()))
}

impl Teacher for Functions<'_, '_> {
    fn alphabet(&self) -> &Alphabet {
        &self.alphabet
    }
}

impl MembershipTeacher for Functions<'_, '_> {
    fn accepts(&mut self, word: &[Symbol]) -> Result<bool> {
        self.query_membership(word).map_err(BindingError::into_callback_error)
    }
}

impl EquivalenceTeacher for Functions<'_, '_> {
    fn counterexample(&mut self, hypothesis: &Hypothesis<'_>) -> Result<Option<Word>> {
        self.query_equivalence(hypothesis).map_err(BindingError::into_callback_error)
    }
}

impl System for Functions<'_, '_> {
    fn reset(&mut self) -> Result<Option<&str>> {
        self.query_system(None).map_err(BindingError::into_callback_error)
    }

    fn step(&mut self, input: Symbol) -> Result<&str> {
        self.query_system(Some(input)).map(Option::unwrap_or_default).map_err(BindingError::into_callback_error)
    }
}

impl SmallestCounterexampleTeacher for Functions<'_, '_> {}

impl AnyTeacher for Functions<'_, '_> {
    fn membership(&mut self) -> Option<&mut dyn MembershipTeacher> {
        self.accepts.is_some().then_some(self)
    }

    fn equivalence(&mut self) -> Option<&mut dyn EquivalenceTeacher> {
        self.counterexample.is_some().then_some(self)
    }

    fn smallest(&mut self) -> Option<&mut dyn SmallestCounterexampleTeacher> {
        self.checker.is_some().then_some(self)
    }

    fn system(&mut self) -> Option<&mut dyn System> {
        self.system.is_some().then_some(self)
    }

    fn identity(&self) -> Option<String> {
        self.name.clone()
    }
}
