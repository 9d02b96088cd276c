//! Readers and writers of model files.

mod att;
mod builder;
mod dot;
mod error;
mod format;
mod jflap;
mod json;
mod loaded;
mod options;
mod prism;
mod reader;
mod states;
mod writer;

use std::path::Path;

use crate::input::Input;
use dfalearn_core::{Control, Dfa, Learned, Model, Result};

pub use dot::{dot_string, write_named_dot};
pub use error::{ModelError, ModelNote};
pub use format::ModelFormat;
pub use json::write_json;
pub use loaded::LoadedModel;
pub use options::{ModelReader, ZeroLabel};
pub use writer::{ModelWriter, write_leveled};

/// Reads and minimizes the DFA at `path`, in any format. [`ModelReader`] has options, and reads the other kinds too.
///
/// # Errors
///
/// As [`ModelReader::read`].
pub fn read_model(path: &Path, control: &Control) -> Result<Dfa> {
    Ok(ModelReader::default().read(path, control)?.model)
}

/// As [`read_model`], from `input`.
///
/// # Errors
///
/// As [`ModelReader::parse`].
pub fn parse_model(input: Input<'_>) -> Result<Dfa> {
    Ok(ModelReader::default().parse(input, &Control::new())?.model)
}

/// Saves the minimized `model` in the format for the extension of `path`. [`ModelWriter`] has options.
///
/// # Errors
///
/// As [`ModelWriter::save`].
pub fn write_model(path: &Path, model: &(impl Clone + Into<Model>)) -> Result<()> {
    ModelWriter::default().save(path, &model.clone().into())
}

/// As [`write_model`], but a JSON file also records the counts, and whether the learner was stopped early.
///
/// # Errors
///
/// As [`ModelWriter::save`].
pub fn write_learned(path: &Path, learned: &Learned<impl Clone + Into<Model>>) -> Result<()> {
    ModelWriter::default().for_report(&learned.report).save(path, &learned.model.clone().into())
}
