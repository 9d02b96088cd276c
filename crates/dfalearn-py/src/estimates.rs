//! Stochastic models and detectors.

use dfalearn::format::{self, PredictOptions, PredictionEvent};
use dfalearn::{Detector, Model, Stochastic, Word, limits, rng};
use pyo3::prelude::*;
use pyo3::types::PyList;
use serde_json::json;

use crate::automaton::Automaton;
use crate::error::{BindingError, BindingResult};
use crate::job::{Job, poll_signals};
use crate::options::{Arg, Options};
use crate::sample::Sample;
use crate::source::Source;
use crate::words::{Form, WordReader};

/// Each word's score under a detector, or its bits under a stochastic model.
#[pyfunction]
pub fn scores<'py>(model: &Automaton, words: &Bound<'py, PyList>, form: Form<'py>) -> BindingResult<Vec<f64>> {
    let mut score = model.model.scorer().ok_or_else(|| BindingError::input("this model gives no scores"))?;
    let (mut scores, mut symbols) = (Vec::with_capacity(words.len()), Word::new());
    let mut tokens = WordReader::new(&form, words.len(), false);
    for word in words {
        poll_signals(words.py(), scores.len())?;
        model.read_word(&word, &mut tokens, &mut symbols)?;
        scores.push(score(&symbols));
    }
    Ok(scores)
}

#[pyfunction]
pub fn next_probabilities<'py>(
    model: &Automaton,
    prefix: &Bound<'py, PyAny>,
    form: Form<'py>,
) -> BindingResult<Vec<f64>> {
    let mut symbols = Word::new();
    model.read_word(prefix, &mut WordReader::new(&form, 1, false), &mut symbols)?;
    Ok(<&Stochastic>::try_from(&model.model)?.next_probabilities(&symbols))
}

#[pyfunction]
pub fn draw_words_by_probability<'py>(
    model: &Automaton,
    form: Form<'py>,
    count: Arg<usize>,
    seed: Arg<u64>,
    job: &Job,
) -> BindingResult<Vec<Bound<'py, PyAny>>> {
    let (model, count) = (<&Stochastic>::try_from(&model.model)?, count.0);
    if count > limits::MAX_SAMPLE_WORDS {
        return Err(dfalearn::Error::limit("words in a sample", limits::MAX_SAMPLE_WORDS).into());
    }
    let mut rng = rng::seeded(seed.0);
    let words: Vec<Word> = job
        .run(form.py(), |control| (0..count).map(|_| control.check().and_then(|()| model.draw(&mut rng))).collect())?;
    let writer = form.writer(model.alphabet())?;
    Ok(words.iter().map(|word| writer.word(word)).collect::<PyResult<_>>()?)
}

/// For each state, the count of each symbol and then of endings.
#[pyfunction]
pub fn outcome_counts(model: &Automaton) -> BindingResult<Vec<Vec<u32>>> {
    let table = model.model.frequencies().ok_or_else(|| BindingError::input("this model has no counts"))?;
    Ok(table.states().map(|state| table.outcomes(state)).collect())
}

/// A JSON list with an object for each word, or for the `top` with the highest scores.
#[pyfunction]
pub fn classify_scored(
    model: &Automaton,
    source: Source,
    options: Options<'_>,
    explain: bool,
    top: Arg<Option<usize>>,
    job: &Job,
) -> BindingResult<String> {
    let (reading, top) = (options.reading()?, top.0);
    let mut rows = Vec::new();
    let predict_options = PredictOptions { top, case_timeout: None };
    job.run(options.py(), |control| {
        format::predict(&model.model, source.open(control)?, &reading, predict_options, &mut |event| {
            if let PredictionEvent::Verdict(verdict) = event {
                let mut row = json!(verdict.get_score_fields(explain));
                (row["word"], row["case"]) = (json!(verdict.names()), json!(verdict.case));
                row["story"] = json!(explain.then(|| verdict.describe_score()));
                rows.push(row.to_string());
            }
            control.check()
        })
    })?;
    Ok(format!("[{}]", rows.join(",")))
}

/// The usual durations of a detector as JSON: a list with an object for each transition and kind.
#[pyfunction]
pub fn list_durations(model: &Automaton) -> BindingResult<String> {
    let tables = <&Detector>::try_from(&model.model)?.duration_tables();
    let rows = tables.flat_map(|(kind, table)| table.steps.iter().map(move |step| json!([kind, step])));
    Ok(json!(Vec::from_iter(rows)).to_string())
}

/// A stochastic model's likelihood or a detector's alarms, as JSON.
#[pyfunction]
pub fn measure(py: Python<'_>, model: &Automaton, sample: &Sample) -> BindingResult<String> {
    let sample = sample.0.labelled()?;
    let figures = py.detach(|| match &model.model {
        Model::Stochastic(model) => sample.likelihood(model).map(|likelihood| likelihood.to_json()),
        other => other.try_into().map(|detector| sample.alarms(detector).to_json()),
    });
    Ok(figures?.to_string())
}
