//! Writes a model's verdicts as they are produced.

use std::borrow::Cow;
use std::cell::{Cell, RefCell};
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};

use super::ranking::format_origin;
use super::{Classification, Explanation, PredictError, PredictionEvent, PredictionSummary, VisitEvent};
use crate::dataset::{CsvWriter, SampleFormat, escape_formula, get_word_column_name, word_to_json, write_compressed};
use crate::input::get_uncompressed_extension;
use dfalearn_core::message::quote;
use dfalearn_core::{Error, ModelKind, Result, StateId};

/// How to write verdicts.
#[derive(Clone, Copy, Debug, Default)]
pub struct VerdictStyle {
    /// Add each word's explanation.
    pub explain: bool,
    /// Write one JSON object, unless the extension names a format.
    pub json: bool,
    /// The kind of the model, which names the list in that object.
    pub kind: ModelKind,
}

type Produce<'a> = dyn FnMut(&mut VisitEvent<'_>) -> Result<PredictionSummary> + 'a;

/// Writes the verdicts that `produce` reports to each of `paths`, and returns its summary.
///
/// A `.csv`, `.tsv` or `.jsonl` file gets each word with its verdict as the label, and a `.json` file gets one object.
/// Any other gets a line for each word, which starts with `1` or `0`, or with its outputs or its bits.
///
/// # Errors
///
/// The error of `produce`, or that of an output. An output that fails does not stop the others.
pub fn write_verdicts(paths: &[&Path], style: VerdictStyle, produce: &mut Produce<'_>) -> Result<PredictionSummary> {
    let outputs = OutputSet { style, writable_count: Cell::new(paths.len()), errors: RefCell::default() };
    let summary = outputs.write_all(paths, produce);
    let is_writable = outputs.check_writable().is_ok();
    match outputs.errors.into_inner().into_iter().min_by_key(Error::is_closed_pipe) {
        // An input error invalidates every output, so it takes precedence.
        Some(error) if summary.is_ok() || !is_writable => Err(error),
        _ => summary,
    }
}

struct OutputSet {
    style: VerdictStyle,
    writable_count: Cell<usize>,
    errors: RefCell<Vec<Error>>,
}

impl OutputSet {
    /// Keeps the first file open while it recurses on the others, so that the input is read once.
    fn write_all(&self, paths: &[&Path], produce: &mut Produce<'_>) -> Result<PredictionSummary> {
        let Some((&path, other_paths)) = paths.split_first() else { return produce(&mut |_| Ok(())) };
        let mut summary = None;
        let result = write_compressed(path, |out| {
            let (mut writer, mut write_error) = (VerdictWriter::open(out, path, self.style)?, None);
            let summary = summary.insert(self.write_all(other_paths, &mut |visit| {
                produce(&mut |event| {
                    if write_error.is_none()
                        && let Err(error) = writer.write_event(event)
                    {
                        write_error = Some(error);
                        self.writable_count.update(|count| count - 1);
                    }
                    self.check_writable().and_then(|()| visit(event))
                })
            }));
            write_error.map_or(Ok(()), Err)?;
            writer.finish(summary.as_ref().map_err(|_| io::ErrorKind::Interrupted)?)
        });
        // A file that was abandoned because of the input has no error of its own.
        let is_abandoned =
            |error: &Error| matches!(error, Error::Io { source, .. } if source.kind() == io::ErrorKind::Interrupted);
        self.errors.borrow_mut().extend(result.err().filter(|error| !is_abandoned(error)));
        summary.unwrap_or_else(|| {
            self.writable_count.update(|count| count - 1);
            self.check_writable().and_then(|()| self.write_all(other_paths, produce))
        })
    }

