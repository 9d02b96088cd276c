//! The outcome of a check, as text and as JSON.

use std::fmt;

use dfalearn_core::automaton::{Rule, Violation};
use dfalearn_core::message::{Diagnostic, OptionFormatter, OptionRef, format_count, quote};
use dfalearn_core::{Alphabet, Message, Model, ModelKind, Report, Symbol};
use dfalearn_sul::Observation;
use dfalearn_sul::trial::format_observations;
use serde::Serialize;
use serde_json::{Map, Value, json};

/// The outcome of a check that has shown something. It is displayed as the command prints it.
#[derive(Clone, Debug)]
pub struct Checked {
    /// The failure, or `None` if the model passed.
    pub finding: Option<Finding>,
    /// The report on the tests. It is `None` for a rule on a given model.
    pub report: Option<Report>,
    /// Remarks for the user.
    pub notes: Vec<Message>,
    pub(super) subject: CheckSubject,
}

/// What was checked.
#[derive(Clone, Copy, Debug)]
pub(super) enum CheckSubject {
    /// That a teacher behaves as a model does.
    Conformance,
    Rule,
    /// That a system passes this many recorded tests.
    Suite(usize),
}

/// Inputs on which a model differs from its teacher, or violates a rule.
#[derive(Clone, Debug, Serialize)]
pub struct Finding {
    /// The names of the inputs.
    pub inputs: Vec<String>,
    /// The model's [response](Model::respond).
    pub expected: Vec<Option<String>>,
    /// The response of a system: to the reset, and then to each input.
    pub observed: Vec<Observation>,
    /// Whether it is certain that no shorter finding exists.
    #[serde(rename = "shortest")]
    pub is_shortest: bool,
    /// The number of final inputs that repeat forever, in the witness of a formula that no finite run violates.
    #[serde(skip_serializing_if = "is_zero")]
    pub loop_length: usize,
    #[serde(skip)]
    kind: ModelKind,
    #[serde(skip)]
    text: String,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

#[derive(Serialize)]
struct CheckedJson<'c> {
    passed: bool,
    #[serde(flatten)]
    finding: &'c Option<Finding>,
    #[serde(flatten)]
    report: Map<String, Value>,
    notes: Vec<String>,
}

impl Finding {
    pub(super) fn new(model: &Model, word: &[Symbol], observed: Vec<Observation>, is_shortest: bool) -> Self {
        let outputs = model.respond(model.alphabet().decode(word)).into_iter();
        let expected = outputs.map(|output| output.map(str::to_owned)).collect();
        Finding { observed, is_shortest, ..Self::of_trace(model.kind(), model.alphabet(), word, expected) }
    }

    pub(super) fn of_violation(model: &Model, violation: Violation) -> Self {
        let Violation { inputs, outputs, loop_length, is_shortest } = violation;
        let mut finding = Finding { loop_length, ..Self::new(model, &inputs, Vec::new(), is_shortest) };
        // The run may use edges that are not the model's own transitions.
        finding.expected.iter_mut().rev().zip(outputs.into_iter().rev()).for_each(|(slot, name)| *slot = Some(name));
        finding
    }

    pub(super) fn of_trace(
        kind: ModelKind,
        alphabet: &Alphabet,
        word: &[Symbol],
        expected: Vec<Option<String>>,
    ) -> Self {
        let (inputs, text) = (alphabet.decode(word).into_iter().map(str::to_owned).collect(), alphabet.text(word));
        Finding { inputs, expected, observed: Vec::new(), is_shortest: false, loop_length: 0, kind, text }
    }

    pub(super) fn last_expected(&self) -> &str {
        self.expected.last().and_then(Option::as_deref).unwrap_or_default()
    }

