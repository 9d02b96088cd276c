//! The innermost wrapper, which calls the live teacher and counts what that costs.

use dfalearn_core::alphabet::Interner;
use dfalearn_core::{Alphabet, Control, Error, Model, Result, Symbol, Word, limits};
use dfalearn_mdp::RunLog;
use dfalearn_sul::{AnyTeacher, StepCounter};

use super::interface::{Flow, Oracle, require_valid};
use super::tree::NO_OUTPUT;
use crate::error::AnswerError;

/// An input is sent at most this often while the system answers with one of the `retry_outputs`.
const MAX_ATTEMPTS: usize = 20;

pub(crate) struct Counter<'a> {
    pub(crate) teacher: &'a mut dyn AnyTeacher,
    pub(crate) control: &'a Control,
    pub(crate) alphabet: Alphabet,
    /// The resets and steps of a system, with their limit. It is `None` for a teacher of words.
    pub(crate) steps: Option<&'a mut StepCounter>,
    /// The number of membership queries, including votes and rechecks.
    pub(crate) call_count: u64,
    /// The outputs of a system, numbered in the order in which they were first seen.
    pub(crate) output_names: Interner,
    output_name_bytes: usize,
    /// The outputs which mean that the input had no effect, and must be sent again.
    pub(crate) retry_outputs: &'a [String],
    /// Every reset and step of a system in this run, if `is_logging`.
    pub(crate) log: RunLog,
    pub(crate) is_logging: bool,
    /// The inputs since the system's last reset, if that run may be continued.
    history: Word,
    can_continue: bool,
    outputs: Vec<Symbol>,
}

impl<'a> Counter<'a> {
    /// `teacher` must be a system if `steps` is given, and must otherwise answer membership queries.
    pub(crate) fn new(
        teacher: &'a mut dyn AnyTeacher,
        steps: Option<&'a mut StepCounter>,
        control: &'a Control,
    ) -> Self {
        let (call_count, output_names, output_name_bytes, history, can_continue, outputs) = Default::default();
        let (alphabet, is_logging) = (teacher.alphabet().clone(), !teacher.is_finite());
        Counter {
            teacher,
            control,
            alphabet,
            steps,
            call_count,
            output_names,
            output_name_bytes,
            retry_outputs: &[],
            log: RunLog::default(),
            is_logging,
            history,
            can_continue,
            outputs,
        }
    }

    /// The total of resets and steps so far.
    #[inline]
    pub(crate) fn step_count(&self) -> u64 {
        self.steps.as_ref().map_or(0, |steps| steps.total())
    }

    pub(crate) fn output_name(&self, output: Symbol) -> Option<&str> {
        self.output_names.names().get(output.index()).map(String::as_str)
    }

    /// Makes the next query begin with a reset.
    pub(super) fn end_run(&mut self) {
        self.can_continue = false;
    }

    /// Checks `model` against a fresh process, if the teacher is a system that can start one.
    pub(crate) fn verify_on_fresh_instance(&mut self, model: &Model) -> Flow<()> {
        self.end_run();
        let (Some(system), Some(steps)) = (self.teacher.system(), &mut self.steps) else { return Ok(()) };
        if !system.may_restart_after_learning() {
            return Ok(());
        }
        require_valid(dfalearn_sul::verify_on_fresh_instance(system, model, steps)?)
    }

    /// Sends `input` to the system, or resets it for `None`, and returns the output. The next query begins with a reset.
    #[inline]
    pub(crate) fn send(&mut self, input: Option<Symbol>) -> Flow<Symbol> {
        let (Some(system), Some(steps)) = (self.teacher.system(), &mut self.steps) else { unreachable!("see `new`") };
        self.can_continue = false;
        let mut attempt_count = 0;
        let output = loop {
            self.control.check()?;
            attempt_count += 1;
            match require_valid(system.execute(input, steps)?)? {
                None => break NO_OUTPUT,
                Some(name) if attempt_count < MAX_ATTEMPTS && self.retry_outputs.iter().any(|retry| retry == name) => {}
                Some(name) if let Some(output) = self.output_names.get(name) => break output,
                Some(name) => {
                    self.output_name_bytes += name.len();
                    if self.output_names.names().len() >= limits::MAX_SYMBOLS
                        || self.output_name_bytes > limits::MAX_NAME_BYTES
                    {
                        return Err(Error::teacher("a step", AnswerError::TooManyOutputs).into());
                    }
                    break self.output_names.intern(name);
                }
            }
        };
        match input {
            _ if !self.is_logging || self.log.cost() >= limits::MAX_OBSERVED_STEPS => {}
            Some(input) => self.log.push(input, output),
            None => self.log.start_run(),
        }
        Ok(output)
    }

    /// Sends `word` to the system, without a reset if it extends the current run, and stores the outputs.
    #[inline]
    fn execute(&mut self, word: &[Symbol]) -> Flow<()> {
        let is_extension = word.len() > self.history.len() && word.starts_with(&self.history);
        let needs_reset = !(self.can_continue && is_extension);
        if needs_reset {
            self.history.clear();
        }
        self.outputs.clear();
        let inputs = &word[self.history.len()..];
        for input in needs_reset.then_some(None).into_iter().chain(inputs.iter().copied().map(Some)) {
            let output = self.send(input)?;
            self.outputs.push(output);
        }
        self.history.extend_from_slice(inputs);
        self.can_continue = true;
        Ok(())
    }
}

impl Oracle for Counter<'_> {
    #[inline]
    fn query(&mut self, words: &[&[Symbol]], mut receive: impl FnMut(usize, &[Symbol]) -> Result<()>) -> Flow<()> {
        if self.steps.is_some() {
            for (index, word) in words.iter().enumerate() {
                self.execute(word)?;
                receive(index, &self.outputs)?;
            }
            return Ok(());
        }
        let teacher = self.teacher.membership().expect("see `new`");
        Ok(teacher.accepts_each(words, &mut |index, is_accepted| {
            receive(index, &[Symbol::new(is_accepted.into())])?;
            self.call_count += 1;
            if self.call_count.is_multiple_of(16) {
                self.control.progress("words asked", self.call_count, None);
            }
            self.control.check()
        })?)
    }
}
