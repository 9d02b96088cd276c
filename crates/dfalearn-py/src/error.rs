//! The library's errors as Python exceptions, and back.

use dfalearn::{Error, Message};
use pyo3::call::PyCallArgs;
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;

/// A Python exception. `?` converts both a [`PyErr`] and an [`Error`] to it.
pub struct BindingError(PyErr);

pub type BindingResult<T> = Result<T, BindingError>;

impl From<PyErr> for BindingError {
    fn from(error: PyErr) -> Self {
        BindingError(error)
    }
}

impl From<BindingError> for PyErr {
    fn from(failure: BindingError) -> Self {
        failure.0
    }
}

impl From<Error> for BindingError {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        Python::attach(|py| match error {
            Error::Input { file, line, .. } => create_exception(py, "InputError", (message, file, line)),
            Error::Io { file, source } => BindingError(match source.raw_os_error() {
                Some(code) => {
                    PyOSError::new_err((code, source.to_string().replace(&format!(" (os error {code})"), ""), file))
                }
                None => PyOSError::new_err(message),
            }),
            Error::Teacher { .. } => create_exception(py, "TeacherError", (message,)),
            Error::Stopped(_) => create_exception(py, "StoppedError", (message,)),
            Error::Callback(cause) => match cause.downcast::<PyErr>() {
                Ok(raised) => BindingError(*raised),
                Err(_) => create_exception(py, "Error", (message,)),
            },
            _ => create_exception(py, "Error", (message,)),
        })
    }
}

impl BindingError {
    /// Creates an `InputError`.
    pub fn input(cause: impl Into<Message>) -> Self {
        Error::input(cause).into()
    }

    /// Wraps the exception in an error that passes through the library unchanged.
    pub fn into_callback_error(self) -> Error {
        Error::Callback(Box::new(self.0))
    }
}

fn create_exception<'py>(py: Python<'py>, class: &str, arguments: impl PyCallArgs<'py>) -> BindingError {
    let instance = py.import("dfalearn._errors").and_then(|module| module.getattr(class)?.call1(arguments));
    BindingError(instance.map_or_else(|error| error, PyErr::from_value))
}
