//! Profiles of tables, which cross the boundary as JSON.

use std::path::PathBuf;

use dfalearn::format::Input;
use dfalearn::profile::Profile;
use dfalearn::{Control, Result};
use pyo3::prelude::*;

use crate::error::BindingResult;
use crate::job::Job;

/// A file, or a frame as CSV.
#[derive(FromPyObject)]
pub enum TableSource {
    Csv(Vec<u8>),
    File(PathBuf),
}

impl TableSource {
    fn open(&self, control: &Control) -> Result<Input<'_>> {
        match self {
            TableSource::Csv(bytes) => Ok(Input::new("frame", &bytes[..])),
            TableSource::File(path) => Input::open(path, control),
        }
    }
}

/// Returns the profile of `table`, as JSON.
#[pyfunction]
pub fn learn_profile(py: Python<'_>, table: TableSource, job: &Job) -> BindingResult<String> {
    job.run(py, |control| Profile::learn(table.open(control)?, control).map(|profile| profile.to_json().to_string()))
}

/// Returns the profile at `path`, as JSON.
#[pyfunction]
pub fn load_profile(path: PathBuf) -> BindingResult<String> {
    Ok(Profile::load(&path, &Control::new())?.to_json().to_string())
}

/// Writes the JSON `profile` to `path`.
#[pyfunction]
pub fn save_profile(profile: &str, path: PathBuf) -> BindingResult<()> {
    Ok(Profile::from_json(profile)?.save(&path)?)
}

/// Returns the cells of `table` that violate the JSON `profile`, as a JSON array.
#[pyfunction]
pub fn validate_table(py: Python<'_>, profile: &str, table: TableSource, job: &Job) -> BindingResult<String> {
    job.run(py, |control| -> Result<String> {
        let mut violations = Vec::new();
        Profile::from_json(profile)?.validate(table.open(control)?, control, &mut |violation| {
            violations.push(violation);
            Ok(())
        })?;
        Ok(serde_json::json!(violations).to_string())
    })
}
