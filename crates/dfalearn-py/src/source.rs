//! A file as Python gives it.

use std::path::PathBuf;

use dfalearn::Control;
use dfalearn::format::Input;
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;

/// A file, by its path or by a name and its content.
#[derive(FromPyObject)]
pub enum Source {
    Content(String, PyBackedBytes),
    Path(PathBuf),
}

impl Source {
    pub fn open(&self, control: &Control) -> dfalearn::Result<Input<'_>> {
        match self {
            Source::Content(name, bytes) => Ok(Input::new(name, &bytes[..])),
            Source::Path(path) => Input::open(path, control),
        }
    }
}
