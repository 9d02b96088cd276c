//! Targets and problems.

use dfalearn::generate::{self, Abbadingo, Problem, Stamina};
use dfalearn::sample::AnySample;
use dfalearn::{Alphabet, ModelKind, rng};
use pyo3::prelude::*;
use pyo3::types::PyList;

use crate::automaton::Automaton;
use crate::error::{BindingError, BindingResult};
use crate::job::Job;
use crate::options::{Arg, Choice, Names};
use crate::sample::Sample;
use crate::words::Form;

/// The numbers of states, training words and test words, and the seed.
type ProblemSize = (usize, usize, Option<usize>, u64);

/// A target, its training words and its test words.
type PyProblem<'py> = (Automaton, Bound<'py, PyList>, Bound<'py, PyList>);

#[pyfunction]
pub fn generate_random(
    py: Python<'_>,
    kind: Choice<ModelKind>,
    states: Arg<usize>,
    alphabet: Names,
    outputs: Vec<String>,
    seed: Arg<u64>,
) -> BindingResult<Automaton> {
    let (outputs, rng) = (Alphabet::of_outputs(outputs)?, &mut rng::seeded(seed.0));
    Ok(Automaton::new(py.detach(|| generate::random_model(kind.0, &alphabet.0, &outputs, states.0, rng))?))
}

/// Returns the member of the family called `name` that has this `size`, or else this `combination`.
#[pyfunction]
pub fn generate_named<'py>(
    name: &str,
    size: Arg<usize>,
    alphabet: Names,
    combination: &Bound<'py, PyAny>,
    form: Form<'py>,
) -> BindingResult<Automaton> {
    Ok(Automaton::new(match name {
        "tomita" => generate::tomita(size.0),
        "counter" => generate::counter(size.0),
        "divisible" => generate::divisible(size.0),
        "length" => generate::words_of_length(&alphabet.0, size.0),
        "lock" => generate::lock(&alphabet.0, &form.read(combination, &alphabet.0)??),
        "redirect-figure" => generate::redirect_figure(),
        "simple-pac-figure" => generate::simple_pac_figure(),
        _ => return Err(BindingError::input(format!("unknown target {name}"))),
    }?))
}

#[pyfunction]
pub fn generate_abbadingo<'py>(
    size: Arg<ProblemSize>,
    max_length: Arg<Option<usize>>,
    exact_size: Arg<bool>,
    noise: Arg<f64>,
    form: Form<'py>,
    job: &Job,
) -> BindingResult<PyProblem<'py>> {
    let (Arg((states, words, test_words, seed)), Arg(max_length), Arg(exact_size)) = (size, max_length, exact_size);
    let test_words = test_words.unwrap_or(Abbadingo::TEST_WORDS);
    let generator =
        Abbadingo { test_words, max_length, exact_size, noise: noise.0, ..Abbadingo::new(states, words, seed) };
    convert_problem(job.run(form.py(), |control| generator.generate(control))?, &form)
}

#[pyfunction]
pub fn generate_stamina<'py>(
    size: Arg<ProblemSize>,
    alphabet: Names,
    form: Form<'py>,
    job: &Job,
) -> BindingResult<PyProblem<'py>> {
    let (states, words, test_words, seed) = size.0;
    let mut generator = Stamina::new(states, alphabet.0, words, seed);
    generator.test_words = test_words.unwrap_or(generator.test_words);
    convert_problem(job.run(form.py(), |control| generator.generate(control))?, &form)
}

fn convert_problem<'py>(problem: Problem, form: &Form<'py>) -> BindingResult<PyProblem<'py>> {
    let writer = form.writer(problem.target.alphabet())?;
    Ok((Automaton::new(problem.target), writer.pairs(problem.train)?, writer.pairs(problem.test)?))
}

/// Returns traces of `model` on uniformly random inputs.
#[pyfunction]
pub fn generate_traces(
    py: Python<'_>,
    model: &Automaton,
    words: Arg<usize>,
    min_length: Arg<usize>,
    max_length: Arg<usize>,
    seed: Arg<u64>,
) -> BindingResult<Sample> {
    let (lengths, rng) = (min_length.0..=max_length.0, &mut rng::seeded(seed.0));
    Ok(Sample(AnySample::Outputs(py.detach(|| generate::random_traces(&model.model, words.0, lengths, rng))?)))
}

/// Returns the conformance suite of `model`.
#[pyfunction]
pub fn generate_tests(py: Python<'_>, model: &Automaton, extra_states: Arg<usize>, job: &Job) -> BindingResult<Sample> {
    let generate = |control: &_| dfalearn::active::generate_tests(&model.model, extra_states.0, control);
    Ok(Sample(AnySample::Outputs(job.run(py, generate)?)))
}
