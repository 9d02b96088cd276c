//! The model file, version 1.

mod branches;
mod estimates;
mod flexfringe;
mod schema;
mod write;

use serde::de;

pub use write::write_json;
pub(super) use write::write_model;

use super::error::{ModelError, ModelNote};
use super::loaded::LoadedModel;
use super::options::ReadOptions;
use dfalearn_core::automaton::{Kind, Machine, Table};
use dfalearn_core::sample::Counts;
use dfalearn_core::{Alphabet, Dfa, Error, Model, ModelKind, Result, Split, StateId, Symbol, limits};
use schema::{Body, Header, List, Rows, StoredSplit, UNKNOWN, VERSION, parse, required};

pub(super) fn read(text: &str, options: &ReadOptions<'_>) -> Result<LoadedModel<Model>> {
    let header: Header = parse(text)?;
    // A number takes more memory than its text, and no table's size is known before it is read.
    let may_exceed_limit =
        text.len() > limits::MAX_MODEL_VALUES && header.kind.as_deref() != Some(ModelKind::Dfa.name());
    if may_exceed_limit && memchr::memchr_iter(b',', text.as_bytes()).count() > limits::MAX_MODEL_VALUES {
        return Err(Error::limit("values in a model file", limits::MAX_MODEL_VALUES));
    }
    match (header.format.as_deref(), header.version, header.kind.as_deref()) {
        (Some("dfalearn"), Some(VERSION), Some(kind)) => match kind.parse() {
            Ok(ModelKind::Dfa) => build_model(parse(text)?, options, build_dfa),
            Ok(ModelKind::Mealy) => build_model(parse(text)?, options, |body: Body<Rows>, alphabet| {
                let has_row_per_state = |outputs: &Rows| outputs.rows == body.transitions.rows;
                if !body.outputs.as_ref().is_none_or(has_row_per_state) {
                    return Err(Error::input(ModelError::OutputRowMismatch));
                }
                build_transducer(text, body, alphabet, |outputs| outputs.cells).map(Model::Mealy)
            }),
            Ok(ModelKind::Moore) => build_model(parse(text)?, options, |body: Body<List>, alphabet| {
                build_transducer(text, body, alphabet, |outputs| outputs.0).map(Model::Moore)
            }),
            Ok(kind @ (ModelKind::Stochastic | ModelKind::Detector)) => {
                let read =
                    if kind == ModelKind::Detector { estimates::read_detector } else { estimates::read_stochastic };
                build_model(parse(text)?, options, |body, alphabet| read(text, body, alphabet))
            }
            Ok(ModelKind::StochasticMealy) => build_model(parse(text)?, options, |body, alphabet| {
                branches::read_stochastic_mealy(text, body, alphabet)
            }),
            Err(_) => Err(Error::input(ModelError::UnknownKind { name: kind.to_owned() })),
        },
        (Some("dfalearn"), Some(version), _) if version > VERSION => {
            Err(Error::input(ModelError::UnsupportedVersion { version, supported: VERSION }))
        }
        (None, None, None) if header.nodes.is_some() => flexfringe::read(text),
        _ => Err(Error::input(ModelError::MissingHeader)),
    }
}

/// Reads the fields that all kinds share, and calls `build` for the rest.
fn build_model<Outputs, Transitions>(
    mut body: Body<Outputs, Transitions>,
    options: &ReadOptions<'_>,
    build: impl FnOnce(Body<Outputs, Transitions>, Alphabet) -> Result<Model>,
) -> Result<LoadedModel<Model>> {
    let split = match body.split.take() {
        None => Split::Unstated,
        Some(StoredSplit::Characters) => Split::Characters,
        Some(StoredSplit::Whitespace) => Split::Whitespace,
        Some(StoredSplit::Separator(separator)) if separator.is_empty() => Split::Characters,
        Some(StoredSplit::Separator(separator)) => Split::Separator(separator),
    };
    let alphabet = Alphabet::new(std::mem::take(&mut body.alphabet.0))?.with_split(split);
    let reader_settings = body.reader.take().map(|settings| serde_json::Value::Object(settings).to_string().into());
    let alphabet = alphabet.with_reader_settings(reader_settings);
    let by_number = |name: &str| name.parse().ok().map(|number: u32| StateId::new(number as usize));
    body.initial = options.resolve_starts(vec![StateId::new(body.initial as usize)], by_number)?[0].index() as u32;
    let is_incomplete = body.guarantee.as_deref() == Some("incomplete");
    let count_fields = body.counts.take().zip(body.endings.take()).filter(|_| body.initial == 0);
    let supports = body.supports.take().unwrap_or_default();
    let predecessors = body.predecessors.take().unwrap_or_default();
    let model = build(body, alphabet)?;
    let counts = match count_fields.filter(|_| model.frequencies().is_none()) {
        Some((counts, endings)) if counts.cells.contains(&UNKNOWN) || endings.0.contains(&UNKNOWN) => {
            return Err(Error::input(ModelError::NullCount));
        }
        Some((counts, endings)) => {
            Some(Counts::new(&model, counts.cells, endings.0, supports)?.with_predecessors(predecessors).into())
        }
        None => None,
    };
    Ok(LoadedModel { is_incomplete, counts, ..LoadedModel::new(model, is_incomplete.then_some(ModelNote::Incomplete)) })
}

fn build_dfa(body: Body<de::IgnoredAny>, alphabet: Alphabet) -> Result<Model> {
    let Rows { rows: states, cells } = body.transitions;
    if cells.contains(&UNKNOWN) {
        return Err(Error::input(ModelError::NullTransition));
    }
    let targets = cells.into_iter().map(|cell| StateId::new(cell as usize)).collect();
    let table = Table::from_targets(states, alphabet.len(), targets)?;
    let mut accepting = vec![false; states];
    for state in required("accepting", body.accepting)? {
        accepting[check_state("accepting", state, states)?.index()] = true;
    }
    let initial = check_state("initial", body.initial, states)?;
    Ok(set_initial(Dfa::new(alphabet, table, accepting)?, initial).into())
}

fn build_transducer<K: Kind<Output = Option<Symbol>>, Outputs>(
    text: &str,
    body: Body<Outputs>,
    alphabet: Alphabet,
    cells: impl FnOnce(Outputs) -> Vec<u32>,
) -> Result<Machine<K>> {
    let decode_cell = |cell: u32| (cell != UNKNOWN).then_some(cell as usize);
    let names = Alphabet::of_outputs(required("output_alphabet", body.output_alphabet)?.0)?;
    let outputs =
        cells(required("outputs", body.outputs)?).into_iter().map(|cell| decode_cell(cell).map(Symbol::new)).collect();
    let targets: Vec<_> = body.transitions.cells.into_iter().map(|cell| decode_cell(cell).map(StateId::new)).collect();
    let mut machine = Machine::partial(alphabet, names, body.transitions.rows, &targets, outputs)?;
    if body.observations.is_some() {
        let observations = branches::read_observations(text, machine.alphabet().len())?;
        machine = machine.with_observations(observations)?;
    }
    Ok(set_initial(machine, check_state("initial", body.initial, body.transitions.rows)?))
}

fn check_state(role: &'static str, state: u32, states: usize) -> Result<StateId> {
    match state as usize {
        state if state < states => Ok(StateId::new(state)),
        _ => Err(Error::input(ModelError::StateOutOfRange { role, state: state as usize, state_count: states })),
    }
}

fn set_initial<K: Kind>(machine: Machine<K>, initial: StateId) -> Machine<K> {
    if initial == StateId::INITIAL { machine } else { machine.starting_at(initial) }
}
