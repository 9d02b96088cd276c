//! `dfalearn._native`: conversions between Python's values and the library's.
//!
//! What users call, with its documentation, is in `python/dfalearn`.

mod automaton;
mod diagram;
mod error;
mod estimates;
mod functions;
mod generate;
mod job;
mod logs;
mod options;
mod profile;
mod query;
mod sample;
mod source;
mod theory;
mod words;

use pyo3::prelude::*;

/// Runs a command line, and returns its exit status.
#[pyfunction]
fn run_command(py: Python<'_>, arguments: Vec<std::ffi::OsString>) -> u8 {
    py.detach(|| dfalearn_cli::run(arguments))
}

#[pymodule]
mod _native {
    use pyo3::prelude::*;

    #[pymodule_export]
    use super::{
        automaton::Automaton,
        diagram::Diagram,
        estimates::{
            classify_scored, draw_words_by_probability, list_durations, measure, next_probabilities, outcome_counts,
            scores,
        },
        generate::{
            generate_abbadingo, generate_named, generate_random, generate_stamina, generate_tests, generate_traces,
        },
        job::Job,
        logs::{Drawing, compare_logs, read_events, save_difference},
        profile::{learn_profile, load_profile, save_profile, validate_table},
        query::{check, check_system, draft_system, query, try_inputs},
        run_command,
        sample::{Sample, find_word_columns, parse_label},
        theory::{draw, missing_words, pac},
    };

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("DETECTOR_THRESHOLD", dfalearn::Detector::THRESHOLD)?;
        module.add("__version__", env!("CARGO_PKG_VERSION"))
    }
}
