//! Random machines with outputs, and their traces.

use std::ops::RangeInclusive;

use rand::RngExt;

use super::GenerateError;
use super::random::generate_minimal;
use crate::automaton::{EdgeOutputs, Kind, StateOutputs};
use crate::rng::Rng;
use crate::sample::{OutputSample, OutputSampleBuilder, SampleBuilder};
use crate::{Alphabet, Error, Machine, Model, ModelKind, Result, Symbol, Word, limits};

/// A random minimal model of any kind, with exactly `states` states, drawn as [`random_dfa_exact`] draws a DFA. A DFA
/// ignores `outputs`.
///
/// [`random_dfa_exact`]: super::random_dfa_exact
///
/// # Errors
///
/// A [`GenerateError`](super::GenerateError) for impossible parameters, or an error past the [limits](crate::limits).
pub fn random_model(
    kind: ModelKind,
    alphabet: &Alphabet,
    outputs: &Alphabet,
    states: usize,
    rng: &mut Rng,
) -> Result<Model> {
    match kind {
        ModelKind::Dfa => super::random_dfa_exact(alphabet, states, rng).map(Model::from),
        ModelKind::Mealy => random_machine::<EdgeOutputs>(alphabet, outputs, states, rng).map(Model::from),
        ModelKind::Moore => random_machine::<StateOutputs>(alphabet, outputs, states, rng).map(Model::from),
        _ => Err(Error::input(GenerateError::UnsupportedKind { kind })),
    }
}

fn random_machine<K: Kind<Output = Option<Symbol>>>(
    alphabet: &Alphabet,
    names: &Alphabet,
    states: usize,
    rng: &mut Rng,
) -> Result<Machine<K>> {
    if names.len() < states.clamp(1, 2) {
        return Err(Error::input(GenerateError::TooFewOutputs { states, outputs: names.len() }));
    }
    generate_minimal(alphabet.len(), states, rng, |table, rng| {
        let indices = 0..states * K::outputs_per_state(alphabet.len());
        let outputs = indices.map(|_| Some(Symbol::new(rng.random_range(0..names.len())))).collect();
        Machine::with_outputs(alphabet.clone(), names.clone(), table, outputs)
    })
}

/// Traces of a Mealy or Moore machine, on `count` words whose lengths and inputs are uniform. A trace ends early where
/// the machine's output is unknown.
///
/// # Errors
///
/// A [`GenerateError`](super::GenerateError) for impossible parameters, or an error past the [limits](crate::limits).
pub fn random_traces(
    model: &Model,
    count: usize,
    lengths: RangeInclusive<usize>,
    rng: &mut Rng,
) -> Result<OutputSample> {
    let alphabet = model.alphabet();
    if !matches!(model, Model::Mealy(_) | Model::Moore(_)) || lengths.is_empty() || alphabet.is_empty() {
        return Err(Error::input(GenerateError::InvalidTraceSource));
    }
    if count > limits::MAX_SAMPLE_WORDS {
        return Err(Error::limit("words in a sample", limits::MAX_SAMPLE_WORDS));
    }
    if count.saturating_mul(*lengths.end()) > limits::MAX_SAMPLE_SYMBOLS || *lengths.end() > limits::MAX_DRAWN_LENGTH {
        return Err(Error::limit("symbols in a sample", limits::MAX_SAMPLE_SYMBOLS));
    }
    let mut builder = OutputSampleBuilder::new(model.kind(), SampleBuilder::over(alphabet));
    for row in 0..count {
        let length = rng.random_range(lengths.clone());
        let inputs = Word::from_indices((0..length).map(|_| rng.random_range(0..alphabet.len())));
        let names = model.respond(alphabet.decode(&inputs));
        let (before, after) = names.split_at(names.len() - length);
        let known = after.iter().take_while(|name| name.is_some()).count();
        let outputs: Word = before.iter().chain(&after[..known]).flatten().map(|name| builder.output(name)).collect();
        builder.push(&inputs[..known], &outputs, row as u64 + 1)?;
    }
    builder.build()
}