    /// Formats the model's run in the syntax of a [`Rule`].
    fn format_run(&self) -> String {
        if self.kind == ModelKind::Dfa {
            return format!("{:?}", self.text);
        }
        let (first, outputs) = self.expected.split_at(self.expected.len() - self.inputs.len());
        let steps = self
            .inputs
            .iter()
            .zip(outputs.iter().flatten())
            .map(|(input, output)| format!("{}/{}", Rule::token(input), Rule::token(output)));
        let mut tokens = Vec::from_iter(first.iter().flatten().map(|output| Rule::token(output)).chain(steps));
        if self.loop_length > 0 {
            let cycle = tokens.split_off(tokens.len() - self.loop_length).join(" ");
            tokens.push(format!("({cycle}) forever"));
        }
        tokens.join(" ")
    }
}

impl Checked {
    /// Returns the JSON object that the command prints.
    pub fn to_json(&self) -> Value {
        self.to_json_with(OptionRef::to_string)
    }

    /// As [`Self::to_json`], with the options in its notes formatted by `format_option`.
    pub fn to_json_with(&self, format_option: OptionFormatter) -> Value {
        let mut report = self.report.as_ref().map(Report::to_json).unwrap_or_default();
        // A model that differs has no guarantee, however many tests preceded the difference.
        report.retain(|key, _| self.finding.is_none() || !["guarantee", "tests"].contains(&key.as_str()));
        let notes = self.notes.iter().map(|note| note.render(format_option)).collect();
        json!(CheckedJson { passed: self.finding.is_none(), finding: &self.finding, report, notes })
    }

    fn write_summary(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let guarantee = self.report.as_ref().map(|report| format!("\nGuarantee: {}", report.guarantee));
        let guarantee = guarantee.unwrap_or_default();
        match (self.subject, &self.finding) {
            (CheckSubject::Rule, None) => write!(f, "No run of the model breaks the rule.{guarantee}"),
            (CheckSubject::Rule, Some(finding)) if finding.observed.is_empty() => {
                let found = if finding.is_shortest { "" } else { " found" };
                write!(f, "The shortest run{found} that breaks the rule:\n{}", finding.format_run())
            }
            (CheckSubject::Rule, Some(finding)) => {
                let (run, transcript) = (finding.format_run(), format_observations(&finding.observed));
                write!(f, "The system breaks the rule:\n{run}\n\nConfirmed by this run:\n{transcript}")
            }
            (CheckSubject::Suite(count), None) => {
                write!(f, "The system passed {}.", format_count(count as u64, "test"))
            }
            (CheckSubject::Suite(_), Some(finding)) => {
                let (expected, transcript) = (quote(finding.last_expected()), format_observations(&finding.observed));
                write!(f, "A test failed. It expects {expected} at the end of this run:\n{transcript}")
            }
            (CheckSubject::Conformance, None) => write!(f, "No difference was found.{guarantee}"),
            (CheckSubject::Conformance, Some(finding)) => {
                let (text, found) = (&finding.text, if finding.is_shortest { "" } else { " found" });
                writeln!(f, "Different. The shortest difference{found} is {text:?}.")?;
                match (finding.observed.last(), finding.last_expected()) {
                    (None, expected) if finding.kind != ModelKind::Dfa => {
                        write!(f, "The model ends in {}, and the system did not.", quote(expected))
                    }
                    (None, "1") => write!(f, "The model accepts it, and the teacher rejects it."),
                    (None, _) => write!(f, "The model rejects it, and the teacher accepts it."),
                    (Some(last), expected) => {
                        let (live, expected) = (quote(last.output.as_deref().unwrap_or_default()), quote(expected));
                        write!(
                            f,
                            "The model ends in {expected}, and the system in {live}:\n{}",
                            format_observations(&finding.observed)
                        )
                    }
                }
            }
        }
    }
}

impl Diagnostic for Checked {
    fn render(&self, format_option: OptionFormatter) -> String {
        let summary = fmt::from_fn(|f| self.write_summary(f)).to_string();
        self.notes.iter().fold(summary, |text, note| format!("{text}\n{}", note.render(format_option)))
    }
}

impl fmt::Display for Checked {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.render(OptionRef::to_string))
    }
}