    fn check_writable(&self) -> Result<()> {
        if self.writable_count.get() > 0 { Ok(()) } else { Err(Error::input(PredictError::NoWritableOutput)) }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Layout {
    Table(SampleFormat),
    JsonLines,
    JsonObject,
    Text,
}

struct VerdictWriter<'o> {
    out: &'o mut dyn Write,
    layout: Layout,
    explain: bool,
    verdict_count: u64,
}

impl<'o> VerdictWriter<'o> {
    /// Starts the layout that the extension of `path` selects.
    fn open(out: &'o mut dyn Write, path: &Path, style: VerdictStyle) -> io::Result<Self> {
        let extension = get_uncompressed_extension(path);
        let layout = match SampleFormat::of_extension(&extension) {
            Some(format @ (SampleFormat::Csv | SampleFormat::Tsv)) => Layout::Table(format),
            Some(SampleFormat::JsonLines) => Layout::JsonLines,
            _ if style.json || extension == "json" => Layout::JsonObject,
            _ => Layout::Text,
        };
        if layout == Layout::JsonObject {
            let has_bits = style.kind == ModelKind::Stochastic && !style.explain;
            write!(out, r#"{{"{}":["#, if has_bits { "bits" } else { "results" })?;
        }
        Ok(VerdictWriter { out, layout, explain: style.explain, verdict_count: 0 })
    }

    fn write_event(&mut self, event: PredictionEvent<'_>) -> io::Result<()> {
        let PredictionEvent::Verdict(verdict) = event else { return self.out.flush() };
        self.verdict_count += 1;
        let (out, explain, kind) = (&mut *self.out, self.explain, verdict.model.kind());
        match self.layout {
            Layout::Table(format) if kind == ModelKind::Mealy => {
                write_steps(&mut CsvWriter::new(out, format), verdict, self.verdict_count)
            }
            Layout::Table(format) => write_row(&mut CsvWriter::new(out, format), verdict, explain, self.verdict_count),
            Layout::JsonLines => write_object(out, verdict, explain).and_then(|()| out.write_all(b"\n")),
            Layout::JsonObject => {
                out.write_all(if self.verdict_count > 1 { b"," } else { b"" })?;
                match kind {
                    _ if explain => write_object(out, verdict, explain),
                    ModelKind::Dfa | ModelKind::Detector => out.write_all(get_digit(verdict).as_bytes()),
                    ModelKind::Stochastic => out.write_all(&serde_json::to_vec(&verdict.score)?),
                    _ => out.write_all(&serde_json::to_vec(&Label::new(verdict))?),
                }
            }
            Layout::Text => write_line(out, verdict, explain),
        }
    }

    fn finish(self, summary: &PredictionSummary) -> io::Result<()> {
        match self.layout {
            Layout::JsonObject => writeln!(self.out, "],{}", &summary.to_json().to_string()[1..]),
            _ => Ok(()),
        }
    }
}

fn get_digit(verdict: &Classification<'_>) -> &'static str {
    if verdict.accepted { "1" } else { "0" }
}

/// Writes a word and its label, which is empty if it is unknown. Row 1 is preceded by the header.
fn write_row(table: &mut CsvWriter<'_>, verdict: &Classification<'_>, explain: bool, number: u64) -> io::Result<()> {
    let has_label = verdict.model.kind() != ModelKind::Stochastic;
    if number == 1 {
        let header = [
            verdict.case.map(|_| "case"),
            Some(get_word_column_name(verdict.model.alphabet())),
            has_label.then_some("label"),
            verdict.score.map(|_| if has_label { "score" } else { "bits" }),
            explain.then_some("explanation"),
        ];
        table.write(header.into_iter().flatten())?;
    }
    let explanation = explain.then(|| verdict.describe_score().unwrap_or_else(|| verdict.describe_path()));
    let label = verdict.outputs().next().map_or(get_digit(verdict).into(), |name| escape_formula(name.unwrap_or("")));
    let (text, score) = (verdict.format_word(), verdict.score.map(|score| score.to_string()));
    let (case, word) = (verdict.case.map(escape_formula), escape_formula(&text));
    let cells = [case.as_deref(), Some(&word), has_label.then_some(&*label), score.as_deref(), explanation.as_deref()];
    table.write(cells.into_iter().flatten())
}

/// Writes a word as a case of a log. A known output may be empty too, so a column distinguishes the two.
fn write_steps(table: &mut CsvWriter<'_>, verdict: &Classification<'_>, number: u64) -> io::Result<()> {
    if number == 1 {
        table.write(["case", "input", "output", "known"])?;
    }
    let (case, inputs) = (verdict.case.map_or_else(|| number.to_string().into(), escape_formula), verdict.names());
    if inputs.is_empty() {
        table.write([&*case, "", "", "1"])?;
    }
    inputs.into_iter().zip(verdict.outputs()).try_for_each(|(input, output)| {
        let known = if output.is_some() { "1" } else { "0" };
        table.write([&*case, &escape_formula(input), &escape_formula(output.unwrap_or("")), known])
    })
}

fn write_line(out: &mut dyn Write, verdict: &Classification<'_>, explain: bool) -> io::Result<()> {
    let kind = verdict.model.kind();
    if matches!(kind, ModelKind::Dfa | ModelKind::Detector) && !explain {
        return out.write_all(if verdict.accepted { b"1\n" } else { b"0\n" });
    }
    let format_one = |output| format_output(output, kind == ModelKind::Moore && !explain);
    let result = match (kind, verdict.score) {
        (ModelKind::Dfa | ModelKind::Detector, _) => get_digit(verdict).to_owned(),
        (_, Some(bits)) => format!("{bits:.6}"),
        _ => Vec::from_iter(verdict.outputs().map(format_one)).join(" "),
    };
    let origin = || format_origin(verdict.case, verdict.line, verdict.copies);
    let subject = match verdict.score {
        _ if !explain => return writeln!(out, "{result}"),
        Some(score) if kind == ModelKind::Detector => format!("{}, score {score:.2}", origin()),
        None if verdict.case.is_none() => quote(&verdict.format_word()),
        _ => origin(),
    };
    writeln!(out, "{result} {subject}: {}", verdict.describe_score().unwrap_or_else(|| verdict.describe_path()))
}

/// Formats an output for a line: `?` if it is unknown, and in quotes if it is ambiguous.
fn format_output(output: Option<&str>, is_whole_line: bool) -> Cow<'_, str> {
    let needs_quotes = |c: char| c.is_control() || c == '"' || c.is_whitespace() && !is_whole_line;
    match output {
        None => "?".into(),
        Some(name) if matches!(name, "" | "?") || name.contains(needs_quotes) => json!(name).to_string().into(),
        Some(name) => name.into(),
    }
}

#[derive(Serialize)]
#[serde(untagged)]
enum Label<'v> {
    Accepted(bool),
    Output(Option<&'v str>),
    Outputs(Vec<Option<&'v str>>),
}

impl<'v> Label<'v> {
    fn new(verdict: &Classification<'v>) -> Self {
        match verdict.model.kind() {
            ModelKind::Mealy => Label::Outputs(verdict.outputs().collect()),
            _ => verdict.outputs().next().map_or(Label::Accepted(verdict.accepted), Label::Output),
        }
    }
}

#[derive(Serialize)]
struct VerdictJson<'v, S> {
    #[serde(skip_serializing_if = "Option::is_none")]
    case: Option<&'v str>,
    #[serde(flatten)]
    result: ResultJson<'v, S>,
    #[serde(flatten)]
    path: Option<PathJson<'v>>,
}

#[derive(Serialize)]
#[serde(untagged)]
enum ResultJson<'v, S> {
    Trace {
        inputs: &'v [&'v str],
        outputs: Label<'v>,
    },
    Labelled {
        word: Value,
        label: Label<'v>,
    },
    Scored {
        word: Value,
        #[serde(flatten)]
        fields: S,
    },
}

