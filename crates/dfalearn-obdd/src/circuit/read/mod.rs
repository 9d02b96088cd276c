//! Reading Boolean functions.

mod aiger;
mod dimacs;
mod pla;

use std::io::Read;
use std::path::Path;

use crate::circuit::Circuit;
use crate::{CircuitError, DiagramError};
use dfalearn_core::{Control, Error, Result, limits};
use dfalearn_io::Input;

/// Reads an Espresso PLA table, a DIMACS CNF formula or a combinational AIGER circuit.
///
/// # Errors
///
/// [`Error::Io`] if the file cannot be read, and [`Error::Input`] with a [`CircuitError`] if it is malformed.
pub fn read_circuit(path: &Path, control: &Control) -> Result<Circuit> {
    parse_circuit(Input::open(path, control)?)
}

/// As [`read_circuit`], from any input. The extension selects the format, or else the first word does.
///
/// # Errors
///
/// As for [`read_circuit`].
pub fn parse_circuit(input: Input<'_>) -> Result<Circuit> {
    let (name, extension) = (input.name().to_owned(), input.extension());
    let mut bytes = Vec::new();
    let limit = limits::MAX_CIRCUIT_BYTES;
    input.into_stream().take(limit as u64 + 1).read_to_end(&mut bytes).map_err(|error| Error::io(&name, error))?;
    let text = || Input::new(&name, bytes.as_slice());
    let circuit = match (extension.as_str(), bytes.trim_ascii_start()) {
        _ if bytes.len() > limit => Err(Error::limit("bytes in this kind of file", limit)),
        ("pla", _) => pla::read(text()),
        ("cnf" | "dimacs", _) => dimacs::read(text()),
        ("aag" | "aig", _) | (_, [b'a', b'a' | b'i', b'g', ..]) => aiger::read(&bytes),
        (_, [b'c' | b'p', ..]) => dimacs::read(text()),
        (_, [b'.' | b'#', ..]) => pla::read(text()),
        _ => Err(Error::input(CircuitError::UnknownFormat)),
    };
    circuit.map(|circuit| Circuit { source: name.clone(), ..circuit }).map_err(|error| error.in_file(&name))
}

impl Circuit {
    /// The index of the output that `text` gives: by its number from 0, or by its name.
    ///
    /// # Errors
    ///
    /// [`Error::Input`] if `text` is neither a number nor the name of an output.
    pub fn parse_output(&self, text: &str) -> Result<usize> {
        text.parse().ok().or_else(|| self.outputs.iter().position(|name| name == text)).ok_or_else(|| {
            Error::input(DiagramError::UnknownOutput { name: text.to_owned(), outputs: self.outputs.clone() })
        })
    }
}

fn parse_number(field: &str) -> Result<usize> {
    field.parse().map_err(|_| Error::input(CircuitError::InvalidNumber { text: field.to_owned() }))
}

/// Returns the `declared` count of `quantity`, or an error if it exceeds the limit.
fn check_count(quantity: &str, declared: usize) -> Result<usize> {
    if declared > limits::MAX_LEVELS { Err(Error::limit(quantity, limits::MAX_LEVELS)) } else { Ok(declared) }
}

fn generate_names(prefix: &str, count: usize) -> Vec<String> {
    (0..count).map(|number| format!("{prefix}{number}")).collect()
}
