//! Sends a few inputs to a system, and shows the messages that were exchanged.

use std::fmt;
use std::time::{Duration, Instant};

use dfalearn_core::message::Message;
use dfalearn_core::{Control, Error, Result, Symbol, Word};
use serde::{Serialize, Serializer};

use crate::error::TeacherError;
use crate::process::POLL_INTERVAL;
use crate::server::SystemNote;
use crate::system::{Outcome, StepCounter, System};
use crate::teacher::{AnyTeacher, attach_findings, collect_findings};

/// Long enough for a timestamp in seconds to change.
const REPEAT_DELAY: Duration = Duration::from_millis(1100);

/// A reset or an input, and its result.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Observation {
    /// `None` for the reset.
    pub input: Option<String>,
    /// `None` for the reset of a Mealy machine.
    pub output: Option<String>,
    /// See [`System::transcript`].
    pub transcript: Vec<String>,
}

impl fmt::Display for Observation {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.input.as_deref().unwrap_or("(reset)"))?;
        self.output.iter().try_for_each(|output| write!(f, " / {}", output.replace(char::is_control, "\u{fffd}")))?;
        self.transcript.iter().try_for_each(|line| write!(f, "\n    {line}"))
    }
}

/// Resets `system`, sends `word`, and returns an observation for the reset and for each input.
///
/// # Errors
///
/// Any error of [`System::execute`]. To an [`Error::Teacher`] on an input, the observations so far are added.
pub fn run_word(
    system: &mut dyn System,
    word: &[Symbol],
    counter: &mut StepCounter,
) -> Result<Outcome<Vec<Observation>>> {
    let mut observations = Vec::new();
    for symbol in std::iter::once(None).chain(word.iter().copied().map(Some)) {
        let (output, error) = match system.execute(symbol, counter) {
            Ok(Outcome::Valid(output)) => (output.map(str::to_owned), None),
            Ok(Outcome::Invalidated) => return Ok(Outcome::Invalidated),
            Err(Error::Teacher { query, reason }) if symbol.is_some() => (None, Some((query, reason))),
            Err(error) => return Err(error),
        };
        let input = symbol.map(|symbol| system.alphabet().name(symbol).to_owned());
        observations.push(Observation { input, output, transcript: system.transcript() });
        if let Some((query, cause)) = error {
            let context = format_observations(&observations).into();
            return Err(Error::teacher(query, TeacherError::WithContext { cause, context }));
        }
    }
    Ok(Outcome::Valid(observations))
}

/// Formats `observations` as lines, without a reset that has no output and no transcript.
pub fn format_observations(observations: &[Observation]) -> String {
    let is_empty = |step: &Observation| step.input.is_none() && step.output.is_none() && step.transcript.is_empty();
    observations.iter().filter(|step| !is_empty(step)).map(Observation::to_string).collect::<Vec<_>>().join("\n")
}

/// One run of a system, for testing its description before learning.
#[derive(Clone, Debug, Serialize)]
pub struct Trial {
    /// The reset, and then each input.
    pub steps: Vec<Observation>,
    /// Findings that would hinder learning.
    #[serde(serialize_with = "serialize_notes")]
    pub notes: Vec<Message>,
}

fn serialize_notes<S: Serializer>(notes: &[Message], serializer: S) -> std::result::Result<S::Ok, S::Error> {
    serializer.collect_seq(notes.iter().map(Message::to_string))
}

impl Trial {
    /// Sends `inputs` to a system or, if there are none, each of its inputs in turn. It repeats the run a second later,
    /// to find outputs that change.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if `teacher` is no system or lacks one of `inputs`, or any error of [`System::execute`].
    pub fn run<S: AsRef<str>>(teacher: &mut dyn AnyTeacher, inputs: &[S], control: &Control) -> Result<Self> {
        let alphabet = teacher.alphabet().clone();
        let mut word = if inputs.is_empty() { alphabet.symbols().collect() } else { Word::new() };
        for input in inputs {
            word.extend_from_slice(&alphabet.word([input]).or_else(|_| alphabet.parse(input.as_ref()))?);
        }
        let mut runs = Vec::new();
        while runs.len() < 2 {
            let start_time = Instant::now();
            while !runs.is_empty() && !teacher.is_finite() && start_time.elapsed() < REPEAT_DELAY {
                control.check()?;
                std::thread::sleep(POLL_INTERVAL);
            }
            let system = teacher.system().ok_or_else(|| Error::input(TeacherError::NotASystem))?;
            match run_word(system, &word, &mut StepCounter::default())
                .map_err(|error| attach_findings(error, teacher))?
            {
                Outcome::Valid(observations) => runs.push(observations),
                Outcome::Invalidated => runs.clear(),
            }
        }
        let mut notes = collect_findings(teacher);
        for (first, second) in runs[0].iter().zip(&runs[1]).filter(|(first, second)| first.output != second.output) {
            let [input, first, second] =
                [&first.input, &first.output, &second.output].map(|text| text.clone().unwrap_or_default());
            let is_duplicate = |note: &Message| {
                matches!(note.downcast_ref(), Some(
                    SystemNote::ChangedOutput { second: known, .. } | SystemNote::ChangedReply { second: known, .. }
                ) if *known == second)
            };
            if !notes.iter().any(is_duplicate) {
                notes.push(SystemNote::ChangedOutput { input, first, second }.into());
            }
        }
        Ok(Trial { steps: runs.swap_remove(0), notes })
    }
}

impl fmt::Display for Trial {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", format_observations(&self.steps))?;
        self.notes.iter().try_for_each(|note| write!(f, "\n{note}"))
    }
}
