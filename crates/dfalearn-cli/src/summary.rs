//! Saving and summarising a learned model.

use std::fmt::{Display, Write};
use std::path::Path;

use dfalearn::format::ModelWriter;
use dfalearn::message::format_count;
use dfalearn::render::transition_table;
use dfalearn::{Guarantee, Learned, Model, Report, Result, Stop};
use serde_json::{Map, Value};

use crate::Status;
use crate::options::{Common, ModelOutputs, Outputs};
use crate::terminal::{format_flag, render_notes};

/// Saves a learned model of any kind, and prints its summary even if an output fails.
pub fn finish(learned: &Learned<impl Clone + Into<Model>>, outputs: &ModelOutputs, common: &Common) -> Result<Status> {
    finish_with(learned, outputs, common, ModelWriter::save)
}

/// As [`finish`], with another way to write a file.
pub fn finish_with(
    Learned { model, report }: &Learned<impl Clone + Into<Model>>,
    outputs: &ModelOutputs,
    common: &Common,
    write: impl Fn(&ModelWriter, &Path, &Model) -> Result<()>,
) -> Result<Status> {
    let (model, writer) = (model.clone().into(), outputs.drawing.writer().for_report(report));
    let saved = outputs.save_learned(report, |path| write(&writer, path, &model));
    let table = if outputs.paths.is_empty() || saved.is_err() { transition_table(&model) } else { None };
    saved.and(print_report(model.state_count(), report, report.guarantee, table, outputs, common))
}

/// Prints a report, as JSON or text, and returns the exit status.
pub fn print_report(
    states: usize,
    report: &Report,
    guarantee: impl Display,
    appendix: Option<String>,
    outputs: &Outputs,
    common: &Common,
) -> Result<Status> {
    let text = if common.json {
        Value::Object(to_json(states, report)).to_string()
    } else {
        let mut text = format!(
            "Learned {} with {} in {:.3} s.",
            format_count(states as u64, "state"),
            report.algorithm,
            report.seconds
        );
        text += &format!("\nGuarantee: {guarantee}");
        for (name, count) in report.counts() {
            let _ = write!(text, "\n{}{}: {count}", name[..1].to_uppercase(), name[1..].replace('_', " "));
        }
        render_notes(&report.notes).iter().for_each(|note| text += &format!("\n{note}"));
        appendix.iter().for_each(|appendix| text += &format!("\n\n{appendix}"));
        text
    };
    outputs.print_summary(text)?;
    Ok(get_exit_status(report))
}

/// What `--json` prints for a model.
pub fn to_json(states: usize, report: &Report) -> Map<String, Value> {
    let mut object = Map::from_iter([("states".to_owned(), states.into())]);
    object.extend(report.to_json_with(format_flag));
    object
}

/// Returns the exit status for `report`.
pub fn get_exit_status(report: &Report) -> Status {
    if report.guarantee == Guarantee::Incomplete(Stop::Cancelled) { Status::Interrupted } else { Status::Done }
}