#[derive(Serialize)]
struct PathJson<'v> {
    line: u64,
    path: Vec<usize>,
    hopeless_at: Option<usize>,
    hopeless_symbol: Option<&'v str>,
    unknown_symbol: bool,
}

fn write_object(out: &mut dyn Write, verdict: &Classification<'_>, explain: bool) -> io::Result<()> {
    let (names, model) = (verdict.names(), verdict.model);
    let word = || word_to_json(&names, model.alphabet());
    let result = match verdict.score {
        Some(_) => ResultJson::Scored { word: word(), fields: verdict.get_score_fields(explain) },
        None if model.kind() == ModelKind::Mealy => ResultJson::Trace { inputs: &names, outputs: Label::new(verdict) },
        None => ResultJson::Labelled { word: word(), label: Label::new(verdict) },
    };
    let path = (explain && verdict.score.is_none()).then(|| {
        let (Explanation { path, hopeless_at, unknown_symbol }, state_count) = (verdict.explain(), model.state_count());
        let path = path.into_iter().map(StateId::index).filter(|&state| state < state_count).collect();
        let hopeless_symbol = hopeless_at.and_then(|length| names.get(length.checked_sub(1)?).copied());
        PathJson { line: verdict.line, path, hopeless_at, hopeless_symbol, unknown_symbol }
    });
    out.write_all(&serde_json::to_vec(&VerdictJson { case: verdict.case, result, path })?)
}
