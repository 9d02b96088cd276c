//! Words drawn from a model, and learning from simple examples.

use std::path::PathBuf;

use dfalearn::render::Plot;
use dfalearn::sample::AnySample;
use dfalearn::theory::{self, Coverage, Distribution, Pac, Sampling};
use dfalearn::{Error, Result, Word, limits};
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::automaton::Automaton;
use crate::error::BindingResult;
use crate::job::Job;
use crate::options::{Arg, Choice};
use crate::sample::Sample;
use crate::words::Form;

/// The distribution, the count, the minimum and maximum length, the only label, the form and the seed.
type SamplingOptions =
    (Choice<Distribution>, Option<u64>, usize, Option<usize>, Option<bool>, Option<Choice<theory::Form>>, u64);

/// The distribution, δ, the number of trials, the sample size and the seed.
type PacOptions = (Choice<Distribution>, Option<f64>, Option<u64>, Option<u64>, u64);

/// Returns labelled words from `model`, in the order drawn.
#[pyfunction]
pub fn draw<'py>(
    model: &Automaton,
    form: Form<'py>,
    options: Arg<SamplingOptions>,
    job: &Job,
) -> BindingResult<Bound<'py, PyList>> {
    let (Choice(distribution), count, min_length, max_length, only, sample_form, seed) = options.0;
    let sampling = Sampling {
        distribution,
        count,
        min_length,
        max_length,
        only,
        form: sample_form.map(|form| form.0).unwrap_or_default(),
        seed,
    };
    let (mut drawn, mut symbols) = (Vec::new(), 0);
    job.run(form.py(), |control| {
        let words = sampling.words(model.dfa()?, control)?;
        // The command streams its words, but these are all kept in memory.
        if words.count() > limits::MAX_SAMPLE_WORDS as u64 {
            return Err(Error::limit("words in a sample", limits::MAX_SAMPLE_WORDS));
        }
        words.for_each(|word, label| {
            symbols += word.len();
            if symbols > limits::MAX_SAMPLE_SYMBOLS {
                return Err(Error::limit("symbols in a sample", limits::MAX_SAMPLE_SYMBOLS));
            }
            drawn.push((Word::from(word), label));
            Ok(())
        })
    })?;
    form.writer(model.model.alphabet())?.pairs(drawn)
}

/// The words that would make a sample characteristic.
#[pyfunction]
pub fn missing_words(
    py: Python<'_>,
    model: &Automaton,
    sample: &Sample,
    form: Option<Choice<theory::Form>>,
    job: &Job,
) -> BindingResult<Sample> {
    let form = form.map(|form| form.0).unwrap_or_default();
    job.run(py, |control| {
        Ok(Sample(AnySample::Labelled(Coverage::of(sample.0.labelled()?, model.dfa()?, form, control)?.missing)))
    })
}

/// The outcome of Algorithm A's trials, as JSON.
#[pyfunction]
pub fn pac(
    py: Python<'_>,
    target: &Automaton,
    options: Arg<PacOptions>,
    plot: Option<PathBuf>,
    job: &Job,
) -> BindingResult<String> {
    let ((Choice(distribution), delta, trials, size, seed), default) = (options.0, Pac::default());
    let pac =
        Pac { delta: delta.unwrap_or(default.delta), trials: trials.unwrap_or(default.trials), size, seed, ..default };
    job.run(py, |control| -> Result<String> {
        plot.as_deref().map(Plot::check_path).transpose()?;
        let target = target.dfa()?.minimize();
        let outcome = pac.run(&target, distribution, control)?;
        if let Some(path) = &plot {
            pac.plot("Algorithm A", &target, Pac::COMPARED, control)?.write(path)?;
        }
        Ok(outcome.to_json().to_string())
    })
}
