//! The events of a log, and the comparison of two logs or two machines.

use std::path::PathBuf;

use dfalearn::diff::LogComparison;
use dfalearn::format;
use dfalearn::render::DifferenceDrawing;
use pyo3::prelude::*;

use crate::automaton::Automaton;
use crate::error::BindingResult;
use crate::job::Job;
use crate::options::{Arg, Options};
use crate::source::Source;

/// Returns the line, case, activity and timestamp of each event of `source`.
#[pyfunction]
pub fn read_events(
    source: Source,
    options: Options<'_>,
    job: &Job,
) -> BindingResult<Vec<(u64, String, String, String)>> {
    let (reading, mut rows) = (options.reading()?, Vec::new());
    job.run(options.py(), |control| {
        format::read_events(source.open(control)?, &reading, &mut |event| {
            rows.push((event.line, event.case.to_owned(), event.activity.to_owned(), event.timestamp.to_owned()));
            Ok(())
        })
    })?;
    Ok(rows)
}

/// A drawing of differences.
#[pyclass(frozen, module = "dfalearn._native")]
pub struct Drawing(DifferenceDrawing);

#[pymethods]
impl Drawing {
    fn to_svg(&self, py: Python<'_>) -> BindingResult<String> {
        Ok(py.detach(|| self.0.to_svg())?)
    }

    fn save(&self, py: Python<'_>, path: PathBuf) -> BindingResult<()> {
        Ok(py.detach(|| self.0.save(&path))?)
    }
}

/// Returns the comparison of two logs called `names` as JSON, as text and as a drawing.
#[pyfunction]
pub fn compare_logs(
    sources: [Source; 2],
    names: [String; 2],
    count: Arg<usize>,
    options: Options<'_>,
    job: &Job,
) -> BindingResult<(String, String, Drawing)> {
    let (reading, names) = (options.reading()?, names.each_ref().map(String::as_str));
    let comparison = job.run(options.py(), |control| {
        LogComparison::read([sources[0].open(control)?, sources[1].open(control)?], &reading, count.0, control)
    })?;
    Ok((comparison.to_json().to_string(), comparison.describe(names), Drawing(comparison.draw(names))))
}

/// Saves the drawing of the differences between two machines to `path`.
#[pyfunction]
pub fn save_difference(
    py: Python<'_>,
    first: &Automaton,
    second: &Automaton,
    count: Arg<usize>,
    path: PathBuf,
) -> BindingResult<()> {
    let machines = [&first.model, &second.model];
    Ok(py.detach(|| DifferenceDrawing::from_machines(machines, ["first", "second"], count.0)?.save(&path))?)
}
